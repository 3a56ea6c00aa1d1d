"""The reply of query_table: a query's rows, or a table's description."""

from collections.abc import Mapping

from tiny_context.model.notes import Code, Note
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import clip, count, listing
from tiny_context.reply.tokens import MAX_CHARACTERS_PER_TOKEN, budget_cost
from tiny_context.sql.advice import sql_name
from tiny_context.sql.catalog import Catalog
from tiny_context.sql.results import Result, plain, shown
from tiny_context.sql.statement import tokens_of, without_ending
from tiny_context.sql.table import Table
from tiny_context.tools.image_offers import offer_for_notes
from tiny_context.tools.query_table.data import TableData
from tiny_context.tools.query_table.result import SAMPLE_ROWS, Answer, Request

_SAMPLE_WIDTH = 80
_MOST_COLUMNS_SHOWN = 1_000
_CUT_MARK = 20
"""About the length of the mark that ends a cut cell."""
_ROWS_AFTER_EXPORT = 10
_COLUMNS_NAMED = 30
_MOST_COLUMN_NOTES = 8
_CELL_WIDTHS = (16_000, 4_000, 1_000, 300)
"""Cells are cut to the first of these at which the rows fit."""


def reply(answer: Answer) -> Draft[TableData]:
    return _rows_reply(answer) if answer.sql else _description(answer)


def _rows_reply(answer: Answer) -> Draft[TableData]:
    request, sql, catalog, tables, result, advised, written, _ = answer
    page = Page(f"{_origin(request, tables)} · {count(result.total_rows, 'row')}", closing_tokens=320)
    page.note(*advised)
    if written and written.guarded_cells:
        page.note(
            Note(
                Code.METHOD,
                f"{count(written.guarded_cells, 'cell')} guarded with a ' so that no spreadsheet runs a formula. "
                "JSONL and Parquet are exact.",
            )
        )
    tokens = tokens_of(sql)
    used = {name.lower() for name, _ in result.columns} | {token.text for token in tokens}
    _add_notes(page, tables, catalog, used)
    for name, table in tables.items():
        page.aside(_schema(name, table))
    if written:
        page.add(f"Wrote {count(result.total_rows, 'row')} to {written.output.where}")
    rows = _add_rows(page, result, _ROWS_AFTER_EXPORT if written else request.max_rows)
    if rows < result.total_rows:
        page.close(_rest(request, sql, rows, result.total_rows, is_written=written is not None))
    return page.finish(_data(result, written.output.name if written else None), _raw_tokens(tables))


def _description(answer: Answer) -> Draft[TableData]:
    request, _, catalog, tables, result, _, _, columns = answer
    table = tables["t"]
    page = Page(
        f"{_origin(request, tables)} · t has {count(table.row_count, 'row')} × {count(len(table.columns), 'column')}"
    )
    _add_notes(page, tables, catalog, None)
    for name, other in list(tables.items())[1:]:
        page.aside(_schema(name, other))
    described = page.add_while_fitting(columns)
    if described < len(table.columns):
        rest = f"SELECT column_name, column_type FROM (DESCRIBE t) OFFSET {described}"
        page.close(f"{count(len(table.columns) - described, 'more column')}: {request.again(rest, max_rows=200)}")
    else:
        lines = _lines(_cells(result, SAMPLE_ROWS), _SAMPLE_WIDTH)
        if result.rows and page.add("\n".join(["First rows:", *lines[:2]])):
            page.add_while_fitting(lines[2:])
    result.total_rows = table.row_count
    return page.finish(_data(result, None), _raw_tokens(tables))


def _origin(request: Request, tables: Mapping[str, Table]) -> str:
    place = next(iter(tables.values())).place if "t" in tables or len(tables) == 1 else ""
    return f"{request.path} · {place}" if place else request.path


