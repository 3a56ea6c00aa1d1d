"""A DuckDB connection on which files are tables.

A table is built into a database file and attached read-only, whether or not the cache keeps it, so a query sees the
same storage either way. A server's worker has two short cuts. It answers a simple query from memory, and writes the
file after the reply. And it keeps the locked connection to a cached table for the next query on that table.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import duckdb

from tiny_context import cache
from tiny_context.database import LEAST_THREADS, connect, identifier, literal
from tiny_context.inputs.selection import Selection
from tiny_context.model.collector import collector_paused
from tiny_context.model.context import lives_on
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import CALL_MEMORY, CORES
from tiny_context.sources.source import Source
from tiny_context.sources.writing import scratch_folder
from tiny_context.sql import store
from tiny_context.sql.ordering import is_one_pass
from tiny_context.sql.table import ROW, Choice, Table, with_row_numbers
from tiny_context.views.tables import sheets_of, stored_tables

DURATION_SUM = "total_time"
_SMALL_INPUT_BYTES = 8 << 20
_ROWS_IN_A_PIECE = 122_880
_SHARE_KEPT = 1 / 16
"""Of the memory limit: the size of a file whose table may stay in memory after the reply."""
_BESIDE = identifier("\n")
"""A name that no column has."""
_DETECTED = Choice()


class NamedTotals(NamedTuple):
    """The query must read nothing but totals, or else none of them."""

    label: str
    is_total: str
    is_allowed: str
    """Both are SQL conditions on the stored rows. In a statement, the other lines that it names are allowed too."""


class _Unwritten(NamedTuple):
    """A table that is still only in memory."""

    key: str
    facts: object
    path: Path


_kept: dict[object, duckdb.DuckDBPyConnection] = {}
"""At most one locked connection, by all that it shows."""


class Session:
    def __init__(self, folder: Path, query: str = "") -> None:
        self.folder = folder
        """Scratch space, gone when the session ends."""
        self.tables: dict[str, Table] = {}
        self.named_totals: dict[str, NamedTotals] = {}
        """For each table whose totals were put back for a query that names one, and that also gathers rows."""
        self._query = query if lives_on() else ""
        self._connections: list[duckdb.DuckDBPyConnection] = []
        self._by_key: dict[str, Table] = {}
        self._is_locked = False
        self._views: dict[str, tuple[str, str]] = {}
        self._files: dict[str, Path] = {}
        self._shown: object = None
        self._unwritten: _Unwritten | None = None

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        return self._connections[-1] if self._connections else self._connect()

    @property
    def has_large_table(self) -> bool:
        return any(table.is_large for table in self.tables.values())

    def _connect(self) -> duckdb.DuckDBPyConnection:
        self._connections.append(connect(str(self.folder / "spill")))
        self._is_locked = False
        return self._connections[-1]

    def add_table(self, name: str, source: Source | Selection, choice: Choice = _DETECTED) -> Table:
        """Make a view of a file's table, with its rows in file order. A batch is stacked, and gains `filename`."""
        selection = source if isinstance(source, Selection) else Selection([source], is_batch=False)
        keys = dict(selection.each(lambda each: cache.key_of(each, "table")))
        selection.sources = list(keys)
        names = [each.name for each in selection.sources] if selection.is_batch else []
        key = repr((list(keys.values()), names, choice))
        if key not in self._by_key:
            self._by_key[key] = self._attach(name, key, selection, choice)
        table = self.tables[name] = self._by_key[key]
        self.define_view(name)
        return table

    def define_view(
        self,
        name: str,
        values: Mapping[str, str] | None = None,
        more_columns: Sequence[str] = (),
        kept: str = "true",
    ) -> None:
        """Show a table as it is stored, but for the columns that `values` gives SQL for, and only the rows `kept`."""
        replaced = ", ".join(f"{value} AS {identifier(column)}" for column, value in (values or {}).items())
        selected = ", ".join([f"* REPLACE ({replaced})" if replaced else "*", *more_columns])
        self._views[name] = selected, kept
        self._create_view(name)

    def scan_evenly(self) -> None:
        """Give rows in batches of one size, whatever pieces they are stored in, since groups are ordered by batch.

        It hides a table's size from the planner, which would then join the wrong way round.
        """
        for name, table in self.tables.items():
            rows = self.connection.execute(f"SELECT count(*) FROM {table.stored}").fetchall()[0][0]
            self._create_view(name, f"POSITIONAL JOIN range({rows}) AS beside({_BESIDE})")

    def _create_view(self, name: str, beside: str = "") -> None:
        selected, kept = self._views[name]
        table = self.tables[name]
        stored = table.stored
        if ROW in kept:
            stored = with_row_numbers(stored, (column.name for column in table.columns))
            selected = selected.replace("*", f"* EXCLUDE ({ROW})", 1)
        rows = f"{stored} AS own {beside} WHERE {kept}"
        statement = f"CREATE OR REPLACE VIEW {identifier(name)} AS SELECT own.{selected} FROM {rows}"
        self.connection.execute(f"ROLLBACK; {statement}; BEGIN TRANSACTION READ ONLY" if self._is_locked else statement)

    def _attach(self, name: str, key: str, selection: Selection, choice: Choice) -> Table:
        alias = f"stored{len(self._by_key)}"
        if self._is_locked:
            # The kept connection can take no second table.
            self._reconnect()
        if found := store.find(key):
            with suppress(duckdb.Error, OSError):
                if not (self._query and not self._by_key and self._take_kept(name, found[0])):
                    self._attach_file(alias, found[0])
                return _named(alias, Table.from_data(found[1]))
            self._shown = None
        return _named(alias, self._load(alias, key, selection, choice))

    def _attach_file(self, alias: str, path: Path) -> None:
        self.connection.execute(f"ATTACH {literal(str(path))} AS {alias} (READ_ONLY)")
        self._files[alias] = path

    def _reconnect(self) -> None:
        """Show the same tables on a new connection."""
        if unwritten := self._unwritten:
            self._unwritten, self._files["stored0"] = None, self.folder / unwritten.path.name
            _write_first_table(self.connection, self._files["stored0"])
            store.keep(unwritten.key, self._files["stored0"], unwritten.facts)
        self._connect()
        for alias, path in self._files.items():
            self._attach_file(alias, path)
        for name in self.tables:
            self._create_view(name)

    def _take_kept(self, name: str, path: Path) -> bool:
        if (status := path.stat()).st_size < CALL_MEMORY.bytes * _SHARE_KEPT:
            self._shown = name, path, status.st_ino, CALL_MEMORY.value
        if connection := _kept.pop(self._shown, None):
            self._connections.append(connection)
            self._is_locked, self._files = True, {"stored0": path}
        return self._is_locked

    def _load(self, alias: str, key: str, selection: Selection, choice: Choice) -> Table:
        _drop_kept()
        sources, skipped = list(selection.sources), len(selection.skipped)
        is_settled = all(source.settle() for source in sources)
        path, size = self.folder / f"{alias}.duckdb", sum(source.size for source in sources)
        in_memory = is_settled and not self._by_key and size >= _SMALL_INPUT_BYTES and self._suits_memory(selection)
        # Packing most text would take longer than reading it did. The cache has a checksum, so needs no sync.
        self.connection.execute("SET disabled_compression_methods = 'dict_fsst,fsst,rle,zstd'; SET fsync_mode = 'none'")
        _attach_new(self.connection, alias, ":memory:" if in_memory else path, is_small=size < _SMALL_INPUT_BYTES)
        try:
            table = self._build(alias, selection, choice)
        except ToolError:
            self.connection.execute(f"DETACH {alias}")
            raise
        table.is_large = size >= _SMALL_INPUT_BYTES or table.row_count > _ROWS_IN_A_PIECE
        # Why a file was skipped may be worded for one front end, so such a stack is not kept.
        is_kept = is_settled and len(selection.skipped) == skipped and all(each.may_be_cached() for each in sources)
        if in_memory and is_kept and self._memory_used() < 2 * CALL_MEMORY.bytes * _SHARE_KEPT:
            later = self.folder.with_name(f"tiny-context-{os.urandom(6).hex()}")
            self._unwritten = _Unwritten(key, asdict(table), later / path.name)
            return table
        if in_memory:
            _write_first_table(self.connection, path)
        self.connection.execute(f"DETACH {alias}")
        if is_kept:
            store.keep(key, path, asdict(table))
        self._attach_file(alias, path)
        return table

    def _suits_memory(self, selection: Selection) -> bool:
        if not self._query or selection.is_batch or not (source := selection.sources[0]).format.is_delimited:
            return False
        return source.likely_size < CALL_MEMORY.bytes * _SHARE_KEPT and is_one_pass(self.connection, self._query)

    def _memory_used(self) -> int:
        query = "SELECT sum(memory_usage_bytes + temporary_storage_bytes) FROM duckdb_memory()"
        return int(self.connection.execute(query).fetchall()[0][0])

    def _build(self, alias: str, selection: Selection, choice: Choice) -> Table:
        from tiny_context.sql.building import build
        from tiny_context.sql.long_loads import refuse_if_partly_read, time_limit_explained

        sources = list(selection.sources)
        self.connection.execute(f"USE {alias}")
        try:
            with scratch_folder() as folder, collector_paused(), time_limit_explained(selection):
                table = build(self.connection, selection, choice, folder)
        except duckdb.OutOfMemoryException as error:
            raise ToolError(f"Loading the table took more memory than {CALL_MEMORY}.") from error
        finally:
            self.connection.execute("USE memory")
        refuse_if_partly_read(sources)
        return table

    def lock(self, may_write: Path | None = None) -> None:
        """From now on SQL can reach no file but `may_write`, change no table, and change no setting but its threads."""
        if self._is_locked:
            return
        try:
            self.connection.execute("SET temp_directory = ''")
        except duckdb.NotImplementedException:
            # A database that has spilled to a folder can't give it up.
            self._reconnect()
            self._connections.pop(-2).close()
            self.connection.execute("SET temp_directory = ''")
        self._is_locked = True
        # The folder of an unwritten table doesn't exist while the query runs.
        later = literal(str(self._unwritten.path.parent)) if self._unwritten else ""
        self.connection.execute(
            f"CREATE MACRO {DURATION_SUM}(time) AS to_microseconds(CAST(sum(epoch(time) * 1e6) AS BIGINT));"
            "SET threads = 1; SET allowed_configs = ['threads'];"
            f"SET allowed_paths = [{literal(str(may_write)) if may_write else ''}];"
            f"SET allowed_directories = [{later}];"
            "SET enable_external_access = false; SET lock_configuration = true; BEGIN TRANSACTION READ ONLY"
        )

    def use_threads(self, number: int) -> None:
        """For a locked session. Use one unless it is known that the answer can't depend on them."""
        self.connection.execute(f"ROLLBACK; SET threads = {number}; BEGIN TRANSACTION READ ONLY")

    def close(self, *, is_sound: bool) -> None:
        if unwritten := self._unwritten:
            connection = self._connections.pop()

            def write() -> None:
                with closing(connection), closing(connection.cursor()) as cursor:
                    cursor.execute(f"SET threads = {max(int(CORES.value), LEAST_THREADS)}")
                    _write_first_table(cursor, unwritten.path)

            store.keep_after_reply(unwritten.key, unwritten.path, unwritten.facts, write)
        elif is_sound and self._shown and self._is_locked and len(self._by_key) == len(self.tables) == 1:
            _drop_kept()
            _kept[self._shown] = self._connections.pop()
        while self._connections:
            self._connections.pop().close()


