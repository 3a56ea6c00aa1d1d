"""Reading with formulas: those of a range before its values, or everything behind one cell."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from tiny_context.engines.read.places import Block, Place, find_place, trimmed
from tiny_context.engines.read.precedents import Precedents
from tiny_context.model.document import Sheet
from tiny_context.model.locator import CellRange, Locator
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.source import Source
from tiny_context.tables.cells.content import Position, SheetContent, Workbook
from tiny_context.tables.cells.formulas import patterns_of, range_name
from tiny_context.tables.cells.labels import Labels
from tiny_context.tables.cells.runs import LONGEST_BREAK, breaks_in, formula_at, rectangles, run_line, values_in


def formula_finder(source: Source) -> Callable[[Locator], Place]:
    """The workbook is read once, for all of a call's locators."""
    if not (tables := source.format.named_tables) or not tables.cells:
        raise source.error(f"formulas is for workbooks, and this is {source.format}. Leave it off.")
    return partial(_find, source, tables.cells(source))


def _find(source: Source, book: Workbook, locator: Locator) -> Place:
    place = find_place(source, replace(locator, offset=0, length=None))
    is_one_cell = place.cells[:2] == place.cells[2:]
    lines = _precedents(book, place) if is_one_cell else _formulas(book, place)
    listed = [Block(number, line + "\n", 0, sheet, is_listing=True) for number, (sheet, line) in enumerate(lines)]

    def resume(_: Block, before: int) -> Locator:
        return replace(locator, offset=locator.offset + before, length=locator.length and locator.length - before)

    def remainder(rest: Block) -> str:
        left = count(len(listed) - rest.number, "more line") + ("" if is_one_cell else " of formulas, and the values")
        return left if rest.is_listing else ""

    blocks = itertools.chain(listed, () if is_one_cell else place.blocks)
    return replace(place, blocks=trimmed(blocks, locator), resume=resume, remainder=remainder)


def _precedents(book: Workbook, place: Place) -> Sequence[tuple[Sheet | None, str]]:
    found = Precedents(book, place.sheets[0].name, place.cells[:2])
    # A plain read gives the cell's formula in a note, and here it is the first line.
    place.notes = [note for note in place.notes if note.code is not Code.METHOD] + found.notes()
    return [(None, line) for line in found.lines()]


def _formulas(book: Workbook, place: Place) -> Sequence[tuple[Sheet | None, str]]:
    lines = [(sheet, line) for sheet in place.sheets for line in _range_lines(book.sheets[sheet.name], place.cells)]
    if not lines:
        sizes = {name: len(sheet.formulas) + len(sheet.formula_codes) for name, sheet in book.sheets.items()}
        elsewhere = listing([f'"{name}" has {size:,}' for name, size in sizes.items() if size], 10)
        text = f"No formulas here. {elsewhere}." if elsewhere else "The workbook has no formulas."
        place.notes.append(Note(Code.NOT_FOUND, text))
    return lines


def _range_lines(content: SheetContent, cells: CellRange) -> Iterator[str]:
    def is_inside(cell: Position, margin: int = 0) -> bool:
        row, column = cell
        is_in_rows = cells.top - margin <= row <= (cells.bottom or row) + margin
        return is_in_rows and cells.left - margin <= column <= (cells.right or column) + margin

    # A run that leaves the range still shows which cells break it.
    near = patterns_of({at: each for at, each in content.formulas.items() if is_inside(at, LONGEST_BREAK + 2)})
    breaks = {cell: sides for cell, sides in breaks_in(content, near).items() if is_inside(cell)}
    kinds: dict[Position, object] = {cell: pattern for cell, pattern in near.items() if is_inside(cell)}
    kinds |= {cell: "compiled" for cell in content.formula_codes if is_inside(cell)}
    kinds |= {cell: (near.get(cell), near[sides[0]], len(sides)) for cell, sides in breaks.items()}
    if not kinds:
        return
    labels = Labels(content)
    for blocks in _joined(rectangles(kinds), kinds, breaks):
        first, last = blocks[0][:2], blocks[-1]
        whole = CellRange(*first, last.bottom, last.right)
        values = values_in(content, whole, 2 if len(blocks) == 1 else 0)
        line = run_line(
            listing(list(map(range_name, blocks)), 200), labels.of(whole), formula_at(content, first), values
        )
        if sides := breaks.get(first):
            expected = content.formulas[sides[0]].at(*first)
            line += f"  ← {'BREAKS' if len(sides) > 1 else 'ENDS'} THE RUN, which would give {expected}"
        yield line


def _joined(
    blocks: list[CellRange], kinds: dict[Position, object], breaks: dict[Position, list[Position]]
) -> list[list[CellRange]]:
    """The parts of one run: blocks with one formula that lie in the same rows, or on both sides of a break."""
    sides = {side for pair in breaks.values() for side in pair}
    broken = {kinds[side] for side in sides if side in kinds}
    groups: dict[object, list[CellRange]] = defaultdict(list)
    for block in blocks:
        kind = kinds[block[:2]]
        rows, columns = range(block.top, (block.bottom or 0) + 1), range(block.left, (block.right or 0) + 1)
        is_broken = kind in broken and len(rows) > 1 and not sides.isdisjoint(itertools.product(rows, columns))
        groups[kind, None if is_broken else rows].append(block)
    return list(groups.values())
