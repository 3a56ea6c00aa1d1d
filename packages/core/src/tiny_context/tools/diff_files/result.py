"""What diff_files is asked, and what its engine finds."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from tiny_context.engines.diff.changes import Change, Comparison
from tiny_context.engines.diff.choice import compare
from tiny_context.engines.diff.files.trees import Tree, is_tree, open_tree
from tiny_context.engines.diff.scope import Scope
from tiny_context.engines.diff.text.unified import UnifiedDiff
from tiny_context.engines.diff.unshown import have_same_bytes
from tiny_context.inputs.selection import select_one
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError
from tiny_context.sources.source import Source
from tiny_context.sources.writing import Output, safe_output
from tiny_context.tools.diff_files.data import USUAL_CHANGES
from tiny_context.tools.reports import format_of, write_report
from tiny_context.views.documents import require_whole


@dataclass(frozen=True)
class Request:
    old: Source | Tree
    new: Source | Tree
    mode: str
    scope: Scope
    max_hunks: int
    offset: int
    out: str | None

    @property
    def files(self) -> tuple[Source, Source]:
        assert isinstance(self.old, Source)
        assert isinstance(self.new, Source)
        return self.old, self.new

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


def sides(a: str, b: str, mode: str, scope: Scope) -> tuple[Source, Source] | tuple[Tree, Tree]:
    """Where one file is needed, an archive that holds just one stands for it."""
    if not (is_tree(a) and is_tree(b)):
        return select_one(a), select_one(b)
    old, new = open_tree(a), open_tree(b)
    if not (given := [*(["mode"] if mode != "summary" else []), *scope.given]):
        return old, new
    if all(each.archive and len(each.files) == 1 for each in (old, new)):
        return select_one(a), select_one(b)
    names = " and ".join(given)
    raise ToolError(
        f"Folders and archives are compared by file, so {names} can't apply. Name a file in each, "
        f"or see which differ: {hint('diff_files', a=a, b=b)}"
    )


def _comparing(request: Request) -> AbstractContextManager[Comparison]:
    if isinstance(request.old, Tree) and isinstance(request.new, Tree):
        from tiny_context.engines.diff.files.comparison import compare_trees

        return nullcontext(
            compare_trees(request.old, request.new, slice(request.offset, request.offset + request.max_hunks))
        )
    return compare(*request.files, request.scope, as_records=request.mode == "records")


@contextmanager
def compared(request: Request) -> Iterator[Compared]:
    """The changes can be previewed until the block ends."""
    with _comparing(request) as comparison:
        output = None
        if request.out is not None:
            files = {"mode": comparison.mode, "a": request.old.name, "b": request.new.name}
            summary = {**files, "identical": comparison.identical, "counts": comparison.counts, **comparison.details}
            output = write_report(request.out, summary, (change.to_data() for change in comparison.changes(0)))
        most = (request.max_hunks == USUAL_CHANGES and comparison.usual_most) or request.max_hunks
        changes = list(islice(comparison.changes(request.offset), most))
        is_same = comparison.identical and comparison.mode == "document" and have_same_bytes(*request.files)
        yield Compared(request, comparison, changes, is_same, output)


def unified(request: Request) -> Unified:
    request.scope.refuse("A unified diff compares whole lines", "mode")
    diff = UnifiedDiff(*request.files)
    require_whole(*request.files)
    output = None
    if request.out is not None and format_of(request.out, may_be_patch=True) != "patch":
        summary = {"mode": "unified", "a": request.old.name, "b": request.new.name, "total": len(diff.hunks)}
        output = write_report(request.out, summary, ({"hunk": "".join(diff.hunk_lines(each))} for each in diff.hunks))
    elif request.out is not None:
        with safe_output(request.out) as output, output.temporary.open("w", -1, diff.codec, "replace", "") as file:
            file.writelines(diff.lines(diff.hunks))
    return Unified(request, diff, not diff.hunks and have_same_bytes(*request.files), output)
