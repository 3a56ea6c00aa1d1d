"""A Word file from its package to a Document."""

from tiny_context.formats.docx.contents import mark_typed_contents
from tiny_context.formats.docx.headings import infer_headings, take_title
from tiny_context.formats.docx.margins import filled_in, write_margins
from tiny_context.formats.docx.numbering import Numbering
from tiny_context.formats.docx.references import References
from tiny_context.formats.docx.story import Definitions, StoryReader
from tiny_context.formats.docx.styles import Styles
from tiny_context.formats.office.blocks import BlockWriter, running_paragraphs
from tiny_context.formats.office.markup import W
from tiny_context.formats.office.package import open_package
from tiny_context.formats.office.parts import main_part, stated_title
from tiny_context.formats.office.revisions import deleted_texts, revision_notes
from tiny_context.formats.office.story import paragraphs_in
from tiny_context.formats.office.table_cells import Table
from tiny_context.model.document import NO_TEXT_LAYER, Document, Span
from tiny_context.model.grid import Grid
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source

_ONLY_PICTURES = Note(
    Code.NO_TEXT_LAYER, f"{NO_TEXT_LAYER}: the body is only images. View them, or run OCR to get their text."
)


def read_word_file(source: Source) -> tuple[Document, list[tuple[Table, Span]]]:
    """The document, and the tables of its body with their places in it."""
    with source.reading(), open_package(source) as package:
        main = main_part(package)
        if not main.root.tag.startswith(W):
            raise ValueError("its main part is not a Word document")
        styles = Styles(main.related_root("styles"))
        references = References(main.related_root("settings"), next(main.root.iter(W + "sectPr"), None))
        definitions = Definitions(styles, Numbering(main.related_root("numbering"), styles), references)
        reader = StoryReader(main, definitions)
        body = [item for each in main.root.iterfind(W + "body") for item in reader.read(each)]
        paragraphs = list(running_paragraphs(body))
        mark_typed_contents(paragraphs)
        title = take_title(paragraphs, styles)
        inferred = infer_headings(paragraphs, styles)
        writer = BlockWriter()
        writer.write(body)
        tables = list(writer.tables)
        is_pictures = main.omissions.pictures > 0 and not any(each.bare for each in paragraphs_in(body))
        write_margins(main, definitions, writer)
        redlines = filled_in(writer.redlines(), main, definitions)
        document = writer.builder.finish(
            title=title or stated_title(package),
            tables=writer.table_spans,
            furniture=writer.furniture,
            unshown={"Hidden words": "".join(references.hidden).split(), "Tracked deletions": deleted_texts(redlines)},
            redlines=redlines,
            notes=[
                *revision_notes(redlines),
                *references.document_notes(),
                *main.omissions.notes(),
                *([_ONLY_PICTURES] if is_pictures else []),
            ],
            outline_notes=[Note(Code.INFERRED, f"{count(inferred, 'heading')} inferred from bold, capitals or size.")]
            if inferred
            else [],
        )
    return document, tables


def read_document(source: Source) -> Document:
    return read_word_file(source)[0]


def read_grids(source: Source) -> list[Grid]:
    document, tables = read_word_file(source)
    return [table.grid(number, document.locate(*span)) for number, (table, span) in enumerate(tables, 1)]
