"""A figure never depends on a guess: the file's evidence settles it, every reading agrees, or the call is refused."""

import json
from datetime import date, timedelta

import pytest
import xlsxwriter
from table_files import answer, everything, workbook

from tiny_context import ToolError, call, query_table


@pytest.fixture
def column(write):
    def path_of(values, delimiter="\t", name="v"):
        rows = [f'row {at}x{delimiter}"{value}"\n' for at, value in enumerate(values)]
        return write("t.csv", f"k{delimiter}{name}\n{''.join(rows)}")

    return path_of


def refusal(path, sql, **arguments):
    with pytest.raises(ToolError) as caught:
        query_table(path=path, sql=sql, **arguments)
    return caught.value


@pytest.mark.parametrize(
    ("values", "argument", "greatest"),
    [
        (["03/04/2024", "04/02/2024"], "date_order", ["2024-04-03", "2024-04-02"]),
        (["03.04.2024", "04.02.2024"], "date_order", ["2024-04-03", "2024-04-02"]),
        (["1,234", "2,500"], "decimal", [2500, 2.5]),
        (["1.234 kg", "2.500 kg"], "decimal", [2.5, 2500]),
    ],
)
def test_an_open_reading_is_refused_with_the_calls_that_settle_it(column, values, argument, greatest):
    path = column(values)
    error = refusal(path, "SELECT greatest(max(v), NULL) FROM t")
    assert '"v" reads two ways' in str(error)
    assert all(argument in each.arguments for each in error.follow_ups)
    assert [call(each.tool, each.arguments).data["rows"][0][0] for each in error.follow_ups] == greatest
    assert answer(path, "SELECT count(*) FROM t") == [[2]]
    assert [row[1] for row in answer(path, "FROM t")] == values


def test_readings_that_agree_are_answered(column):
    path = column(["01/02/2024", "02/01/2023", "12/11/2022"])
    assert answer(path, "SELECT count(*) FROM t WHERE v >= '2023-01-01'") == [[2]]
    assert answer(path, "SELECT v FROM t ORDER BY 1") == [["12/11/2022"], ["02/01/2023"], ["01/02/2024"]]
    assert answer(path, "SELECT year(v), count(*) FROM t GROUP BY 1 ORDER BY 1 LIMIT 1") == [[2022, 1]]
    assert answer(path, "SELECT k FROM t WHERE v = '02/01/2023'") == [["row 1x"]]
    assert answer(path, "SELECT max(strptime(v, '%d/%m/%Y'))::DATE FROM t") == [["2024-02-01"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("v\tw\n03/04/2024\t25/04/2024\n", "2024-04-03"),
        ("v\tw\n03/04/2024\t04/25/2024\n", "2024-03-04"),
        ("Report of 04/25/2024\n\nv,w\n03/04/2024,1\n02/04/2024,7\n", "2024-03-04"),
        ("v;w\n03.04.2024;1\n", "2024-04-03"),
        ("v\tw\n03/04/2024\t1,5\n", "2024-04-03"),
        ("v\n" + "".join(f"{month}.1.{year}\n" for year in (2023, 2024) for month in range(1, 13)), "2024-12-01"),
        ("v\n01/11/2023\n01/12/2023\n01/01/2024\n01/02/2024\n", "2024-02-01"),
        ("v\n02/01/2024\n09/01/2024\n03/02/2024\n11/02/2024\n05/03/2024\n01/04/2024\n", "2024-04-01"),
        ("v\tw\n1,234\t2,5\n", 1.234),
        ("v\tw\n1,234\t2.5\n", 1234),
        ("v;w\n1,234;a\n", 1.234),
        ("v,w\n1.234,a\n", 1.234),
        ('v,w\n"1,234",a\n', 1234),
        ("v\tw\n950\ta\n1.200\tb\n", 1200),
    ],
)
def test_other_evidence_in_the_file_settles_a_column(write, text, expected):
    assert answer(write("t.csv", text), "SELECT max(v) FROM t") == [[expected]]


