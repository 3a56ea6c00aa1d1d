"""What query_table is asked, and what its engine finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import duckdb

from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError, disk_shortage
from tiny_context.model.limits import REPLY_TOKENS
from tiny_context.model.notes import Note
from tiny_context.reply.tokens import budget_cost
from tiny_context.sql import advice, export
from tiny_context.sql.catalog import Catalog, load_tables
from tiny_context.sql.profile import describe_columns
from tiny_context.sql.results import Result, fetch, time_limit
from tiny_context.sql.session import Session, open_session
from tiny_context.sql.settling import Unsettled, run_settled
from tiny_context.sql.statement import checked_query, without_ending
from tiny_context.sql.table import Choice, Table

_EVERY_ROW = "SELECT * FROM t"
SAMPLE_ROWS = 5


@dataclass(frozen=True, kw_only=True)
class Request:
    path: str
    choice: Choice
    sql: str
    tables: object
    max_rows: int
    out: str | None
    timeout_ms: int

    def again(self, sql: str, **changed: object) -> str:
        """This call with other SQL, worded for the front end."""
        tables = self.tables
        if isinstance(tables, Mapping):
            tables = {name: each if isinstance(each, Mapping) else str(each) for name, each in tables.items()}
        return hint(
            "query_table", path=self.path, sql=sql, **self.choice._asdict() | {"tables": tables or None} | changed
        )

    def refusal(self, question: Unsettled) -> ToolError:
        """With the call for each way to settle it."""
        calls = []
        for value in filter(None, question.values):
            changed = {question.argument: value}
            if isinstance(self.tables, Mapping) and (own := self.tables.get(question.table)):
                own = dict(own) if isinstance(own, Mapping) else {"path": str(own)}
                changed = {"tables": {**self.tables, question.table: own | changed}}
            calls.append(self.again(self.sql, out=self.out, **changed))
        return ToolError("\n".join([f"{question} The answer depends on it, so give {question.argument}:", *calls]))


class Answer(NamedTuple):
    request: Request
    sql: str
    """Empty if the table is described."""
    catalog: Catalog
    tables: dict[str, Table]
    result: Result
    """The query's rows, or the table's first."""
    advice: list[Note]
    written: export.Export | None
    columns: Sequence[str] = ()
    """A line about each column of a table that is described."""


def run(request: Request) -> Answer:
    if request.out is not None:
        export.format_of(request.out)
    sql = request.sql.encode("utf-8", "replace").decode().replace("\0", " ") or (_EVERY_ROW if request.out else "")
    with open_session("" if request.out else sql) as session:
        catalog = load_tables(session, request.path, request.choice, request.tables, sql)
        return _query(session, catalog, request, sql) if sql else _describe(session, catalog, request)


def _query(session: Session, catalog: Catalog, request: Request, sql: str) -> Answer:
    spooled = session.folder / "result.parquet"
    session.lock(spooled if request.out else None)
    connection = session.connection
    advised: list[Note] = []
    try:
        with time_limit(connection, request.timeout_ms):
            checked_query(connection, sql)
            if request.out:
                result = Result(run_settled(session, without_ending(sql), partial(export.spool, path=spooled)), [], 0)
            else:
                result = run_settled(session, without_ending(sql), partial(fetch, most=request.max_rows))
                advised = advice.totals_named(sql, session.tables)
                if not advised and _found_nothing(result):
                    advised = advice.nearest_values(connection, sql, session.tables)
    except Unsettled as question:
        raise request.refusal(question) from question
    except duckdb.Error as error:
        if disk_shortage(error):
            raise
        connection.execute("ROLLBACK")
        samples = {
            name: fetch(connection.sql(f"FROM {each.stored} LIMIT 20"), 20).rows
            for name, each in session.tables.items()
        }
        raise advice.explained(error, sql, session.tables, samples, catalog.sheets, catalog.noun) from error

    written = export.publish(spooled, result.columns, request.out, request.max_rows) if request.out else None
    result = written.result if written else result
    return Answer(request, sql, catalog, session.tables, result, advised, written)


def _describe(session: Session, catalog: Catalog, request: Request) -> Answer:
    connection, table = session.connection, session.tables["t"]
    result = fetch(connection.sql(f"FROM t LIMIT {SAMPLE_ROWS}"), min(request.max_rows, SAMPLE_ROWS))
    columns, room = [], float(REPLY_TOKENS)
    for line in describe_columns(connection, table):
        columns.append(line)
        # Each line costs a scan, so stop where no reply could show more.
        if (room := room - budget_cost(line)) < 0:
            break
    return Answer(request, "", catalog, session.tables, result, [], None, columns)


def _found_nothing(result: Result) -> bool:
    """No rows, or an aggregate over none."""
    return not result.total_rows or (len(result.rows) == result.total_rows == 1 and not any(result.rows[0]))
