"""A large XLSX sheet as a Grid, at calamine's speed.

Calamine drops error cells, formulas and leading zeros, runs raised digits into the number before them, and allocates
the whole rectangle that a sheet's cells span. A search of the sheet's bytes measures that rectangle first, and picks
out the few cells to read ourselves.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from lxml import etree

from tiny_context.formats.workbook.calamine import SheetPieces, sheet_pieces
from tiny_context.formats.workbook.references import cell_range
from tiny_context.formats.workbook.xlsx import CellReader, XlsxBook
from tiny_context.model.context import report_progress
from tiny_context.model.grid import Grid
from tiny_context.model.locator import CellRange, column_number
from tiny_context.sources.source import Source
from tiny_context.tables.cells.content import SheetContent, cell_name, stored_value, unsaved_notes
from tiny_context.tables.cells.format_codes import BUILT_IN
from tiny_context.tables.cells.formulas import aggregates_in

_CHUNK_BYTES = 1 << 20
_LARGE_BYTES = 100_000
"""Of the packed file. Below it, the full reader is as quick."""
_ORDINARY_START = re.compile(rb'<sheetData>\s*(?:<row [^>]*(?:/>|>\s*</row>)\s*)*<row [^>]*>\s*<c [^>]*?\br="')
_WIDE_REFERENCE = re.compile(rb' r="([A-Z][A-Z]+)')
_ROW_NUMBER = re.compile(rb'<c [^>]*?\br="[A-Z]+(\d+)"')
_SHARED_STRING = re.compile(rb' t="s"[^>]*>\s*<v>\s*(\d+)')
_MERGE = re.compile(rb'<mergeCell [^>]*?ref="([^"]*)"')
_HIDDEN_ROW = re.compile(rb'<row (?=[^>]*hidden="(?:1|true)")[^>]*?\br="(\d+)"')
_COLUMN_SUM = rb">(?:SUM\(|SUBTOTAL\(\d+,)\$?([A-Z]+)\$?\d+:\$?\1\$?\d"
_EAST_ASIAN_DATES = {str(number) for number in BUILT_IN if 27 <= number <= 36 or number >= 50}
_FORMULA_WITHOUT_VALUE = [rb"</f>(?!\s*<v>[^<])", rb"<f [^>]*/>(?!\s*<v>[^<])"]


@dataclass
class _Survey:
    size: int = 0
    last_row: int = 0
    last_column: int = 26
    merges: list[CellRange] = field(default_factory=list)

    @property
    def is_dense(self) -> bool:
        return self.last_row * self.last_column <= self.size


def read_large_grid(source: Source, book: XlsxBook, index: int) -> Grid | None:
    """None for a sheet that the full reader should take: a small, sparse or unusual one."""
    if source.size < _LARGE_BYTES or not book.parts[index]:
        return None
    special = SheetContent(book.sheets[index])
    with sheet_pieces(book, index) as pieces:
        survey = _survey(book, index, special, pieces)
        if not survey or not survey.is_dense or (rows := pieces.rows()) is None:
            return None
    for row, cells in special.rows.items():
        rows += [[] for _ in range(row - len(rows))]
        for column, cell in cells.items():
            rows[row - 1] += [None] * (column - len(rows[row - 1]))
            rows[row - 1][column - 1] = stored_value(cell)
    notes = unsaved_notes([cell_name(position) for position in special.unsaved])
    return Grid(
        name=special.info.name,
        rows=rows,
        merges=survey.merges,
        hidden=special.info.hidden,
        hidden_rows=special.hidden_rows,
        struck_cells=special.struck,
        aggregates=aggregates_in(special.formulas),
        conventions=frozenset(each.date_order for each in book.formats.values() if each and each.date_order),
        notes=notes,
    )


def _survey(book: XlsxBook, index: int, special: SheetContent, pieces: SheetPieces) -> _Survey | None:
    """Measure a sheet, pass it on to calamine, and read into `special` the cells that calamine would get wrong."""
    survey, reader = _Survey(), CellReader(book, special)
    styles = [style for style, each in book.formats.items() if each and each.pads_with_zeros]
    styles += [style for style, number in book.format_numbers.items() if number in _EAST_ASIAN_DATES]
    styles += book.looks
    marks = [rb' t="[ed]"', *([f' s="(?:{"|".join(styles)})"'.encode()] if styles else [])]
    formula_marks = [rb"<f[ >]"] if book.never_calculated else _FORMULA_WITHOUT_VALUE
    strings = book.marked_strings()
    with book.package.open(book.parts[index]) as stream:
        for chunk in _whole_rows(stream):
            if not survey.size and not _ORDINARY_START.search(chunk):
                return None
            pieces.add(chunk, may_parse=survey.is_dense)
            survey.size += len(chunk)
            report_progress(survey.size, None, f"Reading sheet {special.info.name}")
            if (last_cell := chunk.rfind(b"<c ")) >= 0:
                if not (row := _ROW_NUMBER.match(chunk, last_cell)):
                    return None
                survey.last_row = max(survey.last_row, int(row[1]))
            for letters in set(_WIDE_REFERENCE.findall(chunk)):
                survey.last_column = max(survey.last_column, column_number(letters.decode()))
            if last_cell < 0:
                survey.merges += filter(None, (cell_range(each.decode()) for each in _MERGE.findall(chunk)))
            if b"hidden" in chunk:
                special.hidden_rows.update(map(int, _HIDDEN_ROW.findall(chunk)))
            # Looking for one byte is far quicker than any pattern.
            more_marks = [*formula_marks, _COLUMN_SUM] if b"f" in chunk else []
            more_marks += [b"<vertAlign"] if b"g" in chunk else []
            more_marks += [b"<strike"] if b"k" in chunk else []
            try:
                cells = _marked_cells(chunk, marks + more_marks, strings)
            except etree.XMLSyntaxError:
                return None
            if not all(cell.get("r") for cell in cells):
                return None
            reader.read_row(cells, 0)
    reader.finish()
    return survey


def _whole_rows(stream: IO[bytes]) -> Iterator[bytes]:
    pending = b""
    while chunk := stream.read(_CHUNK_BYTES):
        pending += chunk
        if (end := pending.rfind(b"</row>")) > 0:
            yield pending[:end]
            pending = pending[end:]
        elif len(pending) > 16 * _CHUNK_BYTES:
            yield pending
            pending = b""
    yield pending


def _marked_cells(chunk: bytes, marks: list[bytes], strings: set[int]) -> etree._Element:
    """The cells that match a mark or hold one of these shared strings."""
    matches = [match for mark in marks for match in re.finditer(mark, chunk)]
    if strings:
        matches += [match for match in _SHARED_STRING.finditer(chunk) if int(match[1]) in strings]
    found = {}
    for match in matches:
        start = chunk.rfind(b"<c ", 0, match.start() + 1)
        opening_end = chunk.find(b">", start)
        if start >= 0 and chunk[opening_end - 1 : opening_end] != b"/":
            found[start] = chunk[start : chunk.find(b"</c>", start) + len(b"</c>")]
    cells = b"".join(found[start] for start in sorted(found))
    return etree.fromstring(b"<row>" + cells + b"</row>", etree.XMLParser(resolve_entities=False))
