"""Finding where a table starts among titles and notes, and which of its rows are the header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from tiny_context.model.locator import CellRange
from tiny_context.tables.rows import VALUE_SORTS, Row, Sort, is_blank, label_of, sort_of

_MOST_HEADER_ROWS = 5
_ROWS_JUDGED = 40
_FULL_SHARE = 0.6
"""Of a table's width. Above the table, a row with fewer cells is a title."""
_MOST_FACTS = 20
_UNFILLED = (Sort.BLANK, Sort.NO_VALUE)
_LONG_NUMBER = re.compile(r"[0-9]{5}|(?:[0-9]{2,4}[-/. ]){2}[0-9]{2}|[*xX]{3}[- ]?[0-9]{2}")
"""An account's number or a date, which is no name for a column."""
_BALANCE = re.compile(r"(?i)\b(?:balance|solde|kontostand|egyenleg|zůstatek)\b|saldo\b|残高|余额")
_ROUGH_FIGURE = re.compile(r"[<>≤≥~≈]? ?[0-9][0-9., ]*(?:[a-z]{1,8}|\*+)?")
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|[-–%]|[$€£]\S{0,5}|°[CF]|[kmcµ]?[gmlsVAW](?:/\w{1,2})?|USD|EUR|GBP|pcs")


class Columns:
    """The columns in which some rows hold numbers, dates or booleans. Text over those marks a header."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.sorts: dict[int, Sort] = {}
        for column, cells in enumerate(zip_longest(*(row.cells for row in rows))):
            found = list(map(sort_of, cells))
            sort, filled = max(VALUE_SORTS, key=found.count), len(found) - sum(map(found.count, _UNFILLED))
            if found.count(sort) >= filled / 2 > 0:
                self.sorts[column] = sort

    def values_in(self, row: Row) -> list[int]:
        return [column for column, sort in self.sorts.items() if sort_at(row, column) is sort]

    def words_in(self, row: Row) -> list[int]:
        """The value columns in which a row has something else, such as a name."""
        return [column for column, sort in self.sorts.items() if sort_at(row, column) not in (sort, *_UNFILLED)]

    def is_data(self, row: Row) -> bool:
        return not self.is_series(row) if self.values_in(row) else self._has_rough_figures(row)

    def _has_rough_figures(self, row: Row) -> bool:
        """Such as `100 million`, or `<5` beside a dash that other rows have too. A header may say `<5` as well."""
        labels = [label_at(row, column) for column in self.words_in(row)]
        if not labels or not all(map(_ROUGH_FIGURE.fullmatch, labels)):
            return False
        gaps = [column for column in used_columns(row)[1:] if sort_at(row, column) is Sort.NO_VALUE]
        is_shared = any(sort_at(e, column) is Sort.NO_VALUE for e in self.rows if e is not row for column in gaps)
        return is_shared or all(label[0].isdigit() and label.endswith("illion") for label in labels)

    def is_series(self, row: Row) -> bool:
        """Whether a row's numbers are headings: years, or a count from 1, over columns that hold other things."""
        columns = self.values_in(row)
        labels = [label_at(row, column) for column in columns]
        if not labels or not all(re.fullmatch("[0-9]{1,4}", label) for label in labels):
            return False
        below = [label_at(other, column) for other in self.rows if other is not row for column in columns]
        if all(map(_is_year, labels)):
            is_plain = len(labels) > 1 or bool(self.words_in(row)) or int(labels[0]) % 50 != 0
            return is_plain and sum(map(_is_year, below)) < len(below) / 2
        steps = {int(right) - int(left) for left, right in pairwise(labels)}
        return len(labels) >= 5 and steps == {1} and int(labels[0]) <= 1 and columns[0] > 0


def _is_year(label: str) -> bool:
    return re.fullmatch("(?:19|20)[0-9][0-9]", label) is not None


def sort_at(row: Row, column: int) -> Sort:
    return sort_of(row.cells[column]) if column < len(row.cells) else Sort.BLANK


def label_at(row: Row, column: int) -> str:
    return label_of(row.cells[column]) if column < len(row.cells) else ""


def used_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if not is_blank(cell)]


@dataclass
class Head:
    """Positions in the rows that were judged."""

    start: int
    """Of the header. The rows before it are titles."""
    data: int
    width: int
    """How many cells a full row has."""
    columns: Columns


