"""From the counts of some logs' records to their Summary."""

import re
from collections.abc import Sequence

from tiny_context.logs.bursts import find_bursts
from tiny_context.logs.counting import Count, count_records
from tiny_context.logs.files import LogFile, in_time_order, notes_on, zone_note
from tiny_context.logs.filters import Filter
from tiny_context.logs.layouts import Entry, Layout, as_text
from tiny_context.logs.levels import Severity, severity_of
from tiny_context.logs.summary import Cluster, Sample, Summary
from tiny_context.logs.tallies import Tallies, as_sample
from tiny_context.logs.templates import MOST_TEMPLATES, Template
from tiny_context.logs.times import NO_TIME
from tiny_context.logs.values import Values
from tiny_context.model.notes import Code, Note
from tiny_context.reply.masking import masked
from tiny_context.reply.phrases import clip, one_line
from tiny_context.sources.source import Source

_TEMPLATES_WITH_VALUES = 80
_BURSTS_WITH_VALUES = 8
_FEW_RECORDS = 8
_GIST_CHARACTERS = 300


def analyse(sources: Sequence[Source], filters: Sequence[Filter], date_order: str | None) -> dict[Filter, Summary]:
    """In one pass."""
    logs = in_time_order([LogFile(source, date_order) for source in sources])
    count = count_records(logs, filters, date_order)
    return {
        wanted: _summary(logs, count, tallies, is_whole=wanted == Filter())
        for wanted, tallies in zip(filters, count.tallies, strict=True)
    }


def _summary(logs: list[LogFile], count: Count, tallies: Tallies, *, is_whole: bool) -> Summary:
    readers = [log.reader for log in logs]
    layouts = [reader.layout for reader in readers]
    clusters = {each: _cluster(count.ids[each], each, tallies, layouts) for each in tallies.by_template}
    clusters = dict(sorted(clusters.items(), key=lambda item: item[1].id))
    notes = [*count.notes, *notes_on(logs), *zone_note(logs)]
    if any(template.is_other for template in clusters):
        notes.append(Note(Code.LIMIT, f"Past {MOST_TEMPLATES:,} templates, the rest count as `other`, by level."))
    summary = Summary(
        files=[log.source.name for log in logs],
        lines=sum(reader.counts.lines.total for reader in readers),
        layout=" and ".join(dict.fromkeys(layout.name for layout in layouts)),
        is_zoned=any(reader.calendar.zoned for reader in readers),
        clusters=list(clusters.values()),
        notes=notes,
        open_orders=next((reader.calendar.open_orders for reader in readers if reader.calendar.open_orders), []),
        unread_bytes=count.unread_bytes,
    )
    values = _add_values(clusters, tallies, layouts)
    if is_whole:
        _add_burst_values(summary, clusters, values, tallies)
    return summary


def _entry(sample: Sample, layouts: list[Layout]) -> Entry:
    return layouts[sample.file].parse(masked(sample.text))


def _cluster(number: int, template: Template, tallies: Tallies, layouts: list[Layout]) -> Cluster:
    tally = tallies.by_template[template]
    sample = as_sample(tally.earliest)
    entry = _entry(sample, layouts)
    severity = severity_of(template.level, template.text)
    is_timed = tally.last > NO_TIME
    traces = sorted(tally.traces.values(), key=lambda trace: -trace.records)
    occurrences = (
        sorted(map(as_sample, tally.drawn), key=lambda each: each[:2]) if 1 < tally.count <= _FEW_RECORDS else []
    )
    return Cluster(
        id=number,
        template=template.text,
        level=template.level,
        severity=max(severity, Severity.ERROR) if template.crash else severity,
        count=tally.count,
        first=tally.first if is_timed else None,
        last=tally.last if is_timed else None,
        sample=sample._replace(text=clip(masked(sample.text), 1_000)),
        gist=_gist(entry),
        bucket_seconds=tallies.bucket_seconds,
        buckets=tally.buckets,
        traces=[trace._replace(root=masked(trace.root)) for trace in traces],
        occurrences=[each._replace(text=_gist(_entry(each, layouts))) for each in occurrences],
    )


def _gist(entry: Entry) -> str:
    origin = entry.header
    if len(origin) > 24:
        last = re.split(r"[ .$]", re.sub(r"\[\d+\]:?$", "", origin).rstrip(": -]|"))[-1]
        origin = last.lstrip("[")[-40:] + ":" if last else ""
    said = set(entry.message.split())
    fields = (
        f"{name}={one_line(text, 100)}"
        for name, value in entry.fields.items()
        if (text := as_text(value)) not in said and "\n" not in text
    )
    return one_line(" ".join([origin, entry.message.partition("\n")[0], *fields]), _GIST_CHARACTERS)


def _add_values(clusters: dict[Template, Cluster], tallies: Tallies, layouts: list[Layout]) -> Values:
    """For the templates that a reply is likely to show: the commonest problems, and the commonest of all."""
    by_count = sorted(clusters, key=lambda template: -clusters[template].count)
    problems = [template for template in by_count if clusters[template].severity]
    chosen = {
        each: tallies.by_template[each]
        for each in problems[:_TEMPLATES_WITH_VALUES] + by_count[:_TEMPLATES_WITH_VALUES]
    }
    values = Values(chosen, layouts)
    for template in chosen:
        clusters[template].values = values.of(template)
    return values


def _add_burst_values(summary: Summary, clusters: dict[Template, Cluster], values: Values, tallies: Tallies) -> None:
    """One client or path may be behind a burst, and yet be a small part of its template over the whole log."""
    templates = {cluster: template for template, cluster in clusters.items()}
    for burst in find_bursts(summary, summary)[:_BURSTS_WITH_VALUES]:
        for cluster, records in burst.rose[:4]:
            if records > 0.9 * cluster.count:
                continue
            drawn = tallies.by_template[templates[cluster]].drawn
            inside = [each for each in drawn if burst.start - 1 < each[3] < burst.end + 1]
            known = {value.rpartition(" ")[0] for value in cluster.values}
            found = values.among(templates[cluster], inside, records)
            cluster.values_in_bursts[burst.name] = [value for value in found if value.rpartition(" ")[0] not in known]
