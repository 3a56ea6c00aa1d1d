import pytest
from hypothesis import given
from hypothesis import strategies as st
from paging import paged

from tiny_context import ToolError, call, read_section
from tiny_context.inputs.selection import select
from tiny_context.views.documents import first_part

PRICES = """<h1>Prices</h1><table><caption>By plan</caption>
<tfoot><tr><td>Any<td>Trial<td>0</tfoot>
<thead><tr><th rowspan=2>Region<th colspan=2>Offer<tr><th>Plan<th>Price</thead>
<tr><td rowspan=2>North<td><a href="https://example.com/basic">Basic</a><td>10<sup><a href="#n">1</a></sup>
<tr><td>Full<br>service<td>25</table>"""


@pytest.fixture
def lines(write):
    return lambda markup: read_section(path=write("page.html", markup), max_tokens=8000).data["text"].splitlines()


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>One\n  t<b>w</b>o&nbsp;&amp; th&shy;ree<p>Four<br>Five", ["One two & three", "Four", "Five"]),
        ("<div>before<p>inside</p>after</div>", ["before", "inside", "after"]),
        ("<title>T</title><style>p{}</style><script>a='<p>x'</script><template>t</template>s<!-- c -->o", ["so"]),
        ('<script src="a.js"/><p>XHTML</p>', ["XHTML"]),
        ("<html><body>in</body></html><p>after the end", ["in", "after the end"]),
        ("<ul><li>a<ol start=3><li>b<li value=9><p>c</ol><li>d</ul>", ["- a", "  3. b", "  9. c", "- d"]),
        ("<ol type=i reversed><li>a<li>b</ol><ol type=A><li>c</ol>", ["ii. a", "i. b", "A. c"]),
        ("<pre>\nif a:\n\n    <b>b</b> &lt; 2</pre>", ["if a:", "", "    b < 2"]),
        ('<img alt="A red door"><img src="spacer.gif" alt="">', ["[image: A red door] [image]"]),
        ('<a href="https://example.com/a">Docs</a>, <a href="b.html">B</a>', ["Docs (https://example.com/a), B"]),
        ('<a href="mailto:help@example.com">Write</a>', ["Write (mailto:help@example.com)"]),
        ('<a href="https://example.com/">https://example.com</a>', ["https://example.com"]),
        ("10<sup>6</sup> on the 2<sup>nd</sup>", ["10^6 on the 2nd"]),
        ("<del>$10</del> $8", ["[struck out: $10] $8"]),
        ("<ruby>東京<rt>とうきょう</rt></ruby>都", ["東京都"]),
        ("<input type=checkbox checked>Yes<select><option>A<option selected>B</select>", ["☒ Yes [selected: B]"]),
        ("<table><tr><td><h1>Title</h1><p>Text<td>Side</table>", ["Title", "Text", "Side"]),
        ("<table><form><tr><td>a<td>b</tr></form>stray<tr><td>c<td>d</table>", ["stray", "a | b", "c | d"]),
        ("<table><tr><th>A<th>B<tr><td>1<td><table><tr><td>x<td>y<tr><td>z</table></table>", ["A | B", "1 | x, y; z"]),
        ("<font>word " * 600, [" ".join(["word"] * 600)]),
        ("<!-- nothing -->", []),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_page_reads_as_in_a_browser(lines, markup, expected):
    assert lines(markup) == expected


def test_headings_form_a_tree_without_navigation_or_permalinks(write):
    markup = """<title>Manual</title><nav><h2>Menu</h2></nav><h1>Guide<a href="#g">¶</a></h1><p>Start
    <h2><a href="https://example.com/">Set<br>up</a></h2><p>Run it<div role=heading aria-level=1>Index</div>"""
    reply = call("file_map", {"path": write("page.html", markup)})
    assert [(each["title"], each["level"]) for each in reply.data["outline"]] == [
        ("Guide", 1),
        ("Set up", 2),
        ("Index", 1),
    ]
    section = read_section(path="page.html", locator={"heading": "Set up"})
    assert section.data["text"] == "Set up (https://example.com/)\nRun it\n"
    assert "Manual" in call("file_map", {"path": "."}).text


