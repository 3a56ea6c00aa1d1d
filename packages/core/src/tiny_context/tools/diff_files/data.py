"""The shape of diff_files's `data`."""

from typing import Any, NotRequired

from tiny_context.tools.declaration import ReplyData

USUAL_CHANGES = 20


class DiffData(ReplyData):
    mode: str
    """`document`, `table`, `records`, `files`, `values`, `packages`, `log` or `unified`."""
    identical: bool
    counts: dict[str, int]
    total: int
    """Changes, or hunks, in the whole comparison."""
    changes: list[dict[str, Any]]
    details: dict[str, Any]
    diff: NotRequired[str]
    out: str | None
