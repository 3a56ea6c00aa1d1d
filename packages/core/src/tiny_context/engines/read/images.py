"""Resolving a locator to pages, parts of pages or pictures, each of which can be drawn."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from tiny_context.engines.read.places import NoSuchHeading, find_place, no_such_block
from tiny_context.formats import Pages, decode_image, names_of
from tiny_context.model.context import hint, report_progress
from tiny_context.model.document import PICTURE_MARKS
from tiny_context.model.locator import Locator, Unit, parse_numbers
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Embedded, Region
from tiny_context.reply.phrases import count, number_ranges, one_line
from tiny_context.sources.source import Source
from tiny_context.views.documents import document_parts, first_part, raw_tokens

if TYPE_CHECKING:
    from PIL.Image import Image as Pixels

_NOT_SHOWN = "Charts, drawings (EMF, WMF, SVG) and linked pictures can't be shown; save the file as PDF to see them."
_FIGURE = r"(?i)\s*(?!table)[^\W\d]{3,12}\.? ?[A-Z]?[-.]?\d+(?:[-.]\d+)*"


class Shot(NamedTuple):
    locator: Locator
    """It gives this one alone."""
    rest: Locator
    """It gives this one and the later ones of its place."""
    draw: "Callable[[], Pixels]"
    label: str = ""


class ImageFinder:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.notes: list[Note] = []
        if source.format.pages:
            self._page_count, self.raw_tokens = source.format.pages.measure(source)
        elif source.format.picture:
            self.raw_tokens = raw_tokens(source, first_part(source))
        else:
            raise source.error(
                f"this is {source.format}, and images come from {names_of(lambda each: each.pages or each.picture)}. "
                "Leave out image, or save the file as PDF."
            )

    def find(self, locator: Locator) -> list[Shot]:
        """Never empty."""
        if not (pages := self._source.format.pages):
            return self._chosen(locator, list(self._embedded(locator)) or self._refuse_text(locator))
        if locator.sheet is not None and self._source.format.grids:
            return self._chosen(locator, self._captioned(pages, locator, locator.sheet))
        try:
            numbers = self._page_numbers(locator)
        except NoSuchHeading:
            if figure := self._figure(pages, locator, locator.heading or ""):
                return figure
            raise
        if locator.picture and pages.pictures:
            return self._chosen(locator, list(self._pictures_on(pages, numbers)))
        return [
            Shot(Locator.of(Unit.PAGES, at), Locator.of(Unit.PAGES, at, numbers[-1]), self._drawing(pages, Region(at)))
            for at in numbers
        ]

    def _drawing(self, pages: Pages, region: Region) -> "Callable[[], Pixels]":
        return partial(pages.draw, self._source, region)

    def _page_numbers(self, locator: Locator) -> range:
        """Pages that are given by number need no text, which for a long file or a scan is slow to get."""
        if locator.unit not in (None, Unit.PAGES, Unit.SLIDES) or locator.heading is not None or locator.sheet:
            numbers = [block.number for block in find_place(self._source, locator).blocks]
            if not numbers:
                raise self._source.error(f"there is nothing at {locator}. Leave out offset.")
            return range(numbers[0], numbers[-1] + 1)
        first, last = parse_numbers(locator.pages or locator.slide or "1-", Unit.PAGES)
        if first > self._page_count:
            raise no_such_block(self._source, Unit.PAGES, self._page_count, first, image=True)
        return range(first, min(last or self._page_count, self._page_count) + 1)

    def _pictures_on(self, pages: Pages, numbers: range) -> Iterator[Shot]:
        assert pages.pictures
        for number in numbers:
            report_progress(number - numbers.start, len(numbers), "Finding pictures")
            for at, region in enumerate(pages.pictures(self._source, number), 1):
                own = Locator(pages=str(number), picture=str(at))
                yield Shot(own, own, self._drawing(pages, region))

    def _captioned(self, pages: Pages, locator: Locator, name: str) -> list[Shot]:
        from tiny_context.sql.places import document_grid

        if figure := self._figure(pages, locator, name):
            return figure
        grid, label = document_grid(self._source, name)
        several = len(grid.regions) > 1
        owns = (Locator(sheet=name, picture=str(at + 1) if several else None) for at in range(len(grid.regions)))
        return [
            Shot(own, own, self._drawing(pages, region), f"page {region.page} of {label}" if several else label)
            for own, region in zip(owns, grid.regions, strict=True)
        ]

    def _figure(self, pages: Pages, locator: Locator, name: str) -> list[Shot]:
        """By the label that its caption starts with, such as `Figure 3`. `Figure 3 shows` only starts a sentence."""
        if not pages.figure or not (label := re.match(_FIGURE, name)):
            return []
        document, words = first_part(self._source), r"\s*".join(map(re.escape, label[0].split()))
        captions = [
            found
            for found in re.finditer(rf"(?m)^(?i:{words})(?![-.]?\d|\w| [a-z]|[,)]).*", document.text)
            if not any(start <= found.start() < end for start, end in document.furniture)
        ]
        if not captions:
            return []
        # A list of figures comes before the figures themselves.
        *others, number = (document.index_at(each.start()) + 1 for each in captions)
        if others := sorted(set(others) - {number}):
            self.notes.append(Note(Code.METHOD, f"Other matches: pages {number_ranges(others, 8)}."))
        region, own = pages.figure(self._source, number, captions[-1][0]), replace(locator, picture=None)
        return [Shot(own, own, self._drawing(pages, region), f"{one_line(captions[-1][0], 80)}, page {number}")]

    def _embedded(self, locator: Locator) -> Iterator[Shot]:
        place = find_place(self._source, locator)
        unit, parts, part, lost = place.document.unit, None, place.document, 0
        for block in place.blocks:
            while block.number >= part.first + len(part.starts):
                part = next(parts := parts or document_parts(self._source, block.number))
            pictures = part.pictures.get(block.number, [])
            lost += max(len(PICTURE_MARKS.findall(block.text)) - len(pictures), 0)
            for at, picture in enumerate(pictures, 1):
                own = replace(Locator.of(unit, block.number), picture=str(at) if len(pictures) > 1 else None)
                yield Shot(own, own, partial(self._decoded, picture))
        if lost:
            self.notes.append(Note(Code.NOT_READ, f"Left out {count(lost, 'picture')}. {_NOT_SHOWN}"))
        if unit is Unit.SLIDES:
            self.notes.append(Note(Code.METHOD, "These are a slide's pictures. To see its layout, save it as PDF."))

    def _decoded(self, picture: Embedded) -> "Pixels":
        assert self._source.format.picture
        with self._source.reading():
            data = self._source.format.picture(self._source, picture.address)
        pixels: Pixels = decode_image(self._source, data, picture.margins)
        return pixels

    def _refuse_text(self, locator: Locator) -> list[Shot]:
        source, unit = self._source, self._source.format.unit
        numbers = list(islice((number for part in document_parts(source) for number in sorted(part.pictures)), 100))
        if not numbers:
            raise source.error(f"it holds no picture that can be shown. {_NOT_SHOWN}")
        raise source.error(
            f"{one_line(str(locator), 100)} holds no picture that can be shown. {_NOT_SHOWN} "
            f"Pictures are at {unit} {number_ranges(numbers, 12)}: {hint('read_section', path=source.name, image=True)}"
        )

    def _chosen(self, locator: Locator, shots: list[Shot]) -> list[Shot]:
        """Those that the locator's `picture` picks out of all that its place has."""
        first, last = parse_numbers(locator.picture or "1-", "picture")
        if first > len(shots):
            whole = replace(locator, picture=None)
            call = hint("read_section", path=self._source.name, locator=whole.to_data() or None, image=True)
            raise self._source.error(f"{str(whole) or 'it'} has {count(len(shots), 'picture')}. Try {call}")
        last = min(last or len(shots), len(shots))
        return [
            shots[at - 1]._replace(rest=replace(locator, picture=f"{at}-{last}" if at < last else str(at)))
            for at in range(first, last + 1)
        ]
