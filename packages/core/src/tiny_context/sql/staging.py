"""Any grid or CSV as a table of text that DuckDB can scan, with a sample of each column for typing."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from tiny_context.database import file_literal
from tiny_context.model.grid import Grid
from tiny_context.model.locator import CellRange, column_letters
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, listing
from tiny_context.reply.tokens import estimate_tokens
from tiny_context.sources.source import Source
from tiny_context.sql.table import Choice, Table
from tiny_context.tables.body import Body
from tiny_context.tables.delimited import Dialect, read_records
from tiny_context.tables.evidence import conventions_in
from tiny_context.tables.readings import Style
from tiny_context.tables.rows import Row, filled_rows, line_of
from tiny_context.tables.sheets import Found, tables_in, tables_in_grid

SAMPLE_ROWS = 500
_LEAST_LINE_BYTES = 1 << 20
_MOST_TABLES_LISTED = 12


@dataclass
class RowFacts:
    """What a file itself says about a table's rows, by their indexes."""

    totals: set[int] = field(default_factory=set)
    marked: dict[str, set[int]] = field(default_factory=dict)
    """By the name of the column that is added to mark them: `hidden_row`, `struck_out`."""
    breaks: set[int] = field(default_factory=set)
    """The rows that follow a blank one."""


@dataclass
class TextTable:
    query: str
    """Selects the columns as c0, c1…, all VARCHAR, with NULL for a blank."""
    names: list[str]
    samples: list[Counter[str]]
    is_sampled_whole: bool
    styles: list[Style]
    table: Table
    """All but its columns, which typing supplies."""
    facts: RowFacts = field(default_factory=RowFacts)
    already_typed: frozenset[int] = frozenset()
    """The columns that are not text, because their format has types of its own."""
    letters: list[str] = field(default_factory=list)
    """Of the columns, in a sheet."""
    is_direct: bool = False
    """DuckDB reads the file itself."""


def resampled(connection: duckdb.DuckDBPyConnection, text: TextTable) -> TextTable:
    """With samples taken from its query."""
    selected = ("NULL" if at in text.already_typed else f"c{at}" for at in range(len(text.names)))
    rows = connection.execute(f"SELECT {', '.join(selected)} FROM ({text.query}) LIMIT {SAMPLE_ROWS + 1}").fetchall()
    samples = [Counter(row[at] for row in rows if row[at] is not None) for at in range(len(text.names))]
    return replace(text, samples=samples, is_sampled_whole=len(rows) <= SAMPLE_ROWS)


def stage_typed(
    connection: duckdb.DuckDBPyConnection, query: str, table: Table, choice: Choice, *, has_filename: bool
) -> TextTable:
    """For a format with types of its own. Its strings go through the same typing as the cells of a CSV."""
    relation = connection.sql(query)
    names, width = relation.columns, len(relation.columns)
    typed = {
        at for at, kind in enumerate(relation.types) if str(kind) != "VARCHAR" or (has_filename and at == width - 1)
    }
    query = f"FROM ({query}) AS typed({', '.join(f'c{at}' for at in range(width))})"
    styles = [Style(given=choice.conventions)] * width
    return resampled(connection, TextTable(query, names, [], False, styles, table, already_typed=frozenset(typed)))


@dataclass
class CsvRows:
    """Read again each time that they are iterated, so that a file of any size can be gone over twice."""

    source: Source
    dialect: Dialect

    def __iter__(self) -> Iterator[Row]:
        return filled_rows(read_records(self.source, self.dialect))


def stage_csv(source: Source, dialect: Dialect, choice: Choice, folder: Path) -> TextTable:
    tables = tables_in(CsvRows(source, dialect), _cells(choice), choice.header_rows)
    text, _ = _stage(source, tables, choice, folder, "line", Style(dialect.delimiter))
    text.table.raw_tokens = source.estimated_tokens()
    return text


