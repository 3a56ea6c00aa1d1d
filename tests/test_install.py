"""`uv tool install` gives working programs, from a git URL and from wheels, with and without each extra."""

import json
import os
import re
import shutil
import subprocess
import sys

import anyio
import pymupdf
import pytest
from mcp import Client, StdioServerParameters

from tiny_context_fixtures.scans import scan

pytestmark = pytest.mark.install


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheels(clone, tmp_path_factory, executable):
    """A folder of them. Each package is built outside the workspace, by way of its source archive."""
    folder, sources = tmp_path_factory.mktemp("wheels"), tmp_path_factory.mktemp("sources")
    for package in ALONE:
        source = shutil.copytree(clone / "packages" / package, sources / package)
        run(executable("uv"), "build", "--python", sys.executable, "--out-dir", folder, cwd=source)
    run(executable("uv"), "build", "--python", sys.executable, "--out-dir", folder, cwd=clone)
    return folder


def wheel_of(name, wheels):
    return next(wheels.glob(f"{name}-*.whl"))


@pytest.fixture(scope="module")
def offline():
    """The start of a command that has no network, on a system that can take it away."""
    for prefix in (["unshare", "--net"], ["unshare", "--net", "--map-root-user"]):
        if shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return []


@pytest.fixture(scope="module")
def install(executable, tmp_path_factory):
    """Each install replaces the one before and removes what it doesn't declare, so bytecode is compiled only once."""
    folder = tmp_path_factory.mktemp("installed")

    def install_tool(*what):
        places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
        run(executable("uv"), "tool", "install", "--python", sys.executable, *what, cwd=folder, env=os.environ | places)
        return folder / "bin"

    return install_tool


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def environment(tmp_path_factory, executable):
    folder = tmp_path_factory.mktemp("environment")
    run(executable("uv"), "venv", "--python", sys.executable, folder, cwd=folder)
    return folder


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
@pytest.mark.parametrize("extra", ["", "ocr", "semantic"])
def test_everything_installs_and_answers_offline(
    origin, extra, clone, wheels, install, offline, planted, models, write, monkeypatch
):
    name = f"tiny-context[{extra}]" if extra else "tiny-context"
    if origin == "git":
        programs = install(f"{name} @ git+{clone.as_uri()}")
    else:
        programs = install(f"{name} @ {wheel_of('tiny_context', wheels).as_uri()}", "--find-links", wheels)
    if not extra:
        assert_server_answers(programs, offline, planted)

    monkeypatch.setenv("TINY_CONTEXT_MODELS_DIR", str(models))
    if extra == "semantic":
        run(programs / "tiny-context", "models", "install")
    with pymupdf.open() as page:
        page.new_page(width=300, height=100).insert_text((20, 50), "The notice period is 75 days.")
        write("scan.pdf", scan(page))

    def search(*words):
        command = [*offline, programs / "tiny-context", "query", *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8").stdout

    assert ("75 days" in search("scan.pdf", "notice period")) == (extra == "ocr")
    reply = search(planted[0] / "contract.pdf", "What is the notice period?")
    assert "75 days" in reply
    assert ("Ranked by meaning" in reply) == (extra == "semantic")


def test_one_front_end_installs_alone(clone, executable, offline, planted, tmp_path):
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    address = f"git+{clone.as_uri()}#subdirectory=packages/mcp"
    run(executable("uv"), "tool", "install", "--python", sys.executable, address, cwd=tmp_path, env=os.environ | places)
    assert [program.stem for program in (tmp_path / "bin").iterdir()] == ["tiny-context-mcp"]
    assert_server_answers(tmp_path / "bin", offline, planted)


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
need_windows = () if sys.platform == "win32" else ("sources.windows",)
for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
    if not module.name.removeprefix("tiny_context.").startswith(need_an_extra + need_windows):
        importlib.import_module(module.name)
"""


@pytest.mark.parametrize("package", ALONE)
def test_a_package_runs_with_only_what_it_declares(package, wheels, environment, planted, executable, tmp_path):
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    own = {wheel_of(f"tiny_context_{each}", wheels) for each in (package, "core")}
    run(executable("uv"), "pip", "install", "--exact", "--python", environment, *own, cwd=tmp_path)
    run(programs / "python", "-c", IMPORT_EVERY_MODULE, f"tiny_context_{package}".removesuffix("_core"), cwd=tmp_path)
    (program, *words), given, expected = ALONE[package]
    command = [programs / program, *words]
    assert (
        expected in subprocess.run(command, input=given.encode(), capture_output=True, cwd=planted[0]).stdout.decode()
    )
