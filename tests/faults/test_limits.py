"""Each limit is passed, and the answer names it. The memory cap is low, so a refusal also came within that."""

import gzip
import io
import os
import random
import socket

import office_xml
import psutil
import pytest
import xlsxwriter
from processes import RUNAWAY, RUNAWAY_TEXT, eventually
from sample_files import csv_text, sample
from serving import PATIENCE, every_tool
from workbook_files import Sheet, ods_of_tables, unzipped, workbook_bytes, zipped

from tiny_context import ToolError
from tiny_context.host import CallContext, tool_named

STREAM_LIMIT = "the limit of 2 MB (raise it with TINY_CONTEXT_MAX_STREAM_MB)"
DOCUMENT_LIMIT = "the limit of 1 MB (raise it with TINY_CONTEXT_MAX_DOCUMENT_MB)"
PARSERS = ("file_map", "validate_file")
DEEP = 20_000
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
DOCTYPE = f'<!DOCTYPE a [<!ENTITY e0 "ten letters">{ENTITIES}]>'


@pytest.fixture(scope="module")
def settings():
    return {"MAX_STREAM_MB": 2, "MAX_DOCUMENT_MB": 1, "MAX_MEMORY_MB": 600}


def answers(server, name):
    """By tool. None may have been stopped by the runner."""
    found = {tool: server.call(tool, arguments) for tool, arguments in every_tool(name)}
    assert not [answer.text for answer in found.values() if "was stopped" in answer.text]
    return found


