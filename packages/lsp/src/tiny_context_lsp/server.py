"""The handlers of the protocol's requests and notifications."""

import gc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tiny_context import ToolError
from tiny_context.host import Runner
from tiny_context_lsp import translation
from tiny_context_lsp.diagnostics import Diagnostics
from tiny_context_lsp.editor import LARGEST_BUFFER, Editor, RequestFailed, path_of
from tiny_context_lsp.extracted import ExtractedTexts
from tiny_context_lsp.index import Index
from tiny_context_lsp.jobs.links import destination_of, preview_of
from tiny_context_lsp.jobs.outlines import Section
from tiny_context_lsp.jobs.search import search
from tiny_context_lsp.lane import Lane
from tiny_context_lsp.outlines import Outlines
from tiny_context_lsp.settings import SECTION
from tiny_context_lsp.translation import Verbatim

T = TypeVar("T")

SEARCH_COMMAND = "tiny-context.search"


def serve(typing_runner: Runner, runner: Runner) -> None:
    """`typing_runner` only outlines buffers, one at a time, so its worker remembers what an edit left unchanged."""
    editor = Editor()
    lane = Lane(runner, width=3, recognises=True)
    diagnostics = Diagnostics(editor, Lane(runner))
    outlines = Outlines(editor, Lane(typing_runner), lane)
    index = Index(editor, Lane(runner), lane)
    texts = ExtractedTexts(editor, lane)
    _follow_workspace(editor, diagnostics, index, texts)
    _follow_buffers(editor, diagnostics, outlines)
    _answer_outlines(editor, outlines, index)
    _answer_links(editor, lane)
    _answer_searches(editor, lane)
    _answer_contents(editor, texts)
    gc.freeze()  # Or a collection walks all of lsprotocol's classes in the middle of an answer.
    editor.start_io()


def _follow_workspace(editor: Editor, diagnostics: Diagnostics, index: Index, texts: ExtractedTexts) -> None:
    @editor.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        editor.client_name = params.client_info.name if params.client_info else ""
        editor.only_root = None if params.workspace_folders else editor.workspace.root_uri
        editor.configure(params.initialization_options)

    @editor.feature(types.INITIALIZED)
    async def initialized(_: types.InitializedParams) -> None:
        index.start()
        editor.start_task(texts.watch())
        if editor.can("workspace.did_change_watched_files.dynamic_registration"):
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            with suppress(JsonRpcException):
                await editor.client_register_capability_async(types.RegistrationParams([registration]))

    @editor.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def configuration_changed(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and SECTION in params.settings:
            editor.configure(params.settings[SECTION])
            diagnostics.check_all()

    @editor.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        if path_of(editor.only_root or "") in [path_of(folder.uri) for folder in params.event.removed]:
            editor.only_root = None
        index.start()
        diagnostics.check_all()

    @editor.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        if any("/.git/" not in change.uri for change in params.changes):
            diagnostics.check_all()

    @editor.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        editor.cancel_tasks()


def _follow_buffers(editor: Editor, diagnostics: Diagnostics, outlines: Outlines) -> None:
    @editor.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        if path := path_of(params.text_document.uri):
            diagnostics.check(path)

    @editor.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        if path := path_of(params.text_document.uri):
            diagnostics.check(path)

    @editor.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(_: types.DidSaveTextDocumentParams) -> None:
        diagnostics.check_all()

    @editor.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        if path := path_of(params.text_document.uri):
            diagnostics.clear(path, params.text_document.uri)
            outlines.forget(path)


def _answer_outlines(editor: Editor, outlines: Outlines, index: Index) -> None:
    async def sections_in(document: types.TextDocumentIdentifier) -> list[Section]:
        return await outlines.of(path) if (path := path_of(document.uri)) else []

    @editor.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolOptions(label="tiny-context"))
    async def document_symbols(params: types.DocumentSymbolParams) -> Verbatim | list[types.SymbolInformation]:
        sections = await sections_in(params.text_document)
        if editor.can("text_document.document_symbol.hierarchical_document_symbol_support"):
            return translation.nested_symbols(sections)
        return translation.flat_symbols(params.text_document.uri, sections)

    @editor.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    async def folding_ranges(params: types.FoldingRangeParams) -> Verbatim:
        return translation.folds(await sections_in(params.text_document))

    @editor.feature(types.WORKSPACE_SYMBOL)
    async def workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        found = await index.matching(params.query)
        return [translation.located_symbol(editor.uri_of(path), section) for path, section in found]


def _answer_links(editor: Editor, lane: Lane) -> None:
    async def at_cursor(job: Callable[..., T], params: types.HoverParams | types.DefinitionParams) -> T | None:
        path, cursor = path_of(params.text_document.uri), params.position
        if not path or not (text := editor.text_of(path)) or len(text) > LARGEST_BUFFER:
            return None
        buffers = editor.unsaved() | {Path(path): text}
        try:
            return await lane.run(job, path, text, cursor.line, cursor.character, editor.counting, buffers=buffers)
        except ToolError:
            return None  # A diagnostic already says what is wrong with the link or the file.

    @editor.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> types.Location | None:
        found = await at_cursor(destination_of, params)
        return types.Location(editor.uri_of(found.path), translation.text_range(found.span)) if found else None

    @editor.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        preview = await at_cursor(preview_of, params)
        formats = editor.can("text_document.hover.content_format") or []
        return translation.hover(preview, as_markdown=types.MarkupKind.Markdown in formats) if preview else None


def _answer_searches(editor: Editor, lane: Lane) -> None:
    @editor.command(SEARCH_COMMAND)
    async def search_workspace(*arguments: Any) -> dict[str, Any]:
        if len(arguments) != 1 or not isinstance(arguments[0], str):
            raise RequestFailed(f"{SEARCH_COMMAND} takes one argument: the words to search for.")
        if not (paths := editor.folders or list(editor.documents)):
            raise RequestFailed("There is nothing to search. Open a folder or a file.")
        try:
            hits, total = await lane.run(
                search, paths, editor.settings.source_code, arguments[0], editor.counting, buffers=editor.unsaved()
            )
        except ToolError as error:
            raise RequestFailed(str(error)) from None
        return {"hits": [translation.search_hit(editor.uri_of(hit.path), hit) for hit in hits], "total": total}


def _answer_contents(editor: Editor, texts: ExtractedTexts) -> None:
    @editor.feature(types.WORKSPACE_TEXT_DOCUMENT_CONTENT)
    async def content(params: types.TextDocumentContentParams) -> types.TextDocumentContentResult:
        if not (path := path_of(params.uri)):
            raise RequestFailed(f"{params.uri} is not a file: address.")
        return types.TextDocumentContentResult(await texts.text(path))
