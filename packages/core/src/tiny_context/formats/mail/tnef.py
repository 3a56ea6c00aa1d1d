"""Reading a `winmail.dat`, in which Outlook sends a message's attachments and formatted body, as [MS-OXTNEF] says."""

import io
import struct
from dataclasses import dataclass, field
from enum import IntEnum

from tiny_context.formats.mail.message import Message
from tiny_context.formats.mail.outlook import message_of
from tiny_context.formats.mail.properties import BINARY, EIGHT_BIT, OBJECT, UNICODE, Properties, Tag


class _Attribute(IntEnum):
    SUBJECT = 0x8004
    BODY = 0x800C
    CONTENT = 0x800F
    FILE_NAME = 0x8010
    NEXT_ATTACHMENT = 0x9002
    PROPERTIES = 0x9003
    RECIPIENTS = 0x9004
    ATTACHMENT_PROPERTIES = 0x9005
    CODE_PAGE = 0x9007


_AS_PROPERTY: dict[int, tuple[int, int]] = {
    _Attribute.SUBJECT: (Tag.SUBJECT, EIGHT_BIT),
    _Attribute.BODY: (Tag.PLAIN_BODY, EIGHT_BIT),
    _Attribute.CONTENT: (Tag.CONTENT, BINARY),
    _Attribute.FILE_NAME: (Tag.SHORT_FILE_NAME, EIGHT_BIT),
}
_FIXED_BYTES = dict.fromkeys([0x01, 0x02, 0x03, 0x04, 0x0A, 0x0B], 4) | dict.fromkeys([0x05, 0x06, 0x07, 0x14, 0x40], 8)
_FIXED_BYTES[0x48] = _GUID_BYTES = 16
_MULTIPLE, _FIRST_NAMED = 0x1000, 0x8000
_MESSAGE_INTERFACE = bytes.fromhex("0703020000000000c000000000000046")
_PREAMBLE_BYTES, _CHECKSUM_BYTES, _ATTACHMENT_LEVEL = 6, 2, 2


class _Bytes(io.BytesIO):
    def take(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise EOFError("it ends early")
        return data

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")

    def counted(self) -> bytes:
        """A value after its length, and padded to four bytes."""
        data = self.take(size := self.number())
        self.read(-size % 4)
        return data


@dataclass
class _Item(Properties):
    numbers: dict[int, int] = field(default_factory=dict)
    values: dict[tuple[int, int], bytes] = field(default_factory=dict)
    people: list["_Item"] = field(default_factory=list)
    files: list["_Item"] = field(default_factory=list)

    def data(self, tag: Tag, kind: int = BINARY) -> bytes:
        return self.values.get((tag, kind), b"")

    def has(self, tag: Tag) -> bool:
        return (tag, BINARY) in self.values and (tag, OBJECT) not in self.values

    def recipients(self) -> list["_Item"]:
        return self.people

    def attachments(self) -> list["_Item"]:
        return self.files

    def attached_message(self) -> "_Item | None":
        stored = self.data(Tag.CONTENT, OBJECT)
        return _read(stored[_GUID_BYTES:]) if stored.startswith(_MESSAGE_INTERFACE) else None

    def read_properties(self, stream: _Bytes) -> "_Item":
        for _ in range(stream.number()):
            kind, tag = stream.number(2), stream.number(2)
            if tag >= _FIRST_NAMED:
                stream.take(_GUID_BYTES)
                (stream.counted if stream.number() else stream.number)()
            size = _FIXED_BYTES.get(single := kind & ~_MULTIPLE)
            if size is None and single not in (UNICODE, EIGHT_BIT, BINARY, OBJECT):
                raise ValueError("a property is of no known type")
            for _ in range(stream.number() if kind & _MULTIPLE or not size else 1):
                if size:
                    self.numbers[tag] = stream.number(size)
                else:
                    self.values[tag, kind] = stream.counted()
        return self


def parse(data: bytes) -> Message:
    return message_of(_read(data))


def _read(data: bytes) -> _Item:
    stream, message = _Bytes(data), _Item()
    stream.take(_PREAMBLE_BYTES)
    # A relay may add a line end, which is too short to be an attribute.
    while len(head := stream.read(9)) == 9:
        level, attribute, size = struct.unpack("<BH2xI", head)
        value = stream.take(size)
        stream.read(_CHECKSUM_BYTES)
        if attribute == _Attribute.NEXT_ATTACHMENT or (level == _ATTACHMENT_LEVEL and not message.files):
            message.files.append(_Item())
        item = message.files[-1] if level == _ATTACHMENT_LEVEL else message
        if attribute in _AS_PROPERTY:
            item.values[_AS_PROPERTY[attribute]] = value
        elif attribute in (_Attribute.PROPERTIES, _Attribute.ATTACHMENT_PROPERTIES):
            item.read_properties(_Bytes(value))
        elif attribute == _Attribute.RECIPIENTS:
            rows = _Bytes(value)
            message.people = [_Item().read_properties(rows) for _ in range(rows.number())]
        elif attribute == _Attribute.CODE_PAGE:
            message.numbers[Tag.CODE_PAGE] = _Bytes(value).number()
    return message
