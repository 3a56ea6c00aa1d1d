"""A workbook's views, from the `Book` of its format."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tiny_context.formats.workbook import ODS, XLS, XLSB
from tiny_context.model.document import Document
from tiny_context.model.grid import Grid
from tiny_context.model.limits import DOCUMENT_SIZE
from tiny_context.reply.phrases import listing, one_line
from tiny_context.sources.source import Source
from tiny_context.tables.cells.content import Book, SheetContent, Workbook
from tiny_context.tables.cells.formulas import DefinedName


def sheet_names(source: Source) -> dict[str, bool]:
    with _open_book(source) as book:
        return {sheet.name: sheet.hidden for sheet in book.sheets}


def read_grid(source: Source, sheet_name: str) -> Grid:
    """The stored values of the sheet with exactly this name."""
    from tiny_context.formats.workbook.large_xlsx import read_large_grid
    from tiny_context.formats.workbook.xlsx import XlsxBook

    with _open_book(source) as book:
        names = [sheet.name for sheet in book.sheets]
        if sheet_name not in names:
            raise source.error(f'there is no sheet "{one_line(sheet_name, 80)}". Its sheets: {listing(names, 40)}.')
        index = names.index(sheet_name)
        grid = read_large_grid(source, book, index) if isinstance(book, XlsxBook) else None
        return grid or next(_within_limit(source, [book.read_cells(index)])).to_grid()


def read_workbook(source: Source) -> Workbook:
    with _open_book(source) as book:
        sheets = _within_limit(source, map(book.read_sheet, range(len(book.sheets))))
        return Workbook({each.info.name: each for each in sheets}, book.defined_names())


def defined_names(source: Source) -> list[DefinedName]:
    with _open_book(source) as book:
        return book.defined_names()


def fingerprints(source: Source) -> dict[str, list[str]]:
    from tiny_context.formats.office.package import package_fingerprints
    from tiny_context.formats.workbook.xls import XlsBook

    return XlsBook(source).fingerprints() if source.format is XLS else package_fingerprints(source)


def read_document(source: Source) -> Document:
    from tiny_context.formats.workbook.document import build_document

    with _open_book(source) as book:
        return build_document(_within_limit(source, map(book.read_sheet, range(len(book.sheets)))))


def glance(source: Source) -> str:
    from tiny_context.formats.workbook.quick_look import describe

    with _open_book(source) as book:
        return describe(book, source.size)


@contextmanager
def _open_book(source: Source) -> Iterator[Book]:
    with source.reading():
        if source.format is XLS:
            from tiny_context.formats.workbook.xls import XlsBook

            yield _with_sheets(XlsBook(source))
            return
        from tiny_context.formats.office.package import open_package
        from tiny_context.formats.workbook.ods import OdsBook
        from tiny_context.formats.workbook.xlsb import XlsbBook
        from tiny_context.formats.workbook.xlsx import XlsxBook

        with open_package(source) as package:
            if source.format is ODS:
                yield _with_sheets(OdsBook(source, package))
            else:
                yield _with_sheets(XlsbBook(package) if source.format is XLSB else XlsxBook(package))


def _within_limit(source: Source, contents: Iterable[SheetContent]) -> Iterator[SheetContent]:
    size = 0
    for content in contents:
        source.check_size(DOCUMENT_SIZE, size := size + content.expanded_size())
        yield content


def _with_sheets(book: Book) -> Book:
    if not book.sheets:
        raise ValueError("it lists no sheets")
    return book
