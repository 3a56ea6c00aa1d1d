"""Seeded damage gives a result or a clear error, and a long run of calls leaves memory flat."""

import os
import random
import sys

import pytest
from mutations import ROUNDS, mutated
from sample_files import EXTENSIONS, sample
from samples import sample_of
from serving import every_tool
from workbook_files import edited

from tiny_context.formats import REGISTRY

FORMATS = {each.extensions.split()[0]: each.name for each in REGISTRY.formats if not each.is_picture}
ROWS = [(1, "the delivery plan"), (2, "invoice 17 of 2026-01-05"), (3, "repaint the hall")]


@pytest.fixture(scope="module")
def settings():
    return {"MAX_SECONDS": 30, "MAX_MEMORY_MB": 1000}


@pytest.mark.parametrize("extension", sorted({*EXTENSIONS, *FORMATS}))
def test_damage_gives_a_result_or_an_error_about_the_file(server, extension):
    content = sample(extension) if extension in EXTENSIONS else sample_of(FORMATS[extension], ROWS)
    sound = server.write(f"sound.{extension}", content)
    for seed in range(ROUNDS):
        name = server.write(f"damaged-{seed}.{extension}", mutated(content, random.Random(f"{extension} {seed}")))
        for call in every_tool(name, sound):
            answer = server.call(*call)
            assert name in answer.text, (call, answer.text)


RUN = 300_000
LOGGED = "2026-01-05 10:00:00 ERROR "
LONG_RUNS = {
    "digits.lock": ("file_map", "[package]\nversion = " + "1" * 5000 + "\n"),
    "indent.toml": ("validate_file", "a = 1\n" + " " * RUN + "!\n"),
    "key.toml": ("file_map", "a." * RUN + "b = 1\n"),
    "key.lock": ("file_map", "[package]\n" + "a." * 15_000 + "b = 1\n"),
    "tags.yaml": ("file_map", "a: &b 1\nc: " + "!" * RUN + "\n"),
    "signs.py": ("validate_file", "a = " + "-" * RUN + "1\n"),
    "heading.md": ("validate_file", "# a" + " " * RUN + "b\n\n[up](#a)\n"),
    "attribute.html": ("validate_file", "<!doctype html><a " + "a" * RUN + ' href="#">up</a>'),
    "blank.h": ("file_map", "\n" * RUN + "int f(void);\n"),
    "digits.log": ("summarize_log", "info: App[0]\n      started\n" * 9 + "1" * RUN + "\n"),
    "frame.log": (
        "summarize_log",
        f"FAIL ./a.test.js\n  ● adds\n\n    no total\n\n      at {'=' * RUN}\n\nTests: 1 failed\n",
    ),
    "address.xlsx": ("file_map", edited(sample("xlsx"), "xl/worksheets/sheet1.xml", ('r="B2"', f'r="{"B" * RUN}2"'))),
    "secret.log": ("summarize_log", f"ERROR bad private_key={'a' * RUN}-93\n"),
    "words.log": ("file_map", "".join(f"{LOGGED}{name} {'a' * RUN}\n" for name in ["web", "db"] * 3)),
}


@pytest.mark.parametrize("name", LONG_RUNS)
def test_a_long_run_costs_no_more_than_its_length(server, name):
    tool, content = LONG_RUNS[name]
    assert name in server.call(tool, {"path": server.write(name, content)}).text


def test_an_attachment_with_a_nul_in_its_name_is_searched(server):
    attached = b"Content-Disposition: attachment; filename*=utf-8''a%00b\n\nThe heron.\n--x--\n"
    start = b"From: a@example.org\nSubject: Plan\nContent-Type: multipart/mixed; boundary=x\n\n--x\n\nHello\n--x\n"
    assert "The heron" in server.reply("query_file", path=server.write("a.eml", start + attached), query="heron")


def test_two_thousand_mixed_calls_leave_memory_flat(start_server):
    server, rng = start_server(), random.Random(0)
    calls = [call for extension in EXTENSIONS for call in every_tool(f"a.{extension}")]
    weights = [1 if tool in ("query_table", "diff_files") else 12 for tool, _ in calls]

    def work(chosen):
        for tool, arguments in chosen:
            name = arguments.get("path") or arguments["a"]
            # A rewritten file is a new entry for whatever is kept in memory.
            if rng.random() < 0.03:
                server.write(name, sample(name[2:]))
            server.call(tool, arguments)
        processes = [server.process, *server.workers()]
        return {each.pid: (each.memory_info().rss, each.num_fds()) for each in processes}

    for extension in EXTENSIONS:
        server.write(f"a.{extension}", sample(extension))
    warm = work(calls)
    later = work(rng.choices(calls, weights, k=2_000 - len(calls)))
    assert later.keys() == warm.keys()
    for pid, (memory, descriptors) in later.items():
        assert memory < warm[pid][0] + (40 << 20)
        assert descriptors <= warm[pid][1] + 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_a_name_that_is_not_utf8(server):
    for kind in ("csv", "parquet", "pdf", "xlsx", "log", "jsonl"):
        server.write(os.fsdecode(b"caf\xe9." + kind.encode()), sample(kind))
        for call in every_tool(f"*.{kind}"):
            assert "damaged" not in server.call(*call).text
    assert "caf?.csv" in server.reply("query_table", path="*.csv", sql="SELECT DISTINCT filename FROM t")
    assert "not valid UTF-8" in server.error("query_table", path="*.parquet")
