"""What is asked of a source, and what is known about the table that came of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tiny_context.database import identifier
from tiny_context.model.notes import Code, Note, notes_from
from tiny_context.reply.phrases import count, number_ranges

NUMBER_TYPES = ("DECIMAL", "DOUBLE", "FLOAT", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "UBIGINT")
ROW = identifier("\nrow")
"""A row's number from 0, under a name that no column can have."""
_MOST_FILES_NAMED = 4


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


class Part(NamedTuple):
    """One file of a stack."""

    start: int
    """The index of its first row."""
    name: str
    row_unit: str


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
    possible_totals: list[int] = field(default_factory=list)
    """The indexes of the rows that may or may not be totals. They are among the stored rows."""
    doubt: str = ""
    """Which rows those are, for a refusal."""
    is_statement: bool = False
    """An income statement, in which a line that others add up to is as much a figure as they are."""
    is_typeset: bool = False
    """It was laid out to be read whole, so a plain listing shows its totals."""
    is_large: bool = False
    """It may be stored in several pieces, for several threads to take."""
    row_unit: str = "row"
    """What `source_number` counts: `line`, `row` or `record`."""
    row_runs: list[tuple[int, int]] = field(default_factory=list)
    """(index, number in the file) wherever the numbers stop running on by one. Empty if they are not known."""
    parts: list[Part] = field(default_factory=list)
    stored: str = ""
    """The SQL name of the table behind the view. Its rows are in file order."""
    stored_totals: str = ""
    """That of its proven and possible totals, if it has any: the index `n` among all rows, and text as c0, c1…."""

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Table":
        records: dict[str, Any] = {"columns": Column, "caveats": Caveat, "totals": TotalsRow, "parts": Part}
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

    def place_of(self, *indexes: int) -> str:
        """Where some rows are in their files: `lines 4, 9`, or `a.csv line 4; b.csv line 7`."""
        parts = self.parts or [Part(0, "", self.row_unit if self.row_runs else "data row")]
        numbers: dict[Part, list[int]] = {}
        for index in sorted(indexes):
            part = parts[bisect_right(parts, index, key=lambda each: each.start) - 1]
            numbers.setdefault(part, []).append(self.source_number(index) or index + 1)
        places = [
            f"{part.name} {part.row_unit}{'s' if len(own) > 1 else ''} {number_ranges(own, 6)}".lstrip()
            for part, own in numbers.items()
        ]
        rest = [f"and {count(len(places) - _MOST_FILES_NAMED, 'more file')}"] if len(places) > _MOST_FILES_NAMED else []
        return "; ".join([*places[:_MOST_FILES_NAMED], *rest])

    def add_part(self, name: str, start: int, own: "Table") -> None:
        """Number the rows from `start` on as in the file that they come from."""
        self.parts.append(Part(start, name, own.row_unit if own.row_runs else "data row"))
        self.row_runs += [(start + index, number) for index, number in own.row_runs or [(0, 1)]]

    def drop_rows(self, indexes: Collection[int]) -> None:
        dropped = sorted(indexes)
        starts = {start for start, _ in self.row_runs}.union(index + 1 for index in dropped).difference(dropped)
        numbers = {start: number for start in sorted(starts) if (number := self.source_number(start))}
        self.row_runs = [(start - bisect_left(dropped, start), number) for start, number in numbers.items()]
        self.parts = [part._replace(start=part.start - bisect_left(dropped, part.start)) for part in self.parts]
        self.row_count -= len(dropped)


def with_row_numbers(stored: str, columns: Iterable[str]) -> str:
    """A stored table with `ROW` beside its columns. One that is itself named rowid would hide DuckDB's."""
    names = list(columns)
    at = next((at for at, name in enumerate(names) if name.lower() == "rowid"), None)
    if at is None:
        return f"(SELECT *, rowid AS {ROW} FROM {stored})"
    aside = identifier("\nown")
    aliases = ", ".join([*map(identifier, names[:at]), aside])
    return f"(SELECT * RENAME ({aside} AS {identifier(names[at])}), rowid AS {ROW} FROM {stored} AS named({aliases}))"


def is_among(indexes: Iterable[int], column: str = "n") -> str:
    """SQL for whether a row has one of these indexes."""
    return f"({column} IN (SELECT unnest(string_split('{','.join(map(str, indexes)) or -1}', ',')::BIGINT[])))"
