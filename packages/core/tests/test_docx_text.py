"""A Word document reads as Word shows it, and what can't be shown is named."""

import re

import pytest
from office_xml import (
    chart,
    docx,
    drawing,
    field,
    field_mark,
    field_start,
    hits,
    lines,
    outline,
    paragraph,
    points,
    read,
    row,
    run,
    smartart,
    style,
    table,
    word_package,
    xml,
)

from tiny_context import ToolError, call

RAISED = '<w:vertAlign w:val="superscript"/>'
DELETED_MARK = '<w:rPr><w:del w:author="Legal"/></w:rPr>'


@pytest.fixture
def text_of(write):
    return lambda body, linked=None, **parts: lines(write("a.docx", docx(body, linked, **parts)))


def inserted(content):
    return f'<w:ins w:author="Legal">{content}</w:ins>'


def deleted(text):
    return f'<w:del w:author="Legal"><w:r><w:delText>{text}</w:delText></w:r></w:del>'


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def test_tracked_changes_are_accepted_and_noted(text_of):
    body = paragraph("Pay within ", deleted("30"), inserted(run("45") + deleted(" working")), " days.")
    assert text_of(body) == ["Pay within 45 days."]
    assert "Tracked changes are shown as if accepted (2 deletions, 1 insertion by Legal)" in read("a.docx").text


def test_moved_text_appears_only_where_it_went(text_of):
    body = paragraph(f"<w:moveFrom>{run('Moved. ')}</w:moveFrom>", "Stays. ", f"<w:moveTo>{run('Moved.')}</w:moveTo>")
    assert text_of(body) == ["Stays. Moved."]


def test_a_deleted_paragraph_mark_joins_two_paragraphs(text_of):
    body = paragraph("One half, ", properties=DELETED_MARK) + paragraph("the other.")
    assert text_of(body + paragraph("Last.", properties=DELETED_MARK)) == ["One half, the other.", "Last."]


def test_a_deleted_row_is_gone(text_of):
    body = table(["Item", "Fee"], row("Setup", "10", properties="<w:del/>"), row("Care", "20", properties="<w:ins/>"))
    assert text_of(body) == ["Item | Fee", "Care | 20"]


def test_content_controls_are_read_in_paragraphs_rows_and_cells(text_of):
    cells = row("Owner", control(f"<w:tc>{paragraph('Finance')}</w:tc>"))
    body = control(paragraph("Due ", control(run("1 May")))) + table(control(cells))
    assert text_of(body) == ["Due 1 May", "Owner | Finance"]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (control(run("X"), '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'), "☒"),
        (control(run("o"), '<w14:checkbox><w14:checked w14:val="0"/></w14:checkbox>'), "☐"),
        (field("FORMCHECKBOX", form="<w:ffData><w:checkBox><w:default/></w:checkBox></w:ffData>"), "☒"),
        (
            field(
                "FORMCHECKBOX", form='<w:ffData><w:checkBox><w:default/><w:checked w:val="0"/></w:checkBox></w:ffData>'
            ),
            "☐",
        ),
        (
            field(
                "FORMDROPDOWN",
                form='<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/>'
                '<w:listEntry w:val="Yes"/></w:ddList></w:ffData>',
            ),
            "Yes",
        ),
        (field("FORMTEXT", "typed", form="<w:ffData><w:textInput/></w:ffData>"), "typed"),
        (field(r"REF _Ref1 \r \h", "4.2"), "4.2"),
        (field('XE "index entry"'), ""),
        (field("MACROBUTTON NoMacro Your name"), "Your name"),
        (field(r'SYMBOL 179 \f "Symbol"'), "≥"),
        (field("AUTONUM") + field("AUTONUM"), "1.2."),
        (
            field_start("IF") + field("MERGEFIELD n", "3") + field_mark("separate") + run("many") + field_mark("end"),
            "many",
        ),
        (field_start("DATE") + run("never closed"), "never closed"),
        (f'<w:fldSimple w:instr="DATE">{run("1 May")}</w:fldSimple>', "1 May"),
        (f"<w:smartTag><w:customXml>{run('Ohio')}</w:customXml></w:smartTag>", "Ohio"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/><w:sym w:font="Symbol" w:char="F0B1"/></w:r>', "✓±"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        ("<w:r><w:t>re</w:t><w:noBreakHyphen/><w:t>en</w:t><w:softHyphen/><w:t>ter</w:t></w:r>", "re-enter"),
        ("<w:r><w:t>a</w:t><w:tab/><w:tab/><w:t>b</w:t></w:r>", "a\tb"),
        (f"<w:r><w:ruby><w:rt>{run('とう')}</w:rt><w:rubyBase>{run('東')}</w:rubyBase></w:ruby></w:r>", "東(とう)"),
        (run("10") + run("1", RAISED) + run("2", RAISED) + run(" m") + run("2", RAISED), "10^12 m^2"),
        (run("21") + run("st", RAISED), "21st"),
        (
            "<w:r><mc:AlternateContent><mc:Choice><w14:emoji/></mc:Choice>"
            "<mc:Fallback><w:t>🙂</w:t></mc:Fallback></mc:AlternateContent></w:r>",
            "🙂",
        ),
    ],
)
def test_inline_content(text_of, content, shown):
    assert text_of(paragraph("[", content, "]")) == [f"[{shown}]"]


