"""The cells and the names that a formula refers to."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tiny_context.model.locator import CellRange, split_sheet
from tiny_context.tables.cells.formulas import (
    BRACKETS,
    CELLS,
    LAST_COLUMN,
    LAST_ROW,
    QUOTED_NAME,
    STRING,
    DefinedName,
    Formula,
)

_NAME = r"(?:[^\W\d]|\\)[\w.?\\]*+"
_SHEET = rf"(?:{QUOTED_NAME}|(?:\[\d+\])?(?:[\w.]++:(?<![0-9]:))?[\w.]++|\[\d+\])!"
_REFERENCE = re.compile(
    rf"{STRING}|#REF!(?:{CELLS})?|#[A-Z/0]+[!?]?|(?<![\w.$])(?P<sheet>{_SHEET})?"
    rf"(?:(?P<cells>{CELLS})|(?P<name>{_NAME})(?![(!])(?P<columns>{BRACKETS})?|(?P<own_columns>{BRACKETS})(?!!))"
    rf"|{QUOTED_NAME}"
)
_COLUMN = re.compile(r"\[((?:'.|[^\[\]'])*)\]")


class Area(NamedTuple):
    sheet: str
    cells: CellRange


class Elsewhere(NamedTuple):
    """A reference that leads out of the workbook, or to nothing that it defines."""

    text: str


Reference = Area | DefinedName | Elsewhere


class Resolver:
    def __init__(self, sheets: Sequence[str], names: Sequence[DefinedName]) -> None:
        self._sheets = list(sheets)
        self._numbers = {name.casefold(): number for number, name in enumerate(sheets)}
        self._names = {(each.scope.casefold(), each.name.casefold()): each for each in names}

    def name(self, name: str, sheet: str = "") -> DefinedName | None:
        """A sheet's own name comes before the workbook's."""
        return self._names.get((sheet.casefold(), name.casefold())) or self._names.get(("", name.casefold()))

    def area_of(self, name: DefinedName) -> Area | None:
        """For a name that stands for one fixed block of cells."""
        is_fixed = len(Formula(name.text, 1, 1).pattern) == 1
        if is_fixed and (match := _REFERENCE.fullmatch(name.text)) and match["cells"]:
            found = list(self.references(name.text, name.scope, 1, 1))
            return found[0] if len(found) == 1 and isinstance(found[0], Area) else None
        return None

    def references(self, text: str, sheet: str, row: int, column: int) -> Iterator[Reference]:
        """Of a formula as it reads in a cell. What a name stands for is left to the caller."""
        previous: tuple[int, Area] | None = None
        for match in _REFERENCE.finditer(text):
            for found in self._resolved(match, sheet, row, column) if match.lastgroup else ():
                if isinstance(found, Area):
                    if previous and text[previous[0] : match.start()] == ":" and previous[1].sheet == found.sheet:
                        found = Area(found.sheet, spanning(previous[1].cells, found.cells))
                    previous = match.end(), found
                yield found

    def _resolved(self, match: re.Match[str], sheet: str, row: int, column: int) -> Iterator[Reference]:
        given = split_sheet(match["sheet"])[0].removeprefix("[0]") if match["sheet"] else sheet
        ends = [self._numbers.get(name.casefold(), -1) for name in (given or sheet).split(":")]
        if -1 in ends:
            yield Elsewhere(match[0])
            if (mark := re.match(r"\[\d+\]", given)) and (workbook := self.name(mark[0])):
                yield workbook
        elif match["cells"]:
            yield from (Area(name, _closed(match["cells"])) for name in self._sheets[min(ends) : max(ends) + 1])
        elif match["own_columns"]:
            tables = (each for each in self._names.values() if each.columns and self._holds(each, sheet, row, column))
            yield self._table_part(next(tables, None), match["own_columns"], row) or Elsewhere(match[0])
        else:
            name = self.name(match["name"], given)
            if match["columns"] or (name and name.columns):
                yield self._table_part(name, match["columns"] or "[]", row) or Elsewhere(match[0])
            elif name:
                yield name

    def _holds(self, table: DefinedName, sheet: str, row: int, column: int) -> bool:
        area = self.area_of(table)
        return bool(
            area and area.sheet == sheet and spanning(area.cells, CellRange(row, column, row, column)) == area.cells
        )

    def _table_part(self, table: DefinedName | None, brackets: str, row: int) -> Area | None:
        """A structured reference, such as `Sales[[#This Row],[Qty]]`."""
        if not table or not (area := self.area_of(table)):
            return None
        top, left, bottom, right = area.cells
        first, last = top + table.header_rows, (bottom or top) - table.total_rows
        parts = {"#all": (top, bottom or top), "#data": (first, last), "#this row": (row, row)}
        parts |= {"#headers": (top, first - 1)} if table.header_rows else {}
        parts |= {"#totals": (last + 1, bottom or top)} if table.total_rows else {}
        items = [each.casefold() for each in _COLUMN.findall(brackets.replace("[@", "[#This Row],[", 1)) if each]
        numbers = {name.casefold(): number for number, name in enumerate(table.columns, left)}
        try:
            rows = [edge for each in items if each[0] == "#" for edge in parts[each]] or [first, last]
            columns = [numbers[re.sub("'(.)", r"\1", each)] for each in items if each[0] != "#"] or [
                left,
                right or left,
            ]
        except KeyError:
            return None
        return Area(area.sheet, CellRange(min(rows), min(columns), max(rows), max(columns)))


def _closed(cells: str) -> CellRange:
    text = cells.replace("$", "")
    if text[0].isdigit():
        first, last = sorted(map(int, text.split(":")))
        return CellRange(first, 1, last, LAST_COLUMN)
    found = CellRange.parse(text)
    return found._replace(bottom=found.bottom or LAST_ROW)


def spanning(one: CellRange, other: CellRange) -> CellRange:
    bottom, right = max(one.bottom or 0, other.bottom or 0), max(one.right or 0, other.right or 0)
    return CellRange(min(one.top, other.top), min(one.left, other.left), bottom, right)
