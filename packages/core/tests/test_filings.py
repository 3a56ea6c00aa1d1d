"""HTML that was set for print, as filings are, and tables named by their captions."""

import pytest

from tiny_context import ToolError, call, read_section

PROSE = "<p>" + "The company keeps its books in good order and reviews them every quarter. " * 4 + "</p>"
BREAK = '<hr style="page-break-after:always">'


def bold(text, more=""):
    return f'<div><span style="font-weight:700;{more}">{text}</span></div>'


def table(*rows):
    """Cells are parted by `|`, and `2~` before one makes it span two columns."""

    def cell(text):
        span, _, words = text.rpartition("~")
        return f"<td colspan={span or 1}>{words or '&#160;'}</td>"

    return "<table>" + "".join(f"<tr>{''.join(map(cell, row.split('|')))}</tr>" for row in rows) + "</table>"


INCOME = table(
    "||7~Years ended June 30,",
    "||2~2031|||2~2030|",
    "Trading:",
    "Sales||$|5,200|||$|4,100|",
    "Wages|||(1,850|)|||(1,700|)",
    "",
    "Grants||2~45<sup>(1)</sup>|||$|—|",
    "Freight||$|(310|)||2~260|",
)


@pytest.fixture
def lines(write):
    return lambda markup: read_section(path=write("a.html", markup), max_tokens=8000).data["text"].splitlines()


@pytest.fixture
def outline(write):
    def entries(markup):
        found = call("file_map", {"path": write("a.html", markup), "depth": 8}).data["outline"]
        return [(each["level"], each["title"]) for each in found]

    return entries


@pytest.fixture
def query(write):
    def result(markup, name="a.html", **arguments):
        data = call("query_table", {"path": write(name, markup), "sql": "FROM t", **arguments}).data
        return [[column["name"] for column in data["columns"]], *data["rows"]]

    return result


def hit(path, words):
    return call("query_file", {"path": path, "query": words, "context_lines": 0}).data["hits"][0]


@pytest.mark.parametrize(
    "heading",
    [
        bold,
        "<p><b>{}</b></p>".format,
        "<p><font size=5>{}</font></p>".format,
        "<p><u>{}</u></p>".format,
        '<p style="font:bold 12pt Arial">{}</p>'.format,
        '<style>p.title {{font-weight: bold}}</style><p class="title">{}</p>'.format,
        lambda text: f"<p>{text.upper()}</p>",
    ],
)
def test_headings_are_inferred_from_how_they_are_set(outline, heading):
    found = outline(heading("Orchards") + PROSE + heading("Presses") + PROSE)
    assert [(level, title.title()) for level, title in found] == [(1, "Orchards"), (1, "Presses")]


@pytest.mark.parametrize(
    "item",
    [
        lambda number, name: bold(f"Item {number}. {name}"),
        lambda number, name: table(f"<b>ITEM {number}.</b>||<b>{name}</b>"),
        lambda number, name: f"<p>Item {number}. <u>{name}</u>.</p>",
        lambda number, name: f"<p><b>Item {number}. {name}.</b> This goes on in the same line.</p>",
        lambda number, name: bold(f"Item {number}") + bold(name),
        lambda number, name: f"<p>Item {number}: {name}</p>",
    ],
)
def test_an_item_ends_at_the_next_whatever_lies_in_it(write, item):
    inside = bold("Risk Factors Summary") + PROSE + bold("WEATHER", "font-size:20pt") + PROSE
    markup = [
        item("1", "Business") + "<p>We press quinces.</p>",
        item("1A", "Risk Factors") + PROSE + inside + bold("Risk Factors") + "<p>Frost kills walnuts.</p>",
        item("2", "Properties") + "<p>We rent a quince barn.</p>",
    ]
    text = read_section(path=write("a.html", "".join(markup)), locator={"heading": "Risk Factors"}).data["text"]
    assert "1A" in text.splitlines()[0]
    assert text.endswith("Frost kills walnuts.\n")


