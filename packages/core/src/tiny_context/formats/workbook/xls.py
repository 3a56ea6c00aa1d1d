"""XLS, from Excel 5 to Excel 2003. Calamine would drop its formats, errors, comments and links."""

import codecs
import struct
import zlib
from collections.abc import Iterator
from functools import cached_property

import olefile

from tiny_context.formats.office.marks import Mark
from tiny_context.formats.workbook.biff import Record, Strings, Type, records
from tiny_context.formats.workbook.binary import double, error_text, font_mark, integer, packed_number
from tiny_context.formats.workbook.compiled import Decompiler, SheetFormulas
from tiny_context.formats.workbook.margins import margin_words
from tiny_context.formats.workbook.xls_links import read_links
from tiny_context.formats.workbook.xls_protection import without_protection
from tiny_context.model.context import report_progress
from tiny_context.model.locator import CellRange
from tiny_context.sources.source import Source
from tiny_context.tables.cells.content import SheetContent, SheetInfo, entry
from tiny_context.tables.cells.format_codes import BUILT_IN
from tiny_context.tables.cells.formulas import DefinedName
from tiny_context.tables.cells.number_formats import number_format

_EXCEL_5 = 0x500
_CHART_SHEET, _MACRO_MODULE = 2, 6
_CHART, _PICTURE, _COMMENT = 5, 8, 25
_ANCHOR = b"\x10\xf0\x12\x00\x00\x00"
_URL_LINK, _FILE_LINK = b"\xe0\xc9\xea\x79", b"\x03\x03\x00\x00"
_LOCALE_DATES = (14, 22)
_FORMULA_RECORDS = frozenset([Type.FORMULA, Type.SHARED_FORMULA, Type.ARRAY_FORMULA, Type.DATA_TABLE])
_CODECS = {367: "cp1252", 1200: "cp1252", 10000: "mac_roman", 32768: "mac_roman", 32769: "cp1252"}


