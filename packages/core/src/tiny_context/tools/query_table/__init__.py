"""query_table: SQL over a table in any format."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName
from tiny_context.tools.query_table.data import TableData


@tool(
    "Run one read-only DuckDB query on table t: CSV, Excel, ODS, Parquet, SQLite, JSON(L), XML, mail, a log, or a "
    "table in a document. Exact counts, sums, filters and joins at any size; use it instead of Read or a script. "
    "Headers and types are detected. Guess the SQL: an error lists the columns. Omit sql for a profile. Sheets and "
    "SQLite tables also go by name. Not for prose: use query_file."
)
def query_table(
    *,
    path: Annotated[AnyPath, Arg("File, or a glob to stack (adds filename)", flags="PATH")],
    sql: Annotated[str | None, Arg("e.g. SELECT region, sum(total) FROM t GROUP BY 1", flags="SQL")] = None,
    max_rows: Annotated[int, Arg("Rows to show", minimum=0, maximum=200, flags="-n --max-rows")] = 50,
    sheet: Annotated[
        str | None, Arg("Sheet, table number or caption, JSON key or XML element", flags="-s --sheet")
    ] = None,
    out: Annotated[AnyPath | None, Arg("Write the full result: .csv, .jsonl or .parquet", flags="-o --out")] = None,
    timeout_ms: Annotated[int, Arg("Time limit for the query", minimum=1)] = 15_000,
    range: Annotated[str | None, Arg("Cells of the table, header included, e.g. B4:F90")] = None,
    header_rows: Annotated[int | None, Arg("Overrules detection; 0 for none", minimum=0)] = None,
    tables: Annotated[
        Mapping[str, AnyPath | Mapping[str, Any]] | None,
        Arg("More tables to join: {name: path or {path, sheet, range}}", flags="--table", schema={"type": "object"}),
    ] = None,
    date_order: Annotated[Literal["dmy", "mdy", "ymd"] | None, Arg("Only if an error asks")] = None,
    decimal: Annotated[Literal[".", ","] | None, Arg("Decimal mark; only if an error asks")] = None,
    all_rows: Annotated[bool, Arg("Keep totals and subtotals rows in t")] = False,
    encoding: EncodingName = None,
) -> Draft[TableData]:
    """Run SQL on a table, or describe it."""
    from tiny_context.sql.table import Choice
    from tiny_context.tools.query_table.result import Request, run
    from tiny_context.tools.query_table.text import reply

    request = Request(
        path=os.fspath(path),
        choice=Choice(sheet or None, range or None, header_rows, date_order, decimal, all_rows or None),
        sql=(sql or "").strip(),
        tables=tables,
        max_rows=max_rows,
        out=None if out is None else os.fspath(out),
        timeout_ms=timeout_ms,
    )
    return reply(run(request))
