"""Comparing any two files as text: by their words if they are prose, else by their lines."""

from dataclasses import replace

from tiny_context.engines.diff.changes import Comparison, notes_of
from tiny_context.engines.diff.text.layout import Side
from tiny_context.engines.diff.text.lines import Lines
from tiny_context.engines.diff.text.prose import compare_prose
from tiny_context.engines.diff.text.symbols import add_symbols
from tiny_context.engines.diff.text.verbatim import compare_lines
from tiny_context.engines.diff.unshown import have_same_bytes, unshown_differences, unshown_in
from tiny_context.formats import Layout
from tiny_context.model.document import Document
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import byte_size
from tiny_context.sources.source import Source
from tiny_context.views.documents import document_parts, first_part, is_streamed

_LARGEST_PROSE_BYTES = 8 << 20


def compare_documents(old: Source, new: Source) -> Comparison:
    is_prose = _is_typeset(old) or _is_typeset(new) or (_is_prose(old) and _is_prose(new))
    if is_prose and (old_document := _whole(old)) and (new_document := _whole(new)):
        comparison = compare_prose(Side(old_document, old.format), Side(new_document, new.format))
        comparison.notes += notes_of(old_document.notes, new_document.notes)
        unshown = unshown_in(old), unshown_in(new)
        if old.format is new.format:
            comparison.add_differences(unshown_differences(*unshown))
        else:
            comparison.not_compared += [what.lower() for each in unshown for what in each]
        if not have_same_bytes(old, new) and any("\ufffd" in each.text for each in (old_document, new_document)):
            comparison.not_compared.append("characters that could not be read")
        return comparison.settle()
    old_lines, new_lines = Lines(old, exact=False), Lines(new, exact=False)
    comparison = compare_lines(old_lines, new_lines)
    comparison.notes += notes_of(old_lines.notes, new_lines.notes)
    if comparison.total and all(each.format.survey and not is_streamed(each) for each in (old, new)):
        add_symbols(comparison, first_part(old), first_part(new))
    if old.format is new.format and old.format.is_rendered:
        comparison.add_differences(unshown_differences(unshown_in(old), unshown_in(new)))
    if is_prose:
        comparison.notes.append(
            Note(Code.LIMIT, f"Over {byte_size(_LARGEST_PROSE_BYTES)} of text, so compared line by line.")
        )
    return comparison


def _is_typeset(source: Source) -> bool:
    return source.format.layout is Layout.PARAGRAPHS


def _is_prose(source: Source) -> bool:
    return source.format.is_prose(source) if source.format.is_prose else source.format.layout.is_prose


def _whole(source: Source) -> Document | None:
    """None if the text is too long to hold word by word."""
    if not is_streamed(source):
        document = first_part(source)
        return document if _is_typeset(source) or len(document.text) <= _LARGEST_PROSE_BYTES else None
    if source.size > _LARGEST_PROSE_BYTES:
        return None
    texts: list[str] = []
    for part in document_parts(source):
        texts.append(part.text)
        if sum(map(len, texts)) > _LARGEST_PROSE_BYTES:
            return None
    return replace(first_part(source), text="".join(texts), block_starts=None, total=None)
