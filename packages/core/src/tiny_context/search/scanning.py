"""Searching a file that is too big to index, in one pass and in bounded memory.

Indexing a log costs many times what scanning it does, and the next line written to it would undo the work.
"""

from collections import Counter
from typing import NamedTuple

from tiny_context.formats import Layout
from tiny_context.model.document import Span
from tiny_context.search.index import SearchedFile
from tiny_context.search.matching import Matcher
from tiny_context.search.passages import Passage, cut, passages_of
from tiny_context.search.query import Query
from tiny_context.search.terms import fold
from tiny_context.views.documents import parts_in_time

KEPT_OF_A_KIND = 48
_MOST_KEPT = 20_000


class Part(NamedTuple):
    """Where a part of a big file starts."""

    first: int = 1
    lead: int = 0


class Found(NamedTuple):
    passage: Passage
    part: Part
    counts: Counter[int]
    closeness: float
    place_in_kind: int


class Scan:
    def __init__(self, file: SearchedFile) -> None:
        self.file = file
        self.passages = 0
        self.characters = 0
        self.kinds: Counter[tuple[frozenset[int], float, bool]] = Counter()
        """How many passages have each set of concepts, with each closeness, quoted or not."""
        self.holding: Counter[int] = Counter()
        """How many passages hold each concept."""
        self.found: list[Found] = []


def scan(file: SearchedFile, query: Query, depth: int) -> Scan:
    """Which concepts are rare is known only at the end, so the first few passages with each set of them are kept."""
    result, kept = Scan(file), KEPT_OF_A_KIND * (depth // KEPT_OF_A_KIND + 1)
    matcher, layout = Matcher(query, file.facts.language), Layout(file.facts.layout)
    kinds = result.kinds
    for document in parts_in_time(file.source):
        text = document.text
        if document.headings:
            spans = [(each.start, each.start + len(each.text)) for each in passages_of(document, layout)]
        else:
            spans = list(cut(text, Span(0, len(text)), layout))
        result.passages += len(spans)
        result.characters += len(text)
        for start, end in spans if matcher.may_match(text) else []:
            piece = text[start:end]
            if not (held := matcher.concepts_in(piece)) or not (held := query.without_strays(held)):
                continue
            closeness = _closeness(query, held, piece)
            kinds[kind := (frozenset(held), closeness, is_quoted := document.is_quoted(start))] += 1
            # When the kinds are very many, there is room for only the first of each.
            if kinds[kind] <= (kept if len(result.found) < _MOST_KEPT else 1):
                passage, part = Passage(start, piece, is_quoted=is_quoted), Part(document.first, document.lead)
                result.found.append(
                    Found(passage, part, Counter(matcher.occurrences(piece)), closeness, kinds[kind] - 1)
                )
        if len(result.found) > 2 * _MOST_KEPT:
            result.found = sorted(result.found, key=lambda each: -len(each.counts))[:_MOST_KEPT]
    for (concepts, *_), number in kinds.items():
        result.holding.update(dict.fromkeys(concepts, number))
    return result


def _closeness(query: Query, held: set[int], text: str) -> float:
    """Above 1 for a phrase, and 1 for several concepts on one line."""
    if len(held) == 1 < len(query.concepts):
        return 0
    return 1 + share if (share := query.phrase_share(text)) else query.are_on_one_line(held, fold(text))
