"""One pass over some logs, spread over the cores, that can stop after any chunk and go on in a later call.

A chunk is read in the main process, which learns from it. The reader, the matcher and the miner are then frozen, and
each later chunk is read by a fresh copy of them, whose findings are taken in in order. When the copies have had to
learn too much, or one finds that the year or the services have changed, the main process reads a chunk again. All of
this follows from the text alone, so the outcome is the same in any number of processes and over any number of calls.
"""

import pickle
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple, Protocol

from tiny_context.logs.copies import restored
from tiny_context.logs.files import Chunk, LogFile
from tiny_context.logs.matching import Matcher
from tiny_context.logs.records import Batch, Reader, Trail
from tiny_context.logs.templates import Miner, Template
from tiny_context.logs.traces import Root
from tiny_context.model.spreading import spread

_MINED_BEFORE_LEARNING = 3_000


class Matched(NamedTuple):
    batch: Batch
    templates: list[Template]
    """Of each record. Take `current` of one before use."""
    roots: dict[int, Root]


class Place(NamedTuple):
    number: int
    """Among the chunks of all the files."""
    file: int
    chunk: Chunk


Work = Callable[[Reader, list[Matched], Any], Any]


class Job(Protocol):
    seconds_a_megabyte: float

    @property
    def work(self) -> Work:
        """What any process does with a chunk's records, given its brief. It must pickle."""

    def brief(self, place: Place, originals: Mapping[int, Template]) -> Any:
        """It is asked for some way ahead. `originals` are the templates here, by the numbers that their copies have."""

    def take(self, done: Any, place: Place, lines_before: int, own: Callable[[Template], Template]) -> None:
        """Add `lines_before` to each line number. `own` gives the template here for a current one of the work's."""


class _Outcome(NamedTuple):
    done: Any
    trail: Trail
    templates: dict[Template, list[int]]
    """Those of its records, by first appearance, each with the numbers of the frozen ones that it is made of."""
    mined: int


def places_in(logs: Sequence[LogFile]) -> Iterator[Place]:
    chunks = ((file, chunk) for file, log in enumerate(logs) for chunk in log.chunks())
    return (Place(number, *each) for number, each in enumerate(chunks))


class Pass:
    def __init__(self, *, matches: bool = True) -> None:
        self.miner = Miner()
        self._matches = matches
        self._file = -1
        self._matcher: Matcher | None = None
        self._frozen = b""
        self._originals: dict[int, Template] = {}
        self._mined = 0
        self._patience = _MINED_BEFORE_LEARNING

    def run(self, logs: Sequence[LogFile], places: Iterator[Place], job: Job) -> Generator[Place, None, None]:
        """Yields each place before anything rests on it. The pass, the job and the readers may be stored then."""
        waiting: deque[Place] = deque()

        def ahead() -> Iterator[Place]:
            yield from list(waiting)
            for place in places:
                waiting.append(place)
                yield place

        while first := next(ahead(), None):
            log = logs[first.file]
            if not (self._frozen and _stands_alone(first)):
                yield waiting.popleft()
                self._read_here(log.reader, first, job)
                continue
            items = ((each.chunk.text, job.brief(each, self._originals)) for each in takewhile(_stands_alone, ahead()))
            megabytes = (log.source.likely_size - first.chunk.end) / 1e6
            outcomes = spread(
                partial(_copying, self._frozen, job.work), items, expected_seconds=megabytes * job.seconds_a_megabyte
            )
            with closing(outcomes):  # type: ignore[type-var]
                for outcome in outcomes:
                    yield (place := waiting.popleft())
                    if outcome.trail.bearings != log.reader.bearings:
                        self._read_here(log.reader, place, job)
                        break
                    self._take(outcome, log.reader, place, job)
                    if not self._frozen:
                        break

    def _read_here(self, reader: Reader, place: Place, job: Job) -> None:
        if place.file != self._file and self._matches:
            self._file, self._matcher = place.file, Matcher(reader.layout, self.miner)
        matched = _matched(reader.read(place.chunk.text, ends_record=place.chunk.ends_record), self._matcher)
        job.take(job.work(reader, matched, job.brief(place, {})), place, 0, lambda template: template)
        self._frozen, self._originals, self._mined = b"", {}, 0
        if place.chunk.ends_record and not place.chunk.is_last:
            if self._matcher:
                self._matcher.add_sieve()
            self._originals = {template.number: template for template in self.miner.ids()}
            self._frozen = pickle.dumps((reader, self._matcher, self._originals))

    def _take(self, outcome: _Outcome, reader: Reader, place: Place, job: Job) -> None:
        own = {
            copy: self.miner.adopt(copy, [self._originals[number] for number in numbers])
            for copy, numbers in outcome.templates.items()
        }
        self.miner.merge()
        job.take(outcome.done, place, reader.counts.lines.total, lambda copy: own[copy].current)
        reader.follow(outcome.trail)
        self._mined += outcome.mined
        if self._mined > self._patience:
            self._frozen, self._patience = b"", 2 * self._patience


def _stands_alone(place: Place) -> bool:
    return place.chunk.follows_record and place.chunk.ends_record


def _matched(batches: list[Batch], matcher: Matcher | None) -> list[Matched]:
    return [Matched(batch, *(matcher.match(batch) if matcher else ([], {}))) for batch in batches]


def _copying(frozen: bytes, work: Work) -> Callable[[tuple[str, Any]], _Outcome]:
    def read(item: tuple[str, Any]) -> _Outcome:
        reader, matcher, copies = restored(frozen)
        mined_before = matcher.mined if matcher else 0
        reader.skip_ahead()
        matched = _matched(reader.read(item[0], ends_record=True), matcher)
        made_of = defaultdict(list)
        for number, copy in copies.items():
            made_of[copy.current].append(number)
        used = {template.current for each in matched for template in set(each.templates)}
        templates = {template: made_of[template] for template in sorted(used, key=lambda each: each.born)}
        mined = matcher.mined - mined_before if matcher else 0
        return _Outcome(work(reader, matched, item[1]), reader.trail, templates, mined)

    return read