NAMES = ["Item 1. Business", "Item 2. Properties", "Item 3. Disputes"]


@pytest.mark.parametrize(
    "contents",
    [
        table(*(f"{name.replace('. ', '.|')}|{page}" for page, name in enumerate(NAMES, 1))),
        "".join(bold(f'<a href="#s{at}">{name}</a>') for at, name in enumerate(NAMES)),
        "".join(map(bold, NAMES)),
    ],
    ids=["table", "links", "lines"],
)
def test_a_contents_entry_is_no_heading_and_no_table(outline, contents):
    body = "".join(f'<a name="s{at}"></a>{bold(name)}{PROSE}' for at, name in enumerate(NAMES))
    assert outline(contents + PROSE + body) == [(1, name) for name in NAMES]
    with pytest.raises(ToolError, match="no table was found"):
        call("query_table", {"path": "a.html"})


def test_rising_counts_that_name_later_sections_are_still_data(query):
    sections = "".join(bold(name) + PROSE for name in ("North", "South", "West"))
    assert query(table("Region|Stores", "North|2", "South|5", "West|9") + sections)[-1] == ["West", 9]


def test_running_headers_are_no_headings_and_are_not_searched(outline):
    pages = [bold("Item 1. Business"), "", bold("Item 2. Properties"), bold("Item 2. Properties (continued)"), ""]
    markup = "".join(
        f'<h5><a href="#top">Table of Contents</a></h5>{heading}{PROSE}{bold(f"Annual Review {number}")}{BREAK}'
        for number, heading in enumerate(pages, 1)
    )
    assert outline(markup) == [(1, "Item 1. Business"), (1, "Item 2. Properties")]
    assert not call("query_file", {"path": "a.html", "query": "annual"}).data["hits"]


def test_figures_that_end_each_page_are_searched(write):
    markup = "".join(f"{PROSE}<p>Amount due {amount}</p>{BREAK}" for amount in (120, 75, 310, 44))
    assert "310" in hit(write("a.html", markup), "amount due 310")["text"]


def test_parts_hold_items_and_items_hold_notes(outline):
    titles = ["PART I", "Item 1. Accounts", "Note 1. Basis", "Note 2. Debt", "PART II", "Item 1. Disputes"]
    assert outline("".join(bold(title) + PROSE for title in titles)) == list(
        zip([1, 2, 3, 3, 1, 2], titles, strict=True)
    )


def test_the_last_lettered_section_keeps_its_subheadings(outline):
    titles = ["C. Proceeds", "D. Risks", "WEATHER", "<u>Prices</u>"]
    assert [level for level, _ in outline("".join(bold(title) + PROSE for title in titles))] == [1, 1, 2, 3]


def test_bold_is_only_emphasis_where_the_author_used_heading_tags(outline):
    assert outline("<h1>Guide</h1>" + PROSE + bold("Take care") + PROSE) == [(1, "Guide")]


