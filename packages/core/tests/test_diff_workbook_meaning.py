"""Workbooks with the same stored values can still say different things."""

import pytest
import xlsxwriter
from workbook_files import Sheet, Styled, workbook_bytes

from tiny_context import diff_files

DOLLARS = Styled(100, '"$"#,##0', "$100")


@pytest.fixture(params=["xlsx", "xlsb", "xls", "ods"])
def prices(request, write):
    def save(name, price, first=()):
        rows = [["Item", "Price"], *first, *([item, price] for item in ("pen", "ink", "pad"))]
        return write(f"{name}.{request.param}", workbook_bytes(request.param, [Sheet("S", rows)]))

    return save


@pytest.mark.parametrize("price", [Styled(100, "[$€-407]#,##0", "€100"), Styled(100, '0" kg"', "100 kg"), 100])
def test_another_currency_is_one_change_for_its_block(prices, price):
    reply = diff_files(a=prices("a", DOLLARS), b=prices("b", price))
    assert (reply.data["identical"], reply.data["total"]) == (False, 1)
    assert f"currency or unit: $100 → {getattr(price, 'ods_text', price)}" in reply.text
    assert "range B2:B4" in reply.text


def test_other_formatting_and_moved_rows_change_no_currency(prices):
    assert diff_files(a=prices("a", DOLLARS), b=prices("b", Styled(100, "$ 0.00", "$ 100.00"))).data["identical"]
    inserted = prices("c", DOLLARS, [["cap", Styled(5, '"£"0', "£5")]])
    assert diff_files(a=prices("a", DOLLARS), b=inserted).data["total"] == 1


def test_a_currency_is_not_compared_with_a_plain_table(prices, write):
    reply = diff_files(a=prices("a", DOLLARS), b=write("b.csv", "Item,Price\npen,100\nink,100\npad,100\n"))
    assert not reply.data["identical"]
    assert reply.data["details"]["not_compared"] == ["currencies and units in number formats"]


@pytest.mark.parametrize(
    ("name", "meaning"), [("Rate", "=S!$B$2"), ("Rate", "=0.2"), ("Tax", "=S!$B$1"), ("S!Rate", "=S!$B$1")]
)
def test_a_changed_name_is_a_difference(write, name, meaning):
    for path, defined in (("a.xlsx", ("Rate", "=S!$B$1")), ("b.xlsx", (name, meaning))):
        with xlsxwriter.Workbook(path) as book:
            book.add_worksheet("S").write_column("B1", [1, 2])
            book.define_name(*defined)
    reply = diff_files(a="a.xlsx", b="b.xlsx")
    assert not reply.data["identical"]
    assert f"Defined names differ, only in a: Rate = S!$B$1 · only in b: {name} = {meaning[1:]}" in reply.text
