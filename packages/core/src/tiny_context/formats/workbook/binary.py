"""What the two binary formats, XLS and XLSB, have in common."""

import struct
from collections.abc import Iterable, Mapping
from itertools import pairwise

from tiny_context.formats.office.marks import Mark, marked_text

_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}


def error_text(code: int) -> str:
    return _ERRORS.get(code, "#N/A")


def integer(data: bytes, at: int = 0, size: int = 4) -> int:
    return int.from_bytes(data[at : at + size], "little")


def double(data: bytes, at: int) -> float:
    return float(struct.unpack_from("<d", data, at)[0])


def packed_number(data: bytes, at: int) -> float:
    """Thirty bits of an integer or of a float, and a flag for hundredths."""
    (bits,) = struct.unpack_from("<i", data, at)
    number = bits >> 2 if bits & 2 else double(struct.pack("<ii", 0, bits & ~3), 0)
    return float(number / 100 if bits & 1 else number)


def font_runs(data: bytes, layout: str = "<HH") -> list[tuple[int, int]]:
    """Where each run of a rich string starts, and the number of its font."""
    return list(struct.iter_unpack(layout, data[: len(data) - len(data) % struct.calcsize(layout)]))


def font_mark(flags: int, script: int) -> Mark:
    return Mark(script & 3) | (Mark.STRUCK if flags & 8 else Mark.NONE)


def with_marks(text: str, runs: Iterable[tuple[int, int]], marks: Mapping[int, Mark]) -> str:
    """`marks` says how each font is set."""
    units = text.encode("utf-16-le")
    edges = [(0, -1), *runs, (len(units), -1)]
    return marked_text(
        (units[2 * start : 2 * end].decode("utf-16-le", "replace"), marks.get(font, Mark.NONE))
        for (start, font), (end, _) in pairwise(edges)
    )
