"""A column's type comes from all of its values, and nothing is altered."""

from datetime import date

import pytest
import xlsxwriter
from table_files import answer, everything, workbook

from tiny_context import ToolError, query_table


@pytest.fixture
def column(write):
    """Reads values back from a column `v`, giving the reply."""

    def read(values, delimiter=",", name="v", sql=None):
        rows = [f'row{at}x{delimiter}"{value}"\n' for at, value in enumerate(values)]
        path = write("t.csv", f"k{delimiter}{name}\n{''.join(rows)}")
        return query_table(path=path, sql=sql or f'SELECT "{name}" FROM t')

    return read


def values_of(reply):
    return [row[0] for row in reply.data["rows"]]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1.234,50", "7", "-0,5"], [1234.5, 7, -0.5]),
        (["1,234.50", "1,000,000"], [1234.5, 1_000_000]),
        (["$1,200", "(45)", "-$3", "($2.50)"], [1200, -45, -3, -2.5]),
        (["1 234,5 €", "12,00 €"], [1234.5, 12]),
        (["1'234.5", "12,34,567", "+5", "−2", "8-", ".5"], [1234.5, 1234567, 5, -2, -8, 0.5]),
        (["12%", "0.5%", "-100%"], [0.12, 0.005, -1]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1e-5", "2.5E+3", "4"], [1e-5, 2500, 4]),
        ([" 5 ", "１２"], [5, 12]),
        (["TRUE", "false"], [True, False]),
        (["2024-01-05", "2024/1/6", "7 Jan 2024", "January 8th, 2024"], [f"2024-01-0{day}" for day in range(5, 9)]),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["1/2/24", "1/13/2024"], ["2024-01-02", "2024-01-13"]),
        (["01.02.2024", "12.31.2024"], ["2024-01-02", "2024-12-31"]),
        (["1/13/2024 1:05 PM"], ["2024-01-13 13:05:00"]),
        (["2024-01-05 10:00:00.1234567"], ["2024-01-05 10:00:00.1234567"]),
    ],
)
def test_spellings(column, written, expected):
    assert values_of(column(written)) == expected


@pytest.mark.parametrize(
    "written",
    [
        ["007", "12"],
        ["+4915112345678", "+14155550100"],
        ["555-0100", "(415) 555-0100"],
        ["12345678901234567890", "1"],
        ["US", "NA", "NULL"],
        ["12E345", "1E5"],
        ["1.2.10", "1.3.11"],
        ["10.0.0.1", "192.168.1.1"],
        ["$5", "€6"],
        ["1,5", "2.25"],
        ["2024-02-30", "2024-01-05"],
        ["13/01/2024", "01/13/2024"],
    ],
)
def test_kept_as_written(column, written):
    assert values_of(column(written)) == written


def test_phone_column_is_text(column):
    assert values_of(column(["4155550100"], name="Phone number")) == ["4155550100"]


def test_decimal_sums_are_exact(column):
    assert "\n0.30\n" in column(["0.10", "0.2"], sql="SELECT sum(v) FROM t").text
    assert (
        "\n2.000000000000000003\n"
        in column(["1.000000000000000001", "1.000000000000000002"], sql="SELECT sum(v) FROM t").text
    )


def test_markers_are_null_with_a_count(column):
    reply = column(["1", "N/A", "-", "N/A", ""])
    assert values_of(reply) == [1, None, None, None, None]
    assert "NULL stands for 'N/A' ×2, '-' ×1" in reply.text


@pytest.mark.parametrize("rows", [700, 70_000], ids=["staged", "read directly"])
def test_a_late_value_decides(write, rows):
    late = {
        "1.6": 1.6,
        "007": "007",
        "N/A": None,
        "$5": 5,
        "oops": "oops",
        "12345678901234567890": "12345678901234567890",
    }
    early = ";".join(["1"] * len(late) + ["01/02/2024", "1.234", "", "2024-01-01"])
    last = ";".join([*late, "01/13/2024", "1.234,5", "8", "2024-02-30"])
    path = write("t.csv", "a;b;c;d;e;f;g;h;i;j\n" + f"{early}\n" * rows + f"{last}\n")
    reply = query_table(path=path, sql=f"FROM t OFFSET {rows - 1}")
    assert reply.data["rows"] == [
        [1, "1", 1, 1, "1", "1", "2024-01-02", 1234, None, "2024-01-01"],
        [*late.values(), "2024-01-13", 1234.5, 8, "2024-02-30"],
    ]
    assert "'N/A' ×1" in reply.text
    assert "'oops' ×1" in reply.text


