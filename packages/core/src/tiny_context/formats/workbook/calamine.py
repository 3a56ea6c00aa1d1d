"""An XLSX sheet's values through calamine, on several threads.

Calamine reads a whole sheet on one thread, and holds it twice over. So the sheet's XML is cut between rows, and each
piece is given to it as a workbook of its own.
"""

import re
import zipfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from shutil import copyfileobj
from typing import IO, cast

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from tiny_context.formats.workbook.xlsx import XlsxBook
from tiny_context.model.grid import Cell
from tiny_context.model.limits import CORES
from tiny_context.sources.writing import scratch_folder

_PIECE_BYTES = 4 << 20
_NUMBERED_ROW = re.compile(rb'</row>\s*(?=<row [^>]*?\br=")')
_ROWS_START, _ROWS_END = b"<sheetData>", b"</row></sheetData></worksheet>"
_NO_MERGES = b"<mergeCells></mergeCells>"
"""Calamine goes through the sheet a second time, as far as its first list of merges."""


class SheetPieces:
    def __init__(self, book: XlsxBook, index: int, folder: Path, pool: ThreadPoolExecutor, stack: ExitStack) -> None:
        self._book, self._index, self._folder, self._pool = book, index, folder, pool
        self._writing = stack.enter_context(ExitStack())
        # Each piece has calamine read the shared strings again.
        self._least_bytes = max(_PIECE_BYTES, 4 * sum(map(book.package.size, book.parts_for_values)))
        self._piece: IO[bytes] | None = None
        self._pieces = self._size = 0
        self._head = b""
        self._parsing: deque[Future[CalamineSheet | None]] = deque()
        self._rows: list[list[Cell]] | None = []

    def add(self, xml: bytes, *, may_parse: bool) -> None:
        """The next part of the sheet. `may_parse`: the cells before it are known to span a modest rectangle."""
        if self._piece is None:
            head, _, xml = xml.partition(_ROWS_START)
            self._head = head + _NO_MERGES + _ROWS_START
            self._piece = self._start_piece()
        elif may_parse and self._size >= self._least_bytes and (edge := _NUMBERED_ROW.match(xml)):
            self._piece.write(_ROWS_END)
            self._parse_piece(ahead=int(CORES.value) if CORES.value >= 2 else 0)
            self._piece, xml = self._start_piece(), xml[edge.end() :]
        self._size += self._piece.write(xml)

    def rows(self) -> list[list[Cell]] | None:
        """Every row from the first, or None if calamine can't read them."""
        self._parse_piece(ahead=0)
        if self._rows and len(widths := set(map(len, self._rows))) > 1:
            width = max(widths)
            for row in self._rows:
                row += [""] * (width - len(row))
        return self._rows

    def _start_piece(self) -> IO[bytes]:
        self._pieces, self._size = self._pieces + 1, 0
        archive = self._writing.enter_context(zipfile.ZipFile(self._folder / f"{self._pieces}.xlsx", "w"))
        for part in self._book.parts_for_values:
            with self._book.package.open(part) as stored, archive.open(part, "w") as copy:
                copyfileobj(stored, copy)
        piece = self._writing.enter_context(archive.open(self._book.parts[self._index], "w", force_zip64=True))
        piece.write(self._head)
        return piece

    def _parse_piece(self, *, ahead: int) -> None:
        self._writing.close()
        path, name = self._folder / f"{self._pieces}.xlsx", self._book.sheets[self._index].name
        self._parsing.append(self._pool.submit(_parsed, path, name))
        while len(self._parsing) > ahead:
            self._take(self._parsing.popleft().result())

    def _take(self, sheet: CalamineSheet | None) -> None:
        rows, self._rows = self._rows, None
        if sheet is None or rows is None:
            return
        top, left = sheet.start or (len(rows), 0)
        if top >= len(rows):
            with _giving_up():
                own = cast("list[list[Cell]]", sheet.to_python())
                rows += [[] for _ in range(top - len(rows))]
                rows += [[*[""] * left, *row] for row in own] if left else own
                self._rows = rows


@contextmanager
def sheet_pieces(book: XlsxBook, index: int) -> Iterator[SheetPieces]:
    with scratch_folder() as folder, ThreadPoolExecutor(max(int(CORES.value), 1)) as pool, ExitStack() as stack:
        yield SheetPieces(book, index, folder, pool, stack)


def _parsed(path: Path, sheet_name: str) -> CalamineSheet | None:
    sheet = None
    with _giving_up(), CalamineWorkbook.from_path(path) as workbook:
        sheet = workbook.get_sheet_by_name(sheet_name)
    path.unlink()
    return sheet


@contextmanager
def _giving_up() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in Rust is no Exception, and its class can't be imported.
        is_panic = type(error).__name__ == "PanicException"
        if not (is_panic or isinstance(error, CalamineError | ValueError | OverflowError)):
            raise
