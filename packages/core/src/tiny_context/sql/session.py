"""A DuckDB connection on which files are tables.

Every table is built into a database file and attached read-only, whether or not the cache keeps it, so a query sees
the same storage either way.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import duckdb

from tiny_context import cache
from tiny_context.database import connect, identifier, literal
from tiny_context.inputs.selection import Selection
from tiny_context.model.collector import collector_paused
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import CALL_MEMORY
from tiny_context.sources.source import Source
from tiny_context.sources.writing import scratch_folder
from tiny_context.sql import store
from tiny_context.sql.table import Choice, Table
from tiny_context.views.tables import sheets_of, stored_tables

DURATION_SUM = "total_time"
_SMALL_INPUT_BYTES = 8 << 20
_DETECTED = Choice()


class NamedTotals(NamedTuple):
    """The query must read nothing but totals, or else none of them."""

    label: str
    is_total: str
    is_allowed: str
    """Both are SQL conditions on the stored rows. In a statement, the other lines that it names are allowed too."""


class Session:
    def __init__(self, connection: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self.connection = connection
        self.folder = folder
        """Scratch space, gone when the session ends."""
        self.tables: dict[str, Table] = {}
        self.named_totals: dict[str, NamedTotals] = {}
        """For each table whose totals were put back for a query that names one, and that also gathers rows."""
        self._by_key: dict[str, Table] = {}
        self._is_locked = False

    def add_table(self, name: str, source: Source | Selection, choice: Choice = _DETECTED) -> Table:
        """Make a view of a file's table, with its rows in file order. A batch is stacked, and gains `filename`."""
        selection = source if isinstance(source, Selection) else Selection([source], is_batch=False)
        keys = dict(selection.each(lambda each: cache.key_of(each, "table")))
        selection.sources = list(keys)
        names = [each.name for each in selection.sources] if selection.is_batch else []
        key = repr((list(keys.values()), names, choice))
        if key not in self._by_key:
            self._by_key[key] = self._attach(key, selection, choice)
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
        view = f"CREATE OR REPLACE VIEW {identifier(name)} AS SELECT {selected} FROM {self.tables[name].stored}"
        statement = f"{view} WHERE {kept}"
        self.connection.execute(f"ROLLBACK; {statement}; BEGIN TRANSACTION READ ONLY" if self._is_locked else statement)

    def _attach(self, key: str, selection: Selection, choice: Choice) -> Table:
        alias = f"stored{len(self._by_key)}"
        if found := store.find(key):
            with suppress(duckdb.Error):
                return self._attached(alias, *found)
        sources = list(selection.sources)
        is_settled = all(source.settle() for source in sources)
        skipped = len(selection.skipped)
        path, table = self._build(alias, selection, choice)
        # Why a file was skipped may be worded for one front end, so such a stack is not kept.
        if is_settled and len(selection.skipped) == skipped and all(source.may_be_cached() for source in sources):
            store.keep(key, path, table)
        return self._attached(alias, path, table)

    def _attached(self, alias: str, path: Path, table: Table) -> Table:
        self.connection.execute(f"ATTACH {literal(str(path))} AS {alias} (READ_ONLY)")
        table.stored = f"{alias}.data"
        table.stored_totals = f"{alias}.totals" if table.totals or table.possible_totals else ""
        return table

    def _build(self, alias: str, selection: Selection, choice: Choice) -> tuple[Path, Table]:
        from tiny_context.sql.building import build

        path = self.folder / f"{alias}.duckdb"
        # Each column takes at least a block, which adds up in a small, wide table.
        is_small = sum(source.size for source in selection.sources) < _SMALL_INPUT_BYTES
        self.connection.execute(f"ATTACH {literal(str(path))} AS building (BLOCK_SIZE {1 << (14 if is_small else 18)})")
        # Packing text would take longer than reading it did.
        self.connection.execute("USE building; SET disabled_compression_methods = 'dict_fsst,fsst,rle,zstd'")
        # The cache has its own checksum of the file, so there is no need to wait for the disk.
        self.connection.execute("SET fsync_mode = 'none'")
        try:
            with scratch_folder() as folder, collector_paused():
                return path, build(self.connection, selection, choice, folder)
        except duckdb.OutOfMemoryException as error:
            raise ToolError(f"Loading the table took more memory than {CALL_MEMORY}.") from error
        finally:
            self.connection.execute("USE memory; DETACH building")

    def lock(self, may_write: Path | None = None) -> None:
        """From now on SQL can reach no file but `may_write`, change no table and change no setting."""
        self._is_locked = True
        self.connection.execute(
            f"CREATE MACRO {DURATION_SUM}(time) AS to_microseconds(CAST(sum(epoch(time) * 1e6) AS BIGINT));"
            # With more threads, groups would come out in a different order each time.
            "SET threads = 1; SET temp_directory = '';"
            f"SET allowed_paths = [{literal(str(may_write)) if may_write else ''}];"
            "SET enable_external_access = false; SET lock_configuration = true; BEGIN TRANSACTION READ ONLY"
        )


@contextmanager
def open_session() -> Iterator[Session]:
    with scratch_folder() as folder, closing(connect(str(folder / "spill"))) as connection:
        yield Session(connection, folder)


def table_names(source: Source) -> list[str]:
    """A workbook's sheets, hidden ones too, or the tables that hold a database's data. Empty for any other file."""
    stored = [table.name for table in stored_tables(source) if not (table.is_view or table.is_internal or table.fault)]
    return stored or list(sheets_of(source))
