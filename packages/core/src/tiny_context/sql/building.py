"""Building the table of one file, or of several stacked by column name, on a connection that is not yet locked."""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import duckdb

from tiny_context.database import identifier, literal
from tiny_context.inputs.selection import Selection
from tiny_context.logs import reads_as_log
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError, UnsupportedFile
from tiny_context.model.limits import STREAM_SIZE
from tiny_context.model.notes import Code, Note, by_file
from tiny_context.reply.phrases import count, listing
from tiny_context.reply.tokens import estimate_tokens
from tiny_context.sources.source import Source
from tiny_context.sql import places
from tiny_context.sql.casting import create_typed
from tiny_context.sql.conventions import merged_style, retype_by_file
from tiny_context.sql.direct_csv import load_directly
from tiny_context.sql.finishing import DATA, columns_in, finish, row_count
from tiny_context.sql.long_loads import Progress
from tiny_context.sql.staging import RowFacts, TextTable, stage_csv, stage_grid, stage_typed
from tiny_context.sql.stored_tables import stage_stored
from tiny_context.sql.table import ROW, Choice, Table, with_row_numbers
from tiny_context.tables.column_names import unique_names
from tiny_context.tables.column_types import ColumnType
from tiny_context.tables.delimited import looks_delimited, sniff_dialect
from tiny_context.tables.readings import Style
from tiny_context.views.tables import document_grids

_MOST_FILE_NOTES = 6


class _Family(StrEnum):
    """Files of one family can be stacked."""

    GRIDS = "grids"
    """Their cells are text to be typed. The others bring their own types."""
    DATABASES = "databases"
    TYPED = "typed tables"
    LOGS = "logs"
    RECORDS = "records"
    MAIL = "mail"


_UNUSED = {
    _Family.DATABASES: ("range", "header_rows"),
    _Family.RECORDS: ("range",),
    **dict.fromkeys([_Family.TYPED, _Family.LOGS], ("sheet", "range", "header_rows")),
}
"""The arguments that mean nothing to a family."""


def build(connection: duckdb.DuckDBPyConnection, selection: Selection, choice: Choice, folder: Path) -> Table:
    """Create the table `DATA`. In a batch, a file that holds no table is skipped and listed in `selection`."""
    families: dict[_Family, list[Source]] = {}
    for source, family in selection.each(partial(_family, choice=choice, is_batch=selection.is_batch)):
        families.setdefault(family, []).append(source)
    # Mail programs keep indexes and saved attachments among the messages.
    if len(families.get(_Family.MAIL, ())) > sum(map(len, families.values())) / 2:
        for source in (each for family, found in families.items() if family is not _Family.MAIL for each in found):
            selection.skip(source.name, UnsupportedFile(source.name, "this is not mail. Query it by itself."))
        families = {_Family.MAIL: families[_Family.MAIL]}
    if len(families) > 1:
        kinds = "; ".join(listing([each.name for each in found], 3) for found in families.values())
        raise ToolError(f"These are different sorts of table, which can't be stacked: {kinds}. Narrow the glob.")
    family, selection.sources = next(iter(families.items()), (_Family.GRIDS, []))
    if family is _Family.DATABASES:
        # A database has no totals rows.
        choice = choice._replace(all_rows=True)
    if family not in (_Family.GRIDS, _Family.DATABASES):
        table = _typed_by_source(connection, family, selection, choice, folder)
    elif selection.is_batch:
        table = _stacked(connection, selection, choice, folder)
    else:
        table = _single(connection, selection.sources[0], choice, folder)
    if unused := [name for name in _UNUSED.get(family, ()) if getattr(choice, name) is not None]:
        ignored = f"Ignored, as they don't apply to {selection.sources[0].format}: {', '.join(unused)}."
        table.notes.append(Note(Code.ARGUMENT, ignored))
    if not selection.is_batch:
        table.notes = list(dict.fromkeys([*selection.sources[0].notes, *table.notes]))
        return table
    skipped = {each["path"] for each in selection.skipped}
    read = [source for source in selection.sources if source.name not in skipped]
    table.place = count(len(read), "file")
    table.notes += _by_file({source.name: source.notes for source in read})
    return table


