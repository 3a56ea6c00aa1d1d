"""The passages of an index as vectors, kept in the cache in blocks.

A search makes the blocks that it lacks if they are few. Otherwise it starts this module as a program, which makes them
at low priority and ends.
"""

import os
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tiny_context import cache
from tiny_context.cache.versions import version_of
from tiny_context.formats import Layout
from tiny_context.search.index import Index
from tiny_context.search.passages import Passage
from tiny_context.search.segments import DamagedIndex, FileFacts, Segment
from tiny_context.semantic.catalogue import ENGLISH_MODEL, MODELS, Model
from tiny_context.semantic.networks import DIMENSIONS, Array, BrokenModel, networks_in
from tiny_context.semantic.store import folder_of

MOST_PASSAGES = 200_000
_MODULE = "tiny_context.search.vectors"
_BLOCK = 256
_WORTH_WAITING_FOR = 500
_WORTH_WAITING_FOR_IN_ONE_FILE = 2_500
"""Passages. A miss costs the caller a turn, and one file is seldom asked many questions."""
_SILENT_SECONDS = 120
_builders: list["subprocess.Popen[bytes]"] = []


def can_read(model: Model, facts: FileFacts) -> bool:
    """Rows and log lines are found by their exact words."""
    return facts.layout != Layout.RECORDS and (facts.is_english or model is not ENGLISH_MODEL)


def text_for_model(passage: Passage) -> str:
    about = " > ".join(filter(None, [*passage.heading.split("\n"), passage.table]))
    return " ".join(f"{about}: {passage.text}".removeprefix(": ").split())


class _Block(NamedTuple):
    model: Model
    segment: Segment
    first: int
    recipe: str
    """The version of this module in the process that wants it, which a builder started after an upgrade lacks."""

    @property
    def numbers(self) -> range:
        return range(self.first, min(self.first + _BLOCK, len(self.segment.lengths)))

    @property
    def readable(self) -> list[int]:
        return [number for number in self.numbers if can_read(self.model, self.segment.facts_of(number))]

    @property
    def path(self) -> Path | None:
        key = f"{folder_of(self.model).name} {os.path.basename(self.segment.path)} {self.first} {self.recipe}"
        return cache.entry_path(Model.__module__, key, ".vectors") if self.segment.path else None

    def stored(self) -> Array | None:
        with suppress(OSError):
            data = path.read_bytes() if (path := self.path) else b""
            if data[:4] == zlib.crc32(data[4:]).to_bytes(4) and len(data) == 4 + len(self.numbers) * DIMENSIONS:
                return np.frombuffer(data, np.int8, offset=4).reshape(-1, DIMENSIONS)
        return None

    def make(self, **options: int) -> Array:
        texts = dict.fromkeys(self.numbers, "") | {at: text_for_model(self.segment.passage(at)) for at in self.readable}
        vectors = networks_in(folder_of(self.model)).vectors(list(texts.values()), **options)
        if path := self.path:
            with cache.storing(path) as temporary:
                temporary.write_bytes(zlib.crc32(vectors.tobytes()).to_bytes(4) + vectors.tobytes())
        return vectors


def _blocks(model: Model, segments: Sequence[Segment], recipe: str) -> Iterator[_Block]:
    return (_Block(model, each, first, recipe) for each in segments for first in range(0, len(each.lengths), _BLOCK))


def vectors_of(index: Index, model: Model) -> list[Array] | str:
    """Blocks with a row for each of the index's passages, in order. Or else, why they can't be had yet."""
    if index.passage_count > MOST_PASSAGES:
        return f"the files have over {MOST_PASSAGES:,} passages"
    blocks = list(_blocks(model, index.segments, version_of(_MODULE)))
    stored = [block.stored() for block in blocks]
    lacking = [block for block, vectors in zip(blocks, stored, strict=True) if vectors is None]
    most = _WORTH_WAITING_FOR if len(index.facts) > 1 else _WORTH_WAITING_FOR_IN_ONE_FILE
    if sum(len(block.readable) for block in lacking) * model.cost <= most:
        return [block.make() if vectors is None else vectors for block, vectors in zip(blocks, stored, strict=True)]
    if not (paths := list(dict.fromkeys(block.segment.path for block in lacking if block.segment.path))):
        return "the rest can't be cached"
    _start_builder(model, paths)
    return f"the rest are being read in the background ({1 - len(lacking) / len(blocks):.0%} done)"


def _start_builder(model: Model, segments: list[str]) -> None:
    """One at a time for a cache. It shows that it is alive by touching a marker."""
    _builders[:] = [each for each in _builders if each.poll() is None]
    marker = Path(segments[0]).with_name("building")
    with suppress(OSError):
        if time.time() - marker.stat().st_mtime > _SILENT_SECONDS:
            marker.unlink()
    with suppress(OSError):
        marker.touch(exist_ok=False)
        nowhere = subprocess.DEVNULL
        flags = getattr(subprocess, "IDLE_PRIORITY_CLASS", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0)
        command = [sys.executable, "-P", "-m", _MODULE, model.name, version_of(_MODULE), str(marker), *segments]
        _builders.append(
            subprocess.Popen(
                command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True, creationflags=flags
            )
        )


def _build(model: Model, recipe: str, marker: Path, segments: Sequence[str]) -> None:
    if hasattr(os, "nice"):
        os.nice(15)
    for path in map(Path, segments):
        with suppress(OSError, DamagedIndex, BrokenModel), path.open("rb", buffering=0) as file:
            for block in _blocks(model, [Segment(file, path=str(path))], recipe):
                # Clearing the cache or removing the model ends the work.
                if not path.exists() or not folder_of(model).exists():
                    break
                os.utime(marker)
                if block.stored() is None:
                    block.make(threads=max((os.cpu_count() or 1) // 2, 1))
    cache.discard(marker)


if __name__ == "__main__":
    _build(MODELS[sys.argv[1]], sys.argv[2], Path(sys.argv[3]), sys.argv[4:])
