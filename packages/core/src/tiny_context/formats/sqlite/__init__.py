"""SQLite databases, read by the standard library's `sqlite3`."""

from tiny_context.formats.declaration import Database, Format, late
from tiny_context.model.locator import Unit

FORMATS = [
    Format(
        "SQLite",
        # Many other formats use `.db`, so such a file is known by its signature alone.
        "sqlite sqlite3 db3 gpkg mbtiles",
        signature=b"SQLite format 3\x00",
        companions="-wal -journal",
        unit=Unit.ROWS,
        is_binary=True,
        document=late(__name__, "document.read_document"),
        database=Database(
            tables=late(__name__, "reader.list_tables"),
            rows=late(__name__, "reader.read_rows"),
            row_count=late(__name__, "reader.count_rows"),
            problems=late(__name__, "reader.find_problems"),
        ),
        glance=late(__name__, "reader.glance"),
        fingerprints=late(__name__, "reader.definitions"),
    )
]
