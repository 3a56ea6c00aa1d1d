"""Which files match a query, how often, and where best."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from tiny_context.search.candidates import Candidate
from tiny_context.search.ranking import Match
from tiny_context.search.retrieval import Retrieval

_CANDIDATES_OF_A_FILE = 4


class FileTally:
    """Counts the passages that hold all the words of some wording. If none does, those with any word count."""

    def __init__(self, retrievals: Sequence[Retrieval]) -> None:
        self._retrievals = retrievals
        self._passages: list[defaultdict[int, list[int]]] = []
        self.counts = self._count(whole=True)
        """By the file's position."""
        self.is_partial = not self.counts
        self.counts = self.counts or self._count(whole=False)

    def ranked(self) -> list[int]:
        """Positions, by each file's best passage, and then by its count."""

        def best_first(position: int) -> tuple[float, int, int]:
            best = max(
                max((candidate.score for candidate in self._scanned(each, position)), default=0)
                + max(map(each.scores.__getitem__, by_file[position]), default=0) * each.files.standing(position)
                for each, by_file in zip(self._retrievals, self._passages, strict=True)
            )
            return -best * (1 + self.counts[position]) ** 0.1, -self.counts[position], position

        return sorted(self.counts, key=best_first)

    def best_match(self, position: int, rank: Callable[[list[list[Candidate]]], list[Match]]) -> list[Match]:
        """`rank` takes the candidates of each wording."""
        return rank(
            [
                [
                    *map(each.candidate, each.best(by_file[position], _CANDIDATES_OF_A_FILE)),
                    *self._scanned(each, position),
                ]
                for each, by_file in zip(self._retrievals, self._passages, strict=True)
            ]
        )[:1]

    def _scanned(self, retrieval: Retrieval, position: int) -> list[Candidate]:
        scans = (scan for scan in retrieval.lookup.scans if scan.file.position == position)
        return [
            retrieval.scanned_candidate(scan, found)
            for scan in scans
            for found in scan.found
            if not found.place_in_kind
        ]

    def _count(self, *, whole: bool) -> Counter[int]:
        self._passages = [defaultdict(list) for _ in self._retrievals]
        places: dict[int, int] = {}
        scanned: Counter[int] = Counter()
        for retrieval, by_file in zip(self._retrievals, self._passages, strict=True):
            for number in _holding_all(retrieval) if whole else retrieval.scores:
                places[number] = retrieval.index.place(number)[0]
                by_file[places[number]].append(number)
            query = retrieval.query
            for scan in retrieval.lookup.scans:
                matching = sum(
                    passages
                    for (held, closeness, _), passages in scan.kinds.items()
                    if not whole or (query.is_whole_in(held) and (closeness == 2 or not query.has_quotes))
                )
                # Which passages two wordings share is not known here.
                scanned |= Counter({scan.file.position: matching})
        return Counter(places.values()) + scanned


def _holding_all(retrieval: Retrieval) -> set[int]:
    query, counts = retrieval.query, retrieval.lookup.counts
    holders = set(retrieval.scores)
    for ways in query.ways_to_hold():
        holders = set().union(*(holders.intersection(*(counts[at] for at in way)) for way in ways))
    if query.has_quotes:
        return {number for number in holders if query.phrase_share(retrieval.index.passage(number).text) == 1}
    return holders