def test_a_late_value_in_one_column_settles_another(write):
    path = write("t.csv", "v,w\n" + "03/04/2024,01/02/2024\n" * 700 + "03/04/2024,01/25/2024\n")
    assert answer(path, "SELECT max(v) FROM t") == [["2024-03-04"]]


def test_prose_and_cell_formats_are_evidence(write):
    table = "| k | v |\n|-|-|\n| a | 1,234 |\n| b | 2,500 |\n"
    assert answer(write("t.md", f"Sales rose by 4.5% to $1,200.\n\n{table}"), "SELECT sum(v) FROM t") == [[3734]]
    with xlsxwriter.Workbook(write("t.xlsx", b"")) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["v", "w"])
        sheet.write(1, 0, "03/04/2024")
        sheet.write(1, 1, date(2024, 1, 2), book.add_format({"num_format": "dd/mm/yyyy"}))
    assert answer("t.xlsx", "SELECT max(v) FROM t") == [["2024-04-03"]]


def test_two_digit_years_lie_in_the_future_only_with_cause(column):
    year = date.today().year

    def years(name, *ahead):
        path = column([f"25/03/{(year + each) % 100:02}" for each in ahead], name=name)
        return [found - year for (found,) in answer(path, f"SELECT year({name}) FROM t")]

    assert years("day", 29, 45, -40) == [-71, -55, -40]
    assert years("born", 3, -30) == [-97, -30]
    assert years("day", -1, 0, 1, 2) == [-1, 0, 1, 2]
    assert years("expires", 30) == [30]


def test_a_placeholder_is_counted_as_missing(column):
    reply = query_table(path=column(["9", "100", "tbd", "?"]), sql="SELECT max(v), count(v) FROM t")
    assert reply.data["rows"] == [[100, 2]]
    assert "'tbd' ×1" in reply.text


@pytest.mark.parametrize("stray", ["<=5", "on request", "2024-02-30"])
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT max(v) FROM t",
        "SELECT sum(v) FROM t",
        "SELECT k FROM t ORDER BY v",
        "SELECT k, v FROM t ORDER BY 2",
        "SELECT count(*) FROM t WHERE v > '50'",
        "SELECT arg_max(k, w) FROM (SELECT k, v AS w FROM t)",
    ],
)
def test_any_other_stray_is_refused_by_its_place(column, stray, sql):
    said = str(refusal(column(["9", "100", stray, "25"]), sql))
    assert f"'{stray}' ×1 (line 4)" in said
    assert "TRY_CAST" not in said


def test_a_column_with_a_stray_can_be_shown_grouped_and_cast(column):
    path = column(["9", "100", "X", "9"])
    assert answer(path, "SELECT v, count(*) AS n FROM t GROUP BY 1 ORDER BY n DESC LIMIT 1") == [["9", 2]]
    cast, _, condition = str(refusal(path, "SELECT max(v) FROM t")).partition("use ")[2].partition(" with ")
    assert answer(path, f"SELECT max({cast}) FROM t {condition.splitlines()[0]}") == [[100]]


def test_a_formula_with_no_saved_value_is_refused_by_its_cell(write):
    with xlsxwriter.Workbook(write("t.xlsx", b"")) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["k", "v"], [1, 9], [2, 100], [3, "=A4*2"]]):
            sheet.write_row(at, 0, row)
    assert "(cell B4)" in str(refusal("t.xlsx", "SELECT max(v) FROM t"))


@pytest.mark.parametrize("values", [["12%", "15"], ["$5", "€16"], ["5 kg", "300 g"], ["13/01/2024", "01/13/2024"]])
def test_mixed_sorts_are_never_compared(column, values):
    assert str(refusal(column(values), "SELECT max(v) FROM t")).startswith(('"v" mixes', '"v" is text, since'))


