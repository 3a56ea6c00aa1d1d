"""What is asked of a source, and what is known about the table that came of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tiny_context.model.notes import Code, Note, notes_from

NUMBER_TYPES = ("DECIMAL", "DOUBLE", "FLOAT", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "UBIGINT")


class Choice(NamedTuple):
    """Which table of a file, and how to read it. None leaves it to detection."""

    sheet: str | None = None
    range: str | None = None
    header_rows: int | None = None
    date_order: str | None = None
    decimal: str | None = None
    all_rows: bool | None = None

    @property
    def conventions(self) -> frozenset[str]:
        """As in `Style.given`."""
        return frozenset(filter(None, [self.date_order, self.decimal]))


class Column(NamedTuple):
    name: str
    type: str


class Caveat(NamedTuple):
    """A column that is stored as written, and whose text must not be sorted or compared. See `Reading`."""

    column: str
    reason: str
    meanings: dict[str, str]
    argument: str = ""


class TotalsRow(NamedTuple):
    place: str
    cells: dict[str, str]
    """By column, those that hold something."""


@dataclass(kw_only=True)
class Table:
    """It is cached, so it holds no worded call."""

    columns: list[Column] = field(default_factory=list)
    row_count: int = 0
    raw_tokens: int = 0
    place: str = ""
    """Where it lies in its file, such as `sheet "Q1" A4:F90`."""
    notes: list[Note] = field(default_factory=list)
    """What was left out or repaired."""
    column_notes: list[Note] = field(default_factory=list)
    """What matters only to someone who uses a column, which is the note's place."""
    caveats: list[Caveat] = field(default_factory=list)
    utc_columns: list[str] = field(default_factory=list)
    """Timestamps that are known to be in UTC."""
    totals: list[TotalsRow] = field(default_factory=list)
    """The first of the totals rows that were left out."""
    possible_totals: dict[str, int] = field(default_factory=dict)
    """By a description, the index of each row that may or may not be a total. They are among the stored rows."""
    is_statement: bool = False
    """Its totals are lines to be read like the others, so a plain listing keeps them."""
    row_unit: str = "row"
    """What `source_number` counts: `line`, `row` or `record`."""
    row_runs: list[tuple[int, int]] = field(default_factory=list)
    """(index, number in the file) wherever the numbers stop running on by one. Empty if they are not known."""
    stored: str = ""
    """The SQL name of the table behind the view. Its rows are in file order."""

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Table":
        records: dict[str, Any] = {"columns": Column, "caveats": Caveat, "totals": TotalsRow}
        typed: dict[str, Any] = {name: [record(*item) for item in data[name]] for name, record in records.items()}
        typed |= {name: notes_from(data[name]) for name in ("notes", "column_notes")}
        return cls(**data | typed)

    @property
    def notes_by_column(self) -> list[Note]:
        """`column_notes`, after the reason for each column that a query may be refused over."""
        refusals = [each for each in self.caveats if each.argument or not each.meanings]
        said = [
            Note(Code.COLUMN, f"{reason} {argument} settles it." if argument else reason, column)
            for column, reason, _, argument in refusals
        ]
        return [*said, *self.column_notes]

    def source_number(self, index: int) -> int | None:
        """The line or sheet row that a row came from."""
        if not self.row_runs:
            return None
        start, number = self.row_runs[bisect_right(self.row_runs, index, key=lambda run: run[0]) - 1]
        return number + index - start

    def index_of(self, number: int) -> int | None:
        """The reverse of `source_number`. None if that line or sheet row is not in the table."""
        if not self.row_runs:
            return None
        start, first = self.row_runs[max(bisect_right(self.row_runs, number, key=lambda run: run[1]) - 1, 0)]
        index = start + number - first
        return index if 0 <= index < self.row_count and self.source_number(index) == number else None

    def place_of(self, index: int) -> str:
        number = self.source_number(index)
        return f"{self.row_unit} {number}" if number else f"data row {index + 1}"

    def drop_rows(self, indexes: Collection[int]) -> None:
        dropped = sorted(indexes)
        starts = {start for start, _ in self.row_runs}.union(index + 1 for index in dropped).difference(dropped)
        numbers = {start: number for start in sorted(starts) if (number := self.source_number(start))}
        self.row_runs = [(start - bisect_left(dropped, start), number) for start, number in numbers.items()]
        self.row_count -= len(dropped)
