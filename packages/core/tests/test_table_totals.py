"""Totals leave `t` when the file proves what they are, and no other row does."""

import json
import random

import pytest
import xlsxwriter
from table_files import answer, workbook

from tiny_context import ToolError, call, query_table

SUM = "SELECT sum(n) FROM t"


def csv_of(rows, header="name,n"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def with_totals(draw, groups):
    """Rows of (group, item, amounts…), with totals of a random sort, label and place."""
    label = draw.choice(["Total", "Zwischensumme", "Kokku", "Σ", "Alles zusammen", ""])
    nested, grand = draw.choice([(True, True), (True, False), (False, True)])
    subtotals_first, grand_first = draw.random() < 0.3, draw.random() < 0.3

    def total(name, rows):
        return [name, label, *(round(sum(column), 2) for column in list(zip(*rows, strict=True))[2:])]

    rows = []
    for group in groups:
        own = [total(group[0][0], group)] if nested else []
        rows += own + group if subtotals_first else group + own
    whole = [total(label, [row for group in groups for row in group])] if grand else []
    return whole + rows if grand_first else rows + whole


@pytest.mark.parametrize("seed", range(60))
def test_a_table_with_totals_sums_to_the_same_as_without(write, seed):
    draw = random.Random(seed)
    columns, places = draw.randint(1, 3), draw.choice([0, 2])
    groups = [
        [
            [f"group {group}", f"item {group}{item}", *(round(draw.uniform(20, 900), places) for _ in range(columns))]
            for item in range(draw.randint(2, 6))
        ]
        for group in "ABCDE"[: draw.randint(2, 5)]
    ]
    header = ",".join(["area", "item", "n", "m", "k"][: 2 + columns])
    plain = write("plain.csv", csv_of([row for group in groups for row in group], header))
    rows = with_totals(draw, groups)
    sql = "SELECT count(*), sum(n) FROM t"
    assert answer(plain, sql)[0][0] == sum(map(len, groups))
    assert answer(write("totals.csv", csv_of(rows, header)), sql) == answer(plain, sql)
    assert answer("totals.csv", sql, all_rows=True)[0][0] == len(rows)


@pytest.mark.parametrize(
    "rows",
    [
        [("a", 10), ("b", 20), ("c", 30)],
        [("Shell", 120), ("Total", 90), ("Esso", 130)],
        [("Shell", 120), ("Esso", 130), ("Total", 900)],
        [("Shell", 90), ("Total", 90), ("Esso", 130)],
        [(f"day {n}", value) for n, value in enumerate([1, 1, 2, 4, 8, 16, 32, 64])],
        [(f"day {n}", value) for n, value in enumerate([1, 2, 3, 5, 8, 13, 21, 34])],
        [(f"row {n}", n % 3 + 1) for n in range(90)],
        [("fat_total_grams", 731), ("lard", 700), ("milk", 31), *((f"food {n}", n * n % 97) for n in range(300))],
    ],
)
def test_a_label_or_a_coincidence_proves_nothing(write, rows):
    assert answer(write("t.csv", csv_of(rows)), SUM) == [[sum(n for _, n in rows)]]


def test_a_row_that_may_be_a_total_is_asked_about_only_if_it_matters(write):
    path = write("t.csv", csv_of([("a", 10), ("b", 30), ("c", 20), ("d", 60)]))
    with pytest.raises(ToolError, match=r"(?s)Line 5 \(d \| 60\).*all_rows"):
        answer(path, SUM)
    assert answer(path, SUM, all_rows=True) == [[120]]
    assert answer(path, f"{SUM} WHERE name <> 'd'") == [[60]]
    assert answer(path, "SELECT min(n) FROM t") == [[10]]
    assert len(answer(path, "FROM t")) == 4


def test_rounded_totals_and_averages_leave_and_the_label_spoils_no_type(write):
    rows = [("2024-01-31", 33.3), ("2024-02-29", 33.3), ("2024-03-31", 12.4), ("Total", 79.1), ("Average", 26.3)]
    assert answer(write("t.csv", csv_of(rows)), "SELECT max(name), sum(n) FROM t") == [["2024-03-31", 79.0]]


def test_a_totals_row_can_be_looked_up_but_not_summed_unawares(write):
    path = write("t.csv", csv_of([("North", 101), ("South", 140), ("Total", 241)]))
    assert answer(path, "SELECT n FROM t WHERE name = 'Total'") == [[241]]
    with pytest.raises(ToolError, match="all_rows"):
        answer(path, f"{SUM} WHERE name IN ('Total', 'North')")


def test_every_format_loses_its_totals(write):
    rows = [["North", 101], ["South", 140], ["East", 183], ["Kokku", 424]]
    records = [{"name": name, "n": n} for name, n in rows]
    paths = [write("t.json", json.dumps(records)), write("t.xlsx", workbook(Data=[["name", "n"], *rows]))]
    paths.append(query_table(path=paths[0], sql="FROM t", all_rows=True, out="t.parquet").data["out"])
    assert [answer(path, SUM) for path in paths] == [[[424]]] * 3
    write("a.csv", csv_of(rows))
    write("b.csv", csv_of(rows[::-1]))
    assert answer("*.csv", SUM) == [[848]]


def test_a_footer_or_a_formula_proves_a_total_that_does_not_add_up(write):
    cells = "<tr><th>name<th>n<tr><td>a<td>1<tr><td>b<td>5<tfoot><tr><td>all 40 shops<td>999"
    assert answer(write("t.html", f"<table>{cells}</table>"), SUM) == [[6]]
    with xlsxwriter.Workbook(write("t.xlsx", b"")) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["name", "n"], ["a", 1], ["b", 2], ["c", "=SUM(B2:B3)"]]):
            sheet.write_row(at, 0, row)
    assert answer("t.xlsx", SUM) == [[3]]


