"""Serial numbers as dates, times and durations: their values, and their text under a format."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from tiny_context.tables.cells.format_codes import Token

_DAY_SECONDS = 86_400
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_HALF_DAYS = ("am/pm", "a/p", "上午/下午")
_ELAPSED_SECONDS = {"h": 3600, "m": 60, "s": 1}
_EPOCH_1900, _EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)


def _moment(days: int, seconds: float, from_1904: bool) -> datetime:
    if from_1904:
        return _EPOCH_1904 + timedelta(days, seconds)
    # The 1900 system counts a 29 February 1900, which never was.
    return _EPOCH_1900 + timedelta(days + (0 <= days < 60), seconds)


@lru_cache(maxsize=4096)
def serial_value(serial: float, from_1904: bool, elapsed: bool) -> date | datetime | time | timedelta:
    """Raises OverflowError beyond the calendar."""
    days, milliseconds = divmod(round(serial * _DAY_SECONDS * 1000), _DAY_SECONDS * 1000)
    if elapsed:
        return timedelta(days, milliseconds=milliseconds)
    moment = _moment(days, milliseconds / 1000, from_1904)
    if not days:
        return moment.time()
    return moment if milliseconds else moment.date()


def is_elapsed(tokens: list[Token]) -> bool:
    return any(kind == "date" and text.startswith("[") for kind, text in tokens)


def date_writer(tokens: list[Token], from_1904: bool) -> Callable[[float], str]:
    """A function that shows a serial number. It raises OverflowError beyond the calendar."""
    units = [index for index, token in enumerate(tokens) if token.kind == "date"]
    codes = [tokens[index].text.lower() for index in units]
    twelve_hours = any(code in _HALF_DAYS for code in codes)
    decimals = min(sum(token.kind == "digit" for token in tokens), 6)
    elapsed = is_elapsed(tokens)
    template = ["" if kind == "digit" else text.replace("{", "{{").replace("}", "}}") for kind, text in tokens]
    fields: list[Callable[[datetime, int], object]] = []
    for at, (index, code) in enumerate(zip(units, codes, strict=True)):
        after_hours = at > 0 and codes[at - 1].lstrip("[").startswith("h")
        before_seconds = "".join(codes[at + 1 : at + 2]).lstrip("[").startswith("s")
        template[index] = "{}"
        fields.append(_field(code, after_hours or before_seconds, twelve_hours))
    if decimals:
        template[next(index for index, token in enumerate(tokens) if token.kind == "digit")] = "{fraction}"
    pattern = "".join(template)

    @lru_cache(maxsize=2048)
    def write(serial: float) -> str:
        sign = "-" if serial < 0 and (elapsed or (from_1904 and serial > -1)) else ""
        seconds, fraction = divmod(round((-serial if sign else serial) * _DAY_SECONDS * 10**decimals), 10**decimals)
        moment = _moment(seconds // _DAY_SECONDS, seconds % _DAY_SECONDS, from_1904)
        values = [field(moment, seconds) for field in fields]
        return sign + pattern.format(*values, fraction=str(fraction).zfill(decimals))

    return write


def _field(code: str, is_minutes: bool, twelve_hours: bool) -> Callable[[datetime, int], object]:
    letter, size = code[0], len(code)
    width = min(size, 2)
    if letter == "[":
        return lambda _, seconds: str(seconds // _ELAPSED_SECONDS[code[1]]).zfill(size - 2)
    if code in _HALF_DAYS:
        return lambda moment, _: code.upper().split("/")[moment.hour >= 12]
    if letter == "g" or code in ("b1", "b2"):
        # Eras and other calendars are shown as the Gregorian year.
        return lambda *_: ""
    if letter in "yeb":
        return lambda moment, _: f"{moment.year % 100:02}" if letter == "y" and size < 3 else moment.year
    if letter == "h":
        return lambda moment, _: str((moment.hour % 12 or 12) if twelve_hours else moment.hour).zfill(width)
    if letter == "s":
        return lambda moment, _: str(moment.second).zfill(width)
    if letter == "m" and size < 3:
        return lambda moment, _: str(moment.minute if is_minutes else moment.month).zfill(width)
    if letter == "m":
        letters = {3: 3, 5: 1}.get(size)
        return lambda moment, _: _MONTHS[moment.month - 1][:letters]
    if size < 3:
        return lambda moment, _: str(moment.day).zfill(width)
    return lambda moment, _: _WEEKDAYS[moment.weekday()][: 3 if size == 3 else None]
