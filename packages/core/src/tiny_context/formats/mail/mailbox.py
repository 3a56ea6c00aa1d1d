"""The views of a mailbox. It is read and cached in batches of whole messages, so its size doesn't bound the memory.

The standard library's mailbox opens its file for writing, and takes every line that starts with `From ` for a message.
"""

import io
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import IO, NamedTuple

from tiny_context import cache
from tiny_context.formats.mail import SEPARATOR, mime
from tiny_context.formats.mail.bodies import Line, Rendering, render
from tiny_context.formats.mail.layout import MessageWriter
from tiny_context.formats.mail.message import ENCRYPTED, Attachment, Message
from tiny_context.formats.mail.wrappers import unwrapped
from tiny_context.model.context import is_out_of_time, report_progress
from tiny_context.model.document import Document
from tiny_context.model.envelope import Envelope
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.limits import CACHE_SIZE, DOCUMENT_SIZE
from tiny_context.model.locator import Unit
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, number_ranges
from tiny_context.sources.members import Member
from tiny_context.sources.source import Source

_BATCH_BYTES = 2 << 20
_LONGEST_SEPARATOR = 1_000
_NEXT_MESSAGE = re.compile(b"\n(?=" + SEPARATOR + b")")
_UNREADABLE = "the message is damaged, or nested too deeply to read."


class _Batch(NamedTuple):
    first: int
    """The number of its first message."""
    start: int
    end: int


class _Stored(NamedTuple):
    """A message as the mailbox holds it."""

    number: int
    start: int
    data: bytes

    def parse(self) -> Message:
        data = re.sub(rb"\n>(>*From )", rb"\n\1", self.data) if b">From " in self.data else self.data
        try:
            return unwrapped(mime.parse(data))
        except RecursionError:
            return Message(mime.parse_headers(data), attachments=[Attachment("message.eml", b"", _UNREADABLE)])


def _index(source: Source) -> tuple[list[_Batch], int]:
    """The batches, and the number of messages."""

    def scan() -> tuple[list[_Batch], int]:
        batches, first, start, number = [], 1, 0, 1
        window, offset, last = b"", 0, 0
        for chunk in source.chunks():
            report_progress(offset, None if source.compressed else source.size, "Counting messages")
            kept = window[-_LONGEST_SEPARATOR:]
            window, offset = kept + chunk, offset + len(window) - len(kept)
            for found in _NEXT_MESSAGE.finditer(window):
                if (at := offset + found.end()) > last:
                    last, number = at, number + 1
                    if at - start >= _BATCH_BYTES:
                        batches.append(_Batch(first, start, at))
                        first, start = number, at
        return [*batches, _Batch(first, start, offset + len(window))], number

    return cache.remembered(source, "batches", scan, list, lambda data: ([_Batch(*each) for each in data[0]], data[1]))


def _read(source: Source, file: IO[bytes], start: int, end: int) -> bytes:
    source.check_size(DOCUMENT_SIZE, end - start)
    file.seek(start)
    return file.read(end - start)


def _messages(source: Source, file: IO[bytes], batch: _Batch) -> Iterator[_Stored]:
    report_progress(batch.start, None if source.compressed else source.size, "Reading messages")
    data = _read(source, file, batch.start, batch.end)
    edges = [0, *(found.end() for found in _NEXT_MESSAGE.finditer(data)), len(data)]
    for number, (start, end) in enumerate(pairwise(edges), batch.first):
        yield _Stored(number, batch.start + start, data[start:end])


def _every_message(source: Source) -> Iterator[_Stored]:
    with source.open() as file, source.reading():
        for batch in _index(source)[0]:
            yield from _messages(source, file, batch)


def _document(source: Source, messages: Iterator[_Stored]) -> Document:
    writer, numbers = MessageWriter(Unit.MESSAGES), defaultdict[Note, list[int]](list)
    for stored in messages:
        message = stored.parse()
        try:
            body = Rendering([Line("[LOCKED: encrypted]")]) if message.is_encrypted else render(source, message.bodies)
        except UnreadableFile:
            body = Rendering([Line("[damaged]")], notes=[Note(Code.DAMAGED, "The body can't be read.")])
        writer.write(message.envelope(stored.number), body, message.picture_paths(stored.number))
        for note in [*message.notes, *body.notes]:
            numbers[note].append(stored.number)
    places = {note: f"messages {number_ranges(set(each))}" for note, each in numbers.items()}
    return writer.finish([Note(note.code, f"In {place}: {note.text}", place) for note, place in places.items()])


