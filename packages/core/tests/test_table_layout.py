"""Dialects and layouts: a file as people save it gives the same table as a clean one."""

import csv
import gzip
import io
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_files import answer, everything, workbook

from tiny_context import ToolError, diff_files, query_table
from tiny_context.model.grid import Grid
from tiny_context.tables.sheets import tables_in_grid

NAMES = ["name", "city", "qty"]
ROWS = [["Ann", "Köln", 3], ["Bob", "Paris", 12], ["Cy", "Oslo", 7]]
CLEAN = "name,city,qty\nAnn,Köln,3\nBob,Paris,12\nCy,Oslo,7\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        "sep=^\n" + CLEAN.replace(",", "^"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.rstrip(),
        "'name','city','qty'\n'Ann','Köln',3\n'Bob','Paris',12\n'Cy','Oslo',7\n",
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode()),
        "Stock report\nPrinted on Monday, by Ann\n\n" + CLEAN,
        "Stock report,,\n,,\n" + CLEAN + ",,\nSource: the warehouse,,\n",
        "# exported by a tool, version 2\n# do not edit\n" + CLEAN,
        "Account:,1234\nPeriod:,May\n\n" + CLEAN,
        "Account:,1234\nPeriod:,May\n" + CLEAN,
        CLEAN + "(3 rows affected)\n",
        CLEAN + "Figures are provisional and may change\n",
        CLEAN + "\nGenerated,2024-01-05\n",
        CLEAN.replace("Bob", "name,city,qty\nBob"),
        CLEAN.replace("qty\n", "qty\n\n"),
        "".join(f",,{line}\n" for line in ["", *CLEAN.splitlines()]),
    ],
)
def test_saved_another_way(write, content):
    assert everything(write("t.csv", content))[:2] == (NAMES, ROWS)


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("1,2.5\n3,4.5\n", ["column1", "column2"], [[1, 2.5], [3, 4.5]]),
        ("Ann,3\nBob,4\n", ["column1", "column2"], [["Ann", 3], ["Bob", 4]]),
        ("1,5;2,5\n3,5;4,5\n", ["column1", "column2"], [[1.5, 2.5], [3.5, 4.5]]),
        ("a,b\nx,y\nz,w\n", ["a", "b"], [["x", "y"], ["z", "w"]]),
        ("a,b\n", ["a", "b"], []),
        ("name\nAnn\n\nBob\n", ["name"], [["Ann"], ["Bob"]]),
        ("price\n1,5\n2,25\n", ["price"], [[1.5], [2.25]]),
        ("name\nLee, Ann\nWu, Bob\n", ["name"], [["Lee, Ann"], ["Wu, Bob"]]),
        ("land,2019,2020\nFR,5,6\nDE,7,8\n", ["land", "2019", "2020"], [["FR", 5, 6], ["DE", 7, 8]]),
        ("id,ID,,a  b\n1,2,3,4\n", ["id", "ID_2", "column3", "a b"], [[1, 2, 3, 4]]),
        (",name\n0,Ann\n1,Bob\n", ["column1", "name"], [[0, "Ann"], [1, "Bob"]]),
        (
            "a,b,c\n1,2\n3,4,5,6\n7,8,9\n",
            ["a", "b", "c", "column4"],
            [[1, 2, None, None], [3, 4, 5, 6], [7, 8, 9, None]],
        ),
        ("a,b,c\nAnn,1,2\nBob,3,4\nZed,,\n", ["a", "b", "c"], [["Ann", 1, 2], ["Bob", 3, 4], ["Zed", None, None]]),
        ("a,b,c\nAnn,,\nBob,,\nCy,x,1\n", ["a", "b", "c"], [["Ann", None, None], ["Bob", None, None], ["Cy", "x", 1]]),
        ("a,b\nAnn,\nBob,\nCy,\nDi,\n", ["a", "b"], [["Ann", None], ["Bob", None], ["Cy", None], ["Di", None]]),
        ("a,b\nAnn,unknown\nBob,3\nCy,4\n", ["a", "b"], [["Ann", None], ["Bob", 3], ["Cy", 4]]),
        (
            "a,b,c\nAnn,lost,TBD\nBob,3,4\nCy,5,6\n",
            ["a", "b", "c"],
            [["Ann", "lost", None], ["Bob", "3", 4], ["Cy", "5", 6]],
        ),
        ("k,v\nAnn,1\nBob,2\n\nCy,3\nDi,4\n", ["k", "v"], [["Ann", 1], ["Bob", 2], ["Cy", 3], ["Di", 4]]),
        ("k,v\na,b\nc,d\n\ne,f\ng,h\n", ["k", "v"], [["a", "b"], ["c", "d"], ["e", "f"], ["g", "h"]]),
        ("#,item\n1,pen\n2,ink\n", ["#", "item"], [[1, "pen"], [2, "ink"]]),
        ("Name:,Age:\nAnn,3\nBob,4\n", ["Name:", "Age:"], [["Ann", 3], ["Bob", 4]]),
        ('a,b\n1,"x\r\ny"\n2,"say ""hi"""\n', ["a", "b"], [[1, "x\r\ny"], [2, 'say "hi"']]),
        ('a,b\n1,"say \\"hi\\", then"\n2,x\n', ["a", "b"], [[1, 'say "hi", then'], [2, "x"]]),
        ('a,b\n1,"open\n2,5" disk\n3,x\n', ["a", "b"], [[1, '"open'], [2, '5" disk'], [3, "x"]]),
        (
            "a,b,c,d,e\n1,2,3,4,5\nZed,,,,Left us in May.\n",
            list("abcde"),
            [["1", 2, 3, 4, "5"], ["Zed", None, None, None, "Left us in May."]],
        ),
        (
            ",FR,DE\nlands,west,\ncity,Paris,Bonn\nsize,5,6\n",
            ["column1", "FR", "DE"],
            [["lands", "west", None], ["city", "Paris", "Bonn"], ["size", "5", "6"]],
        ),
        (
            "a,b,c\nx,y,z\nx,y,\n\np,q,\nr,s,\n",
            list("abc"),
            [["x", "y", "z"], ["x", "y", None], ["p", "q", None], ["r", "s", None]],
        ),
        ("id,cost,n\n,$,-\n1,2,3\n4,5,6\n", ["id", "cost $", "n"], [[1, 2, 3], [4, 5, 6]]),
        ("id,cost,n\n,-,-\n1,2,3\n4,5,6\n", ["id", "cost", "n"], [[1, 2, 3], [4, 5, 6]]),
        ("id,cost,n\nx,-,-\ny,2,3\nz,5,6\n", ["id", "cost", "n"], [["x", None, None], ["y", 2, 3], ["z", 5, 6]]),
        ("id,tags\n1,a;b\n2,c;d\n", ["id", "tags"], [[1, "a;b"], [2, "c;d"]]),
        ("t,mass\n,(kg)\n1,2\n3,4\n", ["t", "mass (kg)"], [[1, 2], [3, 4]]),
        (
            ",2023,,2024,\nRegion,Q1,Q2,Q1,Q2\nNorth,1,2,3,4\nSouth,5,6,7,8\n",
            ["Region", "2023 Q1", "2023 Q2", "2024 Q1", "2024 Q2"],
            [["North", 1, 2, 3, 4], ["South", 5, 6, 7, 8]],
        ),
        (
            "Region,Sales,,Costs,\n,Units,Value,Fixed,Other\nNorth,1,2,3,4\nSouth,5,6,7,8\n",
            ["Region", "Sales Units", "Sales Value", "Costs Fixed", "Costs Other"],
            [["North", 1, 2, 3, 4], ["South", 5, 6, 7, 8]],
        ),
        (
            "id,名前\n1,今日はいい天気ですね。\n2,明日は雨が降るでしょう。\n".encode("cp932"),
            ["id", "名前"],
            [[1, "今日はいい天気ですね。"], [2, "明日は雨が降るでしょう。"]],
        ),
    ],
)
def test_shapes(write, content, names, rows):
    assert everything(write("t.csv", content))[:2] == (names, rows)


