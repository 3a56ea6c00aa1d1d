"""A package for each tool: its arguments (`__init__`), its call to an engine (`result`), its `data` and its `text`.

Only the arguments and the data are imported before a call needs the rest.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from tiny_context.model.context import CallContext
from tiny_context.model.errors import ToolError, nearest
from tiny_context.reply.page import Reply
from tiny_context.tools.declaration import COMMANDS, DECLARED, Tool


def tool_named(name: str) -> Tool:
    """A tool's declaration, by its name or its command. Only that tool is imported."""
    name = next((tool for tool, command in COMMANDS.items() if command == name), name)
    if name not in COMMANDS:
        similar = "".join(f" Did you mean {near}?" for near in nearest(str(name), COMMANDS, 1))
        raise ToolError(f"There is no tool {name!r:.60}.{similar} The tools are {', '.join(COMMANDS)}.")
    import_module(f"{__name__}.{name}")
    return DECLARED[name]


def all_tools() -> list[Tool]:
    return [tool_named(name) for name in COMMANDS]


def call(
    tool: str, arguments: Mapping[str, Any] | None = None, *, context: CallContext | None = None
) -> Reply[dict[str, Any]]:
    """Run a tool by name in this process, with no time or memory limit. Raises ToolError."""
    return tool_named(tool).run({} if arguments is None else arguments, context)