def read_document(source: Source) -> Document:
    return _document(source, _every_message(source))


def read_parts(source: Source, block: int = 1) -> Iterator[Document]:
    return (part for part, _ in _parts(source, block))


def read_parts_in_time(source: Source) -> Iterator[Document]:
    """It stops only where the next call would get further: after a part that was new to a cache with room for all."""
    characters = 0
    for part, is_new in _parts(source, 1):
        yield part
        characters += len(part.text)
        following, total = part.first + len(part.starts), part.block_count
        if is_new and following <= total and is_out_of_time() and characters < CACHE_SIZE.bytes / 4:
            left = f"{count(total - following + 1, 'message')} not searched yet, from number {following}"
            source.note(Note(Code.NOT_YET_READ, f"Time ran out, with {left}. Repeat the call to go on."))
            return


def _parts(source: Source, block: int) -> Iterator[tuple[Document, bool]]:
    """Each with whether the cache has just gained it."""

    def part_of(batch: _Batch) -> tuple[Document, bool]:
        def read() -> Document:
            return replace(_document(source, _messages(source, file, batch)), unshown={})

        slot = cache.entry_path(__name__, cache.key_of(source, purpose := ("part", batch)), ".json")
        was_there = slot is not None and slot.exists()
        part = cache.remembered(source, purpose, read, Document.to_data, Document.from_data)
        return part, slot is not None and not was_there and slot.exists()

    batches, total = _index(source)
    with source.open() as file:
        for batch in batches[max(bisect_right(batches, block, key=lambda each: each.first) - 1, 0) :]:
            part, is_new = part_of(batch)
            yield replace(part, first=batch.first, total=total, notes=[*source.notes, *part.notes]), is_new


def read_envelopes(source: Source) -> Iterator[Envelope]:
    for stored in _every_message(source):
        if mime.may_hold_files(stored.data):
            yield stored.parse().envelope(stored.number)
        else:
            yield mime.parse_headers(stored.data)._replace(number=stored.number)


class _Listed(NamedTuple):
    """An attachment, and where its message lies."""

    path: str
    size: int
    fault: str
    number: int
    start: int
    end: int
    is_locked: bool = False


def _files_in(stored: _Stored) -> Iterator[_Listed]:
    if mime.may_hold_files(stored.data):
        message, place = stored.parse(), (stored.number, stored.start, stored.start + len(stored.data))
        for path, each in message.files(stored.number).items():
            yield _Listed(path, len(each.content), each.fault, *place)
        if message.is_encrypted:
            # Listed so that a search says what it could not read.
            yield _Listed(f"{stored.number}/encrypted body", 0, ENCRYPTED, *place, is_locked=True)


@contextmanager
def read_members(source: Source) -> Iterator[list[Member]]:
    def listed(batch: _Batch) -> list[_Listed]:
        def read() -> list[_Listed]:
            return [each for stored in _messages(source, file, batch) for each in _files_in(stored)]

        return cache.remembered(source, ("files", batch), read, list, lambda data: [_Listed(*each) for each in data])

    @lru_cache(maxsize=1)
    def files_of(number: int, start: int, end: int) -> dict[str, Attachment]:
        return _Stored(number, start, _read(source, file, start, end)).parse().files(number)

    def opened(each: _Listed) -> IO[bytes]:
        return io.BytesIO(files_of(each.number, each.start, each.end)[each.path].content)

    with source.open() as file:
        yield [
            Member(each.path, each.size, source.stamp.mtime_ns, partial(opened, each), each.fault, each.is_locked)
            for batch in _index(source)[0]
            for each in listed(batch)
        ]


def glance(source: Source) -> str:
    """Counting the messages of a big mailbox is no quick look."""
    return f"mbox, {count(_index(source)[1], 'message')}" if source.size < 8 * _BATCH_BYTES else "mbox"


def fingerprints(source: Source) -> dict[str, list[str]]:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for stored in _every_message(source):
        for what, items in stored.parse().fingerprints(stored.number).items():
            found[what] += items
    return found
