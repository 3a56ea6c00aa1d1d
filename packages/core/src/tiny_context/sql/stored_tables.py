"""A database's table as a table to be typed. Every row is data, and NULL stays apart from empty text."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import NoneType
from typing import Any

from tiny_context.model.errors import PastLimit, UnreadableFile, nearest
from tiny_context.model.limits import STREAM_SIZE
from tiny_context.model.notes import Code, Note
from tiny_context.model.stored_tables import FIRST_ROW, SHOWN_BLOB_BYTES, StoredTable, blob_literal, blob_text
from tiny_context.reply.phrases import listing, one_line
from tiny_context.reply.tokens import estimate_tokens
from tiny_context.sources.source import Source
from tiny_context.sql.advice import sql_name
from tiny_context.sql.staging import SAMPLE_ROWS, Spool, TextTable
from tiny_context.sql.table import Choice, Table
from tiny_context.tables.column_names import unique_names
from tiny_context.tables.readings import Style
from tiny_context.views.tables import stored_tables

_TYPES_WHEN_EMPTY = {"DATE|STAMP": "TIMESTAMP", "INT|BOOL": "BIGINT", "REAL|FLOA|DOUB|NUM|DEC": "DOUBLE"}
"""By what a column's declared type holds."""
_LISTED_CHARACTERS = 6_000


def sole_table(source: Source) -> StoredTable | None:
    tables = [table for table in stored_tables(source) if not (table.is_internal or table.is_view)]
    return tables[0] if len(tables) == 1 else next((each for each in tables if each.name.lower() == "t"), None)


def table_named(source: Source, wanted: str | None) -> StoredTable:
    if wanted is None:
        found = sole_table(source)
    else:
        found = next((each for each in stored_tables(source) if each.name.casefold() == wanted.casefold()), None)
    if found is None:
        raise no_such_table(source, [wanted] if wanted else [])
    return found


def no_such_table(source: Source, wanted: Iterable[str]) -> UnreadableFile:
    """Lists the tables with their columns, so that the next query can be right."""
    tables = [table for table in stored_tables(source) if not (table.is_internal or table.fault)]
    if not tables:
        return source.error("the database holds no tables. Check that it is the right file.")
    names = [table.name for table in tables]
    misses = [
        f"there is no table {one_line(each, 80)}."
        + "".join(f" Did you mean {sql_name(near)}?" for near in nearest(each, names, 1))
        for each in sorted(wanted)
        if any(map(str.isalnum, each))
    ]
    lines = [f"  {sql_name(table.name)}({listing(list(map(sql_name, table.names)), 40)})" for table in tables]
    if sum(map(len, lines)) > _LISTED_CHARACTERS:
        lines = [listing(list(map(sql_name, names)), 300)]
    cause = max(misses, key=len, default="no one table is t, and the SQL names none.")
    return source.error("\n".join([f"{cause} Name any of these in the SQL, as written here, or give sheet:", *lines]))


def stage_stored(source: Source, choice: Choice, folder: Path, *, as_text: bool = False) -> TextTable:
    """`as_text` is for comparing: every column stays text, and a long blob is a mark with its checksum."""
    assert source.format.database
    stored, spool = table_named(source, choice.sheet), Spool(folder, keeps_empty_text=True)
    table = Table(place=f'{stored.noun} "{stored.name}"', row_runs=[] if stored.is_view else [(0, FIRST_ROW)])
    kinds: list[set[type]] = [set() for _ in stored.columns]
    samples = [Counter[str]() for _ in stored.columns]
    infinite, first_rows = set[int](), list[tuple[Any, ...]]()
    spell_blob = _marked_blob if as_text else blob_literal
    for rows in source.format.database.rows(source, stored):
        columns = []
        for at, cells in enumerate(zip(*rows, strict=True)):
            kinds[at] |= (own := set(map(type, cells)))
            if float in own and (math.inf in cells or -math.inf in cells):
                infinite.add(at)
            columns.append(_texts(cells, own, spell_blob))
            sampled = columns[-1][: max(SAMPLE_ROWS - table.row_count, 0)]
            samples[at].update(text for text in sampled if text is not None)
        spool.write(columns)
        if spool.size > STREAM_SIZE.bytes:
            raise PastLimit(source.name, f"{table.place} is over {STREAM_SIZE}.")
        first_rows += rows[: max(100 - table.row_count, 0)]
        table.row_count += len(rows)
    table.raw_tokens = _tokens(first_rows, table.row_count)

    names, casts = unique_names(stored.names), dict[int, str]()
    for at, column in enumerate(stored.columns):
        kinds[at].discard(NoneType)
        if not as_text and (cast := _cast(f"c{at}", kinds[at], column.type, is_infinite=at in infinite)):
            casts[at] = cast
        elif bytes in kinds[at] and not as_text:
            text = f"{sql_name(names[at])} holds blobs among other values; those are written x'…' in hex."
            table.column_notes.append(Note(Code.COLUMN, text, names[at]))
    selected = ", ".join(f"{casts.get(at, f'c{at}')} AS c{at}" for at in range(len(names)))
    return TextTable(
        f"SELECT {selected} FROM ({spool.query(list(range(len(names))))})",
        names,
        samples,
        table.row_count <= SAMPLE_ROWS,
        [Style(stored_as_numbers=float in each or each == {int}, given=choice.conventions) for each in kinds],
        table,
        already_typed=frozenset(casts),
    )


def _texts(cells: Sequence[Any], kinds: set[type], spell_blob: Callable[[bytes], str]) -> Sequence[str | None]:
    if kinds <= {str, NoneType}:
        return cells
    if kinds <= {int, float}:
        return list(map(str, cells))
    return [None if cell is None else spell_blob(cell) if type(cell) is bytes else str(cell) for cell in cells]


def _marked_blob(blob: bytes) -> str:
    if len(blob) <= SHOWN_BLOB_BYTES:
        return blob_literal(blob)
    return f"[blob, {len(blob):,} bytes, CRC {zlib.crc32(blob):08x}]"


def _cast(column: str, kinds: set[type], declared: str, *, is_infinite: bool) -> str | None:
    """None leaves the column to the rules for every format, which add up 0.1 and 0.2 exactly and know dates."""
    if kinds == {bytes}:
        return f"unhex({column}[3:-2])"
    if kinds == {int}:
        return f"{column}::BIGINT"
    if is_infinite and kinds <= {int, float}:
        return f"{column}::DOUBLE"
    matching = (f"NULL::{kind}" for words, kind in _TYPES_WHEN_EMPTY.items() if re.search(words, declared.upper()))
    return None if kinds else next(matching, None)


def _tokens(first_rows: list[tuple[Any, ...]], total: int) -> int:
    cells = (cell for row in first_rows for cell in row if cell is not None)
    text = "\t".join(blob_text(cell) if type(cell) is bytes else str(cell) for cell in cells)
    return round(estimate_tokens(text) * total / max(len(first_rows), 1))
