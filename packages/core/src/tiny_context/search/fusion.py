"""One ranking from those of several wordings of a question."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tiny_context.search.ranking import Match, best_first

_AGREEMENT = 0.35
"""A sentence counts by the wording that finds it best, and by this much of what the others give it."""
_LEAST_TRUST = 0.5


class Ranking(NamedTuple):
    matches: list[Match]
    coverage: float
    """How much of its wording the best of them hold."""


def fused(rankings: Sequence[Ranking]) -> list[Match]:
    """Rank fusion would put a poor wording's first guess level with a good one's answer, so scores are kept."""
    if len(rankings) == 1:
        return rankings[0].matches
    found: defaultdict[object, list[Match]] = defaultdict(list)
    for matches, coverage in rankings:
        best = max((match.score for match in matches), default=0) or 1
        scale = (_LEAST_TRUST + (1 - _LEAST_TRUST) * coverage) / best
        for match in matches:
            found[match.place].append(match._replace(score=match.score * scale))
    return sorted(map(_joined, found.values()), key=best_first)


def _joined(same: list[Match]) -> Match:
    best = min(same, key=best_first)
    scores = [match.score for match in same]
    return best._replace(score=max(scores) + _AGREEMENT * (sum(scores) - max(scores)))
