"""Files and folders at a git revision, such as `HEAD~1:terms.docx`. A folder there is read as an archive is.

Only git's plumbing runs, which applies no filter, hook or converter. A name reaches it on standard input, so none can
be taken for an option.
"""

import io
import os
import posixpath
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import IO, NamedTuple

from tiny_context.formats import REGISTRY, Format
from tiny_context.inputs.git_program import git_program
from tiny_context.inputs.secrets import is_secret_name
from tiny_context.model.context import active_call
from tiny_context.model.errors import UnreadableFile, nearest
from tiny_context.reply.phrases import listing, one_line
from tiny_context.sources.members import Member, MemberSource, members_of
from tiny_context.sources.roots import absolute, confined, is_within_roots
from tiny_context.sources.source import Source, Stamp
from tiny_context.sources.systems import composed

_NOTHING_CONFIGURED = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"}
"""A partial clone would fetch what it lacks, through whatever program its settings name."""
_LINK_MODE = b"120000"


class _Object(NamedTuple):
    name: str
    kind: str


class _Repository:
    def __init__(self, top: str) -> None:
        self.top = top

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        if not (program := git_program()):
            raise UnreadableFile(self.top, "reading a revision needs git. Install it, and put it on the PATH.")
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
        }
        pipe, command = subprocess.PIPE, [program, *_NOTHING_CONFIGURED, *arguments]
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=self.top, env=inherited | _NO_FETCHING
        )

    def run(self, *arguments: str, given: str = "") -> bytes:
        with self.start(*arguments) as git:
            output, complaint = git.communicate(os.fsencode(given))
        if git.returncode:
            raise UnreadableFile(self.top, f"git says: {one_line(complaint.decode(errors='replace'), 300)}")
        return output

    def find(self, names: list[str]) -> list[_Object | None]:
        answers = os.fsdecode(self.run("cat-file", "--batch-check", given="".join(f"{each}\n" for each in names)))
        fields = [line.split() for line in answers.split("\n")[: len(names)]]
        return [_Object(*each[:2]) if len(each) == 3 and each[2].isdigit() else None for each in fields]

    @cached_property
    def _reader(self) -> "subprocess.Popen[bytes]":
        return active_call().resources.enter_context(self.start("cat-file", "--batch"))

    def open(self, name: bytes) -> IO[bytes]:
        reader = self._reader
        assert reader.stdin and reader.stdout
        reader.stdin.write(name + b"\n")
        reader.stdin.flush()
        if not (size := reader.stdout.readline().rpartition(b" ")[2].strip()).isdigit():
            raise OSError("the local repository lacks it")
        content = reader.stdout.read(int(size))
        reader.stdout.read(1)
        return io.BytesIO(content)


class _Tree(Source):
    """Its path names git's object, whose content never changes."""

    def __init__(self, name: str, repository: _Repository, tree: str, *, is_deep: bool) -> None:
        path = os.path.join(repository.top, ".git", f"{tree}-{'deep' if is_deep else 'flat'}")
        super().__init__(name, path, Stamp(1, 0, 0, 0), REGISTRY)
        self._repository, self._tree, self._is_deep = repository, tree, is_deep

    @cached_property
    def format(self) -> Format:
        return Format("git revision", "", is_binary=True, members=lambda _: self._members())

    @cached_property
    def head(self) -> bytes:
        return self._tree.encode()

    @property
    def claimed_format(self) -> Format:
        return self.format

    def settle(self) -> bool:
        return True

    def is_unchanged(self) -> bool:
        return True

    @contextmanager
    def _members(self) -> Iterator[list[Member]]:
        repository, members = self._repository, []
        listed = repository.run("ls-tree", "--full-tree", "-lzr" if self._is_deep else "-lz", self._tree)
        for facts, _, path in (entry.partition(b"\t") for entry in listed.split(b"\0") if entry):
            mode, kind, name, size = facts.split()
            if kind != b"blob":
                continue
            fault = "" if size.isdigit() else "this partial clone lacks it, and nothing is fetched. Check it out."
            member = Member(
                os.fsdecode(path), int(size) if size.isdigit() else 0, 0, partial(repository.open, name), fault
            )
            members.append(
                member.linked_to(os.fsdecode(member.open().read())) if mode == _LINK_MODE and not fault else member
            )
        yield members


