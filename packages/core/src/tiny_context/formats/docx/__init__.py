"""Word documents, as Word shows them with every tracked change accepted.

`story` walks the XML into paragraphs and tables, `contents` and `headings` find the structure that was only typed,
`layout` writes it all out as numbered blocks, and `margins` adds the notes, comments, headers and footers.
"""

from tiny_context.files.source import Source
from tiny_context.model.document import Document
from tiny_context.model.grid import Grid


def read_document(source: Source) -> Document:
    from tiny_context.formats.docx.reader import read_word_file

    return read_word_file(source)[0]


def read_grids(source: Source) -> list[Grid]:
    from tiny_context.formats.docx.reader import read_word_file

    document, tables = read_word_file(source)
    return [table.grid(number, document.locate(*span)) for number, (table, span) in enumerate(tables, 1)]


def glance(source: Source) -> str:
    from tiny_context.formats.docx.glancing import glance_at

    return glance_at(source)


def fingerprints(source: Source) -> dict[str, list[str]]:
    from tiny_context.formats.office_package import package_fingerprints

    return package_fingerprints(source)
