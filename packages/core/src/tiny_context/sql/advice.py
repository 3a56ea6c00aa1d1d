"""What helps to get the next query right: the columns after an error, and the nearest values after an empty result."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

import duckdb

from tiny_context.database import identifier, literal
from tiny_context.model.errors import ToolError, nearest
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import clip, count, listing, one_line
from tiny_context.sql.results import shown
from tiny_context.sql.statement import tokens_of
from tiny_context.sql.table import Table

_COLUMNS_IN_ERROR = 60
_MOST_FILTERS = 3
_REGEX_SIGNS = re.compile(r"[\[\\^|]|\.[*+]")
_NOISE = re.compile(r"(?s)\n\s*(?:LINE \d|Candidate (?:bindings|functions)).*")
"""DuckDB's echo of the query, and its lists of candidates, which say less than the table's columns do."""
_MISSING_COLUMN = re.compile(r'(?:[Cc]olumn|named) "?([^\n]+?)"?(?: (?:was )?not found| does not exist|\n|$)')
_RESERVED = re.compile(
    "(?i)all|analy[sz]e|and|anti|any|array|as|asc|asof|a?symmetric|at|authorization|binary|both|by|case|cast|check"
    "|collate|collation|column|concurrently|constraint|create|cross|default|deferrable|desc|describe|distinct|do|else"
    "|end|except|false|fetch|for|foreign|freeze|from|full|glob|group|having|i?like|in|initially|inner|intersect|into|is"
    "|isnull|join|lambda|lateral|leading|left|limit|natural|not|notnull|null|offset|on|only|or|order|outer|overlaps"
    "|(?:un)?pivot(?:_longer|_wider)?|placing|positional|primary|qualify|references|returning|right|select|semi|show"
    "|similar|some|summarize|table|tablesample|then|to|trailing|true|union|unique|unpack|using|variadic|verbose|when"
    "|where|window|with"
)


def sql_name(name: str) -> str:
    """Quoted only if SQL needs it to be."""
    return name if re.fullmatch(r"[^\W\d]\w*", name) and not _RESERVED.fullmatch(name) else identifier(name)


def explained(
    error: duckdb.Error,
    sql: str,
    tables: Mapping[str, Table],
    samples: Mapping[str, list[tuple[object, ...]]],
    sheets: list[str],
    noun: str,
) -> ToolError:
    """The fault, then each table's columns with their types and a few values."""
    lines = [_fault(error, tables, sheets)]
    used = {token.text for token in tokens_of(sql)}
    for table in tables.values():
        lines += [f"Note: {note}" for note in table.notes_by_column if note.place.lower() in used][:6]
    for name, table in tables.items():
        lines.append(f"{sql_name(name)} has {count(table.row_count, 'row')}:")
        for at, column in enumerate(table.columns[:_COLUMNS_IN_ERROR]):
            values = dict.fromkeys(clip(shown(row[at]), 30) for row in samples[name] if row[at] is not None)
            lines.append(
                f"  {sql_name(column.name)} {clip(column.type, 200)}: {' | '.join(list(values)[:3]) or 'NULL'}"
            )
        if rest := [sql_name(column.name) for column in table.columns[_COLUMNS_IN_ERROR:]]:
            lines.append(f"  and {listing(rest, 100)}")
        others = [note for note in table.notes_by_column if note.place.lower() not in used]
        lines += [f"Note: {note}" for note in [*table.notes, *others[:6]]]
    if unused := [sql_name(sheet) for sheet in sheets if sheet not in tables] if len(sheets) > 1 else []:
        lines.append(f"{noun.capitalize()}: {listing(unused, 30)}")
    return ToolError("\n".join(lines))


