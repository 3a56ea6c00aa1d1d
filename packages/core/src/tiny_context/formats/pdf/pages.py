"""What each page holds, before it is laid out."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import pymupdf
from pymupdf import mupdf

from tiny_context.formats.pdf import overlays
from tiny_context.formats.pdf.fillings import add_typed_values, tick_printed_boxes
from tiny_context.formats.pdf.glyphs import RIGHT_TO_LEFT, pieces_from_glyphs, read_glyphs
from tiny_context.formats.pdf.line_numbers import without_line_numbers
from tiny_context.formats.pdf.opening import PAGE_FAULTS, take_complaints
from tiny_context.formats.pdf.pieces import (
    DOWNWARD,
    SLANTED,
    UPRIGHT,
    UPWARD,
    PageText,
    Piece,
    Row,
    plain_line,
    row_text,
    text_layer,
    tidy_rows,
)
from tiny_context.formats.pdf.recovery import best_text
from tiny_context.formats.pdf.rules import Rules, read_rules
from tiny_context.formats.pdf.seams import part_at_seams
from tiny_context.formats.pdf.strikes import STROKE, Strike, find_strikes, strike_glyphs, strike_pieces
from tiny_context.formats.pdf.ticks import add_ticks, may_have_boxes
from tiny_context.formats.pdf.turned_headers import stood_upright
from tiny_context.model.context import report_progress
from tiny_context.model.pictures import Box
from tiny_context.reply.phrases import number_ranges

_LOST_CONTENT = re.compile(
    r"syntax error|zlib error|read error|premature end|not a stream|cannot (load|find) (object|page)|non-page", re.I
)
_ABOUT_APPEARANCE = re.compile(r"syntax error: .*(?:ICC profile|JPX|ExtGState).*")
_LABEL_BYTES = 64
_LEAST_PICTURE = 14
"""In points: about a line of text."""
_CAPTION_CHARACTERS = 120
"""A scan often carries a little real text, such as a stamp or a fax header."""


@dataclass
class Page:
    pdf: pymupdf.Document
    number: int
    label: str = ""
    """The page number that is printed on it."""
    line_numbers: str = ""
    """The first and last of those in its margin."""
    width: float = 0
    height: float = 0
    rows: list[Row] = field(default_factory=list)
    """The text that runs in the page's main direction. Right-to-left pages are mirrored."""
    turned: list[list[Row]] = field(default_factory=list)
    """The text in each other direction."""
    headers: list[Row] = field(default_factory=list)
    footers: list[Row] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Annotations, as lines."""
    pictures: list[Box] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    direction: int = UPRIGHT
    mirrored: bool = False
    has_text: bool = False
    by_codes: bool = False
    """Whether some of its characters have no Unicode mapping, and were read by their codes."""
    pictured: bool = False
    """Whether what it shows is in an image or a drawing."""
    is_recognised: bool = False
    """Whether any of its text comes from OCR."""
    is_scan: bool = False
    """Whether all of it does."""
    is_examined: bool = False
    """Whether OCR has been over the whole page, though it may have found nothing."""
    waiting: bool = False
    """Whether the call had no time left to recognise it, or a picture on it."""
    is_unread: bool = False
    """Whether the call had no time left to read it at all."""
    damaged: bool = False
    is_repaired: bool = False
    """Whether the file had needed repair by the time that it was read."""
    has_rules: bool = False
    has_uprights: bool = False
    strikes: list[Strike] = field(default_factory=list)
    """Empty unless some of its text is struck out."""
    drawings: list[Any] = field(default_factory=list)
    """Kept for `rules`, if they had to be read anyway."""

    @property
    def margins(self) -> tuple[int, int]:
        return len(self.headers), len(self.footers)

    def set_aside(self, headers: int, footers: int) -> None:
        """Move so many rows from the top to the headers, and from the bottom to the footers."""
        if headers:
            self.headers, self.rows = self.rows[:headers], self.rows[headers:]
        if footers:
            self.footers, self.rows = self.rows[-footers:], self.rows[:-footers]

    @cached_property
    def rules(self) -> Rules:
        """Finding them costs as much as the text did, so they are asked for only where they settle a doubt."""
        if not self.has_rules:
            return Rules([], [])
        return read_rules(self.pdf[self.number - 1], self.drawings, self.width if self.mirrored else None)

    def rules_through(self, x: float, top: float, bottom: float) -> list[float]:
        """The heights at which lines cross an upright strip, from the top down. A double line counts once."""
        heights = sorted(e.at for e in self.rules.across if top < e.at < bottom and e.start - 3 <= x <= e.end + 3)
        return [at for at, above in zip(heights, [top - 9, *heights], strict=False) if at - above > 4]

    def part(self, pieces: list[Piece]) -> list[Piece]:
        """Pieces cut, glyph by glyph, at upright lines and at runs of spaces. This is slow, so few should ask."""
        if self.direction != UPRIGHT or self.mirrored or self.is_scan or not pieces:
            return pieces
        walls = [rule for rule in self.rules.down if not rule.is_shading]
        layer = text_layer(self.pdf[self.number - 1], by_codes=self.by_codes)
        glyphs = strike_glyphs(read_glyphs(layer, [piece.baseline for piece in pieces]), self.strikes)
        glyphs.sort(key=attrgetter("baseline"))
        baselines = [glyph.baseline for glyph in glyphs]
        parted = []
        for piece in pieces:
            low, high = (bisect_left(baselines, piece.baseline + ems * piece.size) for ems in (-0.55, 0.3))
            left, right = piece.left - piece.size / 2, piece.right + piece.size / 2
            own = [glyph for glyph in glyphs[low:high] if left < (glyph.left + glyph.right) / 2 < right]
            parts = [
                replace(each, order=piece.order)
                for row in tidy_rows(pieces_from_glyphs(own, False, walls))
                for each in row
            ]
            # A link's target or a form's value has no glyphs, and must not be lost.
            parted += parts if _letters(row_text(parts)) == _letters(piece.text) else [piece]
        return parted

    def mirror(self, pieces: list[Piece]) -> None:
        for piece in pieces:
            piece.left, piece.right = self.width - piece.right, self.width - piece.left


def _letters(text: str) -> list[str]:
    return sorted(filter(str.isalnum, text))


def read_pages(pdf: pymupdf.Document) -> list[Page]:
    pages: list[Page] = []
    # A repair part of the way through can lower the count.
    while len(pages) < (total := pdf.page_count):
        report_progress(len(pages), total, "Reading pages")
        pages.append(read_page(pdf, len(pages) + 1))
        pages[-1].drawings = []  # Those of every page might not fit in memory.
    return pages


def read_page(pdf: pymupdf.Document, number: int) -> Page:
    page = Page(pdf, number)
    try:
        stored = pdf.load_page(number - 1)
        take_complaints()
        text = best_text(stored)
        page.damaged = _loses_text(take_complaints())
        _fill(page, stored, text)
    except PAGE_FAULTS:
        page.damaged = True
    page.is_repaired = pdf.is_repaired
    return page


def _loses_text(complaints: str) -> bool:
    others, harmless = _ABOUT_APPEARANCE.subn("", complaints)
    return bool(_LOST_CONTENT.search(others.replace("encountered syntax errors", "") if harmless else others))


def _fill(page: Page, stored: pymupdf.Page, text: PageText) -> None:
    bounds = mupdf.fz_bound_page(stored.this)
    page.width, page.height = bounds.x1, bounds.y1
    page.label = plain_line(mupdf.fz_page_label(stored.this, " " * _LABEL_BYTES, _LABEL_BYTES))
    found = text.by_direction
    written = {direction: "".join([piece.text for piece in pieces]) for direction, pieces in found.items()}
    try:
        strikes = find_strikes(stored, text.shapes, found[UPRIGHT])
    except PAGE_FAULTS:
        strikes, page.damaged = [], True
    if not written[UPRIGHT].isascii() and (letters := len(RIGHT_TO_LEFT.findall(written[UPRIGHT]))):
        page.mirrored = 2 * letters > sum(map(str.isalpha, written[UPRIGHT]))
        found[UPRIGHT] = pieces_from_glyphs(strike_glyphs(read_glyphs(text.layer), strikes), page.mirrored)
    elif strikes:
        strike_pieces(found[UPRIGHT], text.layer, strikes)
    if strikes and any(STROKE in piece.text for piece in found[UPRIGHT]):
        page.strikes = strikes
    characters = sum(map(len, written.values()))
    page.has_text, page.by_codes = characters > 0 or bool(text.set_apart), text.by_codes
    page.pictures = _distinct_pictures(text.pictures, page.width * page.height) if page.has_text else []
    if characters < _CAPTION_CHARACTERS:
        page.pictured = _is_pictured(stored, page.has_text)
    try:
        _add_overlays(page, stored, text)
    except PAGE_FAULTS:
        page.damaged = True
    if page.mirrored:
        page.mirror(found[UPRIGHT])
    size = page.width, page.height
    page.direction = _main_direction(found, written)
    for direction in (UPWARD, DOWNWARD) if page.direction == UPRIGHT and not page.mirrored else ():
        if direction in found:
            names, found[direction] = stood_upright(found[direction], direction, found[UPRIGHT], size, text.shapes)
            found[UPRIGHT] += names
    rows, numbers = without_line_numbers(tidy_rows(found.pop(page.direction)))
    page.rows, page.line_numbers = part_at_seams(rows), f"{numbers[0]}-{numbers[-1]}" if numbers else ""
    page.turned = [[[piece] for piece in found.pop(SLANTED)]] if SLANTED in found else []
    page.turned += [tidy_rows(pieces) for pieces in found.values() if pieces]
    page.has_rules = page.direction == UPRIGHT and bool(text.shapes) and not page.damaged
    page.has_uprights = page.has_rules and text.has_uprights(page.height)
    if page.direction in (UPWARD, DOWNWARD):
        page.width, page.height = page.height, page.width


def _main_direction(found: dict[int, list[Piece]], written: dict[int, str]) -> int:
    """The one with most text, unless that is only the long names of a table's columns."""
    longest = max(written, key=lambda direction: 0 if direction == SLANTED else len(written[direction]))
    return UPRIGHT if len(found[UPRIGHT]) > 2 * len(found[longest]) and len(found[longest]) < 60 else longest


