"""What retrieval hands to ranking."""

from typing import NamedTuple

from tiny_context.model.outline import Named
from tiny_context.search.index import SearchedFile
from tiny_context.search.passages import Passage
from tiny_context.search.scanning import Part


class Candidate(NamedTuple):
    file: SearchedFile
    part: Part
    passage: Passage
    score: float
    """Of the passage with its surroundings."""
    defines: Named | None = None
    """The name that the query asks for, if it defines that."""
    standing: float = 1
    """Below 1 for a test, an example or a generated file among source files."""
    number: int | None = None
    """In the index, if it is there."""
