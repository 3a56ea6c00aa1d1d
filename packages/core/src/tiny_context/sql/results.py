"""Running a query under its deadline, and its result as plain values."""

import json
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import duckdb

from tiny_context.model.context import Cancelled, active_call, deadline
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import CALL_MEMORY
from tiny_context.model.stored_tables import SHOWN_BLOB_BYTES
from tiny_context.sql.table import Column

_GRACE_SECONDS = 1.0
_POLL_SECONDS = 0.05
_COUNTED_AT_ONCE = 20_000
"""Cells. A result up to this size is fetched whole, which saves running it again to count it."""
_NATIVE = ("BOOLEAN", "VARCHAR", "DOUBLE", "DECIMAL", "STRUCT", "MAP")


@dataclass
class Result:
    columns: list[Column]
    rows: list[tuple[Any, ...]]
    total_rows: int


@contextmanager
def time_limit(connection: duckdb.DuckDBPyConnection, milliseconds: int) -> Iterator[None]:
    """Interrupts the connection when time is up or the call is cancelled. The runner ends what won't be interrupted."""
    overrun = f"The query timed out after {milliseconds:,} ms. Check its joins, filter sooner, or raise timeout_ms."
    is_cancelled, finished = active_call().context.cancelled or (lambda: False), threading.Event()
    seconds = milliseconds / 1000

    def watch() -> None:
        end = time.monotonic() + seconds
        while not finished.wait(min(_POLL_SECONDS, seconds)):
            # Again and again, since an interrupt that falls between two statements is lost.
            if time.monotonic() >= end or is_cancelled():
                with suppress(duckdb.Error):
                    connection.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        with deadline(overrun, seconds + _GRACE_SECONDS):
            yield
    except duckdb.InterruptException as error:
        raise Cancelled() if is_cancelled() else ToolError(overrun) from error
    except duckdb.OutOfMemoryException as error:
        raise ToolError(f"The query needs more memory than {CALL_MEMORY}. Filter or aggregate sooner.") from error
    finally:
        finished.set()
        watcher.join()


def columns_of(relation: duckdb.DuckDBPyRelation) -> list[Column]:
    return [Column(name, str(kind)) for name, kind in zip(relation.columns, relation.types, strict=True)]


def fetch(relation: duckdb.DuckDBPyRelation, most: int) -> Result:
    columns = columns_of(relation)
    limit = max(most, _COUNTED_AT_ONCE // len(columns))
    selected = (_fetchable(f"#{at}", each.type) for at, each in enumerate(columns, 1))
    rows = relation.limit(limit + 1).project(", ".join(selected)).fetchall()
    total = len(rows) if len(rows) <= limit else relation.aggregate("count(*)").fetchall()[0][0]
    return Result(columns, rows[:most], total)


def _fetchable(column: str, sql_type: str) -> str:
    """DuckDB's own text is exact where Python's types aren't: nanoseconds, months, a 32-bit 1.1."""
    if sql_type.startswith(_NATIVE) or sql_type.endswith(("INT", "INTEGER", "]")):
        return column
    if sql_type == "BLOB":
        mark = f"format('[blob, {{:,}} bytes]', octet_length({column}))"
        is_text = f"NOT regexp_matches(try(decode({column})), '[\\x00-\\x08]')"
        is_short = f"octet_length({column}) <= {SHOWN_BLOB_BYTES}"
        return f"CASE WHEN {is_short} OR {is_text} THEN {column}::VARCHAR ELSE {mark} END"
    return f"{column}::VARCHAR" + ("::DOUBLE" if sql_type == "FLOAT" else "")


def plain(value: Any) -> Any:
    """Ready for JSON."""
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    return value if value is None or isinstance(value, str | int) else str(value)


def shown(value: Any, *, nested: bool = False) -> str:
    """On one line, with every digit."""
    if value is None:
        return "null" if nested else "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, list | tuple):
        return f"[{', '.join(shown(each, nested=True) for each in value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {shown(each, nested=True)}" for key, each in value.items()) + "}"
    if not isinstance(value, str):
        return str(value)
    is_unclear = nested or value in ("", "NULL") or value != value.strip() or " | " in value or not value.isprintable()
    return json.dumps(value, ensure_ascii=False) if is_unclear else value
