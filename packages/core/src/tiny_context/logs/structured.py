"""Records made of named fields: JSON lines and logfmt."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from tiny_context.logs.levels import is_level

Fields = dict[str, Any]

TIME_KEYS = (
    "time", "timestamp", "ts", "@timestamp", "@t", "t", "asctime", "datetime", "date", "time_local", "time_iso8601",
    "eventtime", "timemillis", "__realtime_timestamp", "t.$date", "start_time", "created", "created_at", "logged_at",
)  # fmt: skip
LEVEL_KEYS = (
    "level", "severity", "lvl", "levelname", "loglevel", "log_level", "log.level", "level_name", "severity_text",
    "severitytext", "@l", "@level", "error_severity", "levelno", "severitynumber", "severity_number", "s",
)  # fmt: skip
MESSAGE_KEYS = (
    "message",
    "msg",
    "@m",
    "@mt",
    "@message",
    "fields.message",
    "short_message",
    "event",
    "log",
    "text",
    "body",
)
STATUS_KEYS = (
    "status", "status_code", "statuscode", "http_status", "response_code", "res.statuscode", "http.status",
    "http.status_code", "http.response.status_code", "response.status", "httprequest.status",
)  # fmt: skip
METHOD_KEYS = ("method", "request_method", "http.method", "req.method", "request.method", "httprequest.requestmethod")
PATH_KEYS = ("path", "uri", "url", "request_uri", "http.path", "req.url", "request.uri", "request")

PAIR = re.compile(r'(?<!\S)([A-Za-z_@][\w.@/-]*+)=("(?:[^"\\]++|\\.)*+"|\S*+)')
_LOGFMT_START = re.compile(r"(?:\d[\d/:.,TZ+-]++ ){0,2}(?=[A-Za-z_@][\w.@/-]*+=)")
_FLATTENED_LEVELS = 3


def json_fields(line: str) -> Fields | None:
    """Nested objects are flattened to dotted names."""
    try:
        record = json.loads(line.rstrip(", ")) if line.startswith("{") else None
    except (ValueError, RecursionError):
        return None
    return _flat(record, _FLATTENED_LEVELS) if isinstance(record, dict) else None


def _flat(record: Fields, levels: int) -> Fields:
    if not levels or dict not in map(type, record.values()):
        return record
    flat: Fields = {}
    for key, value in record.items():
        if isinstance(value, dict) and value:
            flat |= {f"{key}.{inner}": each for inner, each in _flat(value, levels - 1).items()}
        else:
            flat[key] = value
    return flat


def pairs_in(text: str) -> Fields:
    return {key: _unquoted(value) if value.startswith('"') else value for key, value in PAIR.findall(text)}


def logfmt_fields(line: str) -> Fields | None:
    return fields if _LOGFMT_START.match(line) and len(fields := pairs_in(line)) > 1 else None


def is_logfmt(line: str) -> bool:
    start = _LOGFMT_START.match(line)
    return bool(start and logfmt_fields(line) and len(PAIR.sub("", line[start.end() :]).split()) < 2)


def _unquoted(value: str) -> str:
    if "\\" in value:
        try:
            return str(json.loads(value, strict=False))
        except ValueError:
            pass
    return value[1:].removesuffix('"')


def keys_among(records: Iterable[Fields], names: Sequence[str]) -> list[str]:
    """The records' own spellings of these names, in the names' order."""
    spellings = Counter(key for record in records for key in record if key.lower() in names)
    return sorted(spellings, key=lambda key: names.index(key.lower()))


def holds_log_records(lines: Sequence[str]) -> bool:
    records = [fields for fields in map(json_fields, lines) if fields]
    return sum(map(_is_log_record, records)) > 0.8 * len(records)


def _is_log_record(record: Fields) -> bool:
    fields = {key.lower(): value for key, value in record.items()}
    fields.pop("s", None)
    if {"log", "stream"} <= fields.keys() or {"__realtime_timestamp", "message"} <= fields.keys():
        return True
    timed = not fields.keys().isdisjoint(TIME_KEYS)
    worded = any(isinstance(fields.get(key), str) for key in MESSAGE_KEYS)
    levels = [fields[key] for key in LEVEL_KEYS if key in fields]
    if any(isinstance(level, str) and level.isalpha() and len(level) > 1 and is_level(level) for level in levels):
        return worded or timed
    return timed and "msg" in fields and any(level in (10, 20, 30, 40, 50, 60) for level in levels)