def _add_notes(page: Page, tables: Mapping[str, Table], catalog: Catalog, used: set[str] | None) -> None:
    """`used` holds the columns that matter, in lower case; None for all of them."""
    for selection in catalog.selections:
        selection.report(page)
    for name, table in tables.items():
        notes = [note for note in table.notes_by_column if used is None or note.place.lower() in used]
        if rest := list(dict.fromkeys(sql_name(note.place) for note in notes[_MOST_COLUMN_NOTES:])):
            notes[_MOST_COLUMN_NOTES:] = [
                Note(Code.LIMIT, f"Select a column by itself for its note: {listing(rest, 8)}.")
            ]
        page.note(*(note.about(sql_name(name) if len(tables) > 1 else "") for note in [*notes, *table.notes]))
        if not (selection := catalog.joined.get(name, catalog.selections[0])).is_batch:
            page.offer(offer_for_notes(selection.sources[0], table.notes))
    places = " ".join(table.place for table in tables.values())
    if others := [sql_name(sheet) for sheet in catalog.sheets if f' "{sheet}"' not in places]:
        page.aside(f"Other {catalog.noun}: {listing(others, 15)}")


def _schema(table_name: str, table: Table) -> str:
    """Briefly, for the next query."""
    named = [f"{sql_name(name)} {clip(sql_type, 100)}" for name, sql_type in table.columns]
    most = _COLUMNS_NAMED
    while most > 1 and len(listing(named, most)) > 900:
        most -= 1
    return f"{sql_name(table_name)} ({count(table.row_count, 'row')}): {listing(named, most)}"


def _cells(result: Result, rows: int) -> list[list[str]]:
    """The header, then the rows."""
    table = [[name for name, _ in result.columns], *result.rows[:rows]]
    return [[shown(value) for value in row[:_MOST_COLUMNS_SHOWN]] for row in table]


def _lines(cells: list[list[str]], width: int) -> list[str]:
    def cut(text: str) -> str:
        return text if len(text) <= width + _CUT_MARK else f"{text[:width]}…(+{len(text) - width:,} characters)"

    return [" | ".join(map(cut, row)) for row in cells]


def _add_rows(page: Page, result: Result, most: int) -> int:
    """Add the header and as many rows as fit, and return how many did."""

    def fits(lines: list[str]) -> bool:
        text = "\n".join(lines) + "\n"
        return len(text) <= MAX_CHARACTERS_PER_TOKEN * page.room and budget_cost(text) <= page.room

    cells = _cells(result, most)
    width = next((each for each in _CELL_WIDTHS if fits(_lines(cells, each))), _CELL_WIDTHS[-1])
    while len(cells[0]) > 1 and not fits(_lines(cells[:3], width)):
        cells = [row[: len(row) * 3 // 4] for row in cells]
    rows = max(page.add_while_fitting(_lines(cells, width)) - 1, 0)
    if not result.total_rows:
        page.add("(no rows)")
    if rest := [sql_name(name) for name, _ in result.columns[len(cells[0]) :]]:
        page.close(f"{count(len(rest), 'more column')} left out for length; select them by name: {listing(rest, 5)}.")
    if any(len(text) > width + _CUT_MARK for row in cells[: rows + 1] for text in row):
        page.close(f"Long cells are cut. Get the rest with substr(column, {width + 1}), or with out.")
    return rows


def _rest(request: Request, sql: str, shown_rows: int, total: int, *, is_written: bool) -> str:
    said = f"{shown_rows:,} of {count(total, 'row')} shown."
    if is_written:
        return said
    if len(sql) > 300:
        return f"{said} For the next, add OFFSET {shown_rows} to the query; out writes them all."
    bare = without_ending(sql)
    is_limited = any(token.text in ("limit", "offset", "describe", "summarize", "show") for token in tokens_of(bare))
    paged = f"FROM ({bare}) OFFSET {shown_rows}" if is_limited else f"{bare} OFFSET {shown_rows}"
    return f"{said} out writes them all. Next: {request.again(paged, max_rows=200)}"


def _data(result: Result, out: str | None) -> TableData:
    return {
        "columns": [{"name": name, "type": sql_type} for name, sql_type in result.columns],
        "rows": [plain(row) for row in result.rows],
        "total_rows": result.total_rows,
        "out": out,
    }


def _raw_tokens(tables: Mapping[str, Table]) -> int:
    return sum({table.stored: table.raw_tokens for table in tables.values()}.values())
