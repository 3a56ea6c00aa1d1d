"""What a search found."""

from typing import NamedTuple

from tiny_context.model.notes import Note
from tiny_context.search.excerpts import Hit
from tiny_context.search.lookup import MissingWord
from tiny_context.sources.source import Source


class Wanted(NamedTuple):
    """Which hits, and how to quote them."""

    most: int
    offset: int
    context: int
    by_file: bool
    keep_weak: bool
    """Whether to go on to hits far below the best."""


class Results:
    def __init__(self) -> None:
        self.hits: list[Hit] = []
        self.total = 0
        """Passages that match."""
        self.has_more = False
        """Whether asking for more results would give more."""
        self.has_more_formulas = False
        self.passed = 0
        """Hits that the offset skipped."""
        self.other_uses: list[tuple[str, int]] = []
        """The file and line of further uses of a name whose definition was found."""
        self.deleted_in: list[tuple[str, int]] = []
        """The file and paragraph of the matches in deleted words that no hit shows."""
        self.with_formulas: list[Source] = []
        self.files = 0
        self.unreached: list[str] = []
        """The files that there was no time to read."""
        self.raw_tokens = 0
        self.notes: dict[str, list[Note]] = {}
        """By file name."""
        self.missing: list[MissingWord] = []
        self.cut_short = False
        """The query had too many words to use them all."""
        self.by_file: dict[str, int] = {}
        """Where that was asked for: every matching file, best first, with its count."""
        self.is_weak = False
        self.headings: list[str] = []
        """After a weak match: of the file that matches best."""
        self.method: Note | None = None
        """What a model did, if one is installed."""

    def add_notes(self, name: str, notes: list[Note]) -> None:
        if notes:
            self.notes[name] = [*self.notes.get(name, []), *notes]