def test_navigation_is_read_but_not_searched(write, lines):
    assert lines('<div class="navbar"><a href="/">Refunds</a></div><p>Refunds take a week.')[0] == "Refunds"
    hits = call("query_file", {"path": "page.html", "query": "refunds"}).data["hits"]
    assert [hit["text"].strip() for hit in hits] == ["Refunds take a week."]


def test_a_table_is_rows_with_its_spans_applied(lines):
    assert lines(PRICES)[1:] == [
        "By plan",
        "Region | Offer | Offer",
        "Region | Plan | Price",
        "North | Basic (https://example.com/basic) | 10^1",
        "North | Full service | 25",
        "Any | Trial | 0",
    ]


def test_a_table_can_be_queried_without_its_links_and_footnote_marks(write):
    sql = """SELECT "Offer Plan", "Offer Price" FROM t WHERE Region = 'North'"""
    reply = call("query_table", {"path": write("page.html", PRICES), "sql": sql})
    assert reply.data["rows"] == [["Basic", 10], ["Full service", 25]]


def test_what_is_left_out_is_named(write):
    markup = '<p>Seen<p hidden>a<p style="color: red; display:none">b</p><iframe src="other.html"></iframe>'
    reply = read_section(path=write("page.html", markup))
    assert reply.data["text"] == "Seen\n"
    assert "Not read: 2 hidden elements, 1 frame." in reply.text


def test_a_page_drawn_by_scripts_says_so(write):
    assert (
        "Scripts were not run" in read_section(path=write("a.html", f"<div></div><script>{'a;' * 200}</script>")).text
    )


@pytest.mark.parametrize(("declared", "codec"), [("windows-1251", "cp1251"), ("utf-8", "utf-16"), ("koi8-r", "utf-8")])
def test_text_is_decoded_once(lines, declared, codec):
    assert lines(f'<meta charset="{declared}"><p>Привет, мир'.encode(codec)) == ["Привет, мир"]


def test_entities_are_never_loaded(write, lines):
    write("other.txt", "private")
    assert lines('<!DOCTYPE html [<!ENTITY e SYSTEM "other.txt">]><p>&e;</p>') == ["&e;"]


@pytest.mark.parametrize("depth", [900, 5000])
def test_nesting_that_is_too_deep_is_refused_and_never_cut_silently(lines, depth):
    assert lines("<div>" * 200 + "deep") == ["deep"]
    with pytest.raises(ToolError, match="nesting is too deep"):
        lines("<div>" * depth + "deep")


@given(
    tags=st.lists(
        st.sampled_from(
            ["p", "div", "b", "h2", "ul", "ol", "li", "table", "tr", "td", "th", "pre", "nav", "a", "sup"]
        ).flatmap(lambda tag: st.sampled_from([f"<{tag}>", f"</{tag}>"])),
        max_size=40,
    ),
    max_tokens=st.integers(64, 300),
)
def test_no_word_is_lost_or_repeated_whatever_the_markup(tmp_path_factory, tags, max_tokens):
    path = tmp_path_factory.mktemp("page") / "page.html"
    path.write_text("<html>" + "".join(f"{tag} w{index}w " for index, tag in enumerate(tags)))
    text = paged(str(path), max_tokens=max_tokens)
    assert [text.count(f"w{index}w") for index in range(len(tags))] == [1] * len(tags)


def test_each_paragraph_knows_its_line_in_the_file(write):
    markup = "<html><h1>A</h1>\n<p>\nb\nc<br>\nd</p>\n<table><tr><td>1<td>2\n<tr><td>3<td>4</table>"
    document = first_part(select([write("page.html", markup)]).sources[0])
    assert document.source_lines == [1, 3, 5, 6, 7]


def test_a_year_is_repeated_over_the_columns_that_it_spans(lines):
    markup = "<table><tr><th>Area<th colspan=2>2025<tr><th>Name<th>H1<th>H2<tr><td>North<td colspan=2>70</table>"
    assert lines(markup) == ["Area | 2025 | 2025", "Name | H1 | H2", "North | 70"]


def test_fractions_and_powers_keep_their_meaning(lines):
    power = "<msup><mn>10</mn><mn>6</mn></msup>"
    assert lines(f"<p><math><mfrac><mn>1</mn><msqrt>{power}</msqrt></mfrac></math>") == ["1/(√(10^6))"]
