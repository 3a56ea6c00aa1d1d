"""The values in a file, for callers that need it to be sound."""

from collections.abc import Iterator

from tiny_context.formats import Format, names_of
from tiny_context.model.context import hint
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import Problem, Report, Values
from tiny_context.sources.source import Source

_NOTED_PROBLEMS = 3


def refusing(source: Source, read_as: Format) -> Report:
    """A Report for readers that need a sound file."""
    noted: set[object] = set()

    def report(problem: Problem) -> None:
        if problem.severity == "error" and not problem.harmless:
            raise source.error(
                f"not valid {read_as} at {problem.position}: {problem.message}. "
                f"For every problem: {hint('validate_file', path=source.name)}"
            )
        group = problem.group or problem.message
        if group not in noted and len(noted) < _NOTED_PROBLEMS:
            noted.add(group)
            source.note(
                Note(
                    Code.MALFORMED,
                    f"Not strict {read_as} at {problem.position}: {problem.message}.",
                    str(problem.position),
                )
            )

    return report


def load_values(source: Source, read_as: Format | None = None) -> Iterator[Values]:
    """Each document or record in turn. Raises, with the position, at the first fault that leaves the meaning in doubt.

    Lesser faults, such as a duplicate key (the last one stands) or a NaN, go into `source.notes`.
    """
    read_as = read_as or source.format
    return read_values(source, read_as, refusing(source, read_as))


def read_values(source: Source, read_as: Format, report: Report) -> Iterator[Values]:
    """Report every fault, and yield the documents or records that can be read in spite of them. Limits still raise."""
    if read_as.values is None:
        raise source.error(f"this is {read_as}. Give a {names_of(lambda each: each.values)} file.")
    return read_as.values(source, report)
