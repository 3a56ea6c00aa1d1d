"""Comparing any two files as text: by their words if they are prose, else by their lines."""

import os
from dataclasses import replace

from tiny_context.diffs.changes import Comparison, notes_of
from tiny_context.diffs.layout import Side
from tiny_context.diffs.lines import Lines
from tiny_context.diffs.prose import compare_prose
from tiny_context.diffs.unshown import have_same_bytes, unshown_differences, unshown_in
from tiny_context.diffs.verbatim import compare_lines
from tiny_context.files.source import Source
from tiny_context.loading.documents import document_parts, first_part, is_streamed
from tiny_context.model.document import Document
from tiny_context.model.kinds import Kind, extension_of
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import byte_size

_TYPESET = (Kind.PDF, Kind.DOCX, Kind.PPTX, Kind.HTML)
_PROSE_EXTENSIONS = ("txt", "text", "rst", "adoc", "tex")
_LARGEST_PROSE_BYTES = 8 << 20


def compare_documents(old: Source, new: Source) -> Comparison:
    is_prose = old.kind in _TYPESET or new.kind in _TYPESET or (_is_prose(old) and _is_prose(new))
    if is_prose and (old_document := _whole(old)) and (new_document := _whole(new)):
        comparison = compare_prose(Side(old_document, old.kind), Side(new_document, new.kind))
        comparison.notes += notes_of(old_document.notes, new_document.notes)
        unshown = unshown_in(old), unshown_in(new)
        if old.kind is new.kind:
            comparison.add_differences(unshown_differences(*unshown))
        else:
            comparison.not_compared += [what.lower() for each in unshown for what in each]
        if not have_same_bytes(old, new) and any("\ufffd" in each.text for each in (old_document, new_document)):
            comparison.not_compared.append("characters that could not be read")
        return comparison.settle()
    old_lines, new_lines = Lines(old, exact=False), Lines(new, exact=False)
    comparison = compare_lines(old_lines, new_lines)
    comparison.notes += notes_of(old_lines.notes, new_lines.notes)
    if is_prose:
        comparison.notes.append(
            Note(Code.LIMIT, f"Over {byte_size(_LARGEST_PROSE_BYTES)} of text, so compared line by line.")
        )
    return comparison


def _is_prose(source: Source) -> bool:
    if source.kind is not Kind.TEXT:
        return source.kind is Kind.MARKDOWN
    extension = extension_of(os.path.basename(source.name))
    if extension:
        return extension in _PROSE_EXTENSIONS
    # With no extension it may be a README or a Makefile: prose is nearly all letters, and uses no tabs.
    sample = source.head[:4_000].decode("utf-8", "ignore")
    return "\t" not in sample and sum(map(sample.count, "=$:{}/_#")) < len(sample) / 100


def _whole(source: Source) -> Document | None:
    """None if the text is too long to hold word by word."""
    if not is_streamed(source):
        document = first_part(source)
        return document if source.kind in _TYPESET or len(document.text) <= _LARGEST_PROSE_BYTES else None
    if source.size > _LARGEST_PROSE_BYTES:
        return None
    texts: list[str] = []
    for part in document_parts(source):
        texts.append(part.text)
        if sum(map(len, texts)) > _LARGEST_PROSE_BYTES:
            return None
    return replace(first_part(source), text="".join(texts), block_starts=None, total=None)
