"""A presentation reads slide by slide, each as a viewer would take it in."""

import io

import pytest
from office_xml import Package, chart, drawn_text, hits, lines, outline, points, read, rows, smartart, xml
from pptx import Presentation
from pptx.chart.data import XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from tiny_context import call

MAIN = "ppt/presentation.xml"


def frame(left, top, width=4, height=1):
    return f'<a:off x="{Cm(left)}" y="{Cm(top)}"/><a:ext cx="{Cm(width)}" cy="{Cm(height)}"/>'


def shape(*text, at=(0, 0), role=None, attributes=""):
    placeholder = f'<p:ph type="{role}"/>' if role else ""
    return (
        f"<p:sp><p:nvSpPr><p:cNvPr {attributes}/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
        f"<p:spPr><a:xfrm>{frame(*at)}</a:xfrm></p:spPr><p:txBody>{drawn_text(*text)}</p:txBody></p:sp>"
    )


def graphic(content):
    return f"<p:graphicFrame><a:graphic><a:graphicData>{content}</a:graphicData></a:graphic></p:graphicFrame>"


def slide(*shapes, tag="p:sld", attributes=""):
    return xml(tag, f"<p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld>", attributes)


def deck(*slides, linked=None, shared=None):
    """`linked` parts belong to every slide, and `shared` ones to the presentation."""
    package = Package(MAIN, "presentationml.presentation")
    # The names run backwards, since only the list gives the order.
    names = [f"slide{len(slides) - index}" for index in range(len(slides))]
    listed = "".join(f'<p:sldId r:id="{name}"/>' for name in names)
    package.parts[MAIN] = xml("p:presentation", f"<p:sldIdLst>{listed}</p:sldIdLst>")
    for name, content in zip(names, slides, strict=True):
        part = package.attach(MAIN, name, "slide", content)
        for link_id, (kind, target) in (linked or {}).items():
            package.attach(part, link_id, kind, target)
    for kind, content in (shared or {}).items():
        package.attach(MAIN, kind, kind, content)
    return package.to_bytes()


def saved(presentation):
    buffer = io.BytesIO()
    presentation.save(buffer)
    return buffer.getvalue()


@pytest.fixture
def text_of(write):
    return lambda *shapes, **parts: lines(write("a.pptx", deck(slide(*shapes), **parts)))


def test_the_title_comes_first_and_then_rows_from_the_top(text_of):
    shapes = [shape("Last", at=(0, 9)), shape("Right", at=(9, 2.9)), shape("Left", at=(0, 3))]
    assert text_of(*shapes, shape("Title", at=(0, 15), role="title")) == ["Title", "Left", "Right", "Last"]


def test_a_column_is_read_with_its_caption(text_of):
    shapes = [
        shape("Pros", at=(0, 0)),
        shape("Cons", at=(9, 0)),
        shape("Slow", at=(9, 2, 4, 8)),
        shape("Cheap", at=(0, 2, 4, 8)),
    ]
    assert text_of(*shapes) == ["Pros", "Cheap", "Cons", "Slow"]


def test_nested_groups_are_read_together(text_of):
    def group(at, *members):
        return f"<p:grpSp><p:grpSpPr><a:xfrm>{frame(*at)}</a:xfrm></p:grpSpPr>{''.join(members)}</p:grpSp>"

    inner = group((0, 50), shape("Third", at=(0, 2)), shape("Second"))
    assert text_of(shape("Fourth", at=(0, 9)), group((0, 0), inner, shape("First"))) == [
        "First",
        "Second",
        "Third",
        "Fourth",
    ]


def test_placeholders_take_their_places_and_bullets_from_the_layout(write):
    presentation = Presentation()
    page = presentation.slides.add_slide(presentation.slide_layouts[1])
    page.shapes.title.text = "Plan\vfor spring"
    page.placeholders[1].text = "Hire\nDrivers"
    page.placeholders[1].text_frame.paragraphs[1].level = 1
    page.shapes.add_textbox(Cm(2), Cm(18), Cm(5), Cm(1)).text = "Source: payroll"
    page.notes_slide.notes_text_frame.text = "Mention the depot."
    path = write("a.pptx", saved(presentation))
    assert lines(path) == [
        "Plan",
        "for spring",
        "• Hire",
        "◦ Drivers",
        "Source: payroll",
        "Speaker notes:",
        "Mention the depot.",
    ]
    assert outline(path) == [(1, "Plan for spring")]


