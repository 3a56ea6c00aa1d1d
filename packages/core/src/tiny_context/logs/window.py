"""The `since` and `until` of a summary, and times and durations as replies print them."""

import re
from datetime import datetime

from tiny_context.logs.times import DAY, moment, time_of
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
    # A date alone includes that day.
    return time + DAY - 1e-6 if name == "until" and len(text) <= len("2026-01-05") else time


def iso(time: float, *, is_zoned: bool) -> str:
    return moment(time).isoformat() + ("Z" if is_zoned else "")


def printed(time: float, near: float | None = None) -> str:
    """To the second, without the date if that is the same as `near`'s."""
    text = moment(time).isoformat(" ", "seconds")
    return text[11:] if near is not None and near // DAY == time // DAY else text


def printed_span(first: float, last: float, near: float | None = None) -> str:
    start = printed(first, near)
    return start if int(first) == int(last) else f"{start}–{printed(last, first)}"


def duration(seconds: float) -> str:
    unit = next((unit for unit in "dhm" if seconds % _UNIT_SECONDS[unit] == 0), "s")
    return f"{seconds / _UNIT_SECONDS[unit]:.0f}{unit}"
