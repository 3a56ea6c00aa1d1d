"""The CREATE statements of a SQL file.

No one grammar parses every dialect, so statements are found by how they begin, and the syntax tree says where each
one that it understood ends.
"""

import re

from tree_sitter import Node

from tiny_context.model.document import Document, Heading, close_sections
from tiny_context.reply.phrases import one_line

_KINDS = {
    **dict.fromkeys(["function", "procedure", "proc", "trigger"], "function"),
    **dict.fromkeys(["table", "view"], "struct"),
    **dict.fromkeys(["index", "type", "sequence", "domain", "policy"], "type"),
    **dict.fromkeys(["schema", "package"], "module"),
}
_PART = r"""(?:[\w$#]+|"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\])"""
_CREATE = re.compile(
    rf"^[ \t]*(?P<head>create\s+(?:[^\s;(]+\s+){{,6}}?(?P<kind>{'|'.join(_KINDS)})\s+"
    rf"(?:(?:concurrently|body|if\s+not\s+exists)\s+)*(?P<name>{_PART}(?:\.{_PART})*)"
    rf"(?:\s+on\s+{_PART}(?:\.{_PART})*)?)(?P<parameters>\s*\((?:[^()]|\([^()]*\)){{,400}}\)(?:\s*returns\s+\w+)?)?",
    re.IGNORECASE | re.MULTILINE,
)


def sql_definitions(document: Document, root: Node) -> list[Heading]:
    spans = {node.start_point.row: node for node in root.named_children}
    commented = {
        row
        for node in root.named_children
        if node.type == "marginalia"
        for row in range(node.start_point.row, node.end_point.row + 1)
    }
    found = []
    for match in _CREATE.finditer(document.text):
        if document.index_at(match.start()) not in commented:
            kind = _KINDS[match["kind"].lower()]
            title = match["head"] + (match["parameters"] or "" if kind == "function" else "")
            found.append(Heading(one_line(title), 1, match.start(), 0, re.sub(r'["`\[\]]', "", match["name"]), kind))
    headings = []
    for heading in close_sections(found, len(document.text)):
        statement = spans.get(document.index_at(heading.start))
        if statement and statement.type == "statement" and not statement.has_error and heading.kind != "function":
            last_row = statement.end_point.row
        else:
            # A routine's body holds semicolons of its own.
            find = document.text.rfind if heading.kind in ("function", "module") else document.text.find
            semicolon = find(";", heading.start, heading.end)
            last_row = document.index_at(semicolon if semicolon >= 0 else heading.end - 1)
        headings.append(heading._replace(end=min(document.block_span(last_row).end, heading.end)))
    return headings
