"""A Word file's text, and the tables that say what lies at each position in it."""

import struct
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from tiny_context.formats.office97.container import Container, number, utf16
from tiny_context.formats.office97.converted import in_code_units
from tiny_context.model.errors import UnsupportedFile
from tiny_context.model.limits import DOCUMENT_SIZE
from tiny_context.sources.source import Source

_FIRST_VERSION = 0xC0
_IS_ENCRYPTED, _USES_SECOND_TABLE = 0x0100, 0x0200
_IS_ONE_BYTE_TEXT = 1 << 30


class Story(IntEnum):
    BODY = 0
    FOOTNOTES = 1
    HEADERS = 2
    COMMENTS = 4
    ENDNOTES = 5
    BOXES = 6
    HEADER_BOXES = 7


class Table(IntEnum):
    """By its place in the list that opens the file."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    COMMENT_MARKS = 4
    COMMENTS = 5
    SECTIONS = 6
    HEADERS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    SETTINGS = 31
    PIECES = 33
    COMMENT_AUTHORS = 36
    COMMENT_RANGE_TAGS = 37
    BODY_SHAPES = 40
    HEADER_SHAPES = 41
    COMMENT_RANGE_STARTS = 42
    COMMENT_RANGE_ENDS = 43
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    DRAWINGS = 50
    REVISERS = 51
    BOXES = 56
    HEADER_BOXES = 58
    LISTS = 73
    LIST_USES = 74
    COMMENT_DATES = 112


class Entry(NamedTuple):
    start: int
    end: int
    data: bytes


class Piece(NamedTuple):
    """A stretch of text that is stored in one place. What no piece covers is left over from earlier versions."""

    start: int
    end: int
    offset: int
    character_size: int
    changes: int
    """Formatting applied since the last full save."""


def entries_in(data: bytes, size: int) -> list[Entry]:
    """Of a table that lists positions, and then `size` bytes for each range between them."""
    if (total := (len(data) - 4) // (4 + size)) <= 0:
        return []
    ranges, first = pairwise(struct.unpack_from(f"<{total + 1}I", data)), 4 * (total + 1)
    return [Entry(*span, data[first + at * size : first + (at + 1) * size]) for at, span in enumerate(ranges)]


def counted_text(data: bytes, at: int) -> tuple[str, int]:
    """Text that follows its length, and where it ends."""
    end = at + 2 + 2 * number(data, at)
    return data[at + 2 : end].decode("utf-16-le", "replace"), end


def string_table(data: bytes) -> list[tuple[str, bytes]]:
    """Each string with its extra data."""
    found, at, extra = [], 6, number(data, 4)
    for _ in range(number(data, 2)):
        text, at = counted_text(data, at)
        found.append((text, data[at : at + extra]))
        at += extra
    return found


class WordFile:
    def __init__(self, source: Source, container: Container) -> None:
        self.main = container.stream("WordDocument")
        version, flags = struct.unpack_from("<2xH6xH", self.main)
        if flags & _IS_ENCRYPTED:
            raise source.locked(
                "this document is encrypted with a password. Open it, remove the password and save a copy."
            )
        if version < _FIRST_VERSION:
            raise UnsupportedFile(source.name, "this is a Word 6 or Word 95 document. Save it as DOCX or PDF.")
        self._tables = container.stream("1Table" if flags & _USES_SECOND_TABLE else "0Table")
        self.data = container.stream("Data")
        self.story_starts = list(accumulate(struct.unpack_from("<8I", self.main, 76), initial=0))
        self.piece_changes: list[bytes] = []
        self.pieces = self._read_pieces()
        source.check_size(DOCUMENT_SIZE, sum(abs(piece.end - piece.start) for piece in self.pieces))
        self.text = "".join(map(self._text_of, self.pieces))
        if not self.pieces or len(self.text) != self.pieces[-1].end or len(self.text) < self.story_starts[1]:
            raise ValueError("some of its text is missing")

    def table(self, which: Table, *, to_stream_end: bool = False) -> bytes:
        if which >= number(self.main, 152):
            return b""
        start, size = struct.unpack_from("<II", self.main, 154 + 8 * which)
        return self._tables[start : None if to_stream_end and size else start + size]

    def entries(self, which: Table, size: int = 0, story: Story = Story.BODY) -> list[Entry]:
        first = self.story_starts[story]
        return [Entry(first + start, first + end, data) for start, end, data in entries_in(self.table(which), size)]

    def font_names(self) -> list[str]:
        data, at, names = self.table(Table.FONTS), 4, []
        while at < len(data):
            names.append(utf16(data[at + 40 : at + 1 + data[at]]))
            at += 1 + data[at]
        return names

    def _read_pieces(self) -> list[Piece]:
        data, at = self.table(Table.PIECES), 0
        while data[at] == 1:
            start, at = at + 3, at + 3 + number(data, at + 1)
            self.piece_changes.append(data[start:at])
        pieces = []
        for start, end, entry in entries_in(data[at + 5 : at + 5 + number(data, at + 1, 4)], 8):
            offset, changes = struct.unpack("<2xIH", entry)
            stored = ((offset - _IS_ONE_BYTE_TEXT) // 2, 1) if offset & _IS_ONE_BYTE_TEXT else (offset, 2)
            pieces.append(Piece(start, end, *stored, changes))
        return pieces

    def _text_of(self, piece: Piece) -> str:
        data = self.main[piece.offset : piece.offset + (piece.end - piece.start) * piece.character_size]
        return data.decode("cp1252", "replace") if piece.character_size == 1 else in_code_units(data)
