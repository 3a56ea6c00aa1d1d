"""From a table of text to the stored table: typed, without its totals, and with what a query must know of it."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import replace

import duckdb

from tiny_context.database import identifier, literal
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import clip, count, listing
from tiny_context.sql.staging import RowFacts, TextTable, resampled
from tiny_context.sql.table import ROW, Caveat, Column, Table, TotalsRow, is_among, with_row_numbers
from tiny_context.sql.totals import TotalsFinder
from tiny_context.tables.column_names import unique_names
from tiny_context.tables.column_types import ColumnType
from tiny_context.tables.readings import INSTANT, VALUE

DATA = "data"
"""The name of the table that is built, in the connection's current database."""
TOTALS = "totals"
"""That of the table beside it. See `Table.stored_totals`."""
_MOST_TOTALS_KEPT = 500
_MARKS = {"hidden_row": "Hidden in the sheet", "struck_out": "Struck out in the sheet"}


def columns_in(connection: duckdb.DuckDBPyConnection) -> list[Column]:
    return [Column(*row[:2]) for row in connection.execute(f"DESCRIBE {DATA}").fetchall()]


def row_count(connection: duckdb.DuckDBPyConnection) -> int:
    return int(connection.execute(f"SELECT count(*) FROM {DATA}").fetchall()[0][0])


def finish(
    connection: duckdb.DuckDBPyConnection,
    text: TextTable,
    types: list[ColumnType],
    retype: Callable[[TextTable], list[ColumnType]],
    files: Mapping[range, RowFacts] | None = None,
    *,
    all_rows: bool | None,
) -> Table:
    """`DATA` holds every row of `text`, as `types`, and `retype` makes it again. A stack gives each file's rows."""
    table = text.table
    table.row_count = row_count(connection)
    files = files or {range(table.row_count): text.facts}
    totals, possible = set[int](), set[int]()
    if not all_rows:
        finder = TotalsFinder.of(connection, DATA, columns_in(connection), types)
        for rows, facts in files.items():
            found = finder.find(rows, facts)
            totals.update(rows.start + row for row in found.proven)
            possible.update(rows.start + row for row in found.possible)
        if totals or possible:
            table.is_statement = all(map(finder.is_statement, files))
            marked_rows = f"FROM {_numbered(text)} WHERE {is_among(totals | possible)}"
            as_text = f"SELECT n, CAST(COLUMNS(* EXCLUDE (n)) AS VARCHAR) {marked_rows}"
            connection.execute(f"CREATE OR REPLACE TABLE {TOTALS} AS {as_text}")
    if possible:
        dropped = sorted(totals)
        table.possible_totals = [index - bisect_left(dropped, index) for index in sorted(possible)]
        first = _rows_at(connection, text, possible)[0]
        example = clip(" | ".join(first.cells.values()), 100)
        table.doubt = f"{table.place_of(*possible)} ({example if len(possible) == 1 else f'the first: {example}'})"
    for name in _MARKS:
        if marked := {rows.start + row for rows, facts in files.items() for row in facts.marked.get(name, ())} - totals:
            text = _with_mark(text, name, marked)
    if totals:
        table.totals = _rows_at(connection, text, totals)
        table.notes.insert(0, _totals_note(table, totals))
        table.drop_rows(totals)
    if totals or len(text.names) > len(types):
        # A label such as Total in a column of dates no longer keeps it as text.
        text = resampled(connection, replace(text, query=_rows_of(text, f"NOT {is_among(totals)}")))
        types = retype(text)
    table.columns = columns_in(connection)
    _describe_columns(connection, text, types)
    return table


def _numbered(text: TextTable) -> str:
    return f"(SELECT *, row_number() OVER () - 1 AS n FROM ({text.query}))"


def _rows_of(text: TextTable, condition: str) -> str:
    return f"SELECT * EXCLUDE (n) FROM {_numbered(text)} WHERE {condition} ORDER BY n"


def _rows_at(connection: duckdb.DuckDBPyConnection, text: TextTable, indexes: set[int]) -> list[TotalsRow]:
    if not (first := sorted(indexes)[:_MOST_TOTALS_KEPT]):
        return []
    query = f"SELECT * EXCLUDE (n) FROM {TOTALS} WHERE {is_among(first)} ORDER BY n"
    # In a stack, the last column is the file's name, which the place gives.
    names = text.names[: len(text.samples) - 1] if text.table.parts else text.names
    return [
        TotalsRow(text.table.place_of(index), {name: cell for name, cell in zip(names, row, strict=False) if cell})
        for index, row in zip(first, connection.execute(query).fetchall(), strict=True)
    ]


def _totals_note(table: Table, totals: set[int]) -> Note:
    words = ([cell for cell in row.cells.values() if any(map(str.isalpha, cell))] for row in table.totals)
    labels = list(dict.fromkeys(clip(" ".join(cells[:2]).strip(), 40) for cells in words if cells))
    where = ": ".join(filter(None, [table.place_of(*totals), listing(labels, 4)]))
    return Note(
        Code.TOTALS,
        f"Left out {count(len(totals), 'totals row')} ({where}). all_rows keeps totals.",
        table.place_of(*totals),
    )


def _with_mark(text: TextTable, mark: str, rows: set[int]) -> TextTable:
    at, name = len(text.names), unique_names([*text.names, mark])[-1]
    text.table.notes.append(
        Note(
            Code.HIDDEN,
            f"{_MARKS[mark]}, but included: {text.table.place_of(*rows)}. {name} marks them.",
            text.table.place_of(*rows),
        )
    )
    return replace(
        text,
        query=f"SELECT * EXCLUDE (n), {is_among(rows)} AS c{at} FROM {_numbered(text)} ORDER BY n",
        names=[*text.names, name],
        styles=[*text.styles, text.styles[0]],
        already_typed=text.already_typed | {at},
    )


def _describe_columns(connection: duckdb.DuckDBPyConnection, text: TextTable, types: list[ColumnType]) -> None:
    table = text.table
    for at, (name, each) in enumerate(zip(text.names, types, strict=True)):
        column, reading = identifier(name), each.reading
        table.column_notes += [Note(Code.COLUMN, note.replace(VALUE, column), name) for note in each.notes]
        if reading.is_utc and not each.strays:
            table.utc_columns.append(name)
        if each.strays:
            reason = each.caveat(_first_place(connection, text, at, list(each.strays)))
            table.caveats.append(Caveat(name, reason.replace(VALUE, column), {}))
        elif reading.caveat:
            meanings = {key: each.cast_of(column, sql) for key, sql in reading.meanings.items()}
            table.caveats.append(Caveat(name, reading.caveat.replace(VALUE, column), meanings, reading.argument))
            if INSTANT in meanings:
                table.columns[at] = Column(name, "TIMESTAMPTZ")


def _first_place(connection: duckdb.DuckDBPyConnection, text: TextTable, at: int, values: list[str]) -> str:
    listed = ", ".join(map(literal, values[:50]))
    query = (
        f"SELECT min({ROW}) FROM {with_row_numbers(DATA, text.names)} WHERE {identifier(text.names[at])} IN ({listed})"
    )
    if (index := connection.execute(query).fetchall()[0][0]) is None:
        return ""
    if text.letters and (number := text.table.source_number(index)):
        return f"cell {text.letters[at]}{number}"
    return text.table.place_of(index)
