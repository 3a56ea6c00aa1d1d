"""A Grid: the cells of a sheet or of a table in a document, before any header is found or column typed."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from tiny_context.model.locator import CellRange, Locator
from tiny_context.model.notes import Note
from tiny_context.model.pictures import Region

Cell = str | int | float | bool | date | datetime | time | timedelta | None
"""A stored value. Blank is None or the empty string; an error cell is its text, such as `#DIV/0!`."""


class Aggregate(NamedTuple):
    """A cell whose formula gathers other cells of its own column, which lie from row `top` to row `bottom`."""

    row: int
    column: int
    top: int
    bottom: int
    is_sum: bool
    """Else it is an average, a count or the like."""


@dataclass(kw_only=True)
class Grid:
    name: str
    """The sheet's name, or the table's number in its document."""
    rows: list[list[Cell]]
    """Rows may differ in length."""
    row_numbers: list[int] | None = None
    """The sheet row of each entry in `rows`, when they are not 1, 2, 3…. A gap stands for blank rows."""
    column_numbers: list[int] | None = None
    """Likewise for the cells of a row, so that a lone cell at XFD1048576 costs nothing."""
    merges: list[CellRange] = field(default_factory=list)
    """In sheet rows and columns. The value is in the top left cell only."""
    header_rows: int | None = None
    """Where the reader knows that this is one table with no titles or notes: how many rows name its columns."""
    hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    struck_cells: set[tuple[int, int]] = field(default_factory=set)
    """The row and column of each cell that is struck out whole."""
    footer_rows: set[int] = field(default_factory=set)
    """Those that the markup sets apart as a summary."""
    aggregates: list[Aggregate] = field(default_factory=list)
    conventions: frozenset[str] = frozenset()
    """What cell formats or the text around it prove about its dates and numbers: `dmy`, `mdy`, `.` and `,`."""
    locator: Locator | None = None
    """Where a table lies in its document, if that is known."""
    regions: list[Region] = field(default_factory=list)
    """Where it is printed, on each of its pages."""
    notes: list[Note] = field(default_factory=list)