@pytest.mark.parametrize(("size", "grand"), [(7, True), (3_000, False), (30_000, True)])
def test_totals_leave_a_large_file(write, size, grand):
    draw = random.Random(size)
    items = [(f"a rather long name for item {n}", draw.randint(1, 500)) for n in range(30_000)]
    rows = []
    for start in range(0, len(items), size):
        rows += items[start : start + size]
        rows += [("Kokku", sum(n for _, n in items[start : start + size]))] if size < len(items) else []
    whole = sum(n for _, n in items)
    path = write("t.csv", csv_of([*rows, ("Alles", whole)] if grand else rows))
    assert answer(path, "SELECT count(*), sum(n) FROM t") == [[len(items), whole]]


@pytest.mark.parametrize("seed", range(5))
def test_rows_of_a_long_ledger_that_add_up_by_chance_stay(write, seed):
    draw = random.Random(seed)
    rows = [(draw.choice(["rent", "pay", "fee", ""]), draw.randint(-60, 60) * 5) for _ in range(1_500)]
    assert answer(write("t.csv", csv_of(rows)), "SELECT count(*) FROM t") == [[len(rows)]]


def test_the_parents_of_an_outline_leave(write):
    lines = ["Sales,,,1130", ",Goods,,840", ",,Tools,510", ",,Toys,330", ",Services,,290", ",,Repair,170", ",,Hire,120"]
    lines += ["Costs,,,655", ",Staff,,415", ",Rent,,240"]
    assert answer(write("t.csv", "\n".join(["a,b,c,n", *lines])), SUM) == [[1130 + 655]]


def test_a_total_above_suppressed_cells_is_asked_about(write):
    path = write("t.csv", csv_of([("Total", 1000), ("a", 410), ("b", "n/a"), ("c", 280), ("d", 295)]))
    with pytest.raises(ToolError, match="all_rows"):
        answer(path, SUM)


BUDGET = {
    ("Housing", 16659.9): [("Streets", 558.7), ("Homes", 855.2), ("Regions", 15245.9)],
    ("Water", 2466.7): [("Drains", 2466.7)],
    ("Welfare", 8244.9): [("Youth", 928.1), ("Age", 7265.3), ("Relief", 51.4)],
    ("Roads", 4711.3): [("Bridges", 1203.6), ("Tunnels", 3507.7)],
}
"""Housing and Welfare are out by rounding."""
LAYOUTS = {
    "columns": ("area,item,n", "{name},,{n}", ",{name},{n}"),
    "codes in columns": ("part,line,name,n", "{group},,{name},{n}", ",{item},{name},{n}"),
    "dotted codes": ("name,n", "{group} {name},{n}", "{group}.{item} {name},{n}"),
    "indents": ("name,n", "{name},{n}", '"  {name}",{n}'),
    "blanks": ("name,n", ",{n}", "{name},{n}"),
    "words": ("name,n", "Total {name},{n}", "{name},{n}"),
    "nothing": ("name,n", "{name},{n}", "{name},{n}"),
}


