"""The type of a column, from the text of its values. One value that doesn't fit keeps the whole column as written."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from tiny_context.database import literal
from tiny_context.reply.phrases import clip
from tiny_context.tables.dates import looks_like_date, read_dates
from tiny_context.tables.measures import read_dotted_codes, read_measures
from tiny_context.tables.numbers import are_plain_numbers, is_number, read_numbers
from tiny_context.tables.readings import VALUE, Reading, Style, matches, when
from tiny_context.tables.rows import FULL_WIDTH, HALF_WIDTH, NO_VALUE, SPACES, tidied

_PHONE_NAME = re.compile(r"(?i)phone|\b(?:tel|fax|mobile|telefon)\b")
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(?:date|datum|fecha)(?![a-z])|[a-z]Date\b")
_NOT_YET_KNOWN = re.compile(
    r"(?i)t\.?b\.?[acd]\.?|\?+|unk(?:nown|\.)?|missing|pending|undefined|empty|\(?blank\)?|no (?:data|value)|n[./]?d\.?"
    r"|not (?:available|applicable|known|set|reported|recorded)|k\. ?a\.|unbekannt|offen|inconnu|desconocido|s/d|n/v"
)
"""Words that say that there is no value. Any other word may stand for one: `unlimited`, `free`, `X`."""
_SERIAL_DAYS = range(20_000, 60_000)
_FEW_STRAYS = 4
_NO_VALUES = Reading(cast="NULL::VARCHAR")


@dataclass(frozen=True)
class ColumnType:
    reading: Reading = field(default_factory=Reading)
    is_padded: bool = False
    is_full_width: bool = False
    no_values: Mapping[str, int] = field(default_factory=dict)
    """Markers such as `N/A` that become NULL, with their counts."""
    strays: Mapping[str, int] = field(default_factory=dict)
    """The words that keep a column as text, with their counts. `reading` then suits the other values."""

    @property
    def is_text(self) -> bool:
        return self.reading.is_text or bool(self.strays)

    @property
    def is_final(self) -> bool:
        """Whether no further value could change it."""
        return self.reading.cast == VALUE

    @property
    def is_empty(self) -> bool:
        return self.reading == _NO_VALUES

    def cast_of(self, column: str, sql: str = "") -> str:
        """The reading's cast, or other SQL over `VALUE`, applied to a column of text."""
        text = f"trim({column}, {literal(SPACES)})" if self.is_padded else column
        text = f"translate({text}, '{FULL_WIDTH}', '{HALF_WIDTH}')" if self.is_full_width else text
        return (sql or self.reading.cast).replace(VALUE, text)

    def caveat(self, place: str = "") -> str:
        """Why the column's text can't be sorted or compared, if it can't. `place` is that of the first stray."""
        if not self.strays:
            return self.reading.caveat
        said = f"{VALUE} is text, since it also holds {_tally(self.strays)}" + (f" ({place})." if place else ".")
        if all(value.startswith("=") for value in self.strays):
            return f"{said} No value was saved for that formula: open and save the file in a spreadsheet program."
        if any(re.search("[0-9]", value) for value in self.strays):
            # Leaving out a figure would make the answer wrong.
            return f"{said} Correct that in the file, or give each such value with CASE and cast the rest."
        if not self.reading.recipe or len(others := [*self.strays, *self.no_values]) > 8:
            return f"{said} Correct that in the file, or leave those rows out with WHERE and cast the rest."
        listed = ", ".join(literal(clip(value, 60)) for value in sorted(others))
        return f"{said} To go on without those rows, use {self.reading.recipe} with WHERE {VALUE} NOT IN ({listed})"

    @property
    def notes(self) -> list[str]:
        if self.strays:
            return []
        notes = [self.reading.note] if self.reading.note else []
        markers = {value: times for value, times in self.no_values.items() if value.strip(SPACES)}
        if markers and not self.is_text:
            notes.append(f"{VALUE}: NULL stands for {_tally(markers)}.")
        elif markers and self.reading.meanings:
            notes.append(f"{VALUE}: {_tally(markers)} count as missing.")
        if self.is_padded and self.is_text:
            notes.append(f"{VALUE} has values with spaces around them; compare or group on trim({VALUE}).")
        return notes


