"""Unpacking gzip, including a file that stops early, as one does that is still being written or was half copied."""

import gzip
import io
import zlib
from collections.abc import Callable
from typing import IO, Any

_SAMPLE_BYTES = 64 * 1024


class _Salvaging(io.RawIOBase):
    def __init__(self, packed: IO[bytes], on_early_end: Callable[[], None]) -> None:
        self._file = gzip.GzipFile(fileobj=packed)
        self._on_early_end = on_early_end
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = self._file.seek(offset, whence)
        return self._position

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        try:
            # Unlike `read`, this hands over what it has before it meets the end.
            data = self._file.read1(len(buffer))
        except EOFError:
            if not self._position:
                raise
            self._on_early_end()
            return 0
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def unpacking(packed: IO[bytes], on_early_end: Callable[[], None]) -> IO[bytes]:
    """An early end is the end of the content. Other damage raises, since what came before it may be wrong too."""
    return io.BufferedReader(_Salvaging(packed, on_early_end))


def estimated_size(packed: IO[bytes], packed_size: int) -> int:
    """From how well the start unpacks. The size in the trailer wraps at 4 GB, and covers only the last member."""
    sample, unpacker = packed.read(_SAMPLE_BYTES), zlib.decompressobj(wbits=31)
    unpacked = len(unpacker.decompress(sample, 16 * _SAMPLE_BYTES))
    used = len(sample) - len(unpacker.unused_data or unpacker.unconsumed_tail)
    return round(unpacked * packed_size / max(used, 1))
