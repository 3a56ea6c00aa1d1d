"""Recognising a file's pictures: several at once, each cached by itself, for as long as the call has time."""

import json
import os
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from tiny_context import cache
from tiny_context.formats.ocr.recognised import Greys, Recognised
from tiny_context.model.context import active_call, report_progress
from tiny_context.model.limits import CALL_MEMORY, CALL_TIME, OCR_TIME
from tiny_context.model.notes import Code, Note
from tiny_context.sources.source import Source

if TYPE_CHECKING:
    from concurrent.futures import Future

_MOST_AT_ONCE = 4
_BYTES_EACH = 700 << 20
_POLL_SECONDS = 0.2

_known: WeakKeyDictionary[Source, dict[str, Recognised]] = WeakKeyDictionary()
"""A call may read a file twice, for its text and its tables, and may have no cache."""


def recognise_all(
    source: Source, pictures: Mapping[str, Callable[[], Greys]], wanted: Iterable[str]
) -> dict[str, Recognised]:
    """By name, those that are cached, and in order as many of the others that are `wanted` as there is time for."""
    known = _known.setdefault(source, {})
    may_cache = source.settle()
    entries = {name: _entry(source, name) if may_cache else None for name in pictures if name not in known}
    for name, entry in entries.items():
        with suppress(OSError, zlib.error):
            if entry:
                known[name] = Recognised.from_data(json.loads(zlib.decompress(entry.read_bytes())))
    waiting = {name: pictures[name] for name in wanted if name not in known}
    is_kept = all(entry and os.access(entry.parent, os.W_OK) for entry in entries.values())
    for name, recognised in _in_parallel(waiting, is_kept) if waiting and active_call().context.recognises else ():
        known[name] = recognised
        if (entry := entries[name]) and source.is_unchanged():
            with cache.storing(entry) as temporary:
                temporary.write_bytes(zlib.compress(json.dumps(recognised).encode()))
    if not is_kept and waiting.keys() - known.keys():
        source.note(
            Note(Code.LIMIT, f"With no usable cache, each call starts OCR afresh, and has half of {CALL_TIME}.")
        )
    return known


def _entry(source: Source, name: str) -> Path | None:
    return cache.entry_path(__name__, cache.key_of(source, "recognised", name), ".ocr")


def _has_time(is_kept: bool) -> bool:
    """A call always takes one step, so that calling again gets to the end. With no cache, calling again is no use."""
    call = active_call()
    seconds = min(OCR_TIME.value, CALL_TIME.value / 2) if is_kept else CALL_TIME.value / 2
    return not call.has_recognised or time.monotonic() < call.started + seconds


def _in_parallel(waiting: dict[str, Callable[[], Greys]], is_kept: bool) -> Iterable[tuple[str, Recognised]]:
    """Pictures are drawn in this thread, since their readers serve only one."""
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    from tiny_context.formats.ocr.engine import recognise
    from tiny_context.formats.ocr.networks import networks

    at_once = max(min(os.cpu_count() or 1, _MOST_AT_ONCE, CALL_MEMORY.bytes // _BYTES_EACH), 1)
    names, done = list(reversed(waiting)), 0
    running: dict[Future[Recognised], str] = {}
    with ThreadPoolExecutor(at_once) as pool:
        while True:
            while names and len(running) < at_once and _has_time(is_kept):
                active_call().has_recognised = True
                name = names.pop()
                running[pool.submit(recognise, waiting[name](), networks())] = name
            if not running:
                return
            report_progress(done, len(waiting), "Recognising text")
            for finished in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                done += 1
                yield running.pop(finished), finished.result()
