"""A file's lines, held as one hash each, with their text read again only where it is needed."""

import codecs
import re
from array import array
from bisect import bisect_right
from collections.abc import Generator, Iterator
from functools import cached_property, partial

from tiny_context.engines.diff.alignment import Gap, differences, slid
from tiny_context.model.context import report_progress
from tiny_context.model.document import Document
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Note
from tiny_context.model.values import KeyPath, Position
from tiny_context.sources.colours import without_colour
from tiny_context.sources.source import Source
from tiny_context.sources.text import text_pieces
from tiny_context.views.documents import document_parts, first_part, is_streamed, raw_tokens
from tiny_context.views.key_paths import KeyPaths


class Lines:
    """With `exact`, a text file's own lines, each with its line end. Otherwise its Document's, each ending in LF."""

    def __init__(self, source: Source, *, exact: bool) -> None:
        self.source = source
        self.exact = exact and not source.format.is_binary
        self.keys = array("q")
        self._extracted = source.format.is_binary or (source.format.is_rendered and not exact)
        self._batches = partial(_batches, source, extracted=self._extracted, exact=self.exact)
        self._firsts: list[int] = []
        self._resume_at: list[int] = []
        self._held: list[str] = []
        self._first_held = 0
        self._following: Iterator[tuple[int, list[str]]] = iter(())
        for resume_at, lines in self._batches(0):
            self._first_held, self._held = len(self.keys), lines
            self._firsts.append(len(self.keys))
            self._resume_at.append(resume_at)
            self.keys.extend(map(hash, lines))

    def __len__(self) -> int:
        return len(self.keys)

    def read(self, lines: range) -> Iterator[str]:
        index = lines.start
        while index < lines.stop:
            self._hold(index)
            found = self._held[index - self._first_held : lines.stop - self._first_held]
            if not found or hash(found[0]) != self.keys[index]:
                raise self.source.error("it changed while being compared. Call again, or compare a copy.")
            index += len(found)
            yield from found

    def _hold(self, index: int) -> None:
        """Read on to a line, or start again nearer to it. Seeking in a gzipped file means unpacking up to there."""
        batch = bisect_right(self._firsts, index) - 1
        is_far = self._firsts[batch] > self._first_held + len(self._held) and not self.source.compressed
        if index < self._first_held or is_far:
            self._first_held, self._held = self._firsts[batch], []
            self._following = self._batches(self._resume_at[batch])
        while index >= self._first_held + len(self._held) and (following := next(self._following, None)):
            self._first_held, self._held = self._first_held + len(self._held), following[1]

    @cached_property
    def _outlined(self) -> Document | None:
        """The Document, if it has headings or blocks of its own and its lines are these."""
        if (
            is_streamed(self.source)
            or not self.source.format.document
            or (self.source.format.is_rendered and self.exact)
        ):
            return None
        return first_part(self.source)

    @cached_property
    def _offsets(self) -> list[int]:
        return Document(text=self._outlined.text).starts if self._outlined else []

    def _offset(self, index: int) -> int:
        return self._offsets[min(index, len(self._offsets) - 1)] if self._offsets else 0

    def heading(self, lines: range) -> str:
        """Of the first line that isn't blank."""
        if not self._outlined:
            return ""
        first = next((index for index, line in zip(lines[:9], self.read(lines[:9]), strict=True) if line.strip()), None)
        return self._outlined.heading_path(self._offset(lines.start if first is None else first))

    @cached_property
    def _key_paths(self) -> KeyPaths:
        return KeyPaths(self.source)

    def key_path(self, lines: range) -> KeyPath | None:
        """Of the value that holds them all. None if they are nothing but brackets."""
        texts = ((index + 1, next(self.read(range(index, index + 1)))) for index in [*lines[:3], *lines[3:][-3:]])
        spans = [
            (line, found) for line, text in texts if (found := re.search(r"[^\s{}\[\],-](?:.*[^\s{}\[\],])?", text))
        ]
        if not spans:
            return None
        (top, first), (bottom, last) = spans[0], spans[-1]
        return self._key_paths.around(Position(top, first.start() + 1), Position(bottom, last.end()))

    def locate(self, lines: range) -> Locator:
        first = max(min(lines.start, len(self) - 1), 0)
        last = max(lines.stop - 1, first)
        if self._extracted and self._outlined:
            return self._outlined.locate(self._offset(first), self._offset(last) + 1)
        if self._extracted and self.source.format.unit is Unit.MESSAGES:
            return Locator.of(Unit.MESSAGES, self._block_at(first), self._block_at(last))
        return Locator.of(Unit.ROWS if self._extracted else Unit.LINES, first + 1, last + 1)

    def _block_at(self, line: int) -> int:
        """In a streamed file whose blocks have several lines."""
        batch = bisect_right(self._firsts, line) - 1
        part = next(document_parts(self.source, self._resume_at[batch]))
        return part.number_of(part.index_at(Document(text=part.text).starts[line - self._firsts[batch]]))

    @property
    def notes(self) -> list[Note]:
        return first_part(self.source).notes if self._extracted else self.source.notes

    @property
    def raw_tokens(self) -> int:
        return raw_tokens(self.source, first_part(self.source)) if self._extracted else self.source.estimated_tokens()


def _batches(source: Source, start: int, *, extracted: bool, exact: bool) -> Iterator[tuple[int, list[str]]]:
    """Whole lines, with the position from which to read them again."""
    if extracted:
        texts = ((part.first, part.text) for part in document_parts(source, max(start, 1)))
    else:
        texts = _own_text(source, start, exact)
    unfinished: list[str] = []
    for position, text in texts:
        start = start if unfinished else position
        unfinished.append(text)
        if text.endswith("\n"):
            yield start, [line + "\n" for line in "".join(unfinished).split("\n")[:-1]]
            unfinished = []
    if rest := "".join(unfinished):
        *ended, last = rest.split("\n")
        yield start, [*(line + "\n" for line in ended), last if exact else last + "\n"]


def _own_text(source: Source, start: int, exact: bool) -> Generator[tuple[int, str], None, None]:
    has_mark = exact and source.head.startswith(codecs.BOM_UTF8)
    for text, position, end in text_pieces(source, start, keep_line_ends=exact):
        report_progress(end, None if source.compressed else source.size, f"Reading {source.name}")
        text = text if exact else without_colour(text)
        yield position, "\ufeff" + text if has_mark and position == len(codecs.BOM_UTF8) else text


def line_differences(old: Lines, new: Lines) -> list[Gap]:
    def best_shift(gap: Gap, shifts: range) -> int:
        """A block reads best from its least indented line, and after a blank one."""
        side, start = (old, gap.old_start) if gap.old else (new, gap.new_start)
        texts = list(side.read(range(start + shifts.start, start + shifts.stop)))
        scores = [
            (bool(text.strip()), len(text.lstrip()) - len(text), not previous.strip(), shift)
            for previous, text, shift in zip(["", *texts], texts, shifts, strict=False)
        ]
        return max(scores)[-1]

    return slid(old.keys, new.keys, differences(old.keys, new.keys), best_shift)
