"""ZIP archives, whose files are read like those of a folder."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from tiny_context.formats.declaration import ZIP_SIGNATURE, Format
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.members import Member, members_of
from tiny_context.sources.source import Source

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

_EMPTY_ARCHIVE = b"PK\x05\x06"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LONGEST_LINK = 4096
_STORED_OR_DEFLATED = (0, 8)
"""zipfile bounds what it unpacks at a time only for these, so with bzip2 or LZMA a small read can fill the memory."""


@contextmanager
def _members(source: Source) -> Iterator[list[Member]]:
    import zipfile

    with source.open() as file, zipfile.ZipFile(file) as archive:
        yield [_member(archive, each) for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]


def _member(archive: "ZipFile", entry: "ZipInfo") -> Member:
    fault, is_locked = _fault(entry), bool(entry.flag_bits & _ENCRYPTED)
    member = Member(_name(entry), entry.file_size, _modified_ns(entry), partial(archive.open, entry), fault, is_locked)
    if fault or is_locked or not stat.S_ISLNK(entry.external_attr >> 16):
        return member
    with archive.open(entry) as target:
        return member.linked_to(target.read(_LONGEST_LINK).decode("utf-8", "replace"))


def _name(entry: "ZipInfo") -> str:
    """macOS and Linux often write UTF-8 without saying so."""
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode("utf-8")
    return entry.filename


def _modified_ns(entry: "ZipInfo") -> int:
    """A log without years takes them from this."""
    import time

    return int(time.mktime((*entry.date_time, 0, 0, -1))) * 1_000_000_000


def _fault(entry: "ZipInfo") -> str:
    if entry.compress_type not in _STORED_OR_DEFLATED:
        return "it is packed by a method other than deflate. Unpack the archive first."
    return ""


def _glance(source: Source) -> str:
    names = [path.rpartition("/")[2] for path in members_of(source)]
    return f"ZIP, {count(len(names), 'file')}" + (f": {listing(names, 5)}" if names else "")


FORMATS = [
    Format(
        "ZIP",
        "zip",
        signature=ZIP_SIGNATURE,
        signature_test=lambda head, _: head.startswith((ZIP_SIGNATURE, _EMPTY_ARCHIVE)),
        is_binary=True,
        members=_members,
        glance=_glance,
    )
]
