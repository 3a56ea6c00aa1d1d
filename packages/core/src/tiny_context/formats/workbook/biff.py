"""The records and strings of an XLS file's workbook stream ([MS-XLS])."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from tiny_context.formats.office.marks import Mark
from tiny_context.formats.workbook.binary import font_runs, with_marks

_CONTINUATION = b"\x3c\x00"


class Type(IntEnum):
    FORMULA = 0x06
    END = 0x0A
    HEADER = 0x14
    FOOTER = 0x15
    SHEET_SPANS = 0x17
    NAME = 0x18
    NOTE = 0x1C
    DATE_SYSTEM = 0x22
    LINKED_NAME = 0x23
    PASSWORD = 0x2F
    FONT = 0x31
    CODE_PAGE = 0x42
    OBJECT = 0x5D
    COLUMNS = 0x7D
    SHEET = 0x85
    PACKED_NUMBERS = 0xBD
    RICH_LABEL = 0xD6
    STYLE = 0xE0
    MERGES = 0xE5
    DRAWING = 0xEC
    SHARED_STRINGS = 0xFC
    SHARED_LABEL = 0xFD
    LINKED_BOOK = 0x1AE
    OBJECT_TEXT = 0x1B6
    LINK = 0x1B8
    NUMBER = 0x203
    LABEL = 0x204
    BOOLEAN_OR_ERROR = 0x205
    PICTURES = 0xEB
    FORMULA_TEXT = 0x207
    ROW = 0x208
    ARRAY_FORMULA = 0x221
    DATA_TABLE = 0x236
    PACKED_NUMBER = 0x27E
    FORMAT = 0x41E
    SHARED_FORMULA = 0x4BC
    START = 0x809
    CHART_TEXT = 0x100D


class Record(NamedTuple):
    type: int
    data: bytes
    continued: list[bytes]
    """What did not fit in one record."""


def records(stream: bytes, at: int = 0) -> Iterator[Record]:
    """Those of the workbook, sheet or chart that starts at an offset, with any that are nested in it."""
    depth = 0
    while at + 4 <= len(stream):
        kind, end = stream[at] | stream[at + 1] << 8, at + 4 + (stream[at + 2] | stream[at + 3] << 8)
        record, at = Record(kind, stream[at + 4 : end], []), end
        while stream[at : at + 2] == _CONTINUATION:
            end = at + 4 + int.from_bytes(stream[at + 2 : at + 4], "little")
            record.continued.append(stream[at + 4 : end])
            at = end
        yield record
        if kind == Type.START:
            depth += 1
        elif kind == Type.END and (depth := depth - 1) <= 0:
            return
    raise ValueError("its records are cut short")


class Strings:
    """Reads the strings of a record in turn.

    `codec` is for files from before Excel 97, which have no Unicode. `marks` says which fonts are raised or lowered.
    """

    def __init__(
        self, record: Record, at: int, codec: str | None = None, marks: Mapping[int, Mark] | None = None
    ) -> None:
        self._data, self._at = record.data, at
        self._later = record.continued[::-1]
        self._codec = codec
        self._marks = marks or {}

    @property
    def finished(self) -> bool:
        return self._at >= len(self._data) and not self._later

    def _take(self, size: int) -> bytes:
        taken = self._data[self._at : self._at + size]
        self._at += len(taken)
        while len(taken) < size and self._later:
            self._data = self._later.pop()
            self._at = size - len(taken)
            taken += self._data[: self._at]
        return taken

    def _integer(self, size: int) -> int:
        return int.from_bytes(self._take(size), "little")

    def read(self, length_size: int = 2) -> str:
        length = self._integer(length_size)
        if self._codec:
            return self._take(length).decode(self._codec, "replace")
        flags = self._integer(1)
        runs = self._integer(2) if flags & 8 else 0
        phonetic_size = self._integer(4) if flags & 4 else 0
        text = self.characters(length, bool(flags & 1))
        if runs:
            text = self._with_runs(text, 4 * runs, "<HH")
        self._take(phonetic_size)
        return text

    def read_rich_label(self) -> str:
        """A string that is followed by a count of its runs."""
        text = self.read()
        if self._codec:
            return self._with_runs(text, 2 * self._integer(1), "<BB")
        return self._with_runs(text, 4 * self._integer(2), "<HH")

    def read_object_text(self, length: int, runs_size: int) -> str:
        return self._with_runs(self.characters(length), runs_size, "<HH4x")

    def _with_runs(self, text: str, size: int, layout: str) -> str:
        runs = self._take(size)
        return with_marks(text, font_runs(runs, layout), self._marks) if self._marks else text

    def characters(self, length: int, wide: bool = False) -> str:
        """Each continuation says again whether its characters take one byte or two."""
        units = b""
        while True:
            wanted = length - len(units) // 2
            piece = self._data[self._at : self._at + wanted * (1 + wide)]
            self._at += len(piece)
            units += piece if wide else piece.decode("latin-1").encode("utf-16-le")
            if len(units) >= 2 * length or not self._later:
                return units.decode("utf-16-le", "replace")
            self._data, self._at = self._later.pop(), 1
            wide = bool(self._data and self._data[0] & 1)
