"""What the checks of one file found, with repeats grouped."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.notes import Note
from tiny_context.model.values import Position, Problem, Severity

_LISTED_SINGLY = 4
"""A few of a kind are each worth their own message."""
_PLACES_KEPT = 50


class Finding(NamedTuple):
    problem: Problem
    times: int = 1
    others: tuple[Problem, ...] = ()
    """The next few of its repeats, and the last."""


@dataclass
class _Group:
    problems: list[Problem] = field(default_factory=list)
    times: int = 0
    last: Callable[[], Problem] | None = None


class Findings:
    def __init__(self) -> None:
        self.checked: list[str] = []
        """Each check that ran, in a few words."""
        self.notes: list[Note] = []
        self.is_unparsed = False
        """Whether the file may have a syntax that was not checked."""
        self.counts: dict[Severity, int] = {"error": 0, "warning": 0}
        self.unlisted = 0
        """Problems that were only counted, once there were too many kinds."""
        self._groups: dict[Hashable, _Group] = {}

    def add(self, problem: Problem) -> None:
        self.add_lazily(problem.group or problem.message, problem.severity, lambda: problem)

    def add_lazily(self, key: Hashable, severity: Severity, describe: Callable[[], Problem], times: int = 1) -> None:
        """Count a problem. It is described, which may mean finding its position, only if it will be shown."""
        self.counts[severity] += times
        if (group := self._groups.get((key, severity))) is None:
            if len(self._groups) >= MAX_DATA_ENTRIES * (2 if severity == "error" else 1):
                self.unlisted += times
                return
            group = self._groups[key, severity] = _Group()
        group.times += times
        if len(group.problems) < _PLACES_KEPT:
            group.problems.append(describe())
        else:
            group.last = describe

    def listed(self) -> list[Finding]:
        """Errors, then warnings, each in the order of the file."""
        findings = []
        for group in self._groups.values():
            problems = sorted([*group.problems, *([group.last()] if group.last else [])], key=_place)
            if group.times == len(problems) <= _LISTED_SINGLY:
                findings += [Finding(problem) for problem in problems]
            else:
                findings.append(Finding(problems[0], group.times, tuple(problems[1:])))
        return sorted(findings, key=lambda finding: (finding.problem.severity, _place(finding.problem)))


def _place(problem: Problem) -> Position:
    return problem.position or Position(0, 0)
