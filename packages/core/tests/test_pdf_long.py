"""Long PDFs, whose pages are shared among processes and among calls."""

import pymupdf
import pytest
from pdf_files import pdf_at, put, put_paragraph, put_table

from tiny_context import ToolError, call
from tiny_context.host import Runner

PAGES = 40


def write_manual(name, pages=PAGES):
    """Its chapters' headers start where too few pages have been seen to tell that they recur."""
    with pdf_at(name) as pdf:
        for number in range(1, pages + 1):
            page = pdf.new_page()
            put(page, 72, 40, f"Chapter {'ABCDEFGHI'[number // 5]} of the handbook", size=8)
            put(page, 72, 120, f"Ticket {1000 + number} was closed by team{number}.")
            put_paragraph(page, 200)
            put_table(page, 300, [["Part", "Count", "Price"], ["Bolt", str(number), "0.40"]], ruled=True)
            put(page, 290, 815, str(number + 10), size=8)
    return name


@pytest.fixture
def manual(write):
    return write_manual("a.pdf")


@pytest.fixture
def no_time(monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MAX_READING_SECONDS", "0.000001")


def everything(caller, path):
    pages = [{"pages": f"{first}-{first + 9}"} for first in range(1, PAGES, 10)]
    replies = [caller("read_section", {"path": path, "locator": each}) for each in pages]
    return [reply.text.rpartition("\n")[0] for reply in [*replies, caller("file_map", {"path": path})]]


def test_a_header_is_known_from_pages_that_come_later(manual):
    hits = call("query_file", {"path": manual, "query": "handbook", "max_results": 20}).data["hits"]
    # Only the last chapter is too short for its header to recur.
    assert [hit["locator"]["pages"] for hit in hits] == ["40"]


@pytest.mark.parametrize("is_damaged", [False, True])
def test_the_cores_make_no_difference(manual, monkeypatch, is_damaged):
    if is_damaged:
        with pymupdf.open(manual) as pdf:
            pdf.update_stream(pdf[25].get_contents()[1], b"BT ) ] >> 12 nonsense")
            pdf.save(manual := "damaged.pdf")
    alone = everything(call, manual)
    assert ("Damaged, so text may be missing: page 26." in alone[0]) is is_damaged
    monkeypatch.setenv("TINY_CONTEXT_MAX_CORES", "3")
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    with Runner() as runner:
        assert everything(runner.call, manual) == alone


def test_each_call_goes_on_from_the_last_and_ends_with_the_same_text(manual, no_time, monkeypatch):
    def search(word):
        return call("query_file", {"path": manual, "query": word}).text

    first = search("team3")
    assert "Ticket 1003" in first
    assert "time ran out, and this leaves out pages 7-40. Repeat the call" in first
    for start in (13, 19, 25, 31, 37):
        assert f"leaves out pages {start}-40." in search("team39")
    last = search("team39")
    assert "Ticket 1039" in last
    assert "time ran out" not in last
    resumed = everything(call, manual)
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    assert everything(call, manual) == resumed


def test_the_pages_asked_for_come_first(manual, no_time):
    for number in (33, 20):
        page = call("read_section", {"path": manual, "locator": {"pages": str(number)}}).text
        assert f"Ticket 10{number}" in page and "Repeat the call" not in page
    assert "leaves out pages 12-19, 21-32, 34-40." in call("file_map", {"path": manual}).text


def test_no_tool_passes_off_a_part_as_the_whole(manual, no_time):
    counted = call("extract", {"path": manual, "pattern": r"Ticket \d+"}).text
    assert "6 values SO FAR" in counted
    assert "leaves out pages 7-40" in counted
    for tool, arguments in [
        ("extract", {"path": manual, "pattern": "Ticket", "out": "tickets.csv"}),
        ("validate_file", {"path": manual}),
        ("diff_files", {"a": manual, "b": write_manual("b.pdf", 39)}),
        ("read_section", {"path": manual, "locator": {"heading": "Warranty"}}),
    ]:
        with pytest.raises(ToolError, match=r"not all read.*Repeat the call"):
            call(tool, arguments)
