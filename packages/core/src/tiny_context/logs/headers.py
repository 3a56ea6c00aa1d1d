"""Learning where a plain line's header ends and its message begins.

The header grows a field at a time, for as long as nearly every kind of line has the same sort of field next. A bare
word counts only when something that is plainly header follows it, since messages are made of bare words too.
Where the usual sorts of field run out, `columns` goes on by what repeats.
"""

import re
from collections.abc import Sequence

from tiny_context.logs.columns import further_header
from tiny_context.logs.levels import LEVEL_LETTER, LEVEL_WORD, PRIORITY
from tiny_context.logs.times import Clock
from tiny_context.logs.variables import status_in

_NEARLY_ALL = 0.88
_MOST_FIELDS = 10

_GAP = r"[ \t]*+"
_WORD = r"\S++[ \t]++"
_NUMBER = r"[#*]?\d[\d#:.]*+[ \t]++"
_LEVEL = rf"[\[(<]? ?(?:[a-z_]++[:.])?({LEVEL_WORD}|{LEVEL_LETTER}(?=[ /\]]))(?![=.])(?: *+[\])>]|[:/,;])?"
_BRACKETS = r"\[(?:[^\[\]]++|\[[^\]]*+\])*+\]:?"
_RULE = r"(?:--?|:|\|)(?=\s)"
_PIPED = r"[^|]{0,60}+\|"
_TAG = r"(?:\S+?:(?=\s|$)|\w{1,7}+ ++:(?= )|[\w .-]{1,40}+\[\d++\](?: \([^)]*+\))?:)"
_LOGGER = r"[A-Za-z_][\w$-]*+(?:(?:[./]|::?)[\w$-]++)++\]?(?=\s)"
_PADDED = r"\w++(?=  )"
_DASHED = r"(?:\S++ ){1,2}-(?= )"
_GLUED = r"(?:(?<=:)[\w.]++:(?!/)|(?<=/)(?:[\w-]++\]|[\w .-]++\( *+\d++\):))"
_SYSLOG_FIELDS = r'(?: \S++){4} (?:-|(?:\[(?:[^\]"]++|"(?:[^"\\]++|\\.)*+")*+\])++)(?: \ufeff?|$)'
"""RFC 5424: host, program, process, message ID and structured data."""


def learn_header(lines: Sequence[str], clock: Clock | None) -> re.Pattern[str]:
    """A pattern for the header. Group 1 is the level, where the header has one."""
    if clock and (syslog := _with_priority(lines, clock)):
        return syslog
    return _grown(lines, clock)


def _with_priority(lines: Sequence[str], clock: Clock) -> re.Pattern[str] | None:
    """The header of syslog as it is sent, where a number in front holds the level."""
    if not _nearly_all(re.compile(PRIORITY), lines):
        return None
    modern = re.compile(rf"({PRIORITY})\d \S++{_SYSLOG_FIELDS}", re.ASCII)
    if _nearly_all(modern, lines):
        return modern
    header = _grown(lines, clock).pattern
    return re.compile(f"(?=({PRIORITY})){header.replace('()', '')}" if "()" in header else header, re.ASCII)


def _nearly_all(pattern: re.Pattern[str], lines: Sequence[str]) -> bool:
    return sum(map(bool, map(pattern.match, lines))) >= _NEARLY_ALL * len(lines)


def _grown(lines: Sequence[str], clock: Clock | None) -> re.Pattern[str]:
    header, has_level = _through_time(lines, clock)
    pattern = re.compile(header, re.ASCII)
    # One of each kind of line, so that a common message isn't taken for header.
    kinds = {
        re.sub(r"\d+", "", line[match.end() :]): (line, match.end()) for line in lines if (match := pattern.match(line))
    }
    places = list(kinds.values())
    if clock and sum(len(line) - at < 3 for line, at in places) > len(places) / 2:
        return re.compile("()")
    for _ in range(_MOST_FIELDS):
        field = next((each for each in _candidates(has_level, timed=bool(clock)) if _fits(each, places)), None)
        if field is None:
            break
        matcher = re.compile(_GAP + field, re.ASCII)
        places = [(line, match.end() if (match := matcher.match(line, at)) else at) for line, at in places]
        is_level = field.endswith(_LEVEL)
        # A line with no level where one belongs is of another layout, which the caller handles.
        header += f"(?>{_GAP}{field})" if is_level else f"(?:{_GAP}{field})?+"
        has_level |= is_level
        if field.endswith((_TAG, _GLUED)) and (has_level or not _fits(_LEVEL, places)):
            break
    known = re.compile(header, re.ASCII)
    rests = [line[match.end() :] for line in lines if (match := known.match(line))]
    further, has_own_level = further_header(rests, has_level=has_level)
    return re.compile(header + further + ("" if has_level or has_own_level else "()") + "[ \t]?", re.ASCII)


def _through_time(lines: Sequence[str], clock: Clock | None) -> tuple[str, bool]:
    """The pattern up to the end of the time, and whether the level lies in it."""
    if clock is None:
        return r"(?:\[ *\d+\.\d+\])?", False
    time = clock.stamp.uncaptured + r"(?:[\]),|]|:(?= ))?+"
    if len(clock.lead) > 2:
        timed = re.compile(clock.lead + time, re.ASCII)
        stamped = [line for line in lines if timed.match(line)]
        for level in (rf"({LEVEL_LETTER})(?=\d)", rf" *+(?:\S++ ){{0,2}}?\W?({LEVEL_WORD})"):
            pattern = re.compile(rf"{level}.{{0,80}}?{clock.stamp.before}{time}", re.ASCII)
            if _nearly_all(pattern, stamped):
                return pattern.pattern, True
    return clock.lead + time, False


def _candidates(has_level: bool, *, timed: bool) -> list[str]:
    numbers = f"(?:{_NUMBER}){{1,2}}"
    if has_level:
        return [
            _GLUED,
            _BRACKETS,
            _RULE,
            _PIPED,
            _TAG,
            _LOGGER,
            _PADDED,
            numbers + "---",
            numbers + _LOGGER,
            _WORD + _RULE,
        ]
    if not timed:
        return [_LEVEL, _BRACKETS]
    before_level = rf"(?:{_WORD}){{0,4}}?(?=\[|[A-Z]+\b){_LEVEL}"
    tags = [_TAG, _WORD + _TAG]
    glued_level = rf"\S*?\]:{_LEVEL}"
    after_thread = rf"\[[^\[\]]{{1,80}}/{_LEVEL}"
    return [
        _LEVEL,
        after_thread,
        _BRACKETS,
        _RULE,
        _PIPED,
        before_level,
        glued_level,
        *tags,
        _WORD + _BRACKETS,
        _DASHED,
    ]


def _fits(field: str, places: list[tuple[str, int]]) -> bool:
    matcher = re.compile(_GAP + field, re.ASCII)
    found = [match for line, at in places if (match := matcher.match(line, at))]
    if not found or len(found) < _NEARLY_ALL * len(places):
        return False
    if field.endswith(_LEVEL):
        return True
    if any(
        (status := status_in(match.string[match.start() :])) and status.start() < len(match[0]) for match in found[:20]
    ):
        return False
    # A header leaves a message, and one fixed word before a colon or a dash is more likely the message's own.
    if sum(not re.search(r"[^\W\d]", match.string[match.end() :]) for match in found) > len(found) / 2:
        return False
    words = {match[0].strip() for match in found}
    return field not in (_TAG, _WORD + _RULE) or len(words) > 1 or not re.fullmatch(r"[A-Z][a-z]+\W+", min(words))
