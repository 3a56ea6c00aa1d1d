"""Reading, tracing, searching and outlining formulas."""

import pytest
import xlsxwriter
from workbook_files import Formula, Sheet, edited, ods_of_tables, workbook_bytes, xlsx

from tiny_context import ToolError, file_map, query_file, read_section
from tiny_context.host import view_document

pytestmark = pytest.mark.usefixtures("write")


def listed(path, **locator):
    text = read_section(path=path, locator=locator, formulas=True, max_tokens=8000).data["text"]
    return [line for line in text.splitlines() if "\t" not in line]


def orders(changed=None, rows=900):
    body = [[f"item {row}", row, Formula(f"=B{row}*2", row * 2)] for row in range(2, rows + 1)]
    for row, cell in (changed or {}).items():
        body[row - 2][2] = cell
    return Sheet("Orders", [["Item", "Qty", "Total"], *body])


def model(path="model.xlsx"):
    with xlsxwriter.Workbook(path) as book:
        plan, inputs = book.add_worksheet("Plan"), book.add_worksheet("Key inputs")
        inputs.write_row("A1", ["Growth", 0.0725], book.add_format({"num_format": "0%"}))
        inputs.write_row("A2", ["First sales", 100])
        inputs.write_row("A3", ["Not used", 5])
        book.define_name("Growth_rate", "='Key inputs'!$B$1")
        book.define_name("Vat", "=0.2")
        plan.write_row("A1", ["Year", 2024, 2025, 2026, 2027])
        plan.write_column("A2", ["Sales", "Total with VAT"])
        plan.write_formula("B2", "='Key inputs'!B2", None, 100)
        for earlier, column, value in zip("BCD", "CDE", [107, 115, 123], strict=True):
            plan.write_formula(f"{column}2", f"={earlier}2*(1+Growth_rate)", None, value)
        plan.write_formula("B3", "=ROUND(E2*(1+Vat)*1.0375,0)", None, 153)
    return path


@pytest.mark.parametrize("extension", ["xlsx", "ods"])
def test_a_run_is_shown_once_with_the_cells_that_break_it(write, extension):
    sheet = orders({500: 55, 700: Formula("=B700*3", 2100), 900: 7})
    assert listed(write(f"a.{extension}", workbook_bytes(extension, [sheet])), range="A1:C900") == [
        "C2:C499, C501:C699, C701:C899 (item 2 … item 899 · Total) =B2*2 → 4 … 1798",
        "C500 (item 500 · Total) typed: 55  ← BREAKS THE RUN, which would give =B500*2",
        "C700 (item 700 · Total) =B700*3 → 2100  ← BREAKS THE RUN, which would give =B700*2",
        "C900 (item 900 · Total) typed: 7  ← ENDS THE RUN, which would give =B900*2",
    ]


def test_a_break_shows_though_the_range_holds_little_of_its_run(write):
    path = write("a.xlsx", xlsx([orders({10: 55}, rows=20)]))
    assert listed(path, range="10-11") == [
        "C10 (item 10 · Total) typed: 55  ← BREAKS THE RUN, which would give =B10*2",
        "C11 (item 11 · Total) =B11*2 → 22",
    ]


def test_a_line_of_subtotals_breaks_nothing(write):
    def row(number):
        text = "=SUM({0}1:{0}3)" if number == 4 else "={0}$9*$A" + str(number)
        return [number, *(Formula(text.format(column), 1) for column in "BC")]

    lines = listed(write("a.xlsx", xlsx([Sheet("S", [row(number) for number in range(1, 8)])])), sheet="S")
    assert lines == ["B1:C3 =B$9*$A1 → 1 … 1", "B4:C4 =SUM(B1:B3) → 1 | 1", "B5:C7 =B$9*$A5 → 1 … 1"]


