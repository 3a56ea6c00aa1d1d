"""The last stage of a search: choosing which ranked sentences to show, and quoting each with its context."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from tiny_context.model.document import Document, Span
from tiny_context.model.errors import UnreadableFile
from tiny_context.search.deletions import Deletions
from tiny_context.search.excerpts import Quoter
from tiny_context.search.index import Index
from tiny_context.search.ranking import Match
from tiny_context.search.results import Results, Wanted
from tiny_context.search.scanning import Part
from tiny_context.views.documents import document_parts

_LEAST_SHARES = (0, 0.15, 0.2, 0.3, 0.4, 0.5)
"""Of the best score, for the first hit, the second and so on. Each further hit is less likely to earn its tokens."""
_CLEAR_LEAD = 0.55
"""When the runner-up has less of the best score than this, the best hit is given all the context that was asked for."""


_NEXT_OF_A_FILE = 0.9
"""Among several files, each further match in one file counts for this much of the one before."""
_JOINED_GAP, _JOINED_LINES = 3, 40
_JOINED_SHARE = 0.5


def quote(index: Index, tiers: Iterator[list[Match]], results: Results, wanted: Wanted) -> None:
    """The hits are one list whatever part of it is wanted, so `offset` goes on exactly where a reply stopped."""
    quoters: dict[tuple[int, Part], Quoter] = {}
    quoted: list[Match] = []
    first = next(tiers)
    best = max((match.score for match in first), default=0)
    for match, matches in ((match, tier) for tier in chain([first], tiers) for match in _spread(tier)):
        position, source, _ = match.file
        quoter = quoters.get((position, match.part))
        if position in index.errors or (quoter and quoter.has_quoted(match.span)):
            continue
        if quoter and _is_superseded(match, quoter, quoted):
            continue
        least = 0 if wanted.keep_weak else best * _LEAST_SHARES[min(len(quoted), len(_LEAST_SHARES) - 1)]
        if len(results.hits) == wanted.most or (match.score < least and not match.defines):
            results.has_more = True
            results.other_uses = _other_uses(first, quoters)
            results.deleted_in = _unquoted_deletions(index, first, quoters)
            return
        try:
            if not quoter:
                quoter = Quoter(source, _document(index, match), wanted.context)
                quoters[position, match.part] = quoter
            if quoter.text_at(match.span) != match.text:
                raise source.error("it changed while being searched. Call again.")
        except UnreadableFile as error:
            index.errors[position] = error
        else:
            reach = _with_neighbours(match, matches, quoter, wanted.context) if match.line else None
            hit = quoter.quote(match.span, brief=bool(quoted) or _is_contested(first), reach=reach)
            if results.passed < wanted.offset:
                results.passed += 1
            else:
                results.hits.append(hit)
            quoted.append(match)


def _spread(matches: list[Match]) -> list[Match]:
    """So that a second file's best passage comes before the first file's tenth."""
    if all(match.file.position == matches[0].file.position for match in matches):
        return matches
    passages: defaultdict[int, dict[object, int]] = defaultdict(dict)
    keys = {}
    for match in matches:
        seen = passages[match.file.position]
        place = seen.setdefault((match.part, match.candidate.passage.start), len(seen))
        keys[match.place] = not match.defines, -match.score * _NEXT_OF_A_FILE ** min(place, 4)
    return sorted(matches, key=lambda match: keys[match.place])


def _with_neighbours(match: Match, matches: list[Match], quoter: Quoter, context: int) -> Span:
    """Matching lines of one function whose excerpts would all but touch are one hit."""
    inside = quoter.document.headings_at(match.span.start)[-1:]
    near = [
        each
        for each in matches
        if each.file.position == match.file.position and abs(each.line - match.line) < _JOINED_LINES
        if each.concepts and each.score >= _JOINED_SHARE * match.score and not quoter.has_quoted(each.span)
        if inside and quoter.document.headings_at(each.span.start)[-1:] == inside
    ]
    top = bottom = match
    for each in sorted(near, key=lambda each: abs(each.line - match.line)):
        gap = max(top.line - each.line, each.line - bottom.line) - 2 * context - 1
        if (
            gap <= min(_JOINED_GAP, 2 * context)
            and max(bottom.line, each.line) - min(top.line, each.line) < _JOINED_LINES
        ):
            top, bottom = min(top, each, key=lambda one: one.line), max(bottom, each, key=lambda one: one.line)
    return Span(top.span.start, bottom.span.end)


def _is_superseded(match: Match, quoter: Quoter, quoted: list[Match]) -> bool:
    """A section's opening stands in for it only until a sentence in it has answered more of the query."""
    sections = quoter.document.headings_at(match.span.start)
    if not match.line and sections and match.span.start == sections[-1].start and quoter.has_quoted_after(match.span):
        return match.text.strip("# ") in sections[-1].title
    if match.line or not sections or (match.concepts and match.span.start != sections[-1].start):
        return False
    return any(
        (each.file, each.part) == (match.file, match.part)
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
        (match.file.source.name, match.line)
        for match in sorted(matches, key=lambda each: (each.file.position, each.span))
        if match.line and match.concepts >= matches[0].concepts
        if not (quoter := quoters.get((match.file.position, match.part))) or not quoter.has_quoted(match.span)
    ]


def _unquoted_deletions(
    index: Index, matches: list[Match], quoters: dict[tuple[int, Part], Quoter]
) -> list[tuple[str, int]]:
    """Deleted words that hold all that the best hit does of the query. Live text would otherwise hide them."""
    deletions: dict[int, Deletions] = {}
    found = []
    for match in matches:
        position, source, facts = match.file
        if not facts.is_deleted(match.span.start) or not match.concepts >= matches[0].concepts:
            continue
        if not ((quoter := quoters.get((position, match.part))) and quoter.has_quoted(match.span)):
            with suppress(UnreadableFile, IndexError):  # It has changed since it was indexed.
                if position not in deletions:
                    deletions[position] = Deletions(index.document(position))
                found.append((source.name, deletions[position].block_at(match.span.start)))
    return sorted(set(found))


def _is_contested(matches: list[Match]) -> bool:
    best = matches[0]
    rivals = (each for each in matches if each.file != best.file or abs(each.span.start - best.span.start) > 200)
    return any(each.score > _CLEAR_LEAD * best.score for each in rivals)


def _document(index: Index, match: Match) -> Document:
    if not match.file.facts.scanned:
        return index.document(match.file.position)
    parts = document_parts(match.file.source, match.part.first)
    return next((part for part in parts if (part.first, part.lead) >= match.part), Document(text=""))
