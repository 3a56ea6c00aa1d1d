"""Source code as its own lines, with its definitions as headings."""

from tiny_context.formats.code import language_of
from tiny_context.formats.code.definitions import Outliner
from tiny_context.formats.code.grammars import grammar_for
from tiny_context.formats.code.repairs import parse_forgivingly
from tiny_context.formats.code.sql import sql_definitions
from tiny_context.model.document import Document
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text


def read_document(source: Source) -> Document:
    document = Document(text=read_text(source))
    code = document.text.encode("utf-8", "replace")
    grammar = grammar_for(language_of(source) or "", source.name, code)
    root = parse_forgivingly(grammar, code)
    if language_of(source) == "SQL":
        document.headings = sql_definitions(document, root)
    else:
        Outliner(grammar, code, document).outline(root)
    return document
