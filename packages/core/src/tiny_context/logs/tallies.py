"""Running counts for each template, in memory that doesn't grow with the log."""

import math
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from tiny_context.logs.levels import severity_of
from tiny_context.logs.passes import Matched
from tiny_context.logs.records import Batch
from tiny_context.logs.summary import Sample, Trace
from tiny_context.logs.templates import Template
from tiny_context.logs.times import DAY, NO_TIME

_WIDTHS = (1, 5, 10, 30, 60, 300, 600, 1_800, 3_600, 21_600, *(DAY << doubling for doubling in range(24)))
"""Of a time bucket, in seconds. Each divides the next, so buckets can be joined."""
_MOST_BUCKETS = 3_000
_MOST_CELLS = 400_000
_SAMPLES = 400
_PROBLEM_SAMPLES = 1_000
_ALL_SAMPLES = 30_000
_SAMPLE_CHARACTERS = 2_000
_MOST_ROOTS = 20
_GOLDEN = (math.sqrt(5) - 1) / 2

Drawn = tuple[float, int, int, float, str]
"""A record's lot, file, line, time and text. It is in the sample while its lot is below its template's chance."""


class Tally:
    def __init__(self, sample: Drawn) -> None:
        self.earliest = sample
        self.count = 0
        self.first = math.inf
        self.last = NO_TIME
        self.buckets: dict[int, int] = {}
        self.drawn: list[Drawn] = []
        """Each record has the same chance of being among them."""
        self.chance = 1.0
        self.traces: dict[str, Trace] = {}

    def set_times(self, batch: Batch, indexes: list[int], bucket_seconds: int) -> None:
        times = list(map(batch.times.__getitem__, indexes))
        if not (ordered := _in_order(times)):
            return
        self.buckets = _bucketed(ordered, bucket_seconds)
        # Only the records of the first and the last second are worth reading to a fraction.
        opening, closing = bisect_left(ordered, ordered[0] // 1 + 1), bisect_left(ordered, ordered[-1] // 1)
        if ordered != times:
            indexes = sorted(indexes, key=batch.times.__getitem__)[-len(ordered) :]
        self.first = min(map(batch.exact_time, indexes[:opening]))
        self.last = max(map(batch.exact_time, indexes[closing:]))

    def add_trace(self, kind: str, trace: Trace) -> None:
        if kind not in self.traces and len(self.traces) >= _MOST_ROOTS:
            kind, trace = "", trace._replace(root="other exceptions")
        known = self.traces.get(kind)
        self.traces[kind] = known._replace(records=known.records + trace.records) if known else trace

    def place(self, file: int, lines_before: int) -> None:
        self.earliest, *self.drawn = [
            (lot, file, line + lines_before, time, text) for lot, _, line, time, text in (self.earliest, *self.drawn)
        ]
        self.traces = {
            kind: Trace(root, records, file, line + lines_before, last_line + lines_before)
            for kind, (root, records, _, line, last_line) in self.traces.items()
        }

    def absorb(self, other: "Tally") -> None:
        self.earliest = min(self.earliest, other.earliest, key=lambda each: each[1:3])
        self.count += other.count
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        shared = {
            bucket: self.buckets[bucket] + other.buckets[bucket]
            for bucket in other.buckets.keys() & self.buckets.keys()
        }
        self.buckets |= other.buckets
        self.buckets |= shared
        self.thin(other.chance)
        other.thin(self.chance)
        self.drawn += other.drawn
        for kind, trace in other.traces.items():
            self.add_trace(kind, trace)

    def thin(self, chance: float) -> None:
        if chance < self.chance:
            self.drawn, self.chance = [each for each in self.drawn if each[0] < chance], chance

    def widen_buckets(self, factor: int) -> None:
        narrow, wide = self.buckets, defaultdict[int, int](int)
        for bucket, records in narrow.items():
            wide[bucket // factor] += records
        self.buckets = dict(wide)


class Bounds(NamedTuple):
    """How coarse the running counts already are. They only get coarser, so stale bounds change no result."""

    bucket_seconds: int
    allowance: float
    chances: dict[int, float]
    """By a template's number."""


class Tallies:
    def __init__(self, bucket_seconds: int = 1, allowance: float = 1.0) -> None:
        self.by_template: dict[Template, Tally] = {}
        self.bucket_seconds = bucket_seconds
        self._occupied: set[int] = set()
        self._allowance = allowance

    def bounds(self, by_number: Mapping[int, Template]) -> Bounds:
        tallies = ((number, self.by_template.get(template)) for number, template in by_number.items())
        chances = {number: tally.chance for number, tally in tallies if tally and tally.chance < 1}
        return Bounds(self.bucket_seconds, self._allowance, chances)

    @classmethod
    def of(cls, matched: Matched, kept: Sequence[int], bounds: Bounds) -> "Tallies":
        """Of one batch, with no regard to its file."""
        (batch, templates, roots), tallies = matched, cls(bounds.bucket_seconds, bounds.allowance)
        times = _in_order(batch.times)
        tallies._occupied = set(_bucketed(times, tallies.bucket_seconds))
        tallies._fit_buckets()
        for template, indexes in _grouped(templates, kept).items():
            tally = tallies.by_template[template] = Tally(*_drawn(batch, [(0, indexes[0])]))
            tally.count = len(indexes)
            tally.set_times(batch, indexes, tallies.bucket_seconds)
            tally.chance = min(tallies._chance_for(template, tally), bounds.chances.get(template.number, 1))
            tally.drawn = _drawn(batch, _lots(indexes, tally.chance, seed=tally.earliest[-1]))
        for at in sorted(roots.keys() & kept if roots and len(kept) < len(templates) else roots):
            last_line = batch.numbers[at + 1] - 1 if at + 1 < len(batch.numbers) else batch.last_line
            trace = Trace(str(roots[at]), 1, 0, batch.numbers[at], last_line)
            tallies.by_template[templates[at].current].add_trace(roots[at].kind, trace)
        return tallies

    def absorb(self, part: "Tallies", file: int, lines_before: int, own: Callable[[Template], Template]) -> None:
        self._widen_buckets(max(self.bucket_seconds, part.bucket_seconds))
        part._widen_buckets(self.bucket_seconds)
        self._occupied |= part._occupied
        for template, tally in part.by_template.items():
            tally.place(file, lines_before)
            self._add(own(template), tally)
        self._fit_buckets()
        self._hold_memory()

    def follow_merges(self) -> None:
        for template in [each for each in self.by_template if each.current is not each]:
            self._add(template.current, self.by_template.pop(template))

    def _add(self, template: Template, tally: Tally) -> None:
        if (into := self.by_template.setdefault(template, tally)) is not tally:
            into.absorb(tally)
        into.thin(self._chance_for(template, into))

    def _chance_for(self, template: Template, tally: Tally) -> float:
        wanted = _PROBLEM_SAMPLES if not template.level or severity_of(template.level) else _SAMPLES
        return 2.0 ** min(math.floor(math.log2(wanted * self._allowance / tally.count)), 0)

    def _fit_buckets(self) -> None:
        while len(self._occupied) > _MOST_BUCKETS:
            self._widen_buckets()

    def _widen_buckets(self, wider: int | None = None) -> None:
        wider = wider or _WIDTHS[_WIDTHS.index(self.bucket_seconds) + 1]
        factor, self.bucket_seconds = wider // self.bucket_seconds, wider
        if factor > 1:
            self._occupied = {bucket // factor for bucket in self._occupied}
            for tally in self.by_template.values():
                tally.widen_buckets(factor)

    def _hold_memory(self) -> None:
        tallies = self.by_template.values()
        while sum(len(tally.buckets) for tally in tallies) > _MOST_CELLS:
            self._widen_buckets()
        while sum(len(tally.drawn) for tally in tallies) > _ALL_SAMPLES:
            self._allowance /= 2
            for template, tally in self.by_template.items():
                tally.thin(self._chance_for(template, tally))


def as_sample(drawn: Drawn) -> Sample:
    _, file, line, time, text = drawn
    return Sample(file, line, None if time == NO_TIME else time, text)


def _grouped(templates: list[Template], kept: Sequence[int]) -> dict[Template, list[int]]:
    groups: dict[Template, list[int]] = defaultdict(list)
    for at in kept:
        groups[templates[at]].append(at)
    for merged in [template for template in groups if template.current is not template]:
        groups[merged.current] += groups.pop(merged)
        groups[merged.current].sort()
    return groups


def _lots(indexes: list[int], chance: float, seed: str) -> list[tuple[float, int]]:
    """The records whose lots are below a chance. A lower chance gives the first of the same.

    From a random start, they are a golden section apart, which keeps time with no rhythm of the log's.
    """
    size, chaos = len(indexes), zlib.crc32(seed.encode("utf-8", "replace"))
    stride, start, part = max(round(size * _GOLDEN), 1), chaos % size, (chaos >> 16) / 0x10000
    while math.gcd(stride, size) > 1:
        stride += 1
    turns = range(math.ceil(size * chance - part))
    return [((turn + part) / size, indexes[(start + turn * stride) % size]) for turn in turns]


def _drawn(batch: Batch, lots: Iterable[tuple[float, int]]) -> list[Drawn]:
    numbers, times, lines = batch.numbers, batch.times, batch.lines
    # A JSON line that is cut can't be parsed again.
    plain, json = _SAMPLE_CHARACTERS, 5 * _SAMPLE_CHARACTERS
    return [(lot, 0, numbers[at], times[at], lines[at][: json if lines[at][:1] == "{" else plain]) for lot, at in lots]


def _in_order(times: Iterable[float]) -> list[float]:
    ordered = sorted(times)
    return ordered[bisect_right(ordered, NO_TIME) :] if ordered[0] == NO_TIME else ordered


def _bucketed(times: list[float], width: int) -> dict[int, int]:
    counts, start, size = {}, 0, len(times)
    while start < size:
        bucket = int(times[start]) // width
        end = bisect_left(times, (bucket + 1) * width, start + 1)
        counts[bucket] = end - start
        start = end
    return counts
