"""The errors of compilers, linkers, type checkers and linters."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from tiny_context.logs.builds.failures import Failure, Raised
from tiny_context.logs.builds.raised import is_foreign, own_place

SIGNS = (
    ": error",
    ": fatal error",
    "- error TS",
    "error[E",
    "\nerror: ",
    "fatal error: ",
    "undefined reference",
    ".java:[",
    ".go:",
    "\ne: ",
    ": Error: ",
    "\nType error: ",
    "  error  ",
    " --> ",
)
"""A log with such errors has one of these."""
_MAY_BE_ERROR = re.compile(r"rror|\.go:|\.java:\[| reference to |definition of |^e: |^[A-Z]+\d{3,4} ")
_PATH = r"((?:[A-Za-z]:)?[^\s:()\[\]]*[^\W\d][^\s:()\[\]]*\.[A-Za-z+]{1,5})"
_LOCATED = [
    re.compile(pattern)
    for pattern in (
        rf"(?::\w+(?=/))?{_PATH}:(\d+(?::\d+)?)(?::| -) (?:(?:fatal )?error:?|Error:) (.+)",
        r"\s*(?:\d+>)?((?:[A-Za-z]:)?[^:()\[\]]+\.\w+) ?\((\d+(?:,\d+)?)\) ?: (?:fatal )?error ?:? (.+)",
        rf"\[ERROR\] {_PATH}:\[(\d+,\d+)\] (.+)",
        rf"e: (?:file://)?{_PATH}:(\d+:\d+) (.+)",
        rf"(?:\S*ld: )?{_PATH}:(\d+|\(\S+\))(?::\(\S+\))?: ((?:undefined reference to|multiple definition of) .+)",
        r"(?:vet: )?(\S+\.go):(\d+:\d+): (.+)",
    )
]
_REMARK = re.compile(r"(?:\[ERROR\])? +(?:symbol|location|required|found|reason) *:|  +[A-Z][a-z]+ .*\.$")
_ABOVE_AN_ARROW = re.compile(r"error(?:\[[\w-]+\])?: .+|[A-Z]+\d{3,4} .+")
"""As rustc and ruff print them."""
_ARROW = re.compile(r"\s*(?:-->|:::) (\S+)")
_RUST_LABEL = re.compile(r"\s*\|.*\^+ (.+)")
_PLACE = re.compile(rf"{_PATH}(:\d+:\d+)?$")
_UNDER_A_FILE = re.compile(r" +(\d+:\d+) +(error|warning)  +(.+)")
"""As ESLint lists them."""
_INSTANTIATED = re.compile(rf"({_PATH}:\d+:\d+): +(?:required from|note: in (?:instantiation|expansion) of)")
_MOST_NOTES = 60


def compile_errors(lines: Sequence[str]) -> Iterator[Failure]:
    """Their lines count from zero."""
    for at, line in enumerate(lines):
        if _MAY_BE_ERROR.search(line) and (
            raised := _above_arrow(lines, at) or _on_one_line(lines, at) or _below_place(lines, at)
        ):
            yield Failure("", at, (raised,))


def _above_arrow(lines: Sequence[str], at: int) -> Raised | None:
    following = list(takewhile(str.strip, lines[at + 1 : at + 14]))
    if not (following and _ABOVE_AN_ARROW.match(lines[at]) and _ARROW.match(following[0])):
        return None
    places = [found[1] for each in following if (found := _ARROW.match(each))]
    labels = (found[1] for each in following if (found := _RUST_LABEL.match(each)))
    return Raised(lines[at].removeprefix("error: "), own_place(places), tuple(labels))


def _on_one_line(lines: Sequence[str], at: int) -> Raised | None:
    if not (found := next(filter(None, (pattern.match(lines[at], 0, 2_000) for pattern in _LOCATED)), None)):
        return None
    deeper = " " * (len(lines[at]) - len(lines[at].lstrip()) + 1)
    remarks = takewhile(lambda each: each.startswith((deeper, "[ERROR]  ")), lines[at + 1 : at + 7])
    detail = (" ".join(each.removeprefix("[ERROR]").split()) for each in remarks if _REMARK.match(each))
    where = found[1] if found[2][0] == "(" else f"{found[1]}:{found[2].replace(',', ':')}"
    return Raised(
        found[3], own_place([where, *_instantiations(lines, at)]) if is_foreign(where) else where, tuple(detail)
    )


def _instantiations(lines: Sequence[str], at: int) -> Iterator[str]:
    """The places that led to an error in a library's template. gcc lists them above it, and clang below."""
    below = takewhile(
        lambda each: "error: " not in each and "In instantiation" not in each, lines[at + 1 : at + _MOST_NOTES]
    )
    for line in [*below, *reversed(lines[max(at - _MOST_NOTES, 0) : at])]:
        if found := _INSTANTIATED.match(line):
            yield found[1]


def _below_place(lines: Sequence[str], at: int) -> Raised | None:
    if listed := _UNDER_A_FILE.match(lines[at]):
        above = (lines[earlier] for earlier in range(at - 1, -1, -1))
        file = next((each for each in above if not _UNDER_A_FILE.match(each)), "")
        is_error = listed[2] == "error" and _PLACE.match(file)
        return Raised(" ".join(listed[3].split()), f"{file}:{listed[1]}") if is_error else None
    is_placed = at and lines[at].startswith("Type error: ") and _PLACE.match(lines[at - 1])
    return Raised(lines[at], lines[at - 1]) if is_placed else None
