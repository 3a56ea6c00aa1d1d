"""Text that stands for a quantity, and so sorts wrongly as text: `9 kg`, `Dec 2024`, `9:05`, version `1.10`.

Such a column is shown as written. Its reading has the value that a query computes with.
"""

import re
from collections.abc import Collection
from itertools import pairwise

from tiny_context.tables.dates import pattern_of
from tiny_context.tables.numbers import read_numbers
from tiny_context.tables.readings import ONLY, VALUE, Reading, Style, matches, when

_MEASURE = re.compile(r"(-?[0-9][0-9.,]*)( ?)([^\W\d_]{1,8}(?:/[a-z]{1,2})?[²³]?|°[CF]?)?")
_COMMON_UNIT = re.compile(r"[kmcµn]?[gmlsW]|[kKMGT]i?B|[kMG]?Hz|min|h|lbs?|oz|ft|mi")
_SCALES = {"K": 10**3, "k": 10**3, "M": 10**6, "B": 10**9}
_MONTHS = ("%b %Y", "%B %Y", "%b-%Y", "%b-%y", "%m/%Y")
_CLOCKS = ("%H:%M", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p")
_HOURS = "-?[0-9]{1,6}:[0-5][0-9](?::[0-5][0-9])?"
_MINUTES = "[0-9]{1,3}:[0-5][0-9]"
_SHORT_TIME_NAME = re.compile(r"(?i)(?<![a-z])(?:len(?:gth)?|lap|pace|split|track|song)(?![a-z])|m+:ss")
_QUARTER = "Q([1-4])[ /-]?((?:19|20)[0-9]{2})"
_SPELT_DURATION = "(?:[0-9]{1,6} ?(?:d|h|m|min|s|sec) ?){1,4}"
_VERSION = r"v?[0-9]{1,9}(?:\.[0-9]{1,9}){0,2}"
_DOTTED = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})?")
_CODE_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:ver(?:sion)?|rel(?:ease)?|rev(?:ision)?|build|firmware|section|chapter|clause|article|wbs|code"
    r"|sku|id|tag)s?(?:[\W_]+(?:no|nr|number))?\W*$"
)
_AMOUNT_NAME = re.compile(r"(?i)price|amount|cost|total|rate|weight|value|sum|balance|score|fee|preis|betrag|prix")


def read_measures(values: Collection[str], style: Style, name: str = "") -> Reading | None:
    """For the distinct values of a column that is neither numbers nor dates."""
    if not all(len(value) < 30 and re.search("[0-9]", value) for value in values):
        return None
    is_short = _SHORT_TIME_NAME.search(name) and all(re.fullmatch(_MINUTES, value) for value in values)
    times = _as_minutes() if is_short else _as_times(values) or _as_quarters(values) or _as_durations(values)
    return times or _as_versions(values) or _as_amounts(values, style)


def read_dotted_codes(name: str, values: Collection[str]) -> Reading | None:
    """For values in file order that look like decimals, but whose zeros count: 1.10 follows 1.9, and is not 1.1."""
    is_named_code = _CODE_NAME.search(name)
    # Without such a name, only a zero at the end can tell.
    may_tell = is_named_code or (not _AMOUNT_NAME.search(name) and "0 " in " ".join([*values, ""]))
    if not may_tell or not all(map(_DOTTED.fullmatch, values)):
        return None
    parts = [value.split(".") for value in values if "." in value]
    counts_on = any(a[0] == b[0] and {a[1], b[1]} == {"9", "10"} for a, b in pairwise(parts))
    collides = any(part[1][-1] == "0" and part[1][0] != "0" and ".".join(part)[:-1] in values for part in parts)
    return _as_versions(values) if parts and (is_named_code or counts_on or collides) else None


def _meaning(value: str, what: str, note: str = "") -> Reading:
    return Reading(
        cast=when(f"{value} IS NOT NULL"),
        note=note,
        caveat=f"{VALUE} is text that sorts as {what}, so compare it with one of those.",
        meanings={ONLY: value},
    )


