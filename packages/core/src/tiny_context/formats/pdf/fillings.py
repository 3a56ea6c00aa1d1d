"""A printed form that was filled in on screen: values typed on its blanks, and ticks laid over its boxes."""

import re
from collections.abc import Iterator
from typing import Any

import pymupdf

from tiny_context.formats.pdf.glyphs import read_glyphs
from tiny_context.formats.pdf.layer import Shape
from tiny_context.formats.pdf.pieces import Piece, plain_line
from tiny_context.formats.pdf.ticks import TYPED_TICKS

_PEN_MARKS = ("Ink", "Stamp")
_BOX = re.compile("[☐□◻❏❐❑❒▢○◯❍]")
_BLANK = re.compile(r"_{3,}")
_TALLEST_VALUE = 24
"""In points: a box with room for one line."""


def tick_printed_boxes(page: pymupdf.Page, layer: Any, pieces: list[Piece]) -> set[int]:
    """Turn each box character that lies under a mark into ☒. Returns the numbers of the annotations used."""
    holders = [piece for piece in pieces if not piece.text.isascii() and _BOX.search(piece.text)]
    if not holders or not (marks := list(_marks(page))):
        return set()
    boxes = [each for each in read_glyphs(layer, [piece.baseline for piece in holders]) if _BOX.match(each.text)]
    used, ticked = set(), set()
    for rect, number in marks if boxes else ():
        box = min(boxes, key=lambda each: _distance(rect, each))
        # A hand is less exact than a program, and a tick's tail pulls its middle to one side.
        if _distance(rect, box) < (0.9 if number else 0.5) * box.size and max(rect.width, rect.height) < 3 * box.size:
            used.add(number)
            ticked.add(id(box))
    for piece in holders:
        own = sorted((each for each in boxes if _is_in(each, piece)), key=lambda each: each.left)
        for box, found in zip(own, list(_BOX.finditer(piece.text)), strict=False):
            if id(box) in ticked:
                piece.text = f"{piece.text[: found.start()]}☒{piece.text[found.end() :]}"
    return used


def _marks(page: pymupdf.Page) -> Iterator[tuple[pymupdf.Rect, int]]:
    """Each with its annotation's number, or 0 if it was flattened into the page."""
    for annotation in page.annots():
        if annotation.type[1] in _PEN_MARKS or annotation.info["content"].strip() in TYPED_TICKS:
            yield annotation.rect * page.rotation_matrix, annotation.xref
    for path in page.get_cdrawings():
        slants = (min(abs(a - b) for a, b in zip(*e[1:], strict=True)) for e in path["items"] if e[0] == "l")
        if max(slants, default=0) > 2:
            yield pymupdf.Rect(path["rect"]) * page.rotation_matrix, 0


def _distance(mark: pymupdf.Rect, box: Piece) -> float:
    return float(abs((mark.tl + mark.br) / 2 - ((box.left + box.right) / 2, box.baseline - box.size / 3)))


def _is_in(glyph: Piece, piece: Piece) -> bool:
    is_level = abs(glyph.baseline - piece.baseline) < piece.size / 2
    return is_level and piece.left < (glyph.left + glyph.right) / 2 < piece.right


def add_typed_values(page: pymupdf.Page, shapes: list[Shape], pieces: list[Piece], ticks: set[int]) -> set[int]:
    """Write each one-line text box that fills a blank beside its label. Returns the numbers of those annotations."""
    used = set()
    for annotation in page.annots([pymupdf.mupdf.PDF_ANNOT_FREE_TEXT]):
        box, value = annotation.rect * page.rotation_matrix, plain_line(annotation.info["content"])
        if value and annotation.xref not in ticks and box.height < _TALLEST_VALUE and _fill(box, value, shapes, pieces):
            used.add(annotation.xref)
    return used


def _fill(box: pymupdf.Rect, value: str, shapes: list[Shape], pieces: list[Piece]) -> bool:
    level = [each for each in pieces if box.y0 < each.baseline - each.size / 3 < box.y1 + each.size / 3]
    start = box.x0 + min(box.width / 2, box.height)
    under = next((each for each in level if each.left < start < each.right), None)
    if under and (blanks := list(_BLANK.finditer(under.text))):
        estimate = len(under.text) * (start - under.left) / (under.right - under.left)
        blank = min(blanks, key=lambda each: max(each.start() - estimate, estimate - each.end()))
        under.text = " ".join([*under.text[: blank.start()].split(), value, *under.text[blank.end() :].split()])
        return True
    before = max((each for each in level if each.right < start), key=lambda each: each.right, default=None)
    if under and any(map(str.isalnum, under.text)):
        return False
    if before and before.text.rstrip().endswith(":") and box.x0 - before.right < 15 * before.size:
        label: Piece | None = before
    else:
        label = None if before and box.x0 - before.right < 2 * before.size else _caption(box, shapes, pieces)
    if label:
        label.text = f"{label.text.rstrip(' :')}: {value}"
    return bool(label)


def _caption(box: pymupdf.Rect, shapes: list[Shape], pieces: list[Piece]) -> Piece | None:
    """The words under the line on which a value is typed."""
    lines = (e for e in shapes if e.bottom - e.top < 3 and e.left < box.x1 and box.x0 < e.right)
    is_in_table = any(e.right - e.left < 3 and e.top < (box.y0 + box.y1) / 2 < e.bottom for e in shapes)
    if is_in_table or not any(abs(each.top - box.y1) < 0.6 * box.height for each in lines):
        return None
    below = (e for e in pieces if 0 < e.baseline - box.y1 < 2 * e.size and ":" not in e.text and len(e.text) < 40)
    caption = min(below, key=lambda each: max(each.left - box.x1, box.x0 - each.right), default=None)
    return caption if caption and max(caption.left - box.x1, box.x0 - caption.right) < 2 * caption.size else None
