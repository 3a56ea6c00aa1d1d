"""SQLite databases through every tool."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
from table_files import answer, everything
from workbook_files import zipped

from tiny_context import ToolError, diff_files, extract, file_map, query_file, query_table, read_section, validate_file

SHOP = """
    CREATE TABLE shop (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE "sale line" (shop INT REFERENCES shop (id), day DATE, amount REAL, PRIMARY KEY (shop, day));
    CREATE VIEW takings AS SELECT name, count(*) AS sales FROM shop JOIN "sale line" ON id = shop GROUP BY 1;
    INSERT INTO shop VALUES (1, 'Mill'), (2, 'Quay');
    INSERT INTO "sale line" VALUES (1, '2024-01-02', 0.1), (1, '2024-02-01', 0.2), (2, '2024-01-02', 7);
"""


ODD = "odd #% folder" if os.name == "nt" else "odd ?#% folder"


@pytest.fixture
def database(write):
    def make(script, name="a.db"):
        with closing(sqlite3.connect(write(name, b""))) as connection:
            connection.executescript(script)
        os.utime(name, (0, 0))  # At rest, so that it is read in place.
        return name

    return make


@pytest.fixture
def writer(write):
    """Runs SQL in another program, which keeps `live/a.db` open."""
    program = (
        "import sqlite3, sys\nconnection = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
        "for line in sys.stdin:\n    for sql in line.split(';'): connection.execute(sql)\n    print(flush=True)"
    )
    command = [sys.executable, "-c", program, write("live/a.db", b"")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def run(sql):
            print(sql, file=process.stdin, flush=True)
            assert process.stdout.readline()

        yield run


def state_of(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ('SELECT name, sum(amount) FROM SHOP JOIN "sale line" ON id = shop GROUP BY 1', [["Mill", 0.3], ["Quay", 7]]),
        ('SELECT max(month(day)) FROM main."sale line"', [[2]]),
        ("SELECT max(sales) FROM takings", [[2]]),
        ("WITH t AS (FROM shop) SELECT count(*) FROM t", [[2]]),
        ('SELECT count(*) FROM shop t JOIN "sale line" s ON (t.id = s.shop)', [[3]]),
        ("SELECT name FROM sqlite_master WHERE type = 'view'", [["takings"]]),
        ("SELECT count(*) FROM sqlite_schema WHERE type = 'table'", [[2]]),
    ],
)
def test_tables_and_views_go_by_their_names(database, sql, rows):
    assert sorted(answer(database(SHOP), sql)) == rows


@pytest.mark.parametrize("sql", [None, "SELECT count(*) FROM t", "SHOW TABLES", "FROM shops"])
def test_an_error_lists_the_tables_with_their_columns(database, sql):
    with pytest.raises(ToolError, match=r'"sale line"\(shop, day, amount\)\n  shop\(id, name\)\n  takings'):
        query_table(path=database(SHOP), sql=sql)


def test_databases_join_and_stack(database, write):
    database(SHOP), database(SHOP, "b.db")
    owners = write("owners.csv", "id,owner\n2,Ada\n")
    assert answer(owners, "SELECT name FROM t JOIN shop USING (id)", tables={"shop": "a.db"}) == [["Quay"]]
    assert answer("*.db", 'SELECT sum(amount), count(DISTINCT filename) FROM "sale line"') == [[14.6, 2]]


def test_every_row_is_data(database):
    path = database(
        "CREATE TABLE x (a, b); INSERT INTO x VALUES ('North', 1234), ('South', 4321), ('East', 17), ('Total', 5572),"
        "(NULL, NULL), ('a', NULL)"
    )
    assert answer(path, "SELECT count(*), sum(b) FROM t") == [[6, 11144]]


@pytest.mark.parametrize(
    "values",
    [
        [None, "", "NULL", ' a,"b"\r\n', "\ufeffx", "a\0b"],
        [None, None, "x"],
        [2**63 - 1, -(2**63), None],
        [1.234, 2.5, 1000],
        [0.1 + 0.2, 1e300, 5e-324],
        ["007", "12"],
    ],
)
def test_values_come_back_as_stored(database, values):
    with closing(sqlite3.connect(path := database("CREATE TABLE x (v)"))) as connection, connection:
        connection.executemany("INSERT INTO x VALUES (?)", [[each] for each in values])
    assert everything(path)[1] == [[each] for each in values]


def test_odd_columns_and_empty_tables(database):
    path = database(
        "CREATE TABLE x (n INT, twice AS (2 * n), far, bad); CREATE TABLE y (n INT, price REAL);"
        "INSERT INTO x (n, far, bad) VALUES (4, 9e999, CAST(x'41ff' AS TEXT)), (5, 1.5, 'b')"
    )
    assert answer(path, "SELECT twice, isinf(far), bad FROM x") == [[8, True, "A\\xff"], [10, False, "b"]]
    assert answer(path, "SELECT sum(price), count(*) FROM x LEFT JOIN y USING (n)") == [[None, 2]]


def test_a_stray_among_numbers_is_not_sorted_as_text(database):
    path = database("CREATE TABLE x (n INT); INSERT INTO x VALUES (9), (10), (11), ('lots')")
    with pytest.raises(ToolError, match=r"'lots'.*row 5"):
        answer(path, "SELECT max(n) FROM t")
    assert read_section(path=path, locator={"sheet": "x", "range": "5"}).data["text"] == "lots\n"


def test_blobs_are_marked_and_exported_whole(database):
    path = database("CREATE TABLE x (id, photo); INSERT INTO x VALUES (x'00ff', zeroblob(5000)), (x'', NULL)")
    assert answer(path, "SELECT hex(id), photo, octet_length(photo) FROM t") == [
        ["00FF", "[blob, 5,000 bytes]", 5000],
        ["", None, None],
    ]
    assert "x'00ff'\t[blob, 5,000 bytes]" in read_section(path=path).data["text"]
    query_table(path=path, sql="SELECT photo FROM t", out="out.parquet")
    assert duckdb.sql("FROM 'out.parquet'").fetchall() == [(bytes(5000),), (None,)]


def test_the_map_has_counts_keys_and_locations_that_open(database):
    reply = file_map(path=database(SHOP))
    details = {entry["title"]: entry["detail"] for entry in reply.data["outline"] if entry["level"] == 1}
    assert details == {"sale line": "3 rows", "shop": "2 rows", "takings": "view"}
    assert "shop  [INT, key, → shop.id]" in reply.text
    for entry in reply.data["outline"]:
        assert entry["title"] in read_section(path="a.db", locator=entry["locator"]).text
    assert "2 tables: sale line, shop" in file_map(path=".").text


def test_a_row_is_one_line_whatever_its_cells_hold(database):
    path = database("CREATE TABLE x (a, b); INSERT INTO x VALUES ('p' || char(10, 9) || 'q', '%s'), (NULL, 2.5)")
    assert read_section(path=path, locator={"sheet": "x", "range": "2-3"}).data["text"] == "p  q\t%s\n\t2.5\n"


def test_views_and_search_indexes_repeat_no_hits(database):
    path = database(SHOP + "CREATE VIRTUAL TABLE notes USING fts5 (body); INSERT INTO notes VALUES ('a heron')")
    assert extract(path=path, pattern="Quay|heron", dedupe=False).data["total"] == 2
    assert query_file(path=path, query="heron").data["hits"][0]["locator"]["sheet"] == "notes"


def test_a_walk_masks_a_column_of_passwords(database):
    rows = ", ".join(f"('user{number}', 'swordfish')" for number in range(300))
    database(f"CREATE TABLE users (login, password); INSERT INTO users VALUES {rows}", "app/data.sqlite")
    found = query_file(path="app", query="user250").text
    assert "user250" in found
    assert "swordfish" not in found + extract(path="app", pattern=r"sword\w+h").text


def test_rows_that_are_only_in_the_log_are_seen_and_nothing_is_touched(writer):
    writer("PRAGMA journal_mode = WAL; CREATE TABLE x (word); INSERT INTO x VALUES ('walrus')")
    for expected, word in enumerate(["walrus", "heron"], 1):
        before = state_of("live")
        assert answer("live/a.db", "SELECT count(*) FROM x") == [[expected]]
        assert file_map(path="live/a.db").data["outline"][0]["detail"].startswith(str(expected))
        assert word in query_file(path="live", query=word).data["hits"][0]["text"]
        assert validate_file(path="live/a.db").data["valid"]
        assert state_of("live") == before
        writer("INSERT INTO x VALUES ('heron')")
        assert state_of("live")["a.db"] == before["a.db"]


def test_a_log_is_read_in_an_archive_and_without_its_index(writer, write):
    writer("PRAGMA journal_mode = WAL; CREATE TABLE x (n); INSERT INTO x VALUES (7)")
    files = {name: Path("live", name).read_bytes() for name in ("a.db", "a.db-wal")}
    assert answer(write("backup.zip", zipped(files)) + "/a.db", "FROM x") == [[7]]
    for name, content in files.items():
        Path(write(f"{ODD}/{name}", content)).chmod(0o444)
    Path(ODD).chmod(0o555)
    assert answer(f"{ODD}/a.db", "FROM x") == [[7]]
    assert state_of(ODD).keys() == files.keys()


def test_a_closed_database_in_wal_mode_gains_no_files(database):
    assert answer(database("PRAGMA journal_mode = WAL;" + SHOP, "#1 50%/a.db"), "SELECT count(*) FROM shop") == [[2]]
    assert list(state_of("#1 50%")) == ["a.db"]


@pytest.mark.parametrize("mode", ["WAL", "DELETE"])
def test_an_unfinished_transaction_is_not_seen_until_it_is_committed(writer, mode):
    numbers = "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c LIMIT 2000) SELECT 1 AS n, "
    writer(f"PRAGMA journal_mode = {mode}; PRAGMA cache_size = 1; CREATE TABLE x AS {numbers} hex(zeroblob(99)) FROM c")
    writer("BEGIN; UPDATE x SET n = 2")
    before = state_of("live")
    assert answer("live/a.db", "SELECT sum(n) FROM x") == [[2000]]
    assert state_of("live") == before
    writer("COMMIT")
    assert answer("live/a.db", "SELECT sum(n) FROM x") == [[4000]]


def test_a_diff_matches_rows_by_the_primary_key(database):
    changed = (
        SHOP + """UPDATE "sale line" SET amount = 5 WHERE day = '2024-02-01'; INSERT INTO shop VALUES (3, 'Hut')"""
    )
    reply = diff_files(a=database(SHOP), b=database(changed, "b.db"))
    assert reply.data["counts"] == {"added": 1, "removed": 0, "changed": 1, "unchanged": 4}
    assert "0.2 → 5" in reply.text


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE x SET note = NULL",
        "UPDATE x SET code = '1.50'",
        "UPDATE x SET photo = CAST(x'01' || zeroblob(99) AS BLOB)",
        "CREATE INDEX by_code ON x (code)",
        "CREATE TABLE y (n)",
        "DROP TABLE x",
    ],
)
def test_a_diff_misses_no_change(database, change):
    script = "CREATE TABLE x (id, note, code TEXT, photo); INSERT INTO x VALUES (1, '', '1.5', zeroblob(100));"
    assert diff_files(a=database(script), b=database(script + "VACUUM", "same.db")).data["identical"]
    assert not diff_files(a="a.db", b=database(script + change, "b.db")).data["identical"]


def test_a_table_equals_its_export(database, write):
    path = database("CREATE TABLE x (id INT, price REAL); INSERT INTO x VALUES (1, 2.5), (2, 4)")
    assert diff_files(a=path, b=write("x.csv", "id,price\n1,2.50\n2,5\n")).data["counts"]["changed"] == 1


def test_validation_finds_broken_constraints_and_dangling_keys(database):
    path = database(
        SHOP
        + """INSERT INTO "sale line" VALUES (9, '2024-01-01', 1); CREATE TABLE x (n, m NOT NULL);
        PRAGMA writable_schema = ON; INSERT INTO x VALUES (NULL, 1);
        UPDATE sqlite_master SET sql = 'CREATE TABLE x (n NOT NULL, m)' WHERE name = 'x'"""
    )
    assert [(each["severity"], each["message"]) for each in validate_file(path=path).data["problems"]] == [
        ("error", "NULL value in x.n"),
        ("warning", '"sale line" has 1 foreign key with no row in "shop"'),
    ]


def test_a_damaged_database_fails_clearly_and_a_batch_goes_on(database, write):
    write("cut.db", Path(database(SHOP)).read_bytes()[:5000])
    with pytest.raises(ToolError, match="truncated or damaged"):
        answer("cut.db", "FROM shop")
    assert validate_file(path="cut.db").data["valid"] is False
    found = query_file(path=".", query="Quay").data
    assert ([each["path"] for each in found["skipped"]], found["hits"][0]["path"]) == (["cut.db"], "a.db")


def test_a_view_that_needs_its_own_program_spoils_nothing_else(database):
    path = database(SHOP + "CREATE VIEW near AS SELECT distance(id) FROM shop")
    assert "can't be read: no such function" in file_map(path=path).text
    assert answer(path, "SELECT count(*) FROM shop") == [[2]]
    with pytest.raises(ToolError, match="no such function: distance"):
        answer(path, "FROM near")


def test_size_limits_hold(database, monkeypatch):
    endless = "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT hex(zeroblob(500)) AS v FROM c"
    path = database(f"CREATE VIEW endless AS {endless}; CREATE TABLE x AS SELECT * FROM endless LIMIT 600")
    monkeypatch.setenv("TINY_CONTEXT_MAX_STREAM_MB", "2")
    monkeypatch.setenv("TINY_CONTEXT_MAX_DOCUMENT_MB", "0.5")
    with pytest.raises(ToolError, match="MAX_STREAM_MB"):
        answer(path, "SELECT count(*) FROM endless")
    with pytest.raises(ToolError, match=r"query_table.*MAX_DOCUMENT_MB"):
        query_file(path=path, query="heron")
    assert answer(path, "SELECT count(*) FROM t") == [[600]]


def test_a_database_is_known_by_its_content(database):
    shutil.move(database(SHOP), "History")
    assert answer("History", "SELECT count(*) FROM shop") == [[2]]
