"""The outline of a database: its tables with their row counts, and their columns with what joins them."""

from tiny_context import cache
from tiny_context.model.locator import Locator
from tiny_context.model.outline import Entry, Outline
from tiny_context.model.stored_tables import StoredColumn, StoredTable
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.views.tables import stored_tables

_BYTES_IN_A_TOKEN = 4


def outline_database(source: Source) -> Outline:
    database = source.format.database
    assert database
    tables = [table for table in stored_tables(source) if not table.is_internal]
    # Counting a view's rows would mean running it.
    counted = [table for table in tables if not (table.is_view or table.fault)]
    counts = cache.remembered(source, "row counts", lambda: database.row_count(source, counted))
    sizes = {table.name: count(rows, "row") for table, rows in zip(counted, counts, strict=True)}
    entries = []
    for table in tables:
        if table.fault:
            entries.append(Entry(table.name, 1, None, f"{table.noun} that can't be read: {table.fault}"))
            continue
        locator = Locator(sheet=table.name)
        entries.append(Entry(table.name, 1, locator, sizes.get(table.name, "view")))
        entries += [Entry(each.name, 2, locator, _facts(table, each), shows_locator=False) for each in table.columns]
    views = sum(table.is_view for table in tables)
    summary = f"{source.format}, {count(len(tables) - views, 'table')}" + (f", {count(views, 'view')}" if views else "")
    return Outline(summary=summary, entries=entries, notes=source.notes, raw_tokens=source.size // _BYTES_IN_A_TOKEN)


def _facts(table: StoredTable, column: StoredColumn) -> str:
    facts = [column.type, "key" if column.name in table.key else "", column.refers_to and f"→ {column.refers_to}"]
    return ", ".join(filter(None, facts))
