"""The order in which a viewer reads a slide's shapes, which is seldom the order in which they were drawn."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from tiny_context.formats.office.markup import A, integer
from tiny_context.formats.office.package import Element

Thing = TypeVar("Thing")

_SLACK = 0.15
"""The share of a frame at each edge that may overlap a neighbour, since frames are roomier than their text."""
_MOST_SLACK = 180_000
"""Half a centimetre."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def box_of(shape: Element) -> Box | None:
    transform = next((each for path in ("{*}xfrm", "*/{*}xfrm") if (each := shape.find(path)) is not None), None)
    if transform is None or (corner := transform.find(A + "off")) is None:
        return None
    size = transform.find(A + "ext")
    left, top = integer(corner.get("x")), integer(corner.get("y"))
    width, height = (0, 0) if size is None else (integer(size.get("cx")), integer(size.get("cy")))
    return Box(left, top, left + width, top + height)


def in_reading_order(placed: list[tuple[Box, Thing]]) -> list[Thing]:
    """Top to bottom in bands, each band left to right. Columns that run through several bands are kept whole."""
    if len(bands := _bands(placed)) > 1:
        return [thing for band in bands for thing in in_reading_order(band)]
    if len(columns := _split(placed, _across)) > 1:
        return [thing for column in columns for thing in in_reading_order(column)]
    return [thing for _, thing in sorted(placed, key=lambda each: (each[0].top, each[0].left))]


def _bands(placed: list[tuple[Box, Thing]]) -> list[list[tuple[Box, Thing]]]:
    """A row of captions stays with the row of taller things below or above it, so that each is read with its own."""
    bands: list[list[tuple[Box, Thing]]] = []
    rows = _split(placed, _down)
    for at, band in enumerate(rows):
        if bands and (_are_captions(bands[-1], band) or (bands[-1] is rows[at - 1] and _are_cards(rows, at))):
            bands[-1] = bands[-1] + band
        else:
            bands.append(band)
    return bands


def _are_captions(above: list[tuple[Box, Thing]], below: list[tuple[Box, Thing]]) -> bool:
    return _line_up(above, below) and _height(below) > 1.5 * _height(above)


def _are_cards(rows: list[list[tuple[Box, Thing]]], at: int) -> bool:
    """Whether a row labels the large figures or pictures just above it, rather than starting a table's body."""
    above, labels = rows[at - 1], rows[at]
    if not _line_up(above, labels) or _height(above) <= 1.2 * _height(labels):
        return False
    widths, gap = [box.right - box.left for box, _ in above], _height(above + labels) - _height(above) - _height(labels)
    goes_on = any(_line_up(labels, row) and _height(row) <= 1.2 * _height(labels) for row in rows[at + 1 : at + 2])
    return max(widths) < 1.2 * min(widths) and gap < _height(labels) and not goes_on


def _line_up(above: list[tuple[Box, Thing]], below: list[tuple[Box, Thing]]) -> bool:
    columns = {len(_split(band, _across)) for band in (above, below, above + below)}
    return len(columns) == 1 and columns != {1}


def _height(band: list[tuple[Box, Thing]]) -> float:
    return max(box.bottom for box, _ in band) - min(box.top for box, _ in band)


def _across(box: Box) -> tuple[float, float]:
    return box.left, box.right


def _down(box: Box) -> tuple[float, float]:
    return box.top, box.bottom


def _split(
    placed: list[tuple[Box, Thing]], extent: Callable[[Box], tuple[float, float]]
) -> list[list[tuple[Box, Thing]]]:
    """Into the groups that a clear gap parts."""
    groups: list[list[tuple[Box, Thing]]] = []
    reach = 0.0
    for each in sorted(placed, key=lambda each: extent(each[0])[0]):
        start, end = extent(each[0])
        slack = min((end - start) * _SLACK, _MOST_SLACK)
        if not groups or start + slack > reach:
            groups.append([])
            reach = start
        groups[-1].append(each)
        reach = max(reach, end - slack)
    return groups