def test_a_line_break_stays_within_its_paragraph(write):
    path = write("a.docx", docx(paragraph("Mill Lane", "<w:r><w:br/></w:r>", "York") + paragraph("") + paragraph("UK")))
    assert (lines(path, paras=1), lines(path, paras=2)) == (["Mill Lane", "York"], ["UK"])


def test_hidden_text_is_left_out_and_quoted_in_a_note(text_of):
    body = paragraph("Price: 90", run(" floor is 70", "<w:vanish/>")) + paragraph("Drafting note", style="Aside")
    body += paragraph(run("Shown after all", '<w:vanish w:val="0"/>'), style="Aside")
    assert text_of(body, styles=style("Aside", "Aside", look="<w:vanish/>")) == ["Price: 90", "Shown after all"]
    assert 'Hidden text is left out (5 words): "floor is 70 Drafting note"' in read("a.docx").text


def test_struck_through_text_is_marked_in_place(text_of):
    assert text_of(paragraph("Pets are ", run("not ", "<w:strike/>"), "allowed.")) == [
        "Pets are [struck out: not] allowed."
    ]


def test_links_show_their_targets_once(text_of):
    def link(words, attributes='r:id="site"'):
        return f"<w:hyperlink {attributes}>{run(words)}</w:hyperlink>"

    body = [
        paragraph(link("the te"), link("rms "), "apply"),
        paragraph(link("https://example.com/terms")),
        paragraph(link("fees", 'r:id="site" w:anchor="fees"'), " and ", link("below", 'w:anchor="_Ref1"')),
        paragraph(field(r'HYPERLINK "https://example.org/a" \o "tip"', "guide")),
        paragraph(field(r'HYPERLINK \l "_Toc1"', "top")),
    ]
    assert text_of("".join(body), {"site": ("hyperlink", "https://example.com/terms")}) == [
        "the terms (https://example.com/terms) apply",
        "https://example.com/terms",
        "fees (https://example.com/terms#fees) and below",
        "guide (https://example.org/a)",
        "top",
    ]


def test_a_text_box_is_read_and_found_once(text_of):
    box = f"<w:txbxContent>{paragraph('Evacuate by the north stairs')}</w:txbxContent>"
    modern = drawing(f"<wps:wsp><wps:txbx>{box}</wps:txbx></wps:wsp>")[len("<w:r>") : -len("</w:r>")]
    both = (
        f'<w:r><mc:AlternateContent><mc:Choice Requires="wps">{modern}</mc:Choice>'
        f"<mc:Fallback><w:pict><v:shape><v:textbox>{box}</v:textbox></v:shape></w:pict></mc:Fallback>"
        "</mc:AlternateContent></w:r>"
    )
    assert text_of(paragraph("In a fire, ", both, "stay calm.")) == [
        "In a fire, stay calm.",
        "Evacuate by the north stairs",
    ]
    assert [hit["text"].count("north stairs") for hit in hits("a.docx", "north stairs")] == [1]


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("equation", "shown"),
    [
        (f"{math('E=m')}<m:sSup><m:e>{math('c')}</m:e><m:sup>{math('2')}</m:sup></m:sSup>", "E=mc^2"),
        (f"{math('1')}<m:f><m:num>{math('1')}</m:num><m:den>{math('n+1')}</m:den></m:f>", "1 1/(n+1)"),
        (f"<m:rad><m:deg/><m:e>{math('a+b')}</m:e></m:rad>", "√(a+b)"),
        (
            f'<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:sub>{math("i=1")}</m:sub><m:sup>{math("n")}</m:sup>'
            f"<m:e>{math('i')}</m:e></m:nary>",
            "∑_(i=1)^n i",
        ),
        (f"<m:func><m:fName>{math('sin')}</m:fName><m:e>{math('x')}</m:e></m:func>", "sin(x)"),
        (f"<m:m>{f'<m:mr><m:e>{math(1)}</m:e><m:e>{math(0)}</m:e></m:mr>' * 2}</m:m>", "[1, 0; 1, 0]"),
        (f"<m:d><m:e>{math('x')}<w:del>{math('+1')}</w:del></m:e></m:d>", "(x)"),
    ],
)
def test_equations_are_written_in_line(text_of, equation, shown):
    assert text_of(paragraph("So ", f"<m:oMath>{equation}</m:oMath>", ".")) == [f"So {shown}."]


