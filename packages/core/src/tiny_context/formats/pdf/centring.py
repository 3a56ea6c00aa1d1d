"""The rows of a table whose short cells are centred beside a wrapped one, which so begins above their line."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import inf

from tiny_context.formats.pdf.pieces import Row

_HALF_STEP, _WHOLE_STEP = 0.9, 1.6
"""The most that each can be, in ems."""
_SLACK = 0.2
_FIGURE = re.compile(r"\W{0,3}\d(?:[\d., ]*\d)?[ %)$€£]*")


def centred_rows(rows: list[Row], lines: list[list[str]]) -> Iterator[tuple[int, int]]:
    """The first and last line of each. `lines` has the cells of `rows`."""
    if all(map(all, lines)):
        return
    filled = [{column for column, cell in enumerate(cells) if cell} for cells in lines]
    steps = [inf, *((b[0].baseline - a[0].baseline) / b[0].size for a, b in pairwise(rows)), inf]
    """Down to each line, and then past the last."""
    free = 0
    for middle, own in enumerate(filled):
        reach = 0
        for distance in range(1, min(middle - free, len(lines) - middle - 1) + 1):
            first, last = middle - distance, middle + distance
            step = steps[first + 1]
            # Fuller lines, or two figures, are rows of their own, with one label centred beside them all.
            is_pair = filled[first] == filled[last] and 2 * len(filled[first]) <= len(own)
            is_pair = is_pair and not (_has_figure(lines[first]) and _has_figure(lines[last]))
            if not is_pair or step > _WHOLE_STEP or abs(step - steps[last]) > _SLACK:
                break
            # Evenly spaced lines could as well hang from the row above, so they must stand apart from the rest.
            is_apart = min(steps[first], steps[last + 1]) > step + _SLACK and steps[first] < inf
            if is_apart or (distance == 1 and step < _HALF_STEP and not filled[first] & own):
                reach = distance
        first = middle - reach
        runs_on = first > free and filled[first - 1] == filled[first] and steps[first] < _WHOLE_STEP
        if reach and not runs_on and _has_figure(lines[middle]):
            yield first, middle + reach
            free = middle + reach + 1


def _has_figure(cells: list[str]) -> bool:
    return any(map(_FIGURE.fullmatch, cells))
