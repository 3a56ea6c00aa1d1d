"""Text with no syntax that we know. Any readable file that is no other format is this."""

from tiny_context.formats.declaration import PLAIN_STREAM_BYTES, Format, Layout, late

PROSE_EXTENSIONS = ("txt", "text", "rst", "adoc", "tex")
TEXT = Format(
    "text",
    "rst adoc tex ini cfg conf properties",
    editor_languages="plaintext text restructuredtext rst asciidoc latex tex",
    layout=Layout.WRAPPED,
    is_plain=True,
    streams_above=PLAIN_STREAM_BYTES,
    holds_settings=True,
    profile_names="text txt",
    document=late(__name__, "reader.read_document"),
    is_prose=late(__name__, "reader.is_prose"),
    syntax=late(__name__, "reader.check_syntax"),
    glance=late(__name__, "reader.glance"),
)
FORMATS = [TEXT]
