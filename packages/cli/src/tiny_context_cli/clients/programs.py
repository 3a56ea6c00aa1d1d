"""Finding the other front ends, which are separate packages and may be missing."""

import os
import re
import shutil
import sys
import sysconfig

from tiny_context import ToolError

SERVER = "tiny-context-mcp"
READ_GUARD = "tiny-context-read-guard"
PROMPT_HOOK = "tiny-context-prompt-hook"
LANGUAGE_SERVER = "tiny-context-lsp"
HOW_TO_INSTALL = "To get every program, run `uv tool install .` in a clone of the repository."


def find_program(name: str) -> str | None:
    """An absolute path, since desktop clients don't have the shell's PATH. One beside this program comes first."""
    beside = [os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")]
    found = shutil.which(name, path=os.pathsep.join(beside)) or shutil.which(name)
    return os.path.abspath(found) if found else None


def require_program(name: str) -> str:
    if not (path := find_program(name)):
        raise ToolError(f"{name} is neither beside this program nor on the PATH. {HOW_TO_INSTALL}")
    return path


def runs_program(command: object, name: str) -> bool:
    """Whether a path or a shell command names this program, wherever it is installed."""
    return isinstance(command, str) and bool(re.search(rf"""(?i)(^|[/\\\s'"]){name}(\.exe)?(['"\s]|$)""", command))
