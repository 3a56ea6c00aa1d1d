"""A build tool's own errors, for when nothing else explains a failure."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from tiny_context.logs.builds.failures import Failure, Raised
from tiny_context.logs.builds.raised import TROUBLE

_DOCKER_ERROR = re.compile(r"#\d+ ERROR: (process .+)")
_DOCKERFILE_PLACE = re.compile(r"\S*(?:Docker|Container)file\S*:\d+$")
_ANT_ERROR = re.compile(r"(.+?\.xml:\d+): (.+)")
_TOOL_ERRORS = re.compile(
    r"\[ERROR\] (Failed to execute goal .+)|(g?make(?:\[\d+\])?: \*\*\* .+)|(CMake Error.*)|(\* What went wrong:)"
    r"|(.*\S ?: (?:fatal )?error [A-Z]+\d{4}: .+"
    r"|(?:error: failed to|error: linking with|clang: error:|collect2: error:|ld(?:\.\w+)?: ) ?.+)"
)


def tool_errors(lines: Sequence[str]) -> Iterator[Failure]:
    for at, line in enumerate(lines):
        if found := _TOOL_ERRORS.match(line):
            more = [
                each.strip()
                for each in takewhile(lambda each: each.strip() and each[0] not in "[*", lines[at + 1 : at + 8])
            ]
            said = more if found[4] and more else [found[found.lastindex or 0], *(more if found[3] else [])]
            yield Failure("", at, (Raised(said[0], "", tuple(said[1:])), *_causes(lines[at + 1 : at + 40])))
        elif line == "BUILD FAILED" and (found := _ANT_ERROR.match("".join(lines[at + 1 : at + 2]))):
            yield Failure("", at + 1, (Raised(found[2], found[1]),))
        elif line == "Build FAILED." and not any(map(_TOOL_ERRORS.match, lines)):
            yield Failure("", at, (Raised("the build failed, and the log names no error"),))
        elif found := _DOCKER_ERROR.match(line):
            place = next(filter(_DOCKERFILE_PLACE.match, lines[at : at + 40]), "")
            printed = [each.strip() for each in lines[max(at - 12, 0) : at] if each.strip() and each[0] != "#"]
            cause = [*filter(TROUBLE.search, printed)][-1:] or printed[-1:]
            yield Failure("", at, (Raised(found[1], place), *map(Raised, cause)))


def _causes(following: Sequence[str]) -> list[Raised]:
    """Cargo gives each below a line of its own."""
    own = takewhile(lambda each: each[:1] in " " or each == "Caused by:", following)
    return [Raised(below.strip()) for line, below in pairwise(own) if line == "Caused by:"]
