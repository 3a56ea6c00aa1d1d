"""Two files are identical only if everything in them was compared and found the same."""

import io
import random

import pptx
import pytest
import xlsxwriter
from docx import Document
from office_xml import docx, paragraph, run
from pdf_files import pdf_at, put
from pymupdf import Pixmap, csRGB
from rapidfuzz.distance import Indel

from tiny_context import diff_files


def picture(shade):
    pixels = Pixmap(csRGB, (0, 0, 20, 20))
    pixels.clear_with(shade)
    return pixels.tobytes()


def difference(a, b):
    reply = diff_files(a=a, b=b)
    assert diff_files(a=a, b=a).data["identical"]
    assert not reply.data["identical"]
    return reply.text


def book(path, change=lambda sheet, book: None, gap=0):
    with xlsxwriter.Workbook(path) as made:
        sheet = made.add_worksheet()
        sheet.write_row(0, 0, ["item", "n", "double"])
        for at, name in enumerate(["new"] * gap + ["pen", "ink"], 1):
            sheet.write_row(at, 0, [name, 4])
            sheet.write_formula(at, 2, f"=B{at + 1}*2", None, 8)
        change(sheet, made)
    return path


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda sheet, _: sheet.write(2, 2, 8), "formula: =B3*2 → (missing)"),
        (lambda sheet, _: sheet.write_formula(2, 2, "=B3+4", None, 8), "=B3*2 → =B3+4"),
        (lambda sheet, _: sheet.write_comment(1, 1, "check"), "check"),
        (lambda sheet, _: sheet.write_url(1, 0, "https://example.com", None, "pen"), "https://example.com"),
        (lambda sheet, made: sheet.write(1, 0, "pen", made.add_format({"font_strikeout": True})), "struck out"),
        (lambda sheet, _: sheet.insert_image(5, 5, "a.png", {"image_data": io.BytesIO(picture(9))}), "Pictures differ"),
    ],
)
def test_what_a_workbook_holds_besides_values(write, change, said):
    assert said in difference(book("a.xlsx"), book("b.xlsx", change))


def test_formulas_that_only_moved_are_no_change(write):
    assert diff_files(a=book("a.xlsx"), b=book("b.xlsx", gap=1)).data["total"] == 1


def test_what_cannot_be_compared_across_formats_is_said(write):
    reply = diff_files(a=book("a.xlsx"), b=write("b.csv", "item,n,double\npen,4,8\nink,4,8\n"))
    assert (reply.data["identical"], reply.data["total"], reply.data["details"]["not_compared"]) == (
        False,
        0,
        ["formulas"],
    )


@pytest.mark.parametrize(
    "page", ['<a href="{}.html">pay</a>', '<form action="/{}">pay</form>', '<img src="{}.png">', "<p hidden>{}</p>pay"]
)
def test_what_a_page_holds_besides_text(write, page):
    assert "new" in difference(write("a.html", page.format("old")), write("b.html", page.format("new")))


def test_a_strike_or_hidden_text_in_a_docx(write):
    plain = write("a.docx", docx(paragraph("No ", run("pets"))))
    assert "struck out" in difference(plain, write("b.docx", docx(paragraph("No ", run("pets", "<w:strike/>")))))
    assert "cats" in difference(plain, write("c.docx", docx(paragraph("No pets", run(" cats", "<w:vanish/>")))))


def test_pictures_are_compared_by_content(write, tmp_path):
    for name, shade in (("a", 10), ("b", 200)):
        document = Document()
        document.add_picture(io.BytesIO(picture(shade)))
        document.save(f"{name}.docx")
        with pdf_at(tmp_path / f"{name}.pdf") as pdf:
            pdf.new_page().insert_image((0, 0, 500, 700), stream=picture(shade))
        with pdf_at(tmp_path / f"{name}-chart.pdf") as pdf:
            put(page := pdf.new_page(), 72, 72, "Sales")
            page.draw_rect((72, 100, 90, 100 + shade), fill=(0, 0, 1))
    assert "Pictures differ" in difference("a.docx", "b.docx")
    assert "Pictures differ, changed: page 1" in difference("a.pdf", "b.pdf")
    assert "Drawings" in difference("a-chart.pdf", "b-chart.pdf")


def test_codes_are_compared_as_written_and_amounts_by_value(write):
    assert "1.10 → 1.1" in difference(write("a.csv", "k,v\na,1.10\nb,2.3\n"), write("b.csv", "k,v\na,1.1\nb,2.3\n"))
    assert diff_files(a=write("a.csv", "k,v\na,1.10\nb,2.30\n"), b="b.csv").data["identical"]


@pytest.mark.parametrize("size", [2_000, 40_000])
def test_a_few_repeated_lines_get_a_shortest_edit(write, size):
    draw = random.Random(size)
    old = draw.choices("abcd", k=size)
    new = [line for each in old for line in draw.choices([[each], [], [each, "a"], ["b"]], [80, 7, 7, 6])[0]]
    paths = [write(name, "".join(f"{line}\n" for line in lines)) for name, lines in (("a.ini", old), ("b.ini", new))]
    counts = diff_files(a=paths[0], b=paths[1], mode="unified").data["counts"]
    assert sum(counts.values()) <= 1.01 * Indel.distance(old, new)


def test_hiding_a_slide_is_a_difference(write):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Prices"
    deck.save("a.pptx")
    slide.element.set("show", "0")
    deck.save("b.pptx")
    reply = diff_files(a="a.pptx", b="b.pptx")
    assert not reply.data["identical"]
    assert "Hidden slides differ, only in b: Prices" in reply.text
