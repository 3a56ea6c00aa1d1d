"""The level and upright lines that are drawn on a page."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import pymupdf

_SHORTEST = 5
_THICKEST = 3
"""A filled box that is no thicker than this is a line."""


class Rule(NamedTuple):
    """A straight line, or the edge of a box."""

    at: float
    start: float
    end: float
    is_shading: bool = False
    """The edge of a filled area, which may as well lie within a cell."""


_rule = partial(tuple.__new__, Rule)
"""Half the cost of `Rule(…)`, and a page can have thousands."""


class Rules(NamedTuple):
    across: list[Rule]
    down: list[Rule]


def read_rules(page: pymupdf.Page, drawings: list[Any], mirror_width: float | None) -> Rules:
    """`drawings` are the page's, if they are at hand."""
    across, down = rules = Rules([], [])
    turn = page.rotation_matrix if page.rotation else None
    for path in drawings or page.get_cdrawings():
        is_filled = path["type"] == "f"
        for box in _boxes(path):
            shading = is_filled and (_thickness(box) or _thickness(path["rect"])) > _THICKEST
            left, top, right, bottom = pymupdf.Rect(box).normalize() * turn if turn else box
            if mirror_width:
                left, right = mirror_width - left, mirror_width - right
            if left > right:
                left, right = right, left
            if top > bottom:
                top, bottom = bottom, top
            if right - left > _SHORTEST:
                across.append(_rule((top, left, right, shading)))
                if bottom != top:
                    across.append(_rule((bottom, left, right, shading)))
            if bottom - top > _SHORTEST:
                down.append(_rule((left, top, bottom, shading)))
                if right != left:
                    down.append(_rule((right, top, bottom, shading)))
    return rules


def _boxes(path: Any) -> Iterator[tuple[float, ...]]:
    """A path's rectangles, and its level and upright segments as boxes with no thickness."""
    for item in path["items"]:
        if item[0] == "re":
            yield item[1]
        elif item[0] == "l" and _thickness(box := item[1] + item[2]) < 1:
            yield box
        elif item[0] == "qu":
            corner, beside, _, opposite = item[1]
            if _thickness(corner + beside) < 1:
                yield corner + opposite


def _thickness(box: tuple[float, ...]) -> float:
    return min(abs(box[2] - box[0]), abs(box[3] - box[1]))
