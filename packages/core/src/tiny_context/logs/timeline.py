"""Records over time, on one axis that a few stray times far from the rest don't stretch."""

from collections import Counter
from itertools import pairwise, repeat

from tiny_context.logs.levels import Severity
from tiny_context.logs.summary import Cluster, Summary

_MOST_STEPS = 4_000
_ROUND_SECONDS = (1, 5, 10, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200)
_ROUND_DAYS = (1, 2, 4, 7, 14, 28, *(2**power for power in range(5, 25)))


class Axis:
    def __init__(self, summary: Summary, most_steps: int = _MOST_STEPS) -> None:
        """The summary must have times."""
        counts: Counter[int] = Counter()
        for buckets in summary.buckets.values():
            counts.update(buckets)
        first, last = _main_stretch(counts)
        width = summary.clusters[0].bucket_seconds
        widths = (each for each in (*_ROUND_SECONDS, *(days * 86_400 for days in _ROUND_DAYS)) if each % width == 0)
        self.step_seconds = next(each for each in widths if last * width // each - first * width // each < most_steps)
        self._first_step = first * width // self.step_seconds
        self.steps = last * width // self.step_seconds - self._first_step + 1

    def time_at(self, step: int) -> int:
        return (self._first_step + step) * self.step_seconds

    def series(self, summary: Summary, severity: Severity = Severity.ROUTINE) -> list[int]:
        """Of errors, of warnings, or else of all records."""
        series = [0] * self.steps
        per_step = self.step_seconds // summary.clusters[0].bucket_seconds
        for buckets in [summary.buckets[severity]] if severity else summary.buckets.values():
            for bucket, records in buckets.items():
                if 0 <= (step := bucket // per_step - self._first_step) < self.steps:
                    series[step] += records
        return series

    def records_between(self, cluster: Cluster, start: int, end: int) -> int:
        """From step `start` up to, but not including, step `end`."""
        low, high = self.time_at(start) // cluster.bucket_seconds, self.time_at(end) // cluster.bucket_seconds
        if high - low < len(cluster.buckets):
            return sum(map(cluster.buckets.get, range(low, high), repeat(0)))
        return sum(records for bucket, records in cluster.buckets.items() if low <= bucket < high)


def _main_stretch(counts: Counter[int]) -> tuple[int, int]:
    """The first and last bucket, less any end that holds under 2% of the records and lies far from the rest."""
    buckets = sorted(counts)
    while len(buckets) > 2:
        gap, cut = max((later - earlier, at) for at, (earlier, later) in enumerate(pairwise(buckets), 1))
        stray, main = sorted((buckets[:cut], buckets[cut:]), key=lambda side: sum(map(counts.__getitem__, side)))
        if gap < 20 * (main[-1] - main[0] + 1) or sum(map(counts.__getitem__, stray)) > 0.02 * counts.total():
            break
        buckets = main
    return buckets[0], buckets[-1]
