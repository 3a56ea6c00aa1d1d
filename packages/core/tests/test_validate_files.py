"""What validate_file does for any file: encodings, wrong names, binary formats, batches and long replies."""

import gzip
import io
import json

import docx
import pytest
from office_xml import docx as word_file
from office_xml import paragraph, run
from validating import messages, places, validate

from tiny_context import ToolError, extract
from tiny_context.tools import tool_named


@pytest.mark.parametrize(
    ("content", "severity", "place", "words"),
    [
        (b"\xef\xbb\xbfa\n", "warning", (1, 1), "BOM"),
        ("a\n".encode("utf-16"), "warning", (1, 1), "UTF-16"),
        ("é\nééé".encode() + b"\xff\n", "error", (2, 4), "invalid UTF-8 (byte 0xFF)"),
        (b"a\ncaf\xe9 noir\n", "error", (2, 4), "invalid UTF-8 (byte 0xE9)"),
        (b"a\rb\rcaf\xe9 noir\r", "error", (3, 4), "invalid UTF-8 (byte 0xE9)"),
        (b"a\nb\xc3", "error", (2, 2), "invalid UTF-8 (byte 0xC3)"),
        (b"a\nbc\x00d\n", "error", (2, 3), "NUL byte"),
        (b"\x00" * 500, "error", (1, 1), "500 in a row"),
        (b"a\r\nbc\nd\r\n", "warning", (2, 3), "2 CRLF, 1 LF"),
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.log"])
def test_the_checks_that_every_text_file_gets(write, name, content, severity, place, words):
    reply = validate(write(name, content))
    assert places(reply, severity) == [place]
    assert [words in each for each in messages(reply)] == [True]
    assert reply.data["valid"] is (severity == "warning")


def test_a_line_end_or_character_split_between_reads_is_whole(write):
    chunk = 1 << 20
    content = b"x" * (chunk - 1) + b"\r\n" + b"y" * (chunk - 2) + "é\x00\r\n".encode()
    reply = validate(write("a.txt", content))
    assert messages(reply) == ["NUL byte"]
    assert places(reply) == [(2, chunk)]


@pytest.mark.parametrize("encode", [lambda text: text.encode("utf-16"), lambda text: gzip.compress(text.encode())])
def test_positions_are_the_same_in_any_packing(write, encode):
    assert places(validate(write("a.json", encode('{\r\n"é": [1,]\r\n}')))) == [(2, 8)]


def test_the_name_decides_what_a_file_must_be(write):
    reply = validate(write("a.json", "<!doctype html><html>502</html>"))
    assert not reply.data["valid"]
    assert "Named as JSON, and checked as that, but the content looks like HTML" in reply.text
    assert "named as PDF, but the content is HTML" in messages(validate(write("a.pdf", "<html>502</html>")))[0]
    assert places(validate(write("unnamed", '{"a": 1,}'))) == [(1, 8)]


def test_whether_a_binary_document_opens(write):
    document = docx.Document()
    document.add_paragraph("Hello")
    document.save(saved := io.BytesIO())
    assert "DOCX, 1 paragraph · valid" in validate(write("a.docx", saved.getvalue())).text
    assert "truncated" in messages(validate(write("b.docx", saved.getvalue()[:2000])))[0]
    assert "content is DOCX" in messages(validate(write("c.csv", saved.getvalue())))[0]
    for name, content in (("a.pdf", b"%PDF-1.7\nnothing"), ("a.xlsx", b""), ("a.parquet", b"PAR1\x00\x15junk")):
        assert not validate(write(name, content)).data["valid"]


def test_a_missing_file_is_an_error_not_a_problem(write):
    write("data.json", "{}")
    with pytest.raises(ToolError, match=r"Did you mean data\.json"):
        validate("dta.json")


def test_a_batch_names_the_file_of_each_problem(write):
    write("d/good.json", "{}")
    write("d/sub/bad.yaml", "a: 1\na: 2\n")
    write("d/logo.png", b"\x89PNG\r\n\x1a\n")
    reply = validate("d")
    assert reply.text.startswith("d · 2 files, 1 with errors · INVALID: 1 error\nd/sub/bad.yaml\n  error at line 2")
    assert [each["path"] for each in reply.data["problems"]] == ["d/sub/bad.yaml"]
    assert [each["path"] for each in reply.data["skipped"]] == ["d/logo.png"]
    assert validate("d/*.json").data["valid"]


def test_a_schema_among_the_files_is_not_applied_to_itself(write):
    write("a.json", "{}")
    reply = validate("*.json", write("s.json", '{"required": ["x"]}'))
    assert [each["path"] for each in reply.data["problems"]] == ["a.json"]


def test_what_is_cut_can_be_paged(write):
    reply = validate(write("a.md", "".join(f"[x](gone{number}.md)\n" for number in range(400))))
    assert len(reply.data["problems"]) == reply.data["total"] == 400
    seen = []
    while True:
        assert len(reply.text) <= 20_000
        seen += [line for line in reply.text.split("\n") if line.startswith("error")]
        if not reply.follow_ups:
            break
        reply = validate(**reply.follow_ups[0].arguments)
    assert seen == [f"error at line {n + 1}, column 5: broken link gone{n}.md: no such file" for n in range(400)]


def test_the_definition_is_small():
    tool = tool_named("validate_file")
    assert len(tool.description) + len(json.dumps(tool.input_schema, separators=(",", ":"))) <= 650


@pytest.mark.parametrize(
    ("name", "text", "valid"),
    [
        ("a.py", "def f(:\n", False),
        ("a.py", "def f():\nreturn 1\n", False),
        ("a.py", "x = 1\n", True),
        ("a.js", "let a = (1;\n", False),
        ("a.go", "package a\n", True),
        ("a.c", "int f( {\n", None),
        ("a.lua", "end end\n", None),
        ("uv.lock", "[[package\n", False),
        ("a.yaml", "a: &x.y 1\nb: *x.y\n", True),
        ("a.yaml", 'a: "\\ud83d\\ude00"\n', True),
        ("a.yaml", "a: one\u2028two\n", True),
        ("a.yaml", "a: |\n  \tindented\n", True),
    ],
)
def test_only_what_was_parsed_is_valid(write, name, text, valid):
    reply = validate(write(name, text))
    assert reply.data["valid"] is valid
    assert ("· valid" in reply.text) is bool(valid)


def test_yaml_that_is_respelt_for_the_parser_keeps_its_values(write):
    path = write("a.yaml", 'a: &x.y "\\ud83d\\ude00"\nb: *x.y\nc: see *x.y\u2028now\nd: |\n  \tz\n')
    values = [each["value"] for each in extract(path=path, jq=".[]", dedupe=False).data["matches"]]
    assert values == ["😀", "😀", "see *x.y\u2028now", "\tz\n"]


def test_words_in_a_document_are_not_taken_for_damage(write):
    assert validate(write("a.docx", word_file(paragraph("Pay ", run("to repair damaged parts", "<w:vanish/>"))))).data[
        "valid"
    ]
