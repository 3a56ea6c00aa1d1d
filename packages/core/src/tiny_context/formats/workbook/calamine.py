"""A sheet's values through calamine."""

from typing import cast

from python_calamine import CalamineError, CalamineWorkbook

from tiny_context.model.grid import Cell
from tiny_context.sources.source import Source


def calamine_rows(source: Source, sheet_name: str) -> list[list[Cell]] | None:
    """Every row from the first, or None if calamine can't read them."""
    try:
        with source.open() as file, CalamineWorkbook.from_filelike(file) as workbook:
            return cast("list[list[Cell]]", workbook.get_sheet_by_name(sheet_name).to_python(skip_empty_area=False))
    except BaseException as error:
        # A panic in Rust is no Exception, and its class can't be imported.
        if isinstance(error, CalamineError | ValueError | OverflowError) or type(error).__name__ == "PanicException":
            return None
        raise
