"""A line about a workbook, for a folder's map."""

from tiny_context.formats.workbook.headers import found_tables
from tiny_context.formats.workbook.xlsx import XlsxBook
from tiny_context.reply.phrases import count, listing, one_line
from tiny_context.tables.cells.content import Book, SheetContent, shown_text

_READ_WHOLE_BYTES = 60_000
_SAMPLE_ROWS = 30


def describe(book: Book, file_size: int) -> str:
    """The sheets' names, or the columns of the only sheet."""
    if len(book.sheets) > 1:
        names = [sheet.name + (" (hidden)" if sheet.hidden else "") for sheet in book.sheets]
        return f"{count(len(names), 'sheet')}: {listing(names, 8)}"
    if file_size <= _READ_WHOLE_BYTES:
        content = book.read_cells(0)
        return _with_columns(count(len(content.rows), "row"), content)
    if isinstance(book, XlsxBook):
        content = book.read_cells(0, _SAMPLE_ROWS)
        rows = len(content.rows)
        if rows < _SAMPLE_ROWS:
            return _with_columns(count(rows, "row"), content)
        stated = book.stated_rows(0)
        return _with_columns(f"about {count(stated, 'row')}" if stated >= rows else f"{rows}+ rows", content)
    return f"1 sheet: {book.sheets[0].name}"


def _with_columns(length: str, content: SheetContent) -> str:
    if not content.rows:
        return "1 sheet with no cells"
    tables = found_tables(content)
    header = content.rows.get(tables[0].header_bottom if tables else 0) or content.rows[min(content.rows)]
    return f"{length}: {listing([one_line(shown_text(header[column]), 40) for column in sorted(header)], 8)}"
