"""Layouts: how one file's lines divide into time, level, message and fields."""

import json
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tiny_context.logs import structured
from tiny_context.logs.header_fields import header_fields
from tiny_context.logs.headers import learn_header
from tiny_context.logs.levels import LEVEL_WORD, is_level, leading_level, level_name, level_of_status
from tiny_context.logs.numeric_levels import level_on, scale_of
from tiny_context.logs.structured import Fields, json_fields, keys_among, logfmt_fields
from tiny_context.logs.times import Calendar, Clock, learn_clock, stray_stamp
from tiny_context.logs.traces import continues
from tiny_context.reply.masking import masked

_SAMPLE_LINES = 400
_STATUS_TOKENS = 4
"""A subject's last: a space, `status`, `=` and the number."""
_ACCESS = re.compile(
    r'(?:\S+ )??(?P<client>\S+) \S+ (?P<user>\S+) \[[^\]]+\] "(?P<request>(?:[^"\\]++|\\.)*+)" (?P<status>\d{3}) '
    r'(?P<bytes>\d+|-)(?: "(?P<referer>(?:[^"\\]++|\\.)*+)" "(?P<user_agent>(?:[^"\\]++|\\.)*+)")?(?P<extra>.*)'
)
_EARLY_LEVEL = re.compile(rf"(?:\S+ +){{0,3}}?[\[<(]?(?=[A-Z]{{3}}|(?<=\[))({LEVEL_WORD})[\]>):]*")
_RUN = r"[^\x00-#%-*,:-?\[-^`{-\x7f]++"
"""Of digits, `-+./$@_` and the letters of any script."""
_SKELETON_PART = re.compile(rf"((?=[-+./$@_]*+\w){_RUN})|( +)|(.)")
_JSON_PAIR = re.compile(r'"((?:[^"\\]++|\\.)*+)": ?("(?:[^"\\]++|\\.)*+"|-?[0-9][-+.eE0-9]*+)')
_EMPTIED = re.compile(r"\[\s*\]:?")
_AUTH_COMPONENT = re.compile(r"(?i)auth:? +$")
_TRACE_KEY = re.compile(r"(?i)stack|trace(?:back)?$|exc_info|exception$|^@x$|^err(?:or)?$")


class Entry(NamedTuple):
    """What a record's first line says."""

    level: str | None
    message: str
    fields: Fields
    header: str = ""
    """Of a plain line, what lies between the level or time and the message: a host, a thread, a component."""
    status: str = ""
    """An HTTP status that is in the fields and not in the message."""

    @property
    def subject(self) -> str:
        """What its template is made from."""
        first_line = self.message.partition("\n")[0]
        return f"{first_line} status={self.status}" if self.status else first_line

    def masked_subject(self, line: str) -> str:
        """What was taken for the line's header may name a credential. `auth` there is a component, though."""
        lead = line[: max(line.rfind(self.subject), 0)][-100:] if self.header else ""
        lead = "" if _AUTH_COMPONENT.search(lead) else lead
        return masked(lead + self.subject)[len(lead) :]

    @property
    def embedded_trace(self) -> list[str]:
        texts = (
            value
            for key, value in self.fields.items()
            if isinstance(value, str) and "\n" in value and _TRACE_KEY.search(key)
        )
        return next(texts, self.message if "\n" in self.message else "").splitlines()


