"""Tables in a PDF, as lines of text and as tables to query."""

import pymupdf
import pytest
from pdf_files import CLAUSE, lines_in, pdf_at, put, put_lines, put_paragraph, put_table
from table_files import answer

from tiny_context import call

HEADER = ["Name", "Town", "Age"]
either_way = pytest.mark.parametrize("ruled", [True, False])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


def query(path, **more):
    return call("query_table", {"path": str(path), "sql": "SELECT * FROM t", "max_rows": 200, **more})


def table(path, **more):
    data = query(path, **more).data
    return [[column["name"] for column in data["columns"]], *data["rows"]]


def people(start, end):
    return [[f"Person {number}", "Leeds", str(20 + number)] for number in range(start, end)]


def typed(rows):
    return [[name, town or None, int(age)] for name, town, age in rows]


def test_rows_stay_together_though_drawn_column_by_column(path):
    rows = [HEADER, *people(0, 5)]
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for at, cells in enumerate(zip(*rows, strict=True)):
            put_lines(page, 72 + 150 * at, 100, cells, step=14)
    assert lines_in(path) == [" | ".join(row) for row in rows]


@either_way
def test_wrapped_and_empty_cells_keep_their_places(path, ruled):
    rows = [["Ann\nRoe", "Newcastle\nupon\nTyne", "31"], ["Bob", "", "45"], ["Cy", "Milton\nKeynes", "52"]]
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 100, [HEADER, *rows], ruled=ruled)
    flat = [[cell.replace("\n", " ") for cell in row] for row in rows]
    assert lines_in(path) == [" | ".join(row) for row in [HEADER, *flat]]
    assert table(path) == [HEADER, *typed(flat)]


def test_a_ruled_table_of_prose_is_not_read_as_columns(path):
    cells = [
        "the party that supplies the\nservices under these terms",
        "shall meet all of the dates\nthat the parties agree on",
    ]
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 100, [cells] * 3, edges=(72, 300, 520), ruled=True)
    assert lines_in(path) == [" | ".join(cells).replace("\n", " ")] * 3


def test_a_rule_parts_cells_that_nearly_touch(path):
    rows = [["Ann", "Leeds", "31"], ["Bob", "York", "45"]]
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 100, [HEADER, *rows], edges=(72, 200, 231, 300), ruled=True)
    assert table(path) == [HEADER, *typed(rows)]


