"""Seeing one call through: its progress, its deadlines, its memory and its cancellation."""

import pickle
import time
from contextlib import suppress
from queue import Empty
from typing import Any

from tiny_context.model.context import CallContext, Cancelled
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import CALL_MEMORY, CALL_TIME
from tiny_context.runner.messages import Request, send
from tiny_context.runner.process import WorkerProcess

POLL_SECONDS = 0.02
_HEARTBEAT_SECONDS = 1.0
_ASK_FOR_LESS = "Ask for less: fewer files, a range, or a narrower query."


def watch(worker: WorkerProcess, request: Request, context: CallContext) -> Any:
    """The call's result. Unless it ends by itself, with a result or an error, the worker is stopped."""
    started = time.monotonic()
    try:
        kind, *outcome = _outcome(worker, request, context)
    except BaseException:
        worker.stop()
        raise
    worker.temporaries.clear()
    # Memory that one call leaves behind would count against the next.
    if time.monotonic() - started > POLL_SECONDS and worker.resident_bytes() > CALL_MEMORY.bytes / 3:
        worker.stop()
    if kind == "result":
        return outcome[0]
    error = ToolError(outcome[0])
    error.follow_ups = outcome[1]
    raise error


def _outcome(worker: WorkerProcess, request: Request, context: CallContext) -> tuple[Any, ...]:
    now = time.monotonic()
    call_ends, most_memory = now + CALL_TIME.value, CALL_MEMORY.bytes
    steps: list[tuple[float, str]] = []
    """When each step that has a deadline must end, and its error. The innermost counts."""
    progress: tuple[float, float | None, str] = (0, None, "Working")
    next_report, next_poll = now + _HEARTBEAT_SECONDS, now + POLL_SECONDS
    with suppress(OSError, ValueError):  # A worker that has gone says so through its inbox.
        send(worker.requests, request)
    while True:
        try:
            pickled = worker.inbox.get(timeout=POLL_SECONDS)
        except Empty:
            message: tuple[Any, ...] = ()
        else:
            message = pickle.loads(pickled) if pickled else ("gone",)
        now = time.monotonic()
        match message:
            case ("result" | "error", *_):
                return message
            case ("gone",):
                raise _crash(worker.stop())
            case ("progress", done, total, doing):
                progress, next_report = (done, total, doing), now
            case ("deadline", None, _):
                del steps[-1:]
            case ("deadline", seconds, overrun):
                steps.append((now + seconds, overrun))
            case ("helpers", pids, are_forked):
                worker.note_helpers(pids, are_forked)
            case ("temporary", path):
                worker.temporaries.append(path)
        if context.progress and now >= next_report:
            context.progress(*progress)
            next_report = now + _HEARTBEAT_SECONDS
        if now < next_poll:
            continue
        next_poll = now + POLL_SECONDS / 2
        if context.cancelled and context.cancelled():
            raise Cancelled
        if steps and now > steps[-1][0]:
            raise ToolError(steps[-1][1])
        if now > call_ends:
            raise ToolError(f"The call was stopped at {CALL_TIME}. {_ASK_FOR_LESS}")
        if worker.resident_bytes() > most_memory:
            raise ToolError(f"The call was stopped, since its memory passed {CALL_MEMORY}. {_ASK_FOR_LESS}")


def _crash(status: int | None) -> ToolError:
    how = f"signal {-status}" if status and status < 0 else f"exit status {status}"
    return ToolError(
        f"The worker process ended in mid-call ({how}): it was killed, ran out of memory, or met a file that crashes "
        "its reader. Call again; if that repeats, read the file another way."
    )
