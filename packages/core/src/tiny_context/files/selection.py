"""The files that some paths, folders and globs name, and an account of those left out."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from tiny_context.files import paths
from tiny_context.files.source import Source
from tiny_context.model.context import hint, report_progress
from tiny_context.model.errors import Skipped as Skipped
from tiny_context.model.errors import ToolError, UnreadableFile, UnsupportedFile
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.notes import Code, Note
from tiny_context.model.path_list import PathList
from tiny_context.reply.page import Page
from tiny_context.reply.phrases import count, listing, one_line

if TYPE_CHECKING:
    from tiny_context.files.walking import Walk

T = TypeVar("T")

_SKIPPED_SHOWN = 8


@dataclass
class Selection:
    sources: list[Source] = field(default_factory=list)
    is_batch: bool = True
    """False when the user named exactly one file, whose fault then fails the call."""
    left_out: Counter[str] = field(default_factory=Counter)
    folders: list[str] = field(default_factory=list)
    _unreadable: list[Skipped] = field(default_factory=list)
    _unsupported: list[Skipped] = field(default_factory=list)

    def each(self, read: Callable[[Source], T], doing: str = "Reading") -> Iterator[tuple[Source, T]]:
        """Read every file, with progress. In a batch, one that can't be read is skipped."""
        for done, source in enumerate(self.sources):
            if self.is_batch:
                report_progress(done, len(self.sources), f"{doing} {source.name}")
            try:
                result = read(source)
            except UnreadableFile as error:
                self.skip(source.name, error)
            else:
                yield source, result

    def skip(self, name: str, error: UnreadableFile) -> None:
        if not self.is_batch:
            raise error
        among = self._unsupported if isinstance(error, UnsupportedFile) else self._unreadable
        among.append({"path": name, "reason": error.reason})

    @property
    def skipped(self) -> list[Skipped]:
        """For `data`. Documents that failed come before files that never had text."""
        return (self._unreadable + self._unsupported)[:MAX_DATA_ENTRIES]

    def report(self, page: Page) -> None:
        """Say what was skipped. Call it after reading, and before adding the payload."""
        if skipped := self._unreadable + self._unsupported:
            lines = [f"{one_line(each['path'], 120)}: {one_line(each['reason'], 140)}" for each in self._unreadable]
            # Files that never had text, such as a folder's images, take a line for each sort.
            sorts: dict[str, list[str]] = {}
            for each in self._unsupported:
                sorts.setdefault(re.split(r"[.;] ", each["reason"])[0], []).append(one_line(each["path"], 60))
            lines += [f"{listing(paths, 2)}: {one_line(reason, 80)}" for reason, paths in sorts.items()]
            shown = lines[:_SKIPPED_SHOWN]
            while len(shown) > 1 and sum(map(len, shown)) > 1_000:
                shown.pop()
            shown += [f"and {len(lines) - len(shown):,} more"] if len(lines) > len(shown) else []
            page.note(Note(Code.SKIPPED, "\n  ".join([count(len(skipped), "file"), *shown])))
        if self.left_out:
            page.note(Note(Code.NOT_WALKED, f"Not walked: {self.left_out_summary}. Name one by its path to read it."))

    @property
    def left_out_summary(self) -> str:
        return listing([f"{number:,} {reason}" for reason, number in sorted(self.left_out.items())], 20)


def select(given: Sequence[str], *, allow_empty: bool = False) -> Selection:
    """Each file once, in the order given and then by name."""
    selection = Selection()
    given = [path for each in given for path in (each.paths if isinstance(each, PathList) else [each])]
    if len(given) == 1 and not paths.is_glob(given[0]) and not paths.is_folder(given[0]):
        return Selection([paths.open_source(given[0])], is_batch=False)
    from tiny_context.files.walking import Walk

    for path in given:
        try:
            if paths.is_glob(path):
                _add_glob(selection, path)
            elif paths.is_folder(path):
                _add_walk(selection, folder_prefix(path), Walk(paths.confined(path)))
            elif len(selection._unreadable) >= _SKIPPED_SHOWN and not paths.exists(path):
                # Looking for similar names is slow, and the reply has no room for more of them.
                raise UnreadableFile(path, "no such file.")
            else:
                selection.sources.append(paths.open_source(path))
        except UnreadableFile as error:
            if len(given) == 1:
                raise
            selection.skip(path, error)
    by_path: dict[str, Source] = {}
    for source in selection.sources:
        by_path.setdefault(source.path, source)
    selection.sources = list(by_path.values())
    if not selection.sources and not allow_empty:
        reasons = "".join(f"\n{each['path']}: {each['reason']}" for each in selection.skipped[:_SKIPPED_SHOWN])
        left_out = f" Not walked: {selection.left_out_summary}." if selection.left_out else ""
        raise ToolError(f"No files to read in {listing(given)}.{left_out} Name a file or another folder.{reasons}")
    return selection


def folder_prefix(folder: str) -> str:
    """What the names of a folder's files start with."""
    return "" if os.path.normpath(folder) == "." else folder.rstrip("/" + os.sep) + "/"


def select_one(given: str) -> Source:
    """For a tool that takes one file. A glob will do if it matches just one."""
    if not paths.is_glob(given):
        return paths.open_source(given)
    sources = select([given]).sources
    if len(sources) > 1:
        names = listing([source.name for source in sources])
        raise ToolError(f"{given} matches {count(len(sources), 'file')}, and one is needed here. Choose from: {names}")
    return sources[0]


def paths_argument(path: str | None, several: Sequence[str] | None) -> list[str]:
    """For the tools that take `path` or `paths`."""
    if given := [*([] if path is None else [path]), *(several or [])]:
        return given
    raise ToolError("Give `path` (a file, folder or glob) or `paths` (several of them).")


def _add_glob(selection: Selection, pattern: str) -> None:
    from tiny_context.files.globs import Glob
    from tiny_context.files.walking import IGNORED, Walk

    glob = Glob(pattern)
    folder = glob.folder or "."
    if not paths.is_folder(folder):
        raise paths.missing(folder)
    # As in a shell, `logs/*.log` means those files even if git ignores them. `**` is a walk, so it honours
    # .gitignore, unless that would leave nothing.
    for honour_gitignore in (True, False) if glob.is_recursive else (False,):
        walk = Walk(paths.confined(folder), glob.matches, glob.may_match_below, honour_gitignore)
        before = len(selection.sources), selection.left_out.copy()
        _add_walk(selection, glob.folder, walk, list_folders=False)
        if len(selection.sources) > before[0]:
            return
        selection.left_out = before[1]
        if not walk.left_out[IGNORED]:
            break
    left_out = f" Not walked: {Selection(left_out=walk.left_out).left_out_summary}." if +walk.left_out else ""
    raise UnreadableFile(pattern, f"no file matches.{left_out} To see what is there: {hint('file_map', path=folder)}")


def _add_walk(selection: Selection, prefix: str, walk: "Walk", *, list_folders: bool = True) -> None:
    buffers = paths.unsaved_buffers()
    for relative, real_path, stamp in walk.files():
        if real_path in buffers:
            selection.sources.append(paths.buffer_source(prefix + relative, real_path, buffers[real_path]))
        else:
            selection.sources.append(Source(prefix + relative, real_path, stamp))
        selection.sources[-1].is_named = False
    selection.left_out.update(walk.left_out)
    if list_folders:
        selection.folders += [prefix + folder for folder in walk.folders]
    for relative, reason in walk.unreadable:
        selection.skip(prefix + relative, UnreadableFile(prefix + relative, reason))
