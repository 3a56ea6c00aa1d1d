"""Walking a CSV file's records, with the offset of every field and of every fault in its quoting.

csv.reader gives neither, and accepts stray quotes. Runs of sound records are passed over by one regular expression,
which is also faster, since it builds no cells.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tiny_context.model.context import report_progress
from tiny_context.model.values import Position, Problem
from tiny_context.sources.source import Source
from tiny_context.sources.text import text_pieces
from tiny_context.tables.delimited import Dialect

_RUN = 128
_LONGEST_QUOTED = 16 << 20
"""Characters after which an open quote is taken never to close."""


class Record(NamedTuple):
    line: int
    text: str
    """Without its line end."""
    starts: list[int]
    """The offset of each field."""
    faults: list[Problem]

    def position(self, offset: int) -> Position:
        return Position(self.line + self.text.count("\n", 0, offset), offset - self.text.rfind("\n", 0, offset))


class _NeedsMore(Exception):
    """A quoted field runs past the end of the text read so far."""


class RecordScanner:
    def __init__(self, source: Source, dialect: Dialect) -> None:
        self._source, self._dialect = source, dialect
        quote, edge = dialect.quote, re.escape(dialect.delimiter)
        inside, escape = (rf"[^{quote}\\]*", r"|\\[\s\S]") if dialect.backslash_escapes else (f"[^{quote}]*", "")
        lead = " *+" if dialect.spaced else ""
        quoted = f"{lead}{quote}{inside}(?:(?:{quote}{quote}{escape}){inside})*{quote}"
        self._field = f"(?:{quoted}|{lead}[^{quote}{edge}\n]*+)"
        self._sound_field = re.compile(f"{self._field}(?=[{edge}\n])")
        self._quoted = re.compile(f"{quoted}(?!{quote})")
        self._opening = re.compile(lead + quote)
        self._loosely_quoted = re.compile(f" *{quote}.*?{quote} *(?=[{edge}\n])")
        self._bare = re.compile(f"[^{edge}\n]*")
        self._run: re.Pattern[str] | None = None
        self._one: re.Pattern[str] | None = None
        self.passed_over = 0

    def pass_over(self, width: int) -> None:
        """From now on, only count the sound records that have this many fields."""
        record = f"(?!\n){self._field}(?:{re.escape(self._dialect.delimiter)}{self._field}){{{width - 1}}}\n"
        if width <= 64:
            record = f"(?!\n){re.escape(self._dialect.delimiter).join([self._field] * width)}\n"
        self._one, self._run = re.compile(record), re.compile(f"(?:{record}){{{_RUN}}}")

    def __iter__(self) -> Iterator[Record]:
        text, line = "", 1
        for piece, is_last in self._pieces():
            text += piece
            at, end = 0, text.rfind("\n") + 1
            while at < end:
                start = at
                if (at := self._past_sound_records(text, at)) > start:
                    line += text.count("\n", start, at)
                    continue
                try:
                    record = self._record(text, at, line, may_grow=not is_last and len(text) - at < _LONGEST_QUOTED)
                except _NeedsMore:
                    break
                yield record
                at, line = at + len(record.text) + 1, line + record.text.count("\n") + 1
            text = text[at:]

    def _pieces(self) -> Iterator[tuple[str, bool]]:
        source, text = self._source, "\n"
        for text, _, end in text_pieces(source):
            report_progress(end, None if source.compressed else source.size, "Checking rows")
            yield text, False
        yield "" if text.endswith("\n") else "\n", True

    def _past_sound_records(self, text: str, at: int) -> int:
        for pattern, records in ((self._run, _RUN), (self._one, 1)):
            while pattern and (sound := pattern.match(text, at)):
                at = sound.end()
                self.passed_over += records
        return at

    def _record(self, text: str, start: int, line: int, *, may_grow: bool) -> Record:
        at, starts, faults = start, [], []
        while True:
            starts.append(at - start)
            if sound := self._sound_field.match(text, at):
                at = sound.end()
            elif text.find("\n", at) < 0:
                raise _NeedsMore
            else:
                fault, fault_at, at = self._faulty_field(text, at, may_grow)
                faults.append((fault, fault_at - start))
            if text[at] == "\n":
                break
            at += 1
        record = Record(line, text[start:at], starts, [])
        record.faults.extend(fault._replace(position=record.position(offset)) for fault, offset in faults)
        return record

    def _faulty_field(self, text: str, at: int, may_grow: bool) -> tuple[Problem, int, int]:
        """The fault, where it is, and where the field ends."""
        quote, line_end = self._dialect.quote, text.find("\n", at)
        if not self._opening.match(text, at):
            if field := self._loosely_quoted.match(text, at):
                return Problem("space before an opening quote; most readers then ignore the quotes"), at, field.end()
            end = self._bare.match(text, at).end()  # type: ignore[union-attr]
            message = f"a quote ({quote}) inside an unquoted field; quote the field and double it"
            return Problem(message, severity="warning"), text.find(quote, at), end
        closed = self._quoted.match(text, at)
        if may_grow and (not closed or closed.end() == len(text)):
            raise _NeedsMore
        if not closed or closed.end() > line_end:
            return Problem("this quote is never closed"), text.find(quote, at), line_end
        rest = self._loosely_quoted.match(text, at) or self._bare.match(text, closed.end())
        message = f"text after a closing quote; a quote inside a field is written {quote * 2}"
        return Problem(message), closed.end(), max(rest.end() if rest else 0, closed.end())

    def cells(self, record: Record) -> list[str]:
        text, dialect = record.text, self._dialect
        if dialect.quote not in text and not dialect.spaced:
            return text.split(dialect.delimiter)
        ends = [*record.starts[1:], len(text) + 1]
        return [self._unquoted(text[start : end - 1]) for start, end in zip(record.starts, ends, strict=True)]

    def _unquoted(self, field: str) -> str:
        quote = self._dialect.quote
        field = field.lstrip(" ") if self._dialect.spaced else field
        if len(field) < 2 or field[0] != quote or field[-1] != quote:
            return field
        field = field[1:-1].replace(quote * 2, quote)
        return re.sub(r"\\([\s\S])", r"\1", field) if self._dialect.backslash_escapes else field
