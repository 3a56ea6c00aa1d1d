"""XLSB: the parts of an XLSX file, saved as binary records ([MS-XLSB])."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

from tiny_context.formats.office.marks import Mark
from tiny_context.formats.office.package import Package
from tiny_context.formats.workbook.attachments import count_macros, read_attachments
from tiny_context.formats.workbook.binary import (
    double,
    error_text,
    font_mark,
    font_runs,
    integer,
    packed_number,
    with_marks,
)
from tiny_context.formats.workbook.compiled import Decompiler, LinkedBook, SheetFormulas, table_name
from tiny_context.formats.workbook.margins import margin_words
from tiny_context.formats.workbook.xlsx import link_addresses, linked_file, workbook_part
from tiny_context.model.context import report_progress
from tiny_context.model.locator import CellRange
from tiny_context.tables.cells.content import SheetContent, SheetInfo, entry
from tiny_context.tables.cells.format_codes import BUILT_IN
from tiny_context.tables.cells.formulas import LAST_COLUMN, DefinedName
from tiny_context.tables.cells.number_formats import NumberFormat, number_format


class _Record(IntEnum):
    ROW = 0
    SHARED_STRING = 19
    NAME = 39
    FONT = 43
    FORMAT = 44
    STYLE = 47
    COLUMNS = 60
    PROPERTIES = 153
    SHEET = 156
    MERGE = 176
    TABLE = 343
    TABLE_COLUMN = 347
    LINKED_BOOK = 355
    THIS_BOOK = 357
    THIS_SHEET = 358
    LINKED_SHEETS = 359
    ADD_IN_NAME = 361
    SHEET_SPANS = 362
    ARRAY_FORMULA = 426
    SHARED_FORMULA = 427
    DATA_TABLE = 428
    MARGINS = 479
    LINK = 494
    LINKED_NAME = 577
    CELL_STYLES_START = 617
    COMMENT_AUTHOR = 632
    COMMENT = 635
    COMMENT_TEXT = 637
    ADD_INS = 667


# What each cell record holds. Those from 12 to 18 leave out the column, which is the next one.
_CELLS = {
    record: holds
    for holds, records in {
        "blank": (1, 12),
        "packed number": (2, 13),
        "error": (3, 11, 14),
        "boolean": (4, 10, 15),
        "number": (5, 9, 16),
        "text": (6, 8, 17),
        "shared text": (7, 18),
        "rich text": (62,),
    }.items()
    for record in records
}


class XlsbBook:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = workbook_part(package, "xl/workbook.bin")
        self._from_1904 = False
        self._parts: list[str] = []
        self.sheets: list[SheetInfo] = []
        targets = package.relationships(self._main)
        for record, data in _records(package.read(self._main)):
            if record == _Record.PROPERTIES:
                self._from_1904 = bool(data[0] & 1)
            elif record == _Record.SHEET:
                # Early builds of Excel 2007 saved one more number before the names.
                key, name, *_ = _strings(data, 8 if integer(data, 8) > 1 else 12)
                self.sheets.append(SheetInfo(name, integer(data) != 0))
                self._parts.append(targets[key].target if key in targets else "")

    def _related_records(self, part: str, kind: str) -> Iterator[tuple[int, bytes]]:
        for related in self._package.related(part, kind):
            yield from _records(self._package.read(related))

    @cached_property
    def _shared_strings(self) -> list[str]:
        records = self._related_records(self._main, "sharedStrings")
        return [self._rich_string(data, 0) for record, data in records if record == _Record.SHARED_STRING]

    @cached_property
    def _marks(self) -> dict[int, Mark]:
        """Whether each font is raised, lowered or struck out."""
        fonts = (data for record, data in self._related_records(self._main, "styles") if record == _Record.FONT)
        return {at: font_mark(integer(data, 2, size=2), integer(data, 6, size=2)) for at, data in enumerate(fonts)}

    @cached_property
    def _struck_styles(self) -> set[int]:
        fonts: list[int] = []
        for record, data in self._related_records(self._main, "styles"):
            if record == _Record.CELL_STYLES_START:
                fonts = []
            elif record == _Record.STYLE:
                fonts.append(integer(data, 4, size=2))
        return {style for style, font in enumerate(fonts) if Mark.STRUCK in self._marks.get(font, Mark.NONE)}

    def _rich_string(self, data: bytes, at: int) -> str:
        text = _string(data, at + 1)
        if not integer(data, at, size=1) & 1:
            return text
        start = _string_end(data, at + 1) + 4
        return with_marks(text, font_runs(data[start : start + 4 * integer(data, start - 4)]), self._marks)

    @cached_property
    def _formats(self) -> dict[int, NumberFormat | None]:
        codes = dict(BUILT_IN)
        numbers: list[int] = []
        for record, data in self._related_records(self._main, "styles"):
            if record == _Record.FORMAT:
                codes[integer(data, size=2)] = _string(data, 2)
            elif record == _Record.CELL_STYLES_START:
                numbers = []
            elif record == _Record.STYLE:
                numbers.append(integer(data, 2, size=2))
        return {style: number_format(codes.get(each, ""), self._from_1904) for style, each in enumerate(numbers)}

    @cached_property
    def _links(self) -> tuple[Decompiler, list[DefinedName]]:
        """What formulas point at: names, tables, sheets and other workbooks."""
        decompiler, codes, files = Decompiler(is_xlsb=True, tables=self._tables()), list[bytes](), list[DefinedName]()
        sheets, targets = [sheet.name for sheet in self.sheets], self._package.relationships(self._main)
        for record, data in _records(self._package.read(self._main)):
            if record in (_Record.THIS_BOOK, _Record.THIS_SHEET, _Record.ADD_INS):
                decompiler.books.append(LinkedBook("", sheets, []))
            elif record == _Record.LINKED_BOOK:
                part = targets[key].target if (key := _string(data, 0)) in targets else ""
                files.append(DefinedName(f"[{len(files) + 1}]", part and linked_file(self._package, part)))
                decompiler.books.append(self._linked_book(files[-1].name, part))
            elif record == _Record.ADD_IN_NAME and decompiler.books:
                decompiler.books[-1].names.append(_string(data, 0))
            elif record == _Record.SHEET_SPANS:
                decompiler.sheet_spans += struct.iter_unpack("<Iii", data[4 : 4 + (len(data) - 4) // 12 * 12])
            elif record == _Record.NAME:
                flags, scope = integer(data), integer(data, 5)
                name = ("_xlnm." if flags & 0x20 else "") + _string(data, 9).removeprefix("_xlnm.")
                decompiler.names.append(DefinedName(name, "", "".join(sheets[scope : scope + 1]), bool(flags & 1)))
                codes.append(data[_string_end(data, 9) :])
        return decompiler, [*decompiler.defined_names(codes), *decompiler.tables.values(), *files]

    def _linked_book(self, mark: str, part: str) -> LinkedBook:
        book = LinkedBook(mark, [], [])
        for record, data in _records(self._package.read(part) if part in self._package else b""):
            if record == _Record.LINKED_SHEETS:
                book.sheets.extend(_strings(data, 4))
            elif record == _Record.LINKED_NAME:
                book.names.append(_string(data, 0))
        return book

    def _tables(self) -> dict[int, DefinedName]:
        tables: dict[int, DefinedName] = {}
        for sheet, part in zip(self.sheets, self._parts, strict=True):
            columns: list[str] = []
            # Backwards, a table's columns come before it.
            for record, data in reversed(list(self._related_records(part, "table"))):
                if record == _Record.TABLE_COLUMN:
                    name, caption, *_ = _strings(data, 24)
                    columns.insert(0, caption or name)
                elif record == _Record.TABLE:
                    name, rows = _string(data, _string_end(data, 64)), (integer(data, 24), integer(data, 28))
                    tables[integer(data, 20)] = table_name(name, sheet.name, _cells(data), columns, *rows)
                    columns = []
        return tables

    def defined_names(self) -> list[DefinedName]:
        return self._links[1]

    def read_cells(self, index: int) -> SheetContent:
        content, part = SheetContent(self.sheets[index]), self._parts[index]
        addresses = link_addresses(self._package, part)
        formulas, row, column = SheetFormulas(self._links[0], content), 0, 0
        for record, data in _records(self._package.read(part) if part else b""):
            if holds := _CELLS.get(record):
                column, at = (column + 1, 0) if 12 <= record <= 18 else (integer(data) + 1, 4)
                if (value := self._value(holds, data, at + 4)) != "":
                    style = self._formats.get(integer(data, at, size=3))
                    content.rows.setdefault(row, {})[column] = entry(value, None if holds == "error" else style)
                    if integer(data, at, size=3) in self._struck_styles:
                        content.struck.add((row, column))
                if 8 <= record <= 11:
                    value_end = _string_end(data, 8) if holds == "text" else 16 if holds == "number" else 9
                    formulas.read_cell((row, column), data[value_end + 2 :])
            elif record == _Record.ROW:
                row, column = integer(data) + 1, 0
                if integer(data, 11, size=1) & 0x10:
                    content.hidden_rows.add(row)
                if row % 5000 == 0:
                    report_progress(row, None, f"Reading sheet {content.info.name}")
            elif record == _Record.SHARED_FORMULA:
                formulas.read_shared(data[16:], is_array=False)
            elif record == _Record.ARRAY_FORMULA:
                formulas.read_shared(data[17:], is_array=True)
            elif record == _Record.DATA_TABLE:
                formulas.read_data_table(struct.unpack_from("<4I", data, 16), by_row=data[32] & 1, has_two=data[32] & 2)
            elif record == _Record.COLUMNS and integer(data, 16, size=1) & 1:
                content.hidden_columns.update(range(integer(data) + 1, min(integer(data, 4) + 1, LAST_COLUMN) + 1))
            elif record == _Record.MERGE:
                content.merges.append(_cells(data))
            elif record == _Record.MARGINS:
                content.margins += [words for code in _strings(data, 2) for words in margin_words(code)]
            elif record == _Record.LINK:
                key, location, *_ = _strings(data, 16)
                if key in addresses:
                    content.links.append((_cells(data), "#".join(filter(None, [addresses[key], location]))))
        return content

    def _value(self, holds: str, data: bytes, at: int) -> str | float | bool:
        match holds:
            case "shared text":
                return self._shared_strings[integer(data, at)]
            case "number":
                return double(data, at)
            case "packed number":
                return packed_number(data, at)
            case "text":
                return _string(data, at)
            case "rich text":
                return self._rich_string(data, at)
            case "boolean":
                return bool(data[at])
            case "error":
                return error_text(data[at])
        return ""

    def read_sheet(self, index: int) -> SheetContent:
        content, part = self.read_cells(index), self._parts[index]
        read_attachments(self._package, self._main, part, content)
        if index == 0:
            count_macros(self._package, self._main, content)
        authors: dict[int, str] = {}
        author, position = "", (1, 1)
        for record, data in self._related_records(part, "comments"):
            if record == _Record.COMMENT_AUTHOR:
                authors[len(authors)] = _string(data, 0)
            elif record == _Record.COMMENT:
                author, position = authors.get(integer(data), ""), _cells(data[4:])[:2]
            elif record == _Record.COMMENT_TEXT and not (author.startswith("tc=") and position in content.remarks):
                content.comment(position, author, self._rich_string(data, 0))
        return content


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each starts with its type and its size, both in groups of seven bits."""
    at = 0
    while at < len(data):
        record = data[at]
        if record & 0x80:
            at += 1
            record = record & 0x7F | data[at] << 7
        size = 0
        for shift in (0, 7, 14, 21):
            at += 1
            size |= (data[at] & 0x7F) << shift
            if data[at] < 0x80:
                break
        start, at = at + 1, at + 1 + size
        if at > len(data):
            raise ValueError("a record is cut short")
        yield record, data[start:at]


def _string_end(data: bytes, at: int) -> int:
    length = integer(data, at)
    return at + 4 + (0 if length == 0xFFFFFFFF else 2 * length)


def _string(data: bytes, at: int) -> str:
    return data[at + 4 : _string_end(data, at)].decode("utf-16-le", "replace")


def _strings(data: bytes, at: int) -> Iterator[str]:
    while at < len(data):
        yield _string(data, at)
        at = _string_end(data, at)


def _cells(data: bytes) -> CellRange:
    top, bottom, left, right = struct.unpack_from("<4I", data)
    return CellRange(top + 1, left + 1, bottom + 1, right + 1)
