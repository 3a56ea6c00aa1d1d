"""`uv tool install` gives working programs, from a git URL and from wheels."""

import json
import os
import re
import shutil
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

pytestmark = pytest.mark.install


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheels(clone, tmp_path_factory, executable):
    folder = tmp_path_factory.mktemp("wheels")
    run(executable("uv"), "build", "--all-packages", "--out-dir", folder, cwd=clone)
    return {wheel.name.split("-")[0]: wheel for wheel in folder.glob("*.whl")}


@pytest.fixture(scope="module")
def offline():
    """The start of a command that has no network."""
    for prefix in (["unshare", "--net"], ["unshare", "--net", "--map-root-user"]):
        if shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return pytest.skip("this system can't start a process without a network")


@pytest.fixture
def install(executable, tmp_path):
    def install_tool(*what):
        places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
        run(executable("uv"), "tool", "install", *what, cwd=tmp_path, env=os.environ | places)
        return tmp_path / "bin"

    return install_tool


def assert_server_answers(programs, offline, planted):
    folder, questions = planted
    command, *words = [*offline, str(programs / "tiny-context-mcp")]

    async def ask():
        server = StdioServerParameters(command=command, args=words, cwd=folder, env={"TINY_CONTEXT_NO_CACHE": "1"})
        async with Client(server) as client:
            return [(await client.call_tool(each.tool, each.arguments)).content[0].text for each in questions]

    for question, reply in zip(questions, anyio.run(ask), strict=True):
        assert not question.missing_from(reply), reply


@pytest.mark.parametrize("origin", ["git", "wheels"])
def test_everything_installs_and_answers_offline(request, install, offline, planted, origin):
    if origin == "git":
        programs = install(f"git+{request.getfixturevalue('clone').as_uri()}")
    else:
        wheels = request.getfixturevalue("wheels")
        programs = install(wheels["tiny_context"], "--find-links", wheels["tiny_context"].parent)
    assert_server_answers(programs, offline, planted)
    folder, questions = planted
    search = next(question for question in questions if question.tool == "query_file")
    hits = json.loads(run(*offline, programs / "tiny-context", *search.words, "--json", cwd=folder))["hits"]
    assert search.answer[0] in hits[0]["text"]


def test_one_front_end_installs_alone(clone, install, offline, planted):
    programs = install(f"git+{clone.as_uri()}#subdirectory=packages/mcp")
    assert [program.stem for program in programs.iterdir()] == ["tiny-context-mcp"]
    assert_server_answers(programs, offline, planted)


@pytest.mark.skipif(os.name == "nt", reason="the command is written for a POSIX shell")
def test_the_readmes_first_command_works_with_no_uv(clone, tmp_path):
    checkout = tmp_path / "checkout"
    run("git", "clone", "-q", clone, checkout)
    (tmp_path / "python3").symlink_to(os.path.realpath(sys.executable))
    folders = [folder for folder in os.environ["PATH"].split(os.pathsep) if not shutil.which("uv", path=folder)]
    environment = os.environ | {"PATH": os.pathsep.join([str(tmp_path), *folders])}
    command = re.search(r"(?m)^\$ (python3 .*)", (checkout / "README.md").read_text("utf-8"))[1]
    assert "75 days" in run("sh", "-c", command, cwd=checkout, env=environment)
    assert (checkout / ".bootstrap").is_dir()
    assert run("git", "status", "--short", cwd=checkout) == ""


HOOK_PAYLOAD = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "notice period in contract.pdf"})
LSP_REQUEST = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
ALONE = {
    "core": (["python", "-c", "import tiny_context as t; print(t.file_map(path='contract.pdf').text)"], "", "Scope"),
    "cli": (["tiny-context", "table", "sales.xlsx"], "", "region"),
    "hooks": (["tiny-context-prompt-hook"], HOOK_PAYLOAD, "75 days"),
    "lsp": (["tiny-context-lsp"], f"Content-Length: {len(LSP_REQUEST)}\r\n\r\n{LSP_REQUEST}", "documentSymbolProvider"),
    "mcp": (["tiny-context-mcp", "--help"], "", "--root"),
}
IMPORT_EVERY_MODULE = """
import importlib, pkgutil, sys
package = importlib.import_module(sys.argv[1])
need_an_extra = ("formats.ocr.", "semantic.graph", "semantic.networks", "search.meaning", "search.vectors")
for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
    if not module.name.removeprefix("tiny_context.").startswith(need_an_extra):
        importlib.import_module(module.name)
"""


@pytest.mark.parametrize("package", ALONE)
def test_a_package_builds_alone_and_runs_with_only_what_it_declares(
    package, clone, wheels, planted, executable, tmp_path
):
    uv, programs = executable("uv"), tmp_path / "environment" / ("Scripts" if os.name == "nt" else "bin")
    shutil.copytree(clone / "packages" / package, tmp_path / "source")
    run(uv, "build", tmp_path / "source", "--out-dir", tmp_path / "built", cwd=tmp_path)
    run(uv, "venv", programs.parent, cwd=tmp_path)
    core = [wheels["tiny_context_core"]] if package != "core" else []
    run(uv, "pip", "install", "--python", programs.parent, *(tmp_path / "built").glob("*.whl"), *core, cwd=tmp_path)
    run(programs / "python", "-c", IMPORT_EVERY_MODULE, f"tiny_context_{package}".removesuffix("_core"), cwd=tmp_path)
    (program, *words), given, expected = ALONE[package]
    command = [programs / program, *words]
    assert (
        expected in subprocess.run(command, input=given.encode(), capture_output=True, cwd=planted[0]).stdout.decode()
    )
