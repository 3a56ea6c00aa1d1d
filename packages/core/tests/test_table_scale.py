"""Large tables: the same reply whatever the cores and the cache, every value checked, and no figure from a part."""

import os
import random
import subprocess
from datetime import date, timedelta

import chore_jobs
import pytest
from processes import eventually
from table_files import answer, everything, workbook

from tiny_context import ToolError, query_table
from tiny_context.formats.workbook import calamine, large_xlsx
from tiny_context.host import Runner
from tiny_context.sql import building

ROWS = 130_000
GROUPS = "SELECT shop, sum(amount) FROM t GROUP BY 1"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Over 8 MB, so that it is read and stored in several pieces."""
    rng, path = random.Random(1), tmp_path_factory.mktemp("large") / "large.csv"
    rows = (f"{n},s{n * 7 % 5000},{rng.randrange(100, 999) / 4:.2f},{'remark ' * 7}end\n" for n in range(ROWS))
    path.write_text("id,shop,amount,remark\n" + "".join(rows))
    return str(path)


def rows_of(runner, path, sql, **arguments):
    return runner.call("query_table", {"path": path, "sql": sql, **arguments}).data["rows"]


def test_replies_depend_on_neither_cores_nor_cache(large, monkeypatch, cache_dir):
    queries = [
        GROUPS,
        "SELECT shop, count(*) AS n FROM t GROUP BY ALL ORDER BY n DESC LIMIT 7",
        "SELECT DISTINCT amount FROM t",
        "SELECT sum(amount / 7), first(id), last(id), md5(string_agg(shop)) FROM t",
        "SELECT id % 3, sum(sqrt(amount)), arg_max(id, amount) FROM t GROUP BY 1",
        "SELECT id FROM t WHERE amount > 249",
    ]
    monkeypatch.setenv("TINY_CONTEXT_MAX_CORES", "1")
    expected = [answer(large, sql) for sql in queries]
    assert [shop for shop, _ in expected[0][:3]] == ["s0", "s1", "s10"]
    assert expected[3][0][1:3] == [0, ROWS - 1]
    monkeypatch.setenv("TINY_CONTEXT_MAX_CORES", "4")
    monkeypatch.setenv("TINY_CONTEXT_CACHE_DIR", str(cache_dir / "other"))
    with Runner() as runner:
        assert [rows_of(runner, large, sql) for sql in queries * 2] == expected * 2


def test_the_groups_of_a_subquery_do_not_follow_how_the_table_is_stored(write):
    sql, ids = "SELECT md5(string_agg(k::VARCHAR)) FROM (SELECT id * 7919 AS k FROM t GROUP BY 1)", range(300_000)
    paths = [write(f"{pad}.csv", "id,pad\n" + f",{'x' * pad}\n".join(map(str, ids)) + ",x\n") for pad in (1, 35)]
    assert answer(paths[0], sql) == answer(paths[1], sql)


def test_a_query_keeps_its_own_order_and_pages(large):
    first = answer(large, f"{GROUPS} LIMIT 60", max_rows=60)
    assert answer(large, f"{GROUPS} OFFSET 50")[:10] == first[50:]
    assert answer(large, f"FROM ({GROUPS} LIMIT 60) OFFSET 50") == first[50:]
    assert answer(large, "SELECT DISTINCT id // 2 FROM (FROM t ORDER BY id DESC LIMIT 4)")[0] == [ROWS // 2 - 1]
    assert answer(large, "SELECT shop, unnest([2, 1]) FROM t WHERE id = 0 GROUP BY 1") == [["s0", 2], ["s0", 1]]
    with pytest.raises(ToolError, match="'s0'"):
        answer(large, "SELECT sum(shop::INTEGER) FROM t")


def test_a_server_fills_the_cache_after_its_reply(large, write, cache_dir, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    shops, count = write("shops.csv", "shop,town\ns0,Leeds\n"), "SELECT count(*) FROM t"
    with Runner() as runner:
        with pytest.raises(ToolError, match="shop VARCHAR"):
            rows_of(runner, large, "SELECT nothing FROM t")
        eventually(lambda: any(cache_dir.glob("entries/*.table")) and not os.listdir(scratch))
        assert rows_of(runner, large, count) == rows_of(runner, large, count) == [[ROWS]]
        assert rows_of(runner, large, f"{count} JOIN s USING (shop)", tables={"s": shops}) == [[ROWS // 5000]]
        with pytest.raises(ToolError, match="There is no table s"):
            rows_of(runner, large, "FROM s")
        for rows in (1, 2):
            write(shops, "shop,town\n" + "s0,Leeds\n" * rows)
            assert [rows_of(runner, shops, count) for _ in range(3)] == [[[rows]]] * 3
    monkeypatch.setattr(building, "build", None)
    assert answer(large, count) == [[ROWS]]


def test_one_request_may_query_a_table_twice(large, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.path.dirname(chore_jobs.__file__))
    monkeypatch.setenv("TINY_CONTEXT_MAX_SECONDS", "60")
    with Runner() as runner:
        assert runner.run(chore_jobs.count_twice, large) == [[[ROWS]]] * 2


def test_a_command_fills_the_cache_before_it_ends(large, executable, cache_dir):
    subprocess.run([executable("tiny-context"), "table", large, GROUPS], check=True, capture_output=True)
    assert any(cache_dir.glob("entries/*.table"))


@pytest.mark.parametrize(
    ("usual", "late", "kind", "read"),
    [
        ("12", "007", "VARCHAR", "007"),
        ("12", "1_0", "VARCHAR", "1_0"),
        ("12", "1.6", "DECIMAL(18,1)", 1.6),
        ("12", "1234567890123456789", "VARCHAR", "1234567890123456789"),
        ("1.25", "1.2345", "DECIMAL(38,4)", 1.2345),
        ("1.25", "3.5", "DECIMAL(18,2)", 3.5),
    ],
)
def test_a_late_value_that_sql_would_cast_is_still_checked(write, usual, late, kind, read):
    path = write("a.csv", "name,size\n" + f"a,{usual}\n" * 600 + f"late,{late}\n")
    data = query_table(path=path, sql="SELECT size FROM t WHERE name = 'late'").data
    assert (data["columns"][0]["type"], data["rows"]) == (kind, [[read]])


def test_repeating_text_beside_nested_values(write):
    path = write("a.jsonl", '{"kind": "a", "user": {"name": "b"}}\n' * 600)
    assert answer(path, "SELECT kind, user.name, count(*) FROM t GROUP BY ALL") == [["a", "b", 600]]


def test_a_stack_that_spills_to_disk_is_answered(large, write, monkeypatch):
    for number in range(6):
        os.link(large, f"{number}.csv")
    monkeypatch.setenv("TINY_CONTEXT_MAX_MEMORY_MB", "150")
    monkeypatch.setenv("TINY_CONTEXT_MAX_CORES", "2")
    assert answer("*.csv", "SELECT count(*) FROM t") == [[6 * ROWS]]


def test_a_load_that_runs_out_of_time_gives_no_figure(write, monkeypatch):
    path = write("slow.csv", "a,b\n\n" + "x,1\n\n" * 4_000_000)
    with Runner() as runner:
        rows_of(runner, write("quick.csv", "a,b\nx,1\n"), "FROM t")
        monkeypatch.setenv("TINY_CONTEXT_MAX_SECONDS", "1.2")
        with pytest.raises(ToolError, match=r"Loading slow.csv \(.*TINY_CONTEXT_MAX_SECONDS.*none is given"):
            rows_of(runner, path, "SELECT sum(b) FROM t")


def test_a_long_stack_goes_on_from_the_files_that_it_has_read(write, monkeypatch):
    for month in (1, 2, 3):
        rows = [["Title"], [], ["item", "cost"], ["Tea", 11.5 * month], ["Jam", 17], ["Total", 11.5 * month + 17]]
        write(f"{month}.xlsx", workbook(Costs=rows))
    monkeypatch.setenv("TINY_CONTEXT_MAX_READING_SECONDS", "0.000001")
    everything("[12].xlsx")
    read, stage = [], building.stage_grid
    monkeypatch.setattr(building, "stage_grid", lambda source, *rest: read.append(source.name) or stage(source, *rest))
    resumed = everything("*.xlsx")
    assert read == ["3.xlsx"]
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    whole = everything("*.xlsx")
    assert (resumed[1], resumed[2].splitlines()[:-1]) == (whole[1], whole[2].splitlines()[:-1])


def test_a_sheet_read_in_pieces_is_the_same_table(write, monkeypatch):
    rng, day = random.Random(2), date(2025, 1, 1)
    rows = [[], [None, "id", "day", "size", "late"]]
    rows += [[None, n if n < 1500 else None, day + timedelta(n), rng.random()] for n in range(3000)]
    rows += [[], [None, 1, day, 0.5, "wider"]]
    path = write("a.xlsx", workbook(Sheet=rows))
    sql = "SELECT count(*), count(id), max(day), sum(size), max(late), md5(string_agg(t::VARCHAR)) FROM t"
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    whole = query_table(path=path, sql=sql)
    monkeypatch.setattr(large_xlsx, "_LARGE_BYTES", 0)
    monkeypatch.setattr(large_xlsx, "_CHUNK_BYTES", 20_000)
    monkeypatch.setattr(calamine, "_PIECE_BYTES", 50_000)
    monkeypatch.setattr(large_xlsx.XlsxBook, "read_cells", None)
    assert query_table(path=path, sql=sql).text.splitlines()[:-1] == whole.text.splitlines()[:-1]
    assert whole.data["rows"][0][:2] == [3001, 1501]
