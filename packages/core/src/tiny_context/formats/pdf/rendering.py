"""Drawing a page, or the part of it that holds a table or a figure."""

import pymupdf
from PIL import Image

from tiny_context.formats.pdf.opening import opened
from tiny_context.formats.pdf.pages import read_page
from tiny_context.formats.pdf.pieces import UPRIGHT, Piece, extract_text, row_text
from tiny_context.model.pictures import Region, largest_scale
from tiny_context.reply.tokens import estimate_tokens
from tiny_context.sources.source import Source

_TYPE_PIXELS = 14
"""How high the small type on a page is drawn."""
_LEAST_SCALE, _PICTURE_SCALE, _CLOSE_SCALE = 1.4, 2.0, 3.0
"""Pixels to a point: for large type, for a page with pictures or no text, and for a picture by itself."""
_MARGIN = 8
_FIGURE_GAP = 50
"""In points: how far apart the parts of a figure and its caption may lie."""
_SAMPLED_PAGES = 5


def measure(source: Source) -> tuple[int, int]:
    with opened(source) as pdf:
        sample = [read_page(pdf, at + 1) for at in range(0, pdf.page_count, -(-pdf.page_count // _SAMPLED_PAGES))]
        text = "\n".join(row_text(row) for page in sample for row in page.rows)
        return pdf.page_count, round(estimate_tokens(text) * pdf.page_count / len(sample))


def draw(source: Source, region: Region) -> Image.Image:
    with opened(source) as pdf:
        page = pdf[region.page - 1]
        text, area = extract_text(page), page.rect
        if region.box:
            area = _with_whole_lines(pymupdf.Rect(region.box), text.by_direction[UPRIGHT]) & page.rect
            area = page.rect if area.is_empty else area
        pieces = [piece for each in text.by_direction.values() for piece in each]
        shown = (
            [each for each in text.by_direction[UPRIGHT] if area.intersects(_box_of(each))] if region.box else pieces
        )
        scale = _scale_for(shown)
        if not shown or any(area.intersects(each) for each in text.pictures):
            scale = max(scale, _CLOSE_SCALE if region.box else _PICTURE_SCALE)
        # A page as long as a till roll is cut into strips afterwards.
        scale = min(scale, largest_scale(area.width, max(min(area.height, 2.5 * area.width), area.height / 4)))
        drawn = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area, alpha=False)
        return Image.frombytes("RGB", (drawn.width, drawn.height), drawn.samples)


def _scale_for(pieces: list[Piece]) -> float:
    """By the smallest type that more than a few characters are set in."""
    sizes = sorted(piece.size for piece in pieces for _ in piece.text)
    return max(_TYPE_PIXELS / max(sizes[len(sizes) // 20], 1), _LEAST_SCALE) if sizes else _LEAST_SCALE


def _box_of(piece: Piece) -> pymupdf.Rect:
    return pymupdf.Rect(piece.left, piece.baseline - piece.size, piece.right, piece.baseline + piece.size / 4)


def _with_whole_lines(area: pymupdf.Rect, pieces: list[Piece]) -> pymupdf.Rect:
    """Widened so that it cuts through no word or number."""
    whole = pymupdf.Rect(area)
    for box in filter(area.intersects, map(_box_of, pieces)):
        whole |= box
    return pymupdf.Rect(whole.x0 - _MARGIN, whole.y0, whole.x1 + _MARGIN, whole.y1)


def pictures_on(source: Source, number: int) -> list[Region]:
    with opened(source) as pdf:
        return [Region(number, box) for box in read_page(pdf, number).pictures]


def figure_at(source: Source, number: int, caption: str) -> Region:
    """The caption with the drawings that reach it from above, or else from below. The whole page if there are none."""
    with opened(source) as pdf:
        page = pdf[number - 1]
        found = page.search_for(caption[:40])
        if not found or page.rotation:
            return Region(number)
        blocks = [pymupdf.Rect(block[:4]) for block in page.get_text("blocks")]
        label = next((each for each in blocks if each.intersects(found[0])), found[0])
        drawn = [pymupdf.Rect(box) for kind, box in page.get_bboxlog() if "text" not in kind]
        drawn = [each for each in drawn if each.get_area() < 0.9 * page.rect.get_area()]
        above = sorted((each for each in drawn if each.y0 < label.y0), key=lambda each: -each.y1)
        below = sorted((each for each in drawn if each.y0 >= label.y0), key=lambda each: each.y0)
        reached = [area for side in (above, below) if (area := _reach(label, side)).height > label.height + _FIGURE_GAP]
        if not reached:
            return Region(number)
        # Captions go above a figure in some books and below in others. The margin takes in its titles and labels.
        top, bottom = min(each.y0 for each in reached), max(each.y1 for each in reached)
        return Region(number, (0, top - _FIGURE_GAP / 2, page.rect.width, bottom + _FIGURE_GAP / 2))


def _reach(start: pymupdf.Rect, nearest_first: list[pymupdf.Rect]) -> pymupdf.Rect:
    area = pymupdf.Rect(start)
    for each in nearest_first:
        if max(area.y0 - each.y1, each.y0 - area.y1) > _FIGURE_GAP:
            break
        area.y0, area.y1 = min(area.y0, each.y0), max(area.y1, each.y1)
    return area
