"""Running a query so that its answer depends on no guess.

A column that reads two ways is stored as written. If the query computes with it, the query is run under each reading,
and answered only if they agree. Text that would sort wrongly is never sorted.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import TypeVar

import duckdb

from tiny_context.database import identifier, literal
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import CORES
from tiny_context.sql.ordering import is_one_pass, may_join, may_use_every_core, with_ties_broken
from tiny_context.sql.row_uses import RowUses
from tiny_context.sql.session import DURATION_SUM, Session
from tiny_context.sql.table import NUMBER_TYPES, ROW, Caveat, Table, is_among
from tiny_context.sql.uses import Use, Uses
from tiny_context.tables.readings import INSTANT, LOCAL, ONLY

T = TypeVar("T")
_Reading = dict[tuple[str, str], object]
"""By table and argument, the value that it is taken to have."""

_MOST_READINGS = 16
_ALL_ROWS = "all_rows"


class Unsettled(ToolError):
    """The answer depends on something that the file leaves open."""

    def __init__(self, reason: str, table: str, argument: str, values: tuple[object, ...]) -> None:
        super().__init__(reason)
        self.table, self.argument, self.values = table, argument, values


@dataclass
class _Plan:
    """Which of the columns that are stored as written a query is given as values."""

    sql: str
    valued: list[tuple[str, Caveat]]
    """With the name of each one's table."""
    local: set[str] = field(default_factory=set)
    """The columns with offsets that are given as local times."""
    both: set[str] = field(default_factory=set)
    """Those that are given as instants, with their local times in a further column."""


def run_settled(session: Session, sql: str, run: Callable[[duckdb.DuckDBPyRelation], T]) -> T:
    """`run` executes the query's relation. The session must be locked."""
    if not session.named_totals and not any(map(_needs_care, session.tables.values())):
        return _run_in_order(session, sql, run)
    uses = Uses(session.connection, sql)
    errors: list[duckdb.Error] = []
    for plan in _plans(session, sql, uses):
        if errors and _sorted_as_text(session, uses, plan):
            continue
        if caveat := _sorted_as_text(session, uses, plan):
            raise ToolError(
                f"{caveat.reason}\nTo sort it as text all the same, write {identifier(caveat.column)}::VARCHAR."
            )
        try:
            return _run_in_order(session, _agreed_sql(session, uses, plan), run)
        except (duckdb.BinderException, duckdb.ConversionException) as error:
            errors.append(error)
    raise errors[0]


def _run_in_order(session: Session, sql: str, run: Callable[[duckdb.DuckDBPyRelation], T]) -> T:
    if not session.has_large_table:
        return run(session.connection.sql(sql))
    ordered = with_ties_broken(session.connection, sql)
    if CORES.value >= 2 and may_use_every_core(session.connection, ordered or sql, is_ordered=bool(ordered)):
        session.use_threads(int(CORES.value))
        # One thread needs less memory, and its error names the first value at fault.
        with suppress(duckdb.DataError, duckdb.InvalidInputException, duckdb.OutOfMemoryException):
            return run(session.connection.sql(ordered or sql))
    session.use_threads(1)
    if not (is_one_pass(session.connection, sql) or may_join(session.connection, sql)):
        session.scan_evenly()
    return run(session.connection.sql(ordered or sql))


def _needs_care(table: Table) -> bool:
    has_times = any(column.type in ("INTERVAL", "TIME") for column in table.columns)
    return bool(table.caveats or table.possible_totals or table.utc_columns or has_times)


def _caveats(session: Session) -> list[tuple[str, Caveat]]:
    return [(name, caveat) for name, table in session.tables.items() for caveat in table.caveats]


