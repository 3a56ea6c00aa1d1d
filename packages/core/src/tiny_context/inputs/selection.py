"""The files that some paths, folders and globs name, and an account of those left out."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from tiny_context.formats import REGISTRY
from tiny_context.inputs import paths
from tiny_context.model.context import hint, report_progress
from tiny_context.model.errors import PastLimit, ToolError, UnreadableFile, UnsupportedFile
from tiny_context.model.errors import Skipped as Skipped
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.notes import Code, Note
from tiny_context.model.path_list import PathList
from tiny_context.reply.page import Page
from tiny_context.reply.phrases import count, listing, one_line
from tiny_context.sources.members import holds_members, is_archive, members_of
from tiny_context.sources.roots import confined
from tiny_context.sources.source import Source
from tiny_context.sources.systems import comparable, is_same_file

if TYPE_CHECKING:
    from tiny_context.inputs.globs import Glob
    from tiny_context.inputs.walking import Walk

T = TypeVar("T")

_SKIPPED_SHOWN = 8


@dataclass
class Selection:
    sources: list[Source] = field(default_factory=list)
    is_batch: bool = True
    """False when the user named exactly one file, whose fault then fails the call."""
    left_out: Counter[str] = field(default_factory=Counter)
    enters_archives: bool = False
    """Whether an archive that a walk meets stands for its members, as one that is named always does; and whether a
    message brings its attachments."""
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
    def unread(self) -> int:
        """How many files were skipped that might have been read."""
        return len(self._unreadable)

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
            page.note(self.left_out_note)

    @property
    def left_out_note(self) -> Note:
        return Note(Code.NOT_WALKED, f"Not walked: {self.left_out_summary}. Name one by its path to read it.")

    @property
    def left_out_summary(self) -> str:
        return listing([f"{number:,} {reason}" for reason, number in sorted(self.left_out.items())], 20)


def select(given: Sequence[str], *, allow_empty: bool = False, enter_archives: bool = False) -> Selection:
    """Each file once, in the order given and then by name.

    `enter_archives` is for searching. A tool that adds files up would count a folder's zipped backup a second time.
    """
    selection = Selection(enters_archives=enter_archives)
    given = [path for each in given for path in (each.paths if isinstance(each, PathList) else [each])]
    if len(given) == 1 and not paths.is_glob(given[0]) and not paths.is_folder(given[0]):
        _add_named(selection, given[0])
        is_whole = not selection.left_out and not selection.skipped
        if len(selection.sources) == 1 and selection.sources[0].is_named and is_whole:
            return Selection(selection.sources, is_batch=False)
        return _finished(selection, given, allow_empty=allow_empty)
    from tiny_context.inputs.walking import Walk

    for path in given:
        try:
            if paths.is_glob(path):
                _add_glob(selection, path)
            elif paths.is_folder(path):
                _add_walk(selection, folder_prefix(path), Walk(confined(path)))
            elif len(selection._unreadable) >= _SKIPPED_SHOWN and not paths.exists(path):
                # Looking for similar names is slow, and the reply has no room for more of them.
                raise UnreadableFile(path, "no such file.")
            else:
                _add_named(selection, path)
        except UnreadableFile as error:
            if len(given) == 1:
                raise
            selection.skip(path, error)
    return _finished(selection, given, allow_empty=allow_empty)


def _finished(selection: Selection, given: list[str], *, allow_empty: bool) -> Selection:
    by_path: dict[str, Source] = {}
    for source in selection.sources:
        by_path.setdefault(source.path, source)
    selection.sources = list(_once_each(by_path) if len(given) > 1 else by_path.values())
    if not selection.sources and not allow_empty:
        reasons = "".join(f"\n{each['path']}: {each['reason']}" for each in selection.skipped[:_SKIPPED_SHOWN])
        left_out = f" Not walked: {selection.left_out_summary}." if selection.left_out else ""
        raise ToolError(f"No files to read in {listing(given)}.{left_out} Name a file or another folder.{reasons}")
    return selection


def _once_each(by_path: dict[str, Source]) -> Iterator[Source]:
    """On macOS two real paths that differ in case or in how they spell accents may be one file."""
    first: dict[str, str] = {}
    for path, source in by_path.items():
        if (other := first.setdefault(comparable(path), path)) == path or not is_same_file(other, path):
            yield source


def unreached_note(names: Sequence[str], done: str) -> Note:
    """For the files that a call had no time to read."""
    left = f"{count(len(names), 'file')} not {done} yet, starting with {one_line(names[0], 120)}"
    return Note(Code.NOT_YET_READ, f"Time ran out, with {left}. Repeat the call to go on.")


def folder_prefix(folder: str) -> str:
    """What the names of a folder's files start with."""
    return "" if os.path.normpath(folder) == "." else folder.rstrip("/" + os.sep) + "/"


def select_one(given: str) -> Source:
    """For a tool that takes one file. A glob or an archive will do if it holds just one."""
    if not paths.is_glob(given) and not is_archive(source := paths.open_source(given)):
        return source
    sources = select([given]).sources
    if len(sources) > 1:
        names = listing([source.name for source in sources])
        raise ToolError(f"{given} matches {count(len(sources), 'file')}, and one is needed here. Choose from: {names}")
    return sources[0]


def names_archive(given: str) -> bool:
    claimed = REGISTRY.named(given)
    return claimed is not None and claimed.is_archive


