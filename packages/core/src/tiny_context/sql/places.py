"""Finding the grid that `sheet` names: a workbook's sheet, or a table in a document by its number or caption."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, chain

from tiny_context.model.context import hint
from tiny_context.model.errors import nearest
from tiny_context.model.grid import Grid
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, listing, number_ranges, one_line
from tiny_context.sources.source import Source
from tiny_context.tables.captions import grid_caption
from tiny_context.tables.evidence import MAY_READ_TWO_WAYS, conventions_in
from tiny_context.tables.headers import sort_at, used_columns
from tiny_context.tables.rows import Sort, label_of, line_of, sort_of
from tiny_context.tables.sheets import tables_in_grid
from tiny_context.views.documents import first_part
from tiny_context.views.tables import document_grids, read_grid, sheets_of

_FEW_TABLES = 6
_MANY_TABLES = 20
_NOTE_CHARACTERS = 1_400
_ERROR_CHARACTERS = 6_000
_COVER_ROWS = 60
_COVER_FACTS = 6
_COVER_NAME = re.compile(
    r"(?i)(?:cover|title|front)(?: ?(?:page|sheet))?|read ?_?me|about|info(?:rmation)?|intro(?:duction)?|instructions"
    r"|(?:table of )?contents|index|notes|metadata|disclaimer|deckblatt|inhalt|hinweise|sommaire|portada"
)


def sheet_named(source: Source, wanted: str) -> str:
    """By its name, loosely, or by its number."""
    names = list(sheets_of(source))
    matches = [name for name in names if name == wanted]
    matches += [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    matches += [name for number, name in enumerate(names, 1) if str(number) == wanted]
    if not matches:
        similar = "".join(f' Did you mean "{near}"?' for near in nearest(wanted, names, 1))
        raise source.error(f'there is no sheet "{one_line(wanted, 80)}".{similar} Its sheets: {_listed(names)}.')
    return matches[0]


def _listed(sheets: Iterable[str]) -> str:
    return listing([f'"{name}"' for name in sheets], 40)


def workbook_grid(source: Source, sheet: str | None) -> tuple[Grid, str]:
    """The grid and its place. By default the first visible sheet, or the only one with a table if that is a cover."""
    hidden = sheets_of(source)
    covers: list[Grid] = []
    tables: list[Grid] = []
    for name in sorted(hidden, key=hidden.__getitem__) if sheet is None else [sheet_named(source, sheet)]:
        if (tables and not covers) or ((tables or covers) and hidden[name]):
            break
        grid = read_grid(source, name)
        if any(map(label_of, chain.from_iterable(grid.rows))):
            (covers if sheet is None and len(hidden) > 1 and _is_cover(grid) else tables).append(grid)
    is_list = covers and _width(covers[0]) > 1 and not _is_named_as_cover(covers[0])
    if is_list and all(len(each.rows) <= 2 * len(covers[0].rows) for each in tables):
        # A short list beside others as short is as likely the table as they are.
        tables = covers[:1]
    if len(found := tables or covers) > 1:
        described = [f'"{grid.name}" ({_described(grid)})' for grid in found]
        raise source.error(
            f'its first sheet, "{covers[0].name}", is no table, and no other is clearly the one. Give sheet, or name a '
            f"sheet in the SQL: {listing(described, 30, '; ')}."
        )
    if not found:
        if sheet is None:
            raise source.error("every sheet is empty, so there is no table. Check that this is the right file.")
        raise source.error(f'sheet "{name}" is empty. Its sheets: {_listed(hidden)}.')
    return found[0], f'{"hidden " if hidden[found[0].name] else ""}sheet "{found[0].name}"'


def _is_named_as_cover(grid: Grid) -> bool:
    return _COVER_NAME.fullmatch(grid.name.strip()) is not None


def _width(grid: Grid) -> int:
    return max(sum(map(bool, row)) for row in grid.rows)


def _is_cover(grid: Grid) -> bool:
    """A title page, a read-me or a list of facts such as `Period | Q3`, as opposed to records under a header."""
    if len(grid.rows) > _COVER_ROWS or (found := next(tables_in_grid(grid), None)) is None:
        return False
    block, rows = found.block, list(found.block.body)
    if _is_named_as_cover(grid) or not rows:
        return True
    if block.head.width == 1:
        return sum(line_of(row).count(" ") >= 2 for row in rows) > len(rows) / 2 or len(rows) < 3
    sorts = {sort_at(row, used_columns(row)[-1]) for row in rows} - {Sort.NO_VALUE}
    is_uniform = bool(block.header) and len(sorts) == 1 and (sorts != {Sort.TEXT} or len(rows) > _COVER_FACTS)
    return block.head.width == 2 and len(rows) <= 2 * _COVER_FACTS and not is_uniform


def document_grid(source: Source, sheet: str | None) -> tuple[Grid, str]:
    """The grid and its place. Its notes list the document's other tables."""
    grids = document_grids(source)
    if not grids:
        unread = [
            note for note in first_part(source).notes if note.code in (Code.NO_TEXT_LAYER, Code.NOT_YET_RECOGNISED)
        ]
        reason = " ".join(["no table was found in it.", *(note.text for note in unread)])
        if unread and (source.format.pages or source.format.picture):
            raise source.error(f"{reason} To see them: {hint('read_section', path=source.name, image=True)}")
        raise source.error(f"{reason} To see what it holds: {hint('file_map', path=source.name)}")
    document = first_part(source)
    captions = [grid_caption(document, grid) for grid in grids]
    at = 0 if sheet is None else _table_named(source, sheet, grids, captions)
    grid = grids[at]
    if any(isinstance(cell, str) and MAY_READ_TWO_WAYS.search(cell) for row in grid.rows for cell in row):
        grid.conventions = conventions_in(document.text)
    others = [other for other in range(len(grids)) if other != at]
    if others and (sheet is None or len(others) <= _FEW_TABLES):
        fullest_first = sorted(others, key=lambda other: -_figures_in(grids[other]))
        listed = _tables_listed(
            fullest_first if len(others) > _MANY_TABLES else others, grids, captions, _NOTE_CHARACTERS
        )
        grid.notes.append(
            Note(Code.OTHER_TABLES, f"Other tables, by the number or caption to give as sheet: {listed}.")
        )
    named = f' "{one_line(captions[at], 120)}"' if captions[at] else ""
    return grid, f"table {at + 1} of {len(grids)}{named}" + (f", {grid.locator}" if grid.locator else "")


