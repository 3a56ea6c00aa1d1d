"""What a client's settings say about us, and what in them won't work. Nothing that they name is run."""

import os
import shlex
import shutil
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from tiny_context import ToolError
from tiny_context_cli.clients.catalog import Client
from tiny_context_cli.clients.claude_code import file_enabling_plugin
from tiny_context_cli.clients.hooks import hook_commands, variables_in
from tiny_context_cli.clients.programs import SERVER
from tiny_context_cli.clients.registration import CODEX_WAIT, Registration
from tiny_context_cli.clients.settings import Settings


class Finding(NamedTuple):
    status: Literal["ok", "note", "FAIL", "-"]
    text: str


def findings_about(client: Client) -> list[Finding]:
    findings = []
    try:
        # In the home folder, both scopes can be one file.
        scopes = {tuple(paths): scope for scope, paths in reversed(client.server_files.items())}
        registrations = [Registration(client, scope) for scope in reversed(scopes.values())]
        if plugin := file_enabling_plugin(client):
            findings.append(Finding("ok", f"plugin enabled in {plugin}"))
            if not shutil.which(SERVER):
                findings.append(Finding("FAIL", f"the plugin needs {SERVER} on the PATH. Run `uv tool update-shell`."))
            if any(each.entry_in(settings) for each in registrations for settings in each.server_files):
                findings.append(Finding("note", "the plugin and an entry each start a server. Remove one."))
        for registration in registrations:
            findings += _servers(registration)
            findings += _hooks(registration)
    except ToolError as error:
        findings.append(Finding("FAIL", str(error)))
    return findings or [Finding("-", "not set up")]


def _servers(registration: Registration) -> Iterator[Finding]:
    for settings in registration.server_files:
        if not (entry := registration.entry_in(settings)):
            continue
        arguments = registration.arguments_in(settings)
        roots = [word.removeprefix("--root=") for word in arguments if word != "--root"]
        details = ([f"confined to {', '.join(roots)}"] if roots else []) + (
            ["calls allowed"] if registration.allows_calls() else []
        )
        if faults := list(_faults(registration.client, settings, entry, roots)):
            yield Finding("FAIL", f"server in {settings.path}: {'; '.join(faults)}. {_remedy(registration)}")
        elif entry.get("enabled") is False or entry.get("disabled"):
            yield Finding("note", f"server in {settings.path} is turned off")
        else:
            yield Finding("ok", "; ".join([f"server in {settings.path}", *details]))


def _faults(client: Client, settings: Settings, entry: dict[str, Any], roots: list[str]) -> Iterator[str]:
    # A client expands variables in its own way.
    if "$" not in (command := str(entry.get("command"))) and not shutil.which(command):
        yield f"{command} is missing" if "command" in entry else "it has no command"
    yield from (
        f"its --root {root} is not a folder"
        for root in roots
        if "$" not in root and not os.path.isdir(os.path.expanduser(root))
    )
    if any(key in client.defaults and key not in entry for key in ("alwaysLoad", "omit_tools_from")):
        yield "the tools aren't preloaded"
    if client.name == "codex" and not entry.get("required"):
        user = Settings(client.server_files["user"][0])
        if CODEX_WAIT not in settings.data | user.data:
            yield "Codex won't wait for it"


def _hooks(registration: Registration) -> Iterator[Finding]:
    if not (settings := registration.hook_file) or not (commands := hook_commands(settings)):
        return
    if missing := sorted({each for each in map(_program_of, commands) if "$" not in each and not shutil.which(each)}):
        yield Finding("FAIL", f"hooks in {settings.path}: {' and '.join(missing)} missing. {_remedy(registration)}")
    elif registration.client.name == "codex" and not _were_approved(registration.client, settings):
        yield Finding("note", f"hooks in {settings.path} are skipped until you approve them with /hooks in Codex")
    else:
        yield Finding("ok", f"hooks in {settings.path}")


def _program_of(command: str) -> str:
    try:
        return os.path.expanduser(shlex.split(command.removeprefix(variables_in(command)))[0])
    except (ValueError, IndexError):
        return command


def _were_approved(codex: Client, hooks: Settings) -> bool:
    approvals = Settings(codex.server_files["user"][0]).get("hooks", "state", empty={})
    return any(key.startswith((str(hooks.path), str(hooks.path.resolve()))) for key in approvals)


def _remedy(registration: Registration) -> str:
    scope = " --scope project" if registration.scope == "project" else ""
    return f"Run `tiny-context setup {registration.client.name}{scope}`."
