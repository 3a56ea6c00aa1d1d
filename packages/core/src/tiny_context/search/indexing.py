"""Bringing the segments of some files up to date, reading only the files that changed.

A changed file goes into a new segment, and its old passages are masked until their segment is merged away. The cache
holds the segments, and for each scope a list of their names.
"""

import io
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from tiny_context import cache
from tiny_context.cache.versions import version_of
from tiny_context.model.context import report_progress
from tiny_context.model.document import Document
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.limits import CACHE_SIZE, DOCUMENT_SIZE, STREAM_SIZE
from tiny_context.search.segments import DamagedIndex, Packed, Segment, SegmentWriter
from tiny_context.sources.source import Source

if TYPE_CHECKING:
    from tiny_context.search.lots import LotReader, Reading

_MOST_SMALL_SEGMENTS = 6
_SMALL_PASSAGES, _SMALL_SHARE = 200, 1 / 128
"""A segment is small if it is under either."""


class LiveSegment(NamedTuple):
    segment: Segment
    positions: dict[int, int]
    """For each of its files that is still as it was: its position among the sources."""

    @property
    def is_whole(self) -> bool:
        return len(self.positions) == len(self.segment.files)

    @property
    def passage_count(self) -> int:
        if self.is_whole:
            return len(self.segment.lengths)
        return sum(len(self.segment.numbers_of(file)) for file in self.positions)


class Indexed(NamedTuple):
    """Every source is in exactly one of `segments`, or else in `errors`, unless time ran out before it was reached."""

    sources: list[Source]
    segments: list[LiveSegment]
    errors: dict[int, UnreadableFile]
    documents: dict[int, Document]
    """Some of those just read. Hits are quoted from them, and without a cache they would be parsed again."""


def update_index(sources: list[Source], scope: Sequence[str], files: ExitStack, *, trust_cache: bool) -> Indexed:
    """The segments stay open until `files` is closed."""
    return _Indexer(sources, scope, files).update(trust_cache=trust_cache)


