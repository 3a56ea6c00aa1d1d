"""Work that a worker does once it has replied. It runs on a thread, so the next call doesn't wait for it."""

import io
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from tiny_context.model.context import CallContext, calling
from tiny_context.runner.messages import send


class Afterwards:
    """The worker's only way to its runner, since both threads write there."""

    def __init__(self, answers: IO[bytes]) -> None:
        self._answers = answers
        self._sending = threading.Lock()
        self._thread: threading.Thread | None = None
        self._temporaries: list[tuple[object, ...]] = []

    def tell_runner(self, *message: object) -> None:
        with self._sending:
            send(self._answers, message)

    def reply(self, answer: tuple[object, ...], chores: list[Callable[[], object]]) -> None:
        with self._sending:
            # A reply has the runner forget all temporary files, so those still in use follow it in the same write.
            together = io.BytesIO()
            for message in (answer, *self._temporaries):
                send(together, message)
            self._answers.write(together.getbuffer())
            self._answers.flush()
        if chores:
            self._thread = threading.Thread(target=self._work, args=[self._thread, chores], daemon=True)
            self._thread.start()

    def finish(self) -> None:
        if self._thread:
            self._thread.join()

    def _work(self, earlier: threading.Thread | None, chores: list[Callable[[], object]]) -> None:
        if earlier:
            earlier.join()
        while chores:
            # Nobody is left to tell, and all that a failure costs is time in a later call.
            with suppress(Exception), calling(CallContext(), self._announce):
                chores.pop(0)()
            self._temporaries = []

    def _announce(self, *message: object) -> None:
        if message[0] == "temporary":
            self._temporaries = [*self._temporaries, message]
            self.tell_runner(*message)