class XlsBook:
    def __init__(self, source: Source) -> None:
        with source.open() as file, olefile.OleFileIO(file) as container:
            self._stream: bytes = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
            self._has_macros = bool(container.exists("_VBA_PROJECT_CUR"))
        if lock := next((each for each in records(self._stream) if each.type == Type.PASSWORD), None):
            if (plain := without_protection(self._stream, lock.data)) is None:
                raise source.locked(
                    "this workbook is encrypted with a password. Open it, remove the password and save a copy."
                )
            self._stream = plain
        self._globals = list(records(self._stream))
        self._codec = self._old_codec() if integer(self._stream, 4, size=2) == _EXCEL_5 else None
        # No font has the number 4.
        fonts = (font_mark(integer(e.data, 2, size=2), integer(e.data, 8, size=2)) for e in self._of_type(Type.FONT))
        self._marks = {at + (at >= 4): mark for at, mark in enumerate(fonts) if mark}
        styles = enumerate(integer(each.data, size=2) for each in self._of_type(Type.STYLE))
        self._struck_styles = {style for style, font in styles if Mark.STRUCK in self._marks.get(font, Mark.NONE)}
        self._entries = [each for each in self._of_type(Type.SHEET) if each.data[5] != _MACRO_MODULE]
        self.sheets = [SheetInfo(self._string(each, 6, 1), bool(each.data[4] & 3)) for each in self._entries]
        from_1904 = any(integer(each.data, size=2) for each in self._of_type(Type.DATE_SYSTEM))
        codes = {
            integer(each.data, size=2): self._string(each, 2, 1 if self._codec else 2)
            for each in self._of_type(Type.FORMAT)
        }
        codes = BUILT_IN | codes | {number: BUILT_IN[number] for number in _LOCALE_DATES}
        self._formats = {
            style: number_format(codes.get(integer(each.data, 2, size=2), ""), from_1904)
            for style, each in enumerate(self._of_type(Type.STYLE))
        }

    def _of_type(self, wanted: Type) -> Iterator[Record]:
        return (record for record in self._globals if record.type == wanted)

    def fingerprints(self) -> dict[str, list[str]]:
        """All of a workbook's pictures are stored together."""
        stores = (b"".join([each.data, *each.continued]) for each in self._of_type(Type.PICTURES))
        return {"Pictures": [f"{zlib.crc32(store)}\tthe stored pictures" for store in stores if b"\x01\xf0" in store]}

    def _old_codec(self) -> str:
        page = next((integer(each.data, size=2) for each in self._of_type(Type.CODE_PAGE)), 1252)
        try:
            return codecs.lookup(_CODECS.get(page, f"cp{page}")).name
        except LookupError:
            return "cp1252"

    def _string(self, record: Record, at: int, length_size: int = 2) -> str:
        return Strings(record, at, self._codec, self._marks).read(length_size)

    @cached_property
    def _shared_strings(self) -> list[str]:
        found = []
        for record in self._of_type(Type.SHARED_STRINGS):
            # Some programs miscount the strings, so read all that there are.
            strings = Strings(record, 8, marks=self._marks)
            while not strings.finished:
                found.append(strings.read())
        return found

    @cached_property
    def _links(self) -> tuple[Decompiler | None, list[DefinedName]]:
        """Before Excel 97, formulas had other tokens, which are not read."""
        sheets = [self._string(each, 6, 1) for each in self._of_type(Type.SHEET)]
        if links := not self._codec and read_links(self._globals, sheets):
            return links
        # The names can still be compared as they were saved.
        saved = enumerate(self._of_type(Type.NAME), 1)
        return None, [DefinedName(f"name {at}", f"(compiled) {each.data.hex()}", hidden=True) for at, each in saved]

    def defined_names(self) -> list[DefinedName]:
        return self._links[1]

    def read_cells(self, index: int) -> SheetContent:
        content, listed = SheetContent(self.sheets[index]), self._entries[index].data
        report_progress(index, len(self.sheets), f"Reading sheet {content.info.name}")
        objects = _Objects(content, self._codec, self._marks)
        stream = records(self._stream, integer(listed))
        if next(stream).type != Type.START:
            raise ValueError(f"its sheet {content.info.name} is missing")
        if listed[5] == _CHART_SHEET:
            objects.read_chart(stream)
        formula, formulas = b"", SheetFormulas(self._links[0], content)
        for record in stream:
            kind, data, _ = record
            if kind in _FORMULA_RECORDS:
                _read_formula(record, formulas)
            if (value := self._value(record)) is not None:
                self._put(content, data, value)
            elif kind == Type.PACKED_NUMBERS:
                row, first = struct.unpack_from("<HH", data)
                for column, at in enumerate(range(4, len(data) - 7, 6), first):
                    self._put(content, struct.pack("<HH", row, column) + data[at : at + 2], packed_number(data, at + 2))
            elif kind == Type.FORMULA:
                formula = data
            elif kind == Type.FORMULA_TEXT and formula:
                self._put(content, formula, self._string(record, 0))
            elif kind == Type.START:
                objects.read_chart(stream)
            else:
                self._read_layout(record, content)
                objects.read(record)
        return content

    def read_sheet(self, index: int) -> SheetContent:
        content = self.read_cells(index)
        if index == 0 and self._has_macros:
            content.unread["macro project"] += 1
        return content

    def _value(self, record: Record) -> str | float | bool | None:
        """None unless the record holds the value of one cell."""
        kind, data, _ = record
        if kind == Type.SHARED_LABEL:
            return self._shared_strings[integer(data, 6)]
        if kind == Type.PACKED_NUMBER:
            return packed_number(data, 6)
        if kind == Type.NUMBER or (kind == Type.FORMULA and data[12:14] != b"\xff\xff"):
            return double(data, 6)
        if kind == Type.FORMULA:
            return bool(data[8]) if data[6] == 1 else error_text(data[8]) if data[6] == 2 else None
        if kind == Type.RICH_LABEL:
            return Strings(record, 6, self._codec, self._marks).read_rich_label()
        if kind == Type.LABEL:
            return self._string(record, 6)
        if kind == Type.BOOLEAN_OR_ERROR:
            return error_text(data[6]) if data[7] else bool(data[6])
        return None

    def _put(self, content: SheetContent, cell: bytes, value: str | float | bool) -> None:
        row, column, style = struct.unpack_from("<3H", cell)
        if value != "":
            content.rows.setdefault(row + 1, {})[column + 1] = entry(value, self._formats.get(style))
            if style in self._struck_styles:
                content.struck.add((row + 1, column + 1))

    def _read_layout(self, record: Record, content: SheetContent) -> None:
        kind, data, _ = record
        if kind == Type.ROW and integer(data, 12, size=1) & 0x20:
            content.hidden_rows.add(integer(data, size=2) + 1)
        elif kind == Type.COLUMNS and integer(data, 8, size=1) & 1:
            content.hidden_columns.update(range(integer(data, size=2) + 1, min(integer(data, 2, size=2), 255) + 2))
        elif kind == Type.MERGES:
            content.merges += [_cells(data, at) for at in range(2, len(data) - 7, 8)]
        elif kind == Type.LINK and (address := _link_address(data)):
            content.links.append((_cells(data, 0), address))
        elif kind in (Type.HEADER, Type.FOOTER):
            content.margins += margin_words(self._string(record, 0, 1 if self._codec else 2))


