"""Arrays and objects that are too large to hold. They read as lists and dicts do, a run of members at a time.

`isinstance` takes them for a list or a dict, and `type` doesn't: code that tests types uses `kind_of`.
"""

from bisect import bisect_right
from collections.abc import Iterator, KeysView, Sequence
from itertools import accumulate, chain
from typing import Any, Protocol

from tiny_context.model.limits import CALL_MEMORY

_TIMES_ITS_TEXT = 64
"""Values take up to 30 times the memory of their text, and a comparison holds two files."""


def most_text_to_hold() -> int:
    """The characters of JSON that may be held as values at once."""
    return CALL_MEMORY.bytes // _TIMES_ITS_TEXT


def weight_of(text: str) -> int:
    """About how many bytes some JSON takes, as text and as a tree of values."""
    return 3 * len(text) + 350 * (text.count("{") + text.count("[")) + 22 * text.count('"') + 40 * text.count(",")


class Run(Protocol):
    """Some consecutive members. One that is large itself is a run alone."""

    count: int
    length: int
    """In characters."""
    weight: int

    @property
    def is_large(self) -> bool: ...

    @property
    def line(self) -> int:
        """On which it starts."""

    def members(self) -> Any:
        """As a list or a dict."""

    def text(self) -> str | None:
        """As an array or an object, just as written. None unless that is strict JSON, and small."""

    def may_have(self, key: str) -> bool: ...


class Large:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.firsts = list(accumulate((run.count for run in runs), initial=0))
        """The index of each run's first member, and then the count."""
        self.length = sum(run.length for run in runs)
        self.weight = sum(run.weight for run in runs)

    def __len__(self) -> int:
        return self.firsts[-1]

    def __repr__(self) -> str:
        return "{…}" if isinstance(self, dict) else "[…]"

    def __eq__(self, other: object) -> bool:
        return kind_of(other) is kind_of(self) and len(other) == len(self) and whole(other) == whole(self)  # type: ignore[arg-type]

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = None  # type: ignore[assignment]


class LargeArray(Large, list[Any]):
    """Of a list's methods, it has only those below."""

    def __contains__(self, item: object) -> bool:
        return item in iter(self)

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(run.members() for run in self.runs)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(at := range(len(self))[index], range):
            return [self[each] for each in at]
        number = bisect_right(self.firsts, at) - 1
        return self.runs[number].members()[at - self.firsts[number]]


class LargeObject(Large, dict[str, Any]):
    """Of a dict's methods, it has only those below."""

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        self._last_used = runs[:1]
        # The standard library's encoder looks straight at the dict for whether it is empty, and only then asks.
        self[""] = NotImplemented

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(run.members() for run in self.runs)

    def __contains__(self, key: Any) -> bool:
        return self.get(key, NotImplemented) is not NotImplemented

    def keys(self) -> Any:
        return KeysView(self)

    def items(self) -> Any:
        return chain.from_iterable(run.members().items() for run in self.runs)

    def values(self) -> Any:
        return chain.from_iterable(run.members().values() for run in self.runs)

    def __getitem__(self, key: str) -> Any:
        if (member := self.get(key, NotImplemented)) is NotImplemented:
            raise KeyError(key)
        return member

    def get(self, key: str, default: Any = None) -> Any:
        for run in chain(self._last_used, self.runs):
            if run.may_have(key) and key in (members := run.members()):
                self._last_used = [run]
                return members[key]
        return default


PLAIN_KINDS: dict[type, type] = {LargeArray: list, LargeObject: dict}


def kind_of(value: Any) -> type:
    return PLAIN_KINDS.get(type(value), type(value))


def members_of(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each key or index with its value. A scalar has none."""
    return iter(value.items()) if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ())


def whole(value: Any) -> Any:
    """All in memory."""
    if type(value) is LargeObject:
        return {key: whole(member) for key, member in value.items()}
    return list(map(whole, value)) if type(value) is LargeArray else value
