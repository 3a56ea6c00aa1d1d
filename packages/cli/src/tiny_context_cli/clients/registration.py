"""Adding our server, hooks and approvals to one client's settings, or taking them out. Nothing here writes."""

from copy import deepcopy
from itertools import dropwhile, pairwise
from pathlib import Path
from typing import Any

from tiny_context import ToolError
from tiny_context_cli.clients import claude_code, toml
from tiny_context_cli.clients.catalog import SERVER_NAME, Client
from tiny_context_cli.clients.hooks import hook_commands, remove_hooks, update_hooks
from tiny_context_cli.clients.programs import SERVER, require_program, runs_program
from tiny_context_cli.clients.settings import Settings

CODEX_WAIT = "mcp_optional_startup_grace_ms"
"""How long Codex holds its first request for servers. By default a Python server misses it, unannounced."""
_CODEX_WAIT_MS = 30_000
_ENOUGH_WAIT_MS = 10_000


class Registration:
    """One client in one scope. Its methods change `files` in memory, and add to `notes` what the user must know."""

    def __init__(self, client: Client, scope: str) -> None:
        if scope not in client.server_files:
            raise ToolError(f"{client.title} has no {scope} settings. Leave out --scope.")
        self.client, self.scope = client, scope
        self.server_files = [Settings(path) for path in client.server_files[scope]]
        self.hook_file = Settings(client.hook_files[scope]) if client.agent else None
        self.files = [*self.server_files, *filter(None, [self.hook_file])]
        self.notes: list[str] = []

    def entry_in(self, settings: Settings) -> dict[str, Any]:
        return settings.get(self.client.servers_key, SERVER_NAME, empty={})

    def arguments_in(self, settings: Settings) -> list[str]:
        """What the entry passes to the server, without the arguments of a launcher such as `uv run`."""
        words = list(map(str, settings.get(self.client.servers_key, SERVER_NAME, "args", empty=[])))
        if runs_program(self.entry_in(settings).get("command"), SERVER):
            return words
        return list(dropwhile(lambda word: not word.startswith("--root"), words))

    def roots_in(self, settings: Settings) -> list[str]:
        words = self.arguments_in(settings)
        joined = [word.removeprefix("--root=") for word in words if word.startswith("--root=")]
        return [word for option, word in pairwise(words) if option == "--root"] + joined

    def add(self, *, roots: list[Path], hooks: bool, allow: bool) -> None:
        """What an earlier run added stays, and is brought up to date."""
        if hooks and not self.hook_file:
            raise ToolError(f"The hooks work in Claude Code and Codex, not in {self.client.title}. Leave out --hooks.")
        if plugin := claude_code.file_enabling_plugin(self.client):
            self._defer_to_plugin(plugin, roots)
        else:
            # A file that is new to us takes the entry of the others, or it would lose their roots.
            earlier = next(filter(None, map(self.entry_in, self.server_files)), {})
            if not (earlier or roots) and (roots := self._users_roots()):
                self.notes.append("It keeps the roots of your user settings, which it overrides. --root gives others.")
            for settings in self.server_files:
                settings.put(self.client.servers_key, SERVER_NAME, value=self.entry_in(settings) or deepcopy(earlier))
                self._add_server(settings, roots, allow)
        if self.hook_file and self.client.agent:
            before = hook_commands(self.hook_file)
            update_hooks(self.hook_file, self.client.agent, add_missing=hooks)
            if self.client.name == "codex" and hook_commands(self.hook_file) != before:
                self.notes.append("Approve the hooks with /hooks in Codex. Until you do, it skips them silently.")
        if allow and self.client.name == "claude-code" and self.hook_file:
            claude_code.allow_calls(self.hook_file, through_plugin=bool(plugin))
        elif allow and not self.client.allowing:
            self.notes.append(f"--allow did nothing: {self.client.title} keeps approvals itself, so allow them there.")

    def remove(self, *, hooks: bool, allow: bool) -> None:
        """Only the parts named, or everything if none is."""
        everything = not (hooks or allow)
        if self.hook_file and (hooks or everything):
            remove_hooks(self.hook_file)
            if hook_commands(self.hook_file):
                self.notes.append(f"A command of your own in {self.hook_file.path} still runs a hook. Edit it by hand.")
        if self.hook_file and (allow or everything):
            claude_code.stop_allowing_calls(self.hook_file)
        for settings in self.server_files:
            if everything:
                settings.put(self.client.servers_key, SERVER_NAME, value={})
                if toml.is_labelled(settings.text, CODEX_WAIT):
                    settings.data.pop(CODEX_WAIT, None)
            elif allow and (entry := self.entry_in(settings)):
                entry = {key: value for key, value in entry.items() if key not in self.client.allowing}
                settings.put(self.client.servers_key, SERVER_NAME, value=self.client.defaults | entry)
        if everything and claude_code.file_enabling_plugin(self.client):
            self.notes.append(f"The plugin still brings the server. Run `claude plugin uninstall {SERVER_NAME}`.")

    def _users_roots(self) -> list[Path]:
        if self.scope == "user":
            return []
        user = Registration(self.client, "user")
        return list(map(Path, next(filter(None, map(user.roots_in, user.server_files)), [])))

    def allows_calls(self) -> bool:
        if self.client.name == "claude-code" and self.hook_file:
            # Your own rule holds in every project.
            others = [] if self.scope == "user" else [Settings(self.client.hook_files["user"])]
            return any(map(claude_code.allows_calls, [self.hook_file, *others]))
        wanted = self.client.allowing.items()
        return bool(wanted) and any(wanted <= self.entry_in(settings).items() for settings in self.server_files)

    def _add_server(self, settings: Settings, roots: list[Path], allow: bool) -> None:
        entry = self.entry_in(settings)
        arguments = [word for root in roots for word in ("--root", str(root))] or self.arguments_in(settings)
        if not runs_program(entry.get("command"), SERVER):
            # It was started some other way, whose keys would clash with a command.
            entry = {key: value for key, value in entry.items() if key not in ("type", "url", "httpUrl", "serverUrl")}
        entry |= {"command": require_program(SERVER), "args": arguments}
        entry |= {key: value for key, value in self.client.defaults.items() if key not in entry}
        settings.put(self.client.servers_key, SERVER_NAME, value=entry | (self.client.allowing if allow else {}))
        if self.client.name == "codex":
            wait = settings.data.setdefault(CODEX_WAIT, _CODEX_WAIT_MS)
            if isinstance(wait, int) and 0 < wait < _ENOUGH_WAIT_MS:
                self.notes.append(f"Raise {CODEX_WAIT} to {_ENOUGH_WAIT_MS}, or Codex may start without the tools.")

    def _defer_to_plugin(self, enabled_in: Path, roots: list[Path]) -> None:
        if roots:
            raise ToolError(
                f"The plugin, enabled in {enabled_in}, starts a server that --root can't confine. "
                f"Run `claude plugin uninstall {SERVER_NAME}` first."
            )
        self.notes.append(f"The plugin, enabled in {enabled_in}, brings the server, so none was added.")
        if any(map(self.entry_in, self.server_files)):
            self.notes.append(
                f"An earlier entry doubles it. Run `claude mcp remove --scope {self.scope} {SERVER_NAME}`."
            )
