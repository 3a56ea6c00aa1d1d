"""Whether source code parses."""

import json
import re
import sys
import warnings
from collections import Counter

from tree_sitter import Node

from tiny_context.database import connect
from tiny_context.formats.code import language_of
from tiny_context.formats.code.definitions import first_error
from tiny_context.formats.code.grammars import grammar_for
from tiny_context.formats.code.repairs import parse_forgivingly
from tiny_context.model.values import Position, Problem, Syntax
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_FULLY_PARSED = ("JavaScript", "TypeScript", "Go", "Rust", "Java", "Ruby", "PHP")
"""The grammars of the other languages stumble on sound code: macros, dialects, newer syntax."""
_NEWER_PYTHON = re.compile(
    r"""^\s*(?:type \w+|(?:async )?(?:def|class) \w+\[|except\*? [\w.]+,)|\b[rR]?[fFtT][rR]?["']"""
)


def check_syntax(source: Source) -> Syntax:
    text = read_text(source)
    if language_of(source) == "SQL":
        problem = _sql_problem(text)
    elif not grammar_for(language_of(source) or "", "", b""):
        return Syntax(is_checked=False)
    else:
        problem = _python_problem(source, text) if language_of(source) == "Python" else _grammar_problem(source, text)
    if language_of(source) != "Python":
        is_certain = problem is None or (language_of(source) in _FULLY_PARSED and _is_unbalanced(source, text))
    else:
        # This Python can't parse what later ones added, but the grammar can.
        line = text.split("\n")[problem.position.line - 1] if problem and problem.position else ""
        is_certain = not (
            sys.version_info < (3, 14) and _NEWER_PYTHON.search(line) and not _grammar_problem(source, text)
        )
    if problem and not is_certain:
        doubt = "; this may be syntax that the parser doesn't know, so run its compiler"
        problem = problem._replace(message=problem.message + doubt, severity="warning")
    return Syntax(problem, is_certain)


def _parsed(source: Source, code: bytes) -> Node:
    grammar = grammar_for(language_of(source) or "", source.name, code)
    assert grammar
    return parse_forgivingly(grammar, code)


def _python_problem(source: Source, text: str) -> Problem | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text.replace("\0", " "), "<file>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return Problem(error.msg, Position(min(error.lineno or 1, text.count("\n") + 1), error.offset or 1))
    except (MemoryError, RecursionError):  # Either is how Python's parser says that its stack is full.
        raise source.too_deep() from None
    return None


def _sql_problem(text: str) -> Problem | None:
    """The text goes to DuckDB's parser as a value, so none of it is run."""
    code = text.replace("\0", " ").encode("utf-8", "replace")
    with connect() as database:
        [(tree,)] = database.execute("SELECT json_serialize_sql(?::VARCHAR)", [code.decode()]).fetchall()
    # This complaint comes only once every statement has been parsed.
    if not tree.startswith('{"error":true') or "Only SELECT statements can be serialized" in tree:
        return None
    offset = json.loads(tree).get("position")
    if offset is None:
        return Problem("syntax error")
    before = code[: int(offset)].decode("utf-8", "replace")
    return Problem("syntax error", Position(before.count("\n") + 1, len(before) - before.rfind("\n")))


def _is_unbalanced(source: Source, text: str) -> bool:
    """Every grammar lags behind its language, but no new syntax leaves a bracket or a quotation mark unclosed."""
    code = text.encode("utf-8", "replace")
    pending, tokens = [_parsed(source, code)], Counter[str]()
    while pending:
        node = pending.pop()
        pending += node.children
        if not node.is_named and not node.is_missing:
            tokens.update(node.type)
    return any(tokens[opener] != tokens[closer] for opener, closer in ("()", "[]", "{}")) or tokens['"'] % 2 == 1


def _grammar_problem(source: Source, text: str) -> Problem | None:
    code = text.encode("utf-8", "replace")
    root = _parsed(source, code)
    if not root.has_error:
        return None
    node = first_error(root)
    row, offset = node.start_point
    column = len(code[node.start_byte - offset : node.start_byte].decode("utf-8", "replace"))
    return Problem(f"missing {node.type}" if node.is_missing else "syntax error", Position(row + 1, column + 1))
