"""Explaining one cell: what its formula uses, and what that uses in turn, across sheets and names."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache

from tiny_context.model.locator import CellRange
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, listing
from tiny_context.tables.cells.content import (
    Position,
    SheetContent,
    Workbook,
    cell_name,
    cells_within,
    shown_text,
    stored_value,
)
from tiny_context.tables.cells.formulas import STRING, DefinedName, Formula, range_name, sheet_prefix
from tiny_context.tables.cells.labels import Labels
from tiny_context.tables.cells.number_formats import general
from tiny_context.tables.cells.references import Area, Resolver, spanning
from tiny_context.tables.cells.runs import formula_at, labelled, rectangles, run_line, values_in

_MOST_CELLS_VISITED = 300_000
_LONG_COLUMN, _LARGE_BLOCK = 40, 12
"""The typed cells of a range with more than this are counted, not listed."""
_LARGE_RANGE_STEPS = 4
"""Its formulas count as this far away, so that a lookup table doesn't crowd out the model."""
_VALUES_LISTED = 12
_ROWS_LISTED = 4
"""A run down so few rows is a coincidence of layout, and each row has a label of its own."""
_CHOSEN_WHEN_CALCULATED = re.compile(rf"{STRING}|\b(INDIRECT|OFFSET|TABLE)\(", re.IGNORECASE)

_Step = tuple[int, int]
"""How many steps lead to something, and how much was found before it."""


class Precedents:
    def __init__(self, book: Workbook, sheet: str, cell: Position) -> None:
        self._book, self._start = book, (sheet, cell)
        self._resolver = Resolver(list(book.sheets), book.names)
        self._labels = cache(lambda name: Labels(book.sheets[name]))
        self._occupied = cache(lambda name: _occupied(book.sheets[name]))
        self._cells: dict[str, dict[Position, _Step]] = defaultdict(dict)
        self._other_lines: dict[str, _Step] = {}
        self._large: dict[tuple[str, int, int, bool], tuple[CellRange, int]] = {}
        self._waiting: dict[int, list[tuple[str, Position]]] = defaultdict(list, {0: [self._start]})
        self._seen: set[Area] = set()
        self._explained: set[DefinedName] = set()
        self._visited = 0
        self._indirect: dict[str, None] = {}
        self._is_circular = False
        while self._waiting:
            for name, position in self._waiting.pop(steps := min(self._waiting)):
                self._visit(name, position, steps)

    def _visit(self, sheet: str, cell: Position, steps: int) -> None:
        if cell in self._cells[sheet]:
            self._is_circular |= (sheet, cell) == self._start
            return
        self._visited += 1
        self._cells[sheet][cell] = steps, self._visited
        if (formula := self._book.sheets[sheet].formulas.get(cell)) and self._visited < _MOST_CELLS_VISITED:
            self._follow(formula.at(*cell), sheet, cell, steps + 1)

    def _follow(self, formula: str, sheet: str, cell: Position, steps: int) -> None:
        texts, names = [formula], set[DefinedName]()
        for text in texts:
            self._indirect |= dict.fromkeys(filter(None, _CHOSEN_WHEN_CALCULATED.findall(text)))
            for found in self._resolver.references(text, sheet, *cell):
                if isinstance(found, Area):
                    self._take(found, steps)
                elif not isinstance(found, DefinedName):
                    self._say(f"{found.text} is not in this workbook", steps)
                elif found.is_workbook:
                    self._say(f"{found.name} is {found.text}", steps)
                elif found not in names:
                    names.add(found)
                    meaning = Formula(found.text, 1, 1)
                    texts.append(meaning.at(*cell))
                    # A relative name means something else in each cell, and is explained for the nearest.
                    if found not in self._explained:
                        self._explained.add(found)
                        where = (
                            f", in {self._place(sheet, CellRange(*cell, *cell))}" if len(meaning.pattern) > 1 else ""
                        )
                        self._say(f"{found.full_name} is a name for {texts[-1][1:]}{where}", steps)

    def _say(self, line: str, steps: int) -> None:
        self._other_lines.setdefault(line, (steps, 0))

    def _take(self, area: Area, steps: int) -> None:
        if area in self._seen:
            return
        self._seen.add(area)
        content, (top, left, bottom, right) = self._book.sheets[area.sheet], area.cells
        cells = list(cells_within(self._occupied(area.sheet), area.cells))
        self._visited += len(cells)
        if top != bottom and len(cells) > (_LONG_COLUMN if left == right else _LARGE_BLOCK):
            used = CellRange(cells[0][0], min(c for _, c in cells), cells[-1][0], max(c for _, c in cells))
            calculated = [each for each in cells if each in content.formulas or each in content.formula_codes]
            if len(calculated) < len(cells):
                self._add_large(Area(area.sheet, used), steps)
                steps += 0 if left == right else _LARGE_RANGE_STEPS
            cells = calculated
        elif not cells and (top, left) == (bottom, right):
            cells = [(top, left)]
        elif not cells:
            self._say(f"{self._place(*area)} is empty", steps)
        self._waiting[steps] += [(area.sheet, cell) for cell in cells]

    def _add_large(self, area: Area, steps: int) -> None:
        """A running total refers to a longer range in each row, so only the longest is kept."""
        key = area.sheet, area.cells.top, area.cells.left, steps == 1
        known, first_steps = self._large.get(key, (area.cells, steps))
        self._large[key] = spanning(known, area.cells), first_steps

    def _place(self, sheet: str, cells: CellRange) -> str:
        return range_name(cells) if sheet == self._start[0] else sheet_prefix(sheet) + range_name(cells)

    def lines(self) -> Iterator[str]:
        """The cell, what it uses, and then the rest from the nearest to the furthest. Each cell comes once."""
        found = [(step, line) for line, step in self._other_lines.items()]
        found += [
            ((steps, self._visited), self._large_line(key[0], cells)) for key, (cells, steps) in self._large.items()
        ]
        for sheet, steps in self._cells.items():
            content = self._book.sheets[sheet]
            blocks = rectangles({cell: _kind(content, cell, step[0]) for cell, step in steps.items()})
            for cells in (part for block in blocks for part in _short_by_rows(content, block)):
                rows, columns = range(cells.top, (cells.bottom or 0) + 1), range(cells.left, (cells.right or 0) + 1)
                nearest = min(steps[row, column] for row in rows for column in columns)
                found.append((nearest, self._line(content, cells, nearest[0])))
        headings = {1: "It uses:", 2: "Behind those, nearest first:"}
        for (distance, _), line in sorted(found, key=lambda each: each[0]):
            heading = headings.pop(min(distance, 2), "")
            yield f"{heading}\n{line}" if heading else line

    def _large_line(self, sheet: str, cells: CellRange) -> str:
        content = self._book.sheets[sheet]
        typed = sum(
            1 for cell in content.filled(cells) if cell not in content.formulas and cell not in content.formula_codes
        )
        place = labelled(self._place(sheet, cells), self._labels(sheet).of(cells))
        return f"{place} has {count(typed, 'typed cell')}: {values_in(content, cells)}"

    def _line(self, content: SheetContent, cells: CellRange, steps: int) -> str:
        first, place = cells[:2], self._place(content.info.name, cells)
        label = self._labels(content.info.name).of(cells)
        formula = formula_at(content, first)
        if not formula and first[1] not in content.rows.get(first[0], ()):
            return f"{labelled(place, label)} is empty"
        values = values_in(content, cells, _VALUES_LISTED if steps < 2 or not formula else 2)
        if first == cells[2:] and values and (not steps or not formula):
            values += _unrounded(content, first)
        return run_line(place, label, formula, values)

    def notes(self) -> list[Note]:
        notes = []
        if self._is_circular:
            notes.append(Note(Code.METHOD, f"{cell_name(self._start[1])} is among its own precedents."))
        if self._indirect:
            text = f"The arguments of {listing(list(self._indirect))} were followed, but not the cells they lead to."
            notes.append(Note(Code.METHOD, text))
        if self._visited >= _MOST_CELLS_VISITED:
            text = "There are too many precedents to follow them all. Read one of the last cells listed to go on."
            notes.append(Note(Code.LIMIT, text))
        return notes


