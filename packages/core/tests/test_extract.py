"""extract by kind, by pattern and with jq."""

import json
from pathlib import Path

import pytest
from compared_files import excel_file, pdf_file, word_file

from tiny_context import ToolError, call, extract, read_section


def values(reply):
    return [match["value"] for match in reply.data["matches"]]


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("emails", "Ask ann.o'neil+x@mail.example.co.uk.", ["ann.o'neil+x@mail.example.co.uk"]),
        ("emails", "<a@example.org>, 'b@example.org' (mailto:c@example.org)", [f"{x}@example.org" for x in "abc"]),
        ("emails", "请联系li@example.cn谢谢", ["li@example.cn"]),
        ("emails", "logo@2x.png, @handle, pkg@1.2.3, ftp://user:word@host.example/", []),
        (
            "urls",
            "See https://a.example/x?y=1&z=2#top. Or www.b.example!",
            ["https://a.example/x?y=1&z=2#top", "www.b.example"],
        ),
        ("urls", "(at https://a.example/Lisp_(language)), too", ["https://a.example/Lisp_(language)"]),
        (
            "urls",
            "[https://a.example](https://b.example/c), **https://c.example**",
            ["https://a.example", "https://b.example/c", "https://c.example"],
        ),
        ("urls", "href='http://a.example/b'>x 见https://b.example/c。", ["http://a.example/b", "https://b.example/c"]),
        ("dates", "From 2024-01-05, 5/1/2024 or 31.12.2023.", ["2024-01-05", "5/1/2024", "31.12.2023"]),
        (
            "dates",
            "On March 5th, 2024, 1 Sept. 2023, 05-Mar-24 and in May 2025.",
            ["March 5th, 2024", "1 Sept. 2023", "05-Mar-24", "May 2025"],
        ),
        (
            "dates",
            "at 2024-01-05T10:00:00Z, 2024年3月5日, am 3. März 2024",
            ["2024-01-05T10:00:00Z", "2024年3月5日", "3. März 2024"],
        ),
        ("dates", "Version 1.2.3 may 5 times reach 10.0.1.2024 or 2024-13-45", []),
        ("numbers", "Pay $1,234.50, or -7 at 4.5%. Then 10-20, and .5.", ["$1,234.50", "-7", "4.5%", "10", "20", ".5"]),
        (
            "numbers",
            "1.234,56 and 12,34,567 and 6.02e23 and 007 and 5kg",
            ["1.234,56", "12,34,567", "6.02e23", "007", "5"],
        ),
        ("numbers", "9007199254740993.10 then 1,2,3", ["9007199254740993.10", "1", "2", "3"]),
        ("numbers", "A4 v1.2.3 10.0.0.1 2024-01-05 12:30:05 5 March 2024 3fa9c1", []),
    ],
)
def test_kinds_come_as_written_without_punctuation(write, kind, text, expected):
    assert values(extract(path=write("a.txt", text + "\n"), kind=kind)) == expected


def test_a_value_does_not_run_into_the_next_cell(write):
    write("a.csv", 'low,high,total,site,owner\n100,200,"1,300",https://a.example/x,Ann\n')
    assert values(extract(path="a.csv", kind="numbers")) == ["100", "200", "1,300"]
    assert values(extract(path="a.csv", kind="urls")) == ["https://a.example/x"]


def test_link_targets_are_found(write):
    write("a.pdf", pdf_file(["Read the terms"], link="https://example.com/terms"))
    write("b.xlsx", excel_file({"S": [["site"], ["https://example.com/sheet"]]}))
    assert values(extract(paths=["a.pdf", "b.xlsx"], kind="urls")) == [
        "https://example.com/terms",
        "https://example.com/sheet",
    ]


def test_values_have_counts_and_locations_and_a_bad_file_is_skipped(write):
    write("docs/a.docx", word_file(["Intro", "Write to ann@example.com."]))
    write("docs/b.pdf", b"%PDF-1.7 and nothing else")
    write("docs/c.txt", "bo@example.com\nann@example.com\n")
    reply = extract(path="docs", kind="emails")
    first = reply.data["matches"][0]
    assert "ann@example.com  [×2: docs/a.docx paras 2, docs/c.txt lines 2]" in reply.text
    assert first["value"] in read_section(path=first["path"], locator=first["locator"]).data["text"]
    assert (reply.data["total"], reply.data["occurrences"]) == (2, 3)
    assert [each["path"] for each in reply.data["skipped"]] == ["docs/b.pdf"]


def test_patterns(write):
    write("a.txt", "INV-1 inv-2\nINV-1\n")
    assert values(extract(path="a.txt", pattern=r"^INV-\d", dedupe=False)) == ["INV-1", "INV-1"]
    reply = extract(path="a.txt", pattern=r"inv-(?<number>\p{N})", ignore_case=True)
    assert [(each["value"], each["count"], each["groups"]) for each in reply.data["matches"]] == [
        ("INV-1", 2, ["1"]),
        ("inv-2", 1, ["2"]),
    ]
    with pytest.raises(ToolError, match="not a valid regex"):
        extract(path="a.txt", pattern="(")


def test_an_empty_result_offers_the_nearest_search(write):
    reply = extract(path=write("a.txt", "Total: 5\n"), pattern="total")
    assert values(extract(**reply.follow_ups[0].arguments)) == ["Total"]


