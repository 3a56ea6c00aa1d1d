"""Struck-out, raised and lowered text, symbols and pictures keep their meaning in every format."""

import pytest
import xlsxwriter
from office_xml import docx, lines, paragraph, run
from pdf_files import lines_in, pdf_at, put
from pptx import Presentation
from pymupdf import Pixmap, csRGB
from table_files import answer

CASES = [
    ([("now ", ""), ("90", "struck"), ("75 euros", "")], "now [struck out: 90] 75 euros"),
    ([("2", ""), ("n", "raised"), (" cells", "")], "2^n cells"),
    ([("e", ""), ("-kt", "raised"), (" falls", "")], "e^(-kt) falls"),
    ([("x", ""), ("2", "raised"), ("y", "")], "x^(2)y"),
    ([("x", ""), ("i", "lowered"), (" in H", ""), ("2", "lowered"), ("O", "")], "x_i in H2O"),
    ([("the 4", ""), ("th", "raised"), (" day", "")], "the 4th day"),
]


def word_text(write, runs):
    looks = {"": "", "struck": "<w:strike/>", "raised": '<w:vertAlign w:val="superscript"/>'}
    looks["lowered"] = '<w:vertAlign w:val="subscript"/>'
    return lines(write("a.docx", docx(paragraph(*(run(text, looks[mark]) for text, mark in runs)))))[0]


def slide_text(write, runs):
    deck = Presentation()
    line = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, mark in runs:
        (each := line.add_run()).text = text
        settings = {
            "struck": ("strike", "sngStrike"),
            "raised": ("baseline", "30000"),
            "lowered": ("baseline", "-9000"),
        }
        each.font._element.set(*settings.get(mark, ("lang", "en")))
    deck.save(write("a.pptx", b""))
    return lines("a.pptx")[0]


def cell_text(write, runs):
    looks = {"": {}, "struck": {"font_strikeout": True}, "raised": {"font_script": 1}, "lowered": {"font_script": 2}}
    with xlsxwriter.Workbook(write("a.xlsx", b"")) as book:
        parts = [part for text, mark in runs for part in (book.add_format(looks[mark]), text)]
        book.add_worksheet().write_rich_string(0, 0, *parts)
    return lines("a.xlsx")[0]


def page_text(write, runs):
    sheet = "<style>p .struck{text-decoration:line-through}"
    sheet += ".raised{vertical-align:super}.lowered{vertical-align:sub}</style>"
    return lines(write("a.html", sheet + "<p>" + "".join(f'<span class="{m}">{text}</span>' for text, m in runs)))[0]


@pytest.mark.parametrize("text_of", [word_text, slide_text, cell_text, page_text])
@pytest.mark.parametrize(("runs", "expected"), CASES)
def test_marked_text(write, text_of, runs, expected):
    assert text_of(write, runs) == expected


def test_a_query_gets_the_value_that_replaces_a_struck_one(write):
    page = '<table><tr><th>k<th>n<tr><td>a<td><span style="text-decoration: line-through">49</span>39<tr><td>b<td>1'
    assert answer(write("a.html", page), "SELECT sum(n) FROM t") == [[40]]
    assert answer(write("a.md", "|k|n|\n|-|-|\n|a|~~49~~ 39|\n|b|1|\n"), "SELECT sum(n) FROM t") == [[40]]


def test_symbol_fonts_are_mapped(write):
    signs = "".join(f'<w:r><w:sym w:font="WP TypographicSymbols" w:char="00{code}"/></w:r>' for code in (41, 27, 40))
    assert lines(write("a.docx", docx(paragraph(signs)))) == ["“§”"]
    assert lines(write("a.html", '<p>5 <font face="Symbol">m</font>g')) == ["5 μg"]


@pytest.mark.parametrize(
    "formula",
    [
        '<span class="katex"><math><mn>7</mn></math><span class="katex-html" aria-hidden="true">7</span></span>',
        "<mjx-container><mjx-math>7</mjx-math><mjx-assistive-mml><math><mn>7</mn></math></mjx-assistive-mml></mjx-container>",
    ],
)
def test_a_formula_on_a_page_is_read_once(write, formula):
    assert lines(write("a.html", f"<p>Use {formula} bolts")) == ["Use 7 bolts"]


def test_a_picture_in_a_pdf_is_marked_where_it_stands(tmp_path):
    with pdf_at(tmp_path / "a.pdf") as pdf:
        put(page := pdf.new_page(), 72, 100, "The rate is shown below.")
        page.insert_image((72, 120, 272, 220), pixmap=Pixmap(csRGB, (0, 0, 20, 10)))
        put(page, 72, 260, "It applies from March.")
    assert lines_in(tmp_path / "a.pdf") == ["The rate is shown below.", "[image]", "It applies from March."]
