"""Spreading one call's work over the cores, with the results in order."""

import gc
import os
import pickle
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from tiny_context.model.context import active_call, calling
from tiny_context.model.lifeline import FORKS, die_with_parent
from tiny_context.model.limits import CORES

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_WORTH_HELP = {True: 0.02, False: 0.7}
"""By whether it forks. A new interpreter must first import the reader."""
_BATCH_SECONDS = 0.015
_BATCHES_AHEAD = 4
"""For each helper. It bounds what waits in memory behind one slow batch."""


class _Answer(NamedTuple):
    results: list[Any]
    error: BaseException | None
    """Raised by the item after the last result."""
    seconds: float
    changes: dict[str, str]


def spread(
    prepare: Callable[[], Callable[[Item], Result]], items: Iterable[Item], *, expected_seconds: float = 0
) -> Iterator[Result]:
    """As `map(prepare(), items)`. Once the work has proved long enough, or is expected to, helper processes do it.

    Each process calls `prepare` once, and opens its own files there. It, the items and the results must pickle, and no
    result may depend on which process made it. The caller's own process never starts helpers: only a worker does.
    """
    remaining, spent, done = iter(items), 0.0, 0
    may_spread = active_call().tell_runner is not None and not _is_helper and CORES.value >= 2
    work = None
    for item in remaining:
        is_long = may_spread and max(spent, expected_seconds) > _SECONDS_WORTH_HELP[FORKS]
        if is_long and (following := list(islice(remaining, 1))):
            yield from _helped(prepare, chain([item], following, remaining), _batch_size(done, spent))
            return
        work = work or prepare()
        started = time.perf_counter()
        result = work(item)
        # The first pays for imports.
        spent, done = spent + (time.perf_counter() - started) * (1 if done else 0.5), done + 1
        yield result


def _batch_size(done: int, seconds: float) -> int:
    return max(1, min(int(done * _BATCH_SECONDS / max(seconds, 1e-6)), 4 * done))


def _helped(prepare: Callable[[], Callable[[Item], Result]], items: Iterator[Item], size: int) -> Iterator[Result]:
    from multiprocessing.connection import wait

    with _helpers(prepare) as helpers:
        idle: list[Any] = list(helpers)
        sent = delivered = 0
        busy: dict[Any, int] = {}
        answers: dict[int, _Answer] = {}

        def exchange(patience: float | None) -> None:
            nonlocal size, sent
            try:
                for helper in wait(list(busy), patience) if busy else ():
                    answer = answers[busy.pop(helper)] = _answer_from(helper)
                    size = _batch_size(len(answer.results), answer.seconds)
                    idle.append(helper)
            except (EOFError, ConnectionError):
                # As when the worker itself meets a file that crashes its reader: the runner says so.
                os._exit(1)
            while idle and sent - delivered < _BATCHES_AHEAD * len(helpers) and (batch := list(islice(items, size))):
                helper = idle.pop()
                helper.send(batch)
                busy[helper], sent = sent, sent + 1

        exchange(0)
        while delivered < sent:
            while delivered not in answers:
                exchange(None)
            answer, delivered = answers.pop(delivered), delivered + 1
            active_call().opened.update({name: partial(str, change) for name, change in answer.changes.items()})
            exchange(0)
            yield from answer.results
            if answer.error:
                raise answer.error


def _answer_from(helper: Any) -> _Answer:
    tell_runner = active_call().tell_runner
    while not isinstance(message := helper.recv(), _Answer):
        if tell_runner:
            tell_runner(*message)
    return message


@contextmanager
def _helpers(prepare: Callable[[], object]) -> Iterator[list[Any]]:
    import multiprocessing

    call, starter = active_call(), multiprocessing.get_context("fork" if FORKS else "spawn")
    assert call.tell_runner
    job = pickle.dumps((prepare, replace(call.context, progress=None, cancelled=None), call.arguments, call.started))
    processes, connections = [], []
    try:
        for _ in range(int(CORES.value)):
            ours, theirs = starter.Pipe()
            connections.append(ours)
            process = starter.Process(target=_help, args=[theirs, job], daemon=True)  # type: ignore[attr-defined]
            # The other threads are DuckDB's, which no helper uses.
            with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                process.start()
            processes.append(process)
        call.tell_runner("helpers", [process.pid for process in processes], FORKS)
        yield connections
    finally:
        call.tell_runner("helpers", [], FORKS)
        for process in processes:
            process.kill()
        for process in processes:
            process.join()
            process.close()
        for connection in connections:
            connection.close()


_is_helper = False


def _help(worker: "Connection", job: bytes) -> None:
    from multiprocessing import parent_process

    global _is_helper
    # Collecting would write to every object of the worker, and so copy its memory.
    gc.freeze()
    _is_helper, parent = True, parent_process()
    die_with_parent(parent.sentinel if parent and FORKS else None)

    def tell_runner(*message: object) -> None:
        if message[0] == "temporary":
            worker.send(message)

    try:
        prepare, context, arguments, started = pickle.loads(job)
        with calling(context, tell_runner) as call:
            call.arguments, call.started, work = arguments, started, None
            while True:
                batch, results, error, began = worker.recv(), [], None, time.perf_counter()
                try:
                    work = work or prepare()
                    for item in batch:
                        results.append(work(item))
                except BaseException as cause:  # A panic in a Rust library is not an Exception.
                    error = _portable(cause)
                changes = {name: change for name, check in call.opened.items() if (change := check())}
                call.opened.clear()
                worker.send(_Answer(results, error, time.perf_counter() - began, changes))
    except (EOFError, ConnectionError):
        pass


def _portable(error: BaseException) -> BaseException:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(str(error))
    return error
