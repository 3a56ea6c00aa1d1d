"""Describing a table without being given SQL: for each column, its nulls, its range or its common values."""

from collections.abc import Iterator

import duckdb

from tiny_context.database import identifier
from tiny_context.reply.phrases import clip, count
from tiny_context.sql.advice import sql_name
from tiny_context.sql.results import shown
from tiny_context.sql.table import Column, Table
from tiny_context.tables.readings import INSTANT

_COLUMNS_AT_ONCE = 25
_COUNTED_EXACTLY = 200_000
"""Distinct values. Beyond this an exact count would cost more than it tells."""
_ALL_LISTED = 10
_COMMONEST = 4


def describe_columns(connection: duckdb.DuckDBPyConnection, table: Table) -> Iterator[str]:
    """A line for each column, worked out only as it is asked for."""
    instants = {each.column: each.meanings[INSTANT] for each in table.caveats if INSTANT in each.meanings}
    for start in range(0, len(table.columns), _COLUMNS_AT_ONCE):
        columns = table.columns[start : start + _COLUMNS_AT_ONCE]
        selected = (_figures(column, instants.get(column.name) or identifier(column.name)) for column in columns)
        figures = connection.execute(f"SELECT {', '.join(selected)} FROM {table.stored}").fetchall()[0]
        for column, (filled, least, most, distinct) in zip(columns, figures, strict=True):
            facts = []
            if filled and column.type in ("VARCHAR", "BOOLEAN"):
                facts.append(
                    _common_values(connection, table, column, filled)
                    if distinct < _COUNTED_EXACTLY
                    else f"about {distinct:,} distinct"
                )
            elif least is not None:
                facts.append(f"all {least}" if least == most else f"{least} to {most}")
            if filled < table.row_count:
                facts.append(count(table.row_count - filled, "null") if filled else "all null")
            yield f"{sql_name(column.name)} {clip(column.type, 400)}" + (f": {'; '.join(facts)}" if facts else "")


def _figures(column: Column, name: str) -> str:
    if column.type == "VARCHAR":
        return f"(count({name}), NULL, NULL, approx_count_distinct({name}))"
    if column.type.endswith("]") or column.type.startswith(("STRUCT", "MAP", "JSON", "BLOB", "UNION", "BOOLEAN")):
        return f"(count({name}), NULL, NULL, 0)"
    return f"(count({name}), min({name})::VARCHAR, max({name})::VARCHAR, 0)"


def _common_values(connection: duckdb.DuckDBPyConnection, table: Table, column: Column, filled: int) -> str:
    name = identifier(column.name)
    found = connection.execute(
        f"SELECT value, times, count(*) OVER () FROM (SELECT {name} AS value, count(*) AS times FROM {table.stored} "
        f"WHERE {name} IS NOT NULL GROUP BY 1) ORDER BY times DESC, value LIMIT {_ALL_LISTED}"
    ).fetchall()
    distinct = found[0][2]
    if distinct == filled > 3:
        return "all distinct"
    listed = found if distinct <= _ALL_LISTED else found[:_COMMONEST]
    values = ", ".join(f"{clip(shown(value), 40)} ×{times:,}" for value, times, _ in listed)
    return values if distinct <= _ALL_LISTED else f"{distinct:,} distinct, most often {values}"