@pytest.mark.parametrize("kind", ["log", "csv", "jsonl", "json"])
def test_a_gzip_that_unpacks_to_gigabytes(server, kind):
    line = {"csv": b"1,north,2.50\n", "jsonl": b'{"a":1}\n', "json": b"[1],"}.get(kind, b"2026-01-05 10:00:00 INFO a\n")
    name = server.write(f"a.{kind}.gz", gzip.compress(line * (8_000_000 // len(line))) * 50)
    for tool, answer in answers(server, name).items():
        assert answer.failed
        assert STREAM_LIMIT in answer.text or DOCUMENT_LIMIT in answer.text, tool


@pytest.mark.parametrize("start", ["a small member", "a start that packs badly"])
def test_a_gzip_whose_start_hides_its_size_is_refused_before_it_is_parsed(tmp_path, monkeypatch, start):
    monkeypatch.setenv("TINY_CONTEXT_MAX_STREAM_MB", "100")
    line = b"2026-01-05 10:00:00 INFO a\n"
    if start == "a small member":
        packed = gzip.compress(line) + gzip.compress(line * 200_000) * 25
    else:
        varied = b"".join(
            b"%s %s\n" % (line[:-1], random.Random(n).randbytes(200).hex().encode()) for n in range(3_000)
        )
        packed = gzip.compress(varied + line * 4_500_000, 1)
    (tmp_path / "a.log.gz").write_bytes(packed)
    read = [0]
    context = CallContext(cwd=tmp_path, progress=lambda done, total, doing: read.append(done))
    with pytest.raises(ToolError, match="unpacks to more than the limit of 100 MB"):
        tool_named("summarize_log").run({"path": "a.log.gz"}, context)
    assert max(read) < 20 << 20


def test_a_gzip_that_only_starts_like_a_huge_one_is_read(server):
    varied = "".join(f"{hash((n, 1))} {hash((n, 2))}\n" for n in range(5_000))
    name = server.write("a.txt.gz", gzip.compress(("same\n" * 220_000 + varied + "the end\n").encode()))
    assert "the end" in server.reply("read_section", path=name, locator={"lines": "225001"})


@pytest.mark.parametrize("kind", ["docx", "pptx", "xlsx", "xlsb", "ods"])
def test_a_zip_that_unpacks_enormously(server, kind):
    parts = unzipped(sample(kind))
    main = next(name for name in parts if any(word in name for word in ("document.", "/slide1.", "/sheet", "content.")))
    name = server.write(f"a.{kind}", zipped(parts | {main: parts[main] + b" " * 20_000_000}))
    for tool, answer in answers(server, name).items():
        assert answer.failed
        assert f"unpacks to more than {DOCUMENT_LIMIT}" in answer.text or tool == "summarize_log"


def test_files_that_are_too_big_as_they_stand(server):
    assert all(STREAM_LIMIT in each.text for each in answers(server, server.write("a.csv", csv_text(200_000))).values())
    for name, content in {"a.pdf": sample("pdf") + bytes(1 << 20), "a.json": f"[{'1,' * 600_000}1]"}.items():
        found = answers(server, server.write(name, content))
        assert all(DOCUMENT_LIMIT in found[tool].text for tool in PARSERS)


def test_an_out_that_would_be_too_big(server):
    table = server.write("a.csv", csv_text(1_000))
    assert STREAM_LIMIT in server.error("query_table", path=table, sql="FROM t, range(400)", out="b.csv")
    assert os.listdir(server.folder) == [table]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", "[" * DEEP + "]" * DEEP),
        ("just-over.json", "[" * 257 + "]" * 257),
        ("a.jsonl", ('{"a":' * DEEP + "1" + "}" * DEEP + "\n") * 2),
        ("a.yaml", "[" * DEEP + "]" * DEEP),
        ("a.toml", "a = " + "[" * DEEP + "]" * DEEP),
        ("a.xml", "<a>" * DEEP + "</a>" * DEEP),
        ("a.html", "<html><body>" + "<div>" * DEEP + "words"),
        ("a.docx", office_xml.docx("<w:sdt><w:sdtContent>" * 999 + "</w:sdtContent></w:sdt>" * 999)),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_deep_nesting(server, name, content):
    answer = answers(server, server.write(name, content))["file_map"]
    assert answer.failed
    assert "256 levels" in answer.text


def test_nesting_up_to_the_limit_is_read(server):
    found = answers(server, server.write("a.json", '{"a":' * 255 + "[1]" + "}" * 255))
    assert not any(found[tool].failed for tool in PARSERS)


@pytest.mark.parametrize("name", ["a.md", "a.py"])
def test_deep_nesting_in_text_is_still_text(server, name):
    server.write(name, ">" * DEEP + "\nx = " + "([" * DEEP + "\n\n# Last\ndef last(): pass\n")
    assert not answers(server, name)["file_map"].failed
    assert "def last" in server.reply("read_section", path=name, locator={"lines": "5"})


def test_deep_nesting_in_arguments(server):
    table = server.write("a.csv", csv_text(1))
    nested = {}
    for _ in range(150):
        nested = {"a": nested}
    assert "no key 'a'" in server.error("read_section", path=table, locator=nested)
    assert "depth" in server.error("query_table", path=table, sql="SELECT " + "-(" * 2_000 + "1" + ")" * 2_000)
    pattern = "(" * 2_000 + "a" + ")" * 2_000
    assert "nest" in server.error("query_file", path=table, query=pattern, regex=True)
    assert "nest" in server.error("extract", path=table, pattern=pattern)
    assert "No records match" in server.reply("summarize_log", path=table, focus=pattern)


def test_expanding_aliases_and_entities(server):
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    for name, content in {"a.yaml": aliases, "a.xml": f'<?xml version="1.0"?>{DOCTYPE}<a>&e10;</a>'}.items():
        found = answers(server, server.write(name, content))
        assert all(f"expand to more than {DOCUMENT_LIMIT}" in found[tool].text for tool in PARSERS)
    assert DOCUMENT_LIMIT in server.error("extract", path="a.yaml", jq="length")
    parts = unzipped(office_xml.docx(office_xml.paragraph("&e10;")))
    parts["word/document.xml"] = DOCTYPE.encode() + parts["word/document.xml"].split(b"?>")[-1]
    assert "entities expand" in answers(server, server.write("a.docx", zipped(parts)))["file_map"].text


def test_cells_repeated_over_a_whole_sheet(server):
    cell = '<table:table-cell table:number-columns-repeated="16384" office:value-type="float" office:value="1"/>'
    row = f'<table:table-row table:number-rows-repeated="1048576">{cell}</table:table-row>'
    name = server.write("a.ods", ods_of_tables(f'<table:table table:name="S">{row}</table:table>'))
    assert DOCUMENT_LIMIT in answers(server, name)["query_table"].text


def table_and_far_cell():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column("A1", ["n", 40, 2])
        sheet.write("XFD1048576", "delivery")
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["alone.xlsx", "alone.xlsb", "beside-a-table.xlsx"])
def test_a_cell_at_the_far_corner_of_a_sheet(server, name):
    alone = [Sheet("S", [["delivery"]], top=1_048_575, left=16_383)]
    content = workbook_bytes(name[-4:], alone) if name.startswith("alone") else table_and_far_cell()
    found = answers(server, server.write(name, content))
    assert [tool for tool, answer in found.items() if answer.failed] == ["summarize_log"]
    assert "1048576" in found["query_file"].text
    assert "delivery" in server.reply("read_section", path=name, locator={"range": "XFD1048576"})


def test_pipes_sockets_devices_and_symlink_loops(server, monkeypatch):
    monkeypatch.chdir(server.folder)
    os.mkfifo("pipe.csv")
    with socket.socket(socket.AF_UNIX) as bound:
        bound.bind("socket.csv")
    os.symlink("loop.csv", "loop.csv")
    os.symlink(".", "again")
    refused = dict.fromkeys(["pipe.csv", "socket.csv", "/dev/zero"], "pipe, socket or device")
    for name, said in (refused | {"loop.csv": "symbolic links"}).items():
        assert all(answer.failed and said in answer.text for answer in answers(server, name).values())
    table = server.write("a.csv", csv_text(1))
    for tool, more in [
        ("validate_file", {"schema": "pipe.csv"}),
        ("extract", {"profile": "pipe.csv"}),
        ("query_table", {"tables": {"u": "pipe.csv"}}),
    ]:
        assert "pipe, socket or device" in server.error(tool, path=table, **more)
    os.mkfifo(".gitignore")
    for path in (".", "**/*"):
        reply = server.reply("query_file", path=path, query="north")
        assert "Not walked: 3 broken link, pipe or device, 1 linked folder" in reply
        assert "skipped: 1 file\n  loop.csv" in reply
    assert "pipe, socket or device" in server.error("query_table", path=table, out="pipe.csv")


def test_a_query_a_regex_and_a_jq_program_that_run_away(server):
    table, text = server.write("a.csv", csv_text(1)), server.write("a.txt", RUNAWAY_TEXT)
    endless = "SELECT sum(hash(range)) FROM range(1000000000000)"
    calls = [
        server.start("query_file", {"path": text, **RUNAWAY}),
        server.start("extract", {"path": server.write("a.json", "{}"), "jq": "last(repeat(1))"}),
    ]
    assert "timeout_ms" in server.error("query_table", path=table, sql=endless, timeout_ms=200)
    for answer in map(server.finish, calls):
        assert answer.failed
        assert "15 s" in answer.text


def test_a_calls_memory(server):
    error = server.error("extract", path=server.write("a.json", "{}"), jq='reduce range(40) as $_ ("x"; . + .)')
    assert "600 MB (raise it with TINY_CONTEXT_MAX_MEMORY_MB)" in error
    greedy = "SELECT len(list(repeat('x', 1000) || range)) FROM range(5000000)"
    error = server.error("query_table", path=server.write("a.csv", "n\n1\n"), sql=greedy, timeout_ms=200_000)
    assert "TINY_CONTEXT_MAX_MEMORY_MB" in error


def test_a_calls_time(start_server):
    server = start_server(MAX_SECONDS=1.5)
    error = server.error("query_file", path=server.write("a.txt", RUNAWAY_TEXT), **RUNAWAY)
    assert "1.5 seconds (raise it with TINY_CONTEXT_MAX_SECONDS)" in error

    def next_call_works():
        # On a busy machine, waiting for a worker to start would overrun this limit by itself.
        is_ready = all(worker.status() == psutil.STATUS_SLEEPING for worker in server.workers())
        return is_ready and not server.call("read_section", {"path": "a.txt"}).failed

    eventually(next_call_works, PATIENCE)
    server.close()
