"""Pairing the files of two trees: by path, and then by content for those that were renamed."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal, NamedTuple, get_args

from tiny_context.engines.diff.files.trees import Tree, open_tree
from tiny_context.model.context import report_progress
from tiny_context.model.errors import UnreadableFile
from tiny_context.sources.members import MemberSource, is_archive, members_of
from tiny_context.sources.names import extension_of
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text
from tiny_context.views.documents import first_part, is_streamed

FileKind = Literal["changed", "added", "removed", "renamed"]
KINDS: tuple[FileKind, ...] = get_args(FileKind)
Files = dict[str, Source]

_LEAST_SHARED = 0.6
"""Of the longer file's text, in whole lines, for an edited file to count as renamed."""
_MOST_TO_TRY = 200
_LARGEST_TO_TRY_BYTES = 8 << 20


class Pair(NamedTuple):
    kind: FileKind
    old_path: str
    new_path: str
    old: Source | None
    new: Source | None
    is_edited: bool = False

    @property
    def path(self) -> str:
        return self.new_path or self.old_path


@dataclass
class Matching:
    pairs: list[Pair] = field(default_factory=list)
    unchanged: int = 0
    not_compared: dict[str, str] = field(default_factory=dict)
    """The reason, by path."""
    trees: list[tuple[Tree, Tree]] = field(default_factory=list)
    """The two sides, and then the archives in them that differ."""
    _removed: Files = field(default_factory=dict)
    _added: Files = field(default_factory=dict)

    def add_trees(self, old: Tree, new: Tree, within: str = "") -> None:
        self.trees.append((old, new))
        before, after = old.files, new.files
        for done, path in enumerate(shared := sorted(before.keys() & after.keys())):
            report_progress(done, len(shared), f"Comparing {path}")
            try:
                self._add_both(within + path, before[path], after[path], may_enter=not within)
            except UnreadableFile as error:
                self.not_compared[within + path] = error.reason
        for own, others, other, side, lone in (
            (before, after, new, "b", self._removed),
            (after, before, old, "a", self._added),
        ):
            # Where the file system ignores case, a path seems to exist that is really spelt otherwise.
            spellings = {path.casefold() for path in others}
            for path in sorted(own.keys() - others.keys()):
                if path.casefold() not in spellings and other.may_hold(path):
                    self.not_compared[within + path] = f"it is not walked in {side}."
                else:
                    lone[within + path] = own[path]

    def _add_both(self, path: str, old: Source, new: Source, *, may_enter: bool) -> None:
        if _are_same(old, new):
            self.unchanged += 1
            return
        if may_enter and is_archive(old) and is_archive(new):
            # One that can't be listed is still known to have changed.
            with suppress(UnreadableFile):
                before, after = (open_tree(each.name, enter_archives=True) for each in (old, new))
                self.add_trees(before, after, f"{path}/")
                return
        self.pairs.append(Pair("changed", path, path, old, new, is_edited=True))

    def finish(self) -> None:
        """Find the renamed among the files that only one side has."""
        self._match_copies()
        if len(self._removed) == len(self._added) == 1 and all(_is_one_packed_file(each) for each in self.trees[0]):
            self._rename(*self._removed, *self._added, is_edited=True)
        for alike in (posixpath.basename, extension_of):
            self._match_edited(alike)
        self.pairs += [Pair("added", "", path, None, source) for path, source in self._added.items()]
        self.pairs += [Pair("removed", path, "", source, None) for path, source in self._removed.items()]
        self.pairs.sort(key=lambda pair: (not pair.is_edited, KINDS.index(pair.kind), pair.path))

    def _rename(self, old_path: str, new_path: str, *, is_edited: bool) -> None:
        old, new = self._removed.pop(old_path), self._added.pop(new_path)
        self.pairs.append(Pair("renamed", old_path, new_path, old, new, is_edited))

    def _groups(self, key: Callable[[str, Source], Hashable]) -> Iterator[tuple[list[str], list[str]]]:
        """The removed and the added paths that share a key."""
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, files in enumerate((self._removed, self._added)):
            for path, source in files.items():
                with suppress(UnreadableFile):
                    if found := key(path, source):
                        groups[found][side].append(path)
        return (group for group in groups.values() if all(group))

    def _match_copies(self) -> None:
        """Empty files are all alike, so they match nothing. Among several copies, those with one name go together."""
        sizes = {each.size for each in self._removed.values()} & {each.size for each in self._added.values()} - {0}
        for key in (
            lambda path, source: source.size in sizes and (source.digest, posixpath.basename(path)),
            lambda path, source: source.size in sizes and source.digest,
        ):
            for removed, added in self._groups(key):
                for old_path, new_path in zip(removed, added, strict=False):
                    self._rename(old_path, new_path, is_edited=False)

    def _match_edited(self, alike: Callable[[str], str]) -> None:
        for removed, added in self._groups(lambda path, _: f"/{alike(path)}"):
            if len(removed) + len(added) > _MOST_TO_TRY:
                continue
            old = {path: _lines(self._removed[path]) for path in removed}
            new = {path: _lines(self._added[path]) for path in added}
            shares = [(-_shared(old[before], new[after]), before, after) for before, after in product(removed, added)]
            for share, before, after in sorted(shares):
                if -share >= _LEAST_SHARED and before in self._removed and after in self._added:
                    self._rename(before, after, is_edited=True)


