"""What is recognised in one picture. Positions are in pixels, with the picture turned upright."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 8_000_000


class Greys(NamedTuple):
    width: int
    height: int
    pixels: bytes
    """One byte each, row by row."""

    @classmethod
    def of(cls, image: "Image") -> "Greys":
        grey = image.convert("L")
        if (scale := (MOST_PIXELS / (grey.width * grey.height)) ** 0.5) < 1:
            grey.thumbnail((max(grey.width * scale, 1), max(grey.height * scale, 1)))
        return cls(grey.width, grey.height, grey.tobytes())


class Phrase(NamedTuple):
    """Words on one baseline with no wide gap between them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False


Stroke = tuple[float, float, float]
"""A ruled line: where it lies, its start and its end."""


class Recognised(NamedTuple):
    width: int
    height: int
    phrases: list[Phrase]
    sideways: list[str]
    """Lines that run across the others."""
    across: list[Stroke]
    down: list[Stroke]

    @classmethod
    def from_data(cls, data: list[Any]) -> "Recognised":
        width, height, phrases, *others = data
        return cls(width, height, [Phrase(*each) for each in phrases], *others)
