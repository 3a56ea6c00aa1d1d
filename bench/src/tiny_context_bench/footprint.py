"""The memory of a server with all its workers and their helpers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

_POLL_SECONDS = 0.05


@dataclass
class Footprint:
    before: int
    peak: int


@contextmanager
def footprint(pid: int) -> Iterator[Footprint]:
    main, ended = psutil.Process(pid), threading.Event()
    seen = Footprint(before := _held_bytes(main), before)

    def sample() -> None:
        while not ended.wait(_POLL_SECONDS):
            seen.peak = max(seen.peak, _held_bytes(main))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield seen
    finally:
        ended.set()
        sampler.join()


def _held_bytes(main: psutil.Process) -> int:
    """Where the system can tell, a page that several processes share counts once."""
    total = 0
    for process in (main, *main.children(recursive=True)):
        with suppress(psutil.Error):
            held = process.memory_full_info()
            total += getattr(held, "pss", held.rss)
    return total
