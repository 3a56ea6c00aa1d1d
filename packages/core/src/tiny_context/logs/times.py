"""Reading each line's time. A time is seconds since 1970 in UTC, and one written with no zone is taken as UTC."""

import calendar
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import count, pairwise

from tiny_context.logs.stamps import EPOCH, MONTHS, STAMPS, TIME_OF_DAY, Stamp, seconds_of, zone_offset

NO_TIME = -math.inf
DAY = 86_400
FIRST_DAY = 44_000 * DAY
"""Times with no date are counted from this day, in 2090, to tell them from dates. It is never shown."""

_ORIGIN = datetime(1970, 1, 1)
_HEADER_WIDTH = 160
_HALF_YEAR = 183 * DAY
_NEARLY_A_YEAR = 335 * DAY
_BUSY_DAY_MINUTES = 20
_PLAUSIBLE_YEARS = 5


def moment(time: float) -> datetime:
    return _ORIGIN + timedelta(seconds=time)


def time_of(when: datetime) -> float:
    return (when.replace(tzinfo=None) - _ORIGIN - (when.utcoffset() or timedelta())).total_seconds()


def untimed_in(times: list[float]) -> Iterator[int]:
    """Their indexes. They are usually few, so this skips from one to the next."""
    at = -1
    with suppress(ValueError):
        while True:
            yield (at := times.index(NO_TIME, at + 1))


def is_undated(time: float) -> bool:
    return FIRST_DAY - 2 * DAY <= time < FIRST_DAY + 1_000 * DAY


class Calendar:
    """What one file's times leave unsaid (a year, a zone), and what was assumed instead."""

    def __init__(self, modified: float, date_order: str | None = None) -> None:
        self.modified = modified
        self.rests_on_modified = False
        """Whether a year or an order was settled by the day on which the file was modified."""
        self.date_order = date_order
        self.open_orders: list[str] = []
        """If the dates read in several ways: those, the one in use first."""
        self.year = moment(modified).year
        self.zoned = False
        self.zoneless = False
        self.assumptions: dict[str, None] = {}


