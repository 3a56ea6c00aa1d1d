"""What only Claude Code has: a plugin that brings its own server, and permissions apart from the server's entry."""

from pathlib import Path

from tiny_context_cli.clients.catalog import SERVER_NAME, Client
from tiny_context_cli.clients.settings import Settings

_SERVER_RULE = f"mcp__{SERVER_NAME}"
_PLUGIN_RULE = f"mcp__plugin_{SERVER_NAME}_{SERVER_NAME}"


def file_enabling_plugin(client: Client) -> Path | None:
    """The settings file that turns our plugin on for this folder, if one does."""
    if client.name != "claude-code":
        return None
    project = client.hook_files["project"]
    enabled: dict[str, Path | None] = {}
    for path in (client.hook_files["user"], project, project.with_name("settings.local.json")):
        for name, is_on in Settings(path).get("enabledPlugins", empty={}).items():
            if name.partition("@")[0] == SERVER_NAME:
                enabled[name] = path if is_on else None
    return next(filter(None, enabled.values()), None)


def plugin_server(client: Client) -> list[str] | None:
    """The command that the installed plugin starts, if it can be found."""
    installed = Settings(client.hook_files["user"].with_name("plugins") / "installed_plugins.json")
    for name in installed.get("plugins", empty={}):
        if name.partition("@")[0] != SERVER_NAME:
            continue
        for copy in installed.get("plugins", name, empty=[]):
            folder = Path(copy.get("installPath", "") if isinstance(copy, dict) else "")
            for file in (".claude-plugin/plugin.json", ".mcp.json") if folder.is_absolute() else ():
                if entry := Settings(folder / file).get("mcpServers", SERVER_NAME, empty={}):
                    words = map(str, [entry.get("command"), *entry.get("args", [])])
                    return [word.replace("${CLAUDE_PLUGIN_ROOT}", str(folder)) for word in words]
    return None


def allow_calls(settings: Settings, *, through_plugin: bool) -> None:
    rules, rule = settings.get("permissions", "allow", empty=[]), _PLUGIN_RULE if through_plugin else _SERVER_RULE
    if rule not in rules:
        settings.put("permissions", "allow", value=[*rules, rule])


def stop_allowing_calls(settings: Settings) -> None:
    rules = settings.get("permissions", "allow", empty=[])
    settings.put("permissions", "allow", value=[rule for rule in rules if rule not in (_SERVER_RULE, _PLUGIN_RULE)])


def allows_calls(settings: Settings) -> bool:
    return any(rule in (_SERVER_RULE, _PLUGIN_RULE) for rule in settings.get("permissions", "allow", empty=[]))
