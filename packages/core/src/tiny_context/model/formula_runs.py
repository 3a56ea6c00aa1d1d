"""A FormulaRun: a formula, and the block of cells that it fills."""

from typing import NamedTuple


class FormulaRun(NamedTuple):
    sheet: str
    top: int
    left: int
    bottom: int
    right: int
    text: str
    """As in its first cell, without `=`."""
    is_array: bool
    label: str
    values: str
    """The first and the last, as they are shown. Empty if none was saved."""
