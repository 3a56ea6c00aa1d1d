"""The rows of a table with their tracked changes, deleted cells and columns included."""

from dataclasses import replace

from tiny_context.formats.office.story import StoryTable, on_one_line, paragraphs_in
from tiny_context.formats.office.table_cells import TableCell
from tiny_context.model.document import CELL_SEPARATOR
from tiny_context.model.redlines import Redline, Segment


def rows_with_removed_cells(found: StoryTable) -> dict[int, list[TableCell]]:
    """Like `Table.rows`, which has no place for a cell whose text is all deleted. Empty if nothing is tracked."""
    if not any(each.redline for each in paragraphs_in([found], with_removed=True)):
        return {}
    cells = [
        replace(cell, text="…") if not cell.text and found.contents.get((cell.row, cell.column)) else cell
        for cell in found.table.cells
    ]
    return replace(found.table, cells=cells).rows


def row_redline(found: StoryTable, cells: list[TableCell]) -> Redline:
    contents = ((cell, found.contents.get((cell.row, cell.column))) for cell in cells)
    return joined_cells([on_one_line(content) if content else [Segment(cell.text)] for cell, content in contents])


def joined_cells(cells: list[Redline]) -> Redline:
    return [segment for cell in cells for segment in [Segment(CELL_SEPARATOR), *cell]][1:]
