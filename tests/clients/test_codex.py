"""What reaches the model through the real Codex."""

import json

import pytest

from tiny_context.host import all_tools
from tiny_context_fixtures.clients import ResponsesModel, Shell, ToolCall, run_codex

pytestmark = pytest.mark.clients

PROMPT = "How much notice is needed to terminate, in contract.pdf?"
OUTLINE = "This is an outline, NOT"
HOOKS_APPROVED = "--dangerously-bypass-hook-trust"
"""Stands in for the user's approval of our own hooks in /hooks."""
MAP_NOTES = ToolCall("file_map", {"path": "notes.md"}, "tiny-context")


@pytest.fixture
def codex(home, project):
    def run(steps, *words):
        model = ResponsesModel(steps)
        done = run_codex("exec", "--skip-git-repo-check", *words, cwd=project, home=home, model=model)
        assert done.returncode == 0, done.stderr
        return model

    return run


@pytest.mark.usefixtures("warmed")
@pytest.mark.parametrize("choice", [[], ["--model", "gpt-5.5"]], ids=["code mode", "function calls"])
def test_setup_brings_the_tools_and_both_hooks(tiny_context, codex, every_tool, planted, choice):
    tiny_context("setup", "codex", "--allow", "--hooks")
    tools = every_tool()
    reads = [Shell("cat contract.pdf"), Shell("cat notes.md"), Shell("cat notes.md")]
    model = codex([*tools.calls, *reads], "--strict-config", HOOKS_APPROVED, *choice, PROMPT)

    tools.assert_answered(model)
    # Codex rewrites schemas, and strips the descriptions from one that it finds too large.
    offered = json.dumps(model.requests[0].body, ensure_ascii=False)
    told = [each.description for tool in all_tools() for each in tool.parameters]
    assert [text for text in told if json.dumps(text, ensure_ascii=False)[1:-1] not in offered] == []
    clause = next(question for question in planted[1] if question.arguments.get("path") == "contract.pdf")
    assert not clause.missing_from("\n".join(model.requests[0].messages))
    pdf, notes, notes_again = model.requests[-1].results[len(tools.calls) :]
    assert OUTLINE in pdf and "Termination" in pdf
    assert OUTLINE in notes and "Week 24" in notes and "4471" not in notes
    assert OUTLINE not in notes_again and "4471" in notes_again


def test_calls_and_hooks_wait_for_approval_as_setup_says(tiny_context, codex):
    said = tiny_context("setup", "codex", "--hooks")
    assert "/hooks" in said and "ask for approval" in said
    call, notes = codex([MAP_NOTES, Shell("cat notes.md")], "Hello.").requests[-1].results
    assert "approval" in call and "Week" not in call
    assert OUTLINE not in notes


def test_in_a_project_the_guard_stays_inside_wherever_a_command_runs(tiny_context, codex, project, long_notes):
    outside = project.with_name("outside")
    outside.mkdir()
    for folder in (outside, project / "src"):
        (folder / "notes.md").write_text(long_notes)
    tiny_context("setup", "codex", "--scope", "project", "--allow", "--hooks")
    steps = [MAP_NOTES, Shell("cat notes.md", str(outside)), Shell("cat ../notes.md", str(project / "src"))]
    # An ephemeral run has no transcript to tell the hook where the project is.
    model = codex(steps, "--trust", "--ephemeral", HOOKS_APPROVED, "Hello.")
    call, from_outside, from_inside = model.requests[-1].results
    assert "Week 24" in call
    assert OUTLINE not in from_outside
    assert OUTLINE in from_inside
