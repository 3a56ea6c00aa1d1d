import io
import json
import os
import subprocess
from base64 import b64decode
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image
from processes import RUNAWAY, RUNAWAY_TEXT, busy_descendant, eventually, is_gone

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def connect(executable, tmp_path):
    @asynccontextmanager
    async def connected(*options, cwd=tmp_path, **client_options):
        environment = {"TINY_CONTEXT_CACHE_DIR": os.environ["TINY_CONTEXT_CACHE_DIR"]}
        server = StdioServerParameters(command=executable("tiny-context-mcp"), args=options, cwd=cwd, env=environment)
        async with Client(server, **client_options) as client:
            yield client

    return connected


async def test_exactly_eight_small_truthful_preloaded_tools(connect):
    async with connect() as client:
        tools = (await client.list_tools()).tools
        assert "query_file" in client.instructions[:240]
    assert [tool.name for tool in tools] == [
        *("file_map", "query_file", "read_section", "query_table"),
        *("summarize_log", "diff_files", "validate_file", "extract"),
    ]
    definitions = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(definitions, separators=(",", ":"))) <= 12_000
    for tool in tools:
        writes = "out" in tool.input_schema["properties"]
        assert tool.annotations.read_only_hint is not writes
        assert not writes or tool.annotations.destructive_hint is False
        assert tool.annotations.open_world_hint is False
        assert tool.meta == {"anthropic/alwaysLoad": True}
        assert tool.output_schema is None


async def test_the_first_reply_holds_the_answer(connect, planted):
    folder, questions = planted
    async with connect(cwd=folder) as client:
        for question in questions:
            result = await client.call_tool(question.tool, question.arguments)
            (content,) = result.content
            assert not result.is_error, content.text
            assert result.structured_content is None
            assert not question.missing_from(content.text), content.text
            assert content.text.splitlines()[-1].startswith("Returned ~")
    assert len({question.tool for question in questions}) == 8


@pytest.mark.parametrize("client_options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
async def test_a_failed_call_leaves_the_next_unharmed(connect, write, client_options):
    write("notes.md", "# Notes\n")
    write("cut.pdf", b"%PDF-1.7\n1 0 obj\n<<")
    async with connect(**client_options) as client:
        for tool, arguments, said in [
            ("file_map", {"path": "cut.pdf"}, "damaged"),
            ("file_map", {"path": "note.md"}, "Did you mean notes.md?"),
            ("file_map", {"path": "notes.md", "dept": 1}, "Did you mean depth?"),
            ("outline", {}, "The tools are file_map"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert said in result.content[0].text
            assert "Notes" in (await client.call_tool("file_map", {"path": "notes.md"})).content[0].text


async def test_a_slow_call_reports_progress_holds_up_nothing_and_can_be_cancelled(connect, write):
    write("slow.txt", RUNAWAY_TEXT)
    steps, progressed = [], anyio.Event()

    async def on_progress(progress, total, message):
        steps.append(progress)
        if len(steps) == 2:
            progressed.set()

    async def run_away():
        await client.call_tool("query_file", {"path": "slow.txt", **RUNAWAY}, progress_callback=on_progress)
        raise AssertionError("the slow call ended by itself")

    async with connect() as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(run_away)
            await progressed.wait()
            worker = busy_descendant()
            assert not (await client.call_tool("read_section", {"path": "slow.txt"})).is_error
            calls.cancel_scope.cancel()
        await anyio.to_thread.run_sync(eventually, lambda: is_gone(worker), 5)
        assert not (await client.call_tool("read_section", {"path": "slow.txt"})).is_error
    assert steps[0] < steps[1]


async def test_root_confines_reads_and_writes(connect, write, tmp_path):
    write("inside/a.csv", "n\n1\n")
    write("outside.csv", "n\n2\n")
    async with connect("--root", str(tmp_path / "inside")) as client:
        assert not (await client.call_tool("query_table", {"path": "inside/a.csv"})).is_error
        for arguments in ({"path": "outside.csv"}, {"path": "inside/a.csv", "sql": "FROM t", "out": "copy.csv"}):
            result = await client.call_tool("query_table", arguments)
            assert result.is_error
            assert "outside the allowed folders" in result.content[0].text
    assert not (tmp_path / "copy.csv").exists()


def test_a_root_that_is_no_folder_is_refused(executable):
    done = subprocess.run([executable("tiny-context-mcp"), "--root", "no/such"], capture_output=True, text=True)
    assert done.returncode
    assert "no/such is not a folder" in done.stderr


async def test_a_picture_is_image_content_and_stays_inside_the_root(connect, write, tmp_path):
    Image.new("RGB", (300, 200), "red").save(picture := io.BytesIO(), "PNG")
    for name in ("inside/a.png", "outside.png"):
        write(name, picture.getvalue())
    write("inside/page.html", '<p><img src="../outside.png">')
    async with connect("--root", str(tmp_path / "inside")) as client:
        text, image = (await client.call_tool("read_section", {"path": "inside/a.png", "image": True})).content
        refused = await client.call_tool("read_section", {"path": "inside/page.html", "image": True})
    assert "(300×200)" in text.text
    assert image.mime_type == "image/png"
    assert Image.open(io.BytesIO(b64decode(image.data))).getpixel((9, 9)) == (255, 0, 0)
    assert refused.is_error
    assert [part.type for part in refused.content] == ["text"]
