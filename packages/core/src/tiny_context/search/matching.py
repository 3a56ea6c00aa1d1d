"""Finding a query's concepts in a piece of text, without an index."""

import re

from tiny_context.search.languages import stop_words
from tiny_context.search.query import Query
from tiny_context.search.terms import Token, chunks_of, fold, spaced, term_of, terms_of, tokens_of

_MOST_REMEMBERED_CHUNKS = 200_000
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
        self._stops = stop_words(language)
        self._shares: dict[str, float] = {}

    def __missing__(self, chunk: bytes) -> tuple[int, ...]:
        found: tuple[int, ...] = ()
        if not chunk.isascii() or self._has_needle(_joined(chunk.lower())):
            found = tuple(number for token in tokens_of(chunk.decode()) for number in self._in_token(token))
        if len(self) >= _MOST_REMEMBERED_CHUNKS:
            self.clear()
        self[chunk] = found
        return found

    def _in_token(self, token: Token) -> list[int]:
        if not token.whole:
            return [number for number, word in enumerate(self._words) if word in token.written]
        terms = [term for word in token.words for term in terms_of(word, self._language)]
        return [number for term in terms for number in self._concepts.get(term, ())]

    def by_chunk(self, text: str) -> list[tuple[int, ...]]:
        return list(map(self.__getitem__, chunks_of(text)))

    def occurrences(self, text: str) -> list[int]:
        return [number for found in self.by_chunk(text) for number in found]

    def may_match(self, text: str) -> bool:
        joined = _joined(fold(text).encode("utf-8", "replace"))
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
        if label not in self._shares:
            tokens = [token for chunk in chunks_of(label) for token in tokens_of(chunk.decode())]
            words = [word for token in tokens for word in token.parts or token.words]
            words = [word for word in words if word not in self._stops and not word[0].isdigit()]
            self._shares[label] = sum(bool(self[word.encode()]) for word in words) / max(len(words), 1)
        return self._shares[label]

    def kin_in(self, text: str) -> set[int]:
        """The concepts whose root is somewhere in a text: in a compound, or in a form that the stemmer missed."""
        folded = fold(text)
        return {number for number, root in self._roots if root in folded}


def _as_in_periods(word: str) -> str:
    """What is left of a year in `FY22`, and of a quarter in `2Q22`."""
    return word[2:] if re.fullmatch(r"(?:19|20)\d\d", word) else word[0] if re.fullmatch("[qh][1-4]", word) else word


def _joined(text: bytes) -> bytes:
    return text.translate(None, b"_-")
