"""A Grid's tables: those that stand side by side, and the labels that merged cells spread over their rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from tiny_context.model.grid import Cell, Grid
from tiny_context.model.locator import CellRange
from tiny_context.tables.headers import label_at, used_columns
from tiny_context.tables.layout import HEAD_ROWS, Block, find_blocks
from tiny_context.tables.pivots import group_spans
from tiny_context.tables.rows import Row, Sort, filled_rows, is_blank, sheet_rows, sort_of

_LONGEST_LABEL = 100
"""In characters. Longer text is merged across columns only to make room for it."""


@dataclass
class Found:
    block: Block
    column_numbers: Sequence[int]
    """The sheet column of each of a row's cells."""
    merged_cells: int = 0
    """How many were filled from a merged label, once the body has been read."""


_EVERY_COLUMN = range(1, 1 << 30)


def tables_in_grid(grid: Grid, cells: CellRange | None = None, header_rows: int | None = None) -> Iterator[Found]:
    rows, numbers = sheet_rows(grid.rows, grid.row_numbers), grid.column_numbers or _EVERY_COLUMN
    if grid.header_rows is not None and cells is None:
        cells, header_rows = CellRange(1, 1, None, None), grid.header_rows if header_rows is None else header_rows
    if grid.column_numbers:
        rows, numbers = _with_gaps(rows, grid.column_numbers)
    return tables_in(rows, cells, header_rows, numbers, grid.merges)


def tables_in(
    rows: Iterable[Row],
    cells: CellRange | None = None,
    header_rows: int | None = None,
    numbers: Sequence[int] = _EVERY_COLUMN,
    merges: Sequence[CellRange] = (),
) -> Iterator[Found]:
    """Left to right, then top to bottom. `rows` may be gone over more than once."""
    panels: list[tuple[int, int | None]] = [(0, None)]
    pivot = group_spans(rows)
    if cells:
        panels = [(bisect_left(numbers, cells.left), cells.right and bisect_right(numbers, cells.right))]
        rows = _between(rows, cells)
    else:
        panels = _panels(rows)
    for left, right in panels:
        own = numbers[left:right]
        spans = [
            CellRange(top, bisect_left(own, first), bottom or top, bisect_right(own, last or first) - 1)
            for top, first, bottom, last in merges
            if own and own[0] <= first <= own[-1]
        ]
        in_panel = (each for each in pivot if left <= each.left < (right or each.left + 1))
        groups = {each._replace(left=each.left - left, right=each.left - left) for each in in_panel}
        inside = rows if (left, right) == (0, None) else _narrowed(rows, left, right)
        for block in find_blocks(inside, spans, header_rows=header_rows, is_exact=cells is not None):
            found = Found(block, own)
            if spans or groups:
                block.body = _with_merged_labels(block.body, spans, groups, found)
            yield found
        header_rows = None


def _with_gaps(rows: list[Row], numbers: list[int]) -> tuple[list[Row], list[int]]:
    """Put back one blank column for each run that the reader left out, since it may part two tables."""
    jumps = [at for at in range(len(numbers) - 1, 0, -1) if numbers[at] > numbers[at - 1] + 1]
    if not jumps:
        return rows, numbers
    numbers, spaced = list(numbers), []
    for at in jumps:
        numbers.insert(at, numbers[at] - 1)
    for row in rows:
        cells = list(row.cells)
        for at in jumps:
            if at < len(row.cells):
                cells.insert(at, None)
        spaced.append(row._replace(cells=cells))
    return spaced, numbers


def _between(rows: Iterable[Row], cells: CellRange) -> Iterator[Row]:
    is_first = True
    for row in rows:
        if cells.bottom and row.number > cells.bottom:
            return
        if row.number >= cells.top:
            yield row._replace(gap=0) if is_first else row
            is_first = False


def _narrowed(rows: Iterable[Row], left: int, right: int | None) -> Iterator[Row]:
    gap = 0
    for row in rows:
        gap += row.gap
        if inside := next(filled_rows([(row.number, row.cells[left:right])]), None):
            yield inside._replace(gap=gap)
        gap = 0 if inside else gap + 1


