"""Searching for a question's words."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack

from tiny_context.files.selection import Selection
from tiny_context.loading.documents import document_parts, first_part
from tiny_context.model.document import Document
from tiny_context.model.errors import UnreadableFile, UnsupportedFile
from tiny_context.model.notes import notes_from
from tiny_context.search.excerpts import Quoter
from tiny_context.search.index import Index
from tiny_context.search.other_forms import compound_forms, with_numbers_as_written
from tiny_context.search.query import Query, parse_query
from tiny_context.search.ranking import Match, Ranking, files_named
from tiny_context.search.results import MissingWord, Results
from tiny_context.search.scanning import Part, Scan, scan
from tiny_context.search.segments import DamagedIndex
from tiny_context.search.spelling import near_spellings
from tiny_context.search.terms import chunks_of, words_of
from tiny_context.search.upkeep import Upkeep

_LEAST_SHARES = (0, 0.2, 0.3, 0.4, 0.5)
"""Of the best score, for the first hit, the second and so on. Each further hit is less likely to earn its tokens."""
_CLEAR_LEAD = 0.55
"""When the runner-up has less of the best score than this, the best hit is given all the context that was asked for."""
_MOST_RESPELT = 6


def search_words(
    selection: Selection, scope: Sequence[str], text: str, *, most: int, context: int, keep_weak: bool
) -> Results:
    """`scope` names the index: the paths that the selection came from."""

    def attempt(*, trust_cache: bool) -> Results:
        with ExitStack() as files:
            index = Index(Upkeep(selection.sources, scope, files, trust_cache=trust_cache))
            results = Results()
            matches = _rank(index, parse_query(with_numbers_as_written(index, text), index.languages), results)
            _quote(index, matches, results, most, context, keep_weak=keep_weak)
            _account(index, selection, results)
            return results

    try:
        return attempt(trust_cache=True)
    except DamagedIndex:
        return attempt(trust_cache=False)


def _rank(index: Index, query: Query, results: Results) -> list[Match]:
    counts = [index.word_counts(concept.word) for concept in query.concepts]
    _keep_identifiers_together(query, counts)
    scans = _scans(index, query)
    present = {at for at, each in enumerate(counts) if each or any(scanned.holding[at] for scanned in scans)}
    named = files_named(index, query)
    for number, token in enumerate(query.tokens):
        # A hyphenated word is there if its parts are; an identifier only if it is there whole.
        own = query.concepts_of(number, [token.whole] if token.is_identifier else token.words)
        if not token.whole or not own or own & (present | named.keys() if present else present):
            continue
        worth_guessing = len(results.missing) < _MOST_RESPELT and (len(token.whole) > 4 or not present)
        nearest = _nearest(index, scans, token.whole) if worth_guessing else []
        # With nothing else to go on, a guess would pass off another word's hits as an answer.
        used = bool(present and nearest) and not scans and token.whole.isalpha()
        if worth_guessing and not scans and (forms := compound_forms(index, token.whole)):
            nearest, used = list(dict.fromkeys([*nearest * used, *forms])), True
        results.missing.append(MissingWord(token.written, nearest, used, token.parts))
        for word in nearest if used else []:
            query.add_spelling(word, number)
    counts += [index.word_counts(concept.word) for concept in query.concepts[len(counts) :]]
    ranking = Ranking(index, query, scans, counts, named)
    results.total, results.cut_short = ranking.total, query.cut_short
    matches = ranking.matches()
    results.has_more = ranking.total > ranking.considered
    return matches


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


def _scans(index: Index, query: Query) -> list[Scan]:
    scans = []
    for position, facts in index.facts.items():
        if facts.scanned:
            try:
                scans.append(scan(index.member(position), query))
            except UnreadableFile as error:
                index.errors[position] = error
    return scans


def _nearest(index: Index, scans: list[Scan], word: str) -> list[str]:
    """The closest first, and of those the commonest. A file too big to index offers the words of its start."""
    if len(word) < 3 or word[0].isdigit():
        return []
    chunks = {chunk for each in scans[:4] for chunk in chunks_of(first_part(each.member.source).text[: 1 << 20])}
    sampled = {each for chunk in chunks if not chunk[:1].isdigit() for each in words_of(chunk)}
    distances = near_spellings(word, [*index.spellings(), "\n".join(["", *sampled, ""])])
    found: list[tuple[int, int, str]] = []
    for each in sorted(distances, key=lambda each: (distances[each], len(each), each)):
        if passages := index.spelling_count(each) + (each in sampled):
            found.append((distances[each], -passages, each))
        if len(found) == 12:
            break
    return [each for distance, _, each in sorted(found)[:3] if distance == found[0][0]]


def _quote(index: Index, matches: list[Match], results: Results, most: int, context: int, *, keep_weak: bool) -> None:
    quoters: dict[tuple[int, Part], Quoter] = {}
    quoted: list[Match] = []
    best = max((match.score for match in matches), default=0)
    for match in matches:
        position, source, _ = match.member
        quoter = quoters.get((position, match.part))
        if position in index.errors or (quoter and quoter.has_quoted(match.span)):
            continue
        if quoter and not keep_weak and _is_superseded(match, quoter, quoted):
            results.has_more = True
            continue
        least = 0 if keep_weak else best * _LEAST_SHARES[min(len(results.hits), len(_LEAST_SHARES) - 1)]
        if len(results.hits) == most or (match.score < least and not match.defines):
            results.has_more = True
            results.other_uses = _other_uses(matches, quoters)
            return
        try:
            if not quoter:
                quoter = Quoter(source, _document(index, match), context)
                quoters[position, match.part] = quoter
            if quoter.document.text[slice(*match.span)] != match.text:
                raise source.error("it changed while being searched. Call again.")
        except UnreadableFile as error:
            index.errors[position] = error
        else:
            results.hits.append(quoter.quote(match.span, brief=bool(results.hits) or _is_contested(matches)))
            quoted.append(match)


def _is_superseded(match: Match, quoter: Quoter, quoted: list[Match]) -> bool:
    """A section's opening stands in for it only until a sentence in it has answered more of the query."""
    sections = quoter.document.headings_at(match.span.start)
    if match.line or not sections or (match.concepts and match.span.start != sections[-1].start):
        return False
    return any(
        (each.member, each.part) == (match.member, match.part)
        and sections[-1].start <= each.span.start < sections[-1].end
        and len(each.concepts) > max(len(match.concepts), 1)
        and each.concepts >= match.concepts
        for each in quoted
    )