def _family(source: Source, choice: Choice, is_batch: bool) -> _Family:
    found = source.format
    if not source.head:
        raise source.error("the file is empty (0 bytes), so there is no table. Save or download it again.")
    if found.envelopes:
        wants_grid = found.grids and (choice.sheet is not None or (not is_batch and document_grids(source)))
        return _Family.GRIDS if wants_grid else _Family.MAIL
    if found.named_tables or found.grids:
        return _Family.GRIDS
    if found.database:
        return _Family.DATABASES
    if found.scan:
        return _Family.TYPED
    source.check_size(STREAM_SIZE)
    if found.is_delimited or (found.is_plain and looks_delimited(source)):
        return _Family.GRIDS
    if reads_as_log(source):
        return _Family.LOGS
    if found.values or found.elements:
        return _Family.RECORDS
    holds = "whose files are queried by their own paths" if found.members else "which holds no table"
    raise source.error(f"this is {found}, {holds}. To see what it holds: {hint('file_map', path=source.name)}")


def _with_text(source: Source, choice: Choice, folder: Path, load: Callable[[TextTable], int]) -> TextTable:
    """`load` makes a table of the text, replacing any earlier attempt, and returns its number of rows."""
    if source.format.database:
        text = stage_stored(source, choice, folder)
    elif source.format.named_tables or source.format.grids:
        find = places.workbook_grid if source.format.named_tables else places.document_grid
        text = stage_grid(source, *find(source, choice.sheet), choice, folder)
    else:
        dialect = sniff_dialect(source)
        if direct := load_directly(source, dialect, choice, load):
            return direct
        text = stage_csv(source, dialect, choice, folder)
    load(text)
    return text


def _single(connection: duckdb.DuckDBPyConnection, source: Source, choice: Choice, folder: Path) -> Table:
    retype, types = partial(create_typed, connection, DATA), list[ColumnType]()

    def load(text: TextTable) -> int:
        types[:] = retype(text)
        return row_count(connection)

    table = finish(connection, _with_text(source, choice, folder, load), types, retype, all_rows=choice.all_rows)
    if choice.sheet is not None and not (source.format.named_tables or source.format.grids or source.format.database):
        table.notes.append(Note(Code.ARGUMENT, "sheet was ignored: this file has no sheets."))
    return table


def _stacked(connection: duckdb.DuckDBPyConnection, selection: Selection, choice: Choice, folder: Path) -> Table:
    """The files' text is stacked first, so that a column's type comes from its values in all of them."""
    stack, positions = '"files being stacked"', dict[str, int]()
    names: list[str] = []
    sizes: dict[Source, int] = {}
    connection.execute(f"CREATE OR REPLACE TEMP TABLE {stack} (file VARCHAR)")

    progress = Progress(connection, selection, choice, folder)

    def add(source: Source) -> TextTable:
        attempts: list[TextTable] = []

        def load(text: TextTable) -> int:
            if attempts:
                connection.execute(f"DELETE FROM {stack} WHERE file = {literal(source.name)}")
            attempts.append(text)
            for name in text.names:
                if positions.setdefault(name.lower(), len(names)) == len(names):
                    connection.execute(f"ALTER TABLE {stack} ADD COLUMN c{len(names)} VARCHAR")
                    names.append(name)
            listed = ", ".join(f"c{positions[name.lower()]}" for name in text.names)
            inserted = f"INSERT INTO {stack} ({listed}, file) SELECT *, {literal(source.name)} FROM ({text.query})"
            sizes[source] = int(connection.execute(inserted).fetchall()[0][0])
            return sizes[source]

        if (text := progress.restored(source, load)) is None:
            progress.keep(source, text := _with_text(source, choice, folder, load))
        for path in folder.glob("rows-*.csv"):
            path.unlink()
        return text

    parts = list(selection.each(add))
    if not parts:
        reasons = "".join(f"\n{each['path']}: {each['reason']}" for each in selection.skipped[:8])
        raise ToolError(f"None of these files holds a table.{reasons}")
    samples, styles = [Counter[str]() for _ in names], [list[Style]() for _ in names]
    for _, text in parts:
        for name, sample, style in zip(text.names, text.samples, text.styles, strict=True):
            at = positions[name.lower()]
            if len(samples[at]) < 2_000:
                samples[at].update(sample)
            styles[at].append(style)
    table = Table(raw_tokens=sum(text.table.raw_tokens for _, text in parts))
    notes = {source.name: text.table.notes for source, text in parts}
    for source, text in parts:
        own = {name.lower() for name in text.names}
        if lacking := [identifier(name) for name in names if name.lower() not in own]:
            notes[source.name].append(Note(Code.COLUMN, f"No {listing(lacking, 5)}; NULL there."))
    table.notes = _by_file(notes)
    query = f"SELECT * EXCLUDE (file), file AS c{len(names)} FROM {stack}"
    stacked = TextTable(
        query,
        unique_names([*names, "filename"]),
        [*samples, Counter()],
        False,
        [*(merged_style(each or [Style()]) for each in styles), Style()],
        table,
        already_typed=frozenset({len(names)}),
    )

    def retype(whole: TextTable) -> list[ColumnType]:
        files = {source.name: text for source, text in parts}
        return retype_by_file(connection, DATA, whole, create_typed(connection, DATA, whole), files)

    rows = _row_ranges([sizes[source] for source, _ in parts])
    facts: dict[range, RowFacts] = {}
    for own_rows, (source, text) in zip(rows, parts, strict=True):
        if own_rows:
            facts[own_rows] = text.facts
            table.add_part(source.name, own_rows.start, text.table)
    finish(connection, stacked, retype(stacked), retype, facts, all_rows=choice.all_rows)
    connection.execute(f"DROP TABLE {stack}")
    return table