def test_what_is_left_out_is_quoted(write):
    text = everything(write("t.csv", f"Stock report\n\n{CLEAN}\nTotal,,22\n\n* Oslo is an estimate\n"))[2]
    assert 'line 1: "Stock report"' in text
    assert 'line 10: "* Oslo is an estimate"' in text
    assert "1 blank row" in text
    keep = text.partition("filter: ")[2].partition("\n")[0]
    assert answer("t.csv", f"SELECT sum(qty) FROM t {keep}") == [[22]]


def test_ragged_rows_and_stray_quotes_are_located(write):
    text = everything(write("t.csv", 'a,b,c\n1,2,3\n4,5\n6,"7,8\n'))[2]
    assert "1 row has more or fewer fields than the header (line 3)" in text
    assert "quotes were kept as text, on line 4" in text


def test_range_and_header_rows_overrule(write):
    path = write("t.csv", CLEAN)
    assert everything(path, header_rows=0)[1][0] == NAMES
    assert everything(path, header_rows=2)[0] == ["name Ann", "city Köln", "qty 3"]
    assert everything(path, range="B1:C3")[:2] == (["city", "qty"], [["Köln", 3], ["Paris", 12]])
    assert everything(write("n.csv", "1,2\n3,4\n"), header_rows=1)[:2] == (["1", "2"], [[3, 4]])
    with pytest.raises(ToolError, match="range X1:Y2 holds no cells"):
        everything(path, range="X1:Y2")


