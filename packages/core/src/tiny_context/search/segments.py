"""A segment: an immutable inverted index of some files, with their passages.

It is one file of checksummed blocks with a directory at the end, so a search reads only the blocks that it needs, and
damage is always noticed. Nothing is ever updated in place, so processes share segments without locks.
"""

import io
import json
import zlib
from _blake2 import blake2b  # What hashlib offers, without its loading OpenSSL.
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import accumulate, chain
from typing import IO, Any, NamedTuple

from tiny_context.formats import Layout
from tiny_context.model.collector import collector_paused
from tiny_context.search.passages import Passage
from tiny_context.search.postings import postings_of
from tiny_context.search.terms import chunks_of, definition_term

QUOTED_KEY = "> "
"""Lists the passages that quote earlier messages. No word has this key."""
_FULL_CHARACTERS = 24 << 20
_FULL_CHUNKS = 300_000
"""Distinct ones. These two bound the memory that indexing takes."""
_COMPRESSED_CHARACTERS = 2 << 20
"""Bigger segments are compressed, so that the index of a big tree fits in the cache."""
_KEYS_IN_BLOCK = 128
_PASSAGES_IN_BLOCK = 8
_Place = tuple[int, int, int]
"""A block's offset, size and checksum."""
_numbers = partial(array, "I")


class DamagedIndex(Exception):
    pass


class FileFacts(NamedTuple):
    """What a search needs to know of a file without opening it. Most files of a folder have the same."""

    layout: str = ""
    language: str = ""
    notes: str = ""
    """As JSON."""
    scanned: bool = False
    """Too big to index, so it is scanned for each query."""
    unsupported: str = ""
    """Why it has no text."""
    reader: str = ""
    """The module that read it. The file is indexed again when that module's version changes."""
    reader_version: str = ""
    deletions_start: int | None = None
    """The passages from this offset on are words that tracked changes delete."""
    has_formulas: bool = False
    is_english: bool = False
    """Evidently so, where `language` is only a default."""

    def is_deleted(self, offset: int) -> bool:
        return self.deletions_start is not None and offset >= self.deletions_start


class Packed(NamedTuple):
    """A segment as it is stored."""

    name: str
    """It stands for the whole content."""
    data: bytes


_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def _packed(value: object) -> bytes:
    return _as_json(value).encode("utf-8", "surrogatepass")


def _unpacked(data: bytes) -> Any:
    return json.loads(data.decode("utf-8", "surrogatepass"))


def _zstd() -> Any:
    from tiny_context.sources.compressed import zstd_library

    return zstd_library()


