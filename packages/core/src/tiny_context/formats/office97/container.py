"""The OLE container in which a Word or PowerPoint 97-2003 file keeps its streams."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import olefile

from tiny_context.model.limits import DOCUMENT_SIZE
from tiny_context.sources.source import Source

_SUMMARY = "\x05SummaryInformation"
_CODE_PAGE, _TITLE = 1, 2


def number(data: bytes, at: int = 0, size: int = 2, *, signed: bool = False) -> int:
    """Zero where the data ends early, as the records of older versions do."""
    return int.from_bytes(data[at : at + size], "little", signed=signed)


def utf16(data: bytes) -> str:
    """Up to its first NUL."""
    return data.decode("utf-16-le", "replace").partition("\0")[0]


def checksum(data: bytes, name: str) -> str:
    return f"{zlib.crc32(data)}-{len(data)}\t{name}"


class Container:
    def __init__(self, source: Source, ole: olefile.OleFileIO) -> None:
        self._source = source
        self._ole = ole
        self._bytes_read = 0

    def stream(self, name: str) -> bytes:
        """Empty if there is none."""
        if not self._ole.exists(name):
            return b""
        size = self._ole.get_size(name)
        self._bytes_read += size
        self._source.check_size(DOCUMENT_SIZE, self._bytes_read)
        data: bytes = self._ole.openstream(name).read()
        if len(data) < size:
            raise ValueError("one of its streams ends early")
        return data

    def checksums(self, *folders: str) -> list[str]:
        """Of the streams in some of its folders."""
        names = ["/".join(path) for path in self._ole.listdir() if path[0] in folders]
        return [checksum(self._ole.openstream(name).read(), "".join(filter(str.isprintable, name))) for name in names]

    @property
    def title(self) -> str:
        """From the file's properties, if they can be read."""
        try:
            properties = self._ole.getproperties(_SUMMARY)
            title = properties.get(_TITLE) or ""
            return title if isinstance(title, str) else title.decode(f"cp{properties[_CODE_PAGE] & 0xFFFF}")
        except (OSError, LookupError, ValueError, TypeError, AttributeError):
            return ""


@contextmanager
def open_container(source: Source) -> Iterator[Container]:
    with source.reading(), source.open() as file, olefile.OleFileIO(file) as ole:
        try:
            yield Container(source, ole)
        except (struct.error, LookupError) as error:
            raise ValueError("it refers to data that is missing") from error
