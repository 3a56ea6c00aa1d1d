"""Walking a folder in name order, past what nobody means to search."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tiny_context.inputs.gitignore import Ignoring, Patterns, ignoring_at
from tiny_context.inputs.secrets import SECRET_FOLDERS, holds_secrets, is_secret, is_secret_name, may_hold_secrets
from tiny_context.model.context import report_progress
from tiny_context.model.limits import MAX_NESTING, REMEMBERED_FILES
from tiny_context.sources.roots import is_within_roots
from tiny_context.sources.source import Stamp
from tiny_context.sources.systems import is_in_cloud, is_junction, long_form, short_form, stands_for

_SIDE_FILES = ("~$", ".~lock.", "._", ".DS_Store")
SKIPPED_FOLDERS = SECRET_FOLDERS | {
    *(".git", ".hg", ".svn", "node_modules", "dist", "__pycache__", ".venv", "site-packages", ".tox"),
    *(".mypy_cache", ".pytest_cache", ".ruff_cache", "__MACOSX"),
}
IGNORED = "ignored by git"
_SECRET = "secret"

Found = tuple[str, str, Stamp]
"""A file's path from the walk's top with forward slashes, its real path, and its stamp."""


@dataclass
class Walk:
    """`files` fills `left_out`, `unreadable` and `folders` as it goes."""

    top: str
    wanted: Callable[[str], bool] | None = None
    worth_entering: Callable[[str], bool] = lambda relative: True
    honour_gitignore: bool = True
    left_out: Counter[str] = field(default_factory=Counter)
    """How many entries were passed over, by reason."""
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)

    def files(self) -> Iterator[Found]:
        top = short_form(self.top)
        return self._walk(top, "", ignoring_at(top) if self.honour_gitignore else Patterns())

    def _set_aside(self, entries: dict[str, os.DirEntry[str]], prefix: str) -> None:
        """Takes out the files that are named after a document, but don't hold it."""
        for name in sorted(name for name in entries if name[0] in ".~"):
            absent = stands_for(name)
            if (absent or name.startswith(_SIDE_FILES)) and entries[name].is_file():
                del entries[name]
                if self.wanted is not None and not self.wanted(prefix + (absent or name)):
                    continue
                if not absent:
                    self.left_out["Office lock or Finder data"] += 1
                elif is_secret_name(absent):
                    self.left_out[_SECRET] += 1
                else:
                    self.unreadable.append((prefix + absent, "it is only in iCloud. Download it in the Finder."))

    def _walk(self, folder: str, prefix: str, rules: Ignoring) -> Iterator[Found]:
        report_progress(len(self.folders), None, "Listing folders")
        try:
            with os.scandir(long_form(folder)) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            self.unreadable.append((prefix, f"{error.strerror}."))
            return
        self._set_aside(entries, prefix)
        if prefix and ("pyvenv.cfg" in entries or "conda-meta" in entries):
            self.left_out["virtual environment"] += 1
            return
        if prefix:
            self.folders.append(prefix[:-1])
        if self.honour_gitignore:
            rules = rules.within(folder, entries)
        verdicts, wanted = _verdicts_in(folder, rules, len(entries)), self.wanted
        for name in sorted(entries):
            entry, relative = entries[name], prefix + name
            if not entry.is_dir(follow_symlinks=False):
                if (not wanted or wanted(relative)) and (found := self._file(entry, relative, verdicts[name])):
                    yield found
            elif not self.worth_entering(relative):
                continue
            elif name in SKIPPED_FOLDERS:
                self.left_out[name + "/"] += 1
            elif rules.ignores(short_form(entry.path), is_folder=True):
                self.left_out[IGNORED] += 1
            elif is_junction(entry):
                self.left_out["linked folder"] += 1
            elif relative.count("/") >= MAX_NESTING:
                self.unreadable.append((relative, f"folders are nested past the limit of {MAX_NESTING} levels."))
            else:
                yield from self._walk(short_form(entry.path), relative + "/", rules)

    def _file(self, entry: os.DirEntry[str], relative: str, verdict: str) -> Found | None:
        linked = entry.is_symlink()
        real_path = long_form(os.path.realpath(entry.path) if linked else entry.path)
        try:
            if verdict in (_SECRET, IGNORED):
                self.left_out[verdict] += 1
            elif linked and not is_within_roots(real_path):
                self.left_out["linked outside --root"] += 1
            elif entry.is_file():
                if is_in_cloud(status := os.stat(real_path)):
                    self.unreadable.append((relative, "it is only in the cloud. Name it, and it is downloaded."))
                    return None
                stamp = Stamp.of(real_path, status)
                if not (is_secret(real_path) if linked else verdict and holds_secrets(real_path, stamp.ctime_ns)):
                    return relative, real_path, stamp
                self.left_out[_SECRET] += 1
            else:
                self.left_out["linked folder" if entry.is_dir() else "broken link, pipe or device"] += 1
        except OSError as error:
            self.unreadable.append((relative, f"{error.strerror}."))
        return None


class _Verdicts(dict[str, str]):
    """What the name alone says of each file of a folder: why it is left out, that its content decides, or nothing."""

    def __init__(self, folder: str, rules: Ignoring) -> None:
        self.rules, self._prefix = rules, os.path.join(folder, "")

    def __missing__(self, name: str) -> str:
        if is_secret_name(name):
            self[name] = _SECRET
        elif name == ".git" or self.rules.ignores(self._prefix + name, is_folder=False):
            self[name] = IGNORED
        else:
            self[name] = "undecided" if may_hold_secrets(name) else ""
        return self[name]


_verdicts: dict[str, _Verdicts] = {}
"""By folder. A server walks the same ones again and again, and matching the names is half of a walk."""


def _verdicts_in(folder: str, rules: Ignoring, entries: int) -> _Verdicts:
    known = _verdicts.get(folder)
    if known is None or known.rules != rules or len(known) > 2 * entries:
        if len(_verdicts) >= REMEMBERED_FILES // 4:
            _verdicts.clear()
        known = _verdicts[folder] = _Verdicts(folder, rules)
    return known
