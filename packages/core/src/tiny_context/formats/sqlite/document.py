"""A database as a Document: a sheet for each table, with the column names in row 1, and a last for the schema."""

from collections.abc import Iterable
from itertools import chain

from tiny_context.formats.sqlite.opening import connected
from tiny_context.formats.sqlite.reader import SCHEMA, batches_of, list_tables
from tiny_context.model.document import Document, Heading, Sheet, TableSpan
from tiny_context.model.errors import PastLimit
from tiny_context.model.limits import DOCUMENT_SIZE
from tiny_context.model.locator import Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.stored_tables import StoredRows, blob_text
from tiny_context.reply.phrases import listing
from tiny_context.sources.source import Source

_VIEW_MARK = "[a view, whose rows query_table gives]"
"""Its rows repeat those of its tables, so a search or a count would have them twice."""
_ON_ONE_LINE = str.maketrans(dict.fromkeys("\t\r\n", " "))


def read_document(source: Source) -> Document:
    texts: list[str] = []
    sheets, headings, spans, size, lines = [], [], [], 0, 0
    tables = [table for table in list_tables(source) if not table.is_internal]
    # The text is held several times over while it is cached and searched.
    most = DOCUMENT_SIZE.bytes // 4
    with connected(source) as connection:
        for table in [*(each for each in tables if not each.fault), SCHEMA]:
            start, first_line = size, lines
            header: StoredRows = [tuple(table.names)]
            batches: Iterable[StoredRows] = (
                [[(_VIEW_MARK,)]] if table.is_view else batches_of(source, connection, table)
            )
            for rows in chain([header], batches):
                texts.append(_text_of(rows))
                size, lines = size + len(texts[-1]), lines + len(rows)
                if size > most:
                    raise PastLimit(
                        source.name, f"use query_table, since its rows as text are over a quarter of {DOCUMENT_SIZE}."
                    )
            numbers = list(range(1, lines - first_line + 1))
            sheets.append(Sheet(table.name, first_line, numbers, list(range(1, len(table.columns) + 1))))
            headings.append(Heading(table.name, 1, start, size, kind="sheet"))
            spans.append(TableSpan(start, start + len(_text_of(header)), size))
    unread = [f"{table.name} ({table.fault})" for table in tables if table.fault and not table.is_view]
    notes = [Note(Code.NOT_READ, f"Not read: {listing(unread, 5)}.")] if unread else []
    return Document(text="".join(texts), unit=Unit.ROWS, headings=headings, sheets=sheets, tables=spans, notes=notes)


def _text_of(rows: StoredRows) -> str:
    """Most batches have no blob, and no tab or line break in a cell, and are far quicker to write whole."""
    cells = tuple(["" if cell is None else cell for cell in chain.from_iterable(rows)])
    if bytes not in set(map(type, cells)):
        line = "\t".join("%s" for _ in rows[0]) + "\n"
        text = (line * len(rows)) % cells
        if text.count("\t") + text.count("\n") == len(cells) and "\r" not in text:
            return text
    return "".join("\t".join(map(_cell_text, row)) + "\n" for row in rows)


def _cell_text(cell: object) -> str:
    text = "" if cell is None else blob_text(cell) if isinstance(cell, bytes) else str(cell)
    return text if text.isprintable() else text.translate(_ON_ONE_LINE)
