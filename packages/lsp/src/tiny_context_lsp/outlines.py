"""The outlines of open files, each worked out once for each version."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from tiny_context import ToolError
from tiny_context_lsp.editor import LARGEST_BUFFER, Editor
from tiny_context_lsp.jobs.outlines import Section, sections_of, stamp_of
from tiny_context_lsp.lane import Lane
from tiny_context_lsp.positions import Counting


class _Outline(NamedTuple):
    state: object
    sections: asyncio.Task[list[Section]]


class Outlines:
    """Symbols and folds are asked for together, and share one job."""

    def __init__(self, editor: Editor, typing_lane: Lane, lane: Lane) -> None:
        self._editor, self._typing_lane, self._lane = editor, typing_lane, lane
        self._latest: dict[str, _Outline] = {}
        self._last_parsed: dict[str, tuple[str, list[Section]]] = {}
        """Of JSON and the like, which have no outline of their own while they are half typed."""

    async def of(self, path: str) -> list[Section]:
        text = self._editor.text_of(path)
        state = stamp_of(path) if text is None else text
        if path not in self._latest or self._latest[path].state != state:
            self._drop(path)
            self._latest[path] = _Outline(state, self._editor.start_task(self._read(path, text)))
        task = self._latest[path].sections
        # Unlike an await, this leaves the job running for others if the request is cancelled.
        await asyncio.wait([task])
        if not task.cancelled():
            return task.result()
        return await self.of(path) if path in self._latest and self._latest[path].sections is not task else []

    def forget(self, path: str) -> None:
        self._drop(path)
        self._last_parsed.pop(path, None)

    def _drop(self, path: str) -> None:
        if outline := self._latest.pop(path, None):
            outline.sections.cancel()

    async def _read(self, path: str, text: str | None) -> list[Section]:
        counting = self._editor.counting
        try:
            if text is None:
                return await self._lane.run(sections_of, path, counting)
            if len(text) <= LARGEST_BUFFER:
                sections = await self._typing_lane.run(sections_of, path, counting, buffers={Path(path): text})
                if sections and sections[0].kind == "key":
                    self._last_parsed[path] = text, sections
                elif not sections and path in self._last_parsed:
                    return _carried_over(*self._last_parsed[path], text, counting)
                return sections
            self._editor.warn_of_size(path)
        except ToolError as error:
            self._editor.warn_once(str(error))
        return []


def _carried_over(old_text: str, sections: list[Section], text: str, counting: Counting) -> list[Section]:
    """An earlier version's sections at their new lines, less those that begin in what has been edited since."""
    old, new = counting.split(old_text), counting.split(text)
    edit_start = _shared_length(old, new)
    edit_end = len(old) - _shared_length(old[edit_start:][::-1], new[edit_start:][::-1])

    def moved(line: int) -> int:
        return line if line < edit_start else max(max(line, edit_end - 1) + len(new) - len(old), 0)

    kept, lost_level = [], None
    for section in sections:
        if lost_level is not None and section.level > lost_level:
            continue
        lost_level = section.level if edit_start <= section.first < edit_end else None
        if lost_level is None:
            first, last, filled = map(moved, (section.first, section.last, section.last_filled))
            width = counting.width(new[min(last, len(new) - 1)])
            kept.append(section._replace(first=first, last=last, last_width=width, last_filled=filled))
    return kept


def _shared_length(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (before, after) in pairs if before != after), min(len(old), len(new)))
