"""Parquet as rows of text, a part at a time."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from tiny_context.database import connect, describe_relation, file_literal
from tiny_context.model.context import report_progress
from tiny_context.model.document import Document
from tiny_context.model.locator import Unit
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.source import Source

_PART_CELLS = 100_000
_ON_ONE_LINE = str.maketrans("\t\r\n", "   ")


def scan(sources: Sequence[Source]) -> str:
    """The SQL that reads the files, stacked by column name. A folder named `year=2024` must not add a column."""
    paths = ", ".join(file_literal(source.local_path) for source in sources)
    return f"read_parquet([{paths}], union_by_name = true, hive_partitioning = false)"


def glance(source: Source) -> str:
    columns, rows = describe_relation(scan([source]))
    return f"{count(rows, 'row')}: {listing([name for name, _ in columns], 8)}"


def read_parts(source: Source, block: int = 1) -> Iterator[Document]:
    """Parts start at the same rows whatever `block` is."""
    columns, total = describe_relation(scan([source]))
    names, size = [name for name, _ in columns], max(_PART_CELLS // len(columns), 1)
    first = (min(max(block, 1), max(total, 1)) - 1) // size * size
    with closing(connect()) as connection:
        for start in range(first, max(total, 1), size):
            report_progress(start, total, "Reading rows")
            query = f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (FROM {scan([source])} LIMIT {size} OFFSET {start})"
            rows = connection.execute(query).fetchall()
            text = "".join("\t".join((cell or "").translate(_ON_ONE_LINE) for cell in row) + "\n" for row in rows)
            yield Document(
                text=text, unit=Unit.ROWS, first=start + 1, total=total, column_names=names, notes=source.notes
            )
