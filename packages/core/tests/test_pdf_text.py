"""A PDF's text: its order, its lines and its characters."""

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pdf_files import CLAUSE, lines_in, pdf_at, put, put_glyphs, put_lines, put_paragraph, put_table

from tiny_context import call


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


def column(name, count=8):
    return [f"the {name} column goes on, part {number}," for number in range(count)]


@pytest.mark.parametrize("names", [("left", "right"), ("left", "middle", "right")])
@pytest.mark.parametrize("drop", [0, 5])
def test_each_column_is_finished_first_though_drawn_across(path, names, drop):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put(page, 50, 80, "A title that runs across all of the columns below it, from side to side", 14)
        for row in range(8):
            for at, name in enumerate(names):
                put(page, 50 + at * 180, 120 + row * 12 + drop * at, column(name)[row])
        put_paragraph(page, 260)
    title, *columns, last = lines_in(path)
    assert title.startswith("A title")
    assert " ".join(columns) == " ".join(line for name in names for line in column(name))
    assert last == CLAUSE


def test_columns_above_a_table_that_shares_their_gutter(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put_lines(page, 72, 100, column("left"))
        put_lines(page, 300, 100, column("right"))
        put_table(page, 230, [["Name", "Town", "Age"], ["Ann", "Leeds", "31"]], edges=(72, 298, 450, 520))
    assert lines_in(path) == [" ".join(column("left") + column("right")), "Name | Town | Age", "Ann | Leeds | 31"]


def test_a_word_broken_between_columns_is_mended_past_a_footnote(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put_lines(page, 72, 100, [*column("left"), "and so we come at last to the termi-"])
        put(page, 72, 230, "A footnote.", 7)
        put_lines(page, 300, 100, ["nation of the whole long sentence", *column("right")])
    text, footnote = lines_in(path)
    assert "to the termination of the whole" in text
    assert footnote == "A footnote."


@pytest.mark.parametrize("align", [pymupdf.TEXT_ALIGN_LEFT, pymupdf.TEXT_ALIGN_JUSTIFY])
@pytest.mark.parametrize("right", [250, 523])
@pytest.mark.parametrize("font", ["helv", "tiro"])
def test_a_paragraph_is_one_line(path, align, right, font):
    with pdf_at(path) as pdf:
        put_paragraph(pdf.new_page(), 100, f"{CLAUSE}\n\n{CLAUSE}", right=right, align=align, fontname=font)
    assert lines_in(path) == [CLAUSE, CLAUSE]


def test_an_invoice_keeps_its_lines(path):
    address = ["Acme Holdings International Limited", "12 High Street, Upper Floor West Wing", "London N1 1AA"]
    fields = ["Invoice number: INV-0042", "Date: 2024-05-01", "Due: 2024-06-01"]
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for row in range(3):
            put(page, 72, 100 + 12 * row, address[row])
            put(page, 380, 100 + 12 * row, fields[row])
        put_table(page, 200, [["Item", "Count", "Price"], ["Bolt", "25", "12.50"], ["", "Amount due:", "12.50"]])
    assert lines_in(path) == [*address, *fields, "Item | Count | Price", "Bolt | 25 | 12.50", "Amount due: 12.50"]


def test_numbered_items_with_hanging_text_are_a_list(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for row, number in enumerate(["4.1", "4.2", "(a)"]):
            put(page, 72, 110.75 + 50 * row, number)
            put_paragraph(page, 100 + 50 * row, left=108)
    assert lines_in(path) == [f"{number} {CLAUSE}" for number in ["4.1", "4.2", "(a)"]]


def test_code_keeps_its_lines_and_indents(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for row, (indent, text) in enumerate([(0, "for item in all items do"), (4, "print item"), (0, "done")]):
            put(page, 72 + 6 * indent, 100 + 12 * row, text, font="cour")
    assert lines_in(path) == ["for item in all items do", "    print item", "done"]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("termi-", "nation", "termination"),
        ("dual-", "encoder", "dual-encoder"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("COVID-", "19", "COVID-19"),
        ("self-", "employed", "self-employed"),
        ("pre-", "and post-war", "pre- and post-war"),
    ],
)
def test_a_hyphen_at_a_line_end_goes_only_if_it_broke_a_word(path, end, start, joined):
    opening = "A dual-encoder is named once in this sentence, which then runs on for long enough to reach the"
    with pdf_at(path) as pdf:
        put_lines(pdf.new_page(), 72, 100, [f"{opening} {end}", f"{start} case."])
    assert lines_in(path) == [f"{opening} {joined} case."]


@pytest.mark.parametrize(
    ("before", "raised", "after", "expected"),
    [
        ("83,190,556", "2", " people", "83,190,556^2 people"),
        ("on the 10", "th", " day", "on the 10th day"),
        ("pay 48", "1", "/2 cents", "pay 48 1/2 cents"),
    ],
)
def test_raised_text_is_never_fused_to_a_number(path, before, raised, after, expected):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put(page, put(page, put(page, 72, 100, before), 96, raised, 6), 100, after)
    assert lines_in(path) == [expected]


def test_text_drawn_twice_for_effect_is_read_once(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for shift in (0, 0.5):
            put_lines(page, 72 + shift, 100, ["Shadowed", "Twice"])
    assert lines_in(path) == ["Shadowed", "Twice"]


def test_ligatures_are_expanded_so_that_search_finds_them(path):
    with pdf_at(path) as pdf:
        put_glyphs(pdf.new_page(), [(72, 100, "scientiﬁc eﬀort")])
    assert [
        hit["text"].strip() for hit in call("query_file", {"path": str(path), "query": "scientific"}).data["hits"]
    ] == ["scientific effort"]


def test_right_to_left_text_is_in_reading_order_with_its_numbers_and_ligatures(path):
    with pdf_at(path) as pdf:
        arabic = ["ت", "لا", *"كشملا لح"]
        put_glyphs(pdf.new_page(), [(400, 100, arabic), (400, 140, "םלוע PDF 12 םולש"), (400, 180, "ףסכ 1,250.75 םלש")])
    assert lines_in(path) == ["حل المشكلات", "שלום PDF 12 עולם", "שלם 1,250.75 כסף"]


def test_a_right_to_left_table_starts_at_the_right(path):
    with pdf_at(path) as pdf:
        put_glyphs(pdf.new_page(), [(300, 100, "ליג"), (450, 100, "םש"), (300, 115, "31"), (450, 115, "הנד")])
    assert lines_in(path) == ["שם | גיל", "דנה | 31"]


def test_chinese_lines_are_joined_without_a_space(path):
    text = "本合同自双方签字之日起生效任何一方均可提前九十天书面通知对方终止本合同" * 3
    with pdf_at(path) as pdf:
        put_lines(pdf.new_page(), 72, 100, [text[:45], text[45:90], text[90:]], step=15, font="china-s")
    assert lines_in(path) == [text]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_turned_page_reads_the_same(path, turn):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put_paragraph(page, 100)
        put_table(page, 200, [["Name", "Town", "Age"], ["Ann", "Leeds", "31"]], ruled=True)
        page.set_rotation(turn)
    assert lines_in(path) == [CLAUSE, "Name | Town | Age", "Ann | Leeds | 31"]


def test_watermarks_and_margin_stamps_stay_out_of_the_paragraphs(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put_paragraph(page, 100)
        put(page, 30, 115, "Received", rotate=90)
        put(page, 100, 112, "DRAFT COPY", 40, morph=(pymupdf.Point(100, 112), pymupdf.Matrix(-45)))
    assert lines_in(path) == [CLAUSE, "DRAFT COPY", "Received"]


@given(
    st.lists(
        st.tuples(st.integers(0, 7), st.integers(0, 40), st.integers(0, 5), st.sampled_from([6, 10, 10, 16])),
        min_size=1,
        max_size=40,
        unique_by=lambda place: place[:2],
    ),
    st.booleans(),
)
def test_no_layout_loses_or_repeats_a_word(tmp_path_factory, places, ruled):
    path = tmp_path_factory.mktemp("layout") / "a.pdf"
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for index, (across, down, shift, size) in enumerate(places):
            put(page, 40 + 65 * across, 60 + 14 * down + shift, f"w{index}w", size)
        if ruled:
            put_table(page, 60, [[""] * 4] * 12, edges=(38, 110, 168, 300, 430), ruled=True)
    text = " ".join(lines_in(path))
    assert [text.count(f"w{index}w") for index in range(len(places))] == [1] * len(places)


def test_accents_drawn_apart_from_their_letters_are_composed(path):
    with pdf_at(path) as pdf:
        page, x = pdf.new_page(), 72
        for letters, accent in [
            ("Herv", ""),
            ("e", "´"),
            (" S", ""),
            ("a", "¨"),
            ("ckinger Fa", ""),
            ("c", "¸"),
            ("on `x`", ""),
        ]:
            put(page, x + 0.5, 100, accent)
            x = put(page, x, 100, letters)
    assert lines_in(path) == ["Hervé Säckinger Façon `x`"]


def test_vertical_lines_are_read_from_the_right(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put(page, 400, 100, "第二行文字", font="china-s")
        put(page, 440, 100, "第一行文字", font="china-s")
        pdf.xref_set_key(page.get_fonts()[0][0], "Encoding", "/UniGB-UTF16-V")
    assert lines_in(path) == ["第一行文字", "第二行文字"]


def test_a_right_to_left_line_keeps_its_order_on_a_page_of_english(path):
    english = "The payment falls due on the date that is given below."
    with pdf_at(path) as pdf:
        rows = [english, ".15.3.2026 דע אוה םולשתה", "Name: יול םהרבא ןב הנד"]
        put_glyphs(pdf.new_page(), [(72, 100 + 50 * at, row) for at, row in enumerate(rows)])
    assert lines_in(path) == [english, "התשלום הוא עד 15.3.2026.", "Name: דנה בן אברהם לוי"]


def test_a_hit_brings_the_rest_of_a_sentence_that_a_page_break_divides(path):
    start, rest = "If the berth is not cleared when the harbour master asks, the penalty is", "105 euros for each day."
    with pdf_at(path) as pdf:
        put(pdf.new_page(), 72, 700, start)
        put(pdf.new_page(), 72, 100, f"{rest} Nets are dried ashore.")
    assert f"{start}\n(pages 2) {rest}\n" in call("query_file", {"path": str(path), "query": "penalty"}).text
    assert f"(pages 1) {start}\n{rest}" in call("query_file", {"path": str(path), "query": "euros"}).text


def test_a_hit_brings_the_footnote_that_it_refers_to(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put(page, put(page, 72, 100, "The toll is 421"), 96, "2", 6)
        put_paragraph(page, 200, CLAUSE * 4)
        put_lines(page, 72, 640, ["1 Set by the board.", "2 Tax is not included."], size=8)
    hit = call("query_file", {"path": str(path), "query": "toll"}).data["hits"][0]
    assert hit["footnotes"] == ["2 Tax is not included."]


@pytest.mark.parametrize(
    ("text", "read"), [("RENT AND RATES", "RENT AND RATES"), ("Übersicht", "Übersicht"), ("ABCDE", "A B C D E")]
)
def test_spaced_out_letters_are_words_unless_they_are_a_series(path, text, read):
    with pdf_at(path) as pdf:
        page, x = pdf.new_page(), 72
        for letter in text:
            x = put(page, x, 100, letter) + 3
    assert lines_in(path) == [read]


@pytest.mark.parametrize(
    ("lines", "read"),
    [
        (["the cart is battery-", "powered and the field is flood-", "prone now"], ["battery-powered", "flood-prone"]),
        (
            ["the agreed inter-", "national payment instruc-", "tions were mis-", "laid"],
            ["international", "instructions"],
        ),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_unless_the_document_breaks_words(path, lines, read):
    with pdf_at(path) as pdf:
        put_lines(pdf.new_page(), 72, 100, lines)
    assert set(read) <= set(lines_in(path)[0].split())


@pytest.mark.parametrize("x", [40, 540])
def test_line_numbers_in_the_margin_leave_the_prose_whole(path, x):
    lines = [
        f"and the {number} volunteers who came were each followed up for"
        for number in ["one", "two", "six", "ten", "few", "many"]
    ]
    with pdf_at(path) as pdf:
        put_lines(page := pdf.new_page(), 72, 100, lines)
        put_lines(page, x, 100, [str(number) for number in range(11, 17)])
    assert lines_in(path) == [" ".join(lines)]
    assert "lines numbered 11-16" in call("read_section", {"path": str(path)}).text
