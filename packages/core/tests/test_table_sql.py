"""query_table's replies, errors and exports, and the lock on its SQL."""

import csv
import json
import os
from pathlib import Path

import duckdb
import pytest
from table_files import answer, workbook

from tiny_context import ToolError, call, query_table
from tiny_context.inputs.paths import open_source
from tiny_context.sql.session import open_session

SALES = "region,Unit Price,qty\nNorth,1.50,2\nSouth,2.25,4\nNorth,3.00,1\n"


@pytest.fixture
def sales(write):
    return write("sales.csv", SALES)


def refusal(path, sql, **arguments):
    with pytest.raises(ToolError) as caught:
        query_table(path=path, sql=sql, **arguments)
    return str(caught.value)


def test_reply(sales):
    reply = query_table(path=sales, sql='SELECT region, sum("Unit Price" * qty) AS total FROM t GROUP BY 1 ORDER BY 1;')
    assert reply.text.splitlines()[:-1] == [
        "sales.csv · 2 rows",
        "region | total",
        "North | 6.00",
        "South | 9.00",
        't (3 rows): region VARCHAR, "Unit Price" DECIMAL(18,2), qty BIGINT',
    ]
    assert reply.data == {
        "columns": [{"name": "region", "type": "VARCHAR"}, {"name": "total", "type": "DECIMAL(38,2)"}],
        "rows": [["North", 6.0], ["South", 9.0]],
        "total_rows": 2,
        "out": None,
        "notes": [],
    }


def test_description(sales):
    reply = query_table(path=sales)
    assert "t has 3 rows × 3 columns" in reply.text
    assert "region VARCHAR: North ×2, South ×1" in reply.text
    assert '"Unit Price" DECIMAL(18,2): 1.50 to 3.00' in reply.text
    assert reply.data["rows"][1] == ["South", 2.25, 4]


@pytest.mark.parametrize("sql", ["FROM range(50000) ORDER BY 1", "FROM range(60000) LIMIT 50000; -- all"])
def test_a_cut_result_is_counted_and_continues(sales, sql):
    reply = query_table(path=sales, sql=sql, max_rows=3)
    assert (reply.data["rows"], reply.data["total_rows"]) == ([[0], [1], [2]], 50_000)
    (following,) = reply.follow_ups
    assert call(following.tool, following.arguments).data["rows"][0] == [3]


def test_data_is_json_whatever_the_type(sales):
    sql = "SELECT 'nan'::DOUBLE, INTERVAL 1 MONTH, {'d': DATE '2024-01-02', 'n': [1.5]}, 'a'::BLOB, 1 AS a, 2 AS a"
    rows = json.loads(json.dumps(answer(sales, sql), allow_nan=False))
    assert rows == [["nan", "1 month", {"d": "2024-01-02", "n": [1.5]}, "a", 1, 2]]


@pytest.mark.parametrize("sql", [None, "FROM t"])
def test_wide_tables_and_long_cells_stay_in_budget(write, sql):
    wide = write("wide.csv", ",".join(f"name{at}" for at in range(1200)) + "\n" + ",".join(["x"] * 1200) + "\n")
    long = write("long.csv", "a,b\n1," + "word " * 600_000 + "\n")
    for path, said in ((wide, "more columns"), (long, "characters)")):
        text = query_table(path=path, sql=sql).text
        assert len(text) <= 20_000
        assert said in text


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("SELECT regoin FROM t", "Did you mean region?"),
        ("SELECT t.unit_price FROM t", 'Did you mean "Unit Price"?'),
        ("SELECT * FROM sales", "There is no table sales. The tables: t."),
        ("SELECT sum(Unit Price) FROM t", "double quotes"),
        ("SELECT region::INTEGER FROM t", "North"),
    ],
)
def test_an_error_lists_the_columns(sales, sql, said):
    message = refusal(sales, sql)
    assert said in message
    assert '"Unit Price" DECIMAL(18,2): 1.50 | 2.25 | 3.00' in message


