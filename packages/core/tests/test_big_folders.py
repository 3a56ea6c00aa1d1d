"""Folders that are read on several cores, or over several calls, give the reply of one plain reading."""

import os
import random
import re
import sys

import pytest
import spread_jobs
from mail_files import message
from pdf_files import pdf_at, put

from tiny_context import call
from tiny_context.host import Runner

WORDS = ["walrus", "lease", "harbour", "signed", "quietly", "café", "resolveInputs", "foo-bar", "42"]
CALLS = [
    ("query_file", {"path": "tree", "query": "walrus lease", "max_results": 12}),
    ("query_file", {"path": "tree", "query": "settle_7"}),
    ("query_file", {"path": "tree", "query": "walrus l?ease", "regex": True, "by_file": True}),
    ("file_map", {"path": "tree"}),
]


@pytest.fixture
def tree(write):
    rng = random.Random(1)
    for number in range(12):
        said = [" ".join(rng.choices(WORDS, k=200)) for _ in range(3)]
        code = f'"""{said[0]}."""\n\n\ndef settle_{number}():\n    return settle_{number // 3}()\n'
        write(f"tree/src/job_{number}.py", code + f"# {said[1]}\n" * 16)
        write(f"tree/mail/{number}.eml", message(said[2], files={"a.txt": b"walrus lease"} if number % 9 else None))
    for number in range(3):
        with pdf_at(write(f"tree/{number}.pdf", "")) as pdf:
            put(pdf.new_page(), 72, 90, "The walrus lease is signed.")
    write("tree/0 broken.docx", "PK\x03\x04 cut short")
    write("tree/empty.py", "")


def comparable(reply):
    return reply.text.rpartition(" · ")[0], reply.data


@pytest.fixture
def expected(tree, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TINY_CONTEXT_NO_CACHE", "1")
        return [comparable(call(*each)) for each in CALLS]


@pytest.mark.parametrize("forks", [True, False] if sys.platform == "linux" else [False])
def test_helpers_give_the_same_reply(expected, monkeypatch, forks):
    monkeypatch.setenv("PYTHONPATH", os.path.dirname(spread_jobs.__file__))
    monkeypatch.setenv("TINY_CONTEXT_MAX_CORES", "2")
    with Runner() as runner:
        replies, helped = runner.run(spread_jobs.call_eagerly, CALLS, forks)
    assert list(map(comparable, replies)) == expected
    assert helped >= 3


@pytest.mark.parametrize("number", [0, 2, 3])
def test_a_call_that_runs_out_of_time_says_what_is_left_and_the_next_goes_on(expected, monkeypatch, number):
    monkeypatch.setenv("TINY_CONTEXT_MAX_READING_SECONDS", "0.000001")
    left = [10_000]
    while found := re.search(r"Time ran out, with (\d+) files? not", (reply := call(*CALLS[number])).text):
        assert "not_yet_read" in [note["code"] for note in reply.data["notes"]]
        assert int(found[1]) < left[-1]
        left.append(int(found[1]))
    assert len(left) > 10
    assert comparable(reply) == expected[number]


@pytest.mark.parametrize("setting", ["TINY_CONTEXT_NO_CACHE=1", "TINY_CONTEXT_MAX_CACHE_MB=0.001"])
def test_a_search_goes_to_the_end_where_calling_again_would_be_no_use(expected, monkeypatch, setting):
    monkeypatch.setenv("TINY_CONTEXT_MAX_READING_SECONDS", "0.000001")
    monkeypatch.setenv(*setting.split("="))
    assert comparable(call(*CALLS[0])) == expected[0]


def test_a_compressed_index_gives_the_same_reply(expected, monkeypatch, cache_dir):
    monkeypatch.setattr("tiny_context.search.segments._COMPRESSED_CHARACTERS", 0)
    assert [comparable(call(*each)) for each in CALLS[:2]] == expected[:2]
    assert not any(b"walrus lease harbour" in entry.read_bytes() for entry in cache_dir.rglob("*.index"))


def test_a_map_kept_in_many_entries_follows_an_edit(expected, write, monkeypatch):
    monkeypatch.setattr("tiny_context.engines.outline.surveys._FILES_IN_ONE_ENTRY", 0)
    assert comparable(call(*CALLS[3])) == expected[3]
    write("tree/src/job_1.py", "def renamed():\n    pass\n")
    text = call("file_map", {"path": "tree", "depth": 3}).text
    assert "def renamed()" in text and "def settle_2()" in text and "def settle_1()" not in text


def test_each_walk_sees_new_rules_and_new_files(write):
    def found():
        return [hit["path"] for hit in call("query_file", {"path": "tree", "query": "walrus"}).data["hits"]]

    write("tree/in/a.md", "A walrus.")
    assert found() == ["tree/in/a.md"]
    write("tree/.gitignore", "a.md\n")
    write("tree/in/b.md", "A walrus.")
    assert found() == ["tree/in/b.md"]
    write("tree/.gitignore", "b.md\n")
    assert found() == ["tree/in/a.md"]