def budget(layout, *, above=True, roads_out_by=0):
    header, parent, child = LAYOUTS[layout]
    lines = [header]
    for group, ((name, n), parts) in enumerate(BUDGET.items(), 1):
        own = [parent.format(group=group, name=name, n=f"{n + (roads_out_by if name == 'Roads' else 0):.2f}")]
        rows = [child.format(group=group, item=at, name=name, n=f"{n:.2f}") for at, (name, n) in enumerate(parts, 1)]
        lines += own + rows if above else rows + own
    return "\n".join(lines)


@pytest.mark.parametrize("above", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_subtotals_that_are_out_by_rounding_leave(write, layout, above):
    assert answer(write("t.csv", budget(layout, above=above)), "SELECT count(*), sum(n) FROM t") == [[9, 32082.6]]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_row_like_the_proven_totals_is_never_summed_unasked(write, layout):
    path = write("t.csv", budget(layout, above=False, roads_out_by=200))
    with pytest.raises(ToolError, match=r"(?s)Line 14 .*all_rows"):
        answer(path, SUM)
    assert answer(path, "SELECT min(n) FROM t") == [[51.4]]


def test_a_company_called_total_stays_beside_a_proven_total(write):
    path = write("t.csv", csv_of([("Shell", 1207), ("Total SA", 913), ("Esso", 1331), ("Total", 3451)]))
    assert answer(path, SUM) == [[3451]]
    with pytest.raises(ToolError, match="all_rows"):
        answer(path, f"{SUM} WHERE name LIKE 'Total%'")


SHOPS = """area,item,n
North,Nails,1013
North,Screws,1407
North,North total,2420
South,Nails,713
South,Screws,2219
South,South total,2932
"""


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT n FROM t WHERE item ILIKE '%TOTAL%'", [2420, 2932]),
        ("SELECT n FROM t WHERE upper(trim(item)) = 'NORTH TOTAL'", [2420]),
        ("SELECT round(n) FROM t WHERE regexp_matches(#2, 'tot') ORDER BY n DESC", [2932, 2420]),
        ("SELECT n FROM (SELECT item AS line, n FROM t) WHERE contains(line, 'South')", [2932]),
        ("SELECT n FROM t WHERE item LIKE 'N%'", [1013, 2420, 713]),
        ("SELECT sum(n) FROM t WHERE item LIKE '% total'", [5352]),
        ("SELECT sum(n) FROM t WHERE item LIKE 'N%'", [1726]),
        ("SELECT n FROM t WHERE area = 'North'", [1013, 1407]),
        ("SELECT sum(n) FROM t WHERE area = 'North'", [2420]),
        ("SELECT max(n) FROM t WHERE NOT item = 'North total'", [2219]),
        ("SELECT max(n) FROM t WHERE item NOT LIKE 'North total'", [2219]),
        ("SELECT sum(CASE WHEN item LIKE '%total' THEN 0 ELSE n END) FROM t", [5352]),
        ("SELECT max(n) FROM t", [2219]),
    ],
)
def test_a_query_gets_the_totals_that_it_names_and_no_others(write, sql, expected):
    assert [n for (n,) in answer(write("t.csv", SHOPS), sql)] == expected


def test_a_named_total_is_not_gathered_with_its_parts(write):
    with pytest.raises(ToolError, match="all_rows"):
        answer(write("t.csv", SHOPS), "SELECT sum(n) / (SELECT n FROM t WHERE item = 'North total') FROM t")


def test_proven_and_unproven_totals_are_found_together_by_name(write):
    path = write("t.csv", f"{SHOPS}West,Nails,412\nWest,West total,999\n")
    assert answer(path, "SELECT count(*), sum(n) FROM t WHERE item LIKE '%total'") == [[3, 6351]]
    assert answer(path, f"{SUM} WHERE item = 'West total'") == [[999]]
    assert answer(path, f"{SUM} WHERE item NOT LIKE '%total'") == [[5764]]


