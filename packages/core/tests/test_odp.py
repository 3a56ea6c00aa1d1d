from samples.odp import part, presentation, table

from tiny_context import diff_files, file_map, read_section


def frame(inside, attributes="", top=1):
    return (
        f'<draw:frame svg:x="1cm" svg:y="{top}cm" svg:width="9cm" svg:height="1cm" {attributes}>{inside}</draw:frame>'
    )


def box(text, attributes="", top=1):
    return frame(f"<draw:text-box><text:p>{text}</text:p></draw:text-box>", attributes, top)


def page_style(properties):
    return f'<style:style style:name="dp"><style:drawing-page-properties {properties}/></style:style>'


def text_of(path):
    return read_section(path=path).data["text"]


def test_a_slide_reads_title_first_then_down_the_page_then_notes_and_comments(write):
    shapes = [
        frame("<draw:image/><svg:desc>a seal</svg:desc>"),
        f"<draw:g>{box('Lower', top=8)}</draw:g>",
        frame(
            "<draw:text-box><text:list><text:list-item><text:p>Upper</text:p></text:list-item></text:list></draw:text-box>"
        ),
        box("Click to add text", 'presentation:placeholder="true"'),
        box("Fees", 'presentation:class="title"', top=12),
        frame(table([("a", "b"), (1, 2)]) + "<draw:image/>", top=4),
        f"<presentation:notes><draw:page-thumbnail/>{box('Speak up')}</presentation:notes>",
        "<office:annotation><dc:creator>Ann</dc:creator><text:p>Why?</text:p></office:annotation>",
    ]
    assert text_of(write("a.odp", presentation(f"<draw:page>{''.join(shapes)}</draw:page>"))).splitlines() == [
        *("Fees", "• Upper", "a | b", "1 | 2", "Lower", "[image: a seal]"),
        *("Speaker notes:", "Speak up", "Comment by Ann: Why?"),
    ]


def test_a_hidden_slide_is_read_and_marked(write):
    pages = f'<draw:page>{box("Shown")}</draw:page><draw:page draw:style-name="dp">{box("Backup")}</draw:page>'
    path = write("a.odp", presentation(pages, page_style('presentation:visibility="hidden"')))
    assert ["hidden" in line for line in file_map(path=path).text.splitlines()[1:3]] == [False, True]
    assert text_of(path) == "Shown\nBackup\n"


def test_a_master_gives_its_text_once_and_its_footer_where_that_is_on(write):
    master = box("Acme Ltd") + box("<presentation:footer/>", 'presentation:class="footer"')
    styles = part(f'<style:master-page style:name="M">{master}</style:master-page>')
    page = '<draw:page draw:master-page-name="M" presentation:use-footer-name="f" {}>{}</draw:page>'
    pages = page.format("", box("One")) + page.format('draw:style-name="dp"', box("Two"))
    declared = '<presentation:footer-decl presentation:name="f">Draft</presentation:footer-decl>'
    deck = presentation(declared + pages, page_style('presentation:display-footer="true"'), {"styles.xml": styles})
    assert text_of(write("a.odp", deck)) == "One\nAcme Ltd\nTwo\nDraft\n"


def with_object(content):
    page = frame('<draw:object xlink:href="./Object 1"/><draw:image/>')
    return presentation(f"<draw:page>{page}</draw:page>", other_parts={"Object 1/content.xml": part(content)})


def test_a_chart_gives_its_title_and_values_with_dates_as_dates(write):
    styles = '<number:date-style style:name="N"/><style:style style:name="x" style:data-style-name="N"/>'
    axis = '<chart:plot-area><chart:axis chart:style-name="x"><chart:categories/></chart:axis></chart:plot-area>'
    chart = f"<chart:title><text:p>Sales</text:p></chart:title>{axis}{table([('Day', 'EUR'), (46027, 8.5)])}"
    content = f"{styles}<office:body><office:chart><chart:chart>{chart}</chart:chart></office:chart></office:body>"
    assert text_of(write("a.odp", with_object(content))) == "[chart: Sales]\nDay | EUR\n2026-01-05 | 8.5\n"


def test_another_object_is_noted_and_compared_by_its_bytes(write):
    old, new = (write(f"{n}.odp", with_object(f"<office:body>{n}</office:body>")) for n in (1, 2))
    assert "Not read: 1 embedded object" in read_section(path=old).text
    assert not diff_files(a=old, b=new).data["identical"]
