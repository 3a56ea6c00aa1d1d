"""Narrowing a document of values to the key paths that are to be compared."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from tiny_context.engines.diff.rows.fields import MISSING
from tiny_context.model.large_values import Large, members_of
from tiny_context.views.key_paths import first_steps, has_path

_Paths = list[list[str]]


def within(value: Any, ignored: _Paths, wanted: _Paths | None) -> Any:
    """A copy with only what is to be compared, or for a large value a `Streamed`. With None, all of it is wanted."""
    wanted = None if wanted is None or [] in wanted else wanted
    if isinstance(value, Large):
        return Streamed(value, ignored, wanted)
    if (not ignored and wanted is None) or not isinstance(value, dict | list):
        return value
    narrowing = _Narrowing(value, ignored, wanted)
    if wanted is None and None not in narrowing.ignored:
        kept = value.copy()
        for key in narrowing.ignored:
            kept[key] = narrowing.of(key, value[key])
            if kept[key] is MISSING:
                del kept[key]
        return kept
    members = narrowing.members()
    return dict(members) if isinstance(value, dict) else [member for _, member in members]


class _Narrowing:
    """Of one array or object."""

    def __init__(self, value: Any, ignored: _Paths, wanted: _Paths | None) -> None:
        self._value, self._left_out = value, MISSING if isinstance(value, dict) else None
        """An item of an array becomes null, so that the others keep their places."""
        self.ignored = self._by_key(ignored)
        self._wanted = None if wanted is None else self._by_key(wanted)

    def _by_key(self, paths: _Paths) -> dict[Any, _Paths]:
        found = defaultdict(list)
        for steps in filter(None, paths):
            for key, rest in first_steps(self._value, steps):
                found[key].append(rest)
        return found

    def of(self, key: str | int, member: Any) -> Any:
        ignored, wanted = self.ignored.get(key, []) + self.ignored.get(None, []), None
        if self._wanted is not None:
            wanted = [rest for rest in self._wanted.get(key, []) + self._wanted.get(None, []) if has_path(member, rest)]
        return self._left_out if [] in ignored or wanted == [] else within(member, ignored, wanted)

    def members(self) -> Iterator[tuple[Any, Any]]:
        narrowed = ((key, self.of(key, member)) for key, member in members_of(self._value))
        return (each for each in narrowed if each[1] is not MISSING)


class Streamed(_Narrowing):
    """A large array or object, whose members are narrowed as they are read."""

    def __init__(self, large: Large, ignored: _Paths, wanted: _Paths | None) -> None:
        super().__init__(large, ignored, wanted)
        self.large, self.is_object = large, isinstance(large, dict)

    def __getitem__(self, key: str | int) -> Any:
        return self.of(key, self._value[key])

    def get(self, key: str, default: Any) -> Any:
        return self[key] if key in self._value else default
