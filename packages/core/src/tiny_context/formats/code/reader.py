"""Source code as its own lines, with its definitions as headings."""

from tiny_context.formats.code import language_of
from tiny_context.formats.code.by_keyword import definitions_by_keyword
from tiny_context.formats.code.definitions import Outliner
from tiny_context.formats.code.grammars import grammar_for
from tiny_context.formats.code.repairs import parse_forgivingly
from tiny_context.formats.code.sql import sql_definitions
from tiny_context.model.document import Document
from tiny_context.model.notes import Code, Note
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text


def read_document(source: Source, *, top_only: bool = False) -> Document:
    document, language = Document(text=read_text(source)), language_of(source) or ""
    code = document.text.encode("utf-8", "replace")
    if language == "SQL":
        document.headings = sql_definitions(document)
    elif not (grammar := grammar_for(language, source.name, code)):
        document.headings = definitions_by_keyword(document, language)
        document.outline_notes.append(Note(Code.INFERRED, "Definitions are found by keyword, so some may be missing."))
    else:
        # Ruby reopens classes as namespaces, so what a file defines may lie at any depth.
        Outliner(grammar, code, document).outline(
            parse_forgivingly(grammar, code), top_only=top_only and language != "Ruby"
        )
    return document
