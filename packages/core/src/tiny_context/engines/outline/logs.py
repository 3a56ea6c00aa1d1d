"""The outline of a log: its length, its time span and its levels."""

from tiny_context.logs.window import printed_extent
from tiny_context.model.context import hint
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.outline import Entry, Outline
from tiny_context.reply.phrases import byte_size, count
from tiny_context.sources.source import Source
from tiny_context.views.logs import load_build, load_summary


def outline_log(source: Source) -> Outline:
    summary = load_summary([source])
    span = printed_extent(summary.first, summary.last, is_zoned=summary.is_zoned)
    span = "dates that read in more than one way" if summary.open_orders else span
    entries = []
    for level, records in summary.levels.items():
        line = min(cluster.sample.line for cluster in summary.clusters if cluster.level == level)
        entries.append(Entry(level, 1, Locator.of(Unit.LINES, line), f"first of {count(records, 'record')}"))
    contents = f"{count(summary.records, 'record')} in {count(len(summary.clusters), 'template')}"
    left = f" so far (about {byte_size(summary.unread_bytes)} is still to read)" if summary.unread_bytes else ""
    return Outline(
        summary=f"log, {count(summary.lines, 'line')}{left}, {span}",
        entries=entries,
        preface=[f"{contents}. For what happened: {hint('summarize_log', path=source.name)}"],
        notes=summary.notes,
        raw_tokens=source.estimated_tokens(),
    )


def outline_job(source: Source) -> Outline | None:
    """Of a CI job's log: its steps."""
    if not (build := load_build(source)) or not build.steps:
        return None
    entries = [
        Entry(step.title, 1, Locator.of(Unit.LINES, step.first, step.last), step.exit and f"FAILED: {step.exit}")
        for step in build.steps
    ]
    summary = f"CI log, {count(len(entries), 'step')}, {count(build.steps[-1].last, 'line')}"
    return Outline(summary=summary, entries=entries, notes=source.notes, raw_tokens=source.estimated_tokens())
