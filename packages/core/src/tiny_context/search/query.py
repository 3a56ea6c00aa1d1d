"""A question as weighted concepts and phrases."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tiny_context.search.languages import UNSPACED_QUESTION_WORDS, stop_words_for
from tiny_context.search.terms import Token, chunks_of, fold, tokens_of

_MOST_CONCEPTS = 120
_MOST_PHRASES = 8
_LONGEST_PHRASE = 300
_PART_OF_IDENTIFIER = 0.4
_RESPELT = 0.6


class Concept(NamedTuple):
    word: str
    weight: float
    token: int
    """Which of the query's tokens it comes from."""


class Phrase(NamedTuple):
    text: str
    pattern: re.Pattern[str]
    """Both are folded."""


class Query:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        """Those that are searched for: no stop words, unless there is nothing else."""
        self.concepts: list[Concept] = []
        self.phrases: list[Phrase] = []
        """What is in quotation marks, or else the whole query; and the likes of `12.3` and `os.path`."""
        self.together: list[set[int]] = []
        """The parts of each identifier that count only where all of them are."""
        self.cut_short = False

    def add(self, word: str, weight: float, token: int) -> None:
        """A word with accents counts half as written and half without them."""
        forms = [form for form in dict.fromkeys([word, fold(word)]) if form]
        for form in forms:
            if len(self.concepts) >= _MOST_CONCEPTS:
                self.cut_short = True
            elif all(form != concept.word for concept in self.concepts):
                self.concepts.append(Concept(form, weight / len(forms), token))

    def add_spelling(self, word: str, token: int) -> None:
        self.add(word, _RESPELT, token)

    def concepts_of(self, token: int, words: Iterable[str]) -> set[int]:
        forms = {form for word in words for form in (word, fold(word))}
        return {at for at, concept in enumerate(self.concepts) if concept.token == token and concept.word in forms}

    def without_strays(self, held: set[int]) -> set[int]:
        return held.difference(*(parts for parts in self.together if not parts <= held))

    def are_on_one_line(self, concepts: Iterable[int], folded: str) -> bool:
        """A quick guess, from how the words start."""
        lines = folded.split("\n")
        for number in concepts:
            start = self.concepts[number].word[:4]
            lines = [line for line in lines if start in line]
        return bool(lines)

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

    query = Query(list(filter(is_telling, every)) or every)
    for number, token in enumerate(query.tokens):
        if query.cut_short:
            del query.tokens[number:]
            break
        for word, weight in _weighted_words(token, stops):
            query.add(word, weight, number)
    quoted = re.findall(r'["“„«`]([^"“”«»`]+)["”“»`]', text)
    dotted = re.findall(r"\b\w+(?:[.,:/@]\w+)+", text, re.ASCII)
    wanted = list(dict.fromkeys([*(quoted or [text]), *dotted]))[:_MOST_PHRASES]
    query.phrases = [phrase for each in wanted if (phrase := _phrase(each))]
    return query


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