def _table_named(source: Source, wanted: str, grids: list[Grid], captions: list[str]) -> int:
    """Its index. A caption's own number, as in `Table 3`, comes before a position."""
    words, tables = _words(wanted), range(len(grids))
    phrase = " ".join(words)
    written = [" ".join(_words(caption)) for caption in captions]
    titles = [" ".join(_words(caption.partition(": ")[0])) for caption in captions]
    number = wanted.lower().removeprefix("table").strip()
    by_position = [at for at in tables if number == str(at + 1)]
    is_numbered = any(re.match(r"table \d", caption) for caption in written)
    if wanted.strip().isdigit() or (number.isdigit() and not is_numbered):
        matches = by_position
    else:
        # A caption that a reply cut short may end in part of a word.
        start = phrase if wanted.endswith("…") else f"{phrase} "
        readings = (
            [at for at in tables if written[at] == phrase],
            [at for at in tables if f"{written[at]} ".startswith(start)],
            *([at for at in tables if f" {phrase} " in f" {each[at]} "] for each in (titles, written)),
        )
        matches = next(filter(None, readings), []) if words else []
    if len(matches) == 1:
        return matches[0]
    given = one_line(wanted, 60)
    if matches:
        listed = _tables_listed(matches, grids, captions, _ERROR_CHARACTERS)
        raise source.error(f"{len(matches)} tables match {given!r}. Give one's number as sheet: {listed}.")
    shared = [len(set(words) & set(caption.split())) for caption in written]
    nearest_first = sorted(tables, key=lambda at: -shared[at])
    raise source.error(
        f"it has {count(len(grids), 'table')}, and none has the number or caption {given!r}. "
        f"Its tables: {_tables_listed(nearest_first, grids, captions, _ERROR_CHARACTERS)}."
    )


def _words(text: str) -> list[str]:
    """Without plural endings, so that `balance sheet` finds `Balance Sheets`."""
    return [re.sub(r"(?<=\w{3})s$", "", word) for word in re.findall(r"\d+(?:[.-]\d+)*|\w+", text.casefold())]


def _tables_listed(chosen: list[int], grids: list[Grid], captions: list[str], characters: int) -> str:
    """The more tables there are, the less is said of each."""

    def in_full(at: int) -> str:
        named = f' "{one_line(captions[at], 80)}"' if captions[at] else ""
        return f"{at + 1}{named} ({_described(grids[at])})"

    numbers: dict[str, list[int]] = {}
    for at in chosen:
        numbers.setdefault(one_line(captions[at] or _first_row(grids[at]), 80), []).append(at + 1)
    entries = [(f'{number_ranges(own)} "{caption}"', len(own)) for caption, own in numbers.items()]
    if len(chosen) <= _FEW_TABLES:
        entries = [(in_full(at), 1) for at in chosen]
    shown = entries[: bisect_right(list(accumulate(len(text) + 2 for text, _ in entries)), characters)]
    more = len(chosen) - sum(tables for _, tables in shown)
    return "; ".join(text for text, _ in shown) + (f" and {more:,} more" if more else "")


def _figures_in(grid: Grid) -> int:
    return sum(sort_of(cell) is Sort.NUMBER for row in grid.rows[:60] for cell in row[:4])


def _first_row(grid: Grid) -> str:
    fullest = max(grid.rows[:10], key=lambda row: sum(map(bool, row)), default=[])
    named = grid.rows[: grid.header_rows] if grid.header_rows else [fullest]
    return ", ".join(str(cell) for row in named for cell in row if cell)


def _described(grid: Grid) -> str:
    facts = ", ".join(filter(None, [str(grid.locator or ""), count(len(grid.rows), "row")]))
    return f"{facts}: {one_line(_first_row(grid), 60)}"
