"""Giving every record its template, quickly. Three ways are tried, the cheapest first.

1. The line fits a sieve, which is one regex for the commonest kinds of line.
2. Its shape, which is the line without its numbers, or else the fields that matter, has been seen before.
3. It is parsed and goes to the miner.
"""

import re
from itertools import compress
from operator import not_
from typing import Any

from tiny_context.logs.layouts import Layout
from tiny_context.logs.levels import Severity, severity_of
from tiny_context.logs.records import Batch
from tiny_context.logs.sieves import Sieve, sieve_for
from tiny_context.logs.templates import Miner, Template
from tiny_context.logs.traces import Root, root_of
from tiny_context.logs.variables import STATUS_LEADS

_STEP = 200
_EXACT_SHAPES = 2_500
_REMEMBERED_BYTES = 8 << 20
_MOST_SIEVES = 8
_MOST_EXAMPLES = 3_000
_MINING_COST = 50
"""Against finding a line by its shape."""
_FIRST_SIEVE_COST = 8_000

_ZEROED = bytes.maketrans(b"123456789", b"000000000")
_IS_HEX = bytes(0xFF if chr(byte) in "0123456789abcdef" else 0 for byte in range(256))
_IS_DIGIT = bytes(chr(byte) in "0123456789" for byte in range(256))
_SPELT = str.maketrans("0123456789", "GHIJKLMNOP")
_PLAIN_LEADS = (*STATUS_LEADS, r"<(?=\d{1,3}>)")
_LEVEL_LEADS = (r'evel"?[=:] ?"?', r'(?:PRIORITY|severity|lvl|levelno|umber)" ?: ?"?')
_MEANINGFUL_NUMBERS = [re.compile(rf"({lead})([0-9]{{1,3}})(?!\d)") for lead in (*_PLAIN_LEADS, *_LEVEL_LEADS)]


class _Spelt(dict[str, str]):
    """A short number in letters, so that a shape keeps it."""

    def __missing__(self, number: str) -> str:
        spelt = self[number] = number.translate(_SPELT)
        return spelt


