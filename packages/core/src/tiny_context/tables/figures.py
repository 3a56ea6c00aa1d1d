"""A table's numbers and labels, as the search for totals sees them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

UNMARKED_MISS = 0.002
"""The share by which rounding may put out a total that has no label or blank."""
_LONGEST_LABEL = 80
_LONGEST_PERIOD, _FEWEST_ROUNDS = 100, 4


@dataclass
class Figures:
    """A table by columns."""

    amounts: list[Sequence[float]]
    """NaN where a cell is blank."""
    units: list[float]
    """For each column of amounts, the last decimal place that it uses."""
    labels: list[Sequence[str | None]]
    breaks: set[int] = field(default_factory=set)
    """The rows that follow a blank one."""

    @property
    def rows(self) -> range:
        return range(len(self.amounts[0]) if self.amounts else 0)

    @cached_property
    def headings(self) -> set[int]:
        """The rows with no amount."""
        rows = set(self.rows)
        for column in self.amounts:
            rows = {row for row in rows if column[row] != column[row]}
        return rows

    def every(self, period: int, first: int) -> "Figures":
        """Without the columns that are then the same throughout."""
        amounts = [(each[first::period], unit) for each, unit in zip(self.amounts, self.units, strict=True)]
        varied = [(column, unit) for column, unit in amounts if len(set(values_at(column, range(len(column))))) > 1]
        named_at = 0 if 0 in self.headings else first
        labels = [own for each in self.labels if len(set(own := each[named_at::period])) > 1]
        return Figures([column for column, _ in varied], [unit for _, unit in varied], labels)

    def labelled(self, fits: Callable[[str], object]) -> set[int]:
        return {row for labels in self.labels for row in rows_labelled(labels, fits)}


def period_of(figures: Figures) -> int:
    """After how many rows some column starts again, if it goes round all through the table. Otherwise zero."""
    for whole in [*figures.labels, *figures.amounts]:
        # Each round may lie under a heading of its own.
        column = (
            [None if row in figures.headings else cell for row, cell in enumerate(whole)]
            if 0 in figures.headings
            else whole
        )
        cells = list(column[: _LONGEST_PERIOD + 1])
        period = cells.index(cells[0], 1) if cells[0] in cells[1:] else 0
        is_whole = period > 1 and len(column) % period == 0 and len(column) >= _FEWEST_ROUNDS * period
        if is_whole and column[period:] == column[:-period]:
            return period
    return 0


def rows_labelled(labels: Sequence[str | None], fits: Callable[[str], object]) -> set[int]:
    found = {label for label in set(labels) if label and len(label) <= _LONGEST_LABEL and fits(label)}
    return {row for row, label in enumerate(labels) if label in found} if found else set()


def values_at(column: Sequence[float], rows: Iterable[int]) -> list[float]:
    """Without the blanks."""
    return [value for row in rows if (value := column[row]) == value]


def rounding(total: float, parts: int, unit: float) -> float:
    """How far rounded parts may miss their rounded total."""
    return min(unit * min(parts / 2, math.sqrt(parts) + 1), 0.02 * abs(total)) + 1e-9 * abs(total)


def unit_used(column: Sequence[float], shown: float) -> float:
    """Figures that were rounded to tenths are often shown with two places."""
    while shown < 0.5 and all(abs(math.remainder(each, shown * 10)) < shown / 100 for each in column if each == each):
        shown *= 10
    return shown
