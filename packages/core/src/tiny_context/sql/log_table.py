"""A log as a table: a row per record, with the templates that summarize_log counts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tiny_context.logs.files import LogFile, in_time_order, notes_on, zone_note
from tiny_context.logs.rows import MOST_FIELDS, Field, Rows, write_json, write_rows
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import listing
from tiny_context.sources.source import Source
from tiny_context.sources.writing import scratch_folder
from tiny_context.sql.table import Caveat, Table

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_RESERVED = ("line", "time", "level", "template_id", "template", "params", "message", "raw", "filename")
_STORED = {
    "line": "BIGINT",
    "time": "BIGINT",
    "template_id": "INTEGER",
    "params": "VARCHAR[]",
    "message": "VARCHAR",
    "tail": "INTEGER",
    "raw": "VARCHAR",
    "file": "INTEGER",
}
_STORED_TEMPLATE = {"template_id": "INTEGER", "template": "VARCHAR", "level": "VARCHAR"}


def _selected(fields: dict[str, Field]) -> Iterator[str]:
    taken = set(_RESERVED)
    for name, field in fields.items():
        column = _printable(name).replace("\0", "") or "_"
        while column.lower() in taken:
            column += "_"
        taken.add(column.lower())
        yield f"{field.key}::{field.type} AS {_quoted(column)}"


def load_log(
    connection: "DuckDBPyConnection", table_name: str, sources: Sequence[Source], date_order: str | None
) -> Table:
    """Create the table, and return what is known of it besides its columns."""
    logs = in_time_order([LogFile(source, date_order) for source in sources])
    with scratch_folder() as folder:
        return _load(connection, table_name, logs, write_rows(logs, folder), folder)


def _load(connection: "DuckDBPyConnection", table_name: str, logs: list[LogFile], rows: Rows, folder: Path) -> Table:
    readers = [log.reader for log in logs]
    table, time = Table(utc_columns=["time"]), "make_timestamp(time)"
    if any(reader.is_undated and not reader.is_among_dated for reader in readers):
        table, time = Table(), f"{time}::TIME"
    elif orders := next((each.calendar.open_orders for each in readers if each.calendar.open_orders), None):
        # The date is put back as it was written, to be read each way.
        year = "%y" if "ymd" in orders else "%Y"
        spellings = {order: "/".join(f"%{part}" for part in order).replace("%y", year) + " %X.%f" for order in orders}
        time = f"strftime({time}, '{spellings[orders[0]]}')"
        meanings = {order: f"try_strptime(time, '{spellings[order]}')" for order in orders}
        table = Table(caveats=[Caveat("time", "The log's dates read in more than one way.", meanings, "date_order")])
    templates = folder / "templates.json"
    write_json(templates, [{"template_id": n, "template": t.text, "level": t.level} for t, n in rows.ids.items()])
    selected = ["line", f"{time} AS time", "level", "template_id", "template", "params"]
    selected += ["coalesce(message, right(raw, tail)) AS message", "raw", *_selected(rows.fields)]
    order = "line"
    if len(logs) > 1:
        names = ", ".join(_literal(log.source.name) for log in logs)
        selected.append(f"[{names}][coalesce(file, 0) + 1] AS filename")
        order = "records.time, coalesce(file, 0), line"
    stored = _STORED | {field.key: "VARCHAR" for field in rows.fields.values()}
    connection.execute(
        f"CREATE TABLE {_quoted(table_name)} AS SELECT {', '.join(selected)} "
        f"FROM {_reading(rows.files, stored)} AS records "
        f"JOIN {_reading([templates], _STORED_TEMPLATE)} USING (template_id) "
        f"ORDER BY {order}"
    )
    notes = table.notes = [*notes_on(logs), *zone_note(logs)]
    is_untimed_text = all(log.source.format.is_plain and log.reader.layout.clock is None for log in logs)
    if is_untimed_text and not any(template.level for template in rows.ids):
        notes.append(
            Note(
                Code.METHOD,
                "No table, times or levels were found, so t has a row per line. To search prose, use query_file.",
            )
        )
    if rows.left_out:
        notes.append(
            Note(
                Code.LIMIT,
                f"Only the first {MOST_FIELDS} fields are columns. Left out: {listing(list(rows.left_out))}.",
            )
        )
    return table


def _reading(paths: list[Path], columns: dict[str, str]) -> str:
    types = ", ".join(f"{_literal(name)}: '{kind}'" for name, kind in columns.items())
    files = ", ".join(_literal(str(path)) for path in paths)
    return f"read_json([{files}], format = 'array', columns = {{{types}}})"


def _printable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _literal(text: str) -> str:
    return "'" + _printable(text).replace("'", "''") + "'"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
