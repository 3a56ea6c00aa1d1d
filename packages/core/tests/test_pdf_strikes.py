"""Struck-out text in a PDF, and the lines that strike nothing."""

import pytest
from pdf_files import CLAUSE, lines_in, pdf_at, put, put_glyphs, put_lines, put_paragraph, put_table

from tiny_context import call

REDLINE = "Pay within sixtythirty days."


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


def strike(page, words, rise=3, overshoot=0):
    """For type of the usual size, whose boxes end 3 points below the baseline."""
    for box in page.search_for(words):
        page.draw_line((box.x0 - overshoot, box.y1 - 3 - rise), (box.x1 + overshoot, box.y1 - 3 - rise), width=0.6)


WAYS = {
    "line": lambda page, box: strike(page, "sixty"),
    "double line": lambda page, box: (strike(page, "sixty", 2), strike(page, "sixty", 4)),
    "rectangle": lambda page, box: page.draw_rect((box.x0, 96.7, box.x1, 97.3), color=None, fill=(1, 0, 0)),
    "annotation": lambda page, box: page.add_strikeout_annot(box),
    "line annotation": lambda page, box: page.add_line_annot((box.x0, 97), (box.x1, 97)),
}


@pytest.mark.parametrize("way", WAYS)
def test_struck_words_are_marked(path, way):
    with pdf_at(path) as pdf:
        put_paragraph(pdf.new_page(), 300)
        put_lines(page := pdf.new_page(), 72, 88, ["Terms:", REDLINE, "Thank you."])
        WAYS[way](page, page.search_for("sixty")[0])
    reply = call("read_section", {"path": str(path)})
    assert "Pay within [struck out: sixty] thirty days." in reply.data["text"]
    assert reply.data["text"].count("struck out") == 1


def test_a_deletion_that_wraps_is_one_run(path):
    gone = "shall use reasonable endeavours to meet any dates"
    with pdf_at(path) as pdf:
        put_paragraph(page := pdf.new_page(), 100)
        assert len(page.search_for(gone)) == 2
        strike(page, gone, overshoot=1)
    assert lines_in(path) == [CLAUSE.replace(gone, f"[struck out: {gone}]")]


def test_only_the_struck_one_of_two_like_words_is_marked(path):
    with pdf_at(path) as pdf:
        end = put(page := pdf.new_page(), 72, 100, "ten ")
        page.draw_line((end, 97), (put(page, end, 100, "ten", font="hebo"), 97))
    assert lines_in(path) == ["ten [struck out: ten]"]


@pytest.mark.parametrize("ruled", [False, True])
def test_a_struck_figure_in_a_table_is_not_part_of_the_new_one(path, ruled):
    with pdf_at(path) as pdf:
        rows = [["Item", "Fee", "Days"], ["Setup", "150275", "5"], ["Support", "80", "9"], ["Travel", "60", "2"]]
        put_table(page := pdf.new_page(), 100, rows, ruled=ruled)
        strike(page, "150")
    assert "Setup | [struck out: 150] 275 | 5" in lines_in(path)
    reply = call("query_table", {"path": str(path), "sql": "SELECT Fee FROM t WHERE Item = 'Setup'"})
    assert reply.data["rows"] == [["[struck out: 150] 275"]]


def test_right_to_left_text_is_struck(path):
    with pdf_at(path) as pdf:
        put_glyphs(page := pdf.new_page(), [(300, 100, "שלום עולם"[::-1])])
        page.draw_line((300, 97), (324, 97))
    assert lines_in(path) == ["שלום [struck out: עולם]"]


def underline(page):
    put(page, 72, 100, REDLINE)
    put(page, 72, 111, REDLINE)
    page.draw_line((72, 101.5), (190, 101.5))


def grid_line(page):
    put(page, 200, 100, "42.5")
    for left in range(100, 400, 20):
        page.draw_line((left, 97), (left + 20, 97))


def fraction(page):
    put(page, 72, 100, "x =")
    put(page, 92, 96, "12", size=7)
    put(page, 92, 103.5, "35", size=7)
    put(page, 103, 100, "+ y")
    page.draw_line((91, 97.5), (101, 97.5), width=0.4)


def watermark(page):
    put(page, 100, 400, "DRAFT", size=90, color=(0.9, 0.9, 0.9))
    page.draw_line((120, 371.5), (put(page, 120, 370, REDLINE), 371.5))


@pytest.mark.parametrize("draw", [underline, grid_line, fraction, watermark])
def test_other_lines_strike_nothing(path, draw):
    with pdf_at(path) as pdf:
        draw(pdf.new_page())
    text = call("read_section", {"path": str(path)}).text
    assert "struck" not in text
    assert "\u0336" not in text


def test_a_rule_over_unmapped_parts_of_a_formula_strikes_nothing(path):
    with pdf_at(path) as pdf:
        put_glyphs(page := pdf.new_page(), [(72, 100, "x = \ue001\ue002")])
        page.draw_line((96, 97), (108, 97))
    assert lines_in(path) == ["x = \ue001\ue002"]
