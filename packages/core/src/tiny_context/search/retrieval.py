"""The first stage of a search: BM25 picks the passages that are likeliest to hold the answer."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest

from tiny_context.formats import Layout
from tiny_context.model.errors import UnreadableFile
from tiny_context.search.candidates import Candidate, MissingWord, Retrieved
from tiny_context.search.index import Index
from tiny_context.search.languages import ENGLISH
from tiny_context.search.matching import Matcher
from tiny_context.search.other_forms import compound_forms
from tiny_context.search.query import Query
from tiny_context.search.scanning import Part, Scan, scan
from tiny_context.search.segments import QUOTED_KEY
from tiny_context.search.spelling import near_spellings
from tiny_context.search.terms import chunks_of, definition_term, fold, words_of
from tiny_context.views.documents import first_part

_CANDIDATES = 48
_PHRASE_CHECKS = 4_000
_K1, _B = 1.2, 0.6
_NEARBY_PASSAGES = 2
_ABOUT_CODE = "def|defined|definition|func|function|fn|method|class|struct|called|calls|callers?|used"
# The evidence for a passage, on the same scale as that for a sentence in `ranking`.
_PASSAGE = 0.35
_SURROUNDINGS = 0.25
_SURROUNDINGS_AMONG_FILES = 1.0
"""There they also tell which file is on the subject."""
_FILE_NAME = 1.5


def _files_named(index: Index, query: Query) -> dict[int, list[int]]:
    """By concept, the positions of the files whose names hold it: `acme` in "the total of the Acme invoice"."""
    named: dict[int, list[int]] = {}
    if len(index.facts) > 1 and len(query.tokens) > 1:
        matcher = Matcher(query, ENGLISH)
        for position in index.facts:
            for concept in matcher.concepts_in(index.sources[position].name.rpartition("/")[2].rpartition(".")[0]):
                named.setdefault(concept, []).append(position)
    return named


_MOST_RESPELT = 6


def retrieve(index: Index, query: Query) -> Retrieved:
    """Also adds to the query the spellings that stand in for words that the files lack."""
    missing: list[MissingWord] = []
    counts = [index.word_counts(concept.word) for concept in query.concepts]
    _keep_identifiers_together(query, counts)
    scans = _scans(index, query)
    present = {at for at, each in enumerate(counts) if each or any(scanned.holding[at] for scanned in scans)}
    named = _files_named(index, query)
    for number, token in enumerate(query.tokens):
        # A hyphenated word is there if its parts are; an identifier only if it is there whole.
        own = query.concepts_of(number, [token.whole] if token.is_identifier else token.words)
        if not token.whole or not own or own & (present | named.keys() if present else present):
            continue
        worth_guessing = len(missing) < _MOST_RESPELT and (len(token.whole) > 4 or not present)
        nearest = _nearest(index, scans, token.whole) if worth_guessing else []
        # With nothing else to go on, a guess would pass off another word's hits as an answer.
        used = bool(present and nearest) and not scans and token.whole.isalpha()
        if worth_guessing and not scans and (forms := compound_forms(index, token.whole)):
            nearest, used = list(dict.fromkeys([*(nearest if used else []), *forms])), True
        missing.append(MissingWord(token.written, nearest, used, token.parts))
        for word in nearest if used else []:
            query.add_spelling(word, number)
    counts += [index.word_counts(concept.word) for concept in query.concepts[len(counts) :]]
    scorer = _PassageScorer(index, query, scans, counts, named)
    return Retrieved(scorer.candidates(), scorer.weights, scorer.total, missing)


def _keep_identifiers_together(query: Query, counts: list[Counter[int]]) -> None:
    """`resolveInputs` doesn't match every `inputs`, unless it is a misremembered name in a longer question."""
    for number, token in enumerate(query.tokens):
        parts = query.concepts_of(number, token.parts) if token.is_identifier else set()
        exists = any(counts[at] for at in query.concepts_of(number, [token.whole]))
        if len(parts) > 1 and (exists or len(query.tokens) == 1):
            query.together.append(parts)
            rarest, *others = sorted((counts[at] for at in parts), key=len)
            with_all = set(rarest).intersection(*others)
            for at in parts:
                counts[at] = Counter({passage: counts[at][passage] for passage in with_all})


def _scans(index: Index, query: Query) -> list[Scan]:
    scans = []
    for position, facts in index.facts.items():
        if facts.scanned:
            try:
                scans.append(scan(index.file(position), query))
            except UnreadableFile as error:
                index.errors[position] = error
    return scans


def _nearest(index: Index, scans: list[Scan], word: str) -> list[str]:
    """The closest first, and of those the commonest. A file too big to index offers the words of its start."""
    if len(word) < 3 or word[0].isdigit():
        return []
    chunks = {chunk for each in scans[:4] for chunk in chunks_of(first_part(each.file.source).text[: 1 << 20])}
    sampled = {each for chunk in chunks if not chunk[:1].isdigit() for each in words_of(chunk)}
    distances = near_spellings(word, [*index.spellings(), "\n".join(["", *sampled, ""])])
    found: list[tuple[int, int, str]] = []
    for each in sorted(distances, key=lambda each: (distances[each], len(each), each)):
        if passages := index.spelling_count(each) + (each in sampled):
            found.append((distances[each], -passages, each))
        if len(found) == 12:
            break
    return [each for distance, _, each in sorted(found)[:3] if distance == found[0][0]]


