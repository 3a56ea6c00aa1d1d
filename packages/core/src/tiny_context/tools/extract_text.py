"""The replies of extract."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from tiny_context.extraction.matches import Match, Tally
from tiny_context.files.selection import Selection, select
from tiny_context.files.source import Source
from tiny_context.files.writing import Output, scratch_folder
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError, UnreadableFile
from tiny_context.model.limits import MAX_DATA_ENTRIES, STREAM_SIZE
from tiny_context.model.notes import Code, Note, by_file
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import clip, count, one_line
from tiny_context.reply.tokens import budget_cost
from tiny_context.tools.extract import ExtractData
from tiny_context.tools.reports import write_report

if TYPE_CHECKING:
    from tiny_context.extraction.forms import Row

Scan = Callable[[Source, Tally], tuple[list[Note], int]]

_VALUE_CHARACTERS = (12_000, 4_000, 1_000, 300)
"""Tried in turn, until every value that was asked for fits."""
_MOST_MATCHES = 500
_LOOKS_LIKE_JSON = re.compile(r'true|false|null|-?\d[\d.eE+-]*|["\[{].*')


@dataclass(frozen=True, kw_only=True)
class Request:
    paths: list[str]
    way: str
    """`pattern`, `kind`, `jq` or `profile`."""
    argument: str
    ignore_case: bool
    dedupe: bool
    wanted: range
    out: str | None

    def again(self, **changed: object) -> str:
        files: dict[str, Any] = {"path": self.paths[0]} if len(self.paths) == 1 else {"paths": self.paths}
        options = {"ignore_case": self.ignore_case or None, "dedupe": None if self.dedupe else False}
        call = hint("extract", **files | {self.way: self.argument} | options | changed)
        changes = ", ".join(f"{name} {json.dumps(value)}" for name, value in changed.items())
        return call if len(call) < 400 else f"the same call with {changes}"


def matches_reply(request: Request) -> Draft[ExtractData]:
    scan, describe_input = _scanner(request)
    selection = select(request.paths)
    with _spool(enabled=request.out is not None and not request.dedupe) as (spill, spilled):
        tally = Tally(dedupe=request.dedupe, wanted=request.wanted, spill=spill)
        read = list(selection.each(partial(_scan_file, scan, tally, selection), "Searching"))
        matches = list(tally.entries.values())
        # Only a cut list is ranked, and never jq's, whose order is the program's.
        ranked = request.dedupe and request.way != "jq" and len(matches) > min(len(request.wanted), 100)
        if ranked := ranked and tally.occurrences > tally.total:
            matches.sort(key=lambda match: -match.count)
        rows = (match.to_data() for match in matches) if request.dedupe else spilled
        output = _write_matches(request, tally, selection, rows)
    asked = matches[request.wanted.start : request.wanted.stop] if request.dedupe else matches

    noun = request.argument.removesuffix("s").replace("url", "URL") if request.way == "kind" else "value"
    found = count(tally.occurrences, noun) if tally.occurrences else "no matches"
    if tally.total < tally.occurrences:
        found += f", {'over ' * tally.overflowed}{tally.total:,} distinct" + ", commonest first" * ranked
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
    if request.way == "jq" and read and tally.total <= 1 and all(match.value == "null" for match in matches):
        page.note(Note(Code.NOT_FOUND, describe_input()))
    elif not tally.occurrences:
        page.add(_nearest_search(request, [source for source, _ in read]))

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


def _scanner(request: Request) -> tuple[Scan, Callable[[], str]]:
    if request.way == "jq":
        from tiny_context.extraction.jq_programs import JqProgram

        program = JqProgram(request.argument)
        return program.scan, lambda: f"The input is {program.shape or 'empty'}."
    from tiny_context.extraction.scanning import kind_search, pattern_search, scanner

    if request.way == "kind":
        return scanner(kind_search(request.argument)), str
    return scanner(pattern_search(request.argument, ignore_case=request.ignore_case)), str


def _scan_file(scan: Scan, tally: Tally, selection: Selection, source: Source) -> tuple[list[Note], int]:
    before = tally.occurrences
    try:
        return scan(source, tally)
    except UnreadableFile as error:
        if (found := tally.occurrences - before) and selection.is_batch:
            raise source.error(f"stopped after {count(found, 'value')}, which are listed: {error.reason}") from error
        raise


@contextmanager
def _spool(*, enabled: bool) -> Iterator[tuple[Callable[[Match], None] | None, Iterable[dict[str, Any]]]]:
    """Holds rows on disk until the summary line that goes above them is known."""
    if not enabled:
        yield None, ()
        return
    with scratch_folder() as folder, open(folder / "matches", "w+b") as file:

        def spill(match: Match) -> None:
            file.write(json.dumps(match.to_data()).encode() + b"\n")
            if file.tell() > most:
                raise ToolError(f"out would be over {STREAM_SIZE}. Nothing was written; narrow the search.")

        def spilled() -> Iterator[dict[str, Any]]:
            file.seek(0)
            yield from map(json.loads, file)

        most = STREAM_SIZE.bytes
        yield spill, spilled()


def _write_matches(request: Request, tally: Tally, selection: Selection, rows: Iterable[Any]) -> Output | None:
    if request.out is None:
        return None
    if tally.overflowed:
        instead = request.again(dedupe=False, out=request.out)
        raise ToolError(f"There are over {tally.total:,} distinct values, too many to count. To list them: {instead}")
    totals = {"total": tally.total, "occurrences": tally.occurrences, "skipped": selection.skipped}
    return write_report(request.out, {request.way: request.argument, **totals}, rows)


def _nearest_search(request: Request, sources: list[Source]) -> str:
    from tiny_context.extraction.scanning import nearest_pattern

    if request.way == "pattern" and (near := nearest_pattern(request.argument, request.ignore_case, sources)):
        changed, example = near
        return f"Nothing matches. {one_line(example, 80)} would, with {request.again(**changed)}"
    if not sources:
        return "No file could be read."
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
        yield f"{value}  [{f'×{match.count:,}: ' * (match.count > 1)}{', '.join(places)}{', …' * (match.count > 3)}]"


def _close(page: Page, request: Request, noun: str, shown: int, total: int, clipped: bool, out: Output | None) -> None:
    rest = total - request.wanted.start - shown
    if total and request.wanted.start >= total:
        page.close(f"offset {request.wanted.start:,} is past the end: the total is {total:,}.")
    elif rest > 0:
        following = request.again(offset=request.wanted.start + shown, max_matches=_MOST_MATCHES)
        page.close(f"{shown:,} of {total:,} shown, {rest:,} more. Next: {following}")
    if out:
        page.close(f"Wrote {'all ' * (total > 1)}{count(total, noun)} to {out.where}")
    elif rest > 0:
        page.close("Add `out` to write them all to a file.")
    elif clipped:
        page.close(f"Long values are clipped. To write them whole: {request.again(out='values.jsonl')}")


def profile_reply(request: Request) -> Draft[ExtractData]:
    from tiny_context.extraction.forms import Row, read_form
    from tiny_context.extraction.profiles import load_profile

    profile = load_profile(request.argument)
    selection = select(request.paths)
    if selection.is_batch:
        selection.sources = [source for source in selection.sources if source.path != profile.path]
    rows = [row for _, row in selection.each(partial(read_form, profile=profile))]
    rows += [Row(each["path"], [each["reason"]]) for each in selection.skipped]
    review = [row for row in rows if row.reasons]
    counts = {"matched": len(rows) - len(review), "needs_review": len(review)}
    output = None
    if request.out is not None:
        summary = {"profile": profile.name, "profile_sha256": profile.sha256, "total": len(rows), "counts": counts}
        output = write_report(request.out, summary, (row.to_data() for row in rows))

    outcome = f"{counts['matched']:,} matched, {len(review):,} needs_review"
    page = Page(f"{one_line(profile.name, 80)} · {count(len(rows), 'document')}: {outcome}", closing_tokens=300)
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
