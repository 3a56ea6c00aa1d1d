"""Ranking by meaning too, where a model is installed: it adds candidates, and judges passages and sentences."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from tiny_context.model.document import CELL_SEPARATOR
from tiny_context.model.notes import Code, Note
from tiny_context.search.candidates import Candidate
from tiny_context.search.index import Index
from tiny_context.search.languages import ENGLISH, has_foreign_letters, language_of
from tiny_context.search.query import Query
from tiny_context.search.ranking import Match, best_first, rank
from tiny_context.search.retrieval import Retrieval
from tiny_context.search.vectors import can_read, text_for_model, vectors_of
from tiny_context.semantic.catalogue import ENGLISH_MODEL, Model
from tiny_context.semantic.networks import Array, networks_in, similarities
from tiny_context.semantic.store import folder_of

_NEAREST = 16
_PASSAGES_READ, _SENTENCES_READ = 24, 40
"""By the English reranker, for all the wordings together."""
_LONGEST_QUESTION = 400
_LEADING = 8
"""Matches. If the model can't read one of these, it must not push that down."""
# The evidence for a sentence.
_KEYWORDS = 1.7
_SIMILARITY = 10.0
_PASSAGE = 0.16
_SENTENCE = 0.25
_CODE_PASSAGE = 0.1
_STANDING = 3.0
_UNREAD = -11.0
_AFTER_EXACT = 0.6
_SPREAD = 10.0
"""So much less evidence makes a score that is smaller by a factor of e."""
_NAME = re.compile(r".*(?:_|[a-z]{2}[A-Z]|\d{5})|(?=.*\d)(?=.*[A-Za-z]).{6}")


def model_for(models: Sequence[Model], index: Index, query: Query, matches: list[Match]) -> Model | None:
    """The English one only for an English question whose best matches are English."""
    files = [match.file.facts for match in matches[:1]] or list(index.facts.values())
    in_english = not has_foreign_letters(query.text) and language_of(query.text) == ENGLISH
    suited = (model for model in models if in_english or model is not ENGLISH_MODEL)
    return next((model for model in suited if any(can_read(model, facts) for facts in files)), None)