class _Objects:
    """Comments, text boxes, charts and pictures. Each is a run of records: its place, its type, then its text."""

    def __init__(self, content: SheetContent, codec: str | None, marks: dict[int, Mark]) -> None:
        self._content = content
        self._codec = codec
        self._marks = marks
        self._position = (1, 1)
        self._type = self._number = 0
        self._comments: dict[int, str] = {}

    def read(self, record: Record) -> None:
        kind, data, continued = record
        if kind == Type.OBJECT:
            self._type, self._number = integer(data, 4, size=2), integer(data, 6, size=2)
            if self._type == _PICTURE:
                self._content.picture(self._position, None)
            elif self._codec and self._type != _CHART:
                self._content.unread["drawing"] += 1
        elif kind == Type.OBJECT_TEXT:
            text = self._text(record)
            if self._type == _COMMENT:
                self._comments[self._number] = text
            elif text.strip():
                self._content.remark(self._position, "text box", text)
        elif kind == Type.NOTE:
            self._read_note(record)
        if kind in (Type.DRAWING, Type.OBJECT, Type.OBJECT_TEXT):
            # Once a sheet has many shapes, the later ones are saved as continuations of whatever came before.
            drawing = b"".join([data, *continued])
            if (at := drawing.rfind(_ANCHOR)) >= 0:
                self._position = integer(drawing, at + 12, size=2) + 1, integer(drawing, at + 8, size=2) + 1

    def _text(self, record: Record) -> str:
        strings = Strings(record, len(record.data), marks=self._marks)
        return strings.read_object_text(integer(record.data, 10, size=2), integer(record.data, 12, size=2))

    def _read_note(self, record: Record) -> None:
        row, column = struct.unpack_from("<HH", record.data)
        if self._codec:
            # A long note goes on in records that name no row.
            self._position = self._position if row == 0xFFFF else (row + 1, column + 1)
            self._content.comment(self._position, "", record.data[6:].decode(self._codec, "replace"))
        else:
            text = self._comments.get(integer(record.data, 6, size=2), "")
            self._content.comment((row + 1, column + 1), Strings(record, 8).read(), text)

    def read_chart(self, stream: Iterator[Record]) -> None:
        """Its titles and series' names, up to its end. Its numbers are copies of cells."""
        words = []
        for record in stream:
            if record.type == Type.END:
                break
            if record.type == Type.CHART_TEXT:
                words.append(Strings(record, 2, self._codec).read(1))
            elif record.type == Type.OBJECT_TEXT:
                words.append(self._text(record))
        self._content.remark(self._position, "chart", "; ".join(filter(None, words)))


def _read_formula(record: Record, formulas: SheetFormulas) -> None:
    data = b"".join([record.data, *record.continued])
    if record.type == Type.FORMULA:
        formulas.read_cell((integer(data, size=2) + 1, integer(data, 2, size=2) + 1), data[20:])
    elif record.type == Type.DATA_TABLE:
        formulas.read_data_table(struct.unpack_from("<4H", data, 8), by_row=data[6] & 4, has_two=data[6] & 8)
    else:
        is_array = record.type == Type.ARRAY_FORMULA
        formulas.read_shared(data[12 if is_array else 8 :], is_array=is_array)


def _cells(data: bytes, at: int) -> CellRange:
    top, bottom, left, right = struct.unpack_from("<4H", data, at)
    return CellRange(top + 1, left + 1, bottom + 1, right + 1)


def _link_address(data: bytes) -> str:
    """Empty for a link within the workbook ([MS-OSHARED] 2.3.7)."""

    def text(start: int, size: int, codec: str = "utf-16-le") -> str:
        return data[start : start + size].decode(codec, "replace").partition("\0")[0]

    flags, at = integer(data, 28), 32
    for has_label in (0x10, 0x80):
        at += 4 + 2 * integer(data, at) if flags & has_label else 0
    if flags & 0x100:
        return text(at + 4, 2 * integer(data, at))
    if flags & 1 and data.startswith(_URL_LINK, at):
        end = at + 20 + integer(data, at + 16)
        fragment = "#" + text(end + 4, 2 * integer(data, end)) if flags & 8 else ""
        return text(at + 20, end - at - 20) + fragment
    if flags & 1 and data.startswith(_FILE_LINK, at):
        end = at + 22 + integer(data, at + 18)
        path = text(end + 34, integer(data, end + 28)) if integer(data, end + 24) else ""
        return "../" * min(integer(data, at + 16, size=2), 64) + (path or text(at + 22, end - at - 22, "cp1252"))
    return ""
