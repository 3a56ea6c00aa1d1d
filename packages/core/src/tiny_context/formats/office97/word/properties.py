"""The formatting that bears on a Word file's text: lists of properties, styles, and where each list applies."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from tiny_context.formats.office97.container import number
from tiny_context.formats.office97.word.file import Entry, Piece, Table, WordFile, counted_text


class Property(IntEnum):
    DELETED = 0x0800
    INSERTED = 0x0801
    IS_FIELD_DATA = 0x0806
    BOLD = 0x0835
    STRUCK = 0x0837
    SMALL_CAPITALS = 0x083A
    CAPITALS = 0x083B
    HIDDEN = 0x083C
    UNDERLINE = 0x2A3E
    SCRIPT = 0x2A48
    DOUBLE_STRUCK = 0x2A53
    REVISER = 0x4804
    RISE = 0x4845
    DELETER = 0x4863
    CHARACTER_STYLE = 0x4A30
    SIZE = 0x4A43
    FONT = 0x4A4F
    REVISION_TIME = 0x6805
    DELETION_TIME = 0x6864
    DATA_OFFSET = 0x6A03
    SYMBOL = 0x6A09

    IN_TABLE = 0x2416
    ENDS_ROW = 0x2417
    ENDS_INNER_CELL = 0x244B
    ENDS_INNER_ROW = 0x244C
    LIST_LEVEL = 0x260A
    OUTLINE_LEVEL = 0x2640
    STYLE = 0x4600
    LIST = 0x460B
    TABLE_DEPTH = 0x6649
    MOVED_TO_DATA = 0x6646
    MORE_IN_DATA = 0x646B
    TAB_CHANGES = 0xC615

    IS_HEADER_ROW = 0x3404
    CELLS = 0xD608

    HAS_TITLE_PAGE = 0x300A
    FOOTNOTE_START = 0x503F
    FOOTNOTE_FORMAT = 0x5040
    ENDNOTE_START = 0x5041
    ENDNOTE_FORMAT = 0x5042


_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
"""By the top three bits of a property. Zero where the operand starts with its size."""
_AS_STYLE, _UNLIKE_STYLE = b"\x80", b"\x81"
_SHORT_CODES = {
    0x0C: Property.LIST_LEVEL,
    0x18: Property.IN_TABLE,
    0x19: Property.ENDS_ROW,
    0x41: Property.DELETED,
    0x42: Property.INSERTED,
    0x47: Property.IS_FIELD_DATA,
    0x55: Property.BOLD,
    0x57: Property.STRUCK,
    0x5A: Property.SMALL_CAPITALS,
    0x5B: Property.CAPITALS,
    0x5C: Property.HIDDEN,
    0x5E: Property.UNDERLINE,
    0x68: Property.SCRIPT,
    0x73: Property.DOUBLE_STRUCK,
    0x78: Property.OUTLINE_LEVEL,
}
"""How a fast save names the one property that it changed in a piece."""
_BUILT_IN_STYLES = {
    **{level: f"heading {level}" for level in range(1, 10)},
    **{18 + level: f"toc {level}" for level in range(1, 10)},
    34: "caption",
    35: "table of figures",
    44: "table of authorities",
    62: "title",
    74: "subtitle",
}
"""Their stored names are in the author's language."""
_PAGE_BYTES = 512


class Properties(dict[int, bytes]):
    @classmethod
    def parse(cls, data: bytes) -> "Properties":
        found, at = cls(), 0
        while at + 2 < len(data):
            code, at = number(data, at), at + 2
            if code == Property.CELLS:
                size, at = max(number(data, at) - 1, 0), at + 2
            elif code == Property.TAB_CHANGES and data[at] == 255:
                removed = 2 + 4 * number(data, at + 1, 1)
                size = removed + 1 + 3 * number(data, at + removed, 1)
            elif not (size := _OPERAND_SIZES[code >> 13]):
                size, at = data[at], at + 1
            found[code], at = data[at : at + size], at + size
        return found

    def number(self, code: Property, *, signed: bool = False) -> int:
        return number(self.get(code, b""), size=4, signed=signed)

    def changed_by(self, changes: "Properties") -> "Properties":
        found = Properties(self | changes)
        for code, value in changes.items():
            if code >> 13 == 0 and value in (_AS_STYLE, _UNLIKE_STYLE):
                found[code] = bytes([any(self.get(code, b"")) != (value == _UNLIKE_STYLE)])
        return found


class Style(NamedTuple):
    name: str
    base: int
    changes: Properties


