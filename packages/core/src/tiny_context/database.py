"""Opening DuckDB with everything that reaches outside turned off, and writing names and text into its SQL."""

import glob
import os
from contextlib import closing
from typing import TYPE_CHECKING

from tiny_context.model.context import after_reply, lives_on
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.limits import CALL_MEMORY, CORES
from tiny_context.reply.phrases import printable
from tiny_context.sources.systems import short_form

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LEAST_THREADS = 2
"""One thread would store a table in other pieces than several do, and the order of a join's rows follows those."""

_spares: "list[DuckDBPyConnection]" = []
"""Opening a database takes longer than most queries, so a server's worker opens the next one between calls."""


def connect(spill_folder: str = "") -> "DuckDBPyConnection":
    """A private in-memory database. It can still open files: only our own SQL may run on it until it is locked."""
    connection = _spares.pop() if _spares else _open()
    if lives_on():
        after_reply(_open_spare)
    # DuckDB counts only its buffers, so leave room under the cap for the rest of the process.
    memory = f"{max(CALL_MEMORY.value * 0.6, 64):.0f}MiB"
    connection.execute(f"SET memory_limit = '{memory}'; SET temp_directory = {literal(spill_folder)}")
    return connection


def _open_spare() -> None:
    if not _spares:
        _spares.append(_open())


def _open() -> "DuckDBPyConnection":
    import duckdb

    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_community_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            # No file is read twice, so a copy of it in memory only costs time.
            "enable_external_file_cache": False,
            "threads": max(int(CORES.value), LEAST_THREADS),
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