def test_split_cells_are_joined_under_their_years(query, lines):
    assert query(INCOME) == [
        ["column1", "Years ended June 30, 2031", "Years ended June 30, 2030"],
        ["Trading:", None, None],
        ["Sales", 5200, 4100],
        ["Wages", -1850, -1700],
        ["Grants", 45, None],
        ["Freight", -310, 260],
    ]
    assert lines(INCOME)[3:6] == ["Sales | $5,200 | $4,100", "Wages | (1,850) | (1,700)", "Grants | 45(1) | $—"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["|2~Change", "Cider|12|%", "Perry|(4|)%"], [["column1", "Change"], ["Cider", 0.12], ["Perry", -0.04]]),
        (["|2~% of sales", "Cider|61|%", "Perry|20|"], [["column1", "% of sales"], ["Cider", 0.61], ["Perry", 0.2]]),
        (["2~||2031", "2~Cider|$|7", "|Perry||9"], [["column1", "2031"], ["Cider", 7], ["Perry", 9]]),
        (["|2031|", "Cider|7|(a)", "Perry|9|"], [["column1", "2031"], ["Cider", 7], ["Perry", 9]]),
        (
            ["|2~2031|", "Cider|$|7|<sup>4</sup>", "Perry||1,900<sup>2</sup>|"],
            [["column1", "2031"], ["Cider", 7], ["Perry", 1900]],
        ),
        (["2031|$|70", "2032||95"], [["column1", "column2"], [2031, 70], [2032, 95]]),
        (
            ["Test|Result|Unit", "Sugar|12|%", "Mass|3|kg"],
            [["Test", "Result", "Unit"], ["Sugar", 12, "%"], ["Mass", 3, "kg"]],
        ),
        (["|2~A|B", "Cider|$|7|**", "Perry||9|n/m"], [["column1", "A", "B"], ["Cider", 7, "**"], ["Perry", 9, "n/m"]]),
        (
            ["|2~Number of|", "Holder|2~shares|Price", "Ann||7|2", "Bo||9|3"],
            [["Holder", "Number of shares", "Price"], ["Ann", 7, 2], ["Bo", 9, 3]],
        ),
    ],
    ids=[
        "percent",
        "percent once",
        "indent",
        "note",
        "raised note",
        "no header",
        "unit column",
        "mark as value",
        "wrapped header",
    ],
)
def test_columns_are_those_that_a_reader_sees(query, rows, expected):
    assert query(table(*rows)) == expected


def test_a_statement_is_listed_with_its_totals_and_summed_without(query):
    markup = table("|2~2031", "Cider|$|5,217", "Perry||1,846", "Total sales|$|7,063")
    assert query(markup)[-1] == ["Total sales", 7063]
    assert query(markup, sql='SELECT sum("2031") FROM t')[1] == [7063]


def test_a_number_raised_by_position_is_no_digit_of_the_figure(lines):
    assert lines('<p>120<span style="font-size:6pt;position:relative;top:-3.5pt">1</span>') == ["120^1"]


def test_figures_under_a_second_header_never_stand_under_the_first(query):
    markup = table("|2~Cost|2~Value", "|4~2031", "Bonds|$|10|$|12", "Shares||3||5", "|4~2030", "Bonds|$|7|$|8")
    assert query(markup) == [["column1", "Cost 2031", "Value 2031"], ["Bonds", 10, 12], ["Shares", 3, 5]]
    assert query(markup, sheet="2") == [["column1", "Cost 2030", "Value 2030"], ["Bonds", 7, 8]]


def test_years_are_header_though_a_blank_line_follows_them(query):
    text = ",June,June\nSite,2031,2030\n\nNorth,4,3\n\nSouth,2,6\n\nWest,9,1\n"
    assert query(text, "a.csv")[:2] == [["Site", "June 2031", "June 2030"], ["North", 4, 3]]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (table("|•|Apples", "|•|Pears"), ["• Apples", "• Pears"]),
        (table("(1)|Net of tax.", "(2)|<p>Restated.<p>See below."), ["(1) Net of tax.", "(2) Restated.", "See below."]),
        (table("|Acme Ltd|", "|Annual accounts|"), ["Acme Ltd", "Annual accounts"]),
        (table("Acme Ltd||Page 4"), ["Acme Ltd | Page 4"]),
        ('<div style="display:flex"><span>•</span><div>Apples</div></div>', ["• Apples"]),
    ],
)
def test_a_table_that_only_lays_text_out_is_no_table(lines, markup, expected):
    assert lines(markup) == expected
    with pytest.raises(ToolError, match="no table was found"):
        call("query_table", {"path": "a.html"})


@pytest.mark.parametrize(
    "rows",
    [["Rent|$|70", "Fuel||5", "Postage||9"], ["Rent|70", "Fuel|5", "Postage|9"], ["Tenant:|Ann", "Postage:|paid"]],
)
def test_a_data_row_is_never_shown_as_a_header(write, rows):
    assert "header" not in hit(write("a.html", table(*rows)), "postage")