class Matcher:
    """For one file. Several may share a miner."""

    def __init__(self, layout: Layout, miner: Miner) -> None:
        self._layout = layout
        self._miner = miner
        self._by_shape: dict[bytes, Template] = {}
        self._by_essence: dict[bytes, Template] = {}
        self._remembered_bytes = 0
        self._is_coarse = False
        self._kept_numbers: list[re.Pattern[str]] = []
        self._new_numbers: dict[re.Pattern[str], None] = {}
        self._spelt = _Spelt()
        self.mined = 0
        """Lines that took the slowest way."""
        self._sieves: list[Sieve] = []
        self._examples: list[tuple[str, Template]] = []
        """Of the latest lines that passed every sieve."""
        self._spent = 0
        self._worth_a_sieve = _FIRST_SIEVE_COST

    def match(self, batch: Batch) -> tuple[list[Template], dict[int, Root]]:
        """Each record's template, and the root of each stack trace. Take `current` of a template before use."""
        templates = self._sifted(batch.lines, 0)
        roots = {}
        embedding = [at for at, line in enumerate(batch.lines) if "\\n" in line] if self._layout.has_fields else []
        for at in dict.fromkeys([*batch.traces, *embedding]):
            entry = self._layout.parse(batch.lines[at])
            if root := root_of([*entry.embedded_trace, *batch.traces.get(at, ())], entry.message.partition("\n")[0]):
                roots[at] = root
                # A crash may follow any routine line, and must not be lost among that line's kind.
                if severity_of(entry.level, entry.message) is Severity.ROUTINE:
                    templates[at] = self._miner.template_for(
                        entry.level, entry.masked_subject(batch.lines[at]), root.kind
                    )
        self._miner.merge()
        return templates, roots

    def _sifted(self, lines: list[str], stage: int) -> list[Template]:
        found: list[Any] = []
        while stage == len(self._sieves) and len(found) < len(lines):
            found += self._by_their_shapes(lines[len(found) : len(found) + _STEP])
            if self._spent > self._worth_a_sieve and len(lines) - len(found) > _STEP:
                self.add_sieve()
        if not (lines := lines[len(found) :] if found else lines):
            return found
        sifted: list[Any] = self._sieves[stage].sift(lines)
        missed = list(compress(range(len(lines)), map(not_, sifted)))
        for at, template in zip(missed, self._sifted([lines[at] for at in missed], stage + 1), strict=True):
            sifted[at] = template
        return found + sifted if found else sifted

    def add_sieve(self) -> None:
        """For the lines that have passed the others. Each must be worth twice what the last was."""
        self._miner.merge()
        if len(self._sieves) < _MOST_SIEVES and (sieve := sieve_for(self._examples, self._layout)):
            self._sieves.append(sieve)
        self._examples, self._spent = [], 0
        self._worth_a_sieve *= 2

    def _by_their_shapes(self, lines: list[str]) -> list[Template]:
        self._adapt()
        shapes = self._shapes(lines)
        try:
            found = list(map(self._by_shape.__getitem__, shapes))
        except KeyError:
            found = list(map(self._match_new, lines, shapes))
        self._spent += len(lines)
        self._examples += zip(lines, found, strict=True)
        del self._examples[:-_MOST_EXAMPLES]
        return found

    def _shapes(self, lines: list[str]) -> list[bytes]:
        text = "\n".join(lines)
        for pattern in self._kept_numbers:
            parts = pattern.split(text)
            parts[2::3] = map(self._spelt.__getitem__, parts[2::3])
            text = "".join(parts)
        data = text.encode("utf-8", "replace")
        return (_without_hex_numbers(data) if self._is_coarse else data.translate(_ZEROED)).split(b"\n")

    def _match_new(self, line: str, shape: bytes) -> Template:
        if template := self._by_shape.get(shape):
            return template
        essence = self._layout.essence(line) if self._is_coarse else None
        key = self._shapes([essence])[0] if essence else b""
        if not (template := self._by_essence.get(key)):
            entry = self._layout.parse(line)
            template = self._miner.template_for(entry.level, entry.masked_subject(line))
            self.mined += 1
            self._spent += _MINING_COST
            if template.is_other or self._shape_lacks_a_number(line):
                return template
            if key:
                self._by_essence[key] = template
        self._by_shape[shape] = template
        self._remembered_bytes += len(shape) + len(key) + 150
        return template

    def _shape_lacks_a_number(self, line: str) -> bool:
        """Statuses and numeric levels must be part of a shape, but are looked for only once one has been met."""
        usable = _MEANINGFUL_NUMBERS if self._layout.has_fields else _MEANINGFUL_NUMBERS[: len(_PLAIN_LEADS)]
        new = [pattern for pattern in usable if pattern not in self._kept_numbers and pattern.search(line)]
        self._new_numbers.update(dict.fromkeys(new))
        return bool(new)

    def _forget_shapes(self) -> None:
        self._by_shape.clear()
        self._by_essence.clear()
        self._remembered_bytes = 0

    def _adapt(self) -> None:
        self._kept_numbers += self._new_numbers
        self._new_numbers.clear()
        if self._remembered_bytes > _REMEMBERED_BYTES or (self.mined > _EXACT_SHAPES and not self._is_coarse):
            self._is_coarse = True
            self._forget_shapes()


def _without_hex_numbers(data: bytes) -> bytes:
    """Without each run of hex digits that holds a decimal one. A word such as `added` stays.

    The text is worked on as one big integer, which is several times as quick as a regex. Adding 1 at a digit carries
    through the rest of its run, and shifts reach back over up to seven letters. More than that only make a new shape.
    """
    whole, runs, digits = (int.from_bytes(data.translate(table), "little") for table in (None, _IS_HEX, _IS_DIGIT))
    cleared = runs ^ (runs & (runs + digits)) | digits * 0xFF
    for bits in (8, 16, 32):
        cleared |= cleared >> bits & runs
        runs &= runs >> bits
    return (whole ^ (whole & cleared)).to_bytes(len(data), "little").translate(None, b"\0")
