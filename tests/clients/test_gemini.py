"""What reaches the model through the real Gemini CLI."""

from dataclasses import replace

import pytest

from tiny_context_fixtures.clients import GeminiModel, run_gemini

pytestmark = pytest.mark.clients


def test_setup_brings_the_tools_and_the_clients_own_argument_is_accepted(tiny_context, every_tool, project, home):
    tiny_context("setup", "gemini", "--allow")
    tools = every_tool()
    model = GeminiModel([replace(call, arguments=call.arguments | {"wait_for_previous": True}) for call in tools.calls])
    done = run_gemini("-p", "Hello.", cwd=project, home=home, model=model)
    assert done.returncode == 0, done.stderr

    tools.assert_answered(model)
    declared = model.requests[0].body["tools"][0]["functionDeclarations"]
    [read_section] = [each["parametersJsonSchema"] for each in declared if each["name"].endswith("read_section")]
    assert "wait_for_previous" in read_section["properties"]
    assert list(read_section["properties"]["locator"]) == ["anyOf"]
