"""The clients: where each keeps its settings, and what its entry for the server needs."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SERVER_NAME = "tiny-context"
SCOPES = ("user", "project")


@dataclass(frozen=True, kw_only=True)
class Client:
    name: str
    title: str
    server_files: dict[str, list[Path]]
    """By scope."""
    servers_key: str = "mcpServers"
    defaults: dict[str, Any] = field(default_factory=dict)
    """What the entry needs besides its command. A user's own values win."""
    allowing: dict[str, Any] = field(default_factory=dict)
    """What in the entry lets calls run without approval."""
    needs_plain_json: bool = False
    """It refuses comments and trailing commas in its settings."""
    search_path: str | None = None
    """The PATH that it gives a server, if that is not the shell's."""
    agent: str | None = None
    """The hooks' `--agent`, if the client has hooks."""
    hook_files: dict[str, Path] = field(default_factory=dict)
    """By scope. Claude Code's also hold its permissions and plugins."""


def all_clients() -> dict[str, Client]:
    home, project, applications = Path.home(), Path.cwd(), _application_settings()
    claude, codex = _folder_in("CLAUDE_CONFIG_DIR"), _folder_in("CODEX_HOME") or home / ".codex"
    devin = (applications if sys.platform == "win32" else home / ".config") / "devin"
    clients = [
        Client(
            name="claude-code",
            title="Claude Code",
            server_files={"user": [(claude or home) / ".claude.json"], "project": [project / ".mcp.json"]},
            # Without alwaysLoad, the first request doesn't wait for the server.
            defaults={"type": "stdio", "alwaysLoad": True},
            needs_plain_json=True,
            agent="claude",
            hook_files={
                "user": (claude or home / ".claude") / "settings.json",
                "project": project / ".claude/settings.json",
            },
        ),
        Client(
            name="codex",
            title="Codex",
            server_files={"user": [codex / "config.toml"], "project": [project / ".codex/config.toml"]},
            servers_key="mcp_servers",
            defaults={
                # Direct calls, described up front. In code mode a reply would arrive as escaped JSON.
                "omit_tools_from": ["deferred", "code_mode"],
                "startup_timeout_sec": 30,
                "tool_timeout_sec": 600,
                # Left to itself, Codex runs tools that say they are harmless without asking.
                "default_tools_approval_mode": "prompt",
            },
            allowing={"default_tools_approval_mode": "approve"},
            agent="codex",
            hook_files={"user": codex / "hooks.json", "project": project / ".codex/hooks.json"},
        ),
        Client(
            name="cursor",
            title="Cursor",
            server_files={"user": [home / ".cursor/mcp.json"], "project": [project / ".cursor/mcp.json"]},
        ),
        Client(
            name="vscode",
            title="VS Code",
            server_files={"user": [applications / "Code/User/mcp.json"], "project": [project / ".vscode/mcp.json"]},
            servers_key="servers",
            defaults={"type": "stdio"},
        ),
        Client(
            name="windsurf",
            title="Windsurf",
            server_files={
                # Its newer agent, Devin, has a file of its own.
                "user": [
                    home / ".codeium/windsurf/mcp_config.json",
                    *([devin / "mcp_config.json"] if devin.is_dir() else []),
                ],
                "project": [project / ".devin/mcp_config.json"],
            },
        ),
        Client(
            name="claude-desktop",
            title="Claude Desktop",
            server_files={"user": _claude_desktop_files(applications)},
            needs_plain_json=True,
            search_path="/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin" if sys.platform == "darwin" else None,
        ),
        Client(
            name="gemini",
            title="Gemini CLI",
            server_files={"user": [home / ".gemini/settings.json"], "project": [project / ".gemini/settings.json"]},
            allowing={"trust": True},
        ),
    ]
    return {client.name: client for client in clients}


def _claude_desktop_files(applications: Path) -> list[Path]:
    """The MSIX build reads a private copy of the file if there is one, so creating that could hide the usual file."""
    usual = applications / "Claude/claude_desktop_config.json"
    if sys.platform != "win32":
        return [usual]
    packages = (_folder_in("LOCALAPPDATA") or Path.home() / "AppData/Local") / "Packages"
    private = [each / "LocalCache/Roaming/Claude" / usual.name for each in sorted(packages.glob("Claude_*"))]
    return [each for each in (*private, usual) if each.exists()] or private or [usual]


def _application_settings() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    if sys.platform == "win32":
        return _folder_in("APPDATA") or Path.home() / "AppData/Roaming"
    return _folder_in("XDG_CONFIG_HOME") or Path.home() / ".config"


def _folder_in(variable: str) -> Path | None:
    return Path(os.environ[variable]).expanduser().absolute() if os.environ.get(variable) else None
