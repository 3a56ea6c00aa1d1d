"""A folder or an archive as one side of a comparison: its files by their paths within it."""

import os
from dataclasses import dataclass

from tiny_context.inputs.paths import is_folder, is_glob, open_place
from tiny_context.inputs.selection import Selection, folder_prefix, select
from tiny_context.sources.members import is_archive, members_of
from tiny_context.sources.roots import absolute
from tiny_context.sources.source import Source
from tiny_context.sources.systems import composed


@dataclass(frozen=True)
class Tree:
    name: str
    prefix: str
    """What the names of its files start with."""
    selection: Selection
    archive: Source | None
    """None for a folder on disk."""

    @property
    def files(self) -> dict[str, Source]:
        files = {source.name.removeprefix(self.prefix): source for source in self.selection.sources}
        # A copy that has been on a Mac may spell its accents apart.
        alike = {composed(path): source for path, source in files.items()}
        return alike if len(alike) == len(files) else files

    @property
    def is_whole_archive(self) -> bool:
        return self.archive is not None and self.prefix == f"{self.archive.name}/"

    def may_hold(self, path: str) -> bool:
        """Of a path that the walk did not give: whether it passed over such a file, or over a folder around it."""
        name = self.prefix + path
        if self.archive:
            return name.removeprefix(f"{self.archive.name}/") in members_of(self.archive)
        if os.path.lexists(absolute(name)):
            return not os.path.isdir(absolute(name))
        return any(name.startswith(folder_prefix(each["path"])) for each in self.selection.skipped)


def is_tree(given: str) -> bool:
    if is_glob(given):
        return False
    if is_folder(given):
        return True
    source, folder = open_place(given)
    return bool(folder) or is_archive(source)


def open_tree(given: str, *, enter_archives: bool = False) -> Tree:
    selection = select([given], allow_empty=True, enter_archives=enter_archives)
    if is_folder(given):
        return Tree(given, folder_prefix(given), selection, None)
    archive, folder = open_place(given)
    return Tree(given, f"{archive.name}/{folder}", selection, archive)
