"""Numbers as people write them: `1.234,50`, `1,234.50`, `$1,200`, `(45)`, `12%`."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from tiny_context.tables.readings import VALUE, PlainCast, Reading, Style, matches, when

_CURRENCY = r"(?:(?:US|R|A|C|NZ|HK)?\$|[€£¥￥₹₩₽₺₪₫฿₱]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr|zł|Kč)"
_SPACE = "[ \xa0\u202f]"
_NOT_FINITE = r"(?i:[+-]?inf(?:inity)?)"
_EXPONENT = r"[+-]?(?:(?:[0-9]+\.[0-9]*|\.[0-9]+)[eE][+-]?[0-9]{1,3}|[0-9]+[eE][+-][0-9]{1,3}|[1-9]e[0-9]{1,2})"
_ROUGHLY = re.compile(
    rf"[-+−(]? ?{_CURRENCY}?\s*(?:[-+−(] ?)?[.,]?[0-9][0-9.,'’\s]*(?:[eE][+-]?[0-9]+)?(?:%|{_CURRENCY})?[)-]?"
)
_MOST_DIGITS = 30
_MOST_WHOLE_DIGITS = 18
"""A longer run of digits is an ID."""
_MOST_EXACT_PLACES = 9
"""With more places, numbers that a double can hold were most likely printed from one."""
_DOUBLE_DIGITS = 17


def looks_like_number(text: str) -> bool:
    return _ROUGHLY.fullmatch(text) is not None


def _digits(point: str, places: str = "+", whole: int = _MOST_DIGITS) -> str:
    """No leading zero: `007` is a code."""
    mark = re.escape("," if point == "." else ".")
    groups = f"{{1,{max(whole // 3 - 1, 1)}}}"
    grouped = [rf"[1-9][0-9]{{0,2}}(?:{each}[0-9]{{3}}){groups}" for each in (mark, _SPACE, "['’]")]
    lakhs = [r"[1-9][0-9]?(?:,[0-9]{2}){1,4},[0-9]{3}"] if point == "." else []
    integer = "|".join([rf"0|[1-9][0-9]{{0,{whole - 1}}}", *grouped, *lakhs])
    if not places:
        return f"(?:{integer})"
    fraction = f"{re.escape(point)}[0-9]{places}"
    return f"(?:(?:{integer})(?:{fraction})?" + (f"|{fraction}" if point == "." else "") + ")"


def _dressed(digits: str, unit: str = _CURRENCY) -> str:
    """With a sign, brackets, a percent sign or a currency around the digits."""
    sign = f"[-+−]{_SPACE}?"
    before, after = f"(?:{unit}{_SPACE}*)?", f"(?:{_SPACE}?(?:%|{unit}))?"
    return (
        f"(?:(?:{sign})?{before}{digits}{after}|{before}{sign}{digits}{after}|{digits}-"
        rf"|{before}\({before}{digits}{after}\){after})"
    )


@cache
def _written_with(point: str) -> re.Pattern[str]:
    return re.compile(_dressed(_digits(point)))


PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,29})(?:\.[0-9]+)?")
_FLOAT = f"{_EXPONENT}|{_NOT_FINITE}"
_COMMA_FLOAT = r"[+-]?[0-9]+(?:,[0-9]+[eE][+-]?|[eE][+-])[0-9]{1,3}"
_PHONE = re.compile(r"\+[0-9 ]{8,}")


def is_number(text: str) -> bool:
    return _suits(".", text) or _suits(",", text)


def are_plain_numbers(values: Collection[str]) -> bool:
    """Bare digits, with at most a minus and a decimal point. Most columns of numbers are, and skip many checks."""
    return all(map(PLAIN_NUMBER.fullmatch, values))


def currencies_in(values: Collection[str]) -> list[str]:
    return sorted(set(re.findall(_CURRENCY, " ".join(values))))


def read_numbers(values: Collection[str], style: Style) -> Reading | None:
    """The reading that suits every one of these distinct values, if they are numbers."""
    if values and are_plain_numbers(values):
        has_point = "." in "".join(values)
        if not has_point or not all(_suits(",", value) for value in values):
            reading = _exact(values, ".", "", is_plain=True)
            return replace(reading, proves=".") if reading and has_point and not style.stored_as_numbers else reading
    points = [point for point in ".," if all(_suits(point, value) for value in values)]
    if not points or any(value.startswith("+") and _PHONE.fullmatch(value) for value in values):
        return None
    units = currencies_in(values)
    if len(units) > 1:
        amounts = _recipe(values, points[0], "DECIMAL(18,4)")
        return Reading(caveat=f"{VALUE} mixes currencies ({', '.join(units)}). Filter to one, and use {amounts}.")
    percentages = [value for value in values if "%" in value]
    if percentages and (bare := [value for value in values if "%" not in value and re.search("[1-9]", value)]):
        numbers = _recipe([value.replace("%", "x") for value in values], points[0], "DECIMAL(18,4)")
        return Reading(
            caveat=f"{VALUE} mixes percentages such as {percentages[0]} with bare numbers such as {bare[0]}, which "
            f"could be either. Filter to one sort, or take them all without the % sign: {numbers}."
        )
    if len(points) == 2 and (marked := [value for value in values if "." in value or "," in value]):
        return _either_way(values, marked, style, "".join(units))
    reading = _reading(values, points[0], "".join(units))
    if reading and len(points) == 1 and not style.stored_as_numbers and re.search("[.,]", "".join(values)):
        return replace(reading, proves=points[0])
    return reading


def _suits(point: str, value: str) -> bool:
    floats = _FLOAT if point == "." else _COMMA_FLOAT
    return bool(_written_with(point).fullmatch(value) or re.fullmatch(floats, value))


def _either_way(values: Collection[str], marked: list[str], style: Style, unit: str) -> Reading | None:
    """Every mark is followed by three digits, so it could be a decimal point or part the thousands."""
    if point := _point_from_evidence(values, marked, style, unit):
        return _reading(values, point, unit)
    readings = {point: reading for point in ".," if (reading := _reading(values, point, unit))}
    return Reading(
        cast=when(" AND ".join(f"{each.cast} IS NOT NULL" for each in readings.values())),
        caveat=f"{VALUE} reads two ways: {marked[0]} could be a fraction or thousands.",
        meanings={point: each.cast for point, each in readings.items()},
        argument="decimal",
    )


def _point_from_evidence(values: Collection[str], marked: list[str], style: Style, unit: str) -> str:
    """The decimal point, by the strongest evidence that there is. Empty if there is none."""
    mark, other = ".," if "." in marked[0] else ",."
    if style.stored_as_numbers:
        return "."
    if point := style.settles(".", ","):
        return point
    if "%" in marked[0]:
        return mark
    if unit in ("£", "¥", "￥", "₹") or ("$" in unit and unit != "R$"):
        return "."
    # Where the comma is the decimal point, programs part the fields with semicolons.
    usual = {",": ".", ";": ","}.get(style.delimiter, "")
    if usual == mark:
        return mark
    # Whoever writes 950 beside 1.200 would write 950.000 if those were three decimal places.
    largest = max(
        (int(digits) for value in values if (digits := value.strip("-+()" + unit + " ")).isdigit()), default=0
    )
    if largest < 1000 and (largest >= 100 or (largest >= 10 and any(re.search("0[^0-9]*$", each) for each in marked))):
        return other
    return "" if len(style.evidence & {".", ","}) > 1 else usual


def _recipe(values: Collection[str], point: str, sql_type: str) -> str:
    """An expression for a user's own SQL, no longer than these values need."""
    text, seen = VALUE, "".join(values)
    if "(" in seen or "−" in seen:
        text = f"translate({text}, '(−', '--')"
    if re.search("[^-0-9.,]", seen):
        text = f"regexp_replace({text}, '[^-0-9{point}]', '', 'g')"
    elif (mark := "," if point == "." else ".") in seen:
        text = f"replace({text}, '{mark}', '')"
    if point == "," and "," in seen:
        text = f"replace({text}, ',', '.')"
    return f"CAST({text} AS {sql_type}) / 100" if "%" in seen else f"CAST({text} AS {sql_type})"


