"""The nested records of a PowerPoint file, and of the drawings in any Office 97-2003 file ([MS-ODRAW])."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

from tiny_context.formats.office97.container import number, utf16

_HEADER = struct.Struct("<HHI")


class Art(IntEnum):
    ALL_DRAWINGS = 0xF000
    PICTURE_STORE = 0xF001
    DRAWING = 0xF002
    GROUP = 0xF003
    SHAPE = 0xF004
    STORED_PICTURE = 0xF007
    SHAPE_ID = 0xF00A
    OPTIONS = 0xF00B
    TEXT = 0xF00D
    PLACE_IN_GROUP = 0xF00F
    PLACE = 0xF010
    CLIENT_DATA = 0xF011
    MORE_OPTIONS = 0xF122


class Option(IntEnum):
    WORD_ART = 0x00C0
    PICTURE = 0x0104
    PICTURE_NAME = 0x0105
    DESCRIPTION = 0x0381
    TABLE = 0x039F
    VISIBILITY = 0x03BF


class Record:
    """One that is looked for and not found is empty and false, so that lookups can be chained."""

    def __init__(self, stream: bytes = b"", start: int = 0, limit: int | None = None) -> None:
        header, self.type, size = _HEADER.unpack_from(stream, start) if stream else (0, 0, 0)
        self.instance: int = header >> 4
        self._stream, self._start = stream, start + _HEADER.size
        self.end: int = min(self._start + size, len(stream) if limit is None else limit)

    def __bool__(self) -> bool:
        return bool(self.type)

    @property
    def data(self) -> bytes:
        return self._stream[self._start : self.end]

    def number(self, at: int = 0, size: int = 4) -> int:
        return number(self.data, at, size)

    @cached_property
    def children(self) -> list["Record"]:
        found, at = [], self._start
        while at + _HEADER.size <= self.end:
            found.append(Record(self._stream, at, self.end))
            at = found[-1].end
        return found

    def all(self, kind: int, instance: int | None = None) -> Iterator["Record"]:
        return (each for each in self.children if each.type == kind and instance in (None, each.instance))

    def first(self, kind: int, instance: int | None = None) -> "Record":
        return next(self.all(kind, instance), _ABSENT)


_ABSENT = Record()


class Shape:
    def __init__(self, record: Record) -> None:
        """`record` is a shape's, or a group's, whose first member stands for the group itself."""
        is_group = record.type == Art.GROUP
        self.record = record.first(Art.SHAPE) if is_group else record
        self.members = shapes_in(record.children[1:]) if is_group else []
        identity = self.record.first(Art.SHAPE_ID)
        self.id, self.is_deleted = identity.number(), bool(identity.number(4) & 0x08)

    @cached_property
    def options(self) -> dict[int, bytes]:
        found = {}
        for table in (self.record.first(Art.OPTIONS), self.record.first(Art.MORE_OPTIONS)):
            data, extra = table.data, 6 * table.instance
            for key, value in struct.iter_unpack("<H4s", data[: min(extra, len(data) // 6 * 6)]):
                if key & 0x8000:  # the value is the length of data that follows the table
                    start, extra = extra, extra + number(value, size=4)
                    value = data[start:extra]
                found[key & 0x3FFF] = value
        return found

    def text(self, option: Option) -> str:
        return utf16(self.options.get(option, b""))

    def has_flags(self, option: Option, flags: int) -> bool:
        return number(self.options.get(option, b""), size=4) & flags == flags

    @property
    def is_picture(self) -> bool:
        return Option.PICTURE in self.options or Option.PICTURE_NAME in self.options


def shapes_in(records: list[Record]) -> list[Shape]:
    shapes = (Shape(each) for each in records if each.type in (Art.GROUP, Art.SHAPE))
    return [shape for shape in shapes if not shape.is_deleted]


def picture_digests(drawing_group: Record) -> list[str]:
    """The file's own digest of each picture in its store."""
    stored = [each for store in drawing_group.all(Art.PICTURE_STORE) for each in store.all(Art.STORED_PICTURE)]
    return [f"{each.data[2:18].hex()}\tpicture {at}" for at, each in enumerate(stored, 1)]