def _occupied(content: SheetContent) -> dict[int, set[int]]:
    """The columns of each row that hold a value or a formula, which may give an empty text."""
    rows = {row: set(cells) for row, cells in content.rows.items()}
    for row, column in [*content.formulas, *content.formula_codes]:
        rows.setdefault(row, set()).add(column)
    return rows


def _short_by_rows(content: SheetContent, block: CellRange) -> list[CellRange]:
    rows = range(block.top, (block.bottom or 0) + 1)
    most = _ROWS_LISTED if block[:2] in content.formulas else _LONG_COLUMN
    return [block._replace(top=row, bottom=row) for row in rows] if len(rows) <= most else [block]


def _kind(content: SheetContent, cell: Position, steps: int) -> Hashable:
    """Cells of one kind share a line. The cell asked about, and those that it uses, stay apart from the rest."""
    row, column = cell
    if cell in content.formulas:
        return min(steps, 2), content.formulas[cell].pattern
    return min(steps, 2), cell in content.formula_codes, column in content.rows.get(row, ())


def _unrounded(content: SheetContent, cell: Position) -> str:
    """The stored number in brackets, if its format hides some of its digits."""
    entry = content.rows.get(cell[0], {}).get(cell[1], "")
    if not isinstance(number := stored_value(entry), float):
        return ""
    digits = {re.sub(r"\D", "", text).strip("0") for text in (shown_text(entry), general(number))}
    return f" [{general(number)}]" if len(digits) > 1 else ""
