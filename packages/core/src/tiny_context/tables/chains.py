"""Finding subtotals that are too plain to be proven singly, but that follow one another through a table."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tiny_context.tables.figures import UNMARKED_MISS

MOST_LEVELS = 3
_PROVEN_TOGETHER, _PROVEN_IN_PART = 9.0, 40.0
"""In bits, for subtotals that between them cover the whole table, or only its start."""
_ROUNDING_STEPS = (0, 1, -1, 2, -2)


class _Link(NamedTuple):
    """The best way to cut the rows up to some position into groups."""

    bits: float
    start: int
    """Of the last group."""
    total: int | None
    """That group's total, or None for a row that was passed over."""
    skipped: int = 0


def best_chain(
    rows: list[int], column: Sequence[float], unit: float, bits_of: Callable[[int, list[int]], float]
) -> dict[int, list[int]]:
    """The totals that cut `rows` into groups, with their parts: each is the sum of the rows since the one before."""
    best: dict[int, _Link] = {0: _Link(0.0, 0, None)}
    starts_by_sum, running, seen = {0.0: 0}, 0.0, set[tuple[float, ...]]()
    for at, row in enumerate(rows):
        value = column[row] if column[row] == column[row] else 0.0
        start = _group_start(starts_by_sum, running, value, unit, at)
        running += value
        links = []
        if start < at:
            # A pattern that repeats, such as 1, 2, 3, is one coincidence and not many.
            pattern = tuple(column[each] for each in rows[start : min(at, start + 4)])
            bits = bits_of(row, rows[start:at]) - 1 if at - start > 1 else -1.0
            links.append(_Link(best[start].bits + (min(bits, 0) if pattern in seen else bits), start, row))
            seen.add(pattern)
        if at in best and best[at].skipped < MOST_LEVELS:
            # A total of a higher level, which a later pass proves.
            links.append(_Link(best[at].bits - 1.5, at, None, best[at].skipped + 1))
        if links and (link := max(links, key=lambda each: each.bits)).bits > -_PROVEN_TOGETHER:
            best[at + 1], starts_by_sum[round(running, 6)] = link, at + 1
    end = len(rows)
    if end not in best or best[end].bits < _PROVEN_TOGETHER - 2 - 1.5 * best[end].skipped:
        end = max(best, key=lambda at: best[at].bits)
        if best[end].bits < _PROVEN_IN_PART:
            return {}
    chain = {}
    while end:
        _, start, total, _ = best[end]
        if total is not None:
            chain[total] = rows[start : end - 1]
        end = start
    return chain if len(chain) > 1 else {}


def _group_start(starts_by_sum: dict[float, int], running: float, value: float, unit: float, at: int) -> int:
    """Where the group starts that the value at `at` would total. `at` itself if there is none."""
    for steps in _ROUNDING_STEPS if value else ():
        if abs(steps) * unit > UNMARKED_MISS * abs(value):
            break
        start = starts_by_sum.get(round(running - value + steps * unit, 6), at)
        if at - start > abs(steps):
            return start
    return at
