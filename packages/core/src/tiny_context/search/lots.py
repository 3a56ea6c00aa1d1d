"""Reading files into segments, a lot at a time, in this process or in a helper."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from tiny_context.cache.versions import version_of
from tiny_context.formats import REGISTRY, Layout
from tiny_context.model.context import active_call, is_out_of_time, report_progress
from tiny_context.model.document import Document
from tiny_context.model.errors import UnreadableFile, UnsupportedFile
from tiny_context.model.notes import Note
from tiny_context.reply.tokens import estimate_tokens
from tiny_context.search.deletions import Deletions
from tiny_context.search.languages import ENGLISH, is_english, language_of
from tiny_context.search.passages import Passage, code_passages, passages_of
from tiny_context.search.segments import FileFacts, Packed, SegmentWriter
from tiny_context.sources.members import forget_head
from tiny_context.sources.source import Source
from tiny_context.views.documents import first_part, is_streamed, raw_tokens

_MOST_INDEXED_ROWS_CHARACTERS = 2 << 20
"""In a workbook bigger than this nearly every word is different, so an index costs far more than it saves."""
_HELD_CHARACTERS = 16 << 20
_SAMPLES, _SAMPLE_CHARACTERS = 5, 200
_FEWEST_LOTS, _MOST_LOTS = 8, 64
"""Enough to keep the cores busy to the end, and few enough to hold a file open for each."""
_LEAST_WEIGHT, _USUAL_WEIGHT = 256 << 10, 768 << 10
"""Of a lot. A weight is the bytes of source code that would take as long."""
WEIGHT_A_SECOND = 6 << 20


class Pending(NamedTuple):
    """A file to read."""

    position: int
    identity: str
    source: Source

    @property
    def weight(self) -> int:
        claimed, size = self.source.claimed_format, self.source.size
        return min(20_000 + size // 5 if claimed and claimed.is_binary else 1_000 + size, _USUAL_WEIGHT)

    @property
    def is_portable(self) -> bool:
        """Whether another process can read it by its path."""
        return type(self.source) is Source and self.source.content is None


@dataclass
class Lot:
    files: list[Pending]
    done: int = 0
    """How many of all the files to read come before these."""
    is_in_helper: bool = False

    def __reduce__(self) -> tuple[Callable[..., "Lot"], tuple[Any, ...]]:
        return _in_helper, ([(at, identity, *source.origin, source.is_named) for at, identity, source in self.files],)


def _in_helper(rows: list[tuple[Any, ...]]) -> Lot:
    files = []
    for position, identity, name, path, stamp, is_named in rows:
        files.append(Pending(position, identity, source := Source(name, path, stamp, REGISTRY)))
        source.is_named = is_named
    return Lot(files, is_in_helper=True)


def lots_of(files: list[Pending], done: int) -> Iterator[Lot]:
    """Of about equal weight."""
    weights = [each.weight for each in files]
    total = sum(weights)
    most = max(_LEAST_WEIGHT, min(total / _FEWEST_LOTS, _USUAL_WEIGHT), total / _MOST_LOTS)
    share, start, reached = total / max(round(total / most), 1), 0, 0.0
    for end, weight in enumerate(weights, 1):
        if (reached := reached + weight) >= share or end == len(files):
            yield Lot(files[start:end], done + start)
            start, reached = end, reached % share


@dataclass
class Reading:
    """What came of a lot."""

    lasting: list[Packed] = field(default_factory=list)
    passing: list[Packed] = field(default_factory=list)
    """Of files that may yet change under their stamps, or are only partly read."""
    errors: dict[int, UnreadableFile] = field(default_factory=dict)
    """Never remembered, since a lock or a missing permission may pass."""
    put_off: list[int] = field(default_factory=list)
    """The positions of files that a helper could not finish."""


class LotReader:
    def __init__(self, total: int, *, is_cached: bool) -> None:
        self._total, self._is_cached = total, is_cached
        self.documents: dict[int, Document] = {}
        self._held_characters = 0
        self.has_advanced = False
        """Whether the next call would have less to read."""

    def must_stop(self) -> bool:
        return self.has_advanced and is_out_of_time()

    def prepare(self) -> Callable[[Lot], Reading]:
        return self.read

    def __reduce__(self) -> tuple[Callable[..., "LotReader"], tuple[Any, ...]]:
        return _reader_in_helper, (self._is_cached,)

    def read(self, lot: Lot) -> Reading:
        if lot.is_in_helper:
            # OCR is left to the worker, since it takes all the cores itself, and its networks are big.
            active_call().context = replace(active_call().context, recognises=False)
        reading, lasting, passing = Reading(), SegmentWriter(), SegmentWriter()
        for done, (position, identity, source) in enumerate(lot.files, lot.done):
            if self.must_stop():
                break
            if self._total > 1:
                report_progress(done, self._total, f"Indexing {source.name}")
            settled = self._is_cached and source.settle()
            try:
                facts, tokens, passages = self._read(position, source, may_hold=not lot.is_in_helper)
            except UnreadableFile as error:
                reading.errors[position] = error
                continue
            if source.is_partly_read and lot.is_in_helper:
                reading.put_off.append(position)
                continue
            # An empty file can't change without growing, so its stamp is safe at once.
            is_empty = not source.size and not source.head and source.content is None
            lasts = self._is_cached and (is_empty or (settled and source.may_be_cached()))
            self.has_advanced |= lasts or (settled and source.is_partly_read)
            writer, packed = (lasting, reading.lasting) if lasts else (passing, reading.passing)
            writer.add(identity, facts, tokens, passages)
            packed += writer.finish() if writer.is_full else []
            forget_head(source)
        reading.lasting += lasting.finish()
        reading.passing += passing.finish()
        return reading

    def _read(self, position: int, source: Source, *, may_hold: bool) -> tuple[FileFacts, int, Iterable[Passage]]:
        """With the tokens of its whole text."""
        try:
            if source.format.sketch and not is_streamed(source):
                with source.reading():
                    sketch = source.format.sketch(source)
                facts = _facts(source, ENGLISH, source.notes, is_english=True)
                return facts, _rough_tokens(sketch.text), code_passages(sketch)
            document = first_part(source)
        except UnsupportedFile as error:
            # An image has text once its reader has OCR.
            module = source.formats.readers[source.claimed_format.name] if source.claimed_format else ""
            version = module and version_of(module)
            return FileFacts(unsupported=error.reason, reader=module, reader_version=version), 0, ()
        layout, text = source.format.layout, document.text
        language = ENGLISH if layout is Layout.CODE else language_of(text)
        scanned = is_streamed(source) or (bool(document.sheets) and len(text) > _MOST_INDEXED_ROWS_CHARACTERS)
        in_english = layout is Layout.CODE or (layout.is_prose and language == ENGLISH and is_english(text))
        others = {"scanned": scanned, "has_formulas": bool(document.formulas), "is_english": in_english}
        facts, tokens = _facts(source, language, document.notes, **others), raw_tokens(source, document)
        if scanned:
            return facts, tokens, ()
        if may_hold and self._held_characters < _HELD_CHARACTERS:
            self.documents[position] = document
            self._held_characters += len(text)
        if document.redlines and (deletions := Deletions(document)).text:
            facts = facts._replace(deletions_start=deletions.start)
            return facts, tokens, chain(passages_of(document, layout), deletions.passages())
        return facts, tokens, passages_of(document, layout)


def _reader_in_helper(is_cached: bool) -> LotReader:
    return LotReader(0, is_cached=is_cached)


def _rough_tokens(code: str) -> int:
    """From a few places, since counting it all would cost as much as reading it."""
    step = max(len(code) // _SAMPLES, _SAMPLE_CHARACTERS)
    sample = "".join(code[at : at + _SAMPLE_CHARACTERS] for at in range(0, len(code), step))
    return estimate_tokens(sample) * len(code) // max(len(sample), 1)


def _facts(source: Source, language: str, notes: list[Note], **others: Any) -> FileFacts:
    said, reader = json.dumps(notes) if notes else "", source.reader
    return FileFacts(source.format.layout, language, said, reader=reader, reader_version=version_of(reader), **others)