@pytest.mark.parametrize(
    "ascending",
    [
        ["5 kg", "12 kg", "1200 kg"],
        ["900", "1.2K", "15K", "3M"],
        ["Jan 2024", "Apr 2024", "Dec 2024"],
        ["9:05", "10:30", "26:15"],
        ["9:05 AM", "1:30 PM"],
        ["1.1", "1.9", "1.10"],
        ["1.9.2", "1.10.0"],
    ],
)
def test_measures_and_codes_stay_as_written_and_sort_by_value(column, ascending):
    path = column(ascending[::-1])
    assert answer(path, "SELECT v FROM t ORDER BY v") == [[value] for value in ascending]
    assert answer(path, "SELECT max(v), count(DISTINCT v) FROM t") == [[ascending[-1], len(ascending)]]


def test_durations_sort_and_add_up(write):
    with xlsxwriter.Workbook(write("t.xlsx", b"")) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["elapsed", "clock"])
        for at, hours in enumerate([9, 100, 26.5], 1):
            for place, code in enumerate(["[h]:mm", "h:mm"]):
                sheet.write(at, place, timedelta(hours=hours) / timedelta(1), book.add_format({"num_format": code}))
    assert answer("t.xlsx", "SELECT max(elapsed), sum(clock) FROM t") == [["100:00:00", "135:30:00"]]


def test_a_time_with_an_offset_keeps_its_day_and_its_instant(column):
    late, early = "2024-03-01T23:30:00-05:00", "2024-03-02T01:00:00+09:00"
    path = column([late, early])
    assert answer(path, "SELECT v::DATE, hour(v) FROM t") == [["2024-03-01", 23], ["2024-03-02", 1]]
    assert answer(path, "SELECT v AT TIME ZONE 'UTC' FROM t") == [["2024-03-02 04:30:00"], ["2024-03-01 16:00:00"]]
    assert answer(path, "SELECT v, day(v) FROM t ORDER BY v") == [[early, 2], [late, 1]]
    assert answer(path, "SELECT count(*) FROM t WHERE v >= '2024-03-02'") == [[1]]
    assert answer(column(["2024-03-01T23:30:00Z"]), "SELECT v AT TIME ZONE 'Asia/Tokyo' FROM t") == [
        ["2024-03-02 08:30:00"]
    ]


def test_the_same_values_give_the_same_answer_in_every_format(write):
    rows = [["day", "n"], ["25/01/2023", "9"], ["14/12/2024", "100"]]
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    paths = [
        write("t.csv", "\n".join(map(",".join, rows))),
        write("t.jsonl", "\n".join(map(json.dumps, records))),
        write("t.xlsx", workbook(Data=rows)),
    ]
    as_text = "SELECT strftime(day, '%d/%m/%Y') AS day, n::VARCHAR AS n FROM t"
    paths.append(query_table(path="t.csv", sql=as_text, out="t.parquet").data["out"])
    assert [answer(path, "SELECT max(day), max(n) FROM t") for path in paths] == [[["2024-12-14", 100]]] * 4
    nested = write("nested.json", json.dumps([{"id": 1, "at": record} for record in records]))
    assert "strptime" in str(refusal(nested, 'SELECT max("at".day) FROM t'))


ORDERS = [["id", "qty"], *([n, 2] for n in range(9))]


@pytest.mark.parametrize(
    "first",
    [
        {"About": [["Exported from the shop"]]},
        {"Sheet1": [["Prepared by", "Finance"], ["Period", "Q3"], ["Date", date(2024, 1, 2)]]},
    ],
)
def test_a_cover_sheet_is_not_the_table(write, first):
    assert answer(write("t.xlsx", workbook(**first, Orders=ORDERS)), "SELECT count(*) FROM t") == [[9]]
    said = str(refusal(write("u.xlsx", workbook(**first, Orders=ORDERS, Returns=ORDERS)), "SELECT count(*) FROM t"))
    assert '"Orders" (10 rows: id, qty); "Returns"' in said