class Clock(dict[tuple[str, str], float]):
    """Reads one kind of stamp at one place in the line. As a dict, it holds the start of each (minute, tail) met."""

    def __init__(self, stamp: Stamp, lead: str, known: Calendar) -> None:
        self.stamp = stamp
        self.lead = lead
        """A pattern for what comes before the stamp."""
        self._calendar = known
        self._order = "ymd"
        self._day = FIRST_DAY
        self._previous: float | None = None
        self._each_line = re.compile(f"\n(?:{lead}{stamp.captured}|)", re.ASCII)

    def __bool__(self) -> bool:
        return True

    @property
    def bearings(self) -> tuple[object, ...]:
        """What it has concluded from earlier lines, as closely as that can change how a dated stamp is read."""
        return self._order, self._calendar.year * (not self.stamp.has_year), (self._previous or 0) // (30 * DAY)

    def read(self, lines: Sequence[str]) -> list[float]:
        """The time of each line, or NO_TIME."""
        found = self._each_line.findall("\n" + "\n".join(lines)) if lines else []
        return [self[minute, tail] + seconds_of(seconds) for minute, seconds, tail in found]

    def read_roughly(self, lines: Sequence[str]) -> list[float]:
        """Several times as quick as `read`, but a time may lack its `fraction`.

        Stamps that are written just like the first are picked out by a pattern with no choices in it.
        """
        text = "\n" + "\n".join(lines)
        model = next((match for match in self._each_line.finditer(text) if match[1]), None)
        if model is None:
            return [NO_TIME] * len(lines)
        if not self.stamp.has_date or not re.match(r"\d\d", model[2]):
            return self.read(lines)
        seconds = _WholeSeconds(self, model)
        times = list(map(seconds.__getitem__, re.findall(_like(model, self.lead), text, re.ASCII)))
        if NO_TIME in seconds.values():
            unlike = list(untimed_in(times))
            for at, time in zip(unlike, self.read([lines[at] for at in unlike]), strict=True):
                times[at] = time
        return times

    def fraction(self, line: str) -> float:
        match = self._each_line.match("\n" + line[:10_000])
        return seconds_of(match[2]) % 1 if match and match[2] else 0

    def fractions(self, lines: Sequence[str]) -> list[float]:
        """The same for many lines."""
        return [seconds_of(seconds) % 1 for _, seconds, _ in self._each_line.findall("\n" + "\n".join(lines))]

    def first_in(self, lines: Sequence[str]) -> float:
        return next((time for line in lines if (time := self.read([line])[0]) != NO_TIME), NO_TIME)

    def __missing__(self, key: tuple[str, str]) -> float:
        written, tail = key
        match = self.stamp.minute.fullmatch(written)
        try:
            start = self._start_of(match.groupdict(), tail) if match else NO_TIME
        except (ValueError, OverflowError):
            start = NO_TIME
        self[key] = start
        return start

    def _start_of(self, parts: dict[str, str], tail: str) -> float:
        if "epoch" in parts:
            self._calendar.zoned = True
            return int(parts["epoch"]) * 100.0
        hour, minute = int(parts["H"]), int(parts["M"])
        if "M" in tail and (half := re.search(r"([AP])M\b", tail)):
            hour = hour % 12 + (12 if half[1] == "P" else 0)
        if hour > 24 or minute > 59:
            return NO_TIME
        offset = zone_offset(tail)
        self._calendar.zoned |= offset is not None
        self._calendar.zoneless |= offset is None
        since_midnight = hour * 3600 + minute * 60 - (offset or 0)
        if not self.stamp.has_date:
            return self._on_running_day(since_midnight)
        if not self.stamp.has_year:
            return self._in_running_year(_month(parts["m"]), int(parts["d"])) + since_midnight
        if "a" in parts:
            parts = _in_order(parts, self._order)
        return _midnight(_year(parts.get("y") or tail[-4:]), _month(parts["m"]), int(parts["d"])) + since_midnight

    def _on_running_day(self, since_midnight: int) -> float:
        step = 0 if self._previous is None else self._day + since_midnight - self._previous
        if step < -DAY / 2 or step > DAY - 3600:
            self._day += DAY if step < 0 else -DAY
        # A minute that was remembered would hide that a day has passed.
        self.clear()
        self._previous = self._day + since_midnight
        return self._previous

    def _in_running_year(self, month: int, day: int) -> float:
        """December to January starts a new year, and a late December line after that goes back to the old one."""
        known = self._calendar
        date(2000, month, day)
        step = 0 if self._previous is None else _midnight(known.year, month, 1) + (day - 1) * DAY - self._previous
        if step < -_HALF_YEAR or step > _NEARLY_A_YEAR:
            known.year += 1 if step < 0 else -1
        # Likewise for a year.
        if step:
            self.clear()
        if (month, day) == (2, 29) and not calendar.isleap(known.year):
            known.assumptions[f"{known.year} has no 29 February, so that day is counted as 1 March."] = None
        self._previous = _midnight(known.year, month, 1) + (day - 1) * DAY
        return self._previous

    def settle(self, head: Sequence[str], read_tail: Callable[[], Sequence[str]]) -> None:
        """Decide what the stamps leave open, from the file's first and last lines."""
        if "a" in self.stamp.minute.groupindex:
            self._settle_order(self._parts([*head, *read_tail()]))
        elif self.stamp.has_date and not self.stamp.has_year:
            self._settle_year(head, self._parts([*head, *read_tail()]))

    def _parts(self, lines: Sequence[str]) -> list[dict[str, str]]:
        minutes = dict.fromkeys(minute for minute, _, _ in self._each_line.findall("\n" + "\n".join(lines)))
        return [match.groupdict() for match in map(self.stamp.minute.fullmatch, minutes) if match]

    def _settle_year(self, head: Sequence[str], parts: list[dict[str, str]]) -> None:
        known = self._calendar
        known.rests_on_modified = True
        first = next(filter(None, map(self.stamp.anywhere.search, head)), None)
        if first and (dated := re.search(r"(?<!\S)((?:19|20)\d\d)[-./]\d\d[-./]\d\d ", first.string[: first.start()])):
            known.year = int(dated[1])
            return
        days = [(_month(each["m"]), int(each["d"])) for each in parts] or [(1, 1)]
        latest = moment(known.modified + DAY)
        known.year = latest.year - (days[-1] > (latest.month, latest.day)) - (days[0][0] - days[-1][0] > 6)
        while (2, 29) in days and not calendar.isleap(known.year + (days[0] > (2, 29))):
            known.year -= 1
        known.assumptions[f"The times have no year; {known.year} is assumed for the first, from the file's date."] = (
            None
        )

    def _settle_order(self, parts: list[dict[str, str]]) -> None:
        """Narrow the orders down by each kind of evidence in turn. Any that remain are left open."""
        if not parts:
            return
        known = self._calendar
        known.rests_on_modified = True
        days = {
            order: [day for each in parts if (day := _day_in_order(each, order)) is not None]
            for order in ("mdy", "dmy", "ymd")
        }
        most = max(map(len, days.values()))
        orders = [order for order, found in days.items() if len(found) == most]
        clock = [int(each["H"]) * 3600 + int(each["M"]) * 60 for each in parts]

        def runs_past_midnight(order: str) -> bool:
            steps = pairwise(zip(days[order], clock, strict=False))
            is_busy = len(parts) >= _BUSY_DAY_MINUTES * len(set(days[order]))
            next_days = any(b - a == DAY and (is_busy or y + DAY - x < DAY / 2) for (a, x), (b, y) in steps)
            return next_days or (is_busy and 0 < max(days[order]) - min(days[order]) < 27 * DAY)

        def is_recent(order: str) -> bool:
            return max(max(days[each]) for each in orders) - max(days[order]) < _PLAUSIBLE_YEARS * 366 * DAY

        evidence: list[Callable[[str], bool]] = [
            lambda order: order == known.date_order,
            runs_past_midnight,
            lambda order: abs(max(days[order]) - known.modified) <= 2 * DAY,
            lambda order: max(days[order]) <= known.modified + 2 * DAY,
            is_recent,
        ]
        for fits in evidence if most else ():
            orders = list(filter(fits, orders)) or orders
        self._order = orders[0]
        if any(days[order] != days[self._order] for order in orders):
            known.open_orders = orders


