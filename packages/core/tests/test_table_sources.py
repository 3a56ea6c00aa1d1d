"""The formats that are tables, stacks of files, and the outlines of tables."""

import io
import json

import duckdb
import pytest
from table_files import answer, everything, workbook

from tiny_context import ToolError, file_map, query_table, read_section


@pytest.fixture
def parquet(write):
    def make(name, query):
        duckdb.connect().sql(query).write_parquet(write(name, b""))
        return name

    return make


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", '[{"id": 1, "v": "a"}, {"v": "b", "id": 2}]'),
        ("t.json", '{"page": 1, "tags": ["x"], "result": {"items": [{"id": 1, "v": "a"}, {"id": 2, "v": "b"}]}}'),
        ("t.json", '{"id": [1, 2], "v": ["a", "b"]}'),
        ("t.json", '{"values": [["id", "v"], [1, "a"], [2, "b"]]}'),
        ("t.txt", "A title\n\nid, v\n1, a\n2, b\n"),
        ("t.jsonl", '{"id": 1, "v": "a"}\n\n{"id": 2, "v": "b"}'),
        ("t.yaml", "- {id: 1, v: a}\n- {id: 2, v: b}\n"),
        ("t.md", "# Title\n\n| id | v |\n|--|--|\n| 1 | **a** |\n| 2 | b |\n"),
        ("t.html", "<table><tr><th>id<th>v<tr><td>1<td>a<tr><td>2<td>b</table>"),
        ("t.txt", "id\tv\n1\ta\n2\tb\n"),
    ],
)
def test_formats(write, name, content):
    assert everything(write(name, content))[:2] == (["id", "v"], [[1, "a"], [2, "b"]])


def test_json_keeps_every_digit_and_nests(write):
    record = '{"id": 12345678901234567890123, "code": "007", "v": 0.100000000000000000001, "s": "", "a/b": null, '
    record += '"user": {"name": "Ann", "id": 9007199254740993, "paid": [0.1, 0.2]}, "day": "2024-01-02"}'
    sql = 'SELECT id, code, v, s, "a/b", user.name, user.id, list_sum(user.paid), day + 1 FROM t'
    text = query_table(path=write("t.json", f"[{record}]"), sql=sql).text
    expected = ["12345678901234567890123", "007", "0.100000000000000000001", '""', "NULL", "Ann", "9007199254740993"]
    assert text.splitlines()[2].split(" | ") == [*expected, "0.3", "2024-01-03"]


def test_json_of_mixed_shapes_loses_nothing(write):
    path = write("t.jsonl", '{"v": 1, "w": {"a": 1}}\n{"v": \n{"v": "x", "w": [2], "late": true}\n')
    _, rows, text = everything(path)
    assert rows == [["1", '{"a":1}', None], ["x", "[2]", True]]
    assert "1 line of invalid JSON: line 2" in text


def test_sheet_picks_an_array_of_an_envelope(write):
    path = write("t.json", json.dumps({"users": [{"id": 1}, {"id": 2}], "teams": [{"name": "red"}]}))
    with pytest.raises(ToolError, match=r"Give sheet one of: /users \(2 items\), /teams"):
        everything(path)
    assert everything(path, sheet="teams")[1] == [["red"]]


