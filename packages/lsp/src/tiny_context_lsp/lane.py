"""Awaiting a job that runs in a worker process."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from tiny_context.host import CallContext, Runner
from tiny_context_lsp.jobs import as_command

T = TypeVar("T")

_GRACE_SECONDS = 2.0
"""Stopping a job kills its worker, which costs more than letting a short job end unheard."""


class Lane:
    """A queue of jobs, `width` of which run at once. Work of one kind never waits behind another's."""

    def __init__(self, runner: Runner, width: int = 1, *, recognises: bool = False) -> None:
        self._recognises = recognises
        self._runner = runner
        self._threads = ThreadPoolExecutor(width)

    async def run(
        self,
        job: Callable[..., T],
        /,
        *arguments: Any,
        buffers: Mapping[Path, str] | None = None,
        progress: Callable[[float, float | None, str], None] | None = None,
    ) -> T:
        """Raises the job's ToolError. Cancelling the caller drops the job, or stops it if it has begun."""
        loop = asyncio.get_running_loop()
        stop_at = math.inf

        def relay(done: float, total: float | None, message: str) -> None:
            if progress and stop_at == math.inf:
                loop.call_soon_threadsafe(progress, done, total, message)

        context = CallContext(
            buffers=buffers or {},
            wording=as_command,
            progress=relay if progress else None,
            cancelled=lambda: time.monotonic() > stop_at,
            recognises=self._recognises,
            ranks_by_meaning=self._recognises,
        )
        try:
            return await loop.run_in_executor(self._threads, lambda: self._runner.run(job, *arguments, context=context))
        except asyncio.CancelledError:
            stop_at = time.monotonic() + _GRACE_SECONDS
            raise
