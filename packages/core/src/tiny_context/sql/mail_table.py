"""Mail as a table: a row for each message of a mailbox, a folder or a glob."""

import json
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from tiny_context.database import file_literal, literal
from tiny_context.inputs.selection import Selection
from tiny_context.model.envelope import Envelope
from tiny_context.model.errors import ToolError
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.sql.finishing import DATA, columns_in, row_count
from tiny_context.sql.table import Table

_COLUMNS = {
    "date": "TIMESTAMP",
    **dict.fromkeys(["from", "to", "subject", "attachments"], "VARCHAR"),
    "attachment_count": "INTEGER",
    **dict.fromkeys(["from_address", "cc", "bcc", "message_id", "in_reply_to"], "VARCHAR"),
}


def load_mail(connection: duckdb.DuckDBPyConnection, selection: Selection, folder: Path) -> Table:
    """Create the table `DATA`."""
    spool, dates = folder / "messages.json", Counter[str]()

    def write(source: Source) -> int:
        assert source.format.envelopes
        start = file.tell()
        try:
            for envelope in source.format.envelopes(source):
                file.write(json.dumps(_row(envelope, source, dates)).encode() + b"\n")
        except ToolError:
            file.truncate(file.seek(start))
            raise
        return source.size

    with spool.open("wb") as file:
        sizes = dict(selection.each(write))
    columns = dict(_COLUMNS)
    if any(source.format.parts for source in sizes):
        columns["message"] = "INTEGER"
    if selection.is_batch:
        columns["filename"] = "VARCHAR"
    types = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in columns.items())
    rows = f"read_json({file_literal(spool)}, format = 'newline_delimited', columns = {{{types}}})"
    connection.execute(f"CREATE TABLE {DATA} AS FROM {rows}")
    return Table(
        columns=columns_in(connection),
        row_count=row_count(connection),
        raw_tokens=spool.stat().st_size // 4,
        utc_columns=["date"],
        column_notes=[Note(Code.COLUMN, f"{count(n, 'message')}: {what}", "date") for what, n in dates.items()],
    )


def _row(envelope: Envelope, source: Source, dates: Counter[str]) -> dict[str, object]:
    texts = {
        "date": _utc(envelope.date, dates),
        "from": envelope.sender,
        "from_address": envelope.sender_address,
        "attachments": ", ".join(envelope.attachments),
        "filename": source.name.encode(errors="replace").decode(),
    } | {name: getattr(envelope, name) for name in ("to", "cc", "bcc", "subject", "message_id", "in_reply_to")}
    numbers = {"attachment_count": len(envelope.attachments), "message": envelope.number}
    return {name: text for name, text in texts.items() if text} | numbers


def _utc(date: str, dates: Counter[str]) -> str:
    with suppress(ValueError, OverflowError):
        if (time := datetime.fromisoformat(date)).tzinfo:
            return str(time.astimezone(UTC).replace(tzinfo=None))
        dates["no time zone is given, so date is as written."] += 1
        return date
    dates["the date is missing or unreadable, so date is NULL."] += 1
    return ""