def test_table_at_c5_under_a_title(write):
    rows = [["Stock report"], [], [], [], *([None, None, *row] for row in [NAMES, *ROWS])]
    names, found, text = everything(write("t.xlsx", workbook(Data=rows)))
    assert (names, found) == (NAMES, ROWS)
    assert 'sheet "Data" C5:E8' in text
    assert '"Stock report"' in text


def test_merged_title_header_and_labels(write):
    rows = [[], [], [None, None, "Q1", "Q2", "Q1", "Q2"], [None, "pen", 1, 2, 3, 4], [None, "ink", 5, 6, 7, 8]]
    merges = [("A1:F1", "Sales"), ("A2:A3", "Region"), ("B2:B3", "Item"), ("C2:D2", "2023"), ("E2:F2", "2024")]
    names, found, _ = everything(write("t.xlsx", workbook(Data=rows, merges=[*merges, ("A4:A5", "North")])))
    assert names == ["Region", "Item", "2023 Q1", "2023 Q2", "2024 Q1", "2024 Q2"]
    assert found == [["North", "pen", 1, 2, 3, 4], ["North", "ink", 5, 6, 7, 8]]


def test_a_paragraph_merged_across_columns_is_given_once(write):
    remark = "Stock was counted again after the flood, " * 4
    rows = [["item", "note", "shelf", "count"], ["a", "new", "top", 1], ["b", None, None, 2], ["c", "old", "low", 3]]
    _, found, _ = everything(write("t.xlsx", workbook(Data=rows, merges=[("B3:C3", remark)])))
    assert found[1] == ["b", remark, None, 2]


def test_merged_amount_is_counted_once(write):
    path = write("t.xlsx", workbook(Data=[["item", "cost"], ["a"], ["b"], ["c", 1], ["d", 2]], merges=[("B2:B3", 10)]))
    assert answer(path, "SELECT sum(cost), count(*) FROM t") == [[13, 4]]


def test_columns_right_of_an_empty_one_are_loaded(write):
    rows = [["a", "b", None, "c", "d"], *([row, row + 1, None, "x", row] for row in range(4))]
    names, found, _ = everything(write("t.xlsx", workbook(Data=rows)))
    assert (names, found[3]) == (["a", "b", "c", "d"], [3, 4, "x", 3])


@pytest.mark.parametrize(
    ("rows", "other"),
    [
        ([NAMES, *ROWS, [], ["Prices"], ["item", "cost"], ["pen", 2], ["ink", 5]], "A7:B9"),
        ([NAMES, *ROWS, [], ["item", "cost"], ["pen", 2], ["ink", 5]], "A6:B8"),
        ([[*NAMES, None, "item", "cost"], [*ROWS[0], None, "pen", 2], [*ROWS[1], None, "ink", 5], ROWS[2]], "E1:F3"),
    ],
)
def test_several_tables_on_a_sheet(write, rows, other):
    path = write("t.xlsx", workbook(Data=rows))
    names, found, text = everything(path)
    assert (names, found) == (NAMES, ROWS)
    assert f"Give range for another: {other}" in text
    assert everything(path, range=other)[:2] == (["item", "cost"], [["pen", 2], ["ink", 5]])


def test_narrow_table_above_a_wide_one_is_first(write):
    rows = [["item", "cost"], ["pen", 2], ["ink", 5], [], list("abcde"), [1, 2, 3, 4, 5], [6, 7, 8, 9, 0]]
    names, found, text = everything(write("t.xlsx", workbook(Data=rows)))
    assert (names, found) == (["item", "cost"], [["pen", 2], ["ink", 5]])
    assert "A5:E7" in text


