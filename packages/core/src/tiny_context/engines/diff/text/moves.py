"""Telling moved text from text that was removed in one place and added in another."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from tiny_context.engines.diff.alignment import Gap

_RUN = 4
_LEAST_SHARED = 0.55
"""Of an edited sentence's runs of words. One changed word spoils up to four of them."""


def find_moves(
    old: Sequence[int],
    new: Sequence[int],
    removed: list[range],
    added: list[range],
    apart: Callable[[range, range], bool] | None = None,
) -> list[Gap]:
    """Chains of removed units (lines or sentences) that reappear among the added ones, in the order of `new`.

    With `apart`, units that it accepts may also differ a little.
    """
    old_units = [tuple(old[unit.start : unit.stop]) for unit in removed]
    new_units = [tuple(new[unit.start : unit.stop]) for unit in added]
    origin = _equal_units(old_units, new_units)
    if apart:
        taken = set(origin.values())
        for j, i in _similar_units(old_units, new_units):
            if j not in origin and i not in taken and apart(removed[i], added[j]):
                origin[j] = i
                taken.add(i)
    _extend(origin, old_units, new_units)

    moves: list[Gap] = []
    for j, i in sorted(origin.items()):
        move = Gap(removed[i].start, removed[i].stop, added[j].start, added[j].stop)
        if moves and (moves[-1].old_end, moves[-1].new_end) == (move.old_start, move.new_start):
            move = moves.pop().through(move)
        moves.append(move)
    return moves


def _equal_units(old_units: list[tuple[int, ...]], new_units: list[tuple[int, ...]]) -> dict[int, int]:
    old_counts, new_counts = Counter(old_units), Counter(new_units)
    places = {unit: i for i, unit in enumerate(old_units) if old_counts[unit] == 1}
    return {j: places[unit] for j, unit in enumerate(new_units) if unit in places and new_counts[unit] == 1}


def _similar_units(old_units: list[tuple[int, ...]], new_units: list[tuple[int, ...]]) -> Iterator[tuple[int, int]]:
    def runs(unit: tuple[int, ...]) -> set[int]:
        return {hash(unit[start : start + _RUN]) for start in range(len(unit) - _RUN + 1)}

    owners: dict[int, int | None] = {}
    for i, unit in enumerate(old_units):
        for run in runs(unit):
            owners[run] = None if run in owners else i
    for j, unit in enumerate(new_units):
        own_runs = runs(unit)
        if votes := Counter(owner for run in own_runs if (owner := owners.get(run)) is not None):
            i = max(sorted(votes), key=votes.__getitem__)
            if len(own_runs & (other_runs := runs(old_units[i]))) >= _LEAST_SHARED * max(
                len(own_runs), len(other_runs)
            ):
                yield j, i


def _extend(origin: dict[int, int], old_units: list[tuple[int, ...]], new_units: list[tuple[int, ...]]) -> None:
    """Units that repeat, such as a closing brace, go with their neighbours."""
    taken = set(origin.values())
    for seed_j, seed_i in sorted(origin.items()):
        for step in (1, -1):
            i, j = seed_i + step, seed_j + step
            while 0 <= i < len(old_units) and 0 <= j < len(new_units) and old_units[i] == new_units[j]:
                if j in origin or i in taken:
                    break
                origin[j] = i
                taken.add(i)
                i, j = i + step, j + step


def without_moves(gaps: list[Gap], moves: list[Gap]) -> list[Gap]:
    """What remains of the gaps once the moved items, which lie inside them, are taken out."""
    old_cuts = sorted((move.old_start, move.old_end) for move in moves)
    new_cuts = sorted((move.new_start, move.new_end) for move in moves)
    remaining = []
    for gap in gaps:
        olds, news = _cut(gap.old, old_cuts), _cut(gap.new, new_cuts)
        if len(olds) == len(news):
            remaining += [Gap(*old, *new) for old, new in zip(olds, news, strict=True)]
        else:
            remaining += [Gap(*old, gap.new_start, gap.new_start) for old in olds]
            remaining += [Gap(gap.old_end, gap.old_end, *new) for new in news]
    return remaining


def _cut(whole: range, cuts: list[tuple[int, int]]) -> list[tuple[int, int]]:
    pieces, start = [], whole.start
    for cut_start, cut_end in cuts[bisect_left(cuts, (whole.start,)) : bisect_left(cuts, (whole.stop,))]:
        pieces.append((start, cut_start))
        start = cut_end
    return [(first, end) for first, end in [*pieces, (start, whole.stop)] if first < end]
