"""A PDF's outline, its furniture, and what lies over its pages."""

import pymupdf
import pytest
from pdf_files import CLAUSE, lines_in, pdf_at, put, put_lines, put_paragraph, put_table

from tiny_context import call


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


def outline(path):
    entries = call("file_map", {"path": str(path), "depth": 8}).data["outline"]
    return [(entry["level"], entry["title"]) for entry in entries]


def pages_found(path, query):
    hits = call("query_file", {"path": str(path), "query": query, "max_results": 30}).data["hits"]
    return sorted({int(hit["locator"]["pages"]) for hit in hits})


def put_sections(page, sections):
    for index, (title, size, font) in enumerate(sections):
        put(page, 72, 100 + 80 * index, title, size, font)
        put_paragraph(page, 110 + 80 * index)


def test_a_bookmark_leads_to_its_own_line(path):
    with pdf_at(path) as pdf:
        put_sections(pdf.new_page(), [(title, 10, "helv") for title in ("1 Scope", "2 Fees", "3 Term")])
        pdf.set_toc([[1, "Scope", 1], [1, "2 Fees", 1], [1, "3 Term", 1], [1, "Elsewhere", -1]])
    assert outline(path) == [(1, "1 Scope"), (1, "2 Fees"), (1, "3 Term")]
    assert lines_in(path, heading="Fees") == ["2 Fees", CLAUSE]
    assert "Left out 1 bookmark" in call("file_map", {"path": str(path)}).text


def test_a_bookmark_worded_unlike_the_page_leads_to_where_it_points(path):
    with pdf_at(path) as pdf:
        put_sections(pdf.new_page(), [("Scope", 10, "helv"), ("Fees", 10, "helv")])
        pdf.set_toc([[1, "Work", 1, 80], [1, "Money", 1, 165]])
    assert lines_in(path, heading="Money") == ["Fees", CLAUSE]


def test_headings_are_inferred_from_type_and_numbers(path):
    sections = [("Terms", 18, "helv"), ("1 Scope", 10, "hebo"), ("1.1 Goods", 10, "hebo"), ("2 Fees", 10, "hebo")]
    with pdf_at(path) as pdf:
        put_sections(pdf.new_page(), [*sections, ("Never pay in cash.", 10, "hebo"), ("Table 1: Fees", 10, "hebo")])
    assert outline(path) == [(1, "Terms"), (2, "1 Scope"), (3, "1.1 Goods"), (2, "2 Fees")]
    assert "headings are inferred" in call("file_map", {"path": str(path)}).text


def test_a_heading_of_two_lines_is_one_entry(path):
    with pdf_at(path) as pdf:
        put_lines(page := pdf.new_page(), 72, 100, ["Resident or", "Visitor"], step=18, size=16)
        put_paragraph(page, 130)
    assert outline(path) == [(1, "Resident or Visitor")]


def test_printed_page_numbers_stand_beside_positions(path):
    with pdf_at(path) as pdf:
        for _ in range(3):
            put_paragraph(pdf.new_page(), 100)
        pdf.set_page_labels([{"startpage": 0, "style": "r", "firstpagenum": 4}, {"startpage": 2, "style": "D"}])
    text = call("read_section", {"path": str(path)}).text
    assert all(f"printed {label}" in text for label in ("iv", "v", "1"))


def test_running_headers_are_read_but_never_found(path):
    with pdf_at(path) as pdf:
        for number in range(1, 5):
            page = pdf.new_page()
            put(page, 72, 40, "Zebra Holdings")
            put_paragraph(page, 100, "The zebra is striped." if number == 3 else CLAUSE)
            put(page, 280, 810, f"Page {number + 10}")
    assert lines_in(path, pages=2) == ["Zebra Holdings", CLAUSE, "Page 12"]
    assert pages_found(path, "zebra") == [3]
    assert pages_found(path, "page") == []
    assert "printed 12" in call("read_section", {"path": str(path), "locator": {"pages": 2}}).text


def test_body_text_that_repeats_is_still_found(path):
    with pdf_at(path) as pdf:
        for number in range(1, 5):
            page = pdf.new_page()
            put_table(page, 30, [["Zebra", "Town", "Age"], [f"Name {number}", "Leeds", str(number)]])
            put(page, 72, 770, f"Clause {number} binds the giraffe.")
    assert pages_found(path, "zebra") == pages_found(path, "giraffe") == [1, 2, 3, 4]


@pytest.mark.parametrize("leader", ["", "." * 60, "-" * 60])
def test_a_table_of_contents_is_neither_found_nor_outlined(path, leader):
    titles = ["Scope", "Zebras", "Term"]
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for index, title in enumerate(titles):
            put(page, 72, 150 + 14 * index, f"{title} {leader}", font="hebo")
            put(page, 500, 150 + 14 * index, str(index + 2))
        for title in titles:
            put_sections(pdf.new_page(), [(title, 14, "hebo")])
    assert lines_in(path, pages=1) == ["Scope … 2", "Zebras … 3", "Term … 4"]
    assert outline(path) == [(1, title) for title in titles]
    assert pages_found(path, "zebras") == [3]


def test_a_price_list_with_leaders_is_no_table_of_contents(path):
    with pdf_at(path) as pdf:
        prices = [f"{name} {'.' * 40} {price}" for price, name in enumerate(["Tea", "Coffee", "Cake"], 2)]
        put_lines(pdf.new_page(), 72, 150, prices)
    assert pages_found(path, "coffee") == [1]


