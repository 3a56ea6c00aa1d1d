"""Reading files into segments, a lot at a time, in this process or in a helper."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from tiny_context.cache.versions import version_of
from tiny_context.formats import Layout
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
_ENOUGH_LOTS, _MOST_LOTS = 8, 64
"""Enough to keep the cores busy to the end, and few enough to hold a file open for each."""
_LEAST_SECONDS = 0.04
_USUAL_BYTES = 768 << 10
"""Of text in a lot. Indexing takes some thirty times as much memory."""
_BYTES_A_SECOND = 6 << 20


class Pending(NamedTuple):
    """A file to read."""

    position: int
    identity: str
    source: Source


class Lot(NamedTuple):
    files: list[Pending]
    done: int
    """How many of all the files to read come before these."""
    seconds: float
    """Roughly."""


def lots_of(files: list[Pending], done: int, among: int) -> list[Lot]:
    """Each takes about as long. `among` counts all the files of the index, whose segments should be of a size."""
    text, seconds = 0, []
    for _, _, source in files:
        is_binary = (claimed := source.claimed_format) and claimed.is_binary
        # A file far above the usual size is mostly pictures, or is not indexed.
        text += (size := min(source.size // 5 if is_binary else source.size, _USUAL_BYTES))
        seconds.append(0.002 + 20 * size / _BYTES_A_SECOND if is_binary else 0.0002 + size / _BYTES_A_SECOND)
    for_memory = min(text // _USUAL_BYTES, _MOST_LOTS * len(files) // among)
    number = max(1, min(int(sum(seconds) / _LEAST_SECONDS), _ENOUGH_LOTS), for_memory)
    share, lots, start, reached = sum(seconds) / number, [], 0, 0.0
    for end, own in enumerate(seconds, 1):
        if (reached := reached + own) >= share or end == len(files):
            lots.append(Lot(files[start:end], done + start, sum(seconds[start:end])))
            start, reached = end, reached % share
    return lots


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


@dataclass(kw_only=True)
class LotReader:
    total: int
    is_cached: bool
    may_stop: bool
    """Whether a later call could go on where this one stops."""
    is_in_helper: bool = False
    documents: dict[int, Document] = field(default_factory=dict)
    has_advanced: bool = False
    """Whether the next call would have less to read."""
    _held_characters: int = 0

    def must_stop(self) -> bool:
        return self.may_stop and self.has_advanced and is_out_of_time()

    def prepare(self) -> Callable[[Lot], Reading]:
        if self.is_in_helper:
            # OCR is left to the worker, since it takes all the cores itself, and its networks are big.
            active_call().context = replace(active_call().context, recognises=False)
        return self.read

    def __reduce__(self) -> tuple[object, ...]:
        """A helper's copy."""
        settings = {"total": self.total, "is_cached": self.is_cached, "may_stop": self.may_stop}
        return partial(LotReader, **settings, is_in_helper=True), ()  # type: ignore[arg-type]

    def read(self, lot: Lot) -> Reading:
        reading, lasting, passing = Reading(), SegmentWriter(), SegmentWriter()
        for done, (position, identity, source) in enumerate(lot.files, lot.done):
            if self.must_stop():
                break
            if self.total > 1:
                report_progress(done, self.total, f"Indexing {source.name}")
            settled = self.is_cached and source.settle()
            try:
                facts, tokens, passages = self._read(position, source)
            except UnreadableFile as error:
                reading.errors[position] = error
                continue
            if source.is_partly_read and self.is_in_helper:
                reading.put_off.append(position)
                continue
            # An empty file can't change without growing, so its stamp is safe at once.
            is_empty = not source.size and not source.head and source.content is None
            lasts = self.is_cached and (is_empty or (settled and source.may_be_cached()))
            self.has_advanced |= lasts or (settled and source.is_partly_read)
            writer, packed = (lasting, reading.lasting) if lasts else (passing, reading.passing)
            writer.add(identity, facts, tokens, passages)
            packed += writer.finish() if writer.is_full else []
            forget_head(source)
        reading.lasting += lasting.finish()
        reading.passing += passing.finish()
        return reading

    def _read(self, position: int, source: Source) -> tuple[FileFacts, int, Iterable[Passage]]:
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
        if not self.is_in_helper and self._held_characters < _HELD_CHARACTERS:
            self.documents[position] = document
            self._held_characters += len(text)
        if document.redlines and (deletions := Deletions(document)).text:
            facts = facts._replace(deletions_start=deletions.start)
            return facts, tokens, chain(passages_of(document, layout), deletions.passages())
        return facts, tokens, passages_of(document, layout)


def _rough_tokens(code: str) -> int:
    """From a few places, since counting it all would cost as much as reading it."""
    step = max(len(code) // _SAMPLES, _SAMPLE_CHARACTERS)
    sample = "".join(code[at : at + _SAMPLE_CHARACTERS] for at in range(0, len(code), step))
    return estimate_tokens(sample) * len(code) // max(len(sample), 1)


def _facts(source: Source, language: str, notes: list[Note], **others: Any) -> FileFacts:
    said, reader = json.dumps(notes) if notes else "", source.reader
    return FileFacts(source.format.layout, language, said, reader=reader, reader_version=version_of(reader), **others)