def test_charts_and_smartart_follow_their_paragraph(text_of):
    linked = {
        "plot": ("chart", chart("Sales", points(["North", "South"]), Units=points([12, 7.300000000000001]))),
        "tree": ("diagramData", smartart(("Ship", None, 1), ("Test", "Build", 0), ("Build", None, 0))),
    }
    body = paragraph("Results", drawing('<c:chart r:id="plot"/>'), drawing('<dgm:relIds r:dm="tree"/>'))
    expected = ["Results", "[chart: Sales]", "Category | Units", "North | 12", "South | 7.3"]
    assert text_of(body, linked) == [*expected, "• Build", "◦ Test", "• Ship"]


def test_what_cannot_be_read_is_named(text_of):
    preview = '<v:shape><v:imagedata r:id="x"/></v:shape>'
    embedded = f'<w:r><w:object>{preview}<o:OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r>'
    body = paragraph(drawing("<pic:pic/>", "Site plan"), drawing("<pic:pic/>", "IMG_2.png"), embedded)
    linked = {"old": ("aFChunk", b"\x00\x01" * 40)}
    assert text_of(body + '<w:altChunk r:id="old"/>', linked) == [
        "[image: Site plan]",
        "[image]",
        "[embedded object: Excel.Sheet.12]",
    ]
    assert "Not read: 1 embedded object (Excel.Sheet.12), 1 imported section." in read("a.docx").text


def test_a_document_of_scans_says_that_it_has_no_text(write):
    assert "NO TEXT LAYER" in read(write("a.docx", docx(paragraph(drawing("<pic:pic/>"))))).text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("chunk.docx", docx(paragraph("Merged in"))),
        ("chunk.html", "<html><body><p>Merged in</p></body></html>"),
        ("chunk.txt", "Merged in\r\n"),
        (
            "chunk.mht",
            "MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
            "<html><body><p>Mer=\nged in</p></body></html>",
        ),
    ],
    ids=["docx", "html", "text", "mht"],
)
def test_imported_content_is_read_in_place(text_of, name, content):
    body = paragraph("Before") + f'<w:altChunk r:id="{name}"/>' + paragraph("After")
    assert text_of(body, {name: ("aFChunk", content)}) == ["Before", "Merged in", "After"]


def reference(kind, note_id):
    return f'<w:r><w:rPr>{RAISED}</w:rPr><w:{kind}Reference w:id="{note_id}"/></w:r>'


def note(kind, note_id, text):
    return f'<w:{kind} w:id="{note_id}">{paragraph(f"<w:r><w:{kind}Ref/></w:r>", " " + text)}</w:{kind}>'


def test_notes_are_numbered_as_cited_and_follow_the_last_section(text_of):
    body = paragraph("Fees", style="Heading1")
    body += paragraph(
        "It costs 500", reference("footnote", 9), " or 600", reference("footnote", 4), reference("endnote", 1)
    )
    body += paragraph(f"<w:del>{reference('footnote', 5)}</w:del>")
    footnotes = note("footnote", 4, "With tax.") + note("footnote", 5, "Withdrawn.") + note("footnote", 9, "Net.")
    assert text_of(body, footnotes=footnotes, endnotes=note("endnote", 1, "See the tariff.")) == [
        "Fees",
        "It costs 500[^1] or 600[^2][^i]",
        "Footnotes",
        "[^1] Net.",
        "[^2] With tax.",
        "Endnotes",
        "[^i] See the tariff.",
    ]
    assert lines("a.docx", heading="Fees") == ["Fees", "It costs 500[^1] or 600[^2][^i]"]
    assert lines("a.docx", paras=5) == ["[^2] With tax."]


def test_a_typed_note_mark_takes_no_number(text_of):
    starred = '<w:r><w:footnoteReference w:customMarkFollows="1" w:id="1"/><w:t>*</w:t></w:r>'
    footnotes = f'<w:footnote w:id="1">{paragraph("* Draft.")}</w:footnote>' + note("footnote", 2, "Net.")
    assert text_of(paragraph("Fee", starred, " 5", reference("footnote", 2)), footnotes=footnotes) == [
        "Fee[^*] 5[^1]",
        "Footnotes",
        "[^*] Draft.",
        "[^1] Net.",
    ]


