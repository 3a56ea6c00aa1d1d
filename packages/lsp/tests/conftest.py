import asyncio
import time
from pathlib import Path

import docx
import pytest
import pytest_asyncio
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from tiny_context_fixtures.documents import write_contract

PATIENCE = 180
"""Seconds. Only a bound, so that a fault fails rather than hangs."""
ENCODINGS = {"neovim": ["utf-8", "utf-16"], "visual-studio-code": ["utf-16"]}
"""Each editor's own order of preference."""


@pytest.fixture
def project(tmp_path):
    """A PDF, a DOCX and a Markdown file that links to the first, in a folder whose name needs escaping in a URI."""
    folder = tmp_path / "my café"
    folder.mkdir()
    write_contract(folder / "contract.pdf", pages=4)
    handbook = docx.Document()
    for heading in ("Welcome", "Leave", "Travel"):
        handbook.add_heading(heading, 1)
        for number in range(1, 4):
            handbook.add_paragraph(f"Rule {number} on {heading.lower()} applies to everyone.")
    handbook.add_heading("Ferries", 2)
    handbook.add_paragraph("Café 😀 first. Book the overnight ferry through the harbour office.")
    handbook.save(folder / "handbook.docx")
    (folder / "notes.md").write_text(
        "# Notes\n\nSee [the contract](contract.pdf#page=3).\n\n## Setup\n\n😀 日本 [gone](missing.md)\n", "utf-8"
    )
    return folder


class Session:
    """The real server under one editor's capabilities, addressed by file names."""

    def __init__(self, client, editor, folder):
        self.client, self.editor, self.folder = client, editor, folder
        self.versions, self.checked, self.refreshed = {}, {}, []

        def published(params):
            self.checked[params.uri] = params

        client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = published
        client.feature(types.WORKSPACE_TEXT_DOCUMENT_CONTENT_REFRESH)(lambda params: self.refreshed.append(params.uri))
        client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)

    async def start(self, capabilities=None, **settings):
        capabilities = capabilities or client_capabilities(self.editor)
        capabilities.general = types.GeneralClientCapabilities(position_encodings=ENCODINGS[self.editor])
        folders = [types.WorkspaceFolder(self.folder.as_uri(), "project")]
        name = types.ClientInfo("Neovim" if self.editor == "neovim" else "Visual Studio Code")
        return await self.client.initialize_session(
            types.InitializeParams(
                capabilities,
                client_info=name,
                root_uri=folders[0].uri,
                workspace_folders=folders,
                initialization_options=settings,
            )
        )

    def units(self, text):
        return len(text.encode()) if self.editor == "neovim" else len(text.encode("utf-16-le")) // 2

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def uri(self, name):
        return (self.folder / name).as_uri()

    def type(self, name, text):
        """Open a buffer with this text, or change it to that."""
        version = self.versions[name] = self.versions.get(name, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(self.uri(name), Path(name).suffix[1:], version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(version=version, uri=self.uri(name))
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def eventually(self, condition):
        end = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < end, "it never happened"
            await asyncio.sleep(0.02)
        return value

    async def diagnostics(self, name, text):
        self.type(name, text)
        await self.eventually(lambda: getattr(self.checked.get(self.uri(name)), "version", 0) == self.versions[name])
        return list(self.checked[self.uri(name)].diagnostics)

    async def symbols(self, name):
        return await self.client.text_document_document_symbol_async(types.DocumentSymbolParams(self.document(name)))

    async def workspace_symbols(self, query, until=bool):
        """A request doesn't wait long for the index, so on a busy machine it may take several."""
        end = time.monotonic() + PATIENCE
        while not until(found := await self.client.workspace_symbol_async(types.WorkspaceSymbolParams(query))):
            assert time.monotonic() < end, found
        return found

    async def lines(self, name):
        params = types.TextDocumentContentParams(self.uri(name))
        return (await self.client.workspace_text_document_content_async(params)).text.split("\n")

    async def search(self, *arguments):
        params = types.ExecuteCommandParams("tiny-context.search", list(arguments))
        return await self.client.workspace_execute_command_async(params)


@pytest_asyncio.fixture(params=ENCODINGS)
async def session(request, project, executable, cache_dir):
    client = await ClientServerConfig(server_command=[executable("tiny-context-lsp")]).start()
    yield Session(client, request.param, project)
    if client.capabilities is None:
        client.exit(None)
    await asyncio.wait_for(client.shutdown_session(), PATIENCE)
    await client.stop()
