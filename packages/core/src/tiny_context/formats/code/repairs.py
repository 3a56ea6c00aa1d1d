"""Valid code that a grammar stumbles on, respelt for the parser alone. Every byte keeps its place."""

import re

from tree_sitter import Node

from tiny_context.formats.code.grammars import Grammar

_MACRO = rb"[A-Z_][A-Z0-9_]{2,}\b(?:\([^()\n]*\))?"
_FINAL = rb"(?:final|[A-Z_]+_FINAL)\b"
_IN_CLASS_HEAD = re.compile(
    rb"\b(?:class|struct)[ \t]+((?:%b[ \t]+)+)(?!%b)\w+(?: final| (%b))?\s*(?:\{|:[^:])" % (_MACRO, _FINAL, _FINAL)
)
# A line of capitals is no stray if it ends a #define, heads a block, or is the return type of the line below.
_STRAY_MACROS = re.compile(
    rb"(?m)(?<!\\\n)^[ \t]*(%b)[ \t]*$(?!\s*[{*]|\n[\w:]*[a-z]\w* ?\()" % _MACRO
    + rb"|^[ \t]*((?:Q_SIGNALS|signals):)|\b(?:public|protected|private) (slots|Q_SLOTS):"
)
_ELSE_BRANCH = re.compile(
    rb"(?m)^[ \t]*#[ \t]*if.*\n((?:(?![ \t]*#[ \t]*(?:if|el|endif)).*\n)*+)"
    rb"((?:(?![ \t]*#[ \t]*(?:if|endif)).*\n)*+)[ \t]*#[ \t]*endif.*"
)


def parse_forgivingly(grammar: Grammar, code: bytes) -> Node:
    if grammar.wheel == "cpp":
        # `class API Name {` would pass for a function.
        code = _IN_CLASS_HEAD.sub(_blanked, code)
    root = grammar.parse(code)
    if not root.has_error:
        return root
    if grammar.wheel in ("c", "cpp"):
        respelt = _ELSE_BRANCH.sub(_blanked_if_unbalanced, _STRAY_MACROS.sub(_blanked, code))
    elif grammar.wheel == "kotlin":
        # Its grammar wants a line end after a class's last member.
        respelt = re.sub(rb"(?<=[^\s{;]) \}", b";}", code)
    else:
        return root
    return root if respelt == code else min(root, grammar.parse(respelt), key=_unparsed_bytes)


def _blanked(match: re.Match[bytes]) -> bytes:
    text = bytearray(match[0])
    for start, end in map(match.span, range(1, match.re.groups + 1)):
        if start >= 0:
            text[start - match.start() : end - match.start()] = b" " * (end - start)
    return bytes(text)


def _blanked_if_unbalanced(match: re.Match[bytes]) -> bytes:
    """Where each branch of an `#if` opens or closes the same bracket, only the first branch is kept."""
    kept = match[1]
    if all(kept.count(opener) == kept.count(closer) for opener, closer in (b"{}", b"()")):
        return match[0]
    before, after = match.string[match.start() : match.start(1)], match.string[match.end(1) : match.end()]
    return re.sub(rb"[^\n]", b" ", before) + kept + re.sub(rb"[^\n]", b" ", after)


def _unparsed_bytes(root: Node) -> int:
    total, pending = 0, [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            total += node.end_byte - node.start_byte + 1
        else:
            pending += [child for child in node.children if child.has_error]
    return total