class Meaning:
    """For one search. It may raise BrokenModel."""

    def __init__(self, index: Index, model: Model, wordings: int) -> None:
        self._index, self._model = index, model
        self._share = max(1 / (model.cost * wordings), 0.2)
        self._vectors: list[Array] | str | None = None
        self.relevance = _UNREAD
        """The most that the reranker gave any text."""

    @property
    def note(self) -> Note | None:
        if self._vectors is None:
            return None
        unread = f", but only among keyword hits: {self._vectors}" if isinstance(self._vectors, str) else ""
        return Note(Code.METHOD, f"Ranked by meaning too ({self._model.name} model){unread}.")

    def rerank(self, retrieval: Retrieval, candidates: list[Candidate], by_words: list[Match]) -> list[Match]:
        kept = by_words[: self._settled(retrieval.query, by_words)]
        if _is_lookup(retrieval.query) or len(kept) == len(by_words) > _PASSAGES_READ:
            return by_words
        question = retrieval.query.text[:_LONGEST_QUESTION]
        candidates = [each for each in candidates if can_read(self._model, each.file.facts)]
        candidates, similarity = self._with_nearest(retrieval, question, candidates)
        matches = rank(retrieval.query, retrieval.weights, candidates, every_sentence=True)
        scale = _KEYWORDS / (math.hypot(*_held(retrieval)) or 1)
        alike = {
            id(each): _SIMILARITY * value + _STANDING * math.log(each.standing)
            for each, value in zip(candidates, similarity, strict=True)
        }
        scores = [scale * match.score + alike[id(match.candidate)] for match in matches]
        self._read_passages(question, matches, scores)
        self._read_sentences(question, matches, scores)
        best = max(scores, default=0)
        top = min((_AFTER_EXACT * match.score for match in kept), default=by_words[0].score if by_words else 1)
        judged = [
            match._replace(score=top * math.exp((score - best) / _SPREAD))
            for match, score in zip(matches, scores, strict=True)
        ]
        unread = [match._replace(score=0) for match in by_words if not can_read(self._model, match.file.facts)]
        places = {match.place for match in kept}
        return [*kept, *(match for match in [*sorted(judged, key=best_first), *unread] if match.place not in places)]

    def _settled(self, query: Query, matches: list[Match]) -> int:
        """How many matches keep their keyword order: down to the last that is exactly what was asked for."""
        names = [number for number, token in enumerate(query.tokens) if _NAME.match(token.written)]
        named = set().union(*(query.concepts_of(number, [query.tokens[number].whole]) for number in names))
        exact = [
            at
            for at, match in enumerate(matches)
            if match.defines
            or (len(query.tokens) == 1 and match.concepts)
            or query.is_quoted_in(match.text)
            or (at < _LEADING and (named & match.concepts or not can_read(self._model, match.file.facts)))
        ]
        return exact[-1] + 1 if exact else 0

    def _with_nearest(
        self, retrieval: Retrieval, question: str, candidates: list[Candidate]
    ) -> tuple[list[Candidate], list[float]]:
        """The candidates and the passages nearest in meaning, each with its similarity to the question."""
        networks, index = networks_in(folder_of(self._model)), self._index
        if self._vectors is None:
            self._vectors = vectors_of(index, self._model)
        asked = networks.vectors([question])[0]
        known: Array | None = None
        if self._vectors and not isinstance(self._vectors, str):
            known = np.concatenate([similarities(block, asked) for block in self._vectors])
            known[list(index.masked)] = 0
            least = max(float(np.sort(known)[-_NEAREST:][0]), 1e-6)
            nearest = sorted(
                np.flatnonzero(known >= least).tolist(), key=lambda at: (-known[at], index.reading_order(at))
            )
            new = set(nearest[:_NEAREST]).difference(each.number for each in candidates)
            candidates = [*candidates, *map(retrieval.candidate, sorted(new, key=index.reading_order))]
        unknown = [each for each in candidates if known is None or each.number is None]
        made = similarities(networks.vectors([text_for_model(each.passage) for each in unknown]), asked)
        by_id = dict(zip(map(id, unknown), made, strict=True))
        return candidates, [
            float(by_id[id(each)] if known is None or each.number is None else known[each.number])
            for each in candidates
        ]

    def _read_passages(self, question: str, matches: list[Match], scores: list[float]) -> None:
        texts = [text_for_model(match.candidate.passage) for match in matches]
        relevance = self._read(question, texts, scores, range(len(matches)), _PASSAGES_READ)
        for at, match in enumerate(matches):
            scores[at] += (_CODE_PASSAGE if match.line else _PASSAGE) * relevance.get(texts[at], _UNREAD)

    def _read_sentences(self, question: str, matches: list[Match], scores: list[float]) -> None:
        """A line of code means little by itself, so only its passage is judged."""
        texts, prose = list(map(_sentence_for_model, matches)), [at for at, each in enumerate(matches) if not each.line]
        relevance = self._read(question, texts, scores, prose, _SENTENCES_READ)
        for at in prose:
            scores[at] += _SENTENCE * relevance.get(texts[at], _UNREAD)

    def _read(
        self, question: str, texts: list[str], scores: list[float], among: Iterable[int], most: int
    ) -> dict[str, float]:
        """The relevance of the texts that score best so far."""
        best = dict.fromkeys(texts[at] for at in sorted(among, key=lambda at: -scores[at]))
        chosen = list(best)[: round(most * self._share)]
        relevance = networks_in(folder_of(self._model)).relevance(question, chosen)
        self.relevance = max([self.relevance, *relevance])
        return dict(zip(chosen, relevance, strict=True))


def _is_lookup(query: Query) -> bool:
    """Of an identifier or a number, or of nothing but a quoted phrase. What is only like it would be a wrong answer."""
    is_exact = all(token.is_identifier or any(map(str.isdigit, token.whole)) for token in query.tokens)
    return is_exact or bool(re.fullmatch(r'\s*["“][^"“”]+["”]\s*', query.text))


def _held(retrieval: Retrieval) -> list[float]:
    """The weights of the concepts that the files have."""
    scans = retrieval.lookup.scans
    return [
        weight
        for at, (weight, counts) in enumerate(zip(retrieval.weights, retrieval.lookup.counts, strict=True))
        if counts or any(scan.holding[at] for scan in scans)
    ]


def _sentence_for_model(match: Match) -> str:
    """A row means nothing without its table's titles and labels."""
    is_row = CELL_SEPARATOR in match.text
    return text_for_model(match.candidate.passage._replace(text=match.text)) if is_row else " ".join(match.text.split())
