"""Gathering a file's lines into records: a first line, its time, and the lines that continue it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, compress, filterfalse, islice

from tiny_context.logs.containers import Unwrapped, find_wrapper, service_of
from tiny_context.logs.flattening import FlatLayout, find_flattener
from tiny_context.logs.journal import JOURNAL_MARKS, bare_journal_traces
from tiny_context.logs.layouts import Layout, learn_layout, sample_of
from tiny_context.logs.levels import leading_level
from tiny_context.logs.lines import LONGEST_LINE, Lines, last_lines
from tiny_context.logs.services import Services
from tiny_context.logs.stamps import ISO
from tiny_context.logs.times import NO_TIME, Calendar, Clock, StrayClocks, is_undated
from tiny_context.logs.traces import TRACE_MARKS, continues
from tiny_context.model.notes import Code, Note, by_file
from tiny_context.sources.colours import without_logged_colour
from tiny_context.sources.source import Source

_FLAT_BATCH_LINES = 10_000
_PLAIN_SPACES = dict.fromkeys(map(ord, "\xa0\u202f\u2007\u2009"), " ")
_LONGEST_TRACE = 2_000
_LONGEST_TRACE_LINE = 4_000


@dataclass
class Batch:
    """Records, as columns."""

    numbers: Sequence[int]
    lines: list[str]
    times: list[float]
    containers: list[str] | None = None
    traces: dict[int, list[str]] = field(default_factory=dict)
    """The lines that continue a record, by the record's index."""
    last_line: int = 0
    """Where the last record ends."""

    fraction: Callable[[str], float] | None = None
    """Finds the part of a second that a time in `times` may lack."""

    def exact_time(self, index: int) -> float:
        time = self.times[index]
        return time + self.fraction(self.lines[index]) if self.fraction and time.is_integer() else time

    def whole(self, index: int) -> str:
        container = f"{self.containers[index]} | " if self.containers and self.containers[index] else ""
        return "\n".join([container + self.lines[index].removeprefix(container), *self.traces.get(index, ())])


