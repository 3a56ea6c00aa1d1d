"""The second stage of a search: scoring each sentence of the candidate passages."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from tiny_context.formats import Layout
from tiny_context.model.document import CELL_SEPARATOR, Span
from tiny_context.search.candidates import Candidate
from tiny_context.search.index import SearchedFile
from tiny_context.search.matching import Matcher
from tiny_context.search.passages import units_of
from tiny_context.search.query import Query
from tiny_context.search.scanning import Part

# The evidence for a sentence. Each kind is a sum over concepts of their rarity, so the weights are comparable.
_SENTENCE = 1.0
_ADJOINING = 0.2
_WORD_PAIR = 0.3
_PHRASE = 1.0
_KIN = 0.3
_HEADING = 0.35
_TABLE = 0.3
_NAMED_HEADING = 0.5
_NAMED_CLAUSE = 1.0
_NAMED_ROW = 0.8
_NAMED_DEFINITION = 0.8
"""These four are scaled by how much of the heading, label or name the query covers."""
_ONLY_LABEL = 0.85
_REPEAT = 0.8
_DELETED = 0.7
"""Deleted words are short passages, which BM25 would put above the live text that says the same."""
_QUOTED = 0.8
_OTHER_CASE = 0.7
_RUN_IN = re.compile(
    r"""(?:(?:Section|Article|SECTION|ARTICLE) )?[\W\d]{0,16}(?:\(?[a-z]\) *)?(?:"""
    r"""((?:[A-Z][\w/&'’-]*,?(?: +(?:of|and|or|for|to|the|on|in|by|&))* *){1,8}+)(?:[.:;–—]|$)"""
    r"""|(?:[Tt]he (?:term )?)?["“]?([A-Z][^"“”]{2,50})["”] """
    r"""(?:shall |will )?(?:means?|ha[sv]e? the meaning|refers? to))"""
)
"""A title at the start of a paragraph, `4.2 Governing Law.`, or the term that a sentence defines."""
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


class Match(NamedTuple):
    """A sentence or a line."""

    candidate: Candidate
    span: Span
    text: str
    score: float
    defines: bool = False
    """It starts the definition of a name that the query asks for."""
    line: int = 0
    """In code, its number."""
    concepts: frozenset[int] = frozenset()
    is_quoted: bool = False
    around: frozenset[int] = frozenset()
    """The concepts that it holds with its headings and its neighbours."""

    @property
    def file(self) -> SearchedFile:
        return self.candidate.file

    @property
    def part(self) -> Part:
        return self.candidate.part

    @property
    def place(self) -> tuple[int, Part, Span]:
        return self.file.position, self.part, self.span


def rank(
    query: Query, weights: Sequence[float], candidates: Iterable[Candidate], *, every_sentence: bool = False
) -> list[Match]:
    """The sentences of some passages, best first. `weights` has the rarity of each of the query's concepts.

    The candidates may come from anywhere, and need not hold a word of the query.
    """
    scorer = _SentenceScorer(query, weights)
    matches = [match for candidate in candidates for match in scorer.sentences(candidate, every=every_sentence)]
    matches = _without_quoted_copies(sorted(matches, key=best_first))
    return sorted(_with_repeats_lowered(matches), key=best_first)


class _SentenceScorer:
    def __init__(self, query: Query, weights: Sequence[float]) -> None:
        self._query, self._weights = query, weights
        self._matchers: dict[str, Matcher] = {}

    def sentences(self, candidate: Candidate, *, every: bool) -> Iterator[Match]:
        file, _, passage, passage_score, defined, standing, _ = candidate
        layout, language = Layout(file.facts.layout), file.facts.language
        if language not in self._matchers:
            self._matchers[language] = Matcher(self._query, language)
        matcher = self._matchers[language]
        units = units_of(passage.text, layout)
        texts = [passage.text[start:end] for start, end in units]
        held = list(map(matcher.concepts_in, texts))
        if not layout.is_prose and any(complete := list(map(self._query.without_strays, held))):
            held = complete
        in_heading = matcher.concepts_in(passage.heading) if passage.heading else set()
        in_table = matcher.concepts_in(passage.table) if passage.table else set()
        if in_heading:
            share = max(map(matcher.share_of, passage.heading.split("\n")))
            passage_score += (
                (_NAMED_HEADING if layout.is_prose else _NAMED_DEFINITION) * share * self._weight(in_heading)
            )
        for_clause = 0.0
        for at, (start, end) in enumerate(units):
            text, found = texts[at], held[at]
            is_row = layout.is_prose and CELL_SEPARATOR in text
            run_in = _RUN_IN.match(text) if layout.is_prose and not is_row else None
            if run_in:
                for_clause = _NAMED_CLAUSE * self._naming(matcher, run_in[1] or run_in[2]) if found else 0
            # A passage that matches by its heading alone is represented by its start.
            if not found and not for_clause and (at or any(held)) and not (every and layout.is_prose):
                continue
            own = self._weight(found)
            score = passage_score + for_clause + _HEADING * self._weight(in_heading - found)
            around = frozenset(in_heading).union(*held[max(at - 1, 0) : at + 2])
            score += _ADJOINING * self._weight(around - found - in_heading)
            if any(number + 1 in found for number in found):
                score += _WORD_PAIR * self._pairs(matcher.by_chunk(text))
            score += own * (_SENTENCE + _PHRASE * self._query.phrase_share(text))
            if is_row:
                around |= in_table
                score += _TABLE * self._weight(in_table - found - in_heading)
                score += _NAMED_ROW * matcher.share_of(text) * self._weight(found | in_table)
            elif layout.is_prose:
                score += _KIN * self._weight(matcher.kin_in(text) - found)
            if run_in and run_in.end() == len(text):
                score *= _ONLY_LABEL
            is_signature = defined is not None and start <= defined.offset - passage.start < end
            if file.facts.is_deleted(passage.start):
                score *= _DELETED
            span = Span(passage.start + start, passage.start + end)
            line = passage.line and passage.line + passage.text.count("\n", 0, start)
            score *= standing * (_QUOTED if passage.is_quoted else 1)
            # `TypeAdapter` asks for the class, and not for a method `typeAdapter`.
            score *= _OTHER_CASE if defined and is_signature and defined.name not in self._query.text else 1
            yield Match(candidate, span, text, score, is_signature, line, frozenset(found), passage.is_quoted, around)

    def _naming(self, matcher: Matcher, label: str) -> float:
        return matcher.share_of(label) * self._weight(matcher.concepts_in(label))

    def _weight(self, concepts: Set[int]) -> float:
        return math.fsum(map(self._weights.__getitem__, concepts)) if concepts else 0

    def _pairs(self, chunks: list[tuple[int, ...]]) -> float:
        """For concepts that follow one another closely, as they do in the query."""
        firsts = {
            number
            for at, found in enumerate(chunks)
            for number in found
            if any(number + 1 in later for later in chunks[at : at + 3])
        }
        return math.fsum(min(self._weights[number : number + 2]) for number in firsts)


def best_first(match: Match) -> tuple[object, ...]:
    return not match.defines, -match.score, match.candidate.file.position, match.candidate.part, match.span


def _without_quoted_copies(matches: list[Match]) -> list[Match]:
    """A sentence that replies quote is kept once: where it was written, if that was found."""
    if not any(match.is_quoted for match in matches):
        return matches
    words = list(map(_bare, matches))
    kept: dict[str, int] = {}
    for at in sorted(range(len(matches)), key=lambda at: matches[at].is_quoted):
        kept.setdefault(words[at], at)
    return [match for at, match in enumerate(matches) if not match.is_quoted or kept[words[at]] == at]


def without_earlier_copies(first: list[Match], later: Iterable[list[Match]]) -> Iterator[list[Match]]:
    """Later lots of matches, less the quotations of what an earlier lot has."""
    said = set(map(_bare, first))
    for matches in later:
        yield [match for match in matches if not match.is_quoted or _bare(match) not in said]
        said.update(map(_bare, matches))


def _bare(match: Match) -> str:
    return re.sub(r"^[> ]+|[\s*_]", "", match.text)


def _with_repeats_lowered(matches: list[Match]) -> Iterator[Match]:
    """A sentence that repeats an earlier one, apart from its numbers, gets a lower score."""
    said = set()
    for match in matches:
        gist = match.text.strip().translate(_WITHOUT_DIGITS)
        yield match._replace(score=match.score * _REPEAT) if gist in said else match
        said.add(gist)
