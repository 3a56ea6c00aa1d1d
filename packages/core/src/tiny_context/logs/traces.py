"""Stack traces: which lines are part of one, and its root exception and the frame that raised it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

TRACE_MARKS = ("Traceback (most", "\tat ", "    at ", "#011at ", "goroutine ")
"""Every trace holds one of these."""

PYTHON_FRAME = r'[\s|]+File "(.+)", line (\d+)'
PYTHON_LINK = "During handling of the above|The above exception was"
FRAME_END = r"(?: ~?\[.*\]| \{)?$"
"""After a Java frame's place may come its jar, and after a Node one the error's properties."""

_OPENING = re.compile(
    rf"Traceback \(most recent|Caused by: |{PYTHON_LINK}|panic: |fatal error: "
    r"|#\d+ (?:\{main\}|\[internal function\]: |\S.*\(\d+\): )|\[stacktrace\]$|Stack trace:$|\[previous exception\] "
    r"|goroutine \d+ \[|\[signal |created by \S+|exit status \d|Exception in thread |Node\.js v\d|#011|[\]})]+[,;]?$"
)
_EXCEPTION = re.compile(
    r"(?:Uncaught )?((?:[\w$]+\.)*[\w$]*(?:Error|Exception|Throwable|Timeout|Interrupt|Exit))(?: \[\w+\])?(?::|$)"
)
_RAISED_NAME = re.compile(r"(?:\w+\.)*[A-Z]\w+(?:: |$)")
_GO_CALL = re.compile(r"[\w./*()\[\]-]+\(.*\)$")
_PYTHON_FRAME = re.compile(f"{PYTHON_FRAME}(?:, in (.+))?")
_AT_FRAME = re.compile(rf"(?:\s+|#011)at (.+?){FRAME_END}")
_GO_FRAME = re.compile(r"\s+(\S+\.go:\d+)")
_IN_GROUP = re.compile(r" +[|+] ?")
_PADDED_LEVEL = re.compile(r" {1,3}(?:INFO|WARN|DEBUG|ERROR|TRACE|FATAL) ")
_ALARM = re.compile(r"(?i)\W*(?:killed|segmentation fault|aborted|fatal|panic|out of memory|error\b)")


class Root(NamedTuple):
    exception: str
    frame: str = ""

    @property
    def kind(self) -> str:
        """The same for every trace of one fault, whatever its message holds."""
        name, _, message = self.exception.partition(": ")
        detail = re.sub(r"(?<!\S)\S*\d\S*", "", message)[:40] if name in ("panic", "fatal error", "Error") else ""
        return f"{name[:80]} {detail} {self.frame}"

    def __str__(self) -> str:
        return f"{self.exception} at {self.frame}" if self.frame else self.exception


def continues(line: str, previous: str, following: str) -> bool:
    """Whether a line is part of the record above, judged by its look and its neighbours."""
    if _PADDED_LEVEL.match(line):
        return False
    if not line or line[0].isspace() or _OPENING.match(line):
        return True
    if _EXCEPTION.match(line):
        return previous[:1].isspace() or bool(_AT_FRAME.match(following)) or "." in line.partition(":")[0]
    if _GO_CALL.match(line):
        return following[:1].isspace() or previous[:1].isspace() or previous.startswith("goroutine ")
    return previous.startswith("  ") and not _AT_FRAME.match(previous) and _is_raised_name(line)


def _is_raised_name(line: str) -> bool:
    return bool(_RAISED_NAME.match(line)) and not line.partition(":")[0].isupper()


def ungrouped(lines: Sequence[str]) -> Sequence[str]:
    """A Python exception group as a plain chain, in which its members are its causes."""
    start = next((at for at, line in enumerate(lines) if "+ Exception Group Traceback" in line), None)
    if start is None:
        return lines
    end = next((at for at in range(start, len(lines)) if not _IN_GROUP.match(lines[at])), len(lines))
    parts: list[list[str]] = [[]]
    for line in lines[start + 1 : end]:
        if line.lstrip().startswith("+-"):
            parts.append([])
        else:
            parts[-1].append(_IN_GROUP.sub("", line, 1))
    chained = [line for part in reversed(parts) if part for line in ["The above exception was", *part]]
    return [*lines[:start], *chained[1:], *lines[end:]]


def root_of(lines: Sequence[str], message: str = "") -> Root | None:
    """`lines` follow a record's message, which may itself be the exception. None if they tell of no fault."""
    root = _python_root(ungrouped(lines)) or _go_root(lines, message) or _at_root(lines, message)
    if root is None:
        root = next((Root(line) for line in lines if _ALARM.match(line) or _EXCEPTION.match(line)), None)
    return root and Root(root.exception.strip()[:300], root.frame[:200])


def _python_root(lines: Sequence[str]) -> Root | None:
    """In a chain, the first traceback is the cause, and its last frame raised it."""
    frame = ""
    for line in lines:
        if match := _PYTHON_FRAME.match(line):
            frame = f"{_short(match[1])}:{match[2]}" + (f" in {match[3]}" if match[3] else "")
        elif frame and line[:1].strip():
            return Root(line, frame)
    return Root("traceback cut short", frame) if frame else None


def _go_root(lines: Sequence[str], message: str) -> Root | None:
    frames = [(lines[at - 1], match[1]) for at, line in enumerate(lines) if at and (match := _GO_FRAME.match(line))]
    if not frames:
        return None
    # After a recovery, the frames above the call to panic are the handler's.
    panicked = max((at for at, (call, _) in enumerate(frames) if call.startswith("panic(")), default=-1)
    call, place = next((each for each in frames[panicked + 1 :] if not each[0].startswith("runtime")), frames[0])
    exception = next((line for line in lines if line.startswith(("panic: ", "fatal error: "))), message)
    return Root(exception, f"{_short(place)} in {call.rpartition('(')[0].rpartition('/')[2] or call}")


def _at_root(lines: Sequence[str], message: str) -> Root | None:
    """In Java and Node, the last cause is the root, and its first frame raised it."""
    causes = [at for at, line in enumerate(lines) if line.startswith("Caused by: ") or "[cause]: " in line]
    start = causes[-1] if causes else 0
    frames = [(at, match[1]) for at in range(start, len(lines)) if (match := _AT_FRAME.match(lines[at]))]
    if causes:
        return Root(lines[start].partition(": ")[2], frames[0][1] if frames else "")
    if not frames:
        return None
    above = [line for line in lines[: frames[0][0]] if line.strip()]
    return Root(next(filter(_EXCEPTION.match, above), above[-1] if above else message), frames[0][1])


def _short(path: str) -> str:
    return path if len(path) <= 40 else "…/" + "/".join(re.split(r"[/\\]", path)[-2:])
