"""What extract is asked, and what its engine finds."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from tiny_context.engines.extract.matches import Match, Tally
from tiny_context.inputs.selection import Selection, select
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError, UnreadableFile
from tiny_context.model.limits import STREAM_SIZE
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.sources.writing import Output, scratch_folder
from tiny_context.tools.reports import write_report

if TYPE_CHECKING:
    from tiny_context.engines.extract.forms import Row

Scan = Callable[[Source, Tally], tuple[list[Note], int]]
NearMiss = tuple[dict[str, Any], str]
"""The arguments to change, and a value that would then match."""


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


class Matches(NamedTuple):
    request: Request
    selection: Selection
    read: list[tuple[Source, tuple[list[Note], int]]]
    """Each file with its notes and its tokens."""
    tally: Tally
    asked: list[Match]
    is_ranked: bool
    input_shape: str
    """Given if a jq program found nothing."""
    near_miss: NearMiss | None
    output: Output | None


class Forms(NamedTuple):
    request: Request
    selection: Selection
    profile_name: str
    rows: "list[Row]"
    counts: dict[str, int]
    output: Output | None


def find_matches(request: Request) -> Matches:
    scan, describe_input = _scanner(request)
    selection = select(request.paths, enter_archives=True)
    with _spool(enabled=request.out is not None and not request.dedupe) as (spill, spilled):
        tally = Tally(dedupe=request.dedupe, wanted=request.wanted, spill=spill)
        read = list(selection.each(partial(_scan_file, scan, tally, selection), "Searching"))
        if request.out is not None:
            _require_all_read(read)
        matches = list(tally.entries.values())
        # Only a cut list is ranked, and never jq's, whose order is the program's.
        ranked = request.dedupe and request.way != "jq" and len(matches) > min(len(request.wanted), 100)
        if ranked := ranked and tally.occurrences > tally.total:
            matches.sort(key=lambda match: -match.count)
        rows = (match.to_data() for match in matches) if request.dedupe else spilled
        output = _write_matches(request, tally, selection, rows)
    asked = matches[request.wanted.start : request.wanted.stop] if request.dedupe else matches
    found_nothing = request.way == "jq" and read and tally.total <= 1 and all(each.value == "null" for each in matches)
    shape, near_miss = describe_input() if found_nothing else "", None
    if request.way == "pattern" and not tally.occurrences:
        from tiny_context.engines.extract.scanning import nearest_pattern

        near_miss = nearest_pattern(request.argument, request.ignore_case, [source for source, _ in read])
    return Matches(request, selection, read, tally, asked, ranked, shape, near_miss, output)


def _require_all_read(read: list[tuple[Source, tuple[list[Note], int]]]) -> None:
    for source, (notes, _) in read:
        if unread := next((note for note in notes if note.code is Code.NOT_YET_READ), None):
            raise source.error(f"it is not all read, so nothing was written. {unread.text}")


def read_forms(request: Request) -> Forms:
    from tiny_context.engines.extract.forms import Row, read_form
    from tiny_context.engines.extract.profiles import load_profile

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
    return Forms(request, selection, profile.name, rows, counts, output)


def _scanner(request: Request) -> tuple[Scan, Callable[[], str]]:
    if request.way == "jq":
        from tiny_context.engines.extract.jq_programs import JqProgram

        program = JqProgram(request.argument)
        return program.scan, lambda: program.shape or "empty"
    from tiny_context.engines.extract.scanning import kind_search, pattern_search, scanner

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
