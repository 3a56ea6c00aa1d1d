"""The eight tool commands."""

import json
import sys
from contextlib import nullcontext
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
    reads_stdin = any(_names_stdin(arguments.get(name)) for name in _PATH_ARGUMENTS)
    with (
        spooled(sys.stdin.buffer) if reads_stdin else nullcontext() as stdin,
        progress_line() as progress,
        Runner(one_shot=True) as runner,
    ):
        context = CallContext(stdin=stdin, image_out=image_out, wording=as_command, progress=progress)
        reply = runner.call(tool.name, arguments, context=context)
    print(json.dumps(reply.data, ensure_ascii=False) if as_json else styled(reply.text))
    if as_json and reply.notes and sys.stderr:
        # The data has them too, but a pipe into jq would hide that.
        print(*reply.notes, sep="\n", file=sys.stderr)
    return 1 if reply.data.get("valid") is False else 0


def _names_stdin(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_names_stdin, value.values() if isinstance(value, dict) else value))
    return bool(value == "-")
