"""The shape of query_table's `data`."""

from typing import Any, TypedDict

from tiny_context.tools.declaration import ReplyData


class ColumnData(TypedDict):
    name: str
    type: str


class TableData(ReplyData):
    columns: list[ColumnData]
    rows: list[list[Any]]
    total_rows: int
    out: str | None
