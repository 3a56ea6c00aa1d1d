"""Checking buffers as they are typed."""

import asyncio
from pathlib import Path

from lsprotocol import types

from tiny_context import ToolError
from tiny_context_lsp import translation
from tiny_context_lsp.editor import LARGEST_BUFFER, Editor, is_extracted
from tiny_context_lsp.jobs.checks import Problem, problems_in
from tiny_context_lsp.lane import Lane
from tiny_context_lsp.positions import Span

_PAUSE_SECONDS = 0.25


class Diagnostics:
    def __init__(self, editor: Editor, lane: Lane) -> None:
        self._editor, self._lane = editor, lane
        self._pending: dict[str, asyncio.Task[None]] = {}
        self._is_stale = False

    def check(self, path: str) -> None:
        """Once typing pauses. Any check of an earlier version is dropped."""
        self._drop(path)
        if not is_extracted(path):
            self._pending[path] = self._editor.start_task(self._check(path))

    def check_all(self) -> None:
        """After a change to any file, which may be a schema or the target of a link."""
        if not self._is_stale:
            self._is_stale = True
            self._editor.start_task(self._check_all())

    def clear(self, path: str, uri: str) -> None:
        self._drop(path)
        self._editor.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _drop(self, path: str) -> None:
        if task := self._pending.pop(path, None):
            task.cancel()

    async def _check_all(self) -> None:
        # Checks in progress are let finish, or a file that changes all the time would starve them.
        await asyncio.sleep(_PAUSE_SECONDS)
        if self._pending:
            await asyncio.wait(self._pending.values())
        self._is_stale = False
        for path in self._editor.documents:
            self.check(path)

    async def _check(self, path: str) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        editor = self._editor
        if (document := editor.documents.get(path)) is None:
            return
        text, version = document.source, document.version
        problems = []
        if len(text) <= LARGEST_BUFFER:
            schema = editor.settings.schema_for(Path(path), [Path(folder) for folder in editor.folders])
            buffers = editor.unsaved() | {Path(path): text}
            try:
                problems = await self._lane.run(problems_in, path, text, schema, editor.counting, buffers=buffers)
            except ToolError as error:
                problems = [Problem(Span(0, 0, 0, 0), "warning", f"Not checked. {error}")]
        else:
            editor.warn_of_size(path)
        diagnostics = [translation.diagnostic(problem) for problem in problems]
        editor.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, diagnostics, version))
