"""Levels written as numbers. Each logging library has its own scale, and some count up where others count down."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiny_context.logs.levels import SYSLOG_LEVELS, severity_of

Scale = Mapping[int, str]
"""Each name holds from its number up to the next."""

_SYSLOG = dict(enumerate(SYSLOG_LEVELS))
_NEXTCLOUD = dict(enumerate(("DEBUG", "INFO", "WARN", "ERROR", "FATAL")))
_PINO = {10: "TRACE", 20: "DEBUG", 30: "INFO", 40: "WARN", 50: "ERROR", 60: "FATAL"}
_PYTHON = {10: "DEBUG", 20: "INFO", 30: "WARNING", 40: "ERROR", 50: "CRITICAL"}
_MONOLOG = {100: "DEBUG", 200: "INFO", 250: "NOTICE", 300: "WARNING", 400: "ERROR", 500: "CRITICAL", 550: "ALERT"}
_OPENTELEMETRY = {1: "TRACE", 5: "DEBUG", 9: "INFO", 13: "WARN", 17: "ERROR", 21: "FATAL"}
_DOTNET = dict(enumerate(("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "CRITICAL")))
_BY_OWN_KEYS: Sequence[tuple[set[str], Scale]] = (
    ({"priority", "short_message", "facility"}, _SYSLOG),
    ({"severitynumber", "severity_number"}, _OPENTELEMETRY),
    ({"levelno", "asctime", "funcname", "lineno"}, _PYTHON),
    ({"eventid", "category"}, _DOTNET),
)


def scale_of(records: Sequence[Mapping[str, Any]], key: str, message_keys: Sequence[str]) -> Scale:
    """By the keys that a library writes, the size of the numbers, or what the messages say. Empty if none tells."""
    numbered = [(int(str(record[key])), record) for record in records if str(record.get(key)).isdecimal()]
    keys, largest = (
        {name.lower() for _, record in numbered for name in record},
        max((n for n, _ in numbered), default=0),
    )
    if {"reqid", "app"} <= keys and largest <= 4:
        return _NEXTCLOUD
    if 100 <= largest <= 600:
        return _MONOLOG
    if scale := next((scale for own, scale in _BY_OWN_KEYS if own & keys and largest <= max(scale) + 3), None):
        return scale
    gravity = [
        (n, severity_of(None, " ".join(str(record.get(each, "")) for each in message_keys))) for n, record in numbered
    ]
    grave, routine = ([number for number, severity in gravity if (severity > 1) is wanted] for wanted in (True, False))
    if largest >= 10:
        is_python = "msg" not in keys and 20 in routine and largest <= 50 and (40 in grave or 30 not in routine)
        return _PYTHON if is_python else _PINO
    if grave and routine and sum(grave) / len(grave) > sum(routine) / len(routine):
        return _NEXTCLOUD if largest <= 4 and max(set(grave), key=grave.count) == 3 else {}
    return _SYSLOG if largest > 5 else {}


def level_on(scale: Scale, number: int) -> str:
    """The number itself, where its scale is not known."""
    return scale[max((each for each in scale if each <= number), default=min(scale))] if scale else str(number)
