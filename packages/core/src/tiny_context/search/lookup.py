"""Looking a query's words up in the files, and adding the forms that the files use in their place."""

from collections import Counter
from typing import NamedTuple

from tiny_context.model.errors import UnreadableFile
from tiny_context.search.abbreviations import add_abbreviations
from tiny_context.search.file_evidence import files_named
from tiny_context.search.index import Index
from tiny_context.search.other_forms import compound_forms, with_numbers_as_written
from tiny_context.search.query import Query, parse_query
from tiny_context.search.scanning import Scan, scan
from tiny_context.search.spelling import near_spellings
from tiny_context.search.terms import chunks_of, words_of
from tiny_context.views.documents import first_part

_MOST_RESPELT = 6


class MissingWord(NamedTuple):
    word: str
    nearest: list[str]
    used: bool
    """Whether those were searched for in its place."""
    parts: tuple[str, ...]
    """Of a compound."""


class Lookup(NamedTuple):
    query: Query
    counts: list[Counter[int]]
    """For each concept, its occurrences in the index."""
    scans: list[Scan]
    named: dict[int, list[int]]
    """By concept, the positions of the files whose names hold it."""
    missing: list[MissingWord]


def look_up(index: Index, text: str, depth: int) -> Lookup:
    """`depth` is how many hits may be wanted."""
    query = parse_query(with_numbers_as_written(index, text), index.languages)
    missing: list[MissingWord] = []
    counts = [index.word_counts(concept.word) for concept in query.concepts]
    _keep_identifiers_together(query, counts)
    scans = _scans(index, query, depth)
    present = {at for at, each in enumerate(counts) if each or any(scanned.holding[at] for scanned in scans)}
    named = files_named(index, query)
    for number, token in enumerate(query.tokens):
        # A hyphenated word is there if its parts are; an identifier only if it is there whole.
        own = query.concepts_of(number, [token.whole] if token.is_identifier else token.words)
        if not token.whole or not own or own & (present | named.keys() if present else present):
            continue
        worth_guessing = len(missing) < _MOST_RESPELT and (len(token.whole) > 4 or not present)
        nearest = _nearest(index, scans, token.whole) if worth_guessing else []
        # With nothing else to go on, a guess would pass off another word's hits as an answer.
        used = bool(present and nearest) and not scans and token.whole.isalpha()
        if worth_guessing and not scans and (forms := compound_forms(index, token.whole)):
            nearest, used = list(dict.fromkeys([*(nearest if used else []), *forms])), True
        missing.append(MissingWord(token.written, nearest, used, token.parts))
        for word in nearest if used else []:
            query.add_spelling(word, number)
    if not scans:
        add_abbreviations(index, query, counts)
    counts += [index.word_counts(concept.word) for concept in query.concepts[len(counts) :]]
    return Lookup(query, counts, scans, named, missing)


def _keep_identifiers_together(query: Query, counts: list[Counter[int]]) -> None:
    """`resolveInputs` doesn't match every `inputs`, unless it is a misremembered name in a longer question."""
    for number, token in enumerate(query.tokens):
        parts = query.concepts_of(number, token.parts) if token.is_identifier else set()
        exists = any(counts[at] for at in query.concepts_of(number, [token.whole]))
        if len(parts) > 1 and (exists or len(query.tokens) == 1):
            query.together.append(parts)
            rarest, *others = sorted((counts[at] for at in parts), key=len)
            with_all = set(rarest).intersection(*others)
            for at in parts:
                counts[at] = Counter({passage: counts[at][passage] for passage in with_all})


def _scans(index: Index, query: Query, depth: int) -> list[Scan]:
    scans = []
    for position in index.positions_where(lambda facts: facts.scanned):
        try:
            scans.append(scan(index.file(position), query, depth))
        except UnreadableFile as error:
            index.errors[position] = error
    return scans


def _nearest(index: Index, scans: list[Scan], word: str) -> list[str]:
    """The closest first, and of those the commonest. A file too big to index offers the words of its start."""
    if len(word) < 3 or word[0].isdigit():
        return []
    chunks = {chunk for each in scans[:4] for chunk in chunks_of(first_part(each.file.source).text[: 1 << 20])}
    sampled = {each for chunk in chunks if not chunk[:1].isdigit() for each in words_of(chunk)}
    distances = near_spellings(word, [*index.spellings(), "\n".join(["", *sampled, ""])])
    found: list[tuple[int, int, str]] = []
    for each in sorted(distances, key=lambda each: (distances[each], len(each), each)):
        if passages := index.spelling_count(each) + (each in sampled):
            found.append((distances[each], -passages, each))
        if len(found) == 12:
            break
    return [each for distance, _, each in sorted(found)[:3] if distance == found[0][0]]
