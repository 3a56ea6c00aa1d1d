"""Comparing two documents of values by key path, whatever their layout and the order of their keys."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from tiny_context.engines.diff.alignment import differences
from tiny_context.engines.diff.changes import ChangeKind, Clipper, Comparison, notes_of, tally
from tiny_context.engines.diff.rows.fields import MISSING, FieldChange
from tiny_context.engines.diff.scope import Scope
from tiny_context.model.errors import ToolError
from tiny_context.model.values import KeyPath, pointer_to
from tiny_context.reply.exact_json import exact_json
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.source import Source
from tiny_context.views.key_paths import children, paths_named, steps_of, written
from tiny_context.views.values import load_values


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
        shown = [exact_json(each) for each in (self.before, self.after) if each is not MISSING]
        said = " → ".join(clipper.pair(*shown)) if len(shown) == 2 else clipper.text(shown[0], 2)
        return f"{self.kind} {written(self.path) or '(the whole value)'}: {said}"

    def to_data(self) -> dict[str, Any]:
        return {"type": self.kind, **FieldChange(pointer_to(self.path), self.before, self.after).to_data()}


def whole_value(source: Source) -> Any:
    """Several documents in one file are a list."""
    documents = [each.value for each in load_values(source)]
    return documents[0] if len(documents) == 1 else documents


def compare_values(sources: tuple[Source, Source], values: list[Any], scope: Scope) -> Comparison:
    ignored, wanted = (_named(values, names) for names in (scope.ignore, scope.fields))
    old, new = (
        _within(value, (), ignored[side], wanted[side] if scope.fields else None) for side, value in enumerate(values)
    )
    changes = list(_changes(old, new, ()))
    kinds = Counter(change.kind for change in changes)
    counts: dict[str, int] = {kind: kinds[kind] for kind in ("changed", "added", "removed")}
    return Comparison(
        mode="values",
        summary=f"{count(len(changes), 'change')}: {tally(counts)}"
        if changes
        else "identical: no changes in the values",
        counts=counts,
        total=len(changes),
        changes=lambda skip: iter(changes[skip:]),
        identical=not changes,
        raw_tokens=sum(each.estimated_tokens() for each in sources),
        preface=scope.lines,
        details=scope.given,
        notes=notes_of(sources[0].notes, sources[1].notes),
    )


def _named(values: list[Any], names: list[str]) -> list[set[KeyPath]]:
    """For each side. A name that neither has is more likely a slip than a wish."""
    found: list[set[KeyPath]] = [set(), set()]
    for name in names:
        readings = [steps_of(name), ["*", *steps_of(name)]]
        paths = [
            {path for steps in readings[: 1 + isinstance(value, list)] for path in paths_named(value, steps)}
            for value in values
        ]
        if not any(paths):
            keys = listing([str(key) for key in children(values[1])], 30)
            raise ToolError(
                f"Neither file has {name:.100}. Give a pointer such as /a/b, with * for any key. The top keys: {keys}."
            )
        found = [own | more for own, more in zip(found, paths, strict=True)]
    return found


def _within(value: Any, path: KeyPath, ignored: set[KeyPath], wanted: set[KeyPath] | None) -> Any:
    """A copy with only what is to be compared."""
    wanted = None if wanted is None or path in wanted else {each for each in wanted if each[: len(path)] == path}
    ignored = {each for each in ignored if each[: len(path)] == path}
    if (not ignored and wanted is None) or not isinstance(value, dict | list):
        return value
    inner: Any = value
    by_step: dict[object, tuple[set[KeyPath], set[KeyPath]]] = {key: (set(), set()) for key in children(value)}
    for side, paths in enumerate((ignored, wanted or ())):
        for each in filter(lambda each: len(each) > len(path), paths):
            by_step[each[len(path)]][side].add(each)
    kept = {
        key: _within(inner[key], (*path, key), by_step[key][0], None if wanted is None else by_step[key][1])
        for key in children(value)
        if (*path, key) not in ignored and (wanted is None or by_step[key][1])
    }
    return kept if isinstance(value, dict) else [kept.get(index) for index in range(len(value))]


def _changes(old: Any, new: Any, path: KeyPath) -> Iterator[ValueChange]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**new, **old}:
            yield from _changes(old.get(key, MISSING), new.get(key, MISSING), (*path, key))
    elif isinstance(old, list) and isinstance(new, list):
        for gap in differences(*([hash(repr(_exactly(item))) for item in side] for side in (old, new))):
            for before, after in zip(gap.old, gap.new, strict=False):
                yield from _changes(old[before], new[after], (*path, after))
            yield from (ValueChange((*path, at), old[at], MISSING) for at in gap.old[len(gap.new) :])
            yield from (ValueChange((*path, at), MISSING, new[at]) for at in gap.new[len(gap.old) :])
    elif _exactly(old) != _exactly(new):
        yield ValueChange(path, old, new)


def _exactly(value: Any) -> object:
    """Equal only for values that mean the same. Python takes `true` for 1, and no NaN for another."""
    if isinstance(value, dict):
        return {key: _exactly(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return list(map(_exactly, value))
    if isinstance(value, bool | float):
        return (repr(value),)
    return int(value) if isinstance(value, Decimal) and value.adjusted() < 100 and value == int(value) else value
