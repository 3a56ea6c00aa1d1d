"""Key paths, such as `paths["/users"].get.tags[0]`: writing them, reading them, and finding the one at a position."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from tiny_context.model.errors import ToolError
from tiny_context.model.large_values import members_of
from tiny_context.model.values import KeyPath, Position, Values
from tiny_context.sources.source import Source
from tiny_context.views.values import read_values

_LARGEST_BYTES = 4 << 20
"""Finding every value's position takes about a second for each megabyte."""
_PLAIN_KEY = re.compile(r"[\w$@][\w$@-]*")
_STEP = re.compile(r'\.?\[(?:(-?\d+)|("(?:[^"\\]|\\.)*"))\]|\s*[.>]?\s*([^.\[>]+)')


def has_key_paths(source: Source) -> bool:
    return source.format.values is not None and not source.format.value_per_line and not source.format.is_rendered


def written(path: KeyPath) -> str:
    def step(key: str | int) -> str:
        return (
            f".{key}"
            if isinstance(key, str) and _PLAIN_KEY.fullmatch(key)
            else f"[{json.dumps(key, ensure_ascii=False)}]"
        )

    return "".join(map(step, path)).removeprefix(".")


def shared_start(one: KeyPath, other: KeyPath) -> KeyPath:
    differs = (at for at, (step, rival) in enumerate(zip(one, other, strict=False)) if step != rival)
    return min(one, other, key=len)[: next(differs, None)]


def children(value: Any) -> list[str] | range:
    return list(value) if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0)


def steps_of(text: str) -> list[str]:
    """Of a key path as we write it, as jq does, or as a JSON Pointer."""
    if text.startswith("/"):
        return [step.replace("~1", "/").replace("~0", "~") for step in text[1:].split("/")]
    steps = []
    for index, quoted, plain in _STEP.findall(text.strip().removeprefix("$.")):
        with suppress(ValueError):
            steps.append(json.loads(quoted) if quoted else index or plain.strip())
    return steps


def first_steps(value: Any, steps: list[str]) -> Iterator[tuple[str | int | None, list[str]]]:
    """Each key or index that a path may start with, or None for any, and the steps that are left.

    A key may hold dots of its own, and `*` stands for any key.
    """
    if steps[0] == "*" and not (isinstance(value, dict) and "*" in value):
        yield None, steps[1:]
    elif isinstance(value, dict):
        for taken in range(1, len(steps) + 1):
            if (key := ".".join(steps[:taken])) in value:
                yield key, steps[taken:]
    elif isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", steps[0]) and -len(value) <= int(steps[0]) < len(value):
        yield int(steps[0]) % len(value), steps[1:]


def paths_named(value: Any, steps: list[str], at: KeyPath = ()) -> Iterator[KeyPath]:
    if not steps:
        yield at
        return
    for first, rest in first_steps(value, steps):
        for key, member in members_of(value) if first is None else [(first, value[first])]:
            yield from paths_named(member, rest, (*at, key))


def has_path(value: Any, steps: list[str]) -> bool:
    return next(paths_named(value, steps), None) is not None


class KeyPaths:
    """For one file. It finds nothing in one that is big or broken."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _documents(self) -> list[Values]:
        with suppress(ToolError):
            if has_key_paths(self._source) and self._source.likely_size <= _LARGEST_BYTES:
                return list(read_values(self._source, self._source.format, lambda _: None))
        return []

    def around(self, first: Position, last: Position) -> KeyPath:
        """Of the innermost value that holds two positions."""
        return shared_start(self._at(first), self._at(last))

    def _at(self, position: Position) -> KeyPath:
        documents = self._documents
        if not documents:
            return ()
        value, locate = documents[max(bisect_right(documents, position, key=lambda each: each.locate(()).key) - 1, 0)]
        path: KeyPath = ()
        while keys := children(value):
            at = bisect_right(keys, position, key=lambda key: locate((*path, key)).key) - 1
            if at < 0 or locate((*path, keys[at])).last_line < position.line:
                break
            path, value = (*path, keys[at]), value[keys[at]]
        return path
