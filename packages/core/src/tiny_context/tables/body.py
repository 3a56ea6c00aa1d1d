"""Reading one table's rows as columns of text, keeping count of its size and of whatever was unusual."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import cast

from tiny_context.model.grid import Cell
from tiny_context.model.locator import CellRange
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import clip, count, number_ranges
from tiny_context.tables.column_names import unique_names
from tiny_context.tables.headers import used_columns
from tiny_context.tables.rows import Row, is_blank, line_of, texts_of
from tiny_context.tables.sheets import Found

_BATCH_CELLS = 100_000
_FIRST_ROWS_KEPT = 1_000


class Body:
    def __init__(self, found: Found, unit: str) -> None:
        self.found = found
        self.unit = unit
        """What a row's number counts: `line` or `row`."""
        self.rows = 0
        self.first_rows: list[Row] = []
        self.last: Row | None = None
        self.runs: list[tuple[int, int]] = []
        """(index in the table, number in the file) wherever the numbers stop running on by one."""
        self.stored_as_numbers: set[int] = set()
        self.uneven: list[int] = []
        """The first few lines with more or fewer fields than the header."""
        self._uneven_count = 0
        # A name that is merged across columns is no reason to keep the empty ones.
        named = {column for row in found.block.header for column in used_columns(row)}
        self._used = {column for column, label in enumerate(found.block.labels) if label and column in named}

    def batches(self) -> Iterator[list[Sequence[str]]]:
        """Each is a list of columns, by position in a row's cells."""
        for columns in self._cell_batches():
            yield [self._texts(position, column) for position, column in enumerate(columns)]

    def _texts(self, position: int, column: Sequence[Cell]) -> Sequence[str]:
        types: set[type] = set(map(type, column))
        if self.unit == "row" and position not in self.stored_as_numbers and _has_fraction(column, types):
            self.stored_as_numbers.add(position)
        return texts_of(column, types)

    def skim(self) -> "Body":
        """Read to the end, only to count."""
        for _ in self._cell_batches():
            pass
        return self

    def _cell_batches(self) -> Iterator[list[Sequence[Cell]]]:
        block = self.found.block
        size = max(_BATCH_CELLS // max(len(block.labels), block.head.width), 10)
        while rows := list(islice(block.body, size)):
            numbers, cells, _, _ = zip(*rows, strict=True)
            self._count(rows, numbers)
            columns: list[Sequence[Cell]] = list(zip_longest(*cells, fillvalue=""))
            self._used.update(
                at for at, each in enumerate(columns) if at not in self._used and not all(map(is_blank, each))
            )
            if self.unit == "line" and set(map(len, cells)) != {len(block.labels) or len(self.first_rows[0].cells)}:
                self._count_uneven(rows)
            yield columns

    def _count(self, rows: list[Row], numbers: Sequence[int]) -> None:
        expected = self.last.number + 1 if self.last else 0
        if numbers[0] != expected or numbers[-1] - numbers[0] != len(numbers) - 1:
            for index, number in enumerate(numbers, self.rows):
                if number != expected:
                    self.runs.append((index, number))
                expected = number + 1
        self.first_rows += rows[: _FIRST_ROWS_KEPT - len(self.first_rows)]
        self.rows, self.last = self.rows + len(rows), rows[-1]

    def _count_uneven(self, rows: list[Row]) -> None:
        block = self.found.block
        fields = len(block.labels) or len(self.first_rows[0].cells)
        named = max((at + 1 for at, label in enumerate(block.labels) if label), default=fields)
        uneven = [row.number for row in rows if len(row.cells) < named or any(row.cells[fields:])]
        self._uneven_count += len(uneven)
        self.uneven += uneven[: 5 - len(self.uneven)]

    @property
    def positions(self) -> list[int]:
        """Of the table's columns among a row's cells. A column with no name and no values is left out."""
        return sorted(self._used)

    @property
    def names(self) -> list[str]:
        labels = self.found.block.labels
        return unique_names(labels[at] if at < len(labels) else "" for at in self.positions)

    @property
    def extent(self) -> CellRange:
        """The header and the rows."""
        rows = [*self.found.block.header, *self.first_rows[:1], *filter(None, [self.last])]
        numbers, positions = self.found.column_numbers, self.positions
        return CellRange(rows[0].number, numbers[positions[0]], rows[-1].number, numbers[positions[-1]])

    @property
    def title(self) -> str:
        titles = self.found.block.titles
        return line_of(titles[-1]) if titles else ""

    def notes(self, *, header_was_given: bool) -> list[Note]:
        block, notes = self.found.block, []
        if block.titles:
            notes.append(
                Note(
                    Code.LEFT_OUT,
                    f"Left out above the table, {self._quoted(block.titles, 100)}",
                    self._place(block.titles),
                )
            )
        if not header_was_given and not block.header:
            notes.append(Note(Code.NO_HEADER, "No header row was found, so columns are numbered."))
        elif not header_was_given and len(block.header) > 1:
            notes.append(
                Note(
                    Code.HEADER,
                    f"Column names join {self._place(block.header)}; header_rows overrules that.",
                    self._place(block.header),
                )
            )
        elif not header_was_given and not block.head.columns.sorts and self.rows:
            notes.append(
                Note(
                    Code.HEADER,
                    f"Taken as the header, {self._quoted(block.header, 100)}. If it is a row, set header_rows to 0.",
                    self._place(block.header),
                )
            )
        if block.descriptions:
            text = f"Left out under the header, {self._quoted(block.descriptions, 60)}"
            notes.append(Note(Code.LEFT_OUT, text, self._place(block.descriptions)))
        if block.footnotes:
            notes.append(
                Note(
                    Code.LEFT_OUT,
                    f"Left out below the table, {self._quoted(block.footnotes, 220)}",
                    self._place(block.footnotes),
                )
            )
        left_out = [count(block.blank_rows, "blank row")] if block.blank_rows else []
        if block.repeated_headers:
            left_out.append(f"the header repeated at {self.unit} {number_ranges(block.repeated_headers, 4)}")
        if block.comments:
            left_out.append(f"comments at {self._place(block.comments)}")
        if left_out:
            notes.append(Note(Code.LEFT_OUT, f"Left out: {' and '.join(left_out)}."))
        if self.uneven:
            notes.append(
                Note(
                    Code.UNEVEN_ROWS,
                    f"{count(self._uneven_count, 'row has', 'rows have')} more or fewer fields than the "
                    f"{'header' if block.header else 'first'} (line {number_ranges(self.uneven)}"
                    f"{', …' if self._uneven_count > len(self.uneven) else ''}). "
                    "Missing ones are NULL; extra ones get numbered columns.",
                    f"lines {number_ranges(self.uneven)}",
                )
            )
        if self.found.merged_cells:
            notes.append(
                Note(
                    Code.METHOD,
                    f"Labels that span cells were copied into the {count(self.found.merged_cells, 'blank one')}.",
                )
            )
        return notes

    def _place(self, rows: Sequence[Row]) -> str:
        return f"{self.unit}{'s' if len(rows) > 1 else ''} {number_ranges((row.number for row in rows), 4)}"

    def _quoted(self, rows: Sequence[Row], most: int) -> str:
        lines = [f'"{clip(line_of(row), most)}"' for row in rows]
        return (
            f"{self._place(rows)}: " + " ".join(lines[:6]) + (f" and {len(lines) - 6} more" if len(lines) > 6 else "")
        )


def _has_fraction(cells: Sequence[Cell], types: set[type]) -> bool:
    if types == {float}:
        return not all(map(float.is_integer, cast("Sequence[float]", cells)))
    return float in types and any(type(cell) is float and not cell.is_integer() for cell in set(cells))
