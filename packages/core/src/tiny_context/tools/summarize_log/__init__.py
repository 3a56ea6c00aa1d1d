"""summarize_log: what a log holds, and what happened in it."""

import os
from typing import Annotated, Literal

from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName
from tiny_context.tools.summarize_log.data import LogData


@tool(
    "Explain a log of any format or size in one call: message templates with counts and samples, levels, a timeline, "
    "stack traces by root exception, and each burst with what rose in it or came just before. For test, build, CI or "
    "JUnit output: what failed, where and why. Use before grep or tail. For exact counts by field, use query_table on "
    "the log; for a short log, use Read."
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
    from tiny_context.tools.summarize_log.result import Question, summarize
    from tiny_context.tools.summarize_log.text import reply

    question = Question(os.fspath(path), focus or None, since or None, until or None, max_clusters, date_order)
    return reply(summarize(question))
