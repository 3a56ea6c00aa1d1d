"""The shape of extract's `data`."""

from typing import Any, NotRequired

from tiny_context.model.errors import Skipped
from tiny_context.tools.declaration import ReplyData


class ExtractData(ReplyData):
    total: int
    """The entries that `matches` or `rows` would hold with no limit."""
    matches: NotRequired[list[dict[str, Any]]]
    occurrences: NotRequired[int]
    rows: NotRequired[list[dict[str, Any]]]
    """For a profile."""
    counts: NotRequired[dict[str, int]]
    skipped: list[Skipped]
    out: str | None
