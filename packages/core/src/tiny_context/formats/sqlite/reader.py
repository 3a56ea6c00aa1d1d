"""A database's tables, rows, definitions and faults."""

import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator

from tiny_context.database import identifier
from tiny_context.formats.sqlite.opening import connected
from tiny_context.model.context import report_progress
from tiny_context.model.limits import RUNAWAY_SECONDS
from tiny_context.model.stored_tables import StoredColumn, StoredRows, StoredTable
from tiny_context.model.values import Problem
from tiny_context.reply.phrases import count, listing, one_line
from tiny_context.sources.source import Source

SCHEMA = StoredTable(
    "sqlite_master",
    [StoredColumn(name, "TEXT") for name in ("type", "name", "tbl_name", "sql")],
    ["name"],
    is_internal=True,
)
_INDEX_PART = re.compile(r"(.+)_(?:content|segments|segdir|docsize|stat|data|idx|config|node|parent|rowid)")
"""The tables in which a full-text or R-tree table keeps its index."""
_BATCH_BYTES = 4 << 20
_MOST_BATCH_ROWS = 4_096
_VIEW_BATCH_ROWS = 256
_STEPS_BETWEEN_CHECKS = 100_000


def list_tables(source: Source) -> list[StoredTable]:
    """Tables, then views, each in the order of their names."""
    with connected(source) as connection:
        listed = connection.execute(
            "SELECT name, type = 'view', sql LIKE 'CREATE VIRTUAL%' FROM sqlite_master "
            "WHERE type IN ('table', 'view') ORDER BY type, name COLLATE NOCASE"
        ).fetchall()
        tables = [_described(connection, name, bool(is_view)) for name, is_view, _ in listed]
    indexed = {
        table.name for table, (*_, is_virtual) in zip(tables, listed, strict=True) if is_virtual and table.columns
    }

    def is_internal(name: str) -> bool:
        return name.startswith("sqlite_") or bool((part := _INDEX_PART.fullmatch(name)) and part[1] in indexed)

    schemas = [SCHEMA, SCHEMA._replace(name="sqlite_schema")]
    return [table._replace(is_internal=is_internal(table.name)) for table in tables] + schemas


def _described(connection: sqlite3.Connection, name: str, is_view: bool) -> StoredTable:
    try:
        # A view may use a function that only its own program has.
        connection.execute(f"SELECT * FROM {identifier(name)} LIMIT 0")
        rows = connection.execute(f"PRAGMA table_xinfo({identifier(name)})").fetchall()
    except sqlite3.OperationalError as error:
        return StoredTable(name, [], [], is_view, fault=one_line(str(error)))
    targets = {
        column.lower(): f"{table}.{target}" if target else table
        for _, _, table, column, target, *_ in connection.execute(f"PRAGMA foreign_key_list({identifier(name)})")
    }
    columns = [
        StoredColumn(column, declared, targets.get(column.lower(), ""))
        for _, column, declared, *_, hidden in rows
        if hidden != 1  # 2 and 3 are generated columns.
    ]
    key = sorted((position, column) for _, column, *_, position, _ in rows if position)
    return StoredTable(name, columns, [column for _, column in key], is_view)


def count_rows(source: Source, tables: list[StoredTable]) -> list[int]:
    with connected(source) as connection:
        return [_row_count(connection, table) for table in tables]


def _row_count(connection: sqlite3.Connection, table: StoredTable) -> int:
    return int(connection.execute(f"SELECT count(*) FROM {identifier(table.name)}").fetchone()[0])


def read_rows(source: Source, table: StoredTable) -> Iterator[StoredRows]:
    with connected(source) as connection:
        yield from batches_of(source, connection, table)


def batches_of(source: Source, connection: sqlite3.Connection, table: StoredTable) -> Iterator[StoredRows]:
    """In the order in which they are stored."""
    if table.fault:
        raise source.error(f'{table.noun} "{table.name}" needs its own program ({table.fault}). Query another table.')
    if table.is_view:
        yield from _view_batches(source, connection, table)
        return
    table = SCHEMA if table.name == "sqlite_schema" else table
    total, done = _row_count(connection, table), 0
    # No table is bigger than its file, so rows of photographs come a few at a time.
    size = min(max(_BATCH_BYTES * total // source.size, 1), _MOST_BATCH_ROWS)
    selected = ", ".join(map(identifier, table.names))
    cursor = connection.execute(f"SELECT {selected} FROM {identifier(table.name)} NOT INDEXED")
    while rows := cursor.fetchmany(size):
        report_progress(done := done + len(rows), total, f"Reading table {table.name}")
        yield rows


def _view_batches(source: Source, connection: sqlite3.Connection, view: StoredTable) -> Iterator[StoredRows]:
    """A view is a query that the file supplies, and it may never end."""
    ends = time.monotonic() + RUNAWAY_SECONDS
    connection.set_progress_handler(lambda: time.monotonic() > ends, _STEPS_BETWEEN_CHECKS)
    try:
        cursor = connection.execute(f"SELECT * FROM {identifier(view.name)}")
        while rows := cursor.fetchmany(_VIEW_BATCH_ROWS):
            paused = time.monotonic()
            report_progress(0, None, f"Running view {view.name}")
            yield rows
            ends += time.monotonic() - paused
    except sqlite3.OperationalError as error:
        is_late = time.monotonic() > ends
        cause = f"ran past the limit of {RUNAWAY_SECONDS:g} seconds" if is_late else f"failed ({one_line(str(error))})"
        raise source.error(f'view "{view.name}" {cause}. Query its tables; sqlite_master has its SQL.') from error


def glance(source: Source) -> str:
    names = [table.name for table in list_tables(source) if not (table.is_internal or table.is_view)]
    return f"{count(len(names), 'table')}: {listing(names, 8)}" if names else "no tables"


def definitions(source: Source) -> dict[str, list[str]]:
    with connected(source) as connection:
        rows = connection.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name")
        return {"Definitions": [f"{' '.join(sql.split())}\t{kind} {name}" for kind, name, sql in rows]}


def find_problems(source: Source) -> list[Problem]:
    """Damage and broken constraints are errors. A dangling foreign key is a warning: SQLite allows it by default."""
    problems = []
    for table in list_tables(source):
        if table.fault:
            problems.append(Problem(f'{table.noun} "{table.name}" was not checked: {table.fault}', severity="warning"))
        elif any(column.refers_to for column in table.columns):
            problems += _dangling_keys(source, table)
    with connected(source) as connection:
        try:
            lines = [line for (text,) in connection.execute("PRAGMA integrity_check") for line in text.splitlines()]
        except sqlite3.OperationalError as error:
            # Such as a collation that only its own program has.
            return [*problems, Problem(f"its integrity was not checked: {error}", severity="warning")]
    faults = [line for line in lines if line != "ok" and not line.startswith("***")]
    return [*(Problem(line, group=re.sub(r"\d+", "", line)) for line in faults), *problems]


def _dangling_keys(source: Source, table: StoredTable) -> list[Problem]:
    with connected(source) as connection:
        try:
            parents = Counter(
                row[2] for row in connection.execute(f"PRAGMA foreign_key_check({identifier(table.name)})")
            )
        except sqlite3.OperationalError as error:
            return [Problem(str(error), severity="warning")]
    return [
        Problem(f'"{table.name}" has {count(number, "foreign key")} with no row in "{parent}"', severity="warning")
        for parent, number in parents.items()
    ]
