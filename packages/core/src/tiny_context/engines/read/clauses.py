"""Numbered clauses that are not headings, so that one can still be asked for by its number or its opening title."""

import re
from bisect import bisect_right

from tiny_context.model.document import Document, Heading

_CLAUSE = re.compile(
    r"^[ \t*]*(\d{1,3}(?:\.\d{1,3})+|\d{1,3}(?=\.))\.?\**[ \t|]+(?![a-z\d |])(?:\**([^\n.:|]{2,60})[.:]\**[ \t])?",
    re.MULTILINE,
)
_MOST_NESTED = 500


def clauses_named(document: Document, wanted: str) -> list[Heading]:
    """Each runs over its own sub-clauses and lists, to the next clause or heading."""
    asked = re.sub(r"^(?:clause|section|article|paragraph|§)\s*", "", wanted.strip().casefold()).rstrip(".:").split()
    found = [
        each
        for each in _CLAUSE.finditer(document.text)
        if not any(start <= each.start() < end for start, end in document.furniture)
    ]
    edges = [*(heading.start for heading in document.headings), len(document.text)]
    clauses = []
    for at, clause in enumerate(found):
        number, title = clause[1], (clause[2] or "").casefold().split()
        if "." in number and asked and asked in ([number], title, [number, *title]):
            own, start = _parts(number), clause.start()
            later = (each.start() for each in found[at + 1 : at + _MOST_NESTED] if _parts(each[1])[: len(own)] > own)
            end = min(next(later, edges[-1]), edges[bisect_right(edges, start)])
            level = max((heading.level for heading in document.headings_at(start)), default=0) + 1
            clauses.append(Heading(number, level, start, end))
    return clauses


def _parts(number: str) -> list[int]:
    return [int(part) for part in number.split(".")]
