"""A database's tables. Their names, columns and rows are stated, so nothing about their layout is guessed."""

from typing import Any, NamedTuple

FIRST_ROW = 2
"""Locations count the column names as row 1, as in a sheet."""
SHOWN_BLOB_BYTES = 32
"""A blob this short may be a key, such as a UUID."""

StoredRows = list[tuple[Any, ...]]
"""A cell is None, an int, a float, a str or bytes."""


class StoredColumn(NamedTuple):
    name: str
    type: str
    """As declared, which need not be that of its values."""
    refers_to: str = ""
    """For a foreign key: `table.column`."""


class StoredTable(NamedTuple):
    name: str
    columns: list[StoredColumn]
    key: list[str]
    is_view: bool = False
    is_internal: bool = False
    """The database's own bookkeeping, which is read only when a query names it."""
    fault: str = ""
    """Why it can't be read."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def noun(self) -> str:
        return "view" if self.is_view else "table"


def blob_literal(blob: bytes) -> str:
    return f"x'{blob.hex()}'"


def blob_text(blob: bytes) -> str:
    """Its text if it is text, its bytes if they are few, and otherwise a mark."""
    try:
        if "".join((text := blob.decode()).split()).isprintable():
            return text
    except UnicodeDecodeError:
        pass
    return blob_literal(blob) if len(blob) <= SHOWN_BLOB_BYTES else f"[blob, {len(blob):,} bytes]"
