"""Bringing the segments of some files up to date, reading only the files that changed.

A changed file goes into a new segment, and its old passages are masked until their segment is merged away. The cache
holds the segments, and for each scope a list of their names.
"""

import io
import json
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from typing import NamedTuple

from tiny_context import cache
from tiny_context.cache.versions import version_of
from tiny_context.formats import Layout
from tiny_context.model.context import report_progress
from tiny_context.model.document import Document
from tiny_context.model.errors import UnreadableFile, UnsupportedFile
from tiny_context.model.limits import DOCUMENT_SIZE, STREAM_SIZE
from tiny_context.search.deletions import Deletions
from tiny_context.search.languages import ENGLISH, is_english, language_of
from tiny_context.search.passages import Passage, passages_of
from tiny_context.search.segments import DamagedIndex, FileFacts, Segment, SegmentWriter
from tiny_context.sources.source import Source
from tiny_context.views.documents import first_part, is_streamed, raw_tokens

_MOST_SMALL_SEGMENTS = 6
_MOST_INDEXED_ROWS_CHARACTERS = 2 << 20
"""In a workbook bigger than this nearly every word is different, so an index costs far more than it saves."""
_HELD_CHARACTERS = 16 << 20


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
    """Every source is in exactly one of `segments`, or else in `errors`."""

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
        self._held_characters = 0
        self._files = files
        self._positions = {_identity(source): position for position, source in enumerate(sources)}
        self._manifest = cache.entry_path(__name__, repr((scope, DOCUMENT_SIZE.value, STREAM_SIZE.value)), ".segments")
        self._listed: list[str] = []
        self._writer = SegmentWriter()

    def update(self, *, trust_cache: bool) -> Indexed:
        self._listed = self._read_manifest() if trust_cache else []
        unindexed = dict(self._positions)
        for segment in filter(None, map(self._open, self._listed)):
            self._adopt(segment, unindexed)
        merged = self._merge()
        self._index(unindexed)
        self._store()
        for name in set(merged) - set(self._listed):
            if path := cache.entry_path(__name__, name, ".index"):
                cache.discard(path)
        return Indexed(self.sources, self.segments, self.errors, self.documents)

    def _adopt(self, segment: Segment, wanted: dict[str, int]) -> None:
        positions = {
            file: wanted.pop(facts.identity)
            for file, facts in enumerate(segment.files)
            if facts.identity in wanted and (not facts.reader or facts.reader_version == version_of(facts.reader))
        }
        self.segments.append(LiveSegment(segment, positions))

    def _merge(self) -> list[str]:
        """Write anew the segments that are mostly masked, and the small ones once they are many; name them."""
        small = sorted(
            (each for each in self.segments if not each.segment.is_full), key=lambda each: each.passage_count
        )
        crowded = small[:-1] if len(small) > _MOST_SMALL_SEGMENTS else []
        due = [
            each
            for each in self.segments
            if each in crowded or not each.positions or each.passage_count < len(each.segment.lengths) / 2
        ]
        self.segments = [each for each in self.segments if each not in due]
        for segment, positions in due:
            for file in positions:
                self._add(segment.files[file], map(segment.passage, segment.numbers_of(file)))
        return [each.segment.name for each in due]

    def _index(self, unindexed: dict[str, int]) -> None:
        unsettled = SegmentWriter()
        for done, (identity, position) in enumerate(unindexed.items()):
            source = self.sources[position]
            if len(self.sources) > 1:
                report_progress(done, len(unindexed), f"Indexing {source.name}")
            settled = self._manifest is not None and source.settle()
            try:
                facts, passages = self._read(identity, position)
            except UnreadableFile as error:
                # Not remembered, since a lock or a missing permission may pass.
                self.errors[position] = error
                continue
            # An empty file can't change without growing, so its stamp is safe at once.
            is_empty = not source.size and not source.head and source.content is None
            if self._manifest is None or is_empty or (settled and source.may_be_cached()):
                self._add(facts, passages)
            else:
                unsettled.add(facts, passages)
        if unsettled.files:
            self._adopt(Segment(io.BytesIO(unsettled.finish())), dict(self._positions))

    def _read(self, identity: str, position: int) -> tuple[FileFacts, Iterable[Passage]]:
        source = self.sources[position]
        try:
            document = first_part(source)
        except UnsupportedFile as error:
            # An image has text once its reader has OCR.
            module = source.formats.readers[source.claimed_format.name] if source.claimed_format else ""
            version = module and version_of(module)
            return FileFacts(identity, unsupported=error.reason, reader=module, reader_version=version), ()
        layout, reader = source.format.layout, (source.reader, version_of(source.reader))
        language = ENGLISH if layout is Layout.CODE else language_of(document.text)
        notes = json.dumps(document.notes) if document.notes else ""
        scanned = is_streamed(source) or (bool(document.sheets) and len(document.text) > _MOST_INDEXED_ROWS_CHARACTERS)
        facts = FileFacts(identity, layout, language, raw_tokens(source, document), notes, scanned, "", *reader)
        in_english = layout is Layout.CODE or (layout.is_prose and language == ENGLISH and is_english(document.text))
        facts = facts._replace(has_formulas=bool(document.formulas), is_english=in_english)
        if scanned:
            return facts, ()
        if self._held_characters < _HELD_CHARACTERS:
            self.documents[position] = document
            self._held_characters += len(document.text)
        if (deletions := Deletions(document)).text:
            facts = facts._replace(deletions_start=deletions.start)
        return facts, chain(passages_of(document, layout), deletions.passages())

    def _add(self, facts: FileFacts, passages: Iterable[Passage]) -> None:
        self._writer.add(facts, passages)
        if self._writer.is_full:
            self._store()

    def _store(self) -> None:
        """Close the segment being written. It is listed at once, so an interrupted search loses little."""
        if self._writer.files:
            from hashlib import blake2b

            data = self._writer.finish()
            self._writer = SegmentWriter()
            name = blake2b(data, digest_size=16).hexdigest()
            if path := cache.entry_path(__name__, name, ".index"):
                with cache.storing(path) as temporary:
                    temporary.write_bytes(data)
            self._adopt(self._open(name) or Segment(io.BytesIO(data)), dict(self._positions))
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


def _identity(source: Source) -> str:
    size, modified, changed, inode = source.stamp
    # The name can decide the format, and a link's may differ from its target's.
    name = source.name.rpartition(os.sep)[2]
    return f"{source.path} {name} {size:x} {modified:x} {changed:x} {inode:x} {source.given_encoding or ''}"