@pytest.mark.parametrize("locator", [{}, {"sheet": "Orders", "range": "A1:C30"}, {"range": "C30"}])
def test_pages_join_into_the_whole(write, locator):
    sheet = orders({row: Formula(f"=C{row - 1}+{row}", row) for row in range(3, 31)}, rows=30)
    path = write("a.xlsx", xlsx([sheet, Sheet("More", [[1, Formula("=A1+1", 2)]])]))
    whole, texts = read_section(path=path, locator=locator, formulas=True, max_tokens=8000).data["text"], []
    while locator is not None:
        reply = read_section(path=path, locator=locator, formulas=True, max_tokens=300)
        assert all(each.arguments["formulas"] for each in reply.follow_ups)
        texts.append(reply.data["text"])
        locator = reply.data["next"]
    assert len(texts) > 2
    assert "".join(texts) == whole


def test_one_cell_is_traced_across_sheets_and_names():
    assert listed(model(), sheet="Plan", range="B3") == [
        "B3 (Total with VAT) =ROUND(E2*(1+Vat)*1.0375,0) → 153",
        "It uses:",
        "Vat is a name for 0.2",
        "E2 (Sales · 2027) =D2*(1+Growth_rate) → 123",
        "Behind those, nearest first:",
        "Growth_rate is a name for 'Key inputs'!$B$1",
        "C2:D2 (Sales · 2025 … 2026) =B2*(1+Growth_rate) → 107 | 115",
        "'Key inputs'!B1 (Growth) typed: 7% [0.0725]",
        "B2 (Sales · 2024) ='Key inputs'!B2 → 100",
        "'Key inputs'!B2 (First sales) typed: 100",
    ]


def test_a_name_or_a_printed_cell_opens_that_cell():
    assert read_section(path=model(), locator={"heading": "growth_rate"}).data["text"] == "7%\n"
    assert listed(model(), range="'Key inputs'!B2") == ["B2 (First sales) typed: 100"]


@pytest.mark.parametrize(
    ("formula", "used"),
    [
        ("=SUM(Sales[Q1])", ["Data!B2", "Data!B3"]),
        ("=Sales[[#Totals],[Q1]]", ["Data!B4"]),
        ("=SUM(Sales[[#This Row],[Q1]:[Units '#]])", ["Data!B2:C2"]),
        ("=COUNTA(Sales[#Headers])", ["Data!A1:C1"]),
        ("=COUNTA(Sales)", ["Data!A2:C2", "Data!A3:C3"]),
        ("=SUM(Data:Last!C2)", ["Data!C2", "Last!C2"]),
        ("=SUM(Data!A2:Data!C2)", ["Data!A2:C2"]),
        ('=sum(data!c2)&"Data!B2"&LOG10(1E5)', ["Data!C2"]),
        ("=SUM(Data!3:3)", ["Data!A3:C3"]),
        ("='Q1'!#REF!+Own!#REF!+Data!C2", ["Data!C2"]),
        ("=Own", ["S!Own", "Data!C3"]),
        ("=[1]Data!B2", ["[1]Data!B2"]),
    ],
)
def test_every_kind_of_reference_is_followed(formula, used):
    with xlsxwriter.Workbook("a.xlsx") as book:
        first, data, _ = map(book.add_worksheet, ["S", "Data", "Last"])
        columns = [{"header": "Item"}, {"header": "Q1", "total_string": "seven"}, {"header": "Units #"}]
        rows = [["pen", 3, 30], ["ink", 4, 40]]
        data.add_table("A1:C4", {"name": "Sales", "columns": columns, "data": rows, "total_row": True})
        book.define_name("Own", "=Data!$C$2")
        book.define_name("S!Own", "=Data!$C$3")
        first.write_formula("A2", formula, None, 1)
    assert sorted(line.split()[0] for line in listed("a.xlsx", sheet="S", range="A2")[2:]) == sorted(used)


def test_a_trace_counts_a_long_range_and_says_where_it_stops(write):
    sheet = orders()
    sheet.rows[0] += [None, Formula('=SUM(B:B)+INDIRECT("C"&Z9)+E1', 9)]
    reply = read_section(path=write("a.xlsx", xlsx([sheet])), locator={"range": "E1"}, formulas=True)
    assert "has 900 typed cells: Qty … 900" in reply.text
    assert "Z9 (item 9) is empty" in reply.text
    assert "E1 is among its own precedents" in reply.text
    assert "The arguments of INDIRECT were followed, but not" in reply.text


