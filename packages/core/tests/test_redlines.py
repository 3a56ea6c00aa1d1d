"""Tracked changes and comments: read in place, and found by search without passing for live text."""

import pytest
from office_xml import cell, docx, lines, paragraph, row, rows, run, style, table
from text_documents import odt, rtf

from tiny_context import call, diff_files, query_file, read_section

ANN, BOB = 'w:author="Ann" w:date="2025-03-01T09:30:00Z"', 'w:author="Bob" w:date="2025-04-02T10:00:00Z"'
HEADING = style("H", "heading 1", '<w:outlineLvl w:val="0"/>')
RTF_TIME = 125 << 20 | 3 << 16 | 1 << 11
RTF_DELETED, RTF_INSERTED = rf"\deleted\revauthdel1\revdttmdel{RTF_TIME}", rf"\revised\revauth1\revdttm{RTF_TIME}"


def inserted(text, by=ANN):
    return f"<w:ins {by}>{text if text.startswith('<') else run(text)}</w:ins>"


def deleted(text, by=ANN):
    return f"<w:del {by}><w:r><w:delText>{text}</w:delText></w:r></w:del>"


def deleted_paragraph(text):
    return paragraph(deleted(text), properties=f"<w:rPr><w:del {ANN}/></w:rPr>")


def changes(path, **locator):
    return read_section(path=path, locator=locator or None, changes=True).data["text"].splitlines()


def word_contract():
    remark = '<w:commentRangeStart w:id="1"/>', "Goods", '<w:commentRangeEnd w:id="1"/>'
    body = [
        paragraph("Payment", style="H"),
        paragraph("Pay within ", deleted("30"), inserted("45"), " days."),
        deleted_paragraph("The Supplier shall indemnify the Buyer."),
        paragraph("Delivery", style="H"),
        paragraph(*remark, '<w:r><w:commentReference w:id="1"/></w:r>', " ship weekly."),
    ]
    return docx("".join(body), styles=HEADING, comments=f'<w:comment w:id="1" {ANN}>{paragraph("Which?")}</w:comment>')


def odt_contract():
    signed = "<dc:creator>Ann</dc:creator><dc:date>2025-03-01T09:30:00</dc:date>"
    regions = [
        ("deletion", "<text:p>30</text:p>"),
        ("insertion", ""),
        ("deletion", "<text:p>The Supplier shall indemnify the Buyer.</text:p><text:p/>"),
    ]
    listed = "".join(
        f'<text:changed-region text:id="c{at}"><text:{kind}><office:change-info>{signed}</office:change-info>{text}'
        f"</text:{kind}></text:changed-region>"
        for at, (kind, text) in enumerate(regions)
    )
    return odt(
        f"<text:tracked-changes>{listed}</text:tracked-changes><text:h>Payment</text:h>"
        '<text:p>Pay within <text:change text:change-id="c0"/><text:change-start text:change-id="c1"/>45'
        '<text:change-end text:change-id="c1"/> days.</text:p>'
        '<text:h><text:change text:change-id="c2"/>Delivery</text:h>'
        f'<text:p><office:annotation office:name="n">{signed}<text:p>Which?</text:p></office:annotation>Goods'
        '<office:annotation-end office:name="n"/> ship weekly.</text:p>'
    )


def rtf_contract():
    return rtf(
        rf"\pard\outlinelevel0 Payment\par\pard Pay within {{{RTF_DELETED} 30}}{{{RTF_INSERTED} 45}} days.\par"
        rf"{{\listtext 2.\tab}}{{{RTF_DELETED} The Supplier shall indemnify the Buyer.\par}}"
        r"\pard\outlinelevel0 Delivery\par\pard{\*\atrfstart 7}Goods{\*\atrfend 7}{\*\atnauthor Ann}"
        rf"{{\*\annotation{{\*\atnref 7}}{{\*\atndate {RTF_TIME}}}Which?}} ship weekly.\par"
    )


@pytest.fixture(params=[("docx", word_contract), ("odt", odt_contract), ("rtf", rtf_contract)], ids=lambda p: p[0])
def contract(request, write):
    extension, build = request.param
    return write(f"terms.{extension}", build())


def test_changes_and_comments_are_in_place_under_the_plain_numbers(contract):
    assert lines(contract, paras="1-4") == ["Payment", "Pay within 45 days.", "Delivery", "Goods ship weekly."]
    assert changes(contract, heading="Payment") == [
        "Payment",
        "Pay within [-30-]{+45+}[changed by Ann, 2025-03-01] days.",
        "[-The Supplier shall indemnify the Buyer.-][deleted by Ann, 2025-03-01]",
    ]
    assert changes(contract, paras="4") == ['Goods[comment by Ann, 2025-03-01, on "Goods": Which?] ship weekly.']
    assert "(2 deletions, 1 insertion by Ann)" in read_section(path=contract).text


