"""A reader for each format, and the registry of what they declare.

Code outside this package imports only the names below. It asks `source.format` for properties and views.
"""

from tiny_context.formats.declaration import Format, Layout, NamedTables
from tiny_context.formats.guessing import (
    checked_as,
    is_damaged_text,
    names_document,
    names_of,
    names_prose,
    parse_json,
    schema_format,
    values_format,
)
from tiny_context.formats.info import FORMATS, FormatInfo
from tiny_context.formats.registry import REGISTRY

__all__ = [
    "FORMATS",
    "REGISTRY",
    "Format",
    "FormatInfo",
    "Layout",
    "NamedTables",
    "checked_as",
    "is_damaged_text",
    "names_document",
    "names_of",
    "names_prose",
    "parse_json",
    "schema_format",
    "values_format",
]
