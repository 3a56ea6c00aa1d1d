"""Follow-ups as command lines: the reverse of `arguments`."""

import json
import shlex
from typing import Any

from tiny_context.host import FollowUp, tool_named
from tiny_context_cli.arguments import is_positional
from tiny_context_cli.locators import locator_options


def as_command(follow_up: FollowUp) -> str:
    tool, given = tool_named(follow_up.tool), dict(follow_up.arguments)
    if "paths" in given:
        path = given.get("path", [])
        given["path"] = [*([path] if isinstance(path, str) else path), *given.pop("paths")]
    positional: list[str] = []
    options: list[tuple[str, Any]] = []
    for parameter in tool.parameters:
        flag, value = parameter.flags[-1], given.get(parameter.name, parameter.default)
        if value == parameter.default:
            continue
        if parameter.name == "locator":
            options += locator_options(value)
        elif parameter.name == "tables":
            options += [(flag, f"{name}={_text(table)}") for name, table in value.items()]
        elif is_positional(parameter):
            positional += map(str, value if isinstance(value, list | tuple) else [value])
        else:
            options.append((flag, value))
    options += [("--out", "image.png")] if given.get("image") else []
    flags = [word for flag, value in options for word in _option(flag, value)]
    looks_like_option = any(word.startswith("-") and word != "-" for word in positional)
    words = [*flags, "--", *positional] if looks_like_option else [*positional, *flags]
    return " ".join(map(_quoted, ["tiny-context", tool.command, *words]))


def _option(flag: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag]
    values = [_text(each) for each in (value if isinstance(value, list | tuple) else [value])]
    return [f"{flag}={each}" for each in values] if any(each.startswith("-") for each in values) else [flag, *values]


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value)


def _quoted(word: str) -> str:
    """SQL is full of single quotes, which shlex would make unreadable."""
    return f'"{word}"' if "'" in word and not set(word) & set('"$`\\!') else shlex.quote(word)
