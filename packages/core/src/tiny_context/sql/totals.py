"""Looking for totals among the rows of a typed table. In a large one, SQL first rules them out cheaply."""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from tiny_context.database import identifier, literal
from tiny_context.sql.staging import RowFacts
from tiny_context.sql.table import NUMBER_TYPES, ROW, Column, with_row_numbers
from tiny_context.tables.column_types import ColumnType
from tiny_context.tables.figures import Figures, unit_used
from tiny_context.tables.likely_totals import statement_ends
from tiny_context.tables.total_labels import PROFIT_LABEL, TOTAL_LABEL
from tiny_context.tables.totals import Totals, find_totals

_MOST_AMOUNTS, _MOST_LABELS, _MOST_DESCRIPTIONS = 12, 3, 8
_END_ROWS = 4
_SEARCHED_WHOLE = 2_000
_LONGEST_STATEMENT = 200
_WINDOW = 250
_MOST_WINDOWS = 8
_HELD_CELLS = 30_000_000


@dataclass
class TotalsFinder:
    connection: duckdb.DuckDBPyConnection
    table: str
    amounts: list[str]
    units: list[float]
    labels: list[str]
    """SQL for the first columns of text or dates."""
    texts: list[str]
    """Those of them that hold text."""
    descriptions: list[str]
    """More of the columns of text, for a look at the first and last rows."""

    @classmethod
    def of(
        cls, connection: duckdb.DuckDBPyConnection, table: str, columns: Sequence[Column], types: Sequence[ColumnType]
    ) -> "TotalsFinder":
        amounts: dict[str, float] = {}
        labels: dict[str, bool] = {}
        for (name, stored_type), each in zip(columns, types, strict=False):
            column, reading = identifier(name), each.reading
            sql_type, value = (reading.type, each.cast_of(column)) if each.strays else (stored_type, column)
            if reading.argument == "decimal":
                # Sums hold under either reading, unless bare numbers are mixed in. Those are then the small ones.
                whole = f"TRY_CAST(regexp_replace({column}, '[^-0-9]', '', 'g') AS DOUBLE)"
                amounts[whole] = 1.0
            elif sql_type.startswith(NUMBER_TYPES) and not sql_type.endswith("]"):
                places = int(sql_type.rstrip(")").partition(",")[2] or 0)
                amounts[f"CAST({value} AS DOUBLE)"] = 0.01 if sql_type in ("DOUBLE", "FLOAT") else 10.0**-places
            elif sql_type == "INTERVAL":
                amounts[f"epoch({value}) / 60"] = 1.0
            if stored_type.startswith(("VARCHAR", "DATE", "TIMESTAMP")) and not stored_type.endswith("]"):
                labels[f"nullif(CAST({column} AS VARCHAR), '')"] = stored_type == "VARCHAR"
        kept, first = list(amounts)[:_MOST_AMOUNTS], list(labels)[:_MOST_LABELS]
        numbered = with_row_numbers(table, (column.name for column in columns))
        texts, descriptions = list(filter(labels.get, first)), list(filter(labels.get, labels))[:_MOST_DESCRIPTIONS]
        return cls(connection, numbered, kept, [amounts[each] for each in kept], first, texts, descriptions)

    def find(self, rows: range, facts: RowFacts) -> Totals:
        """Among the rows of one file. `facts` and the result count from its first row."""
        if not self.amounts or len(rows) < 2:
            return Totals(facts.totals, set())
        if len(rows) > _SEARCHED_WHOLE and (found := self._find_in_large(rows)) is not None:
            totals = Totals(found | facts.totals, set())
        else:
            figures = self._figures(rows)
            figures.breaks = facts.breaks
            totals = find_totals(figures, facts.totals)
        return totals._replace(possible=(totals.possible | self._balances(rows)) - totals.proven)

    def _balances(self, rows: range) -> set[int]:
        if not self.descriptions:
            return set()
        selected = f"SELECT {ROW} - {rows[0]}, {', '.join(self.descriptions)}"
        query = f"{selected} FROM {self._among(rows[:1])} UNION ALL {selected} FROM {self._among(rows[-_END_ROWS:])}"
        return statement_ends({row: texts for row, *texts in self.connection.execute(query).fetchall()})

    def is_statement(self, rows: range) -> bool:
        """Whether one file's rows are an income statement: few, and with a line for a profit."""
        return 0 < len(rows) <= _LONGEST_STATEMENT and bool(self._labelled(rows, PROFIT_LABEL))

    def _among(self, rows: range) -> str:
        return f"{self.table} WHERE {ROW} BETWEEN {rows[0]} AND {rows[-1]}"

    def _figures(self, rows: range) -> Figures:
        most = max(_HELD_CELLS // len(rows), 2)
        amounts, labels = self.amounts[-most:], self.labels[: most // 2]
        selected = [*(f"if(isfinite({each}), {each}, 'nan')" for each in amounts), *labels]
        result = self.connection.execute(f"SELECT {', '.join(selected)} FROM {self._among(rows)}")
        numbers = [array("d") for _ in amounts]
        texts: list[list[str | None]] = [[] for _ in labels]
        known: dict[str | None, str | None] = {}
        while batch := result.fetchmany(10_000):
            columns = list(zip(*batch, strict=True))
            for held, column in zip(numbers, columns, strict=False):
                held.extend(column)
            for text, column in zip(texts, columns[len(numbers) :], strict=True):
                text += map(known.setdefault, column, column)
        return Figures(list(numbers), list(map(unit_used, numbers, self.units[-most:])), list(texts))

    def _find_in_large(self, rows: range) -> set[int] | None:
        """No totals, or a lone grand total at either end. None if every row must be searched.

        Short groups show near an end or a label. The first long group's subtotal equals the column's running sum.
        """
        labelled = self._labelled(rows, TOTAL_LABEL) if self._may_have_label(rows) else []
        for middle in [0, len(rows) - 1, *labelled[:: math.ceil(len(labelled) / _MOST_WINDOWS) or 1]]:
            if any(find_totals(self._figures(rows[max(middle - _WINDOW, 0) : middle + _WINDOW]))):
                return None
        adding_up = self._adding_up(rows)
        ends = {0, len(rows) - 1}
        if len(adding_up) == 1 and adding_up <= ends and set(labelled) <= adding_up:
            return adding_up
        return None if adding_up or ends.intersection(labelled) else set()

    def _may_have_label(self, rows: range) -> bool:
        """Where labels repeat, matching each distinct one is several times as quick as matching each row."""
        tests = []
        for each in self.texts:
            few = f"SELECT count(DISTINCT {each}) * 5 < count(*) FROM {self._among(rows[:_SEARCHED_WHOLE])}"
            values = f"SELECT {each} AS label FROM {self._among(rows)}"
            values += " GROUP BY 1" if self.connection.execute(few).fetchall()[0][0] else ""
            tests.append(f"(SELECT bool_or(regexp_matches(label, {literal(TOTAL_LABEL)})) FROM ({values}))")
        return bool(tests) and any(self.connection.execute(f"SELECT {', '.join(tests)}").fetchall()[0])

    def _labelled(self, rows: range, pattern: str) -> list[int]:
        tests = [f"regexp_matches({each}, {literal(pattern)})" for each in self.texts]
        query = f"SELECT {ROW} - {rows[0]} FROM {self._among(rows)} AND ({' OR '.join(tests) or 'false'}) LIMIT 1000"
        return [row for (row,) in self.connection.execute(query).fetchall()]

    def _adding_up(self, rows: range) -> set[int]:
        """The rows with an outsize value that is the sum of all before it or after it, a grand total aside."""
        facts = ", ".join(f"(sum({each}), avg(abs({each})), max(abs({each})))" for each in self.amounts)
        summaries = self.connection.execute(f"SELECT {facts} FROM {self._among(rows)}").fetchall()[0]
        found: set[int] = set()
        for amount, (whole, usual, largest) in zip(self.amounts, summaries, strict=True):
            if not usual or not math.isfinite(whole) or largest < 20 * usual:
                continue
            # With a grand total and subtotals, that total is a half, a third or a quarter of the column's sum.
            sums = [
                f"{side} - {share}" for side in ("above", "below") for share in (0, whole / 2, whole / 3, whole / 4)
            ]
            query = f"""
                SELECT at_row FROM (
                    SELECT at_row, value,
                        sum(value) OVER (ROWS UNBOUNDED PRECEDING) - value AS above, {whole} - above - value AS below
                    FROM (SELECT {ROW} - {rows[0]} AS at_row, {amount} AS value FROM {self._among(rows)})
                )
                WHERE abs(value) >= {20 * usual}
                    AND least({", ".join(f"abs({each} - value)" for each in sums)}) <= 1e-9 * abs(value)
                LIMIT 10
            """
            found.update(row for (row,) in self.connection.execute(query).fetchall())
        return found
