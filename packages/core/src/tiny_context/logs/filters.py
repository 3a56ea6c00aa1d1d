"""Which records a summary counts: those in a window of time, and those that hold a keyword or fit a regex."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tiny_context.logs.records import Batch


@dataclass(frozen=True)
class Filter:
    since: float = -math.inf
    until: float = math.inf
    focus: str | None = None
    """Case is ignored. A record is wanted if it holds this as plain text or as a regex, in any of its lines."""

    @property
    def has_window(self) -> bool:
        return self.since > -math.inf or self.until < math.inf

    def kept(self, batch: "Batch") -> Sequence[int]:
        kept: Sequence[int] = range(len(batch.lines))
        if self.has_window:
            kept = [at for at, time in enumerate(batch.times) if self.since - 1 < time <= self.until]
            since, until, times = self.since, self.until, batch.times
            kept = [
                at for at in kept if since <= times[at] <= until - 1 or since <= round(batch.exact_time(at), 6) <= until
            ]
        if self.focus is None:
            return kept
        whole = batch.whole if batch.traces or batch.containers else batch.lines.__getitem__
        keyword = self.focus.lower()
        if not is_regex(self.focus):
            return [at for at in kept if keyword in whole(at).lower()]
        search = re.compile(self.focus, re.IGNORECASE | re.MULTILINE).search
        return [at for at in kept if search(text := whole(at)) or keyword in text.lower()]


def regex_fault(focus: str) -> str | None:
    try:
        re.compile(focus)
    except (re.error, RecursionError, OverflowError) as error:
        return str(error)
    return None


def is_regex(focus: str) -> bool:
    return bool(re.search(r"[\\.^$*+?{\[(|]", focus)) and regex_fault(focus) is None