class Formatting:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        self.styles = dict(_styles(file.table(Table.STYLES)))
        self.run_starts, self._runs = self._by_position(self._stored(Table.CHARACTER_PAGES))
        self._paragraph_starts, self._paragraphs = self._by_position(self._stored(Table.PARAGRAPH_PAGES))
        self._of_style = cache(self._resolve_style)
        self.of_run = cache(self._resolve_run)
        self.of_paragraph = cache(self._resolve_paragraph)

    def run_at(self, position: int) -> tuple[bytes, bytes]:
        """The stored properties, and later changes to them. `of_run` resolves them."""
        return self._runs[bisect_right(self.run_starts, position) - 1]

    def paragraph_at(self, mark: int) -> tuple[bytes, bytes]:
        """Likewise, for the paragraph that ends at a position."""
        return self._paragraphs[bisect_right(self._paragraph_starts, mark) - 1]

    def _resolve_style(self, index: int) -> Properties:
        lineage: dict[int, Style] = {}
        while index in self.styles and index not in lineage:
            lineage[index] = self.styles[index]
            index = lineage[index].base
        found = Properties()
        for style in reversed(lineage.values()):
            found = found.changed_by(style.changes)
        return found

    def _resolve_run(self, paragraph_style: int, stored: bytes, later: bytes) -> Properties:
        own = Properties(Properties.parse(stored) | Properties.parse(later))
        inherited = self._of_style(paragraph_style)
        if Property.CHARACTER_STYLE in own:
            inherited = Properties(inherited | self._of_style(own.number(Property.CHARACTER_STYLE)))
        return inherited.changed_by(own)

    def _resolve_paragraph(self, stored: bytes, later: bytes) -> Properties:
        own = Properties.parse(stored[2:])
        for pointer in (Property.MOVED_TO_DATA, Property.MORE_IN_DATA):
            if pointer in own:
                data, at = self._file.data, own.number(pointer)
                own = Properties(Properties.parse(data[at + 2 : at + 2 + number(data, at)]) | own)
        own = Properties({Property.STYLE: stored[:2]} | own | Properties.parse(later))
        return Properties(self._of_style(own.number(Property.STYLE)) | own)

    def _stored(self, which: Table) -> list[Entry]:
        """The lists of properties, by the range of bytes in the file to which each applies."""
        found = []
        for page_number in dict.fromkeys(number(each.data, size=4) & 0x3FFFFF for each in self._file.entries(which, 4)):
            page = self._file.main[page_number * _PAGE_BYTES : (page_number + 1) * _PAGE_BYTES]
            total = page[_PAGE_BYTES - 1]
            offsets = struct.unpack_from(f"<{total + 1}I", page)
            for index in range(total):
                at = 2 * page[4 * (total + 1) + index * (1 if which is Table.CHARACTER_PAGES else 13)]
                if which is Table.CHARACTER_PAGES:
                    data = page[at + 1 : at + 1 + page[at]]
                else:
                    data = page[at + 1 : at + 2 * page[at]] if page[at] else page[at + 2 : at + 2 + 2 * page[at + 1]]
                found.append(Entry(offsets[index], offsets[index + 1], data if at else b""))
        return sorted(found)

    def _by_position(self, stored: list[Entry]) -> tuple[list[int], list[tuple[bytes, bytes]]]:
        ends, found = [each.end for each in stored], {}
        for piece in self._file.pieces:
            later = self._changes_to(piece)
            found[piece.start] = (b"", later)
            for index in range(bisect_right(ends, piece.offset), len(stored)):
                start, end = (piece.start + (at - piece.offset) // piece.character_size for at in stored[index][:2])
                if start >= piece.end:
                    break
                found[max(start, piece.start)] = (stored[index].data, later)
                found[min(end, piece.end)] = (b"", later)
        starts = sorted(found)
        return starts, [found[start] for start in starts]

    def _changes_to(self, piece: Piece) -> bytes:
        if piece.changes & 1:
            return self._file.piece_changes[piece.changes >> 1]
        code = _SHORT_CODES.get(piece.changes >> 1 & 0x7F)
        return struct.pack("<HB", code, piece.changes >> 8) if code else b""


def _styles(data: bytes) -> Iterator[tuple[int, Style]]:
    at, name_offset = 2 + number(data), number(data, 4)
    for index in range(number(data, 2)):
        style, at = data[at + 2 : at + 2 + number(data, at)], at + 2 + number(data, at)
        built_in, (base, kind) = number(style) & 0xFFF, divmod(number(style, 2), 16)
        name, start = counted_text(style, name_offset)
        changes, start = Properties(), start + 2
        # A paragraph style has two lists, the first after its own number. A character style has one.
        for skipped in {1: (2, 0), 2: (0,)}.get(kind, ()):
            size = number(style, start)
            changes |= Properties.parse(style[start + 2 + skipped : start + 2 + size])
            start += 2 + size + size % 2
        if 1 <= built_in <= 9:
            changes[Property.OUTLINE_LEVEL] = bytes([built_in - 1])
        if style:
            yield index, Style(_BUILT_IN_STYLES.get(built_in, name), base, changes)
