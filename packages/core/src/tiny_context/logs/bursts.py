"""Bursts: stretches in which errors, warnings or all records came far faster than is normal for this log.

Counts are treated as Poisson. A burst is the run of time steps that a high rate explains best, and it is kept only if
that rate is several times the normal one and chance is a very poor explanation.
"""

import math
from dataclasses import dataclass
from statistics import median

from tiny_context.logs.levels import Severity
from tiny_context.logs.summary import Cluster, Sample, Summary
from tiny_context.logs.timeline import Axis

_LEAST_RECORDS = 10
_LEAST_RATIO = 3.0
_LEAST_EVIDENCE = 16.0
"""A log-likelihood ratio."""
_LEAST_STEPS = 8
_BLOCKS = 40
_MOST_PER_SERIES = 8
_LEAD_SECONDS, _LONGEST_LEAD_SECONDS = 600, 2 * 3600
_SHORTEST_WITH_A_PACE = 120
"""Seconds."""
_SERIES = {Severity.ERROR: "errors", Severity.WARNING: "warnings", Severity.ROUTINE: "records"}


@dataclass(frozen=True, kw_only=True)
class Burst:
    severity: Severity
    """Of the records that came fast. ROUTINE stands for all records."""
    start: float
    end: float
    records: int
    per_minute: float
    normal_per_minute: float
    rose: list[tuple[Cluster, int]]
    """With the records that each has in the burst, most first."""
    new_before: list[tuple[Cluster, Sample]]
    """Templates that first appeared, or rare ones that came, just before it. The most telling first."""

    @property
    def name(self) -> str:
        return f"{self.start:.0f}"

    @property
    def what(self) -> str:
        return _SERIES[self.severity]