@pytest.mark.parametrize("ways", [{}, {"kind": "urls", "pattern": "x"}])
def test_exactly_one_way_is_needed(write, ways):
    with pytest.raises(ToolError, match="exactly one of pattern"):
        extract(path=write("a.txt", "x"), **ways)


@pytest.mark.parametrize("dedupe", [True, False])
def test_a_cut_list_is_counted_and_out_holds_all_of_it(write, dedupe):
    write("a.txt", "".join(f"id{number}\n" for number in range(300)) + "id299\n")
    reply = extract(path="a.txt", pattern=r"id\d+", max_matches=10, dedupe=dedupe, out="all.jsonl")
    summary, *rows = map(json.loads, Path("all.jsonl").read_text().splitlines())
    assert (summary["version"], summary["total"], len(rows)) == (1, 301 - dedupe, 301 - dedupe)
    assert values(reply)[0] == ("id299" if dedupe else "id0")
    assert values(reply) + values(extract(**reply.follow_ups[0].arguments)) == [row["value"] for row in rows]


@pytest.mark.parametrize("separator", ["\n", " "])
def test_no_value_is_lost_or_cut_between_the_parts_of_a_big_file(write, separator):
    write("big.txt", "".join(f"BEGIN {'x' * 990}{separator}END{number} " for number in range(9_500)))
    reply = extract(path="big.txt", pattern=r"BEGIN x{990}\sEND\d+ ", dedupe=False, offset=9_499)
    assert reply.data["total"] == 9_500
    assert reply.data["matches"][0]["locator"] == {"lines": "9500-9501" if separator == "\n" else "1"}


def test_a_huge_value_is_clipped(write):
    reply = extract(path=write("a.txt", "word " * 100_000), pattern=".+")
    assert len(reply.text) < 20_000
    assert "characters clipped" in reply.text


def test_jq_keeps_long_numbers_and_locates_what_it_selects(write):
    write("a.json", '{"rows": [\n{"v": 9007199254740993.10},\n{"v": "1"},\n{"v": 1}\n]}')
    reply = extract(path="a.json", jq=".rows[].v")
    assert '9007199254740993.10  [lines 2]\n"1"  [lines 3]\n1  [lines 4]' in reply.text
    assert values(extract(path="a.json", jq="def twice: [., .]; .rows[0] | twice | map(.v) # all")) == [
        "[9007199254740993.10,9007199254740993.10]"
    ]
    assert "may be rounded" in extract(path="a.json", jq=".rows[0].v + 2").text


def test_jq_runs_on_each_record_or_on_all(write):
    write("a.jsonl", '{"s":"ok","n":1}\n{"s":"bad","n":2}\n{"s":"ok","n":4}\n')
    assert "ok  [×2: lines 1, lines 3]" in extract(path="a.jsonl", jq=".s").text
    assert "7  [lines 1-3]" in extract(path="a.jsonl", jq="[., inputs] | map(.n) | add").text
    with pytest.raises(ToolError, match=r"line 1.*\[\., inputs\]"):
        extract(path="a.jsonl", jq="map(.n)")


def test_jq_reads_yaml(write):
    write("a.yaml", "on: 2024-01-05\nid: 12345678901234567890\n---\non: later\nid: 1.10\n")
    assert values(extract(path="a.yaml", jq=".on, .id")) == ["2024-01-05", "12345678901234567890", "later", "1.10"]


def test_jq_says_what_the_input_holds_when_it_finds_nothing(write):
    write("a.json", '{"users": [], "page": 1}')
    for program in (".users[]", ".user"):
        assert "an object with keys users, page" in extract(path="a.json", jq=program).text


@pytest.mark.parametrize("program", ["env", "$ENV", "$ENV.CANARY", '"\\(env.CANARY)"', "1) , (env", "$__loc__"])
def test_jq_sees_no_environment(write, monkeypatch, program):
    monkeypatch.setenv("CANARY", "yellow-bird")
    reply = extract(path=write("a.json", "{}"), jq=program)
    assert "yellow-bird" not in reply.text + json.dumps(reply.data)


@pytest.mark.parametrize(
    "program",
    ['import "other" as $d {search: "./"}; $d', 'include "lib" {search: "./"}; mine', '"lib" | modulemeta', "mine"],
)
def test_jq_sees_no_other_file(write, monkeypatch, tmp_path, program):
    monkeypatch.setenv("HOME", str(tmp_path))
    write("other.json", "1")
    for name in ("lib.jq", ".jq"):
        write(name, "def mine: 1;")
    with pytest.raises(ToolError, match=r"other files|not available|not defined"):
        extract(path=write("a.json", "{}"), jq=program)


@pytest.mark.parametrize("way", [{"pattern": "(a|aa)+$"}, {"jq": "repeat(1)"}])
def test_a_runaway_ends_at_the_deadline(write, monkeypatch, way):
    for module in ("scanning", "jq_programs"):
        monkeypatch.setattr(f"tiny_context.engines.extract.{module}.RUNAWAY_SECONDS", 0.1)
    with pytest.raises(ToolError, match="ran past the limit"):
        extract(path=write("a.json", f'["{"a" * 80}"]'), **way)


def test_spaced_and_bracketed_amounts_are_one_number(write):
    path = write("a.txt", "Montant : 1 234,50 € et 12 500 €, perte (45), rooms 12 101 and 7 8\n")
    values = [each["value"] for each in call("extract", {"path": path, "kind": "numbers"}).data["matches"]]
    assert values == ["1 234,50", "12 500", "(45)", "12", "101", "7", "8"]
