"""Writing a tool's full results to `out`, in the format that its extension names."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tiny_context.model.context import report_progress
from tiny_context.model.errors import ToolError
from tiny_context.reply.exact_json import REPORT_VERSION, exact_json
from tiny_context.sources.writing import Output, safe_output, scratch_folder

_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "table",
    ".tsv": "table",
    ".parquet": "table",
}
_NAME_NO_FORMAT = ("", ".txt", ".out")
_PATCHES = (".patch", ".diff")

Row = Mapping[str, Any]


def format_of(out: str, *, may_be_patch: bool = False) -> str:
    """`jsonl`, `json`, `table` or `patch`. Raises for an extension that names any other format."""
    extension = os.path.splitext(out)[1].lower()
    if extension in _NAME_NO_FORMAT or (may_be_patch and extension in _PATCHES):
        return "patch" if may_be_patch else "jsonl"
    if extension not in _FORMATS:
        patch = " For a patch, set mode to unified." if extension in _PATCHES else ""
        raise ToolError(
            f"out can't be a {extension[:20]} file. End it in .jsonl, .json, .csv, .tsv or .parquet.{patch}"
        )
    return _FORMATS[extension]


def write_report(out: str, summary: Row, rows: Iterable[Row]) -> Output:
    """JSONL is a summary line and then a line for each row. JSON is one object. A table has only the rows."""
    if (kind := format_of(out)) == "table":
        return _write_table(out, rows)
    head = exact_json({"type": "summary", "version": REPORT_VERSION, **summary})
    start, between, end = (f"{head}", "", "\n") if kind == "jsonl" else (f'{{"summary":{head},"rows":[', ",", "\n]}\n")
    # Only a lone surrogate can fail to encode, and its backslash form is its JSON escape.
    with safe_output(out) as output, output.temporary.open("w", 1 << 16, "utf-8", "backslashreplace", "\n") as file:
        file.write(start)
        for done, row in enumerate(rows):
            file.write(f"{between if done else ''}\n{exact_json(row)}")
            if done % 1_000 == 0:
                output.check_size()
                report_progress(done, None, f"Writing {out}")
        file.write(end)
    return output


def _write_table(out: str, rows: Iterable[Row]) -> Output:
    from tiny_context.sql.export import publish_records

    with scratch_folder() as folder:
        return publish_records((flat for row in rows for flat in _flattened(row)), folder, out)


def _flattened(row: Row) -> Iterator[dict[str, str | int | None]]:
    """Nested objects become dotted names, and a changed record a row for each of its fields."""
    fields = row.get("fields")
    if isinstance(fields, list) and fields:
        rest = {name: value for name, value in row.items() if name != "fields"}
        yield from (dict(_cells(rest | each)) for each in fields)
    else:
        yield dict(_cells(row))


def _cells(row: Row, prefix: str = "") -> Iterator[tuple[str, str | int | None]]:
    for name, value in row.items():
        if isinstance(value, dict) and name != "value":
            yield from _cells(value, f"{prefix}{name}.")
        elif value is None or type(value) in (str, int):
            yield prefix + name, value
        else:
            yield prefix + name, "; ".join(value) if name == "reasons" else exact_json(value)
