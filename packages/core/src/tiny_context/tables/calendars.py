"""What a run of dates says about its own spelling: whether the day or the month is first, and the century."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from itertools import pairwise

_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?([0-9]{4}|[0-9]{2})(?![0-9])")
_LEAST_REGULAR = 4
_LEAST_SORTED = 6
"""Fewer dates than this fall into order by chance too often."""
_PAST_NAME = re.compile(r"(?i)birth|born|\bdob\b|geb(?:urt|oren)|naiss|nacim|nascit|founded|built|died|death")
_FUTURE_NAME = re.compile(
    r"(?i)(?<![a-z])(?:due|exp(?:ir|ect|\b)|matur|until|deadline|renew|valid|forecast|planned|target|retire|next"
    r"|ends?(?![a-z])|fällig|ablauf|échéance|vencim|scadenz)"
)
_LONGEST_STEP_YEARS = 10


def order_of_series(values: Iterable[str]) -> str:
    """`dmy` or `mdy` if only that reading makes these distinct dates, in file order, a series. Else empty."""
    found = (match for value in values if (match := _NUMERIC_DATE.match(value)))
    parts = list(dict.fromkeys((int(each[1]), int(each[2]), int(each[3]) or 2000) for each in found))
    if len(parts) < _LEAST_REGULAR or any(max(first, second) > 12 for first, second, _ in parts):
        return ""
    readings = {
        "dmy": [date(year, second, first) for first, second, year in parts],
        "mdy": [date(year, first, second) for first, second, year in parts],
    }
    for test in (_has_even_steps, _is_monthly_for_years, _is_sorted):
        if passed := [order for order, days in readings.items() if test(days)]:
            return passed[0] if len(passed) == 1 else ""
    return ""


def _has_even_steps(days: list[date]) -> bool:
    steps = list(pairwise(sorted(days)))
    months = {(later.year - day.year) * 12 + later.month - day.month for day, later in steps}
    return len({later - day for day, later in steps}) == 1 or len(months) == len({day.day for day in days}) == 1


def _is_monthly_for_years(days: list[date]) -> bool:
    """The other reading would put every date of several years in the first days of January."""
    return {day.day for day in days} == {1} and len({day.year for day in days}) > 1 and len({d.month for d in days}) > 3


def _is_sorted(days: list[date]) -> bool:
    return len(days) >= _LEAST_SORTED and days in (sorted(days), sorted(days, reverse=True))


def years_covered(name: str, two_digit_years: Collection[int]) -> tuple[int, int]:
    """The first and last year that a column's two-digit years may stand for.

    They lie in the past, unless the column is named for something to come or its years run on past this one.
    """
    today = last = date.today().year
    ahead = sorted({0, *((year - today) % 100 for year in two_digit_years)})
    steps = [(later - year, year) for year, later in pairwise([*ahead, 100])]
    if _FUTURE_NAME.search(name) and not _PAST_NAME.search(name):
        last += 50
    elif not _PAST_NAME.search(name):
        # The widest gap on the circle of years is where the series ends.
        _, end = max(steps)
        if all(step <= _LONGEST_STEP_YEARS for step, year in steps if year < end):
            last += end
    return min([last - 60, *(last - (last - year) % 100 for year in two_digit_years)]), last


def order_of_months(name: str, values: Collection[str]) -> str:
    """In a column named for months, the part that is always 1 is the day."""
    parts = [match for value in values if (match := _NUMERIC_DATE.match(value))]
    if not re.search(r"(?i)month|monat|mois|\bmes\b", name) or len(parts) < 2:
        return ""
    days_first, days_second = ({int(each[at]) for each in parts} == {1} for at in (1, 2))
    return "" if days_first == days_second else "dmy" if days_first else "mdy"


def may_start_with_year(values: Collection[str]) -> bool:
    """For dates such as 14-01-05. Years vary less than days do, and a monthly series has each month's first day."""
    firsts, lasts = {value[:2] for value in values}, {value[6:8] for value in values}
    if max(firsts) > "31":
        return True
    is_dashed = all(re.match(r"\d\d-\d\d-\d\d", value) for value in values)
    return is_dashed and len(values) >= _LEAST_REGULAR and (len(firsts) < len(lasts) or lasts == {"01"})
