"""The outline of a file of tables: columns and row counts, as query_table sees them."""

from itertools import islice
from typing import Any

from tiny_context import cache
from tiny_context.database import describe_relation
from tiny_context.engines.outline.databases import outline_database
from tiny_context.engines.outline.names import name_entries
from tiny_context.model.context import report_progress
from tiny_context.model.locator import CellRange, Locator, Unit
from tiny_context.model.notes import notes_from
from tiny_context.model.outline import Entry, Outline
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.source import Source
from tiny_context.views.documents import first_part, raw_tokens
from tiny_context.views.tables import read_grid, sheets_of

_MOST_TABLES = 200
_NAMES_SHOWN = 40


def outline_table(source: Source) -> Outline:
    if source.format.database:
        return outline_database(source)
    if source.format.is_delimited:
        return _outline_delimited(source)
    return _outline_named_tables(source) if source.format.named_tables else _outline_typed(source)


def _size(rows: int, columns: int) -> str:
    return f"{count(rows, 'row')} × {count(columns, 'column')}"


def _outline_delimited(source: Source) -> Outline:
    from tiny_context.sql.session import open_session
    from tiny_context.tables.delimited import find_header, sniff_dialect

    dialect = sniff_dialect(source)
    header = find_header(source, dialect)
    if not header.names:
        return Outline(
            summary=f"{source.format}, blank", entries=[], notes=source.notes, raw_tokens=source.estimated_tokens()
        )
    with open_session() as session:
        table = session.add_table("t", source)
    last = table.source_number(table.row_count - 1) if table.row_count else None
    top = Locator.of(Unit.LINES, header.header_line or header.data_line)
    places = [f"Header: {top}"] if header.header_line else []
    places += [f"Rows: {Locator.of(Unit.LINES, header.data_line, last)}"] if last else []
    return Outline(
        summary=f"{source.format}, {dialect.name}, {_size(table.row_count, len(table.columns))}",
        entries=[Entry(name, 1, top, kind, shows_locator=False) for name, kind in table.columns],
        preface=places,
        notes=[*table.notes, *table.notes_by_column[:6]],
        raw_tokens=table.raw_tokens,
    )


def _outline_typed(source: Source) -> Outline:
    assert source.format.scan
    with source.reading():
        columns, rows = describe_relation(source.format.scan([source]))
    entries = [
        Entry(name, 1, Locator(range=str(CellRange(1, number, rows, number))) if rows else None, kind)
        for number, (name, kind) in enumerate(columns, 1)
    ]
    tokens = raw_tokens(source, first_part(source))
    return Outline(
        summary=f"{source.format}, {_size(rows, len(columns))}", entries=entries, notes=source.notes, raw_tokens=tokens
    )


def _outline_named_tables(source: Source) -> Outline:
    sheets = cache.remembered(source, "table outline", lambda: _survey_sheets(source))
    entries = []
    for sheet in sheets:
        name, tables = sheet["name"], sheet["tables"]
        facts = ["hidden" if sheet["hidden"] else "", count(sheet["count"], "table") if len(tables) > 1 else ""]
        if len(tables) == 1:
            facts.append(f"{tables[0]['size']} in {tables[0]['range']}")
        entries.append(
            Entry(name, 1, Locator(sheet=name), ", ".join(filter(None, facts if tables else [*facts, "empty"])))
        )
        for table in tables:
            detail = ", ".join(filter(None, [table["size"] if len(tables) > 1 else "", table["title"]]))
            names = table["names"]
            # A title has less room than a detail, so a long header runs on there.
            while len(listing(names, _NAMES_SHOWN)) > 200 and len(names) > 1:
                names = names[:-1]
            if rest := table["names"][len(names) :]:
                detail = ", ".join(filter(None, [detail, f"then {listing(rest, _NAMES_SHOWN)}"]))
            entries.append(Entry(listing(names, len(names)), 2, Locator(sheet=name, range=table["range"]), detail))
    return Outline(
        summary=f"{source.format}, {count(len(sheets), 'sheet')}",
        entries=entries + name_entries(source),
        notes=[
            *source.notes,
            *(note.about(f'Sheet "{each["name"]}"') for each in sheets for note in notes_from(each["notes"])),
        ],
        raw_tokens=sum(sheet["tokens"] for sheet in sheets),
    )


def _survey_sheets(source: Source) -> list[dict[str, Any]]:
    from tiny_context.sql.staging import grid_tokens
    from tiny_context.tables.body import Body
    from tiny_context.tables.sheets import tables_in_grid

    sheets, surveyed = sheets_of(source), list[dict[str, Any]]()
    for name, is_hidden in sheets.items():
        report_progress(len(surveyed), len(sheets), f"Reading sheet {name}")
        grid = read_grid(source, name)
        found = tables_in_grid(grid)
        tables = [
            {
                "range": str(body.extent),
                "size": _size(body.rows, len(body.names)),
                "names": body.names,
                "title": f'under "{body.title[:80]}"' if body.title else "",
            }
            for body in (Body(each, "row").skim() for each in islice(found, _MOST_TABLES))
        ]
        surveyed.append(
            {
                "name": name,
                "hidden": is_hidden,
                "tables": tables,
                "count": len(tables) + sum(1 for _ in found),
                "notes": grid.notes,
                "tokens": grid_tokens(grid),
            }
        )
    return surveyed
