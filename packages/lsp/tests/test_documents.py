"""PDF and Office files as text, search, and files that can't be read."""

import asyncio
import json
import re
from contextlib import suppress
from pathlib import Path

import psutil
import pymupdf
import pytest
from lsprotocol import types
from processes import is_gone
from pygls.exceptions import JsonRpcException, JsonRpcRequestCancelled

from tiny_context.host import files_in
from tiny_context_fixtures.documents import write_contract
from tiny_context_lsp.editor import EXTRACTED, LARGEST_BUFFER

PACKAGE = Path(__file__).parent.parent


def busy_worker():
    """The worker or helper that has used the most time, once that is more than starting up takes."""
    with suppress(psutil.NoSuchProcess):
        workers = [worker for server in psutil.Process().children() for worker in server.children(recursive=True)]
        busiest = max(workers, key=lambda worker: worker.cpu_times().user, default=None)
        return busiest if busiest and busiest.cpu_times().user > 3 else None


@pytest.mark.asyncio
async def test_a_pdf_opens_as_text_with_an_outline_and_refreshes(session, project):
    await session.start()
    lines = await session.lines("contract.pdf")
    assert [line for line in lines if line.startswith("[page")] == [f"[page {number}]" for number in (1, 2, 3, 4)]
    session.type("contract.pdf", "\n".join(lines))
    governance = next(each for each in await session.symbols("contract.pdf") if each.name == "2. Governance")
    assert governance.range.start.line == lines.index("[page 2]") + 1

    write_contract(project / "contract.pdf", pages=5)
    assert await session.eventually(lambda: session.refreshed) == [session.uri("contract.pdf")]
    lines = await session.lines("contract.pdf")
    assert (await session.symbols("contract.pdf"))[-1].range.end.line > lines.index("[page 5]")


@pytest.mark.asyncio
async def test_hits_open_at_their_line_and_column(session, project):
    rows = [f"2026-01-05 10:00:00 INFO request {number} served in good time\n" for number in range(40_000)]
    rows[39_000] = "2026-01-05 10:00:00 ERROR the flywheel seized\n"
    (project / "big.log").write_text("".join(rows))
    (project / "crlf.txt").write_bytes("one\r\ntwo\r\n\r\n日本 lighthouse keeper\r\n".encode())
    await session.start()

    async def best(query):
        hit = (await session.search(query))["hits"][0]
        return hit, hit["uri"], (hit["range"]["start"]["line"], hit["range"]["start"]["character"])

    hit, uri, start = await best("overnight ferry")
    line = next(number for number, text in enumerate(await session.lines("handbook.docx")) if "overnight" in text)
    assert (uri, start) == (session.uri("handbook.docx"), (line, session.units("Café 😀 first. ")))
    assert (hit["heading"], hit["text"]) == ("Travel > Ferries", "Book the overnight ferry through the harbour office.")
    assert (await best("lighthouse"))[1:] == (session.uri("crlf.txt"), (3, 0))
    assert (await best("flywheel"))[1:] == (session.uri("big.log"), (39_000, 0))
    assert (await best("governance"))[0]["place"] == "page 2"

    session.type("notes.md", "# Notes\n\nThe unsaved zeppelin.\n")
    assert (await best("zeppelin"))[1:] == (session.uri("notes.md"), (2, 0))
    assert await session.search("xylophone") == {"hits": [], "total": 0}
    with pytest.raises(JsonRpcException, match="one argument"):
        await session.search()


@pytest.mark.asyncio
async def test_search_leaves_out_source_code_when_that_is_off(session, project):
    (project / "code.py").write_text("def book():\n    return 'overnight ferry'\n")

    async def files():
        return {hit["uri"].rpartition("/")[2] for hit in (await session.search("overnight ferry"))["hits"]}

    await session.start(sourceCode=False)
    assert await files() == {"handbook.docx"}
    settings = {"tinyContext": {"sourceCode": True}}
    session.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    assert await files() == {"handbook.docx", "code.py"}


@pytest.mark.asyncio
async def test_a_corrupt_or_huge_file_yields_a_message_and_the_server_goes_on(session, project):
    await session.start()
    (project / "torn.pdf").write_bytes(b"%PDF-1.7\n" + bytes(range(256)))
    with pytest.raises(JsonRpcException, match=r"torn\.pdf: .*damaged"):
        await session.lines("torn.pdf")
    assert not await session.symbols("torn.pdf")
    session.type("huge.md", "# A\n" * (LARGEST_BUFFER // 4 + 1))
    await session.eventually(lambda: session.uri("huge.md") in session.checked)
    messages = "\n".join(each.message for each in session.client.messages)
    assert not await session.symbols("huge.md")
    assert re.search(r"torn\.pdf: .*damaged", messages)
    assert "huge.md has over 10,000,000 characters" in messages
    assert [each.name for each in await session.symbols("notes.md")] == ["Notes"]


def write_slow_pdf(path):
    """Pages that share one long text: a small file that takes far longer to read than a test waits."""
    with pymupdf.open() as pdf:
        first = pdf.new_page(width=3_000, height=3_000)
        first.insert_text((10, 10), "\n".join(["many words " * 50] * 200), fontsize=5)
        shared = {key: pdf.xref_get_key(first.xref, key)[1] for key in ("Contents", "Resources")}
        for _ in range(400):
            page = pdf.new_page(width=3_000, height=3_000)
            for key, value in shared.items():
                pdf.xref_set_key(page.xref, key, value)
        pdf.save(path)


@pytest.mark.asyncio
@pytest.mark.parametrize("session", ["visual-studio-code"], indirect=True)
async def test_indexing_and_a_search_can_be_cancelled(session, project):
    write_slow_pdf(project / "slow.pdf")
    await session.start()
    reports = session.client.progress_reports
    await session.eventually(lambda: any(step.message == "slow.pdf" for steps in reports.values() for step in steps))
    worker = await session.eventually(busy_worker)
    [(token, steps)] = reports.items()
    session.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
    await session.eventually(lambda: steps[-1].kind == "end" and is_gone(worker))

    params = types.ExecuteCommandParams("tiny-context.search", ["words"])
    answer = session.client.protocol.send_request(types.WORKSPACE_EXECUTE_COMMAND, params, msg_id="slow")
    worker = await session.eventually(busy_worker)
    session.client.cancel_request(types.CancelParams("slow"))
    with pytest.raises(JsonRpcRequestCancelled):
        await asyncio.wrap_future(answer)
    await session.eventually(lambda: is_gone(worker))
    assert list(reports) == [token]
    session.type("a.md", "# Alive\n")
    assert [each.name for each in await session.symbols("a.md")] == ["Alive"]


def test_the_server_and_both_clients_open_the_same_files_as_text(tmp_path):
    manifest = json.loads((PACKAGE / "vscode/package.json").read_text())["contributes"]
    pattern = manifest["customEditors"][0]["selector"][0]["filenamePattern"]
    assert set(pattern.rpartition("{")[2][:-1].split(",")) == EXTRACTED
    assert {each[1:] for each in manifest["languages"][0]["extensions"]} == EXTRACTED
    for extension in EXTRACTED:
        (tmp_path / f"a.{extension}").touch()
    assert len(files_in(tmp_path)) == len(EXTRACTED)
    assert set(files_in(tmp_path).values()) >= {"PDF", "DOCX", "XLSX", "Parquet", "ODT", "MSG", "SQLite"}
