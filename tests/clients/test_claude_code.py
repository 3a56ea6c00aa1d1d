"""What reaches the model through the real Claude Code."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tiny_context_fixtures.clients import MessagesModel, Shell, ToolCall

pytestmark = pytest.mark.clients

REPOSITORY = Path(__file__).parents[2]
PROMPT = "How much notice is needed to terminate, in contract.pdf?"
OUTLINE = "This is an outline, NOT"
UNATTENDED = ("--permission-mode", "dontAsk")
MAP_NOTES = ToolCall("file_map", {"path": "notes.md"}, "tiny-context")


def read(path, **arguments):
    return ToolCall("Read", {"file_path": str(path), **arguments})


@pytest.mark.usefixtures("warmed")
def test_setup_brings_the_tools_and_both_hooks(tiny_context, claude, every_tool, project, planted):
    tiny_context("setup", "claude-code", "--allow", "--hooks")
    tools = every_tool()
    reads = [read(project / name) for name in ("contract.pdf", "notes.md", "notes.md", "handbook.docx")]
    model = MessagesModel([*tools.calls, *reads, Shell("cat broken.csv"), "Finished."])
    assert claude("-p", PROMPT, *UNATTENDED, model=model).strip() == "Finished."

    tools.assert_answered(model)
    clause = next(question for question in planted[1] if question.arguments.get("path") == "contract.pdf")
    assert not clause.missing_from("\n".join(model.requests[0].messages))
    pdf, notes, notes_again, _, table = model.requests[-1].results[len(tools.calls) :]
    assert OUTLINE in pdf and "Termination" in pdf
    assert OUTLINE in notes and "Week 24" in notes and "4471" not in notes
    assert OUTLINE not in notes_again and "4471" in notes_again
    assert OUTLINE in table and "query_table(" in table
    assert "Travel Expenses" in model.requests[-2].messages[-1]


def test_calls_need_approval_without_allow(tiny_context, claude):
    tiny_context("setup", "claude-code")
    model = MessagesModel([MAP_NOTES])
    outcome = json.loads(claude("-p", "Hello.", *UNATTENDED, "--output-format", "json", model=model))
    assert [denial["tool_name"] for denial in outcome["permission_denials"]] == ["mcp__tiny-context__file_map"]


def test_project_settings_confine_the_server_and_can_be_removed(tiny_context, claude, project, home, tmp_path):
    (tmp_path / "outside.md").write_text("# Outside\n")
    tiny_context("setup", "claude-code", "--scope", "project", "--allow", "--root", ".")
    (home / ".claude.json").write_text(json.dumps({"projects": {str(project): {"hasTrustDialogAccepted": True}}}))
    model = MessagesModel([MAP_NOTES, ToolCall("file_map", {"path": "../outside.md"}, "tiny-context")])
    claude("-p", "Hello.", *UNATTENDED, model=model)
    inside, outside = model.requests[-1].results
    assert "Week 24" in inside
    assert "outside.md" in outside and "Returned" not in outside

    tiny_context("setup", "claude-code", "--scope", "project", "--remove")
    claude("-p", "Hello.", model=(model := MessagesModel([])))
    assert not [name for name in model.requests[0].tools if "tiny" in name]


def test_the_hooks_hide_whatever_a_deny_rule_hides(tiny_context, claude, project, home, long_notes):
    (project / "linked").symlink_to("target")
    rules = {
        "a/plan.md": (project, "./a/**"),
        "b/plan.md": (project, "/b/**"),
        "c/plan.md": (project, "c"),
        "deep/d/plan.md": (project, "d/**"),
        "deep/e.md": (project, "e.md"),
        "f/plan.md": (project, "**/f/*.md"),
        "g/plan.md": (home, f"/{project}/g/**"),
        "h/plan.md": (home, "./h/"),
        "i/plan.md": (home, "~/../my project/i/**"),
        "j (old)/plan.md": (project, r"./j \(old\)/**"),
        "K/plan.md": (project, "./k/**"),
        "target/plan.md": (project, "./linked/**"),
        "m1/plan.md": (project, "./m[0-9]/*"),
        "n/plan.md": (project, "../my project/n/*"),
    }
    for name in rules:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(long_notes)
    for owner in (project, home):
        deny = [f"Read({rule})" for place, rule in rules.values() if place == owner]
        (owner / ".claude").mkdir(exist_ok=True)
        (owner / ".claude/settings.json").write_text(json.dumps({"permissions": {"deny": deny}}))
    tiny_context("setup", "claude-code", "--hooks")

    names = [*rules, "notes.md"]
    # A ranged read passes the guard, so it shows Claude's own verdict.
    steps = [step for name in names for step in (read(project / name, limit=1), Shell(f"cat '{name}'"))]
    claude("-p", "What happened in week 3, in a/plan.md?", *UNATTENDED, model=(model := MessagesModel(steps)))
    results = model.requests[-1].results
    refused = {name for name, result in zip(names, results[::2], strict=True) if "Week 1" not in result}
    outlined = {name for name, result in zip(names, results[1::2], strict=True) if OUTLINE in result}
    assert {"a/plan.md", "b/plan.md", "g/plan.md"} <= refused
    assert "notes.md" in outlined
    assert not refused & outlined
    assert "Nothing of note" not in "\n".join(model.requests[0].messages)


def test_relative_paths_start_in_the_project_among_added_folders(tiny_context, claude, tmp_path):
    (tmp_path / "added").mkdir()
    (tmp_path / "added/notes.md").write_text("# Another\n")
    tiny_context("setup", "claude-code", "--allow")
    claude("-p", "Hello.", "--add-dir", tmp_path / "added", *UNATTENDED, model=(model := MessagesModel([MAP_NOTES])))
    assert "Week 24" in model.requests[-1].results[0]


@pytest.fixture
def only_uv(tmp_path, executable):
    """An environment that has uv, with the libraries in its cache, and none of our programs."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/uv").symlink_to(executable("uv"))
    cache = subprocess.check_output([executable("uv"), "cache", "dir"], text=True).strip()
    return {"PATH": f"{tmp_path / 'bin'}:/usr/bin:/bin", "UV_CACHE_DIR": cache, "UV_PYTHON": sys._base_executable}


