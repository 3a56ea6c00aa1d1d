"""A Failure, and a Build that has some."""

from typing import Any, NamedTuple


class Raised(NamedTuple):
    message: str
    place: str = ""
    """`file:line`, in the project's own code where the trace has any."""
    detail: tuple[str, ...] = ()
    """What was expected and what was found, or a compiler's remark."""


class Failure(NamedTuple):
    name: str
    """The test's. Empty for a compiler's error."""
    line: int
    """In the log."""
    chain: tuple[Raised, ...]
    """The error, and then what caused it."""


class Step(NamedTuple):
    title: str
    first: int
    last: int
    exit: str = ""
    """What the runner said, if the step failed."""
    was_allowed: bool = False
    """The job went on as if it had passed."""


class Build(NamedTuple):
    failures: list[Failure]
    totals: list[tuple[int, str]]
    """The programs' own summaries, each with its line."""
    steps: list[Step]

    @classmethod
    def from_data(cls, data: list[Any]) -> "Build":
        failures = [
            Failure(name, line, tuple(Raised(message, place, tuple(detail)) for message, place, detail in chain))
            for name, line, chain in data[0]
        ]
        return cls(failures, [(line, text) for line, text in data[1]], [Step(*each) for each in data[2]])
