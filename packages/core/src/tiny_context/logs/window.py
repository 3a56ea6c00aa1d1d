"""The `since` and `until` of a summary, and times and durations as replies print them."""

import re
from datetime import datetime

from tiny_context.logs.times import DAY, FIRST_DAY, is_undated, moment, time_of
from tiny_context.model.errors import ToolError

_UNIT_SECONDS = {"w": 7 * DAY, "d": DAY, "h": 3_600, "m": 60, "s": 1}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?"


def bound(name: str, given: str, last: float) -> float:
    """An ISO time, a time of day (its latest occurrence), or a duration back from the log's last time."""
    text = given.strip()
    if re.fullmatch(f"-?(?:{_AMOUNT})+(?:ago)?", text.lower()):
        back = sum(float(amount) * _UNIT_SECONDS[unit[0]] for amount, unit in re.findall(_AMOUNT, text.lower()))
        return max(round(last - back, 6), time_of(datetime.min) + DAY)
    try:
        if re.match(r"\d\d?:\d\d", text):
            time = time_of(datetime.fromisoformat(f"{moment(last).date()}T{'0' if text[1] == ':' else ''}{text}"))
            return time - DAY if time > last and name == "since" else time
        time = time_of(datetime.fromisoformat(text.upper().removesuffix(" UTC")))
        moment(time + DAY)
    except (ValueError, OverflowError):
        raise ToolError(
            f"{name} can't be {given!r:.60}. Give an ISO time such as 2026-01-05T14:00:00Z, or a time back from the "
            "log's last record such as 30m, 2h or 3d."
        ) from None
    if is_undated(last):
        raise ToolError(
            f"{name} can't hold a date, since the log has only times of day. Give one such as 14:00, or 2h."
        )
    # A date alone includes that day.
    return time + DAY - 1e-6 if name == "until" and len(text) <= len("2026-01-05") else time


def iso(time: float, *, is_zoned: bool) -> str:
    text = moment(time).isoformat() + ("Z" if is_zoned else "")
    return _day_number(time) + text[11:] if is_undated(time) else text


def _day_number(time: float) -> str:
    """For a log with only times of day, once it has run past midnight."""
    day = int((time - FIRST_DAY) // DAY) + 1
    return "" if day == 1 else f"day {day} "


def printed(time: float, near: float | None = None) -> str:
    """To the second, without the date if that is the same as `near`'s."""
    text = moment(time).isoformat(" ", "seconds")
    if near is not None and near // DAY == time // DAY:
        return text[11:]
    return _day_number(time) + text[11:] if is_undated(time) else text


def printed_span(first: float, last: float, near: float | None = None) -> str:
    start = printed(first, near)
    return start if int(first) == int(last) else f"{start}–{printed(last, first)}"


def printed_extent(first: float | None, last: float | None, *, is_zoned: bool) -> str:
    """Of a whole log."""
    if first is None or last is None:
        return "no times"
    return printed_span(first, last) + (" UTC" if is_zoned else "") + (", no date" if is_undated(first) else "")


def duration(seconds: float) -> str:
    unit = next((unit for unit in "dhm" if seconds % _UNIT_SECONDS[unit] == 0), "s")
    return f"{seconds / _UNIT_SECONDS[unit]:.0f}{unit}"
