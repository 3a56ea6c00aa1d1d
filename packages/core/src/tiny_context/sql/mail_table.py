"""Mail as a table: a row for each message of a mailbox, a folder or a glob."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb

from tiny_context.database import file_literal, literal
from tiny_context.inputs.selection import Selection
from tiny_context.model.envelope import Envelope
from tiny_context.model.errors import ToolError
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, printable
from tiny_context.sources.source import Source
from tiny_context.sql.casting import create_typed
from tiny_context.sql.finishing import DATA, finish
from tiny_context.sql.staging import stage_typed
from tiny_context.sql.table import Choice, Table

_COLUMNS = {
    **dict.fromkeys(["date", "from", "to", "subject", "attachments"], "VARCHAR"),
    "attachment_count": "INTEGER",
    **dict.fromkeys(["from_address", "cc", "bcc", "message_id", "in_reply_to"], "VARCHAR"),
}


def load_mail(connection: duckdb.DuckDBPyConnection, selection: Selection, folder: Path) -> Table:
    """Create the table `DATA`. Its dates are typed like those of any table, and its other text stays text."""
    spool = folder / "messages.json"

    def write(source: Source) -> int:
        """Returns how many of its messages have no date."""
        assert source.format.envelopes
        start, undated = file.tell(), 0
        try:
            for envelope in source.format.envelopes(source):
                file.write(json.dumps(_row(envelope, source)).encode() + b"\n")
                undated += not envelope.has_date
        except ToolError:
            file.truncate(file.seek(start))
            raise
        return undated

    with spool.open("wb") as file:
        undated = dict(selection.each(write))
    columns = dict(_COLUMNS)
    if any(source.format.parts for source in undated):
        columns["message"] = "INTEGER"
    if selection.is_batch:
        columns["filename"] = "VARCHAR"
    table = Table(raw_tokens=spool.stat().st_size // 4)
    if total := sum(undated.values()):
        text = f"date is NULL for {count(total, 'message')} with no readable date."
        table.column_notes.append(Note(Code.COLUMN, text, "date"))
    types = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in columns.items())
    query = f"FROM read_json({file_literal(spool)}, format = 'newline_delimited', columns = {{{types}}})"
    staged = stage_typed(connection, query, table, Choice(), has_filename=selection.is_batch)
    staged = replace(staged, already_typed=frozenset(range(1, len(columns))))
    retype = partial(create_typed, connection, DATA)
    return finish(connection, staged, retype(staged), retype, all_rows=True)


def _row(envelope: Envelope, source: Source) -> dict[str, object]:
    texts = {
        "date": envelope.date if envelope.has_date else "",
        "from": envelope.sender,
        "from_address": envelope.sender_address,
        "attachments": ", ".join(envelope.attachments),
        "filename": printable(source.name),
    } | {name: getattr(envelope, name) for name in ("to", "cc", "bcc", "subject", "message_id", "in_reply_to")}
    numbers = {"attachment_count": len(envelope.attachments), "message": envelope.number}
    return {name: text for name, text in texts.items() if text} | numbers
