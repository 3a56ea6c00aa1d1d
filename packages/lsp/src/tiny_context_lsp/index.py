"""The workspace's headings, slides, sheets and definitions, read in the background and kept by each file's stamp."""

import asyncio
import heapq
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tiny_context import ToolError
from tiny_context_lsp.editor import Editor
from tiny_context_lsp.jobs.outlines import Section, Stamp, files_with_names, named_sections
from tiny_context_lsp.jobs.search import build_search_index
from tiny_context_lsp.lane import Lane

_MOST_SYMBOLS = 300
_PATIENCE_SECONDS = 5.0
"""How long a request waits for the index, before it answers from the files that have been read."""
_FIRST_PATIENCE_SECONDS = 30.0
"""From the start. Until then, a partial answer would mostly be an empty one."""
_UNREADABLE_NAMED = 3


class _File(NamedTuple):
    stamp: Stamp | None
    sections: list[Section]


class Index:
    def __init__(self, editor: Editor, background_lane: Lane, lane: Lane) -> None:
        self._editor, self._background_lane, self._lane = editor, background_lane, lane
        self._files: dict[str, _File] = {}
        self._reading: asyncio.Task[None] | None = None
        self._building: asyncio.Task[None] | None = None
        self._patient_until = 0.0

    def start(self) -> None:
        """Read the workspace afresh, and have the first search find its index built."""
        for task in (self._reading, self._building):
            if task:
                task.cancel()
        self._reading = None
        folders = self._editor.folders
        self._files = {path: file for path, file in self._files.items() if any(map(Path(path).is_relative_to, folders))}
        self._patient_until = time.monotonic() + _FIRST_PATIENCE_SECONDS
        # An editor started in the home folder is not asking for all of it to be read.
        if not any(Path.home().is_relative_to(folder) for folder in folders):
            self._building = self._editor.start_task(self._build(self._refresh()))

    async def matching(self, query: str) -> list[tuple[str, Section]]:
        """Each with its file's path, best first."""
        await asyncio.wait([self._refresh()], timeout=max(_PATIENCE_SECONDS, self._patient_until - time.monotonic()))
        by_path = {path: file.sections for path, file in self._files.items()}
        for path, text in self._editor.unsaved().items():
            if str(path) in by_path or not path.exists():
                with suppress(ToolError):
                    by_path[str(path)] = await self._lane.run(
                        named_sections, str(path), self._editor.counting, buffers={path: text}
                    )
        best = heapq.nsmallest(_MOST_SYMBOLS, _ranked(by_path, query), key=lambda found: found[0])
        return [(path, section) for _, path, section in best]

    def _refresh(self) -> asyncio.Task[None]:
        if self._reading is None or self._reading.done():
            self._reading = self._editor.start_task(self._read_changes())
        return self._reading

    async def _build(self, reading: asyncio.Task[None]) -> None:
        await reading
        if self._files:
            async with self._editor.showing_progress("Indexing for search") as report:
                with suppress(ToolError):  # A search will say what is wrong.
                    scope = self._editor.folders, self._editor.settings.source_code
                    await self._background_lane.run(build_search_index, *scope, progress=report)

    async def _read_changes(self) -> None:
        editor = self._editor
        try:
            stamps = await self._lane.run(files_with_names, editor.folders, editor.settings.source_code)
        except ToolError as error:
            editor.warn_once(f"The workspace could not be listed. {error}")
            return
        self._files = {path: file for path, file in self._files.items() if stamps.get(path) == file.stamp}
        if not (changed := [path for path in stamps if path not in self._files]):
            return
        unreadable = []
        async with editor.showing_progress("Reading documents") as report:
            # Smallest first, so that one huge file holds up no others.
            for done, path in enumerate(sorted(changed, key=lambda path: stamps[path] or ())):
                report(done, len(changed), os.path.basename(path))
                try:
                    sections = await self._background_lane.run(named_sections, path, editor.counting)
                except ToolError as error:
                    editor.log(str(error) if path in str(error) else f"{path}: {error}")
                    unreadable.append(os.path.basename(path))
                    sections = []
                self._files[path] = _File(stamps[path], sections)
        if unreadable:
            more = len(unreadable) - _UNREADABLE_NAMED
            names = ", ".join(unreadable[:_UNREADABLE_NAMED]) + (f" and {more:,} more" if more > 0 else "")
            editor.warn_once(f"Could not read {names}. The server's log says why.")


def _ranked(by_path: dict[str, list[Section]], query: str) -> Iterator[tuple[tuple[int, int], str, Section]]:
    """The whole name, then its start, then all the words in any order, then the letters in order."""
    words = query.casefold().split()
    phrase, letters = " ".join(words), "".join(words)
    for path, sections in by_path.items():
        for section in sections:
            name = section.name.casefold()
            if all(word in name for word in words):
                yield (0 if name.startswith(phrase) else 1, len(name) if words else 0), path, section
            elif _has_in_order(name, letters):
                yield (2, len(name)), path, section


def _has_in_order(name: str, letters: str) -> bool:
    rest = iter(name)
    return all(letter in rest for letter in letters)