class _Asked(NamedTuple):
    revision: str
    repository: _Repository
    paths: list[str]
    """From the repository's top: what the path may mean, the likeliest first."""


def _asked(given: str) -> _Asked | None:
    """As in git, a path starts at the repository's top unless it starts with a dot. Failing that, it starts here."""
    revision, _, path = given.replace(os.sep, "/").partition(":")
    if not revision.strip() or "\n" in given or revision.count("{") != revision.count("}"):
        return None
    here = os.path.realpath(absolute(path or "."))
    top = _top_of(here)
    paths = [os.path.relpath(here, top)] if top else []
    if not (path.startswith(("./", "../", "~")) or path in (".", "..") or (top and os.path.isabs(path))):
        own_top = _top_of(os.path.realpath(absolute(".")))
        paths, top = ([path.lstrip("/"), *(paths if own_top == top else [])], own_top) if own_top else (paths, top)
    inside = [posixpath.normpath(each.replace(os.sep, "/")) for each in paths]
    return (
        _Asked(revision, _Repository(top), inside)
        if top and not any(each.startswith("../") for each in inside)
        else None
    )


def _top_of(path: str) -> str | None:
    while not os.path.exists(os.path.join(path, ".git")):
        if path == (path := os.path.dirname(path)):
            return None
    return path


def at_revision(given: str) -> tuple[Source, list[str]] | None:
    """The folder or file, and for a file the names that follow it, as in `HEAD:a.zip/x.csv`."""
    if not (asked := _asked(given)):
        return None
    revision, repository, paths = asked
    for path in paths:
        parts = [] if path == "." else path.split("/")
        found = repository.find([f"{revision}:{'/'.join(parts[:end])}" for end in range(len(parts) + 1)])
        reached = [each for each in found if each]
        end = len(reached) - 1
        if not reached or (reached[-1].kind != "blob" and (end < len(parts) or reached[-1].kind != "tree")):
            continue
        active_call().inputs.append(confined(os.path.join(repository.top, *parts[:end])))
        name = given.replace(os.sep, "/").rstrip("/").rsplit("/", len(parts) - end)[0]
        if reached[-1].kind == "tree":
            return _Tree(name, repository, reached[-1].name, is_deep=True), []
        file = MemberSource(_Tree(name, repository, reached[-2].name, is_deep=False), composed(parts[end - 1]))
        file.name = name
        return file, parts[end:]
    return None


def why_absent(given: str) -> str:
    """Empty if the path doesn't seem to start with a revision."""
    revision, _, path = given.partition(":")
    if not (asked := _asked(given)):
        is_revision = revision.startswith("HEAD") or (path and os.path.lexists(absolute(path)))
        return "no such file, and it lies in no git repository, so it has no revisions." if is_revision else ""
    (tree,) = asked.repository.find([f"{revision}:"])
    if not tree:
        is_revision = revision.startswith("HEAD") or os.path.lexists(absolute(path or "."))
        return (
            f"no such file, and the local repository has no revision {one_line(revision, 60)}." if is_revision else ""
        )
    wanted, top = asked.paths[0], asked.repository.top
    held = members_of(_Tree(given, asked.repository, tree.name, is_deep=True))
    similar = [
        each
        for each in held
        if not is_secret_name(posixpath.basename(each)) and is_within_roots(os.path.join(top, each))
    ]
    similar = [each for each in similar if f"/{each}".endswith(f"/{posixpath.basename(wanted)}")] or nearest(
        wanted, similar[:10_000]
    )
    offer = f" Did you mean {listing([f'{revision}:{each}' for each in similar], 4, ' or ')}?" if similar else ""
    return f"no such file at {revision}.{offer}"
