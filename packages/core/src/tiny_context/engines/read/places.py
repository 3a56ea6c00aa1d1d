"""Resolving a locator against a file."""

import itertools
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tiny_context.engines.read.clauses import clauses_named
from tiny_context.engines.read.headings import matching_headings
from tiny_context.model.context import active_call, hint
from tiny_context.model.document import Document, Heading, Sheet
from tiny_context.model.errors import ToolError, UnreadableFile, nearest
from tiny_context.model.locator import CellRange, Locator, Unit, parse_numbers, split_sheet
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, listing, one_line
from tiny_context.sources.source import Source
from tiny_context.views.documents import document_parts, first_part, line_parts, require_whole
from tiny_context.views.key_paths import has_key_paths

_NEAR_LINES, _REACH_LINES = 15, 55


class Block(NamedTuple):
    number: int
    text: str
    skipped: int = 0
    """Characters of the block that come before `text`."""
    sheet: Sheet | None = None
    is_listing: bool = False
    """It is a line about formulas, and no row of the sheet."""


@dataclass
class Place:
    """What one locator asks for."""

    document: Document
    """The file, or the part of it in which the place starts."""
    label: str
    blocks: Iterator[Block]
    resume: Callable[[Block, int], Locator]
    """The locator for the rest, from its first block and the characters of the place that precede that."""
    last_number: int | None = None
    cells: CellRange = field(default_factory=CellRange)
    notes: list[Note] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    remainder: Callable[[Block], str] | None = None
    """How much is left from a block on, where the count of blocks doesn't tell."""
    source: Source | None = None
    """Its file, where that was found in a folder."""


class NoSuchHeading(UnreadableFile):
    brief = ""
    """The message without its list of all the headings."""


def find_place(source: Source, locator: Locator, view: Document | None = None) -> Place:
    """`view` is read in place of the file's own document."""
    if locator.heading is not None:
        return _section(source, locator, view)
    if view:
        return _numbered(source, locator, lambda _: iter([view]))
    unit = locator.unit
    if unit is Unit.ROWS and source.format.is_delimited:
        cells = CellRange.parse(locator.range or "")
        unit, locator = Unit.LINES, replace(locator, range=None, lines=f"{cells.top}-{cells.bottom or ''}")
    if unit is Unit.LINES and source.format.is_rendered:
        return _numbered(source, locator, lambda line: line_parts(source, line))
    if not source.format.parts and unit in (None, Unit.ROWS) and (document := first_part(source)).sheets:
        return _rows(source, document, locator)
    return _numbered(source, locator, lambda block: document_parts(source, block))


def _numbered(source: Source, locator: Locator, parts_from: Callable[[int], Iterator[Document]]) -> Place:
    asked, cells = locator.unit, CellRange()
    first, last = 1, None
    if asked is Unit.ROWS:
        first, _, last, _ = cells = CellRange.parse(locator.range or "")
    elif asked:
        first, last = parse_numbers(getattr(locator, asked.value), asked.value)
    if asked is Unit.PAGES:
        active_call().pages_asked.append(range(first, (last or sys.maxsize) + 1))
    parts = parts_from(first)
    document = next(parts)
    unit, total = document.unit, document.block_count
    if (asked not in (None, unit) and {asked, unit} != {Unit.PAGES, Unit.SLIDES}) or (
        locator.sheet is not None and not (source.format.is_delimited or source.format.scan)
    ):
        raise _wrong_unit(source, document, locator, first, last)
    if first > max(total, 1):
        raise no_such_block(source, unit, total, first)
    final = min(last or total, total)

    def blocks() -> Iterator[Block]:
        for part in itertools.chain([document], parts):
            if part.first > final:
                return
            for index in range(max(first - part.first, 0), min(final - part.first + 1, len(part.starts))):
                text = part.text[slice(*part.block_span(index))]
                if cells.right:
                    text = _chosen_cells(text, list(range(1, len(part.column_names) + 1)), cells)
                yield Block(part.first + index, text, 0 if index else part.lead)

    def resume(block: Block, before: int) -> Locator:
        rest = Locator.of(unit, block.number, final)
        if cells.right:
            rest = Locator(range=str(cells._replace(top=block.number, bottom=final)))
        return _continuing(rest, block, before, locator)

    label = f"{Locator.of(unit, first, final)} of {total:,}" if total else f"no {unit.noun}s"
    return Place(document, label, trimmed(blocks(), locator), resume, final, cells)


