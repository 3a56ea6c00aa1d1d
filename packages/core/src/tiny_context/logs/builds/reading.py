"""Reading a file as a build's output, if it is one."""

import re
from collections.abc import Iterator, Sequence

from tiny_context.logs.builds import build_tools, compilers, steps
from tiny_context.logs.builds.failures import Build, Failure, Raised, Step
from tiny_context.logs.builds.junit import Report
from tiny_context.logs.builds.raised import TROUBLE, chain_in
from tiny_context.logs.builds.runners import FINDERS
from tiny_context.logs.lines import last_lines
from tiny_context.logs.structured import json_fields
from tiny_context.model.values import Report as Reporter
from tiny_context.reply.masking import masked
from tiny_context.sources.colours import without_logged_colour
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_ALWAYS_READ_BYTES = 2 << 20
_LARGEST_BYTES = 128 << 20
_LONGEST_TEXT = 400
_LAST_LINES = 8
_TOTALS = re.compile(
    r"=* ?(\d+ (?:failed|passed|errors?)\b.* in [\d.]+s)\b|(FAILED \((?:failures|errors)=.*\))$"
    r"|\s*(Tests:? +\d+ failed.*)|(test result: FAILED\. \d+ passed; \d+ failed)"
    r"|\[ERROR\] (Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)$"
    r"|(\d+ tests? completed, \d+ failed.*)|(?:\[INFO\] )?(BUILD FAIL(?:URE|ED))|(error: could not compile .+)"
    r"|(Found \d+ errors? in .*)|(FAIL\t\S+.*)|(g?make: \*\*\* .+)"
    r"|(\d+ examples?, \d+ failures?.*)|(Tests: \d+, Assertions: .*)|  (\d+ failing)$"
)
_GO_EVENT = re.compile(r'(?m)^\{.*"Action":"(?:start|run|output|build-output)"')
_ENDINGS = (
    "BUILD FAIL",
    "Build FAILED",
    "make: ***",
    "\nFAIL",
    "error: could not",
    "build stopped",
    "Failed Tests",
    "\nTests:",
    "did not complete successfully",
    "Found ",
)
_DOCKER_PREFIX = re.compile(r"(?m)^#\d+ \d+\.\d+(?: |$)")
"""Before each line that a step of `docker build` printed."""


def is_report(source: Source) -> bool:
    return source.format.elements is not None and re.search(r"<testsuites?[\s>]", source.sample) is not None


def read_report(source: Source, reporter: Reporter) -> Build:
    assert source.format.elements
    source.format.elements(source, reporter, report := Report())
    return _safe(report.build())


def read_build(source: Source) -> Build | None:
    """A big file is read only if its start or its end is a build's, so that a service's log costs nothing more."""
    if source.likely_size > _ALWAYS_READ_BYTES:
        signs = (*steps.SIGNS, *_ENDINGS[:-1], *(sign for each in FINDERS.values() for sign in each))
        ends = source.sample + ("" if source.compressed else "\n".join(last_lines(source)))
        if source.likely_size > _LARGEST_BYTES or not any(sign in ends for sign in signs):
            return None
    text = without_logged_colour(read_text(source))
    if _GO_EVENT.search(text, 0, 2_000):
        text = "\n".join(map(_printed_by_go, text.split("\n")))
    is_job = any(sign in text for sign in steps.SIGNS)
    text = steps.without_prefixes(text) if is_job or "Z " in text[:300] else text
    lines = (_DOCKER_PREFIX.sub("", text) if " ERROR: process " in text else text).removesuffix("\n").split("\n")
    found = steps.steps_in(lines) if is_job else []
    # What a terminal shows of a line that was written over, without an annotation's mark.
    shown = [line.rpartition("\r")[2].removeprefix("##[error]") for line in lines]
    failures = list(_failures(shown))
    for step in found:
        if step.exit and not any(step.first <= each.line <= step.last for each in failures):
            failures.append(_last_words(lines, step))
    if not (failures or found):
        return None
    totals = [
        (at, " ".join(said[said.lastindex or 0].split()))
        for at, line in enumerate(shown, 1)
        if (said := _TOTALS.match(line))
    ]
    return _safe(Build(sorted(failures, key=lambda each: each.line), totals, found))


def _printed_by_go(line: str) -> str:
    """`go test -json` has an event on each line."""
    return str(event.get("Output", "")).removesuffix("\n").replace("\n", " ") if (event := json_fields(line)) else line


def _failures(lines: list[str]) -> Iterator[Failure]:
    text = "\n".join(["", *lines, ""])
    finders = [finder for finder, signs in FINDERS.items() if any(sign in text for sign in signs)]
    found = [failure for finder in finders for failure in finder(lines)]
    found += compilers.compile_errors(lines) if any(sign in text for sign in compilers.SIGNS) else ()
    if not found and any(sign in text for sign in (*_ENDINGS, "CMake Error", "\nerror: ")):
        found += build_tools.tool_errors(lines)
    # Jest and Maven say everything twice.
    seen = set()
    for failure in found:
        if (key := (failure.name, failure.chain[0].message, failure.chain[0].place)) not in seen:
            seen.add(key)
            yield failure._replace(line=failure.line + 1)


def _last_words(lines: Sequence[str], step: Step) -> Failure:
    """For a step in which no program that we know failed."""
    own = list(enumerate(lines[step.first : step.last], step.first + 1))
    echo = next((at for at, (_, line) in enumerate(own) if line.startswith("##[endgroup]")), -1)
    own = [
        (number, line.removeprefix("##[error]"))
        for number, line in own[echo + 1 :]
        if line.strip() and step.exit not in line and not line.startswith(("section_", "[Pipeline]", "\tat "))
    ]
    if trace := next(
        (at for at, (_, line) in enumerate(own) if line.startswith("Traceback (most")), None
    ) is not None and chain_in([line for _, line in own]):
        return Failure("", own[-1][0], trace)
    tail = own[-_LAST_LINES:]
    number, said = next(
        (each for each in tail if TROUBLE.search(each[1])), tail[-1] if tail else (step.last, step.exit)
    )
    return Failure("", number, (Raised(said.strip(), "", tuple(line.strip() for at, line in tail if at != number)),))


def _safe(build: Build) -> Build:
    def safe(text: str) -> str:
        return masked(text[: 4 * _LONGEST_TEXT])[:_LONGEST_TEXT]

    failures = [
        Failure(
            safe(name),
            line,
            tuple(Raised(safe(message), place, tuple(map(safe, detail))) for message, place, detail in chain),
        )
        for name, line, chain in build.failures
    ]
    return Build(
        failures, build.totals, [each._replace(title=safe(each.title), exit=safe(each.exit)) for each in build.steps]
    )
