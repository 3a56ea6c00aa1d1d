"""Scanned pages and pictures of text, recognised and put on their pages as pieces."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import pymupdf

from tiny_context.formats import ocr
from tiny_context.formats.ocr.recognised import BLANK, MOST_PIXELS, Greys, Recognised
from tiny_context.formats.pdf.line_numbers import without_line_numbers
from tiny_context.formats.pdf.opening import PAGE_FAULTS
from tiny_context.formats.pdf.pages import Page, on_pages, read_pages
from tiny_context.formats.pdf.pieces import UPRIGHT, Piece, Row, plain_characters, tidy_rows
from tiny_context.formats.pdf.rules import Rule, Rules
from tiny_context.model.context import active_call
from tiny_context.model.document import ILLEGIBLE, NO_TEXT_LAYER, NOT_YET_RECOGNISED, RECOGNISED, UNSURE
from tiny_context.model.grid import Grid
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Box
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source

_LEAST_DPI, _USUAL_DPI, _MOST_DPI = 100, 150, 220
_LEAST_SHARE = 0.04
"""Of its page. A smaller picture is a logo or an icon."""
_FEW_PAGES = 8
_USUAL_AREA = 595 * 842
"""Layout's tolerances suit a page of about this many square points."""


class _Area(NamedTuple):
    page: Page
    box: Box | None
    """None for the whole page."""

    @property
    def name(self) -> str:
        return f"{self.page.number} {self.box}"


def recognised_pages(pdf: pymupdf.Document, source: Source) -> list[Page]:
    pages = read_pages(pdf)
    recognise_pages([(page, scanned_boxes(page)) for page in pages], source)
    return pages


def recognise_pages(
    scanned: list[tuple[Page, list[Box | None]]], source: Source, draw: Callable[[_Area], Greys] | None = None
) -> None:
    """Fill in what OCR reads in each page's boxes. A page that has to wait for another call is marked as waiting."""
    if not (areas := [_Area(page, box) for page, boxes in scanned for box in boxes]):
        return
    from tiny_context.formats.ocr.batch import recognise_all

    asked = [area for area in areas if any(area.page.number in pages for pages in active_call().pages_asked)]
    # Someone who asks for one page of a long scan should not wait for the others.
    wanted = asked if asked and len(areas) > _FEW_PAGES else asked + sorted(areas, key=lambda area: bool(area.box))
    pictures = {area.name: partial(draw or _draw, area) for area in areas}
    known = recognise_all(source, pictures, [area.name for area in wanted])
    for area in areas:
        if area.name not in known:
            area.page.waiting = source.is_partly_read = True
        elif area.box:
            _add_picture(area.page, area.box, known[area.name])
        else:
            replace_page(area.page, known[area.name])


def blank_page(pdf: pymupdf.Document, number: int) -> Page:
    """For a picture that is no page of a PDF, to be laid out like one."""
    return Page(pdf, number, width=_USUAL_AREA**0.5, height=_USUAL_AREA**0.5, pictured=True)


def scanned_boxes(page: Page) -> list[Box | None]:
    """What OCR should read, if it is installed. None is the whole page."""
    if not (page.pictured or page.pictures) or not ocr.is_installed():
        return []
    if page.pictured:
        return [None]
    boxes: list[Box | None] = []
    for box in page.pictures if page.direction == UPRIGHT and not page.mirrored else ():
        with suppress(*PAGE_FAULTS):
            boxes += [box] if _may_hold_text(page, box) else []
    return boxes


def _may_hold_text(page: Page, box: Box) -> bool:
    """Whether a picture is large, has no text layer over it, and is mostly one tone, as paper is."""
    left, top, right, bottom = box
    over = (e for row in page.rows for e in row if top < e.baseline < bottom and left < (e.left + e.right) / 2 < right)
    if (right - left) * (bottom - top) < _LEAST_SHARE * page.width * page.height or any(over):
        return False
    drawn = page.pdf[page.number - 1].get_pixmap(dpi=50, clip=box, colorspace=pymupdf.csGRAY, annots=False)
    return Greys(drawn.width, drawn.height, drawn.samples).is_like_paper


def _draw(area: _Area) -> Greys:
    """At about the resolution of the scan. A page that can't be drawn is damaged, and comes out blank."""
    try:
        stored = area.page.pdf[area.page.number - 1]
        clip = pymupdf.Rect(area.box) & stored.rect if area.box else stored.rect
        dpis = [
            72 * (each["width"] * each["height"] / size) ** 0.5
            for each in stored.get_image_info()
            if (size := pymupdf.Rect(each["bbox"]).get_area()) > 0.3 * clip.get_area()
        ]
        scale = min(max(max(dpis, default=_USUAL_DPI), _LEAST_DPI), _MOST_DPI) / 72
        scale = min(scale, (MOST_PIXELS / max(clip.get_area(), 1)) ** 0.5)
        drawn = stored.get_pixmap(
            matrix=pymupdf.Matrix(scale, scale), clip=clip, colorspace=pymupdf.csGRAY, annots=False
        )
    except PAGE_FAULTS:
        area.page.damaged = True
        return BLANK
    return Greys(drawn.width, drawn.height, drawn.samples)