def test_numbered_paragraphs_count_by_level(text_of):
    def item(scheme, depth=0, start=1):
        properties = f'<a:pPr lvl="{depth}"><a:buAutoNum type="{scheme}" startAt="{start}"/></a:pPr>'
        return f"<a:p>{properties}<a:r><a:t>x</a:t></a:r></a:p>"

    top, sub = item("arabicPeriod", start=3), item("alphaLcParenR", 1)
    assert text_of(shape(top, sub, sub, top, sub)) == ["3. x", "a) x", "b) x", "4. x", "a) x"]


def test_links_and_equations_are_in_the_text(text_of):
    linked = '<a:r><a:rPr><a:hlinkClick r:id="site"/></a:rPr><a:t>{}</a:t></a:r>'
    equation = "<a:p><a14:m><m:oMath><m:r><m:t>y=2x</m:t></m:r></m:oMath></a14:m></a:p>"
    both = (
        f"<mc:AlternateContent><mc:Choice>{shape(equation, at=(0, 5))}</mc:Choice>"
        f"<mc:Fallback>{shape('picture of it')}</mc:Fallback></mc:AlternateContent>"
    )
    link = shape(f"<a:p>{linked.format('our ')}{linked.format('site')}</a:p>")
    assert text_of(link, both, linked={"site": ("hyperlink", "https://example.com")}) == [
        "our site (https://example.com)",
        "y=2x",
    ]


def test_every_slide_is_outlined_and_hidden_or_lost_ones_are_marked(write):
    slides = [slide(shape("Agenda", role="title")), slide(shape("Backup"), attributes='show="0"'), None, slide()]
    path = write("a.pptx", deck(*slides))
    assert [title for _, title in outline(path)] == ["Agenda", "Backup", "(unreadable)", "(no text)"]
    assert "[slide 2: hidden]\nBackup\n[slide 3: missing or damaged]" in read(path).text
    assert lines(path, heading="backup") == ["Backup"]


def test_a_hidden_shape_is_marked(text_of):
    assert text_of(shape("Quiz"), shape("Answer: 42", at=(0, 5), attributes='hidden="1"')) == [
        "Quiz",
        "[hidden] Answer: 42",
    ]


def test_a_repeated_footer_is_read_on_each_slide_but_found_once(write):
    slides = [slide(shape("Internal briefing", role="ftr"), shape(f"Topic {n}", at=(0, 5))) for n in range(3)]
    path = write("a.pptx", deck(*slides))
    assert lines(path, slide=3) == ["Topic 2", "Internal briefing"]
    assert [hit["locator"] for hit in hits(path, "briefing")] == [{"slide": 1}]


def test_a_layout_gives_its_own_text_once_and_never_its_prompts(write):
    layout = slide(shape("Click to add a title", role="title"), shape("Not for resale"), tag="p:sldLayout")
    path = write("a.pptx", deck(slide(shape("One")), slide(shape("Two")), linked={"layout": ("slideLayout", layout)}))
    assert lines(path) == ["One", "Not for resale", "Two"]


def test_a_table_is_rows_with_merged_labels_and_can_be_queried(write):
    presentation = Presentation()
    presentation.slides.add_slide(presentation.slide_layouts[6])
    page = presentation.slides.add_slide(presentation.slide_layouts[6])
    table = page.shapes.add_table(3, 3, 0, 0, Cm(9), Cm(3)).table
    for y, values in enumerate([["Region", "Town", "Units"], ["North", "Leeds", "12"], ["", "York", "3"]]):
        for x, value in enumerate(values):
            table.cell(y, x).text = value
    table.cell(1, 0).merge(table.cell(2, 0))
    path = write("a.pptx", saved(presentation))
    assert lines(path, slide=2) == ["Region | Town | Units", "North | Leeds | 12", "North | York | 3"]
    assert rows(path) == [["Region", "Town", "Units"], ["North", "Leeds", 12], ["North", "York", 3]]


@pytest.mark.parametrize(
    ("categories", "values", "shown"),
    [
        (points([45292, 45323], "mmm\\-yy"), points([0.07, None], "0%"), ["2024-01-01 | 7%", "2024-02-01"]),
        (points(["007", "1e3"]), points([1500, 2], '#,##0 "days"'), ["007 | 1500", "1e3 | 2"]),
        (
            f"<c:lvl>{points(['Q1', 'Q2'])}</c:lvl><c:lvl>{points(['FY24'])}</c:lvl>",
            points([1, 2]),
            ["FY24 Q1 | 1", "FY24 Q2 | 2"],
        ),
    ],
    ids=["dates and shares", "text that looks numeric", "two levels"],
)
def test_a_chart_is_a_table_of_its_values(text_of, categories, values, shown):
    linked = {"plot": ("chart", chart("Churn", categories, Rate=values))}
    assert text_of(graphic('<c:chart r:id="plot"/>'), linked=linked) == ["[chart: Churn]", "Category | Rate", *shown]


