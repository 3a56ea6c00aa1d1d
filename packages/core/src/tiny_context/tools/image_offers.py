"""The call that shows what a reply could only mark: a picture, a page with no text, or a doubtful word or table."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tiny_context.model.context import hint
from tiny_context.model.document import (
    CELL_SEPARATOR,
    DOUBTFUL_TABLE,
    ILLEGIBLE,
    NO_TEXT_LAYER,
    PICTURE_MARKS,
    UNSURE,
    Document,
)
from tiny_context.model.locator import DOUBTFUL_PICTURE, Locator, Unit, locators_data, parse_numbers
from tiny_context.model.notes import Code, Note
from tiny_context.reply.page import Page
from tiny_context.reply.phrases import number_ranges
from tiny_context.sources.source import Source
from tiny_context.views.documents import document_parts, first_part

if TYPE_CHECKING:
    from tiny_context.search.excerpts import Hit

_MOST_PAGE_RANGES = 8
_MOST_OTHER_RANGES = 3
_UNREAD = (Code.NO_TEXT_LAYER, Code.NOT_READ)


def offer_for_blocks(page: Page, source: Source, document: Document, blocks: Sequence[tuple[int, str]]) -> None:
    """Each block is a number, and the text that the reply shows of it."""
    pictured = [number for number, text in blocks if PICTURE_MARKS.search(text)]
    if not source.format.pages:
        page.offer(_offer(source, document.pictures.keys() & pictured))
        return
    marked = [(number, document.marks.get(number, ""), text) for number, text in blocks]
    _doubt(page, source, [number for number, mark, text in marked if _is_doubtful(mark, text)])
    unread = {*_noted_pages(document.notes, _UNREAD), *(number for number, text in blocks if _is_unsure(text))}
    page.offer(_offer(source, [*pictured, *(at for at, mark, _ in marked if at in unread or NO_TEXT_LAYER in mark)]))


def offer_for_hits(page: Page, source: Source, hits: Sequence["Hit"], *, named: bool) -> None:
    """`named` is for a reply about several files."""
    if not (source.format.pages or source.format.picture):
        return
    doubtful = [_numbers(source, hit) for hit in hits if _is_doubtful(hit.mark, hit.text)]
    _doubt(page, source, [numbers[0] for numbers in doubtful if numbers], source.name if named else "")
    marked = [hit for hit in hits if PICTURE_MARKS.search(hit.text) or _is_unsure(hit.text)]
    pictured = {number for hit in marked for number in _numbers(source, hit)}
    if pictured and not source.format.pages:
        pictured &= {number for part in document_parts(source, min(pictured)) for number in part.pictures}
    page.offer(_offer(source, pictured))


def offer_for_notes(page: Page, source: Source, notes: Sequence[Note]) -> None:
    """For notes on a whole file, or on a table in it."""
    if source.format.pages:
        page.offer(_offer(source, _noted_pages(notes, [Code.DOUBTFUL]), DOUBTFUL_PICTURE))
        page.offer(_offer(source, _noted_pages(notes, _UNREAD)))
    elif source.format.picture and any(note.code is Code.NO_TEXT_LAYER for note in notes):
        page.offer(_offer(source, first_part(source).pictures))


def _is_unsure(text: str) -> bool:
    return UNSURE in text or ILLEGIBLE in text


def _is_doubtful(mark: str, text: str) -> bool:
    return DOUBTFUL_TABLE in mark and CELL_SEPARATOR in text


def _doubt(page: Page, source: Source, numbers: list[int], path: str = "") -> None:
    if numbers:
        place = f"pages {number_ranges(sorted(set(numbers)), _MOST_PAGE_RANGES)}"
        text = f"DOUBTFUL: a table ({place}) doesn't add up to its own totals, so some figures may be misread."
        page.note(Note(Code.DOUBTFUL, text, place, path))
        page.offer(_offer(source, numbers, DOUBTFUL_PICTURE))


def _numbers(source: Source, hit: "Hit") -> range:
    """Of its blocks. None for a hit that is located in another way, such as by the lines of a page's markup."""
    if (unit := hit.locator.unit) is not source.format.unit:
        return range(0)
    first, last = parse_numbers(getattr(hit.locator, unit.value), unit)
    return range(first, (last or first) + 1)


def _noted_pages(notes: Iterable[Note], codes: Container[Code]) -> list[int]:
    places = (re.match(r"pages? ([\d, -]+)", note.place) for note in notes if note.code in codes)
    ranges = (each for found in places if found for each in _ranges(found[1]))
    return [number for first, last in ranges for number in range(first, last + 1)]


def _ranges(text: str) -> list[tuple[int, int]]:
    return [(int(first), int(last or first)) for first, last in re.findall(r"(\d+)(?:-(\d+))?", text)]


def _offer(source: Source, numbers: Iterable[int], picture: str | None = None) -> str:
    """Empty if there are no numbers."""
    if not (chosen := sorted(set(numbers))):
        return ""
    unit, ranges = source.format.unit, _ranges(number_ranges(chosen, len(chosen)))
    if unit is not Unit.PAGES and len(ranges) > _MOST_OTHER_RANGES:
        ranges = [(chosen[0], chosen[-1])]  # The text between pictures yields no image.
    locators = [replace(Locator.of(unit, *each), picture=picture) for each in ranges[:_MOST_PAGE_RANGES]]
    call = hint("read_section", path=source.name, locator=locators_data(locators), image=True)
    return f"To see {'the table' if picture else 'it'}: {call}"
