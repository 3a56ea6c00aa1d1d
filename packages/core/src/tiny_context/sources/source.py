"""A Source: one input, which works out its format and encoding only when asked."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import IO, TYPE_CHECKING, NamedTuple, Protocol

from tiny_context.model.context import active_call
from tiny_context.model.errors import DamagedFile, LockedFile, PastLimit, ToolError, UnreadableFile, disk_shortage
from tiny_context.model.limits import DOCUMENT_SIZE, MAX_NESTING, STREAM_SIZE, Limit
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import byte_size, one_line, printable
from tiny_context.reply.tokens import estimate_tokens
from tiny_context.sources.encodings import Encoding, detect_encoding
from tiny_context.sources.roots import confined
from tiny_context.sources.systems import names_share, open_for_reading, short_form

if TYPE_CHECKING:
    from tiny_context.formats.declaration import Format
    from tiny_context.sources.compressed import Pace

CHUNK_BYTES = 1 << 20
_COMPRESSIONS = {
    "gzip": (b"\x1f\x8b\x08",),
    "bzip2": tuple(b"BZh%d%s" % (level, block) for level in range(1, 10) for block in (b"1AY&SY", b"\x17rE8P\x90")),
    "xz": (b"\xfd7zXZ\0",),
    "zstd": (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18\x04\0\0\0"),
}
"""How each kind of file starts. The last is the frame that pzstd writes first."""
_HEAD_BYTES = 32 * 1024
_ENCODING_SCAN_BYTES = 64 << 20
_CLOCK_TICK_NS, _COARSEST_TICK_NS = 20_000_000, 2_000_000_000


def compression_of(start: bytes) -> str:
    return next((method for method, signatures in _COMPRESSIONS.items() if start.startswith(signatures)), "")


class Stamp(NamedTuple):
    """Changes whenever the file does."""

    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int

    @classmethod
    def of(cls, path: str | os.PathLike[str], status: os.stat_result | None = None) -> "Stamp":
        """`status` saves a look. It can't be a folder entry's, which on Windows may be stale and has no inode."""
        status = status or os.stat(path)
        if sys.platform == "win32":
            from tiny_context.sources.windows import changed_ns

            changed = changed_ns(os.fspath(path)) or status.st_mtime_ns
            return cls(status.st_size, status.st_mtime_ns, changed, status.st_ino)
        # A walk makes one for each file, and this skips a named tuple's slow constructor.
        return tuple.__new__(cls, (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


class Formats(Protocol):
    """The registry, which lies on a higher floor and is handed to each source."""

    readers: dict[str, str]
    companions: list[str]
    named: Callable[[str], "Format | None"]

    def identify(self, source: "Source") -> "Format": ...


class Source:
    parent: "Source | None" = None
    """The archive that holds it."""
    is_piped = False
    _is_head_current = False
    """Whether `head` is the stored bytes, read too long after the last write for another to keep the stamp."""

    def __init__(self, name: str, path: str, stamp: Stamp, formats: Formats, content: bytes | None = None) -> None:
        self.name = name
        """As the user would write it. Replies print this."""
        self.path = path
        """Absolute, with symlinks resolved."""
        self._own_stamp = stamp
        self.formats = formats
        self.content = content
        """An editor's unsaved text, which stands in for the file."""
        self.is_named = True
        """False for a file that a walk or a glob found, whose credentials are masked wherever it is quoted."""
        call = active_call()
        self.given_encoding: str | None = call.arguments.get("encoding")
        if self.parent is None:
            call.inputs.append(path)
        self.ends_early = False
        """Whether a read has found the compressed stream to be cut short."""
        self.is_partly_read = False
        """Whether a reader has left some of it for a later call."""
        self._reading_notes: dict[Note, None] = {}
        self._measured_sizes: dict[Limit, int] = {}
        self._stamp: Stamp | None = None

    @property
    def size(self) -> int:
        """Bytes on disk."""
        return self._own_stamp.size

    @property
    def is_portable(self) -> bool:
        """Whether it can be sent to a helper process, which reads it by its path."""
        return type(self) is Source and self.content is None

    def __reduce__(self) -> tuple[object, ...]:
        assert self.is_portable
        known = {"is_named": self.is_named, "given_encoding": self.given_encoding, "_stamp": self._stamp}
        return Source, (self.name, self.path, self._own_stamp, self.formats), known

    @property
    def stamp(self) -> Stamp:
        if self._stamp is None:
            claimed = self.formats.named(self.name)
            is_alone = claimed and not claimed.companions
            self._stamp = self._own_stamp if is_alone else self._with_companions(self._own_stamp)
        return self._stamp

    def _with_companions(self, stamp: Stamp) -> Stamp:
        """A database can change in its log alone."""
        for suffix in claimed.companions.split() if (claimed := self.claimed_format) else self.formats.companions:
            if os.access(self.path + suffix, os.F_OK):
                with suppress(OSError):
                    other = Stamp.of(self.path + suffix)
                    mixed = hash((stamp, other)) % (1 << 63)
                    stamp = stamp._replace(ctime_ns=max(stamp.ctime_ns, other.ctime_ns), inode=mixed)
        return stamp

    def error(self, reason: str) -> UnreadableFile:
        """An error about this file. `reason` follows `name: `, and says what to do next."""
        return UnreadableFile(self.name, reason)

    def locked(self, reason: str) -> LockedFile:
        return LockedFile(self.name, reason)

    def too_deep(self, line: int | None = None) -> UnreadableFile:
        where = f" at line {line}" if line else ""
        return self.error(f"its nesting{where} is deeper than the limit of {MAX_NESTING} levels. Flatten it.")

    def beside(self, relative: str) -> "Source":
        """A file that this one refers to, such as a page's picture. Raises OSError if there is none."""
        if names_share(relative):
            raise FileNotFoundError(relative)
        path = confined(os.path.join(os.path.dirname(short_form(self.path)), relative))
        if not os.path.isfile(path):
            raise FileNotFoundError(path)
        return Source(relative, path, Stamp.of(path), self.formats)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn whatever a parser raises on a damaged file into an error about that file."""
        try:
            yield
        except (ToolError, MemoryError, ImportError):
            raise
        except FileNotFoundError as error:
            raise self.error("it was deleted or moved while being read. Check the path and call again.") from error
        except PermissionError as error:
            raise self.error(
                "permission denied, or locked by another program. Make it readable, or copy it."
            ) from error
        except RecursionError as error:
            raise self.error("its nesting is too deep to read (the limit is 256 levels).") from error
        except Exception as error:
            if disk_shortage(error):
                raise
            what = self.__dict__.get("format", "file")
            detail = one_line(str(error).replace(self.path, self.name), 160) or type(error).__name__
            reason = f"this {what} is truncated or damaged ({detail}). Get a complete copy."
            raise DamagedFile(self.name, reason) from error

    def _open_stored(self, *, start_only: bool = False) -> IO[bytes]:
        """`start_only` promises that only the first bytes will be read."""
        if self.content is not None:
            return io.BytesIO(self.content)
        # A virtual file has no size, and a new time at each look.
        if self.size:
            active_call().opened[self.name] = self._change
        return open_for_reading(self.path)

    def _change(self) -> str | None:
        try:
            now = Stamp.of(self.path)
        except OSError:
            return "was deleted or moved while being read."
        if now.inode == self._own_stamp.inode and now.size > self.size:
            return "grew while being read; its newest part may be missing here."
        return None if now == self._own_stamp else "changed while being read, so this may be wrong. Call again."

    @cached_property
    def compression(self) -> str:
        """`gzip`, `bzip2`, `xz`, `zstd` or nothing."""
        with self.reading(), self._open_stored(start_only=True) as file:
            return compression_of(file.read(10))

    @property
    def compressed(self) -> bool:
        return bool(self.compression)

    @cached_property
    def digest(self) -> bytes:
        """Of the bytes as they are stored."""
        import hashlib

        self.check_size(STREAM_SIZE)
        found = hashlib.sha256()
        with self.reading(), self._open_stored() as file:
            while chunk := file.read(CHUNK_BYTES):
                found.update(chunk)
        return found.digest()

    @property
    def local_path(self) -> str:
        """For a library that opens files itself."""
        return self.path

    @property
    def is_plain_file(self) -> bool:
        """Whether a library that opens `local_path` gets the same bytes as `open`."""
        return (
            self.content is None and not self.compressed and short_form(printable(self.local_path)) == self.local_path
        )

    @contextmanager
    def open(self, *, start_only: bool = False) -> Iterator[IO[bytes]]:
        """The bytes, unpacked if compressed. Prefer `chunks` or `read_bytes`, which hold the size limits."""
        with self.reading():
            file = self._open_stored(start_only=start_only)
        with file:
            if self.compressed:
                from tiny_context.sources.compressed import unpacking

                yield unpacking(file, self.compression, self._note_early_end)
            else:
                yield file

    def _note_early_end(self) -> None:
        self.ends_early = True
        text = f"The {self.compression} file is truncated: this covers its readable start, whose last line may be cut."
        self.note(Note(Code.DAMAGED, text))

    @cached_property
    def likely_size(self) -> int:
        """Unpacked."""
        if not self.compressed:
            return self.size
        from tiny_context.sources.compressed import estimated_size

        with self.reading(), self._open_stored() as file:
            return max(estimated_size(file, self.compression, self.size), len(self.head))

    def _check_unpacked_size(self, limit: Limit, likely: float) -> None:
        """Unpacking alone is far quicker than parsing, so a file that looks too big is measured at once."""
        if likely > limit.bytes:
            if limit not in self._measured_sizes:
                with self.open() as file, self.reading():
                    self._measured_sizes[limit] = file.seek(limit.bytes + 1)
            self.check_size(limit, self._measured_sizes[limit])

    def check_size(self, limit: Limit, unpacked: int | None = None) -> None:
        if (self.size if unpacked is None else unpacked) > limit.bytes:
            what = f"at {byte_size(self.size)} it is over" if unpacked is None else "it unpacks to more than"
            raise PastLimit(self.name, f"{what} {limit}.")

    def chunks(self, start: int = 0, limit: Limit = STREAM_SIZE) -> Iterator[bytes]:
        """The unpacked bytes from an offset, up to the size that the file had when the call began."""
        self.check_size(limit)
        if self.compressed:
            self._check_unpacked_size(limit, self.likely_size)
        if 0 < self.size < _HEAD_BYTES and len(self.head) == self.size and self._is_head_current:
            yield from filter(None, [self.head[start:]])
            return
        # Virtual files report no size, yet have content.
        position, end = start, sys.maxsize if self.compressed or not self.size else self.size
        with self.open() as file, self.reading():
            file.seek(start)
            pace = self._pace(file)
            while chunk := file.read(max(min(CHUNK_BYTES, end - position), 0)):
                position += len(chunk)
                self.check_size(limit, position)
                if pace:
                    self._check_unpacked_size(limit, pace.projected_size())
                yield chunk

    def _pace(self, file: IO[bytes]) -> "Pace | None":
        """A stream's start need not tell how the rest unpacks."""
        if not self.compressed:
            return None
        from tiny_context.sources.compressed import Pace

        return Pace(file, self.size)

    def read_bytes(self, limit: Limit = DOCUMENT_SIZE) -> bytes:
        return b"".join(self.chunks(limit=limit))

    @cached_property
    def head(self) -> bytes:
        is_settled = time.time_ns() - self._own_stamp.ctime_ns > _COARSEST_TICK_NS
        with self.reading(), self._open_stored(start_only=True) as file:
            stored = file.read(_HEAD_BYTES)
        if not vars(self).setdefault("compression", compression_of(stored)):
            self._is_head_current = is_settled
            return stored
        with self.open(start_only=True) as file, self.reading():
            return file.read(_HEAD_BYTES)

    @property
    def is_all_in_head(self) -> bool:
        return len(self.head) < _HEAD_BYTES

    @cached_property
    def sample(self) -> str:
        """The head as text, decoded without a look at the rest of the file."""
        codec, bom, _ = detect_encoding(self.head, [], self.given_encoding)
        return self.head[bom:].decode(codec, "replace")

    @property
    def claimed_format(self) -> "Format | None":
        return self.formats.named(self.name)

    @cached_property
    def format(self) -> "Format":
        """What the file is, by its content. Raises for one that can't be read, saying what it is."""
        return self.formats.identify(self)

    @property
    def reader(self) -> str:
        """The name of the module that reads its format."""
        return self.formats.readers[self.format.name]

    @cached_property
    def encoding(self) -> Encoding:
        chunks = [self.head] if self.is_all_in_head else self._leading_lines()
        return detect_encoding(self.head, chunks, self.given_encoding)

    def _leading_lines(self) -> Iterator[bytes]:
        with self.open() as file, self.reading():
            while file.tell() < _ENCODING_SCAN_BYTES and (chunk := file.read(CHUNK_BYTES)):
                yield chunk if chunk.isascii() else chunk + file.readline(CHUNK_BYTES)

    def note(self, note: Note) -> None:
        """Record something met while reading, for `notes`."""
        self._reading_notes[note] = None

    @property
    def notes(self) -> list[Note]:
        """What was met while reading. Ask after reading, and keep them with anything that is cached."""
        notes = []
        if self.claimed_format not in (None, self.format):
            notes.append(
                Note(
                    Code.MISNAMED,
                    f"Named as {self.claimed_format}, but the content is {self.format}; read as {self.format}.",
                )
            )
        if not self.head:
            notes.append(
                Note(Code.EMPTY, "The file is empty (0 bytes). If it should have content, save or download it again.")
            )
        elif not self.format.is_binary and self.encoding.guessed:
            codec = self.encoding.codec
            notes.append(
                Note(Code.ENCODING, f"Not UTF-8; read as {_CODEC_NAMES.get(codec, codec)}. encoding overrules that.")
            )
        return [*notes, *self._reading_notes]

    def estimated_tokens(self) -> int:
        """Of a text file, from its first bytes and its size."""
        return round(estimate_tokens(self.sample) * max(self.likely_size / max(len(self.head), 1), 1))

    def settle(self) -> bool:
        """Whether what is read from now on may be cached under `stamp`.

        A second write within one tick of the file system's clock would leave the stamp as it is, so wait that out.
        """
        if self.content is not None or self.is_piped or not self.size:
            return False
        age = time.time_ns() - self.stamp.ctime_ns
        if self.stamp.ctime_ns % 1_000_000_000 == 0:
            return age > _COARSEST_TICK_NS
        if 0 <= age < _CLOCK_TICK_NS:
            time.sleep((_CLOCK_TICK_NS - age) / 1e9)
        return True

    def may_be_cached(self) -> bool:
        """Ask after reading."""
        return not self.is_partly_read and self.is_unchanged()

    def is_unchanged(self) -> bool:
        try:
            return self._with_companions(Stamp.of(self.path)) == self.stamp
        except OSError:
            return False


class PipedSource(Source):
    """A private copy of what came through a pipe. Its name says nothing of its format, and it is never cached."""

    is_piped = True


_CODEC_NAMES = {"cp932": "Shift-JIS (cp932)", "cp949": "EUC-KR (cp949)", "utf-16-le": "UTF-16", "utf-16-be": "UTF-16"}
