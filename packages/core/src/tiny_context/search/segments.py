"""A segment: an immutable inverted index of some files, with their passages.

It is one file of checksummed blocks with a directory at the end, so a search reads only the blocks that it needs, and
damage is always noticed. Nothing is ever updated in place, so processes share segments without locks.
"""

import io
import json
import zlib
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import accumulate
from typing import IO, Any, NamedTuple

from tiny_context.formats import Layout
from tiny_context.search.passages import Passage
from tiny_context.search.terms import chunks_of, definition_term, terms_of, words_of

QUOTED_KEY = "> "
"""Lists the passages that quote earlier messages. No word has this key."""
_FULL_CHARACTERS = 24 << 20
_FULL_CHUNKS = 300_000
"""Distinct ones. These two bound the memory that indexing takes."""
_KEYS_IN_BLOCK = 128
_PASSAGES_IN_BLOCK = 8
_Place = tuple[int, int, int]
"""A block's offset, size and checksum."""
_numbers = partial(array, "I")


class DamagedIndex(Exception):
    pass


class FileFacts(NamedTuple):
    """What a search needs to know of a file without opening it."""

    identity: str
    """Changes whenever the file does."""
    layout: str = ""
    language: str = ""
    tokens: int = 0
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


def _packed(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "surrogatepass")


def _unpacked(data: bytes) -> Any:
    return json.loads(data.decode("utf-8", "surrogatepass"))


class SegmentWriter:
    def __init__(self) -> None:
        self.files: list[FileFacts] = []
        self._characters = 0
        self._firsts = [0]
        self._passages: list[Passage] = []
        self._chunks: dict[str, defaultdict[bytes, array[int]]] = defaultdict(lambda: defaultdict(_numbers))
        self._keys: defaultdict[str, array[int]] = defaultdict(_numbers)
        self._data = bytearray()

    def add(self, facts: FileFacts, passages: Iterable[Passage] = ()) -> None:
        postings = self._chunks[facts.language]
        for number, passage in enumerate(passages, len(self._passages)):
            self._passages.append(passage)
            self._characters += len(passage.text)
            text = passage.text
            if facts.layout != Layout.CODE:
                above = (line for line in passage.table.split("\n") if line not in text) if passage.table else ()
                text = "\n".join([passage.heading, *above, text])
            else:
                for name in filter(None, [passage.heading, *passage.constants.split()]):
                    self._keys[definition_term(name) + " "].append(number)
            if passage.is_quoted:
                self._keys[QUOTED_KEY].append(number)
            for chunk in chunks_of(text):
                postings[chunk].append(number)
        self.files.append(facts)
        self._firsts.append(len(self._passages))

    @property
    def is_full(self) -> bool:
        return self._characters > _FULL_CHARACTERS or sum(map(len, self._chunks.values())) > _FULL_CHUNKS

    def finish(self) -> bytes:
        spellings = self._analyse()
        keys = sorted(self._keys)
        key_blocks = [keys[at : at + _KEYS_IN_BLOCK] for at in range(0, len(keys), _KEYS_IN_BLOCK)]
        starts = range(0, len(self._passages), _PASSAGES_IN_BLOCK)
        passage_places = [self._block(_packed(self._passages[at : at + _PASSAGES_IN_BLOCK])) for at in starts]
        directory = {
            "files": list(zip(*self.files, strict=True)),
            "firsts": self._firsts,
            "full": self.is_full,
            "first_keys": "\n".join(block[0] for block in key_blocks),
            "postings": self._places([self._postings_block(block) for block in key_blocks]),
            "passages": self._places(passage_places),
            "lengths": self._block(_numbers(len(passage.text) for passage in self._passages).tobytes()),
            "spellings": self._block("\n".join(["", *sorted(spellings), ""]).encode()),
        }
        self._data += array("Q", self._block(_packed(directory))).tobytes()
        return bytes(self._data)

    def _analyse(self) -> set[str]:
        """File each chunk's passages under `term word` keys, and return the words."""
        spellings: set[str] = set()
        for language, chunks in self._chunks.items():
            words: defaultdict[str, array[int]] = defaultdict(_numbers)
            for chunk, numbers in chunks.items():
                for word in words_of(chunk):
                    words[word] += numbers
            for word, numbers in words.items():
                for term in terms_of(word, language):
                    self._keys[f"{term} {word} "] += numbers
            spellings.update(word for word in words if len(word) > 2 and not word[0].isdigit())
        return spellings

    def _postings_block(self, keys: list[str]) -> _Place:
        lists = [self._keys[key] for key in keys]
        ends = _numbers(accumulate(map(len, lists), initial=0))
        return self._block(b"".join(["\n".join(keys).encode(), b"\0", ends, *lists]))

    def _block(self, data: bytes) -> _Place:
        self._data += data
        return len(self._data) - len(data), len(data), zlib.crc32(data)

    def _places(self, places: list[_Place]) -> _Place:
        return self._block(array("Q", [number for place in places for number in place]).tobytes())


class Segment:
    """Passages are numbered from zero, file after file. Any method may raise DamagedIndex."""

    def __init__(self, file: IO[bytes], name: str = "", path: str = "") -> None:
        self.name, self.path = name, path
        """Its key and its file in the cache, if it is there."""
        self._file = file
        try:
            self._size = file.seek(-24, io.SEEK_END)
            place = array("Q", file.read(24))
            self._directory = _unpacked(self._read(*place))
        except (OSError, ValueError) as error:
            raise DamagedIndex from error
        self.files = list(map(FileFacts._make, zip(*self._directory["files"], strict=True)))
        self.firsts: list[int] = self._directory["firsts"]
        """Each file's first passage, and then the number of passages."""
        self.is_full: bool = self._directory["full"]
        self.lengths = _numbers(self._read(*self._directory["lengths"]))
        self._passage_block: tuple[int, list[Any]] = (-1, [])

    def _read(self, offset: int, size: int, checksum: int) -> bytes:
        if offset + size > self._size:
            raise DamagedIndex
        try:
            self._file.seek(offset)
            data = self._file.read(size)
        except OSError as error:
            raise DamagedIndex from error
        if zlib.crc32(data) != checksum:
            raise DamagedIndex
        return data

    @cached_property
    def _first_keys(self) -> list[str]:
        keys: str = self._directory["first_keys"]
        return keys.split("\n") if keys else []

    @cached_property
    def _places(self) -> dict[str, "array[int]"]:
        return {kind: array("Q", self._read(*self._directory[kind])) for kind in ("postings", "passages")}

    def _numbered_block(self, kind: str, index: int) -> bytes:
        return self._read(*self._places[kind][3 * index : 3 * index + 3])

    def postings(self, prefix: str) -> Iterator[tuple[str, "array[int]"]]:
        """Each key that starts so, with a passage number for each occurrence."""
        first = max(bisect_right(self._first_keys, prefix) - 1, 0)
        for index in range(first, bisect_right(self._first_keys, prefix + "\U0010ffff")):
            names, _, rest = self._numbered_block("postings", index).partition(b"\0")
            keys, numbers = names.decode().split("\n"), _numbers(rest)
            lists = len(keys) + 1
            for at, key in enumerate(keys):
                if key.startswith(prefix):
                    yield key, numbers[lists + numbers[at] : lists + numbers[at + 1]]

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
