"""The shape of query_file's `data`."""

from typing import NotRequired, TypedDict

from tiny_context.model.errors import Skipped
from tiny_context.model.locator import LocatorData
from tiny_context.tools.declaration import ReplyData

DEFAULT_RESULTS, MOST_RESULTS = 8, 30
DEFAULT_CONTEXT = 2
MOST_WORDINGS = 8


class MatchData(TypedDict):
    offset: int
    """In characters from the start of the first line, paragraph, page, slide or row that the locator names."""
    length: int


class HitData(TypedDict):
    path: str
    locator: LocatorData
    heading: str
    text: str
    """Verbatim, unless `deleted`."""
    match: MatchData
    """The best sentence or line in the text."""
    header: NotRequired[str]
    """For a table row, the header row, unless the text has it."""
    table: NotRequired[str]
    """For a row of a table in a document, its caption, which query_table takes as `sheet`."""
    columns: NotRequired[list[str]]
    """In a sheet, the letter of each tab-separated cell's column."""
    footnotes: NotRequired[list[str]]
    """Those that the best sentence or row refers to."""
    deleted: NotRequired[bool]
    """The match is in words that a tracked change deletes. The text marks them, and `match` is empty."""


class FileData(TypedDict):
    path: str
    count: int


class QueryData(ReplyData):
    hits: list[HitData]
    total: int
    """Passages that match."""
    weak: bool
    """The best hits hold little of the query, so they may not answer it."""
    next: int | None
    """The `offset` that gets the hits after these."""
    files: NotRequired[list[FileData]]
    """With `by_file`: every matching file, best first."""
    skipped: list[Skipped]
