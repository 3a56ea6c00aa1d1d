"""A worker process, as its runner sees it."""

import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, TYPE_CHECKING

from tiny_context.runner.messages import receive

if TYPE_CHECKING:
    from subprocess import Popen


class _Forked:
    """The part of Popen that is used here, without the cost of importing subprocess."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.returncode: int | None = None

    def _reap(self, options: int) -> int | None:
        if self.returncode is None:
            try:
                pid, status = os.waitpid(self.pid, options)
                self.returncode = os.waitstatus_to_exitcode(status) if pid else None
            except ChildProcessError:
                self.returncode = 0
        return self.returncode

    def poll(self) -> int | None:
        if sys.platform == "win32":
            raise NotImplementedError("Windows can't fork.")
        return self._reap(os.WNOHANG)

    def wait(self) -> int | None:
        return self._reap(0)

    def kill(self) -> None:
        if sys.platform != "win32" and self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)


class WorkerProcess:
    def __init__(
        self, process: "Popen[bytes] | _Forked", requests: IO[bytes], answers: IO[bytes], lifeline: int
    ) -> None:
        self._process = process
        self._lifeline = os.fdopen(lifeline, "wb")
        """Held open for as long as the worker may live."""
        self.requests = requests
        self.inbox: SimpleQueue[bytes | None] = SimpleQueue()
        """The worker's messages, then None when it has gone."""
        self.temporaries: list[str] = []
        """What the call in progress would leave behind if it were killed."""
        self._helpers: list[int] = []
        self._shared_bytes = 0
        """What each forked helper began with, which is the worker's and counts once."""
        self._stopping = threading.Lock()
        # A thread, since Windows can't wait on a pipe with a timeout.
        self._listener = threading.Thread(target=self._listen, args=[answers], daemon=True)
        self._listener.start()

    @classmethod
    def spawn(cls, *, warm_up: bool) -> "WorkerProcess":
        from subprocess import PIPE, Popen

        watched, held = os.pipe()
        inherited = [watched] if sys.platform == "linux" else []
        # -P keeps the project's own files, such as a json.py in the working directory, from being imported.
        start = (
            f"from tiny_context.runner.worker import main; main({watched if inherited else None}, warm_up={warm_up})"
        )
        process = Popen([sys.executable, "-P", "-c", start], stdin=PIPE, stdout=PIPE, pass_fds=inherited)
        os.close(watched)
        assert process.stdin and process.stdout
        return cls(process, process.stdin, process.stdout, held)

    @classmethod
    def fork(cls) -> "WorkerProcess":
        from tiny_context.runner.worker import serve

        if sys.platform == "win32":
            raise NotImplementedError("Windows can't fork.")
        (worker_reads, runner_writes), (runner_reads, worker_writes) = os.pipe(), os.pipe()
        watched, held = os.pipe()
        if not (pid := os.fork()):
            try:
                for descriptor in (runner_writes, runner_reads, held):
                    os.close(descriptor)
                serve(worker_reads, worker_writes, watched, warm_up=False)
            finally:
                os._exit(0)
        for descriptor in (worker_reads, worker_writes, watched):
            os.close(descriptor)
        return cls(_Forked(pid), os.fdopen(runner_writes, "wb"), os.fdopen(runner_reads, "rb"), held)

    def _listen(self, answers: IO[bytes]) -> None:
        with suppress(OSError), answers:
            while (message := receive(answers)) is not None:
                self.inbox.put(message)
        self.inbox.put(None)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def note_helpers(self, pids: list[int], are_forked: bool) -> None:
        self._helpers = pids
        self._shared_bytes = _resident_bytes(self._process.pid) if pids and are_forked else 0

    def resident_bytes(self) -> int:
        """Polled, since an address-space limit fails valid queries long before they use that much."""
        helpers = sum(max(_resident_bytes(pid) - self._shared_bytes, 0) for pid in self._helpers)
        return _resident_bytes(self._process.pid) + helpers

    def stop(self) -> int | None:
        """Kill it, remove what it left, and return how it ended."""
        with self._stopping:
            if sys.platform != "linux" and self.is_alive():
                _kill_descendants(self._process.pid)
            self._process.kill()
            status = self._process.wait()
            self._lifeline.close()
            with suppress(OSError, ValueError):
                self.requests.close()
            self._listener.join(1)
            while not self.inbox.empty():
                if (pickled := self.inbox.get()) and (message := pickle.loads(pickled))[0] == "temporary":
                    self.temporaries.append(message[1])
            self.inbox.put(None)
            while self.temporaries:
                _remove(self.temporaries.pop())
        return status


def _resident_bytes(pid: int) -> int:
    if sys.platform == "linux":
        with suppress(OSError, IndexError), open(f"/proc/{pid}/statm") as statistics:
            return int(statistics.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return 0
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        # On Windows a virtual environment's python.exe is a launcher, whose child does the work.
        return sum(each.memory_info().rss for each in [process, *(process.children() if os.name == "nt" else ())])
    return 0


def _kill_descendants(pid: int) -> None:
    """Only on Linux does a process that is inside native code die with its parent."""
    import psutil

    with suppress(psutil.Error):
        descendants = psutil.Process(pid).children(recursive=True)
        for each in descendants:
            with suppress(psutil.Error):
                each.kill()
        if sys.platform == "win32":
            # Their temporary files can't be removed until they have gone.
            psutil.wait_procs(descendants, timeout=2)


def _remove(path: str) -> None:
    import shutil

    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        os.unlink(path)
