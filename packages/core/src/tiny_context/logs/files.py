"""One log file: its layout, learned from its ends, and its text in chunks."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from hashlib import sha256
from typing import NamedTuple

from tiny_context.logs.lines import Lines, last_lines, texts
from tiny_context.logs.records import Batch, Reader
from tiny_context.logs.times import NO_TIME, Calendar
from tiny_context.model.notes import Code, Note, by_file
from tiny_context.sources.source import Source

_LOOKS_BACK = (2_000, 30_000, 300_000)
"""For the start of a record, in characters."""


class Chunk(NamedTuple):
    """Where a file is cut depends only on the text up to there, and not on the cores or on what is written later."""

    text: str
    end: int
    """Roughly, in unpacked bytes."""
    is_first: bool
    follows_record: bool
    """Whether the chunk before it ended one."""
    ends_record: bool
    is_last: bool


class LogFile:
    def __init__(self, source: Source, date_order: str | None = None) -> None:
        self.source = source
        head, _, _ = next(texts(source))
        self.head_digest = sha256(head.encode("utf-8", "surrogatepass")).digest()
        known = Calendar(source.stamp.mtime_ns / 1e9, date_order)
        self.reader = Reader(Lines().split(head), lambda: last_lines(source), known)

    @property
    def notes(self) -> list[Note]:
        """Ask after reading."""
        return [*self.source.notes, *self.reader.notes]

    def chunks(self) -> Iterator[Chunk]:
        """Start on them before the reader has read anything."""
        scout, rest, follows_record = None, "", False
        for text, end, is_last in texts(self.source):
            if is_last:
                yield Chunk(rest + text, end, scout is None, follows_record, True, True)
                return
            is_first, scout = scout is None, scout or deepcopy(self.reader)
            cut = _last_record_start(text, scout)
            yield Chunk(rest + text[:cut], end, is_first, follows_record, cut is not None, False)
            rest, follows_record = ("", False) if cut is None else (text[cut:], True)

    def batches(self) -> Iterator[Batch]:
        """Once only, and all in this process."""
        for chunk in self.chunks():
            yield from self.reader.read(chunk.text, ends_record=chunk.ends_record)


def _last_record_start(text: str, scout: Reader) -> int | None:
    for reach in _LOOKS_BACK if scout.can_start_anywhere else ():
        tail = text[-reach:].partition("\n")[2]
        if (at := scout.last_start(Lines().split(tail))) is not None:
            return len(text) - len(tail.split("\n", at)[-1])
    return None


def in_time_order(logs: list[LogFile]) -> list[LogFile]:
    has_dates = any(log.reader.first_time > NO_TIME and not log.reader.is_undated for log in logs)
    for log in logs:
        log.reader.is_among_dated = has_dates
    return sorted(logs, key=lambda log: log.reader.first_time)


def notes_on(logs: Sequence[LogFile]) -> list[Note]:
    """Each under its file's name, unless it holds for them all."""
    return by_file(((log.source.name, log.notes) for log in logs), len(logs))


def zone_note(logs: Sequence[LogFile]) -> list[Note]:
    if not any(log.reader.calendar.zoneless and not log.reader.is_undated for log in logs):
        return []
    which = "Some" if any(log.reader.calendar.zoned for log in logs) else "The"
    return [Note(Code.TIME_ASSUMED, f"{which} times have no zone; UTC is assumed.")]
