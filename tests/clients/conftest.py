import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tiny_context.host import all_tools
from tiny_context_fixtures.clients import ToolCall, run_claude, run_isolated

PROGRAMS = ["tiny-context", "tiny-context-mcp", "tiny-context-read-guard", "tiny-context-prompt-hook"]


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path, planted, long_notes):
    folder = Path(shutil.copytree(planted[0], tmp_path / "my project"))
    (folder / "notes.md").write_text(long_notes)
    # The agents take the nearest repository for the project, so none above this folder must count.
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    return folder


@pytest.fixture
def long_notes():
    """Over the guard's threshold, and under what either agent shows whole. Its last line is in no outline."""
    filler = "Nothing of note happened on this day. " * 25
    return "".join(f"# Week {week}\n\n{filler}\n\n" for week in range(1, 25)) + "The safe's code is 4471.\n"


@pytest.fixture
def programs_folder():
    return "o'clock \\ tools"


@pytest.fixture
def tiny_context(tmp_path, home, project, executable, programs_folder):
    """Runs the command from a folder whose name needs quoting, so that what setup writes does too."""
    folder = tmp_path / programs_folder
    folder.mkdir()
    for name in PROGRAMS:
        (folder / name).symlink_to(executable(name))

    def run(*words, environment=None):
        done = run_isolated([folder / "tiny-context", *words], cwd=project, home=home, environment=environment)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def warmed(tiny_context):
    """The hooks give up after 10 s, which a busy machine could spend on compiling Python and a first parse."""
    tiny_context("doctor")
    tiny_context("query", "contract.pdf", "notice")
    tiny_context("table", "broken.csv")
    for name in ("contract.pdf", "handbook.docx"):
        tiny_context("map", name)


@pytest.fixture
def claude(home, project):
    def run(*words, model=None, environment=()):
        # Claude Code waits 5 s for a server, which is too little on a busy machine.
        patience = {"MCP_CONNECT_TIMEOUT_MS": "120000", "MCP_TIMEOUT": "120000"}
        done = run_claude(*words, cwd=project, home=home, model=model, environment=patience | dict(environment))
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


class EveryTool:
    """The planted questions as a model's calls, and the check of what came back."""

    def __init__(self, questions, server):
        self._questions = questions
        self.calls = [ToolCall(question.tool, question.arguments, server) for question in questions]

    def assert_answered(self, model):
        names = sorted(tool.name for tool in all_tools())
        offered = [re.sub(".*tiny.context_+", "", name) for name in model.requests[0].tools if "tiny" in name]
        assert sorted(offered) == sorted({question.tool for question in self._questions}) == names
        for question, result in zip(self._questions, model.requests[len(self.calls)].results, strict=True):
            assert not question.missing_from(result), result


@pytest.fixture
def every_tool(planted):
    return lambda server="tiny-context": EveryTool(planted[1], server)
