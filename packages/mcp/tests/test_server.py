import io
import json
import os
import subprocess
from base64 import b64decode
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from PIL import Image
from processes import RUNAWAY, RUNAWAY_TEXT, busy_descendant, eventually, is_gone

pytestmark = pytest.mark.anyio
both_protocols = pytest.mark.parametrize("client_options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture
def connect(executable, tmp_path, home):
    @asynccontextmanager
    async def connected(*options, cwd=tmp_path, variables=(), **client_options):
        environment = {"TINY_CONTEXT_CACHE_DIR": os.environ["TINY_CONTEXT_CACHE_DIR"]}
        environment |= dict.fromkeys(["HOME", "USERPROFILE"], str(home)) | dict(variables)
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


@both_protocols
async def test_a_failed_call_leaves_the_next_unharmed(connect, write, client_options):
    write("notes.md", "# Notes\n")
    write("cut.pdf", b"%PDF-1.7\n1 0 obj\n<<")
    async with connect(**client_options) as client:
        for tool, arguments, said in [
            ("file_map", {"path": "cut.pdf"}, "damaged"),
            ("file_map", {"path": "note.md"}, "Did you mean notes.md?"),
            ("file_map", {"path": "notes.md", "dept": 1}, "Did you mean depth?"),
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


@pytest.fixture
def folders(tmp_path, home):
    """Three folders and the home folder, each with a notes.md that names it."""
    found = {name: tmp_path / name for name in ("first", "second café", "third")} | {"home": home}
    for name, folder in found.items():
        folder.mkdir(exist_ok=True)
        (folder / "notes.md").write_text(f"Kept in {name}.\n", "utf-8")
    return list(found.values())


async def read(client, path="notes.md"):
    return (await client.call_tool("read_section", {"path": str(path)})).content[0].text


@both_protocols
async def test_relative_paths_follow_the_clients_roots(connect, folders, client_options):
    first, second, third, home = folders
    opened = []

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri()) for folder in opened])

    async with connect(cwd=third, list_roots_callback=list_roots, **client_options) as client:
        for opened[:], said in [
            ([], "Kept in third"),
            ([first], "Kept in first"),
            ([second], "Kept in second"),
            ([first, third], "Kept in third"),
            ([home], "Kept in home"),
            ([first, second], f"several folders are open ({first}, {second})"),
            ([], "no project folder"),
        ]:
            assert said in await read(client)
            assert "Kept in first" in await read(client, first / "notes.md")


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
async def test_roots_that_are_plain_paths_or_an_error(connect, folders):
    first, second, *_, home = folders
    answers = [
        types.ListRootsResult.model_construct(roots=[types.Root.model_construct(uri=str(second))]),
        types.ErrorData(code=types.METHOD_NOT_FOUND, message="Method not found"),
    ]

    async def list_roots(_):
        return answers.pop()

    variables = {"WORKSPACE_FOLDER_PATHS": str(first)}
    async with connect(cwd=home, variables=variables, list_roots_callback=list_roots, mode="legacy") as client:
        assert "Kept in first" in await read(client)
        assert "Kept in second" in await read(client)


async def test_without_roots_a_variable_or_an_allowed_folder_is_the_project(connect, folders):
    first, second, _, home = folders
    (home / "papers").mkdir()
    (home / "papers/notes.md").write_text("Kept in papers.\n")
    for options, variables, said in [
        ([], {"CLAUDE_PROJECT_DIR": str(first)}, "Kept in first"),
        ([], {"WORKSPACE_FOLDER_PATHS": f"{first},{second}"}, "several folders"),
        (["--root", str(second)], {"WORKSPACE_FOLDER_PATHS": f"{first},{second}"}, "Kept in second"),
        (["--root", str(home / "papers")], {}, "Kept in papers"),
    ]:
        async with connect(*options, cwd=home, variables=variables) as client:
            assert said in await read(client)


