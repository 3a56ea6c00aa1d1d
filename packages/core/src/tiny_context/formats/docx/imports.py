"""Content that a program attached for Word to merge in on opening (`w:altChunk`): text or another document."""

import io

from tiny_context.formats.declaration import Layout
from tiny_context.formats.docx.references import References
from tiny_context.formats.office.parts import Part
from tiny_context.formats.office.story import Item, Paragraph
from tiny_context.formats.registry import REGISTRY
from tiny_context.model.document import Document
from tiny_context.model.errors import UnreadableFile
from tiny_context.sources.source import Source, Stamp
from tiny_context.sources.text import read_text


def read_imported(chunk: Part | None, host: Part, references: References) -> list[Item]:
    document = _as_document(chunk) if chunk and chunk.name in chunk.package else None
    if document is None:
        host.omissions.things["imported section"] += 1
        return []
    references.imported_notes += document.notes
    levels = {document.index_at(heading.start): heading.level for heading in document.headings}
    items: list[Item] = []
    for index in range(len(document.starts)):
        if text := document.text[slice(*document.block_span(index))].strip():
            items.append(Paragraph(text, text, level=levels.get(index, 0), redline=document.redlines.get(index + 1)))
    return items


def _as_document(chunk: Part) -> Document | None:
    name, content = chunk.name, chunk.package.read(chunk.name)
    if name.lower().endswith((".mht", ".mhtml")) or content.lstrip()[:13].lower() == b"mime-version:":
        name, content = "page.html", _archived_page(content)
    source = Source(name, name, Stamp(len(content), 0, 0, 0), REGISTRY, content)
    try:
        with source.reading():
            found = source.format
            if found.layout is Layout.PARAGRAPHS and found.document:
                return found.document(source)
            return None if found.is_binary or found.elements else Document(text=read_text(source))
    except UnreadableFile:
        return None


def _archived_page(archive: bytes) -> bytes:
    from email import message_from_binary_file

    for each in message_from_binary_file(io.BytesIO(archive.lstrip())).walk():
        if each.get_content_type() == "text/html" and isinstance(page := each.get_payload(decode=True), bytes):
            return page
    return archive
