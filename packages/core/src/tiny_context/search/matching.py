"""Finding a query's concepts in a piece of text, without an index."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tiny_context.search.languages import stop_words
from tiny_context.search.query import Query
from tiny_context.search.terms import chunks_of, fold, spaced, term_of, terms_of, tokens_of

_MOST_REMEMBERED_CHUNKS = 200_000
_MOST_SHARED_CHUNKS = 20_000
"""Between searches."""
_SHORT_TEXT = 100
_ROOT_LETTERS = 5


class Matcher(dict[bytes, tuple[int, ...]]):
    """For text in one language: the concepts in each chunk, worked out when it is first met."""

    def __init__(self, query: Query, language: str) -> None:
        self._language = language
        self._words = [concept.word for concept in query.concepts]
        self._concepts: dict[str, list[int]] = {}
        self._roots: list[tuple[int, str]] = []
        self._needles: list[tuple[int, bytes]] = []
        """Folded text that holds a concept holds its needle, once compounds are joined up."""
        for number, word in enumerate(self._words):
            term = term_of(word, language)
            self._concepts.setdefault(term, []).append(number)
            stem, _, stemmer = fold(term).rpartition(":")
            # A stem's last letter may be the stemmer's own, as in "studi".
            self._needles.append((number, (stem[:-1] if stemmer and len(stem) > 2 else _as_in_periods(stem)).encode()))
            if stemmer and len(stem) > 3:
                self._roots.append((number, stem[:_ROOT_LETTERS]))
        self._has_needle = re.compile(b"|".join(re.escape(needle) for _, needle in self._needles)).search

    def __missing__(self, chunk: bytes) -> tuple[int, ...]:
        found: tuple[int, ...] = ()
        if not chunk.isascii() or self._has_needle(_joined(chunk.lower())):
            found = tuple(number for term in _terms_in(chunk, self._language) for number in self._concepts_of(term))
        if len(self) >= _MOST_REMEMBERED_CHUNKS:
            self.clear()
        self[chunk] = found
        return found

    def _concepts_of(self, term: str) -> Sequence[int]:
        if ":" not in term:
            return [number for number, word in enumerate(self._words) if word in term]
        return self._concepts.get(term, ())

    def by_chunk(self, text: str) -> list[tuple[int, ...]]:
        return list(map(self.__getitem__, chunks_of(text)))

    def occurrences(self, text: str) -> list[int]:
        return [number for found in self.by_chunk(text) for number in found]

    def may_match(self, text: str) -> bool:
        joined = _joined(fold(text).encode("utf-8", "replace"))
        if len(joined) < _SHORT_TEXT:
            return self._has_needle(joined) is not None
        return any(needle in joined for _, needle in self._needles)

    def concepts_in(self, text: str) -> set[int]:
        """In ASCII it looks only at the chunks around the needles, since most of a log's others are all different."""
        if not text.isascii():
            return set(self.occurrences(text)) if self.may_match(text) else set()
        chunks = spaced(text + " ")
        lowered = chunks.lower()
        joined = _joined(lowered)
        held: set[int] = set()
        for number, needle in self._needles:
            # A word of nothing but marks folds away, and ASCII can't hold it.
            if not needle or needle not in joined:
                continue
            end = 0
            while number not in held and (at := lowered.find(needle, end)) >= 0:
                end = chunks.find(b" ", at) + 1
                held.update(self[chunks[chunks.rfind(b" ", 0, at) + 1 : end - 1]])
            if number not in held and joined.count(needle) > lowered.count(needle):
                return set(self.occurrences(text))
        return held

    def share_of(self, label: str) -> float:
        """How much of a heading or a name the query covers. Numbers and small words don't count."""
        terms = _label_terms(label, self._language)
        return sum(map(self._concepts.__contains__, terms)) / max(len(terms), 1)

    def kin_in(self, text: str) -> set[int]:
        """The concepts whose root is somewhere in a text: in a compound, or in a form that the stemmer missed."""
        folded = fold(text)
        return {number for number, root in self._roots if root in folded}


@lru_cache(_MOST_SHARED_CHUNKS)
def _terms_in(chunk: bytes, language: str) -> tuple[str, ...]:
    """A run of a script that has no spaces is given whole. It has no colon, as a term does."""
    return tuple(
        term
        for token in tokens_of(chunk.decode())
        for word in (token.words if token.whole else [token.written])
        for term in (terms_of(word, language) if token.whole else [word])
    )


@lru_cache(_MOST_SHARED_CHUNKS // 10)
def _label_terms(label: str, language: str) -> tuple[str, ...]:
    tokens = (token for chunk in chunks_of(label) if not chunk.isdigit() for token in tokens_of(chunk.decode()))
    words = (word for token in tokens for word in token.parts or token.words)
    return tuple(term_of(word, language) for word in words if word not in stop_words(language) and word[0] > "9")


def _as_in_periods(word: str) -> str:
    """What is left of a year in `FY22`, and of a quarter in `2Q22`."""
    return word[2:] if re.fullmatch(r"(?:19|20)\d\d", word) else word[0] if re.fullmatch("[qh][1-4]", word) else word


def _joined(text: bytes) -> bytes:
    return text.translate(None, b"_-")
