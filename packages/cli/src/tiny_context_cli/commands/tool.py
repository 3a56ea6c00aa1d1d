"""The eight tool commands."""

import json
import os
import stat
import sys
from contextlib import ExitStack
from typing import Any

from tiny_context.host import CallContext, Runner, Tool, spooled
from tiny_context_cli.arguments import parse
from tiny_context_cli.terminal import progress_line, styled
from tiny_context_cli.wording import as_command

_PATH_ARGUMENTS = ("path", "paths", "a", "b", "schema", "profile", "tables")


def run_tool(tool: Tool, words: list[str]) -> int:
    arguments, as_json = parse(tool, words)
    image_out = arguments.pop("image_out", "")
    if image_out:
        arguments["image"] = True
    paths = {path for name in _PATH_ARGUMENTS for path in _paths_in(arguments.get(name))}
    with ExitStack() as stack:
        stdin = stack.enter_context(spooled(sys.stdin.buffer)) if "-" in paths else None
        pipes = {
            path: stack.enter_context(spooled(stack.enter_context(open(path, "rb"))))
            for path in sorted(filter(_is_substitution, paths))
        }
        progress, runner = stack.enter_context(progress_line()), stack.enter_context(Runner(one_shot=True))
        context = CallContext(stdin=stdin, pipes=pipes, image_out=image_out, wording=as_command, progress=progress)
        reply = runner.call(tool.name, arguments, context=context)
    print(json.dumps(reply.data, ensure_ascii=False) if as_json else styled(reply.text))
    if as_json and reply.notes and sys.stderr:
        # The data has them too, but a pipe into jq would hide that.
        print(*reply.notes, sep="\n", file=sys.stderr)
    return 1 if reply.data.get("valid") is False else 0


def _paths_in(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [path for each in (value.values() if isinstance(value, dict) else value) for path in _paths_in(each)]
    return [value] if isinstance(value, str) else []


def _is_substitution(path: str) -> bool:
    """What a shell makes of `<(...)`. Any other pipe may never end."""
    return os.path.dirname(path) in ("/dev/fd", "/proc/self/fd") and stat.S_ISFIFO(os.stat(path).st_mode)
