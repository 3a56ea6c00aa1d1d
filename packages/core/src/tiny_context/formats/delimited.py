"""CSV and its relatives. `tiny_context.tables.delimited` works out the dialect and reads the records."""

from tiny_context.formats.declaration import PLAIN_STREAM_BYTES, Format
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.source import Source


def _glance(source: Source) -> str:
    from tiny_context.tables.delimited import find_header, sniff_dialect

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


CSV = Format(
    "CSV",
    "csv tsv tab psv",
    editor_languages="csv tsv",
    is_delimited=True,
    streams_above=PLAIN_STREAM_BYTES,
    holds_settings=True,
    glance=_glance,
)
FORMATS = [CSV]
