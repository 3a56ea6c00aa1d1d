"""Deciding whether a query is given a table's totals: when it names one, or reads a statement's lines."""

import re
from contextlib import suppress

import duckdb

from tiny_context.database import identifier, literal
from tiny_context.inputs.selection import Selection
from tiny_context.sql.row_uses import RowUses, TextTest
from tiny_context.sql.session import NamedTotals, Session
from tiny_context.sql.table import ROW, Choice, Table, is_among, with_row_numbers
from tiny_context.tables.total_labels import TOTAL

_MOST_TESTS = 200


def add_for_query(session: Session, sql: str, name: str, selection: Selection, choice: Choice) -> None:
    """Add a table, with its totals if the query wants them. With no `sql`, the table is to be described."""
    table = session.add_table(name, selection, choice)
    if not table.stored_totals:
        return
    uses = RowUses(session.connection, sql)
    is_listed = table.is_typeset and bool(sql) and uses.only_lists and not uses.tests
    if is_listed or (table.is_statement and not uses.adds_up):
        session.add_table(name, selection, choice._replace(all_rows=True))
    elif named := _named_total(session.connection, table, uses):
        session.add_table(name, selection, choice._replace(all_rows=True))
        label, at = named
        if uses.gathers:
            is_total, column = f"{ROW} IN (SELECT n FROM {table.stored_totals})", identifier(table.columns[at].name)
            lines = [test.on(column) for test in uses.tests if table.is_statement and at in _columns(table, test)]
            session.named_totals[name] = NamedTotals(label, is_total, " OR ".join([is_total, *lines]))


def _named_total(connection: duckdb.DuckDBPyConnection, table: Table, uses: RowUses) -> tuple[str, int] | None:
    """The label of a total that the query asks for, and the position of its column.

    `region = 'North'` also fits North's subtotal, but asks for the rows under it.
    """
    width = len(connection.sql(f"FROM {table.stored_totals}").columns) - 1
    numbered = with_row_numbers(table.stored, (column.name for column in table.columns))
    ordinary = f"FROM {numbered} WHERE NOT {is_among(table.possible_totals, ROW)}"
    for test in uses.tests[:_MOST_TESTS]:
        for at in (at for at in _columns(table, test) if at < width):
            column, fitting = (
                identifier(table.columns[at].name),
                f"FROM {table.stored_totals} WHERE {test.on(f'c{at}')}",
            )
            # A faulty pattern is reported when the query runs.
            with suppress(duckdb.InvalidInputException, duckdb.SyntaxException):
                if not (found := connection.execute(f"SELECT trim(c{at}) {fitting} LIMIT 1").fetchall()):
                    continue
                label: str = found[0][0]
                if TOTAL.search(re.sub(r"[\W_]+", " ", test.text)):
                    return label, at
                # A listing gets a total by any label that is its own. Other queries must fit no ordinary row.
                shared = f"trim({column}::VARCHAR) = {literal(label)}" if uses.only_lists else test.on(column)
                if not connection.execute(f"SELECT 1 {ordinary} AND {shared} LIMIT 1").fetchall():
                    return label, at
    return None


def _columns(table: Table, test: TextTest) -> list[int]:
    """The positions of the columns that a test may be on. Under an alias, that is any of text."""
    named = [at for at, each in enumerate(table.columns) if test.column in (each.name.lower(), f"#{at + 1}")]
    return named or [at for at, each in enumerate(table.columns) if each.type == "VARCHAR" and test.is_aliased]
