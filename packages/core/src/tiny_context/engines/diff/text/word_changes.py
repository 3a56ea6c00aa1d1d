"""The changes of wording that a comparison lists, and how each is shown."""

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from tiny_context.engines.diff.alignment import Gap
from tiny_context.engines.diff.changes import ChangeKind, Clipper, marked, places, text_change_data
from tiny_context.engines.diff.text.key_terms import KeyTerm
from tiny_context.engines.diff.text.word_edits import is_whole_paragraphs
from tiny_context.engines.diff.text.words import Words, between, enclosing
from tiny_context.reply.phrases import number_ranges, one_line

_CONTEXT_WORDS = 10
_EDITS_IN_A_CHANGE = 8


@dataclass
class WordChange:
    kind: ChangeKind
    old: Words
    new: Words
    extent: Gap
    edits: list[Gap]
    key_terms: list[KeyTerm] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return self.old.heading(self.extent.old) if self.kind == "removed" else self.new.heading(self.extent.new)

    def located(self, side: Words, words: range) -> range:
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
            self.kind, old.locate(self.located(old, self.extent.old)), new.locate(self.located(new, self.extent.new))
        )
        if self.kind == "moved":
            origin = old.heading(self.extent.old)
            where += f" from {one_line(origin, 100)}" if origin and origin != self.heading else ""
            if self.edits:
                where += ", and edited"
            body = self.marked(clipper) if self.edits else one_line(new.text(self.extent.new[:60]), 140)
        elif self.kind == "changed":
            body = self.marked(clipper)
        else:
            body = clipper.text(new.text(self.extent.new) if self.kind == "added" else old.text(self.extent.old))
        return f"{where}: {body}".replace("\n", "\n  ")

    def marked(self, clipper: Clipper) -> str:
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
            (side.locate(self.located(side, words)), side.text(words))
            for side, words in ((self.old, self.extent.old), (self.new, self.extent.new))
        )
        data = text_change_data(self.kind, self.heading, old, new)
        return data | {"key_terms": self.key_terms} if self.key_terms else data


@dataclass
class RepeatedEdit:
    """The first of several places with the same edit, shown for them all."""

    occurrences: list[WordChange]
    heading: str = "Repeated edits"

    def preview(self, clipper: Clipper) -> str:
        first, document = self.occurrences[0], self.occurrences[0].new.document
        offsets = (each.new.span(each.located(each.new, each.extent.new)).start for each in self.occurrences)
        numbers = number_ranges((document.number_of(document.index_at(offset)) for offset in offsets), 20)
        where = f"changed {len(self.occurrences):,} times [b {document.unit} {numbers}]"
        return f"{where}: {first.marked(clipper)}".replace("\n", "\n  ")

    def to_data(self) -> dict[str, Any]:
        return self.occurrences[0].to_data() | {"times": len(self.occurrences)}


def grouped(old: Words, new: Words, edits: list[Gap]) -> list[WordChange]:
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
