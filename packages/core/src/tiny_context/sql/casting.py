"""Typing a table of text: guess from a sample, check every value while casting, and judge again on a miss."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import duckdb

from tiny_context.database import identifier, literal
from tiny_context.sql.staging import TextTable
from tiny_context.tables.column_types import ColumnType, column_type
from tiny_context.tables.evidence import MAY_READ_TWO_WAYS
from tiny_context.tables.readings import VALUE, Reading, Style

_MISFIT = "a value does not fit its column"
_MOST_MISFITS = 200
_MOST_ROUNDS = 6
_SLOW_TO_PACK = "fsst,rle,zstd"
_FLAT_TYPE = re.compile(r"VARCHAR|BOOLEAN|[A-Z]*INT|INTEGER|DOUBLE|DECIMAL[0-9(,)]+|DATE|TIME[A-Z_ ]*|INTERVAL")
"""The text inside any other type can't be kept from being packed."""


def create_typed(connection: duckdb.DuckDBPyConnection, target: str, text: TextTable) -> list[ColumnType]:
    """Create the table, in place of any of that name."""
    types = _judged(text, text.samples)
    needs_counts = not text.is_sampled_whole and any(each.no_values or each.strays for each in types)
    if needs_counts or not _try_create(connection, target, text, types):
        types = _surveyed(connection, text, types)
        create(connection, target, text, typed_values(types))
    return types


def types_of(connection: duckdb.DuckDBPyConnection, text: TextTable) -> list[ColumnType]:
    return _surveyed(connection, text, _judged(text, text.samples))


def typed_values(types: list[ColumnType]) -> list[str]:
    return [f"c{at}" if each.is_text else each.cast_of(f"c{at}") for at, each in enumerate(types)]


def styles_of(text: TextTable) -> list[Style]:
    """With what the columns say about each other."""
    return _with_proofs(text.styles, _judged(text, text.samples))


def _with_proofs(styles: list[Style], types: Sequence[ColumnType]) -> list[Style]:
    proofs = {each.reading.proves for each in types} - {""}
    return [style._replace(evidence=style.evidence | proofs) for style in styles]


def _judged(text: TextTable, seen: Sequence[Mapping[str, int]]) -> list[ColumnType]:
    """Each column by itself, and then those that prove nothing in the light of those that do."""
    types = [column_type(*each) for each in zip(text.names, seen, text.styles, strict=True)]
    for at, style in enumerate(_with_proofs(text.styles, types)):
        is_clear = types[at].reading.proves or types[at].is_final or not MAY_READ_TWO_WAYS.search(" ".join(seen[at]))
        if style != text.styles[at] and not is_clear:
            types[at] = column_type(text.names[at], seen[at], style)
    return [ColumnType() if at in text.already_typed else each for at, each in enumerate(types)]


def create(
    connection: duckdb.DuckDBPyConnection, target: str, text: TextTable, values: list[str], shared: Sequence[str] = ()
) -> None:
    """`shared` are further columns for `values` to use, each worked out once."""
    rows = f"(SELECT *, {', '.join(shared)} FROM ({text.query}))" if shared else f"({text.query})"
    selected = ", ".join(f"{value} AS {identifier(name)}" for value, name in zip(values, text.names, strict=True))
    query = f"SELECT {selected} FROM {rows}"
    # The optimizer has nothing to gain here, and its time grows with the square of the number of columns.
    connection.execute(f"DROP TABLE IF EXISTS {target}; PRAGMA disable_optimizer")
    try:
        repeating = _repeating_text(text, values)
        kinds = {row[0]: row[1] for row in connection.execute(f"DESCRIBE {query}").fetchall()} if repeating else {}
        if repeating and all(map(_FLAT_TYPE.fullmatch, kinds.values())):
            unpacked = {name for name, kind in kinds.items() if kind == "VARCHAR"} - repeating
            columns = [
                f"{identifier(name)} {kind}{' USING COMPRESSION uncompressed' if name in unpacked else ''}"
                for name, kind in kinds.items()
            ]
            connection.execute(f"SET disabled_compression_methods = '{_SLOW_TO_PACK}'")
            connection.execute(f"CREATE TABLE {target} ({', '.join(columns)}); INSERT INTO {target} {query}")
        else:
            connection.execute(f"CREATE TABLE {target} AS {query}")
    finally:
        connection.execute("PRAGMA enable_optimizer")


