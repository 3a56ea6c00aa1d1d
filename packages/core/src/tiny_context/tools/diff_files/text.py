"""The replies of diff_files."""

from collections.abc import Iterable, Iterator
from itertools import chain

from tiny_context.engines.diff.changes import Change, Clipper, notes_of
from tiny_context.reply.exact_json import json_ready
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import clip, count, one_line
from tiny_context.reply.tokens import budget_cost
from tiny_context.sources.writing import Output
from tiny_context.tools.diff_files.data import DiffData
from tiny_context.tools.diff_files.result import Compared, Request, Unified

_CHARACTERS_FOR_A_CHANGE = (6_000, 3_000, 1_500, 800, 400)
"""Tried in turn, until every change that was asked for fits."""
_MOST_HUNKS = 100
_LONGEST_DATA_CHARACTERS = 4 << 20


def comparison_reply(result: Compared) -> Draft[DiffData]:
    request, comparison, changes, have_same_bytes, output = result
    page = _page(request, comparison.summary)
    page.note(*comparison.notes)
    if comparison.identical and comparison.mode == "document":
        page.add(_sameness(have_same_bytes))
    _add_preface(page, comparison.preface)
    distinct = comparison.total - comparison.repeats
    listed = distinct if request.offset < distinct else comparison.total
    for characters in _CHARACTERS_FOR_A_CHANGE:
        previews = list(_previews(changes[: max(listed - request.offset, 0)], characters))
        if sum(budget_cost(text + "\n") for text, _ in previews) <= page.room:
            break
    shown = page.add_while_fitting(text for text, _ in previews)
    clipped = any(clipped for _, clipped in previews[:shown])
    _close(page, request, "change", shown, comparison.total, clipped, output, listed)
    if request.offset + shown == listed < comparison.total:
        page.close(f"To see each repeat in its context: {request.again(offset=listed, max_hunks=_MOST_HUNKS)}")
    data: DiffData = {
        "mode": comparison.mode,
        "identical": comparison.identical,
        "counts": comparison.counts,
        "total": comparison.total,
        "changes": [json_ready(change.to_data()) for change in changes],
        "details": comparison.details,
        "out": output.name if output else None,
    }
    return page.finish(data, comparison.raw_tokens)


def _page(request: Request, summary: str) -> Page:
    return Page(f"{clip(request.old.name, 120)} → {clip(request.new.name, 120)} · {summary}", closing_tokens=300)


def _add_preface(page: Page, lines: list[str]) -> None:
    """It leaves at least half of the room to the changes."""
    reserved = page.room / 2
    for index, line in enumerate(lines):
        if page.room - budget_cost(line := clip(line, 700)) < reserved or not page.add(line):
            page.add(f"…[{count(len(lines) - index, 'more line')} clipped; the report from `out` has them all]")
            return


def _previews(changes: list[Change], characters: int) -> Iterator[tuple[str, bool]]:
    heading = ""
    for change in changes:
        clipper = Clipper(characters)
        text = change.preview(clipper)
        if change.heading != heading:
            heading = change.heading
            text = f"## {_last_levels(heading) or '(under no heading)'}\n{text}"
        yield text, clipper.clipped


def _last_levels(heading: str) -> str:
    return one_line(heading if len(heading) <= 160 else "… > " + " > ".join(heading.split(" > ")[-2:]), 200)


def _sameness(have_same_bytes: bool) -> str:
    if have_same_bytes:
        return "The files are identical."
    return "The content is identical; the files differ in layout, formatting, properties, line ends or encoding."


def _close(
    page: Page, request: Request, noun: str, shown: int, total: int, clipped: bool, out: Output | None, listed: int
) -> None:
    """`listed` is the total without the repeats that the reply leaves out."""
    rest = listed - request.offset - shown
    if total and request.offset >= total:
        page.close(f"offset {request.offset:,} is past the end: the total is {count(total, noun)}.")
    elif rest > 0:
        following = request.again(offset=request.offset + shown, max_hunks=_MOST_HUNKS)
        page.close(f"Preview clipped: {shown:,} of {count(listed, noun)} shown, {rest:,} more. Next: {following}")
    if out:
        page.close(f"Wrote {'all ' if total > 1 else ''}{count(total, noun)} to {out.where}")
    elif clipped and rest <= 0:
        name = "changes.patch" if noun == "hunk" else "changes.jsonl"
        page.close(f"Long {noun}s are clipped. To write them whole: {request.again(out=name)}")
    elif rest > 0:
        page.close(f"{f'Long {noun}s are clipped too. ' if clipped else ''}Add `out` to write them all to a file.")


def unified_reply(result: Unified) -> Draft[DiffData]:
    request, diff, have_same_bytes, output = result
    total = len(diff.hunks)
    page = _page(
        request, f"{count(total, 'hunk')} · lines +{diff.added:,} -{diff.removed:,}" if total else "no changes"
    )
    page.note(*notes_of(diff.old.notes, diff.new.notes))
    asked = diff.hunks[request.offset :][: request.max_hunks]
    # Extracted text leaves things out, so only the summary can call two such files identical.
    is_identical = not total and ((diff.old.exact and diff.new.exact) or have_same_bytes)
    if not total and not is_identical:
        page.add(f"The text is the same. To compare pictures, formulas and the rest: {request.again(mode=None)}")
    elif asked or not total:
        page.add(diff.header.removesuffix("\n") if asked else _sameness(have_same_bytes))
    shown = page.add_while_fitting(_leading(diff.hunk_lines(hunk), 5 * page.room + 9)[:-1] for hunk in asked)
    clipped = bool(asked) and not shown
    if clipped:
        _add_start_of_hunk(page, diff.hunk_lines(asked[0]))
    _close(page, request, "hunk", shown + clipped, total, clipped, output, total)
    data: DiffData = {
        "mode": "unified",
        "identical": is_identical,
        "counts": {"added": diff.added, "removed": diff.removed},
        "total": total,
        "changes": [],
        "details": {},
        "diff": _leading(diff.lines(asked), _LONGEST_DATA_CHARACTERS),
        "out": output.name if output else None,
    }
    return page.finish(data, diff.old.raw_tokens + diff.new.raw_tokens)


def _leading(lines: Iterable[str], characters: float) -> str:
    """The lines up to the first that passes a length."""
    kept = []
    for line in lines:
        kept.append(line)
        if (characters := characters - len(line)) < 0:
            break
    return "".join(kept)


def _add_start_of_hunk(page: Page, lines: Iterator[str]) -> None:
    clipper = Clipper(400)
    for line in lines:
        if page.room < 40 or not page.add(clipper.text(line.removesuffix("\n"))):
            page.close(f"…[{count(sum(1 for _ in chain([line], lines)), 'more line')} of this hunk clipped]")
