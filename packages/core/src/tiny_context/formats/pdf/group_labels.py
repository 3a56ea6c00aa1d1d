"""Which columns each label in the upper row of a header stands over."""

from functools import cache
from typing import NamedTuple

from tiny_context.formats.pdf.pieces import Piece
from tiny_context.formats.pdf.rules import Rules

_WIDEST_GROUP = 16
_GROUP_BONUS = 6.0
"""For a label with a group of its own, so that a neighbour can't take its columns."""


class Column(NamedTuple):
    left: float
    right: float


def group_spans(labels: list[Piece], columns: list[Column], names: list[str], rules: Rules) -> list[range] | None:
    """The columns under each label. None if the labels are not shown to head groups.

    A line under a label or walls beside it settle its group. Otherwise it is centred over the group, in which no name
    occurs twice.
    """
    drawn = [_between_rules(label, labels, columns, rules) for label in labels]

    @cache
    def best(at: int, free: int) -> tuple[float, tuple[range, ...]]:
        if at == len(labels):
            return 0, ()
        options = [(0.0, span) for span in [drawn[at]] if span] or _centred(labels[at], columns, names)
        scored = []
        for miss, span in options:
            if span.start >= free:
                score, rest = best(at + 1, span.stop)
                scored.append((score + len(span) + (_GROUP_BONUS if len(span) > 1 else 0) - 4 * miss, (span, *rest)))
        return max(scored, key=lambda each: each[0], default=(-1e9, ()))

    score, spans = best(0, 0)
    if score < 0 or all(len(span) == 1 for span in spans):
        return None
    groups = [tuple(names[at] for at in span) for span in spans]
    is_between_columns = any(
        not _overlapped(label, columns) or len(_overlapped(label, columns)) > 1 for label in labels
    )
    starts = [group[0] for group in groups if len(group) > 1]
    # A name that wraps is centred over its own column, and so over any odd number of columns too.
    is_shown = any(span and len(span) > 1 for span in drawn) or len(set(starts)) < len(starts) or is_between_columns
    return list(spans) if is_shown else None


def _overlapped(label: Piece, columns: list[Column]) -> list[int]:
    return [at for at, column in enumerate(columns) if label.left < column.right and column.left < label.right]


def _centred(label: Piece, columns: list[Column], names: list[str]) -> list[tuple[float, range]]:
    """Each run of columns that a label may be centred over, with how far off it is, in columns."""
    middle, under = (label.left + label.right) / 2, _overlapped(label, columns)
    nearest = min(range(len(columns)), key=lambda at: abs(sum(columns[at]) / 2 - middle))
    options = [(0.0, range(nearest, nearest + 1))] if len(under) < 2 else []
    for start in range(max(nearest - _WIDEST_GROUP // 2, 1), nearest + 1):
        for stop in range(max(nearest + 1, start + 2), min(start + _WIDEST_GROUP, len(columns)) + 1):
            own = names[start:stop]
            pitch = (columns[stop - 1].right - columns[start].right) / (stop - start - 1)
            # Figures are set to the right, so a group may begin well before its first column's text.
            left = max(columns[start - 1].right, min(columns[start].left, columns[start].right - pitch))
            lowest, highest = ((edge + columns[stop - 1].right) / 2 for edge in (left, columns[start].left))
            miss = max(lowest - middle, middle - highest, 0) / pitch
            if miss < 0.3 and all(own) and len(set(own)) == len(own):
                options.append((miss, range(start, stop)))
    return options


def _between_rules(label: Piece, labels: list[Piece], columns: list[Column], rules: Rules) -> range | None:
    height, middle = label.baseline - label.size / 3, (label.left + label.right) / 2
    walls = [rule.at for rule in rules.down if rule.start < height < rule.end and not rule.is_shading]
    extents = [(max((e for e in walls if e < middle), default=0), min((e for e in walls if e > middle), default=0))]
    beneath = sorted(
        (e.start, e.end) for e in rules.across if 0 < e.at - label.baseline < 0.9 * label.size and not e.is_shading
    )
    for start, end in beneath:
        is_more = len(extents) > 1 and start < extents[-1][1] + 1
        extents.append((extents[-1][0], max(end, extents.pop()[1])) if is_more else (start, end))
    for left, right in extents:
        is_its_own = [each for each in labels if left < (each.left + each.right) / 2 < right] == [label]
        inside = [at for at, column in enumerate(columns) if left < sum(column) / 2 < right]
        is_underline = right - left < label.right - label.left + label.size
        if is_its_own and inside and inside[0] and not is_underline:
            return range(inside[0], inside[-1] + 1)
    return None
