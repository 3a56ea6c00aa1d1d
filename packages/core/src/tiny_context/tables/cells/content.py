"""What the reader of each workbook format yields, before it becomes a Grid or a Document."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from tiny_context.model.document import picture_line
from tiny_context.model.grid import Cell, Grid
from tiny_context.model.locator import CellRange, column_letters
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, listing
from tiny_context.tables.cells.formulas import LAST_COLUMN, LAST_ROW, DefinedName, Formula, aggregates_in
from tiny_context.tables.cells.number_formats import NumberFormat, general

Position = tuple[int, int]
"""Row and column, from 1."""

_SLOT_BYTES = 8
_ROWS_SAMPLED = 200


class SheetInfo(NamedTuple):
    name: str
    hidden: bool = False


class Formatted(NamedTuple):
    """A value whose text and meaning depend on its number format."""

    value: float | str
    format: NumberFormat

    @property
    def text(self) -> str:
        return self.format.text(self.value)

    @property
    def stored(self) -> Cell:
        return self.format.stored(self.value)


class Displayed(NamedTuple):
    """A value that was saved together with its text."""

    stored: Cell
    text: str


Entry = str | float | bool | Formatted | Displayed


def entry(value: str | float | bool, number_format: NumberFormat | None) -> Entry:
    if number_format is None or isinstance(value, bool):
        return value
    return value if isinstance(value, str) and not number_format.changes_text else Formatted(value, number_format)


def stored_value(cell: Entry | None) -> Cell:
    return cell.stored if isinstance(cell, tuple) else cell


def shown_text(cell: Entry) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, tuple):
        return cell.text
    return str(cell).upper() if isinstance(cell, bool) else general(cell)


def cell_name(position: Position) -> str:
    return f"{column_letters(position[1])}{position[0]}"


@dataclass
class SheetContent:
    info: SheetInfo
    rows: dict[int, dict[int, Entry]] = field(default_factory=dict)
    """By row and then column, only the cells that hold something."""
    merges: list[CellRange] = field(default_factory=list)
    links: list[tuple[CellRange, str]] = field(default_factory=list)
    remarks: dict[Position, list[str]] = field(default_factory=dict)
    """Comments, text boxes, charts and pictures, by the cell at which each is anchored."""
    unsaved: list[Position] = field(default_factory=list)
    """Cells that hold a formula in place of the value that was never saved."""
    formulas: dict[Position, Formula] = field(default_factory=dict)
    formula_codes: dict[Position, bytes] = field(default_factory=dict)
    """Compiled formulas whose text could not be recovered. They can only be compared."""
    struck: set[Position] = field(default_factory=set)
    """Cells that are struck out whole."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    margins: list[str] = field(default_factory=list)
    """The words of its printed headers and footers."""
    unread: Counter[str] = field(default_factory=Counter)
    """What is there but was not read, counted by its noun."""

    def remark(self, position: Position, label: str, text: str) -> None:
        self.remarks.setdefault(position, []).append(f"[{label}: {text.strip()}]" if text.strip() else f"[{label}]")

    def picture(self, position: Position, description: str | None) -> None:
        self.remarks.setdefault(position, []).append(picture_line(description))

    def comment(self, position: Position, author: str, text: str, label: str = "comment") -> None:
        # Excel starts a note with its author's name.
        author = author.strip()
        text = text.strip().removeprefix(f"{author}:") if author else text
        if text.strip():
            self.remark(position, f"{label} by {author}" if author else label, text)

    def filled(self, cells: CellRange) -> Iterator[Position]:
        """The cells of a range that hold something, in reading order. Its empty part costs nothing."""
        return cells_within(self.rows, cells)

    def fill_array(self, cells: CellRange, text: str) -> None:
        """XLSX and ODS save an array formula only in its first cell."""
        formula = Formula(text, cells.top, cells.left, is_array=True)
        self.formulas.update(dict.fromkeys([cells[:2], *self.filled(cells)], formula))

    def expanded_size(self) -> int:
        """Roughly the bytes that it takes as rows, with each shared text written out and each gap filled."""
        used = sorted(set().union(*self.rows.values()))
        slots = sum(bisect_right(used, max(cells)) for cells in self.rows.values())
        texts = (cell for cells in self.rows.values() for cell in cells.values() if isinstance(cell, str))
        return _SLOT_BYTES * slots + sum(map(len, texts))

    def to_grid(self) -> Grid:
        numbers = sorted(self.rows)
        used = set().union(*self.rows.values())
        compact = max(used, default=0) > 2 * len(used) + 64
        columns = sorted(used) if compact else list(range(1, max(used, default=0) + 1))
        places = {column: index for index, column in enumerate(columns)}
        rows = []
        for number in numbers:
            cells = self.rows[number]
            rows.append([stored_value(cells.get(column)) for column in columns[: places[max(cells)] + 1]])
        return Grid(
            name=self.info.name,
            rows=rows,
            row_numbers=numbers if numbers and numbers[-1] != len(numbers) else None,
            column_numbers=columns if compact else None,
            merges=self.merges,
            hidden=self.info.hidden,
            hidden_rows=self.hidden_rows,
            struck_cells=self.struck,
            aggregates=aggregates_in(self.formulas),
            conventions=self._date_orders(numbers[:_ROWS_SAMPLED]),
            notes=unsaved_notes([cell_name(position) for position in self.unsaved]),
        )

    def _date_orders(self, rows: list[int]) -> frozenset[str]:
        cells = (cell for row in rows for cell in self.rows[row].values() if isinstance(cell, Formatted))
        return frozenset(filter(None, (cell.format.date_order for cell in cells)))


def cells_within(rows: Mapping[int, Collection[int]], cells: CellRange) -> Iterator[Position]:
    columns = range(cells.left, (cells.right or LAST_COLUMN) + 1)
    for row in _shared(range(cells.top, (cells.bottom or LAST_ROW) + 1), rows):
        yield from ((row, column) for column in _shared(columns, rows[row]))


def _shared(numbers: range, keys: Collection[int]) -> list[int]:
    if len(numbers) < len(keys):
        return [number for number in numbers if number in keys]
    return sorted(key for key in keys if key in numbers)


class Workbook(NamedTuple):
    sheets: dict[str, SheetContent]
    names: list[DefinedName]


def unsaved_notes(cells: list[str]) -> list[Note]:
    if not cells:
        return []
    return [
        Note(
            Code.UNSAVED_FORMULA,
            f"No value was saved for {count(len(cells), 'formula')} ({listing(cells, 4)}), so the formula is shown. "
            "Open and save the file in a spreadsheet program to calculate it.",
            listing(cells, 4),
        )
    ]


class Book(Protocol):
    """An open workbook."""

    sheets: list[SheetInfo]

    def defined_names(self) -> list[DefinedName]:
        """With its tables and the workbooks that it links to."""

    def read_cells(self, index: int) -> SheetContent:
        """At least a sheet's cells and merges."""

    def read_sheet(self, index: int) -> SheetContent:
        """Also what is attached to the cells."""
