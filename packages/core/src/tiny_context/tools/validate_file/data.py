"""The shape of validate_file's `data`."""

from typing import Literal, NotRequired, TypedDict

from tiny_context.model.errors import Skipped
from tiny_context.tools.declaration import ReplyData


class PlaceData(TypedDict):
    line: int | None
    column: int | None
    pointer: str | None
    message: str


class ProblemData(PlaceData):
    severity: Literal["error", "warning"]
    path: str
    count: int
    places: NotRequired[list[PlaceData]]
    """For a group: the next few of its repeats, and the last."""


class ValidateData(ReplyData):
    valid: bool | None
    """None if no error was found, but no file's syntax could be checked."""
    unparsed: list[str]
    """The files whose syntax was not checked."""
    errors: int
    warnings: int
    problems: list[ProblemData]
    total: int
    skipped: list[Skipped]