@pytest.mark.parametrize("sql", ["FROM t WHERE region = 'north'", "SELECT count(*) FROM t WHERE region IN ('Nort')"])
def test_an_empty_result_offers_the_nearest_values(sales, sql):
    assert "Nearest: 'North', 'South'." in query_table(path=sales, sql=sql).text


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("PIVOT (SELECT region, qty FROM t) ON region USING sum(qty)", [[3, 4]]),
        ("SELECT column_name FROM (DESCRIBE t) LIMIT 1", [["region"]]),
        ("SELECT 'drop table t; copy t to' AS \"copy\" -- ; delete from t", [["drop table t; copy t to"]]),
        ("SELECT count(copy) FROM (SELECT region AS copy FROM t) WHERE copy SIMILAR TO 'N.*'", [[2]]),
    ],
)
def test_queries_that_only_look_unusual(sales, sql, rows):
    assert answer(sales, sql) == rows


WRITES = [
    "COPY t TO 'new.csv'",
    "WITH x AS (COPY (SELECT 1) TO 'sales.csv' (use_tmp_file false)) SELECT 1",
    "SELECT * FROM query('WITH x AS (COPY (SELECT 1) TO ''new.csv'') SELECT 1')",
    "WITH x AS (DELETE FROM stored0.data RETURNING *) FROM x",
    "CREATE TABLE u AS PIVOT t ON region USING sum(qty)",
    "DROP VIEW t",
    "ATTACH 'new.db'",
    "SET enable_external_access = true",
    "FROM 'other.csv'",
    "FROM read_text('other.csv')",
    "SELECT (SELECT count(*) FROM read_csv('sales.csv'))",
    "FROM glob('*')",
]


@pytest.mark.parametrize(
    "sql", [*WRITES, "SELECT 1; SELECT 2", "INSTALL httpfs", "CALL enable_logging()", "FROM enable_logging()"]
)
def test_only_one_read_only_query_runs(write, sales, sql):
    write("other.csv", "a\nprivate\n")
    message = refusal(sales, sql)
    assert "read-only" in message or "SQL can't" in message
    assert (sorted(os.listdir()), Path(sales).read_text()) == (["other.csv", "sales.csv"], SALES)
    assert answer(sales, "SELECT count(*) FROM t") == [[3]]


@pytest.mark.parametrize("sql", WRITES)
def test_the_lock_holds_without_the_checks_before_it(write, sales, sql):
    write("other.csv", "a\nprivate\n")
    with open_session() as session:
        session.add_table("t", open_source(sales))
        session.lock()
        with pytest.raises(duckdb.Error):
            session.connection.execute(sql).fetchall()
    assert (sorted(os.listdir()), Path(sales).read_text()) == (["other.csv", "sales.csv"], SALES)


def test_extensions_and_python_objects_are_out_of_reach(sales):
    settings = ["autoinstall_known_extensions", "autoload_known_extensions", "allow_community_extensions"]
    settings += ["python_enable_replacements", "enable_external_access"]
    selected = ", ".join(f"current_setting('{name}')" for name in settings)
    assert answer(sales, f"SELECT {selected}") == [[False] * 5]


def test_a_runaway_query_ends_and_the_next_works(sales):
    assert "timed out after 100 ms" in refusal(
        sales, "SELECT sum(hash(a.range, b.range)) FROM range(9999999) a, range(9999999) b", timeout_ms=100
    )
    assert answer(sales, "SELECT count(*) FROM t") == [[3]]


