"""The chain of errors in a failed test's output, each with the place that raised it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tiny_context.logs.builds.failures import Raised
from tiny_context.logs.traces import FRAME_END, PYTHON_FRAME, PYTHON_LINK, ungrouped

TROUBLE = re.compile(r"(?i)(?:error|\b(?:err!|fatal|fail(?:ed|ure)?|denied|not found|no such|cannot|unable))\b")
"""In the last words of a program that we don't know."""
_FOREIGN = re.compile(
    r"site-packages|dist-packages|[/\\][lL]ib[/\\]python|<frozen |node_modules|^node:|\(node:|^internal/|/rustc/"
    r"|/gems/|/vendor/"
    r"|\.cargo/registry|/src/(?:runtime|testing)/|/pkg/mod/|/usr/(?:local/)?include/|/include/c\+\+/|/lib/gcc/"
    r"|^(?:[\w.]+//?)?(?:java|javax|jdk|sun|kotlin|scala|junit|org\.(?:junit|opentest4j|assertj|hamcrest|mockito|testng|gradle|"
    r"springframework|apache\.maven))\."
)
_MOST_DETAIL = 6
_PYTHON_FRAME = re.compile(rf"{PYTHON_FRAME}|(\S+\.\w+):(\d+):(?: in \S+| [\w.]+| ?)$")
_PYTHON_LINK = re.compile(PYTHON_LINK)
_PYTEST_NOISE = re.compile(
    r"\+ +(?:where|and) |Use -v|Omitting \d|\.\.\.Full output|Full diff:|Differing items:|[\^~?+ -]*$"
)
_FRAME = re.compile(rf"\s*(?:at|❯) (.*?)\(?(?<![^\s()])([^\s()]+\.\w+:\d+(?::\d+)?)\)?{FRAME_END}")
_RUBY_OR_PHP_FRAME = re.compile(r"(?:\s+# )?([^\s:]*(?::\\)?[^\s:]*\.(?:rb|php):\d+)(?::in |$)")
_OTHER_FRAME = re.compile(r"\s*(?:at |❯ |\.\.\. \d+ (?:more|common))")
_CAUSE = re.compile(r"\s*(?:Caused by:|Cause:|\[cause\]:) ?(.*)")
_SOURCE_EXCERPT = re.compile(r"\s*+>?\s*+\d*\s*\|")
_DIFF_NOISE = re.compile(r"\+ expected - actual$|[-+] (?:Expected|Received)\b[ \d+-]*$|(?:Object|Array)? ?[\[\]{}],?$")
_BARE_PLACE = re.compile(r"\S+\.\w+:\d+")
_SHORT_FRAME = re.compile(r"(.+) at ([\w$.-]+:\d+)$")
"""Gradle's whole trace: `java.lang.AssertionError at TillTest.java:6`."""


def chain_in(lines: Sequence[str]) -> tuple[Raised, ...]:
    is_python = any(line.startswith("E  ") or ('File "' in line and _PYTHON_FRAME.match(line)) for line in lines)
    return python_chain(lines) if is_python else frames_chain(lines)


def is_foreign(place: str) -> bool:
    return _FOREIGN.search(place) is not None


def own_place(places: list[str]) -> str:
    """`places` has the innermost first."""
    return next((place for place in places if not is_foreign(place)), places[0] if places else "")


def python_chain(lines: Sequence[str]) -> tuple[Raised, ...]:
    """Python prints the cause first."""
    lines = ungrouped(lines)
    starts = [0, *(at + 1 for at, line in enumerate(lines) if _PYTHON_LINK.match(line)), len(lines) + 1]
    links = (_python_link(lines[start : end - 1]) for start, end in pairwise(starts))
    return tuple(filter(None, links))[::-1]


def _python_link(lines: Sequence[str]) -> Raised | None:
    frames = [(at, match) for at, line in enumerate(lines) if (match := _PYTHON_FRAME.match(line))]
    places = [f"{match[1] or match[3]}:{match[2] or match[4]}" for _, match in reversed(frames)]
    said = [line[1:].strip() for line in lines if line.startswith("E  ")]
    if inner := next(filter(None, (_PYTHON_FRAME.match(f" {line}") for line in said[:1])), None):
        # A syntax error quotes its own place, and its message comes last.
        return Raised(said[-1], f"{inner[1] or inner[3]}:{inner[2] or inner[4]}")
    if not said:
        after = lines[frames[-1][0] + 1 :] if frames else lines
        first = next((at for at, line in enumerate(after) if line[:1].strip()), len(after))
        said = [line.strip() for line in after[first:] if line.strip()]
    detail = [line for line in said[1:] if not _PYTEST_NOISE.match(line)]
    return Raised(said[0], own_place(places), tuple(detail[:_MOST_DETAIL])) if said else None


def frames_chain(lines: Sequence[str]) -> tuple[Raised, ...]:
    """Java and JavaScript print the error first, then its frames, then its cause."""
    links: list[tuple[list[str], list[tuple[str, str]]]] = [([], [])]
    for line in lines:
        said, frames = links[-1]
        if cause := _CAUSE.match(line):
            links.append(([cause[1]] if cause[1] else [], []))
        elif frame := _FRAME.match(line):
            frames.append((frame[1], frame[2]))
        elif (frame := _RUBY_OR_PHP_FRAME.match(line)) and said:
            frames.append(("", frame[1]))
        elif line.strip() and not frames and not _OTHER_FRAME.match(line) and not _SOURCE_EXCERPT.match(line):
            said.append(line.strip())
    return tuple(_frames_link(*link) for link in links if link[0])


def _frames_link(said: list[str], frames: list[tuple[str, str]]) -> Raised:
    own = (place for call, place in frames if not is_foreign(call) and not is_foreign(place))
    message, place = said[0], next(own, frames[0][1] if frames else "")
    if unparsed := [line for line in said[1:] if line.startswith("SyntaxError: ")]:
        # It comes after a page of advice, and quotes its own place, since no frame of that file has run.
        return Raised(unparsed[0], next(filter(_BARE_PLACE.fullmatch, said), place))
    if not frames and (short := _SHORT_FRAME.match(message)):
        message, place = short[1], short[2]
    if re.fullmatch(r"[\w:]+:", message) and len(said) > 1:
        message, said = f"{message} {said[1]}", said[1:]
    detail = [line for line in said[1:] if not _DIFF_NOISE.match(line)]
    differing = [" ".join(line.split()) for line in detail if line.startswith(("- ", "+ "))]
    if differing and any(line.startswith("- Expected") for line in said):
        differing[0] += "  (- expected, + received)"
    return Raised(message, place.removeprefix("file://"), tuple((differing or detail)[:_MOST_DETAIL]))