def replace_page(page: Page, found: Recognised) -> None:
    """A stamp or a fax header in the text layer was recognised with the rest, but is kept if it came out otherwise."""
    page.is_examined = True
    if not any(phrase.text != ILLEGIBLE for phrase in found.phrases):
        return
    scale = (page.width * page.height / (found.width * found.height)) ** 0.5
    read = "".join("".join(phrase.text for phrase in found.phrases).split())
    typed = [piece.text.strip() for rows in (page.rows, *page.turned) for row in rows for piece in row]
    page.remarks = [text for text in typed if "".join(text.split()) not in read] + page.remarks
    page.rows, page.turned, page.pictures, page.strikes = [], [], [], []
    page.width, page.height = found.width * scale, found.height * scale
    page.direction, page.mirrored, page.has_rules, page.pictured = UPRIGHT, False, False, False
    page.has_text = page.is_scan = True
    _add(page, found, 0, 0, scale)
    page.rows, numbers = without_line_numbers(page.rows)
    page.line_numbers = f"{numbers[0]}-{numbers[-1]}" if numbers else ""


def _add_picture(page: Page, box: Box, found: Recognised) -> None:
    left, top, right, bottom = box
    if found.has_words:
        _add(page, found, left, top, min((right - left) / found.width, (bottom - top) / found.height))


def _add(page: Page, found: Recognised, left: float, top: float, scale: float) -> None:
    across = [Rule(top + y * scale, left + start * scale, left + end * scale) for y, start, end in found.across]
    down = [Rule(left + x * scale, top + start * scale, top + end * scale) for x, start, end in found.down]
    pieces = []
    for order, phrase in enumerate(sorted(found.phrases, key=lambda each: (each.baseline, each.left))):
        start, end, baseline = left + phrase.left * scale, left + phrase.right * scale, top + phrase.baseline * scale
        piece = Piece(plain_characters(phrase.text), start, end, baseline, phrase.size * scale, order=order)
        piece.bold = piece.starts_bold = piece.ends_bold = phrase.bold
        piece.compartment = sum(wall.at < start and wall.start < baseline < wall.end for wall in down)
        pieces.append(piece)
    page.rows = sorted([*page.rows, *tidy_rows(pieces)], key=lambda row: row[0].baseline)
    page.remarks = [*map(plain_characters, found.sideways), *page.remarks]
    page.rules = Rules(page.rules.across + across, page.rules.down + down)
    page.has_uprights = page.has_uprights or bool(down)
    page.is_recognised = True


def scan_mark(page: Page) -> str:
    if page.waiting:
        return NOT_YET_RECOGNISED
    return RECOGNISED if page.is_scan else f"pictures by {RECOGNISED}" if page.is_recognised else ""


def scan_notes(pages: list[Page]) -> list[Note]:
    notes = []

    def note(code: Code, about: list[Page], text: str) -> None:
        if about:
            place = on_pages([page.number for page in about])
            notes.append(Note(code, text.format(place), place))

    no_text = not any(page.has_text or page.waiting or page.is_unread for page in pages)
    unread = [page for page in pages if not (page.has_text or page.damaged or page.waiting or page.is_unread)]
    advice = ", and OCR found no text. View as images." if ocr.is_installed() else f". View as images. {ocr.HOW_TO_ADD}"
    scanned = [page for page in unread if page.pictured or no_text]
    note(Code.NO_TEXT_LAYER, scanned, f"{NO_TEXT_LAYER} on {{}} (scanned or image-only){advice}")
    captioned = [page for page in pages if page.has_text and page.pictured and not (page.waiting or page.is_examined)]
    advice = "" if scanned else f" {ocr.HOW_TO_ADD}"
    note(
        Code.NO_TEXT_LAYER, captioned, f"Mostly an image, with little text: {{}}. Words in the image need OCR.{advice}"
    )
    note(Code.NOT_YET_RECOGNISED, [page for page in pages if page.waiting], ocr.WAITING)
    recognised = [page for page in pages if page.is_recognised]
    note(Code.RECOGNISED, recognised, ocr.READ)
    illegible = [page for page in recognised if 4 * sum(map(_is_illegible, page.rows)) > len(page.rows)]
    note(Code.NOT_READ, illegible, f"Much is illegible on {{}}: OCR reads print in {ocr.SCRIPTS}. View as images.")
    return notes


def _is_illegible(row: Row) -> bool:
    return any(ILLEGIBLE in piece.text for piece in row)


def require_scans(pages: list[Page], source: Source) -> None:
    """A table may go on over any page, so none is given while a scanned page is unread."""
    if waiting := [page.number for page in pages if page.waiting and page.pictured]:
        raise source.error(f"its tables are not all read. {ocr.WAITING.format(on_pages(waiting))}")


def note_recognised(grid: Grid, pages: list[Page]) -> None:
    cells = [cell for row in grid.rows for cell in row if UNSURE in str(cell) or ILLEGIBLE in str(cell)]
    if cells and any(page.is_recognised for page in pages):
        text = f"OCR is unsure of {count(len(cells), 'cell')}, such as {cells[0]}. They match no filter on their value."
        grid.notes.append(Note(Code.NOT_READ, text, str(grid.locator)))
