"""The files that were changed, renamed, added and removed, each changed one with its main changes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from tiny_context.engines.diff.changes import Clipper, Comparison, tally
from tiny_context.engines.diff.files.contents import Contents, compare_contents
from tiny_context.engines.diff.files.matching import KINDS, Matching, Pair, match_files
from tiny_context.engines.diff.files.trees import Tree
from tiny_context.engines.outline.folders import rough_tokens
from tiny_context.inputs.selection import Selection
from tiny_context.model.context import hint
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import byte_size, count, listing, one_line

_NAMES_CHARACTERS = 600
_REASONS_SHOWN = 3
_LEAST_SHOWN = 3
"""Of a file's changes, so many share its room, so that a long one doesn't hide the others."""


@dataclass
class FileChange:
    pair: Pair
    heading = ""

    @cached_property
    def contents(self) -> Contents:
        old, new = self.pair.old, self.pair.new
        if old and new:
            return compare_contents(old, new) if self.pair.is_edited else Contents("")
        return Contents(byte_size(sum(each.size for each in (old, new) if each)))

    def preview(self, clipper: Clipper) -> str:
        summary, remarks, changes = self.contents
        head = f"{self.pair.kind} {_name(self.pair)}" + (f" · {summary}" if summary else "")
        room = clipper.characters * 3 // 4
        lines = clipper.lines(remarks, len(remarks), "line", room // 2)
        lines += clipper.lines(self._previews(clipper, room), len(changes), "change", room)
        return "\n".join([head, *lines]).replace("\n", "\n  ")

    def _previews(self, clipper: Clipper, room: int) -> Iterator[str]:
        changes, heading = self.contents.changes, ""
        for change in changes:
            own = Clipper(max(room // min(len(changes), _LEAST_SHOWN), 200))
            text = change.preview(own)
            clipper.clipped |= own.clipped
            if change.heading != heading:
                heading = change.heading
                text = f"## {one_line(' > '.join(heading.split(' > ')[-2:]), 100) or '(under no heading)'}\n{text}"
            yield text

    def to_data(self) -> dict[str, Any]:
        pair, (summary, remarks, changes) = self.pair, self.contents
        files = {"a": pair.old.name if pair.old else None, "b": pair.new.name if pair.new else None}
        inside = {"remarks": list(remarks), "changes": [each.to_data() for each in changes]} if pair.is_edited else {}
        return {"type": pair.kind, "path": pair.path, **files, "summary": summary, **inside}


def _name(pair: Pair) -> str:
    return " → ".join(one_line(path, 300) for path in dict.fromkeys([pair.old_path, pair.new_path]) if path)


def compare_trees(old: Tree, new: Tree, shown: slice) -> Comparison:
    """The files after those that will be `shown` are named above them. Contents are compared only when asked for."""
    matching = match_files(old, new)
    pairs = matching.pairs
    counts: dict[str, int] = {kind: sum(pair.kind == kind for pair in pairs) for kind in KINDS}
    counts["unchanged"] = matching.unchanged
    described = {pair: FileChange(pair) for pair in pairs[shown]}
    old, new = matching.trees[0]
    is_inside = any(tree.prefix.rstrip("/") not in (tree.name.rstrip("/"), "") for tree in (old, new))
    return Comparison(
        mode="files",
        summary=f"files: {tally(counts)}" if pairs else f"identical: {count(matching.unchanged, 'file')} unchanged",
        counts=counts,
        total=len(pairs),
        changes=lambda skip: (described.get(pair) or FileChange(pair) for pair in pairs[skip:]),
        identical=not pairs,
        raw_tokens=sum(rough_tokens(source) for tree in (old, new) for source in tree.selection.sources),
        preface=[
            *([f"Paths start at {old.prefix or './'} and {new.prefix or './'}"] if is_inside else []),
            *_further(pairs[shown.stop :]),
        ],
        details={"files_not_compared": dict(list(matching.not_compared.items())[:MAX_DATA_ENTRIES])},
        notes=_how_to_see_one(described.values()),
        not_compared=[] if _are_copies(old, new) else _not_compared(matching),
    ).settle()


def _further(pairs: list[Pair]) -> Iterator[str]:
    for kind in KINDS:
        if names := [_name(pair) for pair in pairs if pair.kind == kind]:
            lengths = accumulate(len(name) + 2 for name in names)
            yield f"Further files {kind}: {listing(names, max(sum(each < _NAMES_CHARACTERS for each in lengths), 1))}"


def _how_to_see_one(files: Iterable[FileChange]) -> list[Note]:
    most = max(files, key=lambda each: len(each.contents.changes), default=None)
    if not (most and len(most.contents.changes) > _LEAST_SHOWN and most.pair.old and most.pair.new):
        return []
    call = hint("diff_files", a=most.pair.old.name, b=most.pair.new.name)
    return [Note(Code.METHOD, f"For all of a file's changes, compare it alone, as in {call}")]


def _are_copies(old: Tree, new: Tree) -> bool:
    """Two archives with the same bytes are the same in whatever was left out, too."""
    with suppress(UnreadableFile):
        if old.archive and new.archive and old.archive.size == new.archive.size:
            starts = {tree.prefix.removeprefix(tree.archive.name) for tree in (old, new) if tree.archive}
            return len(starts) == 1 and old.archive.digest == new.archive.digest
    return False


def _not_compared(matching: Matching) -> list[str]:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for path, reason in matching.not_compared.items():
        by_reason[reason].append(path)
    parts = []
    for side, trees in zip("ab", zip(*matching.trees, strict=True), strict=True):
        if left_out := sum((tree.selection.left_out for tree in trees), Counter[str]()):
            parts.append(f"not walked in {side}: {Selection(left_out=left_out).left_out_summary}")
        for each in (each for tree in trees for each in tree.selection.skipped):
            by_reason[each["reason"]].append(each["path"])
    groups = list(by_reason.items())
    for reason, paths in groups[:_REASONS_SHOWN]:
        parts.append(f"{listing(paths, 3)} ({one_line(reason.partition('. ')[0].rstrip('.'), 80)})")
    if others := sum(len(paths) for _, paths in groups[_REASONS_SHOWN:]):
        parts.append(count(others, "more file"))
    return parts
