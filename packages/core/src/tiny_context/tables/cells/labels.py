"""What a sheet's cells are called: the text to their left, and the header above.

A model is seldom a tidy table, so these are found for each cell. Where the layout leaves doubt, there is no label.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from datetime import date
from functools import cached_property
from itertools import pairwise

from tiny_context.model.locator import CellRange
from tiny_context.reply.phrases import one_line
from tiny_context.tables.cells.content import SheetContent, shown_text, stored_value

_LONGEST_LABEL = 60
_LONGEST_UNIT = 4
_MOST_HEADER_ROWS = 5
_ERROR = re.compile(r"#[A-Z/0]+[!?]?")


class Labels:
    def __init__(self, content: SheetContent) -> None:
        self._content = content
        self._unsaved = set(content.unsaved)
        self._last_row: tuple[int, list[int], list[tuple[int, str]]] = 0, [], []

    def of(self, cells: CellRange) -> str:
        """Such as `Revenue · 2025 … 2029`."""
        top, left, bottom, right = cells
        rows = [self._of_row(row, left) for row in dict.fromkeys([bottom or top, top])][::-1]
        columns = [self._of_column(top, each, alone=not all(rows)) for each in dict.fromkeys([left, right or left])]
        return " · ".join(" … ".join(dict.fromkeys(ends)) for ends in (rows, columns) if all(ends))

    def _parts_of(self, row: int) -> tuple[list[int], list[tuple[int, str]]]:
        """The columns of a row's numbers, and of its words together with those."""
        if self._last_row[0] != row:
            numbers, words = [], []
            for column, cell in sorted(self._content.rows.get(row, {}).items()):
                if (
                    not isinstance(value := stored_value(cell), str)
                    or _ERROR.fullmatch(value)
                    or (row, column) in self._unsaved
                ):
                    numbers.append(column)
                elif any(map(str.isalpha, value)):
                    words.append((column, value))
            self._last_row = row, numbers, words
        return self._last_row[1:]

    def _of_row(self, row: int, column: int) -> str:
        """The nearest text. A unit, an `n/a` or the result of a formula is passed over for one further left."""
        found, words = "", self._parts_of(row)[1]
        for other, found in reversed(words[: bisect_left(words, (column, ""))]):
            if len(found) > _LONGEST_UNIT and (row, other) not in self._content.formulas:
                break
        return one_line(found.rstrip(" =:"), _LONGEST_LABEL)

    def _of_column(self, row: int, column: int, *, alone: bool) -> str:
        """The nearest header, if it heads most of the row's numbers. A lone number is named by its row if it can be."""
        headers, numbers = self._headers.get(column, []), self._parts_of(row)[0]
        if not (above := bisect_left(headers, row)) or (len(numbers) < 2 and not alone):
            return ""
        if self._follows_number(headers, above - 1, column):
            return ""
        header = self._content.rows[headers[above - 1]]
        headed = sum(each in header for each in numbers)
        is_headed = headed >= min(len(numbers), max(2, len(numbers) * 2 / 3))
        return one_line(shown_text(header[column]), _LONGEST_LABEL) if is_headed else ""

    def _follows_number(self, headers: list[int], index: int, column: int) -> bool:
        """Then it may be a value, such as `Yes` in a column of inputs."""
        top = headers[index]
        for earlier in reversed(headers[max(index - _MOST_HEADER_ROWS, 0) : index]):
            top = earlier if earlier == top - 1 else top
        return isinstance(stored_value(self._content.rows.get(top - 1, {}).get(column)), float)

    @cached_property
    def _headers(self) -> dict[int, list[int]]:
        """For each column, the rows in which it has a header."""
        headers = defaultdict(list)
        for row in sorted(self._content.rows):
            if self._is_header(row):
                for column in self._content.rows[row]:
                    headers[column].append(row)
        return headers

    def _is_header(self, row: int) -> bool:
        """A row of texts, perhaps with a series of dates, years or period numbers."""
        cells = self._content.rows[row]
        texts, dates, counts = [], [], []
        for column in sorted(cells):
            if isinstance(value := stored_value(cells[column]), str):
                if _ERROR.fullmatch(value) or (row, column) in self._unsaved:
                    return False
                texts.append(value)
            elif isinstance(value, date):
                dates.append(value)
            elif isinstance(value, float) and value.is_integer() and 0 <= value < 2200:
                counts.append(value)
            else:
                return False
        if counts:
            steps = {abs(after - before) for before, after in pairwise(counts)}
            return not dates and (len(counts) > 4 or min(counts) > 1900) and 1 in steps and steps <= {0, 1}
        if dates:
            return len(set(dates)) > 2
        is_calculated = any((row, column) in self._content.formulas for column in cells)
        return len(set(texts)) > (2 if is_calculated or len(texts) > 2 else 1)