class SegmentWriter:
    def __init__(self) -> None:
        self._begin()

    def _begin(self) -> None:
        self._identities: list[str] = []
        self._kinds: dict[FileFacts, int] = {}
        self._kind_of_file: list[int] = []
        self._tokens: list[int] = []
        self._characters = 0
        self._firsts = [0]
        self._passages: list[Passage] = []
        self._chunks: dict[str, defaultdict[bytes, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._marks: defaultdict[str, list[int]] = defaultdict(list)
        self._data = bytearray()
        self._compress: Callable[[bytes], bytes] | None = None

    def add(self, identity: str, facts: FileFacts, tokens: int, passages: Iterable[Passage]) -> None:
        """`identity` changes whenever the file does."""
        postings, is_code = self._chunks[facts.language], facts.layout == Layout.CODE
        for number, passage in enumerate(passages, len(self._passages)):
            self._passages.append(passage)
            text = passage.text
            self._characters += len(text)
            if not is_code:
                above = (line for line in passage.table.split("\n") if line not in text) if passage.table else ()
                text = "\n".join([passage.heading, *above, text])
            elif passage.heading or passage.constants:
                for name in filter(None, [passage.heading, *passage.constants.split()]):
                    self._marks[definition_term(name) + " "].append(number)
            if passage.is_quoted:
                self._marks[QUOTED_KEY].append(number)
            for chunk in chunks_of(text):
                postings[chunk].append(number)
        self._identities.append(identity)
        self._kind_of_file.append(self._kinds.setdefault(facts, len(self._kinds)))
        self._tokens.append(tokens)
        self._firsts.append(len(self._passages))

    @property
    def is_full(self) -> bool:
        return self._characters > _FULL_CHARACTERS or sum(map(len, self._chunks.values())) > _FULL_CHUNKS

    def finish(self) -> list[Packed]:
        """The segment of the files added so far, if there are any. Later ones go into a new one."""
        if not self._identities:
            return []
        if is_compressed := self._characters > _COMPRESSED_CHARACTERS:
            compressor = _zstd().ZstdCompressor(level=1)
            self._compress = partial(compressor.compress, mode=compressor.FLUSH_FRAME)
        starts = range(0, len(self._passages), _PASSAGES_IN_BLOCK)
        passage_places = [self._block(_packed(self._passages[at : at + _PASSAGES_IN_BLOCK])) for at in starts]
        with collector_paused():
            postings = self._write_postings()
        directory = postings | {
            "identities": self._block("\0".join(self._identities).encode("utf-8", "surrogatepass")),
            "kinds": list(self._kinds),
            "files": self._block(array("Q", self._kind_of_file + self._tokens + self._firsts).tobytes()),
            "passages": self._places(passage_places),
            "lengths": self._block(_numbers([len(passage.text) for passage in self._passages]).tobytes()),
            "characters": self._characters,
            "compressed": is_compressed,
        }
        self._compress = None
        self._data += array("Q", self._block(listed := _packed(directory))).tobytes()
        packed = Packed(blake2b(listed, digest_size=16).hexdigest(), bytes(self._data))
        self._begin()
        return [packed]

    def _write_postings(self) -> dict[str, object]:
        keys, lists, spellings = list(self._marks), list(self._marks.values()), [""]
        while self._chunks:
            language, chunks = self._chunks.popitem()
            for every, own in zip((keys, lists, spellings), postings_of(chunks, language), strict=True):
                every += own  # type: ignore[operator]
        order, places = sorted(range(len(keys)), key=keys.__getitem__), []
        for at in range(0, len(keys), _KEYS_IN_BLOCK):
            block = order[at : at + _KEYS_IN_BLOCK]
            names, numbers = "\n".join(map(keys.__getitem__, block)), list(map(lists.__getitem__, block))
            ends = accumulate(map(len, numbers), initial=0)
            places.append(self._block(b"".join([names.encode(), b"\0", _numbers([*ends, *chain(*numbers)])])))
        return {
            "first_keys": self._block("\n".join(keys[at] for at in order[::_KEYS_IN_BLOCK]).encode()),
            "postings": self._places(places),
            "spellings": self._block("\n".join([*spellings, ""]).encode()),
        }

    def _block(self, data: bytes) -> _Place:
        data = self._compress(data) if self._compress else data
        self._data += data
        return len(self._data) - len(data), len(data), zlib.crc32(data)

    def _places(self, places: list[_Place]) -> _Place:
        return self._block(array("Q", [number for place in places for number in place]).tobytes())


class Segment:
    """Passages are numbered from zero, file after file. Any method may raise DamagedIndex."""

    def __init__(self, file: IO[bytes], name: str = "", path: str = "") -> None:
        self.name, self.path = name, path
        """Its key and its file in the cache, if it is there."""
        self._file, self._is_compressed = file, False
        try:
            self.size = file.seek(-24, io.SEEK_END)
            place = array("Q", file.read(24))
            self._directory = _unpacked(self._read(*place))
        except (OSError, ValueError) as error:
            raise DamagedIndex from error
        self._is_compressed = self._directory["compressed"]
        self.identities = self._read(*self._directory["identities"]).decode("utf-8", "surrogatepass").split("\0")
        self.kinds = list(map(FileFacts._make, self._directory["kinds"]))
        numbers, files = array("Q", self._read(*self._directory["files"])), len(self.identities)
        self.files = list(map(self.kinds.__getitem__, numbers[:files]))
        self.tokens, self.firsts = numbers[files : 2 * files], numbers[2 * files :]
        """Each file's first passage, and then the number of passages."""
        self.characters: int = self._directory["characters"]
        self.lengths = _numbers(self._read(*self._directory["lengths"]))
        self._passage_block: tuple[int, list[Any]] = (-1, [])

    def _read(self, offset: int, size: int, checksum: int) -> bytes:
        if offset + size > self.size:
            raise DamagedIndex
        try:
            self._file.seek(offset)
            data = self._file.read(size)
        except OSError as error:
            raise DamagedIndex from error
        if zlib.crc32(data) != checksum:
            raise DamagedIndex
        return _zstd().decompress(data) if self._is_compressed else data

    @cached_property
    def _first_keys(self) -> list[str]:
        keys = self._read(*self._directory["first_keys"]).decode()
        return keys.split("\n") if keys else []

    @cached_property
    def _places(self) -> dict[str, "array[int]"]:
        return {kind: array("Q", self._read(*self._directory[kind])) for kind in ("postings", "passages")}

    def _numbered_block(self, kind: str, index: int) -> bytes:
        return self._read(*self._places[kind][3 * index : 3 * index + 3])

    def postings(self, prefix: str) -> Iterator["array[int]"]:
        """A passage's number for each occurrence of the keys that start so."""
        beyond = prefix + "\U0010ffff"
        first = max(bisect_left(self._first_keys, prefix) - 1, 0)
        for index in range(first, bisect_right(self._first_keys, beyond)):
            names, _, rest = self._numbered_block("postings", index).partition(b"\0")
            keys, numbers = names.decode().split("\n"), _numbers(rest)
            lists = len(keys) + 1
            start, end = bisect_left(keys, prefix), bisect_left(keys, beyond)
            yield numbers[lists + numbers[start] : lists + numbers[end]]

    def passage(self, number: int) -> Passage:
        index, at = divmod(number, _PASSAGES_IN_BLOCK)
        if self._passage_block[0] != index:
            self._passage_block = index, _unpacked(self._numbered_block("passages", index))
        return Passage(*self._passage_block[1][at])

    def facts_of(self, number: int) -> FileFacts:
        return self.files[bisect_right(self.firsts, number) - 1]

    def numbers_of(self, file: int) -> range:
        return range(self.firsts[file], self.firsts[file + 1])

    @cached_property
    def spellings(self) -> str:
        """Its words, each between newlines."""
        return self._read(*self._directory["spellings"]).decode()
