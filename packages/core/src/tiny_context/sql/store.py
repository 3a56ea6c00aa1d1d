"""Built tables in the cache: an immutable DuckDB file, and beside it a description with a checksum of that file."""

import json
import os
import shutil
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tiny_context import cache
from tiny_context.model.context import active_call, after_reply, remove_if_killed
from tiny_context.model.limits import CACHE_SIZE
from tiny_context.sources.source import Stamp

_PRODUCER = "tiny_context.sql.session"
_ALWAYS_CHECKED_BYTES = 4 << 20

_checked: dict[Path, tuple[Stamp, int]] = {}
"""The checksums of the big files that this process has read through, while they stay as they were."""
_being_written: dict[str, tuple[threading.Event, object]] = {}
"""By key, with the chores of the request that left it to be written."""


def find(key: str) -> tuple[Path, Any] | None:
    """The whole file is checked now, since DuckDB would meet a damaged block only in the middle of a query."""
    written, chores = _being_written.get(key, (None, None))
    # A request's own chores can't start before it has ended.
    if written and chores is not active_call().chores:
        written.wait()
    if (description := cache.entry_path(_PRODUCER, key, ".table")) is None:
        return None
    database = description.with_suffix(".duckdb")
    with suppress(OSError):
        stored = description.read_bytes()
        stamp, checksum = _checked.pop(database, (None, 0))
        if stamp != _stamp(database):
            checksum = _checksum(database)
        if stored[:4] == zlib.crc32(stored[4:], checksum).to_bytes(4):
            _mark_as_used(database, checksum)
            return database, json.loads(stored[4:])
    return None


def keep(key: str, built: Path, facts: object) -> bool:
    """`facts` is what `find` returns with the file: anything that JSON can hold, and sets as lists."""
    description = cache.entry_path(_PRODUCER, key, ".table")
    if description is None or built.stat().st_size > CACHE_SIZE.bytes:
        return False
    database, checksum = description.with_suffix(".duckdb"), _checksum(built)
    described = json.dumps(facts, default=sorted).encode()
    with cache.storing(database) as temporary:
        try:
            temporary.hardlink_to(built)
        except OSError:
            shutil.copyfile(built, temporary)
    with cache.storing(description) as temporary:
        temporary.write_bytes(zlib.crc32(described, checksum).to_bytes(4) + described)
    _mark_as_used(database, checksum)
    return description.exists()


def keep_after_reply(key: str, built: Path, facts: object, write: Callable[[], None]) -> None:
    """`write` makes the file `built`, whose folder exists only for that time."""
    written = threading.Event()
    _being_written[key] = written, active_call().chores

    def write_and_keep() -> None:
        try:
            remove_if_killed(built.parent)
            built.parent.mkdir(0o700)
            write()
            keep(key, built, facts)
        finally:
            shutil.rmtree(built.parent, ignore_errors=True)
            _being_written.pop(key, None)
            written.set()

    after_reply(write_and_keep)


def _mark_as_used(database: Path, checksum: int) -> None:
    with suppress(OSError):
        os.utime(database)
        if (stamp := _stamp(database)).size > _ALWAYS_CHECKED_BYTES:
            _checked[database] = stamp, checksum


def _stamp(database: Path) -> Stamp:
    # Removing the scratch folder's link to the file moves its ctime.
    return Stamp.of(database)._replace(ctime_ns=0)


def _checksum(database: Path) -> int:
    checksum = 0
    with database.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