def _other_uses(matches: list[Match], quoters: dict[tuple[int, Part], Quoter]) -> list[tuple[str, int]]:
    """Lines of code that hold what the best definition does of the query, and that no hit shows."""
    if not matches[0].defines or not matches[0].concepts:
        return []
    return [
        (match.member.source.name, match.line)
        for match in sorted(matches, key=lambda each: (each.member.position, each.span))
        if match.line and match.concepts >= matches[0].concepts
        if not (quoter := quoters.get((match.member.position, match.part))) or not quoter.has_quoted(match.span)
    ]


def _is_contested(matches: list[Match]) -> bool:
    best = matches[0]
    rivals = (each for each in matches if each.member != best.member or abs(each.span.start - best.span.start) > 200)
    return any(each.score > _CLEAR_LEAD * best.score for each in rivals)


def _document(index: Index, match: Match) -> Document:
    if not match.member.facts.scanned:
        return index.document(match.member.position)
    parts = document_parts(match.member.source, match.part.first)
    return next((part for part in parts if (part.first, part.lead) >= match.part), Document(text=""))


def _account(index: Index, selection: Selection, results: Results) -> None:
    for position, source in enumerate(selection.sources):
        if position in index.errors:
            selection.skip(source.name, index.errors[position])
        elif (facts := index.facts[position]).unsupported:
            selection.skip(source.name, UnsupportedFile(source.name, facts.unsupported))
        else:
            results.files += 1
            results.raw_tokens += facts.tokens
            if facts.notes and (source.size or not selection.is_batch):
                results.notes[source.name] = notes_from(json.loads(facts.notes))
    results.total = max(results.total, len(results.hits) + results.has_more)
