"""Errors that a user can act on."""

import errno
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict


@dataclass(frozen=True)
class FollowUp:
    """A call that a reply or an error suggests. Each front end words it in its own way."""

    tool: str
    arguments: Mapping[str, Any]


class ToolError(Exception):
    """A call that can't be answered. The message names the cause and the next step."""

    follow_ups: tuple[FollowUp, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """To cross between processes whole, whatever a subclass's constructor takes."""
        return _rebuilt, (type(self), self.args), self.__dict__


def _rebuilt(kind: type[ToolError], arguments: tuple[Any, ...]) -> ToolError:
    return kind.__new__(kind, *arguments)


class UnreadableFile(ToolError):
    """A fault of one file, which a batch lists under `skipped:` before going on."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name if len(name) <= 400 else f'{name[:100]}…{name[-200:]}'}: {reason}")
        self.reason = reason


class PastLimit(UnreadableFile):
    """The file may be sound, but it is too big to read."""


class DamagedFile(UnreadableFile):
    """Its reader failed on it."""


class LockedFile(UnreadableFile):
    """The file is encrypted."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, f"LOCKED: {reason}")


class UnsupportedFile(UnreadableFile):
    """A sound file of a kind that has no text, such as an image."""


class Skipped(TypedDict):
    """An unreadable file in a batch, as `data` lists it."""

    path: str
    reason: str


def disk_shortage(error: BaseException) -> str | None:
    """The system's words, if an error means that there was no room to write."""
    numbers = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
    if isinstance(error, OSError):
        return error.strerror if error.errno in numbers else None
    reasons = [*map(os.strerror, numbers), "There is not enough space on the disk"]
    # DuckDB gives no number, and its other errors may quote these same words from a log.
    if type(error).__name__ in ("IOException", "TransactionException", "FatalException"):
        return next((reason for reason in reasons if reason in str(error)), None)
    return None


def nearest(wanted: str, choices: Iterable[str], most: int = 3, cutoff: float = 0.6) -> list[str]:
    """The choices spelt most like `wanted`, best first, ignoring case."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    return [by_folded[match] for match in get_close_matches(wanted.casefold()[:200], by_folded, most, cutoff)]
