"""Finding the rows that look like a table's proven totals but were not proven themselves.

Dropping some totals and keeping the rest would give a sum that is wrong either way.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from tiny_context.tables.figures import Figures, rounding, rows_labelled, values_at
from tiny_context.tables.total_labels import TOTAL

_NEARLY = 0.1
_MOST_PARTS = 200


def rows_like(figures: Figures, proven: set[int], covered: set[int]) -> set[int]:
    """`covered` are the rows that a proven total is known to add up, which shows them to be no totals."""
    settled = proven | covered
    for row in proven:
        settled.update(_parts_beside(figures, row, proven))
    alike = {row for labels in figures.labels for row in _labelled_alike(labels, proven)}
    if covered or len(proven) > 1:
        loose = groupby(figures.rows, lambda row: row not in settled)
        for stretch in (list(rows) for is_loose, rows in loose if is_loose):
            rows = [row for row in stretch if row not in figures.headings]
            alike.update(each[0] for each in (rows, rows[::-1]) if len(each) > 1 and _heads(figures, each))
    return alike - settled - figures.headings


def _labelled_alike(labels: Sequence[str | None], proven: set[int]) -> set[int]:
    """The rows with a word for "total" where a total has one, or with the label or blank that most totals share."""
    worded = rows_labelled(labels, TOTAL.search)
    rows = worded if worded & proven else set()
    [(usual, times)] = Counter(labels[row] for row in proven).most_common(1)
    if times > max(len(proven) / 2, 1) and labels.count(usual) < min(len(labels) / 2, 3 * times):
        rows.update(row for row, label in enumerate(labels) if label == usual)
    return rows


def _parts_beside(figures: Figures, row: int, proven: set[int]) -> list[int]:
    """The rows up to the next total, if they add up to this one. A total that the file marks has no known parts."""
    for step in (-1, 1):
        parts, rows = [], figures.rows
        while (at := row + step * (len(parts) + 1)) in rows and at not in proven:
            parts.append(at)
        for column, unit in zip(figures.amounts, figures.units, strict=True):
            if column[row] and abs(sum(values_at(column, parts)) - column[row]) <= rounding(
                column[row], len(parts), unit
            ):
                return parts
    return []


def _heads(figures: Figures, rows: list[int]) -> bool:
    """Whether, in most columns, the first row is the sum of the next few, or nearly that of all the rest."""
    votes = list(_columns_headed(figures, rows))
    return any(votes) and sum(votes) >= len(votes) / 2


def _columns_headed(figures: Figures, rows: list[int]) -> Iterator[bool]:
    for column, unit in zip(figures.amounts, figures.units, strict=True):
        total, values = column[rows[0]], values_at(column, rows[1 : _MOST_PARTS + 1])
        if total and total == total and values:
            misses = [abs(running - total) for running in accumulate(values)]
            is_sum = any(miss <= rounding(total, parts, unit) for parts, miss in enumerate(misses, 1))
            yield is_sum or (len(values) > 1 and misses[-1] <= _NEARLY * abs(total))