def stage_grid(source: Source, grid: Grid, place: str, choice: Choice, folder: Path) -> TextTable:
    tables = tables_in_grid(grid, _cells(choice), choice.header_rows)
    text, columns = _stage(source, tables, choice, folder, "row", Style(evidence=grid.conventions))
    text.facts.totals = _stated_totals(grid, text.table, columns)
    struck = {row for row, column in grid.struck_cells if column in columns}
    for name, rows in (("hidden_row", grid.hidden_rows), ("struck_out", struck)):
        text.facts.marked[name] = {index for row in rows if (index := text.table.index_of(row)) is not None}
    text.letters = list(map(column_letters, columns)) if "sheet " in place else []
    text.table.place = f"{place} {text.table.place}" if "sheet " in place else place
    text.table.notes += grid.notes
    text.table.is_typeset = grid.header_rows is not None
    text.table.raw_tokens = grid_tokens(grid)
    return text


def _stated_totals(grid: Grid, table: Table, columns: list[int]) -> set[int]:
    """The rows in a table's footer, and those whose formulas gather other rows of the same table."""
    totals = {index for row in grid.footer_rows if (index := table.index_of(row)) is not None}
    if not (first := table.source_number(0)) or not (last := table.source_number(table.row_count - 1)):
        return totals
    own = [each for each in grid.aggregates if each.column in columns and table.index_of(each.row) is not None]
    plain_rows = table.row_count - len({each.row for each in own})
    for each in own:
        # A range often takes in the header or a blank row. An average of a few rows may be a forecast, and so data.
        is_inside = (
            first - 3 <= each.top <= last and first <= each.bottom and (each.bottom <= last or each.top <= first + 1)
        )
        if is_inside and (each.is_sum or each.bottom - each.top + 1 >= plain_rows):
            totals.add(table.index_of(each.row) or 0)
    return totals


