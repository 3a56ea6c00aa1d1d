"""Logs. Their layouts are learned from their lines, in `tiny_context.logs`."""

from tiny_context.formats.declaration import PLAIN_STREAM_BYTES, Format

LOG = Format("log", "log", editor_languages="log", is_log=True, streams_above=PLAIN_STREAM_BYTES)
FORMATS = [LOG]
