"""Following the link under the cursor."""

import os
import re
from typing import NamedTuple

from tiny_context import ToolError, call
from tiny_context.host import FORMATS, Link, kind_of, links_in, resolve_link, view_document
from tiny_context_lsp.positions import Counting, Lines, Span

_LABEL = re.compile(r"!?\[(?:[^\[\]]|\[[^\[\]]*\])*\](?:\(|:)\s*<?$")
"""What precedes a target, since the cursor is as likely to be on a link's words."""
_REFERENCE = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\](?:\[([^\[\]]*)\])?")
_DEFINITION = re.compile(r"\[([^\[\]]+)\]:\s*<?$")
_LONGEST_LABEL = 1_000
_PREVIEW_LINES = 20
_PREVIEW_CHARACTERS = 1_500


class Destination(NamedTuple):
    path: str
    span: Span


class Preview(NamedTuple):
    origin: Span
    title: str
    text: str
    is_markdown: bool = False


def destination_of(path: str, text: str, line: int, units: int, counting: Counting) -> Destination | None:
    """`line` and `units` are the editor's. Raises a ToolError for a broken link."""
    link = _link_at(path, Lines(path, text, counting), line, units)
    target = link and resolve_link(path, link.target)
    if not target or os.path.isdir(target.path):
        return None
    row = 0
    if target.locator:
        view = view_document(target.path)
        first_line = str(target.locator.get("lines", "")).partition("-")[0]
        start = int(first_line) if first_line else view.position_of(target.locator)[0]
        row = Lines(target.path, view.text, counting).row(start)
    return Destination(target.path, Span(row, 0, row, 0))


def preview_of(path: str, text: str, line: int, units: int, counting: Counting) -> Preview | None:
    lines = Lines(path, text, counting)
    if not (link := _link_at(path, lines, line, units)):
        return None
    origin = lines.span(link.line, link.column, link.end_column - link.column)
    try:
        target = resolve_link(path, link.target)
    except ToolError as error:
        return Preview(origin, link.target, str(error))
    if not target or os.path.isdir(target.path):
        return None
    try:
        is_markdown = FORMATS[kind_of(target.path)].has_markup
        section = call("read_section", {"path": target.path, "locator": target.locator}).data
    except ToolError:
        return None  # An image, say, which has no text to show.
    whole = section["text"].strip("\n")
    shown = "\n".join(whole[:_PREVIEW_CHARACTERS].split("\n")[:_PREVIEW_LINES])
    return Preview(origin, link.target, shown + ("\n…" if shown != whole or section["next"] else ""), is_markdown)


def _link_at(path: str, lines: Lines, row: int, units: int) -> Link | None:
    line, column = lines.place_of(row, units)
    links = links_in(path)
    for link in sorted((each for each in links if each.line == line), key=lambda each: each.column):
        label = _LABEL.search(lines[line], max(link.column - _LONGEST_LABEL, 0), link.column - 1)
        if (label.start() + 1 if label else link.column) <= column <= link.end_column:
            return link
    return _reference_at(links, lines, line, column)


def _reference_at(links: list[Link], lines: Lines, line: int, column: int) -> Link | None:
    """`[words][label]` or `[label]`. The core lists such a link only where its label is defined."""
    nearby = _REFERENCE.finditer(lines[line], max(column - _LONGEST_LABEL, 0), column + _LONGEST_LABEL)
    if use := next((each for each in nearby if each.start() < column <= each.end()), None):
        label = (use[2] or use[1]).casefold().split()
        for link in links:
            defined = _DEFINITION.search(lines[link.line], max(link.column - _LONGEST_LABEL, 0), link.column - 1)
            if defined and defined[1].casefold().split() == label:
                return Link(link.target, line, use.start() + 1, use.end() + 1)
    return None
