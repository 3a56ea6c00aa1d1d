"""Unpacking gzip, bzip2, xz and zstd, including a file that stops early because it is half written or half copied.

The libraries' own file classes are not used: those of bzip2 and xz take a damaged second stream for the file's end.
"""

import io
import sys
from collections.abc import Callable, Iterator
from typing import IO, Any

_PACKED_BYTES = 16 * 1024
"""Few, so that the place in the packed file soon tells how well it is unpacking."""
_PIECE_BYTES = 256 * 1024
_SAMPLE_BYTES = 1 << 20
_SAMPLE_STEP = 64
"""So few packed bytes unpack to under 100 MB by any method."""


def _decompressor(method: str) -> Any:
    if method == "gzip":
        import zlib

        return zlib.decompressobj(wbits=31)
    if method == "bzip2":
        import bz2

        return bz2.BZ2Decompressor()
    if method == "xz":
        import lzma

        return lzma.LZMADecompressor()
    zstd = zstd_library()
    # By default, a file written with `zstd --long=31` is refused.
    window = zstd.DecompressionParameter.window_log_max
    return zstd.ZstdDecompressor(options={window: window.bounds()[1]})


def zstd_library() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _pieces(packed: IO[bytes], method: str) -> Iterator[bytes]:
    """Of each stream in turn. Zeros may pad them."""
    packed.seek(0)
    data = b""
    while data or (data := packed.read(_PACKED_BYTES)):
        if not (data := data.lstrip(b"\0")):
            continue
        stream = _decompressor(method)
        while not stream.eof:
            piece = stream.decompress(data, _PIECE_BYTES)
            # zlib hands back the input that it has not reached, where the others keep it.
            data = getattr(stream, "unconsumed_tail", b"")
            if piece:
                yield piece
            elif not stream.eof and not (data := data or packed.read(_PACKED_BYTES)):
                raise EOFError(f"its {method} stream ends early")
        data = stream.unused_data


class _Unpacked(io.RawIOBase):
    def __init__(self, packed: IO[bytes], method: str, on_early_end: Callable[[], None]) -> None:
        self.packed, self._method, self._on_early_end = packed, method, on_early_end
        self._rewind()

    def _rewind(self) -> None:
        self._pieces = _pieces(self.packed, self._method)
        self._held = memoryview(b"")
        self._position = 0

    def _take(self, most: int) -> memoryview:
        try:
            held = self._held or memoryview(next(self._pieces, b""))
        except EOFError:
            if not self._position:
                raise
            self._on_early_end()
            held = self._held
        taken, self._held = held[:most], held[most:]
        self._position += len(taken)
        return taken

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            self.seek(sys.maxsize)
        target = offset if whence == io.SEEK_SET else self._position + offset
        if target < self._position:
            self._rewind()
        while self._position < target and self._take(target - self._position):
            pass
        return self._position

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def unpacking(packed: IO[bytes], method: str, on_early_end: Callable[[], None]) -> IO[bytes]:
    """An early end is the end of the content. Other damage raises, since what came before it may be wrong too."""
    return io.BufferedReader(_Unpacked(packed, method, on_early_end))


class Pace:
    """What a stream will come to, if the rest unpacks as its latest stretch did."""

    def __init__(self, unpacked: IO[bytes], packed_size: int) -> None:
        self._stream: _Unpacked = unpacked.raw  # type: ignore[attr-defined]
        self._packed_size = packed_size
        self._mark: tuple[int, int] = self._stream.packed.tell(), self._stream.tell()

    def projected_size(self) -> float:
        (packed_before, before), packed, now = self._mark, self._stream.packed.tell(), self._stream.tell()
        if packed == packed_before:
            return now
        self._mark = packed, now
        return now + (self._packed_size - packed) * (now - before) / (packed - packed_before)


def estimated_size(packed: IO[bytes], method: str, packed_size: int) -> int:
    """From how well the start unpacks. A stated size may be missing, wrap at 4 GB or cover only one stream."""
    stream, unpacked = _decompressor(method), 0
    while not stream.eof and (data := packed.read(_SAMPLE_STEP)):
        unpacked += len(stream.decompress(data))
        # What packs very well needs a longer look, or its header would count for most of the sample.
        if unpacked >= _SAMPLE_BYTES * (1 if packed.tell() > 64 * _SAMPLE_STEP else 64):
            break
    return round(unpacked * packed_size / max(packed.tell() - len(stream.unused_data), 1))