def find_bursts(summary: Summary, context: Summary) -> list[Burst]:
    """Errors first, and then by size. `context` is the whole log, of which `summary` may be a part."""
    if context.first is None or summary.first is None:
        return []
    axis = Axis(context)
    if axis.steps < _LEAST_STEPS:
        return []
    everything = axis.series(summary)
    bursts: list[Burst] = []
    taken: list[range] = []
    for severity in _SERIES:
        members = [each for each in summary.clusters if min(each.severity, Severity.ERROR) == severity or not severity]
        series = axis.series(summary, severity) if severity else everything
        normal = _normal_rate(series)
        opening = series[: len(series) // 5]
        # Trouble that begins and then lasts is a burst, though it may fill most of the log.
        if severity and normal * len(opening) > 10 * (sum(opening) + 2):
            normal = sum(opening) / len(opening)
        for steps in _stretches(series, normal):
            if any(steps.start < other.stop and other.start < steps.stop for other in taken):
                continue
            if _follows_traffic(series, everything, steps) if severity else _is_daily_round(steps, axis):
                continue
            taken.append(steps)
            burst = _described(severity, members, steps, normal, axis, summary, context)
            # More of everything alike says nothing, and nor does a program's start in a log of a few moments.
            if severity or (burst.rose and axis.steps * axis.step_seconds > _SHORTEST_WITH_A_PACE):
                bursts.append(burst)
    return bursts


def _normal_rate(series: list[int]) -> float:
    """Records a step in the ordinary blocks of the log, even when a burst takes up most of it."""
    size = max(len(series) // _BLOCKS, 1)
    blocks = sorted(sum(series[start : start + size]) for start in range(0, len(series) - size + 1, size))
    quiet, usual = blocks[len(blocks) // 5], median(blocks)
    usual = quiet if usual > 10 * (quiet + 1) else usual
    ordinary = [block for block in blocks if block <= 2 * usual + 3 * math.sqrt(usual) + 3]
    return sum(ordinary) / len(ordinary) / size


def _stretches(series: list[int], normal: float) -> list[range]:
    base = max(normal, 2 / len(series))
    left = list(map(float, series))
    found: list[tuple[int, range]] = []
    while len(found) <= _MOST_PER_SERIES:
        rough = _best_run(left, range(len(left)), base, max(4 * base, 30 / len(series)))
        steps = _tightened(left, rough, base)
        if not steps:
            break
        records = sum(series[steps.start : steps.stop])
        expected = base * len(steps)
        evidence = records * math.log(records / expected) - (records - expected)
        if records < _LEAST_RECORDS or records < _LEAST_RATIO * expected or evidence < _LEAST_EVIDENCE:
            break
        # What fills the log, but for one more of its usual pauses, has no normal to be set against.
        if len(series) - len(steps) > max(2 * len(_longest_lull(left, steps, base)), len(series) / 20):
            found.append((records, steps))
        left[steps.start : steps.stop] = [-math.inf] * len(steps)
    # What keeps recurring at one size is the log's rhythm, such as an hourly job.
    rhythm = found[-1][0] if len(found) > _MOST_PER_SERIES else 0
    return [steps for records, steps in sorted(found, key=lambda each: -each[0]) if records > 3 * rhythm]


def _tightened(series: list[float], steps: range, normal: float) -> range:
    """A look at the run's own rate sheds ordinary records near its edges, and a long lull parts two bursts."""

    def records(part: range) -> float:
        return sum(series[part.start : part.stop])

    while steps and (rate := records(steps) / len(steps)) > normal:
        steps = _best_run(series, steps, normal, rate)
        lull = _longest_lull(series, steps, normal)
        if len(lull) < max(len(steps) / 5, len(series) / 20) or len(lull) * rate < _LEAST_EVIDENCE:
            return steps
        steps = max(range(steps.start, lull.start), range(lull.stop, steps.stop), key=records)
    return range(0)


def _longest_lull(series: list[float], within: range, normal: float) -> range:
    """The part of a run that the normal rate explains best."""
    rate = sum(series[within.start : within.stop]) / max(len(within), 1)
    return _best_run(series, within, rate, normal) if rate > normal else range(0)


def _best_run(series: list[float], within: range, rival: float, rate: float) -> range:
    """The run that one rate explains best against another."""
    gain, cost = math.log(rate / rival), rate - rival
    best, best_score, start, score = range(0), 0.0, within.start, 0.0
    for step in within:
        score += series[step] * gain - cost
        if score <= 0:
            start, score = step + 1, 0.0
        elif score > best_score:
            best, best_score = range(start, step + 1), score
    return best


def _follows_traffic(series: list[int], everything: list[int], steps: range) -> bool:
    """Whether these were the same small share of the records as always."""
    inside, all_inside = sum(series[steps.start : steps.stop]), sum(everything[steps.start : steps.stop])
    share_outside = (sum(series) - inside) / max(sum(everything) - all_inside, 1)
    return share_outside < 0.3 and inside / all_inside < 2 * share_outside


def _is_daily_round(steps: range, axis: Axis) -> bool:
    """Busy hours are no burst."""
    return len(steps) > axis.steps / 4


def _described(
    severity: Severity,
    members: list[Cluster],
    steps: range,
    normal: float,
    axis: Axis,
    summary: Summary,
    context: Summary,
) -> Burst:
    inside = {each.id: axis.records_between(each, steps.start, steps.stop) for each in summary.clusters}
    records = sum(inside[each.id] for each in members)
    share_of_time = len(steps) / max(axis.steps - len(steps), 1)

    def rose(cluster: Cluster) -> bool:
        expected = (cluster.count - inside[cluster.id]) * share_of_time
        enough = max(3, 0.02 * records, 2.5 * expected, expected + 5 * math.sqrt(expected))
        return inside[cluster.id] >= enough

    risen = sorted(
        filter(rose, summary.clusters), key=lambda each: (-min(each.severity, Severity.ERROR), -inside[each.id])
    )
    member_ids = {each.id for each in members}
    start, end = _edges(members, steps, axis)
    minutes = len(steps) * axis.step_seconds / 60
    return Burst(
        severity=severity,
        start=start,
        end=end,
        records=records,
        per_minute=records / minutes,
        normal_per_minute=normal * 60 / axis.step_seconds,
        rose=[(each, inside[each.id]) for each in risen],
        new_before=_new_before(context, start, axis, {each.id for each in risen if each.id in member_ids}),
    )


def _edges(members: list[Cluster], steps: range, axis: Axis) -> tuple[float, float]:
    """To the second where a template began or ended with the burst, and otherwise to the step."""
    start, end = axis.time_at(steps.start), axis.time_at(steps.stop)
    firsts = [each.first for each in members if each.first is not None and 0 <= each.first - start < axis.step_seconds]
    lasts = [each.last for each in members if each.last is not None and 0 < end - each.last <= axis.step_seconds]
    return min(firsts, default=start), max(lasts, default=end - 1)


def _new_before(context: Summary, start: float, axis: Axis, own: set[int]) -> list[tuple[Cluster, Sample]]:
    span = axis.steps * axis.step_seconds
    opened = axis.time_at(0)
    lead = min(max(_LEAD_SECONDS, span / 50), span / 3, _LONGEST_LEAD_SECONDS)
    earliest = max(start - lead, opened + min(span / 100, 60))
    found = []
    for cluster in context.clusters:
        if cluster.first is None or cluster.last is None or (cluster.id in own and cluster.first >= start):
            continue
        # A template that comes every so often is not new merely because the log began a short while before.
        usual_gap = (cluster.last - cluster.first) / cluster.count
        candidates = cluster.occurrences
        if not candidates and cluster.first - opened > 5 * usual_gap:
            candidates = [cluster.sample._replace(time=cluster.first, text=cluster.gist)]
        near = [each for each in candidates if each.time is not None and earliest <= each.time <= start]
        if near:
            found.append((cluster, near[-1]))
    return sorted(found, key=lambda each: (not each[0].is_notable, -(each[1].time or 0)))
