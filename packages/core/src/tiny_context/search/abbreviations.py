"""Abbreviations that the files spell out, as in `cost of goods sold (COGS)`. Either form then finds the other."""

import re
from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest

from tiny_context.search.index import Index
from tiny_context.search.query import Query
from tiny_context.search.terms import fold

_SHORT_FORM = re.compile(r"(?<![\w&])[A-Z][A-Z&]{1,6}(?=s?(?![\w&]))")
_WORD = re.compile(r"[^\W\d_]+")
_JOINING = frozenset({"and", "of", "for", "the", "in", "to", "on", "per", "s"})
_MOST_CHECKED = 12
_MOST_ABBREVIATIONS = 4
_LONGEST_QUERY = 24
_OTHER_FORM = 0.8


def add_abbreviations(index: Index, query: Query, counts: list[Counter[int]]) -> None:
    """`counts` has the passages of the query's own concepts."""
    holders = {concept.token: counts[at] for at, concept in reversed(list(enumerate(query.concepts[: len(counts)])))}
    numbers = {token.whole: number for number, token in enumerate(query.tokens)}
    for short in list(dict.fromkeys(_SHORT_FORM.findall(query.text)))[:_MOST_ABBREVIATIONS]:
        number = numbers.get(first := short.split("&")[0].lower(), numbers.get(first + "s"))
        if number in holders and (words := _spelt_out(index, short, set(holders[number]))):
            for word in words:
                query.add(word, _OTHER_FORM / len(words) ** 0.5, number, stands_in=True)
    for number, words in _runs(query):
        short = "".join(word[0] for word in words)
        if shared := set(holders.get(number, ())).intersection(
            *(holders.get(number + at, ()) for at in range(1, len(words)))
        ):
            shared.intersection_update(index.counts({f"{short}:"}))
            if shared and len(_spelt_out(index, short.upper(), shared)) == len(words):
                query.add(short, _OTHER_FORM * len(words) ** 0.5, number, stands_in=True)


def _runs(query: Query) -> Iterator[tuple[int, list[str]]]:
    """Of words that might have an abbreviation, each with the number of its first token."""
    words = [token.whole for token in query.tokens[:_LONGEST_QUERY]]
    for size in (2, 3, 4, 5):
        for at in range(len(words) - size + 1):
            if all(word.isalpha() and word.isascii() for word in words[at : at + size]):
                yield at, words[at : at + size]


def _spelt_out(index: Index, short: str, passages: set[int]) -> list[str]:
    """The words whose initials it is, where they stand before it in brackets. A file does that at its first use."""
    initials = short.replace("&", "").lower()
    for number in nsmallest(_MOST_CHECKED, passages, key=index.reading_order if len(index.facts) > 1 else None):
        text = index.passage(number).text
        for found in re.finditer(rf"""\((?:the |or )?["“']?{short}s?["”']?[),;]""", text):
            before = _WORD.findall(fold(text[max(found.start() - 120, 0) : found.start()]))
            for words in ([word for word in before if word not in _JOINING], before):
                if "".join(word[0] for word in words[-len(initials) :]) == initials:
                    return [word for word in words[-len(initials) :] if word not in _JOINING]
    return []