class LogFile:
    def __init__(self, source: Source, date_order: str | None = None) -> None:
        self.source = source
        self.lines = Lines(source)
        self.calendar = Calendar(source.stamp.mtime_ns / 1e9, date_order)
        self.untimed = 0
        """Records with no time of their own in a log that has times."""
        self._cut_traces = 0
        self._last_time = NO_TIME
        self._last_line = ""

        head = [line for _, lines in islice(Lines(source), 2 if source.size < 1 << 20 else 1) for line in lines]
        self._flattener = find_flattener(head)
        head = list(self._flattener.flatten(head)) if self._flattener else head
        self._unwrap = None if self._flattener else find_wrapper([line for line in head[:100] if line])
        head, wrappers = self._unwrapped(head)
        self._outer_clock = Clock(ISO, "", self.calendar)
        self._is_timed_outside = any(each.time for each in wrappers)
        # Under a wrapper's time, the program's own only marks where a record starts.
        inner = Calendar(self.calendar.modified) if self._is_timed_outside else self.calendar
        self._strays = StrayClocks(inner)
        self.layout = self._learn_layout(head, wrappers, inner)
        self.first_time = NO_TIME
        if self._is_timed_outside:
            self.first_time = self._outer_clock.first_in([each.time for each in wrappers[:200]])
        elif self.layout.clock is not None:
            if not isinstance(self.layout, Services):
                self.layout.clock.settle(head, lambda: self._unwrapped(last_lines(source))[0])
            self.first_time = self.layout.clock.first_in(head[:200])
        self.is_undated = (
            bool(self.layout.clock and not self.layout.clock.stamp.has_date) and not self._is_timed_outside
        )
        """Its times are times of day."""
        self.is_among_dated = False
        """If it is undated too, its times can't be placed beside the other files'."""
        self._is_journal = self.layout.has_fields and any(
            '"__CURSOR"' in line or '"__REALTIME_' in line for line in head[:3]
        )
        # Syslog and its like put a header on every line of a trace. Looking for that is too slow to do for every log.
        header = self.layout.header if self.layout.clock else None
        self._may_prefix_traces = header is not None and (
            not any(match and match[1] for match in map(header.match, head[:50]))
            or _has_marks_outside(head, [at for at, line in enumerate(head) if not header.match(line)])
        )

    def _learn_layout(self, head: list[str], wrappers: list[Unwrapped], known: Calendar) -> Layout:
        if self._flattener:
            return FlatLayout(self._flattener.name, sample_of(head), known)
        containers = [each.container for each in wrappers]
        if any(containers):
            # Without --follow, one service's lines may all come before the next one's.
            last = [each.container for each in self._unwrapped(last_lines(self.source))[1]]
            if len({service_of(each) for each in containers + last if each}) > 1:
                return Services(head, containers, known)
        return learn_layout(sample_of(head), known)

    def as_written(self, lines: Iterable[str]) -> str:
        """A record's text, from the file's lines up to the next record."""
        if self._flattener:
            lines = filterfalse(self._flattener.filler.match, lines)
        return "\n".join(lines).strip("\n")

    @property
    def notes(self) -> list[Note]:
        """Ask after reading."""
        notes = [*self.source.notes, *self.lines.notes, *self.calendar.notes]
        if self.lines.ends_mid_line:
            notes.append(
                Note(
                    Code.MALFORMED,
                    f"The last line ({self.lines.total}) has no line end, so it may be half-written.",
                    f"lines {self.lines.total}",
                )
            )
        if self._cut_traces:
            notes.append(
                Note(
                    Code.LIMIT,
                    f"Records of over {_LONGEST_TRACE:,} lines lost their middle: {self._cut_traces:,} lines.",
                )
            )
        if self.is_undated and self.is_among_dated:
            notes.append(Note(Code.NOT_READ, "Its times have no date, so beside dated files it counts as untimed."))
        elif self.untimed:
            notes.append(
                Note(Code.TIME_ASSUMED, f"Records with no time take that of the one above, if any: {self.untimed:,}.")
            )
        return notes

    def batches(self) -> Iterator[Batch]:
        """Once only. Each batch is held back until the next begins, since its last record may run on."""
        held: Batch | None = None
        for first, lines in self._flat_lines():
            batch = self._gathered(first, lines, held)
            if batch.lines:
                if held:
                    held.last_line = batch.numbers[0] - 1
                    yield held
                held = batch
        if held:
            held.last_line = self.lines.total
            yield held

    def _flat_lines(self) -> Iterator[tuple[int, list[str]]]:
        if self._flattener is None:
            yield from self.lines
            return
        flat, first = self._flattener.flatten(chain.from_iterable(lines for _, lines in self.lines)), 1
        while lines := list(islice(flat, _FLAT_BATCH_LINES)):
            yield first, lines
            first += len(lines)

    def _unwrapped(self, lines: list[str]) -> tuple[list[str], list[Unwrapped]]:
        if not all(map(str.isascii, lines)):
            lines = [line.translate(_PLAIN_SPACES) for line in lines]
        if self._unwrap is None:
            return lines, []
        wrappers = [self._unwrap(line) or Unwrapped(line) for line in lines]
        inner = [without_logged_colour(each.text).replace("\n", " ") for each in wrappers]
        for at in range(len(inner) - 2, -1, -1):
            if wrappers[at].is_partial:
                inner[at : at + 2] = (inner[at] + inner[at + 1])[:LONGEST_LINE], ""
        return inner, wrappers

    def _gathered(self, first: int, lines: list[str], held: Batch | None) -> Batch:
        lines, wrappers = self._unwrapped(lines)
        clock = self.layout.clock
        containers = [each.container for each in wrappers]
        if isinstance(self.layout, Services):
            times = self.layout.times(lines, containers)
        else:
            times = [NO_TIME] * len(lines) if clock is None else clock.read_roughly(lines)
        doubtful = list(_untimed(times)) if sum(times) == NO_TIME else []
        if self._may_prefix_traces and _has_marks_outside(lines, doubtful):
            doubtful = sorted({*doubtful, *self._bare_traces(lines, times)})
        elif self._is_journal and any(mark in text for text in ["".join(lines)] for mark in JOURNAL_MARKS):
            doubtful = sorted({*doubtful, *bare_journal_traces(lines, times)})
        # Until the first record, and until the first time, there is nothing for a line to continue.
        opening = -1 if held else next((at for at, line in enumerate(lines) if line.strip()), -1)
        timed_from = (
            0 if self._last_time > NO_TIME else next((at for at, t in enumerate(times) if t > NO_TIME), len(lines))
        )
        following = [at for at in doubtful if at != opening and self._continues(at, lines, times, at >= timed_from)]
        if opening in doubtful[: opening + 1] and clock is not None:
            times[opening] = self._strays.read(lines[opening])
        self._last_line = lines[-1]
        if self._is_timed_outside:
            times = self._outer_clock.read([each.time for each in wrappers])
        elif self.is_undated and doubtful:
            times = [time if is_undated(time) else NO_TIME for time in times]

        batch = Batch(range(first, first + len(lines)), lines, times, containers if any(containers) else None)
        if following:
            batch = self._folded(batch, following, held)
        if batch.lines and (clock is not None or self._is_timed_outside):
            self._fill_times(batch.times, may_have_gaps=bool(doubtful) or self._is_timed_outside)
            batch.fraction = None if clock is None or self._is_timed_outside else clock.fraction
        if self.is_undated and self.is_among_dated:
            batch.times = [NO_TIME] * len(batch.times)
        if isinstance(self.layout, Services):
            names = batch.containers or [""] * len(batch.lines)
            batch.lines = [f"{name} | {line}" for name, line in zip(names, batch.lines, strict=True)]
            batch.fraction = None
        return batch

    def _continues(self, at: int, lines: list[str], times: list[float], after_a_time: bool) -> bool:
        """For a line with no time in the usual place. If it has one elsewhere, that goes into `times`."""
        line = lines[at]
        if continues(line, lines[at - 1] if at else self._last_line, lines[at + 1] if at + 1 < len(lines) else ""):
            return True
        if self.layout.clock is None:
            return False
        times[at] = self._strays.read(line)
        if times[at] != NO_TIME or self.layout.has_fields or self._unwrap or self.lines.ends_mid_line:
            return False
        return after_a_time and not line.startswith('{"') and not leading_level(line)

    def _bare_traces(self, lines: list[str], times: list[float]) -> list[int]:
        """Take the header off each line of a trace, and say which they were."""
        header = self.layout.header
        assert header is not None
        messages = ["", *(line[match.end() :] if (match := header.match(line)) else line for line in lines), ""]
        found = [at for at in range(1, len(lines)) if continues(messages[at + 1], messages[at], messages[at + 2])]
        for at in found:
            lines[at], times[at] = messages[at + 1], NO_TIME
        return found

    def _folded(self, batch: Batch, following: list[int], held: Batch | None) -> Batch:
        starts = [True] * len(batch.lines)
        traces: dict[int, list[str]] = {}
        for earlier, at in enumerate(following):
            line, index = batch.lines[at], at - earlier - 1
            starts[at] = False
            if not line.strip():
                continue
            if index >= 0:
                self._extend(traces.setdefault(index, []), line)
            elif held:
                self._extend(held.traces.setdefault(len(held.lines) - 1, []), line)
        containers = batch.containers and list(compress(batch.containers, starts))
        numbers, lines = list(compress(batch.numbers, starts)), list(compress(batch.lines, starts))
        return Batch(numbers, lines, list(compress(batch.times, starts)), containers, traces)

    def _extend(self, trace: list[str], line: str) -> None:
        if len(trace) >= _LONGEST_TRACE:
            del trace[_LONGEST_TRACE // 2]
            self._cut_traces += 1
        trace.append(line[:_LONGEST_TRACE_LINE])

    def _fill_times(self, times: list[float], *, may_have_gaps: bool) -> None:
        if may_have_gaps and sum(times) == NO_TIME:
            for at in _untimed(times):
                times[at] = times[at - 1] if at else self._last_time
                self.untimed += 1
        self._last_time = times[-1]


def _untimed(times: list[float]) -> Iterator[int]:
    """Their indexes. They are usually few, so this skips from one to the next."""
    at = -1
    with suppress(ValueError):
        while True:
            yield (at := times.index(NO_TIME, at + 1))


def _has_marks_outside(lines: list[str], headerless: list[int]) -> bool:
    """Whether some line of a stack trace has a header."""
    text, bare = "\n".join(lines), "\n".join(lines[at] for at in headerless)
    return any(text.count(mark) > bare.count(mark) for mark in TRACE_MARKS if mark[0] in text)


def in_time_order(logs: list[LogFile]) -> list[LogFile]:
    has_dates = any(log.first_time > NO_TIME and not log.is_undated for log in logs)
    for log in logs:
        log.is_among_dated = has_dates
    return sorted(logs, key=lambda log: log.first_time)


def notes_on(logs: Sequence[LogFile]) -> list[Note]:
    """Each under its file's name, unless it holds for them all."""
    return by_file(((log.source.name, log.notes) for log in logs), len(logs))


def zone_note(logs: Sequence[LogFile]) -> list[Note]:
    if not any(log.calendar.zoneless and not log.is_undated for log in logs):
        return []
    return [
        Note(
            Code.TIME_ASSUMED,
            f"{'Some times' if any(log.calendar.zoned for log in logs) else 'The times'} have no zone; UTC is assumed.",
        )
    ]