def test_scatter_series_keep_their_own_x_values(write):
    data = XyChartData()
    data.add_series("Dry").add_data_point(1, 10)
    data.add_series("Wet").add_data_point(2.5, 20)
    presentation = Presentation()
    page = presentation.slides.add_slide(presentation.slide_layouts[6])
    page.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 0, Cm(9), Cm(9), data)
    assert lines(write("a.pptx", saved(presentation)))[1:] == ["Category | Dry", "1 | 10", "Category | Wet", "2.5 | 20"]


def test_the_newer_kinds_of_chart_are_read(text_of):
    level = '<cx:lvl><cx:pt idx="0">{}</cx:pt></cx:lvl>'
    dimensions = f"<cx:strDim>{level.format('Tax')}</cx:strDim><cx:numDim>{level.format(-4)}</cx:numDim>"
    data = f'<cx:data id="0">{dimensions}</cx:data>'
    series = '<cx:series><cx:tx><cx:txData><cx:v>Change</cx:v></cx:txData></cx:tx><cx:dataId val="0"/></cx:series>'
    plot = xml("cx:chartSpace", f"<cx:chartData>{data}</cx:chartData><cx:chart>{series}</cx:chart>")
    shown = text_of(graphic('<cx:chart r:id="plot"/>'), linked={"plot": ("chartEx", plot)})
    assert shown == ["[chart]", "Category | Change", "Tax | -4"]


def test_smartart_is_a_nested_list(text_of):
    linked = {"tree": ("diagramData", smartart(("Sales", "Board", 1), ("Audit", "Board", 0), ("Board", None, 0)))}
    assert text_of(graphic('<dgm:relIds r:dm="tree"/>'), linked=linked) == ["• Board", "◦ Audit", "◦ Sales"]


def test_old_and_threaded_comments_name_their_authors(text_of):
    answer = f'<p188:reply authorId="B"><p188:txBody>{drawn_text("Done")}</p188:txBody></p188:reply>'
    reply = f"<p188:replyLst>{answer}</p188:replyLst>"
    thread = (
        f'<p188:cm authorId="B" status="resolved">{reply}<p188:txBody>{drawn_text("Cite it")}</p188:txBody></p188:cm>'
    )
    linked = {
        "old": ("comments", xml("p:cmLst", '<p:cm authorId="0"><p:text>Too long</p:text></p:cm>')),
        "new": ("comments", xml("p188:cmLst", thread)),
    }
    shared = {
        "commentAuthors": xml("p:cmAuthorLst", '<p:cmAuthor id="0" name="Legal"/>'),
        "authors": xml("p188:authorLst", '<p188:author id="B" name="Sales"/>'),
    }
    assert text_of(shape("Claim"), linked=linked, shared=shared)[1:] == [
        "Comment by Legal: Too long",
        "Comment by Sales, resolved: Cite it",
        "Reply by Sales: Done",
    ]


def test_what_cannot_be_read_is_named(write):
    picture = "<p:pic><p:nvPicPr><p:cNvPr/><p:nvPr>{}</p:nvPr></p:nvPicPr></p:pic>"
    shapes = [picture.format(""), picture.format("<a:videoFile/>"), graphic('<p:oleObj progId="Visio.Drawing.15"/>')]
    text = read(write("a.pptx", deck(slide(*shapes)))).text
    assert "Not read: 1 audio or video clip, 1 embedded object (Visio.Drawing.15)." in text
    assert "[slide 1: NO TEXT LAYER]" in text


def test_a_link_with_no_words_is_given_once(write):
    logo = '<p:pic><p:nvPicPr><p:cNvPr><a:hlinkClick r:id="site"/></p:cNvPr></p:nvPicPr></p:pic>'
    slides = [slide(logo, shape("One")), slide(logo, shape("Two"))]
    path = write("a.pptx", deck(*slides, linked={"site": ("hyperlink", "https://example.com")}))
    assert lines(path) == ["One", "[image]", "[link: https://example.com]", "Two", "[image]"]


def test_a_folder_map_gives_title_and_length(write):
    write("decks/a.pptx", deck(slide(shape("Spring review", role="ctrTitle")), slide()))
    assert '"Spring review", 2 slides' in call("file_map", {"path": "decks"}).text


def test_a_large_figure_is_read_with_the_label_under_it(write):
    cards = [("42%", "Margin"), ("17", "Countries")]
    figures = [shape(figure, at=(6 * at, 2, 4, 3)) for at, (figure, _) in enumerate(cards)]
    labels = [shape(label, at=(6 * at, 5, 4, 1)) for at, (_, label) in enumerate(cards)]
    assert lines(write("a.pptx", deck(slide(*figures, *labels)))) == ["42%", "Margin", "17", "Countries"]