async def test_started_in_the_home_folder_no_tool_takes_a_relative_path(connect, folders, home):
    (home / "a.csv").write_text("n\n1\n")
    async with connect(cwd=home) as client:
        for tool, arguments in [
            ("file_map", {"path": "."}),
            ("query_file", {"path": "**/*.md", "query": "kept"}),
            ("query_file", {"paths": ["~/a.csv", "notes.md"], "query": "kept"}),
            ("query_table", {"path": "~/a.csv", "sql": "FROM t", "out": "copy.csv"}),
            ("query_table", {"path": "~/a.csv", "sql": "FROM u", "tables": {"u": "a.csv"}}),
            ("summarize_log", {"path": "notes.md"}),
            ("diff_files", {"a": "~/notes.md", "b": "notes.md"}),
            ("validate_file", {"path": "*.csv"}),
            ("extract", {"path": ".", "pattern": "Kept"}),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error and "no project folder" in result.content[0].text, (arguments, result)
        for path in ("~/notes.md", home / "notes.md"):
            assert "Kept in home" in await read(client, path)
        assert "Did you mean" in await read(client, home / "note.md")
        assert "Kept" in (await client.call_tool("extract", {"path": "~/*.md", "pattern": "Kept"})).content[0].text
    assert not (home / "copy.csv").exists()


@both_protocols
async def test_an_unknown_tool_is_a_protocol_error(connect, client_options):
    async with connect(**client_options) as client:
        with pytest.raises(MCPError, match="The tools are file_map") as raised:
            await client.call_tool("outline", {})
    assert raised.value.code == -32602


def filler_for(schema):
    schema = schema.get("anyOf", [schema])[0]
    if "properties" in schema:
        return {name: filler_for(each) for name, each in schema["properties"].items()}
    return schema.get(
        "default", {"string": "", "integer": 0, "boolean": False, "array": [], "object": {}}[schema["type"]]
    )


async def test_blanks_zeros_and_a_clients_own_argument_change_no_answer(connect, planted):
    folder, questions = planted
    async with connect(cwd=folder) as client:
        filler = {tool.name: filler_for(tool.input_schema) for tool in (await client.list_tools()).tools}
        for question in questions:
            zeros = {name: 0 for name in filler[question.tool] if name.startswith("max_")}
            arguments = filler[question.tool] | zeros | question.arguments | {"wait_for_previous": True}
            if isinstance(locator := question.arguments.get("locator"), dict):
                arguments["locator"] = filler["read_section"]["locator"] | locator
            plain, filled = [await client.call_tool(question.tool, each) for each in (question.arguments, arguments)]
            lines = [line for line in filled.content[0].text.splitlines() if "header_rows 0 stood" not in line]
            assert lines[:-1] == plain.content[0].text.splitlines()[:-1]
            assert not filled.is_error


async def test_every_schema_is_one_that_vertex_accepts(connect):
    def check(schema):
        assert list(schema) == ["anyOf"] or ("anyOf" not in schema and isinstance(schema["type"], str)), schema
        items = [schema["items"]] if schema.get("type") == "array" else []
        for inner in [*schema.get("anyOf", []), *schema.get("properties", {}).values(), *items]:
            check(inner)

    async with connect() as client:
        for tool in (await client.list_tools()).tools:
            check(tool.input_schema)


async def test_a_zero_among_blanks_is_said_to_be_ignored(connect, write):
    count = {"path": str(write("a.csv", "name,town\nAnn,Rome\n")), "sql": "SELECT count(*) FROM t", "header_rows": 0}
    async with connect() as client:
        meant = (await client.call_tool("query_table", count)).content[0].text
        filled = (await client.call_tool("query_table", count | {"sheet": "", "tables": {}})).content[0].text
    assert "\n2\n" in meant and "ignored" not in meant
    assert "\n1\n" in filled and "header_rows 0 stood among blank arguments" in filled


async def test_a_file_uri_is_a_path(connect, folders):
    async with connect() as client:
        assert "Kept in second" in await read(client, (folders[1] / "notes.md").as_uri())
