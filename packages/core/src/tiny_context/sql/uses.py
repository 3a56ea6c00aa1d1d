"""What a query does with each column that it names, from DuckDB's own parse of it.

Names are not resolved to tables, so a use counts for every column of that name.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import duckdb

from tiny_context.sql.statement import tokens_of

Node = dict[str, Any]


class Use(Enum):
    AS_TEXT = auto()
    """Shown, counted, grouped, or matched with text: right however the text is read."""
    ORDERED = auto()
    CALENDAR = auto()
    """Its day, hour or the like is taken, or it is compared with a date that has no zone."""
    ZONE = auto()
    """It stands before AT TIME ZONE."""
    COMPUTED = auto()


class Mention(NamedTuple):
    use: Use
    start: int = -1
    end: int = -1
    """Offsets in the query's UTF-8 bytes."""


_ANY_COLUMN = "*"
_PASSES_ON = re.compile(r"coalesce|ifnull|nullif|[lr]?trim|lower|upper|any_value|first|last|lag|lead|unnest")
_ORDERS = re.compile(r"min|max|greatest|least|median|mad|(?:approx_)?quantile\w*|list_sort|list_min|list_max")
_ORDERS_BY_SECOND = re.compile(r"arg_?m(?:in|ax)\w*|m(?:in|ax)_by")
_CALENDAR = re.compile(
    r"date|date_?(?:trunc|part)|strftime|time_bucket|last_day|(?:iso)?year|quarter|month\w*|week\w*|yearweek|day\w*"
    r"|isodow|hour|minute"
)
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[T ][0-9:.]+)?")


class Uses:
    def __init__(self, connection: duckdb.DuckDBPyConnection, sql: str) -> None:
        self._mentions: dict[str, list[Mention]] = defaultdict(list)
        self._aliases: dict[str, set[str]] = defaultdict(set)
        self._extremes: dict[str, set[str]] = defaultdict(set)
        self._computed_names: set[str] = set()
        self.sums: list[tuple[int, set[str]]] = []
        """The offset of each `sum`, and the columns in it."""
        self.compared_with_days: set[str] = set()
        self.has_order = False
        if (tree := syntax_tree(connection, sql)) is None:
            self._assume_the_most(sql)
        else:
            self._visit(tree, Use.COMPUTED)

    def _assume_the_most(self, sql: str) -> None:
        words = {token.text for token in tokens_of(sql) if token.quote != "'"}
        self.has_order = "order" in words
        use = Use.ORDERED if self.has_order or any(map(_ORDERS.fullmatch, words)) else Use.COMPUTED
        for word in words - {_ANY_COLUMN}:
            self._mentions[word].append(Mention(use))

    def of(self, column: str) -> list[Mention]:
        names = {column.lower(), *self._aliases[column.lower()], _ANY_COLUMN}
        return [mention for name in names for mention in self._mentions[name]]

    def sorts_of(self, column: str) -> set[Use]:
        return {mention.use for mention in self.of(column)}

    def passes_through(self, column: str, output: str, *, or_extreme: bool) -> bool:
        """Whether a column of the result holds this column's own values, or else its `min` or `max`."""
        name, output = column.lower(), output.lower()
        if (output == name and name not in self._computed_names) or output in self._aliases[name]:
            return True
        is_extreme = re.fullmatch(rf"m(?:in|ax)\((?:\w+\.)?{re.escape(name)}\)", output.replace('"', ""))
        return or_extreme and (bool(is_extreme) or output in self._extremes[name])

    def _visit(self, node: Any, use: Use) -> None:
        if isinstance(node, list):
            for each in node:
                self._visit(each, use)
        elif isinstance(node, dict) and node.get("class"):
            self._visit_expression(node, use)
        elif isinstance(node, dict):
            self._visit_clause(node)

    def _visit_clause(self, node: Node) -> None:
        items = node.get("select_list", [])
        for item in items:
            self._note_alias(item)
        for modifier in node.get("modifiers", []):
            for order in modifier.get("orders", []):
                self.has_order = True
                self._visit(_sorted_by(order["expression"], items), Use.ORDERED)
        if node.get("show_type") == "SUMMARY" or node.get("column_name_alias") or node.get("ref_type") == "NATURAL":
            self._mentions[_ANY_COLUMN].append(Mention(Use.ORDERED if node.get("show_type") else Use.COMPUTED))
        for name in node.get("using_columns", []):
            self._mentions[name.lower()].append(Mention(Use.COMPUTED))
        for key, child in node.items():
            if key != "modifiers":
                self._visit(child, Use.AS_TEXT if key in ("select_list", "group_expressions") else Use.COMPUTED)

    def _note_alias(self, item: Node) -> None:
        if not (alias := item.get("alias", "").lower()):
            return
        function, arguments = item.get("function_name", "").lower(), arguments_of(item)
        if name := column_of(item):
            self._aliases[name].add(alias)
            return
        self._computed_names.add(alias)
        if function in ("min", "max") and (name := column_of(arguments[0])):
            self._extremes[name].add(alias)

    def _visit_expression(self, node: Node, use: Use) -> None:
        kind, name = node["class"], column_of(node)
        if name:
            start = node.get("query_location", -1)
            self._mentions[name].append(Mention(use, start, start + node.get("query_location_length", 0)))
        elif kind in ("STAR", "POSITIONAL_REFERENCE"):
            self._mentions[_ANY_COLUMN].append(Mention(use))
            self._visit(node.get("replace_list"), Use.COMPUTED)
        elif kind in ("FUNCTION", "WINDOW"):
            self._visit_function(node, use)
        elif kind == "CAST":
            is_calendar = re.fullmatch("date|time|timestamp|datetime|varchar|text", _type_name(node))
            self._visit(node["child"], Use.CALENDAR if is_calendar else Use.COMPUTED)
        elif node["type"].startswith("COMPARE_"):
            self._visit_comparison(node)
        elif kind == "CASE":
            for check in node["case_checks"]:
                self._visit(check["when_expr"], Use.COMPUTED)
                self._visit(check["then_expr"], _passed_on(use))
            self._visit(node.get("else_expr"), _passed_on(use))
        else:
            inner = {"OPERATOR_COALESCE": _passed_on(use)}.get(node["type"], Use.COMPUTED)
            self._visit(list(node.values()), inner)

    def _visit_function(self, node: Node, use: Use) -> None:
        function, arguments = node["function_name"].lower(), arguments_of(node)
        if function == "sum":
            self.sums.append(
                (node.get("query_location", -1), {name for each in arguments if (name := column_of(each))})
            )
        is_epoch = any((text_of(each) or "").lower() == "epoch" for each in arguments)
        for at, argument in enumerate(arguments):
            if _ORDERS.fullmatch(function) or (at == 1 and _ORDERS_BY_SECOND.fullmatch(function)):
                self._visit(argument, Use.ORDERED)
            elif _PASSES_ON.fullmatch(function):
                self._visit(argument, _passed_on(use))
            elif _CALENDAR.fullmatch(function) and not is_epoch:
                self._visit(argument, Use.CALENDAR)
            else:
                self._visit(argument, {"timezone": Use.ZONE, "count": Use.AS_TEXT}.get(function, Use.COMPUTED))
        for order in [
            *node.get("orders", []),
            *node.get("arg_orders", []),
            *node.get("order_bys", {}).get("orders", []),
        ]:
            self._visit(order["expression"], Use.ORDERED)
        self._visit([node.get(key) for key in ("filter", "filter_expr", "partitions")], Use.COMPUTED)

    def _visit_comparison(self, node: Node) -> None:
        sides = node.get("children") or [
            node[key] for key in ("left", "right", "input", "lower", "upper") if key in node
        ]
        texts = [text for side in sides if (text := text_of(side)) is not None]
        is_ordered = any(word in node["type"] for word in ("THAN", "BETWEEN"))
        for side in sides:
            if any(map(_ISO_DAY.fullmatch, texts)):
                self._visit(side, Use.CALENDAR)
                if is_ordered and (name := column_of(side)):
                    self.compared_with_days.add(name)
            elif is_ordered:
                self._visit(side, Use.ORDERED)
            else:
                is_plain = texts and not any(re.match("[0-9]{4}-", text) for text in texts)
                self._visit(side, Use.AS_TEXT if is_plain else Use.COMPUTED)

    def is_ordered(self, column: str) -> bool:
        return Use.ORDERED in self.sorts_of(column) or column.lower() in self.compared_with_days


