"""The worker's side: it answers one request at a time, and dies with its runner."""

import gc
import os
import pickle
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from tiny_context.model.context import calling
from tiny_context.model.lifeline import die_with_parent, is_readable
from tiny_context.runner.afterwards import Afterwards
from tiny_context.runner.messages import Request, receive
from tiny_context.tools.declaration import COMMANDS, as_tool_error

_PROGRESS_SECONDS = 0.25
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""Readers pile up rows and blocks that hold no cycles, which Python's default of 700 would walk again and again."""
_WARM_IMPORTS = [
    *(f"tiny_context.tools.{name}" for name in COMMANDS),
    *("tiny_context.views.documents", "platformdirs", "lxml.etree", "pymupdf", "duckdb", "python_calamine"),
    *("multiprocessing.connection", "tiny_context.model.spreading"),
]


def main(lifeline: int | None, *, warm_up: bool) -> None:
    serve(os.dup(0), os.dup(1), lifeline, warm_up=warm_up)
    # Some libraries take long to unload, and nothing is left to save.
    os._exit(0)


def serve(requests_descriptor: int, answers_descriptor: int, lifeline: int | None, *, warm_up: bool) -> None:
    # Libraries print, and neither a protocol stream nor a command's output may receive that.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    die_with_parent(lifeline)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    pending_imports = list(_WARM_IMPORTS) if warm_up else []
    with (
        suppress(BrokenPipeError),
        open(requests_descriptor, "rb") as requests,
        open(answers_descriptor, "wb") as answers,
    ):
        afterwards = Afterwards(answers)
        while True:
            while pending_imports and not is_readable(requests_descriptor):
                with suppress(Exception):  # The call that needs it will report the fault.
                    import_module(pending_imports.pop(0))
            if (pickled := receive(requests)) is None:
                return
            chores: list[Callable[[], object]] = []
            afterwards.reply(_answer(pickled, afterwards, chores if warm_up else None), chores)
            # While nobody waits. Garbage is rarely collected in a call, and a few objects may hold a whole file.
            gc.collect(1)


def _answer(pickled: bytes, afterwards: Afterwards, chores: list[Callable[[], object]] | None) -> tuple[object, ...]:
    next_progress, tell_runner = time.monotonic() + _PROGRESS_SECONDS, afterwards.tell_runner

    def progress(done: float, total: float | None, message: str) -> None:
        nonlocal next_progress
        if time.monotonic() >= next_progress:
            next_progress = time.monotonic() + _PROGRESS_SECONDS
            tell_runner("progress", done, total, message)

    try:
        request: Request = pickle.loads(pickled)
        settings = {name: os.environ[name] for name in os.environ if name.startswith("TINY_")}
        if settings != request.settings:
            afterwards.finish()
            for name in settings:
                del os.environ[name]
            os.environ.update(request.settings)
        context = replace(request.context, progress=progress if request.wants_progress else None)
        with calling(context, tell_runner) as call:
            call.chores = chores
            return "result", request.function(*request.arguments)
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as cause:  # A panic in a Rust library is not an Exception.
        error = as_tool_error(cause)
        return "error", str(error), error.follow_ups
