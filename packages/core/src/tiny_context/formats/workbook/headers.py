"""The tables on a sheet, and their header rows."""

from typing import NamedTuple

from tiny_context.tables.cells.content import SheetContent
from tiny_context.tables.sheets import tables_in_grid


class FoundTable(NamedTuple):
    """In sheet rows, inclusive."""

    top: int
    header_bottom: int
    bottom: int


def found_tables(content: SheetContent) -> list[FoundTable]:
    """Those that have a header, from top to bottom. Of tables that stand side by side, the first speaks for all."""
    tables: list[FoundTable] = []
    for found in tables_in_grid(content.to_grid()):
        header = found.block.header
        bottom = max((row.number for row in found.block.body), default=0)
        if header and (not tables or header[0].number > tables[-1].bottom):
            tables.append(FoundTable(header[0].number, header[-1].number, max(bottom, header[-1].number)))
    return tables
