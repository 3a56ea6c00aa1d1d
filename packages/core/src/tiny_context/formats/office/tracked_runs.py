"""A paragraph of ODT or RTF while it is being read, with its tracked changes and comments."""

from typing import NamedTuple

from tiny_context.formats.office.marks import Mark
from tiny_context.formats.office.revisions import UNCHANGED, comment_on, redline_of
from tiny_context.formats.office.simple_document import Gathered, Runs
from tiny_context.formats.office.story import Item, Paragraph, former_text, paragraphs_in
from tiny_context.model.redlines import PARAGRAPH_MARK, REMOVALS, Redline, Segment


class TrackedRuns(Runs):
    def __init__(self, label: str = "") -> None:
        super().__init__()
        self.label = label
        """Its number or bullet, with a space."""
        self._tracked: list[tuple[Segment, Mark]] | None = None
        """Every run, once any is tracked."""
        self._removed: list[Item] = []
        """The deleted paragraphs before it."""

    def add(self, text: str, mark: Mark = Mark.NONE, change: Segment = UNCHANGED) -> None:
        if change.edit or self._tracked is not None:
            self.track(change.saying(text), mark)
        if change.edit not in REMOVALS:
            super().add(text, mark)

    def add_aside(self, text: str, change: Segment = UNCHANGED) -> None:
        if change.edit or self._tracked is not None:
            self.track(change.saying(text))
        if change.edit not in REMOVALS:
            super().add_aside(text)

    def add_note(self, found: Gathered, content: list[Item], change: Segment, *, is_endnote: bool) -> None:
        """A deleted note takes no number, and is shown where its mark was."""
        if change.edit in REMOVALS:
            self.track(change.saying(f"[{'endnote' if is_endnote else 'footnote'}: {former_text(content)}]"))
        else:
            self.add_aside(found.add_note(content, is_endnote=is_endnote), change)

    def add_comment(self, comment: Segment, start: "Position | None") -> None:
        """At the end of what it is on, which began at `start`."""
        words = start.runs.words_since(start.position) if start else ""
        words += f" … {self.words_since(0)}" if start and start.runs is not self else ""
        self.track(comment._replace(detail=", ".join(filter(None, [comment_on(words), comment.detail]))))

    def track(self, segment: Segment, mark: Mark = Mark.NONE) -> None:
        """For the redline alone."""
        if self._tracked is None:
            self._tracked = [(Segment(text), its_mark) for text, its_mark in self._all]
        self._tracked.append((segment, mark))

    def add_break(self, change: Segment) -> None:
        """A tracked end of a paragraph. It is shown only after words that were not added or removed with it."""
        if not any(text.strip() for text, _ in self._all):
            if change.edit in REMOVALS and (redline := self._redline("")):
                self._removed.append(Paragraph.removed(redline))
                self._tracked = None
        elif change.edit in REMOVALS or not (self._tracked and self._last_words().edit):
            self.track(change.saying(PARAGRAPH_MARK))

    def _last_words(self) -> Segment:
        return next((each for each, _ in reversed(self._tracked or []) if each.text.strip()), UNCHANGED)

    def _redline(self, label: str) -> Redline | None:
        redline = redline_of([(Segment(label), Mark.NONE), *self._tracked]) if self._tracked else []
        return redline if any(each.edit for each in redline) and any(each.text.strip() for each in redline) else None

    def paragraphs(self, level: int = 0, *, in_contents: bool = False) -> list[Item]:
        found = super().paragraphs(level, in_contents=in_contents)
        for paragraph in paragraphs_in(found):
            paragraph.text, paragraph.bare = self.label + paragraph.text, (self.label + paragraph.bare).rstrip()
            paragraph.redline = self._redline(self.label)
        if not found and (redline := self._redline("")):
            found = [Paragraph.removed(redline)]
        return self._removed + found


class Position(NamedTuple):
    runs: TrackedRuns
    position: int
