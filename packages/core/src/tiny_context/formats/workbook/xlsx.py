"""XLSX and XLSM, transitional or strict: the sheets, strings, styles and cells."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from functools import cached_property, lru_cache

from lxml import etree

from tiny_context.formats.office.marks import Mark
from tiny_context.formats.office.package import Element, Package
from tiny_context.formats.office.symbols import from_symbol_font
from tiny_context.formats.workbook.attachments import (
    attribute,
    count_macros,
    font_look,
    read_attachments,
    rich_text,
    unescaped,
)
from tiny_context.formats.workbook.compiled import data_table, table_name
from tiny_context.formats.workbook.margins import margin_words
from tiny_context.formats.workbook.references import cell_range
from tiny_context.formats.workbook.streaming import streamed_elements
from tiny_context.model.context import report_progress
from tiny_context.model.locator import CellRange, column_number
from tiny_context.tables.cells.content import Displayed, Entry, Position, SheetContent, SheetInfo, entry
from tiny_context.tables.cells.format_codes import BUILT_IN
from tiny_context.tables.cells.formulas import LAST_COLUMN, DefinedName, Formula
from tiny_context.tables.cells.number_formats import NumberFormat, number_format

_TRUE = ("1", "true")
_MARGINS = [f"{pages}{edge}" for edge in ("Header", "Footer") for pages in ("odd", "even", "first")]
_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*,')
_SHEET_TAGS = [f"{{*}}{name}" for name in ("row", "col", "mergeCell", "hyperlink", *_MARGINS)]
_LONGEST_COLUMN_NAME = 10


@lru_cache(maxsize=LAST_COLUMN)
def _column_number(letters: str) -> int:
    if len(letters) > _LONGEST_COLUMN_NAME:
        raise ValueError("a cell's address names no column")
    return column_number(letters.strip("$").upper())


class XlsxBook:
    def __init__(self, package: Package) -> None:
        self.package = package
        self._main = workbook_part(package, "xl/workbook.xml")
        root, targets = package.xml(self._main), package.relationships(self._main)
        self.sheets: list[SheetInfo] = []
        self.parts: list[str] = []
        for sheet in root.iterfind("{*}sheets/{*}sheet"):
            target = targets.get(attribute(sheet, "id"))
            self.sheets.append(SheetInfo(unescaped(sheet.get("name", "")), sheet.get("state", "visible") != "visible"))
            self.parts.append(target.target if target else "")
        self.from_1904 = any(each.get("date1904") in _TRUE for each in root.iterfind("{*}workbookPr"))
        self.never_calculated = any(each.get("fullCalcOnLoad") in _TRUE for each in root.iterfind("{*}calcPr"))
        self._strings: list[str] = []
        self._unread_strings = self._shared_strings()

    def _shared_part(self, kind: str) -> str | None:
        parts = [*self.package.related(self._main, kind), f"xl/{kind}.xml"]
        return next((part for part in parts if part in self.package), None)

    @cached_property
    def parts_for_values(self) -> list[str]:
        """What another reader needs beside a sheet's own part."""
        folder, slash, name = self._main.rpartition("/")
        parts = ["_rels/.rels", self._main, f"{folder}{slash}_rels/{name}.rels"]
        shared = filter(None, map(self._shared_part, ("styles", "sharedStrings")))
        return [part for part in (*parts, *shared) if part in self.package]

    @cached_property
    def _styles(self) -> Element:
        part = self._shared_part("styles")
        return self.package.xml(part) if part else etree.Element("styleSheet")

    @cached_property
    def format_numbers(self) -> dict[str, str]:
        """By a cell's style number, as is `formats`."""
        styles = self._styles.iterfind("{*}cellXfs/{*}xf")
        return {str(index): style.get("numFmtId", "") for index, style in enumerate(styles)}

    @cached_property
    def formats(self) -> dict[str, NumberFormat | None]:
        codes = {str(number): code for number, code in BUILT_IN.items()}
        for each in self._styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[each.get("numFmtId", "")] = each.get("formatCode", "")
        numbers = self.format_numbers.items()
        return {style: number_format(codes.get(number, ""), self.from_1904) for style, number in numbers}

    @cached_property
    def looks(self) -> dict[str, tuple[Mark, str]]:
        """By style number, for the styles whose font is struck out or holds symbols."""
        fonts = {str(at): font_look(font) for at, font in enumerate(self._styles.iterfind("{*}fonts/{*}font"))}
        styles = enumerate(fonts.get(each.get("fontId", "")) for each in self._styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(style): look for style, look in styles if look and (Mark.STRUCK in look[0] or look[1])}

    def _shared_strings(self) -> Iterator[str]:
        if part := self._shared_part("sharedStrings"):
            yield from map(rich_text, streamed_elements(self.package, part, ["{*}si"]))

    def string(self, index: int) -> str:
        """Strings are read only as far as they are needed."""
        while index >= len(self._strings):
            if (text := next(self._unread_strings, None)) is None:
                raise ValueError("a cell's text is missing from its table of strings")
            self._strings.append(text)
        return self._strings[index]

    def marked_strings(self) -> set[int]:
        """The shared strings in which some text may be marked as raised, lowered or struck out."""
        if part := self._shared_part("sharedStrings"):
            with self.package.open(part) as stream:
                seen = b""
                while b"vertAlign" not in seen and b"<strike" not in seen:
                    if not (chunk := stream.read(1 << 20)):
                        return set()
                    seen = seen[-10:] + chunk
        self._strings += self._unread_strings
        return {index for index, text in enumerate(self._strings) if re.search(r"[\^_\[]", text)}

    def stated_rows(self, index: int) -> int:
        """The last row according to the sheet itself, which may be wrong."""
        with self.package.open(self.parts[index]) as stream:
            stated = re.search(rb'dimension ref="[A-Z0-9]+:[A-Z]+(\d{1,7})"', stream.read(4096))
        return int(stated[1]) if stated else 0

    def read_cells(self, index: int, most_rows: int | None = None) -> SheetContent:
        content, part = SheetContent(self.sheets[index]), self.parts[index]
        if not part:
            # Old macro modules are listed as sheets, with nothing behind them.
            return content
        cells, addresses, row = CellReader(self, content), link_addresses(self.package, part), 0
        for element in streamed_elements(self.package, part, _SHEET_TAGS):
            name = element.tag.rpartition("}")[2]
            if name != "row":
                self._read_layout(name, element, content, addresses)
                continue
            row = int(element.get("r") or row + 1)
            cells.read_row(element, row)
            if element.get("hidden") in _TRUE:
                content.hidden_rows.add(row)
            if len(content.rows) == most_rows:
                break
            if row % 5000 == 0:
                report_progress(row, None, f"Reading sheet {content.info.name}")
        cells.finish()
        return content

    def _read_layout(self, name: str, element: Element, content: SheetContent, addresses: dict[str, str]) -> None:
        if name in _MARGINS:
            content.margins += margin_words(unescaped(element.text or ""))
        elif name == "col" and element.get("hidden") in _TRUE:
            last = min(int(element.get("max", 0)), LAST_COLUMN)
            content.hidden_columns.update(range(max(int(element.get("min", 1)), 1), last + 1))
        elif cells := cell_range(element.get("ref", "")):
            if name == "mergeCell":
                content.merges.append(cells)
            elif address := addresses.get(attribute(element, "id")):
                content.links.append((cells, "#".join(filter(None, [address, element.get("location")]))))

    def defined_names(self) -> list[DefinedName]:
        root, targets = self.package.xml(self._main), self.package.relationships(self._main)
        scopes = {str(index): sheet.name for index, sheet in enumerate(self.sheets)}
        names = [
            DefinedName(
                name, each.text or "", scopes.get(each.get("localSheetId", ""), ""), each.get("hidden") in _TRUE
            )
            for each in root.iterfind("{*}definedNames/{*}definedName")
            if not (name := each.get("name", "")).startswith("_xl")
        ]
        for sheet, part in zip(self.sheets, self.parts, strict=True):
            for table in map(self.package.xml, self.package.related(part, "table") if part else ()):
                if cells := cell_range(table.get("ref", "")):
                    columns = [unescaped(each.get("name", "")) for each in table.iterfind("{*}tableColumns/*")]
                    rows = int(table.get("headerRowCount", 1)), int(table.get("totalsRowCount", 0))
                    names.append(table_name(table.get("displayName", ""), sheet.name, cells, columns, *rows))
        for number, link in enumerate(root.iterfind("{*}externalReferences/*"), 1):
            if target := targets.get(attribute(link, "id")):
                names.append(DefinedName(f"[{number}]", linked_file(self.package, target.target)))
        return names

    def read_sheet(self, index: int) -> SheetContent:
        content = self.read_cells(index)
        read_attachments(self.package, self._main, self.parts[index], content)
        if index == 0:
            count_macros(self.package, self._main, content)
        return content


