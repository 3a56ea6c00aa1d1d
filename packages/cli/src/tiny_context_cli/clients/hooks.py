"""Our hooks among a user's own. Claude Code and Codex list them in the same shape."""

import re
from typing import Any, NamedTuple

from tiny_context_cli.clients.programs import PROMPT_HOOK, READ_GUARD, find_program, require_program, runs_program
from tiny_context_cli.clients.settings import Settings
from tiny_context_cli.clients.shells import invocation, portable, uses_powershell

_TIMEOUT_SECONDS = 20
"""The hooks give up by themselves at 10."""
_QUOTED = r"""'[^']*'|"[^"]*"|\\."""
_PROGRAM = rf"(?:& *)?(?:{_QUOTED}|[^\s;&|<>])+"
"""A command's first word, with PowerShell's call operator."""
_EARLIER_MATCHER = "Read|Bash"


class _Hook(NamedTuple):
    event: str
    program: str
    matcher: str | None = None


_HOOKS = {
    "claude": [
        _Hook("PreToolUse", READ_GUARD, "Read|Bash|PowerShell"),
        _Hook("PostToolBatch", READ_GUARD),
        _Hook("UserPromptSubmit", PROMPT_HOOK),
    ],
    "codex": [_Hook("PreToolUse", READ_GUARD, "Bash"), _Hook("UserPromptSubmit", PROMPT_HOOK)],
}
# Codex starts a hook in the project, while the folder in its payload follows the agent's commands.
_OPTIONS = {"claude": "--agent claude", "codex": "--project . --agent codex"}


def update_hooks(settings: Settings, agent: str, *, add_missing: bool) -> None:
    """Point the hooks at today's programs. They keep their places, by which Codex remembers that they were approved."""
    for hook in _HOOKS[agent]:
        groups = settings.get("hooks", hook.event, empty=[])
        handlers = [each for group in groups for each in _handlers(group) if _runs(each, hook.program)]
        if add_missing and not handlers:
            handlers = [{"type": "command", "command": hook.program, "timeout": _TIMEOUT_SECONDS}]
            group = {"matcher": hook.matcher, "hooks": handlers} if hook.matcher else {"hooks": handlers}
            settings.put("hooks", hook.event, value=[*groups, group])
        for handler in handlers:
            _update(handler, hook.program, agent)
        for group in groups:
            # A group that also holds a hook of the user's keeps its matcher.
            is_ours = _handlers(group) and all(each in handlers for each in _handlers(group))
            if is_ours and hook.matcher and agent == "claude" and group.get("matcher") == _EARLIER_MATCHER:
                group["matcher"] = hook.matcher


def _update(handler: dict[str, Any], program: str, agent: str) -> None:
    """The user's own options stay. So does the whole of a command in which they have wrapped the program."""
    variables = _variables_in(handler["command"])
    command = handler["command"].removeprefix(variables)
    if "args" in handler:
        # No shell reads this form.
        handler["command"] = portable(require_program(program))
    elif (first := re.match(_PROGRAM, command)) and runs_program(first[0], program):
        path, rest = require_program(program), command[first.end() :] or f" {_OPTIONS[agent]}"
        if agent == "claude" and not variables and rest.strip() == _OPTIONS[agent]:
            handler |= {"command": portable(path), "args": rest.split()}
        else:
            handler["command"] = variables + invocation(path, powershell=uses_powershell(agent, handler)) + rest


def is_as_setup_writes(handler: dict[str, Any], event: str, agent: str) -> bool:
    """Whether it runs today's program, and nothing else."""
    for hook in _HOOKS[agent]:
        if hook.event == event and find_program(hook.program):
            _update(fresh := {"command": hook.program}, hook.program, agent)
            return all(handler.get(key) == fresh.get(key) for key in ("command", "args"))
    return False


def remove_hooks(settings: Settings) -> None:
    """A command that also runs something else is the user's, and stays."""
    for event, groups in list(settings.get("hooks", empty={}).items()):
        if not isinstance(groups, list):
            continue
        kept = []
        for group in groups:
            others = [handler for handler in _handlers(group) if not runs_only_ours(handler)]
            if others == _handlers(group):
                kept.append(group)
            elif others:
                kept.append(group | {"hooks": others})
        settings.put("hooks", event, value=kept)


def our_handlers(settings: Settings) -> list[tuple[str, dict[str, Any]]]:
    """Each with its event."""
    events = [(event, groups) for event, groups in settings.get("hooks", empty={}).items() if isinstance(groups, list)]
    handlers = [(event, handler) for event, groups in events for group in groups for handler in _handlers(group)]
    return [(event, handler) for event, handler in handlers if _runs(handler, READ_GUARD, PROMPT_HOOK)]


def matchers_that_miss(settings: Settings, agent: str) -> list[tuple[str, str, str]]:
    """Those that select none of the tools that our hook is for, each as (event, matcher, what setup writes)."""
    return [
        (hook.event, str(group["matcher"]), hook.matcher)
        for hook in _HOOKS[agent]
        if hook.matcher
        for group in settings.get("hooks", hook.event, empty=[])
        if any(_runs(each, hook.program) for each in _handlers(group)) and group.get("matcher") not in (None, "", "*")
        if not any(_selects(str(group["matcher"]), tool) for tool in hook.matcher.split("|"))
    ]


def _selects(matcher: str, tool: str) -> bool:
    """Plain names must be whole. Anything else is a regex."""
    if re.fullmatch(r"[\w ,|-]+", matcher):
        return tool in re.split("[ ,|]", matcher)
    try:
        return bool(re.search(matcher, tool))
    except re.error:
        return False


def hook_commands(settings: Settings) -> list[str]:
    return [handler["command"] for _, handler in our_handlers(settings)]


def _variables_in(command: str) -> str:
    """The settings that a user put before the program, such as `TINY_CONTEXT_READ_GUARD_KB=50 `."""
    match = re.match(r"""(?:\w+=(?:'[^']*'|"[^"]*"|\S)* +)+""", command)
    return match[0] if match else ""


def _handlers(group: Any) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _runs(handler: Any, *programs: str) -> bool:
    return isinstance(handler, dict) and any(runs_program(handler.get("command"), each) for each in programs)


def runs_only_ours(handler: Any) -> bool:
    return _runs(handler, READ_GUARD, PROMPT_HOOK) and (
        "args" in handler or not re.search(r"[;&|\n]", re.sub(_QUOTED, "", handler["command"].removeprefix("&")))
    )