def test_columns_are_ruled_but_rows_are_not(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        bottom = put_table(page, put_table(page, 100, [HEADER], ruled=True), people(0, 4))
        for left, right in (72, 220), (220, 370), (370, 520):
            page.draw_rect((left, 118, right, bottom))
    assert table(path) == [HEADER, *typed(people(0, 4))]


def test_a_merged_cell_applies_to_each_row(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put_table(page, 100, [HEADER], ruled=True)
        bottom = put_table(page, 118, [["Leeds", "31"], ["York", "45"]], edges=(220, 370, 520), ruled=True)
        page.draw_rect((72, 118, 220, bottom))
        put(page, 74, 140, "Ann")
    assert table(path) == [HEADER, ["Ann", "Leeds", 31], ["Ann", "York", 45]]


@either_way
@pytest.mark.parametrize("repeated", [[], [HEADER]])
def test_a_table_over_several_pages_is_one_table(path, ruled, repeated):
    with pdf_at(path) as pdf:
        for number, rows in enumerate([[HEADER, *people(0, 35)], repeated + people(35, 70), repeated + people(70, 71)]):
            put_table(page := pdf.new_page(), 72, rows, ruled=ruled)
            put(page, 280, 810, f"Page {number + 1} of 3")
    assert table(path) == [HEADER, *typed(people(0, 71))]
    assert "pages 1-3" in query(path).text


def test_a_hit_on_a_later_page_carries_the_header(path):
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 72, [HEADER, *people(0, 35)])
        put_table(pdf.new_page(), 72, [*people(35, 65), ["Zebra", "York", "9"]])
    assert "Name | Town | Age" in call("query_file", {"path": str(path), "query": "zebra"}).text


@either_way
def test_tables_are_numbered_in_order_and_unlike_ones_stay_apart(path, ruled):
    with pdf_at(path) as pdf:
        put_table(page := pdf.new_page(), 100, [HEADER, *people(0, 2)], ruled=ruled)
        put_paragraph(page, 180, CLAUSE)
        put_table(page, 240, [HEADER, *people(2, 4)], ruled=ruled)
        put_table(pdf.new_page(), 72, [["Part", "Maker", "Stock"], ["Bolt", "Acme", "7"]], ruled=ruled)
    assert table(path) == [HEADER, *typed(people(0, 2))]
    assert table(path, sheet="2") == [HEADER, *typed(people(2, 4))]
    assert table(path, sheet="3") == [["Part", "Maker", "Stock"], ["Bolt", "Acme", 7]]


def test_a_footnote_mark_does_not_change_a_number(path):
    with pdf_at(path) as pdf:
        put_table(page := pdf.new_page(), 100, [HEADER, *people(0, 2)], ruled=True)
        put(page, 383.2, 126, "2", 6)
    assert table(path) == [HEADER, *typed(people(0, 2))]
    assert "footnote marks" in query(path).text


def test_a_typewritten_table_is_parted_at_its_spaces(path):
    rows = [["Ann Roe", "Leeds", "31"], ["Bob", "New York", "145"]]
    with pdf_at(path) as pdf:
        put_lines(pdf.new_page(), 72, 100, [f"{a:<12}{b:<10}{c:>4}" for a, b, c in [HEADER, *rows]], font="cour")
    assert table(path) == [HEADER, *typed(rows)]


def test_column_names_that_stand_on_end(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for at, name in enumerate(HEADER):
            put(page, 82 + 149 * at, 196, name, rotate=90)
        put_table(page, 200, people(0, 3))
    assert table(path) == [HEADER, *typed(people(0, 3))]


def test_currency_signs_set_apart_stay_with_their_amounts(path):
    rows = [["Item", "", "Cost"], ["Rent", "$", "1,200"], ["Fuel", "$", "300"]]
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 100, rows, edges=(72, 300, 340, 400))
    assert lines_in(path) == ["Item | Cost", "Rent | $1,200", "Fuel | $300"]


def test_a_heading_with_a_tab_after_its_label_stays_out_of_the_table_below(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        put(page, 74, 96, "Article III", 14, "hebo")
        put(page, 180, 96, "Staff", 14, "hebo")
        put_table(page, 100, [HEADER, *people(0, 3)], edges=(72, 178, 370, 520))
    assert lines_in(path)[:2] == ["Article III Staff", "Name | Town | Age"]
    assert table(path) == [HEADER, *typed(people(0, 3))]


def test_unruled_cells_that_nearly_touch_stay_apart(path):
    rows = [HEADER, ["Annabel Lee", "Stoke on Trent", "41"], ["Bo", "York", "29"]]
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 100, rows, edges=(72, 133, 203, 300))
    assert lines_in(path) == [" | ".join(row) for row in rows]


def test_a_row_that_a_page_break_divides_is_one_row(path):
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 100, [HEADER, *people(0, 4), ["Ann Roe", "Newcastle upon", "31"]], ruled=True)
        put_table(pdf.new_page(), 100, [HEADER, ["", "Tyne", ""], *people(4, 7)], ruled=True)
    assert table(path) == [HEADER, *typed([*people(0, 4), ["Ann Roe", "Newcastle upon Tyne", "31"], *people(4, 7)])]
    assert "Rejoined 1 row" in query(path).text


def test_a_wrapped_label_belongs_to_the_numbers_on_its_last_line(path):
    labels = ["Item", "Revenue", "Cost of goods and", "services sold", "Wages", "Rent"]
    with pdf_at(path) as pdf:
        put_lines(page := pdf.new_page(), 72, 100, labels)
        put_lines(page, 300, 100, ["Budget", "900", "", "400", "200", "50"])
        put_lines(page, 400, 100, ["Actual", "950", "", "420", "210", "55"])
    assert table(path)[1:3] == [["Revenue", 900, 950], ["Cost of goods and services sold", 400, 420]]


def test_a_heading_over_lower_case_rows_is_no_part_of_the_first(path):
    with pdf_at(path) as pdf:
        put_lines(page := pdf.new_page(), 72, 100, ["Item", "Fruit", "apples", "pears", "plums"])
        put_lines(page, 300, 100, ["Budget", "", "9", "4", "2"])
        put_lines(page, 400, 100, ["Actual", "", "8", "5", "3"])
    assert "apples | 9 | 8" in lines_in(path)


