"""A PDF's views."""

from tiny_context.model.document import Document
from tiny_context.model.grid import Grid
from tiny_context.sources.source import Source


def read_document(source: Source) -> Document:
    from tiny_context.formats.pdf.document import build_document
    from tiny_context.formats.pdf.drafting import laid_out_pages
    from tiny_context.formats.pdf.opening import opened

    with opened(source) as pdf:
        return build_document(pdf, *laid_out_pages(pdf, source))


def read_grids(source: Source) -> list[Grid]:
    from tiny_context.formats.pdf.grids import find_grids
    from tiny_context.formats.pdf.opening import opened
    from tiny_context.formats.pdf.scans import recognised_pages

    with opened(source) as pdf:
        return find_grids(pdf, recognised_pages(pdf, source), source)


def fingerprints(source: Source) -> dict[str, list[str]]:
    from tiny_context.formats.pdf.checksums import fingerprints_of
    from tiny_context.formats.pdf.opening import opened

    with opened(source) as pdf:
        return fingerprints_of(pdf)


def glance(source: Source) -> str:
    from tiny_context.formats.pdf.document import describe
    from tiny_context.formats.pdf.opening import opened

    with opened(source) as pdf:
        return describe(pdf)
