"""Counting the values that an extraction finds, in bounded memory."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tiny_context.model.limits import CALL_MEMORY
from tiny_context.model.locator import Locator

_PLACES_KEPT = 3
_SHARE_OF_MEMORY = 0.6
_BYTES_FOR_AN_ENTRY = 500


class Place(NamedTuple):
    path: str
    locator: Locator


@dataclass(slots=True)
class Match:
    value: str
    count: int = 0
    places: list[Place] = field(default_factory=list)
    """The first few, each once."""
    groups: tuple[str | None, ...] = ()
    """What a pattern's groups captured."""
    is_string: bool = False
    """For a result of jq: a string as it is, where any other value is JSON."""

    def to_data(self) -> dict[str, Any]:
        (path, locator), *others = self.places
        data = {"value": self.value, "count": self.count, "path": path, "locator": locator.to_data()}
        also = [{"path": path, "locator": locator.to_data()} for path, locator in others]
        return data | ({"also": also} if also else {}) | ({"groups": list(self.groups)} if self.groups else {})


class Tally:
    """Values in the order first met. Without `dedupe` only the `wanted` ones are held, and `spill` gets them all."""

    def __init__(self, *, dedupe: bool, wanted: range, spill: Callable[[Match], None] | None = None) -> None:
        self.dedupe = dedupe
        self.occurrences = 0
        self.overflowed = False
        """Whether there were more distinct values than could be held."""
        self.entries: dict[object, Match] = {}
        self._wanted = wanted
        self._spill = spill
        self._room = CALL_MEMORY.bytes * _SHARE_OF_MEMORY

    def add(
        self, value: str, place: Callable[[], Place], groups: tuple[str | None, ...] = (), *, is_string: bool = False
    ) -> None:
        """`place` is called only if it is needed."""
        self.occurrences += 1
        if not self.dedupe:
            is_wanted = self.occurrences - 1 in self._wanted
            if is_wanted or self._spill:
                single = Match(value, 1, [place()], groups, is_string)
                if is_wanted:
                    self.entries[self.occurrences] = single
                if self._spill:
                    self._spill(single)
            return
        key = (value,) if is_string else value
        match = self.entries.get(key)
        if match is None:
            if self._room < 0:
                self.overflowed = True
                return
            self._room -= _BYTES_FOR_AN_ENTRY + len(value)
            match = self.entries[key] = Match(value, 0, [], groups, is_string)
        match.count += 1
        if match.count <= _PLACES_KEPT and (where := place()) not in match.places:
            match.places.append(where)
            self._room -= _BYTES_FOR_AN_ENTRY // 2

    @property
    def total(self) -> int:
        return len(self.entries) if self.dedupe else self.occurrences