def test_link_targets_follow_their_words_unless_shown(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put_lines(page, 72, 100, ["See our terms today.", "Or our terms again.", "Visit example.org/a now."], step=40)
        for box in page.search_for("our terms"):
            page.insert_link({"kind": pymupdf.LINK_URI, "from": box, "uri": "https://example.com/terms"})
        for box, target in (page.search_for("example.org/a")[0], "a"), (pymupdf.Rect(9, 400, 50, 450), "logo"):
            page.insert_link({"kind": pymupdf.LINK_URI, "from": box, "uri": f"https://example.org/{target}"})
    assert lines_in(path) == [
        "See our terms (https://example.com/terms) today.",
        "Or our terms (https://example.com/terms) again.",
        "Visit example.org/a now.",
        "[Link: https://example.org/logo]",
    ]


def add_field(page, box, name, value, kind=pymupdf.PDF_WIDGET_TYPE_TEXT, **more):
    field = pymupdf.Widget()
    field.rect, field.field_name, field.field_value, field.field_type = pymupdf.Rect(box), name, value, kind
    vars(field).update(more)
    page.add_widget(field)


def test_form_values_stand_by_their_labels(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for x, y, label in (
            (72, 100, "Name"),
            (300, 100, "Town:"),
            (72, 140, "Phone"),
            (90, 180, "Agree"),
            (90, 220, "Post"),
        ):
            put(page, x, y, label)
        add_field(page, (110, 88, 250, 104), "f1", "Ann")
        add_field(page, (340, 88, 500, 104), "f2", "Leeds")
        add_field(page, (110, 128, 250, 144), "f3", "")
        add_field(page, (72, 170, 84, 182), "f4", True, pymupdf.PDF_WIDGET_TYPE_CHECKBOX)
        add_field(page, (72, 210, 84, 222), "f5", False, pymupdf.PDF_WIDGET_TYPE_CHECKBOX)
        add_field(
            page, (72, 300, 200, 316), "Land", "FR", pymupdf.PDF_WIDGET_TYPE_COMBOBOX, choice_values=[("FR", "France")]
        )
        add_field(page, (72, 400, 300, 420), "f6", "", pymupdf.PDF_WIDGET_TYPE_BUTTON, button_caption="Read this first")
    assert lines_in(path) == [
        "Name: Ann",
        "Town: Leeds",
        "Phone:",
        "[x] Agree",
        "[ ] Post",
        "Land: France",
        "[Button: Read this first]",
    ]


def test_annotations_follow_their_page(path):
    with pdf_at(path) as pdf:
        put_paragraph(page := pdf.new_page(), 100)
        highlight = page.add_highlight_annot(page.search_for("30 days"))
        highlight.set_info(content="Make it 45", title="Legal")
        page.add_strikeout_annot(page.search_for("reasonable"))
        page.add_text_annot((20, 20), "Check this")
        page.add_freetext_annot((72, 300, 300, 330), "Agreed by phone")
    assert lines_in(path) == [
        CLAUSE.replace("reasonable", "[struck out: reasonable]"),
        '[Highlight by Legal on "30 days": Make it 45]',
        '[Strike-out on "reasonable"]',
        "[Comment: Check this]",
        "[Text box: Agreed by phone]",
    ]


def test_a_first_line_that_names_its_page_is_no_header(path):
    with pdf_at(path) as pdf:
        for number, animal in enumerate(["lion", "zebra", "gnu"], 1):
            put(page := pdf.new_page(), 72, 72, f"On page {number} we meet the {animal}.")
            put_paragraph(page, 120)
    assert pages_found(path, "zebra") == [2]


@pytest.mark.parametrize("y", [40, 800])
def test_words_beside_the_number_of_an_only_page_are_searched(path, y):
    with pdf_at(path) as pdf:
        put(page := pdf.new_page(), 72, y, "Invoice 4711")
        put(page, 450, y, "Page 1 of 1")
        put_paragraph(page, 100)
    assert "Invoice 4711" in call("query_file", {"path": str(path), "query": "4711"}).text


def test_a_cover_s_sizes_of_type_hold_no_chapters_and_a_tab_may_follow_a_number(path):
    with pdf_at(path) as pdf:
        cover = pdf.new_page()
        put(cover, 72, 100, "Town Council", 40, "hebo")
        put(cover, 72, 300, "Annual Report", 24, "hebo")
        put_sections(page := pdf.new_page(), [("1 Accounts", 14, "hebo")])
        put(page, 72, 300, "1.1", 12, "hebo")
        put(page, 160, 300, "Income", 12, "hebo")
        put_paragraph(page, 310)
    assert outline(path) == [(1, "Town Council"), (2, "Annual Report"), (1, "1 Accounts"), (2, "1.1 Income")]


def test_bookmarks_that_all_lead_to_the_first_page_are_placed_by_their_titles(path):
    titles = ["Scope", "Zebras", "Term"]
    with pdf_at(path) as pdf:
        put_paragraph(pdf.new_page(), 100)
        for title in titles:
            put_sections(pdf.new_page(), [(title, 14, "hebo")])
        pdf.set_toc([[1, title, 1] for title in titles])
    entries = call("file_map", {"path": str(path)}).data["outline"]
    assert [(each["title"], each["locator"]["pages"]) for each in entries] == list(zip(titles, "234", strict=True))
