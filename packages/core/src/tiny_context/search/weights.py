"""What each concept of a query is worth as evidence."""

import math
from collections import Counter
from collections.abc import Sequence

from tiny_context.search.query import Query

_USUAL_RARITY = 3.0
_FLATTENING = 0.7
_COMMON_NAME = 2.0
_FEW_WORDS = 3
_CLUSTERING = 0.4


def weights_of(query: Query, rarities: Sequence[float], counts: Sequence[Counter[int]], passages: int) -> list[float]:
    """`counts` has each concept's passages, where those are all of one file."""
    weights = []
    for at, (concept, rarity) in enumerate(zip(query.concepts, rarities, strict=True)):
        # A question has words that are rare in a file only because they are the asker's. Keywords and names don't.
        is_plain = concept.word.isalpha() and not query.tokens[concept.token].is_identifier
        # A name that is all over the file, such as a party's, says no more than one word would.
        shared = query.name_lengths.get(concept.word, 1) if rarity < _COMMON_NAME else 1
        if len(query.tokens) > _FEW_WORDS and (is_plain or rarity < _USUAL_RARITY):
            rarity = _USUAL_RARITY * (rarity / _USUAL_RARITY) ** _FLATTENING
        weights.append(concept.weight * rarity / shared * (_as_subject(counts[at], passages) if counts else 1))
    return weights


def _as_subject(holders: Counter[int], passages: int) -> float:
    """A subject runs through neighbouring passages, while a word like `similar` is scattered."""
    followed = len(holders.keys() & map((1).__add__, holders))
    return math.exp(_CLUSTERING * (followed / (len(holders) + 1) - len(holders) / max(passages, 1)))
