"""Opening a database without touching it.

Even a read-only connection takes locks that stall the database's own program, and makes or changes `-shm` and `-wal`
files. So a file at rest is opened as immutable, and one that is in use is copied with its log first.
"""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from tiny_context.model.context import active_call
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.limits import STREAM_SIZE
from tiny_context.sources.source import Source, Stamp
from tiny_context.sources.writing import scratch_folder

_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_LOG_MAGIC = {"-wal": b"\x37\x7f\x06", "-journal": _JOURNAL_MAGIC}
_HEADER_BYTES = 32
_IN_USE_NS = 2_000_000_000
"""A database that was written this recently may well be written again."""
_COPY_ATTEMPTS = 5
_COPY = "a database's copy"


class _Log(NamedTuple):
    """A write-ahead log, or the journal of an unfinished transaction."""

    suffix: str
    source: Source
    header: bytes
    """Changes whenever the log starts again."""


@contextmanager
def connected(source: Source) -> Iterator[sqlite3.Connection]:
    with source.reading():
        copy = _earlier_copy(source)
        if copy is None and (_log_of(source) or abs(time.time_ns() - source.stamp.mtime_ns) < _IN_USE_NS):
            copy = _new_copy(source)
        address = _address(copy) if copy else f"{_address(source.local_path)}?mode=ro&immutable=1"
        try:
            with closing(sqlite3.connect(address, uri=True)) as connection:
                connection.text_factory = partial(str, encoding="utf-8", errors="backslashreplace")
                connection.execute("PRAGMA query_only = ON")
                yield connection
        finally:
            # What looks like damage may only be a write that came in between.
            if not copy and source.content is None and not source.is_unchanged():
                raise _busy(source)


def _address(path: str | Path) -> str:
    """`as_uri` would make a Windows share's server the host, which SQLite refuses."""
    return f"file:{quote(os.fsencode(path), safe='')}"


def _state(source: Source) -> object:
    """The header counts transactions, which tells apart two writes within one tick of the clock."""
    with open(source.local_path, "rb") as file:
        return Stamp.of(source.local_path), file.read(_HEADER_BYTES)


def _busy(source: Source) -> UnreadableFile:
    return source.error("another program wrote to it while it was being read. Call again, or query a backup of it.")


def _log_of(source: Source) -> _Log | None:
    for suffix, magic in _LOG_MAGIC.items():
        with suppress(FileNotFoundError):
            log = source.beside(Path(source.path).name + suffix)
            with open(log.local_path, "rb") as file:
                if (header := file.read(_HEADER_BYTES)).startswith(magic):
                    return _Log(suffix, log, header)
    return None


def _earlier_copy(source: Source) -> Path | None:
    """One copy serves a whole call, so that the tables of a join are from one moment."""
    opened = active_call().containers.get(f"{source.path}\0{_COPY}")
    return opened[1][_COPY] if opened else None


def _new_copy(source: Source) -> Path:
    closer = active_call().resources.enter_context(ExitStack())
    copy = closer.enter_context(scratch_folder()) / "copy"
    for _ in range(_COPY_ATTEMPTS):
        with suppress(FileNotFoundError):
            if _copy_whole(source, copy):
                active_call().containers[f"{source.path}\0{_COPY}"] = closer, {_COPY: copy}
                # Later writes can't make the answer wrong.
                active_call().opened.pop(source.name, None)
                return copy
    raise _busy(source)


def _copy_whole(source: Source, copy: Path) -> bool:
    """False if a write spoilt the copy."""
    for earlier in copy.parent.iterdir():
        earlier.unlink()
    before, log = _state(source), _log_of(source)
    shutil.copyfile(source.local_path, copy)
    if log:
        log.source.check_size(STREAM_SIZE)
        shutil.copyfile(log.source.local_path, log_copy := f"{copy}{log.suffix}")
        if log.suffix == "-journal" and _names_other_journals(log_copy):
            raise source.error("a transaction over several databases is unfinished. Open it in its own program first.")
    after = _log_of(source)
    if (log and log.header) != (after and after.header):
        return False
    # A write-ahead log that has not started again still holds every page that went into the database meanwhile.
    return (log is not None and log.suffix == "-wal") or _state(source) == before


def _names_other_journals(journal: str) -> bool:
    """Rolling such a journal back would delete a file outside the copy's folder."""
    with open(journal, "rb") as file:
        file.seek(-len(_JOURNAL_MAGIC), 2)
        return file.read() == _JOURNAL_MAGIC
