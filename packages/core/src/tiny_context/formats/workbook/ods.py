"""ODS, whose cells are saved with both their value and their text."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import product

from tiny_context.formats.office.marks import Mark, marked_text
from tiny_context.formats.office.package import Element, Package
from tiny_context.formats.workbook.margins import has_words
from tiny_context.formats.workbook.open_formula import plain_address, plain_formula
from tiny_context.formats.workbook.references import cell_range
from tiny_context.formats.workbook.streaming import streamed_elements
from tiny_context.model.context import report_progress
from tiny_context.model.grid import Cell
from tiny_context.model.limits import DOCUMENT_SIZE
from tiny_context.model.locator import CellRange
from tiny_context.sources.source import Source
from tiny_context.tables.cells.content import Displayed, Entry, Position, SheetContent, SheetInfo, shown_text
from tiny_context.tables.cells.formulas import LAST_COLUMN, LAST_ROW, DefinedName, Formula

_OFFICE, _TABLE, _TEXT, _STYLE, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text", "style", "drawing")
)
_LINK = "{http://www.w3.org/1999/xlink}href"
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_NAMES = (f"{_TABLE}named-range", f"{_TABLE}named-expression", f"{_TABLE}database-range")
_STAND_INS = {"tab": "\t", "line-break": "\n", "page-number": "#", "page-count": "#"}
_STAND_INS |= dict.fromkeys(["sheet-name", "title", "file-name", "ruby-text", "date", "time"], "")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_CELL_BYTES = 64
"""What a cell would take in the file, had its repeats been written out."""


class OdsBook:
    def __init__(self, source: Source, package: Package) -> None:
        self._source = source
        self._package = package
        self._expanded_bytes = 0
        self._page_styles: list[str | None] = []
        self.sheets: list[SheetInfo] = []
        self._marks: dict[str | None, Mark] = {}
        self._names: list[DefinedName] = []
        self._arrays: list[tuple[CellRange, str]] = []
        """Of the sheet that is being read."""
        styles = {}
        for element in streamed_elements(package, "content.xml", [f"{_STYLE}style", *_table_tags("", "-row"), *_NAMES]):
            if element.tag == f"{_STYLE}style":
                if mark := _mark_of(element):
                    self._marks[element.get(f"{_STYLE}name")] = mark
                hidden = any(each.get(f"{_TABLE}display") == "false" for each in element)
                styles[element.get(f"{_STYLE}name")] = hidden, element.get(f"{_STYLE}master-page-name")
            elif element.tag in _NAMES:
                self._names.append(_defined_name(element))
            elif _is_sheet(element):
                hidden, page_style = styles.get(element.get(f"{_TABLE}style-name"), (False, None))
                self.sheets.append(SheetInfo(element.get(f"{_TABLE}name") or f"Sheet{len(self.sheets) + 1}", hidden))
                self._page_styles.append(page_style)

    def defined_names(self) -> list[DefinedName]:
        return [each for each in self._names if not each.name.startswith(("_xl", "Excel_BuiltIn", "__Anonymous"))]

    def read_cells(self, index: int) -> SheetContent:
        return next(self._read(only=index))

    def read_sheet(self, index: int) -> SheetContent:
        content = self._all_sheets[index]
        content.margins = self._margins.get(self._page_styles[index], [])
        return content

    @cached_property
    def _all_sheets(self) -> list[SheetContent]:
        return list(self._read())

    @cached_property
    def _margins(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for page in (
            self._package.xml("styles.xml").iter(f"{_STYLE}master-page") if "styles.xml" in self._package else ()
        ):
            shown = [edge for edge in page if edge.get(f"{_STYLE}display") != "false"]
            parts = [_inline_text(each, fields=False).strip() for edge in shown for each in edge.iter(*_PARAGRAPHS)]
            found[page.get(f"{_STYLE}name")] = [part for part in parts if has_words(part)]
        return found

    def _read(self, only: int | None = None) -> Iterator[SheetContent]:
        """One pass serves every sheet, since they share one part."""
        index, row, column = 0, 1, 1
        content = SheetContent(self.sheets[0])
        tags = [*_table_tags("", "-row", "-column"), f"{_TABLE}shapes"]
        for element in streamed_elements(self._package, "content.xml", tags):
            if _is_sheet(element):
                while self._arrays:
                    content.fill_array(*self._arrays.pop())
                if only in (None, index):
                    yield content
                if (index := index + 1) == len(self.sheets):
                    return
                content, row, column = SheetContent(self.sheets[index]), 1, 1
            elif only not in (None, index):
                continue
            elif element.tag == f"{_TABLE}table-row":
                row += self._read_row(element, row, content)
            elif element.tag == f"{_TABLE}table-column":
                first, column = column, column + _number(element, "columns-repeated")
                if _is_hidden(element):
                    content.hidden_columns.update(range(first, min(column, LAST_COLUMN + 1)))
            elif element.tag == f"{_TABLE}shapes":
                for shape in element:
                    self._read_shape(shape, (1, 1), content)

    def _read_row(self, element: Element, row: int, content: SheetContent) -> int:
        """Returns the number of rows that it stands for."""
        repeats, column = _number(element, "rows-repeated"), 1
        cells: dict[int, Entry] = {}
        for cell in element:
            width = _number(cell, "columns-repeated")
            if cell.tag == f"{_TABLE}table-cell" and (value := self._read_cell(cell, (row, column), content)) != "":
                self._expanded_bytes += width * repeats * (_CELL_BYTES + len(shown_text(value)))
                if width * repeats > 1:
                    self._source.check_size(DOCUMENT_SIZE, self._expanded_bytes)
                cells.update(dict.fromkeys(range(column, column + width), value))
                if width * repeats > 1 and (formula := content.formulas.get((row, column))):
                    for down, across in product(range(row, row + repeats), range(column, column + width)):
                        content.formulas[down, across] = formula._replace(row=down, column=across)
            column += width
        if cells:
            content.rows.update(dict.fromkeys(range(row, row + repeats), cells))
        if _is_hidden(element):
            content.hidden_rows.update(range(row, min(row + repeats, LAST_ROW + 1)))
        if row % 5000 == 0:
            report_progress(row, None, f"Reading sheet {content.info.name}")
        return repeats

    def _read_cell(self, cell: Element, position: Position, content: SheetContent) -> Entry:
        row, column = position
        height, width = _number(cell, "rows-spanned"), _number(cell, "columns-spanned")
        if height * width > 1:
            content.merges.append(CellRange(row, column, row + height - 1, column + width - 1))
        lines = []
        for child in cell:
            if child.tag == f"{_OFFICE}annotation":
                content.comment(position, child.findtext("{*}creator") or "", _text_within(child))
            elif child.tag.startswith(_DRAW):
                self._read_shape(child, position, content)
            elif child.tag.startswith(_TEXT):
                lines.append(_inline_text(child, marks=self._marks))
                for link in child.iter(f"{_TEXT}a") if len(child) else ():
                    if (address := link.get(_LINK, "")) and not address.startswith("#"):
                        content.links.append((CellRange(row, column, row, column), address))
        text = "\n".join(lines)
        if lines and Mark.STRUCK in self._marks.get(cell.get(f"{_TABLE}style-name"), Mark.NONE):
            content.struck.add(position)
        value = _stored(cell, text)
        if written := cell.get(f"{_TABLE}formula"):
            height, width = _number(cell, "matrix-rows-spanned"), _number(cell, "matrix-columns-spanned")
            is_array = cell.get(f"{_TABLE}number-matrix-rows-spanned") is not None
            formula = content.formulas[position] = Formula(plain_formula(written), row, column, is_array)
            if is_array:
                self._arrays.append((CellRange(row, column, row + height - 1, column + width - 1), formula.text))
            if value is None and not lines:
                content.unsaved.append(position)
                return formula.at(row, column)
        if value is None or isinstance(value, str):
            return text or value or ""
        return Displayed(value, text or (shown_text(value) if isinstance(value, float | bool) else str(value)))

    def _read_shape(self, shape: Element, position: Position, content: SheetContent) -> None:
        embedded = shape.find(f".//{_DRAW}object")
        if embedded is not None:
            part = embedded.get(_LINK, "").removeprefix("./").rstrip("/") + "/content.xml"
            chart = self._package.xml(part).find("{*}body/{*}chart") if part in self._package else None
            if chart is None:
                content.unread["embedded object"] += 1
            else:
                content.remark(position, "chart", _chart_text(chart))
        elif text := _text_within(shape).strip():
            content.remark(position, "text box", text)
        elif shape.find(f".//{_DRAW}image") is not None:
            content.picture(position, shape.findtext(".//{*}desc") or shape.findtext(".//{*}title"))
        elif shape.tag == f"{_DRAW}control":
            content.unread["form control"] += 1


def _table_tags(*endings: str) -> list[str]:
    return [f"{_TABLE}table{ending}" for ending in endings]


def _is_sheet(element: Element) -> bool:
    parent = element.getparent()
    return element.tag == f"{_TABLE}table" and parent is not None and parent.tag == f"{_OFFICE}spreadsheet"


def _defined_name(element: Element) -> DefinedName:
    address = element.get(f"{_TABLE}cell-range-address") or element.get(f"{_TABLE}target-range-address")
    text = plain_address(address) if address else plain_formula(element.get(f"{_TABLE}expression", ""))
    if element.tag == f"{_TABLE}database-range":
        text = re.sub(r"(?<=[!:])([A-Z]+)(\d+)(?=:|$)", r"$\1$\2", text)
    elif base := cell_range(element.get(f"{_TABLE}base-cell-address", "").rpartition(".")[2]):
        text = Formula(text, base.top, base.left).at(1, 1)[1:]
    scope = next((sheet.get(f"{_TABLE}name", "") for sheet in element.iterancestors(f"{_TABLE}table")), "")
    return DefinedName(element.get(f"{_TABLE}name", ""), text, scope)


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"


def _number(element: Element, what: str) -> int:
    given = element.get(f"{_TABLE}number-{what}")
    return max(int(given), 1) if given else 1


def _mark_of(style: Element) -> Mark:
    mark = Mark.NONE
    for properties in style:
        position = properties.get(f"{_STYLE}text-position", "")
        if re.match("super|sub|-?[1-9]", position):
            mark |= Mark.LOWERED if position.startswith(("sub", "-")) else Mark.RAISED
        if properties.get(f"{_STYLE}text-line-through-style", "none") != "none":
            mark |= Mark.STRUCK
    return mark


def _inline_text(element: Element, fields: bool = True, marks: Mapping[str | None, Mark] | None = None) -> str:
    if not len(element):
        return element.text or ""
    parts = [(element.text or "", Mark.NONE)]
    for child in element:
        name = child.tag.rpartition("}")[2] if isinstance(child.tag, str) else "ruby-text"
        if name == "s":
            text = " " * min(int(child.get(f"{_TEXT}c", 1)), 1000)
        elif name in _STAND_INS and not (fields and child.text and name != "ruby-text"):
            text = _STAND_INS[name]
        else:
            text = _inline_text(child, fields, marks)
        parts += [(text, (marks or {}).get(child.get(f"{_TEXT}style-name"), Mark.NONE)), (child.tail or "", Mark.NONE)]
    return marked_text(parts)


def _text_within(element: Element) -> str:
    return "\n".join(map(_inline_text, element.iter(*_PARAGRAPHS)))


def _chart_text(chart: Element) -> str:
    titles = [_text_within(title) for title in chart.iter("{*}title", "{*}subtitle")]
    series = [
        str(value) for each in chart.iter("{*}series") for key, value in each.items() if "values-cell" in str(key)
    ]
    return "; ".join([*titles, *series])


def _stored(cell: Element, text: str) -> Cell:
    """None if the cell has only its text, as an error has."""
    kind = cell.get(f"{_OFFICE}value-type")
    if kind == "string":
        return cell.get(f"{_OFFICE}string-value", "")
    with suppress(ValueError, OverflowError):
        if kind in ("float", "percentage", "currency"):
            is_code = re.fullmatch(r"0\d[\d -]*", text)
            is_error = re.fullmatch(r"#[A-Z].*|Err:\d+", text)
            return text if is_code or is_error else float(cell.get(f"{_OFFICE}value", ""))
        if kind == "boolean":
            return cell.get(f"{_OFFICE}boolean-value", "").lower() in ("true", "1")
        if kind == "date":
            moment = datetime.fromisoformat(cell.get(f"{_OFFICE}date-value", "")).replace(tzinfo=None)
            return moment.date() if moment.time() == time() else moment
        if kind == "time" and (match := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
            days, hours, minutes, seconds = (float(part or 0) for part in match.groups()[1:])
            length = timedelta(days, seconds, minutes=minutes, hours=hours) * (-1 if match[1] else 1)
            return length if length.days else (datetime.min + length).time()
    return None
