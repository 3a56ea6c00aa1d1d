"""What a page shows is its text: hidden words are kept apart, and drawn tick boxes are read."""

import pymupdf
import pytest
from pdf_files import lines_in, pdf_at, put, put_picture, put_table
from table_files import answer

WHITE, BLACK = (1, 1, 1), (0, 0, 0)
START, PRICE, END = "The price is ", "4,800", " in all."


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


def box_of_price():
    left = 72 + pymupdf.get_text_length(START, "helv", 10)
    return pymupdf.Rect(left - 1, 89, left + pymupdf.get_text_length(PRICE, "helv", 10) + 1, 104)


@pytest.mark.parametrize("style", [{"color": WHITE}, {"render_mode": 3}, {"fill_opacity": 0}])
def test_text_that_has_no_ink_is_kept_apart(path, style):
    with pdf_at(path) as pdf:
        put(page := pdf.new_page(), put(page, 72, 100, "Due on 14 May"), 100, " or 30 June", **style)
    assert lines_in(path) == ["Due on 14 May", "[hidden: or 30 June]"]


def test_text_that_is_painted_over_gives_way_to_what_replaces_it(path):
    with pdf_at(path) as pdf:
        put(page := pdf.new_page(), 72, 100, START + PRICE + END)
        page.draw_rect(box_of_price(), color=None, fill=WHITE)
        put(page, box_of_price().x0 + 1, 100, "5,350")
    assert lines_in(path) == ["The price is 5,350 in all.", "[hidden: 4,800]"]


@pytest.mark.parametrize("how", ["over", "under", "annotation"])
def test_blacked_out_text_leaves_a_mark(path, how):
    with pdf_at(path) as pdf:
        put(page := pdf.new_page(), 72, 100, START + PRICE + END)
        if how == "annotation":
            annotation = page.add_rect_annot(box_of_price())
            annotation.set_colors(stroke=BLACK, fill=BLACK)
            annotation.update()
        else:
            page.draw_rect(box_of_price(), color=None, fill=BLACK, overlay=how == "over")
    assert lines_in(path) == ["The price is █ in all.", "[hidden: 4,800]"]


def test_text_that_shows_is_not_called_hidden(path):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        page.draw_rect((60, 40, 300, 66), color=None, fill=(0, 0, 0.5))
        put(page, 72, 58, "White on blue", color=WHITE)
        put(page, 72, 100, START + PRICE + END)
        page.draw_rect(box_of_price(), color=None, fill=(1, 1, 0), fill_opacity=0.4)
        put_picture(scan := pdf.new_page())
        put(scan, 72, 100, "The words of a scan", render_mode=3)
    assert lines_in(path) == ["White on blue", START + PRICE + END, "The words of a scan"]


def test_a_watermark_lands_in_no_cell(path):
    with pdf_at(path) as pdf:
        put(page := pdf.new_page(), 100, 170, "SPECIMEN", size=48, color=(0.85, 0.85, 0.85))
        put_table(
            page, 100, [["Depot", "Crates", "Town"], *([f"D{n}", str(n * n), "Hull"] for n in range(6))], ruled=True
        )
    assert answer(path, "SELECT sum(Crates), max(Depot) FROM t") == [[55, "D5"]]
    assert lines_in(path)[-1] == "[Watermark: SPECIMEN]"


def square(page, box):
    page.draw_rect(box, width=0.7)


def four_lines(page, box):
    for start, end in [(box.tl, box.tr), (box.tr, box.br), (box.bl, box.br), (box.tl, box.bl)]:
        page.draw_line(start, end, width=0.5)


def circle(page, box):
    page.draw_oval(box, width=0.7)


def cross(page, box):
    page.draw_line(box.tl, box.br)
    page.draw_line(box.tr, box.bl)


def tick(page, box):
    page.draw_polyline([(box.x0 + 2, box.y0 + 5), (box.x0 + 4, box.y1 - 2), (box.x1 - 1, box.y0 + 1)])


def dot(page, box):
    page.draw_circle((box.tl + box.br) / 2, 2, fill=BLACK)


def letter(page, box):
    put(page, box.x0 + 1.5, box.y1 - 1, "X", size=9)


@pytest.mark.parametrize(("outline", "mark"), [(square, cross), (square, letter), (four_lines, tick), (circle, dot)])
def test_drawn_tick_boxes_show_the_answer(path, outline, mark):
    with pdf_at(path) as pdf:
        page = pdf.new_page()
        for x, label in [(72, "Female"), (130, "Male")]:
            outline(page, box := pymupdf.Rect(x, 91, x + 9, 100))
            put(page, x + 13, 100, label)
        mark(page, box)
    assert lines_in(path) == ["[ ] Female [x] Male"]


def test_a_charts_key_is_no_tick_box(path):
    with pdf_at(path) as pdf:
        (page := pdf.new_page()).draw_rect((72, 91, 81, 100), fill=(0.2, 0.4, 0.9))
        put(page, 85, 100, "Sales")
        square(page, pymupdf.Rect(72, 141, 81, 150))
        put(page, 85, 150, "Costs")
    assert lines_in(path) == ["Sales", "Costs"]


@pytest.mark.parametrize("is_flattened", [False, True])
def test_a_tick_laid_over_a_printed_box_shows_the_answer(path, is_flattened):
    with pdf_at(path) as pdf:
        (page := pdf.new_page()).insert_htmlbox((72, 72, 400, 120), "Smoker? ☐ Yes ☐ No")
        box = page.search_for("☐")[1]
        page.add_ink_annot([[(box.x0 + 2, box.y1 - 8), (box.x0 + 5, box.y1 - 4), (box.x1, box.y0 + 2)]])
        if is_flattened:
            pdf.bake()
    assert lines_in(path) == ["Smoker? ☐ Yes ☒ No"]


def test_values_typed_on_a_printed_form_join_their_labels(path):
    with pdf_at(path) as pdf:
        put(page := pdf.new_page(), 72, 100, "Town: ______________ Floor: ______")
        put(page, 72, 140, "Phone:")
        page.draw_line((72, 182), (300, 182))
        put(page, 72, 192, "Surname", size=7)
        for x, y, value in [(104, 88, "Hull"), (214, 88, "3"), (110, 129, "555 0100"), (72, 168, "Okafor")]:
            page.add_freetext_annot((x, y, x + 60, y + 14), value)
    assert lines_in(path) == ["Town: Hull Floor: 3", "Phone: 555 0100", "Surname: Okafor"]


def test_a_ring_drawn_round_a_word_is_marked(path):
    with pdf_at(path) as pdf:
        put(page := pdf.new_page(), 72, 100, "Please circle: Left or Right")
        page.add_circle_annot(page.search_for("Right")[0])
    assert lines_in(path)[-1] == '[image: ring on "Right"]'