class _WholeSeconds(dict[str, float]):
    """For stamps written like the model."""

    def __init__(self, clock: Clock, model: re.Match[str]) -> None:
        self._clock, self._minute_width, self._tail = clock, len(model[1]), model[3]
        gap = model.string[model.end(1) : model.start(2)]
        self._endings = {f"{gap}{second:02}": second for second in range(100)}
        self._in_a_minute = list(self._endings)[:60]
        self._latest = NO_TIME

    def __missing__(self, written: str) -> float:
        minute, second = written[: self._minute_width], self._endings.get(written[self._minute_width :])
        time = self[written] = NO_TIME if second is None else self._clock[minute, self._tail] + second
        # In a busy log the rest of the minute will follow, and is far cheaper to enter at once.
        if second is not None and time > NO_TIME and time - self._latest == 1:
            self.update(zip([minute + each for each in self._in_a_minute], count(time - second), strict=False))
            self._latest = time - second + 59
        else:
            self._latest = time
        return time


def _like(model: re.Match[str], lead: str) -> str:
    """A pattern that takes from each line a stamp of the model's form and zone, up to its whole seconds."""
    written = model.string[model.start(1) : model.start(2) + 2]
    # Where the lead fixes the stamp's place, its width is enough: each distinct stamp is checked when it is worked out.
    is_placed = "?" not in lead
    form = f".{{{len(written)}}}" if is_placed else re.sub(r"\d", "[0-9]", re.escape(written))
    rest = model[2][2:]
    fraction = rf"\d{{{len(rest)}}}(?![\w-])" if rest.isdigit() else rf"\{rest[0]}[0-9]++" if rest else r"(?![.,:]?\d)"
    is_whole_tail = re.search(r"Z|[+-]\d\d:?\d\d", model[3])
    no_more_tail = "" if is_whole_tail else r"(?!Z| ?(?:[+-]\d|[A-Z]{2,4}+(?<=[CKMT])\b))"
    stamp = f"{lead}({form})" if is_placed else f"(?>{lead}({form}))"
    return f"\n(?:{stamp}{fraction}{re.escape(model[3])}{no_more_tail}|)"


def _month(written: str) -> int:
    return int(written) if written.isdigit() else MONTHS.index(written.title()) + 1