def _reading(values: Collection[str], point: str, unit: str) -> Reading | None:
    if re.search("[0-9.][eE][-+0-9]|(?i:inf)", " ".join(values)):
        return _floats(values, point)
    return _exact(values, point, unit, is_plain=point == "." and are_plain_numbers(values))


def _exact(values: Collection[str], point: str, unit: str, *, is_plain: bool) -> Reading | None:
    """For numbers with no exponent."""
    bare = re.sub(f"[^0-9{point}|]+", "", "|".join(values)).split("|")
    wholes, _, fractions = zip(*(digits.partition(point) for digits in bare), strict=True)
    lengths = list(map(len, fractions))
    whole, places = max(map(len, wholes)), max(lengths)
    is_percent = "%" in "".join(values)
    scale = places + (2 if is_percent else 0)
    if places > _MOST_EXACT_PLACES and all(len(each.replace(point, "").strip("0")) <= _DOUBLE_DIGITS for each in bare):
        sql_type, room, fraction = "DOUBLE", _MOST_DIGITS, "+"
    elif whole + scale > 38 or (not places and whole > _MOST_WHOLE_DIGITS):
        return None
    else:
        width = 18 if whole + scale <= 18 else 38
        sql_type = f"DECIMAL({width},{scale})" if scale else "BIGINT"
        room, fraction = min(width - scale, _MOST_DIGITS), f"{{1,{places}}}" if places else ""

    if is_plain:
        fits = matches(rf"-?(?:0|[1-9][0-9]{{0,{room - 1}}})" + (rf"(?:\.[0-9]{fraction})?" if fraction else ""))
        text = VALUE
    else:
        fits = matches(_dressed(_digits(point, fraction, room), re.escape(unit) or "%"))
        has_sign = f"contains({VALUE}, '%')"
        fits += f" AND ({has_sign} OR NOT regexp_matches({VALUE}, '[1-9]'))" if is_percent else f" AND NOT {has_sign}"
        text = f"if(regexp_matches({VALUE}, '[-−(]'), '-', '')"
        text += f" || replace(regexp_replace({VALUE}, '[^0-9{point}]', '', 'g'), ',', '.')"
        if is_percent:
            text += f" || if(contains({VALUE}, '%'), 'e-2', '')"
    cast, recipe = when(fits, f"TRY_CAST({text} AS {sql_type})"), _recipe(values, point, sql_type)
    is_quick = is_plain and sql_type.startswith(("BIGINT", "DECIMAL(18"))
    plain = PlainCast(sql_type, is_usual=lengths.count(places) > len(lengths) / 2) if is_quick else None
    if scale > 2 and sql_type.startswith("DECIMAL(18"):
        # Text casts far faster to 18 digits, but a product of two such numbers would have to fit in 18 as well.
        sql_type = f"DECIMAL(38,{scale})"
        cast = f"CAST({cast} AS {sql_type})"
    said = ([f"amounts in {unit}"] if unit else []) + (["percentages as fractions (12% is 0.12)"] if is_percent else [])
    return Reading(sql_type, cast, f"{VALUE}: {' and '.join(said)}." if said else "", recipe, plain=plain)


def _floats(values: Collection[str], point: str) -> Reading | None:
    digits = f"(?:0|[1-9][0-9]*)(?:[{point}][0-9]*)?|[{point}][0-9]+"
    pattern = f"[+-]?(?:{digits})(?:[eE][+-]?[0-9]{{1,3}})?|{_NOT_FINITE}"
    if not all(re.fullmatch(pattern, value) for value in values):
        return None
    cast = f"TRY_CAST({VALUE} AS DOUBLE)" if point == "." else f"TRY_CAST(replace({VALUE}, ',', '.') AS DOUBLE)"
    return Reading("DOUBLE", when(matches(pattern), cast), recipe=cast.removeprefix("TRY_"))
