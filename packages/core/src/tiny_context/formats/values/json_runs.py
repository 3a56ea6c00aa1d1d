"""The runs of members into which a large JSON document is cut, and finding a value's place among them."""

import json
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, pairwise
from typing import IO, Any

from tiny_context.formats.values.json_parser import JsonParser
from tiny_context.model.context import report_progress
from tiny_context.model.large_values import Large
from tiny_context.model.values import KeyPath, Position, Spot
from tiny_context.sources.source import Source

_RECENT_RUNS = 4
_HASHES_AT_ONCE = 200_000
_decode = json.JSONDecoder(parse_float=Decimal).decode


class Shelf:
    """Keeps the text of runs in a scratch file, and the few that were used last as values."""

    def __init__(self, source: Source, file: IO[bytes]) -> None:
        self.source, self._file, self._size = source, file, 0
        self._recent: dict[object, Any] = {}

    def put(self, text: str) -> range:
        self._file.seek(start := self._size)
        self._size += self._file.write(text.encode("utf-8", "surrogatepass"))
        return range(start, self._size)

    def get(self, place: range) -> str:
        report_progress(place.start, self._size, f"Reading {self.source.name}")
        self._file.seek(place.start)
        return self._file.read(len(place)).decode("utf-8", "surrogatepass")

    def recent(self, make: Callable[[], Any]) -> Any:
        """The result of a run's method."""
        found = self._recent[make] = self._recent.pop(make) if make in self._recent else make()
        if len(self._recent) > _RECENT_RUNS:
            del self._recent[next(iter(self._recent))]
        return found


@dataclass(eq=False, kw_only=True)
class _AnyRun:
    start: Position
    count: int
    length: int
    weight: int
    hashes: "array[int]"
    """Of its keys, sorted."""
    repeats: dict[str, "JsonRun | None"] = field(default_factory=dict)
    """For a key that the object has several times: the run with its last value, or None after its first use."""

    @property
    def line(self) -> int:
        return self.start.line

    def may_have(self, key: str) -> bool:
        at = bisect_left(self.hashes, wanted := hash(key))
        return at < len(self.hashes) and self.hashes[at] == wanted

    def written(self) -> Any:
        raise NotImplementedError

    def members(self) -> Any:
        members = self.written()
        if not self.repeats:
            return members
        lasts = ((key, self.repeats.get(key, self)) for key in members)
        return {key: members[key] if last is self else last.written()[key] for key, last in lasts if last}


@dataclass(eq=False, kw_only=True)
class TextRun(_AnyRun):
    shelf: Shelf
    place: range
    is_strict: bool
    is_large = False

    def text(self) -> str | None:
        return self.shelf.get(self.place) if self.is_strict and not self.repeats else None

    def written(self) -> Any:
        return self.shelf.recent(self._parsed)

    def _parsed(self) -> Any:
        with suppress(ValueError, ArithmeticError):
            return _decode(self.shelf.get(self.place))
        return next(self._parser().parse(lambda _: None)).value

    def _parser(self) -> JsonParser:
        """The text has gained a bracket at either end."""
        line, column = self.start
        return JsonParser(self.shelf.source, self.shelf.get(self.place), line=line, column=column - 1)

    def keys(self) -> Iterator[tuple[str, Position]]:
        return self._parser().keys()

    def locate(self, path: KeyPath) -> Spot:
        spot: Spot = self.shelf.recent(self._parser).locate(path)
        return spot


@dataclass(eq=False, kw_only=True)
class LargeMember(_AnyRun):
    key: str | None
    """None in an array."""
    value: Large
    spot: Spot

    @property
    def is_large(self) -> bool:
        return not self.repeats

    def text(self) -> None:
        return None

    def written(self) -> Any:
        return [self.value] if self.key is None else {self.key: self.value}

    def keys(self) -> Iterator[tuple[str, Position]]:
        yield self.key or "", self.start

    def locate(self, path: KeyPath) -> Spot:
        return locate(self.value, self.spot, path[1:])


JsonRun = TextRun | LargeMember


def locate(value: Any, spot: Spot, path: KeyPath) -> Spot:
    """In a large value that lies at a spot."""
    step = path[0] if path else None
    if isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value):
        number = bisect_right(value.firsts, step) - 1  # type: ignore[attr-defined]
        return _runs(value)[number].locate((step - value.firsts[number], *path[1:]))  # type: ignore[attr-defined]
    if isinstance(value, dict) and isinstance(step, str):
        for run in reversed(_runs(value)):
            if run.may_have(step) and step in run.written():
                return run.locate(path)
    return spot


def _runs(value: Any) -> list[JsonRun]:
    runs: list[JsonRun] = value.runs
    return runs


def settle_repeats(runs: list[JsonRun]) -> Iterator[tuple[str, Position, Position]]:
    """Each later use of a key, with where it is and where the first was. As in a dict, the last value stands there."""
    repeated = set(_repeated_hashes([run.hashes for run in runs]))
    firsts: dict[str, tuple[JsonRun, Position]] = {}
    for run in runs if repeated else ():
        for key, position in run.keys() if not repeated.isdisjoint(run.hashes) else ():
            if hash(key) not in repeated:
                continue
            first, first_position = firsts.setdefault(key, (run, position))
            if position != first_position:
                run.count -= 1
                run.repeats[key], first.repeats[key] = None, run
                yield key, position, first_position


def _repeated_hashes(lots: list["array[int]"]) -> Iterator[int]:
    """A range of hashes at a time, since a set of them all might not fit in memory."""
    ranges = sum(map(len, lots)) // _HASHES_AT_ONCE + 1
    for low, high in pairwise((at << 64) // ranges - (1 << 63) for at in range(ranges + 1)):
        found = list(chain.from_iterable(lot[bisect_left(lot, low) : bisect_left(lot, high)] for lot in lots))
        if len(set(found)) < len(found):
            yield from (each for each, times in Counter(found).items() if times > 1)
