"""Whether a client's settings work, found by running what they say.

A project's settings may come from anyone, so from those only our own installed programs are run.
"""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from tiny_context import ToolError
from tiny_context_cli.clients.catalog import SERVER_NAME, Client
from tiny_context_cli.clients.claude_code import file_enabling_plugin, plugin_server
from tiny_context_cli.clients.hooks import is_as_setup_writes, matchers_that_miss, our_handlers, runs_only_ours
from tiny_context_cli.clients.probe import probe_hook, probe_server
from tiny_context_cli.clients.programs import SERVER, find_program
from tiny_context_cli.clients.registration import CODEX_WAIT, Registration
from tiny_context_cli.clients.settings import Settings
from tiny_context_cli.clients.shells import command_line, portable

_FOREIGN = "this project's settings differ from what setup writes"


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
            findings.append(_plugin(client, f"plugin enabled in {plugin}"))
            if any(each.entry_in(settings) for each in registrations for settings in each.server_files):
                findings.append(Finding("note", "the plugin and an entry each start a server. Remove one."))
        for registration in registrations:
            findings += _unreadable(registration)
            findings += _servers(registration)
            findings += _hooks(registration)
    except ToolError as error:
        findings.append(Finding("FAIL", str(error)))
    return findings or [Finding("-", "not set up")]


def _plugin(client: Client, subject: str) -> Finding:
    if not (command := plugin_server(client)):
        return Finding("note", f"{subject} was not tried: no installed copy was found")
    try:
        return Finding("ok", f"{subject}; {probe_server(command)}")
    except ToolError as error:
        needs = "It needs uv on the PATH, and the network for its first start"
        return Finding("FAIL", f"{subject}: {error}. {needs}. `claude plugin update {SERVER_NAME}` gets the latest.")


def _servers(registration: Registration) -> Iterator[Finding]:
    first, *others = registration.server_files
    is_hidden = not registration.entry_in(first) and any(map(registration.entry_in, others))
    if is_hidden and registration.client.name == "claude-desktop":
        yield Finding("FAIL", f"Claude Desktop reads {first.path}, which lacks the server. {_remedy(registration)}")
    for settings in registration.server_files:
        if entry := registration.entry_in(settings):
            try:
                yield _server(registration, settings, entry)
            except ToolError as error:
                cause, remedy = str(error).rstrip("."), _server_remedy(registration, settings)
                yield Finding("FAIL", f"server in {settings.path}: {cause}. {remedy}")


def _server_remedy(registration: Registration, settings: Settings) -> str:
    """Setup keeps an entry's arguments and environment, so by itself it mends neither."""
    entry = registration.entry_in(settings)
    if isinstance(entry.get("args") or [], list):
        roots, words = registration.roots_in(settings), registration.arguments_in(settings)
        if lost := _lost_roots(entry, roots):
            kept = [shlex.quote(portable(root)) for root in roots if root not in lost] or ["FOLDER"]
            return _remedy(registration, "".join(f" --root {root}" for root in kept))
        if all(word in roots or word.partition("=")[0] == "--root" for word in words):
            return _remedy(registration)
    return (
        f"Its args should be a list, with `--root` and a folder as two items. {_remedy(registration, ' --root FOLDER')}"
    )


def _lost_roots(entry: dict[str, Any], roots: list[str]) -> list[str]:
    start = str(entry.get("cwd") or "")
    return [
        each for each in roots if "$" not in each and not os.path.isdir(os.path.join(start, os.path.expanduser(each)))
    ]


def _unreadable(registration: Registration) -> Iterator[Finding]:
    for settings in registration.files if registration.client.needs_plain_json else ():
        try:
            json.loads(settings.text.rstrip().encode() or "{}")
        except json.JSONDecodeError as error:
            where = f"{registration.client.title} can't read {settings.path}"
            yield Finding("FAIL", f"{where}. Remove the comment or trailing comma at or before line {error.lineno}.")


