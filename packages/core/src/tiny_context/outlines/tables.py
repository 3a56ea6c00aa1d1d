"""The outline of a CSV, a Parquet file or a workbook: columns and row counts, as query_table sees them."""

from itertools import islice
from typing import Any

from tiny_context.files.source import Source
from tiny_context.loading import cache
from tiny_context.model.context import report_progress
from tiny_context.model.kinds import Kind
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import notes_from
from tiny_context.model.outline import Entry, Outline
from tiny_context.reply.phrases import count, listing

_MOST_TABLES = 200
_NAMES_SHOWN = 40


def outline_table(source: Source) -> Outline:
    if source.kind is Kind.CSV:
        return _outline_csv(source)
    return _outline_parquet(source) if source.kind is Kind.PARQUET else _outline_workbook(source)


def glance_at_csv(source: Source) -> str:
    from tiny_context.formats.delimited import find_header, sniff_dialect

    header = find_header(source, sniff_dialect(source))
    lines = len(source.head.splitlines())
    if source.compressed:
        length = ""
    elif source.size <= len(source.head) and not source.encoding.is_wide:
        length = f"{count(max(lines - header.data_line + 1, 0), 'row')}: "
    else:
        length = f"about {float(f'{source.head.count(10) * source.size / len(source.head):.2g}'):,.0f} rows: "
    return length + (
        listing(header.names, 8) if header.header_line else f"{count(len(header.names), 'column')}, no header"
    )


def _size(rows: int, columns: int) -> str:
    return f"{count(rows, 'row')} × {count(columns, 'column')}"


def _outline_csv(source: Source) -> Outline:
    from tiny_context.formats.delimited import find_header, sniff_dialect
    from tiny_context.sql.session import open_session

    dialect = sniff_dialect(source)
    header = find_header(source, dialect)
    if not header.names:
        return Outline(summary="CSV, blank", entries=[], notes=source.notes, raw_tokens=source.estimated_tokens())
    with open_session() as session:
        table = session.add_table("t", source)
    last = table.source_number(table.row_count - 1) if table.row_count else None
    top = Locator.of(Unit.LINES, header.header_line or header.data_line)
    places = [f"Header: {top}"] if header.header_line else []
    places += [f"Rows: {Locator.of(Unit.LINES, header.data_line, last)}"] if last else []
    return Outline(
        summary=f"CSV, {dialect.name}, {_size(table.row_count, len(table.columns))}",
        entries=[Entry(name, 1, top, kind, shows_locator=False) for name, kind in table.columns],
        preface=places,
        notes=[*table.notes, *table.notes_by_column[:6]],
        raw_tokens=table.raw_tokens,
    )


def _outline_parquet(source: Source) -> Outline:
    from tiny_context.formats import parquet
    from tiny_context.loading.documents import raw_tokens
    from tiny_context.model.locator import CellRange

    columns, rows = parquet.describe(source)
    entries = [
        Entry(name, 1, Locator(range=str(CellRange(1, number, rows, number))) if rows else None, kind)
        for number, (name, kind) in enumerate(columns, 1)
    ]
    with source.reading():
        tokens = raw_tokens(source, next(parquet.read_parts(source)))
    return Outline(
        summary=f"Parquet, {_size(rows, len(columns))}", entries=entries, notes=source.notes, raw_tokens=tokens
    )


def _outline_workbook(source: Source) -> Outline:
    sheets = cache.remembered(source, "table outline", lambda: _survey_sheets(source))
    entries = []
    for sheet in sheets:
        name, tables = sheet["name"], sheet["tables"]
        facts = ["hidden"] * sheet["hidden"] + [count(sheet["count"], "table") if len(tables) > 1 else ""]
        if len(tables) == 1:
            facts.append(f"{tables[0]['size']} in {tables[0]['range']}")
        entries.append(
            Entry(name, 1, Locator(sheet=name), ", ".join(filter(None, facts if tables else [*facts, "empty"])))
        )
        for table in tables:
            detail = ", ".join(filter(None, [table["size"] * (len(tables) > 1), table["title"]]))
            names = table["names"]
            # A title has less room than a detail, so a long header runs on there.
            while len(listing(names, _NAMES_SHOWN)) > 200 and len(names) > 1:
                names = names[:-1]
            if rest := table["names"][len(names) :]:
                detail = ", ".join(filter(None, [detail, f"then {listing(rest, _NAMES_SHOWN)}"]))
            entries.append(Entry(listing(names, len(names)), 2, Locator(sheet=name, range=table["range"]), detail))
    return Outline(
        summary=f"{source.kind}, {count(len(sheets), 'sheet')}",
        entries=entries,
        notes=[
            *source.notes,
            *(note.about(f'Sheet "{each["name"]}"') for each in sheets for note in notes_from(each["notes"])),
        ],
        raw_tokens=sum(sheet["tokens"] for sheet in sheets),
    )


def _survey_sheets(source: Source) -> list[dict[str, Any]]:
    from tiny_context.formats.workbook import list_sheets, read_grid
    from tiny_context.grids.body import Body
    from tiny_context.grids.sheets import tables_in_grid
    from tiny_context.sql.staging import grid_tokens

    sheets, surveyed = list_sheets(source), list[dict[str, Any]]()
    for sheet in sheets:
        report_progress(len(surveyed), len(sheets), f"Reading sheet {sheet.name}")
        grid = read_grid(source, sheet.name)
        found = tables_in_grid(grid)
        tables = [
            {
                "range": str(body.extent),
                "size": _size(body.rows, len(body.names)),
                "names": body.names,
                "title": f'under "{body.title[:80]}"' * bool(body.title),
            }
            for body in (Body(each, "row").skim() for each in islice(found, _MOST_TABLES))
        ]
        surveyed.append(
            {
                "name": sheet.name,
                "hidden": sheet.hidden,
                "tables": tables,
                "count": len(tables) + sum(1 for _ in found),
                "notes": grid.notes,
                "tokens": grid_tokens(grid),
            }
        )
    return surveyed
