"""What a search found."""

from tiny_context.model.notes import Note
from tiny_context.search.candidates import MissingWord
from tiny_context.search.excerpts import Hit
from tiny_context.sources.source import Source


class Results:
    def __init__(self) -> None:
        self.hits: list[Hit] = []
        self.total = 0
        """Passages that match."""
        self.has_more = False
        """Whether asking for more results would give more."""
        self.other_uses: list[tuple[str, int]] = []
        """The file and line of further uses of a name whose definition was found."""
        self.deleted_in: list[tuple[str, int]] = []
        """The file and paragraph of the matches in deleted words that no hit shows."""
        self.with_formulas: list[Source] = []
        self.files = 0
        self.raw_tokens = 0
        self.notes: dict[str, list[Note]] = {}
        """By file name."""
        self.missing: list[MissingWord] = []
        self.cut_short = False
        """The query had too many words to use them all."""