def grid_tokens(grid: Grid) -> int:
    rows = grid.rows[:: max(len(grid.rows) // 200, 1)]
    text = "\n".join("\t".join("" if cell is None else str(cell) for cell in row) for row in rows)
    return round(estimate_tokens(text) * len(grid.rows) / max(len(rows), 1))


def _cells(choice: Choice) -> CellRange | None:
    return CellRange.parse(choice.range) if choice.range else None


def _stage(
    source: Source, tables: Iterator[Found], choice: Choice, folder: Path, unit: str, style: Style
) -> tuple[TextTable, list[int]]:
    """The first table, and the number of each of its columns in the file."""
    found = next(tables, None)
    if found is None:
        if choice.range:
            raise source.error(f"the range {choice.range} holds no cells. Leave range out to find the table.")
        raise source.error("it is empty, so there is no table. Check that this is the right file.")
    body, spool = Body(found, unit), Spool(folder)
    samples: list[Counter[str]] = []
    for columns in body.batches():
        spool.write(columns)
        samples += [Counter() for _ in columns[len(samples) :]]
        if (wanted := SAMPLE_ROWS - body.rows + len(columns[0])) > 0:
            for sample, column in zip(samples, columns, strict=False):
                sample.update(filter(None, column[:wanted]))
    table = Table(
        row_count=body.rows, row_unit=unit, row_runs=body.runs, place=str(body.extent) if unit == "row" else ""
    )
    table.notes = body.notes(header_was_given=choice.header_rows is not None) + _other_tables(tables, unit)
    text = TextTable(
        spool.query(body.positions),
        body.names,
        [samples[at] if at < len(samples) else Counter() for at in body.positions],
        body.rows <= SAMPLE_ROWS,
        styles_in(body, style, choice),
        table,
        RowFacts(breaks={index for index, _ in body.runs}),
    )
    return text, [found.column_numbers[at] for at in body.positions]


def styles_in(body: Body, style: Style, choice: Choice) -> list[Style]:
    """For each column, with what the titles, header and footnotes prove."""
    block = body.found.block
    evidence = style.evidence | conventions_in(
        "\n".join(map(line_of, [*block.titles, *block.header, *block.footnotes]))
    )
    # A file of one column has no delimiter to go by.
    delimiter = style.delimiter if len(body.positions) > 1 else ""
    return [Style(delimiter, at in body.stored_as_numbers, evidence, choice.conventions) for at in body.positions]


def _other_tables(tables: Iterator[Found], unit: str) -> list[Note]:
    bodies = (Body(found, unit).skim() for found in tables)
    listed = [_described(body) for body in islice(bodies, _MOST_TABLES_LISTED)]
    rest = [body.extent for body in bodies]
    more = f"; and {len(rest):,} more, in rows {rest[0].top}-{rest[-1].bottom}" if rest else ""
    return (
        ([Note(Code.OTHER_TABLES, f"This is the first table. Give range for another: {'; '.join(listed)}{more}.")])
        if listed
        else []
    )


def _described(body: Body) -> str:
    title = f'"{body.title[:60]}", ' if body.title else ""
    return f"{body.extent} ({title}{count(body.rows, 'row')}: {listing(body.names, 3)})"


def text_scan(path: str | Path, width: int, options: str) -> str:
    """Nothing is left to DuckDB's sniffer, which alters late values without a word."""
    columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(width))
    return (
        f"read_csv({file_literal(path)}, columns = {{{columns}}}, auto_detect = false, header = false, "
        f"hive_partitioning = false, compression = 'none', {options})"
    )


def _quoted(column: Sequence[str]) -> Sequence[str]:
    """As CSV fields. Most columns need no quotes at all, which makes this several times as quick as `csv.writer`."""
    text = "".join(column)
    if '"' in text:
        column = [cell.replace('"', '""') for cell in column]
    return [cell and f'"{cell}"' for cell in column] if any(mark in text for mark in ',"\r\n') else column


def _always_quoted(column: Sequence[str | None]) -> Sequence[str]:
    """So that only a field with no quotes is NULL."""
    return ["" if cell is None else '"' + cell.replace('"', '""') + '"' for cell in column]


class Spool:
    """Clean CSV files in a scratch folder. A new one starts whenever rows come that are wider than any before."""

    def __init__(self, folder: Path, *, keeps_empty_text: bool = False) -> None:
        """With `keeps_empty_text`, None is NULL. Otherwise empty text is."""
        self.size = 0
        self._folder, self._keeps_empty_text = folder, keeps_empty_text
        self._files: list[tuple[Path, int]] = []
        self._longest_line = _LEAST_LINE_BYTES

    def write(self, columns: Sequence[Sequence[Any]]) -> None:
        if not self._files or len(columns) > self._files[-1][1]:
            self._files.append((self._folder / f"rows-{os.urandom(6).hex()}.csv", len(columns)))
        path, width = self._files[-1]
        with path.open("a", encoding="utf-8", errors="replace", newline="") as file:
            start = file.tell()
            # A first line of our own keeps a cell that starts with a byte-order mark from losing it.
            file.write("-\r\n" if start == 0 else "")
            padding = [[""] * len(columns[0])] * (width - len(columns))
            quoted = _always_quoted if self._keeps_empty_text else _quoted
            file.write("\r\n".join(map(",".join, zip(*map(quoted, columns), *padding, strict=True))) + "\r\n")
            self._longest_line = max(self._longest_line, file.tell() - start)
            self.size += file.tell() - start

    def query(self, positions: list[int]) -> str:
        options = (
            "skip = 1, delim = ',', quote = '\"', escape = '\"', new_line = '\\r\\n', "
            f"allow_quoted_nulls = {not self._keeps_empty_text}, "
            f"max_line_size = {self._longest_line + 64}, buffer_size = {2 * self._longest_line + 128}"
        )

        def selected(width: int) -> str:
            return ", ".join(
                f"{f'c{at}' if at < width else 'NULL::VARCHAR'} AS c{to}" for to, at in enumerate(positions)
            )

        scans = [f"SELECT {selected(width)} FROM {text_scan(path, width, options)}" for path, width in self._files]
        return " UNION ALL ".join(scans) or f"SELECT {selected(0)} WHERE false"
