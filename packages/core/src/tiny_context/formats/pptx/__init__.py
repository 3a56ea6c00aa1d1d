"""PowerPoint presentations: a block for each slide, its title first, then its shapes, speaker notes and comments."""

from tiny_context.files.source import Source
from tiny_context.model.document import Document
from tiny_context.model.grid import Grid


def read_document(source: Source) -> Document:
    from tiny_context.formats.pptx.reader import read_presentation

    return read_presentation(source)[0]


def read_grids(source: Source) -> list[Grid]:
    from tiny_context.formats.pptx.reader import read_presentation

    _, tables = read_presentation(source)
    return [table.grid(number, locator) for number, (table, locator) in enumerate(tables, 1)]


def glance(source: Source) -> str:
    from tiny_context.formats.pptx.reader import glance_at

    return glance_at(source)


def fingerprints(source: Source) -> dict[str, list[str]]:
    from tiny_context.formats.office_package import package_fingerprints

    return package_fingerprints(source)
