"""The header of a typeset table of figures, such as a financial statement, whose markup names none."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from tiny_context.formats.office.figures import CURRENCY, holds_figures, is_figure
from tiny_context.formats.office.table_cells import Table, TableCell
from tiny_context.model.grid import Grid
from tiny_context.model.locator import CellRange, Locator

_MOST_HEADER_ROWS = 8
_UNITS = re.compile(r"(?i)\(.*\)|.*\b(?:thousands|millions|billions)\b.*")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_PLAIN_NUMBER = re.compile(r"[-+−(]?\.?\d[\d.,]*\)?")

Row = list[TableCell]
"""The cells that hold something."""


@dataclass
class Statement(Table):
    head: list[Row] = field(default_factory=list)
    """The rows that name its columns, some of which may belong to an earlier part of the same table."""
    body: list[Row] = field(default_factory=list)

    @cached_property
    def header(self) -> range:
        return range(self.cells[0].row, self.body[0][0].row)

    def grid(self, number: int, locator: Locator) -> Grid:
        rows = [*self.head, *self.body]
        width = max(cell.column + cell.width for row in rows for cell in row)
        grid = Grid(name=str(number), rows=[[None] * width for _ in rows], locator=locator, header_rows=len(self.head))
        numbers = [row[0].row for row in rows]
        percentages = self._percentage_columns()
        for at, row in enumerate(rows):
            is_head = at < len(self.head)
            # Words across the figures, such as `(per share)`, label the rows below.
            is_label = not is_head and len(row) == 1 and (row[0].width > 1 or _UNITS.fullmatch(row[0].value))
            for cell in row:
                lacks_sign = not is_head and cell.column in percentages and _PLAIN_NUMBER.fullmatch(cell.value)
                column = 0 if is_label and not is_figure(cell.value) else cell.column
                grid.rows[at][column] = f"{cell.value}%" if lacks_sign else cell.value or None
                # Even a lone header cell's extent is given, lest it be taken to head the blank beside it too.
                if is_head or cell.height > 1:
                    height = sum(cell.row <= each < cell.row + cell.height for each in numbers[at : at + cell.height])
                    grid.merges.append(CellRange(at + 1, column + 1, at + height, column + cell.width))
        return grid

    def _percentage_columns(self) -> set[int]:
        """Those headed as such, in which accountants print the sign only on the first row and on totals."""
        named = {
            column
            for row in self.head
            for cell in row
            if re.search(r"(?i)%|percent|\brate\b", cell.value)
            for column in range(cell.column, cell.column + cell.width)
        }
        figures = [cell for row in self.body for cell in row if cell.column in named and is_figure(cell.value)]
        first = {cell.column: cell.value for cell in reversed(figures) if any(map(str.isdigit, cell.value))}
        amounts = {cell.column for cell in figures if re.search(CURRENCY, cell.value)}
        return {column for column, value in first.items() if "%" in value} - amounts


def statements_in(cells: list[TableCell], stressed: set[int]) -> tuple[list[Row], list[Statement]]:
    """The title rows, and a table for each header. `stressed` are the rows set wholly in bold or underlined."""
    rows = [list(row) for _, row in groupby(cells, key=lambda cell: cell.row)]
    start = next(at for at, row in enumerate(rows) if not _is_label(row))
    titles, rows = rows[:start], rows[start:]
    statements: list[Statement] = []
    while rows:
        size = _header_size(rows, stressed)
        head = rows[:size]
        end = _next_header(rows, size)
        if statements and not any(map(_names_columns, head)):
            head = [row for row in statements[0].head if len(_headings(row)) > 1] + head
        statements.append(Statement([cell for row in rows[:end] for cell in row], head=head, body=rows[size:end]))
        rows = rows[end:]
    return titles, statements


def has_figures(row: Row) -> bool:
    return holds_figures([cell.value for cell in row])


def _is_label(row: Row) -> bool:
    return len(row) == 1 and row[0].column == 0


def _stub(row: Row) -> str:
    return row[0].value if row[0].column == 0 else ""


def _headings(row: Row) -> Row:
    return [cell for cell in row if cell.column]


def _names_columns(row: Row) -> bool:
    return not _is_label(row) and all(cell.width == 1 for cell in _headings(row))


def _header_size(rows: list[Row], stressed: set[int]) -> int:
    size, is_named = 0, False
    for at, row in enumerate(rows[: min(_MOST_HEADER_ROWS, len(rows) - 1)]):
        stub = _stub(row)
        if _is_label(row):
            if is_named and not _UNITS.fullmatch(stub):
                break
            continue
        # A stray number in the corner, often printed in white, makes no data of the words beside it.
        is_corner = not size and is_figure(stub) and any(cell.width > 1 for cell in _headings(row))
        if has_figures(_headings(row) if is_corner else row):
            # Figures such as `-10% | +10%` may head columns, but then they have no label, and the rows below do.
            if stub or is_named or not _stub(rows[at + 1]) or any(re.search(CURRENCY, cell.value) for cell in row):
                break
        elif is_named and stub and row[0].row not in stressed and not _UNITS.fullmatch(stub):
            # Once the columns have names, a plain labelled row is data, unless it ends a header that wraps.
            wraps = not any(map(_stub, rows[:size])) and rows[size - 1][0].row not in stressed
            if not wraps:
                break
        size, is_named = at + 1, is_named or _names_columns(row)
    return size


def _next_header(rows: list[Row], size: int) -> int:
    """Where the table starts again, as for an earlier year, whose figures must not stand under the first header."""
    names = {cell.value for row in rows[:size] for cell in _headings(row)}
    stubs = {"", *map(_stub, rows[:size])}
    last = max((at for at, row in enumerate(rows) if has_figures(row)), default=0)
    columns: set[int] = set()
    for at in range(size, last):
        row, headings = rows[at], _headings(rows[at])
        if has_figures(row):
            columns.update(cell.column for cell in headings if is_figure(cell.value))
        elif columns and any(columns & set(range(cell.column, cell.column + cell.width)) for cell in headings):
            words = [cell.value for cell in headings]
            is_new = len(words) > 1 or _YEAR.search(words[0]) or not _UNITS.fullmatch(words[0])
            is_bare = _stub(row) in stubs or _UNITS.fullmatch(_stub(row))
            if len(names.intersection(words)) > len(words) / 2 or (is_bare and is_new):
                return at
    return len(rows)
