"""The tables in a file that is not itself one table: those with names, and those inside a document."""

from tiny_context import cache
from tiny_context.model.grid import Grid
from tiny_context.model.stored_tables import StoredColumn, StoredTable
from tiny_context.sources.source import Source


def sheets_of(source: Source) -> dict[str, bool]:
    """The name of each named table, and whether it is hidden. Empty for a format that has none."""
    if (tables := source.format.named_tables) is None:
        return {}
    return cache.remembered(source, "sheets", lambda: tables.names(source))


def stored_tables(source: Source) -> list[StoredTable]:
    """A database's tables and views. Empty for any other format."""
    if (database := source.format.database) is None:
        return []
    return cache.remembered(
        source,
        "stored tables",
        lambda: database.tables(source),
        from_data=lambda data: [
            StoredTable(name, [StoredColumn(*each) for each in columns], *rest) for name, columns, *rest in data
        ],
    )


def read_grid(source: Source, name: str) -> Grid:
    """`name` is one of `sheets_of`."""
    assert source.format.named_tables
    return source.format.named_tables.grid(source, name)


def document_grids(source: Source) -> list[Grid]:
    with source.reading():
        return source.format.grids(source) if source.format.grids else []
