"""Any readable file as a Document: whole, or in parts when it is too big to hold."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tiny_context import cache
from tiny_context.model.context import report_progress
from tiny_context.model.document import Document
from tiny_context.model.errors import UnsupportedFile
from tiny_context.model.limits import STREAM_SIZE
from tiny_context.model.notes import LEFT_FOR_LATER, Code, Note, notes_from
from tiny_context.reply.phrases import byte_size, listing
from tiny_context.reply.tokens import estimate_tokens
from tiny_context.sources.colours import without_colour, without_logged_colour
from tiny_context.sources.members import members_of
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text, text_pieces

_RECENT_CHARACTERS = 16 << 20
_BRIEF_BYTES = 2_000
"""Less text than this is parsed faster than it is stored, which matters in a folder of thousands."""

_recent: dict[str, Document] = {}
"""The documents that this process used last, oldest first. They are shared, so nothing may change one."""


def is_streamed(source: Source) -> bool:
    """Whether the file comes in parts, which have no headings."""
    if (most := source.format.streams_above) is None:
        return source.format.parts is not None
    if not source.compressed:
        return source.size > most
    with source.open() as file, source.reading():
        return len(file.read(most + 1)) > most


def document_parts(source: Source, block: int = 1) -> Iterator[Document]:
    """The file's text in order, from the part in which block number `block` starts. Most files are one part."""
    if source.format.is_archive:
        raise _holds_files(source)
    if not is_streamed(source):
        yield _whole_document(source)
    elif source.format.parts:
        with source.reading():
            yield from source.format.parts(source, block)
    else:
        yield from line_parts(source, block)


def parts_in_time(source: Source) -> Iterator[Document]:
    """For a search, which can answer from the start of a file. Ask `left_unsearched` afterwards."""
    if source.format.parts_in_time and is_streamed(source):
        with source.reading():
            yield from source.format.parts_in_time(source)
    else:
        yield from document_parts(source)


def left_unsearched(source: Source) -> list[Note]:
    """A note if time ran out in `parts_in_time`. Of several passes, the first got least far."""
    notes = source.notes if source.format.parts_in_time else []
    return [note for note in notes if note.code is Code.NOT_YET_READ][:1]


def first_part(source: Source) -> Document:
    """The whole document, unless `is_streamed`."""
    return next(document_parts(source))


def require_whole(*sources: Source) -> None:
    """Ask after reading, where an answer from part of a file would be wrong."""
    for source in sources:
        if source.is_partly_read:
            unread = next(note for note in first_part(source).notes if note.code in LEFT_FOR_LATER)
            raise source.error(f"it is not all read. {unread.text}")


def document_with_changes(source: Source) -> Document | None:
    """The changes view: tracked changes and comments in place. None if the format doesn't offer it."""
    return first_part(source).with_changes() if source.format.tracks_changes else None


def raw_tokens(source: Source, part: Document) -> int:
    """For the ledger: the tokens of the whole file's text, judged from any one part."""
    if part.total is None:
        return estimate_tokens(part.text)
    if source.format.parts:
        return round(estimate_tokens(part.text) * part.total / max(len(part.starts), 1))
    return source.estimated_tokens()


def _holds_files(source: Source) -> UnsupportedFile:
    names = listing([f"{source.name}/{name}" for name in members_of(source)], 8) or "nothing"
    return UnsupportedFile(source.name, f"this is a {source.format} archive. Name a file in it: {names}.")


def _uncoloured(source: Source, text: str) -> str:
    is_logged = source.format.is_log or source.format.value_per_line
    return without_logged_colour(text) if is_logged else without_colour(text)


def _is_worth_caching(source: Source) -> bool:
    """Plain lines are read faster than their cache entry would be."""
    return source.format.document is not None and not source.format.is_plain


def awaits_extraction(source: Source) -> bool:
    """Whether its text has to be extracted, and will then be cached."""
    if not source.format.is_extracted or not _is_worth_caching(source) or is_streamed(source):
        return False
    slot = cache.entry_path(__name__, cache.key_of(source, _purpose(source)), ".json")
    return slot is not None and not slot.exists()


def _purpose(source: Source) -> str:
    # A walk passes over some pictures, whether or not they were once read by name.
    return "walked picture" if source.format.is_picture and not source.is_named else "document"


def _whole_document(source: Source) -> Document:
    def read() -> Document:
        with source.reading():
            view = source.format.document
            document = view(source) if view else Document(text=_uncoloured(source, read_text(source, STREAM_SIZE)))
        return replace(document, notes=[*notes, *document.notes]) if (notes := source.notes) else document

    is_brief = source.size < _BRIEF_BYTES and not source.format.is_extracted and not source.compressed
    if (is_brief and not source.is_named) or not _is_worth_caching(source):
        return read()
    purpose = _purpose(source)
    # With no usable cache nothing is kept here either, so that disabling it really does.
    slot = cache.entry_path(__name__, cache.key_of(source, purpose), ".json")
    if slot and (document := _recent.pop(str(slot), None)):
        _recent[str(slot)] = document
        return document
    document = cache.remembered(source, purpose, read, Document.to_data, Document.from_data)
    if slot and slot.exists() and not source.is_partly_read:
        _recent[str(slot)] = document
        while len(_recent) > 64 or sum(len(each.text) for each in list(_recent.values())) > _RECENT_CHARACTERS:
            _recent.pop(next(iter(_recent)), None)
    return document


class _LineIndex(NamedTuple):
    starts: list[tuple[int, int, int]]
    """For each piece: its byte offset, its first line, and the characters of that line that came before."""
    lines: int
    notes: list[Note]


def _line_index(source: Source) -> _LineIndex:
    def scan() -> _LineIndex:
        starts, line, lead = [], 1, 0
        for text, start, end in text_pieces(source):
            report_progress(end, None if source.compressed else source.size, "Counting lines")
            starts.append((start, line, lead))
            line += (breaks := text.count("\n"))
            lead = len(text) - text.rfind("\n") - 1 if breaks else lead + len(text)
        return _LineIndex(starts, line if lead else line - 1, source.notes)

    return cache.remembered(source, "lines", scan, list, lambda data: _LineIndex(data[0], data[1], notes_from(data[2])))


def line_parts(source: Source, line: int = 1) -> Iterator[Document]:
    """A text file's own lines, whatever its format, streamed from an index of offsets."""
    index = _line_index(source)
    notes = index.notes
    if _is_worth_caching(source) and (most := source.format.streams_above):
        notes = [*notes, Note(Code.LIMIT, f"Over {byte_size(most)}, so read as plain lines with no outline.")]
    at = bisect_left(index.starts, (line, 1), key=lambda start: (start[1], start[2]))
    offset, first, lead = index.starts[max(at - 1, 0)] if index.starts else (0, 1, 0)
    empty = True
    for text, _, end in text_pieces(source, offset):
        report_progress(end, None if source.compressed else source.size, "Reading")
        text = _uncoloured(source, text)
        yield Document(text=text, first=first, lead=lead, total=index.lines, notes=notes)
        first += (breaks := text.count("\n"))
        lead = len(text) - text.rfind("\n") - 1 if breaks else lead + len(text)
        empty = False
    if empty:
        yield Document(text="", total=0, notes=notes)