def members_in(source: Source) -> Selection:
    """The files that one source holds, such as a message's attachments."""
    selection = Selection()
    _add_members(selection, source)
    return selection


def paths_argument(path: str | None, several: Sequence[str] | None) -> list[str]:
    """For the tools that take `path` or `paths`."""
    if given := [*([] if path is None else [path]), *(several or [])]:
        return given
    raise ToolError("Give `path` (a file, folder or glob) or `paths` (several of them).")


def _add_named(selection: Selection, path: str) -> None:
    """A file, an archive or a folder in one."""
    source, folder = paths.open_place(path)
    if folder or is_archive(source):
        _add_members(selection, source, folder)
    else:
        _add_file(selection, source, enter=selection.enters_archives and holds_members(source))


def _add_file(selection: Selection, source: Source, *, enter: bool) -> None:
    """A message is read even if its attachments together are past a limit."""
    if enter:
        # If the file itself is past one, that is its own fault.
        members_of(source)
    is_read_itself = not (enter and source.format.is_archive)
    if is_read_itself:
        selection.sources.append(source)
    if enter:
        try:
            _add_members(selection, source)
        except PastLimit as error:
            selection.skip(f"{source.name}/*" if is_read_itself else source.name, error)


def _add_members(selection: Selection, archive: Source, folder: str = "", glob: "Glob | None" = None) -> None:
    from tiny_context.inputs.archives import ArchiveWalk

    walk = ArchiveWalk(archive, selection.enters_archives)
    selection.sources += list(walk.files(folder, glob.matches) if glob else walk.files(folder))
    selection.left_out.update(walk.left_out)
    if not glob:
        selection.folders += walk.folders


def _add_glob(selection: Selection, pattern: str) -> None:
    from tiny_context.inputs.globs import Glob

    glob = Glob(pattern)
    parts = pattern.replace(os.sep, "/").split("/")
    for end in range(glob.folder.count("/") + 1, len(parts) + 1):
        if names_archive(parts[end - 1]) and _add_from_archives(selection, "/".join(parts[:end]), parts[end:]):
            return
    _add_matches(selection, pattern, glob)


def _add_from_archives(selection: Selection, pattern: str, inner: list[str]) -> bool:
    """For `*.zip/dir/x.csv`, or `*.zip` for all that they hold. False if that finds nothing."""
    from tiny_context.inputs.globs import Glob

    archives, before = Selection(), len(selection.sources)
    with suppress(UnreadableFile):
        _add_matches(archives, pattern, Glob(pattern))
    for archive in archives.sources:
        try:
            if archive.format.is_archive:
                _add_members(selection, archive, glob=Glob("/".join(inner or ["**"]), is_relative=True))
            elif not inner:
                selection.sources.append(archive)
        except UnreadableFile as error:
            selection.skip(archive.name, error)
    return len(selection.sources) > before


def _add_matches(selection: Selection, pattern: str, glob: "Glob") -> None:
    from tiny_context.inputs.walking import IGNORED, Walk

    folder = glob.folder or "."
    no_match = "no file matches.{} To see what is there: {}"
    if not paths.is_folder(folder):
        archive, inner_folder = paths.open_place(folder)
        if not holds_members(archive):
            raise paths.missing(folder)
        found_before = len(selection.sources)
        _add_members(selection, archive, inner_folder, glob)
        if len(selection.sources) == found_before:
            raise UnreadableFile(pattern, no_match.format("", hint("file_map", path=folder)))
        return
    # As in a shell, `logs/*.log` means those files even if git ignores them. `**` is a walk, so it honours
    # .gitignore, unless that would leave nothing.
    for honour_gitignore in (True, False) if glob.is_recursive else (False,):
        walk = Walk(confined(folder), glob.matches, glob.may_match_below, honour_gitignore)
        before = len(selection.sources), selection.left_out.copy()
        _add_walk(selection, glob.folder, walk, list_folders=False)
        if len(selection.sources) > before[0]:
            return
        selection.left_out = before[1]
        if not walk.left_out[IGNORED]:
            break
    left_out = f" Not walked: {Selection(left_out=walk.left_out).left_out_summary}." if +walk.left_out else ""
    raise UnreadableFile(pattern, no_match.format(left_out, hint("file_map", path=folder)))


def _add_walk(selection: Selection, prefix: str, walk: "Walk", *, list_folders: bool = True) -> None:
    from tiny_context.inputs.archives import worth_entering

    buffers, sources = paths.unsaved_buffers(), []
    for relative, real_path, stamp in walk.files():
        if buffers and real_path in buffers:
            source = paths.buffer_source(prefix + relative, real_path, buffers[real_path])
        else:
            source = Source(prefix + relative, real_path, stamp, REGISTRY)
        source.is_named = False
        sources.append(source)
    if not (containers := set(worth_entering(sources) if selection.enters_archives else ())):
        selection.sources += sources
    for source in sources if containers else ():
        try:
            _add_file(selection, source, enter=source in containers)
        except UnreadableFile as error:
            selection.skip(source.name, error)
    selection.left_out.update(walk.left_out)
    if list_folders:
        selection.folders += [prefix + folder for folder in walk.folders]
    for relative, reason in walk.unreadable:
        selection.skip(prefix + relative, UnreadableFile(prefix + relative, reason))
