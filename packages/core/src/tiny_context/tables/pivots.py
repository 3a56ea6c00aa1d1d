"""Groups of rows whose label stands only in the first, as in a pivot table or a year of months."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, starmap
from typing import NamedTuple

from tiny_context.model.locator import CellRange
from tiny_context.tables.rows import Row, is_blank, label_of
from tiny_context.tables.total_labels import BARE_TOTAL, TOTAL

_LEVELS = 6
_FIRST_ROWS = 1_000
"""A table is read through only if a group ends within them."""
_YEAR = re.compile(r"(?:19|20)[0-9]{2}(?:[-/–][0-9]{2,4}| ?[^\d.,]{1,3})?")
_GERMAN_PIVOT_TOTAL = "Ergebnis"
"""Alone it means any result, so it is no word for a total elsewhere."""


class _Round(NamedTuple):
    year: int
    rows: dict[str, int]
    """The number of each month's row."""


def group_spans(rows: Iterable[Row]) -> list[CellRange]:
    """The cells that each label covers, as if they were merged. Columns count from zero."""
    first_rows = list(islice(rows, _FIRST_ROWS))
    has_blanks = any(row.filled < len(row.cells) for row in first_rows)
    for find in (_down_to_totals, _over_rounds) if has_blanks else ():
        if any(find(first_rows)):
            return list(find(rows))
    return []


def _over_rounds(rows: Iterable[Row]) -> list[CellRange]:
    """Where the months start again at each year. Only years: a sparse amount or remark is about its own row."""
    rounds: list[_Round] = []
    is_open = False
    for row in rows:
        label, name = (label_of(cell) for cell in [*row.cells[:2], None][:2])
        if label:
            if is_open := bool(name and _YEAR.fullmatch(label)):
                rounds.append(_Round(int(label[:4]), {name: row.number}))
        elif is_open and name and not row.gap and name not in rounds[-1].rows and not TOTAL.search(name):
            rounds[-1].rows[name] = row.number
        else:
            is_open = False
    long = [each for each in rounds if len(each.rows) > 1]
    is_regular = 2 * sum(starmap(_follows, pairwise(long))) >= len(long) > max(len(rounds) / 2, 1)
    return [CellRange(min(each.rows.values()), 0, max(each.rows.values()), 0) for each in long] if is_regular else []


def _follows(one: _Round, other: _Round) -> bool:
    shared, every = one.rows.keys() & other.rows, one.rows.keys() | other.rows
    return abs(one.year - other.year) == 1 and len(shared) > max(len(every) / 2, 1)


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
    return any(BARE_TOTAL.fullmatch(rest) or rest == _GERMAN_PIVOT_TOTAL for rest in rests)
