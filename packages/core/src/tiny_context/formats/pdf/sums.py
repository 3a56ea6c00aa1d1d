"""Checking a table against its own totals, which show when a figure was put in the wrong column or lost."""

import re
from typing import NamedTuple

_TOTAL = re.compile(r"(?i)\W*(?:grand |sub-?)?(?:totals?|totale|totaal|totaux|summe|gesamt|insgesamt|итого|合[計计])\b")
_FIGURE = re.compile(r"[$€£¥]? ?([-−–(])?[$€£¥]? ?(\d+(?:[ ,.]\d{3})*)(?:[.,](\d{1,2}))?\)?(?: ?\^\S+)?")
_MOST_PARTS = 400


class Mismatch(NamedTuple):
    row: int
    column: int


def _value(cell: str) -> float | None:
    if not (match := _FIGURE.fullmatch(cell)):
        return None
    return float(f"{'-' if match[1] else ''}{re.sub('[ ,.]', '', match[2])}.{match[3] or 0}")


def mismatches(cells: list[list[str]]) -> list[Mismatch]:
    """The figures of totals rows that don't add up, where other figures in the same row do.

    A total that adds up in no column may be a difference or a total of something else, and proves nothing.
    """
    totals = [at for at, row in enumerate(cells) if _TOTAL.match(next(filter(None, row), ""))]
    values = [list(map(_value, row)) for row in cells] if totals else []
    return [Mismatch(row, column) for row in totals for column in _failing_columns(cells, values, row)]


def _failing_columns(cells: list[list[str]], values: list[list[float | None]], row: int) -> list[int]:
    stated = {column: value for column, value in enumerate(values[row]) if value}
    sums = dict.fromkeys(stated, 0.0)
    largest = dict.fromkeys(stated, 0.0)
    best: list[int] = []
    most = 0, 0
    for parts, above in enumerate(reversed(values[max(row - _MOST_PARTS, 0) : row]), 1):
        for column in stated:
            sums[column] += above[column] or 0
            largest[column] = max(largest[column], abs(above[column] or 0))
        rounding = {column: (0.05 if total % 1 else 0.5) * (parts + 1) for column, total in stated.items()}
        holding = {column for column, total in stated.items() if abs(sums[column] - total) <= rounding[column]}
        proving = [column for column in holding if abs(stated[column]) > 20 * rounding[column]]
        if parts > 1 and proving and (len(holding), len(proving)) > most:
            most = len(holding), len(proving)
            # A rate or an average lies among its parts, and is no sum.
            failing = [column for column in stated if column not in holding and abs(stated[column]) > largest[column]]
            best = [column for column in failing if not any("%" in each[column] for each in cells[:row])]
            best = [column for column in best if largest[column] or not cells[row - 1][column]]
    return best if most[1] >= len(best) else []
