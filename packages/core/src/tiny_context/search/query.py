"""A question as weighted concepts and phrases."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import cache
from typing import NamedTuple

from tiny_context.search.languages import ENGLISH, LIGHT_WORDS, UNSPACED_QUESTION_WORDS, stop_words_for
from tiny_context.search.terms import Token, chunks_of, fold, term_of, tokens_of

_MOST_CONCEPTS = 120
_MOST_PHRASES = 8
_LONGEST_PHRASE = 300
_PART_OF_IDENTIFIER = 0.4
_RESPELT = 0.6
_LIGHT = 0.65
_ASIDE = 0.65
"""For the sentences around a question, which explain it or say how to answer."""
_TOPIC = 2.5
"""For a label before a question, as in `Refunds: how long do they take?`"""
_REPEATED = 0.25
_NAME = re.compile(
    r"\b(?!(?:Wh[a-z]+|How|Is|Are|Was|Were|Do|Does|Did|Has|Have|Can|The|In)\b)[A-Z][a-z]+(?: [A-Z][a-z]+)+"
)
"""Of several words."""
_ORDINALS = ("first", "second", "third", "fourth")


class Concept(NamedTuple):
    word: str
    weight: float
    token: int
    """Which of the query's tokens it comes from."""
    stands_in: bool = False
    """It is another way to write that token, and not the asker's own word."""


class Phrase(NamedTuple):
    text: str
    pattern: re.Pattern[str]
    """Both are folded."""


class Query:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text = text
        self.tokens = tokens
        """Those that are searched for: no stop words, unless there is nothing else."""
        self.concepts: list[Concept] = []
        self.phrases: list[Phrase] = []
        """What is in quotation marks, or else the whole query; and the likes of `12.3` and `os.path`."""
        self.has_quotes = False
        self.name_lengths: dict[str, int] = {}
        """For each word of a name such as `North Atlantic Council`, how many words that has."""
        self.together: list[set[int]] = []
        """The parts of each identifier that count only where all of them are."""
        self.cut_short = False

    def add(self, word: str, weight: float, token: int, *, stands_in: bool = False) -> None:
        """A word with accents counts half as written and half without them."""
        forms = [form for form in dict.fromkeys([word, fold(word)]) if form]
        for form in forms:
            if len(self.concepts) >= _MOST_CONCEPTS:
                self.cut_short = True
            elif all(form != concept.word for concept in self.concepts):
                self.concepts.append(Concept(form, weight / len(forms), token, stands_in))

    def add_spelling(self, word: str, token: int) -> None:
        self.add(word, _RESPELT, token, stands_in=True)

    def concepts_of(self, token: int, words: Iterable[str]) -> set[int]:
        forms = {form for word in words for form in (word, fold(word))}
        return {at for at, concept in enumerate(self.concepts) if concept.token == token and concept.word in forms}

    def ways_to_hold(self) -> list[list[set[int]]]:
        """For each token, the sets of concepts that amount to it: itself, all its parts, or what stands in for it."""
        every = []
        for number, token in enumerate(self.tokens):
            itself = [{at} for at in self.concepts_of(number, [token.whole])]
            parts = self.concepts_of(number, map(fold, token.parts if token.whole else token.words))
            others = {at for at, each in enumerate(self.concepts) if each.token == number and each.stands_in}
            respelt = [{at} for at in others if self.concepts[at].weight == _RESPELT]
            every.append([way for way in [*itself, parts, *(respelt or [others])] if way])
        return list(filter(None, every))

    def is_whole_in(self, held: Set[int]) -> bool:
        return all(any(way <= held for way in ways) for ways in self.ways_to_hold())

    def without_strays(self, held: set[int]) -> set[int]:
        return held.difference(*(parts for parts in self.together if not parts <= held))

    def are_on_one_line(self, concepts: Iterable[int], folded: str) -> bool:
        """A quick guess, from how the words start."""
        lines = folded.split("\n")
        for number in concepts:
            start = self.concepts[number].word[:4]
            lines = [line for line in lines if start in line]
        return bool(lines)

    def is_quoted_in(self, text: str) -> bool:
        """Whether a text has the words in quotation marks, or else the whole query."""
        folded = fold(text)
        return any(
            phrase.pattern.search(folded)
            for phrase in self.phrases
            if self.has_quotes or phrase.text == fold(self.text)
        )

    def phrase_share(self, text: str) -> float:
        """The share of the phrases that a text holds."""
        if not self.phrases:
            return 0
        folded = fold(text)
        return sum(phrase.pattern.search(folded) is not None for phrase in self.phrases) / len(self.phrases)


def _tokens(text: str) -> list[Token]:
    return [token for chunk in chunks_of(text) for token in tokens_of(chunk.decode())]