def _is_one_packed_file(tree: Tree) -> bool:
    return tree.archive is not None and len(tree.selection.sources) == 1


def link_of(source: Source) -> str:
    """Where a link in an archive points. Empty for any other file."""
    return members_of(source.parent)[source.inner_path].link if isinstance(source, MemberSource) else ""


def _are_same(old: Source, new: Source) -> bool:
    if all(links := [link_of(old), link_of(new)]):
        return links[0] == links[1]
    # Reading a link raises. Its size proves nothing, since a link in a folder is followed.
    return (any(links) or old.size == new.size) and old.digest == new.digest


class _Lines(NamedTuple):
    lengths: dict[int, int]
    """The characters that each distinct line takes up, by its hash."""
    total: int


def _lines(source: Source) -> _Lines:
    lengths: Counter[int] = Counter()
    report_progress(0, None, f"Reading {source.name}")
    with suppress(UnreadableFile):
        if source.size <= _LARGEST_TO_TRY_BYTES and not is_streamed(source):
            text = first_part(source).text if source.format.is_extracted else read_text(source)
            for line in map(str.strip, text.split("\n")):
                lengths[hash(line)] += len(line)
    return _Lines(lengths, lengths.total())


def _shared(old: _Lines, new: _Lines) -> float:
    longer = max(old.total, new.total, 1)
    if min(old.total, new.total) < _LEAST_SHARED * longer:
        return 0
    return sum(min(old.lengths[key], new.lengths[key]) for key in old.lengths.keys() & new.lengths.keys()) / longer


def aligned(old: Tree, new: Tree) -> tuple[Tree, Tree]:
    """An archive often keeps everything in one folder, such as `pkg-1.2/`. Start there if more paths then match."""

    def starts(tree: Tree) -> list[Tree]:
        tops = {"".join(path.partition("/")[:2]) for path in tree.files}
        is_wrapped = tree.is_whole_archive and len(tops) == 1 and min(tops).endswith("/")
        return [tree, replace(tree, prefix=tree.prefix + min(tops))] if is_wrapped else [tree]

    choices = list(product(starts(old), starts(new)))
    return max(choices, key=lambda pair: len(pair[0].files.keys() & pair[1].files.keys()))


def match_files(old: Tree, new: Tree) -> Matching:
    matching = Matching()
    matching.add_trees(*aligned(old, new))
    matching.finish()
    return matching
