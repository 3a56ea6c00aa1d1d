"""The index of the files asked about, as one view of their segments.

Word statistics count only the passages that are live, so the ranking never depends on what else the segments hold, or
on how the files are spread among them.
"""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import NamedTuple

from tiny_context.model.document import Document
from tiny_context.search.indexing import Indexed
from tiny_context.search.passages import Passage
from tiny_context.search.segments import FileFacts
from tiny_context.search.terms import term_of
from tiny_context.sources.source import Source
from tiny_context.views.documents import first_part


class SearchedFile(NamedTuple):
    """A file that is being searched."""

    position: int
    """In the selection. It breaks ties."""
    source: Source
    facts: FileFacts


class Index:
    """Passages are numbered through all the segments. Those numbers differ with the cache, so never order by them."""

    def __init__(self, indexed: Indexed) -> None:
        self.sources, self.errors, self._documents = indexed.sources, indexed.errors, indexed.documents
        self.segments = [each.segment for each in indexed.segments]
        self._positions = [each.positions for each in indexed.segments]
        self._bases = list(accumulate((len(segment.lengths) for segment in self.segments), initial=0))
        facts: dict[int, FileFacts] = {}
        self.tokens, self.lengths = 0, array("I")
        for segment, positions in indexed.segments:
            facts.update(zip(positions.values(), map(segment.files.__getitem__, positions), strict=True))
            self.tokens += sum(map(segment.tokens.__getitem__, positions))
            self.lengths += segment.lengths
        self.facts = dict(zip(order := sorted(facts), map(facts.__getitem__, order), strict=True))
        self.kinds = Counter(self.facts.values())
        """How many files have the same facts."""
        by_language: Counter[str] = Counter()
        for kind, files in self.kinds.items():
            by_language[kind.language] += files
        self.languages = [language for language, _ in by_language.most_common() if language]
        self.masked = {
            base + number
            for base, each in zip(self._bases, indexed.segments, strict=False)
            if not each.is_whole
            for file in range(len(each.segment.files))
            if file not in each.positions
            for number in each.segment.numbers_of(file)
        }
        self.passage_count = len(self.lengths) - len(self.masked)
        self.characters = sum(each.characters for each in self.segments)
        self.characters -= sum(self.lengths[number] for number in self.masked)

    def positions_where(self, holds: Callable[[FileFacts], object]) -> list[int]:
        kinds = set(filter(holds, self.kinds))
        return [position for position, facts in self.facts.items() if facts in kinds] if kinds else []

    def file(self, position: int) -> SearchedFile:
        return SearchedFile(position, self.sources[position], self.facts[position])

    def counts(self, prefixes: Iterable[str]) -> Counter[int]:
        """How often each live passage holds the keys that start with any of these."""
        counts: Counter[int] = Counter()
        for prefix in prefixes:
            for base, segment in zip(self._bases, self.segments, strict=False):
                for numbers in segment.postings(prefix):
                    counts.update(map(base.__add__, numbers) if base else numbers)
        for number in self.masked.intersection(counts) if self.masked else ():
            del counts[number]
        return counts

    def word_counts(self, word: str) -> Counter[int]:
        """How often each live passage holds some form of a word."""
        return self.counts({term_of(word, language) + " " for language in self.languages})

    def spelling_count(self, word: str) -> int:
        """How many live passages hold a word spelt just so."""
        return len(self.counts({f"{term_of(word, language)} {word} " for language in self.languages}))

    def place(self, number: int) -> tuple[int, range]:
        """The position of a passage's file, and the numbers of all that file's passages."""
        at = bisect_right(self._bases, number) - 1
        base, firsts = self._bases[at], self.segments[at].firsts
        file = bisect_right(firsts, number - base) - 1
        return self._positions[at][file], range(base + firsts[file], base + firsts[file + 1])

    def passages_in(self, wanted: Iterable[int]) -> set[int]:
        """Those of the files at some positions."""
        chosen = set(wanted)
        return {
            base + number
            for base, segment, positions in zip(self._bases, self.segments, self._positions, strict=False)
            for file, position in positions.items()
            if position in chosen
            for number in segment.numbers_of(file)
        }

    def reading_order(self, number: int) -> tuple[int, int]:
        return self.place(number)[0], number

    def passage(self, number: int) -> Passage:
        at = bisect_right(self._bases, number) - 1
        return self.segments[at].passage(number - self._bases[at])

    def spellings(self) -> list[str]:
        """Lists of words, each between newlines. Some may be from files that have changed."""
        return [segment.spellings for segment in self.segments]

    def document(self, position: int) -> Document:
        if position not in self._documents:
            self._documents[position] = first_part(self.sources[position])
        return self._documents[position]
