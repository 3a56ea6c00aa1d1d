"""Resolving a locator against a file's changes view."""

from dataclasses import replace

from tiny_context.engines.read.places import Block, Place, find_place
from tiny_context.model.context import hint
from tiny_context.model.document import Document
from tiny_context.model.locator import Locator
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, number_ranges
from tiny_context.sources.source import Source
from tiny_context.views.documents import document_with_changes

_LONGEST_READ_WHOLE = 6_000
"""Characters: about what a default reply holds."""


def find_changes(source: Source, locator: Locator) -> Place:
    if (document := document_with_changes(source)) is None:
        place = find_place(source, locator)
        place.notes.append(Note(Code.ARGUMENT, f"Tracked changes are not read from {source.format}: this is its text."))
        return place
    document = replace(document, notes=[note for note in document.notes if note.code is not Code.TRACKED_CHANGES])
    is_whole = locator.heading is None and locator.unit is None
    if is_whole and document.redlines and len(document.text) > _LONGEST_READ_WHOLE:
        return _changed_blocks(source, document, locator)
    place = find_place(source, locator, document)
    where = f"Tracked changes or comments are in {document.unit} {number_ranges(document.redlines, 30)}."
    if not document.redlines or not is_whole:
        place.notes.append(
            Note(Code.TRACKED_CHANGES, where if document.redlines else "Its text has no tracked changes.")
        )
    return place


def _changed_blocks(source: Source, document: Document, locator: Locator) -> Place:
    """In a long document, the pages between its changes would cost a call each. Their headings stay."""
    shown = {number - 1 for number in document.redlines}
    shown |= {document.index_at(each.start) for at in shown for each in document.headings_at(document.starts[at])}
    texts = (
        document.text[slice(*document.block_span(at))] if at in shown else "" for at in range(len(document.starts))
    )
    digest = document.with_blocks(list(texts))
    place = find_place(source, locator, digest)

    def resume(block: Block, before: int) -> Locator:
        return replace(locator, offset=locator.offset + before, length=locator.length and locator.length - before)

    everything = hint(
        "read_section",
        path=source.name,
        locator=Locator.of(document.unit, 1, len(document.starts)).to_data(),
        changes=True,
    )
    changed = count(len(document.redlines), document.unit.noun)
    note = Note(Code.LEFT_OUT, f"Only what has changes or comments is shown, under its headings. All: {everything}")
    label = f"{changed} of {len(document.starts):,} with changes or comments"
    return replace(place, label=label, resume=resume, notes=[note])
