"""What validate_file finds in a buffer, and the schema that applies to it."""

import os
import re
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tiny_context import ToolError, call
from tiny_context.host import FORMATS, kind_of
from tiny_context_lsp.positions import Counting, Lines, Span

_SCHEMA_COMMENT = re.compile(r"(?m)^#(?: *yaml-language-server: *\$schema=|:schema +)(.*\S)")
_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|[^\s,)\]}>"']*[^\s,)\]}>"':]|.?""")
"""A problem has only a start, so its underline runs to the end of the string or word there."""


class Problem(NamedTuple):
    span: Span
    severity: str
    message: str


def problems_in(path: str, text: str, mapped_schema: str | None, counting: Counting) -> list[Problem]:
    """`text` is the file's buffer. A schema that the file names wins over one from the settings."""
    lines = Lines(path, text, counting)
    problems = []
    data = None
    if schema := _schema_for(path, text, mapped_schema):
        try:
            data = call("validate_file", {"path": path, "schema": schema}).data
        except ToolError as error:
            problems.append(Problem(lines.whole(1), "warning", f"Not checked against its schema. {error}"))
    data = data or call("validate_file", {"path": path}).data
    for group in data["problems"]:
        places = [group, *group.get("places", [])]
        problems += [Problem(_span(place, lines), group["severity"], _message(place)) for place in places]
        if unlisted := group["count"] - len(places):
            last = problems.pop()
            problems.append(last._replace(message=f"{last.message} ({unlisted:,} more like this are not marked)"))
    if unlisted := data["total"] - len(data["problems"]):
        problems.append(Problem(lines.whole(1), "warning", f"{unlisted:,} more problems are not marked."))
    return problems


def _span(place: dict[str, Any], lines: Lines) -> Span:
    line = place["line"] or 1
    if not (column := place["column"]):
        return lines.whole(line)
    token = _TOKEN.match(lines[line], column - 1)
    return lines.span(line, column, len(token[0]) if token else 0)


def _message(place: dict[str, Any]) -> str:
    return f"{place['pointer']}: {place['message']}" if place["pointer"] else str(place["message"])


def _schema_for(path: str, text: str, mapped: str | None) -> str | None:
    # A file that is half typed may look like something else, and is then only checked for syntax.
    with suppress(ToolError):
        if (mapped or "schema" in text) and FORMATS[kind_of(path)].takes_schema:
            return _local_schema(path, text) or mapped
    return None


def _local_schema(path: str, text: str) -> str | None:
    named = comment[1] if (comment := _SCHEMA_COMMENT.search(text)) else ""
    if not named and "$schema" in text:
        with suppress(ToolError):
            found = call("extract", {"path": path, "jq": 'objects | ."$schema" | strings', "max_matches": 1})
            named = next((match["value"] for match in found.data["matches"]), "")
    if named.startswith("file:"):
        from urllib.request import url2pathname

        return url2pathname(urlsplit(named).path)
    return os.path.join(os.path.dirname(path), named) if named and not _REMOTE.match(named) else None
