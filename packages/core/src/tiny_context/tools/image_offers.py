"""The call that shows what a reply could only mark: a picture, a page with no text, or a doubtful table."""

import re
from collections.abc import Container, Iterable

from tiny_context.model.context import hint
from tiny_context.model.document import NO_TEXT_LAYER, PICTURE_MARKS, Document
from tiny_context.model.locator import Locator, Unit, locators_data, parse_numbers
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import number_ranges
from tiny_context.sources.source import Source
from tiny_context.views.documents import document_parts, first_part

_MOST_PLACES = 3


def image_offer(path: str, unit: Unit, numbers: Iterable[int]) -> str:
    """Empty if there are no numbers. Between a document's pictures there is nothing to show, so one range will do."""
    if not (chosen := sorted(set(numbers))):
        return ""
    if unit is Unit.PAGES:
        runs = number_ranges(chosen, len(chosen)).split(", ")
        locators = [Locator(pages=run) for run in runs[:_MOST_PLACES]]
    else:
        locators = [Locator.of(unit, chosen[0], chosen[-1])]
    return f"To see it: {hint('read_section', path=path, locator=locators_data(locators), image=True)}"


def pictured_blocks(source: Source, document: Document, blocks: Iterable[tuple[int, str]]) -> list[int]:
    """Of some blocks, each a number and the text that is shown of it, those with a mark that an image explains."""
    if source.format.pages:
        noted = {*noted_pages(document.notes), *(at for at, mark in document.marks.items() if NO_TEXT_LAYER in mark)}
        return [number for number, text in blocks if number in noted or PICTURE_MARKS.search(text)]
    return [number for number, text in blocks if number in document.pictures and PICTURE_MARKS.search(text)]


def noted_pages(notes: Iterable[Note], codes: Container[Code] = (Code.DOUBTFUL, Code.NO_TEXT_LAYER)) -> list[int]:
    places = (note.place for note in notes if note.code in codes)
    ranges = (
        each for place in places if (found := re.match(r"pages? ([\d, -]+)", place)) for each in _ranges(found[1])
    )
    return [number for each in ranges for number in each]


def _ranges(text: str) -> list[range]:
    return [range(int(first), int(last or first) + 1) for first, last in re.findall(r"(\d+)(?:-(\d+))?", text)]


def offer_for_place(source: Source, locator: Locator) -> str:
    """For a place whose text marks a picture."""
    if (unit := locator.unit) is not source.format.unit or not (source.format.pages or source.format.picture):
        return ""
    first, last = parse_numbers(getattr(locator, unit.value), unit)
    numbers: Iterable[int] = range(first, (last or first) + 1)
    if not source.format.pages:
        numbers = next(document_parts(source, first)).pictures.keys() & numbers
    return image_offer(source.name, unit, numbers)


def offer_for_notes(source: Source, notes: list[Note]) -> str:
    """For a reply whose notes speak of the whole file."""
    if source.format.pages:
        return image_offer(source.name, Unit.PAGES, noted_pages(notes, [Code.DOUBTFUL]) or noted_pages(notes))
    if source.format.picture and any(note.code is Code.NO_TEXT_LAYER for note in notes):
        return image_offer(source.name, source.format.unit, first_part(source).pictures)
    return ""
