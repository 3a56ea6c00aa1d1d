"""Logs in which a line can't be read alone: W3C logs, under their directives, and MySQL's slow query log.

Each record is rewritten as one line that can: its time, each `name=value`, a blank and its message, between tabs. Its
other lines become empty, so that every line keeps its number.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import repeat, takewhile
from typing import Protocol

from tiny_context.logs.layouts import Entry, Layout
from tiny_context.logs.levels import level_of_status
from tiny_context.logs.lines import LONGEST_LINE
from tiny_context.logs.stamps import MONTHS
from tiny_context.logs.times import Calendar, learn_clock, moment


class Flattener(Protocol):
    name: str
    filler: re.Pattern[str]
    """Matches a line that is part of no record."""

    def flatten(self, lines: Iterable[str], *, is_last: bool) -> list[str]:
        """Lines of a record that may run on are held back for the next call."""


class FlatLayout(Layout):
    has_fields = True
    _STATUS = re.compile(r"\tsc-status=([1-5]\d\d)\t")

    def __init__(self, name: str, sample: Sequence[str], known: Calendar) -> None:
        super().__init__(learn_clock([time for line in sample if len(time := line.partition("\t")[0]) > 1], known))
        self.name = name

    def parse(self, line: str) -> Entry:
        named, _, message = line.partition("\t\t")
        fields = dict(pair.partition("=")[::2] for pair in named.split("\t")[1:])
        status = match[1] if (match := self._STATUS.search(line)) else ""
        return Entry(level_of_status(status) if status else None, message, fields, "", status)

    def essence(self, line: str) -> str | None:
        status = self._STATUS.search(line)
        return (status[0] if status else "") + line.partition("\t\t")[2]


def _flat(time: str, fields: Iterable[tuple[str, str]], message: str) -> str:
    pairs = [f"{name}={value}" for name, value in fields if value not in ("", "-")]
    return "\t".join([time or "-", *pairs, "", message])[:LONGEST_LINE]


_DIRECTIVE = re.compile(r"#[A-Za-z][\w -]*:")
_W3C_VALUE = re.compile(r'"((?:[^"]|"")*+)"(?!\S)|(\S+)')
_W3C_DATE = re.compile(r"(\d{4}-\d\d-\d\d)|(\d\d?)-([A-Z][a-z]{2})-(\d{4})")
_REQUEST_FIELDS = ("cs-method", "cs-uri-stem", "cs-uri")


class _W3C:
    """It remembers what the directives say of the lines below them."""

    name = "W3C"
    filler = _DIRECTIVE

    def __init__(self) -> None:
        self._names: list[str] = []
        self._has_commas = False
        self._zone = "Z"
        self._day: date | None = None
        self._hour = 0
        self._has_turned = False

    def flatten(self, lines: Iterable[str], *, is_last: bool) -> list[str]:
        return list(map(self._flat, lines))

    def _obey(self, line: str) -> None:
        name, _, value = line.partition(":")
        if name == "#Fields":
            self._has_commas = "," in value
            self._names = value.replace(",", " ").split()
        elif name == "#Time Format":
            self._zone = "" if "local" in value.lower() else "Z"
        elif name in ("#Date", "#Start-Date") and (found := _W3C_DATE.search(value)):
            self._day, self._hour, self._has_turned = None, _hour_of(value[found.end() + 1 :]), False
            with suppress(ValueError):
                self._day = date.fromisoformat(found[1] or f"{found[4]}-{MONTHS.index(found[3]) + 1:02}-{found[2]:0>2}")

    def _flat(self, line: str) -> str:
        if _DIRECTIVE.match(line):
            self._obey(line)
            return ""
        if not line.strip():
            return ""
        values = self._values(line)
        fields = dict(zip(self._names, values, strict=False))
        time = fields.pop("date-time", "") or self._time(fields.pop("date", ""), fields.pop("time", ""))
        if len(values) != len(self._names):
            # Which value belongs to which name is then unknown.
            return _flat(time, [], line)
        request = [fields[name] for name in _REQUEST_FIELDS if name in fields]
        return _flat(time, fields.items(), " ".join(request or fields.values()))

    def _values(self, line: str) -> list[str]:
        if "\t" in line:
            return line.split("\t")
        if self._has_commas:
            return next(csv.reader([line.replace("\r", " ")]))
        if '"' not in line:
            return line.split()
        return [bare or quoted.replace('""', '"') for quoted, bare in _W3C_VALUE.findall(line)]

    def _time(self, day: str, time: str) -> str:
        if time and not day and self._day:
            hour = _hour_of(time)
            # Midnight has passed, or a line from just before it comes late.
            if hour < self._hour - 12 or (self._has_turned and (self._hour, hour) == (0, 23)):
                self._day += timedelta(days=1 if hour < self._hour else -1)
                self._has_turned = hour < self._hour
            day, self._hour = self._day.isoformat(), hour
        return time and f"{day} {time}{self._zone}".lstrip()


def _hour_of(time: str) -> int:
    return int(hour[1]) if (hour := re.match(r"(\d\d?):", time)) else 12


_BANNER = re.compile(r"\S.*, Version: .* started with:$|(?i:Tcp port): \d+|Time +Id Command +Argument$")
_SHORT_DATE = re.compile(r"(\d\d)(\d\d)(\d\d) +(?=\d\d?:)")
_ACCOUNT = re.compile(r"# User@Host: ([^\[]*)\[[^\]]*\] @ +([^\s\[]*) *\[([^\]]*)\]")
_MEASURE = re.compile(r"\b(\w+): (?!\w+: )(\S+)")
_SETTING = re.compile(r"use (\S+);$|SET (?:\w+=\d+,)*timestamp=(\d{10})(?:\.\d+)?;$")


class _SlowQuery:
    def __init__(self, time: str) -> None:
        """MySQL leaves the time out while it is the same as the last entry's."""
        self.time = time
        self.lines = 0
        self._started = ""
        self._fields: dict[str, str] = {}
        self._statement = ""

    def add(self, line: str) -> None:
        self.lines += 1
        if _BANNER.match(line):
            return
        if self._statement:
            self._statement += " " + line.strip() if len(self._statement) < LONGEST_LINE else ""
        elif line.startswith("# Time: "):
            self.time = _SHORT_DATE.sub(r"20\1-\2-\3 ", line.removeprefix("# Time: ").strip())
        elif line.startswith("#") and not line.startswith("# administrator command"):
            self._add_comment(line)
        elif not (setting := _SETTING.match(line)):
            self._statement = line.strip()
        elif setting[1]:
            self._fields["use"] = setting[1]
        else:
            self._started = moment(int(setting[2])).isoformat() + "Z"

    def _add_comment(self, line: str) -> None:
        if account := _ACCOUNT.match(line):
            self._fields |= zip(("user", "host", "ip"), account.groups(), strict=True)
            self._fields["id"] = line[account.end() :].partition("Id:")[2].strip()
        elif not line.startswith("# explain"):
            self._fields |= {name.lower(): value for name, value in _MEASURE.findall(line)}

    def flat(self) -> Iterator[str]:
        if self.lines:
            is_entry = self._statement or self._fields
            yield _flat(self.time or self._started, self._fields.items(), self._statement) if is_entry else ""
            yield from repeat("", self.lines - 1)


class _SlowQueries:
    name = "slow query"
    filler = _BANNER

    def __init__(self) -> None:
        self._entry = _SlowQuery("")
        self._follows_time = False

    def flatten(self, lines: Iterable[str], *, is_last: bool) -> list[str]:
        flat: list[str] = []
        for line in lines:
            if line.startswith("# Time: ") or (line.startswith("# User@Host: ") and not self._follows_time):
                flat += self._entry.flat()
                self._entry = _SlowQuery(self._entry.time)
            self._entry.add(line)
            self._follows_time = line.startswith("# Time: ")
        return [*flat, *self._entry.flat()] if is_last else flat


def find_flattener(head: Sequence[str]) -> Flattener | None:
    opening = takewhile(lambda line: line[:1] in "#", head)
    if any(line.startswith("#Fields:") for line in opening):
        return _W3C()
    if any(map(_ACCOUNT.match, head[:30])) and any(line.startswith("# Query_time: ") for line in head[:35]):
        return _SlowQueries()
    return None
