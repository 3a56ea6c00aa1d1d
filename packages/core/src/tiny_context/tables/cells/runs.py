"""Runs: blocks of cells that were filled with one formula, and the cells that interrupt them."""

from collections.abc import Hashable, Iterator, Mapping

from tiny_context.model.formula_runs import FormulaRun
from tiny_context.model.locator import CellRange
from tiny_context.reply.phrases import one_line
from tiny_context.tables.cells.content import Position, SheetContent, shown_text, stored_value
from tiny_context.tables.cells.formulas import Formula, Pattern, patterns_of
from tiny_context.tables.cells.labels import Labels

LONGEST_BREAK = 3
"""In cells."""
_LONGEST_VALUE = 80


def rectangles(kinds: Mapping[Position, Hashable]) -> list[CellRange]:
    """Blocks of neighbouring cells of one kind, in reading order."""
    blocks: list[CellRange] = []
    ending: dict[tuple[int, int, int], int] = {}
    """The index of each block, by its last row and its two sides."""
    for row, left in sorted(kinds):
        kind, right = kinds[row, left], left
        if kinds.get((row, left - 1), ...) == kind:
            continue
        while kinds.get((row, right + 1), ...) == kind:
            right += 1
        index = ending.pop((row - 1, left, right), None)
        if index is not None and kinds[row - 1, left] == kind:
            blocks[index] = CellRange(blocks[index].top, left, row, right)
        else:
            index = len(blocks)
            blocks.append(CellRange(row, left, row, right))
        ending[row, left, right] = index
    return blocks


def breaks_in(content: SheetContent, patterns: Mapping[Position, Pattern]) -> dict[Position, list[Position]]:
    """Each cell that interrupts a run of three or more, with the run's cells on either side.

    A number typed just after a run counts too, since that is how a last period gets overwritten.
    """
    found: dict[Position, list[Position]] = {}
    for start, pattern in patterns.items():
        for down, across in ((0, 1), (1, 0)):
            if patterns.get((start[0] + down, start[1] + across)) == pattern:
                continue
            line = [(start[0] + down * step, start[1] + across * step) for step in range(-2, LONGEST_BREAK + 3)]
            is_same = [patterns.get(cell) == pattern for cell in line]
            if True in is_same[3:-1]:
                end = is_same.index(True, 3)
                gap, sides = line[3:end], [start, line[end]]
                is_run = is_same[1] or is_same[end + 1]
            else:
                gap, sides = line[3:4], [start]
                is_run = (
                    all(is_same[:2])
                    and line[3] not in patterns
                    and not _starts_inputs(content, line[3], (down, across))
                )
            if is_run and all(_is_stray(content, patterns, cell, (across, down)) for cell in gap):
                found.update(dict.fromkeys(gap, sides))
    return found


def _is_typed(content: SheetContent, cell: Position) -> bool:
    value = stored_value(content.rows.get(cell[0], {}).get(cell[1]))
    return not (value is None or isinstance(value, str) or cell in content.formulas or cell in content.formula_codes)


def _starts_inputs(content: SheetContent, cell: Position, step: Position) -> bool:
    """Whether the cell after a run is one of several typed numbers, in the run's direction or across its end."""
    (row, column), (down, across) = cell, step
    sides = (row - across, column - down), (row + across, column + down)
    return _is_typed(content, (row + down, column + across)) or any(
        _is_typed(content, at) > _is_typed(content, (at[0] - down, at[1] - across)) for at in sides
    )


def _is_stray(content: SheetContent, patterns: Mapping[Position, Pattern], cell: Position, step: Position) -> bool:
    """A line of subtotals that crosses a run is part of the layout. `step` goes across the run."""
    if cell not in patterns:
        return _is_typed(content, cell)
    before, after = (cell[0] - step[0], cell[1] - step[1]), (cell[0] + step[0], cell[1] + step[1])
    return patterns[cell] not in (patterns.get(before), patterns.get(after))


def values_in(content: SheetContent, cells: CellRange, most: int = 2) -> str:
    """Those of a row or a column of up to `most` cells; else the first and the last. Empty if none was saved."""
    top, left, bottom, right = cells.top, cells.left, cells.bottom or cells.top, cells.right or cells.left
    rows, columns = range(top, bottom + 1), range(left, right + 1)
    is_whole = len(rows) * len(columns) <= most and 1 in (len(rows), len(columns))
    chosen = [(row, column) for row in rows for column in columns] if is_whole else [(top, left), (bottom, right)]
    texts = [shown_text(content.rows.get(row, {}).get(column, "")) for row, column in chosen]
    if content.unsaved and (formula := content.formulas.get((top, left))) and texts[0] == formula.at(top, left):
        return ""
    return (" | " if is_whole else " … ").join(one_line(text, _LONGEST_VALUE) or '""' for text in texts)


def formula_runs(content: SheetContent) -> Iterator[FormulaRun]:
    labels = Labels(content)
    for cells in rectangles(patterns_of(content.formulas)):
        top, left, bottom, right = cells
        formula = content.formulas[top, left]
        text = formula.text if formula.is_array else formula.at(top, left)[1:]
        yield FormulaRun(
            content.info.name,
            *(top, left, bottom or top, right or left),
            *(text, formula.is_array, labels.of(cells), values_in(content, cells)),
        )


def formula_at(content: SheetContent, cell: Position) -> str:
    """Empty if the cell has none."""
    if cell in content.formula_codes:
        return "=(a compiled formula that can't be shown)"
    return content.formulas[cell].at(*cell) if cell in content.formulas else ""


def formula_of(run: FormulaRun) -> Formula:
    return Formula(run.text, run.top, run.left, run.is_array)


def labelled(place: str, label: str) -> str:
    return f"{place} ({label})" if label else place


def run_line(place: str, label: str, formula: str, values: str) -> str:
    """How every reply shows a formula, or with none, what was typed."""
    if not formula:
        return f"{labelled(place, label)} typed: {values}"
    return f"{labelled(place, label)} {' '.join(formula.splitlines())} → {values or 'no saved value'}"
