"""Starting the MCP server or a hook as a client would, and asking it about a sample file.

Each runs in an empty folder, so that a launcher such as `uv run` finds no project's code to run.
"""

import json
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import psutil

from tiny_context import ToolError

_PATIENCE_SECONDS = 60
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}}
_SAMPLE = "note.rtf"
"""In a format that the read guard answers at any size."""
_ANSWER = "flowerpot"
_READ = {"tool_name": "Bash", "tool_input": {"command": f"cat {_SAMPLE}"}}
_REFUSED_READ = {"tool_name": "Read", "tool_input": {"file_path": _SAMPLE}, "tool_response": "<tool_use_error>binary"}
_PAYLOADS: dict[str, dict[str, Any]] = {
    "PreToolUse": _READ,
    "PostToolBatch": {"tool_calls": [_REFUSED_READ]},
    "UserPromptSubmit": {"prompt": f"Where is the spare key, in {_SAMPLE}?"},
}


def probe_server(command: list[str], variables: Mapping[str, str] | None = None, cwd: str | None = None) -> str:
    """What worked. Raises ToolError with what didn't."""
    with _sample_folder() as folder:
        # A confined server must be let into the sample's folder.
        allowing = ["--root", folder] if any(word.startswith("--root") for word in command) else []
        with _started([*command, *allowing], variables or {}, cwd or folder) as (to_server, from_server):
            return _converse(to_server, from_server, os.path.join(folder, _SAMPLE))


def probe_hook(command: list[str], event: str) -> None:
    """Raises ToolError unless the hook answers. A hook never fails aloud, so silence is the fault to look for."""
    with _sample_folder() as folder:
        payload = {"hook_event_name": event, "session_id": "doctor", "cwd": folder, **_PAYLOADS.get(event, {})}
        variables = {"CLAUDE_PROJECT_DIR": folder, "TINY_TOOLS_DEBUG": "1"}
        with _started(command, variables, folder) as (to_hook, from_hook):
            with to_hook:
                to_hook.write(json.dumps(payload).encode())
            if _SAMPLE not in str(json.load(from_hook)["hookSpecificOutput"]):
                raise ToolError("it said nothing of the file that it was asked about")


@contextmanager
def _sample_folder() -> Iterator[str]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, _SAMPLE).write_text(rf"{{\rtf1 The spare key is under the {_ANSWER}.\par}}")
        yield folder


@contextmanager
def _started(command: list[str], variables: Mapping[str, str], cwd: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    environment = os.environ | dict(variables)
    if not (program := shutil.which(command[0], path=environment.get("PATH"))):
        raise ToolError(
            f"{command[0]} is missing" if os.path.dirname(command[0]) else f"{command[0]} is not on its PATH"
        )
    with TemporaryFile("w+", errors="replace") as errors:
        try:
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                [program, *command[1:]], cwd=cwd, env=environment, stdin=pipe, stdout=pipe, stderr=errors
            )
        except (OSError, ValueError) as error:
            raise ToolError(f"it can't be started: {error}") from None
        watchdog = threading.Timer(_PATIENCE_SECONDS, _stop, [process])
        watchdog.start()
        assert process.stdin and process.stdout
        try:
            yield process.stdin, process.stdout
        except (OSError, ValueError, LookupError, TypeError):
            errors.seek(0)
            last_words = re.sub(r"\x1b\[[\d;]*m", "", errors.read()).strip().rpartition("\n")[2].strip(" |.")
            raise ToolError(f"it gave no valid answer{': ' if last_words else ''}{last_words}") from None
        finally:
            watchdog.cancel()
            with suppress(OSError):
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)
            _stop(process)
            process.stdout.close()


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With its children, since behind a shell or a launcher it is one of those that holds the pipe."""
    if process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        process.kill()
        process.wait()


def _converse(to_server: IO[bytes], from_server: IO[bytes], sample: str) -> str:
    def send(**message: object) -> None:
        to_server.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        to_server.flush()

    def ask(method: str, params: dict[str, Any]) -> Any:
        send(id=method, method=method, params=params)
        while "id" not in (answer := json.loads(from_server.readline())):
            pass
        return answer["result"]

    start = time.monotonic()
    ask("initialize", _HELLO)
    send(method="notifications/initialized")
    tools = ask("tools/list", {})["tools"]
    ready = time.monotonic()
    reply = ask("tools/call", {"name": "query_file", "arguments": {"path": sample, "query": "spare key"}})
    if _ANSWER not in (text := reply["content"][0]["text"]):
        raise ToolError(f"query_file failed: {text}")
    return (
        f"listed {len(tools)} tools in {ready - start:.1f} s; query_file answered in {time.monotonic() - ready:.1f} s"
    )
