"""Colour and progress, which appear only on a terminal."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def styled(reply: str) -> str:
    """A bold title and a dim ledger. A file's control characters are shown, not sent to the terminal."""
    if not sys.stdout.isatty():
        return reply
    pictures = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}
    title, *body, ledger = reply.translate(pictures).split("\n")
    if _shows_colour():
        title, ledger = f"\x1b[1m{title}\x1b[0m", f"\x1b[2m{ledger}\x1b[0m"
    return "\n".join([title, *body, ledger])


def _shows_colour() -> bool:
    # Windows' old console prints the codes. The terminals that don't, set one of these.
    is_able = sys.platform != "win32" or any(name in os.environ for name in ("WT_SESSION", "TERM_PROGRAM", "TERM"))
    return is_able and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


@contextmanager
def progress_line() -> Iterator[Callable[[float, float | None, str], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    width = 0

    def write(line: str) -> None:
        nonlocal width
        print(f"\r{line.ljust(width)}\r", end="", file=sys.stderr, flush=True)
        width = len(line)

    try:
        yield lambda done, total, doing: write(f"{doing[:70]}… {done / total:.0%}" if total else f"{doing[:70]}…")
    finally:
        if width:
            write("")
