"""Cell references as workbooks save them."""

from tiny_context.model.errors import ToolError
from tiny_context.model.locator import CellRange
from tiny_context.tables.cells.formulas import LAST_COLUMN, LAST_ROW


def cell_range(reference: str) -> CellRange | None:
    """Closed on every side, or None for a reference that makes no sense."""
    try:
        top, left, bottom, right = CellRange.parse(
            reference.replace(":", "-") if reference[:1].isdigit() else reference
        )
    except ToolError:
        return None
    return CellRange(top, left, bottom or LAST_ROW, right or LAST_COLUMN)