def workbook_part(package: Package, usual: str) -> str:
    return usual if usual in package and not package.related("", "officeDocument") else package.main_part


def link_addresses(package: Package, part: str) -> dict[str, str]:
    relationships = package.relationships(part) if part else {}
    return {key: each.target for key, each in relationships.items() if each.kind == "hyperlink" and each.external}


def linked_file(package: Package, link_part: str) -> str:
    return next((each.target for each in package.relationships(link_part).values()), "")


class CellReader:
    """Puts the cells of one sheet into its content."""

    def __init__(self, book: XlsxBook, content: SheetContent) -> None:
        self._book = book
        self._content = content
        self._shared_formulas: dict[str, Formula] = {}
        self._arrays: list[tuple[CellRange, str]] = []
        # Libraries that can't calculate save a zero for every formula. One real value shows that these are real too.
        self._placeholders: dict[Position, str] | None = {} if book.never_calculated else None

    def read_row(self, cells: Iterable[Element], row: int) -> None:
        rows, formats, looks, column = self._content.rows, self._book.formats, self._book.looks, 0
        for cell in cells:
            if reference := cell.get("r"):
                letters = reference.rstrip("0123456789")
                column, row = _column_number(letters) or column + 1, int(reference[len(letters) :] or row)
            else:
                column += 1
            saved = formula = None
            kind = cell.get("t")
            for child in cell:
                tag = child.tag[-2:]
                if tag in ("}v", "v"):
                    saved = saved or child.text or ""
                elif tag in ("}f", "f"):
                    formula = child
                    if link := _LINK_FORMULA.match(child.text or ""):
                        self._content.links.append((CellRange(row, column, row, column), link[1]))
                elif tag == "is":
                    saved, kind = rich_text(child), "inline"
            if formula is not None and (text := self._unsaved_formula(formula, (row, column), saved, kind)):
                rows.setdefault(row, {})[column] = text
            elif saved and (value := self._value(saved, kind, formats.get(cell.get("s", "0")))) != "":
                rows.setdefault(row, {})[column] = value
                if looks and (look := looks.get(cell.get("s", "0"))):
                    self._apply_look((row, column), *look)

    def _apply_look(self, position: Position, mark: Mark, symbol_font: str) -> None:
        cells, column = self._content.rows[position[0]], position[1]
        if Mark.STRUCK in mark:
            self._content.struck.add(position)
        # A longer text has runs in fonts of their own.
        if symbol_font and isinstance(text := cells[column], str) and len(text) < 4:
            cells[column] = from_symbol_font(text, symbol_font)

    def _value(self, saved: str, kind: str | None, style: NumberFormat | None) -> Entry:
        if kind == "s":
            text = self._book.string(int(saved)) if saved.strip() else ""
            return text and entry(text, style)
        if kind is None or kind == "n":
            try:
                return entry(float(saved), style)
            except ValueError:
                return saved.strip()
        if kind == "b":
            return saved.strip().lower() in _TRUE
        if kind == "d":
            return _iso_date(saved, style, self._book.from_1904)
        return saved if kind == "e" else entry(saved if kind == "inline" else unescaped(saved), style)

    def _unsaved_formula(self, formula: Element, position: Position, saved: str | None, kind: str | None) -> str:
        """The formula, if it has to stand in for its value."""
        found = self._formula(formula, position)
        if found:
            self._content.formulas[position] = found
        if saved == "0" and self._placeholders is not None:
            self._placeholders[position] = found.at(*position) if found else ""
        elif saved:
            self._placeholders = None
        elif found and (saved is None or kind not in ("str", "inline") or self._book.never_calculated):
            self._content.unsaved.append(position)
            return found.at(*position)
        return ""

    def _formula(self, element: Element, position: Position) -> Formula | None:
        text, kind = unescaped(element.text or "").removeprefix("="), element.get("t")
        if kind == "dataTable":
            second = element.get("r2", "") if element.get("dt2D") in _TRUE else ""
            text = data_table(element.get("r1", ""), second, by_row=element.get("dtr") in _TRUE)
        if not text:
            return self._shared_formulas.get(element.get("si", ""))
        formula = Formula(text, *position, is_array=kind in ("array", "dataTable"))
        if formula.is_array and (cells := cell_range(element.get("ref", ""))):
            self._arrays.append((cells, text))
        elif group := element.get("si"):
            self._shared_formulas[group] = formula
        return formula

    def finish(self) -> None:
        content = self._content
        for cells, text in self._arrays:
            content.fill_array(cells, text)
            if self._placeholders and (shown := self._placeholders.get(cells[:2])):
                self._placeholders.update(dict.fromkeys(content.filled(cells), shown))
        for (row, column), text in (self._placeholders or {}).items():
            if text:
                content.rows[row][column] = text
                content.unsaved.append((row, column))


def _iso_date(saved: str, style: NumberFormat | None, from_1904: bool) -> Entry:
    """Strict files save dates and times as text."""
    with suppress(ValueError):
        if re.match(r"T?\d\d:", saved):
            moment = datetime.combine(date(1899, 12, 30), time.fromisoformat(saved), None)
            serial = (moment - datetime(1899, 12, 30)).total_seconds() / 86_400
        else:
            moment = datetime.fromisoformat(saved).replace(tzinfo=None)
            serial = (moment - datetime(*(1904, 1, 1) if from_1904 else (1899, 12, 30))).total_seconds() / 86_400
            if not (style and style.is_date) or 1 <= serial < 61:
                value = moment if moment.time() != time() else moment.date()
                return Displayed(value, str(value))
        return entry(serial, style if style and style.is_date else number_format("h:mm:ss"))
    return saved
