"""What is recognised in one picture. Positions are in pixels, with the picture turned upright."""

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from tiny_context.model.document import ILLEGIBLE, UNSURE

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 8_000_000
_LEAST_PAPER = 0.6
"""The share of a picture of text that has one tone. A photograph has less."""
_LEAST_WORDS = 3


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

    @property
    def is_like_paper(self) -> bool:
        tones = self.pixels.translate(bytes(grey // 16 for grey in range(256)))
        counts = [tones.count(tone) for tone in range(16)]
        return max(sum(counts[at : at + 3]) for at in range(14)) > _LEAST_PAPER * len(tones)


BLANK = Greys(1, 1, b"\xff")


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

    @property
    def has_words(self) -> bool:
        """Whether enough is read with confidence to be more than the strokes of a drawing."""
        text = re.sub(rf"{re.escape(UNSURE)}[^]]*]|{re.escape(ILLEGIBLE)}", "", " ".join(e.text for e in self.phrases))
        return len(re.findall(r"[\u3040-\u9fff]|\w+", text)) >= _LEAST_WORDS

    @classmethod
    def from_data(cls, data: list[Any]) -> "Recognised":
        width, height, phrases, *others = data
        return cls(width, height, [Phrase(*each) for each in phrases], *others)
