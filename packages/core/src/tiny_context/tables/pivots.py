"""The groups of a pivot table, whose labels stand only in their first rows and again in their subtotals."""

from collections.abc import Iterable, Iterator
from itertools import islice

from tiny_context.model.locator import CellRange
from tiny_context.tables.rows import Row, is_blank, label_of
from tiny_context.tables.total_labels import BARE_TOTAL

_LEVELS = 6
_FIRST_ROWS = 1_000
"""A table is read through only if a group ends within them."""


def group_spans(rows: Iterable[Row]) -> list[CellRange]:
    """The cells from each label down to its `label Total`, as if they were merged. Columns count from zero."""
    first_rows = list(islice(rows, _FIRST_ROWS))
    has_blanks = any(row.filled < len(row.cells) for row in first_rows)
    return list(_spans(rows)) if has_blanks and next(_spans(first_rows), None) else []


def _spans(rows: Iterable[Row]) -> Iterator[CellRange]:
    latest: dict[int, tuple[Row, int]] = {}
    """By column, the last row that has a cell there, and its place among the rows."""
    for place, row in enumerate(rows):
        for column, cell in enumerate(row.cells[:_LEVELS]):
            if is_blank(cell):
                continue
            first, at = latest.get(column, (row, place))
            if place - at > 1 and isinstance(cell, str) and _totals(label_of(cell), label_of(first.cells[column])):
                yield CellRange(first.number, column, row.number - 1, column)
            latest[column] = row, place


def _totals(text: str, label: str) -> bool:
    rests = {text.removeprefix(f"{label} "), text.removesuffix(f" {label}")} - {text}
    return any(BARE_TOTAL.fullmatch(rest) or rest == "Ergebnis" for rest in rests)
