"""The rows that hold something, and what sort of thing each cell is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache
from itertools import count
from typing import NamedTuple, cast

from tiny_context.model.grid import Cell
from tiny_context.tables.dates import looks_like_date
from tiny_context.tables.numbers import PLAIN_NUMBER, looks_like_number

_SHORT_NUMBER = 13
_LONGEST_VALUE, _LONGEST_LABEL = 60, 2_000
_GAPS = re.compile(r"[\s\x00\x1a\ufeff]+")
SPACES = " \t\r\n\xa0\u202f\u3000"
FULL_WIDTH, HALF_WIDTH = "０１２３４５６７８９．，－／：％\u2010\u2011", "0123456789.,-/:%--"
"""With the hyphens that typesetting puts in dates."""
_TO_HALF_WIDTH = str.maketrans(FULL_WIDTH, HALF_WIDTH)
NO_VALUE = frozenset({"n/a", "na", "n.a.", "n.a", "#n/a", "null", "\\n", "none", "nil", "nan", "<na>", "nat"}).union(
    {"", "-", "--", "---", "–", "—", "−", ".", "..", "...", "…", "$-", "$ -"},
    {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"},
)
"""In lower case, what people and programs put where a number or a date is missing."""


class Row(NamedTuple):
    number: int
    """The sheet row, or the line on which the record starts."""
    cells: Sequence[Cell]
    filled: int
    gap: int
    """Blank rows just above it."""


class Sort(Enum):
    BLANK = auto()
    NO_VALUE = auto()
    NUMBER = auto()
    DATE = auto()
    BOOLEAN = auto()
    TEXT = auto()


VALUE_SORTS = (Sort.NUMBER, Sort.DATE, Sort.BOOLEAN)
_new_tuple = tuple.__new__
"""Makes a Row in half the time of its own constructor, which tells over a million rows."""


def filled_rows(records: Iterable[tuple[int, Sequence[Cell]]]) -> Iterator[Row]:
    gap = 0
    for number, cells in records:
        filled = len(cells) if all(cells) else len(cells) - cells.count("") - cells.count(None)
        if filled and (type(cells[0]) is float or not is_blank(cells[0]) or not all(map(is_blank, cells))):
            yield _new_tuple(Row, (number, cells, filled, gap))
            gap = 0
        else:
            gap += 1


def sheet_rows(rows: Iterable[Sequence[Cell]], numbers: Iterable[int] | None) -> list[Row]:
    """Like `filled_rows`, where a jump in the numbers also stands for blank rows."""
    found = list(filled_rows(zip(numbers or count(1), rows, strict=False)))
    if not found or found[-1].number == len(found):
        return found
    above = 0
    for index, row in enumerate(found):
        if row.gap != row.number - above - 1:
            found[index] = row._replace(gap=row.number - above - 1)
        above = row.number
    return found


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or _GAPS.fullmatch(cell) is not None))


def tidied(text: str) -> str:
    """As the typing rules read it."""
    text = text.strip(SPACES)
    return text if text.isascii() else text.translate(_TO_HALF_WIDTH)


def sort_of(cell: Cell) -> Sort:
    if type(cell) is str and PLAIN_NUMBER.fullmatch(cell) and len(cell) <= _LONGEST_VALUE:
        return Sort.NUMBER
    if is_blank(cell):
        return Sort.BLANK
    if not isinstance(cell, str):
        return Sort.BOOLEAN if isinstance(cell, bool) else Sort.NUMBER if isinstance(cell, int | float) else Sort.DATE
    return Sort.TEXT if len(text := tidied(cell)) > _LONGEST_VALUE else _sort_of_text(text)


@lru_cache(maxsize=4096)
def _sort_of_text(text: str) -> Sort:
    if (folded := text.lower()) in NO_VALUE:
        return Sort.NO_VALUE
    if folded in ("true", "false"):
        return Sort.BOOLEAN
    if not re.search("[0-9]", text):
        return Sort.TEXT
    return Sort.NUMBER if looks_like_number(text) else Sort.DATE if looks_like_date(text) else Sort.TEXT


def text_of(cell: Cell) -> str:
    """A stored value as the text that the typing rules read."""
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float):
        return _float_text(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(round(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def texts_of(cells: Sequence[Cell], types: set[type]) -> Sequence[str]:
    """`text_of` for a column, by the quickest way that the types of its values allow."""
    if types == {str}:
        return cast("Sequence[str]", cells)
    if types == {float}:
        numbers = cast("Sequence[float]", cells)
        if all(map(float.is_integer, numbers)) and -1e15 < min(numbers) <= max(numbers) < 1e15:
            return list(map(repr, map(float.__trunc__, numbers)))
        # All in one step, which is quicker than one by one.
        texts = ("%.15g " * len(numbers) % tuple(numbers)).split()
        if max(map(len, texts)) <= _SHORT_NUMBER and "e" not in "".join(texts):
            return texts
    if bool in types:
        return list(map(text_of, cells))
    known = {cell: text_of(cell) for cell in set(cells)}
    return list(map(known.__getitem__, cells))


def _float_text(number: float) -> str:
    # A spreadsheet shows 15 digits, which hides the binary noise in a computed 0.30000000000000004.
    text = f"{number:.15g}"
    if len(text) <= _SHORT_NUMBER and "e" not in text:
        return text
    if number.is_integer() and abs(number) < 1e22:
        return format(Decimal(repr(number)), ".0f")
    return format(Decimal(text), "f") if len(text) <= _SHORT_NUMBER and 1e-7 < abs(number) < 1 else repr(number)


def label_of(cell: Cell) -> str:
    return " ".join(filter(None, _GAPS.split(text_of(cell).lstrip()[:_LONGEST_LABEL]))) or (
        "…" if not is_blank(cell) else ""
    )


def line_of(row: Row) -> str:
    return " ".join(filter(None, map(label_of, row.cells)))