class Layout:
    """Plain lines: a header, then the message."""

    name = "plain"
    has_fields = False

    def __init__(self, clock: Clock | None, header: re.Pattern[str] | None = None) -> None:
        self.clock = clock
        self.header = header
        self._stamp = re.compile(clock.stamp.uncaptured, re.ASCII) if clock else None
        self._time = re.compile(clock.lead + clock.stamp.uncaptured + r"\]?", re.ASCII) if clock else None

    def parse(self, line: str) -> Entry:
        match = self.header.match(line) if self.header and not line.startswith('{"') else None
        if not match:
            return _stray_entry(line)
        message = line[match.end() :].strip()
        time = self._time.match(line) if self._time else None
        start = max(time.end() if time else 0, match.end(1) if match[1] else 0)
        # A program's own word outranks a syslog priority, which is often just its stream's default.
        level = (None if match[1] and match[1][0] != "<" else leading_level(message)) or level_name(match[1])
        return Entry(level, message, {}, line[start : match.end()].lstrip("]):>| \t-").strip())

    def header_fields(self, line: str) -> dict[str, str]:
        """The host, process, thread and the like, where a plain line has them ahead of its message."""
        if not (match := self.header.match(line) if self.header and not line.startswith('{"') else None):
            return {}
        has_level = bool(match[1]) and match[1][0] != "<"
        header = match[0][: match.start(1)] + match[0][match.end(1) :] if has_level else match[0]
        return _untimed_header_fields(self._stamp.sub(" ", header, 1) if self._stamp else header, has_level)

    def line_pattern(self, line: str, message: list[str]) -> list[str] | None:
        """Pieces of a regex for lines of this one's build and level, given those for its subject, a piece a token."""
        if not (match := self.header.match(line) if self.header and not line.startswith('{"') else None):
            return None
        end = len(line) - len(line[match.end() :].lstrip(" \t"))
        start, stop = match.span(1) if match[1] else (end, end)
        lead = _skeleton(line[:start])
        if match[1] and lead[-1:] == [_RUN]:
            lead[-1] = _RUN.removesuffix("+")
        return [
            *lead,
            re.escape(line[start:stop]),
            *_skeleton(line[stop:end]),
            *message,
            *_skeleton(line[len(line.rstrip()) :]),
        ]

    def essence(self, line: str) -> str | None:
        """All of a line that decides its template, where that is quicker to find than `parse` is to run."""
        return None


def _skeleton(text: str) -> list[str]:
    """Pieces of a regex for text with the same punctuation."""
    return [_RUN if run else " ++" if spaces else re.escape(mark) for run, spaces, mark in _SKELETON_PART.findall(text)]


@lru_cache(maxsize=4096)
def _untimed_header_fields(header: str, has_level: bool) -> dict[str, str]:
    return header_fields(_EMPTIED.sub(" ", header), has_level)


class AccessLayout(Layout):
    name = "access"
    has_fields = True
    _ESSENCE = re.compile(r'\] "([A-Z]+ )/[^" ]*+( HTTP/[\d.]++" \d{3} )')

    def parse(self, line: str) -> Entry:
        return _access_entry(line) or _stray_entry(line)

    def line_pattern(self, line: str, message: list[str]) -> list[str] | None:
        if not (self._ESSENCE.search(line) and _ACCESS.match(line)) or len(message) != 5:
            return None
        return [r'[^"\n]*+(?<=\] )"', *message[:3], ' HTTP/[0-9.]++" ', message[4], " [-0-9].*+"]

    def essence(self, line: str) -> str | None:
        """A shape keeps the status only behind the protocol."""
        match = self._ESSENCE.search(line)
        return match[1] + match[2] if match else None


