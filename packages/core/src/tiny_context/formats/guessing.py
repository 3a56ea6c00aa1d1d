"""Choosing a format when the caller's purpose says more than a file's name and content do."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from tiny_context.formats import detection
from tiny_context.formats.declaration import Format
from tiny_context.formats.plain_text import PROSE_EXTENSIONS, TEXT
from tiny_context.formats.registry import REGISTRY
from tiny_context.formats.values import JSON, JSONL, YAML, allows_comments
from tiny_context.sources.names import extension_of
from tiny_context.sources.source import Source

if TYPE_CHECKING:
    from tiny_context.model.values import Report, Values


def names_of(is_wanted: Callable[[Format], object]) -> str:
    """For a message: `JSON, JSONL, YAML or TOML`."""
    *others, last = [each.name for each in REGISTRY.formats if is_wanted(each)]
    return f"{', '.join(others)} or {last}" if others else last


def names_prose(path: str) -> bool:
    return extension_of(path) in PROSE_EXTENSIONS


def names_document(path: str) -> bool:
    """Whether a name suggests a document or a table, even one that can't be read."""
    claimed = REGISTRY.named(path)
    return bool(claimed.glance and not claimed.is_plain) if claimed else extension_of(path) in ("txt", "db")


def values_format(source: Source, *, as_records: bool = False) -> Format | None:
    """The format in which to read a source as values. Text or a log that starts like JSON is tried as JSON."""
    found, start = source.format, source.head.lstrip()[:1]
    if not (found.is_plain or found.is_log):
        return found if found.values else None
    if start == b"{":
        return JSONL if as_records or found.is_log else JSON
    if start == b"[":
        return JSON
    if as_records:
        return None if start else JSONL
    return YAML if found.is_plain and source.is_piped else None


def schema_format(source: Source) -> Format:
    """A schema is JSON, unless its name says that it is another document of values."""
    claimed = source.claimed_format
    return claimed if claimed and claimed.values and not claimed.value_per_line else JSON


def parse_json(source: Source, text: str, report: "Report", line: int = 1) -> "Iterator[Values]":
    """Strict JSON that starts on some line of a source, whatever the source's format."""
    from tiny_context.formats.values.json_parser import JsonParser

    return JsonParser(source, text, line=line).parse(report)


def checked_as(source: Source, found: Format | None) -> Format:
    """The format whose rules a file is meant to follow: what its name claims, or else what it was `found` to be."""
    if source.claimed_format:
        return source.claimed_format
    is_broken_json = found in (None, TEXT) and re.match(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"', source.head)
    if allows_comments(source) or is_broken_json:
        return JSON
    # An unknown extension names a format of its own, which need not follow the rules of a table that it resembles.
    is_foreign = found and found.is_delimited and extension_of(source.name) not in ("", "txt", "text", "dat")
    return TEXT if found is None or is_foreign else found


def is_damaged_text(source: Source) -> bool:
    """Whether a file that could not be identified is text with NULs in it, and no known binary format."""
    claimed = source.claimed_format
    if (claimed and claimed.is_binary) or b"\x00" not in source.head:
        return False
    return not detection.has_signature(source.head, REGISTRY.formats)
