"""A hook's run: one JSON payload in, at most one JSON decision out, and exit status 0 whatever happens."""

from __future__ import annotations

import json
import os
import sys
import time

TYPE_CHECKING = False  # Importing typing would cost a fifth of the run.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MOST_CHARACTERS = 9_000
"""Both clients cut or spill added context at 10,000."""
_WORK_SECONDS = 9.0
_MOST_SECONDS = 9.5


class Event:
    def __init__(self, payload: dict[str, Any], agent: str | None, project: str | None) -> None:
        self.payload = payload
        self.name: str = payload["hook_event_name"]
        self.cwd: str = payload.get("cwd") or os.getcwd()
        self.agent = agent or ("codex" if "turn_id" in payload else "claude")
        self._given_project = project
        self._deadline = time.monotonic() + _WORK_SECONDS

    def is_overdue(self) -> bool:
        return time.monotonic() > self._deadline

    def resolve(self, path: str) -> str:
        if (
            sys.platform == "win32"
            and path[:1] == path[2:3] == "/"
            and path[1].isalpha()
            and not os.path.isdir(path[:2])
        ):
            return f"{path[1]}:{path[2:]}"  # As Git Bash spells a drive.
        return os.path.join(self.cwd, os.path.expanduser(path))

    def project(self) -> str:
        """Where the agent started. A payload's `cwd` follows the agent's shell, so it is the last choice."""
        if self._given_project:
            return os.path.abspath(self._given_project)
        if self.agent == "claude":
            return os.environ.get("CLAUDE_PROJECT_DIR") or self.cwd
        try:
            with open(self.payload["transcript_path"], encoding="utf-8") as transcript:
                return str(json.loads(transcript.readline())["payload"]["cwd"])
        except (OSError, ValueError, LookupError, TypeError):
            return self.cwd

    def for_server(self, path: str) -> str:
        """A path that the MCP server will find: it stays in the project when the agent's shell moves."""
        has_moved = os.path.realpath(self.cwd) != os.path.realpath(self.project())
        return self.resolve(path) if has_moved else path


def serve(respond: Callable[[Event], dict[str, str] | None], purpose: str) -> None:
    words = [part for word in sys.argv[1:] for part in (word.split("=", 1) if word.startswith("--") else [word])]
    options = dict(zip(words[::2], words[1::2], strict=False))
    agent, project = options.pop("--agent", None), options.pop("--project", None)
    usage = (
        f"usage: {os.path.basename(sys.argv[0])} [--agent claude|codex] [--project DIR]\n"
        f"{purpose} It reads the hook's JSON on stdin."
    )
    if options or len(words) % 2 or agent not in (None, "claude", "codex"):
        # Even a wrong flag fails open: status 2 would block the agent.
        print(usage, file=sys.stdout if words in (["-h"], ["--help"]) else sys.stderr)
        return
    try:
        _exit_when_overrun()
        event = Event(json.loads(sys.stdin.buffer.read()), agent, project)
        if fields := respond(event):
            # Codex ignores a response that has any key it doesn't know.
            print(json.dumps({"hookSpecificOutput": {"hookEventName": event.name, **fields}}), flush=True)
    except BaseException as error:
        if os.environ.get("TINY_TOOLS_DEBUG") == "1":
            print(f"[tiny-context] the hook passed after {error!r}", file=sys.stderr, flush=True)
    os._exit(0)


def _exit_when_overrun() -> None:
    """The last resort, for a payload that never ends or a disk that hangs. A worker dies with this process."""
    if sys.platform == "win32":
        import threading

        threading.Timer(_MOST_SECONDS, os._exit, [0]).start()
    else:
        import signal

        signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
        signal.setitimer(signal.ITIMER_REAL, _MOST_SECONDS)
