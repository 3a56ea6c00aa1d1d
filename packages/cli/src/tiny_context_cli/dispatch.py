"""From a command line to its command, and from any failure to an exit status."""

import errno
import os
import signal
import sys
from importlib import import_module

from tiny_context import ToolError
from tiny_context.host import all_tools, tool_named

_OTHER_COMMANDS = {
    "tools": "List the MCP tools.",
    "setup": "Add the server and hooks to an agent's settings.",
    "doctor": "Check the server, each agent's settings and the cache.",
    "cache": "Show or clear the cache.",
    "models": "Install, list or remove the models that search by meaning.",
}
"""Each is a module in `commands`, with `run(words) -> exit status`."""


def run(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    # Unwinding stops the worker and removes its half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except ToolError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        if _is_closed_pipe(error):
            # Python flushes again as it exits, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        print(f"{error.filename or 'tiny-context'}: {error.strerror or error}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports a write to one as an invalid argument."""
    is_bare = error.errno == errno.EINVAL and error.filename is None and not getattr(error, "winerror", None)
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_bare)


def _dispatch(words: list[str]) -> int:
    command, *rest = words or ["--help"]
    if command == "help" and rest:
        command, rest = rest[0], ["--help"]
    if command in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if command in ("-V", "--version"):
        from importlib.metadata import version

        print(f"tiny-context {version('tiny-context-cli')} (core {version('tiny-context-core')})")
        return 0
    if command in _OTHER_COMMANDS:
        return int(import_module(f"{__package__}.commands.{command}").run(rest))
    try:
        tool = tool_named(command)
    except ToolError:
        from tiny_context_cli.parsing import suggestion

        commands = [*(tool.command for tool in all_tools()), *_OTHER_COMMANDS]
        raise ToolError(
            f"Unknown command {command}.{suggestion(command, commands)} Use one of: {', '.join(commands)}."
        ) from None
    from tiny_context_cli.commands.tool import run_tool

    return run_tool(tool, rest)


def _overview() -> str:
    commands = {tool.command: tool.summary for tool in all_tools()} | _OTHER_COMMANDS
    listed = "".join(f"  {command:<10}{summary}\n" for command, summary in commands.items())
    return (
        "usage: tiny-context COMMAND ...\n\n"
        "Ask PDF, Office, table, JSON, log and code files for just what you need.\n\n"
        f"{listed}\ntiny-context COMMAND --help shows a command's options."
    )
