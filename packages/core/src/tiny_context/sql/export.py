"""Writing a query's whole result. The user's SQL fills one scratch file, and our own SQL makes `out` from that."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import duckdb

from tiny_context.database import connect, file_literal, identifier, literal
from tiny_context.model.errors import ToolError, disk_shortage
from tiny_context.sources.writing import Output, safe_output
from tiny_context.sql.results import Result, columns_of, fetch
from tiny_context.sql.table import Column
from tiny_context.tables.column_names import unique_names

_FORMATS = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".parquet": "parquet"}
_FORMATS |= {".txt": "csv", "": "csv"}
_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_HARMLESS = r"[+\-]?[0-9]*\.?[0-9]*|\+[0-9 ().\-/]{6,}(?:(?:x|ext\.?) ?[0-9]+)?"
_HARMLESS += r"|[+\-][0-9][0-9.,]*(?: ?[%°€£]\pL?)?(?: [\pL ,.]+)?"
"""A number, a phone number, or a number and some words, such as `-5 degrees`. None is a formula that does anything."""
_LATER_FORMULA = r"([;,\t\r\n])( *\x22*(?:=|@\w+\(|[+\-][^;,\t\r\n]*?(?:\pL\(|\||\w!\w)|[+\-][0-9.]+[+*^]))"
"""A spreadsheet that splits on another character than ours ignores our quotes, and starts a cell inside the text."""
_AS_STORED = {"HUGEINT": "DECIMAL(38,0)", "UHUGEINT": "VARCHAR", "INTERVAL": "VARCHAR", "BIGNUM": "VARCHAR"}
"""Parquet would round these."""


class Export(NamedTuple):
    result: Result
    output: Output
    guarded_cells: int


def format_of(out: str) -> str:
    extension = os.path.splitext(out)[1].lower()
    if extension not in _FORMATS:
        raise ToolError(f"out can't be a {extension[:20]} file. End it in .csv, .tsv, .jsonl, .json or .parquet.")
    return _FORMATS[extension]


def spool(relation: duckdb.DuckDBPyRelation, path: Path) -> list[Column]:
    """Run the query into a Parquet file, on the locked connection."""
    columns = columns_of(relation)
    names = unique_names(column.name for column in columns)
    selected = (
        f"CAST(#{at} AS {_AS_STORED[column.type]})" if column.type in _AS_STORED else f"#{at}"
        for at, column in enumerate(columns, 1)
    )
    named = ", ".join(f"{value} AS {identifier(name)}" for value, name in zip(selected, names, strict=True))
    relation.project(named).write_parquet(str(path), use_tmp_file=False)
    return columns


def publish(spooled: Path, columns: list[Column], out: str, max_rows: int) -> Export:
    kind, guarded = format_of(out), 0
    scan = f"read_parquet({file_literal(spooled)}, hive_partitioning = false)"
    with closing(connect()) as connection, safe_output(out) as output:
        relation = connection.sql(f"FROM {scan}")
        result = fetch(relation, max_rows)
        try:
            if kind == "parquet":
                shutil.copyfile(spooled, output.temporary)
            elif kind in ("json", "jsonl"):
                _copy(connection, f"FROM {scan}", output.temporary, f"FORMAT json, ARRAY {kind == 'json'}")
            else:
                guarded = _write_csv(
                    connection, scan, columns_of(relation), output.temporary, "\t" if kind == "tsv" else ","
                )
        except duckdb.IOException as error:
            raise OSError(disk_shortage(error) or str(error).rpartition(": ")[2]) from error
    return Export(Result(columns, result.rows, result.total_rows), output, guarded)


def publish_records(records: Iterable[Mapping[str, str | int | None]], folder: Path, out: str) -> Output:
    """Flat records as a table, with a column for each name that any of them has."""
    types: dict[str, str] = {}
    lines, spooled = folder / "records.jsonl", folder / "records.parquet"
    with lines.open("w", encoding="utf-8", errors="replace") as file:
        for record in records:
            for name, value in record.items():
                is_count = type(value) is int and abs(value) < 1 << 63 and types.get(name) != "VARCHAR"
                types[name] = "BIGINT" if is_count else "VARCHAR"
            file.write(json.dumps([record.get(name) for name in types], ensure_ascii=False) + "\n")
    names = zip(unique_names(types), types.values(), strict=True)
    cells = [f"CAST(json ->> {at} AS {kind}) AS {identifier(name)}" for at, (name, kind) in enumerate(names)]
    scan = f"read_ndjson_objects({file_literal(lines)}, maximum_object_size = {1 << 28}, hive_partitioning = false)"
    with closing(connect()) as connection:
        columns = spool(connection.sql(f"SELECT {', '.join(cells) or 'json::VARCHAR AS value'} FROM {scan}"), spooled)
    return publish(spooled, columns, out, 0).output


def _copy(connection: duckdb.DuckDBPyConnection, query: str, path: Path, options: str) -> None:
    connection.execute(f"COPY ({query}) TO {literal(str(path))} ({options}, USE_TMP_FILE false, COMPRESSION 'none')")


def _write_csv(
    connection: duckdb.DuckDBPyConnection, scan: str, columns: list[Column], path: Path, delimiter: str
) -> int:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Returns how many cells did."""

    def guard(text: str) -> str:
        runs = f"regexp_matches({text}, {literal(_FORMULA)}) AND NOT regexp_full_match({text}, {literal(_HARMLESS)})"
        later = literal(_LATER_FORMULA.replace(delimiter.replace("\t", r"\t"), "", 1))
        return rf"if({runs}, '''', '') || regexp_replace({text}, {later}, '\1''\2', 'g')"

    names = connection.execute(f"SELECT {guard('name')} FROM unnest(?) AS t(name)", [[name for name, _ in columns]])
    selected, counts, guarded = [], [], 0
    for (name, sql_type), (safe_name,) in zip(columns, names.fetchall(), strict=True):
        value = identifier(name)
        if sql_type.startswith(("VARCHAR", "JSON", "BLOB", "STRUCT", "MAP")) or sql_type.endswith("]"):
            text = f"CAST({value} AS VARCHAR)"
            value = guard(text)
            counts.append(f"count(*) FILTER ({value} <> {text})")
        guarded += name != safe_name
        selected.append(f"{value} AS {identifier(safe_name)}")
    _copy(connection, f"SELECT {', '.join(selected)} FROM {scan}", path, f"FORMAT csv, HEADER, DELIMITER '{delimiter}'")
    if counts:
        guarded += sum(connection.execute(f"SELECT {', '.join(counts)} FROM {scan}").fetchall()[0])
    return guarded
