"""Word 97-2003 documents."""

import pytest
from doc_files import (
    AUTHOR,
    BOLD,
    DELETED,
    HEADING_1,
    HEADING_2,
    HIDDEN,
    INSERTED,
    RAISED,
    SPECIAL,
    STRUCK,
    STRUCK_STYLE,
    Run,
    comment,
    doc_file,
    field,
    footnote,
    numbered,
    paragraph,
    row,
    sprm,
)

from tiny_context import ToolError, diff_files, file_map, query_file, query_table, read_section


@pytest.fixture
def lines(write):
    return lambda *content, **options: (
        read_section(path=write("terms.doc", doc_file(*content, **options))).data["text"].splitlines()
    )


def test_headings_are_known_by_their_styles_in_any_language(write):
    content = [paragraph("Terms", style=HEADING_1), paragraph("Fees", style=HEADING_2), paragraph("Paid monthly.")]
    path = write("terms.doc", doc_file(*content, paragraph("Annex", style=HEADING_1), paragraph("None.")))
    outline = [(each["title"], each["level"]) for each in file_map(path=path).data["outline"]]
    assert outline == [("Terms", 1), ("Fees", 2), ("Annex", 1)]
    assert read_section(path=path, locator={"heading": "Fees"}).data["text"] == "Fees\nPaid monthly.\n"


def test_headings_are_inferred_from_bold(write):
    prose = paragraph("The tenant pays the rent on the first day of each month, without any deduction.")
    path = write("lease.doc", doc_file(paragraph(Run("Rent", BOLD)), prose, paragraph(Run("Repairs", BOLD)), prose))
    assert [each["title"] for each in file_map(path=path).data["outline"]] == ["Rent", "Repairs"]


def test_one_byte_and_wide_text_keep_their_positions(lines):
    content = paragraph("“café” €5 <&> ", "日本 😀 ", Run("gone", DELETED), "non\x1estop op\x1ftional")
    assert lines(content, stale="an earlier draft") == ["“café” €5 <&> 日本 😀 non-stop optional"]


@pytest.mark.parametrize("old", [Run("ninety", DELETED), Run("ninety", later=1 << 8 | 0x41 << 1)], ids=["full", "fast"])
def test_a_tracked_deletion_is_not_live_text(write, old):
    path = write("terms.doc", doc_file(paragraph("Pay in ", old, Run("thirty", INSERTED), " days.")))
    reply = read_section(path=path)
    assert reply.data["text"] == "Pay in thirty days.\n"
    assert f"1 deletion, 1 insertion by {AUTHOR}" in reply.text


def test_a_deleted_paragraph_mark_joins_and_a_deleted_footnote_goes(lines):
    note = footnote("Withdrawn.")._replace(properties=SPECIAL + DELETED)
    assert lines(paragraph("One ", mark_properties=DELETED), paragraph("line", note)) == ["One line"]


def test_struck_raised_hidden_and_symbol_text(lines):
    alpha = Run("(", sprm(0x6A09, ord("α") << 16) + STRUCK)
    content = paragraph(Run("90", STRUCK), " 75 per 10", Run("6", RAISED), Run(" secret", HIDDEN), " ", alpha)
    assert lines(content) == ["[struck out: 90] 75 per 10^6 [struck out: α]"]


def test_a_run_can_reverse_what_its_style_sets(lines):
    content = paragraph("void ", Run("valid", sprm(0x0837, 0x81)), style=STRUCK_STYLE)
    assert lines(content) == ["[struck out: void] valid"]


def test_fields_show_their_results_and_never_their_instructions(lines):
    inner = field(" MERGEFIELD tier ", "gold")
    condition = field([Run(" IF "), *inner, *paragraph(' = "gold" "first'), Run('second" ')], "Free")
    link = field(' HYPERLINK "https://example.com/terms" ', "the terms")
    assert lines(paragraph(condition, " under ", link, field(' XE "index entry" '))) == [
        "Free under the terms (https://example.com/terms)"
    ]


