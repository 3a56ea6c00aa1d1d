"""The hooks in the real PowerShell, which is the shell of both agents on most Windows machines."""

import json

import pytest

from tiny_context_fixtures.clients import MessagesModel, ToolCall, bare_environment, installed_powershell, run_isolated

pytestmark = [pytest.mark.clients, pytest.mark.usefixtures("warmed")]

OUTLINE = "This is an outline, NOT"


@pytest.fixture
def programs_folder():
    """Without a backslash, which PowerShell takes for a slash."""
    return "o'clock’s $tools"


@pytest.fixture
def with_powershell(home):
    pwsh = installed_powershell()
    return {"SHELL": str(pwsh), "PATH": f"{pwsh.parent}:{bare_environment(home)['PATH']}"}


def test_codexs_hooks_run_in_powershell_once_setup_has_mended_them(tiny_context, with_powershell, project, home):
    tiny_context("setup", "codex", "--hooks")
    broken = run_isolated(["tiny-context", "doctor"], cwd=project, home=home, environment=with_powershell)
    assert broken.stdout.count("Run `tiny-context setup codex`") == 2

    assert "/hooks" in tiny_context("setup", "codex", environment=with_powershell)
    assert "Nothing to change" in tiny_context("setup", "codex", environment=with_powershell)
    assert "answered PreToolUse, UserPromptSubmit" in tiny_context("doctor", environment=with_powershell)
    tiny_context("setup", "codex", "--remove")
    assert json.loads((home / ".codex/hooks.json").read_text()) == {}


def test_the_guard_answers_claudes_powershell_tool(tiny_context, claude, with_powershell):
    tiny_context("setup", "claude-code", "--hooks")
    model = MessagesModel([ToolCall("PowerShell", {"command": r"Get-Content -Raw .\notes.md"})] * 2)
    environment = {"PATH": with_powershell["PATH"], "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}
    claude("-p", "Hello.", "--allowedTools", "PowerShell", model=model, environment=environment)
    first, second = model.requests[-1].results
    assert OUTLINE in first and "4471" not in first
    assert "4471" in second
