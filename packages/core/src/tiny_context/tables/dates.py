"""Dates and times in their usual spellings. Day against month is settled by evidence, or left open."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from tiny_context.tables.calendars import may_start_with_year, order_of_months, order_of_series, years_covered
from tiny_context.tables.date_words import in_english
from tiny_context.tables.readings import INSTANT, LOCAL, VALUE, Reading, Style, matches, when

_MONTHS = "January February March April May June July August September October November December"
_FIELDS = {
    "%Y": "[1-9][0-9]{3}",
    "%y": "[0-9]{2}",
    "%m": "(?:0?[1-9]|1[0-2])",
    "%d": "(?:0?[1-9]|[12][0-9]|3[01])",
    "%B": f"(?i:{'|'.join(_MONTHS.split())})",
    "%b": f"(?i:{'|'.join(month[:3] for month in _MONTHS.split())})",
    "%a": "(?i:Mon|Tue|Wed|Thu|Fri|Sat|Sun)",
    "%A": "(?i:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)",
    "%H": "(?:[01]?[0-9]|2[0-3])",
    "%I": "(?:0?[1-9]|1[0-2])",
    "%M": "[0-5][0-9]",
    "%S": "[0-5][0-9]",
    "%f": "[0-9]{1,6}",
    "%p": "(?i:[AP]M)",
    "%z": "[+-][0-9]{2}:?[0-9]{2}",
}
_DAY_FIRST = ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y", "%d. %m. %Y"]
_DAY_FIRST += ["%d.%m.%Y.", "%d. %m. %Y."]
_ORDERS = {"dmy": _DAY_FIRST, "mdy": [each.translate(str.maketrans("dm", "md")) for each in _DAY_FIRST]}
_YEAR_FIRST = ["%y-%m-%d", "%y/%m/%d"]
_NAMED = ["%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %y", "%d/%b/%Y", "%d%b%Y", "%b %d, %Y", "%b %d %Y", "%d %b, %Y"]
_NAMED += ["%b. %d, %Y", "%d. %b %Y", "%Y-%b-%d", "%a, %d %b %Y", "%A, %b %d, %Y", "%A, %d %b %Y", "%a %b %d %Y"]
_SETTLED = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y.%m.%d.", "%Y. %m. %d", "%Y. %m. %d.", "%Y年%m月%d日", *_NAMED]
_SETTLED += [each.replace("%b", "%B") for each in _NAMED]
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p", "%H:%M:%S %z", "%H:%M:%S GMT"]
_TIMES = ["", *(lead + clock for lead in (" ", ", ") for clock in _CLOCKS)]

_ISO_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_ISO_TIME = rf"[T ]{_FIELDS['%H']}:[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{{1,PLACES}})?)?"
_ZONE = "(?:Z| UTC|[+-][0-9]{2}(?::?[0-9]{2})?)"
_TIME_OF_DAY = rf"{_FIELDS['%H']}:[0-5][0-9]:[0-5][0-9](?:\.[0-9]{{1,6}})?"
_DURATION = r"-?[0-9]{1,6}:[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6})?"
_WITHOUT_ZONE = rf"regexp_replace({VALUE}, '(:[0-9.]+) ?(Z|UTC|GMT|[+-][0-9:]+)$', '\1')"
_ORDINAL = r"([0-9])(?:st|nd|rd|th)\b"
_LAST_OF_THIS_CENTURY = 68
"""As strptime reads two digits."""
_SEPT = r"(Sep)t\b"
_ROUGHLY = re.compile(
    r"(?:[A-Za-z]{3,9},? )?(?:[0-9]{1,4}[-/.年] ?[0-9]{1,2}[-/.月] ?[0-9]{1,4}[日.]?"
    rf"|(?:[0-9]{{1,2}}[a-z.]{{0,2}}[-/ ]?)?{_FIELDS['%b']}[a-z]*\.?[-/ ]?(?:[0-9]{{1,2}}[a-z]{{0,2}},? )?[0-9]{{2,4}})"
    r"(?:(?:T|,? )[0-9]{1,2}:[0-9]{2}.{0,22})?|-?[0-9]{1,6}:[0-9]{2}(?::[0-9.]+)?(?: ?[APap][Mm])?"
    r"|[12][0-9]{3}-[01][0-9]"
)


class _Spelling(NamedTuple):
    day: str
    time: str


def looks_like_date(text: str) -> bool:
    return _ROUGHLY.fullmatch(text) is not None


@cache
def pattern_of(spelling: str) -> str:
    """The regex for a strptime format."""
    # With a short year, single digits between dots are more often a version: 1.2.10.
    day, month = "(?:0[1-9]|[12][0-9]|3[01])", "(?:0[1-9]|1[0-2])"
    escaped = re.escape(spelling).replace("\\ ", " ").replace(r"%d\.%m\.%y", rf"{day}\.{month}\.%y")
    escaped = escaped.replace(r"%m\.%d\.%y", rf"{month}\.{day}\.%y")
    return re.sub("%.", lambda field: _FIELDS[field[0]], escaped)


def _spellings(values: Collection[str], days: list[str]) -> list[_Spelling] | None:
    """The spellings that between them cover every value."""
    found: list[_Spelling] = []
    patterns: list[re.Pattern[str]] = []
    for value in sorted(values):
        if any(pattern.fullmatch(value) for pattern in patterns):
            continue
        options = (_Spelling(day, time) for day in days if re.match(pattern_of(day), value) for time in _TIMES)
        spelling = next((each for each in options if re.fullmatch(pattern_of("".join(each)), value)), None)
        if spelling is None:
            return None
        found.append(spelling)
        patterns.append(re.compile(pattern_of("".join(spelling))))
    return found


def read_dates(values: Collection[str], style: Style, name: str = "") -> Reading | None:
    """The reading that suits every one of these distinct values, in file order, if they are dates or times."""
    bare, text = in_english(values)
    if not all(map(_ROUGHLY.fullmatch, bare)):
        return None
    if reading := _iso(values):
        return reading
    for surplus in (_ORDINAL, _SEPT):
        if (shorter := [re.sub(surplus, r"\1", value) for value in bare]) != bare:
            bare, text = shorter, rf"regexp_replace({text}, '{surplus}', '\1')"
    fitting = {order: found for order, days in _ORDERS.items() if (found := _spellings(bare, _SETTLED + days))}
    if (year_first := _spellings(bare, _YEAR_FIRST)) and "ymd" in style.given:
        return _spelt(year_first, bare, text, name)
    if year_first and not (fitting and style.given & set(_ORDERS)) and may_start_with_year(bare):
        fitting["ymd"] = year_first
    readings = {order: _spelt(spellings, bare, text, name) for order, spellings in fitting.items()}
    if len(readings) < 2:
        return next(
            (replace(reading, proves=order if order in _ORDERS else "") for order, reading in readings.items()), None
        )
    if fitting.get("dmy") == fitting.get("mdy"):
        return readings["dmy"]
    if "ymd" not in fitting and (order := _order_from_evidence(bare, fitting["dmy"], style, name)):
        return readings[order]
    unsettled = [value for value in bare if not _spellings([value], _SETTLED)]
    example = next((value for value in unsettled if len(set(re.findall("[1-9][0-9]?", value)[:2])) > 1), unsettled[0])
    firsts = "the year first or last" if "ymd" in fitting else "the day or the month first"
    return Reading(
        cast=when(" AND ".join(f"{each.cast} IS NOT NULL" for each in readings.values())),
        caveat=f"{VALUE} reads two ways: {example} could have {firsts}.",
        meanings={order: each.meanings.get(LOCAL, each.cast) for order, each in readings.items()},
        argument="date_order",
    )


def _order_from_evidence(values: list[str], spellings: list[_Spelling], style: Style, name: str) -> str:
    if order := style.settles(*_ORDERS) or order_of_series(values) or order_of_months(name, values):
        return order
    # No country that writes a decimal comma puts the month first. Dots and semicolons together point to one of them.
    is_dotted = any(each.day.startswith("%d.") for each in spellings)
    is_continental = style.settles(".", ",") == "," or (is_dotted and style.delimiter == ";")
    return "dmy" if is_continental and "mdy" not in style.evidence else ""


def _spelt(spellings: list[_Spelling], values: list[str], text: str, name: str) -> Reading:
    sql_type = "TIMESTAMP" if any(each.time for each in spellings) else "DATE"
    short = [re.compile(pattern_of(each.day) + "(?![0-9])") for each in spellings if "%y" in each.day]
    year_at = slice(2) if spellings[0].day.startswith("%y") else slice(-2, None)
    years = {int(day[0][year_at]) for pattern in short for value in values if (day := pattern.match(value))}
    span = years_covered(name, years)
    cast = f"CAST({_parsed(spellings, text, span)} AS {sql_type})"
    if any("%z" in each.time for each in spellings):
        local = [_Spelling(day, time.removesuffix(" %z").removesuffix(" GMT")) for day, time in spellings]
        return _with_offsets(cast, _parsed(local, _WITHOUT_ZONE.replace(VALUE, text), span))
    note = f"{VALUE}: two-digit years are read as {span[1] - 99} to {span[1]}." if years else ""
    recipe = _for_user(spellings, sql_type) if text == VALUE else ""
    if recipe and any(span[1] % 100 < year <= _LAST_OF_THIS_CENTURY for year in years):
        recipe = f"({recipe} - to_years(if(year({recipe}) > {span[1]}, 100, 0)))::{sql_type}"
    is_utc = all(each.time.endswith("GMT") for each in spellings)
    return Reading(sql_type, cast, note, recipe, is_utc=is_utc)


def _with_offsets(instant: str, local: str) -> Reading:
    """No SQL type holds both an instant and the day that was written, so the text is kept."""
    return Reading(
        cast=when(f"{instant} IS NOT NULL"),
        caveat=f"{VALUE} has times with offsets. Cast it to TIMESTAMPTZ before sorting or comparing it.",
        meanings={INSTANT: f"CAST({instant} AS TIMESTAMPTZ)", LOCAL: local},
    )


def _iso(values: Collection[str]) -> Reading | None:
    micro, nano = (f"{_ISO_DATE}(?:{_ISO_TIME.replace('PLACES', places)}" for places in "69")
    for sql_type, pattern in (
        ("DATE", _ISO_DATE),
        ("TIME", _TIME_OF_DAY),
        ("INTERVAL", _DURATION),
        ("TIMESTAMP", f"{micro}Z?)?"),
        ("TIMESTAMP_NS", f"{nano}Z?)?"),
        ("TIMESTAMPTZ", f"{nano}{_ZONE}?)?"),
    ):
        if all(map(re.compile(pattern).fullmatch, values)):
            # The commonest spelling of all is worth a check that is quicker than a regex.
            fits = f"{VALUE} LIKE '____-__-__'" if sql_type == "DATE" else matches(pattern)
            cast = when(fits, f"TRY_CAST({VALUE} AS {sql_type})")
            if sql_type == "TIMESTAMPTZ":
                return _with_offsets(cast, f"CAST({_WITHOUT_ZONE} AS TIMESTAMP)")
            is_utc = any(value.endswith("Z") for value in values)
            return Reading(sql_type, cast, recipe=f"CAST({VALUE} AS {sql_type})", is_utc=is_utc)
    return None


def _parsed(spellings: list[_Spelling], text: str, years: tuple[int, int]) -> str:
    """SQL for the timestamp. Two-digit years fall in the range `years`, or give NULL."""
    cases = []
    for each in map("".join, spellings):
        moment = f"CAST(try_strptime({VALUE}, '{each}') AS TIMESTAMP)"
        if "%y" in each:
            year = f"({years[1]} - ({years[1]} + 100 - year({moment})) % 100)"
            moment = when(f"{year} >= {years[0]}", f"{moment} + to_years(CAST({year} - year({moment}) AS INTEGER))")
        # strptime alone is lax: it takes the 24 of 1/2/24 for the year 24.
        cases.append(f"WHEN {matches(pattern_of(each))} THEN {moment}")
    return f"CASE {' '.join(cases)} END".replace(VALUE, text)


def _for_user(spellings: list[_Spelling], sql_type: str) -> str:
    formats = sorted((f"'{''.join(each)}'" for each in spellings), key=lambda each: "%y" not in each)
    listed = formats[0] if len(formats) == 1 else f"[{', '.join(formats)}]"
    return f"strptime({VALUE}, {listed})::{sql_type}"
