"""Whether a search found what was asked, or only some of its words."""

from heapq import nlargest

from tiny_context.model.document import Document
from tiny_context.search.ranking import Match
from tiny_context.search.retrieval import Retrieval

WEAK_COVERAGE = 0.4
WEAK_RELEVANCE = 0.0
"""With a model, a match is weak only if the reranker finds no text better than this."""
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


def main_headings(document: Document) -> list[str]:
    """Titles show the file's own words for things. These are of its longest sections."""
    longest = nlargest(_MOST_HEADINGS, document.headings, key=lambda heading: heading.end - heading.start)
    return list(dict.fromkeys(each.name or each.title for each in sorted(longest, key=lambda each: each.start)))
