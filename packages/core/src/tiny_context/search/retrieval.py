"""The first stage of a search: BM25 picks the passages that are likeliest to hold the answer."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import zip_longest

from tiny_context.formats import Layout
from tiny_context.search.candidates import Candidate
from tiny_context.search.definitions import Definitions
from tiny_context.search.file_evidence import FileEvidence
from tiny_context.search.index import Index
from tiny_context.search.lookup import Lookup
from tiny_context.search.scanning import KEPT_OF_A_KIND, Found, Part, Scan
from tiny_context.search.segments import QUOTED_KEY
from tiny_context.search.terms import fold
from tiny_context.search.weights import weights_of

_CANDIDATES = 32
_CONTENDERS = 200
"""Among several files, the candidates are chosen from so many."""
_NEXT_OF_A_FILE = 0.9
_PHRASE_CHECKS = 4_000
_K1, _B = 1.2, 0.4
_NEARBY_PASSAGES = 2
_DEFINITIONS, _FILES_LOOKED_INTO = 8, 3
# The evidence for a passage, on the same scale as that for a sentence in `ranking`.
_PASSAGE = 0.3
_SURROUNDINGS = 0.25
_SURROUNDINGS_AMONG_FILES = 1.0
"""There they also tell which file is on the subject."""
_FILE_NAME = 1.5
_OWN = 0.6
_WHOLE_FILE = 1.0
_WHOLE_FILE_K1 = 4.0
"""For code, in place of the surroundings."""


class Retrieval:
    """Scores every passage that holds a word of one query."""

    def __init__(self, index: Index, lookup: Lookup) -> None:
        self.index, self.lookup = index, lookup
        self.query, self._counts, self._scans, named, _ = lookup
        query, counts, scans = self.query, self._counts, self._scans
        passages = index.passage_count + sum(scan.passages for scan in scans)
        self._usual_length = (index.characters + sum(scan.characters for scan in scans)) / max(passages, 1)
        holding = [len(each) + sum(scan.holding[at] for scan in scans) for at, each in enumerate(counts)]
        rarities = [math.log(1 + (passages - held + 0.5) / (held + 0.5)) for held in holding]
        self._is_batch = len(index.facts) > 1
        self.weights = weights_of(query, rarities, () if self._is_batch else counts, passages)
        """Of the query's concepts."""
        self._surroundings = _SURROUNDINGS_AMONG_FILES if self._is_batch else _SURROUNDINGS
        self.scores = self._passage_scores()
        for concept, positions in sorted(named.items()):
            rarity = min(self.weights[concept], math.log(len(index.facts) / len(positions)))
            for number in index.passages_in(positions).intersection(self.scores):
                self.scores[number] += _FILE_NAME * rarity
        self.files = FileEvidence(index, query, self.weights)
        self._file_scores: dict[int, float] = {}
        self._definitions = Definitions(index, query)

    def tiers(self) -> Iterator[list[Candidate]]:
        """The best candidates, then the next best, and so on. Each lot is ranked by itself, so a list can go on."""
        for indexed, scanned in zip_longest(self._indexed_tiers(), self._scanned_tiers(), fillvalue=()):
            yield [*indexed, *scanned]

    def candidate(self, number: int) -> Candidate:
        """For any passage of the index, whether it matches or not."""
        index, own = self.index, self.scores.get(number, 0)
        position, numbers = index.place(number)
        file, surroundings = index.file(position), own
        if Layout(file.facts.layout).is_prose:
            nearby = range(max(number - _NEARBY_PASSAGES, numbers[0]), min(number + _NEARBY_PASSAGES, numbers[-1]) + 1)
            length = sum(index.lengths[nearby.start : nearby.stop]) / self._usual_length
            surroundings = self._bm25(self._counts_in(nearby), length / (_NEARBY_PASSAGES + 1))
        elif self._is_batch and file.facts.layout == Layout.CODE:
            surroundings = self._file_score(position, numbers) + _OWN * own
        score = _PASSAGE * own + self._surroundings * surroundings
        defines, standing = self._definitions.defined_in(number) if own else None, self.files.standing(position)
        return Candidate(file, Part(), index.passage(number), score, defines, standing, number)

    def scanned_candidate(self, scanned: Scan, found: Found) -> Candidate:
        counts = [found.counts[at] for at in range(len(self.weights))]
        score = (_PASSAGE + self._surroundings) * self._bm25(counts, len(found.passage.text) / self._usual_length)
        return Candidate(scanned.file, found.part, found.passage, score)

    def best(self, numbers: Collection[int], most: int) -> list[int]:
        scores = self.scores
        least = min(nlargest(most, map(scores.__getitem__, numbers)), default=0)
        contenders = [number for number in numbers if scores[number] >= least]
        return sorted(contenders, key=lambda number: (-scores[number], self.index.reading_order(number)))[:most]

    def _counts_in(self, numbers: range) -> list[int]:
        return [sum(map(each.__getitem__, each.keys() & numbers)) for each in self._counts]

    def _file_score(self, position: int, numbers: range) -> float:
        if position not in self._file_scores:
            length = len(numbers) * len(self.index.facts) / self.index.passage_count
            whole = self._bm25(self._counts_in(numbers), length, _WHOLE_FILE_K1)
            self._file_scores[position] = _WHOLE_FILE * whole + self.files.for_name(position)
        return self._file_scores[position]

    def _bm25(self, counts: Sequence[int], relative_length: float, k1: float = _K1) -> float:
        damping = k1 * (1 - _B + _B * relative_length)
        return sum(weight * n * (_K1 + 1) / (n + damping) for weight, n in zip(self.weights, counts, strict=True) if n)

    def _passage_scores(self) -> dict[int, float]:
        """`_bm25` of every passage that matches, spelt out because it is the hot loop."""
        scores: dict[int, float] = {}
        lengths, score_of = self.index.lengths, scores.get
        fixed, by_length = _K1 * (1 - _B), _K1 * _B / max(self._usual_length, 1)
        for weight, counts in zip(self.weights, self._counts, strict=True):
            most = weight * (_K1 + 1)
            for number, n in counts.items():
                scores[number] = score_of(number, 0) + most * n / (n + fixed + by_length * lengths[number])
        return scores

    def _indexed_tiers(self) -> Iterator[list[Candidate]]:
        # Every reply repeats the history, so its copies are kept from taking the places of other passages.
        quoted = self.index.counts([QUOTED_KEY]).keys() & self.scores.keys()
        own = self.scores.keys() - quoted if quoted else self.scores
        best = self._across_files(self.best(own, _CONTENDERS)) if self._is_batch else self.best(own, _CANDIDATES)
        chosen = {*best, *self._defining_passages(best)}
        chosen.update(self.best(quoted, 4 * _CANDIDATES))
        chosen.update(list(self._close_together(chosen)))
        yield list(map(self.candidate, sorted(chosen)))
        while len(chosen) < len(self.scores):
            further = self.best(self.scores.keys() - chosen, len(chosen))
            yield list(map(self.candidate, sorted(further)))
            chosen.update(further)

    def _across_files(self, best: Iterable[int]) -> list[int]:
        """One long file, or a folder of tests, must not take every place."""
        taken: Counter[int] = Counter()
        scores = {}
        for number in best:
            position = self.index.place(number)[0]
            scores[number] = self.scores[number] * self.files.standing(position) * _NEXT_OF_A_FILE ** taken[position]
            taken[position] += 1
        return nlargest(_CANDIDATES, scores, key=scores.__getitem__)

    def _defining_passages(self, best: list[int]) -> list[int]:
        """The files of the best passages are looked into too, for what the index has missed."""
        definitions = self._definitions
        likely = self._across_files(self.best(definitions.sketched & self.scores.keys(), _CONTENDERS))
        found = definitions.in_files_of(likely, _DEFINITIONS) + definitions.in_files_of(best, _FILES_LOOKED_INTO)
        return self._across_files(self.best(self.scores.keys() & found, _CONTENDERS))[:_DEFINITIONS]

    def _close_together(self, chosen: set[int]) -> Iterator[int]:
        """Passages with a phrase, or all the words on one line, when those are too common for BM25 to pick them out."""
        index, query = self.index, self.query
        for phrase in query.phrases if len(chosen) < len(self.scores) else []:
            words = [
                at for at, concept in enumerate(query.concepts) if concept.word in phrase.text and self._counts[at]
            ]
            needed = sorted((self._counts[at] for at in words), key=len)
            holders = set(needed[0]).intersection(*needed[1:]) - chosen if needed else set()
            texts = {number: fold(index.passage(number).text) for number in sorted(self.best(holders, _PHRASE_CHECKS))}
            yield from self.best({number for number in texts if phrase.pattern.search(texts[number])}, _CANDIDATES)
            on_one_line = {
                number
                for number in texts
                if query.are_on_one_line(words, texts[number])
                and not Layout(index.facts[index.place(number)[0]].layout).is_prose
            }
            yield from self.best(on_one_line, _CANDIDATES // 4)

    def _scanned_tiers(self) -> Iterator[list[Candidate]]:
        """A scan keeps more of each kind when more hits are wanted, and those must not disturb the earlier ones."""
        lots: defaultdict[int, list[tuple[float, Candidate]]] = defaultdict(list)
        for scanned in self._scans:
            for found in scanned.found:
                candidate = self.scanned_candidate(scanned, found)
                lots[found.place_in_kind // KEPT_OF_A_KIND].append((candidate.score * (1 + found.closeness), candidate))
        for _, lot in sorted(lots.items()):
            ordered = [each for _, each in sorted(lot, key=lambda each: -each[0])]
            groups = [[each for each in ordered if each.passage.is_quoted is quoted] for quoted in (False, True)]
            for at in range(0, max(map(len, groups)), 4 * _CANDIDATES):
                yield [each for group in groups for each in group[at : at + 4 * _CANDIDATES]]
