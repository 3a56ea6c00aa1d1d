import gzip
import random

import pytest

from tiny_context import ToolError, read_section
from tiny_context.host import kind_of
from tiny_context_fixtures.documents import write_contract, write_handbook

FRENCH = "Le café coûte 3 € à Orléans, “très” cher.\nDeuxième ligne.\n"


@pytest.mark.parametrize(
    ("text", "codec", "note"),
    [
        (FRENCH, "utf-8", None),
        (FRENCH, "utf-8-sig", None),
        (FRENCH, "utf-16", None),
        (FRENCH, "utf-32", None),
        (FRENCH, "utf-16-le", "UTF-16"),
        (FRENCH, "utf-16-be", "UTF-16"),
        (FRENCH, "cp1252", "cp1252"),
        ("name\nJosé\n", "cp1252", ""),
        ("ends with é", "cp1252", ""),
        ("plain\n" * 9000 + "Größe\n", "cp1252", ""),
        ("jméno;město\nJiří Dvořák;České Budějovice\n", "cp1250", ""),
        ("imię;miasto\nMałgorzata Wiśniewska;Świętochłowice\n", "cp1250", "cp1250"),
        ("ad;şehir\nÇağrı Yıldırım;Eskişehir\n", "cp1254", ""),
        ("今日はいい天気です。\nテスト\n", "cp932", "Shift-JIS"),
        ("Договор может быть расторгнут любой из сторон с предварительным уведомлением.\n", "cp1251", "cp1251"),
        ('<?xml version="1.0" encoding="ISO-8859-2"?>\n<a>Łódź</a>\n', "iso8859-2", "iso8859-2"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_text_reads_the_same_in_any_encoding(write, text, codec, note):
    last = text.splitlines(keepends=True)[-1]
    reply = read_section(path=write("a.txt", text.encode(codec)), locator={"lines": len(text.splitlines())})
    assert reply.data["text"] == last
    assert (f"read as {note}" in reply.text) if note is not None else not reply.notes


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_line_end_gives_the_same_lines(write, line_end):
    assert read_section(path=write("a.txt", f"a{line_end}b{line_end}"), locator={"lines": "2"}).data["text"] == "b\n"


def test_a_lone_byte_order_mark_is_an_empty_file(write):
    assert read_section(path=write("a.txt", b"\xef\xbb\xbf")).data["text"] == ""


def test_a_few_bad_bytes_in_utf8_are_noted(write):
    reply = read_section(path=write("a.txt", FRENCH.encode() + b"bad \xff byte\n"))
    assert reply.data["text"] == FRENCH + "bad \ufffd byte\n"
    assert "not valid UTF-8" in reply.text


def test_content_overrules_the_name(write, tmp_path):
    write_contract(tmp_path / "really-pdf.docx", pages=1)
    write_handbook(tmp_path / "no-extension", pages=2)
    assert "Named as DOCX, but the content is PDF" in read_section(path="really-pdf.docx").text
    assert kind_of("no-extension") == "DOCX"
    assert kind_of(write("page.pdf", "<!DOCTYPE html><html><p>Sign in</p></html>")) == "HTML"
    assert kind_of(write("export.xls", "a\tb\n1\t2\n")) == "CSV"
    assert kind_of(write("data", '{"a": 1}\n{"a": 2}\n')) == "JSONL"
    assert kind_of(write("deploy", "#!/usr/bin/env python3\n")) == "code"
    assert kind_of(write("out.txt", "2026-01-05 10:00:01,120 started\n2026-01-05 10:00:02,340 done\n")) == "log"
    assert kind_of(write("letter.txt", "Dear Ann, hello.\nYours, Bo.\n")) == "text"
    assert kind_of(write("app.log.2.gz", gzip.compress(b"x\n"))) == "log"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("photo.pdf", b"\x89PNG\r\n\x1a\n" + bytes(50), "an image; view it, or run OCR"),
        ("blob.bin", random.Random(0).randbytes(4000), "binary data"),
        ("noise.pdf", random.Random(0).randbytes(4000), "not a PDF file"),
        ("cut.docx", b"PK\x03\x04" + bytes(200), "DOCX file is truncated or damaged. Get a complete copy"),
        ("spoilt.txt.gz", gzip.compress(b"words\n")[:-8] + bytes(8), "truncated or damaged"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_an_unreadable_file_is_named_for_what_it_is(write, name, content, said):
    with pytest.raises(ToolError, match=said):
        read_section(path=write(name, content))


def test_size_limits_count_unpacked_bytes(write, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MAX_STREAM_MB", "3")
    with pytest.raises(ToolError, match=r"unpacks to more than the limit of 3 MB .*TINY_CONTEXT_MAX_STREAM_MB"):
        read_section(path=write("bomb.txt.gz", gzip.compress(b"a\n" * 3_000_000)))
    monkeypatch.setenv("TINY_CONTEXT_MAX_STREAM_MB", "lots")
    with pytest.raises(ToolError, match="Set it to a positive number of MB"):
        read_section(path="bomb.txt.gz")


def test_encoding_overrules_detection_and_the_cache(write):
    path = write("a.md", "# Größe\n".encode("cp437"))
    assert read_section(path=path).data["text"] != "# Größe\n"
    assert read_section(path=path, encoding="cp437").data["text"] == "# Größe\n"
    with pytest.raises(ToolError, match="encoding can't be 'klingon'"):
        read_section(path=path, encoding="klingon")
