"""summarize_log: what a log holds, and what happened in it."""

import os
from typing import Annotated, Literal, TypedDict

from tiny_context.model.errors import Skipped
from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import ReplyData, tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName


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


class LogData(ReplyData):
    lines: int
    records: int
    first: str | None
    last: str | None
    levels: dict[str, int]
    clusters: list[ClusterData]
    total_clusters: int
    bursts: list[BurstData]
    skipped: list[Skipped]


@tool(
    "Explain a log of any format or size in one call: message templates with counts and samples, levels, a timeline, "
    "stack traces by root exception, and each burst with what rose in it or came just before. Use before grep or "
    "tail. For exact counts by field, use query_table on the log; for a short log, use Read."
)
def summarize_log(
    *,
    path: Annotated[AnyPath, Arg("File, or a glob of rotated or .gz files", flags="PATH")],
    focus: Annotated[str | None, Arg("errors, warnings, or a keyword or regex", flags="-f --focus")] = None,
    since: Annotated[str | None, Arg("ISO time, or 30m, 2h, 3d back from the log's end")] = None,
    until: Annotated[str | None, Arg("Like since")] = None,
    max_clusters: Annotated[int, Arg("Templates to show", minimum=1, maximum=50, flags="-n --max-clusters")] = 15,
    date_order: Annotated[Literal["dmy", "mdy", "ymd"] | None, Arg("Only if an error asks")] = None,
    encoding: EncodingName = None,
) -> Draft[LogData]:
    """Summarise a log: templates, levels, timeline and bursts."""
    from tiny_context.tools.summarize_log_reply import Question, answer

    return answer(Question(os.fspath(path), focus or None, since or None, until or None, max_clusters, date_order))
