"""The ways in which logs write a time.

Each is a pattern in three parts: all up to the minute, the seconds, and a tail (AM or PM, a zone, a late year). The
first and the last repeat from line to line, so they are worked out once and looked up afterwards.
"""

import re
from functools import cached_property, lru_cache

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Only names with one common meaning: CST, IST and BST each have several.
_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip
_ZONE_NAME = "|".join([*_ZONE_HOURS, "CST", "IST", "BST"])
_OFFSET = r"[+-][01]\d(?::?[0-5]\d)?(?![\w.])"
_TAIL = rf"Z|(?: ?[AP]M\b)?(?: ?(?:UTC|GMT)?{_OFFSET})?(?: (?:{_ZONE_NAME})\b)?"

_MONTH = f"(?P<m>{'|'.join([*MONTHS, *map(str.upper, MONTHS)])})[a-z]{{0,6}}"
_CLOCK = r"(?P<H>\d\d?):(?P<M>\d\d?)"
_SECONDS = r"\d\d?(?:[.,]\d+|:\d{1,3}\b|)"
_YEAR = r"(?P<y>[12]\d\d\d)"


class Stamp:
    """Groups y, m, d, H and M are a time's parts; a, b and c are a date's parts in an order still to be found."""

    def __init__(
        self, minute: str, gap: str = ":", seconds: str = _SECONDS, tail: str = _TAIL, before: str = r"(?<![\w.])"
    ) -> None:
        self._minute = minute
        self.before = before
        """What must hold just ahead of it."""
        unnamed = re.sub(r"\(\?P<\w+>", "(?:", minute)
        self.captured = f"({unnamed}){gap}({seconds})({tail})"
        self.uncaptured = f"{unnamed}{gap}(?:{seconds})(?:{tail})"
        self.has_year = "<y>" in minute or "<a>" in minute or "<epoch>" in minute or r"\d{4}" in tail
        self.has_date = self.has_year or "<d>" in minute

    def __reduce__(self) -> tuple[object, ...]:
        """A copy is the same object."""
        return _stamp_at, (STAMPS.index(self),)

    @cached_property
    def minute(self) -> re.Pattern[str]:
        return re.compile(self._minute, re.ASCII)

    @cached_property
    def anywhere(self) -> re.Pattern[str]:
        return re.compile(self.before + self.captured, re.ASCII)


ISO = Stamp(rf"{_YEAR}[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)(?:[T _-]|[, ] | - )(?P<H>\d\d?)[:.](?P<M>\d\d?)", "[:.]")
EPOCH = Stamp(r"(?P<epoch>[12]\d{7})", "", r"\d\d(?:\.\d+|(?:\d\d\d){0,3})(?![\w-])", "", r"(?<![\w.-])")
TIME_OF_DAY = Stamp(_CLOCK, seconds=r"\d\d(?:[.,]\d+)?(?!:\w)", before=r"(?<![\w.:])")

STAMPS = (
    ISO,
    Stamp(rf"(?P<d>\d\d?)[/ -]{_MONTH}[/ -]{_YEAR}[: ]{_CLOCK}"),
    Stamp(rf"{_MONTH} +(?P<d>\d\d?),? {_YEAR},? {_CLOCK}"),
    Stamp(rf"{_MONTH} +(?P<d>\d\d?) {_CLOCK}", tail=r"(?: [A-Z]{3,4})? (?=19|20)\d{4}\b"),
    Stamp(rf"(?P<a>\d\d?)(?P<gap>[-/.])(?P<b>\d\d?)[-/.](?P<c>\d\d(?:\d\d)?)(?:,? | - |[T:-]){_CLOCK}"),
    Stamp(rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)[-T ]{_CLOCK}", before=r"(?:(?<![\w.])|(?<=\b[IWEF]))"),
    Stamp(r"(?P<y>(?:19|20)\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)[-T _]?(?P<H>[0-2]\d)(?P<M>[0-5]\d)", "", r"\d\d(?:\.\d+)?"),
    Stamp(r"(?P<y>\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d) (?P<H>[0-2]\d)(?P<M>[0-5]\d)", "", r"[0-5]\d(?:\.\d+)?\b"),
    Stamp(rf"(?P<y>\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d) +{_CLOCK}"),
    Stamp(rf"{_YEAR}[-/](?P<m>\d\d?)[-/](?P<d>\d\d?)[T ]{_CLOCK}", r"(?![:\d])", ""),
    Stamp(rf"{_MONTH} +(?P<d>\d\d?) +{_CLOCK}"),
    Stamp(rf"(?P<d>\d\d?) {_MONTH} {_CLOCK}"),
    Stamp(rf"(?P<m>[01]?\d)[-./](?P<d>[0-3]?\d) {_CLOCK}"),
    Stamp(rf"(?P<m>[01]\d)(?P<d>[0-3]\d) {_CLOCK}", before=r"(?<=\b[IWEF])"),
    EPOCH,
    TIME_OF_DAY,
)
"""The most telling first."""


def _stamp_at(index: int) -> Stamp:
    return STAMPS[index]


def seconds_of(written: str) -> float:
    """Of `07`, `07,250`, `07:250` (milliseconds, perhaps unpadded) or the last digits of an epoch count, `07250`."""
    if "." in written:
        return float(written)
    whole, colon, milliseconds = written.partition(":")
    if colon:
        return int(whole) + int(milliseconds) / 1000
    if written.isdigit():
        return float(f"{written[:2]}.{written[2:]}")
    return float(written.replace(",", ".") or 0)


@lru_cache(maxsize=256)
def zone_offset(tail: str) -> int | None:
    """Seconds ahead of UTC, if the tail says."""
    if offset := re.search(r"([+-])(\d\d):?(\d\d)?", tail):
        return (int(offset[2]) * 3600 + int(offset[3] or 0) * 60) * (-1 if offset[1] == "-" else 1)
    return next((_ZONE_HOURS[name] * 3600 for name in tail.split() if name in _ZONE_HOURS), None)