def syntax_tree(connection: duckdb.DuckDBPyConnection, sql: str) -> list[Node] | None:
    """DuckDB gives none for a PIVOT, or for what is not a sound query."""
    parsed = json.loads(connection.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0])
    return None if parsed.get("error") else list(parsed["statements"])


def nodes_in(tree: Any) -> Iterator[Node]:
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from nodes_in(child)


def _passed_on(use: Use) -> Use:
    """For the argument of a function that returns it. The result is no longer the column itself."""
    return Use.COMPUTED if use is Use.AS_TEXT else use


def _sorted_by(expression: Node, items: list[Node]) -> list[Node]:
    """An ORDER BY's expression, with a position or ALL replaced by what the query selects."""
    everything = [{"class": "STAR"}]
    if expression["class"] == "STAR":
        return items or everything
    if expression["class"] == "CONSTANT" and (position := str(expression["literal"].get("text", ""))).isdigit():
        before = items[: int(position)]
        return before[-1:] if before and all(item["class"] != "STAR" for item in before) else everything
    aliased = [item for item in items if item.get("alias") and item["alias"].lower() == column_of(expression)]
    return aliased or [expression]


def column_of(node: Node) -> str:
    return str(node["column_names"][-1]).lower() if node.get("class") == "COLUMN_REF" else ""


def arguments_of(node: Node) -> list[Node]:
    return [each["expression"] for each in node.get("arguments", [])]


def _type_name(cast: Node) -> str:
    return str((cast.get("type_expr") or {}).get("type_name", "")).lower()


def text_of(node: Node) -> str | None:
    """A string literal's text, also where it is cast, as in DATE '2024-01-01'."""
    if node.get("class") == "CAST" and _type_name(node) in ("date", "timestamp"):
        return text_of(node["child"])
    literal = node.get("literal") or {}
    return str(literal.get("text", "")) if literal.get("kind") == "STRING" else None
