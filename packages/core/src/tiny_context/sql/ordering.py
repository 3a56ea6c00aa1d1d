"""Queries on large tables: giving their rows one order, and telling which may then use every core.

DuckDB's order of groups depends on its threads and on how the table is stored. So does a sum of doubles, `first` or
`string_agg`, unless one thread takes the rows in file order.
"""

import json
import re
from collections.abc import Iterator

import duckdb

from tiny_context.sql.statement import tokens_of
from tiny_context.sql.uses import Node, nodes_in, syntax_tree

_EXACT = re.compile(r"count(?:_star|_?if)?|sum|avg|mean|min|max|bool_(?:and|or)|median")
_INEXACT_TYPE = re.compile('"(?:FLOAT|DOUBLE|INTERVAL|VARIANT)"')
"""Their sums round, or two values that are equal may be shown differently."""
_JOINING = ("EXCEPT", "INTERSECT")
_KEEP_ORDER = ("LIMIT", "ORDER_BY", "PROJECTION", "FILTER")
_NEED_NO_ORDER = ("GET", "PROJECTION", "FILTER", "COMPARISON_JOIN", "CROSS_PRODUCT", "AGGREGATE_AND_GROUP_BY")


def with_ties_broken(connection: duckdb.DuckDBPyConnection, sql: str) -> str | None:
    """The query with its groups sorted by its columns, after any order of its own. None if it has no such groups."""
    tree = syntax_tree(connection, sql)
    if not tree or not (select := _grouping(tree[0]["node"])):
        return None
    if not any(each["type"] == "ORDER_MODIFIER" for each in select["modifiers"]):
        select["modifiers"].insert(int(_is_distinct(select)), {"type": "ORDER_MODIFIER", "orders": []})
    orders = next(each["orders"] for each in select["modifiers"] if each["type"] == "ORDER_MODIFIER")
    if _is_every_column([order["expression"] for order in orders]):
        return sql
    orders += (_by_position(at) for at, _ in enumerate(connection.sql(sql).columns, 1))
    written = connection.execute("SELECT json_deserialize_sql(?)", [json.dumps({"error": False, "statements": tree})])
    ordered: str = written.fetchall()[0][0]
    return ordered if _unplaced(syntax_tree(connection, ordered)) == _unplaced(tree) else None


def _by_position(at: int) -> Node:
    literal = {"kind": "INTEGER", "text": str(at)}
    expression = {"class": "CONSTANT", "type": "VALUE_CONSTANT", "alias": "", "literal": literal}
    return {"type": "ORDER_DEFAULT", "null_order": "ORDER_DEFAULT", "expression": expression}


def _unplaced(tree: list[Node] | None) -> str:
    return re.sub(r', "query_location(?:_length)?": \d+', "", json.dumps(tree))


def _grouping(node: Node) -> Node | None:
    """The SELECT whose groups are the query's rows, unless something inside it gives them an order."""
    if node["type"] != "SELECT_NODE":
        return None
    if _only_pages(node):
        return _grouping(node["from_table"]["subquery"]["node"])
    is_grouped = node["group_expressions"] or node["aggregate_handling"] == "FORCE_AGGREGATES" or _is_distinct(node)
    is_ordered_within = any(each.get("orders") for each in nodes_in([node["from_table"], node["cte_map"]]))
    unnests = any(each.get("function_name") in ("unnest", "unlist") for each in nodes_in(node["select_list"]))
    picks = any(each.get("distinct_on_targets") for each in node["modifiers"])
    return node if is_grouped and not (is_ordered_within or unnests or picks) else None


def _is_distinct(select: Node) -> bool:
    return any(each["type"] == "DISTINCT_MODIFIER" for each in select["modifiers"])


def _is_every_column(expressions: list[Node]) -> bool:
    narrows = ("expr", "exclude_list", "qualified_exclude_list", "replace_list")
    return [each["class"] for each in expressions] == ["STAR"] and not any(map(expressions[0].get, narrows))


def _only_pages(select: Node) -> bool:
    """As in `FROM (query) OFFSET 50`, which must go on from the rows that the query itself showed."""
    return (
        _is_every_column(select["select_list"])
        and select["from_table"]["type"] == "SUBQUERY"
        and select["aggregate_handling"] == "STANDARD_HANDLING"
        and not any(select[key] for key in ("where_clause", "group_expressions", "qualify", "sample"))
        and all(each["type"] == "LIMIT_MODIFIER" for each in select["modifiers"])
    )


def may_use_every_core(connection: duckdb.DuckDBPyConnection, sql: str, *, is_ordered: bool) -> bool:
    """Whether the answer is the same however the rows are shared out. `is_ordered`: its ties have been broken."""
    text = connection.execute("SELECT json_serialize_plan(?, skip_null := true)", [sql]).fetchall()[0][0]
    if (plans := json.loads(text)).get("error") or "collate" in sql.lower():
        return False
    top = plans["plans"][0]
    while _kind(top) in _KEEP_ORDER:
        top = top["children"][0]
    if _kind(top) != "AGGREGATE_AND_GROUP_BY" or (top["groups"] and not is_ordered):
        return False
    return all(map(_needs_no_order, _operators(top)))


def _kind(operator: Node) -> str:
    return str(operator["type"]).removeprefix("LOGICAL_")


def _operators(operator: Node) -> Iterator[Node]:
    yield operator
    for child in operator["children"]:
        yield from _operators(child)


def _needs_no_order(operator: Node) -> bool:
    if _kind(operator) != "AGGREGATE_AND_GROUP_BY":
        return _kind(operator) in _NEED_NO_ORDER and operator.get("join_type") != "SINGLE"
    names = [each["qname"]["path"][-1] for each in operator["expressions"]]
    values = [
        value
        for name, each in zip(names, operator["expressions"], strict=True)
        if name != "count"
        for value in each["children"]
    ]
    types = json.dumps([each.get("return_type") for each in [*operator["groups"], *values]])
    return all(map(_EXACT.fullmatch, names)) and not _INEXACT_TYPE.search(types)


def is_one_pass(connection: duckdb.DuckDBPyConnection, sql: str) -> bool:
    """Whether a query only goes once through one table, so that its answer can't depend on how that is stored."""
    tree = syntax_tree(connection, sql)
    if not tree or (select := tree[0]["node"]).get("from_table", {}).get("type") != "BASE_TABLE":
        return False
    nodes = list(nodes_in(select))
    has_groups = select["group_expressions"] or select["aggregate_handling"] != "STANDARD_HANDLING"
    return (
        sum("select_list" in each for each in nodes) == 1
        and not any(each.get("sample") or each.get("class") == "WINDOW" for each in nodes)
        and not any(each.get("distinct") and each.get("function_name") != "count" for each in nodes)
        and (not (has_groups or _is_distinct(select)) or _grouping(select) is not None)
    )


def may_join(connection: duckdb.DuckDBPyConnection, sql: str) -> bool:
    if (tree := syntax_tree(connection, sql)) is None:
        return any(token.text in ("join", "in", "exists") for token in tokens_of(sql))
    return any(
        each.get("type") == "JOIN" or each.get("class") == "SUBQUERY" or each.get("setop_type") in _JOINING
        for each in nodes_in(tree)
    )