def _as_versions(values: Collection[str]) -> Reading | None:
    if not all(re.fullmatch(_VERSION, value) for value in values) or not any("." in value for value in values):
        return None
    parts = f"TRY_CAST(string_split(ltrim({VALUE}, 'v'), '.') AS INTEGER[])"
    return _meaning(when(matches(_VERSION), parts), "a list of its parts, such as [1, 10]")


def _as_times(values: Collection[str]) -> Reading | None:
    for spellings, sql_type, what in (
        (_MONTHS, "DATE", "a date ('2024-01-01')"),
        (_CLOCKS, "TIME", "a time ('13:30')"),
    ):
        for spelling in spellings:
            if all(re.fullmatch(pattern_of(spelling), value) for value in values):
                parsed = f"try_strptime({VALUE}, '{spelling}')::{sql_type}"
                return _meaning(when(matches(pattern_of(spelling)), parsed), what)
    if all(re.fullmatch(_HOURS, value) for value in values):
        return _meaning(when(matches(_HOURS), f"TRY_CAST({VALUE} AS INTERVAL)"), "hours and minutes ('26:30')")
    return None


def _as_minutes() -> Reading:
    duration = when(matches(_MINUTES), f"TRY_CAST(replace({VALUE}, ':', 'm ') || 's' AS INTERVAL)")
    return _meaning(duration, "a duration ('0:03:45')", f"{VALUE} is read as minutes and seconds.")


def _as_quarters(values: Collection[str]) -> Reading | None:
    if not all(re.fullmatch(_QUARTER, value) for value in values):
        return None
    start = f"make_date(right({VALUE}, 4)::INTEGER, 3 * {VALUE}[2]::INTEGER - 2, 1)"
    return _meaning(when(matches(_QUARTER), start), "a quarter's first day ('2024-04-01')")


def _as_durations(values: Collection[str]) -> Reading | None:
    """Such as `1h 5m`. With one unit to a value, `m` might be metres."""
    if not all(re.fullmatch(_SPELT_DURATION, value) for value in values):
        return None
    if not any(len(re.findall("[0-9]+", value)) > 1 for value in values):
        return None
    spaced = rf"trim(regexp_replace({VALUE}, '([a-z]) ?([0-9])', '\1 \2', 'g'))"
    return _meaning(when(matches(_SPELT_DURATION), f"TRY_CAST({spaced} AS INTERVAL)"), "a duration ('1:05:00')")


def _as_amounts(values: Collection[str], style: Style) -> Reading | None:
    found = [match for value in values if (match := _MEASURE.fullmatch(value))]
    units = sorted({match[3] for match in found if match[3]})
    if len(found) < len(values) or not units or not (number := read_numbers([match[1] for match in found], style)):
        return None
    is_scaled = set(units) <= _SCALES.keys() and units != ["B"]
    # A letter after a number, with no space, is more often part of a code: seat 12A.
    is_measured = all(match[2] or not match[3] or not match[3].isascii() for match in found)
    if not (is_scaled or is_measured or all(map(_COMMON_UNIT.fullmatch, units))):
        return None
    if len({unit.lower().removesuffix("s") or unit for unit in units}) > 1 and not is_scaled:
        if sum(bool(_COMMON_UNIT.fullmatch(unit)) for unit in units) < 2:
            return None
        return Reading(caveat=f"{VALUE} mixes units ({', '.join(units[:6])}). Convert each with CASE and CAST.")
    digits = f"regexp_replace({VALUE}, ' ?({'|'.join(units)})$', '')"
    scales = " ".join(f"WHEN '{unit}' THEN {scale}" for unit, scale in _SCALES.items())
    factor = f" * CASE right({VALUE}, 1) {scales} ELSE 1 END" if is_scaled else ""
    if number.argument:
        meanings = {point: each.replace(VALUE, digits) + factor for point, each in number.meanings.items()}
        cast = when(f"{number.cast.replace(VALUE, digits)} IS NOT NULL")
        return Reading(cast=cast, caveat=number.caveat, meanings=meanings, argument=number.argument)
    note = "" if is_scaled else f"{VALUE}: amounts in {units[0]}."
    return _meaning(number.cast.replace(VALUE, digits) + factor, "a plain number", note)