def test_sheet_cells_keep_their_meaning(write):
    rows = [
        ["code", "weight", "sum", "day", "late", "text"],
        ["NA", 1.234, 0.1 + 0.2, date(2024, 1, 2), 1, "007"],
        ["NULL", 2.345, 0.7, date(2024, 3, 4), "pending", "12"],
    ]
    assert everything(write("t.xlsx", workbook(Data=rows)))[1] == [
        ["NA", 1.234, 0.3, "2024-01-02", 1, "007"],
        ["NULL", 2.345, 0.7, "2024-03-04", None, "12"],
    ]


def test_currency_and_formula_cells_are_their_numbers(write):
    path = write("t.xlsx", b"")
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["price", "double", "ratio"])
        for row, price in enumerate([1200.5, 3], 1):
            sheet.write_number(row, 0, price, book.add_format({"num_format": "$#,##0.00"}))
            sheet.write_formula(row, 1, f"=A{row + 1}*2", None, price * 2)
            sheet.write_formula(row, 2, "=1/0", None, "#DIV/0!" if row == 1 else 4)
    _, rows, text = everything(path)
    assert rows == [[1200.5, 2401, None], [3, 6, 4]]
    assert "'#DIV/0!' ×1" in text


def test_day_numbers_get_their_cast(column):
    cast = column(["45306"], name="date").text.partition("As dates: ")[2].partition("\n")[0]
    assert answer("t.csv", f"SELECT {cast} FROM t") == [["2024-01-15"]]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("k;v\na;1.234,50\nb;1.000\n", 'k,v\nc,"1,234.5"\nd,1.000\n', [1234.5, 1000, 1234.5, 1]),
        ("k;v\na;2,5\nb;N/A\n", "k;v\nc;2.25\n", [2.5, None, 2.25]),
        ("k,v\na,13/02/2024\n", "k,v\nb,02/13/2024\nc,02/01/2024\n", ["2024-02-13", "2024-02-13", "2024-02-01"]),
        ("k;v\na;2.500.000\n", "k;v\nb;1.234\n", [2_500_000, 1234]),
        ("k;v\na;2.500.000\n", "k,v\nb,1.234\n", [2_500_000, 1.234]),
        ("k;v\na;2,50 €\n", "k,v\nb,$1.25\n", ["2,50 €", "$1.25"]),
    ],
)
def test_stacked_files_keep_their_own_conventions(write, one, other, expected):
    write("a.csv", one)
    write("b.csv", other)
    assert [value for (value,) in answer("*.csv", "SELECT v FROM t")] == expected


def test_sept_is_september(column):
    assert values_of(column(["Sept 5th, 2024", "Oct 15, 2024"])) == ["2024-09-05", "2024-10-15"]


def test_a_sign_may_stand_apart_from_its_figure(write):
    path = write("t.csv", 'item,n\na,£8.25\nb,"+ £1,100.00"\nc,- £20.00\nd,£+3.00\ne,£ - 1.00\n')
    assert answer(path, "SELECT sum(n), min(n) FROM t") == [[1090.25, -20]]


@pytest.mark.parametrize("day", ["2031.04.19.", "2031. 04. 19.", "2031. 4. 19", "19.04.2031.", "19. 4. 2031."])
def test_a_date_may_end_in_a_dot(write, day):
    path = write("t.csv", f"day,moment\n{day},{day} 14:05\n")
    assert answer(path, "SELECT day + 1, hour(moment) FROM t") == [["2031-04-20", 14]]


def test_no_filter_is_offered_that_would_drop_a_figure(write):
    path = write("t.csv", "item,n\na,8.25\nb,about 1100\nc,20.00\nd,3.50\n")
    with pytest.raises(ToolError, match="about 1100") as refusal:
        answer(path, "SELECT max(n) FROM t")
    assert "NOT IN" not in str(refusal.value)