def _drop_kept() -> None:
    while _kept:
        _kept.popitem()[1].close()


def _named(alias: str, table: Table) -> Table:
    table.stored = f"{alias}.data"
    table.stored_totals = f"{alias}.totals" if table.totals or table.possible_totals else ""
    return table


def _attach_new(connection: duckdb.DuckDBPyConnection, alias: str, path: Path | str, *, is_small: bool) -> None:
    # Each column takes at least a block, which adds up in a small, wide table.
    connection.execute(f"ATTACH {literal(str(path))} AS {alias} (BLOCK_SIZE {1 << (14 if is_small else 18)})")


def _write_first_table(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    _attach_new(connection, "written", path, is_small=False)
    connection.execute("COPY FROM DATABASE stored0 TO written; DETACH written")


@contextmanager
def open_session(query: str = "") -> Iterator[Session]:
    """Give `query` if the session is only to be locked, with no file to write, and to run that."""
    with scratch_folder() as folder:
        session, is_sound = Session(folder, query), False
        try:
            yield session
            is_sound = True
        finally:
            session.close(is_sound=is_sound)


def table_names(source: Source) -> list[str]:
    """A workbook's sheets, hidden ones too, or the tables that hold a database's data. Empty for any other file."""
    stored = [table.name for table in stored_tables(source) if not (table.is_view or table.is_internal or table.fault)]
    return stored or list(sheets_of(source))