def parse_query(text: str, languages: Sequence[str]) -> Query:
    """`languages` are those of the files, the commonest first."""
    every = _tokens(re.sub(UNSPACED_QUESTION_WORDS, " ", text) if not text.isascii() else text) or _tokens(text)
    stops = stop_words_for((token.whole for token in every), languages)

    def is_telling(token: Token) -> bool:
        is_acronym = len(token.written) > 1 and token.written.isupper() and not text.isupper()
        if token.written in ("AND", "OR") and len(every) > 2:
            return False
        return token.whole not in stops or is_acronym or token.written.casefold() != token.whole

    query = Query(text, list(filter(is_telling, every)) or every)
    emphasis = _emphasis(text, query.tokens)
    for number, token in enumerate(query.tokens):
        if query.cut_short:
            del query.tokens[number:]
            break
        for word, weight in _weighted_words(token, stops):
            query.add(word, weight * emphasis.get(token.whole, 1), number)
        for digit in (part[1] for part in token.words if re.fullmatch("q[1-4]", part)):
            query.add(_ORDINALS[int(digit) - 1], _PART_OF_IDENTIFIER, number, stands_in=True)
            query.add("quarter", _PART_OF_IDENTIFIER, number, stands_in=True)
    for name in map(_tokens, _NAME.findall(text) if not text.istitle() else ()):
        query.name_lengths |= {token.whole: len(name) for token in name if emphasis.get(token.whole, 1) < _TOPIC}
    quoted = re.findall(r'["“„«`]([^"“”«»`]+)["”“»`]', text)
    dotted = re.findall(r"\b\w+(?:[.,:/@&]\w+)+", text, re.ASCII)
    wanted = list(dict.fromkeys([*(quoted or [text]), *dotted]))[:_MOST_PHRASES]
    query.phrases = [phrase for each in wanted if (phrase := _phrase(each))]
    query.has_quotes = any(map(_phrase, quoted))
    return query


def _emphasis(text: str, tokens: list[Token]) -> dict[str, float]:
    """By word, how much the way in which the query is put makes of it."""
    if len(tokens) < 3:
        return {}
    topic, colon, rest = text.partition(": ")
    has_topic = colon and topic.count(" ") < 6 and rest.count(" ") > topic.count(" ")
    sentences = re.split(r"(?<=[^\W\d]{2}[.!]|.[^?]\?)\s+", rest if has_topic else text)
    question = next((each for each in sentences if each.endswith("?")), "")
    places = {token.whole: _ASIDE for token in tokens} if question and len(sentences) > 1 else {}
    places |= {token.whole: 1 for token in _tokens(question)} if places else {}
    places |= {token.whole: _TOPIC for token in _tokens(topic)} if has_topic else {}
    light, times = _light_words(), Counter(token.whole for token in tokens if token.whole)
    return {
        word: places.get(word, 1) * n**_REPEATED * (_LIGHT if term_of(word, ENGLISH) in light else 1)
        for word, n in times.items()
    }


@cache
def _light_words() -> frozenset[str]:
    return frozenset(term_of(word, ENGLISH) for word in LIGHT_WORDS.split())


def _weighted_words(token: Token, stops: frozenset[str]) -> Iterable[tuple[str, float]]:
    if not token.whole:
        return [(gram, 0.5) for gram in token.words]
    parts = [part for part in token.parts if part not in stops]
    if token.parts and not token.is_identifier:
        return [*((part, 1.0) for part in parts), (token.whole, 0.5 if parts else 1)]
    return [(token.whole, 1), *((part, _PART_OF_IDENTIFIER) for part in parts)]


def _phrase(text: str) -> Phrase | None:
    folded = fold(text)
    pieces = re.split(r"([^\W_]+)", folded)[1:-1]
    if not pieces or len(text) > _LONGEST_PHRASE or (len(pieces) == 1 and not _is_unspaced(pieces[0])):
        return None
    # Emphasis and line ends don't break a phrase, but punctuation does, unless the query has it too.
    gaps = [
        r"[\s_*`-]+" if gap.isspace() or gap in "_-" else rf"\s*{re.escape(gap.strip())}\s*" for gap in pieces[1::2]
    ]
    first, *words = pieces[::2]
    rest = "".join(gap + word for gap, word in zip(gaps, words, strict=True))
    # Looking behind after the first word, not before it, lets the search skip ahead to that word.
    start, end = (
        rf"(?<![^\W_]{first})" if not _is_unspaced(first) else "",
        r"(?![^\W_])" if not _is_unspaced(pieces[-1]) else "",
    )
    return Phrase(folded, re.compile(first + start + rest + end))


def _is_unspaced(word: str) -> bool:
    return any(not token.whole for token in tokens_of(word))
