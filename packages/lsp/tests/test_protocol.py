"""Counting, folders and capabilities, as the protocol and the editors have them."""

import pytest
from lsprotocol import types

pytestmark = pytest.mark.asyncio


def start_of(found):
    return found.range.start.line, found.range.start.character


async def definition_at(session, name, line, character):
    params = types.DefinitionParams(session.document(name), types.Position(line, character))
    return await session.client.text_document_definition_async(params)


async def test_a_stray_carriage_return_ends_a_line_except_in_neovim(session, project):
    text = "one\rtwo\n\n# Harbour\n\nup\r[to](saved.md#harbour) walrus [x](gone.md)\n"
    (project / "saved.md").write_bytes(text.encode())
    heading, row, column = (2, 4, len("up\r")) if session.editor == "neovim" else (3, 6, 0)
    await session.start()
    [symbol] = await session.workspace_symbols("Harbour")
    assert start_of(symbol.location) == (heading, 0)
    [hit] = (await session.search("walrus"))["hits"]
    assert hit["range"]["end"] == {"line": row, "character": column + len("[to](saved.md#harbour) walrus [x](gone.md)")}
    [broken] = [each for each in await session.diagnostics("a.md", text) if "gone.md" in each.message]
    assert start_of(broken) == (row, column + len("[to](saved.md#harbour) walrus [x]("))
    assert start_of(await definition_at(session, "a.md", row, column + 1)) == (heading, 0)
    assert start_of((await session.symbols("a.md"))[-1]) == (heading, 0)
    [syntax] = await session.diagnostics("a.json", '{"a":\r1,\r"b": oops}')
    assert start_of(syntax) == (2, len('"b": '))


async def test_a_byte_order_mark_takes_a_column_only_in_a_buffer(session, project):
    await session.start()
    before = "\ufeffwalrus [x]("
    (project / "a.md").write_bytes(f"{before}gone.md)\n".encode())
    assert (await session.search("walrus"))["hits"][0]["range"]["start"]["character"] == 0
    [broken] = [each for each in await session.diagnostics("a.md", f"{before}gone.md)\n") if "gone.md" in each.message]
    assert (start_of(broken), broken.range.end.character) == ((0, session.units(before)), session.units(before) + 7)
    assert (await session.search("walrus"))["hits"][0]["range"]["start"]["character"] == session.units("\ufeff")


async def test_a_removed_folder_is_not_answered_from(session, project):
    await session.start()
    await session.workspace_symbols("Ferries")
    event = types.WorkspaceFoldersChangeEvent(added=[], removed=[types.WorkspaceFolder(project.as_uri(), "project")])
    session.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
    assert not await session.client.workspace_symbol_async(types.WorkspaceSymbolParams("Ferries"))
    with pytest.raises(Exception, match="nothing to search"):
        await session.search("ferry")


async def test_content_is_served_under_the_advertised_scheme(session):
    [scheme] = (await session.start()).capabilities.workspace.text_document_content.schemes
    params = types.TextDocumentContentParams(session.uri("contract.pdf").replace("file", scheme, 1))
    assert "[page 2]" in (await session.client.workspace_text_document_content_async(params)).text