def test_comments_say_who_wrote_them_and_on_what(text_of):
    def comment(number, author, text):
        return (
            f'<w:comment w:id="{number}" w:author="{author}"><w:p w14:paraId="{number}">{run(text)}</w:p></w:comment>'
        )

    body = paragraph("Intro") + paragraph("Notice is ", '<w:commentRangeStart w:id="1"/>', "ten")
    body += paragraph("days", '<w:commentRangeEnd w:id="1"/>', " long.")
    threads = '<w15:commentEx w15:paraId="1" w15:done="1"/><w15:commentEx w15:paraId="2" w15:paraIdParent="1"/>'
    comments = comment(1, "Legal", "Too short?") + comment(2, "Sales", "It is usual.")
    assert text_of(body, comments=comments, commentsExtended=threads)[3:] == [
        "Comments",
        'Comment by Legal on "ten days" (paras 2), resolved: Too short?',
        "Reply by Sales: It is usual.",
    ]


def test_each_header_and_footer_is_given_once_without_bare_page_numbers(text_of):
    watermark = '<w:r><w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict></w:r>'
    linked = {
        "first": ("header", xml("w:hdr", paragraph("Confidential", watermark))),
        "rest": ("header", xml("w:hdr", paragraph("Confidential"))),
        "foot": ("footer", xml("w:ftr", paragraph("Page ", field("PAGE", "7")) + paragraph("Ref 88-B"))),
    }
    section = '<w:headerReference r:id="first"/><w:headerReference r:id="rest"/><w:footerReference r:id="foot"/>'
    assert text_of(paragraph("Body") + f"<w:sectPr>{section}</w:sectPr>", linked) == [
        "Body",
        "Page headers",
        "Confidential",
        "DRAFT",
        "Page footers",
        "Ref 88-B",
    ]


def test_strict_ooxml_with_an_unusual_main_part(write):
    def strict(text):
        pattern = r"http://schemas.openxmlformats.org/(wordprocessingml|officeDocument|drawingml)/2006/"
        return re.sub(pattern, r"http://purl.oclc.org/ooxml/\1/", text)

    package = word_package(paragraph("Scope", style="H"), main="word/document2.xml", styles=style("H", "heading 1"))
    assert outline(write("a.docx", package.to_bytes(strict))) == [(1, "Scope")]


def test_a_missing_or_damaged_part_costs_only_itself(text_of):
    linked = {"looks": ("styles", "<w:styles"), "notes": ("footnotes", None)}
    assert text_of(paragraph("Still here", reference("footnote", 1)), linked) == ["Still here[^1]"]
    assert "Missing or damaged, so not read: parts/looks.xml, parts/notes.xml." in read("a.docx").text


@pytest.mark.parametrize(
    ("body", "cause"),
    [("<w:p>", "truncated or damaged"), ("<w:sdt>" * 300 + "</w:sdt>" * 300, "nesting is too deep")],
    ids=["malformed", "deep"],
)
def test_an_unreadable_body_is_an_error_that_names_the_cause(write, body, cause):
    with pytest.raises(ToolError, match=cause):
        read(write("a.docx", docx(body)))


def test_entities_are_not_expanded(write, tmp_path):
    write("private.txt", "not for the document")
    package = word_package(paragraph("Start &outside;") + paragraph("End"))
    declaration = f'<!DOCTYPE d [<!ENTITY outside SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    package.parts[package.main] = declaration + package.parts[package.main]
    assert lines(write("a.docx", package.to_bytes())) == ["Start", "End"]


def test_a_folder_map_gives_title_and_length(write):
    write(
        "docs/a.docx", docx(paragraph("Draft") + paragraph("Lease &amp; terms", style="Title") + paragraph("Two words"))
    )
    assert '"Lease & terms", 6 words' in call("file_map", {"path": "docs"}).text


@pytest.mark.parametrize(("rise", "expected"), [(8, "1,200^3"), (-8, "1,200_3"), (1, "1,2003")])
def test_a_digit_that_is_raised_by_position_is_not_fused_to_a_number(text_of, rise, expected):
    assert text_of(paragraph("1,200", run("3", f'<w:position w:val="{rise}"/>'))) == [expected]


@pytest.mark.parametrize(
    ("section", "settings", "expected"),
    [
        ("", "", ["[switched off] first", "[switched off] even"]),
        ("<w:titlePg/>", "", ["first", "[switched off] even"]),
        ("", "<w:evenAndOddHeaders/>", ["even", "[switched off] first"]),
    ],
)
def test_a_header_that_no_page_shows_is_marked(text_of, section, settings, expected):
    linked = {pages: ("header", xml("w:hdr", paragraph(pages))) for pages in ("first", "even")}
    references = "".join(f'<w:headerReference w:type="{pages}" r:id="{pages}"/>' for pages in linked)
    body = paragraph("Body", properties=f"<w:sectPr>{references}</w:sectPr>") + f"<w:sectPr>{section}</w:sectPr>"
    assert text_of(body, linked, settings=settings)[2:] == expected