def test_every_line_of_an_income_statement_is_listed_and_ranked(write):
    lines = [("Revenues", 91377, 84211), ("Cost of sales", 52140, 49876), ("Gross profit", 39237, 34335)]
    path = write("t.csv", csv_of(lines, "name,n,before"))
    assert answer(path, "SELECT max(n), count(*) FROM t") == [[91377, 3]]
    assert answer(path, "SELECT lower(name) FROM t ORDER BY n DESC LIMIT 1") == [["revenues"]]
    assert query_table(path=path).data["total_rows"] == 3
    cost, revenues = (f"sum(n) FILTER (name = '{name}')" for name in ("Cost of sales", "Revenues"))
    assert answer(path, f"SELECT {revenues} - {cost} FROM t") == [[39237]]
    assert answer(path, SUM) == [[91377]]


def test_a_stack_names_each_row_by_its_file_and_its_own_number(write):
    write("a.csv", "Sales\n\n" + csv_of([("North", 101), ("South", 140), ("Total", 241)]))
    write("b.csv", csv_of([("North", 317), ("South", "ask Kim"), ("East", 12), ("West", 45)]))
    write("c.csv", csv_of([("Total", 829), ("North", 317), ("South", 512)]))
    assert "(a.csv line 6; c.csv line 2: Total)" in query_table(path="*.csv", sql="SELECT count(*) FROM t").text
    with pytest.raises(ToolError, match=r"b\.csv line 3"):
        answer("*.csv", "SELECT max(n) FROM t")
    for name in "ab":
        write(f"{name}.json", json.dumps([{"name": k, "n": n} for k, n in [("x", 101), ("y", 140), ("Total", 241)]]))
    assert "a.json record 3; b.json record 3" in query_table(path="*.json", sql=SUM).text


@pytest.mark.parametrize("states", [3, 400])
@pytest.mark.parametrize("label", ["State total", "Total of {}"])
def test_totals_that_add_up_only_some_of_their_rows_are_not_summed_unasked(write, label, states):
    draw, rows, whole = random.Random(5).randrange, [], 0
    for state in range(states):
        town, country = draw(3000, 9000), draw(500, 2000)
        rows += [("Towns reported", town - draw(9, 99)), ("Towns", town), ("Country reported", country - draw(9, 99))]
        rows += [("Country", country), (label.format(state), town + country), ("Rate", draw(200, 400))]
        whole += town + country
    path = write("t.csv", csv_of(rows))
    with pytest.raises(ToolError, match=r"Lines 6, 12, 18"):
        answer(path, SUM)
    assert answer(path, "SELECT count(*), sum(n) FROM t WHERE name ILIKE '%total%'") == [[states, whole]]


def test_a_company_called_total_may_lead_in_every_year(write):
    sales = [(4107, 1913, 1331, 2710), (4250, 1877, 1402, 2655), (4391, 1790, 1518, 2803)]
    rows = [row for year in sales for row in zip(("Total", "Shell", "Esso", "Avia"), year, strict=True)]
    assert answer(write("t.csv", csv_of(rows)), SUM) == [[sum(map(sum, sales))]]


HIRES = [
    ("Law", 17),
    ("Care", 5),
    ("Arts", 9),
    ("Trade", 61),
    ("Shops", 12),
    ("Markets", 43),
    ("Post", 6),
    ("Farms", 28),
]
HIRES += [("Travel", 37), ("Rail", 11), ("Air", 19), ("Sea", 7), ("Other", 14), ("Total", 171)]


def test_a_grand_total_tells_which_unmarked_rows_are_parents(write):
    path = write("t.csv", csv_of([(name, n, n / 171) for name, n in HIRES], "name,n,share"))
    assert answer(path, "SELECT count(*), sum(n) FROM t") == [[11, 171]]


def test_a_column_of_shares_is_no_further_proof_of_a_sum(write):
    counts = [13, 4, 6, 23, 31, 8, 17, 11, 40, 2]
    rows = [(f"item {at}", n, n / 155) for at, n in enumerate(counts)] + [("Total", 155, 1)]
    assert answer(write("t.csv", csv_of(rows, "name,n,share")), SUM) == [[155]]


