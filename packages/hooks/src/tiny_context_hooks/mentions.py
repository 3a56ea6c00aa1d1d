"""Finding the documents, tables, logs and archives that a prompt names."""

from __future__ import annotations

import os
import re

from tiny_context_hooks.intent import FILE
from tiny_context_hooks.known_formats import EXTENSIONS
from tiny_context_hooks.protocol import Event

_EXTENSIONS = "|".join([*EXTENSIONS, "txt", "text", "rst", "adoc", "out", "err", "json", "db"])
"""With those that only sometimes mean prose, a log or tables."""
_NAME_END = (
    rf"(?i:\.(?:{_EXTENSIONS})(?:(?<=log)[.-]\d[\d-]*)?(?:\.(?:gz|bz2|xz|zst))?)(?![A-Za-z0-9_]|\.[A-Za-z0-9])"
    # A name with no extension counts when a slash or an @ shows that it is a path.
    r"|[/@][A-Za-z][\w-]*(?![\w/\\-]|\.\w)"
)
_NAME_START = r"(?<![A-Za-z0-9_./\\~-])(?=\S)"
_LONGEST_PATH = 300
_MOST_CANDIDATES = 500
_SHELL_ESCAPE = r"""\\([ ()\[\]&'",;!#$])"""
"""A terminal adds these to a file that is dropped on it."""


def mentions_in(prompt: str, event: Event) -> tuple[list[str], str]:
    """The files that exist, each time that it is named, and the prompt with `FILE` in place of their names.

    A name may hold spaces and need not be quoted, so from each ending the longest text that names a file wins.
    """
    paths, rest, position = [], [], 0
    for _, ending in zip(range(_MOST_CANDIDATES), re.finditer(_NAME_END, prompt), strict=False):
        earliest = max(position, ending.end() - _LONGEST_PATH, prompt.rfind("\n", 0, ending.start()) + 1)
        for start in re.compile(_NAME_START).finditer(prompt, earliest, ending.end()):
            if path := _existing(prompt[start.start() : ending.end()], event):
                paths.append(path)
                rest.append(prompt[position : start.start()].rstrip("@"))
                position = ending.end()
                break
    return paths, FILE.join(part.replace(FILE, " ") for part in [*rest, prompt[position:]])


def _existing(name: str, event: Event) -> str | None:
    spellings = dict.fromkeys([name, re.sub(_SHELL_ESCAPE, r"\1", name)]) if "\0" not in name else {}
    return next((path for path in spellings if os.path.isfile(event.resolve(path))), None)