def no_such_block(source: Source, unit: Unit, total: int, number: int, *, image: bool | None = None) -> ToolError:
    end = Locator.of(unit, max(total - (0 if unit in (Unit.PAGES, Unit.SLIDES) else 19), 1), max(total, 1))
    return ToolError(
        f"{source.name} has {count(total, unit.noun)}, so there is no {unit.noun} {number:,}. "
        f"For its end: {hint('read_section', path=source.name, locator=end.to_data(), image=image)}"
    )


def _wrong_unit(source: Source, document: Document, locator: Locator, first: int, last: int | None) -> ToolError:
    sheet = document.sheets[0].name if document.sheets else None
    instead = Locator.of(document.unit, first, last, sheet=sheet)
    has = f"sheets ({_sheet_names(document)})" if sheet else count(document.block_count, document.unit.noun)
    return ToolError(
        f"{source.name} is {source.format}: it has {has}, and is not read by {locator.unit or 'sheet'}. "
        f"Try {hint('read_section', path=source.name, locator=instead.to_data())}"
    )


def _rows(source: Source, document: Document, locator: Locator) -> Place:
    cells = CellRange.parse(locator.range) if locator.range else CellRange()
    whole = locator.sheet is None and locator.range is None
    sheets = document.sheets if whole else [_sheet(source, document, locator.sheet)]

    def indexes(sheet: Sheet) -> range:
        return range(bisect_left(sheet.rows, cells.top), bisect_right(sheet.rows, cells.bottom or 1 << 62))

    def blocks() -> Iterator[Block]:
        for sheet in sheets:
            for index in indexes(sheet):
                text = document.text[slice(*document.block_span(sheet.first_block + index))]
                yield Block(sheet.rows[index], _chosen_cells(text, sheet.columns, cells), 0, sheet)

    def resume(block: Block, before: int) -> Locator:
        assert block.sheet
        if any(later.rows for later in sheets[sheets.index(block.sheet) + 1 :]):
            return replace(locator, offset=locator.offset + before, length=locator.length and locator.length - before)
        rest = cells._replace(top=block.number, bottom=min(cells.bottom or 1 << 62, block.sheet.rows[-1]))
        return _continuing(Locator(sheet=block.sheet.name, range=str(rest)), block, before, locator)

    if whole:
        return Place(document, count(len(sheets), "sheet"), trimmed(blocks(), locator), resume, sheets=sheets)
    sheet, notes = sheets[0], []
    if locator.sheet is None and len(document.sheets) > 1:
        notes.append(
            Note(
                Code.OTHER_TABLES, f"No sheet was named, so this is the first. The sheets are {_sheet_names(document)}."
            )
        )
    if not indexes(sheet) or not any(cells.left <= column <= (cells.right or column) for column in sheet.columns):
        used = sheet.rows and sheet.columns
        extent = used and CellRange(sheet.rows[0], sheet.columns[0], sheet.rows[-1], sheet.columns[-1])
        notes.append(
            Note(Code.NOT_FOUND, f"The sheet's cells lie in {extent}.")
            if used
            else Note(Code.EMPTY, "The sheet is empty.")
        )
    elif cells[:2] == cells[2:]:
        notes += _own_formula(document, sheet, cells.top, cells.left)
    label = str(Locator(sheet=sheet.name, range=locator.range))
    last_row = sheet.rows[indexes(sheet)[-1]] if indexes(sheet) else None
    return Place(document, label, trimmed(blocks(), locator), resume, last_row, cells, notes, sheets)


