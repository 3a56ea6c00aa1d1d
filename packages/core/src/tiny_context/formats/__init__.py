"""A reader for each format, and the registry of what they declare.

Code outside this package imports only the names below. It asks `source.format` for properties and views.
"""

from tiny_context.formats.declaration import Format, Layout, NamedTables, Pages, late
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
from tiny_context.formats.image.encoding import PNG_EXTENSION, encode_images
from tiny_context.formats.info import FORMATS, FormatInfo
from tiny_context.formats.ocr import ocr_advice
from tiny_context.formats.registry import REGISTRY

declared_programs = late(__name__, "code.survey.declared_programs")
locked_packages = late(__name__, "values.locks.locked_packages")
MANIFESTS = ("package.json", "pyproject.toml")
"""The files that `declared_programs` reads."""
decode_image = late(__name__, "image.frames.decode")

__all__ = [
    "FORMATS",
    "MANIFESTS",
    "PNG_EXTENSION",
    "REGISTRY",
    "Format",
    "FormatInfo",
    "Layout",
    "NamedTables",
    "Pages",
    "checked_as",
    "declared_programs",
    "decode_image",
    "encode_images",
    "is_damaged_text",
    "locked_packages",
    "names_document",
    "names_of",
    "names_prose",
    "ocr_advice",
    "parse_json",
    "schema_format",
    "values_format",
]
