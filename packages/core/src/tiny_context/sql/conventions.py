"""Stacked files that write a column in different ways, such as `1.234,50` in one and `1,234.50` in the next.

Files with one delimiter are taken to come from one place, so each settles what another leaves open. Files with
different delimiters, or whose values contradict each other, settle nothing for each other.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import duckdb

from tiny_context.database import literal
from tiny_context.reply.phrases import listing
from tiny_context.sql.casting import create, styles_of, typed_values, types_of
from tiny_context.sql.staging import TextTable
from tiny_context.tables.column_types import ColumnType
from tiny_context.tables.numbers import currencies_in
from tiny_context.tables.readings import VALUE, Reading, Style

_MOST_SAMPLED = 2_000


class _Part(NamedTuple):
    """One file's share of a column."""

    file: str
    sample: Counter[str]
    style: Style


def retype_by_file(
    connection: duckdb.DuckDBPyConnection,
    target: str,
    stacked: TextTable,
    types: list[ColumnType],
    files: dict[str, TextTable],
) -> list[ColumnType]:
    """Make `target` again if any column must be read file by file. Its first typed column names the file."""
    columns: dict[str, list[_Part]] = defaultdict(list)
    for file, text in files.items():
        for name, sample, style in zip(text.names, text.samples, styles_of(text), strict=True):
            columns[name.lower()].append(_Part(file, sample, style))
    retyped = list(types)
    for at, (name, together) in enumerate(zip(stacked.names, types, strict=True)):
        parts = columns[name.lower()]
        is_mixed = not together.is_final and not together.strays and len({part.style.delimiter for part in parts}) > 1
        if len(parts) < 2 or not (is_mixed or _is_contradictory(together)):
            continue
        if len(currencies_in([value for part in parts for value in part.sample])) < 2:
            retyped[at] = _by_file(stacked, _readings(connection, stacked, at, parts)) or together
    if retyped != types:
        create(connection, target, stacked, typed_values(retyped))
    return retyped


def _is_contradictory(column: ColumnType) -> bool:
    return column.is_final and bool(column.reading.caveat)


def _among(stacked: TextTable, files: list[str]) -> str:
    return f"c{min(stacked.already_typed)} IN ({', '.join(map(literal, files))})"


def _readings(
    connection: duckdb.DuckDBPyConnection, stacked: TextTable, at: int, parts: list[_Part]
) -> list[tuple[list[str], ColumnType]]:
    """The files in groups, each with the column's type in it. Those with no value in the column are left out."""

    def read(group: list[_Part]) -> tuple[list[str], ColumnType]:
        names, sample = [part.file for part in group], Counter[str]()
        for part in group:
            sample.update(part.sample if len(sample) < _MOST_SAMPLED else ())
        query = f"SELECT c{at} AS c0 FROM ({stacked.query}) WHERE {_among(stacked, names)}"
        style = merged_style([part.style for part in group])
        text = TextTable(query, [stacked.names[at]], [sample], False, [style], stacked.table)
        return names, types_of(connection, text)[0]

    groups = defaultdict(list)
    for part in parts:
        groups[part.style.delimiter].append(part)
    found = []
    for group in groups.values():
        whole = read(group)
        found += [read([part]) for part in group] if _is_contradictory(whole[1]) and len(group) > 1 else [whole]
    return [(names, each) for names, each in found if not each.is_empty]


def merged_style(styles: list[Style]) -> Style:
    """For one column of several files."""
    delimiters = {style.delimiter for style in styles}
    evidence = frozenset[str]().union(*(style.evidence for style in styles))
    stored_as_numbers = any(style.stored_as_numbers for style in styles)
    return Style(min(delimiters) if len(delimiters) == 1 else "", stored_as_numbers, evidence, styles[0].given)


def _by_file(stacked: TextTable, readings: list[tuple[list[str], ColumnType]]) -> ColumnType | None:
    """The column as each file's own reading of it. None to leave it as it is."""
    if len(readings) < 2 or any(each.is_final or each.strays for _, each in readings):
        return None
    if unsettled := [(files, each) for files, each in readings if each.reading.argument]:
        files, each = unsettled[0]
        advice = f"The other files don't settle it, so give {each.reading.argument}."
        return ColumnType(Reading(caveat=f"In {listing(files, 3)}, {each.reading.caveat} {advice}"))
    sorts = {each.reading.type.startswith(("DATE", "TIMESTAMP")) for _, each in readings}
    if len(sorts) > 1 or any(each.is_text for _, each in readings):
        return None
    cases = " ".join(f"WHEN {_among(stacked, files)} THEN {each.cast_of(VALUE)}" for files, each in readings)
    first = readings[0][1].reading
    no_values = sum((Counter(each.no_values) for _, each in readings), Counter[str]())
    return ColumnType(Reading(first.type, f"CASE {cases} END", first.note), no_values=no_values)
