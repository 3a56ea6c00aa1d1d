"""A changed, added or removed record or table row, and the order in which they are listed."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from tiny_context.engines.diff.changes import ChangeKind, Clipper
from tiny_context.engines.diff.rows.fields import MISSING, FieldChange
from tiny_context.model.locator import Locator
from tiny_context.reply.phrases import clip, count, listing

Group = TypeVar("Group")

ROW_KINDS: tuple[ChangeKind, ...] = ("changed", "added", "removed")
_SAMPLE = 20
_ROW_SHARE = 8
"""An added or removed row gets this fraction of the room that a changed one does."""


@dataclass(kw_only=True)
class RowChange:
    kind: ChangeKind
    key: dict[str, Any]
    fields: list[FieldChange]
    old: Locator | None
    new: Locator | None
    show: Callable[[Any], str]
    heading: str = ""

    def preview(self, clipper: Clipper) -> str:
        key = ", ".join(f"{clip(name, 60)}={clipper.text(self.show(value), 4)}" for name, value in self.key.items())
        side, locator = ("b", self.new) if self.kind != "removed" else ("a", self.old)
        head = " ".join(filter(None, [self.kind, key, f"[{side} {locator}]" if locator else ""]))
        fields = [each for each in self.fields if each.field not in self.key][: clipper.characters // 8]
        total = sum(each.field not in self.key for each in self.fields)
        room = clipper.characters if self.kind == "changed" else max(clipper.characters // _ROW_SHARE, 300)
        texts = clipper.lines([self._field(each, clipper) for each in fields], total, "field", room)
        return f"{head}: {'; '.join(texts)}" if texts else head

    def _field(self, change: FieldChange, clipper: Clipper) -> str:
        name = clip(change.field, 100)
        before, after = ("(missing)" if value is MISSING else self.show(value) for value in change[1:])
        if self.kind != "changed":
            return f"{name}={clipper.text(after if self.kind == 'added' else before, _ROW_SHARE)}"
        before, after = clipper.pair(before, after)
        if _as_seen(before) == _as_seen(after):
            before, after = (each.encode("ascii", "backslashreplace").decode() for each in (before, after))
        return f"{name}: {before} → {after}"

    def to_data(self) -> dict[str, Any]:
        places = {side: locator.to_data() for side, locator in (("a", self.old), ("b", self.new)) if locator}
        table = {"table": self.heading} if self.heading else {}
        fields = [each.to_data() for each in self.fields]
        return {"type": self.kind, **table, "key": self.key, **places, "fields": fields}


def _as_seen(text: str) -> str:
    """Values that differ in an odd space or a split accent look the same, so they are shown escaped."""
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text)))


def listing_order(sizes: Mapping[Group, int], skip: int) -> Iterator[tuple[Group, range]]:
    """Runs from each group of changes. A few of every group come first, so that a short preview shows them all."""
    sample = max(_SAMPLE // max(sum(map(bool, sizes.values())), 1), 1)
    for part in (slice(sample), slice(sample, None)):
        for group, size in sizes.items():
            run = range(size)[part]
            if run[skip:]:
                yield group, run[skip:]
            skip = max(skip - len(run), 0)


def row_summary(counts: Mapping[str, int], noun: str) -> str:
    if not any(counts[kind] for kind in ROW_KINDS):
        return f"{count(counts['unchanged'], noun)} unchanged"
    return f"{noun}s: " + ", ".join(f"{counts[kind]:,} {kind}" for kind in ("added", "removed", "changed", "unchanged"))


def changes_by(noun: str, counts: Mapping[str, int]) -> list[str]:
    """A line on where the changes are, commonest first."""
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    return [f"Changes by {noun}: {listing([f'{name} {number:,}' for name, number in ranked], 12)}"] if ranked else []