def _panels(rows: Iterable[Row]) -> list[tuple[int, int | None]]:
    """Blank columns part two tables that differ in height, begin alike, or lie well apart with labels of their own."""
    head = list(islice(rows, HEAD_ROWS))
    width = max((len(row.cells) for row in head), default=0)

    def blank_in(some: Iterable[Row], columns: Iterable[int]) -> list[int]:
        return [
            column
            for column in columns
            if all(column >= len(row.cells) or row.filled == 1 or is_blank(row.cells[column]) for row in some)
        ]

    def runs_between(blank: list[int]) -> list[tuple[int, int]]:
        return [(left + 1, right) for left, right in pairwise([-1, *blank, width]) if right > left + 2]

    # Only a table whose first rows have such a column is read through.
    if len(runs_between(blank := blank_in(head, range(width)))) < 2:
        return [(0, None)]
    runs = runs_between(blank := blank_in(rows, blank))
    if len(runs) < 2:
        return [(0, None)]
    extents = [_extent(rows, left, right) for left, right in runs]
    cuts = [0]
    for (left, _), (before, own) in zip(runs[1:], pairwise(extents), strict=True):
        if not before or not own:
            continue
        is_apart = {left - 2, left - 1} <= set(blank) and _has_only_text(rows, left)
        if is_apart or before[0] == own[0] or abs(before[1] - own[1]) > 2 or before[2] != own[2]:
            cuts.append(left)
    return list(zip(cuts, [*cuts[1:], None], strict=True))


def _has_only_text(rows: Iterable[Row], column: int) -> bool:
    return all(sort_of(row.cells[0]) is Sort.TEXT for row in _narrowed(rows, column, column + 1))


def _extent(rows: Iterable[Row], left: int, right: int) -> tuple[str, int, int] | None:
    """The first label, and the first and last row, of a band of columns that could be a table by itself."""
    own = (row for row in _narrowed(rows, left, right) if row.filled > 1)
    if (first := next(own, None)) is None or not all(sort_of(cell) is Sort.TEXT for cell in first.cells):
        return None
    last, size, gaps = first, 1, 0
    for last in own:
        size, gaps = size + 1, gaps + (last.gap > 0)
    has_labels = sort_of(last.cells[0]) is not Sort.NUMBER or left == 0 or last.number - first.number < size
    return (label_at(first, 0), first.number, last.number) if size > 2 and gaps <= size / 5 and has_labels else None


def _with_merged_labels(
    body: Iterator[Row], merges: Sequence[CellRange], groups: set[CellRange], found: Found
) -> Iterator[Row]:
    """A merged amount stays in its first cell, or a sum would count it again. What heads a group is never one."""
    waiting = sorted({*merges, *groups}, reverse=True)
    # A label that spans the header and the first rows belongs to those rows too.
    spreading: list[tuple[CellRange, Cell]] = [
        (merge, row.cells[merge.left])
        for row in found.block.header
        for merge in merges
        if merge.top == row.number and label_at(row, merge.left)
    ]
    amounts = {column for column, sort in found.block.head.columns.sorts.items() if sort is Sort.NUMBER}
    filled = {column for row in found.block.head.columns.rows for column in used_columns(row)}
    last_label = max((at for at, label in enumerate(found.block.labels) if label and at in filled - amounts), default=0)
    for row in body:
        while waiting and waiting[-1].top <= row.number:
            merge = waiting.pop()
            is_label = merge.left not in amounts or merge.left <= last_label or merge in groups
            if merge.top == row.number and is_label and label_at(row, merge.left):
                spreading.append((merge, row.cells[merge.left]))
        spreading = [each for each in spreading if (each[0].bottom or 0) >= row.number]
        if not spreading:
            yield row
            continue
        cells = list(row.cells)
        for merge, label in spreading:
            spans_columns = row.filled > 1 and len(str(label)) <= _LONGEST_LABEL
            across = range(merge.left + 1, (merge.right or 0) + 1) if spans_columns else ()
            for column in [merge.left, *(each for each in across if each not in found.block.head.columns.sorts)]:
                cells += [None] * (column + 1 - len(cells))
                if is_blank(cells[column]):
                    cells[column] = label
                    found.merged_cells += 1
        yield row._replace(cells=cells)
