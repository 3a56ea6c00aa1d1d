"""Symbols and folds, in a buffer and across the workspace."""

import openpyxl
import pytest
from lsprotocol import types

from tiny_context_fixtures.documents import write_deck

pytestmark = pytest.mark.asyncio


def tree(symbols):
    return [(each.name, each.range.start.line, each.range.end.line, *tree(each.children)) for each in symbols]


async def test_symbols_nest_and_fold_and_follow_unsaved_edits(session):
    await session.start()
    title = "# 😀 日本語"
    session.type("notes.md", f"{title}\r\nform\ffeed \u2028\r\n## Inner\r\ntext\r\n\r\n# Last\r\n")
    symbols = await session.symbols("notes.md")
    assert tree(symbols) == [("😀 日本語", 0, 4, ("Inner", 2, 4)), ("Last", 5, 5)]
    assert symbols[0].selection_range.end == types.Position(0, session.units(title))
    folds = await session.client.text_document_folding_range_async(
        types.FoldingRangeParams(session.document("notes.md"))
    )
    assert [(fold.start_line, fold.end_line) for fold in folds] == [(0, 3), (2, 3)]

    session.type("notes.md", "```\n# Not one\n```\n\nUnderlined\n---\n")
    assert tree(await session.symbols("notes.md")) == [("Underlined", 4, 5)]

    for name, text, expected in [
        ("a.json", '{\n"a": {\n"b": 1\n}\n}', [("a", 1, 3, ("b", 2, 2))]),
        ("a.jsonl", '{"a": {}}\n{"a": {"b": 1}}\n', [("a", 0, 1, ("b", 1, 1))]),
        ("a.yaml", "a:\n  b: 1\n", [("a", 0, 1, ("b", 1, 1))]),
        ("a.toml", "[a]\nb = 1\n", [("a", 0, 1, ("b", 1, 1))]),
        ("a.xml", "<a>\n<b/>\n</a>\n", [("a", 0, 2, ("b", 1, 1))]),
        ("a.html", "<h1>A</h1>\n<h2>B</h2>\n<p>Text</p>\n", [("A", 0, 2, ("B", 1, 2))]),
        ("a.csv", "id,name\n1,x\n", [("id", 0, 0), ("name", 0, 0)]),
        ("a.log", "2026-01-05 10:00:00 ERROR disk full\n" * 3, [("ERROR", 0, 0)]),
        ("a.txt", "just some words\nand more\n", [("just some words", 0, 1)]),
        ("a.py", "class A:\n    def b(self):\n        pass\n", [("A", 0, 2, ("b", 1, 2))]),
        ("broken.json", '{"a": ', []),
        ("empty.md", "", []),
    ]:
        session.type(name, text)
        assert tree(await session.symbols(name)) == expected, name
    assert not session.client.messages


async def test_half_typed_json_keeps_the_keys_that_the_edit_left_alone(session):
    await session.start()
    text = '{\n"a": {\n"b": 1\n},\n"c": {\n"d": 2\n}\n}'
    for typed, expected in [
        (text, [("a", 1, 3, ("b", 2, 2)), ("c", 4, 6, ("d", 5, 5))]),
        (text.replace('"b"', '"new\n"b"'), [("a", 1, 4, ("b", 3, 3)), ("c", 5, 7, ("d", 6, 6))]),
        (text.replace('"c"', '"c'), [("a", 1, 3, ("b", 2, 2))]),
        (text[: text.index("},")], [("a", 1, 3, ("b", 2, 2))]),
        ("", []),
    ]:
        session.type("a.json", typed)
        assert tree(await session.symbols("a.json")) == expected, typed


async def test_a_client_with_no_capabilities_or_settings_gets_containers_and_definitions(session, project):
    (project / "code.py").write_text("def forecast_sales():\n    pass\n")
    await session.start(types.ClientCapabilities())
    symbols = [
        (each.name, each.container_name, each.location.range.end.line) for each in await session.symbols("notes.md")
    ]
    assert symbols == [("Notes", None, 6), ("Setup", "Notes", 6)]
    assert [each.name for each in await session.workspace_symbols("forecast")] == ["forecast_sales"]


async def test_workspace_symbols_reach_into_every_kind_of_document(session, project):
    write_deck(project / "deck.pptx", slides=3)
    workbook = openpyxl.Workbook()
    workbook.active.append(["Item", "Cost"])
    workbook.active.append(["a", 1])
    workbook.create_sheet("Forecast")
    workbook.save(project / "book.xlsx")
    (project / "code.py").write_text("def forecast_sales():\n    pass\n")
    await session.start(sourceCode=False)

    def files(found):
        return {each.location.uri.rpartition("/")[2] for each in found}

    documents = {"contract.pdf", "handbook.docx", "deck.pptx", "book.xlsx", "notes.md"}
    for symbol in await session.workspace_symbols("", lambda found: files(found) == documents):
        [name] = files([symbol])
        assert symbol.location.uri == session.uri(name)
        assert symbol.name in (await session.lines(name))[symbol.location.range.start.line].replace("\t", ", ")
    assert [each.name for each in await session.workspace_symbols("forecast")] == ["Forecast"]

    settings = {"tinyContext": {"sourceCode": True}}
    session.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    (project / "book.xlsx").unlink()
    session.type("notes.md", "# The forecast\n")
    found = await session.workspace_symbols("forecast", lambda found: "code.py" in files(found))
    assert [each.name for each in found] == ["forecast_sales", "The forecast"]
    assert found[0].kind == types.SymbolKind.Function


async def test_indexing_reports_progress_and_names_what_it_could_not_read(session, project):
    (project / "torn.docx").write_bytes((project / "handbook.docx").read_bytes()[:2_000])
    await session.start()
    reports = session.client.progress_reports
    await session.eventually(lambda: sum(any(step.kind == "end" for step in each) for each in reports.values()) == 2)
    reading, indexing = reports.values()
    assert (reading[0].title, indexing[0].title) == ("Reading documents", "Indexing for search")
    assert {step.message for step in reading[1:-1]} == {"contract.pdf", "handbook.docx", "notes.md", "torn.docx"}
    assert [step.percentage for step in reading[1:-1]] == [0, 25, 50, 75]
    assert "Could not read torn.docx" in session.client.messages[0].message
    assert "damaged" in session.client.log_messages[0].message
