"""Comparing two documents of values by key path, whatever their layout and the order of their keys."""

import json
import math
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, zip_longest
from typing import Any

from tiny_context.engines.diff.alignment import differences
from tiny_context.engines.diff.changes import ChangeKind, Clipper, Comparison, notes_of, tally
from tiny_context.engines.diff.rows.fields import MISSING, FieldChange
from tiny_context.engines.diff.scope import Scope
from tiny_context.engines.diff.value_scope import Streamed, within
from tiny_context.model.errors import ToolError
from tiny_context.model.large_values import members_of, most_text_to_hold
from tiny_context.model.values import KeyPath, pointer_to
from tiny_context.reply.exact_json import exact_json
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.source import Source
from tiny_context.views.key_paths import children, has_path, steps_of, written
from tiny_context.views.values import load_values

_CHANGES_KEPT = 50_000
"""Any later ones are found again when they are asked for."""


@dataclass
class ValueChange:
    path: KeyPath
    before: Any
    after: Any
    heading = ""

    @property
    def kind(self) -> ChangeKind:
        return "added" if self.before is MISSING else "removed" if self.after is MISSING else "changed"

    def preview(self, clipper: Clipper) -> str:
        shown = [exact_json(_shown(each)) for each in (self.before, self.after) if each is not MISSING]
        said = " → ".join(clipper.pair(*shown)) if len(shown) == 2 else clipper.text(shown[0], 2)
        return f"{self.kind} {written(self.path) or '(the whole value)'}: {said}"

    def to_data(self) -> dict[str, Any]:
        return {
            "type": self.kind,
            **FieldChange(pointer_to(self.path), _shown(self.before), _shown(self.after)).to_data(),
        }


def _shown(value: Any) -> Any:
    if not isinstance(value, Streamed):
        return value
    if value.large.length > most_text_to_hold():
        return f"({count(len(value.large), 'key' if value.is_object else 'item')}, too large to show)"
    return (
        {key: _shown(each) for key, each in value.members()}
        if value.is_object
        else [_shown(each) for _, each in value.members()]
    )


def whole_value(source: Source) -> Any:
    """Several documents in one file are a list."""
    documents = [each.value for each in load_values(source)]
    return documents[0] if len(documents) == 1 else documents


def compare_values(sources: tuple[Source, Source], values: list[Any], scope: Scope) -> Comparison:
    ignored, wanted = (_named(values, names) for names in (scope.ignore, scope.fields))
    old, new = (
        within(value, ignored[side], wanted[side] if scope.fields else None) for side, value in enumerate(values)
    )
    kinds: Counter[ChangeKind] = Counter()
    kept: list[ValueChange] = []
    for change in _changes(old, new, ()):
        kinds[change.kind] += 1
        if len(kept) < _CHANGES_KEPT:
            kept.append(change)
    total = kinds.total()

    def changes(skip: int) -> Iterator[ValueChange]:
        yield from kept[skip:]
        if total > len(kept):
            yield from islice(_changes(old, new, ()), max(skip, len(kept)), None)

    counts: dict[str, int] = {kind: kinds[kind] for kind in ("changed", "added", "removed")}
    return Comparison(
        mode="values",
        summary=f"{count(total, 'change')}: {tally(counts)}" if total else "identical: no changes in the values",
        counts=counts,
        total=total,
        changes=changes,
        identical=not total,
        raw_tokens=sum(each.estimated_tokens() for each in sources),
        preface=scope.lines,
        details=scope.given,
        notes=notes_of(sources[0].notes, sources[1].notes),
    )


def _named(values: list[Any], names: list[str]) -> list[list[list[str]]]:
    """The steps of each name, for each side. A name that neither has is more likely a slip than a wish."""
    found: list[list[list[str]]] = [[], []]
    for name in names:
        readings = [steps_of(name), ["*", *steps_of(name)]]
        own = [readings[: 1 + isinstance(value, list)] for value in values]
        if not any(has_path(value, steps) for value, each in zip(values, own, strict=True) for steps in each):
            keys = listing([str(key) for key in children(values[1])], 30)
            raise ToolError(
                f"Neither file has {name:.100}. Give a pointer such as /a/b, with * for any key. The top keys: {keys}."
            )
        found = [known + more for known, more in zip(found, own, strict=True)]
    return found


def _changes(old: Any, new: Any, path: KeyPath) -> Iterator[ValueChange]:
    kind = _kind(old) if _kind(old) is _kind(new) else None
    if kind is dict:
        are_small = type(old) is type(new) is dict
        for key in {**new, **old} if are_small else _differing_keys(old, new):
            yield from _changes(old.get(key, MISSING), new.get(key, MISSING), (*path, key))
    elif kind is list:
        for gap in differences(*(array("q", (_digest(item) for _, item in _members(side))) for side in (old, new))):
            for before, after in zip(gap.old, gap.new, strict=False):
                yield from _changes(old[before], new[after], (*path, after))
            yield from (ValueChange((*path, at), old[at], MISSING) for at in gap.old[len(gap.new) :])
            yield from (ValueChange((*path, at), MISSING, new[at]) for at in gap.new[len(gap.old) :])
    elif _exactly(old) != _exactly(new):
        yield ValueChange(path, old, new)


def _kind(value: Any) -> type:
    return (dict if value.is_object else list) if type(value) is Streamed else type(value)


def _members(value: Any) -> Iterator[tuple[Any, Any]]:
    return value.members() if type(value) is Streamed else members_of(value)


def _differing_keys(old: Any, new: Any) -> list[str]:
    """In the new order, and then the removed. Both are read in step, so only the keys that have moved are held."""
    olds: dict[str, int] = {}
    news: dict[str, tuple[int, int]] = {}
    differing = []
    for index, (before, after) in enumerate(zip_longest(_members(old), _members(new))):
        if before:
            olds[before[0]] = _digest(before[1])
        if after:
            news[after[0]] = index, _digest(after[1])
        for key, _ in filter(None, (before, after)):
            if key in olds and key in news:
                at, digest = news.pop(key)
                differing += [(at, key)] if olds.pop(key) != digest else []
    return [key for _, key in sorted(differing + [(at, key) for key, (at, _) in news.items()])] + list(olds)


def _exactly(value: Any) -> object:
    """Equal only for scalars that mean the same. Python takes `true` for 1, and no NaN for another."""
    if isinstance(value, bool | float):
        return (repr(value),)
    return int(value) if isinstance(value, Decimal) and value.adjusted() < 100 and value == int(value) else value


def _number(value: Decimal) -> object:
    """The encoder knows no decimals, and a bare string would equal a string of the same digits."""
    return exact if type(exact := _exactly(value)) is int else [math.nan, str(value)]


_canonical = json.JSONEncoder(check_circular=False, sort_keys=True, default=_number).encode


def _digest(value: Any) -> int:
    """Equal only for values that mean the same. A large one is like no other, and so is looked into."""
    return id(value.large) if type(value) is Streamed else hash(_canonical(value))
