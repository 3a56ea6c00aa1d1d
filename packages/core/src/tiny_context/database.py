"""Opening DuckDB with everything that reaches outside turned off, and writing names and text into its SQL."""

import glob
import os
from contextlib import closing
from typing import TYPE_CHECKING

from tiny_context.model.errors import UnreadableFile
from tiny_context.model.limits import CALL_MEMORY
from tiny_context.reply.phrases import printable
from tiny_context.sources.systems import short_form

if TYPE_CHECKING:
    from concurrent.futures import Future

    from duckdb import DuckDBPyConnection

_MOST_THREADS = 4


class _Spare:
    """Opening a database takes longer than most queries, and a locked one can't serve twice."""

    is_wanted = False
    opening: "Future[DuckDBPyConnection] | None" = None


def keep_one_ready() -> None:
    """From now on, open each database while the one before is in use. For a long-lived process that never forks."""
    _Spare.is_wanted = True


def connect(spill_folder: str = "") -> "DuckDBPyConnection":
    """A private in-memory database. It can still open files: only our own SQL may run on it until it is locked."""
    spare, _Spare.opening = _Spare.opening, None
    connection = spare.result() if spare else _open()
    if _Spare.is_wanted:
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(1)
        _Spare.opening = pool.submit(_open)
        pool.shutdown(wait=False)
    # DuckDB counts only its buffers, so leave room under the cap for the rest of the process.
    memory = f"{max(CALL_MEMORY.value * 0.6, 64):.0f}MiB"
    connection.execute(f"SET memory_limit = '{memory}'; SET temp_directory = {literal(spill_folder)}")
    return connection


def _open() -> "DuckDBPyConnection":
    import duckdb

    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_community_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            "threads": min(os.cpu_count() or 1, _MOST_THREADS),
        }
    )
    connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return connection


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + printable(text).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def file_literal(path: str | os.PathLike[str]) -> str:
    """DuckDB's readers take every path as a glob, so `g[1].csv` would be `g1.csv`."""
    if printable(name := os.fspath(path)) != name:
        raise UnreadableFile(name, "its path is not valid UTF-8, which this reader needs. Rename it.")
    return literal(glob.escape(short_form(name)))


def describe_relation(relation: str) -> tuple[list[tuple[str, str]], int]:
    """Each column's name and type, and the number of rows."""
    with closing(connect()) as connection:
        columns = [(row[0], row[1]) for row in connection.execute(f"DESCRIBE FROM {relation}").fetchall()]
        return columns, connection.execute(f"SELECT count(*) FROM {relation}").fetchall()[0][0]
