"""Turning a decoded picture into images of a size that a model can read."""

import io
from typing import TYPE_CHECKING

from tiny_context.model.pictures import LONGEST_EDGE, Image, largest_scale

if TYPE_CHECKING:
    from PIL.Image import Image as Pixels

PNG_EXTENSION = ".png"
_LEAST_EDGE = 200
"""Models misread smaller images."""
_MOST_LOSSLESS_BYTES = 400_000
_LONG_SHAPE = 2.5
_MOST_STRIPS = 4
_OVERLAP = 0.02
"""So that a line of text on the edge between two strips is whole in one of them."""


def encode_images(pixels: "Pixels", *, only_png: bool = False) -> list[Image]:
    """One, but for a picture so tall, such as a whole web page, that it could not be read if scaled to fit."""
    width, height = pixels.size
    strips = min(-(-height // max(LONGEST_EDGE, 2 * width)), _MOST_STRIPS) if height > _LONG_SHAPE * width else 1
    step = height / strips
    edges = [((at - _OVERLAP) * step, (at + 1 + _OVERLAP) * step) for at in range(strips)]
    parts = (pixels.crop((0, max(round(top), 0), width, min(round(bottom), height))) for top, bottom in edges)
    return [_encoded(_fitted(part), only_png) for part in parts]


def _fitted(pixels: "Pixels") -> "Pixels":
    scale = min(largest_scale(*pixels.size), max(_LEAST_EDGE / max(pixels.size), 1))
    size = max(round(pixels.width * scale), 1), max(round(pixels.height * scale), 1)
    return pixels.resize(size, reducing_gap=3)


def _encoded(pixels: "Pixels", only_png: bool) -> Image:
    """A photograph or a scan is several times smaller as JPEG, and is sent again on each of the agent's turns."""
    pixels.save(buffer := io.BytesIO(), "PNG", icc_profile=None)
    if only_png or buffer.tell() <= _MOST_LOSSLESS_BYTES:
        return Image(buffer.getvalue(), "image/png", *pixels.size)
    pixels.save(lossy := io.BytesIO(), "JPEG", quality=85)
    smaller = min((buffer.getvalue(), "image/png"), (lossy.getvalue(), "image/jpeg"), key=lambda each: len(each[0]))
    return Image(*smaller, *pixels.size)