@pytest.mark.parametrize("regex", [False, True])
def test_a_deleted_word_is_found_marked_and_located(contract, regex):
    for _ in ("first", "from the cache"):
        reply = query_file(path=contract, query="indemnify", regex=regex)
        [hit] = reply.data["hits"]
        assert hit["deleted"]
        assert hit["text"] == "[-The Supplier shall indemnify the Buyer.-][deleted by Ann, 2025-03-01]"
        assert "[paras 2 (deleted text)] Payment" in reply.text
        assert hit["text"] in changes(contract, **hit["locator"])


def test_deleted_words_are_in_no_live_hit_and_no_extraction(contract):
    [hit] = query_file(path=contract, query="within").data["hits"]
    assert (hit["text"], "deleted" in hit) == ("Pay within 45 days.", False)
    assert [each["value"] for each in call("extract", {"path": contract, "pattern": r"\d\d"}).data["matches"]] == ["45"]


def test_live_text_ranks_above_the_same_words_deleted(write):
    live = "Unless the order says otherwise, the warranty lasts for as long as the service does."
    path = write(
        "a.docx", docx(paragraph("See the ", deleted("warranty"), " terms.") + paragraph("x " * 400) + paragraph(live))
    )
    assert ["deleted" in hit for hit in query_file(path=path, query="warranty").data["hits"]] == [False, True]


def test_a_word_that_was_deleted_in_part_is_found_whole(write):
    path = write("a.docx", docx(paragraph("The cap is 1", deleted("0"), inserted("5"), "0,000 euros.")))
    [hit] = query_file(path=path, query="100,000", regex=True).data["hits"]
    assert hit["text"] == "The cap is 1[-0-]{+5+}[changed by Ann, 2025-03-01]0,000 euros."


def test_a_walk_masks_a_credential_that_a_change_splits(write):
    key = "AKIA" + "Q7RT2M4X9LPD3WZB"
    body = paragraph(f"The staging key is {key[:9]}", deleted(key[9:] + " formerly"), ".")
    write("docs/a.docx", docx(body))
    reply = query_file(path="docs", query="formerly")
    assert reply.data["hits"][0]["deleted"]
    assert key[9:] not in reply.text + str(reply.data)


def test_each_hand_is_named_and_one_hand_only_once(write):
    body = paragraph(deleted("A"), " and ", inserted("B", BOB), " or ", inserted(deleted("C", BOB)))
    body += paragraph(deleted("a"), inserted("b"), " and ", deleted("c"), ".")
    assert changes(write("a.docx", docx(body))) == [
        "[-A-][deleted by Ann, 2025-03-01] and {+B+}[inserted by Bob, 2025-04-02] or "
        "[-C-][deleted by Bob, 2025-04-02, first inserted by Ann]",
        "[-a-]{+b+} and [-c-]. [all changed by Ann, 2025-03-01]",
    ]


def test_moved_text_is_shown_at_both_ends_and_found_only_where_it_went(write):
    moved = run("Escrow applies.")
    word = docx(
        paragraph("First. ", f"<w:moveFrom {ANN}>{moved}</w:moveFrom>")
        + paragraph(f"<w:moveTo {ANN}>{moved}</w:moveTo>")
    )
    signed = rf"\mvauth1\mvdate{RTF_TIME} Escrow applies."
    for path in (write("a.docx", word), write("a.rtf", rtf(rf"First. {{\mvf{signed}}}\par{{\mvt{signed}}}\par"))):
        assert changes(path) == [
            "First. [-Escrow applies.-][moved away by Ann, 2025-03-01]",
            "{+Escrow applies.+}[moved here by Ann, 2025-03-01]",
        ]
        assert ["deleted" in hit for hit in query_file(path=path, query="escrow").data["hits"]] == [False]


def test_deleted_rows_and_cells_keep_their_columns(write):
    gone = row("Travel", "5", "x", properties=f"<w:del {ANN}/>")
    emptied = row("Care", cell(paragraph(deleted("20"))), "y")
    path = write("a.docx", docx(table(["Item", "Fee", "Note"], gone, emptied, ["Setup", "10", "z"])))
    assert changes(path) == [
        "Item | Fee | Note",
        "[-Travel-] | [-5-] | [-x-] [all deleted by Ann, 2025-03-01]",
        "Care | [-20-][deleted by Ann, 2025-03-01] | y",
        "Setup | 10 | z",
    ]
    assert rows(path)[1:] == [["Care", None, "y"], ["Setup", 10, "z"]]
    assert query_file(path=path, query="travel").data["hits"][0]["header"] == "Item | Fee | Note"


