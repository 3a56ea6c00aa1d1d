"""Gathering a file's lines into records: a first line, its time, and the lines that continue it."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import reduce
from itertools import filterfalse, pairwise
from operator import iadd
from typing import Any, NamedTuple

from tiny_context.logs.containers import Unwrapped, find_wrapper, service_of
from tiny_context.logs.flattening import FlatLayout, find_flattener
from tiny_context.logs.journal import JOURNAL_MARKS, bare_journal_traces
from tiny_context.logs.layouts import Layout, learn_layout, sample_of
from tiny_context.logs.levels import leading_level
from tiny_context.logs.lines import LONGEST_LINE, Lines
from tiny_context.logs.services import Services
from tiny_context.logs.stamps import ISO
from tiny_context.logs.times import DAY, NO_TIME, Calendar, Clock, StrayClocks, is_undated, untimed_in
from tiny_context.logs.traces import TRACE_MARKS, continues
from tiny_context.model.notes import Code, Note
from tiny_context.sources.colours import without_logged_colour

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
    written: Sequence[str] = ()
    """The file's own lines, from the first record's to the last, if the reader was asked for them."""

    clock: Clock | None = None
    """Finds the part of a second that a time in `times` may lack."""

    def exact_time(self, index: int) -> float:
        time = self.times[index]
        return time + self.clock.fraction(self.lines[index]) if self.clock and time.is_integer() else time

    def exact_times(self) -> list[float]:
        if self.clock is None:
            return self.times
        pairs = zip(self.times, self.clock.fractions(self.lines), strict=True)
        return [time + fraction if time.is_integer() else time for time, fraction in pairs]

    def whole(self, index: int) -> str:
        container = f"{self.containers[index]} | " if self.containers and self.containers[index] else ""
        return "\n".join([container + self.lines[index].removeprefix(container), *self.traces.get(index, ())])


@dataclass
class Counts:
    """What reading has met, for the notes."""

    lines: Lines = field(default_factory=Lines)
    untimed: int = 0
    """Records with no time of their own in a log that has times."""
    cut_traces: int = 0


class Trail(NamedTuple):
    """What a copy of a reader leaves for the reader itself to go on from."""

    counts: Counts
    calendar: Calendar
    last_time: float
    bearings: object


class Reader:
    """Of one file's text, in order. It holds no file, so it can be copied to another process, or stored."""

    def __init__(self, head: list[str], read_tail: Callable[[], list[str]], known: Calendar) -> None:
        self.calendar = known
        self.counts = Counts()
        self.written: list[str] | None = None
        """Set it to a list to have each batch say what was written."""
        self._held: Batch | None = None
        self._numbered = 0
        self._last_time = NO_TIME
        self._last_line = ""

        self._flattener = find_flattener(head)
        head = deepcopy(self._flattener).flatten(head, is_last=True) if self._flattener else head
        self._unwrap = None if self._flattener else find_wrapper([line for line in head[:100] if line])
        head, wrappers = self._unwrapped(head)
        self._outer_clock = Clock(ISO, "", self.calendar)
        self._is_timed_outside = any(each.time for each in wrappers)
        # Under a wrapper's time, the program's own only marks where a record starts.
        self._inner_calendar = Calendar(known.modified) if self._is_timed_outside else known
        self._strays = StrayClocks(self._inner_calendar)
        self.layout = self._learn_layout(head, wrappers, read_tail)
        self.first_time = NO_TIME
        if self._is_timed_outside:
            self.first_time = self._outer_clock.first_in([each.time for each in wrappers[:200]])
        elif self.layout.clock is not None:
            if not isinstance(self.layout, Services):
                self.layout.clock.settle(head, lambda: self._unwrapped(read_tail())[0])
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
        # What has been settled so far shows in the bearings.
        self._inner_calendar.rests_on_modified = False

    def _learn_layout(self, head: list[str], wrappers: list[Unwrapped], read_tail: Callable[[], list[str]]) -> Layout:
        known = self._inner_calendar
        if self._flattener:
            return FlatLayout(self._flattener.name, sample_of(head), known)
        containers = [each.container for each in wrappers]
        if any(containers):
            # Without --follow, one service's lines may all come before the next one's.
            last = [each.container for each in self._unwrapped(read_tail())[1]]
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
        lines, untimed, cut_traces = self.counts.lines, self.counts.untimed, self.counts.cut_traces
        notes = [*lines.notes, *(Note(Code.TIME_ASSUMED, text) for text in self.calendar.assumptions)]
        if lines.ends_mid_line:
            text = f"The last line ({lines.total}) has no line end, so it may be half-written."
            notes.append(Note(Code.MALFORMED, text, f"lines {lines.total}"))
        if cut_traces:
            text = f"Records of over {_LONGEST_TRACE:,} lines lost their middle: {cut_traces:,} lines."
            notes.append(Note(Code.LIMIT, text))
        if self.is_undated and self.is_among_dated:
            notes.append(Note(Code.NOT_READ, "Its times have no date, so beside dated files it counts as untimed."))
        elif untimed:
            notes.append(
                Note(Code.TIME_ASSUMED, f"Records with no time take that of the one above, if any: {untimed:,}.")
            )
        return notes

    @property
    def can_start_anywhere(self) -> bool:
        """Whether a copy can take up the file at any record. Directives and a running day need every line above."""
        return not (self._flattener or self.is_undated)

    @property
    def bearings(self) -> object:
        """All that it has concluded from earlier lines. A copy reads as it would only while they stay the same."""
        return [clock and clock.bearings for clock in self._clocks]

    @property
    def _clocks(self) -> list[Clock | None]:
        own = self.layout.clocks if isinstance(self.layout, Services) else [self.layout.clock]
        return [self._outer_clock, *own, *self._strays.clocks.values()]

    @property
    def footing(self) -> object:
        """Before any reading: what was settled by more than the file's first lines."""
        known = self.calendar
        return self.layout.name, self.bearings, self.is_among_dated, [*known.assumptions], known.open_orders

    def skip_ahead(self) -> None:
        """For a copy that is to read some later part, whose lines it then numbers from 1."""
        self.counts, self._numbered = Counts(), 0

    @property
    def trail(self) -> Trail:
        return Trail(self.counts, self.calendar, self._last_time, self.bearings)

    def follow(self, trail: Trail) -> None:
        """Go on as if it had read what the copy did."""
        self.counts.lines.extend(trail.counts.lines)
        self.counts.untimed += trail.counts.untimed
        self.counts.cut_traces += trail.counts.cut_traces
        self.calendar.zoned |= trail.calendar.zoned
        self.calendar.zoneless |= trail.calendar.zoneless
        self.calendar.assumptions |= trail.calendar.assumptions
        self._numbered, self._last_time = self.counts.lines.total, trail.last_time

    def redate(self, modified: float) -> bool:
        """For a file that has grown since. False if that could have changed how its earlier lines were read."""
        known = self._inner_calendar
        holds = not known.rests_on_modified or known.modified // DAY == modified // DAY
        known.modified = self.calendar.modified = modified
        return holds

    def read(self, text: str, *, ends_record: bool) -> list[Batch]:
        """Unless the text is known to end a record, its batch is held back until the next record begins."""
        lines = self.counts.lines.split(text)
        if self.written is not None:
            self.written += lines
        if self._flattener:
            lines = self._flattener.flatten(lines, is_last=ends_record)
        done = []
        if lines and (batch := self._gathered(self._numbered + 1, lines, self._held)).lines:
            done += self._released(batch.numbers[0] - 1)
            self._held = batch
        self._numbered += len(lines)
        self._forget_minutes()
        return done + self._released(self._numbered) if ends_record else done

    def _released(self, last_line: int) -> list[Batch]:
        batch, self._held = self._held, None
        if batch is None:
            return []
        batch.last_line = last_line
        if self.written is not None:
            before = self.counts.lines.total - len(self.written)
            batch.written = self.written[batch.numbers[0] - 1 - before : last_line - before]
            del self.written[: last_line - before]
        return [batch]

    def _forget_minutes(self) -> None:
        for clock in filter(None, self._clocks):
            clock.clear()

    def last_start(self, lines: list[str]) -> int | None:
        """Of lines from the midst of the file, the last that surely starts a record and needs no time from above."""
        if len(lines) < 4:
            return None
        _, times, _, following = self._sorted_out(lines, opens=False)
        self._forget_minutes()
        is_timed = self.layout.clock is not None or self._is_timed_outside
        # The first lines and the last were judged without their neighbours.
        starts = filterfalse(set(following).__contains__, range(len(lines) - 2, 1, -1))
        return next((at for at in starts if times[at] > NO_TIME or not is_timed), None)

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

    def _sorted_out(self, lines: list[str], *, opens: bool) -> tuple[list[str], list[float], list[str], list[int]]:
        """The lines unwrapped, their own times, their containers, and the indexes of those that continue a record."""
        lines, wrappers = self._unwrapped(lines)
        clock = self.layout.clock
        containers = [each.container for each in wrappers]
        if isinstance(self.layout, Services):
            times = self.layout.times(lines, containers)
        else:
            times = [NO_TIME] * len(lines) if clock is None else clock.read_roughly(lines)
        doubtful = list(untimed_in(times)) if sum(times) == NO_TIME else []
        if self._may_prefix_traces and _has_marks_outside(lines, doubtful):
            doubtful = sorted({*doubtful, *self._bare_traces(lines, times)})
        elif self._is_journal and any(mark in text for text in ["".join(lines)] for mark in JOURNAL_MARKS):
            doubtful = sorted({*doubtful, *bare_journal_traces(lines, times)})
        # Until the first record, and until the first time, there is nothing for a line to continue.
        opening = next((at for at, line in enumerate(lines) if line.strip()), -1) if opens else -1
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
        return lines, times, containers, following

    def _gathered(self, first: int, lines: list[str], held: Batch | None) -> Batch:
        lines, times, containers, following = self._sorted_out(lines, opens=held is None)
        clock = self.layout.clock
        batch = Batch(range(first, first + len(lines)), lines, times, containers if any(containers) else None)
        if following:
            batch = self._folded(batch, following, held)
        if batch.lines and (clock is not None or self._is_timed_outside):
            self._fill_times(batch.times)
            batch.clock = None if self._is_timed_outside else clock
        if self.is_undated and self.is_among_dated:
            batch.times = [NO_TIME] * len(batch.times)
        if isinstance(self.layout, Services):
            names = batch.containers or [""] * len(batch.lines)
            batch.lines = [f"{name} | {line}" for name, line in zip(names, batch.lines, strict=True)]
            batch.clock = None
        return batch

    def _continues(self, at: int, lines: list[str], times: list[float], after_a_time: bool) -> bool:
        """For a line with no time in the usual place. If it has one elsewhere, that goes into `times`."""
        line = lines[at]
        if continues(line, lines[at - 1] if at else self._last_line, lines[at + 1] if at + 1 < len(lines) else ""):
            return True
        if self.layout.clock is None:
            return False
        times[at] = self._strays.read(line)
        is_half_written = self.counts.lines.ends_mid_line and at == len(lines) - 1
        if times[at] != NO_TIME or self.layout.has_fields or self._unwrap or is_half_written:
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
        traces: dict[int, list[str]] = {}
        for earlier, at in enumerate(following):
            line, index = batch.lines[at], at - earlier - 1
            if not line.strip():
                continue
            if index >= 0:
                self._extend(traces.setdefault(index, []), line)
            elif held:
                self._extend(held.traces.setdefault(len(held.lines) - 1, []), line)
        edges = pairwise([-1, *following, len(batch.lines)])
        runs = [slice(after + 1, before) for after, before in edges if after + 1 < before]

        def starts(column: Sequence[Any]) -> list[Any]:
            return reduce(iadd, map(column.__getitem__, runs), [])

        containers = batch.containers and starts(batch.containers)
        return Batch(starts(batch.numbers), starts(batch.lines), starts(batch.times), containers, traces)

    def _extend(self, trace: list[str], line: str) -> None:
        if len(trace) >= _LONGEST_TRACE:
            del trace[_LONGEST_TRACE // 2]
            self.counts.cut_traces += 1
        trace.append(line[:_LONGEST_TRACE_LINE])

    def _fill_times(self, times: list[float]) -> None:
        if sum(times) == NO_TIME:
            for at in untimed_in(times):
                times[at] = times[at - 1] if at else self._last_time
                self.counts.untimed += 1
        self._last_time = times[-1]


def _has_marks_outside(lines: list[str], headerless: list[int]) -> bool:
    """Whether some line of a stack trace has a header."""
    text, bare = "\n".join(lines), "\n".join(lines[at] for at in headerless)
    return any(text.count(mark) > bare.count(mark) for mark in TRACE_MARKS if mark[0] in text)
