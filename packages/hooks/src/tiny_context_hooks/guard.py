"""The read guard's decision. Most reads pass here, having cost one stat and one short read."""

from __future__ import annotations

import os

from tiny_context_hooks.known_formats import SIGNATURES
from tiny_context_hooks.protocol import TYPE_CHECKING, Event
from tiny_context_hooks.shell import files_printed_by, files_printed_by_powershell

if TYPE_CHECKING:
    from typing import Any

_LOOKED_AT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg", ".ipynb")
"""The agent's own reader shows these better than an outline could."""
_DEFAULT_KB = 20


def respond(event: Event) -> dict[str, str] | None:
    if event.name == "PreToolUse":
        asked = _whole_files_read(event.payload)
    elif event.name == "PostToolBatch":
        # Claude Code refuses a binary file before PreToolUse, so this is the first chance to help.
        asked = [call["tool_input"]["file_path"] for call in event.payload["tool_calls"] if _was_refused(call)]
    else:
        return None
    if not (wasteful := [path for path in dict.fromkeys(asked) if _is_wasteful(event.resolve(path))]):
        return None
    from tiny_context_hooks.outlines import outlines_instead

    if not (text := outlines_instead(event, wasteful, others=len(set(asked)) - len(wasteful))):
        return None
    if event.name == "PostToolBatch":
        return {"additionalContext": text}
    return {"permissionDecision": "deny", "permissionDecisionReason": text}


def _whole_files_read(call: dict[str, Any]) -> list[str]:
    given = call["tool_input"]
    if call["tool_name"] == "Read":
        is_deliberate = given.get("allow_large") or any(
            given.get(key) is not None for key in ("offset", "limit", "pages")
        )
        return [] if is_deliberate else [given["file_path"]]
    # Codex calls its shell Bash on Windows too.
    if call["tool_name"] == "PowerShell" or (call["tool_name"] == "Bash" and os.name == "nt" and "turn_id" in call):
        return files_printed_by_powershell(given["command"])
    return files_printed_by(given.get("command")) if call["tool_name"] == "Bash" else []


def _was_refused(call: dict[str, Any]) -> bool:
    response = call.get("tool_response")
    is_error = isinstance(response, str) and response.startswith("<tool_use_error>")
    return call.get("tool_name") == "Read" and is_error and "binary" in str(response)


def _is_wasteful(path: str) -> bool:
    if path.lower().endswith(_LOOKED_AT) or not os.path.isfile(path):
        return False
    if os.path.getsize(path) > 1024 * float(os.environ.get("TINY_CONTEXT_READ_GUARD_KB") or _DEFAULT_KB):
        return True
    with open(path, "rb") as file:
        return file.read(16).startswith(SIGNATURES)
