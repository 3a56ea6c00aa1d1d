"""Which paths git ignores.

In a repository git itself is asked, since only it knows the index and the user's settings. Elsewhere, and where git
is missing or refuses, the patterns in .gitignore files are matched here.
"""

import os
import re
from collections.abc import Collection, Iterator
from fnmatch import translate
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, Protocol

from tiny_context.inputs.git_program import git_program
from tiny_context.sources.systems import comparable, long_form

_GIT_SECONDS = 30
_POSIX_CLASSES = {
    "digit": "0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "alpha": "a-zA-Z",
    "alnum": "a-zA-Z0-9",
    "space": " \t",
}


class Ignoring(Protocol):
    def ignores(self, path: str, *, is_folder: bool) -> bool:
        """For a real path whose folder is not ignored."""

    def within(self, folder: str, names: Collection[str]) -> "Ignoring":
        """What holds inside a folder that has entries of these names."""


def ignoring_at(top: str) -> Ignoring:
    """What holds for a walk's top folder. If that is itself ignored, the user has overruled the rules above it."""
    folders = [top]
    while not os.path.exists(os.path.join(folders[-1], ".git")):
        if (parent := os.path.dirname(folders[-1])) == folders[-1]:
            return Patterns()
        folders.append(parent)
    patterns = Patterns().with_file(folders[-1], os.path.join(".git", "info", "exclude"))
    for folder, below in zip(folders[:0:-1], folders[-2::-1], strict=True):
        patterns = patterns.with_file(folder, ".gitignore")
        if patterns.ignores(below, is_folder=True):
            return Patterns()
    return (len(folders) > 1 and Kept.listed_in(top)) or patterns


class Kept:
    """The files that git tracks or would offer to add, and the folders that lead to them."""

    def __init__(self, top: str, names: list[str]) -> None:
        self._start = len(os.path.join(top, ""))
        self._paths = {_comparable(name.rstrip("/")) for name in names}
        folders = self._paths
        while folders := {path.rpartition("/")[0] for path in folders} - self._paths:
            self._paths = self._paths | folders

    @staticmethod
    def listed_in(folder: str) -> "Kept | None":
        import subprocess

        if not (git := git_program()):
            return None
        # A repository's own settings could otherwise name a program to run.
        command = [git, "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {name: value for name, value in os.environ.items() if name not in local}
        try:
            done = subprocess.run(
                command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=_GIT_SECONDS, check=True
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return _kept(folder, done.stdout) if done.stdout else None

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        return _comparable(path[self._start :]) not in self._paths and not (is_folder and _has_no_files(path))

    def within(self, folder: str, names: Collection[str]) -> Ignoring:
        return Patterns().within(folder, names) if ".git" in names else self


@lru_cache(maxsize=16)
def _kept(folder: str, listed: bytes) -> Kept:
    """The same object for the same list, so that what it said in the last walk still holds."""
    return Kept(folder, os.fsdecode(listed).split("\0"))


def _comparable(path: str) -> str:
    """The index may spell a name in another case or Unicode form than macOS and Windows list it in."""
    return comparable(path).replace(os.sep, "/")


def _has_no_files(folder: str) -> bool:
    return not any(files for _, _, files in os.walk(folder))


class _Pattern(NamedTuple):
    """One or more lines of a file, as alternatives."""

    start: int | None
    """Where in a real path the part that it applies to starts. None for the name alone."""
    regex: re.Pattern[str]
    is_negated: bool
    only_folders: bool


class Patterns(NamedTuple):
    """The last one that matches a path decides."""

    patterns: tuple[_Pattern, ...] = ()

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        path = _comparable(path)
        name = path.rfind("/") + 1
        for start, regex, is_negated, only_folders in reversed(self.patterns):
            if (is_folder or not only_folders) and regex.fullmatch(path, name if start is None else start):
                return not is_negated
        return False

    def within(self, folder: str, names: Collection[str]) -> Ignoring:
        if ".git" in names and (kept := Kept.listed_in(folder)):
            return kept
        return self.with_file(folder, ".gitignore") if ".gitignore" in names else self

    def with_file(self, folder: str, name: str) -> "Patterns":
        if not os.path.isfile(path := long_form(os.path.join(folder, name))):
            return self
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                lines = [re.sub(r"(?<!\\) +$", "", line) for line in comparable(file.read(1 << 20)).splitlines()]
        except OSError:
            return self
        return Patterns((*self.patterns, *_patterns_of(lines, len(comparable(os.path.join(folder, ""))))))


def _patterns_of(lines: list[str], start: int) -> Iterator[_Pattern]:
    """Order matters only across a change between keeping and ignoring, so the lines between are joined, for speed."""
    for is_negated, run in groupby((line for line in lines if line and line[0] != "#"), lambda line: line[0] == "!"):
        kinds: dict[tuple[bool, bool], list[str]] = {}
        for line in run:
            glob = line.removeprefix("!").removesuffix("/")
            kinds.setdefault(("/" in glob, line[-1] == "/"), []).append(_regex_of(glob))
        for (is_path, only_folders), regexes in kinds.items():
            yield _Pattern(
                start if is_path else None, re.compile("|".join(regexes), re.DOTALL), is_negated, only_folders
            )


@lru_cache(maxsize=4096)
def _regex_of(pattern: str) -> str:
    """A pattern with no slash matches a name at any depth."""
    if "/" not in pattern:
        return _name_regex(pattern.replace("**", "*"))
    parts, regex = pattern.removeprefix("/").split("/"), ""
    for at, part in enumerate(parts, 1):
        if part == "**":
            regex += ".+" if at == len(parts) else "" if regex.endswith("(?:.*/)?") else "(?:.*/)?"
        else:
            regex += _name_regex(part) + ("" if at == len(parts) else "/")
    return regex


def _name_regex(glob: str) -> str:
    glob = re.sub(r"\[:(\w+):\]", lambda name: _POSIX_CLASSES.get(name[1], ""), glob.replace("[^", "[!"))
    glob = re.sub(r"\\(.)", lambda escaped: f"[{escaped[1]}]" if escaped[1] in "*?[" else escaped[1], glob)
    body = translate(glob).removeprefix("(?s:")[: -len(r")\Z")]
    # fnmatch's wildcards would also match a slash.
    return re.sub(r"\\.|\[\^?\]?[^\]]*\]|\.", lambda each: _within_a_name(each[0]), body)


def _within_a_name(regex: str) -> str:
    return "[^/]" if regex == "." else f"(?:(?!/){regex})" if regex[0] == "[" else regex