def test_tables_in_a_document_are_numbered(write):
    import docx

    document, file = docx.Document(), io.BytesIO()
    for rows in ([["item", "cost"], ["pen", "$1,200"], ["ink", "$5"]], [["who"], ["Ann"]]):
        document.add_paragraph("Between")
        table = document.add_table(len(rows), len(rows[0]))
        for row, texts in zip(table.rows, rows, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    document.save(file)
    path = write("t.docx", file.getvalue())
    assert answer(path, "SELECT sum(cost) FROM t") == [[1205]]
    assert answer(path, "FROM t", sheet="2") == [["Ann"]]
    with pytest.raises(ToolError, match="it has 2 tables"):
        answer(path, "FROM t", sheet="3")


def test_a_log_is_a_table(write):
    path = write("app.log", "2024-01-01 10:00:00 INFO up\n2024-01-01 10:00:01 ERROR disk 3 failed\n")
    assert answer(path, "SELECT line FROM t WHERE level = 'ERROR'") == [[2]]


def test_a_glob_stacks_by_name_and_types_the_whole(write):
    write("m/a.csv", "code,n\n12,1\n")
    write("m/b.csv", "N;code;extra\n2,5;007;x\n")
    write("m/c.csv", "")
    names, rows, text = everything("m/*.csv")
    assert names == ["code", "n", "extra", "filename"]
    assert rows == [["12", 1, None, "m/a.csv"], ["007", 2.5, "x", "m/b.csv"]]
    assert "m/*.csv · 2 files" in text
    assert "m/c.csv: the file is empty" in text
    assert 'm/a.csv: No "extra"' in text


def test_files_in_different_locales_are_each_read_their_own_way(write):
    write("a.csv", "k,n\na,1.5\n")
    write("b.csv", "k;n\nb;1.234,5\n")
    assert everything("*.csv")[1] == [["a", 1.5, "a.csv"], ["b", 1234.5, "b.csv"]]


def test_parquet_and_json_stack(write, parquet):
    parquet("year=1/a.parquet", "SELECT 1 AS id")
    parquet("year=1/b.parquet", "SELECT 'x' AS v, 2 AS id")
    assert everything("year=1/*.parquet")[1] == [[1, None, "year=1/a.parquet"], [2, "x", "year=1/b.parquet"]]
    write("a.json", '[{"id": 1}]')
    write("b.jsonl", '{"id": 2}\n')
    assert everything("*.json*")[1] == [[1, "a.json"], [2, "b.jsonl"]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", " \n,,\n", "empty"),
        ("t.json", "[]", "no records"),
        ("t.json", '[{"a": 1}', "not valid JSON"),
        ("t.parquet", b"PAR1\x15\x00\x00 cut short", "truncated or damaged"),
        ("t.md", "# Only prose\n", "no table"),
        ("t.py", "x = 1\n", "no table"),
    ],
)
def test_no_table(write, name, content, cause):
    with pytest.raises(ToolError, match=cause):
        query_table(path=write(name, content))


def test_csv_outline(write):
    path = write("t.csv", "Title\n\nid;day\n1;2024-01-02\n2;2024-01-03\n")
    reply = file_map(path=path)
    assert reply.data["summary"] == "CSV, semicolon-separated, 2 rows × 2 columns"
    assert [(entry["title"], entry["detail"]) for entry in reply.data["outline"]] == [("id", "BIGINT"), ("day", "DATE")]
    assert read_section(path=path, locator=reply.data["outline"][0]["locator"]).data["text"] == "id;day\n"
    assert "2 rows: id, day" in file_map(path=".").text


def test_workbook_outline(write):
    sheets = {"Data": [["Title"], [], ["id", "v"], [1, "a"]], "Codes": [["k"], ["x"], ["y"]], "Blank": []}
    path = write("t.xlsx", workbook(hidden=["Codes"], **sheets))
    outline = file_map(path=path).data["outline"]
    assert [(entry["title"], entry["detail"]) for entry in outline if entry["level"] == 1] == [
        ("Data", "1 row × 2 columns in A3:B4"),
        ("Codes", "hidden, 2 rows × 1 column in A1:A3"),
        ("Blank", "empty"),
    ]
    assert read_section(path=path, locator=outline[1]["locator"]).data["text"] == "id\tv\n1\ta\n"


def test_parquet_outline_and_rows(parquet):
    path = parquet("t.parquet", "SELECT range AS id, 'a' || chr(10) || range AS v FROM range(50010)")
    reply = file_map(path=path)
    assert reply.data["summary"] == "Parquet, 50,010 rows × 2 columns"
    assert read_section(path=path, locator={"range": "50000-50001"}).data["text"] == "49999\ta 49999\n50000\ta 50000\n"
    assert read_section(path=path, locator=reply.data["outline"][0]["locator"]).data["text"].startswith("0\n1\n")
    assert "50,010 rows: id, v" in file_map(path=".").text
    assert read_section(path=parquet("e.parquet", "SELECT 1 AS id WHERE false")).data["text"] == ""
