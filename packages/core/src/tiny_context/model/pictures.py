"""What a file shows that its text can't, and how large an image a model can take in."""

import re
from typing import NamedTuple

LONGEST_EDGE = 2_000
MOST_PIXELS = 2_400_000
"""Clients and model APIs scale down anything larger than these."""
_PIXELS_PER_TOKEN = 750
"""Claude's rate. Other models charge somewhat less."""

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Region(NamedTuple):
    page: int
    box: Box | None = None
    """In points from the top left corner of the page as it is displayed. None for the whole page."""


class Embedded(NamedTuple):
    """A picture inside a document."""

    address: str
    """What its format's `picture` view finds it by."""
    margins: Box = (0, 0, 0, 0)
    """The share of it that the document crops from each side."""


class Image(NamedTuple):
    """A picture in a reply."""

    data: bytes
    media_type: str
    width: int
    height: int

    @property
    def tokens(self) -> int:
        return -(-self.width * self.height // _PIXELS_PER_TOKEN)


def is_bitmap_name(address: str) -> bool:
    """False for a drawing, which only an office program or a browser could render, and for an address on the web."""
    return not re.search(r"(?i)^$|^\.$|^(?:\w+:)?//|\.(?:[ew]m[fz]|svgz?|svm|pi?ct|eps|pdf|wdp)$", address)


def largest_scale(width: float, height: float) -> float:
    return float(min(LONGEST_EDGE / max(width, height), (MOST_PIXELS / (width * height)) ** 0.5))
