"""Loads that may not finish in one call. None is answered from a part of its rows, but a stack keeps its progress."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import duckdb

from tiny_context import cache
from tiny_context.database import literal
from tiny_context.inputs.selection import Selection
from tiny_context.model.context import active_call, deadline
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import CALL_TIME, READING_TIME
from tiny_context.model.notes import notes_from
from tiny_context.reply.phrases import byte_size, count, listing
from tiny_context.sources.source import Source
from tiny_context.sql import store
from tiny_context.sql.staging import RowFacts, TextTable
from tiny_context.sql.table import Choice, Table
from tiny_context.tables.readings import Style

_SLOW_TEXT_BYTES = 200_000
_NO_FIGURE = "A figure from part of the rows would be wrong, so none is given."


def time_limit_explained(selection: Selection) -> AbstractContextManager[None]:
    advice = "Narrow the glob." if selection.is_batch else "Split the file."
    return deadline(_overrun(_described(selection), advice), _seconds_left())


def _described(selection: Selection) -> str:
    sources = selection.sources
    what = count(len(sources), "file") if selection.is_batch else sources[0].name
    return f"{what} ({byte_size(sum(source.size for source in sources))})"


def _overrun(what: str, advice: str) -> str:
    return f"Loading {what} was stopped at {CALL_TIME}. {_NO_FIGURE} {advice}"


def _seconds_left() -> float:
    # A little early, so that this message comes before the runner's own.
    return CALL_TIME.value - (time.monotonic() - active_call().started) - min(CALL_TIME.value / 4, 1)


def refuse_if_partly_read(sources: Sequence[Source]) -> None:
    """A table may run on into the pages that are left."""
    unfinished = [source.name for source in sources if source.is_partly_read and source.format.pages]
    if unfinished and active_call().context.recognises:
        raise ToolError(f"Some pages of {listing(unfinished, 3)} are not read yet. {_NO_FIGURE} Call again to go on.")


class Progress:
    """Once a stack looks like taking long, the text of each file that was slow to read goes into the cache."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, selection: Selection, choice: Choice, folder: Path
    ) -> None:
        self._what, self._kept = _described(selection), 0
        self._connection, self._choice, self._folder = connection, choice, folder
        self._started, self._read, self._size = time.monotonic(), 0, sum(each.size for each in selection.sources)

    def _explain_time_limit(self) -> None:
        """Bring up to date what `time_limit_explained` would say."""
        if tell_runner := active_call().tell_runner:
            advice = f"The rows of {count(self._kept, 'file')} are kept: call again to go on, or narrow the glob."
            tell_runner("deadline", _seconds_left(), _overrun(self._what, advice))

    def restored(self, source: Source, load: Callable[[TextTable], int]) -> TextTable | None:
        if not _may_be_slow(source) or not (found := store.find(self._key(source))):
            return None
        with suppress(duckdb.IOException), self._attached(found[0], "READ_ONLY"):
            load(text := _from_data(found[1]["text"]))
            for note in notes_from(found[1]["notes"]):
                if note not in source.notes:
                    source.note(note)
            self._kept, self._size = self._kept + 1, self._size - source.size
            return text
        return None

    def keep(self, source: Source, text: TextTable) -> None:
        self._read += source.size
        expected = (time.monotonic() - self._started) * self._size / max(self._read, 1)
        is_long = expected > min(READING_TIME.value, CALL_TIME.value) / 2
        if is_long and not text.is_direct and _may_be_slow(source) and source.settle() and source.may_be_cached():
            path = self._folder / "part.duckdb"
            with self._attached(path, f"BLOCK_SIZE {1 << 14}"):
                self._connection.execute(f"CREATE TABLE part.text AS {text.query}")
            described = {"text": _to_data(text), "notes": source.notes}
            if store.keep(self._key(source), path, described):
                self._kept += 1
                self._explain_time_limit()
            path.unlink()

    def _key(self, source: Source) -> str:
        return cache.key_of(source, "text to stack", source.name, self._choice)

    @contextmanager
    def _attached(self, path: Path, options: str) -> Iterator[None]:
        self._connection.execute(f"ATTACH {literal(str(path))} AS part ({options})")
        try:
            yield
        finally:
            self._connection.execute("DETACH part")


def _may_be_slow(source: Source) -> bool:
    return source.format.is_binary or source.likely_size > _SLOW_TEXT_BYTES


def _to_data(text: TextTable) -> dict[str, Any]:
    return asdict(replace(text, query="FROM part.text", samples=[])) | {"samples": text.samples}


def _from_data(data: dict[str, Any]) -> TextTable:
    facts, marked = data["facts"], data["facts"]["marked"].items()
    typed: dict[str, Any] = {
        "samples": list(map(Counter, data["samples"])),
        "styles": [Style(*each[:2], *map(frozenset, each[2:])) for each in data["styles"]],
        "table": Table.from_data(data["table"]),
        "facts": RowFacts(set(facts["totals"]), {name: set(rows) for name, rows in marked}, set(facts["breaks"])),
        "already_typed": frozenset(data["already_typed"]),
    }
    return TextTable(**data | typed)
