"""The CREATE statements of a SQL file.

No one grammar parses every dialect, so statements are found by how they begin, and end at a semicolon that is in no
comment or string.
"""

import re
from collections import deque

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
_PACKAGE = re.compile(r"(?i)\spackage\s")
_COMMENT_OR_STRING = re.compile(
    r"""--[^\n]*|(?P<block>/\*.*?(?:\*/|\Z))|'[^']*'|"[^"\n]*"|`[^`\n]*`|(?P<end>;)""", re.DOTALL
)


def sql_definitions(document: Document) -> list[Heading]:
    text, found, position = document.text, [], 0
    for match in _CREATE.finditer(text):
        if match.start() < position:
            continue
        # Dialects escape quotes differently, so a string that seems to run on into a CREATE is not believed.
        last = deque(_COMMENT_OR_STRING.finditer(text, position, match.start()), maxlen=1)
        is_in_comment = last and last[0]["block"] and not last[0]["block"].endswith("*/")
        if is_in_comment and (closer := text.find("*/", match.start())) >= 0:
            position = closer + 2
            continue
        position = match.start()
        kind = _KINDS[match["kind"].lower()]
        title = match["head"] + (match["parameters"] or "" if kind == "function" else "")
        found.append(Heading(one_line(title), 1, match.start(), 0, re.sub(r'["`\[\]]', "", match["name"]), kind))
    return [
        heading._replace(end=min(document.block_span(document.index_at(_last_offset(text, heading))).end, heading.end))
        for heading in close_sections(found, len(text))
    ]


def _last_offset(text: str, heading: Heading) -> int:
    if heading.kind == "function" or _PACKAGE.search(heading.title):
        # A routine's body holds semicolons of its own.
        semicolon = text.rfind(";", heading.start, heading.end)
    else:
        marks = _COMMENT_OR_STRING.finditer(text, heading.start, heading.end)
        semicolon = next((mark.start() for mark in marks if mark["end"]), text.find(";", heading.start, heading.end))
    return semicolon if semicolon >= 0 else heading.end - 1