def test_a_recurring_category_is_no_total_where_it_happens_to_add_up(write):
    kinds, claims = ["Fire", "Theft", "Total loss"] * 5, [31, 52, 83, 64, 27, 45, 71, 58, 39, 22, 90, 67, 48, 75, 51]
    assert answer(write("t.csv", csv_of(list(zip(kinds, claims, strict=True)))), SUM) == [[sum(claims)]]


@pytest.mark.parametrize("name", ["rowid", "RowID", "value", "above", "below", "at_row", "label", "n", "own", "file"])
@pytest.mark.parametrize("rows", [4, 2_500])
@pytest.mark.parametrize("cell", ["{}", "r{}"])
def test_no_columns_name_changes_which_rows_are_totals(write, name, rows, cell):
    amounts = [row * row % 97 + 3 for row in range(rows)]
    lines = [f"{cell.format(row + 5)},part {row},{amount}" for row, amount in enumerate(amounts)]
    path = write("a.csv", "\n".join([f"{name},item,amount", *lines, f",Total,{sum(amounts)}"]))

    def answer(sql):
        return call("query_table", {"path": path, "sql": sql}).data["rows"]

    assert answer(f'SELECT count("{name}"), count(*), sum(amount) FROM t') == [[rows, rows, sum(amounts)]]
    assert answer("SELECT sum(amount) FROM t WHERE item = 'Total'") == [[sum(amounts)]]
    assert str(answer(f'SELECT "{name}" FROM t LIMIT 1')[0][0]) == cell.format(5)


@pytest.mark.parametrize("seed", range(5))
def test_an_area_that_totals_the_others_year_by_year(write, seed):
    draw, years = random.Random(seed), (2023, 2024, 2025)
    areas = {name: [draw.randint(100, 9_000) for _ in years] for name in ("Ayr", "Bute", "Coll", "Duns", "Eigg")}
    whole = list(map(sum, zip(*areas.values(), strict=True)))

    def sum_of(named):
        rows = [[name, *each] for name, own in named.items() for each in zip(years, own, strict=True)]
        return answer(write("t.csv", csv_of(rows, "area,year,n")), f"{SUM} WHERE year = 2024")

    assert sum_of({"Scotland": whole} | areas) == sum_of(areas) == [[whole[1]]]


def test_a_subtotal_that_is_exact_to_many_digits_need_not_look_like_the_others(write):
    draw, rows, expected = random.Random(1), [], 0
    for group, code in enumerate(["", "", "c", ""]):
        parts = [
            [f"item {group}{at}", "k", *(draw.randint(10**6, 10**8) for _ in "ab")] for at in range(2 + (not code))
        ]
        rows += [*parts, [f"Group {group}", code, *(sum(part[at] for part in parts) for at in (2, 3))]]
        expected += sum(part[2] for part in parts)
    assert answer(write("t.csv", csv_of(rows, "name,code,n,m")), SUM) == [[expected]]


def test_a_block_under_a_heading_may_total_the_other_blocks(write):
    draw, years = random.Random(2), ("2023-24", "2024-25", "2025-26")
    blocks = {name: [draw.randint(100, 9_000) for _ in years] for name in ("MINING", "FARMING", "RETAIL", "BUILDING")}
    whole = list(map(sum, zip(*blocks.values(), strict=True)))
    rows = [
        row
        for name, own in (blocks | {"COUNTRY": whole}).items()
        for row in [(name, ""), *zip(years, own, strict=True)]
    ]
    assert answer(write("t.csv", csv_of(rows)), f"{SUM} WHERE name = '2024-25'") == [[whole[1]]]


def test_a_bank_statement_s_balances_are_not_summed_unasked(write):
    entries = [
        ("Opening balance", 103.04),
        ("Shop", 15.31),
        ("Wages", 286.63),
        ("Turnover", 15.31),
        ("Closing balance", 374.36),
    ]
    path = write("t.csv", csv_of([("LT35", "x", "y", *each) for each in entries], "account,kind,payee,details,n"))
    with pytest.raises(ToolError, match="Opening balance"):
        answer(path, SUM)
    assert answer(path, f"{SUM} WHERE details IN ('Shop', 'Wages')") == [[301.94]]
