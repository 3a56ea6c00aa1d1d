"""Giving every record its template, quickly. Three ways are tried, the cheapest first.

1. A line's shape, which is the line without its numbers, has been seen before.
2. The line fits one regex made of the busiest templates, or the fields that matter have been seen before.
3. The line is parsed and goes to the miner.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from tiny_context.logs.layouts import Layout
from tiny_context.logs.levels import Severity, level_name, severity_of
from tiny_context.logs.records import Batch
from tiny_context.logs.templates import Miner, Template
from tiny_context.logs.traces import Root, root_of
from tiny_context.logs.variables import STATUS_LEADS

_STEP = 1_000
_EXACT_SHAPES = 2_500
_REMEMBERED_BYTES = 24 << 20
_MOST_ALTERNATIVES = 120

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
        self._mined = 0
        self._next_compile = _EXACT_SHAPES + _STEP
        self._busy: Counter[Template] = Counter()
        self._regex: re.Pattern[str] | None = None
        self._alternatives: dict[int, dict[str | None, Template]] = {}
        """By the number of the regex's group that ends it, then by the level as written."""

    def match(self, batch: Batch) -> tuple[list[Template], dict[int, Root]]:
        """Each record's template, and the root of each stack trace. Take `current` of a template before use."""
        templates = list(chain.from_iterable(map(self._match_lines, _steps(batch.lines))))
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

    def _match_lines(self, lines: list[str]) -> list[Template]:
        self._adapt()
        shapes = self._shapes(lines)
        try:
            return list(map(self._by_shape.__getitem__, shapes))
        except KeyError:
            pass
        known = list(map(self._by_shape.get, shapes))
        if self._regex:
            fit, alternatives = self._regex.match, self._alternatives
            known = [
                template or (alternatives[match.lastindex or 0].get(match[1]) if (match := fit(line)) else None)
                for template, line in zip(known, lines, strict=True)
            ]
        return [
            template or self._match_new(line, shape) for template, line, shape in zip(known, lines, shapes, strict=True)
        ]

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
            self._mined += 1
            self._busy[template] += 1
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
        if self._remembered_bytes > _REMEMBERED_BYTES or (self._mined > _EXACT_SHAPES and not self._is_coarse):
            self._is_coarse = True
            self._forget_shapes()
        if self._mined > self._next_compile:
            self._next_compile = self._mined + min(self._mined // 2, 200_000)
            self._compile()

    def _compile(self) -> None:
        self._miner.merge()
        busy: Counter[Template] = Counter()
        for template, lines in self._busy.items():
            busy[template.current] += lines
        self._busy = busy
        if self._layout.header is None:
            return
        by_pattern: dict[str, dict[str | None, Template]] = {}
        for template, lines in busy.most_common(_MOST_ALTERNATIVES):
            if lines >= 20 and 0 < len(template.shown) < 60:
                by_pattern.setdefault(template.pattern(), {}).update(
                    dict.fromkeys(_spellings(template.level), template)
                )
        if by_pattern:
            alternatives = "|".join(f"{pattern} *$()" for pattern in by_pattern)
            self._regex = re.compile(f"(?>{self._layout.header.pattern})[ \t]*+(?:{alternatives})", re.ASCII)
            self._alternatives = dict(enumerate(by_pattern.values(), 2))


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


def _spellings(level: str | None) -> list[str | None]:
    """How a header may write a level. With none in the header, the message alone decides it."""
    written = [level, level.lower(), level.title(), level[0]] if level else []
    return ["", *(each for each in written if level_name(each) == level)]


def _steps(lines: list[str]) -> Iterator[list[str]]:
    return (lines[start : start + _STEP] for start in range(0, len(lines), _STEP))
