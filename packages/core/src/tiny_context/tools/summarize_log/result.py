"""What summarize_log is asked, and what its engine finds."""

import math
from dataclasses import replace
from typing import NamedTuple

from tiny_context.inputs.selection import Selection, select
from tiny_context.logs.builds.failures import Build
from tiny_context.logs.bursts import Burst, find_bursts
from tiny_context.logs.filters import Filter
from tiny_context.logs.levels import Severity
from tiny_context.logs.summary import Summary
from tiny_context.logs.window import bound, printed
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError, UnreadableFile
from tiny_context.reply.phrases import listing
from tiny_context.sources.source import Source
from tiny_context.views.logs import load_build, load_summaries, load_summary

_LEVEL_FOCUS = {"errors": Severity.ERROR, "warnings": Severity.WARNING}


class Question(NamedTuple):
    path: str
    focus: str | None
    since: str | None
    until: str | None
    max_clusters: int
    date_order: str | None

    @property
    def least_severity(self) -> Severity:
        return _LEVEL_FOCUS.get((self.focus or "").lower(), Severity.ROUTINE)

    @property
    def pattern(self) -> str | None:
        return None if self.least_severity else self.focus


class Result(NamedTuple):
    question: Question
    selection: Selection
    sources: list[Source]
    wanted: Filter
    whole: Summary
    part: Summary
    """The records that were asked about."""
    bursts: list[Burst]
    raw_tokens: int
    builds: dict[str, Build]
    """By file. Empty where a pattern or a window asks about the records instead."""


def summarize(question: Question) -> Result:
    selection = select([question.path])
    sources = _text_files(selection, question.path)
    focus = Filter(focus=question.pattern)
    summaries = load_summaries(sources, list(dict.fromkeys([Filter(), focus])), question.date_order)
    whole, focused = summaries[0], summaries[-1]
    if whole.open_orders:
        asked = question._asdict()
        calls = [hint("summarize_log", **asked | {"date_order": order}) for order in whole.open_orders]
        raise ToolError(
            "\n".join([f"{question.path}: its dates read in more than one way, so give date_order:", *calls])
        )
    # A window is placed by the log's last time, which only the whole of it tells.
    wanted = focus if focused.unread_bytes else _filter(question, whole)
    part = load_summary(sources, wanted, question.date_order) if wanted.has_window else focused
    # What is normal comes from the whole log, since a window may lie wholly inside a burst.
    bursts = find_bursts(focused, whole)
    bursts = [each for each in bursts if each.end >= wanted.since and each.start <= wanted.until]
    if question.least_severity:
        part = replace(part, clusters=[each for each in part.clusters if each.severity >= question.least_severity])
        bursts = [each for each in bursts if each.severity >= question.least_severity]
    raw_tokens = sum(source.estimated_tokens() for source in sources)
    builds = {each.name: build for each in sources if wanted == Filter() and (build := load_build(each))}
    return Result(question, selection, sources, wanted, whole, part, bursts, raw_tokens, builds)


def _text_files(selection: Selection, path: str) -> list[Source]:
    def checked(source: Source) -> None:
        if source.format.is_binary:
            outline = hint("file_map", path=source.name)
            raise source.error(f"this is a {source.format} file, not a log. To see what it holds: {outline}")
        source.encoding  # noqa: B018 (reads the file's start, where most damage shows)

    sources = [source for source, _ in selection.each(checked)]
    if not sources:
        reasons = listing([f"{each['path']}: {each['reason']}" for each in selection.skipped], 5, "\n")
        raise UnreadableFile(path, f"none of these files is a readable log.\n{reasons}")
    return sources


def _filter(question: Question, whole: Summary) -> Filter:
    last = whole.last
    since = bound("since", question.since, last or 0) if question.since else -math.inf
    until = bound("until", question.until, last or 0) if question.until else math.inf
    if last is None and (question.since or question.until):
        raise ToolError(f"{question.path}: no times were found in it, so since and until can't apply. Leave them out.")
    if since > until:
        raise ToolError(f"since ({printed(since)}) is after until ({printed(until)}). Swap them.")
    return Filter(since, until, question.pattern)
