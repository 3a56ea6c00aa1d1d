"""What a cell's formula refers to."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tiny_context.model.grid import Aggregate
from tiny_context.model.locator import column_letters, column_number

_REFERENCE = re.compile(r""""[^"]*"|'[^']*'|(?<![\w.])(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})(?![\w(])""")
_SUM = re.compile(
    r"\+?(?:ROUND\()?(?:(?:SUM\(|SUBTOTAL\((?:10)?9[,;]|AGGREGATE\(9[,;][0-7][,;])?@(?:[:,;+]@)*\)?\+?)+(?:[,;][0-9]\))?"
)
_SUMMARY = re.compile(
    r"(?:ROUND\()?(?:(?:AVERAGE|MEDIAN|MIN|MAX|COUNTA?|STDEV\S{0,2})\(|SUBTOTAL\([0-9]+[,;])@:@\)(?:[,;][0-9]\))?"
)


class Formula(NamedTuple):
    text: str
    """Without its `=`."""
    row: int
    column: int
    """Of the cell that the text was written for. Cells that are filled from that one share it."""

    def at(self, row: int, column: int) -> str:
        """As it reads in another cell."""

        def moved(match: re.Match[str]) -> str:
            if not match[2]:
                return match[0]
            letters = match[2] if match[1] else column_letters(max(column_number(match[2]) + column - self.column, 1))
            return f"{match[1]}{letters}{match[3]}{match[4] if match[3] else int(match[4]) + row - self.row}"

        return "=" + re.sub(r"_xl(?:fn|ws|pm)\.", "", _REFERENCE.sub(moved, self.text))


def aggregates_in(formulas: Mapping[tuple[int, int], Formula]) -> list[Aggregate]:
    """The cells that add up, or otherwise sum up, cells of their own column."""
    found = []
    for (row, column), formula in formulas.items():
        # Most formulas work along a row, which shows in the first reference.
        first = _REFERENCE.search(formula.text)
        if not first or not first[2] or (not first[1] and column_number(first[2]) != formula.column):
            continue
        text = formula.at(row, column)[1:].replace(" ", "")
        shape, cells = _REFERENCE.sub("@", text), _REFERENCE.findall(text)
        is_sum = _SUM.fullmatch(shape) is not None and shape.lstrip("+") != "@"
        if (is_sum or _SUMMARY.fullmatch(shape)) and {each[1] for each in cells} == {column_letters(column)}:
            rows = [int(each[3]) for each in cells]
            found.append(Aggregate(row, column, min(rows), max(rows), is_sum))
    return found
