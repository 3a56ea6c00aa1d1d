"""A table's cells and merges, as rows of text and as a Grid."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from tiny_context.formats.office.figures import is_record
from tiny_context.formats.office.wording import names_something
from tiny_context.model.document import CELL_SEPARATOR
from tiny_context.model.grid import Cell, Grid
from tiny_context.model.locator import CellRange, Locator
from tiny_context.reply.phrases import clip

_LABEL_CHARACTERS = 80
"""Merged text up to this long is a label, to be repeated wherever it applies."""
_NOWHERE = -1
"""The row and column of a blank or a repeat, which is no cell of the table's own."""


@dataclass(slots=True)
class TableCell:
    """Rows and columns count from zero."""

    row: int
    column: int
    text: str
    """On one line."""
    value: str
    """For queries: without note marks and link targets."""
    height: int = 1
    width: int = 1


@dataclass
class Table:
    cells: list[TableCell] = field(default_factory=list)
    """In reading order. A merged cell appears once."""
    repeated_rows: int = 0
    """How many at the top are set to repeat on each page."""
    footer_rows: set[int] = field(default_factory=set)

    @classmethod
    def of_rows(cls, rows: Iterable[list[str]]) -> "Table":
        return cls([TableCell(y, x, text, text) for y, row in enumerate(rows) for x, text in enumerate(row)])

    @cached_property
    def _placed(self) -> list[tuple[TableCell, range]]:
        """The cells that hold something, each with the columns that it covers."""
        filled = [cell for cell in self.cells if cell.text]
        edges = _column_edges(filled)
        starts = [bisect_right(edges, cell.column) - 1 for cell in filled]
        placed = []
        for index, cell in enumerate(filled):
            end = bisect_left(edges, cell.column + cell.width)
            if index + 1 < len(filled) and filled[index + 1].row == cell.row:
                end = min(end, starts[index + 1])
            placed.append((cell, range(starts[index], end)))
        return placed

    @cached_property
    def rows(self) -> dict[int, list[TableCell]]:
        """The rows that hold something, with each merged label in every row and column that it covers."""
        placed = self._placed
        in_row = Counter(cell.row for cell, _ in placed)
        in_column = Counter(columns.start for _, columns in placed)
        rows: dict[int, dict[int, TableCell]] = {number: {} for number in in_row}
        # In a form, cells span columns only to be wide, and nothing lines up from row to row.
        is_form = sum(len(columns) > 1 for _, columns in placed) > max(len(placed) / 2, 2)
        for cell, columns in placed:
            rows[cell.row][columns.start] = cell
            if cell.height == 1 and len(columns) == 1:
                continue
            label = clip(cell.text, _LABEL_CHARACTERS)
            repeat = TableCell(_NOWHERE, _NOWHERE, label, label)
            is_label = label == cell.text and names_something(label) and in_row[cell.row] > 1
            spreads = is_label and not is_form and (cell.row == placed[0][0].row or in_column[columns[-1]] > 1)
            for row in filter(rows.__contains__, range(cell.row, cell.row + cell.height)):
                for column in columns if spreads else columns[:1]:
                    rows[row].setdefault(column, repeat)
        blank = TableCell(_NOWHERE, _NOWHERE, "", "")
        return {
            number: [row.get(column, blank) for column in (sorted(row) if is_form else range(max(row) + 1))]
            for number, row in rows.items()
        }

    @cached_property
    def header(self) -> range:
        """The rows that name the columns. Any above them hold a single cell: the table's title."""
        first = next((number for number, row in self.rows.items() if len(row) > 1), None)
        if first is None:
            return range(max(self.rows, default=0) + 1, 0)
        if first >= self.repeated_rows and is_record([cell.value for cell in self.rows[first]]):
            return range(first, first)
        has_groups = any(cell.row == _NOWHERE and cell.text for cell in self.rows[first])
        end = max(first + 1 + has_groups, self.repeated_rows)
        return range(first, end if end <= max(self.rows) else first)

    def lines(self) -> dict[int, str]:
        return {number: row_line(row) for number, row in self.rows.items()}

    def grid(self, number: int, locator: Locator) -> Grid:
        placed = self._placed
        width = max((columns.stop for _, columns in placed), default=0)
        height = max((cell.row + cell.height for cell, _ in placed), default=0)
        rows: list[list[Cell]] = [[None] * width for _ in range(height)]
        merges = []
        for cell, columns in placed:
            rows[cell.row][columns.start] = cell.value or None
            if cell.height > 1 or len(columns) > 1:
                merges.append(CellRange(cell.row + 1, columns.start + 1, cell.row + cell.height, columns.stop))
        footer = {row + 1 for row in self.footer_rows}
        return Grid(name=str(number), rows=rows, merges=merges, footer_rows=footer, locator=locator)


def _column_edges(cells: list[TableCell]) -> list[int]:
    """Where the columns that a reader sees begin. Word's grid has one for every edge in any row, however slight."""
    starting: dict[int, list[TableCell]] = defaultdict(list)
    for cell in cells:
        starting[cell.column].append(cell)
    edges: list[int] = []
    rows: set[int] = set()
    reach = 0
    for column, group in sorted(starting.items()):
        group_rows = {cell.row + below for cell in group for below in range(cell.height)}
        # Cells that begin inside the column before, with none of its own beside them, are only indented.
        if column >= reach or rows & group_rows:
            edges.append(column)
            rows, reach = set(), 0
        rows |= group_rows
        usual_width = Counter(cell.width for cell in group).most_common(1)[0][0]
        reach = max(reach, column + usual_width)
    return edges


def row_line(cells: list[TableCell]) -> str:
    return CELL_SEPARATOR.join(cell.text for cell in cells).strip()
