"""The errors of compilers, linkers and type checkers, and a build tool's own when nothing else explains a failure."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from tiny_context.logs.builds.failures import Failure, Raised

SIGNS = (
    ": error",
    "- error TS",
    "error[E",
    "\nerror: ",
    "fatal error: ",
    "undefined reference",
    ".java:[",
    ".go:",
    "\ne: ",
)
"""A log with such errors has one of these."""
_MAY_BE_ERROR = re.compile(r"rror|\.go:|\.java:\[| reference to |definition of |^e: ")
_PATH = r"((?:[A-Za-z]:)?[^\s:()\[\]]*[^\W\d][^\s:()\[\]]*\.[A-Za-z+]{1,5})"
_LOCATED = [
    re.compile(pattern)
    for pattern in (
        rf"(?::\w+(?=/))?{_PATH}:(\d+(?::\d+)?)(?::| -) (?:fatal )?error:? (.+)",
        rf"\s*{_PATH}\((\d+(?:,\d+)?)\): (?:fatal )?error:? (.+)",
        rf"\[ERROR\] {_PATH}:\[(\d+,\d+)\] (.+)",
        rf"e: (?:file://)?{_PATH}:(\d+:\d+) (.+)",
        rf"(?:\S*ld: )?{_PATH}:(\d+|\(\S+\))(?::\(\S+\))?: ((?:undefined reference to|multiple definition of) .+)",
        r"(?:vet: )?(\S+\.go):(\d+:\d+): (.+)",
    )
]
_REMARK = re.compile(r"(?:\[ERROR\])? +(?:symbol|location|required|found|reason) *:|  +[A-Z][a-z]+ .*\.$")
_RUST_ERROR = re.compile(r"error(?:\[E\d+\])?: .+")
_RUST_PLACE = re.compile(r"\s*--> (\S+)")
_RUST_LABEL = re.compile(r"\s*\|.*\^+ (.+)")
_TOOL_ERRORS = re.compile(
    r"\[ERROR\] (Failed to execute goal .+)|(g?make(?:\[\d+\])?: \*\*\* .+)|(CMake Error.*)|(\* What went wrong:)"
    r"|((?:error: failed to|error: linking with|clang: error:|collect2: error:|ld(?:\.\w+)?: ) ?.+)"
)


def compile_errors(lines: Sequence[str]) -> Iterator[Failure]:
    """Their lines count from zero."""
    for at, line in enumerate(lines):
        if not _MAY_BE_ERROR.search(line):
            continue
        following = lines[at + 1 : at + 14]
        if _RUST_ERROR.match(line) and (place := _RUST_PLACE.match(following[0] if following else "")):
            labels = (found[1] for each in takewhile(str.strip, following) if (found := _RUST_LABEL.match(each)))
            yield Failure("", at, (Raised(line.removeprefix("error: "), place[1], tuple(labels)),))
        elif found := next(filter(None, (pattern.match(line, 0, 2_000) for pattern in _LOCATED)), None):
            remarks = takewhile(lambda each: each.startswith((" ", "[ERROR]  ")), following[:6])
            detail = (" ".join(each.removeprefix("[ERROR]").split()) for each in remarks if _REMARK.match(each))
            where = found[1] if found[2][0] == "(" else f"{found[1]}:{found[2].replace(',', ':')}"
            yield Failure("", at, (Raised(found[3], where, tuple(detail)),))


def tool_errors(lines: Sequence[str]) -> Iterator[Failure]:
    for at, line in enumerate(lines):
        if found := _TOOL_ERRORS.match(line):
            more = [
                each.strip()
                for each in takewhile(lambda each: each.strip() and each[0] not in "[*", lines[at + 1 : at + 8])
            ]
            said = more if found[4] and more else [found[found.lastindex or 0], *(more if found[3] else [])]
            yield Failure("", at, (Raised(said[0], "", tuple(said[1:])),))