def test_a_centred_heading_names_its_whole_group_of_columns(path):
    rows = [
        ["", "", "North", "", "", "South", ""],
        ["Crop", "", "Sown", "Sown", "", "Sown", "Sown"],
        ["", "All", "early", "late", "All", "early", "late"],
        *([crop, "30", "10", "20", "70", "30", "40"] for crop in ("Oats", "Rye", "Flax")),
    ]
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 100, rows, edges=range(72, 560, 65))
    names = [f"{side} {part}" for side in ("North", "South") for part in ("All", "Sown early", "Sown late")]
    assert table(path)[:2] == [["Crop", *names], ["Oats", 30, 10, 20, 70, 30, 40]]


def put_right(page, right, y, text):
    put(page, right - pymupdf.get_text_length(text, "helv", 10), y, text)


@pytest.mark.parametrize("widths", [(3, 3), (2, 3), (3, 2, 2)])
@pytest.mark.parametrize("underlined", [True, False])
def test_a_group_label_covers_the_columns_that_it_is_centred_over(path, widths, underlined):
    names = [
        (group, size) for group, width in zip(["Sent", "Lost", "Kept"], widths, strict=False) for size in "SML"[:width]
    ]
    with pdf_at(path) as pdf:
        put_lines(page := pdf.new_page(), 40, 114, ["Depot", "North", "South", "East"], step=14)
        for at, (group, size) in enumerate(names):
            for row, text in enumerate([f"Size {size}", *(str(100 * at + 7 * n * n + 1) for n in range(3))]):
                put_right(page, 150 + 60 * at, 114 + 14 * row, text)
            if size == "S":
                left, right = 120 + 60 * at, 90 + 60 * (at + sum(name == group for name, _ in names))
                put(page, (left + right) / 2 - 10, 100, group)
                if underlined:
                    page.draw_line((left, 103), (right, 103))
    assert table(path)[:2] == [
        ["Depot", *(f"{group} Size {size}" for group, size in names)],
        ["North", *(100 * at + 1 for at in range(len(names)))],
    ]


@pytest.mark.parametrize("boxed", [True, False])
def test_a_ledger_is_one_table_however_its_descriptions_wrap(path, boxed):
    texts = ["TRAVEL", "TRAVEL\nFARES AS FOLLOWS: FROM HULL\nTO LEEDS", "POST\nAND PARCELS", "RENT", "FEES\nNOTE: PAID"]
    rows = [[f"V{at}", text, f"{at * at + 10}.50"] for at, text in enumerate(texts)]
    with pdf_at(path) as pdf:
        top = put_table(page := pdf.new_page(), 100, [["Voucher", "Purpose", "Amount"]], (72, 150, 400, 520), boxed)
        bottom = put_table(page, top, rows, (72, 150, 400, 520))
        if boxed:
            page.draw_rect((72, top, 520, bottom))
    assert table(path)[1:] == [[name, text.replace("\n", " "), float(amount)] for name, text, amount in rows]


def test_currency_signs_belong_to_their_figures(path):
    with pdf_at(path) as pdf:
        put_lines(page := pdf.new_page(), 72, 114, ["Cash", "Stock", "Debtors"], step=14)
        for right, cells in [(300, ["2023", "737", "1,603", "19"]), (400, ["2022", "431", "1,499", "23"])]:
            put(page, right - 80, 114, "$")
            for row, text in enumerate(cells):
                put_right(page, right, 100 + 14 * row, text)
    assert [row[1:] for row in table(path)] == [["2023", "2022"], [737, 431], [1603, 1499], [19, 23]]


def test_a_title_above_a_table_is_not_its_header(path):
    with pdf_at(path) as pdf:
        put(page := pdf.new_page(), 74, 96, "Staff", size=18)
        put(page, 372, 96, "May")
        put_table(page, 100, [HEADER, *people(0, 3)])
    assert table(path) == [HEADER, *typed(people(0, 3))]
    assert call("query_file", {"path": str(path), "query": "Person 2"}).data["hits"][0]["header"] == " | ".join(HEADER)


