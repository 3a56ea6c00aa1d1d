"""Comparing documents by their wording, however it is wrapped, paginated or numbered."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from tiny_context.engines.diff.alignment import Gap
from tiny_context.engines.diff.changes import ChangeKind, Clipper, Comparison, marked, places, tally, text_change_data
from tiny_context.engines.diff.text.layout import Presentation, Side
from tiny_context.engines.diff.text.typesetting import Repeats
from tiny_context.engines.diff.text.word_edits import edits_within, is_whole_paragraphs, word_edits
from tiny_context.engines.diff.text.words import Words, between, enclosing
from tiny_context.reply.phrases import count, listing, one_line
from tiny_context.reply.tokens import estimate_tokens

_CONTEXT_WORDS = 10
_EDITS_IN_A_CHANGE = 8


@dataclass
class WordChange:
    kind: ChangeKind
    old: Words
    new: Words
    extent: Gap
    edits: list[Gap]

    @property
    def heading(self) -> str:
        return self.old.heading(self.extent.old) if self.kind == "removed" else self.new.heading(self.extent.new)

    def _located(self, side: Words, words: range) -> range:
        """Words taken from the end of a paragraph are missing from that paragraph, not from the next."""
        if words or self.kind != "changed" or not self._follows_text():
            return words
        return range(words.start - 1, words.start)

    def _follows_text(self) -> bool:
        side, words = (self.new, self.extent.new) if self.extent.new else (self.old, self.extent.old)
        return enclosing(side.paragraph_starts, words.start).start < words.start

    def preview(self, clipper: Clipper) -> str:
        old, new = self.old, self.new
        where = places(
            self.kind, old.locate(self._located(old, self.extent.old)), new.locate(self._located(new, self.extent.new))
        )
        if self.kind == "moved":
            origin = old.heading(self.extent.old)
            where += f" from {one_line(origin, 100)}" if origin and origin != self.heading else ""
            if self.edits:
                where += ", and edited"
            body = self._marked(clipper) if self.edits else one_line(new.text(self.extent.new[:60]), 140)
        elif self.kind == "changed":
            body = self._marked(clipper)
        else:
            body = clipper.text(new.text(self.extent.new) if self.kind == "added" else old.text(self.extent.old))
        return f"{where}: {body}".replace("\n", "\n  ")

    def _marked(self, clipper: Clipper) -> str:
        new, edits = self.new, self.edits[: max(clipper.characters // 60, _EDITS_IN_A_CHANGE)]
        parts = sum(bool(edit.old) + bool(edit.new) for edit in edits)
        first, last = edits[0], edits[-1]
        start = first.new_start - self._context(first, -1)
        text = ("…" if enclosing(new.sentence_starts, start).start < start else "") + new.text(
            range(start, first.new_start)
        )
        for edit, later in zip_longest(edits, edits[1:]):
            removed, added = self.old.text(edit.old), new.text(edit.new)
            space = self.old.space_before(edit.old_start) if edit.old else new.space_before(edit.new_start)
            text += (" " if text and space else "") + marked(clipper.text(removed, parts), clipper.text(added, parts))
            kept = range(edit.new_end, later.new_start if later else edit.new_end + self._context(last, 1))
            space = new.space_before(edit.new_end) if edit.new else self.old.space_before(edit.old_end)
            if kept and space:
                text += " "
            if len(kept) > 3 * _CONTEXT_WORDS:
                text += f"{new.text(kept[:_CONTEXT_WORDS])} … {new.text(kept[-_CONTEXT_WORDS:])}"
            else:
                text += new.text(kept)
        text += "…" if kept.stop < len(new) and enclosing(new.sentence_starts, kept.stop).start < kept.stop else ""
        return (
            " ".join(clipper.lines([text], len(self.edits) - len(edits) + 1, "edit")) if self.edits != edits else text
        )

    def _context(self, edit: Gap, direction: int) -> int:
        """How many words to show before (-1) or after (1) an edit: to the edge of its sentence, if that is near."""
        side, words = (self.new, edit.new) if edit.new else (self.old, edit.old)
        edge = words.start if direction < 0 else words.stop - 1
        sentence, paragraph = enclosing(side.sentence_starts, edge), enclosing(side.paragraph_starts, edge)
        near, far = (edge - each.start if direction < 0 else each.stop - edge - 1 for each in (sentence, paragraph))
        available = edit.new_start if direction < 0 else len(self.new) - edit.new_end
        return min(near if 2 <= near <= 1.6 * _CONTEXT_WORDS else _CONTEXT_WORDS, far, available)

    def to_data(self) -> dict[str, Any]:
        old, new = (
            (side.locate(self._located(side, words)), side.text(words))
            for side, words in ((self.old, self.extent.old), (self.new, self.extent.new))
        )
        return text_change_data(self.kind, self.heading, old, new)


def compare_prose(old_side: Side, new_side: Side) -> Comparison:
    layout = Presentation(old_side, new_side)
    old, new = (Words(side.document, side.format, side.skipped) for side in (old_side, new_side))
    gaps, edits, moves = word_edits(old, new)
    if old.format is not new.format:
        old_repeats = Repeats(old, new, new_side.running.letters)
        new_repeats = Repeats(new, old, old_side.running.letters)
        edits = [
            edit
            for edit in edits
            if (edit.old and edit.old not in old_repeats) or (edit.new and edit.new not in new_repeats)
        ]
    changes = _grouped(old, new, edits)
    changes += [WordChange("moved", old, new, move, edits_within(old, new, move)) for move in moves]
    changes.sort(key=lambda change: (change.extent.new_start, change.extent.new_end))

    kinds = Counter(change.kind for change in changes)
    counts: dict[str, int] = {kind: kinds[kind] for kind in ("changed", "added", "removed", "moved")}
    renumbered = _renumbered(old, new, gaps)
    preface = [*layout.differences]
    if renumbered:
        examples = listing(renumbered, 2) if len(renumbered) < 3 else f"{renumbered[0]} … {renumbered[-1]}"
        preface.append(f"{count(len(renumbered), 'clause')} renumbered: {examples}")
    return Comparison(
        mode="document",
        summary=f"{count(len(changes), 'change')}: {tally(counts)}" if changes else "no changes in the text",
        counts=counts | {"renumbered": len(renumbered)},
        total=len(changes),
        changes=lambda skip: iter(changes[skip:]),
        identical=not changes and not preface,
        raw_tokens=estimate_tokens(old.document.text) + estimate_tokens(new.document.text),
        preface=preface,
        not_compared=layout.not_compared,
    )


def _grouped(old: Words, new: Words, edits: list[Gap]) -> list[WordChange]:
    """Edits that lie close together in one paragraph are one change."""
    changes: list[WordChange] = []
    for edit in edits:
        kind: ChangeKind = "changed"
        if not edit.old and is_whole_paragraphs(new, edit.new):
            kind = "added"
        elif not edit.new and is_whole_paragraphs(old, edit.old):
            kind = "removed"
        last = changes[-1] if changes else None
        if last and last.kind == kind == "changed" and len(last.edits) < _EDITS_IN_A_CHANGE:
            kept = range(last.extent.new_end, edit.new_start)
            is_near = len(kept) == edit.old_start - last.extent.old_end <= 3 * _CONTEXT_WORDS
            if is_near and not between(new.paragraph_starts, kept.start, kept.stop + 1):
                last.extent = last.extent.through(edit)
                last.edits.append(edit)
                continue
        changes.append(WordChange(kind, old, new, edit, [edit]))
    return changes


def _renumbered(old: Words, new: Words, gaps: list[Gap]) -> list[str]:
    starts, found = [gap.old_start for gap in gaps], []
    for label in old.labels:
        at = bisect_right(starts, label) - 1
        earlier = gaps[at] if at >= 0 else Gap(0, 0, 0, 0)
        match = label - earlier.old_end + earlier.new_end
        if label >= earlier.old_end and old.word(label) != new.word(match):
            found.append(f"{old.word(label)} → {new.word(match)} [b {new.locate(range(match, match + 1))}]")
    return found