def test_an_envelopes_warnings_are_not_its_records(write):
    path = write("t.json", json.dumps({"warnings": [{"code": 1}] * 3, "orders": [{"id": 1}]}))
    assert everything(path)[:2] == (["id"], [[1]])


def test_comment_lines_are_neither_header_nor_rows(write):
    text = "# kinds text,int\nname,n\n# first\nplum,4\n#paused\npear,7\n"
    assert everything(write("t.csv", text))[:2] == (["name", "n"], [["plum", 4], ["pear", 7]])
    assert everything(write("t.csv", "# x,y\n1,4\n2,7\n"))[1] == [[1, 4], [2, 7]]
    assert everything(write("t.csv", "colour,n\n#ff0000,4\nred,7\n"))[1] == [["#ff0000", 4], ["red", 7]]


def test_a_first_row_taken_as_the_header_on_no_evidence_is_shown(write):
    assert 'Taken as the header, line 1: "Ann Oslo"' in everything(write("t.csv", "Ann,Oslo\nBo,Rome\nCy,Bern\n"))[2]


@pytest.mark.parametrize("size", [3, 12_000], ids=["small", "large"])
def test_hidden_and_struck_rows_are_marked(write, size):
    with xlsxwriter.Workbook(write("t.xlsx", b"")) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "n"])
        for at in range(1, size + 1):
            sheet.write_row(
                at, 0, [f"item {at}", at * 7], book.add_format({"font_strikeout": True}) if at == 3 else None
            )
        sheet.set_row(2, None, None, {"hidden": True})
    assert answer("t.xlsx", "SELECT n, hidden_row FROM t WHERE hidden_row OR struck_out") == [[14, True], [21, False]]


def test_tables_side_by_side_are_told_apart_in_a_large_file(write):
    rows = [f"a long name for item {n},2,," + (f"shop {n},5" if n < 9 else ",") for n in range(45_000)]
    path = write("t.csv", "\n".join(["item,qty,,shop,staff", *rows]))
    assert [each["name"] for each in query_table(path=path).data["columns"]] == ["item", "qty"]


def test_a_label_that_spans_the_header_and_a_row_is_in_that_row(write):
    cells = "<tr><th rowspan=2>Ceiling<th>Basic<th>Plus<tr><td>5000<td>9000<tr><td>Dental<td>300<td>600"
    assert everything(write("t.html", f"<table>{cells}</table>"))[1][0] == ["Ceiling", 5000, 9000]


@pytest.mark.parametrize(
    ("name", "values", "greatest"),
    [
        ("v", ["3. März 2024", "12. Oktober 2023", "1. Mai 2024"], "2024-05-01"),
        ("v", ["3 de enero de 2024", "9 de diciembre de 2023"], "2024-01-03"),
        ("v", ["99-01-05", "98-11-23"], "1999-01-05"),
        ("month", ["01/03/2024", "01/11/2023", "01/07/2024"], "2024-07-01"),
        ("v", ["Q4 2023", "Q1 2024"], "Q1 2024"),
        ("v", ["9m 5s", "1h 5m", "45m"], "1h 5m"),
        ("lap", ["9:59", "10:01"], "10:01"),
    ],
)
def test_other_spellings_of_time_sort_as_time(column, name, values, greatest):
    assert answer(column(values, name=name), f"SELECT {name} FROM t ORDER BY {name} DESC LIMIT 1") == [[greatest]]


def test_a_zone_by_name_keeps_its_instant(column):
    path = column(["2024-01-05 23:30:00 PST", "2024-01-06 01:00:00 EST"])
    assert answer(path, "SELECT k FROM t ORDER BY v DESC LIMIT 1") == [["row 0x"]]


def test_a_year_that_may_come_first_is_asked_about(column):
    path = column([f"14-{month:02}-{day:02}" for month, day in zip(range(1, 13), range(14, 26), strict=True)])
    assert "date_order" in str(refusal(path, "SELECT max(v) FROM t"))
    assert answer(path, "SELECT max(v) FROM t", date_order="ymd") == [["2014-12-25"]]