def _plans(session: Session, sql: str, uses: Uses) -> Iterator[_Plan]:
    """The likeliest first. A query that fails on values may have been written for the text, and the other way round."""
    used = [each for each in _caveats(session) if each[1].meanings and uses.sorts_of(each[1].column) - {Use.AS_TEXT}]
    likely = [each for each in used if ONLY not in each[1].meanings or uses.is_ordered(each[1].column)]
    durations = {
        column.name.lower()
        for table in session.tables.values()
        for column in table.columns
        if column.type in ("INTERVAL", "TIME")
    }
    durations.update(each.column.lower() for _, each in used if each.meanings.get(ONLY, "").count(" AS INTERVAL"))
    durations.update(each.column.lower() for _, each in used if "::TIME " in each.meanings.get(ONLY, ""))
    # DuckDB has no sum of durations.
    edits = {at: (at + len("sum"), DURATION_SUM) for at, columns in uses.sums if columns & durations}
    local, both = set(), set()
    for _, caveat in used:
        sorts = uses.sorts_of(caveat.column) - {Use.AS_TEXT}
        if LOCAL in caveat.meanings and sorts == {Use.CALENDAR}:
            local.add(caveat.column)
        elif LOCAL in caveat.meanings and Use.CALENDAR in sorts:
            both.add(caveat.column)
            mentions = (each for each in uses.of(caveat.column) if each.use is Use.CALENDAR and each.start >= 0)
            edits |= {each.start: (each.end, _local_name(caveat.column)) for each in mentions}
    yield _Plan(_edited(sql, edits), likely, local, both)
    if used != likely:
        yield _Plan(_edited(sql, edits), used, local, both)
    if likely:
        yield _Plan(sql, [])


def _local_name(column: str) -> str:
    return identifier(f"{column} (local)")


def _edited(sql: str, edits: dict[int, tuple[int, str]]) -> str:
    encoded = sql.encode()
    for start, (end, text) in sorted(edits.items(), reverse=True):
        encoded = encoded[:start] + text.encode() + encoded[end:]
    return encoded.decode()


def _sorted_as_text(session: Session, uses: Uses, plan: _Plan) -> Caveat | None:
    left = (each[1] for each in _caveats(session) if each not in plan.valued)
    return next((caveat for caveat in left if uses.is_ordered(caveat.column)), None)


def _check_named_totals(session: Session, uses: Uses, plan: _Plan, reading: _Reading) -> None:
    """A query that names a total is given it, but may not gather it with ordinary rows."""

    def answer(kept: dict[str, str]) -> tuple[object, ...]:
        return _digest(session.connection, _prepared(session, uses, plan, reading, kept), uses.has_order)

    for name, (label, is_total, is_allowed) in session.named_totals.items():
        whole = answer({})
        if whole != answer({name: is_allowed}) and whole != answer({name: f"NOT {is_total}"}):
            reason = f"{literal(label)} is a totals row, and this query would count it together with ordinary rows."
            raise Unsettled(reason, name, _ALL_ROWS, (True,))


def _agreed_sql(session: Session, uses: Uses, plan: _Plan) -> str:
    """Set up the views for one reading, and return SQL whose answer is the same under every other."""
    session.use_threads(1)
    questions: dict[tuple[str, str], Unsettled] = {}
    for name, caveat in plan.valued:
        if caveat.argument:
            question = Unsettled(caveat.reason, name, caveat.argument, tuple(caveat.meanings))
            questions.setdefault((name, caveat.argument), question)
    for name, table in session.tables.items():
        if table.possible_totals and not RowUses(session.connection, plan.sql).only_lists:
            reason = f"{table.doubt} may be a total of other rows, or a row like them. Leave out any total with WHERE."
            questions[name, _ALL_ROWS] = Unsettled(
                reason if table.parts else reason[0].upper() + reason[1:], name, _ALL_ROWS, (True, False)
            )
    readings = [dict(zip(questions, each, strict=True)) for each in product(*(q.values for q in questions.values()))]
    if len(readings) > _MOST_READINGS:
        raise next(iter(questions.values()))
    _check_named_totals(session, uses, plan, readings[0])
    answers = set()
    # Those that differ from the first in one choice come first, so that a refusal names the choice that matters.
    for reading in sorted(readings, key=lambda each: len(each.items() - readings[0].items())):
        sql = _prepared(session, uses, plan, reading, {})
        if len(readings) > 1:
            answers.add(_digest(session.connection, sql, uses.has_order))
        if len(answers) > 1:
            raise questions[next(key for key in reading if reading[key] != readings[0][key])]
    return sql