class _PassageScorer:
    def __init__(
        self,
        index: Index,
        query: Query,
        scans: Sequence[Scan],
        counts: Sequence[Counter[int]],
        named: dict[int, list[int]],
    ) -> None:
        """For each concept, `counts` has its occurrences in the index, and `named` the files whose names hold it."""
        self._index, self._query, self._scans, self._counts = index, query, scans, counts
        passages = index.passage_count + sum(scan.passages for scan in scans)
        self._usual_length = (index.characters + sum(scan.characters for scan in scans)) / max(passages, 1)
        holding = [len(each) + sum(scan.holding[at] for scan in scans) for at, each in enumerate(counts)]
        self.weights = [
            concept.weight * math.log(1 + (passages - held + 0.5) / (held + 0.5))
            for concept, held in zip(query.concepts, holding, strict=True)
        ]
        self._surroundings = _SURROUNDINGS_AMONG_FILES if len(index.facts) > 1 else _SURROUNDINGS
        self._scores = self._passage_scores()
        for concept, positions in sorted(named.items()):
            rarity = min(self.weights[concept], math.log(len(index.facts) / len(positions)))
            for number in index.passages_in(positions).intersection(self._scores):
                self._scores[number] += _FILE_NAME * rarity
        self.total = len(self._scores) + sum(scan.matching for scan in scans)

    def candidates(self) -> list[Candidate]:
        return [*self._indexed_candidates(), *self._scanned_candidates()]

    def _bm25(self, counts: Sequence[int], relative_length: float) -> float:
        damping = _K1 * (1 - _B + _B * relative_length)
        return sum(weight * n * (_K1 + 1) / (n + damping) for weight, n in zip(self.weights, counts, strict=True) if n)

    def _passage_scores(self) -> dict[int, float]:
        """`_bm25` of every passage that matches, spelt out because it is the hot loop."""
        scores: dict[int, float] = {}
        lengths, score_of = self._index.lengths, scores.get
        fixed, by_length = _K1 * (1 - _B), _K1 * _B / max(self._usual_length, 1)
        for weight, counts in zip(self.weights, self._counts, strict=True):
            most = weight * (_K1 + 1)
            for number, n in counts.items():
                scores[number] = score_of(number, 0) + most * n / (n + fixed + by_length * lengths[number])
        return scores

    def _best(self, numbers: Collection[int], most: int) -> list[int]:
        scores = self._scores
        least = min(nlargest(most, map(scores.__getitem__, numbers)), default=0)
        contenders = [number for number in numbers if scores[number] >= least]
        return sorted(contenders, key=lambda number: (-scores[number], self._index.reading_order(number)))[:most]

    def _indexed_candidates(self) -> Iterator[Candidate]:
        index = self._index
        definitions = self._definitions()
        # Every reply repeats the history, so its copies are kept from taking the places of other passages.
        quoted = index.counts([QUOTED_KEY]).keys() & self._scores.keys()
        own = self._scores.keys() - quoted if quoted else self._scores
        chosen = {*self._best(own, _CANDIDATES), *self._best(definitions, _CANDIDATES // 4)}
        chosen.update(self._best(quoted, 4 * _CANDIDATES))
        for number in sorted({*chosen, *self._close_together(chosen)}):
            position, numbers = index.place(number)
            nearby = range(max(number - _NEARBY_PASSAGES, numbers[0]), min(number + _NEARBY_PASSAGES, numbers[-1]) + 1)
            file = index.file(position)
            surroundings = self._scores[number]
            if Layout(file.facts.layout).is_prose:
                counts = [sum(each.get(other, 0) for other in nearby) for each in self._counts]
                length = sum(index.lengths[other] for other in nearby) / self._usual_length
                surroundings = self._bm25(counts, length / (_NEARBY_PASSAGES + 1))
            score = _PASSAGE * self._scores[number] + self._surroundings * surroundings
            yield Candidate(file, Part(), index.passage(number), score, number in definitions)

    def _definitions(self) -> set[int]:
        """Of the query's identifiers. A plain word is taken for one only when little else is asked."""
        tokens = self._query.tokens
        names = [token.whole for token in tokens if token.is_identifier]
        if not names and len(tokens) <= 3:
            words = [token.whole for token in tokens]
            names = ["".join(words), "".join(word for word in words if not re.fullmatch(_ABOUT_CODE, word))]
        return self._index.counts(definition_term(name) + " " for name in set(names)).keys() & self._scores.keys()

    def _close_together(self, chosen: set[int]) -> Iterator[int]:
        """Passages with a phrase, or all the words on one line, when those are too common for BM25 to pick them out."""
        index, query = self._index, self._query
        for phrase in query.phrases if len(chosen) < len(self._scores) else []:
            words = [
                at for at, concept in enumerate(query.concepts) if concept.word in phrase.text and self._counts[at]
            ]
            needed = sorted((self._counts[at] for at in words), key=len)
            holders = set(needed[0]).intersection(*needed[1:]) - chosen if needed else set()
            texts = {number: fold(index.passage(number).text) for number in sorted(self._best(holders, _PHRASE_CHECKS))}
            yield from self._best({number for number in texts if phrase.pattern.search(texts[number])}, _CANDIDATES)
            on_one_line = {
                number
                for number in texts
                if query.are_on_one_line(words, texts[number])
                and not Layout(index.facts[index.place(number)[0]].layout).is_prose
            }
            yield from self._best(on_one_line, _CANDIDATES // 4)

    def _scanned_candidates(self) -> list[Candidate]:
        candidates = []
        for scanned in self._scans:
            for passage, part, counts, closeness in scanned.found:
                every = [counts[at] for at in range(len(self.weights))]
                score = (_PASSAGE + self._surroundings) * self._bm25(every, len(passage.text) / self._usual_length)
                candidates.append((score * (1 + closeness), Candidate(scanned.file, part, passage, score)))
        groups = ([each for each in candidates if each[1].passage.is_quoted is quoted] for quoted in (False, True))
        return [each for group in groups for _, each in nlargest(4 * _CANDIDATES, group, key=lambda each: each[0])]
