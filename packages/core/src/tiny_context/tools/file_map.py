"""file_map: the outline of a file or a folder."""

import os
from typing import Annotated, NotRequired, TypedDict

from tiny_context.model.context import hint
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.locator import LocatorData
from tiny_context.model.outline import Entry
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import clip, count, one_line
from tiny_context.reply.tokens import budget_cost
from tiny_context.tools.declaration import ReplyData, tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName

_EVERY_LEVEL = 8


class EntryData(TypedDict):
    title: str
    level: int
    locator: LocatorData | None
    detail: str
    path: NotRequired[str]


class MapData(ReplyData):
    summary: str
    outline: list[EntryData]
    total: int


@tool(
    "Outline a file, with locations for read_section: headings of a PDF, DOCX, Markdown or HTML; slides; sheets and "
    "columns; the shape of JSON, YAML or XML; classes and functions in code. For a folder or glob, a tree that says "
    "what each document is. If you have a question, skip this and use query_file; for a small text file, use Read."
)
def file_map(
    *,
    path: Annotated[AnyPath, Arg("File, folder or glob", flags="PATH")],
    depth: Annotated[int, Arg("Levels to show", minimum=1, maximum=_EVERY_LEVEL, flags="-d --depth")] = 2,
    offset: Annotated[int | None, Arg("Entries to skip, to page a long outline", minimum=0)] = None,
    encoding: EncodingName = None,
) -> Draft[MapData]:
    """Outline a file or a folder."""
    from tiny_context.files.paths import is_glob
    from tiny_context.files.selection import folder_prefix, select
    from tiny_context.outlines import outline_of

    given = os.fspath(path)
    # The greatest depth means all levels, since Word has nine.
    levels = 1 << 30 if depth == _EVERY_LEVEL else depth
    selection = select([given], allow_empty=True)
    if selection.is_batch:
        from tiny_context.outlines.folders import outline_folder

        outline = outline_folder(selection, None if is_glob(given) else folder_prefix(given), levels)
    else:
        outline = outline_of(selection.sources[0])

    page = Page(f"{given} · {outline.summary}")
    page.note(*outline.notes)
    selection.report(page)
    page.add_while_fitting(clip(line, 1_500) for line in outline.preface)
    asked = [(nesting, entry) for nesting, entry in _nested(outline.entries) if nesting <= levels]
    if deeper := len(outline.entries) - len(asked):
        deepest = min(max(nesting for nesting, _ in _nested(outline.entries)), _EVERY_LEVEL)
        page.close(f"{_entries(deeper)} below depth {depth}: {hint('file_map', path=given, depth=deepest)}")

    wanted = asked[offset or 0 :]
    # Most outlines fit, and measuring one whole is far quicker than line by line.
    if 0 < len(wanted) < page.room and page.add("\n".join(_line(*each) for each in wanted)):
        kept, shown = wanted, len(wanted)
    else:
        kept = _without_deepest_levels(wanted, page.room) if offset is None else wanted
        shown = page.add_while_fitting(_line(*each) for each in kept)
    if shown < len(wanted):
        resume = (offset or 0) + (shown if len(kept) == len(wanted) else 0)
        call = hint("file_map", path=given, depth=depth, offset=resume)
        page.close(
            f"{_entries(len(wanted) - shown)} left out for length. {'Next' if resume else 'To page all'}: {call}"
        )
    elif not wanted and not outline.preface:
        page.add(f"(the outline has only {_entries(len(asked))})" if asked else "(nothing to outline)")

    entries = [_entry_data(entry) for _, entry in wanted[:MAX_DATA_ENTRIES]]
    return page.finish({"summary": outline.summary, "outline": entries, "total": len(asked)}, outline.raw_tokens)


def _entries(number: int) -> str:
    return count(number, "entry", "entries")


def _nested(entries: list[Entry]) -> list[tuple[int, Entry]]:
    """Each entry with how deep it lies, so that a document that starts at its third level still shows something."""
    open_levels: list[int] = []
    nested = []
    for entry in entries:
        while open_levels and open_levels[-1] >= entry.level:
            open_levels.pop()
        open_levels.append(entry.level)
        nested.append((len(open_levels), entry))
    return nested


def _without_deepest_levels(entries: list[tuple[int, Entry]], room: float) -> list[tuple[int, Entry]]:
    while len(entries) > room or sum(budget_cost(_line(*each) + "\n") for each in entries) > room:
        deepest = max((nesting for nesting, _ in entries), default=1)
        shallower = [each for each in entries if each[0] < deepest]
        # A lone title says less than the first part of what lies under it.
        if len(shallower) < 2:
            break
        entries = shallower
    return entries


def _line(nesting: int, entry: Entry) -> str:
    place = str(entry.locator) if entry.locator and entry.shows_locator else ""
    facts = ", ".join(filter(None, [place, one_line(entry.detail, 600)]))
    return "  " * min(nesting - 1, 12) + one_line(entry.title, 220) + (f"  [{facts}]" if facts else "")


def _entry_data(entry: Entry) -> EntryData:
    locator = entry.locator.to_data() if entry.locator else None
    data: EntryData = {"title": entry.title, "level": entry.level, "locator": locator, "detail": entry.detail}
    if entry.path:
        data["path"] = entry.path
    return data
