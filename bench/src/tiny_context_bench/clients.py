"""Bare clients of the MCP server and the language server, so that a timing holds no client library's work."""

import itertools
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, Self


def executable(name: str) -> str:
    return os.path.join(os.path.dirname(sys.executable), name)


class Answer(NamedTuple):
    text: str
    seconds: float


class _JsonRpc:
    def __init__(self, command: list[str], cwd: Path, environment: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            command, cwd=cwd, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        self._ids = itertools.count(1)

    def _framed(self, body: bytes) -> bytes:
        return body + b"\n"

    def _next_body(self) -> bytes:
        return self._output.readline()

    def _send(self, **message: object) -> None:
        self._input.write(self._framed(json.dumps({"jsonrpc": "2.0", **message}).encode()))
        self._input.flush()

    def notify(self, method: str, **params: object) -> None:
        self._send(method=method, params=params)

    def request(self, method: str, **params: object) -> Any:
        self._send(id=(asked := next(self._ids)), method=method, params=params)
        while body := self._next_body():
            message = json.loads(body)
            if "method" in message:
                if "id" in message:
                    self._send(id=message["id"], result=None)
            elif "error" in message:
                raise RuntimeError(f"{method} failed: {message['error']}")
            elif message["id"] == asked:
                return message["result"]
        raise RuntimeError(f"The server ended during {method}.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._input.close()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._output.close()


class McpClient(_JsonRpc):
    """Ready once the server has listed its tools."""

    def __init__(self, cwd: Path, environment: Mapping[str, str], command: list[str] | None = None) -> None:
        started = time.perf_counter()
        super().__init__(command or [executable("tiny-context-mcp")], cwd, environment)
        client = {"name": "tiny-context-bench", "version": "0"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.notify("notifications/initialized")
        self.tools: list[dict[str, Any]] = self.request("tools/list")["tools"]
        self.start_seconds = time.perf_counter() - started

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Answer:
        started = time.perf_counter()
        result = self.request("tools/call", name=tool, arguments=arguments)
        return Answer(result["content"][0]["text"], time.perf_counter() - started)


class SharedMcpClient(McpClient):
    """For many threads at once."""

    def __init__(self, cwd: Path, environment: Mapping[str, str]) -> None:
        super().__init__(cwd, environment)
        self._sending = threading.Lock()
        self._pending: dict[int, Future[str]] = {}
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        while body := self._next_body():
            message = json.loads(body)
            if reply := self._pending.pop(message.get("id"), None):
                reply.set_result(message["result"]["content"][0]["text"] if "result" in message else str(message))
        for reply in list(self._pending.values()):
            reply.set_exception(RuntimeError("The server ended during a call."))

    def start(self, tool: str, arguments: Mapping[str, Any]) -> tuple[int, Future[str]]:
        """The call's id, and its reply."""
        with self._sending:
            reply = self._pending[asked := next(self._ids)] = Future()
            self._send(id=asked, method="tools/call", params={"name": tool, "arguments": arguments})
        return asked, reply

    def cancel(self, asked: int) -> None:
        with self._sending:
            self.notify("notifications/cancelled", requestId=asked)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Answer:
        started = time.perf_counter()
        return Answer(self.start(tool, arguments)[1].result(), time.perf_counter() - started)


class LspClient(_JsonRpc):
    def __init__(self, cwd: Path, environment: Mapping[str, str]) -> None:
        super().__init__([executable("tiny-context-lsp")], cwd, environment)
        capabilities = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}
        self.request("initialize", processId=os.getpid(), rootUri=cwd.as_uri(), capabilities=capabilities)
        self.notify("initialized")

    def _framed(self, body: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def _next_body(self) -> bytes:
        length = 0
        while header := self._output.readline().strip():
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
        return self._output.read(length)
