"""Whatever a hook is sent, it exits 0 with a well-formed decision or none, which the `hook` fixture checks."""

import json
import random

import pytest
from mutations import ROUNDS, mutated

_BEFORE = {"hook_event_name": "PreToolUse"}
PAYLOADS = {
    "read": _BEFORE | {"tool_name": "Read", "tool_input": {"file_path": "a.rtf"}},
    "bash": _BEFORE | {"tool_name": "Bash", "tool_input": {"command": "cd . && cat -n 'a.rtf'"}},
    "powershell": _BEFORE | {"tool_name": "PowerShell", "tool_input": {"command": "gc -Raw 'a.rtf', b.md"}},
    "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Where does @a.rtf say that key 12345 is? See page 2."},
}


@pytest.mark.parametrize("kind", PAYLOADS)
def test_a_damaged_payload_never_fails_a_hook(hook, write, kind):
    write("project/a.rtf", r"{\rtf1 The key is under the mat.\par}")
    program = "tiny-context-prompt-hook" if kind == "prompt" else "tiny-context-read-guard"
    assert hook(program, PAYLOADS[kind])
    for seed in range(ROUNDS):
        payload = json.dumps(PAYLOADS[kind] | {"session_id": str(seed)}).encode()
        hook(program, mutated(payload, random.Random(f"{kind} {seed}")).decode("ascii", "ignore"))


@pytest.mark.parametrize("filler", [" ", "a.rtf "], ids=["spaces", "names"])
def test_a_long_paste_does_not_use_up_the_prompt_hooks_time(hook, write, filler):
    write("project/a.rtf", r"{\rtf1 The key is under the mat.\par}")
    assert hook("tiny-context-prompt-hook", PAYLOADS["prompt"] | {"prompt": f"Where is a.rtf {filler * 100_000}key?"})
