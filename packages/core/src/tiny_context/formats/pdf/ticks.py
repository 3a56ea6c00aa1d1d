"""Tick boxes and option buttons that are drawn, as on a printed or flattened form."""

from collections.abc import Iterator
from typing import Any

import pymupdf

from tiny_context.formats.pdf.layer import Shape
from tiny_context.formats.pdf.pieces import Piece

_LEAST, _MOST = 5, 20
"""A box's side, in points."""
TYPED_TICKS = frozenset("xX×✓✔✗✘☓√•●■")
_MOST_SMALL_PATHS = 1_500


def add_ticks(page: pymupdf.Page, drawings: list[Any], pieces: list[Piece]) -> None:
    """Write `[x]` or `[ ]` where each box stands, joined to the nearer label."""
    paths = [path for path in drawings if _is_small(*path["rect"])]
    if len(paths) > _MOST_SMALL_PATHS:
        return
    turn, is_turned = page.rotation_matrix, bool(page.rotation)
    small = [(pymupdf.Rect(path["rect"]) * turn if is_turned else pymupdf.Rect(path["rect"]), path) for path in paths]
    fields = [field.rect * turn for field in page.widgets()]
    boxes = _distinct([*(rect for rect, path in small if _is_outline(rect, path)), *_boxes_of_lines(small)])
    found: list[tuple[pymupdf.Rect, bool]] = []
    has_swatches = False
    for box in boxes:
        # Boxes in a strip take a letter each, and a form's field gives its own value.
        is_alone = not any(other is not box and _grown(other, 2, 0.2).intersects(box) for other in boxes)
        if is_alone and not any(field.intersects(box) for field in fields):
            marks = [(rect, path) for rect, path in small if _is_mark(rect, path, box)]
            if any(path["type"] != "s" and _is_outline_of(rect, box) and _is_plain(path) for rect, path in marks):
                has_swatches = True
            else:
                found.append((box, bool(marks)))
    # One empty box among coloured ones is the white entry of a chart's key.
    if not has_swatches or len(found) > 1:
        for box, is_ticked in found:
            _write(box, is_ticked, pieces)


def _is_small(left: float, top: float, right: float, bottom: float) -> bool:
    return right - left < 1.5 * _MOST and bottom - top < 1.5 * _MOST


def _grown(box: pymupdf.Rect, across: float, down: float) -> pymupdf.Rect:
    return pymupdf.Rect(box.x0 - across, box.y0 - down, box.x1 + across, box.y1 + down)


def _is_square(width: float, height: float) -> bool:
    return _LEAST <= width <= _MOST and abs(width - height) <= 0.2 * width


def may_have_boxes(shapes: list[Shape]) -> bool:
    """Whether there is a small square shape, or both a level and an upright stroke of such a square's length."""
    sizes = {(round(e.right - e.left), round(e.bottom - e.top)) for e in shapes if e.argb is not None}
    level = {width for width, height in sizes if height <= 2 and _LEAST <= width <= _MOST}
    upright = {height for width, height in sizes if width <= 2}
    return any(_is_square(*size) for size in sizes) or any(abs(a - b) <= 2 for a in level for b in upright)


def _is_plain(path: Any) -> bool:
    """A rectangle or a circle."""
    kinds = [item[0] for item in path["items"]]
    is_level = all(min(abs(a - b) for a, b in zip(*e[1:], strict=True)) < 0.3 for e in path["items"] if e[0] == "l")
    return is_level and (kinds in (["re"], ["qu"], ["re", "re"]) or (4 <= len(kinds) <= 9 and "re" not in kinds))


def _is_outline(rect: pymupdf.Rect, path: Any) -> bool:
    is_hollow = "s" in path["type"] or [item[0] for item in path["items"]] == ["re", "re"]
    return is_hollow and _is_square(rect.width, rect.height) and _is_plain(path)


def _is_outline_of(rect: pymupdf.Rect, box: pymupdf.Rect) -> bool:
    return all(abs(a - b) < 1.2 for a, b in zip((*rect.tl, *rect.br), (*box.tl, *box.br), strict=True))


def _boxes_of_lines(paths: list[tuple[pymupdf.Rect, Any]]) -> Iterator[pymupdf.Rect]:
    level = [rect for rect, _ in paths if rect.y1 - rect.y0 < 1.5 and rect.x1 - rect.x0 >= _LEAST]
    upright = [rect for rect, _ in paths if rect.x1 - rect.x0 < 1.5 and rect.y1 - rect.y0 >= _LEAST - 1]
    for side in upright:
        ends = [each for each in level if abs(each.x0 - side.x0) < 1.5]
        top, bottom = (next((e for e in ends if abs(e.y0 - y) < 1.5), None) for y in (side.y0, side.y1))
        if top is None or bottom is None or not _is_square(top.width, bottom.y1 - top.y0):
            continue
        if any(abs(other.x1 - top.x1) < 1.5 and abs(other.y0 - side.y0) < 1.5 for other in upright):
            yield pymupdf.Rect(top.x0, top.y0, top.x1, bottom.y1)


def _distinct(boxes: list[pymupdf.Rect]) -> list[pymupdf.Rect]:
    """Without those inside another."""
    kept: list[pymupdf.Rect] = []
    for box in sorted(boxes, key=lambda each: -each.width):
        if not any(_grown(each, 1, 1).contains(box) for each in kept):
            kept.append(box)
    return kept


def _is_mark(rect: pymupdf.Rect, path: Any, box: pymupdf.Rect) -> bool:
    """Ink inside a box, other than its own outline and background."""
    inset = box.width / 5
    if not _grown(box, -inset, -inset).contains((rect.tl + rect.br) / 2) or rect.width > 1.6 * box.width:
        return False
    if _is_outline_of(rect, box) and _is_plain(path):
        return path["type"] != "s" and len(path["items"]) != 2 and min(path.get("fill") or [1]) < 0.8
    return bool(min(path.get("color") or path.get("fill") or [1]) < 0.8 and max(rect.width, rect.height) > inset)


def _write(box: pymupdf.Rect, is_ticked: bool, pieces: list[Piece]) -> None:
    level = [each for each in pieces if box.y0 - 1 < each.baseline - each.size / 3 < box.y1 + 1]
    inside = [each for each in level if each.left < box.x1 - 1.5 and each.right > box.x0 + 1.5]
    beside = [each for each in level if each not in inside and 0.5 < box.height / each.size < 2.2]
    if not beside or any(each.text.strip() not in TYPED_TICKS for each in inside):
        return
    for each in inside:
        pieces.remove(each)
    mark = "[x]" if is_ticked or inside else "[ ]"
    label = min(beside, key=lambda each: max(each.left - box.x1, 1.5 * (box.x0 - each.right)))
    if 0 < label.left - box.x0 < box.width + 1.5 * label.size:
        label.text, label.left, label.seams = f"{mark} {label.text.lstrip()}", box.x0, ()
    elif 0 < box.x1 - label.right < box.width + 1.5 * label.size:
        label.text, label.right = f"{label.text.rstrip()} {mark}", box.x1
    else:
        pieces.append(Piece(mark, box.x0, box.x1, label.baseline, label.size, order=label.order))