def test_a_field_that_never_ends_hides_nothing(lines):
    assert lines(paragraph("Before ", Run("\x13", SPECIAL), "after"), paragraph("Next")) == ["Before after", "Next"]


def test_pictures_and_objects_are_marked(lines):
    picture = Run("\x01", SPECIAL + sprm(0x6A03, 0))
    content = [paragraph(picture), paragraph(field(" EMBED Excel.Sheet.8 ", picture))]
    assert lines(*content) == ["[image]", "[embedded object: Excel.Sheet.8]"]


def test_lists_are_numbered_as_word_shows_them(lines):
    content = [numbered("Fees"), numbered("Rent", 1), numbered("Tax", 1), numbered("Term"), numbered("Law", use=2)]
    assert lines(*content) == ["1. Fees", "1(a) Rent", "1(b) Tax", "2. Term", "6. Law"]


def test_numbers_in_the_style_of_word_95_are_said_to_be_unread(write):
    reply = read_section(path=write("old.doc", doc_file(numbered("Fees", use=0x7FF))))
    assert [note["code"] for note in reply.data["notes"]] == ["not_read"]


def test_footnotes_comments_and_headers_follow_the_body(lines):
    content = [
        paragraph("Rent", footnote("Before tax."), " is due", footnote("In euros.")),
        paragraph("Ok", comment("Why?")),
    ]
    assert lines(*content, header="Draft lease") == [
        "Rent[^1] is due[^2]",
        "Ok",
        "Footnotes",
        "[^1] Before tax.",
        "[^2] In euros.",
        "Comments",
        f"Comment by {AUTHOR} (paras 2): Why?",
        "Page headers",
        "Draft lease",
    ]


def test_a_table_is_queried_with_merges_filled_and_deleted_rows_gone(write):
    rows = [
        row("region", "item", "amount"),
        row("North", "bolts", "10", flags=[0x60, 0, 0]),
        row("", "nuts", "5", flags=[0x20, 0, 0]),
        row("South", "pins", "900", run=DELETED),
        row("South", "", [Run("70", STRUCK), Run("7")]),
    ]
    path = write("sales.doc", doc_file(*rows, paragraph()))
    reply = query_table(path=path, sql="SELECT region, sum(amount) FROM t GROUP BY 1 ORDER BY 1")
    assert reply.data["rows"] == [["North", 15], ["South", 7]]


def test_a_wide_cell_does_not_shift_those_after_it(write):
    rows = [row("item", "size", "price"), row("bolt", "M4", "3"), row("any nut", "4", edges=[0, 2000, 3000])]
    path = write("prices.doc", doc_file(*rows, paragraph()))
    assert query_table(path=path, sql="SELECT price FROM t").data["rows"] == [[3], [4]]


def test_a_nested_table_is_a_table_of_its_own(write):
    inner = row("part", "count", depth=2) + row("bolt", "4", depth=2) + row("nut", "6", depth=2)
    path = write("kits.doc", doc_file(row("kit", "parts"), row("small", inner), paragraph()))
    assert query_table(path=path, sheet="2", sql='SELECT sum("count") FROM t').data["rows"] == [[10]]


def test_a_change_to_deleted_words_alone_is_a_difference(write):
    a, b = (write(f"{word}.doc", doc_file(paragraph("Pay.", Run(word, DELETED)))) for word in ("soon", "late"))
    assert not diff_files(a=a, b=b).data["identical"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (doc_file(paragraph("heron"), flags=0x100), "encrypted with a password"),
        (doc_file(paragraph("heron"), version=0x68), "Word 6 or Word 95"),
        (doc_file(paragraph("heron"))[:-6000], "truncated or damaged"),
    ],
    ids=["locked", "older", "cut"],
)
def test_an_unreadable_file_says_why_and_a_batch_goes_on(write, content, reason):
    bad, good = write("bad.doc", content), write("good.doc", doc_file(paragraph("The heron waits.")))
    with pytest.raises(ToolError, match=reason):
        read_section(path=bad)
    reply = query_file(paths=[bad, good], query="heron")
    assert [hit["path"] for hit in reply.data["hits"]] == [good]
    assert len(reply.data["skipped"]) == 1
