"""The disk cache that all front ends share.

An entry is named for its file and for the version of what produced it, so a change to either simply misses, and
the old entry ages out. No fault of the cache fails a call: every function here falls back to "not cached".
"""

import json
import os
import re
import time
import zlib
from _blake2 import blake2b  # What hashlib offers, without its loading OpenSSL at the start of every command.
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISDIR
from typing import Any, TypeVar

from tiny_context.cache.versions import version_of
from tiny_context.model.context import remove_if_killed
from tiny_context.model.limits import CACHE_SIZE, DOCUMENT_SIZE, STREAM_SIZE
from tiny_context.sources.source import Source

T = TypeVar("T")

_UNUSED_SECONDS = 7 * 24 * 3600
_ABANDONED_SECONDS = 3600
_SWEEP_SECONDS = 60
_ENTRY_NAME = r"[0-9a-f]{32}\..+"
"""Only such names are ever deleted, since the folder may be one that the user keeps other things in."""

_ABSENT = object()

_bytes_since_sweep = 0


def _configured_folder() -> Path:
    if given := os.environ.get("TINY_CONTEXT_CACHE_DIR"):
        return Path(given).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("tiny-context", appauthor=False)


def _is_enabled() -> bool:
    return os.environ.get("TINY_CONTEXT_NO_CACHE", "").lower() in ("", "0", "false")


def _entries_folder() -> Path | None:
    """Created if need be, and private, since it holds users' text."""
    if not _is_enabled():
        return None
    folder = _configured_folder() / "entries"
    try:
        try:
            status = os.stat(folder)
        except FileNotFoundError:
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            folder.mkdir(0o700, exist_ok=True)
            status = os.stat(folder)
    except OSError:
        return None
    return folder if S_ISDIR(status.st_mode) and (not hasattr(os, "getuid") or status.st_uid == os.getuid()) else None


def is_writable() -> bool:
    """Whether what one call stores is there for the next."""
    return (folder := _entries_folder()) is not None and os.access(folder, os.W_OK)


def key_of(source: Source, *purpose: object) -> str:
    """Identifies a view of one state of a file. `purpose` needs a stable repr."""
    # The name can decide the format, and lower limits must refuse what was cached under higher ones.
    name, limits = os.path.basename(source.name), (DOCUMENT_SIZE.value, STREAM_SIZE.value)
    reader = source.format.name, version_of(source.reader)
    return repr((source.path, name, tuple(source.stamp), source.given_encoding, reader, limits, purpose))


def entry_path(producer: str, key: str, suffix: str) -> Path | None:
    """Where the entry for a key is or would be, marked as just used. None when there is no usable cache.

    `producer` names the module that makes the entry.
    """
    if (folder := _entries_folder()) is None:
        return None
    digest = blake2b((version_of(producer) + key).encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()
    path = folder / (digest + suffix)
    with suppress(OSError):
        os.utime(path)
    return path


@contextmanager
def storing(path: Path) -> Iterator[Path]:
    """Write an immutable entry at the path yielded, and it is renamed into place. An OSError only abandons it."""
    temporary = path.with_name(f"{path.name}.{os.urandom(4).hex()}.part")
    remove_if_killed(temporary)
    try:
        yield temporary
        size = temporary.stat().st_size
        temporary.replace(path)
        make_room(size)
    except OSError:
        pass
    finally:
        discard(temporary)


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def remembered(
    source: Source,
    purpose: object,
    compute: Callable[[], T],
    to_data: Callable[[T], Any] = lambda value: value,
    from_data: Callable[[Any], T] = lambda data: data,
) -> T:
    """`compute()`, through the cache as JSON. The module that defines `compute` is the producer.

    Mind that tuples come back as lists.
    """
    path = entry_path(compute.__module__, key_of(source, purpose), ".json") if source.content is None else None
    if (stored := load(path, _ABSENT)) is not _ABSENT:
        return from_data(stored)
    settled = path is not None and source.settle()
    value = compute()
    if path and settled and source.may_be_cached():
        store(path, to_data(value))
    return value


def load(path: Path | None, default: object = None) -> Any:
    """What `store` put there, unless it is damaged."""
    with suppress(OSError, ValueError):
        stored = path.read_bytes() if path else b""
        if stored[:4] == zlib.crc32(memoryview(stored)[4:]).to_bytes(4):
            return json.loads(stored[4:].decode("utf-8", "surrogatepass"))
    return default


def store(path: Path | None, value: object) -> None:
    if path:
        data = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "surrogatepass")
        with storing(path) as temporary:
            temporary.write_bytes(zlib.crc32(data).to_bytes(4) + data)


def _entries(folder: Path) -> list[tuple[float, int, Path]]:
    """(last use, size, path), oldest first."""
    found = []
    with suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            with suppress(OSError):
                if re.fullmatch(_ENTRY_NAME, entry.name):
                    found.append((entry.stat().st_mtime, entry.stat().st_size, Path(entry.path)))
    return sorted(found)


def make_room(bytes_added: int) -> None:
    """Call after an entry grows. Evicts by last use; a sweep lists every entry, so most calls skip it."""
    global _bytes_since_sweep
    if (folder := _entries_folder()) is None:
        return
    _bytes_since_sweep += bytes_added
    marker, now = folder / "swept", time.time()
    with suppress(OSError):
        if _bytes_since_sweep < CACHE_SIZE.bytes / 50 and now - marker.stat().st_mtime < _SWEEP_SECONDS:
            return
    _bytes_since_sweep = 0
    with suppress(OSError):
        marker.touch()
    entries = _entries(folder)
    excess = sum(size for _, size, _ in entries) - CACHE_SIZE.bytes
    for used, size, path in entries:
        in_progress = path.suffix == ".part"
        if now - used > (_ABANDONED_SECONDS if in_progress else _UNUSED_SECONDS) or (excess > 0 and not in_progress):
            discard(path)
            excess -= size


@dataclass(frozen=True, kw_only=True)
class CacheStatus:
    folder: Path
    enabled: bool
    writable: bool
    entries: int
    size_bytes: int
    limit_bytes: int


def cache_status() -> CacheStatus:
    entries = _entries(_configured_folder() / "entries")
    return CacheStatus(
        folder=_configured_folder(),
        enabled=_is_enabled(),
        writable=is_writable(),
        entries=len(entries),
        size_bytes=sum(size for _, size, _ in entries),
        limit_bytes=CACHE_SIZE.bytes,
    )


def clear_cache() -> None:
    """Remove every entry, and nothing else that is in the folder."""
    for _, _, path in _entries(_configured_folder() / "entries"):
        discard(path)
