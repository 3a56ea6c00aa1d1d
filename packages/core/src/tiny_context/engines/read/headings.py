"""Finding the section that a loosely written heading means."""

import re
import unicodedata

from tiny_context.model.document import Document, Heading
from tiny_context.model.errors import nearest

_WORD = r"\d+(?:\.\d+)*|[^\W\d_]+[+#]*"
_LABEL = (
    r"item \d+ [a-z] |(?:(?:chapter|section|clause|article|part|appendix|schedule|annex|slide|item|note) )?"
    r"(?:\d[\d.]*|[a-z]|[ivxlc]+) "
)
_EXACT = 7
WHOLE_NAME = 5
"""The least score of a match that has all of a name."""

Rank = tuple[int, ...]


def matching_headings(document: Document, wanted: str) -> list[Heading]:
    return list(ranked_headings(document, wanted))


def ranked_headings(document: Document, wanted: str) -> dict[Heading, Rank]:
    """Best first. `Chapter 5 > K`, and in code `Class.method`, name a section by those around it."""
    headings = [each for each in document.headings if not any(a <= each.start < b for a, b in document.furniture)]
    headings += document.constants
    readings = [[wanted], wanted.split(">"), re.split(r"\.|::|#", re.sub(r"(?:\(\)|/\d)$", "", wanted))]
    found: dict[Heading, tuple[int, ...]] = {}
    for *outer, last in readings[: 3 if any(each.name for each in headings) else 2]:
        for heading in headings:
            if (score := _score(last, heading)) and (around := _ancestry_score(document, heading, outer)):
                is_spelt_so = last.strip() in (heading.title, heading.name)
                rank = (min(score, around), score, is_spelt_so, heading.kind != "constant", document.has_body(heading))
                found[heading] = max(found.get(heading, ()), rank)
    if not found:
        # A slip in the spelling is forgiven, but another number is another section.
        titles = {each.name or each.title: each for each in reversed(headings)}
        near = nearest(wanted, titles, cutoff=0.88)
        return {titles[title]: (0,) for title in near if re.findall(r"\d+", title) == re.findall(r"\d+", wanted)}
    return dict(sorted(found.items(), key=lambda each: ([-part for part in each[1]], each[0].level, each[0].start)))


def _ancestry_score(document: Document, heading: Heading, outer: list[str]) -> int:
    """The weakest match among the enclosing sections named, which may leave some out."""
    if not outer:
        return _EXACT
    enclosing = [each for each in document.headings_at(heading.start) if each.level < heading.level]
    # A name may have dots of its own, as a module's does.
    parts = iter([part for each in enclosing for part in re.split(r"\.|::", each.name)])
    if all(part in parts for part in outer):
        return _EXACT
    ancestors = iter(enclosing)
    return min(next((score for each in ancestors if (score := _score(part, each))), 0) for part in outer)


def _score(wanted: str, heading: Heading) -> int:
    if wanted.strip() in (heading.title, heading.name) and wanted.strip():
        return _EXACT
    query, title = _words(wanted), _words(heading.title)
    if not query:
        return 0
    if query == title or query == _words(heading.name):
        return 6
    if heading.name:
        if query == _words(re.split(r"\.|::", heading.name)[-1]):
            return 5
        return 3 if f" {query} " in f" {title} " else int(query.replace(" ", "") in heading.name.casefold())
    if query == _unlabelled(title):
        return 5
    number = re.sub(r"^(chapter|section|clause|article|part|slide) ", "", query)
    if f"{title} ".startswith(f"{query} ") or (number[0].isdigit() and f"{title} ".startswith(f"{number} ")):
        return 4
    if f" {query} " in f" {title} ":
        return 3
    if set(query.split()) <= set(title.split()):
        return 2
    return int(query in title and not query[-1].isdigit() and (len(query) > 3 or not query.isascii()))


def _words(text: str) -> str:
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return " ".join(re.findall(_WORD, text.casefold()))


def _unlabelled(title: str) -> str:
    return re.sub(f"^(?:{_LABEL})", "", title)
