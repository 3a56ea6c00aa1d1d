"""Ending a process together with the one that started it."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

FORKS = sys.platform == "linux"
"""Windows can't, and macOS's own libraries don't survive it."""


def die_with_parent(lifeline: int | None) -> None:
    """Nothing more is written to the lifeline, so an event on that pipe means that the parent has gone.

    Linux turns the event into a fatal signal, which works even while native code holds the interpreter's lock.
    """
    if sys.platform != "linux" or lifeline is None:
        threading.Thread(target=_exit_when_orphaned, args=[os.getppid()], daemon=True).start()
        return
    import fcntl

    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if is_readable(lifeline):
        os._exit(1)


def is_readable(descriptor: int) -> bool:
    if sys.platform == "win32":
        return False
    import select

    return bool(select.select([descriptor], [], [], 0)[0])


def _exit_when_orphaned(parent: int) -> None:
    time.sleep(1)
    import psutil

    with suppress(psutil.Error):
        ancestors = [psutil.Process(parent), *psutil.Process(parent).parents()[: sys.platform == "win32"]]
        while all(each.is_running() for each in ancestors):
            time.sleep(0.5)
    os._exit(1)