def _distinct_pictures(boxes: list[Box], page_area: float) -> list[Box]:
    """Strips that touch are one picture. A rule, a bullet or a backdrop is none."""
    merged: list[list[float]] = []
    for left, top, right, bottom in sorted(boxes, key=lambda box: box[1]):
        near = (e for e in merged[-20:] if left <= e[2] + 1 and e[0] <= right + 1 and top <= e[3] + 1)
        if (right - left) * (bottom - top) > 0.9 * page_area:
            continue
        if last := next(near, None):
            last[0], last[2], last[3] = min(last[0], left), max(last[2], right), max(last[3], bottom)
        else:
            merged.append([left, top, right, bottom])
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in merged if min(x1 - x0, y1 - y0) >= _LEAST_PICTURE]


def _add_overlays(page: Page, stored: pymupdf.Page, text: PageText) -> None:
    pieces = text.by_direction[UPRIGHT]
    page.remarks = text.set_apart + overlays.add_links(stored, text.layer, pieces)
    if may_have_boxes(text.shapes):
        page.drawings = stored.get_cdrawings()
        add_ticks(stored, page.drawings, pieces)
    own = mupdf.pdf_page_from_fz_page(stored.this)
    if mupdf.pdf_first_widget(own).m_internal:
        pieces[:] = [piece for row in tidy_rows(pieces) for piece in row]
        overlays.add_form_values(stored, pieces)
        page.remarks += overlays.button_texts(stored)
    is_annotated = bool(mupdf.pdf_first_annot(own).m_internal)
    placed = tick_printed_boxes(stored, text.layer, pieces) if is_annotated or text.shapes else set()
    if is_annotated:
        placed |= add_typed_values(stored, text.shapes, pieces, placed)
        lines, page.attachments = overlays.read_annotations(stored, text.layer, placed)
        page.remarks += lines


def _is_pictured(stored: pymupdf.Page, has_text: bool) -> bool:
    drawn = stored.get_bboxlog()
    if not has_text:
        return len(drawn) > 5 or any("im" in kind for kind, _ in drawn)
    covered = sum(pymupdf.Rect(box).get_area() for kind, box in drawn if "im" in kind)
    return bool(covered > 0.7 * stored.rect.get_area())


def on_pages(numbers: list[int]) -> str:
    return f"{'page' if len(numbers) == 1 else 'pages'} {number_ranges(numbers, 8)}"


def type_sizes(page: Page) -> Counter[float]:
    """How much of the page is set in each size of type."""
    sizes: Counter[float] = Counter()
    for row in page.rows:
        sizes[round(row[0].size * 2) / 2] += len(row[0].text)
    return sizes


def body_size(sizes_by_page: list[Counter[float]]) -> float:
    """The size of type in which most of the text is set, from a sample of the pages."""
    sizes: Counter[float] = Counter()
    for each in sizes_by_page[:: len(sizes_by_page) // 40 + 1]:
        sizes.update(each)
    return commonest_size(sizes)


def commonest_size(sizes: Counter[float]) -> float:
    return max(sizes, key=sizes.__getitem__, default=10)
