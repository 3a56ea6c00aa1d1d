"""Whether a search found what was asked, or only some of its words."""

from collections.abc import Sequence
from heapq import nlargest

from tiny_context.model.document import Document
from tiny_context.search.query import Query
from tiny_context.search.ranking import Match
from tiny_context.search.retrieval import Retrieval

_LEAST_COVERAGE, _MOST_NEEDED = 0.28, 0.75
_FOR_EACH_WORD = 1.2
"""The fewer its words, the more of a query a match must hold: the least, and this much of one word's share."""
_RELEVANT, _IRRELEVANT = 0, -6
"""A reranker's verdicts that overrule the words. It is a poor judge of code."""
_BEST_MATCHES = 3
_MOST_HEADINGS = 24


def coverage(retrieval: Retrieval, matches: list[Match]) -> float:
    """The share of the query, by weight, that one of the best matches holds with its headings and neighbours."""
    concepts, weights = retrieval.query.concepts, retrieval.weights
    own = [at for at, concept in enumerate(concepts) if not concept.stands_in]
    whole, every_way = sum(weights[at] for at in own), retrieval.query.ways_to_hold()

    def held(match: Match) -> float:
        if match.defines:
            return whole
        around = match.around.union(at for at, files in retrieval.lookup.named.items() if match.file.position in files)
        whole_tokens = {concepts[min(ways[0])].token for ways in every_way if any(way <= around for way in ways)}
        return sum(weights[at] for at in own if at in around or concepts[at].token in whole_tokens)

    return max(map(held, matches[:_BEST_MATCHES]), default=0) / (whole or 1)


def is_weak(wordings: Sequence[tuple[Query, float]], best: Sequence[Match], relevance: float | None) -> bool:
    """Each wording comes with its coverage. `relevance` is the most that a model gave any text."""
    if relevance is not None and best:
        is_exact = any(
            query.is_quoted_in(best[0].text) or len(query.tokens) == covered == 1 for query, covered in wordings
        )
        if relevance > _RELEVANT or is_exact:
            return False
        if relevance < _IRRELEVANT and not best[0].line:
            return True
    return all(
        covered < min(_LEAST_COVERAGE + _FOR_EACH_WORD / max(len(query.tokens), 1), _MOST_NEEDED)
        for query, covered in wordings
    )


def main_headings(document: Document) -> list[str]:
    """Titles show the file's own words for things. These are of its longest sections."""
    longest = nlargest(_MOST_HEADINGS, document.headings, key=lambda heading: heading.end - heading.start)
    return list(dict.fromkeys(each.name or each.title for each in sorted(longest, key=lambda each: each.start)))