ODDMENTS = [
    None,
    None,
    " ",
    "a",
    "Name:",
    "# c",
    "Total",
    "Source: x",
    2.5,
    "2020",
    "N/A",
    "(kg)",
    "It is so, too.",
    "\0",
]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(ODDMENTS), max_size=5), max_size=10), st.sampled_from([None, 0, 2]))
def test_every_row_is_accounted_for_in_any_jumble(rows, header_rows):
    seen = set()
    for found in tables_in_grid(Grid(name="jumble", rows=rows), None, header_rows):
        block = found.block
        seen.update(
            row.number for row in [*block.titles, *block.header, *block.body, *block.comments, *block.footnotes]
        )
        seen.update(block.repeated_headers)
    assert seen == {number for number, row in enumerate(rows, 1) if set(row) - {None, " ", "\0"}}


BIG_ROWS = 40_000


@pytest.mark.parametrize(
    ("middle", "end", "extra", "note"),
    [
        ("", "", 0, ""),
        ("", "Source: a footer\n", 0, 'line 40002: "Source: a footer"'),
        ("\n", "", 0, "1 blank row"),
        (",,\n", "", 0, "1 blank row"),
        ("id,label,amount\n", "", 0, "header repeated at line 20002"),
        ("0,short\n", "", 1, "line 20002"),
        ('0,"two\nlines",0\n', "", 1, ""),
    ],
)
def test_big_file_is_held_to_the_same_rules(write, middle, end, extra, note):
    lines = [f"{number},a rather long label for padding,2\n" for number in range(1, BIG_ROWS + 1)]
    lines.insert(BIG_ROWS // 2, middle)
    write("g1.csv", "id,label,amount\n1,decoy,1\n")
    reply = query_table(
        path=write("g[1].csv", f"id,label,amount\n{''.join(lines)}{end}"), sql="SELECT count(*), sum(amount) FROM t"
    )
    assert reply.data["rows"] == [[BIG_ROWS + extra, 2 * BIG_ROWS]]
    assert note in reply.text


WORDS = st.text("abcdefgé中 ,;|\t\n\"'", max_size=8).map(lambda text: f"x{text}y")
CELLS = {
    "text": WORDS,
    "code": st.integers(0, 999).map(lambda number: f"0{number:03}"),
    "whole": st.integers(-(10**12), 10**12),
    "money": st.integers(-(10**8), 10**8).map(lambda cents: Decimal(cents).scaleb(-2)),
    "day": st.integers(0, 9000).map(lambda days: date(2000, 1, 1) + timedelta(days)),
}


@st.composite
def tables(draw):
    kinds = ["whole", *draw(st.lists(st.sampled_from(sorted(CELLS)), min_size=2, max_size=5))]
    cells = [CELLS[kind] if at < 2 else st.none() | CELLS[kind] for at, kind in enumerate(kinds)]
    rows = draw(st.lists(st.tuples(*cells), min_size=1, max_size=12))
    return [f"{kind} {letter}" for kind, letter in zip(kinds, "abcdef", strict=False)], rows


def as_data(cell):
    return float(cell) if isinstance(cell, Decimal) else cell.isoformat() if isinstance(cell, date) else cell


@given(
    table=tables(),
    delimiter=st.sampled_from([",", ";", "\t", "|", None]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from([[], [["Report"]], [["Report"], ["All figures as booked"], []]]),
    below=st.sampled_from([[], [["Source: the ledger"]], [[], ["Checked"]]]),
    indent=st.integers(0, 2),
    day_format=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
)
def test_every_cell_comes_back(write, table, delimiter, quoting, line_end, encoding, above, below, indent, day_format):
    """No delimiter stands for a workbook."""

    def spelt(cell):
        if isinstance(cell, Decimal):
            return f"{cell:,}".translate(str.maketrans(",.", ".,")) if delimiter == ";" else f"{cell:,}"
        return cell.strftime(day_format) if isinstance(cell, date) else cell

    names, rows = table
    grid = [*above, *([None] * indent + list(row) for row in [names, *rows]), *below]
    if delimiter is None:
        path = write("random.xlsx", workbook(Data=grid))
    else:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=line_end)
        writer.writerows(map(spelt, row) for row in grid)
        path = write("random.csv", text.getvalue().encode(encoding))
    assert everything(path)[:2] == (names, [[as_data(cell) for cell in row] for row in rows])


def test_single_quotes_around_only_the_cells_that_need_them(write):
    _, rows, _ = everything(write("t.csv", "id,name\n1,'Smith, J'\n2,O'Neil\n3,Doe\n4,Roe\n"))
    assert rows == [[1, "Smith, J"], [2, "O'Neil"], [3, "Doe"], [4, "Roe"]]


def test_tables_of_one_height_that_lie_well_apart_are_two(write):
    names, _, text = everything(write("t.csv", "region,sales,,,item,cost\nNorth,1,,,nut,5\nSouth,2,,,bolt,6\n"))
    assert names == ["region", "sales"]
    assert "E1:F3" in text


@pytest.mark.parametrize(
    "facts",
    [
        "Details for:,Main account\nAvailable,210.50\nCleared,190.25",
        "Account,12-3456-7890\nLimit,500\nInterest,3",
        "Konto,Giro\nAnfangssaldo,210.50\nEndsaldo,190.25",
    ],
)
def test_facts_above_a_bank_statement_are_not_its_table(write, facts):
    table = "Date,Text,Out,In\n2031-04-18,Bread,3.10,\n2031-04-19,Pay,,950.00\n2031-04-21,Bus,2.40,\n"
    names, rows, _ = everything(write("t.csv", f"{facts}\n\n{table}"))
    assert (names, len(rows)) == (["Date", "Text", "Out", "In"], 3)


def test_a_header_whose_last_row_names_few_columns_keeps_its_upper_rows(write):
    rows = [["Offences"], ["Area", "Year", "People", "Theft", None, "Fraud"], [None] * 4 + ["Rate", None, "Rate"]]
    rows += [[area, 2031, 5000 + at, 70 + at, 1.4, 31 + at, 0.6] for at, area in enumerate(["Hill", "Dale", "Port"])]
    merges = [(cells, "") for cells in ("A2:A3", "B2:B3", "C2:C3", "D2:E2", "F2:G2")]
    names, found, _ = everything(write("t.xlsx", workbook(merges=merges, Data=rows)))
    assert (names, len(found)) == (["Area", "Year", "People", "Theft", "Theft Rate", "Fraud", "Fraud Rate"], 3)


@pytest.mark.parametrize("numbers", ["1,2,3", "(1),(2),(3)"])
def test_a_row_that_numbers_the_columns_is_no_record(write, numbers):
    names, found, text = everything(write("t.csv", CLEAN.replace("qty\n", f"qty\n{numbers}\n")))
    assert (names, found) == (NAMES, ROWS)
    assert "Left out under the header, line 2" in text


def test_a_diff_sees_a_row_that_only_describes_the_columns(write):
    numbered = write("b.csv", CLEAN.replace("qty\n", "qty\n1,2,3\n"))
    assert diff_files(a=write("a.csv", CLEAN), b=numbered).data["identical"] is False


def test_a_record_may_count_from_one(write):
    assert everything(write("t.csv", "a,b,c\n1,2,3\n4,5,6\n7,8,9\n"))[1][0] == [1, 2, 3]


def test_a_footnote_s_number_in_a_column_of_codes_is_no_record(write):
    rows = [
        ["code", "town", "people", "homes"],
        *([code, f"Town {code}", code * 7, code * 3] for code in range(11, 20)),
    ]
    _, found, text = everything(write("t.xlsx", workbook(Data=[*rows, [], ["1)", "Provisional figures."]])))
    assert found == rows[1:]
    assert "Left out below" in text


def test_a_merged_header_is_found_above_a_gap_and_thin_first_records(write):
    thin = [[10, 1, "North"], [40, 2, "Leeds"]]
    full = [[60, number, f"Ward {number}", 100 + number, 50, 50 + number] for number in range(3, 9)]
    rows = [[], [None, None, None, "all", "men", "women"], [], *thin, *full]
    merges = [("A1:A2", "Kind"), ("B1:B2", "Code"), ("C1:C2", "Name"), ("D1:F1", "People")]
    names, found, _ = everything(write("t.xlsx", workbook(Data=rows, merges=merges)))
    assert names == ["Kind", "Code", "Name", "People all", "People men", "People women"]
    assert found == [*([*row, None, None, None] for row in thin), *full]


def test_columns_that_are_merged_in_pairs_count_once(write):
    merges = [
        (f"{span[0]}{row}:{span[1]}{row}", value)
        for span in ("BC", "DE")
        for row in (1, 2, 3, 4)
        for value in [span if row == 1 else row * 7]
    ]
    names, found, _ = everything(write("t.xlsx", workbook(Data=[["name"], ["a"], ["b"], ["c"]], merges=merges)))
    assert (names, found) == (["name", "BC", "DE"], [["a", 14, 14], ["b", 21, 21], ["c", 28, 28]])


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize(("first", "second"), [("North", "South"), (2, 6)])
def test_a_pivot_table_s_labels_hold_down_to_their_subtotals(write, name, first, second):
    rows = [["area", "item", "n"], [first, "pen", 113], [None, "ink", 271], [f"{first} Total", None, 384]]
    rows += [[second, "pen", 59], [None, "ink", 7], [None, "pad", 31], [f"{second} Total", None, 97]]
    text = "".join(",".join(str(cell or "") for cell in row) + "\n" for row in rows)
    path = write(name, text if name == "t.csv" else workbook(Data=rows))
    assert answer(path, "SELECT area, sum(n) FROM t GROUP BY 1 ORDER BY 1") == [[first, 384], [second, 97]]


def test_a_year_that_is_written_once_holds_for_its_months(write):
    months = ["Jan", "Feb", "Mar"]
    lines = [
        f"{year if at == 0 else ''},{month},{year % 7 * 11 + at * at}\n"
        for year in (2024, 2025)
        for at, month in enumerate(months)
    ]
    path = write("t.csv", "year,month,n\n" + "".join(lines))
    assert answer(path, "SELECT year, count(*) FROM t GROUP BY 1 ORDER BY 1") == [[2024, 3], [2025, 3]]


def test_a_blank_in_the_first_column_is_otherwise_a_blank(write):
    path = write("t.csv", "flag,name,n\nnew,Ann,1\n,Bob,7\n,Cy,2\nold,Di,9\n,Ed,4\n,Flo,4\n")
    assert answer(path, "SELECT count(flag) FROM t") == [[2]]


@pytest.mark.parametrize("sparse", [[137, 178, 219, 260], [2000, 1950, 2050, 1900], ["late", "sick", "late", "audit"]])
def test_a_sparse_amount_or_remark_is_not_copied_over_a_round(write, sparse):
    days = list(enumerate(["Mon", "Tue", "Wed", "Thu", "Fri"]))
    lines = [f"{'' if at else each},{day},{7 + at * at}\n" for each in sparse for at, day in days]
    assert answer(write("t.csv", "extra,day,hours\n" + "".join(lines)), "SELECT count(extra) FROM t") == [[4]]


def test_records_with_a_word_for_their_date_are_kept(write):
    dated = "".join(f"2024-01-{at + 10},{at * at + 2},{at + 1}\n" for at in range(12))
    path = write("t.csv", "due,cost,mass\n,(EUR),(kg)\nTBD,11,3\noverdue,23,5\n" + dated)
    assert answer(path, "SELECT count(*) FROM t") == [[14]]


def test_facts_about_a_time_series_are_no_records(write):
    facts = [["Unit", "Index", "Index"], ["Type", "Original", "Trend"], ["Month", 3, 3], ["Series ID", "A1K", "A2T"]]
    series = [[date(2020 + at, 3, 1), 100 + at * at, 90 + at] for at in range(12)]
    rows = [[None, "Sydney", "Perth"], *facts, *series]
    assert answer(write("t.xlsx", workbook(Data=rows)), "SELECT count(*) FROM t") == [[12]]


def test_a_row_above_the_header_may_name_the_columns_that_it_leaves_blank(write):
    rows = (
        "No.,Year,Months,,,,Sum\nin list,,Jan,Feb,Mar,Apr,\n1,2024,5,6,7,9,27\n2,2025,1,8,3,4,16\n3,2026,2,2,9,1,14\n"
    )
    assert answer(write("t.csv", rows), "SELECT max(Year), max(Sum) FROM t") == [[2026, 27]]


def test_a_lone_line_with_a_date_and_an_amount_is_a_record(write):
    assert answer(write("t.csv", "10 Feb 2018,Corner Shop,Visa,A Lee,Food,20.59\n"), "SELECT count(*) FROM t") == [[1]]


def test_a_typeset_hyphen_parts_a_date_too(write):
    path = write("t.csv", "id,day\n1,7-Sep-2015\n2,16-Feb-2016\n".replace("-", "\u2010"))
    assert answer(path, "SELECT max(day) FROM t") == [["2016-02-16"]]