@pytest.mark.parametrize("wrapper", ['<div style="display:none">{}</div>', "{}"])
def test_facts_for_programs_are_not_text(write, wrapper):
    header = "<ix:header><ix:hidden><ix:nonNumeric>0000123456</ix:nonNumeric></ix:hidden></ix:header>"
    reply = read_section(path=write("a.html", wrapper.format(header) + "<p>Sales <ix:nonFraction>12</ix:nonFraction>"))
    assert (reply.data["text"], reply.data["notes"]) == ("Sales 12\n", [])


REPORT = "".join(
    [
        bold("Staff") + "<p>The statements of income depend on these counts:</p>",
        table("Site|Staff", "Mill|14", "Barn|3"),
        bold("STATEMENTS OF INCOME") + "<p>(In thousands)</p>" + INCOME,
        bold("Staff costs") + table("Site|Pay", "Mill|80", "Barn|21"),
    ]
)


def test_a_hit_names_its_table_and_sheet_takes_that_name(write, query):
    found = hit(write("a.html", REPORT), "freight")
    assert found["table"] == "STATEMENTS OF INCOME (In thousands)"
    assert found["header"] == "| Years ended June 30,\n| 2031 | 2030"
    for sheet in (found["table"], "statement of income", "STATEMENTS OF INC…", "2", "table 2"):
        assert query(REPORT, sheet=sheet)[2] == ["Sales", 5200, 4100]


def test_tables_are_listed_by_caption(write):
    path = write("a.html", REPORT)
    for tool in ("file_map", "query_table"):
        assert "STATEMENTS OF INCOME (In thousands)" in call(tool, {"path": path}).text
    with pytest.raises(ToolError, match=r'none has the number or caption .* Its tables: 3 "Staff costs"'):
        call("query_table", {"path": path, "sheet": "rent costs"})


def test_a_caption_that_several_tables_share_is_refused(query):
    with pytest.raises(ToolError, match=r"2 tables match 'staff'.* 1 .* 3 "):
        query(REPORT, sheet="staff")


@pytest.mark.parametrize("order", ["{caption}\n\n{table}\n\n", "{table}\n\n{caption}\n\n"], ids=["above", "below"])
def test_a_numbered_caption_comes_before_a_position(query, order):
    text = "".join(
        order.format(caption=f"Table {number}: {crop} yields", table=f"| Crop | Tons |\n|-|-|\n| {crop} | {number} |")
        for number, crop in ((2, "Pear"), (3, "Plum"), (4, "Fig"))
    )
    assert query(text, "a.md", sheet="Table 2")[1] == ["Pear", 2]
    assert query(text, "a.md", sheet="plum yields")[1] == ["Plum", 3]
    assert query(text, "a.md", sheet="3")[1] == ["Fig", 4]


def test_a_stray_number_in_the_corner_does_not_cost_the_header(query):
    found = query(INCOME.replace("&#160;", '<span style="color:#fff">4</span>', 1))
    assert found[0][1:] == ["Years ended June 30, 2031", "Years ended June 30, 2030"]
    assert ["Sales", 5200, 4100] in found


def test_a_company_s_name_under_each_title_does_not_rename_the_statements(query, outline):
    titles = ["STATEMENTS OF INCOME", "STATEMENTS OF CASH FLOWS", "BALANCE SHEETS"]
    parts = (
        bold(title) + "<p><i>Acme and Subsidiaries</i></p>" + INCOME.replace("Sales", f"Item {at}") + PROSE
        for at, title in enumerate(titles)
    )
    page = PROSE + "".join(parts)
    assert [title for _, title in outline(page)] == titles
    assert ["Item 1", 5200, 4100] in query(page, sheet="statements of cash flows")


def test_a_clause_s_number_set_as_a_term_leads_its_words(lines):
    markup = "<dl><dt>1.</dt><dd><div>by post, or</div></dd><dt>(b)</dt><dd>by hand</dd><dt>Fee</dt><dd>A sum</dd></dl>"
    assert lines(markup) == ["1. by post, or", "(b) by hand", "Fee", "A sum"]