def test_a_deleted_note_is_shown_where_its_mark_was_and_takes_no_number(write):
    marks = [f'<w:r><w:footnoteReference w:id="{at}"/></w:r>' for at in (1, 2)]
    notes = "".join(
        f'<w:footnote w:id="{at}">{paragraph(text)}</w:footnote>' for at, text in ((1, "Old."), (2, "Kept."))
    )
    path = write("a.docx", docx(paragraph("Fees", f"<w:del {ANN}>{marks[0]}</w:del>", marks[1]), footnotes=notes))
    assert changes(path) == ["Fees[-[footnote: Old.]-][deleted by Ann, 2025-03-01][^1]", "Footnotes", "[^1] Kept."]


def test_a_raised_insertion_keeps_its_meaning(write):
    power = inserted(run("3", '<w:vertAlign w:val="superscript"/>'))
    assert changes(write("a.docx", docx(paragraph("10", power)))) == ["10{+^3+}[inserted by Ann, 2025-03-01]"]


def test_a_document_that_is_all_deleted_can_be_read_and_searched(write):
    path = write("a.docx", docx(deleted_paragraph("Withdrawn offer.")))
    assert lines(path) == []
    [hit] = query_file(path=path, query="offer").data["hits"]
    assert changes(path, **hit["locator"]) == ["[-Withdrawn offer.-][deleted by Ann, 2025-03-01]"]


def test_a_long_document_shows_only_its_changes_and_paging_reaches_them_all(write):
    body = "".join(
        paragraph(f"Part {part}", style="H")
        + paragraph("Nothing changes here. " * 20)
        + (paragraph("Fee ", deleted(f"{part}00"), ".") if part % 2 else "")
        for part in range(40)
    )
    reply = read_section(path=write("a.docx", docx(body, styles=HEADING)), changes=True, max_tokens=400)
    assert "3\tPart 1\n5\tFee [-100-]" in reply.text
    text = reply.data["text"]
    while reply.data["next"]:
        reply = read_section(**reply.follow_ups[-1].arguments)
        text += reply.data["text"]
    expected = (f"Part {part}\nFee [-{part}00-][deleted by Ann, 2025-03-01].\n" for part in range(1, 40, 2))
    assert text == "".join(expected)


def test_a_file_without_changes_says_so(write):
    assert "no tracked changes" in read_section(path=write("a.docx", docx(paragraph("Plain."))), changes=True).text
    assert "not read from Markdown" in read_section(path=write("a.md", "# Plain\n"), changes=True).text


def test_files_that_differ_only_in_what_they_delete_are_not_identical(write):
    write("a.rtf", rtf(rf"Fee {{{RTF_DELETED} 30}}45\par"))
    write("b.rtf", rtf(rf"Fee {{{RTF_DELETED} 60}}45\par"))
    assert "Tracked deletions differ, only in a: 30 · only in b: 60" in diff_files(a="a.rtf", b="b.rtf").text


def test_odt_changes_that_overlap_or_never_end_hide_no_live_text(write):
    regions = "".join(
        f'<text:changed-region text:id="{name}"><text:{kind}/></text:changed-region>'
        for name, kind in (("d", "deletion"), ("i", "insertion"), ("open", "deletion"))
    )
    start, end = (f'<text:change-{edge} text:change-id="{{}}"/>'.format for edge in ("start", "end"))
    text = f"{start('d')}a{start('i')}b{end('d')}c{end('i')} d {start('open')}e"
    path = write("a.odt", odt(f"<text:tracked-changes>{regions}</text:tracked-changes><text:p>{text}</text:p>"))
    assert (lines(path), changes(path)) == (["c d e"], ["[-ab-]{+c+}[changed] d e"])


@pytest.mark.parametrize("regex", [False, True])
def test_deleted_matches_that_live_ones_crowd_out_are_still_located(write, regex):
    clauses = [paragraph(f"Part {part}", style="H") + paragraph(f"The {part} warranty applies.") for part in "ABCD"]
    body = "".join(clauses) + paragraph("End", style="H") + deleted_paragraph("No warranty of any sort is given.")
    reply = query_file(path=write("a.docx", docx(body, styles=HEADING)), query="warranty", regex=regex, max_results=2)
    assert "Also in deleted text, which `changes` reads: a.docx paras 9" in reply.text
