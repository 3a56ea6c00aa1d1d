"""The manual is true: its commands and code run as shown, its links resolve, and its reference is current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tiny_context import validate_file

REPOSITORY = Path(__file__).parent.parent
PAGES = [*REPOSITORY.glob("README.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("packages/*/README.md")]


def blocks(language):
    for page in sorted(PAGES):
        for number, block in enumerate(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))):
            yield pytest.param(block, id=f"{page.relative_to(REPOSITORY).as_posix()}-{number}")


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])


@pytest.mark.skipif(os.name == "nt", reason="the commands are written for a POSIX shell")
@pytest.mark.parametrize("block", list(blocks("console")))
def test_a_command_prints_what_the_page_shows(block):
    """`...` stands for anything, and times may differ."""
    for step in re.split(r"(?m)^\$ ", block.replace("\\\n", ""))[1:]:
        command, _, shown = step.partition("\n")
        # The installation tests run the README's bootstrap for real.
        command = command.removeprefix("python3 scripts/with_uv.py run --no-dev ")
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        shown, printed = (re.sub(r"(?m) · [\d.]+s$", " · 0s", text.strip()) for text in (shown, done.stdout))
        assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL), printed


@pytest.mark.parametrize("block", list(blocks("python")))
def test_python_examples_run(block):
    exec(block, {"__name__": "__main__"})


def test_links_resolve():
    reply = validate_file(path=[str(page) for page in PAGES])
    assert reply.data["valid"], reply.text


def test_the_reference_is_current():
    script = runpy.run_path(str(REPOSITORY / "scripts/write_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run scripts/write_reference.py"


def test_ci_runs_the_readmes_test_command():
    command = re.search(r"(?m)^python3 .* tox$", (REPOSITORY / "README.md").read_text("utf-8"))[0]
    assert command in (REPOSITORY / ".ci/run").read_text().splitlines()


def test_the_lists_of_formats_are_current():
    script = runpy.run_path(str(REPOSITORY / "scripts/write_format_lists.py"))
    for path, text in script["pages"]().items():
        assert path.read_text("utf-8") == text, "run scripts/write_format_lists.py"
