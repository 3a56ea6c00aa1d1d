"""The rows under a header that only number or describe its columns, and so are no records."""

from collections.abc import Sequence
from itertools import takewhile

from tiny_context.tables.headers import Columns, label_at, sort_at, used_columns
from tiny_context.tables.rows import Row, Sort

_ROWS_JUDGED, _MOST_FACTS, _DATES_JUDGED = 40, 20, 5


def describing_rows(header: Sequence[Row], rows: Sequence[Row]) -> int:
    """How many there are at the start of `rows`."""
    if len(header) > 1 and (facts := _facts_about_series(rows)):
        return facts
    return int(bool(header) and (_numbers_columns(rows) or _says_no_units(rows)))


def _facts_about_series(rows: Sequence[Row]) -> int:
    """Such as `Unit` and `Series ID`, where the dates belong. A record with a word for its date still has figures."""
    facts = list(takewhile(lambda row: sort_at(row, 0) is Sort.TEXT, rows[:_MOST_FACTS]))
    dated = rows[len(facts) :][:_DATES_JUDGED]
    if len(facts) < 2 or {sort_at(row, 0) for row in dated} != {Sort.DATE}:
        return 0
    columns = Columns(dated)
    return len(facts) if len(columns.words_in(facts[-1])) > 1 and not columns.values_in(facts[-1]) else 0


def _says_no_units(rows: Sequence[Row]) -> bool:
    """Whether the first has only dashes, each over figures. A record with no figures would still have a name."""
    if len(rows) < 2 or not (used := used_columns(rows[0])) or used[0] == 0:
        return False
    if any(label_at(rows[0], column) not in ("-", "–") for column in used):
        return False
    sorts = Columns(rows[1:_ROWS_JUDGED]).sorts
    return all(sorts.get(column) is Sort.NUMBER for column in used)


def _numbers_columns(rows: Sequence[Row]) -> bool:
    """Whether the first counts 1, 2, 3 across the table, even over a column that has only names."""
    if len(rows) < 3 or len(used := used_columns(rows[0])) < 3:
        return False
    labels = [label_at(rows[0], column).strip("()[]-") for column in used]
    if labels != [str(number) for number in range(1, len(used) + 1)]:
        return False
    below = [{sort_at(row, column) for row in rows[1:_ROWS_JUDGED]} - {Sort.BLANK, Sort.NO_VALUE} for column in used]
    return {Sort.TEXT} in below
