"""Lock and config files whose names don't say which syntax they have."""

import re
from contextlib import suppress

from tiny_context.formats.declaration import Format
from tiny_context.formats.values import JSON, TOML, XML, YAML, allows_comments
from tiny_context.sources.names import base_name
from tiny_context.sources.source import Source

_CONFIG_NAME = r".*\.(?:lock|lockfile|resolved|config)|\.[\w.-]+rc"
_YAML_NAME = r".*\.(?:lock|lockfile)|\.[\w.-]+rc"
"""Many a `.config` with a syntax of its own would parse as YAML too."""


def config_format(source: Source) -> Format | None:
    """For a file whose name claims no format."""
    if allows_comments(source) and re.match(r"\s*(?:\{|/[/*])", source.sample):
        return JSON
    name = base_name(source.name).lower().removesuffix(".gz")
    if not re.fullmatch(_CONFIG_NAME, name):
        return None
    text = source.sample if source.is_all_in_head else source.sample.rpartition("\n")[0]
    first = next((line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")), "")
    if first.lstrip().startswith("<") and _is_xml(text):
        return XML
    if re.search(r"(?m)^\[.+\]\s*$", text) and _is_toml(text, is_whole=source.is_all_in_head):
        return TOML
    # Yarn 1 has a syntax of its own, in which a key has no colon before its value.
    starts_as_yaml = re.match(r"---|[\w\"'.-]+:(?: |$)", first) and not re.search(r'(?m)^  version "', text)
    return YAML if starts_as_yaml and re.fullmatch(_YAML_NAME, name) else None


def _is_xml(start: str) -> bool:
    from xml.parsers import expat

    with suppress(expat.ExpatError):
        return bool(expat.ParserCreate().Parse(start, False))
    return False


def _is_toml(text: str, *, is_whole: bool) -> bool:
    """An INI file looks much the same, so only parsing tells. The start of a file may end inside its last value."""
    from tiny_context.formats.values.toml import parse_toml

    ends = [len(text)] if is_whole else [match.start() for match in re.finditer(r"(?m)^\[|^[\w-]+ = ", text)][-1:]
    with suppress(ValueError, RecursionError):
        return bool(parse_toml(text[: ends[0]]))
    return False
