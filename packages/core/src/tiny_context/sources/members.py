"""Sources inside a source, such as the files of an archive. Nothing is ever unpacked beside the user's files."""

import io
import posixpath
import weakref
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import IO, NamedTuple

from tiny_context.model.context import active_call
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.limits import STREAM_SIZE
from tiny_context.sources.source import CHUNK_BYTES, Source, Stamp
from tiny_context.sources.systems import composed
from tiny_context.sources.writing import scratch_folder

_IN_MEMORY_BYTES = 8 << 20
_MOST_OPEN_CONTAINERS = 16
_MOST_HEADS_HELD = 256

_holding_heads: "deque[weakref.ref[Source]]" = deque()


class Member(NamedTuple):
    """What a format's `members` view says of one file."""

    name: str
    """As stored. It may be repeated, absolute or hold `..`."""
    size: int
    """Unpacked. `open` must never give more."""
    mtime_ns: int
    open: Callable[[], IO[bytes]]
    fault: str = ""
    """Why it can't be opened, and what to do about that."""
    is_locked: bool = False
    link: str = ""
    """Its target, if it is a link."""

    def linked_to(self, target: str) -> "Member":
        fault = f"it is a link to {target:.200}, which is not followed. Name that file."
        return self._replace(size=0, fault=fault, link=target)


class MemberSource(Source):
    parent: Source

    def __init__(self, parent: Source, inner_path: str) -> None:
        self.parent, self.inner_path = parent, inner_path
        member = members_of(parent)[inner_path]
        # The last field stands for the container's whole stamp, so any change to that changes this one.
        stamp = Stamp(member.size, member.mtime_ns, parent.stamp.ctime_ns, zlib.crc32(repr(parent.stamp).encode()))
        super().__init__(f"{parent.name}/{inner_path}", f"{parent.path}/{inner_path}", stamp, parent.formats)

    def _unpacking(self) -> IO[bytes]:
        member = members_of(self.parent)[self.inner_path]
        if member.is_locked:
            raise self.locked(member.fault or "it is encrypted with a password. Unpack the archive with that password.")
        if member.fault:
            raise self.error(member.fault)
        self.check_size(STREAM_SIZE, member.size)
        return member.open()

    @cached_property
    def head(self) -> bytes:
        """Only the latest members keep theirs, since a mailbox may hold a hundred thousand."""
        _holding_heads.append(weakref.ref(self))
        if len(_holding_heads) > _MOST_HEADS_HELD and (oldest := _holding_heads.popleft()()):
            forget_head(oldest)
        return super().head

    def _open_stored(self, *, start_only: bool = False) -> IO[bytes]:
        """Readers seek, which in a packed stream means starting again. So they get an unpacked copy."""
        if start_only:
            return self._unpacking()
        if self.size > _IN_MEMORY_BYTES:
            return open(self.local_path, "rb")
        with self._unpacking() as stream:
            return io.BytesIO(stream.read())

    @cached_property
    def local_path(self) -> str:
        """A private copy that lasts until the call ends."""
        path = active_call().resources.enter_context(scratch_folder()) / "member"
        with self.reading(), self._unpacking() as stream, open(path, "wb") as copy:
            while chunk := stream.read(CHUNK_BYTES):
                copy.write(chunk)
        return str(path)

    @property
    def is_plain_file(self) -> bool:
        return self.size > _IN_MEMORY_BYTES and super().is_plain_file

    def beside(self, relative: str) -> Source:
        inner_path = posixpath.normpath(posixpath.join(posixpath.dirname(self.inner_path), relative))
        if inner_path not in members_of(self.parent):
            raise FileNotFoundError(inner_path)
        return MemberSource(self.parent, inner_path)

    def settle(self) -> bool:
        return self.parent.settle()

    def is_unchanged(self) -> bool:
        return self.parent.is_unchanged()


def forget_head(source: Source) -> None:
    """Free a source's first bytes. They are read again if they are needed."""
    for name in ("head", "sample"):
        vars(source).pop(name, None)


def is_archive(source: Source) -> bool:
    """Whether it is nothing but its members. A message has members too, but also a text of its own."""
    return holds_members(source) and source.format.is_archive


def holds_members(source: Source) -> bool:
    """False also for a file that can't be read, whose fault is then met by whatever reads it."""
    try:
        return source.format.members is not None
    except UnreadableFile:
        return False


def members_of(container: Source) -> dict[str, Member]:
    """By a path that is unique and stays inside. A call keeps its last few containers open."""
    call = active_call()
    if (opened := call.containers.pop(container.path, None)) is None:
        if len(call.containers) >= _MOST_OPEN_CONTAINERS:
            call.containers.pop(next(iter(call.containers)))[0].close()
        assert container.format.members
        closing = call.resources.enter_context(ExitStack())
        with container.reading():
            members = closing.enter_context(container.format.members(container))
            opened = closing, _by_inner_path(members, is_archive=container.format.is_archive)
    call.containers[container.path] = opened
    return opened[1]


def _by_inner_path(members: list[Member], *, is_archive: bool) -> dict[str, Member]:
    """Unpacking an archive leaves the last file of each name, so that one keeps the name."""
    members = members[::-1] if is_archive else members
    return dict(sorted(zip(unique_paths(member.name for member in members), members, strict=True)))


def unique_paths(names: Iterable[str]) -> Iterator[str]:
    """The path by which each of a container's names is reached."""
    found: set[str] = set()
    repeats: dict[str, int] = {}
    for name in names:
        spelt = composed(name).replace("\\", "/").replace("\0", "\ufffd")
        parts = [part for part in spelt.split("/") if part not in ("", ".", "..")]
        path = wanted = "/".join(parts) or "unnamed"
        while path in found:
            repeats[wanted] = repeats.get(wanted, 1) + 1
            stem, extension = posixpath.splitext(wanted)
            path = f"{stem} ({repeats[wanted]}){extension}"
        found.add(path)
        yield path
