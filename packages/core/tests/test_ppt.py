"""PowerPoint 97-2003 presentations."""

import pytest
from ppt_files import BODY, FREE, RAISED, STRUCK, TITLE, Slide, box, listed_text, picture, ppt_file, table, text

from tiny_context import ToolError, file_map, query_file, query_table, read_section


def slide_lines(path, number=1):
    return read_section(path=path, locator={"slide": number}).data["text"].splitlines()


def test_a_slide_gives_its_title_bullets_footer_notes_and_comments(write):
    shapes = [box(text(BODY, "In May", depth=1), 2000), listed_text(1, 1000), listed_text(0, 3000)]
    texts = (text(TITLE, "Plan"), text(BODY, "Hire\rShip"))
    slide = Slide(shapes, texts, notes="Mention the budget.", comment=("Ann Lee", "Too soon?"))
    assert slide_lines(write("plan.ppt", ppt_file(slide, footer="Internal"))) == [
        "Plan",
        "• Hire",
        "• Ship",
        "◦ In May",
        "Internal",
        "Speaker notes:",
        "Mention the budget.",
        "Comment by Ann Lee: Too soon?",
    ]


def test_every_slide_keeps_its_number_whether_blank_hidden_or_a_picture(write):
    slides = [Slide([]), Slide([box(text(TITLE, "Backup"))], is_hidden=True), Slide([picture()])]
    path = write("deck.ppt", ppt_file(*slides, Slide([box(text(TITLE, "Herons"))], notes="Egrets too.")))
    outline = file_map(path=path).text.splitlines()
    assert "hidden" in next(line for line in outline if "Backup" in line)
    assert "NO TEXT LAYER" in next(line for line in outline if "slide 3" in line)
    hit = query_file(path=path, query="egrets").data["hits"][0]
    assert read_section(path=path, locator=hit["locator"]).data["text"].startswith("Herons")


def test_text_that_a_fast_save_replaced_is_not_read(write):
    slide = Slide([box(text(FREE, "Price 75"))], earlier=(box(text(FREE, "Price 90")),))
    assert slide_lines(write("deck.ppt", ppt_file(slide))) == ["Price 75"]


def test_struck_and_raised_text_is_marked_after_wide_characters(write):
    content = text(FREE, "😀 <", ("90", STRUCK), " 75 per 10", ("6", RAISED))
    assert slide_lines(write("deck.ppt", ppt_file(Slide([box(content)])))) == ["😀 <[struck out: 90] 75 per 10^6"]


def test_a_table_is_rebuilt_from_the_places_of_its_cells(write):
    rows = [["item", "size", "price"], ["bolt", "M4", 3], ["any nut", None, 4], ["pin", "", 5]]
    path = write("prices.ppt", ppt_file(Slide([table(rows)])))
    reply = query_table(path=path, sql="SELECT item, price FROM t")
    assert reply.data["rows"] == [["bolt", 3], ["any nut", 4], ["pin", 5]]


@pytest.mark.parametrize(
    ("content", "reason"),
    [(ppt_file(Slide([]), is_encrypted=True), "encrypted with a password"), (ppt_file(Slide([]))[:-700], "damaged")],
    ids=["locked", "cut"],
)
def test_an_unreadable_file_says_why(write, content, reason):
    with pytest.raises(ToolError, match=reason):
        read_section(path=write("deck.ppt", content))
