"""What retrieval hands to ranking."""

from typing import NamedTuple

from tiny_context.search.index import SearchedFile
from tiny_context.search.passages import Passage
from tiny_context.search.scanning import Part


class Candidate(NamedTuple):
    file: SearchedFile
    part: Part
    passage: Passage
    score: float
    """Of the passage with its surroundings."""
    defines: bool = False


class MissingWord(NamedTuple):
    word: str
    nearest: list[str]
    used: bool
    """Whether those were searched for in its place."""
    parts: tuple[str, ...]
    """Of a compound."""


class Retrieved(NamedTuple):
    candidates: list[Candidate]
    weights: list[float]
    """The rarity of each of the query's concepts."""
    total: int
    """Passages that match, candidates or not."""
    missing: list[MissingWord]