def column_type(name: str, counts: Mapping[str, int], style: Style) -> ColumnType:
    """`counts` has each distinct value that has been seen, in file order, blanks aside."""
    if counts and are_plain_numbers(counts) and not _is_phone_number(name, counts):
        reading = None if style.stored_as_numbers else read_dotted_codes(name, counts)
        if reading := reading or _numbers(name, counts, style):
            return ColumnType(reading)
    tidy = {value: tidied(value) for value in counts}
    values = dict.fromkeys(value for value in tidy.values() if not _is_missing(value))
    as_text = ColumnType(
        is_padded=any(value != value.strip(SPACES) for value in counts),
        is_full_width=any(value.strip(SPACES) != tidy[value] for value in counts),
    )
    if not values:
        return replace(as_text, reading=_NO_VALUES)
    if _is_phone_number(name, values):
        return as_text
    no_values = {value: times for value, times in counts.items() if tidy[value] not in values}
    reading = None if style.stored_as_numbers else read_dotted_codes(name, values)
    reading = reading or _booleans(values) or _numbers(name, values, style) or read_dates(values, style, name)
    if reading := reading or read_measures(values, style, name):
        return replace(as_text, reading=reading, no_values=no_values)

    usual, are_dates = _usual_values(values, style)
    others = values.keys() - usual
    strays = {value: times for value, times in counts.items() if tidy[value] in others}
    are_few = len(others) <= _FEW_STRAYS and sum(strays.values()) <= 0.6 * sum(counts.values())
    are_formulas = bool(others) and all(re.match(r"=[^=\"]", value) for value in others)
    if not are_formulas and (not usual or not (are_few or len(usual) > len(others)) or _are_codes(usual, others)):
        return as_text
    if not usual:
        return replace(as_text, strays=strays)
    reading = read_dates(usual, style, name) if are_dates else read_numbers(usual, style)
    if reading := reading or read_measures(usual, style, name):
        return replace(as_text, reading=reading, strays=strays, no_values=no_values)
    if all(re.fullmatch(r"\+?[0-9 ]+", value) for value in usual):
        return as_text
    shapes = {re.sub("[0-9]+", "9", value): value for value in sorted(usual, reverse=True)}
    examples = " | ".join(sorted(shapes.values())[:_FEW_STRAYS] if len(shapes) > 1 else usual[:_FEW_STRAYS])
    caveat = f"{VALUE} is text, since its {'dates' if are_dates else 'numbers'} follow no one convention ({examples})."
    return replace(as_text, reading=Reading(caveat=f"{caveat} Correct the file, or convert each sort with CASE."))


def _is_missing(value: str) -> bool:
    return value.lower() in NO_VALUE or _NOT_YET_KNOWN.fullmatch(value) is not None


def _usual_values(values: Collection[str], style: Style) -> tuple[list[str], bool]:
    """The numbers or the dates among the values, whichever are more, and whether they are the dates."""
    with_digits = [value for value in values if len(value) < 60 and re.search("[0-9]", value)]
    numbers = [value for value in with_digits if is_number(value)]
    dates = [value for value in with_digits if len(value) > 3 and looks_like_date(value) and not is_number(value)]
    if len(dates) > len(numbers) and not (read_dates(dates, style) or read_measures(dates, style)):
        dates = [value for value in dates if read_dates([value], style)]
    return (dates, True) if len(dates) > len(numbers) else (numbers, False)


def _are_codes(usual: Collection[str], others: Collection[str]) -> bool:
    """Whether digits are identifiers, as beside `00712`, or `C536379` among others of six digits."""
    if any(re.fullmatch("0[0-9]+", value) for value in others):
        return True
    is_even = all(map(str.isdigit, usual)) and len(set(map(len, usual))) == 1 and len(min(usual)) > 3
    return is_even and any(re.fullmatch(r"(?=.*[0-9]{3})[A-Z0-9-]+", value) for value in others)


def _is_phone_number(name: str, values: Collection[str]) -> bool:
    return _PHONE_NAME.search(name) is not None and all(
        len(value) >= 7 and not looks_like_date(value) and not re.search("[,.]", value) for value in values
    )


def _booleans(values: Collection[str]) -> Reading | None:
    if all(value.lower() in ("true", "false") for value in values):
        return Reading("BOOLEAN", when(matches("(?i:true|false)"), f"CAST({VALUE} AS BOOLEAN)"))
    return None


def _numbers(name: str, values: Collection[str], style: Style) -> Reading | None:
    reading = read_numbers(values, style) if any(re.search("[0-9]", value) for value in values) else None
    if reading and reading.type == "BIGINT" and _DATE_NAME.search(name):
        if all(value.isdigit() and int(value) in _SERIAL_DAYS for value in values):
            note = f"{VALUE} looks like spreadsheet day numbers. As dates: DATE '1899-12-30' + {VALUE}::INTEGER"
            return replace(reading, note=note)
        if all(re.fullmatch("(?:19|20)[0-9]{2}[01][0-9][0-3][0-9]", value) for value in values):
            return replace(reading, note=f"{VALUE} is a number. As dates: strptime({VALUE}::VARCHAR, '%Y%m%d')::DATE")
    return reading


def _tally(counts: Mapping[str, int]) -> str:
    """`'N/A' ×3, '-' ×1`, commonest first."""
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    shown = [f"{literal(clip(value, 30))} ×{times:,}" for value, times in ranked[:_FEW_STRAYS]]
    return ", ".join([*shown, "…"] if len(ranked) > _FEW_STRAYS else shown)
