"""The limits on a call, and the settings that move them."""

import math
import os
from typing import NamedTuple

from tiny_context.model.errors import ToolError

MAX_NESTING = 256
RUNAWAY_SECONDS = 15.0
"""For a SQL query, a regex or a jq program."""
REPLY_TOKENS = 4_000
MAX_DATA_ENTRIES = 10_000
"""For each list in a reply's `data`."""
REMEMBERED_FILES = 100_000
"""A process keeps what it has worked out about so many files, for the next walk."""


class Limit(NamedTuple):
    setting: str
    default: float
    unit: str

    @property
    def value(self) -> float:
        given = os.environ.get(self.setting, "").strip()
        try:
            value = float(given or self.default)
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise ToolError(f"{self.setting} is {given!r}. Set it to a positive number of {self.unit}, or unset it.")
        return value

    @property
    def bytes(self) -> int:
        return int(self.value * 1024 * 1024)

    def __str__(self) -> str:
        return f"the limit of {self.value:g} {self.unit} (raise it with {self.setting})"


STREAM_SIZE = Limit("TINY_CONTEXT_MAX_STREAM_MB", 4096, "MB")
DOCUMENT_SIZE = Limit("TINY_CONTEXT_MAX_DOCUMENT_MB", 512, "MB")
CALL_TIME = Limit("TINY_CONTEXT_MAX_SECONDS", 300, "seconds")
OCR_TIME = Limit("TINY_CONTEXT_MAX_OCR_SECONDS", 40, "seconds")
"""After this a call starts on no further page. Some clients give up on a call after a minute."""
READING_TIME = Limit("TINY_CONTEXT_MAX_READING_SECONDS", 40, "seconds")
"""After this a call answers from what it has read, and the next goes on from there."""
_USABLE_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CORES = Limit("TINY_CONTEXT_MAX_CORES", min(_USABLE_CORES, 4), "cores")
CALL_MEMORY = Limit("TINY_CONTEXT_MAX_MEMORY_MB", 2048, "MB")
CACHE_SIZE = Limit("TINY_CONTEXT_MAX_CACHE_MB", 2048, "MB")
