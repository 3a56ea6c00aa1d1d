"""The read guard's decision. Most reads pass here, having cost one stat and one short read."""

from __future__ import annotations

import os

from tiny_context_hooks.known_formats import SIGNATURES, SOURCE_EXTENSIONS
from tiny_context_hooks.protocol import TYPE_CHECKING, Event
from tiny_context_hooks.shell import files_printed_by, files_printed_by_powershell

if TYPE_CHECKING:
    from typing import Any

_LOOKED_AT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg")
"""The agent's own reader shows these better than an outline could."""
_NOTEBOOK = ".ipynb"
"""Read shows its cells and plots, but `cat` prints its JSON, with the plots in base64."""
_COMPRESSED = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_DEFAULT_KB = 20
_LEEWAY = 5
"""Source, and a notebook shown as cells, may be so many times as big, since an edit needs the text."""


def respond(event: Event) -> dict[str, str] | None:
    if event.name == "PreToolUse":
        asked = _whole_files_read(event.payload)
    elif event.name == "PostToolBatch":
        # Claude Code refuses a binary file before PreToolUse, so this is the first chance to help.
        asked = [call["tool_input"]["file_path"] for call in event.payload["tool_calls"] if _was_refused(call)]
    else:
        return None
    if not (wasteful := [path for path in dict.fromkeys(asked) if _is_wasteful(event, path)]):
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
    if call.get("tool_name") != "Read" or not isinstance(response, str):
        return False
    if call["tool_input"]["file_path"].lower().endswith(_NOTEBOOK):
        return "exceeds maximum allowed" in response[:120]
    return response.startswith("<tool_use_error>") and "binary" in response


def _is_wasteful(event: Event, given: str) -> bool:
    path = event.resolve(given)
    if path.lower().endswith(_LOOKED_AT) or not os.path.isfile(path):
        return False
    is_source = os.path.splitext(path)[1][1:].lower() in SOURCE_EXTENSIONS.split()
    shows_cells = path.lower().endswith(_NOTEBOOK) and event.payload.get("tool_name") == "Read"
    leeway = _LEEWAY if is_source or shows_cells else 1
    if os.path.getsize(path) > 1024 * leeway * float(os.environ.get("TINY_CONTEXT_READ_GUARD_KB") or _DEFAULT_KB):
        return True
    with open(path, "rb") as file:
        start = file.read(262)
    return start.startswith(SIGNATURES + _COMPRESSED) or (start[257:] == b"ustar" and b"\0" in start)