def _row_ranges(sizes: Sequence[int]) -> list[range]:
    return [range(start, end) for start, end in pairwise(accumulate(sizes, initial=0))]


def _by_file(notes: dict[str, list[Note]]) -> list[Note]:
    said = [note if note.path else note.about("Each file") for note in by_file(notes.items(), len(notes))]
    more = Note(Code.LIMIT, f"Query a file by itself for {count(len(said) - _MOST_FILE_NOTES, 'more note')}.")
    return said if len(said) <= _MOST_FILE_NOTES else [*said[:_MOST_FILE_NOTES], more]


def _typed_by_source(
    connection: duckdb.DuckDBPyConnection, family: _Family, selection: Selection, choice: Choice, folder: Path
) -> Table:
    sources = selection.sources
    if family is _Family.LOGS:
        from tiny_context.sql.log_table import load_log

        table = load_log(connection, DATA, sources, choice.date_order)
        table.columns, table.row_count = columns_in(connection), row_count(connection)
        table.raw_tokens = sum(each.estimated_tokens() for each in sources)
    elif family is _Family.MAIL:
        from tiny_context.sql.mail_table import load_mail

        table = load_mail(connection, selection, folder)
    elif family is _Family.RECORDS:
        from tiny_context.sql.json_records import stage_json

        table = _with_strings_typed(connection, *stage_json(selection, choice, folder), selection, choice)
    else:
        table = _from_scan(connection, selection, choice)
    return table


def _with_strings_typed(
    connection: duckdb.DuckDBPyConnection, query: str, table: Table, selection: Selection, choice: Choice
) -> Table:
    text = stage_typed(connection, query, table, choice, has_filename=selection.is_batch)
    retype = partial(create_typed, connection, DATA)
    types, files = retype(text), None
    if selection.is_batch:
        name = identifier(text.names[-1])
        counted = (
            f"SELECT {name}, min({ROW}), max({ROW}) FROM {with_row_numbers(DATA, text.names)} GROUP BY 1 ORDER BY 2"
        )
        files, each_file = {}, Table(row_unit=table.row_unit, row_runs=[(0, 1)] if table.row_runs == [(0, 1)] else [])
        table.row_runs = []
        for file, first, last in connection.execute(counted).fetchall():
            files[range(first, last + 1)] = RowFacts()
            table.add_part(file, first, each_file)
    return finish(connection, text, types, retype, files, all_rows=choice.all_rows)


def _scan_of(sources: Sequence[Source]) -> str:
    assert sources[0].format.scan
    return sources[0].format.scan(sources)


def _from_scan(connection: duckdb.DuckDBPyConnection, selection: Selection, choice: Choice) -> Table:
    def names_in(source: Source) -> list[str]:
        with source.reading():
            return connection.sql(f"FROM {_scan_of([source])}").columns

    readable = dict(selection.each(names_in))
    if not readable:
        raise ToolError(
            f"None of these files can be read. {selection.skipped[0]['path']}: {selection.skipped[0]['reason']}"
        )
    first = next(iter(readable))
    query = f"FROM {_scan_of([first])}"
    if selection.is_batch:
        column = unique_names([*dict.fromkeys(name for names in readable.values() for name in names), "filename"])[-1]
        names = ", ".join(literal(each.name) for each in readable)
        query = f"SELECT *, [{names}][file_index::BIGINT + 1] AS {identifier(column)} FROM {_scan_of(list(readable))}"
    with first.reading():
        try:
            table = _with_strings_typed(connection, query, Table(row_runs=[(0, 1)]), selection, choice)
        except duckdb.OutOfMemoryException as error:
            raise MemoryError from error
    sample = connection.execute(f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (FROM {DATA} LIMIT 100)").fetchall()
    tokens = estimate_tokens("\n".join("\t".join(cell or "" for cell in row) for row in sample))
    table.raw_tokens = round(tokens * table.row_count / max(len(sample), 1))
    return table
