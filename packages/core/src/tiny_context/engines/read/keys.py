"""The place that a key path names in JSON, YAML or TOML."""

from collections import defaultdict
from dataclasses import replace
from itertools import dropwhile, islice
from typing import Any

from tiny_context.model.errors import nearest
from tiny_context.model.large_values import members_of
from tiny_context.model.limits import MAX_NESTING
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import KeyPath, Values
from tiny_context.reply.phrases import count, listing, one_line
from tiny_context.sources.source import Source
from tiny_context.views.key_paths import paths_named, steps_of, written
from tiny_context.views.values import load_values

_MOST_OTHERS = 6
_MOST_FOUND = 100


def find_key(source: Source, wanted: str) -> tuple[str, Locator, list[Note]]:
    """Its whole path, where it is, and any other matches. The path may leave out its start."""
    documents, steps = list(load_values(source)), steps_of(wanted)
    found = [(each, path) for each in documents for path in islice(paths_named(each.value, steps), _MOST_FOUND)]
    found = found or [(each, path) for each in documents for path in _anywhere(each.value, steps, wanted)]
    if not found or not steps:
        raise source.error(_not_found(documents, steps, wanted))
    others = [f"{written(path)} (line {each.locate(path).key.line})" for each, path in found[1:]]
    notes = [Note(Code.METHOD, f"Other matches: {listing(others, _MOST_OTHERS, '; ')}.")] if others else []
    return written(found[0][1]), _locator(*found[0]), notes


def _anywhere(value: Any, steps: list[str], whole: str) -> list[KeyPath]:
    """The shallowest first. One walk finds them, and goes no deeper than it must once there are enough."""
    by_depth: dict[int, list[KeyPath]] = defaultdict(list)
    too_deep = MAX_NESTING + 1

    def walk(each: Any, path: KeyPath) -> None:
        nonlocal too_deep
        if isinstance(each, dict):
            matches = [(*path, whole)] if whole in each else list(islice(paths_named(each, steps, path), _MOST_FOUND))
            by_depth[len(path)] += matches
            if matches and sum(len(found) for at, found in by_depth.items() if at <= len(path)) >= _MOST_FOUND:
                too_deep = len(path)
        for key, member in members_of(each):
            if len(path) + 1 >= too_deep:
                return
            if isinstance(member, dict | list):
                walk(member, (*path, key))

    walk(value, ())
    return [path for depth in sorted(by_depth) for path in by_depth[depth]][:_MOST_FOUND]


def _locator(document: Values, path: KeyPath) -> Locator:
    spots = [document.locate(path[:end]) for end in range(len(path) + 1)]
    key, _, last_line = spots[-1]
    inner = document.value
    later = []
    for end, step in enumerate(path):
        onward = range(step, len(inner)) if isinstance(step, int) else dropwhile(step.__ne__, inner)
        later += [document.locate((*path[:end], each)).key for each in islice(onward, 1, 2)]
        inner = inner[step]
    locator = Locator.of(Unit.LINES, key.line, max(last_line, key.line))
    # In minified text, other values share its line.
    following = min((each for each in later if each > key), default=None)
    if last_line == key.line and following and following.line == key.line:
        return replace(locator, offset=key.column - 1, length=following.column - key.column)
    return replace(locator, offset=key.column - 1) if spots[0].last_line == spots[0].key.line else locator


def _not_found(documents: list[Values], steps: list[str], wanted: str) -> str:
    """Says what the deepest part that exists holds."""
    for taken in reversed(range(len(steps))):
        for document in documents:
            for path in paths_named(value := document.value, steps[:taken]):
                for step in path:
                    value = value[step]
                keys = list(value) if isinstance(value, dict) else []
                near = "".join(
                    f" Did you mean {written((*path, each))}?" for each in nearest(steps[taken], keys[:10_000], 1)
                )
                holds = (
                    f"has the keys {listing(keys, 40)}"
                    if keys
                    else f"is a list of {count(len(value), 'item')}"
                    if isinstance(value, list)
                    else "has no keys"
                )
                return f'there is no key path "{one_line(wanted, 80)}".{near} {written(path) or "The top"} {holds}.'
    return f'there is no key path "{one_line(wanted, 80)}". Read it by lines.'
