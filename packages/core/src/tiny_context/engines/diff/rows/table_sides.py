"""One side of a table diff: each cell both as it was written and as it was typed, and the text around the table."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from tiny_context.database import identifier
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.sources.source import Source
from tiny_context.sql.casting import create_typed
from tiny_context.sql.session import Session, table_names
from tiny_context.sql.staging import CsvRows, TextTable, stage_csv, stage_grid
from tiny_context.sql.stored_tables import stage_stored, table_named
from tiny_context.sql.table import NUMBER_TYPES, Choice, Table
from tiny_context.tables.body import Body
from tiny_context.tables.delimited import sniff_dialect
from tiny_context.tables.readings import ONLY
from tiny_context.tables.rows import line_of
from tiny_context.tables.sheets import Found, tables_in, tables_in_grid
from tiny_context.views.tables import read_grid

_PLAIN_DECIMAL = r"^(-?(?:0|[1-9][0-9]*))(?:\.0*|(\.[0-9]*[1-9])0*)$"
_DIGITS_IN_A_DOUBLE = 15
_MOST_FURTHER_TABLES = 20


class FurtherTable(NamedTuple):
    """One that follows a sheet's first."""

    choice: Choice
    lines: range
    """Its header and rows, as indexes into the side's `surroundings`."""


@dataclass(kw_only=True)
class TableSide:
    """With no columns, it stands for a sheet that is empty or absent."""

    relation: str = "(SELECT 0 AS n WHERE false)"
    """SQL for the rows: their index `n`, then `t0`, `v0`, `t1`… for each cell's text and value."""
    types: dict[str, str] = field(default_factory=dict)
    codes: set[str] = field(default_factory=set)
    """The columns whose numbers are compared as they are written."""
    key: list[str] = field(default_factory=list)
    """The primary key, in a database."""
    table: Table = field(default_factory=Table)
    unit: Unit = Unit.ROWS
    sheet: str | None = None
    surroundings: list[tuple[int, str]] = field(default_factory=list)
    """Titles, footnotes and further tables, each row with its number."""
    further: dict[tuple[str, ...], list[FurtherTable]] = field(default_factory=dict)
    """By their column names."""

    def __post_init__(self) -> None:
        self._positions = {name: position for position, name in enumerate(self.types)}

    @property
    def has_no_header(self) -> bool:
        return any(note.code is Code.NO_HEADER for note in self.table.notes)

    def take_spellings(self, other: "TableSide") -> list[str]:
        """Rename the columns that differ from the other side's only in case, and say which they were."""
        spellings = {name.casefold(): name for name in other.types if name not in self.types}
        renamed = {name: spellings.pop(name.casefold()) for name in self.types if name.casefold() in spellings}
        self.types = {renamed.get(name, name): kind for name, kind in self.types.items()}
        self.__post_init__()
        return [f"{before} → {after}" for before, after in renamed.items()]

    def text(self, column: str) -> str:
        return f"t{self._positions[column]}"

    def is_numeric(self, column: str) -> bool:
        return self.types[column].startswith(NUMBER_TYPES)

    def value(self, column: str, other: "TableSide") -> str:
        """SQL for a cell in a standard spelling, the same whatever type each side gave the column."""
        text, kind = self.text(column), self.types[column]
        typed = f"CAST(v{self._positions[column]} AS VARCHAR)"
        if kind in ("DOUBLE", "FLOAT"):
            typed = (
                f"CASE WHEN length(regexp_replace({text}, '[^0-9]', '', 'g')) <= {_DIGITS_IN_A_DOUBLE} THEN {typed} END"
            )
        elif kind.startswith("TIMESTAMP"):
            typed = f"regexp_replace({typed}, ' 00:00:00$', '')"
        value = text if kind == "VARCHAR" else f"coalesce({typed}, {text})"
        if column in self.codes | other.codes:
            return text
        is_plain = kind.endswith(("INT", "INTEGER")) or not (self.is_numeric(column) or other.is_numeric(column))
        return value if is_plain else rf"regexp_replace({value}, '{_PLAIN_DECIMAL}', '\1\2')"

    def locate(self, index: int) -> Locator | None:
        number = self.table.source_number(index)
        return None if number is None else self.locate_row(number)

    def locate_row(self, number: int) -> Locator:
        return Locator.of(self.unit, number, sheet=self.sheet)

    @property
    def notes(self) -> list[Note]:
        """Those on how the table was read. What it left out is compared too, so that needs no note."""
        return [note for note in self.table.notes if note.code in (Code.NO_HEADER, Code.UNEVEN_ROWS)]


