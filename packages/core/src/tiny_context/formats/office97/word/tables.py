"""Building tables, which the file stores as a flat run of paragraphs with marks that end cells and rows."""

import struct
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from tiny_context.formats.office97.container import number
from tiny_context.formats.office97.converted import setting
from tiny_context.formats.office97.word.properties import Properties, Property

_CELL_BYTES = 20
_JOINS_LEFT, _IS_MERGED_DOWN, _STARTS_MERGE = 0x02, 0x20, 0x40


class Paragraph(NamedTuple):
    markup: str
    properties: Properties
    depth: int
    """How many tables it lies in."""
    ends_cell: bool
    ends_row: bool
    """It is then no paragraph, but holds the row's properties."""
    revisions: str


class _Row(NamedTuple):
    cells: list[str]
    edges: list[int]
    flags: list[int]
    settings: str


def blocks(paragraphs: Iterable[Paragraph], depth: int = 0) -> str:
    groups = groupby(paragraphs, key=lambda each: each.depth > depth)
    return "".join(
        _table(group, depth + 1) if is_table else "".join(each.markup for each in group) for is_table, group in groups
    )


def _table(paragraphs: Iterable[Paragraph], depth: int) -> str:
    rows: list[_Row] = []
    cells: list[str] = []
    pending: list[Paragraph] = []
    for each in paragraphs:
        if each.depth == depth and each.ends_row:
            rows.append(_row([*cells, blocks(pending, depth)] if pending else cells, each))
            cells, pending = [], []
            continue
        pending.append(each)
        if each.depth == depth and each.ends_cell:
            cells.append(blocks(pending, depth))
            pending = []
    grid = sorted({edge for row in rows for edge in row.edges})
    table = "".join(f"<w:tr>{''.join(_row_markup(row, grid))}</w:tr>" for row in rows)
    # Cells of a row that never ends are kept as plain paragraphs.
    return (f"<w:tbl>{table}</w:tbl>" if rows else "") + "".join(cells) + blocks(pending, depth)


def _row(cells: list[str], end: Paragraph) -> _Row:
    data = end.properties.get(Property.CELLS, b"")
    total = number(data, size=1)
    edges = list(struct.unpack_from(f"<{total + 1}h", data, 1)) if data else [0]
    # Every cell gets a column, even one with no width or with no stored edge.
    for at in range(1, len(cells) + 1):
        edges[at : at + 1] = [max([edges[at - 1] + 1, *edges[at : at + 1]])]
    flags = [number(data, 3 + 2 * total + _CELL_BYTES * at) for at in range(len(cells))]
    settings = "<w:tblHeader/>" if end.properties.number(Property.IS_HEADER_ROW) else ""
    is_deleted = "<w:del " in end.revisions and not any("<w:t>" in cell for cell in cells)
    return _Row(cells, edges, flags, settings + (end.revisions if is_deleted else ""))


def _row_markup(row: _Row, grid: list[int]) -> Iterator[str]:
    columns = [bisect_left(grid, edge) for edge in row.edges]
    yield f"<w:trPr>{setting('gridBefore', columns[0])}{row.settings}</w:trPr>"
    for at, (cell, flags) in enumerate(zip(row.cells, row.flags, strict=True)):
        settings = setting("gridSpan", columns[at + 1] - columns[at])
        if flags & _JOINS_LEFT:
            settings += "<w:hMerge/>"
        if flags & _IS_MERGED_DOWN:
            settings += setting("vMerge", "restart" if flags & _STARTS_MERGE else "continue")
        yield f"<w:tc><w:tcPr>{settings}</w:tcPr>{cell}</w:tc>"