def _repeating_text(text: TextTable, values: list[str]) -> set[str]:
    """The columns worth a dictionary, which is quick to make of few values, and quick to group by."""
    columns = zip(text.names, values, text.samples, strict=False) if not text.is_sampled_whole else ()
    return {name for name, value, seen in columns if value.isalnum() and 0 < len(seen) <= seen.total() / 5}


def _try_create(connection: duckdb.DuckDBPyConnection, target: str, text: TextTable, types: list[ColumnType]) -> bool:
    """False if some value doesn't fit."""
    shared: list[str] = []

    def checked(column: str, each: ColumnType) -> str:
        if each.is_final or (each.is_text and text.is_sampled_whole and not each.reading.meanings):
            return column
        is_known = "".join(f" AND {column} <> {literal(marker)}" for marker in [*each.no_values, *each.strays])
        misfit = f"CASE WHEN {column} IS NOT NULL{is_known} THEN error('{_MISFIT}') END"
        if each.is_text:
            return f"CASE WHEN {each.cast_of(column)} IS NOT NULL THEN {column} ELSE coalesce({misfit}, {column}) END"
        value, plain = f"coalesce({each.cast_of(column)}, {misfit})", each.reading.plain
        if plain and text.is_sampled_whole and not (each.no_values or each.is_padded or each.is_full_width):
            # Each value has been matched already, and a pattern for each of many columns is slow to compile.
            return f"CAST({column} AS {each.reading.type})"
        if plain and plain.is_usual and not text.is_sampled_whole:
            # Printing a number takes half as long as matching it.
            shared.append(f"TRY_CAST({column} AS {plain.type}) AS {column}_cast")
            prints_back = f"strlen({column}) <= 18 AND {column}_cast::VARCHAR = {column}"
            return f"CASE WHEN {prints_back} THEN {column}_cast::{each.reading.type} ELSE {value} END"
        return value

    try:
        create(connection, target, text, [checked(f"c{at}", each) for at, each in enumerate(types)], shared)
    except duckdb.InvalidInputException as error:
        if _MISFIT not in str(error):
            raise
        return False
    return True


def _surveyed(connection: duckdb.DuckDBPyConnection, text: TextTable, types: list[ColumnType]) -> list[ColumnType]:
    """Add each column's misfits to its sample until no column's type changes."""
    seen = [dict(sample) for sample in text.samples]
    misfits: dict[int, dict[str, int]] = {}
    unsettled = [at for at, each in enumerate(types) if not each.is_final]
    for _ in range(_MOST_ROUNDS):
        found = _misfits(connection, text, {at: types[at] for at in unsettled})
        misfits |= {at: found.get(at, {}) for at in unsettled}
        if not found:
            unsettled = []
            break
        for at, values in found.items():
            seen[at].update(values)
        before, types = types, _judged(text, seen)
        unsettled = [
            at for at, each in enumerate(types) if not each.is_final and each.cast_of("c") != before[at].cast_of("c")
        ]
    for at, each in enumerate(types):
        if at in unsettled:
            types[at] = ColumnType(Reading(caveat=f"{VALUE} is text, since its values are not all written one way."))
        elif not (each.is_final or each.is_empty) and (wrong := misfits.get(at, {}).keys() - each.no_values.keys()):
            # Some may be spelt like the rest, yet can't be cast: 30 February.
            types[at] = replace(each, strays={**each.strays, **{value: misfits[at][value] for value in wrong}})
    return types


def _misfits(
    connection: duckdb.DuckDBPyConnection, text: TextTable, types: dict[int, ColumnType]
) -> dict[int, dict[str, int]]:
    """For each column that has any, the commonest values that its type doesn't fit, with their exact counts."""
    if not types:
        return {}
    checks = (f"CASE WHEN {each.cast_of(f'c{at}')} IS NULL THEN c{at} END AS m{at}" for at, each in types.items())
    query = f"""
        SELECT name, max_by((value, times), (times, hash(value)), {_MOST_MISFITS})
        FROM (
            SELECT name, value, count(*) AS times
            FROM (SELECT {", ".join(checks)} FROM ({text.query})) UNPIVOT (value FOR name IN (COLUMNS(*)))
            GROUP BY ALL
        )
        GROUP BY name
    """
    return {int(name[1:]): dict(found) for name, found in connection.execute(query).fetchall()}
