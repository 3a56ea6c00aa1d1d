"""One pass over some log files, which yields their Summary."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tiny_context.logs.bursts import Burst, find_bursts
from tiny_context.logs.filters import Filter
from tiny_context.logs.layouts import Entry, as_text
from tiny_context.logs.levels import Severity, severity_of
from tiny_context.logs.matching import Matcher
from tiny_context.logs.records import LogFile, in_time_order, notes_on, zone_note
from tiny_context.logs.summary import Cluster, Sample, Summary
from tiny_context.logs.tallies import Tallies
from tiny_context.logs.templates import MOST_TEMPLATES, Miner, Template
from tiny_context.logs.times import NO_TIME
from tiny_context.logs.values import Counted, count_values, standing_out
from tiny_context.model.notes import Code, Note
from tiny_context.reply.masking import masked
from tiny_context.reply.phrases import clip, one_line

_TEMPLATES_WITH_VALUES = 80
_BURSTS_WITH_VALUES = 8
_FEW_RECORDS = 8
_GIST_CHARACTERS = 300


def analyse(files: list[LogFile], wanted: Filter) -> Summary:
    """Every record is mined, wanted or not, so that a template is the same under any filter and in the log's table."""
    logs = in_time_order(files)
    miner, tallies = Miner(), Tallies()
    for file, log in enumerate(logs):
        matcher = Matcher(log.layout, miner)
        for batch in log.batches():
            templates, roots = matcher.match(batch)
            kept = wanted.kept(batch)
            tallies.follow_merges()
            if kept:
                tallies.add(file, batch, _grouped(templates, kept))
            for at in sorted(roots.keys() & kept if roots and len(kept) < len(templates) else roots):
                tallies.add_trace(file, batch, at, templates[at].current, roots[at])

    ids = miner.ids()
    clusters = {each: _cluster(ids[each], each, tallies, logs) for each in tallies.by_template}
    counted = _add_values(clusters, tallies, logs)
    notes = [*notes_on(logs), *zone_note(logs)]
    if any(template.is_other for template in clusters):
        notes.append(Note(Code.LIMIT, f"Past {MOST_TEMPLATES:,} templates, the rest count as `other`, by level."))
    summary = Summary(
        files=[log.source.name for log in logs],
        lines=sum(log.lines.total for log in logs),
        layout=" and ".join(dict.fromkeys(log.layout.name for log in logs)),
        is_zoned=any(log.calendar.zoned for log in logs),
        clusters=sorted(clusters.values(), key=lambda cluster: cluster.id),
        notes=notes,
        open_orders=next((log.calendar.open_orders for log in logs if log.calendar.open_orders), []),
    )
    if wanted == Filter():
        for burst in find_bursts(summary, summary)[:_BURSTS_WITH_VALUES]:
            _add_burst_values(burst, clusters, counted, tallies, logs)
    return summary


def _grouped(templates: list[Template], kept: Sequence[int]) -> dict[Template, list[int]]:
    groups: dict[Template, list[int]] = defaultdict(list)
    for at in kept:
        groups[templates[at]].append(at)
    for merged in [template for template in groups if template.current is not template]:
        groups[merged.current] += groups.pop(merged)
        groups[merged.current].sort()
    return groups


def _entry(sample: Sample, logs: list[LogFile]) -> Entry:
    return logs[sample.file].layout.parse(masked(sample.text))


def _cluster(number: int, template: Template, tallies: Tallies, logs: list[LogFile]) -> Cluster:
    tally = tallies.by_template[template]
    entry = _entry(tally.sample, logs)
    severity = severity_of(template.level, template.text)
    is_timed = tally.last > NO_TIME
    traces = sorted(tally.traces.values(), key=lambda trace: -trace.records)
    occurrences = sorted(tally.drawn, key=lambda each: each[:2]) if 1 < tally.count <= _FEW_RECORDS else []
    return Cluster(
        id=number,
        template=template.text,
        level=template.level,
        severity=max(severity, Severity.ERROR) if template.crash else severity,
        count=tally.count,
        first=tally.first if is_timed else None,
        last=tally.last if is_timed else None,
        sample=tally.sample._replace(text=clip(masked(tally.sample.text), 1_000)),
        gist=_gist(entry),
        bucket_seconds=tallies.bucket_seconds,
        buckets=tally.buckets,
        traces=[trace._replace(root=masked(trace.root)) for trace in traces],
        occurrences=[each._replace(text=_gist(_entry(each, logs))) for each in occurrences],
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


def _add_values(clusters: dict[Template, Cluster], tallies: Tallies, logs: list[LogFile]) -> dict[Template, Counted]:
    """For the templates that a reply is likely to show: the commonest problems, and the commonest of all."""
    by_count = sorted(clusters, key=lambda template: -clusters[template].count)
    problems = [template for template in by_count if clusters[template].severity]
    counted = {}
    for template in dict.fromkeys(problems[:_TEMPLATES_WITH_VALUES] + by_count[:_TEMPLATES_WITH_VALUES]):
        tally = tallies.by_template[template]
        if tally.drawn:
            counted[template] = count_values(template, [_entry(each, logs) for each in tally.drawn], tally.count)
    for template, own in counted.items():
        clusters[template].values = standing_out(template, own, [each for each in counted.values() if each is not own])
    return counted


def _add_burst_values(
    burst: Burst,
    clusters: dict[Template, Cluster],
    counted: dict[Template, Counted],
    tallies: Tallies,
    logs: list[LogFile],
) -> None:
    """One client or path may be behind a burst, and yet be a small part of its template over the whole log."""
    risen = {cluster.id: records for cluster, records in burst.rose[:4]}
    for template, cluster in clusters.items():
        if cluster.id not in risen or risen[cluster.id] > 0.9 * cluster.count:
            continue
        drawn = tallies.by_template[template].drawn
        inside = [_entry(each, logs) for each in drawn if burst.start - 1 < (each.time or 0) < burst.end + 1]
        own = count_values(template, inside, risen[cluster.id])
        others = [each for other, each in counted.items() if other is not template]
        known = {value.rpartition(" ")[0] for value in cluster.values}
        found = standing_out(template, own, others)
        cluster.values_in_bursts[burst.name] = [value for value in found if value.rpartition(" ")[0] not in known]
