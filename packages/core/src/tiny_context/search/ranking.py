"""The second stage of a search: scoring each sentence of the candidate passages."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tiny_context.formats import Layout
from tiny_context.model.document import Span
from tiny_context.search.candidates import Candidate
from tiny_context.search.index import SearchedFile
from tiny_context.search.matching import Matcher
from tiny_context.search.passages import units_of
from tiny_context.search.query import Query
from tiny_context.search.scanning import Part

# The evidence for a sentence. Each kind is a sum over concepts of their rarity, so the weights are comparable.
_SENTENCE = 1.0
_ADJOINING = 0.3
_WORD_PAIR = 0.3
_PHRASE = 1.0
_KIN = 0.4
_REPEAT = 0.8
_DELETED = 0.7
"""Deleted words are short passages, which BM25 would put above the live text that says the same."""
_QUOTED = 0.8
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


class Match(NamedTuple):
    """A sentence or a line."""

    file: SearchedFile
    part: Part
    span: Span
    text: str
    score: float
    defines: bool = False
    """It starts the definition of a name that the query asks for."""
    line: int = 0
    """In code, its number."""
    concepts: frozenset[int] = frozenset()
    is_quoted: bool = False


def rank(query: Query, weights: Sequence[float], candidates: Iterable[Candidate]) -> list[Match]:
    """The sentences of some passages, best first. `weights` has the rarity of each of the query's concepts.

    The candidates may come from anywhere, and need not hold a word of the query.
    """
    scorer = _SentenceScorer(query, weights)
    matches = [match for candidate in candidates for match in scorer.sentences(candidate)]
    matches = _without_quoted_copies(sorted(matches, key=_best_first))
    return sorted(_with_repeats_lowered(matches), key=_best_first)


class _SentenceScorer:
    def __init__(self, query: Query, weights: Sequence[float]) -> None:
        self._query, self._weights = query, weights
        self._matchers: dict[str, Matcher] = {}

    def sentences(self, candidate: Candidate) -> Iterator[Match]:
        file, part, passage, passage_score, defines = candidate
        layout, language = Layout(file.facts.layout), file.facts.language
        if language not in self._matchers:
            self._matchers[language] = Matcher(self._query, language)
        matcher = self._matchers[language]
        units = units_of(passage.text, layout)
        texts = [passage.text[start:end] for start, end in units]
        held = list(map(matcher.concepts_in, texts))
        if not layout.is_prose and any(complete := list(map(self._query.without_strays, held))):
            held = complete
        in_heading = matcher.concepts_in(passage.heading) if layout is not Layout.CODE else set()
        for at, (start, end) in enumerate(units):
            # A passage that matches by its heading alone is represented by its start.
            if not held[at] and (at or any(held)):
                continue
            own = self._weight(held[at])
            adjoining = in_heading.union(*held[max(at - 1, 0) : at + 2]) - held[at]
            score = passage_score + _SENTENCE * own + _ADJOINING * self._weight(adjoining)
            if any(number + 1 in held[at] for number in held[at]):
                score += _WORD_PAIR * self._pairs(matcher.by_chunk(texts[at]))
            score += _PHRASE * own * self._query.phrase_share(texts[at])
            is_signature = defines and passage.heading.casefold() in texts[at].casefold()
            defines = defines and not is_signature
            if layout.is_prose:
                score += _KIN * self._weight(matcher.kin_in(texts[at]) - held[at])
            if file.facts.is_deleted(passage.start):
                score *= _DELETED
            span = Span(passage.start + start, passage.start + end)
            line = passage.line and passage.line + passage.text.count("\n", 0, start)
            score *= _QUOTED if passage.is_quoted else 1
            yield Match(file, part, span, texts[at], score, is_signature, line, frozenset(held[at]), passage.is_quoted)

    def _weight(self, concepts: set[int]) -> float:
        return math.fsum(self._weights[number] for number in concepts)

    def _pairs(self, chunks: list[tuple[int, ...]]) -> float:
        """For concepts that follow one another closely, as they do in the query."""
        firsts = {
            number
            for at, found in enumerate(chunks)
            for number in found
            if any(number + 1 in later for later in chunks[at : at + 3])
        }
        return math.fsum(min(self._weights[number : number + 2]) for number in firsts)


def _best_first(match: Match) -> tuple[object, ...]:
    return not match.defines, -match.score, match.file.position, match.part, match.span


def _without_quoted_copies(matches: list[Match]) -> list[Match]:
    """A sentence that replies quote is kept once: where it was written, if that was found."""
    if not any(match.is_quoted for match in matches):
        return matches
    words = [re.sub(r"^[> ]+|[\s*_]", "", match.text) for match in matches]
    kept: dict[str, int] = {}
    for at in sorted(range(len(matches)), key=lambda at: matches[at].is_quoted):
        kept.setdefault(words[at], at)
    return [match for at, match in enumerate(matches) if not match.is_quoted or kept[words[at]] == at]


def _with_repeats_lowered(matches: list[Match]) -> Iterator[Match]:
    """A sentence that repeats an earlier one, apart from its numbers, gets a lower score."""
    said = set()
    for match in matches:
        gist = match.text.strip().translate(_WITHOUT_DIGITS)
        yield match._replace(score=match.score * _REPEAT) if gist in said else match
        said.add(gist)
