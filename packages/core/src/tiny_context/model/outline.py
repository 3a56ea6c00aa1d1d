"""An Outline: what file_map shows, whatever the kind of file."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tiny_context.model.locator import Locator
from tiny_context.model.notes import Note


class Entry(NamedTuple):
    title: str
    level: int
    """From 1."""
    locator: Locator | None = None
    detail: str = ""
    """Shown after the title: a word count, a type, a size."""
    path: str | None = None
    """In a folder's outline, the file or folder."""
    shows_locator: bool = True
    """False where the preface gives it, since every entry has the same."""


@dataclass(kw_only=True)
class Outline:
    summary: str
    """For the title line, such as `PDF, 100 pages`."""
    entries: list[Entry]
    preface: list[str] = field(default_factory=list)
    """Lines shown before the entries, such as a module's imports."""
    notes: list[Note] = field(default_factory=list)
    raw_tokens: int


class Survey(NamedTuple):
    """A source file, as a map of its repository sees it."""

    purpose: str
    """The first sentence of its opening comment."""
    start: int
    """The line at which it starts a program. Zero if it doesn't."""
    symbols: list[tuple[str, str, int, int]]
    """Those at its top level: the name, the signature, and the first and last lines."""
    words: str
    """Each name that it mentions, between spaces. One that it calls ends in `(`."""
    shares_folder: bool
    """Whether its language lets it use the names in its folder without importing them."""


class Named(NamedTuple):
    """A name that source code defines, or seems to."""

    offset: int
    """Where its definition first spells it, which may be in the comment above."""
    name: str
    is_section: bool = False
    """False for a constant."""


class Sketch(NamedTuple):
    """Source code without a parse, for indexing. It may miss a definition, or see one where there is none."""

    text: str
    names: list[Named]
    """In reading order."""
    edges: set[int]
    """Where definitions start, with the comments above them, and where they end."""