def load_side(session: Session, name: str, source: Source, choice: Choice) -> TableSide:
    sheet, header_rows = choice.sheet, choice.header_rows
    if source.format.database:
        return _stored_side(session, name, source, choice)
    if not (source.format.named_tables or source.format.is_delimited or source.format.is_plain):
        return _typed_by_source(session, name, source)
    find_tables: Callable[[], Iterator[Found]]
    if sheet is None:
        find_tables = partial(_tables_in_csv, source, header_rows)
        if not source.head or next(find_tables(), None) is None:
            return TableSide()
        staged = stage_csv(source, sniff_dialect(source), choice, session.folder)
    else:
        grid = read_grid(source, sheet)
        find_tables = partial(tables_in_grid, grid, None, header_rows)
        if all(cell in (None, "") for row in grid.rows for cell in row):
            return TableSide()
        staged = stage_grid(source, grid, "", choice, session.folder)
    types, codes = _create_both_ways(session, name, staged)
    side = TableSide(
        relation=name,
        types=types,
        codes=codes,
        table=staged.table,
        unit=Unit.LINES if sheet is None else Unit.ROWS,
        sheet=sheet,
    )
    # Whatever is left out of a table has a note, so without one there is nothing to look for.
    if staged.table.notes and not choice.range:
        _add_surroundings(side, find_tables())
    return side


def _stored_side(session: Session, name: str, source: Source, choice: Choice) -> TableSide:
    if not table_names(source):
        return TableSide()
    staged = stage_stored(source, choice, session.folder, as_text=True)
    types, _ = _create_both_ways(session, name, staged)
    texts = {column for column, style in zip(staged.names, staged.styles, strict=True) if not style.stored_as_numbers}
    key = table_named(source, choice.sheet).key
    return TableSide(relation=name, types=types, codes=texts, key=key, table=staged.table, sheet=choice.sheet)


def _tables_in_csv(source: Source, header_rows: int | None) -> Iterator[Found]:
    return tables_in(CsvRows(source, sniff_dialect(source)), None, header_rows)


def _create_both_ways(session: Session, name: str, staged: TextTable) -> tuple[dict[str, str], set[str]]:
    """Each column's type, and the columns that hold codes."""
    run = session.connection.execute
    run(f"CREATE OR REPLACE TABLE {name}_text AS {staged.query}; DROP TABLE IF EXISTS {name}_typed")
    found = create_typed(session.connection, f"{name}_typed", replace(staged, query=f"FROM {name}_text"))
    columns = zip(staged.names, staged.samples, found, strict=True)
    codes = {column for column, sample, each in columns if ONLY in each.reading.meanings or _has_meant_zeros(sample)}
    cells = (f"written.c{at} AS t{at}, typed.{identifier(column)} AS v{at}" for at, column in enumerate(staged.names))
    run(
        f"CREATE OR REPLACE VIEW {name} AS SELECT written.rowid AS n, {', '.join(cells)} "
        f"FROM {name}_text AS written POSITIONAL JOIN {name}_typed AS typed"
    )
    return {column: kind for column, kind, *_ in run(f"DESCRIBE {name}_typed").fetchall()}, codes


def _has_meant_zeros(values: Collection[str]) -> bool:
    """Whether some numbers keep a final zero though others have fewer places: 1.10 beside 2.3."""
    fractions = [value.partition(".")[2] for value in values if re.fullmatch(r"[0-9]+\.[0-9]+", value)]
    is_uneven = len(fractions) == len(values) and len(set(map(len, fractions))) > 1
    return is_uneven and any(re.fullmatch("[1-9]0+", each) for each in fractions)


def _typed_by_source(session: Session, name: str, source: Source) -> TableSide:
    table = session.add_table(f"{name}_stored", source, Choice(all_rows=True))
    cells = (
        f"nullif(CAST({identifier(column.name)} AS VARCHAR), '') AS t{at}, {identifier(column.name)} AS v{at}"
        for at, column in enumerate(table.columns)
    )
    session.connection.execute(
        f"CREATE OR REPLACE VIEW {name} AS SELECT row_number() OVER () - 1 AS n, {', '.join(cells)} FROM {table.stored}"
    )
    unit = Unit.ROWS if source.format.scan else Unit.LINES
    located = table if source.format.scan or table.row_unit == "line" else replace(table, row_runs=[])
    return TableSide(relation=name, types=dict(table.columns), table=located, unit=unit)


def _add_surroundings(side: TableSide, tables: Iterator[Found]) -> None:
    for index, found in enumerate(tables):
        block = found.block
        rows = [row for row in block.body if index]
        own = [*(block.header if index else []), *rows]
        if rows and block.header:
            block.body = iter(rows)
            body, start = Body(found, "row").skim(), len(side.surroundings) + len(block.titles)
            choice = Choice(side.sheet, str(body.extent), len(block.header))
            side.further.setdefault(tuple(body.names), []).append(FurtherTable(choice, range(start, start + len(own))))
        around = [*block.titles, *own, *block.descriptions, *block.comments, *block.footnotes]
        side.surroundings += [(row.number, line_of(row)) for row in around]


def take_further_tables(old: TableSide, new: TableSide) -> list[tuple[Choice, Choice]]:
    """Pair the further tables that have the same columns on both sides, and take them out of the surroundings."""
    pairs = [
        pair
        for names, tables in new.further.items()
        if len(old.further.get(names, [])) == len(tables)
        for pair in zip(old.further[names], tables, strict=True)
    ][:_MOST_FURTHER_TABLES]
    for at, side in enumerate((old, new)):
        taken = {index for pair in pairs for index in pair[at].lines}
        side.surroundings = [line for index, line in enumerate(side.surroundings) if index not in taken]
    return [(before.choice, after.choice) for before, after in pairs]
