"""Starting the MCP server as a client would, and calling a tool."""

import json
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from tiny_context import ToolError

_PATIENCE_SECONDS = 60
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}}


def probe(server: str) -> str:
    """What worked. Raises ToolError with what didn't."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, TemporaryFile("w+", errors="replace") as errors:
        Path(folder, "note.txt").write_text("The spare key is under the flowerpot.\n")
        try:
            process = subprocess.Popen(
                [server], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
            )
        except OSError as error:
            raise ToolError(f"it can't be started: {error.strerror}") from None
        watchdog = threading.Timer(_PATIENCE_SECONDS, process.kill)
        watchdog.start()
        try:
            assert process.stdin and process.stdout
            return _converse(process.stdin, process.stdout)
        except (OSError, ValueError, LookupError, TypeError):
            errors.seek(0)
            last_words = errors.read().strip().rpartition("\n")[2]
            raise ToolError(f"it gave no valid answer{': ' if last_words else ''}{last_words}") from None
        finally:
            process.terminate()
            with suppress(OSError):
                process.communicate()
            watchdog.cancel()


def _converse(to_server: IO[bytes], from_server: IO[bytes]) -> str:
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
    reply = ask("tools/call", {"name": "query_file", "arguments": {"path": "note.txt", "query": "spare key"}})
    if "flowerpot" not in (text := reply["content"][0]["text"]):
        raise ToolError(f"query_file failed: {text}")
    return (
        f"listed {len(tools)} tools in {ready - start:.1f} s; query_file answered in {time.monotonic() - ready:.1f} s"
    )
