"""The shells that agents run a hook's command in: how each quotes a program, and how each is started."""

import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any


def uses_powershell(agent: str, handler: dict[str, Any]) -> bool:
    if agent == "codex":
        return os.name == "nt" or Path(os.environ.get("SHELL", "")).name == "pwsh"
    return handler.get("shell") == "powershell" or (os.name == "nt" and not _git_bash())


def portable(path: str) -> str:
    """With forward slashes, which every shell on Windows leaves alone."""
    return path.replace(os.sep, "/")


def invocation(path: str, *, powershell: bool) -> str:
    """The start of a command that runs this program."""
    if re.fullmatch(r"[\w:/.-]+", path := portable(path)):
        return path
    if not powershell:
        return shlex.quote(path)
    # Without &, a quoted path is only a string. Curly apostrophes end one too.
    return "& '" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", path) + "'"


def command_line(agent: str, handler: dict[str, Any]) -> list[str]:
    """What the agent starts for this hook."""
    command = handler["command"]
    if agent == "claude" and isinstance(handler.get("args"), list):
        return [command, *map(str, handler["args"])]
    if uses_powershell(agent, handler):
        return [shutil.which("pwsh") or "powershell", "-NoProfile", "-Command", command]
    if agent == "codex":
        return [os.environ.get("SHELL") or "/bin/sh", "-c", command]
    return [_git_bash() if os.name == "nt" else "/bin/sh", "-c", command]


def _git_bash() -> str:
    """The bash on a Windows PATH is often WSL's."""
    git = shutil.which("git")
    beside_git = [str(folder / "bin/bash.exe") for folder in Path(git).parents] if git else []
    return next(filter(os.path.isfile, [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *beside_git]), "")