def _prepared(session: Session, uses: Uses, plan: _Plan, reading: _Reading, kept: dict[str, str]) -> str:
    """Set up the views, and return the query, made to show as written the values that it only passes through."""
    shown: list[tuple[Table, Caveat, str]] = []
    for name, table in session.tables.items():
        zoned = [column for column in table.utc_columns if Use.ZONE in uses.sorts_of(column)]
        values = {column: f"CAST({identifier(column)} AS TIMESTAMPTZ)" for column in zoned}
        more = []
        for caveat in (caveat for own, caveat in plan.valued if own == name):
            usual = ONLY if ONLY in caveat.meanings else LOCAL if caveat.column in plan.local else INSTANT
            values[caveat.column] = caveat.meanings[str(reading.get((name, caveat.argument), usual))]
            shown.append((table, caveat, values[caveat.column]))
            if caveat.column in plan.both:
                more.append(f"{caveat.meanings[LOCAL]} AS {_local_name(caveat.column)}")
        rows = "true" if reading.get((name, _ALL_ROWS), True) else f"NOT {is_among(table.possible_totals, ROW)}"
        session.define_view(name, values, more, kept.get(name, rows))
    sql = (session.has_large_table and with_ties_broken(session.connection, plan.sql)) or plan.sql
    return _as_written(session.connection, sql, uses, shown) if shown else sql


def _as_written(
    connection: duckdb.DuckDBPyConnection, sql: str, uses: Uses, shown: list[tuple[Table, Caveat, str]]
) -> str:
    relation, selected, joins = connection.sql(sql), [], []
    for at, output in enumerate(relation.columns):
        cell = f"c{at}"
        for table, caveat, value in shown:
            is_own = uses.passes_through(caveat.column, output, or_extreme=not caveat.argument)
            if is_own and connection.sql(f"SELECT {value} FROM {table.stored}").types[0] == relation.types[at]:
                column, cell = identifier(caveat.column), f"coalesce(w{at}.written, c{at}::VARCHAR)"
                written = f"CASE WHEN min({column}) = max({column}) THEN min({column}) END AS written"
                joins.append(
                    f"LEFT JOIN (SELECT {value} AS meant, {written} FROM {table.stored} GROUP BY 1) w{at} "
                    f"ON c{at} = w{at}.meant"
                )
                break
        selected.append(f"{cell} AS {identifier(output)}")
    if not joins:
        return sql
    return f"SELECT {', '.join(selected)} FROM {_numbered(sql, len(selected))} {' '.join(joins)} ORDER BY n"


def _numbered(sql: str, width: int) -> str:
    names = ", ".join(f"c{at}" for at in range(width))
    return f"(SELECT *, row_number() OVER () AS n FROM ({sql}\n) AS answer({names}))"


def _digest(connection: duckdb.DuckDBPyConnection, sql: str, is_ordered: bool) -> tuple[object, ...]:
    """The same for two results with the same columns and rows, where 5 and 5.000 are the same."""
    relation = connection.sql(sql)
    cells = [
        f"c{at}::DOUBLE" if str(kind).startswith(NUMBER_TYPES) and not str(kind).endswith("]") else f"c{at}::VARCHAR"
        for at, kind in enumerate(relation.types)
    ]
    hashed = ", ".join([*cells, "n"] if is_ordered else cells)
    query = f"SELECT count(*), sum(hash(to_json(row({hashed})))) FROM {_numbered(sql, len(cells))}"
    return *relation.columns, *connection.execute(query).fetchall()[0]