def with_cells(*cells):
    rows = "".join(f'<row r="{row}">{cell}</row>' for row, cell in enumerate(cells, 1))
    return edited(xlsx([Sheet("S")]), "xl/worksheets/sheet1.xml", ("<sheetData/>", f"<sheetData>{rows}</sheetData>"))


def test_a_shared_formula_moves_only_its_relative_references(write):
    text = "SUM(A:A,$A1,1:1,'Q1'!A$1,T[Q1])&amp;\"A1\""
    first = f'<c r="B1"><f t="shared" si="0" ref="B1:C2">{text}</f><v>1</v></c>'
    path = write("a.xlsx", with_cells(first, '<c r="C2"><f t="shared" si="0"/><v>2</v></c>'))
    assert listed(path, range="C2")[0] == "C2 =SUM(B:B,$A2,2:2,'Q1'!B$1,T[Q1])&\"A1\" → 2"


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        ('<f t="array" ref="B1:B2">A1:A2*2</f>', "{=A1:A2*2}"),
        ('<f t="dataTable" ref="B1:B2" dt2D="1" dtr="1" r1="D1" r2="D2"/>', "{=TABLE(D1,D2)}"),
        ('<f t="dataTable" ref="B1:B2" dt2D="0" dtr="0" r1="D1"/>', "{=TABLE(,D1)}"),
    ],
)
def test_an_array_formula_belongs_to_all_its_cells(write, saved, shown):
    path = write("a.xlsx", with_cells(f'<c r="B1">{saved}<v>4</v></c>', '<c r="B2"><v>6</v></c>'))
    assert listed(path, sheet="S")[0] == f"B1:B2 {shown} → 4 | 6"
    assert listed(path, range="B2")[0] == f"B2 {shown} → 6"


def test_a_formula_with_no_saved_value_gets_no_figure(write):
    path = write("a.xlsx", xlsx([Sheet("S", [["Net", 5, Formula("=B1*1.175", 0)]])]))
    assert listed(path, range="C1") == ["C1 (Net) =B1*1.175 → no saved value", "It uses:", "B1 (Net) typed: 5"]
    assert len(query_file(path=path, query="1.175").data["hits"]) == 1


def test_open_document_formulas_read_like_the_others(write):
    def cell(formula, extra=""):
        value = 'office:value-type="float" office:value="1"'
        return f'<table:table-cell table:formula="of:={formula}" {value} {extra}><text:p>1</text:p></table:table-cell>'

    cells = cell("IF([$'Q1 data'.$A$1]&gt;Rate;SUM([.A2:.B3]);&quot;a;[.b]&quot;)")
    cells += cell("[.$A1]", 'table:number-columns-repeated="2"')
    cells += cell("{1;2|3;4}", 'table:number-matrix-columns-spanned="1" table:number-matrix-rows-spanned="1"')
    name = '<table:named-range table:name="Rate" table:cell-range-address="$S.$C$1"/>'
    table = f'<table:table table:name="S"><table:table-row>{cells}</table:table-row></table:table>'
    path = write("a.ods", ods_of_tables(f"{table}<table:named-expressions>{name}</table:named-expressions>"))
    assert listed(path, sheet="S") == [
        "A1 =IF('Q1 data'!$A$1>Rate,SUM(A2:B3),\"a;[.b]\") → 1",
        "B1:C1 =$A1 → 1 | 1",
        "D1 {={1,2;3,4}} → 1",
    ]
    assert 'Rate  [sheet "S" range C1]' in file_map(path=path).text


def test_a_place_without_formulas_says_where_they_are(write):
    assert 'No formulas here. "Plan" has 5.' in read_section(path=model(), locator="Key inputs", formulas=True).text
    with pytest.raises(ToolError, match="formulas is for workbooks"):
        read_section(path=write("a.txt", "=A1"), formulas=True)


