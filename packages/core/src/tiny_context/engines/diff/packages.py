"""Comparing two lock files by package."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from tiny_context.engines.diff.changes import ChangeKind, Clipper, Comparison, tally
from tiny_context.model.context import hint
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source

Packages = dict[str, dict[str, str]]
_SHORT_LINES = 200


@dataclass
class PackageChange:
    name: str
    before: list[str]
    after: list[str]
    """Only the versions that differ."""
    kept: list[str]
    heading = ""

    @property
    def kind(self) -> ChangeKind:
        return "changed" if self.kept or (self.before and self.after) else "added" if self.after else "removed"

    def preview(self, clipper: Clipper) -> str:
        before, after = ", ".join(self.before), ", ".join(self.after)
        kept = f" (keeps {', '.join(self.kept)})" if self.kept else ""
        if self.before == self.after:
            return f"{self.name} {after}: the same version, with another source or hash"
        if before and after:
            return f"{self.name} {before} → {after}{kept}"
        return f"{'added' if after else 'removed'} {self.name} {before or after}{kept}"

    def to_data(self) -> dict[str, Any]:
        return {"type": self.kind, "package": self.name, "before": self.before, "after": self.after, "kept": self.kept}


def compare_packages(sources: tuple[Source, Source], old: Packages, new: Packages) -> Comparison | None:
    """None if they pin the same, so that whatever else differs is shown as text."""
    changes = []
    for name in sorted(old.keys() | new.keys()):
        before, after = old.get(name, {}), new.get(name, {})
        shared = _in_order(before.keys() & after.keys())
        if before.keys() != after.keys():
            changes.append(
                PackageChange(name, _in_order(before.keys() - shared), _in_order(after.keys() - shared), shared)
            )
        if moved := [version for version in shared if before[version] != after[version]]:
            changes.append(PackageChange(name, moved, moved, []))
    if not changes:
        return None
    changes.sort(key=lambda each: (each.before == each.after, not (each.before and each.after), not each.after))
    kinds = Counter(change.kind for change in changes)
    counts: dict[str, int] = {kind: kinds[kind] for kind in ("changed", "added", "removed")}
    counts["unchanged"] = len(old.keys() - {change.name for change in changes})
    lines = hint("diff_files", a=sources[0].name, b=sources[1].name, mode="unified")
    return Comparison(
        mode="packages",
        summary=f"{count(len(changes), 'change')} of packages: {tally(counts)}",
        counts=counts,
        total=len(changes),
        changes=lambda skip: iter(changes[skip:]),
        identical=False,
        raw_tokens=sum(each.estimated_tokens() for each in sources),
        preface=[f"Compared by version, source and hash. For every line: {lines}"],
        usual_most=_SHORT_LINES,
    )


def _in_order(versions: set[str]) -> list[str]:
    return sorted(versions, key=lambda version: [part.zfill(12) for part in re.split(r"(\d+)", version)])
