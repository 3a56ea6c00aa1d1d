"""The part of a page that shows a table or a figure. Too much is better than too little."""

import pymupdf

from tiny_context.formats.pdf.pages import Page
from tiny_context.formats.pdf.pieces import UPRIGHT, Row
from tiny_context.formats.pdf.table_finder import NUMBER, Table
from tiny_context.model.pictures import Region

_ROW_GAP, _ABOVE, _BELOW = 8, 7, 3
"""In ems: how far apart rows of figures may lie, and the margins that hold a table's title, units and footnotes."""
_FIGURE_GAP = 50
"""In points: how far apart the parts of a figure and its caption may lie."""
_LONGEST_LABEL, _LONGEST_SIDE_LINE = 120, 35
"""In characters. Longer text is prose, such as that of the next column."""
_PADDING = 5


def table_region(page: Page, table: Table) -> Region:
    """An image is wanted most where a table was misread, so this takes in the rows of figures that adjoin it."""
    if page.direction != UPRIGHT or page.mirrored or page.is_scan:
        return Region(page.number)
    left, right, size = table.columns[0].left, table.columns[-1].right, table.size
    top, bottom = table.baselines[0], table.bottom

    def has_figure(row: Row) -> bool:
        return len(row) > 1 and any(e.left < right and e.right > left and NUMBER.fullmatch(e.text.strip()) for e in row)

    adjoining = []
    for row in page.rows:
        if bottom + size / 2 < row[0].baseline < bottom + _ROW_GAP * size and has_figure(row):
            bottom = row[0].baseline
            adjoining += row
    for row in reversed(page.rows):
        if top - _ROW_GAP * size < row[0].baseline < top - size / 2 and has_figure(row):
            top = row[0].baseline
            adjoining += row
    left, right = min([left, *(e.left for e in adjoining)]), max([right, *(e.right for e in adjoining)])
    return Region(page.number, (left - size, top - _ABOVE * size, right + size, bottom + _BELOW * size))


def figure_region(page: pymupdf.Page, caption: str) -> Region:
    """The caption, the drawings that reach it from above or below, and their labels. Else the whole page."""
    number, found = page.number + 1, page.search_for(caption[:40])
    if not found or page.rotation:
        return Region(number)
    blocks = [(pymupdf.Rect(block[:4]), block[4]) for block in page.get_text("blocks")]
    own = next((box for box, _ in blocks if box.intersects(found[0])), found[0])
    drawn = [pymupdf.Rect(box) for kind, box in page.get_bboxlog() if "text" not in kind]
    drawn = [each for each in drawn if each.get_area() < 0.9 * page.rect.get_area()]
    above = sorted((each for each in drawn if each.y0 < own.y0), key=lambda each: -each.y1)
    below = sorted((each for each in drawn if each.y0 >= own.y0), key=lambda each: each.y0)
    reached = [area for side in (above, below) if (area := _reach(own, side)).height > own.height + _FIGURE_GAP]
    if not reached:
        return Region(number)
    area = reached[0] | reached[-1]
    near = pymupdf.Rect(area.x0 - _FIGURE_GAP, area.y0 - _FIGURE_GAP / 2, area.x1 + _FIGURE_GAP, area.y1)
    near.y1 += _FIGURE_GAP / 2 if area.y1 > own.y1 else 0
    for box, text in blocks:
        is_beside = box.x1 < area.x0 or box.x0 > area.x1
        is_prose = len(text) > _LONGEST_LABEL or (is_beside and max(map(len, text.split("\n"))) > _LONGEST_SIDE_LINE)
        if near.intersects(box) and not is_prose:
            area |= box
    return Region(number, (area.x0, area.y0 - _PADDING, area.x1, area.y1 + _PADDING))


def _reach(start: pymupdf.Rect, nearest_first: list[pymupdf.Rect]) -> pymupdf.Rect:
    """By coordinates, since PyMuPDF leaves a line, which has no area, out of a union."""
    left, top, right, bottom = start.x0, start.y0, start.x1, start.y1
    for each in nearest_first:
        if max(top - each.y1, each.y0 - bottom) > _FIGURE_GAP:
            break
        left, top, right, bottom = min(left, each.x0), min(top, each.y0), max(right, each.x1), max(bottom, each.y1)
    return pymupdf.Rect(left, top, right, bottom)
