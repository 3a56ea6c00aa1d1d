"""The words of a log's summary."""

from tiny_context.logs.bursts import Burst
from tiny_context.logs.levels import Severity
from tiny_context.logs.summary import Cluster, Sample, Summary
from tiny_context.logs.timeline import Axis
from tiny_context.logs.times import DAY
from tiny_context.logs.window import duration, printed, printed_span
from tiny_context.model.locator import Locator, Unit
from tiny_context.reply.phrases import clip, count, listing

_TIMELINE_STEPS = 13
_RISEN_SHOWN = 4
_NEW_SHOWN = 3
_TRACES_SHOWN = 3


class Wording:
    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        first, last = summary.first, summary.last
        self._duration = (last or 0) - (first or 0)
        self._day = first if first is not None and last is not None and first // DAY == last // DAY else None
        """A time on the only day that the records cover, whose date then goes without saying."""

    def span(self, first: float, last: float) -> str:
        return printed_span(first, last, self._day)

    def levels(self) -> list[str]:
        levels = self._summary.levels
        counts = [f"{level} {records:,}" for level, records in levels.items()]
        if levels and (without := self._summary.records - sum(levels.values())):
            counts.append(f"none {without:,}")
        return [f"Levels: {listing(counts, 12)}"] if counts else []

    def timeline(self) -> list[str]:
        if self._summary.first is None:
            return []
        axis = Axis(self._summary, _TIMELINE_STEPS)
        if axis.steps < 2:
            return []
        everything = axis.series(self._summary)
        errors = axis.series(self._summary, Severity.ERROR)
        start = printed(axis.time_at(0), self._day)
        lines = [f"Per {duration(axis.step_seconds)} from {start}: {' '.join(map(str, everything))}"]
        if any(errors) and errors != everything:
            lines.append(f"  errors: {' '.join(map(str, errors))}")
        if outside := self._summary.records - sum(everything):
            lines.append(f"  ({count(outside, 'record')} with no time, or one far from the rest, left out)")
        return lines

    def burst(self, burst: Burst, shown: list[Cluster]) -> str:
        normal = _rate(burst.normal_per_minute) if burst.normal_per_minute else "none"
        rates = f"{_rate(burst.per_minute)} against {normal} normally"
        lines = [f"Burst {self.span(burst.start, burst.end)}: {burst.records:,} {burst.what}, {rates}"]
        listed = {cluster.id for cluster in shown}
        if risen := [
            _risen(cluster, records, burst, is_listed=cluster.id in listed) for cluster, records in burst.rose
        ]:
            more = f"; and {len(risen) - _RISEN_SHOWN:,} more" if len(risen) > _RISEN_SHOWN else ""
            lines.append(f"  rose: {'; '.join(risen[:_RISEN_SHOWN])}{more}")
        for cluster, sample in burst.new_before[:_NEW_SHOWN]:
            novelty = "first seen" if int(sample.time or 0) == int(cluster.first or 0) else "rare, seen"
            when = printed(sample.time or 0, burst.start)
            lines.append(f"  {novelty} just before, {when} #{cluster.id} {self._quoted(sample, 160)}")
        if len(burst.new_before) > _NEW_SHOWN:
            lines.append(f"  and {len(burst.new_before) - _NEW_SHOWN:,} more new just before")
        return "\n".join(lines)

    def cluster(self, cluster: Cluster, width: int, brief_below: Severity) -> str:
        """`width` is the most characters of its sample. A brief entry gives only the sample's line."""
        is_brief = cluster.severity < brief_below and cluster.count > 1
        head = " ".join(
            filter(None, [f"#{cluster.id}", cluster.level, f"×{cluster.count:,}", self._when(cluster, is_brief)])
        )
        sample = cluster.sample._replace(text=cluster.gist)
        if is_brief:
            return f"{head} [{self._place(sample.file, sample.line)}] {clip(cluster.template, width)}"
        if cluster.count == 1 or cluster.gist.endswith(cluster.template):
            lines = [f"{head} {self._quoted(sample, width + 60)}"]
        else:
            quoted = self._quoted(sample, width if cluster.severity else width * 2 // 3)
            lines = [f"{head} {clip(cluster.template, width + 60)}", f"  {quoted}"]
        # In a routine message, a value that never changes is no finding, and the sample shows it.
        if values := [each for each in cluster.values if cluster.severity or not each.endswith("100%")]:
            lines.append(f"  mostly {', '.join(values)}")
        for trace in cluster.traces[:_TRACES_SHOWN]:
            place = self._place(trace.file, trace.line, trace.last_line)
            lines.append(f"  trace ×{trace.records:,} [{place}] {clip(trace.root, width + 140)}")
        if rest := cluster.traces[_TRACES_SHOWN:]:
            lines.append(f"  and {count(sum(trace.records for trace in rest), 'trace')} of other kinds")
        return "\n".join(lines)

    def _when(self, cluster: Cluster, is_brief: bool) -> str | None:
        if cluster.first is None or cluster.last is None:
            return None
        if is_brief and cluster.count > 20 and cluster.last - cluster.first > 0.9 * self._duration:
            return "throughout"
        return self.span(cluster.first, cluster.last)

    def _quoted(self, sample: Sample, width: int) -> str:
        return f"[{self._place(sample.file, sample.line)}] {clip(sample.text, width)}"

    def _place(self, file: int, line: int, last_line: int | None = None) -> str:
        name = f"{self._summary.files[file]} " if len(self._summary.files) > 1 else ""
        return f"{name}{Locator.of(Unit.LINES, line, last_line)}"


def _risen(cluster: Cluster, records: int, burst: Burst, *, is_listed: bool) -> str:
    values = cluster.values_in_bursts.get(burst.name) or ([] if is_listed else cluster.values)
    text = f"#{cluster.id} ×{records:,} {clip(cluster.template, 48 if is_listed else 100)}"
    return f"{text} ({', '.join(values)})" if values else text


def _rate(per_minute: float) -> str:
    rate, unit = (per_minute, "min") if per_minute >= 0.1 else (per_minute * 60, "h")
    return f"{rate:,.0f}/{unit}" if rate >= 10 else f"{rate:.2g}/{unit}"
