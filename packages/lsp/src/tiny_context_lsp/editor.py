"""The editor at the other end: its folders, its buffers, its settings, and ways to tell its user things."""

import asyncio
import os
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import TextDocument

from tiny_context.host import FORMATS
from tiny_context_lsp.positions import BOM, Counting
from tiny_context_lsp.settings import Settings
from tiny_context_lsp.translation import converter

EXTRACTED = frozenset(
    name for each in FORMATS.values() if each.is_binary and "document" in each.views for name in each.extensions
)
"""The editor shows our text for these, so its buffer never stands in for the file."""
LARGEST_BUFFER = 10_000_000
_TEXT_SCHEME = "tiny-context"
"""Stands for `file` in the address of our text of a file. An editor won't let a server supply `file` itself."""

Report = Callable[[float, float | None, str], None]


class RequestFailed(JsonRpcException):
    """An answer that the client shows in its own way."""

    CODE = types.LSPErrorCodes.RequestFailed


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Generator[Any, Any, types.InitializeResult]:
        """pygls answers requests for content, but never says so."""
        result: types.InitializeResult = yield from super().lsp_initialize(params)
        if workspace := result.capabilities.workspace:
            workspace.text_document_content = types.TextDocumentContentOptions([_TEXT_SCHEME])
        return result

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        """pygls's own answers a cancellation, yet lets the command run on."""
        if params.command not in self.fm.commands:
            raise RequestFailed(f"There is no command {params.command}. Use {' or '.join(self.fm.commands)}.")
        return await self.fm.commands[params.command](*params.arguments or ())


class Editor(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "tiny-context",
            version("tiny-context-lsp"),
            # pygls would apply an incremental change by lines that also end at form feeds, unlike an editor's.
            text_document_sync_kind=types.TextDocumentSyncKind.Full,
            protocol_cls=_Protocol,
            converter_factory=converter,
        )
        self.settings = Settings()
        self.client_name = ""
        self.only_root: str | None = None
        """The workspace of an editor that has no list of folders."""
        self._said: set[str] = set()
        self._tasks: set[asyncio.Task[Any]] = set()

    def report_server_error(self, error: Exception, source: Any) -> None:
        if not isinstance(error, RequestFailed):
            super().report_server_error(error, source)

    def configure(self, given: object) -> None:
        try:
            self.settings = Settings.parse(given)
        except ValueError as error:
            self.warn_once(f"The settings were ignored: {error}.")

    def can(self, capability: str) -> Any:
        """Such as `window.work_done_progress`."""
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    @property
    def counting(self) -> Counting:
        return Counting(
            encoding=types.PositionEncodingKind(self.workspace.position_encoding).value,
            breaks_at_cr=self.client_name != "Neovim",
            with_bom=frozenset(path for path, each in self.documents.items() if each.source.startswith(BOM)),
        )

    @property
    def folders(self) -> list[str]:
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.only_root or ""]
        return [path for uri in uris if (path := path_of(uri))]

    def uri_of(self, path: str) -> str:
        """Spelt as the editor knows the file, which under a symlinked folder is not its real path."""
        for folder in self.folders:
            if Path(path).is_relative_to(real_folder := os.path.realpath(folder)):
                path = str(folder / Path(path).relative_to(real_folder))
                break
        return from_fs_path(path) or path

    @property
    def documents(self) -> dict[str, TextDocument]:
        """The open files, by path."""
        return {path: each for each in self.workspace.text_documents.values() if (path := path_of(each.uri))}

    def text_of(self, path: str) -> str | None:
        """The file's buffer, if it has one that can stand in for it."""
        document = self.documents.get(path)
        return None if document is None or is_extracted(path) else document.source

    def unsaved(self) -> dict[Path, str]:
        """The buffers that differ from their files. The core caches nothing about these."""
        return {
            Path(path): document.source
            for path, document in self.documents.items()
            if not is_extracted(path) and len(document.source) <= LARGEST_BUFFER and not _holds(path, document.source)
        }

    def warn_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"tiny-context: {message}"))

    def warn_of_size(self, path: str) -> None:
        self.warn_once(
            f"{os.path.basename(path)} has over {LARGEST_BUFFER:,} characters, so it is not outlined or checked. "
            "Search still reads the saved file."
        )

    def log(self, message: str) -> None:
        self.window_log_message(types.LogMessageParams(types.MessageType.Info, message))

    def start_task(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()

    @asynccontextmanager
    async def showing_progress(self, title: str) -> AsyncIterator[Report]:
        """Show the current task's progress, with a button that cancels the task."""
        token, bar, task = uuid.uuid4().hex, self.work_done_progress, asyncio.current_task()
        if self.can("window.work_done_progress"):
            with suppress(JsonRpcException):
                await bar.create_async(token)
        if token not in bar.tokens or task is None:
            yield lambda done, total, message: None
            return
        shown = ""

        def report(done: float, total: float | None, message: str) -> None:
            nonlocal shown
            if token in bar.tokens and message != shown:
                percentage = min(int(100 * done / total), 100) if total else None
                bar.report(token, types.WorkDoneProgressReport(message=(shown := message), percentage=percentage))

        bar.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True, percentage=0))
        bar.tokens[token].add_done_callback(lambda _: task.cancel())
        try:
            yield report
        finally:
            bar.end(token, types.WorkDoneProgressEnd())


def path_of(uri: str) -> str | None:
    scheme, _, rest = uri.partition(":")
    path = to_fs_path(f"file:{rest}") if scheme in ("file", _TEXT_SCHEME) else None
    return os.path.normpath(path) if path else None


def is_extracted(path: str) -> bool:
    return path.rpartition(".")[2].lower() in EXTRACTED


def _holds(path: str, text: str) -> bool:
    content = text.encode("utf-8", "replace")
    try:
        return os.path.isfile(path) and os.path.getsize(path) == len(content) and Path(path).read_bytes() == content
    except OSError:
        return False
