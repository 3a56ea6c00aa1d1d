"""Finding the totals of an outline, in which a parent totals the deeper rows next to it."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, product
from typing import NamedTuple

from tiny_context.tables.coincidence import bits_of_sum
from tiny_context.tables.figures import Figures, rounding, values_at
from tiny_context.tables.total_labels import TOTAL

_PROVEN = 12.0
_BITS_PER_PARENT = 2.0
"""What each parent costs, as one more place where a sum might come out by chance."""
_MOST_CODE_COLUMNS = 5
_MOST_RECONCILED, _MOST_CANDIDATES = 300, 8
_CODE = re.compile(r"\s*([0-9]+(?:\.[0-9]+)*)\.?(?:\s|$)")

Depths = Sequence[int | None]
"""For each row. None for one that is no part of the outline."""


class Outline(NamedTuple):
    totals: dict[int, list[int]]
    """The parents that add up, with their children."""
    other_parents: set[int]


def find_outline(figures: Figures) -> Outline:
    """Of the ways to read the table as an outline, the one in which the most parents add up."""
    found = (
        _proven(figures, _children(figures, depths, order))
        for depths in _depths(figures)
        if len(set(depths) - {None}) > 1
        for order in (figures.rows, figures.rows[::-1])
    )
    return max([*found, *_reconciled(figures)], key=lambda outline: len(outline.totals), default=Outline({}, set()))


def _reconciled(figures: Figures) -> Iterator[Outline]:
    """Where no level shows, a grand total tells the parents: the only ones without which the rest add up to it."""
    rows = [row for row in figures.rows if row not in figures.headings]
    if not 4 < len(rows) <= _MOST_RECONCILED:
        return
    for grand, column in product(figures.labelled(TOTAL.search) & {rows[0], rows[-1]}, figures.amounts):
        others = [row for row in rows if row != grand and column[row] > 0]
        if not others or not max(values := values_at(column, others)) < column[grand] < sum(values):
            continue
        for order in (others, others[::-1]):
            families = {
                row: order[at : at + size]
                for at, row in enumerate(order, 1)
                for size, running in enumerate(accumulate(values_at(column, order[at:])), 1)
                if size > 1 and math.isclose(running, column[row])
            }
            sizes = range(1, len(families) + 1) if len(families) <= _MOST_CANDIDATES else ()
            choices = (each for size in sizes for each in combinations(families, size))
            fitting = [
                each for each in choices if math.isclose(sum(values) - sum(values_at(column, each)), column[grand])
            ]
            if len(fitting) == 1:
                parents = {row: families[row] for row in fitting[0]}
                yield Outline(parents | {grand: [row for row in others if row not in parents]}, set())


def _depths(figures: Figures) -> Iterator[Depths]:
    """Levels show as a column for each level, a missing label, indents, or codes such as 2.1."""
    if len(figures.labels) > 1:
        yield _last_filled([[label is not None for label in labels] for labels in figures.labels])
    codes: list[list[bool]] = []
    for column in figures.amounts[:-1][:_MOST_CODE_COLUMNS]:
        if all(filled := [value == value for value in column]):
            break
        codes.append(filled)
    if len(codes) > 1:
        yield _last_filled(codes)
    for labels in figures.labels:
        yield [0 if label is None else 1 for label in labels]
        yield [len(label) - len(label.lstrip()) if label else None for label in labels]
        yield [code[1].count(".") if (code := _CODE.match(label or "")) else None for label in labels]


def _last_filled(columns: list[list[bool]]) -> Depths:
    rows = list(zip(*columns, strict=True))
    depths = {row: max((at for at, is_filled in enumerate(row) if is_filled), default=None) for row in set(rows)}
    return [depths[row] for row in rows]


def _children(figures: Figures, depths: Depths, order: range) -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    parents: list[tuple[int, int]] = []
    for row in order:
        if (depth := depths[row]) is None or row in figures.headings:
            continue
        while parents and parents[-1][0] >= depth:
            parents.pop()
        if parents:
            children.setdefault(parents[-1][1], []).append(row)
        parents.append((depth, row))
    return children


def _proven(figures: Figures, children: dict[int, list[int]]) -> Outline:
    """An only child may equal its parent for many reasons, so the proof rests on the larger families."""
    bits = {row: found for row, parts in children.items() if (found := _bits(figures, row, parts)) is not None}
    families = [row for row, parts in children.items() if len(parts) > 1]
    evidence = [bits[row] for row in families if row in bits]
    is_regular = len(bits) >= 0.9 * len(children) and len(evidence) > 2
    is_mostly = len(bits) >= len(children) / 2 and len(evidence) >= len(families) / 2
    if is_regular or (is_mostly and sum(evidence) - _BITS_PER_PARENT * len(families) >= _PROVEN):
        return Outline({row: children[row] for row in bits}, children.keys() - bits.keys())
    return Outline({}, set())


def _bits(figures: Figures, row: int, parts: list[int]) -> float | None:
    """The evidence of the best column that adds up. None if none does."""
    found = []
    for column, unit in zip(figures.amounts, figures.units, strict=True):
        total, values = column[row], [value for value in values_at(column, parts) if value]
        miss = abs(math.fsum(values) - total)
        loosely = min(10 * unit * len(parts), abs(total) / 1_000)
        if total and miss <= max(rounding(total, len(values), unit), loosely):
            found.append(bits_of_sum(total, values, miss, is_marked=True) if len(values) > 1 else 0)
    return max(found, default=None)
