"""Matching the rows of two tables in DuckDB, by a key or else whole."""

import json
import re
from collections.abc import Iterator
from typing import Any

import duckdb

from tiny_context.engines.diff.changes import ChangeKind
from tiny_context.engines.diff.rows.fields import MISSING, FieldChange
from tiny_context.engines.diff.rows.row_changes import RowChange
from tiny_context.engines.diff.rows.table_sides import TableSide
from tiny_context.reply.phrases import clip

_CURRENCY = "'[$€£¥₹]'"
_ROWS_AT_A_TIME = 2_000
_COLUMNS_TO_SUGGEST_FROM = 30


class RowMatch:
    """`columns` are those to compare, which both sides have."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, name: str, old: TableSide, new: TableSide, columns: list[str]
    ) -> None:
        self.old, self.new, self.columns = old, new, columns
        self.key: list[str] = []
        self.counts = {"added": 0, "removed": 0, "changed": 0, "unchanged": 0}
        self.by_column: dict[str, int] = {}
        self.respelt: dict[str, tuple[int, str, str]] = {}
        """By column, the cells that hold the same value in another spelling: their number, and an example."""
        self._connection, self._name = connection, name
        self._misread: dict[tuple[str, ...], set[str]] = {}

    def _rows(self, query: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(query).fetchall()

    def _other(self, side: TableSide) -> TableSide:
        return self.new if side is self.old else self.old

    def _identity(self, side: TableSide, columns: list[str]) -> str:
        """SQL for what a row is matched on."""
        if (listed := tuple(columns)) not in self._misread:
            self._misread[listed] = self._read_differently(columns)
        cells = (
            side.text(each) if each in self._misread[listed] else side.value(each, self._other(side))
            for each in columns
        )
        return f"[{', '.join(cells)}]"

    def _read_differently(self, columns: list[str]) -> set[str]:
        """Where one spelling, such as 1.234 or 01/02/2024, was read as different values on the two sides."""
        typed = [each for each in columns if not self.old.types[each] == self.new.types[each] == "VARCHAR"]
        if not typed:
            return set()
        old, new = (
            f"SELECT DISTINCT unnest(range({len(typed)})) AS position, "
            f"unnest([{', '.join(map(side.text, typed))}]) AS t, "
            f"unnest([{', '.join(side.value(each, self._other(side)) for each in typed)}]) AS v FROM {side.relation}"
            for side in (self.old, self.new)
        )
        found = self._rows(
            f"SELECT DISTINCT position FROM ({old}) a JOIN ({new}) b USING (position, t) WHERE a.v <> b.v"
        )
        return {typed[position] for (position,) in found}

    def repeat(self, key: list[str]) -> tuple[TableSide, str] | None:
        """The side on which a key first repeats, and its value and places."""
        for side in (self.old, self.new):
            texts = ", ".join(map(side.text, key))
            found = self._rows(
                f"SELECT arg_min([{texts}], n), min(n, 2) FROM {side.relation} "
                f"GROUP BY {self._identity(side, key)} HAVING count(*) > 1 ORDER BY min(n) LIMIT 1"
            )
            for values, indexes in found:
                places = " and ".join(str(side.locate(index) or f"row {index + 1}") for index in indexes)
                return side, f"{', '.join(clip(shown_cell(value), 80) for value in values)} is at {places}"
        return None

    def unique_columns(self, among: list[str]) -> list[str]:
        unique = among[:_COLUMNS_TO_SUGGEST_FROM]
        for side in (self.old, self.new):
            checks = ", ".join(f"count(DISTINCT {side.text(column)}) = count(*)" for column in unique)
            results = self._rows(f"SELECT {checks} FROM {side.relation}")[0] if unique else ()
            unique = [column for column, is_unique in zip(unique, results, strict=True) if is_unique]
        return unique

    def match(self, key: list[str]) -> None:
        """With no key, equal rows pair off in order, and the rest are added or removed."""
        self.key = key
        old, new = (self._side_query(side) for side in (self.old, self.new))
        zipped = "list_zip(a.texts, b.texts, a.vals, b.vals)"
        currencies = (f"nullif(regexp_extract(cell[{at}], {_CURRENCY}), '')" for at in (1, 2))
        self._connection.execute(f"""
            CREATE OR REPLACE TABLE {self._name} AS
            SELECT *, CASE WHEN old_n IS NULL THEN 'added' WHEN new_n IS NULL THEN 'removed'
                WHEN list_contains(marks, 2) THEN 'changed' ELSE 'unchanged' END AS kind
            FROM (
                SELECT a.n AS old_n, b.n AS new_n, a.cells AS old_cells, b.cells AS new_cells,
                    list_transform({zipped}, lambda cell: CASE
                        WHEN cell[1] IS NOT DISTINCT FROM cell[2] THEN 0
                        WHEN cell[3] = cell[4] AND coalesce({" = ".join(currencies)}, true) THEN 1
                        ELSE 2 END) AS marks
                FROM ({old}) a FULL JOIN ({new}) b ON a.identity = b.identity AND a.turn = b.turn
                WHERE a.n IS NULL OR b.n IS NULL OR a.texts <> b.texts
            )
            ORDER BY kind, coalesce(new_n, old_n)
        """)
        self._count()

    def _side_query(self, side: TableSide) -> str:
        other = self._other(side)
        identity = (
            self._identity(side, self.key or self.columns) if self.key or self.columns else f"['{side is self.old}']"
        )
        turn = "1" if self.key else "row_number() OVER (PARTITION BY identity ORDER BY n)"
        lists = {
            "cells": map(side.text, side.types),
            "texts": map(side.text, self.columns),
            "vals": (side.value(column, other) for column in self.columns),
        }
        listed = ", ".join(f"[{', '.join(cells)}]::VARCHAR[] AS {name}" for name, cells in lists.items())
        return f"SELECT *, {turn} AS turn FROM (SELECT n, {identity} AS identity, {listed} FROM {side.relation})"

    def _count(self) -> None:
        self.counts |= dict(self._rows(f"SELECT kind, count(*) FROM {self._name} GROUP BY kind"))
        self.counts["unchanged"] = self.old.table.row_count - self.counts["removed"] - self.counts["changed"]
        marked = self._rows(f"""
            SELECT position, mark, count(*), min(new_n) FROM (
                SELECT unnest(marks) AS mark, generate_subscripts(marks, 1) AS position, new_n
                FROM {self._name} WHERE kind IN ('changed', 'unchanged')
            ) WHERE mark > 0 GROUP BY ALL ORDER BY position
        """)
        for position, mark, number, example in marked:
            column = self.columns[position - 1]
            if mark == 2:
                self.by_column[column] = number
            else:
                ((old, new),) = self._rows(f"SELECT old_cells, new_cells FROM {self._name} WHERE new_n = {example}")
                self.respelt[column] = (
                    number,
                    old[list(self.old.types).index(column)],
                    new[list(self.new.types).index(column)],
                )

    def changes(self, kind: ChangeKind, run: range, heading: str, hidden: set[str]) -> Iterator[RowChange]:
        """`hidden` are the columns to leave out of an added or removed row."""
        ((first,),) = self._rows(f"SELECT min(rowid) FROM {self._name} WHERE kind = '{kind}'")
        for start in run[::_ROWS_AT_A_TIME]:
            rows = self._rows(
                f"SELECT old_n, new_n, old_cells, new_cells, marks FROM {self._name} WHERE rowid >= {first + start} "
                f"AND rowid < {first + min(start + _ROWS_AT_A_TIME, run.stop)} ORDER BY rowid"
            )
            for old_index, new_index, old_cells, new_cells, marks in rows:
                before = dict(zip(self.old.types, old_cells or (), strict=False))
                after = dict(zip(self.new.types, new_cells or (), strict=False))
                cells = after or before
                if kind == "changed":
                    names = [column for column, mark in zip(self.columns, marks, strict=True) if mark == 2]
                else:
                    names = [column for column, cell in cells.items() if cell is not None and column not in hidden]
                yield RowChange(
                    kind=kind,
                    key={column: cells[column] for column in self.key},
                    fields=[FieldChange(name, before.get(name, MISSING), after.get(name, MISSING)) for name in names],
                    old=None if old_index is None else self.old.locate(old_index),
                    new=None if new_index is None else self.new.locate(new_index),
                    show=shown_cell,
                    heading=heading,
                )


def shown_cell(cell: str | None) -> str:
    if cell is None:
        return "(blank)"
    return json.dumps(cell, ensure_ascii=False) if re.search(r"^\s|\s$|[;\n\r\t→]", cell) else cell