def _fault(error: duckdb.Error, tables: Mapping[str, Table], sheets: list[str]) -> str:
    message = _NOISE.sub("", str(error))
    if isinstance(error, duckdb.PermissionException) or "extension" in message.partition("\n")[0]:
        return "SQL can't reach files, extensions or the network here. Name another file in tables."
    if missing := re.search(r'Table with name "?(.+?)"? does not exist', message):
        known = [*tables, *(sheet for sheet in sheets if sheet not in tables)]
        similar = "".join(f" Did you mean {sql_name(near)}?" for near in nearest(missing[1], known, 1))
        return f"There is no table {missing[1]}.{similar} The tables: {listing(list(map(sql_name, known)), 30)}."
    said, names = one_line(message, 600), [column.name for table in tables.values() for column in table.columns]
    if missing := _MISSING_COLUMN.search(message):
        near = nearest(missing[1], names, 2, 0.5) or [name for name in names if missing[1].lower() in name.lower()][:3]
        if near:
            said += f" Did you mean {' or '.join(map(sql_name, near))}?"
    if isinstance(error, duckdb.ParserException) and any(sql_name(name) != name for name in names):
        said += " Write names as they are listed below, with their double quotes."
    return said


def totals_named(sql: str, tables: Mapping[str, Table]) -> list[Note]:
    """The totals rows that a query seems to ask for, which it can't find because they were left out."""
    texts = {text for token in tokens_of(sql) if token.quote == "'" and (text := token.text.strip("% "))}
    rows = [
        f"{row.place}: " + ", ".join(f"{column} {clip(cell.strip(), 60)}" for column, cell in row.cells.items())
        for table in tables.values()
        for row in table.totals
        if any(text in cell.lower() for cell in row.cells.values() for text in texts)
    ]
    return [Note(Code.TOTALS, f"Left out as a totals row, {row}") for row in rows[:_MOST_FILTERS]]


def nearest_values(connection: duckdb.DuckDBPyConnection, sql: str, tables: Mapping[str, Table]) -> list[Note]:
    """For each text that the query compares with a column and that the column lacks, what it does hold."""
    notes: list[Note] = []
    with suppress(duckdb.InterruptException, duckdb.OutOfMemoryException):
        for table, column, wanted in list(dict.fromkeys(_filters(sql, tables)))[:_MOST_FILTERS]:
            value, bare = identifier(column), literal(wanted.strip("%*").lower()[:200])
            query = f"""
                SELECT value FROM (SELECT DISTINCT {value} AS value FROM {tables[table].stored}) WHERE value IS NOT NULL
                ORDER BY value LIKE {literal(wanted)} DESC, contains(lower(value), {bare}) DESC,
                    jaro_winkler_similarity(lower(trim(value[:200])), {bare}) DESC, value
                LIMIT 5
            """
            found = [row[0] for row in connection.execute(query).fetchall()]
            pattern = re.escape(wanted).replace("%", ".*")
            if found and not re.fullmatch(pattern, found[0], re.DOTALL):
                listed = ", ".join(literal(clip(each, 80)) for each in found)
                notes.append(
                    Note(
                        Code.NOT_FOUND,
                        f"{sql_name(column)} has no {literal(one_line(wanted, 80))}. Nearest: {listed}.",
                        column,
                    )
                )
    return notes


def _filters(sql: str, tables: Mapping[str, Table]) -> Iterator[tuple[str, str, str]]:
    """(table, text column, literal), for each literal with the column named last before it."""
    texts = [
        (name, column.name) for name, table in tables.items() for column in table.columns if column.type == "VARCHAR"
    ]
    columns = {column.name.lower() for table in tables.values() for column in table.columns}
    current, is_filter = "", False
    for token in tokens_of(sql):
        if token.quote == "'":
            if is_filter and token.written and not _REGEX_SIGNS.search(token.written):
                yield from ((name, column, token.written) for name, column in texts if column.lower() == current)
        elif token.text in columns:
            current = token.text
        elif not token.quote and token.text in ("where", "having", "on", "select", "order", "group"):
            is_filter = token.text in ("where", "having", "on")
