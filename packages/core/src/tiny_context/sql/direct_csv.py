"""The quick way into a big, regular CSV: DuckDB reads the file itself, and fails on anything irregular."""

import csv
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from itertools import islice

import duckdb

from tiny_context.database import literal
from tiny_context.sources.source import Source
from tiny_context.sql.staging import SAMPLE_ROWS, TextTable, styles_in, text_scan
from tiny_context.sql.table import Choice, Table
from tiny_context.tables.body import Body
from tiny_context.tables.delimited import Dialect, read_records
from tiny_context.tables.readings import Style
from tiny_context.tables.rows import filled_rows
from tiny_context.tables.sheets import tables_in

_WORTHWHILE_BYTES = 1 << 20
_TAIL_BYTES = 64 * 1024
_IRREGULAR = (
    duckdb.InvalidInputException,
    duckdb.ConversionException,
    duckdb.IOException,
    duckdb.NotImplementedException,
)


def load_directly(
    source: Source, dialect: Dialect, choice: Choice, load: Callable[[TextTable], int]
) -> TextTable | None:
    """`load` makes a table of the text, and returns its number of rows. None if the file is not regular."""
    if (text := _as_regular(source, dialect, choice)) is None:
        return None
    with ThreadPoolExecutor(1) as pool, suppress(*_IRREGULAR):
        runs = text.table.row_runs
        lines = pool.submit(copy_context().run, _line_count, source) if runs else None
        rows = text.table.row_count = load(text)
        # Fewer rows than lines means blank lines or line breaks in cells, which only the careful way accounts for.
        if lines is None or lines.result() == runs[0][1] + rows - 1:
            return text
    return None


def _as_regular(source: Source, dialect: Dialect, choice: Choice) -> TextTable | None:
    """None unless the file's start and end are both regular. The query raises if its middle is not."""
    is_plain = source.is_plain_file and source.size > _WORTHWHILE_BYTES and source.encoding.codec == "utf-8"
    if not is_plain or choice.range or dialect.spaced or dialect.backslash_escapes:
        return None
    first_rows = list(islice(filled_rows(read_records(source, dialect)), SAMPLE_ROWS))
    tables = tables_in(first_rows, None, choice.header_rows)
    if len(first_rows) < SAMPLE_ROWS or (found := next(tables, None)) is None:
        return None
    body, block = Body(found, "line"), found.block
    columns = [column for batch in body.batches() for column in batch]
    width = len(body.positions)
    is_even = all(len(row.cells) == width for row in body.first_rows)
    if (
        not body.rows
        or not is_even
        or block.blank_rows
        or block.footnotes
        or block.repeated_headers
        or block.comments
        or found.merged_cells
        or next(tables, None)
    ):
        return None
    skipped, has_breaks = body.first_rows[0].number - 1, len(body.runs) > 1
    if skipped != len(block.titles) + len(block.header) + dialect.skip_lines or (has_breaks and skipped > 1):
        return None
    last = _last_record(source, dialect)
    if len(last) != width or width - last.count("") < min(row.filled for row in body.first_rows):
        return None

    options = (
        f"skip = {skipped}, delim = {literal(dialect.delimiter)}, quote = {literal(dialect.quote)}, "
        f"escape = {literal(dialect.quote)}, buffer_size = {8 << 20}"
    )
    # `coalesce` copies text, which the first test spares nearly every row.
    irregular = [f"c0 IS NULL AND coalesce({', '.join(f'c{at}' for at in range(width))}) IS NULL"]
    irregular.append("starts_with(c0, '#')" if not any(cell.startswith("#") for cell in columns[0]) else "false")
    for row in block.header:
        irregular.append(
            " AND ".join(f"c{at} = {literal(str(cell))}" for at, cell in enumerate(row.cells[:3]) if cell) or "false"
        )
    query = (
        f"FROM {text_scan(source.local_path, width, options)} "
        f"WHERE CASE WHEN {' OR '.join(irregular)} THEN error('an irregular row') ELSE true END"
    )
    samples = [Counter(cell for column in columns[at::width] for cell in column if cell) for at in range(width)]
    table = Table(
        row_unit="line",
        row_runs=[] if has_breaks else body.runs,
        notes=body.notes(header_was_given=choice.header_rows is not None),
        raw_tokens=source.estimated_tokens(),
    )
    styles = styles_in(body, Style(dialect.delimiter), choice)
    return TextTable(query, body.names, samples, False, styles, table, is_direct=True)


def _last_record(source: Source, dialect: Dialect) -> list[str]:
    tail = b"".join(source.chunks(source.size - _TAIL_BYTES)).decode("utf-8", "replace")
    lines = tail.rstrip("\r\n").split("\n")
    start = len(lines) - 1
    while start > max(len(lines) - 50, 1) and "".join(lines[start:]).count(dialect.quote) % 2:
        start -= 1
    try:
        return next(csv.reader(["\n".join(lines[start:])], **dialect.reader_arguments), [])
    except csv.Error:
        return []


def _line_count(source: Source) -> int:
    """Up to the last line that holds something."""
    lines, trailing = 1, 0
    for chunk in source.chunks():
        lines += len(chunk) - len(chunk.replace(b"\n", b""))  # Quicker than `count` where lines are not tiny.
        end = chunk[-1000:]
        trailing = end.count(b"\n", len(end.rstrip(b"\r\n")))
    return lines - trailing
