"""A log's lines, a batch at a time, without colour codes, binary junk or the far end of a huge line."""

import re
from collections import deque
from collections.abc import Iterator

from tiny_context.model.context import report_progress
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count
from tiny_context.sources.colours import without_logged_colour
from tiny_context.sources.source import Source
from tiny_context.sources.text import text_pieces

LONGEST_LINE = 100_000

_TAIL_BYTES = 64 * 1024
_JUNK = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_JUNK_SIGNS = "\x00\x01\x02\x03\x04\x05\x06\ufffd"


def texts(source: Source) -> Iterator[tuple[str, int, bool]]:
    """About a megabyte of whole lines at a time, the offset of its end, and whether it is the last.

    Only the last can change when the file grows, and only it can end in mid-line.
    """
    held, unfinished, end = "", "", 0
    for piece in text_pieces(source):
        report_progress(piece.end, None if source.compressed else source.size, source.name)
        text = unfinished + piece.text
        if text.endswith("\n"):
            if held:
                yield held, piece.start, False
            held, unfinished = text, ""
        else:
            unfinished = without_logged_colour(text)[: LONGEST_LINE + 1]
        end = piece.end
    yield held + unfinished, end, True


class Lines:
    """Counts the lines that it splits. A line that is all junk stays as a blank one."""

    def __init__(self) -> None:
        self.total = 0
        self.ends_mid_line = False
        self._junk = _Places()
        self._huge = _Places()

    def split(self, text: str) -> list[str]:
        text = without_logged_colour(text)
        lines = text.split("\n")
        self.ends_mid_line = bool(lines[-1])
        if not self.ends_mid_line:
            lines.pop()
        first = self.total + 1
        self.total += len(lines)
        if any(sign in text for sign in _JUNK_SIGNS):
            lines = [self._without_junk(line, number) for number, line in enumerate(lines, first)]
        stride = LONGEST_LINE // 2
        if any(text.find("\n", start, start + stride) < 0 for start in range(0, len(text) - stride, stride)):
            for at, line in enumerate(lines):
                if len(line) > LONGEST_LINE:
                    self._huge.add(first + at)
                    lines[at] = line[:LONGEST_LINE]
        return lines

    def extend(self, later: "Lines") -> None:
        self._junk.extend(later._junk, self.total)
        self._huge.extend(later._huge, self.total)
        self.total += later.total
        self.ends_mid_line = later.ends_mid_line

    def _without_junk(self, line: str, number: int) -> str:
        if not _JUNK.search(line):
            return line
        text = line.replace("\x00", "")
        odd = len(_JUNK.findall(text, 0, 200))
        is_junk = odd > 0.15 * min(len(text), 200)
        if is_junk or text != line:
            self._junk.add(number)
        if not is_junk:
            return text
        # A writer that resumes after a crash starts right behind the junk, and junk may follow a whole record.
        runs = _JUNK.split(text)
        return next((run for run in (runs[0], runs[-1]) if len(run) > 25), "")

    @property
    def notes(self) -> list[Note]:
        notes = []
        if self._junk.total:
            notes.append(Note(Code.INVALID_BYTES, f"Binary junk was skipped in {self._junk}."))
        if self._huge.total:
            notes.append(
                Note(Code.LIMIT, f"Too long to read whole, so cut at {LONGEST_LINE:,} characters: {self._huge}.")
            )
        return notes


class _Places:
    def __init__(self) -> None:
        self.total = 0
        self._first = 0

    def add(self, line: int) -> None:
        self.total += 1
        self._first = self._first or line

    def extend(self, later: "_Places", lines_before: int) -> None:
        self.total += later.total
        self._first = self._first or (later._first and later._first + lines_before)

    def __str__(self) -> str:
        return f"line {self._first}" if self.total == 1 else f"{count(self.total, 'line')}, from line {self._first}"


def last_lines(source: Source) -> list[str]:
    start = 0 if source.compressed else max(source.size - _TAIL_BYTES, 0) // 4 * 4
    if source.encoding.codec == "utf-8" and start:
        # Decoding from the middle of a character would be reported as damage.
        return without_logged_colour(b"".join(source.chunks(start)).decode(errors="replace")).split("\n")[1:]
    text = "".join(piece.text for piece in deque(text_pieces(source, start), maxlen=2))
    return without_logged_colour(text[-_TAIL_BYTES:]).split("\n")[1:]
