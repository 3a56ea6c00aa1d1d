"""A cell's formula, as it reads in each of the cells that it was filled into."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from tiny_context.model.grid import Aggregate
from tiny_context.model.locator import CellRange, column_letters, column_number

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

STRING = r'"(?:[^"]|"")*+"'
QUOTED_NAME = r"'(?:[^']|'')*+'"
BRACKETS = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\])*+\]"
"""The columns of a table, or the number of another workbook."""
_COLUMN, _ROW = r"\$?(?i:[A-W]?[A-Z]{1,2}|X[A-E][A-Z]|XF[A-D])", r"\$?[1-9][0-9]{0,6}"
CELLS = rf"(?:{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w(!\[.])"

_CELLS_OUTSIDE_QUOTES = re.compile(rf"{STRING}|{QUOTED_NAME}|{BRACKETS}|(?<![\w.$])({CELLS})")
_COORDINATE = re.compile(r"\$[A-Za-z]+|\$[0-9]+|([A-Za-z]+)|([0-9]+)")
_SAVED_PREFIX = re.compile(rf"({STRING})|_xl(?:fn|ws|pm|udf|nm)\.")
_CELL = re.compile(r"(?<![\w.])\$?([A-Z]{1,3})\$?([0-9]{1,7})(?![\w(])")
_SUM = re.compile(
    r"\+?(?:ROUND\()?(?:(?:SUM\(|SUBTOTAL\((?:10)?9,|AGGREGATE\(9,[0-7],)?@(?:[:,+]@)*\)?\+?)+(?:,[0-9]\))?"
)
_SUMMARY = re.compile(
    r"(?:ROUND\()?(?:(?:AVERAGE|MEDIAN|MIN|MAX|COUNTA?|STDEV\S{0,2})\(|SUBTOTAL\([0-9]+,)@:@\)(?:,[0-9]\))?"
)

_letters = lru_cache(maxsize=LAST_COLUMN)(column_letters)

Pattern = tuple[str | tuple[bool, int], ...]
"""A formula's text, with each relative coordinate as whether it is a column, and its distance from the cell."""


class Formula(NamedTuple):
    text: str
    """Without its `=`."""
    row: int
    column: int
    """Of the cell that the text was written for. Cells that are filled from that one share it."""
    is_array: bool = False
    """It is one formula for all its cells, so it reads the same in each."""

    @property
    def pattern(self) -> Pattern:
        """Equal for formulas that were filled from one another."""
        return (
            (self.at(self.row, self.column), (False, self.row), (True, self.column))
            if self.is_array
            else _pattern(self)
        )

    def at(self, row: int, column: int) -> str:
        """As it reads in a cell."""
        if self.is_array:
            return f"{{={_as_typed(self.text)}}}"
        if (row, column) == (self.row, self.column):
            return "=" + _as_typed(self.text)
        return "=" + _filled(_pattern(self), row, column)


class DefinedName(NamedTuple):
    """A name for cells or for a formula, a table's name, or the number that stands for another workbook."""

    name: str
    text: str
    """What it stands for, without `=`, as it reads in A1."""
    scope: str = ""
    """The sheet within which it holds. Empty for the whole workbook."""
    hidden: bool = False
    columns: tuple[str, ...] = ()
    """Of a table, as are the two counts."""
    header_rows: int = 0
    total_rows: int = 0

    @property
    def is_workbook(self) -> bool:
        return self.name.startswith("[")

    @property
    def full_name(self) -> str:
        return f"{sheet_prefix(self.scope)}{self.name}" if self.scope else self.name

    @property
    def meaning(self) -> str:
        return self.text if self.is_workbook else Formula(self.text, 1, 1).at(1, 1)[1:]


def sheet_prefix(*sheets: str, workbook: str = "") -> str:
    """`Sheet1!`, `'Q1 2025'!`, or for a first and a last sheet, `Jan:Dec!`."""
    is_plain = all(re.fullmatch(r"[^\W\d]\w*", name) and not re.fullmatch(CELLS, name) for name in sheets)
    text = workbook + ":".join(sheets)
    return f"{text}!" if is_plain and re.fullmatch(r"(\[\d+\])?", workbook) else "'{}'!".format(text.replace("'", "''"))


def range_name(cells: CellRange) -> str:
    first, _, last = str(cells).partition(":")
    return first if first == last else str(cells)


def _as_typed(text: str) -> str:
    return _SAVED_PREFIX.sub(lambda match: match[1] or "", text) if "_xl" in text else text


@lru_cache(maxsize=4096)
def _pattern(formula: Formula) -> Pattern:
    parts: list[str | tuple[bool, int]] = []
    text, done = _as_typed(formula.text), 0
    for cells in _CELLS_OUTSIDE_QUOTES.finditer(text):
        for match in _COORDINATE.finditer(text, *cells.span()) if cells[1] else ():
            if match[1]:
                parts += text[done : match.start()], (True, column_number(match[1].upper()) - formula.column)
            elif match[2]:
                parts += text[done : match.start()], (False, int(match[2]) - formula.row)
            else:
                continue
            done = match.end()
    return (*parts, text[done:])


def _filled(pattern: Pattern, row: int, column: int) -> str:
    """A reference that is moved off one edge of the sheet comes back at the other."""
    texts = []
    for part in pattern:
        if isinstance(part, str):
            texts.append(part)
        elif part[0]:
            texts.append(_letters((column + part[1] - 1) % LAST_COLUMN + 1))
        else:
            texts.append(str((row + part[1] - 1) % LAST_ROW + 1))
    return "".join(texts)


def patterns_of(formulas: Mapping[tuple[int, int], Formula]) -> dict[tuple[int, int], Pattern]:
    """Most formulas repeat a neighbour's, and trying that is far quicker than parsing."""
    patterns: dict[tuple[int, int], Pattern] = {}
    for (row, column), formula in formulas.items():
        is_own = formula[1:] == (row, column, False)
        for pattern in (patterns.get((row - 1, column)), patterns.get((row, column - 1))) if is_own else ():
            if pattern and _filled(pattern, row, column) == formula.text:
                break
        else:
            pattern = formula.pattern
        patterns[row, column] = pattern
    return patterns


def aggregates_in(formulas: Mapping[tuple[int, int], Formula]) -> list[Aggregate]:
    """The cells that add up, or otherwise sum up, cells of their own column."""
    found = []
    for (row, column), formula in formulas.items():
        # Most formulas work along a row, which shows in the first reference.
        first = _CELL.search(formula.text)
        if not first or (first[0][0] != "$" and column_number(first[1]) != formula.column):
            continue
        text = formula.at(row, column).strip("{=}").replace(" ", "")
        shape, cells = _CELL.sub("@", text), _CELL.findall(text)
        is_sum = _SUM.fullmatch(shape) is not None and shape.lstrip("+") != "@"
        if (is_sum or _SUMMARY.fullmatch(shape)) and {letters for letters, _ in cells} == {column_letters(column)}:
            rows = [int(number) for _, number in cells]
            found.append(Aggregate(row, column, min(rows), max(rows), is_sum))
    return found