class FieldLayout(Layout):
    """JSON lines or logfmt."""

    has_fields = True

    def __init__(self, clock: Clock | None, records: list[Fields], time_key: str | None, *, is_json: bool) -> None:
        super().__init__(clock)
        self.name = "JSON" if is_json else "logfmt"
        self._fields_of: Callable[[str], Fields | None] = json_fields if is_json else logfmt_fields
        self._time_key = time_key
        self._level_keys = [
            key
            for key in keys_among(records, structured.LEVEL_KEYS)
            if key == "level" or any(_names_a_level(key, record.get(key)) for record in records)
        ] or ["level"]
        if any("PRIORITY" in record for record in records):
            self._level_keys.append("PRIORITY")
        # A level's name outranks its number.
        self._level_keys.sort(key=lambda key: not any(str(record.get(key) or "").isalpha() for record in records))
        self._message_keys = [*keys_among(records, structured.MESSAGE_KEYS), "message", "msg"]
        self._scales = {key: scale_of(records, key, self._message_keys) for key in self._level_keys}
        self._status_keys = [*keys_among(records, structured.STATUS_KEYS), "status"]
        self._request_keys = [keys_among(records, names) for names in (structured.METHOD_KEYS, structured.PATH_KEYS)]
        deciding = _last_names(self._level_keys + self._message_keys + self._status_keys)
        self._deciding = re.compile(
            rf'"(?:{deciding})": ?(?:"(?:[^"\\]++|\\.)*+"|[^,}}]*+)'
            if is_json
            else rf' (?:\S+\.)?(?:{deciding})=(?:"(?:[^"\\]++|\\.)*+"|\S*+)'
        )
        self._worded = re.compile(rf'\b(?:{_last_names(self._message_keys)})(?:=|": ?")')

    def parse(self, line: str) -> Entry:
        fields = self._fields_of(line)
        if fields is None:
            return _stray_entry(line)
        fields.pop(self._time_key or "", None)
        key = next((key for key in self._level_keys if fields.get(key) is not None), "")
        written = fields.pop(key) if key else None
        is_number = re.fullmatch("[0-9]{1,3}", str(written))
        level = level_on(self._scales[key], int(str(written))) if is_number else level_name(written)
        status = next((str(fields[key]).removesuffix(".0") for key in self._status_keys if key in fields), "")
        status = status if re.fullmatch(r"[1-5]\d\d", status) else ""
        message = _take(fields, self._message_keys)
        if message is None:
            request = [next((fields[key] for key in keys if key in fields), None) for keys in self._request_keys]
            if status and any(request):
                message = " ".join(str(part) for part in request if part)
            else:
                message, status = " ".join(f"{key}={as_text(value)}" for key, value in fields.items()), ""
        message = as_text(message).strip()
        return Entry(
            level or (level_of_status(status) if status else leading_level(message)), message, fields, "", status
        )

    def line_pattern(self, line: str, message: list[str]) -> list[str] | None:
        """The keys, the level and the status stay as they are, and any other value may be any of its kind."""
        entry, is_json = self.parse(line), self.name == "JSON"
        if self._fields_of(line) is None or (entry.status and not entry.message[-1:].isalnum()):
            return None
        fixed, worded = (_last_parts(keys) for keys in (self._level_keys + self._status_keys, self._message_keys))
        pieces, done, places = [], 0, 0
        for pair in (_JSON_PAIR if is_json else structured.PAIR).finditer(line):
            key, value, quote = pair[1], pair[2], '"' * pair[2].startswith('"')
            between = line[done : pair.start()]
            pieces += [re.escape(between)] if is_json else _skeleton(between)
            pieces.append(re.escape(line[pair.start() : pair.start(2)]))
            if key in worded and value == quote + entry.message + quote:
                pieces += [quote, *(message[:-_STATUS_TOKENS] if entry.status else message), quote]
                places += 1
            elif key in fixed:
                pieces.append(re.escape(value))
            elif quote:
                pieces.append(r'"(?:[^"\\\n]++|\\.)*+"' if "\\" in value else r'"[^"\\\n]*+"')
            else:
                pieces.append("-?[0-9][-+.eE0-9]*+" if is_json else r'[^\x00- "]*+')
            done = pair.end()
        return [*pieces, re.escape(line[done:])] if places == 1 else None

    def essence(self, line: str) -> str | None:
        found = "".join(self._deciding.findall(" " + line))
        return found if self._worded.search(found) and (self.name != "JSON" or line.endswith("}")) else None


def _names_a_level(key: str, value: object) -> bool:
    return is_level(value) and (len(key) > 1 or str(value).isalpha())


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _last_names(keys: list[str]) -> str:
    return "|".join(map(re.escape, _last_parts(keys)))