def test_the_plugin_needs_only_uv_and_brings_no_second_server(
    tiny_context, claude, every_tool, tmp_path, home, only_uv
):
    marketplace = tmp_path / "marketplace"
    for name in (".claude-plugin", "plugin", "packages/core", "packages/mcp"):
        shutil.copytree(REPOSITORY / name, marketplace / name, ignore=shutil.ignore_patterns("tests", "__pycache__"))
    shutil.copy(REPOSITORY / "pyproject.toml", marketplace)
    for manifest in ("marketplace.json", "plugin.json"):
        claude("plugin", "validate", "--strict", marketplace / ".claude-plugin" / manifest)
    claude("plugin", "marketplace", "add", marketplace)
    claude("plugin", "install", "tiny-context@tiny-context")
    assert "none was added" in tiny_context("setup", "claude-code", "--allow")

    # The first start downloads the libraries, so it happens outside the namespace. The later ones have no network.
    for script in (marketplace / "plugin/server.py", *home.glob(".claude/plugins/cache/**/plugin/server.py")):
        start = ["uv", "run", "--script", script, "--help"]
        subprocess.run(start, cwd=home, env=os.environ | only_uv, check=True, stdout=subprocess.DEVNULL)
    assert re.search("plugin enabled .* query_file answered", tiny_context("doctor", environment=only_uv))
    tools = every_tool("plugin_tiny-context_tiny-context")
    claude("-p", "Hello.", *UNATTENDED, model=(model := MessagesModel(tools.calls)), environment=only_uv)
    tools.assert_answered(model)
    assert "choosing-file-tools" in json.dumps(model.requests[0].body)
