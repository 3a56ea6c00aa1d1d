"""The shape of summarize_log's `data`."""

from typing import TypedDict

from tiny_context.model.errors import Skipped
from tiny_context.tools.declaration import ReplyData


class ClusterData(TypedDict):
    template_id: int
    template: str
    count: int
    level: str | None
    first: str | None
    last: str | None
    path: str
    line: int
    sample: str


class BurstData(TypedDict):
    what: str
    start: str
    end: str
    count: int
    per_minute: float
    normal_per_minute: float
    rose: list[int]
    new_before: list[int]


class CauseData(TypedDict):
    message: str
    place: str | None
    """`file:line` in the project."""


class FailureData(CauseData):
    test: str | None
    detail: list[str]
    causes: list[CauseData]
    """The root comes last."""
    step: str | None
    path: str
    line: int


class LogData(ReplyData):
    lines: int
    records: int
    first: str | None
    last: str | None
    levels: dict[str, int]
    clusters: list[ClusterData]
    total_clusters: int
    bursts: list[BurstData]
    failures: list[FailureData]
    """Of a build or a test run."""
    skipped: list[Skipped]
