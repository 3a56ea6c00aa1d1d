"""Listing a tar archive's members. A compressed one is unpacked once, into a private copy that they are read from."""

import io
import posixpath
import sys
import tarfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, cast

from tiny_context.formats.tar_archive import BLOCK_BYTES, is_header
from tiny_context.model.context import report_progress
from tiny_context.model.errors import PastLimit
from tiny_context.model.limits import STREAM_SIZE
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.members import Member
from tiny_context.sources.source import CHUNK_BYTES, Source
from tiny_context.sources.writing import scratch_folder

_IN_MEMORY_BYTES = 8 << 20
_GLANCED_BYTES = 2 << 20
_VOLUME_LABEL = b"V"
_ENTRIES_PER_MB = 64
"""Of the size limit. Millions of empty entries pack into almost nothing, and would take minutes to list."""


class _Headers:
    """What tarfile reads while it lists. A member is unpacked only once its stated size has passed the limits."""

    def __init__(self, file: IO[bytes], unpack_to: Callable[[int], None] = lambda end: None) -> None:
        self._file, self._unpack_to, self.seek, self.tell = file, unpack_to, file.seek, file.tell
        self._wanted = 0

    def read(self, size: int) -> bytes:
        # tarfile would load a long name or an extended header of any stated size, in later Pythons 1 MB at a time.
        self._wanted = size + (self._wanted if size >= 1 << 20 else 0)
        if size < 0 or self._wanted > 4 * CHUNK_BYTES:
            raise ValueError("a header has an impossible size")
        self._unpack_to(self.tell() + size)
        return self._file.read(size)


def _archive_at(headers: _Headers) -> tarfile.TarFile:
    return tarfile.TarFile(fileobj=cast("IO[bytes]", headers), encoding="utf-8", errors="replace")


def _all_entries(file: _Headers) -> Iterator[tarfile.TarInfo]:
    """Also those of further archives that were joined on with `cat`."""
    while True:
        archive = _archive_at(file)
        yield from archive
        file.seek(archive.offset)
        zero_blocks = 0
        while (block := file.read(BLOCK_BYTES)) == bytes(BLOCK_BYTES):
            zero_blocks += 1
        # tarfile takes a damaged or missing header for the end, which only blocks of zeros mark.
        if zero_blocks < (2 if block else 1):
            raise ValueError(f"the header at byte {archive.offset:,} is missing or wrong")
        if not is_header(block):
            return
        file.seek(-len(block), io.SEEK_CUR)


def _check_limits(source: Source, entry: tarfile.TarInfo, number: int) -> None:
    if entry.size < 0:
        raise ValueError("a header has an impossible size")
    source.check_size(STREAM_SIZE, entry.offset_data + entry.size)
    if number > (most := int(max(STREAM_SIZE.value, 2) * _ENTRIES_PER_MB)):
        raise PastLimit(source.name, f"it has over {most:,} entries, too many for {STREAM_SIZE}.")
    report_progress(number, None, f"Listing {source.name}")


def _unpacked(source: Source, closing: ExitStack) -> tuple[IO[bytes], Callable[[int], None]]:
    """A file of the archive's bytes, and a function that makes it hold those up to an offset."""
    if not source.compressed:
        return closing.enter_context(source.open()), lambda end: None
    if source.likely_size > STREAM_SIZE.bytes:
        # It looks like a bomb, so try the limits before anything is written.
        with source.open() as file:
            for number, entry in enumerate(_archive_at(_Headers(file)), 1):
                _check_limits(source, entry, number)
    folder, chunks = closing.enter_context(scratch_folder()), source.chunks()
    copy = closing.enter_context(SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(folder)))  # noqa: SIM115

    def unpack_to(end: int) -> None:
        position = copy.tell()
        while copy.seek(0, io.SEEK_END) < end and (chunk := next(chunks, b"")):
            copy.write(chunk)
            report_progress(copy.tell(), None, f"Unpacking {source.name}")
        copy.seek(position)

    return copy, unpack_to


def _member(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> Member:
    open_content = cast("Callable[[], IO[bytes]]", partial(archive.extractfile, entry))
    member = Member(entry.name, entry.size, int(entry.mtime) * 1_000_000_000, open_content)
    if entry.issym():
        return member.linked_to(entry.linkname)
    if entry.islnk():
        # A hard link names its target from the top of the archive, whose name changes with each release.
        return member.linked_to(posixpath.relpath(f"/{entry.linkname}", f"/{posixpath.dirname(entry.name)}"))
    return member._replace(size=0, fault="it is a pipe or a device, which has no content.") if entry.isdev() else member


@contextmanager
def open_members(source: Source) -> Iterator[list[Member]]:
    with ExitStack() as closing:
        (file, unpack_to), entries = _unpacked(source, closing), []
        for number, entry in enumerate(_all_entries(_Headers(file, unpack_to)), 1):
            _check_limits(source, entry, number)
            if not entry.isdir() and entry.type != _VOLUME_LABEL:
                entries.append(entry)
        # The stream's checksum comes last.
        unpack_to(sys.maxsize)
        if source.ends_early:
            raise EOFError(f"its {source.compression} stream ends early")
        file.seek(0)
        with tarfile.TarFile(fileobj=file) as archive:
            yield [_member(archive, entry) for entry in entries]


def glance(source: Source) -> str:
    """Only from its start, since counting the files of a big one would mean unpacking it."""
    names: list[str] = []
    with source.open() as file:
        for entry in _archive_at(_Headers(file)):
            names += [] if entry.isdir() else [posixpath.basename(entry.name)]
            if entry.offset_data + entry.size > _GLANCED_BYTES:
                return f"TAR, starting with {', '.join(names[:5])}"
    return f"TAR, {count(len(names), 'file')}" + (f": {listing(names, 5)}" if names else "")
