"""Comparing two runs' logs by template, since every line differs by its time."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, NamedTuple

from tiny_context.engines.diff.changes import Clipper, Comparison, notes_of, tally
from tiny_context.logs.files import LogFile
from tiny_context.logs.levels import Severity, severity_of
from tiny_context.logs.matching import Matcher
from tiny_context.logs.templates import Miner, Template
from tiny_context.model.context import hint
from tiny_context.model.locator import Locator, Unit
from tiny_context.reply.masking import masked
from tiny_context.reply.phrases import clip, count
from tiny_context.sources.source import Source

Fate = Literal["new", "gone", "more", "fewer"]
_FATES: tuple[Fate, ...] = ("new", "more", "gone", "fewer")
_LEAST_RATIO = 2.0
_LEAST_DEVIATIONS = 3.0
_LINES_TRIED = 500


class _Seen(NamedTuple):
    records: int
    line: int
    sample: str


@dataclass
class TemplateChange:
    fate: Fate
    template: Template
    before: _Seen | None
    after: _Seen | None
    heading = ""

    @property
    def counts(self) -> list[int]:
        return [each.records if each else 0 for each in (self.before, self.after)]

    @property
    def severity(self) -> Severity:
        return Severity.ERROR if self.template.crash else severity_of(self.template.level, self.template.text)

    def preview(self, clipper: Clipper) -> str:
        seen = self.after or self.before
        assert seen
        times = " → ".join(f"×{each:,}" for each in self.counts if each)
        head = " ".join(filter(None, [self.fate, times, self.template.level, clip(self.template.text, 200)]))
        return f"{head}\n  [{'b' if self.after else 'a'} {Locator.of(Unit.LINES, seen.line)}] {clip(seen.sample, 300)}"

    def to_data(self) -> dict[str, Any]:
        before, after = (
            each and {"count": each.records, "line": each.line, "sample": each.sample}
            for each in (self.before, self.after)
        )
        return {
            "type": self.fate,
            "template": self.template.text,
            "level": self.template.level,
            "before": before,
            "after": after,
        }


def are_separate_runs(old: Source, new: Source) -> bool:
    """Logs that share most of their first lines, as one that has grown does, are better compared by line."""
    before, after = (set(islice(filter(str.strip, each.sample.splitlines()), _LINES_TRIED)) for each in (old, new))
    return len(before & after) < min(len(before), len(after)) / 2 and all(
        LogFile(each).reader.layout.clock for each in (old, new)
    )


def compare_logs(old: Source, new: Source) -> Comparison:
    miner, logs = Miner(), [LogFile(old), LogFile(new)]
    met = [_templates_in(log, miner) for log in logs]
    before, after = (_merged(each) for each in met)
    totals = [sum(seen.records for seen in each.values()) for each in (before, after)]
    changes = [
        TemplateChange(fate, template, before.get(template), after.get(template))
        for template in {**before, **after}
        if (fate := _fate(before.get(template), after.get(template), totals))
    ]
    changes.sort(
        key=lambda each: (each.fate in ("gone", "fewer"), -each.severity, _FATES.index(each.fate), -max(each.counts))
    )
    fates = Counter(change.fate for change in changes)
    counts: dict[str, int] = {fate: fates[fate] for fate in _FATES}
    counts["unchanged"] = len({**before, **after}) - len(changes)
    lines = hint("diff_files", a=old.name, b=new.name, mode="unified")
    return Comparison(
        mode="log",
        summary=f"{totals[0]:,} → {count(totals[1], 'record')} · templates: {tally(counts)}",
        counts=counts,
        total=len(changes),
        changes=lambda skip: iter(changes[skip:]),
        identical=False,
        raw_tokens=old.estimated_tokens() + new.estimated_tokens(),
        preface=[f"Compared by template, so times, numbers and IDs don't count. For every line: {lines}"],
        notes=notes_of(*([*log.source.notes, *log.reader.counts.lines.notes] for log in logs)),
    )


def _templates_in(log: LogFile, miner: Miner) -> dict[Template, _Seen]:
    matcher, counts, firsts = Matcher(log.reader.layout, miner), Counter[Template](), dict[Template, tuple[int, str]]()
    for batch in log.batches():
        templates, roots = matcher.match(batch)
        counts.update(templates)
        for template in (each for each in dict.fromkeys(templates) if each not in firsts):
            at = templates.index(template)
            firsts[template] = (
                batch.numbers[at],
                masked(batch.lines[at][:1_000] + (f" ⇒ {roots[at]}" if at in roots else "")),
            )
    return {template: _Seen(counts[template], *first) for template, first in firsts.items()}


def _merged(met: dict[Template, _Seen]) -> dict[Template, _Seen]:
    """Under the templates that they became part of."""
    merged: dict[Template, _Seen] = {}
    for template, seen in met.items():
        first = merged.get(template.current)
        merged[template.current] = first._replace(records=first.records + seen.records) if first else seen
    return merged


def _fate(before: _Seen | None, after: _Seen | None, totals: list[int]) -> Fate | None:
    """A change must show in the count and in the share, so that neither a longer run nor a flood moves the others."""
    if not before or not after:
        return "gone" if before else "new"
    scale = totals[1] / totals[0]
    for fate, few, many, growth in (("more", before, after, scale), ("fewer", after, before, 1 / scale)):
        expected = few.records * max(growth, 1)
        is_sure = many.records - expected > _LEAST_DEVIATIONS * math.sqrt(many.records + expected)
        # A flood is most of its log, so its own share can't grow as far as its count does.
        others = totals[fate == "more"] - many.records, totals[fate != "more"] - few.records
        is_flood = (
            others[0] and others[1] and many.records > 4 * _LEAST_RATIO * few.records * max(others[0] / others[1], 1)
        )
        if (is_sure and many.records >= _LEAST_RATIO * expected) or (is_flood and many.records > 30):
            return "more" if fate == "more" else "fewer"
    return None