def find_head(rows: Sequence[Row], merges: Sequence[CellRange], header_rows: int | None, *, has_titles: bool) -> Head:
    """`rows` are the first that hold something. Here `merges` count columns from zero, as `Row.cells` does."""
    top, end, width = _first_table(rows) if has_titles else (0, _ROWS_JUDGED, rows[0].filled)
    block = rows[top:end]
    # The lower rows are the surest to be data.
    columns = Columns(block[min(len(block) // 2, _MOST_HEADER_ROWS) :])
    if not columns.sorts and len(block) > 2 and all(_size(row) < 2 for row in block[-2:]):
        columns = Columns(block[1:])
    if _is_headerless(rows[top], block[1:], columns):
        while top and not rows[top].gap and _is_thin_record(rows[top - 1], columns):
            top -= 1
        is_merged = top > 0 and _merged_top(rows, top - 1, merges) < top - 1 and not columns.is_data(rows[top - 1])
        start, data = top - (is_merged or (top > 0 and _is_thin_header(rows[top - 1], rows[top], columns))), top
    else:
        start = _main_header_row(rows, top, block, columns) if has_titles else top
        data = start + 1
        while data < min(len(rows) - 1, start + _MOST_HEADER_ROWS) and _continues(rows, data, columns, merges):
            data += 1
    if start < data and data - (merged := _merged_top(rows, start, merges)) <= _MOST_HEADER_ROWS:
        start = merged
    while start and 0 < data - start < _MOST_HEADER_ROWS and _groups(rows[start - 1], rows[start:data], merges):
        start -= 1
    if header_rows is not None:
        # Rows that the header is said to have, and was not seen to, are first looked for just above it.
        while 0 < data - start < header_rows and start and not rows[start].gap and rows[start - 1].filled > 1:
            start -= 1
        start = start if header_rows else min(start, top)
        data = min(start + header_rows, len(rows))
    return Head(start, data, width, columns)


def _merged_top(rows: Sequence[Row], at: int, merges: Sequence[CellRange]) -> int:
    """The first row of the names that are merged down into this one. A lone cell may be a title or a logo."""
    reaching = [merge.top for merge in merges if merge.top < rows[at].number <= (merge.bottom or 0)]
    tops = [top for top, times in Counter(reaching).items() if times > 1]
    return next((above for above in range(at) if rows[above].number in tops), at)


def _is_thin_record(row: Row, columns: Columns) -> bool:
    return len(columns.values_in(row)) > 1 and columns.is_data(row) and not columns.words_in(row)


def _size(row: Row) -> int:
    return len(used_columns(row))


def _main_header_row(rows: Sequence[Row], top: int, block: Sequence[Row], columns: Columns) -> int:
    """The fullest of the rows before the data begins."""
    first_data = next((at for at in range(top + 1, top + len(block)) if columns.is_data(rows[at])), top + 1)
    fields = len(block[-1].cells)
    best = max(
        range(top, min(first_data, top + 2 * _MOST_HEADER_ROWS)),
        key=lambda at: (min(_size(rows[at]), fields), len(rows[at].cells) == fields, -at),
    )
    if best == top or not (columns.words_in(rows[best]) or columns.is_series(rows[best])):
        return top
    # A header with one blank name is still the header, if the fuller row under it could be a record.
    used = used_columns(rows[best])
    lacks_corner = best > top + 1 and used_columns(rows[top]) == used[1:]
    is_among_records = best + 1 < first_data and label_at(rows[best + 1], used[0]) and _size(rows[top]) >= len(used) - 1
    return top if lacks_corner or is_among_records else best


def _is_thin_header(row: Row, first: Row, columns: Columns) -> bool:
    """Whether a row with too few names to count as full is nonetheless the header of the data under it."""
    if first.gap or (columns.values_in(row) and not columns.is_series(row)) or _is_form([row]):
        return False
    return row.filled > 1 or (first.filled == 2 and used_columns(row) == used_columns(first)[1:])


def _first_table(rows: Sequence[Row]) -> tuple[int, int, int]:
    """The first full row of the first table, the end of the rows to judge it by, and the width of a full row."""
    sizes = [_size(row) for row in rows]
    start, end = _first_stretch(rows, sizes)
    is_list = sizes[0] == 1 and sum(size > 1 for size in sizes) < 2 and len(rows) > 2 and sizes[-1] == 1
    width = 1 if is_list else _usual(sizes[start:end])
    least = min(max(2, _FULL_SHARE * width), width)
    top = next(at for at in range(start, end) if sizes[at] >= least)
    while top + 1 < end and _is_preamble(rows[top], rows[top + 1]):
        top += 1
    if width == 1 and len(rows) > 3 and rows[1].gap and not rows[2].gap:
        top = 1
    elif top == start > 0 and sizes[top - 1] >= least and _is_header_apart(rows, top, end):
        top -= 1
    if end - top < 4 and not _has_values(rows[top:end]):
        end = len(rows)
    return top, min(end, top + _ROWS_JUDGED), width


def _has_values(rows: Sequence[Row]) -> bool:
    """A last row of years is more of a header that a blank row parts from its table."""
    *above, last = rows
    numbers = [label_at(last, column) for column in used_columns(last) if sort_at(last, column) is Sort.NUMBER]
    is_years = len(numbers) > 1 and all(map(_is_year, numbers))
    return bool(Columns(above if is_years else rows).sorts)


def _first_stretch(rows: Sequence[Row], sizes: Sequence[int]) -> tuple[int, int]:
    """Of the stretches between blank rows, the first that is a table rather than a few facts about a later one."""
    edges = [0, *(at for at in range(1, len(rows)) if rows[at].gap), len(rows)]
    stretches = [(start, end) for start, end in pairwise(edges) if sum(size > 1 for size in sizes[start:end]) > 1]
    widest = max((_usual(sizes[start:end]) for start, end in stretches), default=0)
    for start, end in stretches[:-1]:
        own = rows[start:end]
        if not _is_form(own) and (max(sizes[start:end]) > _FULL_SHARE * widest + 0.5 or _stands_alone(own)):
            return start, end
    return stretches[-1] if stretches else (0, len(rows))


def _is_header_apart(rows: Sequence[Row], top: int, end: int) -> bool:
    """Whether the lone row above a blank one is the header of the rows from `top`."""
    row, below = rows[top - 1], Columns(rows[top + 1 : end][:_ROWS_JUDGED])
    if _is_form([row]) or not (top == 1 or row.gap or _size(rows[top - 2]) < _size(row)):
        return False
    if below.sorts:
        return below.is_data(rows[top]) and not below.is_data(row)
    return top == 1 and _size(row) >= _size(rows[top])


def _usual(sizes: Sequence[int]) -> int:
    wide = sorted(size for size in sizes if size > 1) or [1]
    return wide[(len(wide) - 1) * 3 // 4]


def _is_form(rows: Sequence[Row]) -> bool:
    """Lines such as `Account: | 1234` above a table."""
    firsts = [label_at(row, used_columns(row)[0]) for row in rows if row.filled > 1]
    return sum(first.endswith(":") or first.startswith("#") for first in firsts) > len(firsts) / 2


def _is_preamble(row: Row, following: Row) -> bool:
    """A comment, or a line such as `Account: | 1234`, with no blank row between it and the table."""
    first, *others = (label_at(row, column) for column in used_columns(row))
    if first.startswith("#") and len(first) > 1:
        return label_at(following, 0).startswith("# ") or len(row.cells) < len(following.cells)
    is_fact = first.endswith(":") and len(others) == 1 and not others[0].endswith(":")
    return is_fact and (_is_form([following]) or _size(following) > 2)


def _stands_alone(rows: Sequence[Row]) -> bool:
    """Whether a narrow block is a table in its own right, rather than a few facts about the one below."""
    rows = [row for row in rows if _size(row) > 1][:_ROWS_JUDGED]
    columns = Columns(rows[1:])
    if len(rows) < 3 or _are_facts(rows):
        return False
    return len(rows) > 8 or (bool(columns.words_in(rows[0])) and not any(map(columns.words_in, rows[1:])))


def _are_facts(rows: Sequence[Row]) -> bool:
    """Whether rows are pairs of a name and its value, the first included, as at the top of a bank statement."""
    if len(rows) > _MOST_FACTS or _usual([_size(row) for row in rows]) > 2:
        return False
    (name, value), *others = ([label_at(row, column) for column in used_columns(row)[:2]] for row in rows)
    if (name.endswith(":") and not value.endswith(":")) or _LONG_NUMBER.search(value):
        return True
    balances = sum(_BALANCE.search(each) is not None for each, _ in others)
    sorts = {sort_at(row, used_columns(row)[1]) for row in rows[1:]} - {Sort.NO_VALUE}
    return balances >= len(others) / 2 or len(sorts) > 2


def _is_headerless(row: Row, below: Sequence[Row], columns: Columns) -> bool:
    """Only on evidence: an ordinary file must never lose its header."""
    if not below:
        sorts = [sort_at(row, column) for column in used_columns(row)]
        has_amount = any(re.fullmatch(r"\W?\d[\d., ]*[.,]\d\d", label_at(row, at)) for at in used_columns(row))
        return len(columns.values_in(row)) >= row.filled / 2 or (has_amount and sorts.count(Sort.DATE) in (1, 2))
    if columns.sorts and not columns.is_data(row):
        return False
    others = [other for other in below if other.cells != row.cells]
    labels = {at: label_at(row, at) for at in (columns.words_in(row) if columns.sorts else used_columns(row))}
    seen = {at: sum(label_at(other, at) == label for other in others) for at, label in labels.items()}
    if columns.sorts:
        return all(seen.values())
    is_address = any(re.fullmatch(r"https?://\S+|\S+@\S+\.\w+", label_at(row, column)) for column in seen)
    is_code = len(others) > 3 and any(
        _is_code_like(label_at(row, at), [label_at(each, at) for each in others]) for at in seen
    )
    return is_address or is_code or any(times >= max(2, len(others) / 10) for times in seen.values())


def _is_code_like(label: str, below: Sequence[str]) -> bool:
    """Whether a label such as `AB-1042` is built just like every value under it."""
    shapes = {re.sub("[0-9]", "9", re.sub("[A-Z]", "A", text)) for text in [label, *below]}
    return len(shapes) == 1 and shapes.pop().count("9") > 2


def _continues(rows: Sequence[Row], at: int, columns: Columns, merges: Sequence[CellRange]) -> bool:
    """Whether a row is more of the header above it."""
    above, row = rows[at - 1], rows[at]
    if row.gap or columns.is_data(row):
        return False
    first = min(used_columns(above)[0], used_columns(rows[at + 1])[0])
    labels = [label_at(row, column) for column in used_columns(row) if column != first]
    for merge in merges:
        reaches_down = merge.top <= above.number and row.number <= (merge.bottom or 0)
        if labels and (reaches_down or (merge.top == above.number and _parts(row, merge))):
            return True
    words = columns.values_in(row) if columns.is_series(row) else columns.words_in(row)
    if words and all(_UNIT.fullmatch(label) for label in labels):
        return True
    if not words or (len(words) < len(columns.sorts) / 2 - 1 and not has_repeats(above)):
        return False
    if not label_at(row, first):
        return True
    is_grouped = has_repeats(above) or any(not label_at(above, column) for column in words)
    names = {label_at(row, column) for column in words}
    recurs = any(label_at(other, column) in names for other in columns.rows if other is not row for column in words)
    return is_grouped or (first in words and len(words) == len(columns.sorts) > 1 and not recurs)


def _parts(row: Row, merge: CellRange) -> bool:
    """Whether a row names the parts of a merged cell above it."""
    spanned = range(merge.left, (merge.right or 0) + 1)
    return len(spanned) > 1 and all(sort_at(row, column) is Sort.TEXT for column in spanned)


def has_repeats(row: Row) -> bool:
    labels = [label_at(row, column) for column in used_columns(row)]
    return len(set(labels)) < len(labels)


def _groups(row: Row, header: Sequence[Row], merges: Sequence[CellRange]) -> bool:
    """Whether a row above the header groups its columns, as opposed to being a title or a note."""
    below, used = header[0], used_columns(row)
    named = sorted({column for each in header for column in used_columns(each)})
    own = [merge for merge in merges if merge.top == row.number]
    if below.gap or _is_form([row]):
        return False
    if len(used) == 1:
        is_part = any(merge.left == used[0] > named[0] and (merge.right or 0) > merge.left for merge in own)
        return is_part or (named[0] < used[0] <= named[-1] and has_repeats(below))
    if any((merge.bottom or 0) >= below.number for merge in own) or len(own) >= len(used) - 1 > 1 or len(own) == 2:
        return True
    # It names a column that the header leaves blank.
    if len(used) > 2 and set(used) - set(named) and all(sort_at(row, column) is Sort.TEXT for column in used):
        return True
    return has_repeats(below) or has_repeats(row) or used[0] > named[0] or (used[0] < named[0] and used[-1] > named[0])