def _last_parts(keys: list[str]) -> dict[str, None]:
    """Each key, and what a nested one is called in its own object."""
    return dict.fromkeys(name for key in keys for name in (key, key.rpartition(".")[2]))


def _take(fields: Fields, keys: list[str]) -> object:
    for key in keys:
        if fields.get(key) is not None:
            return fields.pop(key)
    return None


def _access_entry(line: str) -> Entry | None:
    if not (match := _ACCESS.match(line)):
        return None
    request, status = match["request"].split(" "), match["status"]
    method, path = request[:2] if len(request) in (2, 3) else (None, None)
    fields: Fields = {"method": method, "path": path, "status": status}
    fields |= {name: match[name] for name in ("bytes", "client", "user", "referer", "user_agent")}
    if extra := match["extra"].strip():
        fields |= structured.pairs_in(extra) or {"extra": extra}
    present = {name: value for name, value in fields.items() if value not in (None, "-")}
    message = f"{method} {path} {status}" if method else f'"{match["request"]}" status {status}'
    return Entry(level_of_status(status), message, present)


def _stray_entry(line: str) -> Entry:
    """A line in some other layout than its file's."""
    if fields := json_fields(line):
        message = _take(fields, keys_among([fields], structured.MESSAGE_KEYS))
        level = level_name(_take(fields, keys_among([fields], structured.LEVEL_KEYS)))
        return Entry(level, line if message is None else as_text(message), fields)
    if entry := _access_entry(line):
        return entry
    message = line.strip()
    level = leading_level(message)
    if found := stray_stamp(message):
        level = level_name(message[0]) if re.match(r"[IWEF]\d", message) else level
        message = message[found[1].end() :].lstrip(']:,|" \t-')
        if early := _EARLY_LEVEL.match(message):
            level, message = early[1].upper(), message[early.end() :].lstrip(" \t|-")
    return Entry(level or leading_level(message), message, {})


def sample_of(lines: list[str]) -> list[str]:
    """Lines that start records. They are drawn by a hash, since a fixed step could keep time with the log's rhythm."""
    step = len(lines) // _SAMPLE_LINES + 1
    drawn = [line[:10_000] for at, line in enumerate(lines) if (at * 2654435761 >> 8) % step == 0]
    return [line for line in drawn if not continues(line, " ", " ")] or list(filter(None, drawn))


def learn_layout(sample: Sequence[str], known: Calendar) -> Layout:
    """From lines that each start a record, as far as can be told."""
    half = len(sample) / 2
    if len(records := list(filter(None, map(json_fields, sample)))) > half:
        return _field_layout(records, [], known, is_json=True)
    if sum(map(structured.is_logfmt, sample)) > half:
        return _field_layout(list(filter(None, map(logfmt_fields, sample))), sample, known, is_json=False)
    if len(requests := list(filter(_ACCESS.match, sample))) > half:
        clock = learn_clock([line[line.index(" [") + 2 :] for line in requests], known)
        return AccessLayout(Clock(clock.stamp, r"[^\[\n]*+\[", known) if clock else None)
    clock = learn_clock(sample, known)
    return Layout(clock, learn_header(sample, clock))


def _field_layout(records: list[Fields], lines: Sequence[str], known: Calendar, *, is_json: bool) -> FieldLayout:
    for key in keys_among(records, structured.TIME_KEYS):
        values = [str(record[key]) for record in records if key in record]
        if len(values) > len(records) / 2 and (clock := learn_clock(values, known)):
            name = _last_names([key])
            lead = rf'\{{.*?"(?:{name})": ?"?' if is_json else rf'(?:\S++ )*?(?:{name})="?'
            weekday = "(?:[A-Z][a-z]+,? )?" if clock.lead else ""
            return FieldLayout(Clock(clock.stamp, lead + weekday, known), records, key, is_json=is_json)
    ahead_of_fields = [line.partition("=")[0] for line in lines]
    return FieldLayout(learn_clock(ahead_of_fields, known), records, None, is_json=is_json)
