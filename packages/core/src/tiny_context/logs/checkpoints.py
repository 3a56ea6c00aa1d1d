"""Going on from where an earlier call stopped, in logs that have at most grown since.

Every chunk that the earlier call took in is read and compared by its digest, so no time, size or inode is trusted.
"""

import os
import pickle
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Generic, TypeVar

from tiny_context import cache
from tiny_context.logs.copies import restored
from tiny_context.logs.files import LogFile
from tiny_context.logs.passes import Place, places_in
from tiny_context.logs.records import Reader

State = TypeVar("State")


class Checkpoint(Generic[State]):
    def __init__(self, logs: Sequence[LogFile], producer: str, purpose: object) -> None:
        self._logs = logs
        self._digests: list[bytes] = []
        sources = [log.source for log in logs]
        key = repr(("checkpoint", [source.path for source in sources], purpose))
        is_lasting = all(source.content is None and not source.is_piped for source in sources)
        self._path = cache.entry_path(producer, key, ".checkpoint") if is_lasting else None
        self._footings = [(log.head_digest, log.reader.footing) for log in logs]

    @property
    def can_be_kept(self) -> bool:
        return self._path is not None and os.access(self._path.parent, os.W_OK)

    def resume(self, fresh: State) -> tuple[State, Iterator[Place]]:
        """The state to go on from, and the places that are left. The logs' readers are brought to the same point."""
        if stored := self._load():
            digests, readers, state = stored
            places = self._digested()
            pairs = list(zip(self._logs, readers, strict=False))
            if all(reader.redate(log.reader.calendar.modified) for log, reader in pairs) and all(
                next(places, None) and self._digests[-1] == digest for digest in digests
            ):
                for log, reader in pairs:
                    log.reader = reader
                return state, places
        return fresh, self._digested()

    def keep(self, state: State, place: Place) -> bool:
        """`state` holds all that came before the place. Returns whether it could be stored."""
        if self._path and place.number:
            begun = self._logs[: place.file + (not place.chunk.is_first)]
            data = pickle.dumps((self._digests[: place.number], [log.reader for log in begun], state))
            with cache.storing(self._path) as temporary:
                temporary.write_bytes(zlib.crc32(data).to_bytes(4) + data)
            with suppress(OSError):
                return self._path.stat().st_size == 4 + len(data)
        return False

    def _digested(self) -> Iterator[Place]:
        self._digests = []
        for place in places_in(self._logs):
            if self._path:
                text, _, *marks = place.chunk
                digest = sha256(repr((self._footings[place.file], marks)).encode())
                digest.update(text.encode("utf-8", "surrogatepass"))
                self._digests.append(digest.digest())
            yield place

    def _load(self) -> tuple[list[bytes], list[Reader], State] | None:
        with suppress(OSError, pickle.UnpicklingError):
            stored = self._path.read_bytes() if self._path else b""
            if stored[4:] and stored[:4] == zlib.crc32(memoryview(stored)[4:]).to_bytes(4):
                return restored(stored[4:])  # type: ignore[no-any-return]
        return None
