"""The steps of a CI job's log: GitHub Actions, Azure Pipelines, GitLab and Jenkins."""

import re
from collections.abc import Sequence

from tiny_context.logs.builds.failures import Step

SIGNS = ("##[group]", "##[section]", "##[error]", "section_start:", "[Pipeline] ", "Finished: FAILURE")
_PREFIX = re.compile(r"(?m)^(?:[^\t\n]*\t[^\t\n]*\t)?\ufeff?\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]?(?: \d\d[OE]\+?)? ?")
"""A runner's time stamp, after the job and step that `gh run view --log` adds."""
_JENKINS_PREFIX = re.compile(r"(?m)^\[\d{4}-\d\d-\d\dT[\d:.]+Z\] ?")
_START = re.compile(
    r"##\[group\](Run .+)|(Post job cleanup)\.|##\[section\]Starting: (.+)"
    r"|section_start:\d+:[^\r]*\r(.+)|\[Pipeline\] \{ \((.+)\)$"
)
_EXIT = re.compile(r"##\[error\](.+)|ERROR: (Job failed.*|script returned exit code.*)")
_JENKINS_VERDICTS = ("Finished: FAILURE", "Finished: ABORTED", "Finished: UNSTABLE")
_WINDING_UP = re.compile(
    r"(?i)^post |upload|artifact|publish|report|summary|clean|tear ?down|finali[sz]e"
    r"|codecov|coverall|notify|slack|after_script|\blogs\b|\bdown\b"
)
"""What a job still does once it has failed."""


def without_prefixes(text: str) -> str:
    """Only where nearly every line has one, as a program's own log has its times too. Jenkins stamps only some."""
    if "[Pipeline] " in text:
        return _JENKINS_PREFIX.sub("", text)
    start = text[:20_000]
    return _PREFIX.sub("", text) if len(_PREFIX.findall(start)) > 0.8 * start.count("\n") else text


def steps_in(lines: Sequence[str]) -> list[Step]:
    """Their lines count from one."""
    starts = [
        (at, found[found.lastindex or 0]) for at, line in enumerate(lines) if (found := _START.search(line, 0, 400))
    ]
    verdict = next((line for line in reversed(lines[-5:]) if line.startswith(_JENKINS_VERDICTS)), "")
    starts = starts or ([(0, "(the whole job)")] if verdict else [])
    steps = []
    for (first, title), end in zip(starts, [*(at for at, _ in starts[1:]), len(lines)], strict=False):
        exits = [found[1] or found[2] for line in lines[first:end] if (found := _EXIT.match(line))]
        steps.append(Step(title.strip(), first + 1, end, exits[-1] if exits else ""))
    if verdict and not any(step.exit for step in steps):
        steps[-1] = steps[-1]._replace(exit=verdict)
    failed = [at for at, step in enumerate(steps) if step.exit]
    # GitLab and Jenkins give the verdict at the end of the job, after the steps that wind it up.
    if failed and steps[failed[-1]].exit.startswith(("Job failed", "script returned", *_JENKINS_VERDICTS)):
        working = [
            at for at, step in enumerate(steps) if not _WINDING_UP.search(step.title) and not _was_skipped(lines, step)
        ]
        verdict, steps[failed[-1]] = steps[failed[-1]].exit, steps[failed[-1]]._replace(exit="")
        own = (working or failed)[-1]
        steps[own] = steps[own]._replace(exit=verdict)
    # A log doesn't say which steps may fail. But work that ran after a failure shows that the job went on.
    last_fault = max(
        (at for at, step in enumerate(steps) if step.exit and not _WINDING_UP.search(step.title)), default=0
    )
    return [step._replace(was_allowed=bool(step.exit) and at < last_fault) for at, step in enumerate(steps)]


def _was_skipped(lines: Sequence[str], step: Step) -> bool:
    return any("skipped due to" in line for line in lines[step.first : step.first + 2])