def _server(registration: Registration, settings: Settings, entry: dict[str, Any]) -> Finding:
    client, subject = registration.client, f"server in {settings.path}"
    if entry.get("enabled") is False or entry.get("disabled"):
        return Finding("note", f"{subject} is turned off")
    roots = registration.roots_in(settings)
    if faults := list(_faults(client, settings, entry, roots)):
        raise ToolError("; ".join(faults))
    command = list(map(str, [entry["command"], *settings.get(client.servers_key, SERVER_NAME, "args", empty=[])]))
    own = {name: str(value) for name, value in settings.get(client.servers_key, SERVER_NAME, "env", empty={}).items()}
    cwd = str(entry.get("cwd") or "")
    if registration.scope == "project" and (own or cwd or command[0] not in (SERVER, find_program(SERVER))):
        return Finding("note", f"{subject} was not tried: {_FOREIGN}. {_remedy(registration)}")
    if any("${" in text for text in (*command, *own.values(), cwd)):
        return Finding("note", f"{subject} was not tried: it has variables that only {client.title} can fill in")
    # A relative root starts here, and not in the folder that the server is tried in.
    command = [os.path.abspath(word) if word in roots and os.path.isdir(word) and not cwd else word for word in command]
    details = [probe_server(command, ({"PATH": client.search_path} if client.search_path else {}) | own, cwd)]
    if roots:
        details.append(f"confined to {', '.join(roots)}")
    if registration.scope == "user" and not cwd and not all(os.path.isabs(os.path.expanduser(each)) for each in roots):
        details.append(f"a relative root starts wherever {client.title} starts the server")
    if registration.allows_calls():
        details.append("calls allowed")
    return Finding("ok", "; ".join([subject, *details]))


def _faults(client: Client, settings: Settings, entry: dict[str, Any], roots: list[str]) -> Iterator[str]:
    """Those that show without starting it."""
    if not entry.get("command"):
        yield "it has no command"
    elif _is_missing(str(entry["command"])):
        yield f"{entry['command']} is missing"
    yield from (f"its --root {root} is not a folder" for root in _lost_roots(entry, roots))
    if any(key in client.defaults and key not in entry for key in ("alwaysLoad", "omit_tools_from")):
        yield "the tools aren't preloaded"
    if client.name == "codex" and not entry.get("required"):
        user = Settings(client.server_files["user"][0])
        if CODEX_WAIT not in settings.data | user.data:
            yield "Codex won't wait for it"


def _is_missing(program: str) -> bool:
    return os.path.isabs(program) and "$" not in program and not shutil.which(program)


def _hooks(registration: Registration) -> Iterator[Finding]:
    settings, agent = registration.hook_file, registration.client.agent
    if not (settings and agent and (handlers := our_handlers(settings))):
        return
    answered = []
    for event, handler in handlers:
        subject, command = f"{event} hook in {settings.path}", command_line(agent, handler)
        if "args" in handler and _is_missing(command[0]):
            yield Finding("FAIL", f"{subject}: {command[0]} is missing. {_remedy(registration)}")
        elif registration.scope == "project" and not is_as_setup_writes(handler, event, agent):
            yield Finding("note", f"{subject} was not tried: {_FOREIGN}. {_remedy(registration)}")
        elif not runs_only_ours(handler):
            yield Finding("note", f"{subject} was not tried: it also runs a command of yours")
        elif re.search(r"CLAUDE_PROJECT_DIR|--project(?![ =]\.( |$))", " ".join(command)):
            yield Finding("note", f"{subject} was not tried: it is tied to one project")
        else:
            try:
                probe_hook(command, event)
                answered.append(event)
            except ToolError as error:
                yield Finding("FAIL", f"{subject}: {error}. {_remedy(registration)}")
    if answered:
        yield Finding("ok", f"hooks in {settings.path} answered {', '.join(answered)}")
    for event, matcher, usual in matchers_that_miss(settings, agent):
        cause = f"its matcher {json.dumps(matcher)} selects no tool that it guards"
        yield Finding("FAIL", f'{event} hook in {settings.path}: {cause}. Set the matcher to "{usual}".')
    if settings.data.get("disableAllHooks"):
        yield Finding("note", f"hooks in {settings.path} are turned off by disableAllHooks")
    if registration.client.name == "codex" and not _were_approved(registration.client, settings):
        yield Finding("note", f"hooks in {settings.path} are skipped until you approve them with /hooks in Codex")


def _were_approved(codex: Client, hooks: Settings) -> bool:
    approvals = Settings(codex.server_files["user"][0]).get("hooks", "state", empty={})
    return any(key.startswith((str(hooks.path), str(hooks.path.resolve()))) for key in approvals)


def _remedy(registration: Registration, options: str = "") -> str:
    scope = " --scope project" if registration.scope == "project" else ""
    return f"Run `tiny-context setup {registration.client.name}{scope}{options}`."