@pytest.mark.parametrize(("total", "codes"), [("1,130", []), ("1,930", ["doubtful"])])
def test_a_table_whose_totals_do_not_add_up_is_doubtful(path, total, codes):
    rows = [["Item", "Now", "Then"], ["Tools", "510", "420"], ["Toys", "330", "710"], ["Total", "840", total]]
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 100, rows)
    assert [note["code"] for note in query(path).data["notes"] if note["severity"] == "warning"] == codes


def test_unboxed_labels_stay_beside_their_boxed_amounts(path):
    totals = [("Subtotal", "100.00"), ("Tax", "10.00"), ("Total due", "110.00")]
    with pdf_at(path) as pdf:
        y = put_table(page := pdf.new_page(), 100, [["Item", "Kind", "Amount"], ["Desk", "Oak", "100.00"]], ruled=True)
        for label, amount in totals:
            put(page, 300, y + 12, label)
            y = put_table(page, y, [[amount]], edges=(370, 520), ruled=True)
    assert lines_in(path)[2:] == [f"{label} |  | {amount}" for label, amount in totals]


@pytest.mark.parametrize("has_walls", [False, True])
def test_rows_of_words_with_no_lines_between_them(path, has_walls):
    rows = [[f"Depot {name}", f"North {name}", f"Open on day {name}"] for name in "ABCDE"]
    with pdf_at(path) as pdf:
        put_table(page := pdf.new_page(), 94, [["Name", "Area", "Hours"]], ruled=has_walls)
        for left, column in zip((72, 220, 370), zip(*rows, strict=True), strict=True):
            put_lines(page, left + 2, 126, column)
            if has_walls:
                page.draw_rect((left, 112, left + 149, 180))
    assert answer(path, "SELECT * FROM t") == rows


def test_a_footer_under_the_only_page_of_a_table_is_no_row(path):
    with pdf_at(path) as pdf:
        y = put_table(page := pdf.new_page(), 60, [["Depot", "Town", "Crates"], *[["D1", "Hull", "2"]] * 39])
        put_table(page, y + 2, [["", "Annex B", "Page 12 of 14"]])
    assert answer(path, "SELECT count(*), sum(Crates) FROM t") == [[39, 78]]


@pytest.mark.parametrize("first", ["100 million", "<5"])
def test_a_first_row_with_a_rough_figure_is_no_header(path, first):
    rows = [["", "Air", "Water"], ["Carbon", first, "-"], *([f"Gas {name}", "100", "-"] for name in "ABCD")]
    with pdf_at(path) as pdf:
        put_table(pdf.new_page(), 100, rows, ruled=True)
    assert answer(path, "SELECT Air FROM t LIMIT 1") == [[first]]


def test_figures_that_are_centred_beside_a_wrapped_label_keep_the_whole_label(path):
    labels = [
        ["Fees"],
        ["Changes in stock and", "Own Work"],
        ["Taxes and", "Levies"],
        ["Rent"],
        ["Grants", "From", "Abroad"],
        ["Other"],
    ]
    with pdf_at(path) as pdf:
        page, top = pdf.new_page(), 100
        put_table(page, top, [["Pos", "Label", "Amount"]], edges=(72, 150, 370, 520))
        for number, label in enumerate(labels, 1):
            top += 18 if 3 in map(len, labels[max(number - 2, 0) : number]) else 12
            put_lines(page, 154, top + 12, label)
            for left, text in ((76, str(10 * number)), (374, str(1_111 * number**2))):
                put(page, left, top + 12 + 6 * (len(label) - 1), text)
            top += 12 * (len(label) - 1)
    assert table(path)[1:] == [[10 * at, " ".join(label), 1_111 * at**2] for at, label in enumerate(labels, 1)]


def test_a_label_that_is_centred_beside_three_rows_does_not_join_them(path):
    rows = [["Set", "Model", "Score"]]
    rows += [[name * (at == 1), f"Model {at}", str(41 + at)] for name in ("Single", "Multi") for at in range(3)]
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for at, row in enumerate(rows):
            for left, text in zip((72, 200, 350), row, strict=True):
                put(page, left, 100 + 12 * at + 6 * ((at + 2) // 3), text)
    assert [row[2] for row in table(path)[1:]] == [41, 42, 43] * 2
