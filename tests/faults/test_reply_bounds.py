"""Whatever the input, a reply keeps to its budget, counts what it cut, and ends with a whole follow-up.

`Server.finish` checks the budget and the follow-ups of every answer.
"""

import json
import re

import pytest
from sample_files import csv_text, log_text, sample
from serving import every_tool

HUGE = "word 12 " * 5_000


def test_one_line_of_fifty_megabytes(server):
    line = "x" * 25_000_000 + " the delivery plan is 17 " + "y" * 25_000_000
    name, other = server.write("a.txt", line), server.write("b.txt", line.replace("17", "18"))
    found = {tool: server.call(tool, arguments) for tool, arguments in every_tool(name, other)}
    assert not any(answer.failed for answer in found.values())
    assert all("17" in found[tool].text.rpartition("\n")[0] for tool in ("query_file", "extract", "diff_files"))
    ((_, rest),) = found["read_section"].hints
    assert rest["locator"]["offset"] == len(re.search("x{9,}", found["read_section"].text)[0])


def test_five_thousand_columns(server):
    def table(word):
        rows = [[f"name {n}" for n in range(5_000)], *([row, *[word] * 4_999] for row in range(2))]
        return "".join(",".join(map(str, row)) + "\n" for row in rows)

    name, other = server.write("a.csv", table("north")), server.write("b.csv", table("south"))
    found = {tool: server.call(tool, arguments) for tool, arguments in every_tool(name, other)}
    assert not any(answer.failed for answer in found.values())
    for tool in ("file_map", "query_table"):
        shown = len(re.findall(r'(?m)^"?name \d+', found[tool].text))
        assert f"{5_000 - shown:,} " in found[tool].text
        assert f"name {shown}" in server.call(*found[tool].hints[-1]).text
    assert "more columns left out" in server.reply("query_table", path=name, sql="FROM t")
    assert re.search(r"and [\d,]+ more", server.error("query_table", path=name, sql="SELECT nothing FROM t"))


def test_ten_thousand_skipped_files(server):
    server.write("many/sound.csv", "text\ndelivery plan 1\n")
    for n in range(10_000):
        (server.folder / "many" / f"{n}.pdf").touch()
    for tool, arguments in every_tool("many"):
        answer = server.call(tool, arguments)
        assert answer.failed == (tool == "read_section")
        assert answer.failed or re.search("10,00[01] files", answer.text), answer.text
    paths = ["many/sound.csv", *(f"many/{n}.md" for n in range(10_000, 13_000))]
    assert "skipped: 3,000 files" in server.reply("query_file", paths=paths, query="plan")


@pytest.mark.parametrize("folders", [1, 4], ids=["spelt out", "too long to repeat"])
def test_a_very_long_path(server, folders):
    stem = "/".join(["9-" * 110] * folders) + "/" + "長" * 80
    page = server.write(f"{stem}.md", "".join(f"# Part {n}\n## Plan\n[{n}](no-{n}.md)\n" for n in range(900)))
    table = server.write(f"{stem}.csv", csv_text(900))
    for tool, arguments in [
        ("file_map", {"path": page, "depth": 1}),
        ("read_section", {"path": page}),
        ("query_file", {"path": page, "query": "plan"}),
        ("validate_file", {"path": page}),
        ("extract", {"path": table, "kind": "numbers"}),
        ("query_table", {"path": table, "sql": "FROM t"}),
    ]:
        answer = server.call(tool, arguments)
        assert " · " in answer.text.partition("\n")[0]
        if folders == 1:
            assert not server.call(*answer.hints[-1]).failed
        else:
            assert f"{tool} with the same path, " in answer.text
    assert "INVALID: 900 errors" in server.reply("validate_file", path=page)
    assert re.search(r"Next: .*lines", server.reply("read_section", path=page, max_tokens=100))


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("file_map", {"path": HUGE}, "Check the path"),
        ("file_map", {"path": HUGE + "*"}, "no file matches"),
        ("file_map", {HUGE: 1}, "file_map takes"),
        ("read_section", {"path": "a.md", "locator": {"heading": HUGE}}, "Headings: Part 0"),
        ("read_section", {"path": "a.md", "locator": [{"lines": "1"}] * 5_000}, "and 4,980 more"),
        ("query_file", {"path": "a.log", "query": HUGE + "north"}, "query_file with the same query"),
        ("query_table", {"path": "a.csv", "sql": f"SELECT '{HUGE}', * FROM t"}, "of 500 rows shown"),
        ("query_table", {"path": "a.csv", "sql": "FROM t", "tables": {HUGE: "a.csv"}}, "OFFSET 50"),
        ("query_table", {"path": "a.csv", "out": HUGE + ".csv"}, "Nothing was written"),
        ("summarize_log", {"path": "a.log", "focus": HUGE}, "No records match"),
        ("summarize_log", {"path": "a.log", "since": HUGE}, "Give an ISO time"),
        ("diff_files", {"a": "a.csv", "b": "a.csv", "key": [HUGE]}, "Columns: id, region, amount"),
        ("validate_file", {"path": "a.csv", "schema": HUGE}, "Check the path"),
        ("extract", {"path": "a.csv", "pattern": HUGE + r"|\d+"}, "offset 100"),
        ("extract", {"path": "a.json", "jq": json.dumps(HUGE) + ", range(900)"}, "offset"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_huge_arguments_leave_room_for_the_next_step(server, tool, arguments, said):
    for name, content in {"csv": csv_text(500), "log": log_text(500), "md": sample("md"), "json": "{}"}.items():
        server.write(f"a.{name}", content)
    assert said in server.call(tool, arguments).text
