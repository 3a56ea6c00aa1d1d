"""Groups of rows whose label stands only in the first, as in a pivot table or a year of months."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from tiny_context.model.locator import CellRange
from tiny_context.tables.rows import Row, is_blank, label_of
from tiny_context.tables.total_labels import BARE_TOTAL, TOTAL

_LEVELS = 6
_FIRST_ROWS = 1_000
"""A table is read through only if a group ends within them."""


def group_spans(rows: Iterable[Row]) -> list[CellRange]:
    """The cells that each label covers, as if they were merged. Columns count from zero."""
    first_rows = list(islice(rows, _FIRST_ROWS))
    has_blanks = any(row.filled < len(row.cells) for row in first_rows)
    for find in (_down_to_totals, _over_rounds) if has_blanks else ():
        if any(find(first_rows)):
            return list(find(rows))
    return []


def _over_rounds(rows: Iterable[Row]) -> list[CellRange]:
    """Where the second column starts again at each label of the first, as the months do at each year."""
    groups: list[tuple[int, int]] = []
    names: list[set[str]] = []
    is_open = False
    for row in rows:
        label, name = (label_of(cell) for cell in [*row.cells[:2], None][:2])
        if label and name:
            groups.append((row.number, row.number))
            names.append({name})
        elif is_open := is_open and bool(name) and not row.gap and name not in names[-1] and not TOTAL.search(name):
            groups[-1] = groups[-1][0], row.number
            names[-1].add(name)
        is_open = is_open or bool(label and name)
    long = [each for each in names if len(each) > 1]
    alike = sum(len(one & other) > max(len(one | other) / 2, 1) for one, other in pairwise(long))
    is_regular = 2 * alike >= len(long) > 1 and len(long) > len(groups) / 2
    return [CellRange(first, 0, last, 0) for first, last in groups if last > first] if is_regular else []


def _down_to_totals(rows: Iterable[Row]) -> Iterator[CellRange]:
    """From each label down to its `label Total`."""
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
