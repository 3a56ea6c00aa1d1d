"""A runner's workers: how many may work at once, and how many stay warm."""

import threading
import time
from collections.abc import Callable

from tiny_context.model.context import Cancelled
from tiny_context.model.lifeline import FORKS
from tiny_context.model.limits import CALL_MEMORY
from tiny_context.runner.process import WorkerProcess
from tiny_context.runner.watch import POLL_SECONDS

_USUAL_AT_ONCE = 8
_MOST_AT_ONCE = 32
_SLOW_SECONDS = 1.0
_OVERTAKING_AT_ONCE = 2
_KEPT_WARM = 2
_SPARE_SECONDS = 30.0
"""How long the others outlast a burst of calls. Starting one costs far more than most calls."""


class Pool:
    def __init__(self, *, one_shot: bool) -> None:
        self._one_shot = one_shot
        self._changed = threading.Condition()
        self._closed = False
        self._idle = {} if one_shot else {WorkerProcess.spawn(warm_up=True): time.monotonic()}
        self._busy: dict[WorkerProcess, float] = {}
        """Like `_idle`, each with the time at which it became so."""
        self._retirement: threading.Timer | None = None

    def take(self, cancelled: Callable[[], bool] | None) -> WorkerProcess:
        with self._changed:
            while not (self._closed or self._has_room()):
                self._changed.wait(POLL_SECONDS)
                if cancelled and cancelled():
                    raise Cancelled
            if self._closed:
                raise Cancelled("The call was cancelled, since tiny-context is shutting down.")
            worker = self._warm_worker() or self._new_worker()
            self._busy[worker] = time.monotonic()
            if len(self._busy) >= _USUAL_AT_ONCE and not (self._idle or self._one_shot):
                # So busy a machine is slow to start one, and a quick call would wait for that.
                self._idle[self._new_worker()] = time.monotonic()
            return worker

    def _has_room(self) -> bool:
        """Nothing tells a quick call beforehand, so a few may overtake those that have proved slow."""
        if len(self._busy) < _USUAL_AT_ONCE:
            return True
        recent = sum(time.monotonic() - since < _SLOW_SECONDS for since in self._busy.values())
        if recent >= _OVERTAKING_AT_ONCE or len(self._busy) >= _MOST_AT_ONCE:
            return False
        import psutil

        return psutil.virtual_memory().available > CALL_MEMORY.bytes

    def _warm_worker(self) -> WorkerProcess | None:
        """The one used last has the most in memory."""
        while self._idle:
            if (worker := self._idle.popitem()[0]).is_alive():
                return worker
            worker.stop()
        return None

    def _new_worker(self) -> WorkerProcess:
        if self._one_shot and FORKS and threading.active_count() == 1:
            return WorkerProcess.fork()
        return WorkerProcess.spawn(warm_up=not self._one_shot)

    def give_back(self, worker: WorkerProcess) -> None:
        with self._changed:
            self._busy.pop(worker, None)
            self._changed.notify()
            if not self._closed and worker.is_alive():
                self._idle[worker] = time.monotonic()
                self._plan_retirement()
                return
            if not (self._closed or self._one_shot or self._idle):
                self._idle[self._new_worker()] = time.monotonic()
        worker.stop()

    def _plan_retirement(self) -> None:
        if len(self._idle) > _KEPT_WARM and not self._retirement:
            self._retirement = threading.Timer(_SPARE_SECONDS / 2, self._retire)
            self._retirement.daemon = True
            self._retirement.start()

    def _retire(self) -> None:
        with self._changed:
            spare = list(self._idle)[:-_KEPT_WARM]
            unused = [worker for worker in spare if time.monotonic() - self._idle[worker] > _SPARE_SECONDS]
            for worker in unused:
                del self._idle[worker]
            self._retirement = None
            self._plan_retirement()
        for worker in unused:
            worker.stop()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            workers, self._idle = [*self._idle, *self._busy], {}
            if self._retirement:
                self._retirement.cancel()
        for worker in workers:
            worker.stop()
