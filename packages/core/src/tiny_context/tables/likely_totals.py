"""Finding the rows that look like totals but were not proven.

Dropping some totals and keeping the rest would give a sum that is wrong either way.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from statistics import median

from tiny_context.tables.figures import Figures, rounding, rows_labelled, values_at
from tiny_context.tables.total_labels import CLOSING_BALANCE, OPENING_BALANCE, TOTAL, TURNOVER

_NEARLY, _SUPPRESSED = 0.1, 0.02
_MOST_PARTS = 200
_MOST_CHOSEN_FROM, _GROUPS_TRIED = 12, 8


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


def recurring_totals(figures: Figures) -> set[int]:
    """Rows that are called totals group after group, and add up some of it, as when rates stand among the counts."""
    found: set[int] = set()
    for labels in figures.labels:
        worded = sorted(rows_labelled(labels, TOTAL.search) - figures.headings)
        usual = [label for label, _ in Counter(labels[row] for row in worded).most_common(3)]
        for rows in (worded, *([row for row in worded if labels[row] == label] for label in usual)):
            between = [range(one + 1, other) for one, other in pairwise([-1, *rows, len(labels)])]
            for groups in (between, between[1:]):
                tried = list(zip(rows, groups, strict=False))[:_GROUPS_TRIED]
                if sum(_adds_up_some(figures, *each) for each in tried) > max(len(tried) / 2, 1):
                    found.update(rows)
    return found


def statement_ends(texts: Mapping[int, Sequence[str | None]]) -> set[int]:
    """A bank statement's closing balance, with its opening one and its turnovers. `texts` has the rows at the ends."""

    def labelled(label: re.Pattern[str]) -> set[int]:
        return {row for row, cells in texts.items() if any(label.fullmatch(cell) for cell in cells if cell)}

    closing = labelled(CLOSING_BALANCE)
    return closing | labelled(OPENING_BALANCE) | labelled(TURNOVER) if closing & set(sorted(texts)[-2:]) else set()


def are_outsize(figures: Figures, rows: set[int]) -> bool:
    """Whether in some column these rows are as a rule far larger than the others, as totals are."""
    for column in figures.amounts:
        own, others = (values_at(column, each) for each in (rows, set(figures.rows) - rows))
        if own and others and median(map(abs, own)) > 2 * median(map(abs, others)):
            return True
    return False


def _adds_up_some(figures: Figures, row: int, group: range) -> bool:
    """Whether, in most columns, a row tops a group and is the sum of some of its rows, or nearly that of all."""
    votes = []
    for column in figures.amounts:
        total, values = column[row], [value for value in values_at(column, group) if value]
        if total > 0 and len(values) > 1:
            votes.append(max(values) < total and _reach(values, total))
    return any(votes) and sum(votes) >= len(votes) / 2


def _reach(values: list[float], total: float) -> bool:
    if abs(sum(values) - total) <= _SUPPRESSED * total:
        return True
    sums = {0.0}
    for value in values if len(values) <= _MOST_CHOSEN_FROM else ():
        sums |= {each + value for each in sums if each < total}
    return any(math.isclose(each, total) for each in sums)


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
        parts: list[int] = []
        while (at := row + step * (len(parts) + 1)) in figures.rows and at not in proven:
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