class _Indexer:
    def __init__(self, sources: list[Source], scope: Sequence[str], files: ExitStack) -> None:
        self.sources = sources
        self.segments: list[LiveSegment] = []
        self.errors: dict[int, UnreadableFile] = {}
        self.documents: dict[int, Document] = {}
        self._files = files
        self._unindexed = {
            # The name can decide the format, and a link's may differ from its target's.
            f"{each.path} {each.name.rpartition('/')[2]} {hash(each.stamp)} {each.given_encoding or ''}": position
            for position, each in enumerate(sources)
        }
        """By each file's identity, which changes whenever the file does."""
        self._manifest = cache.entry_path(__name__, repr((scope, DOCUMENT_SIZE.value, STREAM_SIZE.value)), ".segments")
        self._listed: list[str] = []
        self._has_stored_all = True

    def update(self, *, trust_cache: bool) -> Indexed:
        self._listed = self._read_manifest() if trust_cache else []
        for segment in filter(None, map(self._open, self._listed)):
            self._adopt(segment)
        merged = self._merge()
        if self._unindexed:
            self._index(may_stop=True)
        if self._unindexed and not self._is_resumable():
            self._index(may_stop=False)
        self._list_segments()
        for name in set(merged) - set(self._listed):
            if path := cache.entry_path(__name__, name, ".index"):
                cache.discard(path)
        return Indexed(self.sources, self.segments, self.errors, self.documents)

    def _adopt(self, segment: Segment) -> None:
        wanted = self._unindexed
        outdated = {kind for kind in segment.kinds if kind.reader and kind.reader_version != version_of(kind.reader)}
        positions = {
            file: wanted.pop(identity)
            for file, identity in enumerate(segment.identities)
            if identity in wanted and not (outdated and segment.files[file] in outdated)
        }
        self.segments.append(LiveSegment(segment, positions))

    def _merge(self) -> list[str]:
        """Write anew the segments that are mostly masked, and the small ones once they are many; name them."""
        least = max(_SMALL_PASSAGES, _SMALL_SHARE * sum(len(each.segment.lengths) for each in self.segments))
        small = [each for each in self.segments if len(each.segment.lengths) < least]
        crowded = sorted(small, key=lambda each: each.passage_count)[:-1] if len(small) > _MOST_SMALL_SEGMENTS else []
        due = [
            each
            for each in self.segments
            if each in crowded or not each.positions or each.passage_count < len(each.segment.lengths) / 2
        ]
        self.segments, writer = [each for each in self.segments if each not in due], SegmentWriter()
        for segment, positions in due:
            for file, position in positions.items():
                self._unindexed[identity := segment.identities[file]] = position
                passages = map(segment.passage, segment.numbers_of(file))
                writer.add(identity, segment.files[file], segment.tokens[file], passages)
                self._store(writer.finish() if writer.is_full else [])
        self._store(writer.finish())
        return [each.segment.name for each in due]

    def _index(self, *, may_stop: bool) -> None:
        from tiny_context.model.spreading import spread
        from tiny_context.search.lots import LotReader, Pending, lots_of

        pending = {at: Pending(at, identity, self.sources[at]) for identity, at in self._unindexed.items()}
        reader = LotReader(total=len(pending), is_cached=cache.is_writable(), may_stop=may_stop)
        lots = lots_of([each for each in pending.values() if each.source.is_portable], 0, len(self.sources))
        own = [each for each in pending.values() if not each.source.is_portable]
        in_time = takewhile(lambda _: not reader.must_stop(), lots)
        for reading in spread(reader.prepare, in_time, expected_seconds=sum(lot.seconds for lot in lots)):
            self._take(reading, reader)
            own += map(pending.__getitem__, reading.put_off)
            if len(pending) > 1:
                report_progress(len(pending) - len(self._unindexed), len(pending), "Indexing")
        for lot in lots_of(sorted(own), len(pending) - len(own), len(self.sources)):
            self._take(reader.read(lot), reader)
        self.documents |= reader.documents
        self._unindexed = {identity: at for identity, at in self._unindexed.items() if at not in self.errors}

    def _is_resumable(self) -> bool:
        """Not if the cache has no room for what was read, since each call would then read the same files."""
        return self._has_stored_all and sum(each.segment.size for each in self.segments) < CACHE_SIZE.bytes / 2

    def _take(self, reading: "Reading", reader: "LotReader") -> None:
        self._store(reading.lasting)
        for packed in reading.passing:
            self._adopt(Segment(io.BytesIO(packed.data)))
        self.errors |= reading.errors
        reader.has_advanced |= bool(reading.lasting)

    def _store(self, segments: Iterable[Packed]) -> None:
        """Each is listed at once, so an interrupted search loses little."""
        for name, data in segments:
            if path := cache.entry_path(__name__, name, ".index"):
                with cache.storing(path) as temporary:
                    temporary.write_bytes(data)
            self._has_stored_all &= (stored := self._open(name)) is not None
            self._adopt(stored or Segment(io.BytesIO(data)))
            self._list_segments()

    def _list_segments(self) -> None:
        names = [each.segment.name for each in self.segments if each.segment.name]
        if self._manifest and names != self._listed:
            with cache.storing(self._manifest) as temporary:
                temporary.write_text("\n".join(names), "utf-8")
        self._listed = names

    def _open(self, name: str) -> Segment | None:
        with suppress(OSError, DamagedIndex):
            if path := cache.entry_path(__name__, name, ".index"):
                return Segment(self._files.enter_context(open(path, "rb", buffering=0)), name, str(path))
        return None

    def _read_manifest(self) -> list[str]:
        try:
            return self._manifest.read_text("utf-8").splitlines() if self._manifest else []
        except (OSError, ValueError):
            return []
