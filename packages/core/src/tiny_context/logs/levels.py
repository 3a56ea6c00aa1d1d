"""Level names, and how grave each is. A log's own word is kept, in capitals; letters and numbers are spelt out."""

import re
from enum import IntEnum
from functools import lru_cache


class Severity(IntEnum):
    ROUTINE = 0
    WARNING = 1
    ERROR = 2
    FATAL = 3


_NAMES = {
    Severity.ROUTINE: "INFO INFORMATION DEBUG TRACE NOTICE VERBOSE FINE FINER FINEST SUCCESS INF DBG TRC VRB DBUG TRCE",
    Severity.WARNING: "WARN WARNING WRN",
    Severity.ERROR: "ERROR ERR ERRO EROR SEVERE FAILURE",
    Severity.FATAL: "FATAL CRITICAL CRIT PANIC ALERT EMERG EMERGENCY FTL FATA",
}
_SEVERITIES = {name: severity for severity, names in _NAMES.items() for name in names.split()}
_ONLY_IN_CAPITALS = ("LOG", "DETAIL", "HINT", "STATEMENT", "CONTEXT", "CONFIG")
_LETTERS = {"V": "VERBOSE", "D": "DEBUG", "I": "INFO", "W": "WARN", "E": "ERROR", "F": "FATAL"}
SYSLOG_LEVELS = ("EMERG", "ALERT", "CRIT", "ERROR", "WARN", "NOTICE", "INFO", "DEBUG")
_TENS = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")

LEVEL_NAMES = (*_SEVERITIES, *_ONLY_IN_CAPITALS, "NOTE")
_SPELLINGS = [*_SEVERITIES, *_ONLY_IN_CAPITALS, *map(str.lower, _SEVERITIES), *map(str.title, _SEVERITIES), "Note"]
# Common words, which are levels only ahead of a logger's name or a message's code.
_SPELLINGS += [r"fail(?=: [\w.`+]+\[)", r"System(?=\] \[[A-Z]+-\d)"]
_SEVERITIES["FAIL"] = Severity.ERROR
LEVEL_WORD = f"(?:{'|'.join(_SPELLINGS)})\\b"
LEVEL_LETTER = "[VDIWEF]"
PRIORITY = r"<\d{1,3}>"
"""Syslog's facility times eight, plus its level."""

_LEADING = re.compile(
    rf"\W{{0,3}}({LEVEL_WORD})\s*[:\]>|]"
    rf"|(?:\S++ ++){{0,3}}?\W?(?=[A-Z]{{3}})(?!SUCCESS|FAILURE|CONFIG|LOG\b[^:])({LEVEL_WORD})(?![=_.-])"
    rf"|.*?\b(?:level|lvl|severity)=\"?({LEVEL_WORD})"
)
_PHP = re.compile(r"PHP (Fatal|Parse|Warning|Notice|Deprecated)(?: error)?:")
_REQUEST = re.compile(r' HTTP/[^"\s]++" ([45]\d\d)\b')
_SOUNDS_FATAL = re.compile(r"\b(?:fatal|panic|segfault|segmentation fault|out of memory|oom-?kill\w*|core dumped)\b")
_SOUNDS_WRONG = re.compile(r"(?<!no )(?<!0 )(?:\berror|exception|\bfail(?:ed|ure|s)?|\bcritical|\bcrash\w*)\b(?!=)")
_SOUNDS_DOUBTFUL = re.compile(r"\b(?:warn(?:ing)?|denied|refused|timed out|invalid|unable|cannot|could not|killed)\b")


def level_name(written: object) -> str | None:
    return _level_name(str(written)) if isinstance(written, str | int) else None


@lru_cache(maxsize=256)
def _level_name(written: str) -> str | None:
    text = written.strip().upper()
    if text.startswith("<") and re.fullmatch(PRIORITY, text):
        return SYSLOG_LEVELS[int(text[1:-1]) % 8]
    if text.isascii() and text.isdigit() and len(text) < 4:
        number = int(text)
        return SYSLOG_LEVELS[number] if number < 8 else _TENS[min(max(number // 10, 1), 6) - 1]
    return _LETTERS.get(text, text[:20]) or None


def is_level(written: object) -> bool:
    return level_name(written) in _SEVERITIES


def leading_level(message: str) -> str | None:
    """The level of a message that opens with one, as `error: …` or `[WARN] …` do."""
    if message.startswith("PHP ") and (php := _PHP.match(message)):
        return {"Parse": "FATAL", "Deprecated": "NOTICE"}.get(php[1], php[1].upper())
    match = _LEADING.match(message, 0, 200)
    return match[match.lastindex or 0].upper() if match else None


def level_of_status(status: str) -> str:
    return {"5": "ERROR", "4": "WARN"}.get(status[:1], "INFO")


def severity_of(level: str | None, message: str = "") -> Severity:
    """With no named level, the message's words decide. A request logged as routine is as grave as its status."""
    if level and not level.isdigit():
        request = _REQUEST.search(message)
        return _SEVERITIES.get(level) or _SEVERITIES[level_of_status(request[1] if request else "")]
    words = message.lower()
    if _SOUNDS_FATAL.search(words):
        return Severity.FATAL
    if _SOUNDS_WRONG.search(words):
        return Severity.ERROR
    return Severity.WARNING if _SOUNDS_DOUBTFUL.search(words) else Severity.ROUTINE
