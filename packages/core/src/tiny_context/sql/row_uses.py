"""What a query does with rows: which it picks by their text, and whether it lists, ranks or adds them up."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import duckdb

from tiny_context.database import literal
from tiny_context.sql.uses import Node, arguments_of, column_of, syntax_tree, text_of

_MATCHES = re.compile(r"~~[~*]?|\^@|contains|(?:starts|ends)_with|prefix|suffix|regexp_(?:matches|full_match)")
_PICKS = re.compile(
    r"(?:arg_?)?m(?:in|ax)\w*|count(?:_star|_?if)?|(?:first|last|any|nth)(?:_value)?|list|array_agg|string_agg"
    r"|row_number|(?:dense_)?rank|lag|lead"
)
"""The aggregates in which no figure is added to another."""
_AVERAGING_MACROS = {"geomean", "geometric_mean", "wavg", "weighted_avg"}


class TextTest(NamedTuple):
    """A condition that picks rows by a column's text, such as `item LIKE 'Total%'`."""

    column: str
    """Its name in lower case, or `#2`."""
    function: str
    text: str
    is_exact: bool
    """Else the column goes through some function first, and case is ignored."""
    is_aliased: bool

    def on(self, column: str) -> str:
        """SQL for this test. It holds none of the query's own code, so it may run before the session is locked."""
        value, text = f"trim({column}::VARCHAR)", literal(self.text.strip())
        if self.function.startswith("regexp"):
            return f"{self.function}({value}, {text}, '{'c' if self.is_exact else 'i'}')"
        value, text = (value, text) if self.is_exact else (f"lower({value})", f"lower({text})")
        return (
            f"{self.function}({value}, {text})" if self.function[0].isalpha() else f"({value} {self.function} {text})"
        )


class RowUses:
    def __init__(self, connection: duckdb.DuckDBPyConnection, sql: str) -> None:
        self._connection = connection
        tree = syntax_tree(connection, sql) if sql else []
        nodes = list(_nodes(tree))
        self._is_opaque = tree is None or any(node.get("show_type") == "SUMMARY" for node, _ in nodes)
        self._functions = {node["function_name"].lower() for node, _ in nodes if _is_call(node)}
        self._has_window = any(node.get("class") == "WINDOW" for node, _ in nodes)
        self._has_order = any(node.get("orders") for node, _ in nodes)
        self._has_subquery = sum("select_list" in node for node, _ in nodes) > 1
        aliases = {node["alias"].lower() for node, _ in nodes if node.get("class") and node.get("alias")}
        self.tests = [test for node, is_negated in nodes if not is_negated for test in _tests(node, aliases)]

    @cached_property
    def _aggregates(self) -> set[str]:
        if not self._functions:
            return set()
        query = "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'"
        return self._functions & _AVERAGING_MACROS.union(name for (name,) in self._connection.execute(query).fetchall())

    @property
    def adds_up(self) -> bool:
        return self._is_opaque or not all(map(_PICKS.fullmatch, self._aggregates))

    @property
    def gathers(self) -> bool:
        """Whether rows other than those shown may decide the answer."""
        is_ranked_apart = self._has_order and self._has_subquery
        return self._is_opaque or self._has_window or is_ranked_apart or bool(self._aggregates)

    @property
    def only_lists(self) -> bool:
        return not (self._has_order or self.gathers)


def _nodes(node: Any, is_negated: bool = False) -> Iterator[tuple[Node, bool]]:
    """Every node of a tree, and whether it stands under a NOT."""
    if isinstance(node, dict):
        yield node, is_negated
        is_negated ^= node.get("type") == "OPERATOR_NOT"
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _nodes(child, is_negated)


def _is_call(node: Node) -> bool:
    return node.get("class") in ("FUNCTION", "WINDOW") and not node.get("is_operator")


def _tests(node: Node, aliases: set[str]) -> Iterator[TextTest]:
    function = node.get("function_name", "").lower()
    if node.get("type") in ("COMPARE_EQUAL", "COMPARE_IN", "COMPARE_NOT_DISTINCT_FROM"):
        function, sides = "=", node.get("children") or [node["left"], node["right"]]
    elif node.get("class") == "FUNCTION" and _MATCHES.fullmatch(function):
        sides = arguments_of(node)
    else:
        return
    texts = [text for side in sides if (text := text_of(side)) is not None]
    for side in sides:
        for inner, _ in _nodes(side):
            if column := f"#{inner['index']}" if inner.get("class") == "POSITIONAL_REFERENCE" else column_of(inner):
                # A third argument holds a regex's options.
                is_exact = inner is side and (function == "=" or len(sides) == 2)
                wanted = texts if function == "=" else texts[:1]
                yield from (TextTest(column, function, text, is_exact, column in aliases) for text in wanted)