def _year(written: str) -> int:
    year = int(written)
    return year if len(written) > 2 else year + (2000 if year <= date.today().year % 100 + 1 else 1900)


@lru_cache(maxsize=256)
def _midnight(year: int, month: int, day: int) -> float:
    return float((date(year, month, day).toordinal() - _ORIGIN.toordinal()) * DAY)


def _in_order(parts: dict[str, str], order: str) -> dict[str, str]:
    return dict(zip(order, (parts["a"], parts["b"], parts["c"]), strict=True))


def _day_in_order(parts: dict[str, str], order: str) -> float | None:
    named = _in_order(parts, order)
    try:
        return _midnight(_year(named["y"]), int(named["m"]), int(named["d"])) if len(named["y"]) > 1 else None
    except ValueError:
        return None


_LETTER_FIRST = re.compile(r"[A-Z], \[")
"""Ruby's logger puts the level's letter before the time."""


def learn_clock(lines: Sequence[str], known: Calendar) -> Clock | None:
    """The clock for the stamp that most of these lines have in their header."""
    best: tuple[Stamp, list[re.Match[str]]] | None = None
    for stamp in STAMPS:
        if best and len(best[1]) >= 0.8 * len(lines) and best[1][0].start() < 2:
            break
        reach = 40 if stamp is TIME_OF_DAY else _HEADER_WIDTH
        found = [match for line in lines if (match := stamp.anywhere.search(line, 0, reach))]
        leading = [
            match for match in found if match.start() < 2 or _LETTER_FIRST.fullmatch(match.string, 0, match.start())
        ]
        found = leading if len(leading) >= 0.5 * len(found) else found
        needed = (0.05 if found is leading else 0.9 if stamp is EPOCH else 0.4) * len(lines)
        if found and len(found) >= needed and (best is None or _beats(stamp, found, best[1])):
            best = stamp, found
    if best is None:
        return None
    stamp, found = best
    starts = {match.string[: match.start()] for match in found}
    if len(starts) == 1 and len(only := min(starts)) < 2 and not only.isalnum():
        return Clock(stamp, re.escape(only), known)
    unindented = r"(?! {4}|\t)" if any(start[:1] == " " for start in starts) else r"(?!\s)"
    return Clock(stamp, rf"{unindented}.{{0,{max(map(len, starts)) + 40}}}?{stamp.before}", known)


def _beats(stamp: Stamp, found: list[re.Match[str]], rivals: list[re.Match[str]]) -> bool:
    """A stamp that tells less wins by being commoner, or by opening the line where the other lies in the message."""
    if stamp is TIME_OF_DAY and found[0].start() >= 2:
        return False
    opens = stamp is not EPOCH and found[0].start() < 2 <= rivals[0].start()
    return len(found) > (0.9 if opens else 1.25) * len(rivals)


class StrayClocks:
    """For a line that isn't in its file's usual layout, as when two programs write to one stream."""

    def __init__(self, known: Calendar) -> None:
        self._calendar = known
        self.clocks: dict[Stamp, Clock] = {}

    def read(self, line: str) -> float:
        if not (found := stray_stamp(line)):
            return NO_TIME
        stamp, match = found
        if stamp not in self.clocks:
            self.clocks[stamp] = Clock(stamp, "", self._calendar)
            self.clocks[stamp].settle([match[0]], list)
        return self.clocks[stamp].read([match[0]])[0]


_HAS_CLOCK = re.compile(r"\d:\d\d?:\d")
_STRAY_LEAD = re.compile(r'\W{0,2}(?:[A-Z]\w{0,7}\W{0,3})?|\S+ \S+ \S+ \[|.*(?:time|timestamp|ts)(?:=|": ?)"?')


def stray_stamp(line: str) -> tuple[Stamp, re.Match[str]] | None:
    """A dated stamp of any kind, placed as a header's would be."""
    if _HAS_CLOCK.search(line, 0, _HEADER_WIDTH):
        for stamp in STAMPS[: STAMPS.index(EPOCH)]:
            match = stamp.anywhere.search(line, 0, _HEADER_WIDTH)
            if match and _STRAY_LEAD.fullmatch(line, 0, match.start()):
                return stamp, match
    return None
