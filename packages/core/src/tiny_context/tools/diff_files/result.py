"""What diff_files is asked, and what its engine finds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from tiny_context.engines.diff.changes import Change, Comparison
from tiny_context.engines.diff.choice import compare
from tiny_context.engines.diff.scope import Scope
from tiny_context.engines.diff.text.unified import UnifiedDiff
from tiny_context.engines.diff.unshown import have_same_bytes
from tiny_context.model.context import hint
from tiny_context.sources.source import Source
from tiny_context.sources.writing import Output, safe_output
from tiny_context.tools.reports import format_of, write_report


@dataclass(frozen=True)
class Request:
    old: Source
    new: Source
    mode: str
    scope: Scope
    max_hunks: int
    offset: int
    out: str | None

    def again(self, **changed: object) -> str:
        mode = None if self.mode == "summary" else self.mode
        arguments = {"a": self.old.name, "b": self.new.name, "mode": mode, **self.scope.given}
        return hint("diff_files", **arguments | changed)


class Compared(NamedTuple):
    request: Request
    comparison: Comparison
    changes: list[Change]
    """Those that were asked for."""
    have_same_bytes: bool
    output: Output | None


class Unified(NamedTuple):
    request: Request
    diff: UnifiedDiff
    have_same_bytes: bool
    output: Output | None


@contextmanager
def compared(request: Request) -> Iterator[Compared]:
    """The changes can be previewed until the block ends."""
    with compare(request.old, request.new, request.scope, as_records=request.mode == "records") as comparison:
        output = None
        if request.out is not None:
            files = {"mode": comparison.mode, "a": request.old.name, "b": request.new.name}
            summary = {**files, "identical": comparison.identical, "counts": comparison.counts, **comparison.details}
            output = write_report(request.out, summary, (change.to_data() for change in comparison.changes(0)))
        changes = list(islice(comparison.changes(request.offset), request.max_hunks))
        is_same = comparison.identical and comparison.mode == "document" and have_same_bytes(request.old, request.new)
        yield Compared(request, comparison, changes, is_same, output)


def unified(request: Request) -> Unified:
    request.scope.refuse("A unified diff compares whole lines", "mode")
    diff = UnifiedDiff(request.old, request.new)
    output = None
    if request.out is not None and format_of(request.out, may_be_patch=True) != "patch":
        summary = {"mode": "unified", "a": request.old.name, "b": request.new.name, "total": len(diff.hunks)}
        output = write_report(request.out, summary, ({"hunk": "".join(diff.hunk_lines(each))} for each in diff.hunks))
    elif request.out is not None:
        with safe_output(request.out) as output, output.temporary.open("w", -1, diff.codec, "replace", "") as file:
            file.writelines(diff.lines(diff.hunks))
    return Unified(request, diff, not diff.hunks and have_same_bytes(request.old, request.new), output)
