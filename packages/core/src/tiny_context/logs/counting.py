"""Counting some logs' records for as long as the call has time, from where an earlier call stopped."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext
from functools import partial
from typing import NamedTuple

from tiny_context.logs.checkpoints import Checkpoint
from tiny_context.logs.files import LogFile
from tiny_context.logs.filters import Filter, is_regex
from tiny_context.logs.passes import Matched, Pass, Place, Work
from tiny_context.logs.records import Reader
from tiny_context.logs.tallies import Bounds, Tallies
from tiny_context.logs.templates import Template
from tiny_context.model.context import active_call, deadline, is_out_of_time
from tiny_context.model.limits import CALL_TIME
from tiny_context.model.notes import Code, Note

_RUNAWAY = "The focus regex ran too long. Remove nested repeats such as (a+)+, or use a keyword."


class Count(NamedTuple):
    ids: dict[Template, int]
    tallies: list[Tallies]
    """For each filter."""
    unread_bytes: int
    notes: list[Note]


class _Counting:
    seconds_a_megabyte = 0.012

    def __init__(self, filters: Sequence[Filter]) -> None:
        self._filters = filters
        self.tallies = [Tallies() for _ in filters]

    @property
    def work(self) -> Work:
        return partial(_tally, self._filters)

    def brief(self, place: Place, originals: Mapping[int, Template]) -> list[Bounds]:
        return [each.bounds(originals) for each in self.tallies]

    def take(
        self, done: list[list[Tallies]], place: Place, lines_before: int, own: Callable[[Template], Template]
    ) -> None:
        for tallies, parts in zip(self.tallies, done, strict=True):
            tallies.follow_merges()
            for part in parts:
                tallies.absorb(part, place.file, lines_before, own)


def _tally(filters: Sequence[Filter], _: Reader, matched: list[Matched], briefs: list[Bounds]) -> list[list[Tallies]]:
    return [
        [Tallies.of(each, kept, bounds) for each in matched if (kept := wanted.kept(each.batch))]
        for wanted, bounds in zip(filters, briefs, strict=True)
    ]


def count_records(logs: Sequence[LogFile], filters: Sequence[Filter], date_order: str | None) -> Count:
    """Every record is mined, wanted or not, so that a template is the same under any filter and in the log's table."""
    began = time.monotonic()
    checkpoint = Checkpoint[tuple[Pass, _Counting]](logs, __name__, (filters, date_order))
    (reading, job), places = checkpoint.resume((Pass(), _Counting(filters)))
    # Checking what was read before must not use up each call's time, as it could in a big packed file.
    resumed = time.monotonic()
    has_regex = any(each.focus and is_regex(each.focus) for each in filters)

    def must_stop() -> bool:
        now = time.monotonic()
        if checkpoint.can_be_kept:
            return is_out_of_time() and now - resumed > resumed - began
        return now - active_call().started > CALL_TIME.value / 2

    last: Place | None = None
    with closing(reading.run(logs, places, job)) as steps:
        while True:
            with deadline(_RUNAWAY) if has_regex else nullcontext():
                place = next(steps, None)
            if place is None:
                return Count(reading.miner.ids(), job.tallies, 0, [])
            if place.chunk.is_last and place.file == len(logs) - 1:
                checkpoint.keep((reading, job), place)
            elif last and must_stop():
                break
            last = place
    unread = sum(log.source.likely_size for log in logs[last.file :]) - last.chunk.end
    if checkpoint.keep((reading, job), place):
        text = "Time ran out before the end of the log. Repeat the call to go on from there."
    else:
        text = f"Time ran out. With no usable cache, each call starts afresh, and has at most half of {CALL_TIME}."
    return Count(reading.miner.ids(), job.tallies, max(unread, len(place.chunk.text)), [Note(Code.NOT_YET_READ, text)])
