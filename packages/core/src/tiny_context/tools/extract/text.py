"""The replies of extract."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tiny_context.engines.extract.matches import Match
from tiny_context.inputs.selection import Selection
from tiny_context.model.context import hint
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.notes import LEFT_FOR_LATER, Code, Note, by_file
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import clip, count, one_line
from tiny_context.reply.tokens import budget_cost
from tiny_context.sources.writing import Output
from tiny_context.tools.extract.data import ExtractData
from tiny_context.tools.extract.result import Forms, Matches, NearMiss, Request

if TYPE_CHECKING:
    from tiny_context.engines.extract.forms import Row


_VALUE_CHARACTERS = (12_000, 4_000, 1_000, 300)
"""Tried in turn, until every value that was asked for fits."""
_MOST_MATCHES = 500
_LOOKS_LIKE_JSON = re.compile(r'true|false|null|-?\d[\d.eE+-]*|["\[{].*')


def matches_reply(result: Matches) -> Draft[ExtractData]:
    request, selection, read, tally, asked, ranked, input_shape, near_miss, output = result
    noun = request.argument.removesuffix("s").replace("url", "URL") if request.way == "kind" else "value"
    found = count(tally.occurrences, noun) if tally.occurrences else "no matches"
    if tally.total < tally.occurrences:
        found += f", {'over ' if tally.overflowed else ''}{tally.total:,} distinct" + (
            ", commonest first" if ranked else ""
        )
    if any(note.code in LEFT_FOR_LATER for _, (notes, _) in read for note in notes):
        found += " SO FAR"
    what = "" if request.way == "kind" else f" · {request.way} {one_line(request.argument, 80)}"
    page = Page(
        f"{count(len(read), 'file') if selection.is_batch else read[0][0].name}{what} · {found}", closing_tokens=300
    )
    if tally.overflowed:
        page.note(
            Note(Code.LIMIT, "Too many distinct values to hold: those first met late in the input are not listed.")
        )
    page.note(*by_file(((source.name, notes) for source, (notes, _) in read), len(selection.sources)))
    selection.report(page)
    if input_shape:
        page.note(Note(Code.NOT_FOUND, f"The input is {input_shape}."))
    elif not tally.occurrences:
        page.add(_no_matches(request, near_miss) if read else "No file could be read.")

    for most in _VALUE_CHARACTERS:
        lines = list(_match_lines(asked, most, with_paths=selection.is_batch))
        if sum(budget_cost(line + "\n") for line in lines) <= page.room:
            break
    shown = page.add_while_fitting(lines)
    clipped = any(len(match.value) > most for match in asked[:shown])
    _close(page, request, noun, shown, tally.total, clipped, output)
    data: ExtractData = {
        "matches": [match.to_data() for match in asked],
        "total": tally.total,
        "occurrences": tally.occurrences,
        "skipped": selection.skipped,
        "out": output.name if output else None,
    }
    return page.finish(data, sum(tokens for _, (_, tokens) in read))


def _no_matches(request: Request, near: NearMiss | None) -> str:
    if near:
        changed, example = near
        return f"Nothing matches. {one_line(example, 80)} would, with {request.again(**changed)}"
    return f"Nothing matches. To see what is there: {hint('file_map', path=request.paths[0])}"


def _match_lines(matches: list[Match], most: int, *, with_paths: bool) -> Iterator[str]:
    for match in matches:
        value = match.value[:most]
        is_unclear = not value or value != value.strip() or len(value.splitlines()) > 1
        if is_unclear or (match.is_string and _LOOKS_LIKE_JSON.fullmatch(value)):
            value = json.dumps(value, ensure_ascii=False)
        if len(match.value) > most:
            value += f"…[{count(len(match.value) - most, 'character')} clipped]"
        places, path = [], ""
        for place in match.places:
            places.append(f"{place.path} {place.locator}" if with_paths and place.path != path else str(place.locator))
            path = place.path
        times = f"×{match.count:,}: " if match.count > 1 else ""
        yield f"{value}  [{times}{', '.join(places)}{', …' if match.count > 3 else ''}]"


def _close(page: Page, request: Request, noun: str, shown: int, total: int, clipped: bool, out: Output | None) -> None:
    rest = total - request.wanted.start - shown
    if total and request.wanted.start >= total:
        page.close(f"offset {request.wanted.start:,} is past the end: the total is {total:,}.")
    elif rest > 0:
        following = request.again(offset=request.wanted.start + shown, max_matches=_MOST_MATCHES)
        page.close(f"{shown:,} of {total:,} shown, {rest:,} more. Next: {following}")
    if out:
        page.close(f"Wrote {'all ' if total > 1 else ''}{count(total, noun)} to {out.where}")
    elif rest > 0:
        page.close("Add `out` to write them all to a file.")
    elif clipped:
        page.close(f"Long values are clipped. To write them whole: {request.again(out='values.jsonl')}")


def profile_reply(result: Forms) -> Draft[ExtractData]:
    request, selection, profile_name, rows, counts, output = result
    review = [row for row in rows if row.reasons]
    outcome = f"{counts['matched']:,} matched, {len(review):,} needs_review"
    page = Page(f"{one_line(profile_name, 80)} · {count(len(rows), 'document')}: {outcome}", closing_tokens=300)
    page.note(*by_file(((row.path, row.notes) for row in rows), len(rows)))
    Selection(left_out=selection.left_out).report(page)
    ordered = (review + [row for row in rows if not row.reasons])[request.wanted.start :]
    asked = ordered[: len(request.wanted)]
    shown = page.add_while_fitting(clip(_row_line(row), 2_000) for row in asked)
    clipped = any(len(_row_line(row)) > 2_000 for row in asked[:shown])
    _close(page, request, "row", shown, len(rows), clipped, output)
    data: ExtractData = {
        "rows": [row.to_data() for row in ordered[:MAX_DATA_ENTRIES]],
        "total": len(rows),
        "counts": counts,
        "skipped": [],
        "out": output.name if output else None,
    }
    return page.finish(data, sum(row.raw_tokens for row in rows))


def _row_line(row: "Row") -> str:
    if row.reasons:
        return f"{row.path} needs_review: {'; '.join(row.reasons)}"
    return f"{row.path} matched: " + "; ".join(
        f"{name}={value} [{where}]" for name, (value, where) in row.values.items()
    )
