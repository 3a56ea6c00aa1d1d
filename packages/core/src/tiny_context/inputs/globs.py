"""Globs: `*`, `?`, `[abc]`, `{a,b}` and `**`."""

import os
import re
from fnmatch import fnmatchcase

from tiny_context.inputs.paths import exists
from tiny_context.sources.systems import comparable

_MOST_ALTERNATIVES = 256


class Glob:
    """A pattern, split into the folder that it starts from and what must match below it."""

    def __init__(self, pattern: str, *, is_relative: bool = False) -> None:
        """`is_relative` keeps all of the pattern for matching, with no folder."""
        parts = pattern.replace(os.sep, "/").split("/")
        fixed = 0
        while (
            not is_relative
            and fixed < len(parts) - 1
            and (not re.search(r"[*?\[{]", parts[fixed]) or exists("/".join(parts[: fixed + 1])))
        ):
            fixed += 1
        self.folder = "/".join([*parts[:fixed], ""])
        """Empty, or with a final slash."""
        below = comparable("/".join(filter(None, parts[fixed:])))
        self._alternatives = [each.split("/") for each in _expand_braces(below)]
        self.is_recursive = any("**" in each for each in self._alternatives)

    def matches(self, relative: str) -> bool:
        return any(len(parts) in _positions(parts, relative) for parts in self._alternatives)

    def may_match_below(self, folder: str) -> bool:
        return any(_positions(parts, folder) - {len(parts)} for parts in self._alternatives)


def _positions(parts: list[str], path: str) -> set[int]:
    """How far into the pattern's parts a path can have got."""

    def past_stars(reached: set[int]) -> set[int]:
        for at, part in enumerate(parts):
            if at in reached and part == "**":
                reached.add(at + 1)
        return reached

    reached = past_stars({0})
    for name in comparable(path).split("/"):
        pending = [at for at in reached if at < len(parts)]
        reached = past_stars({at + (parts[at] != "**") for at in pending if fnmatchcase(name, parts[at])})
    return reached


def _expand_braces(pattern: str) -> list[str]:
    done: list[str] = []
    pending = [pattern]
    while pending and len(done) < _MOST_ALTERNATIVES:
        current = pending.pop()
        if match := re.search(r"\{([^{},]*,[^{}]*)\}", current):
            pending += [current[: match.start()] + option + current[match.end() :] for option in match[1].split(",")]
        else:
            done.append(current)
    return done + pending
