"""One run of the benchmark: its inputs, its servers and peers, and the faults that it has found."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import tiny_context_fixtures
from tiny_context_bench import peers
from tiny_context_bench.clients import Answer, McpClient

REPOSITORY = Path(__file__).parents[3]
PROGRAMS = Path(__file__).parent / "programs"

Writer = Callable[[Path, int], list[str]]
"""Writes an input of a size into a folder, and returns the phrases that a right answer holds."""


class Input(NamedTuple):
    folder: Path
    answer: list[str]

    @property
    def size_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())


class Timing(NamedTuple):
    seconds: float
    output: str


@dataclass(kw_only=True)
class Run:
    store: Path
    """Kept between runs."""
    scratch: Path
    quick: bool
    only: str = ""
    pdfs: list[Path] = field(default_factory=list)
    questions: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def trials(self, full: int) -> range:
        return range(1 if self.quick else full)

    def wants(self, name: str) -> bool:
        return self.only.lower() in name.lower()

    def require(self, holds: bool, fault: str) -> bool:
        if not holds and fault not in self.faults:
            self.faults.append(fault)
        return holds

    def check(self, name: str, reply: str, answer: Iterable[str]) -> bool:
        missing = [phrase for phrase in answer if phrase not in reply]
        return self.require(not missing, f"{name}: {missing[:3]} is not in the reply, which starts {reply[:200]!r}")

    def input(self, write: Writer, size: int) -> Input:
        """Written once, and again whenever a generator changes."""
        current = self.store / "inputs" / _generators_checksum()
        for stale in set(current.parent.glob("*")) - {current}:
            shutil.rmtree(stale)
        folder = current / f"{write.__name__.removeprefix('write_')}-{size}"
        answer = folder.with_suffix(".json")
        if not answer.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            answer.write_text(json.dumps(write(folder, size)))
            # Or the writing would go on beneath the first measurement.
            if sys.platform != "win32":
                os.sync()
        return Input(folder, json.loads(answer.read_text()))

    @contextmanager
    def environment(self) -> Iterator[dict[str, str]]:
        """Default settings, an empty cache and a home of its own."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as home:
            ignored = ("TINY_", "XDG_", "PYTHONDONTWRITEBYTECODE")
            inherited = {name: value for name, value in os.environ.items() if not name.startswith(ignored)}
            yield inherited | {"HOME": home, "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}

    @contextmanager
    def server(self, cwd: Path, **settings: str) -> Iterator[McpClient]:
        with self.environment() as environment, McpClient(cwd, environment | settings) as client:
            yield client

    def python_with(self, peer: peers.Peer | None) -> list[str] | None:
        if peer is None:
            return [sys.executable]
        return peers.python_with(peer, self.store / "peers", install=not self.quick or peer is peers.TOKENIZER)

    def ripgrep(self) -> str | None:
        return peers.ripgrep(self.store / "peers", install=not self.quick)

    def tesseract_data(self) -> Path | None:
        return peers.tesseract_data(self.store / "peers", install=not self.quick)

    def baseline(self, name: str, folder: Path, peer: peers.Peer | None = None) -> Timing | None:
        """The median time of a function in programs/baselines.py. None if a peer is missing or fails."""
        if not (python := self.python_with(peer)):
            return None
        with self.environment() as environment:
            command = [*python, "-P", str(PROGRAMS / "baselines.py"), name, str(len(self.trials(5)))]
            try:
                times, output = json.loads(timed(command, folder, environment).text.splitlines()[-1])
            except subprocess.CalledProcessError:
                if peer is None:
                    raise
                return None
        return Timing(median(times), output)

    def count_tokens(self, texts: list[str]) -> list[int] | None:
        if not (python := self.python_with(peers.TOKENIZER)):
            return None
        with self.environment() as environment:
            counted = timed([*python, "-P", str(PROGRAMS / "count_tokens.py")], self.scratch, environment, texts)
        return list(json.loads(counted.text))


def timed(command: list[str], cwd: Path, environment: dict[str, str], json_input: Any = None) -> Answer:
    """A whole process, from its start to its end."""
    given = json.dumps(json_input).encode()
    started = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, env=environment, input=given, stdout=subprocess.PIPE, check=True)
    return Answer(done.stdout.decode(), time.perf_counter() - started)


@cache
def _generators_checksum() -> str:
    folders = (Path(__file__).parent / "inputs", Path(tiny_context_fixtures.__file__).parent)
    sources = [path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py"))]
    return f"{zlib.crc32(b''.join(sources)):08x}"
