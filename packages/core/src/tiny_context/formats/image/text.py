"""An image's text, by OCR. It is laid out as a PDF of scanned pages is."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tiny_context.formats import ocr
from tiny_context.model.document import Document
from tiny_context.model.errors import UnsupportedFile
from tiny_context.model.grid import Grid
from tiny_context.sources.source import Source

if TYPE_CHECKING:
    from pymupdf import Document as Pdf

    from tiny_context.formats.pdf.pages import Page

_LARGEST_ICON = 256
_NARROWEST_PAGE = 700


def read_document(source: Source) -> Document:
    with _recognised(source) as (pdf, pages):
        from tiny_context.formats.pdf.document import document_of_pages

        return document_of_pages(pdf, pages)


def read_grids(source: Source) -> list[Grid]:
    with _recognised(source) as (pdf, pages):
        from tiny_context.formats.pdf.grids import find_grids

        return find_grids(pdf, pages, source)


@contextmanager
def _recognised(source: Source) -> Iterator[tuple["Pdf", list["Page"]]]:
    if not ocr.is_installed():
        raise UnsupportedFile(source.name, f"this is an image; view it, or run OCR to get its text. {ocr.HOW_TO_ADD}")
    from tiny_context.formats.image.frames import opened, page_count, page_of
    from tiny_context.formats.ocr.recognised import Greys
    from tiny_context.formats.pdf.opening import blank
    from tiny_context.formats.pdf.scans import blank_page, recognise_pages

    with opened(source) as image:
        if not source.is_named and not _is_worth_walking(source, *image.size):
            raise UnsupportedFile(source.name, "this is an image, which OCR reads if it is named by its path.")
        with blank(page_count(image)) as pdf:
            pages = [blank_page(pdf, at + 1) for at in range(pdf.page_count)]
            recognise_pages(
                [(page, [None]) for page in pages], source, lambda area: Greys.of(page_of(image, area.page.number))
            )
            yield pdf, pages


def _is_worth_walking(source: Source, width: int, height: int) -> bool:
    """Not an icon or a banner. A repository's pictures are mostly screenshots, so there only what is like a page."""
    if any(os.path.exists(folder / ".git") for folder in Path(source.path).parents):
        return width >= _NARROWEST_PAGE and 1.25 < height / width < 1.7
    return min(width, height) > _LARGEST_ICON
