"""Running calls in worker processes, under a deadline and a memory cap.

jq, regexes, some SQL and PDF parsing can't be interrupted from Python, so a worker that overruns is killed and
replaced.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from tiny_context.model.context import CallContext
from tiny_context.model.errors import ToolError
from tiny_context.reply.page import Reply
from tiny_context.runner.messages import Request
from tiny_context.runner.pool import Pool
from tiny_context.runner.watch import watch
from tiny_context.tools import call

T = TypeVar("T")


class Runner:
    """Safe to use from many threads: each call has a worker to itself. Close it, or use it in a `with` block.

    A server's runner starts a worker at once and keeps it warm. `one_shot` is for a command or a hook that has done
    nothing else yet: where it can, that forks the worker, which costs about a millisecond rather than a Python start.
    """

    def __init__(self, *, one_shot: bool = False) -> None:
        self._pool = Pool(one_shot=one_shot)

    def call(
        self, tool: str, arguments: Mapping[str, Any], *, context: CallContext | None = None
    ) -> Reply[dict[str, Any]]:
        """As `tiny_context.call`, within the limits."""
        return self.run(call, tool, arguments, context=context)

    def run(self, function: Callable[..., T], /, *arguments: Any, context: CallContext | None = None) -> T:
        """Run a module-level function in a worker. Tools and host functions that it calls inherit `context`."""
        context = context or CallContext()
        request = Request(
            function,
            arguments,
            replace(context, cwd=context.cwd or _working_directory(), progress=None, cancelled=None),
            settings={name: value for name, value in os.environ.items() if name.startswith("TINY_")},
            wants_progress=context.progress is not None,
        )
        worker = self._pool.take(context.cancelled)
        try:
            return cast("T", watch(worker, request, context))
        finally:
            self._pool.give_back(worker)

    def close(self) -> None:
        """Stop every worker. Calls still running end with a ToolError."""
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _working_directory() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        raise ToolError("The working directory has been deleted. Change to a folder that exists.") from None
