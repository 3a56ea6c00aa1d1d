"""A Word document's headings, whether styled or only typed, and its table of contents."""

import pytest
from office_xml import docx, field_mark, field_start, hits, lines, outline, paragraph, run, style

from tiny_context import call

PROSE = paragraph("The parties agree that the following terms apply to every order placed under this agreement.") * 2
TAB = "<w:r><w:tab/></w:r>"


@pytest.fixture
def outline_of(write):
    return lambda *body, **parts: outline(write("a.docx", docx("".join(body), **parts)))


def bold(text, size=20):
    return paragraph(run(text, f'<w:b/><w:sz w:val="{size}"/>'))


def test_all_nine_levels_are_outlined(outline_of):
    styles = "".join(style(f"berschrift{n}", f"heading {n}") for n in range(1, 10))
    body = [paragraph(f"Level {n}", style=f"berschrift{n}") for n in range(1, 10)]
    assert outline_of(*body, styles=styles) == [(n, f"Level {n}") for n in range(1, 10)]


def test_outline_levels_come_from_custom_styles_and_from_the_paragraph(outline_of):
    styles = style("Part", "Part", '<w:outlineLvl w:val="0"/>') + style("Annex", "Annex", based_on="Part")
    styles += style("Plain", "Plain", '<w:outlineLvl w:val="9"/>', "Part") + style("Loop", "Loop", based_on="Loop")
    body = [paragraph(name, style=name) for name in ("Part", "Annex", "Plain", "Loop")]
    direct = paragraph("Direct", properties='<w:outlineLvl w:val="1"/>')
    assert outline_of(*body, direct, styles=styles) == [(1, "Part"), (1, "Annex"), (2, "Direct")]


def test_typed_headings_are_inferred_and_the_outline_says_so(outline_of):
    body = [bold("Delivery", 28), PROSE, bold("By road"), PROSE, bold("By sea"), PROSE, bold("Returns", 28), PROSE]
    assert outline_of(*body) == [(1, "Delivery"), (2, "By road"), (2, "By sea"), (1, "Returns")]
    assert "4 headings inferred" in call("file_map", {"path": "a.docx"}).text


def test_typed_numbers_and_capitals_give_the_levels(outline_of):
    titles = [paragraph("ARTICLE I"), bold("1.1 Scope"), bold("1.1.1 Goods"), bold("1.2 Term"), paragraph("ARTICLE II")]
    assert [level for level, _ in outline_of(*(title + PROSE for title in titles))] == [1, 2, 3, 2, 1]


def test_a_clause_that_opens_with_its_title_is_a_heading(outline_of):
    clauses = [
        paragraph(f"{n}. ", run(title, "<w:b/>"), " It accrues daily.") for n, title in ((1, "Rent."), (2, "Interest."))
    ]
    assert outline_of(*clauses, PROSE) == [(1, "1. Rent"), (1, "2. Interest")]


def test_emphasis_is_not_taken_for_a_heading(outline_of):
    others = [
        bold("Never leave the valve open overnight."),
        bold("Table 2: Costs"),
        bold("Total: 400"),
        bold("Dear all,"),
    ]
    assert outline_of(bold("Safety"), PROSE, *(each + PROSE for each in others)) == [(1, "Safety")]


def test_bold_is_only_emphasis_where_the_author_used_styles(outline_of):
    assert outline_of(paragraph("Safety", style="Heading1"), PROSE, bold("Take care"), PROSE) == [(1, "Safety")]


def entries(*titles):
    return "".join(paragraph(title, TAB, str(page)) for page, title in enumerate(titles, 1))


TITLES = ("Warranty", "Liability", "Termination")


@pytest.mark.parametrize(
    "contents",
    [
        bold("Contents")
        + paragraph(field_start("TOC") + field_mark("separate"))
        + entries(*TITLES)
        + paragraph(field_mark("end")),
        "".join(paragraph(run(title, "<w:b/>"), style="TOC1") for title in TITLES),
        bold("Inhaltsverzeichnis") + "".join(bold(f"{title} ........ 2") for title in TITLES),
        bold("Table of Contents") + "".join(bold(title) for title in TITLES),
        entries(*TITLES),
    ],
    ids=["field", "styled", "dotted", "no pages", "no title"],
)
def test_a_table_of_contents_is_read_but_neither_outlined_nor_searched(outline_of, contents):
    opening = paragraph("Signed in spring 2024")
    assert outline_of(contents, opening, *(bold(title) + PROSE for title in TITLES)) == [(1, title) for title in TITLES]
    assert sum(line.startswith("Liability") for line in lines("a.docx")) == 2
    assert [hit["heading"] for hit in hits("a.docx", "liability")] == ["Liability"]
    assert "spring 2024" in hits("a.docx", "spring")[0]["text"]


def test_lists_that_end_in_numbers_are_still_searched(write):
    stock = entries("Gaskets", "Washers", "Rivets")
    path = write("a.docx", docx(bold("Contents") + stock + PROSE + stock.replace("3", "9") + PROSE))
    assert "Rivets\t3" in "".join(hit["text"] for hit in hits(path, "rivets"))


def test_a_schedule_is_not_part_of_the_last_clause(outline_of):
    titles = ["1. Scope", "2. Payment", "2.1 Interest", "Schedule 1", "1. Rates"]
    assert outline_of(*(bold(title) + PROSE for title in titles)) == list(zip([1, 1, 2, 1, 2], titles, strict=True))


@pytest.mark.parametrize("lead", ["", PROSE[: len(PROSE) // 2]])
def test_headings_that_take_turns_with_paragraphs_are_not_taken_for_the_usual_type(outline_of, lead):
    clauses = [bold(f"Duty {number}") + PROSE[: len(PROSE) // 2] for number in range(1, 41)]
    assert len(outline_of(lead, *clauses)) == 40


def test_a_tick_box_s_label_is_no_heading(outline_of):
    assert outline_of(bold("Scope"), PROSE, bold("☐ Events logging"), PROSE) == [(1, "Scope")]
