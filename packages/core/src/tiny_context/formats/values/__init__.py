"""JSON, JSONL, YAML and TOML as Values. XML, whose text and attributes fit no such values, is scanned in `xml`."""

from collections.abc import Iterator

from tiny_context.files.source import Source
from tiny_context.model.context import hint
from tiny_context.model.kinds import Kind
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import Problem, Report, Values

DATA_KINDS = frozenset({Kind.JSON, Kind.JSONL, Kind.YAML, Kind.TOML})

_NOTED_PROBLEMS = 3


def load_values(source: Source, kind: Kind | None = None) -> Iterator[Values]:
    """Each document or record in turn. Raises, with the position, at the first fault that leaves the meaning in doubt.

    Lesser faults, such as a duplicate key (the last one stands) or a NaN, go into `source.notes`.
    """
    kind = kind or source.kind
    if kind not in DATA_KINDS:
        raise source.error(f"this is {kind}. Give a JSON, JSONL, YAML or TOML file.")
    return read_values(source, kind, refusing(source, kind))


def read_values(source: Source, kind: Kind, report: Report) -> Iterator[Values]:
    """Report every fault, and yield the documents or records that can be read in spite of them. Limits still raise."""
    if kind is Kind.YAML:
        from tiny_context.formats.values.yaml import read_yaml

        return read_yaml(source, report)
    if kind is Kind.TOML:
        from tiny_context.formats.values.toml import read_toml

        return read_toml(source, report)
    from tiny_context.formats.values.json import read_json, read_json_lines

    return (read_json_lines if kind is Kind.JSONL else read_json)(source, report)


def refusing(source: Source, kind: Kind) -> Report:
    """A Report for readers that need a sound file."""
    noted: set[object] = set()

    def report(problem: Problem) -> None:
        if problem.severity == "error" and not problem.harmless:
            raise source.error(
                f"not valid {kind} at {problem.position}: {problem.message}. "
                f"For every problem: {hint('validate_file', path=source.name)}"
            )
        group = problem.group or problem.message
        if group not in noted and len(noted) < _NOTED_PROBLEMS:
            noted.add(group)
            source.note(
                Note(
                    Code.MALFORMED,
                    f"Not strict {kind} at {problem.position}: {problem.message}.",
                    str(problem.position),
                )
            )

    return report
