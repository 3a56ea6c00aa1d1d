"""Unified diffs, outlined by file and hunk."""

from tiny_context.formats.declaration import MARKUP_STREAM_BYTES, Format, Layout, late

PATCH = Format(
    "patch",
    "patch diff",
    layout=Layout.CODE,
    streams_above=MARKUP_STREAM_BYTES,
    document=late(__name__, "reader.read_document"),
    syntax=late(__name__, "reader.check_syntax"),
)
FORMATS = [PATCH]