def test_a_greedy_query_names_the_memory_limit(sales, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MAX_MEMORY_MB", "110")
    assert "TINY_CONTEXT_MAX_MEMORY_MB" in refusal(sales, "SELECT len(list(range)) FROM range(200000000)")


def test_the_runner_ends_what_cannot_be_interrupted(sales):
    from tiny_context.host import Runner

    with Runner() as runner:
        with pytest.raises(ToolError, match="timed out"):
            slow = "SELECT levenshtein(repeat('a', 200000), repeat('b', 200000))"
            runner.call("query_table", {"path": sales, "sql": slow, "timeout_ms": 50})
        assert runner.call("query_table", {"path": sales, "sql": "SELECT count(*) FROM t"}).data["rows"] == [[3]]


def test_csv_export_guards_formulas(write):
    path = write("t.csv", "@who,n\n=1+1,-5\nAnn,2\n-5,3\n+SUM(A1),4\n")
    reply = query_table(path=path, sql="FROM t", out="t.csv", max_rows=1)
    assert (reply.data["out"], reply.data["total_rows"]) == ("t-1.csv", 4)
    assert "3 cells guarded" in reply.text
    written = list(csv.reader(Path("t-1.csv").read_text().splitlines()))
    assert written == [["'@who", "n"], ["'=1+1", "-5"], ["Ann", "2"], ["-5", "3"], ["'+SUM(A1)", "4"]]


def test_jsonl_and_parquet_exports_are_exact(sales):
    sql = "SELECT '=1' AS a, 12345678901234567.891 AS b, sum(9007199254740993) AS c, NULL AS d, [0.10] AS e FROM t"
    query_table(path=sales, sql=sql, out="r.jsonl")
    record = json.loads(Path("r.jsonl").read_text(), parse_float=str)
    assert list(record.values())[:4] == ["=1", "12345678901234567.891", 27021597764222979, None]
    query_table(path=sales, sql=sql, out="r.parquet")
    assert (
        "=1 | 12345678901234567.891 | 27021597764222979 | NULL | [0.10]"
        in query_table(path="r.parquet", sql="FROM t").text
    )


def test_a_failed_export_leaves_nothing(sales):
    assert "End it in .csv" in refusal(sales, "FROM t", out="r.xlsx")
    assert "Conversion" in refusal(sales, "SELECT region::INTEGER FROM t", out="r.csv")
    assert os.listdir() == [sales]


def test_sheets_and_files_join(write, sales):
    book = write(
        "book.xlsx", workbook(Heads=[["region", "head"], ["North", "Ann"]], Pay_rates=[["head", "rate"], ["Ann", 7]])
    )
    assert answer(book, 'SELECT region, rate FROM heads JOIN "Pay rates" USING (head)') == [["North", 7]]
    tables = {"heads": book, "rates": {"path": book, "sheet": "pay rates"}}
    sql = "SELECT sum(qty * rate) FROM t JOIN heads USING (region) JOIN rates USING (head)"
    assert answer(sales, sql, tables=tables) == [[21]]
    assert 'Did you mean "Heads"?' in refusal(book, "FROM t", sheet="Haeds")
    assert 'The tables: t, Heads, "Pay rates"' in refusal(book, "FROM rates")
    assert "no key 'shet'" in refusal(sales, "FROM t", tables={"u": {"path": book, "shet": "Heads"}})


@pytest.mark.parametrize("damage", ["none", "garbled", "truncated", "disabled"])
def test_the_cache_changes_nothing(write, cache_dir, monkeypatch, damage):
    path = write("t.csv", "Title\n\nk,v\n" + "".join(f"k{at % 50},{at}\n" for at in range(2000)) + "x,N/A\n")

    def text():
        return query_table(path=path, sql="SELECT k, sum(v) FROM t GROUP BY k").text.rpartition("\n")[0]

    first = text()
    (stored,) = cache_dir.glob("entries/*.duckdb")
    content = stored.read_bytes()
    if damage == "disabled":
        monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    elif damage != "none":
        stored.write_bytes(content[:13_000] + b"?" * (len(content) - 13_000) * (damage == "garbled"))
    assert text() == first
    write("t.csv", "k,v\na,1\n")
    assert "a | 1" in text()