@pytest.mark.parametrize(
    ("query", "regex"),
    [("1.0375", False), (r"1\.03\d+", True), ("round", False), ("Where does the factor 1.0375 come in?", False)],
)
def test_search_finds_text_in_a_formula(query, regex):
    reply = query_file(path=model(), query=query, regex=regex)
    assert "B3 (Total with VAT) =ROUND(E2*(1+Vat)*1.0375,0) → 153" in reply.text
    assert {"sheet": "Plan", "range": "B3"} in [hit["locator"] for hit in reply.data["hits"]]


def test_search_finds_a_reference_in_the_middle_of_a_run_and_no_part_of_a_number(write):
    path = write("a.xlsx", xlsx([orders()]))
    assert query_file(path=path, query="$B$77*2").data["hits"][0]["text"].startswith("C77 =B77*2, in the run C2:C900")
    assert "(formula)" not in query_file(path=model(), query="1.03").text


def test_a_credential_in_a_formula_is_masked_in_a_walk(write):
    token = "ghp_" + "a1B2" * 9
    write("books/a.xlsx", xlsx([Sheet("S", [[Formula(f'=WEBSERVICE("https://example.com/?token={token}")', "x")]])]))
    rows = [["User", "Password", "Hint"], ["ann", "hunter2", Formula('=WEBSERVICE(B2&"swordfish")', "hunter2")]]
    write("books/b.xlsx", xlsx([Sheet("S", rows)]))
    text = query_file(path="books", query="WEBSERVICE").text
    assert text.count("=WEBSERVICE(") == 2
    assert not [secret for secret in (token, "hunter2", "swordfish") if secret in text]


def test_hits_carry_column_letters(write):
    sheet = Sheet("S", [["Item", None, "Cost"], ["pen", None, 4]], left=2)
    wide = Sheet("Wide", [[f"filler{column}" for column in range(600)]])
    path = write("a.xlsx", xlsx([sheet, wide]))
    assert "row | C | E\n2 | pen | 4" in query_file(path=path, query="pen", context_lines=0).text
    (hit,) = query_file(path=path, query=r"filler400\b", regex=True).data["hits"]
    assert hit["columns"][hit["text"].split("\t").index("filler400")] == "OK"


def test_the_outline_and_the_editor_list_names_and_tables():
    text = file_map(path=model()).text
    assert 'Growth_rate  [sheet "Key inputs" range B1]\n  Vat  [=0.2]' in text
    view = view_document(model())
    symbols = {symbol.kind: symbol for symbol in reversed(view.symbols)}
    assert view.text.splitlines()[symbols["variable"].first_line - 1] == "Growth\t7%"
    assert (symbols["table"].title, symbols["table"].first_line) == ("Year, 2024, 2025, 2026, 2027", 2)


def test_many_names_go_a_level_deeper():
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("S").write("A1", 1)
        for number in range(1, 101):
            book.define_name(f"rate_{number}", f"=S!$A${number}")
    assert 'In "S"  [100 names]' in file_map(path="a.xlsx").text
    assert 'rate_77  [sheet "S" range A77]' in file_map(path="a.xlsx", depth=3).text


def test_a_typed_number_between_two_columns_of_inputs_breaks_its_run(write):
    sheet = orders({5: 55, 6: 66}, rows=9)
    sheet.rows = [[*row, "Stock" if row[0] == "Item" else 1] for row in sheet.rows]
    line = listed(write("a.xlsx", xlsx([sheet])), sheet="Orders")[1]
    assert line == "C5:C6 (item 5 … item 6 · Total) typed: 55 | 66  ← BREAKS THE RUN, which would give =B5*2"


def test_many_rows_of_inputs_share_a_line_of_a_trace(write):
    sheet = orders()
    sheet.rows.append(["Sum", None, Formula("=SUM(C2:C900)", 810_898)])
    assert listed(write("a.xlsx", xlsx([sheet])), range="C901")[2:] == [
        "C2:C900 (item 2 … item 900 · Total) =B2*2 → 4 … 1800",
        "Behind those, nearest first:",
        "B2:B900 (item 2 … item 900 · Qty) typed: 2 … 900",
    ]
