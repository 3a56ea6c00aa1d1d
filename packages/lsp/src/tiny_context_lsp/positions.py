"""Between the core's positions and an editor's.

The core counts lines and columns from 1, in characters, after any byte-order mark. For it a carriage return ends a line
only in a text that has no line feeds. An editor counts both from 0, in the way that `Counting` says.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

BOM = "\ufeff"
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_STRAY_CR = re.compile(r"\r(?!\n)")


class Span(NamedTuple):
    """As the editor counts, end excluded."""

    line: int
    start: int
    end_line: int
    end: int


class Counting(NamedTuple):
    encoding: str
    """Columns are in its code units: UTF-8 in Neovim, UTF-16 in VS Code."""
    breaks_at_cr: bool
    """The protocol ends a line at any carriage return, but Neovim shows a stray one within its line."""
    with_bom: frozenset[str]
    """The files whose buffers begin with a byte-order mark, which then takes a column."""

    def width(self, text: str) -> int:
        codec, unit_bytes = _CODECS[self.encoding]
        return len(text) if text.isascii() else len(text.encode(codec, "surrogatepass")) // unit_bytes

    def characters_in(self, text: str, units: int) -> int:
        codec, unit_bytes = _CODECS[self.encoding]
        return len(text.encode(codec, "surrogatepass")[: units * unit_bytes].decode(codec, "ignore"))

    def split(self, text: str) -> list[str]:
        """Into the editor's lines."""
        return re.split(r"\r\n?|\n" if self.breaks_at_cr or "\n" not in text else r"\r?\n", text)


class Lines:
    """A file's lines. Methods take the core's numbers, and pull those past the end back to it."""

    def __init__(self, path: str, text: str, counting: Counting, first: int = 1) -> None:
        text = text.removeprefix(BOM)
        self._lines = text.split("\n" if "\n" in text else "\r")
        self._counting, self._first = counting, first
        self._margin = counting.width(BOM) if path in counting.with_bom else 0
        self.last = first + len(self._lines) - 1
        self._broken: list[int] = []
        """A line's number for each further line that the editor makes of it."""
        if counting.breaks_at_cr and _STRAY_CR.search(text):
            self._broken = [line for line in range(first, self.last + 1) for _ in range(self[line].count("\r"))]

    def __getitem__(self, line: int) -> str:
        text = self._lines[min(line, self.last) - self._first]
        return text.removesuffix("\r") if line < self.last else text

    def row(self, line: int) -> int:
        """The editor's line on which this one begins."""
        return line - 1 + bisect_left(self._broken, line)

    def _position(self, line: int, characters: int) -> tuple[int, int]:
        before = self[line][:characters]
        *earlier, rest = before.split("\r") if self._broken else [before]
        row = self.row(min(line, self.last)) + len(earlier)
        return row, self._counting.width(rest) + (self._margin if row == 0 else 0)

    def span(self, line: int, column: int, length: int) -> Span:
        """Some characters, as far as they lie on one line."""
        return Span(*self._position(line, column - 1), *self._position(line, column - 1 + length))

    def whole(self, line: int) -> Span:
        return self.span(line, 1, len(self[line]))

    def first_width(self, line: int) -> int:
        """Of the editor's line on which this one begins."""
        return self._position(line, len(self[line].partition("\r")[0] if self._broken else self[line]))[1]

    def place_of(self, row: int, units: int) -> tuple[int, int]:
        """The core's line and column for the editor's."""
        lines = range(self._first, self.last + 1)
        line = lines[bisect_left(lines, row + 1, key=self.row) - 1]
        pieces = self[line].split("\r") if self._broken else [self[line]]
        *earlier, piece = pieces[: row - self.row(line) + 1]
        within = self._counting.characters_in(piece, max(units - (self._margin if row == 0 else 0), 0))
        return line, sum(len(each) + 1 for each in earlier) + within + 1
