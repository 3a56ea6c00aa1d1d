"""Finding the current version of each slide. A file that was saved quickly also holds earlier and deleted ones."""

import struct
from enum import IntEnum
from typing import NamedTuple

from tiny_context.formats.office97.container import Container, number, utf16
from tiny_context.formats.office97.records import Record
from tiny_context.model.errors import UnsupportedFile
from tiny_context.sources.source import Source

_ENCRYPTED = 0xF3D1C4DF
_PLAIN_EDIT_BYTES = 28


class Kind(IntEnum):
    DOCUMENT = 1000
    SLIDE = 1006
    SLIDE_SETTINGS = 1007
    NOTES = 1008
    NOTES_SETTINGS = 1009
    ENVIRONMENT = 1010
    LISTED_PAGE = 1011
    MASTER = 1016
    SHOW_SETTINGS = 1017
    OBJECTS = 1033
    DRAWING_GROUP = 1035
    DRAWING = 1036
    FOOTER_PLACEHOLDER = 1056
    DOCUMENT_INFO = 2000
    FONTS = 2005
    OBJECT_REFERENCE = 3009
    PLACEHOLDER = 3011
    TEXT_REFERENCE = 3998
    TEXT_HEADER = 3999
    UTF16_TEXT = 4000
    TEXT_STYLES = 4001
    MASTER_STYLES = 4003
    LATIN_TEXT = 4008
    NUMBERING = 4012
    LISTED_NUMBERING = 4014
    FONT = 4023
    STRING = 4026
    OBJECT_SETTINGS = 4035
    LINK_ID = 4051
    LINK = 4055
    SLIDE_NUMBER_FIELD = 4056
    FOOTERS = 4057
    FOOTER_SETTINGS = 4058
    ACTION_RANGE = 4063
    PAGE_LIST = 4080
    ACTION = 4082
    ACTION_SETTINGS = 4083
    EDIT = 4085
    TIME_FIELD = 4087
    DATE_FIELD = 4088
    HEADER_FIELD = 4089
    FOOTER_FIELD = 4090
    EMBEDDED_FILE = 4113
    FORMATTED_TIME_FIELD = 4117
    EXTENSIONS = 5000
    EXTENSION = 5002
    EXTENSION_DATA = 5003
    COMMENT = 12000


class Page(NamedTuple):
    """A slide, a master or a page of notes."""

    id: int
    record: Record
    texts: list[list[Record]]
    """The text of its placeholders, where that is stored apart from it."""


def string_in(record: Record, instance: int) -> str:
    return utf16(record.first(Kind.STRING, instance).data)


def extensions_of(record: Record, kind: Kind) -> list[Record]:
    """Records that later versions added."""
    extensions = record.first(Kind.EXTENSIONS).all(Kind.EXTENSION)
    return [each for extension in extensions for each in extension.first(Kind.EXTENSION_DATA).all(kind)]


class PowerPointFile:
    def __init__(self, source: Source, container: Container) -> None:
        self._stream, user = container.stream("PowerPoint Document"), container.stream("Current User")
        if container.stream("Header"):
            raise UnsupportedFile(source.name, "this is a PowerPoint 95 presentation. Save it as PPTX or PDF.")
        edits = self._edits(number(user, 16, 4))
        if number(user, 12, 4) == _ENCRYPTED or edits[0].number(_PLAIN_EDIT_BYTES):
            raise source.locked(
                "this presentation is encrypted with a password. Open it, remove the password and save a copy."
            )
        self._offsets: dict[int, int] = {}
        for edit in reversed(edits):
            self._read_directory(Record(self._stream, edit.number(12)).data)
        self.document = self._stored(edits[0].number(16))
        if self.document.type != Kind.DOCUMENT:
            raise ValueError("its list of slides is missing")
        self.slides = self._pages(0)
        self.masters = {page.id: page for page in self._pages(1)}
        self.notes = {page.id: page for page in self._pages(2)}
        fonts = self.document.first(Kind.ENVIRONMENT).first(Kind.FONTS).all(Kind.FONT)
        self.fonts = {each.instance: utf16(each.data[:64]) for each in fonts}
        objects = self.document.first(Kind.OBJECTS)
        self.links = {each.first(Kind.LINK_ID).number(): string_in(each, 1) for each in objects.all(Kind.LINK)}
        self.programs = {
            settings.number(8): string_in(each, 2)
            for each in objects.children
            for settings in each.all(Kind.OBJECT_SETTINGS)
        }
        """By its ID, what made each embedded object."""

    def embedded_files(self) -> list[Record]:
        return [each for each in map(self._stored, sorted(self._offsets)) if each.type == Kind.EMBEDDED_FILE]

    def _edits(self, offset: int) -> list[Record]:
        """The newest first."""
        edits: dict[int, Record] = {}
        while offset and offset not in edits:
            edits[offset] = Record(self._stream, offset)
            offset = edits[offset].number(8)
        if not edits or any(each.type != Kind.EDIT for each in edits.values()):
            raise ValueError("its record of saves is missing")
        return list(edits.values())

    def _read_directory(self, data: bytes) -> None:
        at = 0
        while at < len(data):
            total, first = divmod(number(data, at, 4), 1 << 20)
            self._offsets.update(enumerate(struct.unpack_from(f"<{total}I", data, at + 4), first))
            at += 4 + 4 * total

    def _stored(self, reference: int) -> Record:
        offset = self._offsets.get(reference, len(self._stream))
        return Record(self._stream, offset) if offset + 8 <= len(self._stream) else Record()

    def _pages(self, instance: int) -> list[Page]:
        pages: list[Page] = []
        for each in self.document.first(Kind.PAGE_LIST, instance).children:
            if each.type == Kind.LISTED_PAGE:
                pages.append(Page(each.number(12), self._stored(each.number()), []))
            elif each.type == Kind.TEXT_HEADER and pages:
                pages[-1].texts.append([each])
            elif pages and pages[-1].texts:
                pages[-1].texts[-1].append(each)
        return pages