def _own_formula(document: Document, sheet: Sheet, row: int, column: int) -> Iterator[Note]:
    from tiny_context.tables.cells.formulas import Formula

    for run in document.formulas:
        if run.sheet == sheet.name and run.values and run.top <= row <= run.bottom and run.left <= column <= run.right:
            formula = Formula(run.text, run.top, run.left, run.is_array).at(row, column)
            yield Note(Code.METHOD, f"Its formula: {one_line(formula, 1_000)}")


def _sheet(source: Source, document: Document, name: str | None) -> Sheet:
    sheets = document.sheets
    if name is None:
        return next((sheet for sheet in sheets if sheet.rows and not sheet.hidden), sheets[0])
    matches = [sheet for sheet in sheets if sheet.name == name]
    matches += [sheet for sheet in sheets if sheet.name.strip().casefold() == name.strip().casefold()]
    if name.isascii() and name.isdigit() and 1 <= int(name[:9]) <= len(sheets):
        matches.append(sheets[int(name[:9]) - 1])
    if not matches:
        similar = "".join(f' Did you mean "{near}"?' for near in nearest(name, [sheet.name for sheet in sheets], 1))
        raise source.error(f'there is no sheet "{one_line(name, 80)}".{similar} Its sheets: {_sheet_names(document)}.')
    return matches[0]


def _sheet_names(document: Document) -> str:
    return listing([f'"{sheet.name}"' for sheet in document.sheets], 40)


def _chosen_cells(row: str, columns: list[int], cells: CellRange) -> str:
    if cells.right is None:
        return row
    chosen = row.removesuffix("\n").split("\t")[bisect_left(columns, cells.left) : bisect_right(columns, cells.right)]
    return "\t".join(chosen).rstrip("\t") + "\n"


def _section(source: Source, locator: Locator, view: Document | None) -> Place:
    document, wanted = view or first_part(source), locator.heading or ""
    if has_key_paths(source):
        from tiny_context.engines.read.keys import find_key

        path, found, notes = find_key(source, wanted)
        left = found.length and max(found.length - locator.offset, 0)
        length = min(each for each in (left, locator.length, sys.maxsize) if each is not None)
        place = find_place(
            source,
            replace(found, offset=found.offset + locator.offset, length=None if length == sys.maxsize else length),
        )
        return replace(place, label=f"{one_line(path, 160)} · {place.label}", notes=notes)
    if document.sheets and (named := _named_cells(source, document, wanted)):
        return _rows(source, document, replace(named, offset=locator.offset, length=locator.length))
    matches = matching_headings(document, wanted)
    if not matches and source.format.layout.is_prose and document.unit is not Unit.SLIDES:
        matches = clauses_named(document, wanted)
    if not matches:
        if any(note.code is Code.NOT_YET_READ for note in document.notes):
            require_whole(source)
        raise _no_such_heading(source, document, wanted)
    best = matches[0]
    if best.kind == "sheet":
        sheet = document.sheets[[each for each in document.headings if each.kind == "sheet"].index(best)]
        return _rows(source, document, replace(locator, heading=None, sheet=sheet.name))
    start = min(best.start + locator.offset, best.end)
    end = min(best.end, best.end if locator.length is None else start + locator.length)
    place = find_place(source, exact_locator(document, start, end), view)
    place.label = f"{one_line(_path_to(document, best), 160)} · {place.label}"
    if others := [f"{one_line(_path_to(document, each), 80)} ({document.locate(*each[2:4])})" for each in matches[1:7]]:
        more = f"; and {len(matches) - 7:,} more" if len(matches) > 7 else ""
        place.notes.append(Note(Code.METHOD, f"Other matches: {'; '.join(others)}{more}."))
    return place


