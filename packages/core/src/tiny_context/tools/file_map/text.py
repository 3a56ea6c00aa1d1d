"""The reply of file_map."""

from collections import Counter

from tiny_context.formats import Layout
from tiny_context.model.context import hint
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.outline import Entry
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import clip, count, one_line
from tiny_context.reply.tokens import budget_cost
from tiny_context.tools.file_map.data import EVERY_LEVEL, EntryData, MapData
from tiny_context.tools.file_map.result import Result
from tiny_context.tools.image_offers import offer_for_notes


def reply(result: Result) -> Draft[MapData]:
    request, selection, outline = result
    given, depth, offset = request
    page = Page(f"{given} · {outline.summary}")
    page.note(*outline.notes)
    selection.report(page)
    if not selection.is_batch:
        offer_for_notes(page, selection.sources[0], outline.notes)
    page.add_while_fitting(clip(line, 1_500) for line in outline.preface)
    nested, levels = _nested(outline.entries), request.levels
    depths = [_depth(*each) for each in nested]
    if depth > 1 and not selection.is_batch and selection.sources[0].format.layout is Layout.CODE:
        levels += _namespaces(depths)
    asked = [each for each, own in zip(nested, depths, strict=True) if own <= levels]
    if deeper := len(outline.entries) - len(asked):
        deepest = min(max(depths), EVERY_LEVEL)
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


def _depth(nesting: int, entry: Entry) -> int:
    """In a folder, a file's symbols come with it."""
    return nesting - bool(entry.path and entry.locator)


def _namespaces(depths: list[int]) -> int:
    """How many levels only wrap one other definition that has members, as a module does its class."""
    counts = Counter(depths)
    lone = next(level for level in range(1, len(depths) + 2) if counts[level] != 1 or not counts[level + 1]) - 1
    return max(lone - 1, 0)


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
        # A folder says more than a file beside it does.
        with_folders = [each for each in entries if each[0] < deepest or (each[1].path and each[1].title.endswith("/"))]
        shallower = with_folders if deepest > 1 and len(with_folders) < len(entries) else shallower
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
