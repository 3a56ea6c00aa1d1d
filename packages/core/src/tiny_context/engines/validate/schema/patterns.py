"""A schema's regular expressions, which are written in ECMAScript's dialect."""

import re
import time
from functools import lru_cache

import regex

from tiny_context.model.context import deadline
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import RUNAWAY_SECONDS
from tiny_context.model.values import preview

_QUICK_SECONDS = 0.02
_TOKEN = re.compile(r"\\u\{\w+\}|\\c[A-Za-z]|\\k<\w+>|\\.|\[\^?\]|\[(?:\\.|[^\]\\])*\]|\$", re.DOTALL)
_ESCAPE = re.compile(r"\\u\{\w+\}|\\c[A-Za-z]|\\.|\[", re.DOTALL)
# In ECMAScript these classes are ASCII only, and $ doesn't match before a final newline.
_IN_CLASS = {r"\d": "0-9", r"\w": "A-Za-z0-9_", r"\D": r"\P{PosixDigit}", r"\s": r"\s\ufeff"}
_OUTSIDE = {
    r"\d": "[0-9]",
    r"\D": "[^0-9]",
    r"\w": "[A-Za-z0-9_]",
    r"\W": "[^A-Za-z0-9_]",
    r"\s": r"[\s\ufeff]",
    r"\S": r"[^\s\ufeff]",
    "$": r"\Z",
    "[]": "(?!)",
    "[^]": "(?s:.)",
}


def _escape(token: str) -> str:
    if token.startswith("\\u{"):
        return f"\\U{token[3:-1]:0>8}"
    if token.startswith("\\c") and len(token) == 3:
        return f"\\x{ord(token[2]) % 32:02x}"
    return f"(?P={token[3:-1]})" if token.startswith("\\k<") else token


def _translated(match: re.Match[str]) -> str:
    token = match[0]
    if token in _OUTSIDE:
        return _OUTSIDE[token]
    if token.startswith("["):
        return _ESCAPE.sub(lambda inner: _IN_CLASS.get(inner[0]) or _escape(inner[0]), token)
    return _escape(token)


@lru_cache(maxsize=4096)
def compiled(pattern: str) -> "regex.Pattern[str]":
    """Raises `regex.error`."""
    return regex.compile(_TOKEN.sub(_translated, pattern))


class Matcher:
    """Matches patterns for one call. The matches that are slow share one deadline, so many can't add up to a hang."""

    def __init__(self) -> None:
        self._seconds_left = RUNAWAY_SECONDS

    def __call__(self, pattern: str, text: str) -> bool:
        search = compiled(pattern).search
        try:
            return search(text, timeout=_QUICK_SECONDS) is not None
        except TimeoutError:
            self._seconds_left -= _QUICK_SECONDS
        overrun = (
            f"The schema's pattern {preview(pattern, 120)} ran past the limit of {RUNAWAY_SECONDS:g} seconds, on "
            f"{preview(text)}. Simplify it: nested repeats such as (a+)+ are the usual cause."
        )
        started, allowed = time.monotonic(), max(self._seconds_left, _QUICK_SECONDS)
        try:
            with deadline(overrun, allowed + 1):
                return search(text, timeout=allowed) is not None
        except TimeoutError:
            raise ToolError(overrun) from None
        finally:
            self._seconds_left -= time.monotonic() - started