def around_line(source: Source, line: int) -> Place:
    """The definition that holds a line, or else the lines near it. Of a long one, only the part around the line."""
    document = next(document_parts(source, line))
    if document.unit is not Unit.LINES or not document.first <= line < document.first + len(document.starts):
        return find_place(source, Locator.of(Unit.LINES if source.format.is_rendered else document.unit, line, line))
    first, last, label = line - _NEAR_LINES, line + _NEAR_LINES, f"around line {line:,}"
    offset = document.block_span(line - document.first).start
    constants = [each for each in document.constants if each.start <= offset < each.end]
    for inside in (constants or document.headings_at(offset))[-1:]:
        top, bottom = (document.number_of(document.index_at(each)) for each in (inside.start, inside.end - 1))
        first, last = (
            (top, bottom)
            if bottom - top <= 2 * _REACH_LINES
            else (max(top, line - _REACH_LINES), min(bottom, line + _REACH_LINES))
        )
        whole = "" if (first, last) == (top, bottom) else f" (lines {top}-{bottom})"
        label = f"line {line:,} is in {one_line(_path_to(document, inside), 160)}{whole}"
    place = find_place(source, Locator.of(Unit.LINES, max(first, 1), last))
    return replace(place, label=f"{label} · {place.label}")


def _named_cells(source: Source, document: Document, wanted: str) -> Locator | None:
    """Where a defined name points, unless a sheet is called the same."""
    from tiny_context.tables.cells.formulas import range_name
    from tiny_context.tables.cells.references import Resolver
    from tiny_context.views.workbooks import defined_names

    sheets, (scope, bare) = [sheet.name for sheet in document.sheets], split_sheet(wanted.strip())
    if wanted.strip().casefold() in map(str.casefold, sheets):
        return None
    resolver = Resolver(sheets, defined_names(source))
    area = (name := resolver.name(bare, scope)) and resolver.area_of(name)
    return Locator(sheet=area.sheet, range=range_name(area.cells)) if area else None


def exact_locator(document: Document, start: int, end: int) -> Locator:
    """Like `Document.locate`, but it also leaves out the parts of the first and last blocks that lie outside."""
    ends_inside = document.block_span(document.index_at(max(end - 1, start))).end > end
    offset = start - document.block_span(document.index_at(start)).start
    return replace(document.locate(start, end), offset=offset, length=end - start if ends_inside else None)


def _path_to(document: Document, heading: Heading) -> str:
    outer = [each for each in document.headings_at(heading.start) if each.level < heading.level]
    return " > ".join(each.name or each.title for each in [*outer[-1:], heading])


def _no_such_heading(source: Source, document: Document, wanted: str) -> ToolError:
    search = f"To search its text: {hint('query_file', path=source.name, query=one_line(wanted))}"
    if not document.headings:
        return source.error(f"it has no headings; read it by {document.unit}. {search}")
    by_title = {each.name or each.title: each for each in reversed([*document.headings, *document.constants])}
    near = [by_title[title] for title in nearest(wanted, by_title, 4, 0.5)]
    top = sorted(sorted(document.headings, key=lambda each: each.level)[:30], key=lambda each: each.start)

    def named(headings: list[Heading]) -> str:
        return "; ".join(
            f"{one_line(each.name or each.title, 70)} ({document.locate(*each[2:4])})" for each in headings
        )

    rest = len(document.headings) - len(top)
    nearby = f"\nNearest: {named(near)}" if near and rest else ""
    more = f"; and {rest:,} more: {hint('file_map', path=source.name, depth=8)}" if rest else ""
    brief = f'no heading matches "{one_line(wanted, 80)}".{nearby}'
    error = NoSuchHeading(source.name, f"{brief}\nHeadings: {named(top)}{more}\n{search}")
    error.brief = f"{source.name}: {brief}"
    return error


def trimmed(blocks: Iterator[Block], locator: Locator) -> Iterator[Block]:
    skip, left = locator.offset, locator.length
    for block in blocks:
        if skip >= len(block.text):
            skip -= len(block.text)
            continue
        text = block.text[skip : None if left is None else skip + left]
        if not text:
            return
        yield block._replace(text=text, skipped=block.skipped + skip)
        skip, left = 0, None if left is None else left - len(text)


def _continuing(rest: Locator, block: Block, before: int, asked: Locator) -> Locator:
    return replace(rest, offset=block.skipped, length=None if asked.length is None else asked.length - before)
