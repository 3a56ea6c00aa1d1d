"""What an analysis of a log finds, as plain data that the cache can hold."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

from tiny_context.logs.levels import Severity, severity_of
from tiny_context.model.notes import Note, notes_from

_CHANGE = re.compile(r"(?i)accepted|login|logged in|sudo|deploy|releas|roll|restart|shut|config|migrat|chang|kill|flag")


class Sample(NamedTuple):
    file: int
    """An index into the summary's files."""
    line: int
    time: float | None
    text: str


class Trace(NamedTuple):
    root: str
    records: int
    file: int
    line: int
    last_line: int


@dataclass(kw_only=True, eq=False)
class Cluster:
    """The records of one template."""

    id: int
    template: str
    level: str | None
    severity: Severity
    count: int
    first: float | None
    last: float | None
    sample: Sample
    """The first record's first line."""
    gist: str
    """The sample without its time and level."""
    bucket_seconds: int
    buckets: dict[int, int]
    """Records by their time divided by `bucket_seconds`, which all of a summary's clusters share."""
    values: list[str] = field(default_factory=list)
    """Those that stand out, such as `upstream=db-2 98%`."""
    values_in_bursts: dict[str, list[str]] = field(default_factory=dict)
    """Further values that stand out within a burst of the whole log, by the burst's `name`."""
    traces: list[Trace] = field(default_factory=list)
    """The commonest first."""
    occurrences: list[Sample] = field(default_factory=list)
    """The gist of every record, when there are only a few."""

    @property
    def is_notable(self) -> bool:
        """Whether it tells of trouble or of a change."""
        return bool(self.severity or _CHANGE.search(self.template))


@dataclass(kw_only=True)
class Summary:
    files: list[str]
    lines: int
    layout: str
    is_zoned: bool
    clusters: list[Cluster]
    notes: list[Note]
    open_orders: list[str]
    """If the dates read in several ways: those. The times are then not to be shown."""
    unread_bytes: int = 0
    """Roughly, where the call ran out of time. All else then tells of only the lines that were read."""

    @property
    def first(self) -> float | None:
        return min((each.first for each in self.clusters if each.first is not None), default=None)

    @property
    def last(self) -> float | None:
        return max((each.last for each in self.clusters if each.last is not None), default=None)

    @property
    def records(self) -> int:
        return sum(each.count for each in self.clusters)

    @property
    def levels(self) -> dict[str, int]:
        """The gravest first. Records with no level are left out."""
        levels: Counter[str] = Counter()
        for each in self.clusters:
            if each.level:
                levels[each.level] += each.count
        return dict(sorted(levels.items(), key=lambda item: (-severity_of(item[0]), -item[1])))

    @cached_property
    def buckets(self) -> dict[Severity, dict[int, int]]:
        """The clusters' own, added up. Fatal records count as errors."""
        totals = {severity: defaultdict[int, int](int) for severity in Severity if severity <= Severity.ERROR}
        for cluster in self.clusters:
            total = totals[min(cluster.severity, Severity.ERROR)]
            for bucket, records in cluster.buckets.items():
                total[bucket] += records
        return dict(totals)

    def to_data(self) -> dict[str, Any]:
        clusters = [vars(each) | {"buckets": [[*each.buckets], [*each.buckets.values()]]} for each in self.clusters]
        return {each.name: getattr(self, each.name) for each in fields(self)} | {"clusters": clusters}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Summary":
        for each in data["clusters"]:
            each["severity"] = Severity(each["severity"])
            each["sample"] = Sample(*each["sample"])
            each["buckets"] = dict(zip(*each["buckets"], strict=True))
            each["traces"] = [Trace(*trace) for trace in each["traces"]]
            each["occurrences"] = [Sample(*sample) for sample in each["occurrences"]]
        data["clusters"] = [Cluster(**each) for each in data["clusters"]]
        data["notes"] = notes_from(data["notes"])
        return cls(**data)
