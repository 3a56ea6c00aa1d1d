"""Markdown, as CommonMark and GitHub read it."""

from tiny_context.formats.declaration import MARKUP_STREAM_BYTES, Format, Layout, late

FORMATS = [
    Format(
        "Markdown",
        "md markdown mdx",
        editor_languages="markdown mdx",
        layout=Layout.WRAPPED,
        has_markup=True,
        streams_above=MARKUP_STREAM_BYTES,
        profile_names="markdown md",
        document=late(__name__, "reader.read_document"),
        grids=late(__name__, "pipe_tables.read_grids"),
        links=late(__name__, "links.read_links"),
        glance=late(__name__, "reader.glance"),
    )
]
