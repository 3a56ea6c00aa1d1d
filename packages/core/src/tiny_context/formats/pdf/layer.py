"""What MuPDF's structured text holds beyond its JSON: where shapes lie, and each span's characters and colour."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pymupdf import mupdf

PRECISION = 10
"""MuPDF's JSON holds whole numbers, so it is asked for tenths of a point."""
MOST_SHAPES = 20_000
"""More than this make a map or a plan, in which lines tell nothing of tables."""
DELETED = 0x200B
"""Replaces a character in the layer. Every reader of the layer drops it."""


class Shape(NamedTuple):
    """The bounds of a path or a picture."""

    left: float
    top: float
    right: float
    bottom: float
    spans_before: int
    """How many spans of text were drawn before it."""
    argb: int | None
    """None for a picture."""
    is_stroked: bool = False


def walk(layer: Any, blocks: list[Any]) -> tuple[list[Any], list[Shape]]:
    """MuPDF's line for each span of `blocks`, which are the layer as JSON, and the shapes in the order of drawing."""
    lines: list[Any] = []
    shapes: list[Shape] = []
    block = layer.m_internal.first_block
    for each in blocks:
        if each["type"] == "text":
            line = mupdf.FzStextBlock(block).begin().m_internal
            while line:
                lines.append(line)
                line = line.next
        elif len(shapes) < MOST_SHAPES:
            box, paint = block.bbox, each.get
            shape = box.x0, box.y0, box.x1, box.y1, len(lines), paint("argb"), paint("stroked", False)
            shapes.append(tuple.__new__(Shape, shape))
        block = block.next
    return lines, shapes


def characters_of(line: Any) -> Iterator[Any]:
    character = line.first_char
    while character:
        yield character
        character = character.next


def text_of(characters: list[Any]) -> str:
    codes = (each.c for each in characters)
    return "".join([chr(code) if code < 0xD800 or 0xDFFF < code < 0x110000 else "\ufffd" for code in codes])


def edges_of(character: Any) -> tuple[float, float]:
    quad = character.quad
    return quad.ll.x, quad.lr.x
