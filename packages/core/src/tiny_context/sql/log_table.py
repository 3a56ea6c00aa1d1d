"""A log as a table: a row per record, with the templates that summarize_log counts."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tiny_context.logs.containers import service_of
from tiny_context.logs.layouts import as_text
from tiny_context.logs.lines import Lines
from tiny_context.logs.matching import Matcher
from tiny_context.logs.records import LogFile, in_time_order, notes_on, zone_note
from tiny_context.logs.structured import Fields
from tiny_context.logs.templates import Miner, Template
from tiny_context.logs.times import DAY, FIRST_DAY, NO_TIME
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import listing
from tiny_context.sources.source import Source
from tiny_context.sources.writing import scratch_folder
from tiny_context.sql.table import Caveat, Table

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_FIELDS = 200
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
_TYPES = {
    "BIGINT": re.compile(r"-?(?:0|[1-9][0-9]{0,17})"),
    "DOUBLE": re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?"),
    "BOOLEAN": re.compile("true|false"),
}


class _Columns:
    """The fields met so far, each with the types that all its values fit."""

    def __init__(self) -> None:
        self._stored_as: dict[str, str] = {}
        self._types: dict[str, list[str]] = {}
        self.left_out: dict[str, None] = {}

    def store(self, fields: Fields, row: dict[str, Any]) -> None:
        for name, value in fields.items():
            if name not in self._stored_as:
                if len(self._stored_as) >= _MOST_FIELDS:
                    if len(self.left_out) < 1_000:
                        self.left_out[name] = None
                    continue
                self._stored_as[name], self._types[name] = f"f{len(self._stored_as)}", list(_TYPES)
            if value is not None:
                text = row[self._stored_as[name]] = str(value) if type(value) is int else as_text(value)
                if types := self._types[name]:
                    self._types[name] = [each for each in types if _TYPES[each].fullmatch(text)]

    @property
    def stored(self) -> dict[str, str]:
        return dict.fromkeys(self._stored_as.values(), "VARCHAR")

    def selected(self) -> Iterator[str]:
        taken = set(_RESERVED)
        for name, stored in self._stored_as.items():
            column = _printable(name).replace("\0", "") or "_"
            while column.lower() in taken:
                column += "_"
            taken.add(column.lower())
            types = self._types[name]
            yield f"{stored}::{types[0] if 0 < len(types) < len(_TYPES) else 'VARCHAR'} AS {_quoted(column)}"


def load_log(
    connection: "DuckDBPyConnection", table_name: str, sources: Sequence[Source], date_order: str | None
) -> Table:
    """Create the table, and return what is known of it besides its columns."""
    logs = in_time_order([LogFile(source, date_order) for source in sources])
    miner = Miner()
    matched = _templates_of_records(logs, miner)
    ids = miner.ids()
    columns = _Columns()
    table, time = Table(utc_columns=["time"]), "make_timestamp(time)"
    if any(log.is_undated and not log.is_among_dated for log in logs):
        table, time = Table(), f"{time}::TIME"
    elif orders := next((log.calendar.open_orders for log in logs if log.calendar.open_orders), None):
        # The date is put back as it was written, to be read each way.
        year = "%y" if "ymd" in orders else "%Y"
        spellings = {order: "/".join(f"%{part}" for part in order).replace("%y", year) + " %X.%f" for order in orders}
        time = f"strftime({time}, '{spellings[orders[0]]}')"
        meanings = {order: f"try_strptime(time, '{spellings[order]}')" for order in orders}
        table = Table(caveats=[Caveat("time", "The log's dates read in more than one way.", meanings, "date_order")])
    again = in_time_order([LogFile(log.source, date_order) for log in logs])
    with scratch_folder() as folder:
        records, templates = folder / "records.json", folder / "templates.json"
        _write(records, _rows(again, iter(matched), ids, columns))
        _write(templates, ({"template_id": n, "template": t.text, "level": t.level} for t, n in ids.items()))
        selected = ["line", f"{time} AS time", "level", "template_id", "template", "params"]
        selected += ["coalesce(message, right(raw, tail)) AS message", "raw", *columns.selected()]
        order = "line"
        if len(logs) > 1:
            names = ", ".join(_literal(log.source.name) for log in logs)
            selected.append(f"[{names}][coalesce(file, 0) + 1] AS filename")
            order = "records.time, coalesce(file, 0), line"
        connection.execute(
            f"CREATE TABLE {_quoted(table_name)} AS SELECT {', '.join(selected)} "
            f"FROM {_reading(records, _STORED | columns.stored)} AS records "
            f"JOIN {_reading(templates, _STORED_TEMPLATE)} USING (template_id) "
            f"ORDER BY {order}"
        )
    notes = table.notes = [*notes_on(logs), *zone_note(logs)]
    is_untimed_text = all(log.source.format.is_plain and log.layout.clock is None for log in logs)
    if is_untimed_text and not any(template.level for template in ids):
        notes.append(
            Note(
                Code.METHOD,
                "No table, times or levels were found, so t has a row per line. To search prose, use query_file.",
            )
        )
    if columns.left_out:
        notes.append(
            Note(
                Code.LIMIT,
                f"Only the first {_MOST_FIELDS} fields are columns. Left out: {listing(list(columns.left_out))}.",
            )
        )
    return table


def _templates_of_records(logs: list[LogFile], miner: Miner) -> list[Template]:
    """A pass of its own, since a record's template isn't final until every record has been seen."""
    matched: list[Template] = []
    for log in logs:
        matcher = Matcher(log.layout, miner)
        for batch in log.batches():
            matched += matcher.match(batch)[0]
    final = {template: template.current for template in set(matched)}
    return list(map(final.__getitem__, matched))


def _rows(
    logs: list[LogFile], matched: Iterator[Template], ids: dict[Template, int], columns: _Columns
) -> Iterator[dict[str, Any]]:
    with_secrets = {template for template in ids if "***" in template.text}
    for file, log in enumerate(logs):
        # Records are unwrapped and tidied, so what was written comes from a pass of its own.
        written, done = chain.from_iterable(lines for _, lines in Lines(log.source)), 0
        for batch in log.batches():
            last_lines = [*(number - 1 for number in batch.numbers[1:]), batch.last_line]
            for at, (line, template) in enumerate(zip(batch.lines, matched, strict=False)):
                entry, time = log.layout.parse(line), batch.exact_time(at)
                length, done = last_lines[at] - done, last_lines[at]
                raw = next(written, "") if length == 1 else log.as_written(islice(written, length))
                subject = entry.masked_subject(line) if template in with_secrets else entry.subject
                message = "\n".join([entry.message, *batch.traces[at]]) if at in batch.traces else entry.message
                row = {
                    "raw": raw,
                    "line": batch.numbers[at],
                    "time": None if time == NO_TIME else round(time * 1e6),
                    "template_id": ids[template],
                    "params": template.variables(subject),
                }
                # Each key that is left out saves time.
                if raw.endswith(message):
                    row["tail"] = len(message)
                else:
                    row["message"] = message
                if file:
                    row["file"] = file
                # The mark keeps these apart from a record's own fields of the same name.
                if batch.containers and (container := batch.containers[at]):
                    columns.store({"\0container": container, "\0service": service_of(container)}, row)
                if log.is_undated and time != NO_TIME:
                    columns.store({"\0day": int((time - FIRST_DAY) // DAY) + 1}, row)
                if fields := entry.fields or log.layout.header_fields(line):
                    columns.store(fields, row)
                yield row


def _write(path: Path, rows: Iterator[dict[str, Any]]) -> None:
    """As one JSON array. Encoding many rows at once is quicker than a line for each."""
    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.write("[")
        separator = ""
        while some := list(islice(rows, 200)):
            file.write(separator + json.dumps(some, ensure_ascii=False, check_circular=False)[1:-1])
            separator = ","
        file.write("]")


def _reading(path: Path, columns: dict[str, str]) -> str:
    types = ", ".join(f"{_literal(name)}: '{kind}'" for name, kind in columns.items())
    return f"read_json({_literal(str(path))}, format = 'array', columns = {{{types}}})"


def _printable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _literal(text: str) -> str:
    return "'" + _printable(text).replace("'", "''") + "'"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
