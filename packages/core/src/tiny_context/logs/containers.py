"""The wrappers that container runtimes put around a program's lines."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tiny_context.logs.levels import is_level
from tiny_context.logs.structured import json_fields

_CRI = re.compile(r"(\d{4}-\d\d-\d\dT\S+) std(?:out|err) ([FP])(?: |$)")
_COMPOSE = re.compile(r"(\d?[A-Za-z][\w.@-]*) +\|(?: |$)|\[(pod/[^\]\s]+)\](?: |$)")
_SURELY_NAMED = re.compile(r"\[pod/|\S+(?:[-_]\d+ \||  +\|| \| (?:[{\[]|\d{4}\W\d|\w+=))")
"""A replica's number, Compose's padding or a whole record after it tells a name from a line's first field."""
_REPLICA = re.compile(r"^pod/.*/|[-_]\d+$|\.\d+\.\w+@.*")
_TIMESTAMPS = re.compile(r"(\d{4}-\d\d-\d\dT[\d:]{8}\.\d{9}(?:Z|[+-]\d\d:\d\d)) ")
_CATEGORY = re.compile(r"(?:(?=\S*\d)\S++ ){0,2}(?:trce|dbug|info|warn|fail|crit): [\w.`+]+\[\d+\]$")


class Unwrapped(NamedTuple):
    text: str
    time: str = ""
    container: str = ""
    is_partial: bool = False
    """The runtime split a long line, and the rest follows."""


Unwrap = Callable[[str], Unwrapped | None]


def _docker(line: str) -> Unwrapped | None:
    fields = json_fields(line)
    if not fields or not isinstance(text := fields.get("log"), str) or "stream" not in fields:
        return None
    is_partial = len(text) >= 16_000 and not text.endswith("\n")
    return Unwrapped(text.rstrip("\r\n"), str(fields.get("time", "")).replace("\n", " "), "", is_partial)


def _cri(line: str) -> Unwrapped | None:
    match = _CRI.match(line)
    return Unwrapped(line[match.end() :], match[1], "", match[2] == "P") if match else None


def _timestamps(line: str) -> Unwrapped | None:
    match = _TIMESTAMPS.match(line)
    return Unwrapped(line[match.end() :], match[1]) if match else None


def _named(line: str) -> Unwrapped | None:
    if not (match := _COMPOSE.match(line)):
        return None
    rest = line[match.end() :]
    return (_timestamps(rest) or Unwrapped(rest))._replace(container=match[1] or match[2])


@lru_cache(maxsize=4096)
def service_of(container: str) -> str:
    """`web` for Compose's `web-1`, Swarm's `web.1.k3x@node` or kubectl's `pod/shop-7d9f/web`."""
    return _REPLICA.sub("", container, count=1)


def _category(line: str) -> Unwrapped | None:
    """.NET's console logger gives the header a line of its own, and indents the message under it."""
    return Unwrapped(line + ":", is_partial=True) if _CATEGORY.match(line) else None


def find_wrapper(sample: Sequence[str]) -> Unwrap | None:
    if sum(map(bool, map(_category, sample))) > sum(not line[:1].isspace() for line in sample) / 2:
        return _category
    names = [each for line in sample if _SURELY_NAMED.match(line) and (each := _named(line))]
    if sum(not is_level(each.container) for each in names) > len(sample) / 2:
        return _named
    wrappers: list[Unwrap] = [_docker, _cri, _timestamps]
    return next((unwrap for unwrap in wrappers if sum(map(bool, map(unwrap, sample))) > len(sample) / 2), None)
