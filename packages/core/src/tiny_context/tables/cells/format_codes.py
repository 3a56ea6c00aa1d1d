"""The syntax of a spreadsheet's number format codes, such as `#,##0.00;[Red](#,##0.00)`."""

import operator
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

GENERAL = "General"

# The formats that a file names only by number. Those that follow the reader's locale are shown as ISO dates.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "$#,##0;($#,##0)",
    6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)",
    8: "$#,##0.00;($#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm",
    41: '#,##0;(#,##0);"-"',
    42: '$#,##0;$(#,##0);$"-"',
    43: '#,##0.00;(#,##0.00);"-"',
    44: '$#,##0.00;$(#,##0.00);$"-"',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    **dict.fromkeys([37, 38], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40], "#,##0.00;(#,##0.00)"),
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59), *range(71, 75), 81], "yyyy-mm-dd"),
    **dict.fromkeys([*range(32, 36), 75, 76], "h:mm:ss"),
}

_TOKEN = re.compile(
    r"""(?isx)
    "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | (?P<padding>[_*].)
    | (?P<date>\[(?:h+|m+|s+)\] | am/pm | a/p | 上午/下午) | \[(?P<bracket>[^\]]*)\]
    | (?P<general>general | g/標準 | g/通用格式 | standard) | (?P<exponent>e[+-])
    | (?P<unit>y+ | m+ | d+ | h+ | s+ | e+ | g+ | b[12] | b+ | a{3,})
    | (?P<digit>[0\#?]) | (?P<symbol>[.,%/@;]) | (?P<other>.)
    """
)
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}


class Token(NamedTuple):
    kind: str
    """`literal`, `digit`, `date`, `general`, `exponent`, or one of the symbols `.,%/@`."""
    text: str


@dataclass
class Section:
    """One of the parts that semicolons divide."""

    tokens: list[Token] = field(default_factory=list)
    condition: tuple[str, float] | None = None

    def has(self, kind: str) -> bool:
        return any(token.kind == kind for token in self.tokens)

    @cached_property
    def is_date(self) -> bool:
        if self.has("general"):
            return False
        if self.has("digit"):
            # Beside digits, unquoted letters are a unit (`0.0 kg`), unless the digits are fractions of a second.
            return bool(re.search(r"(?i)s\]?[.,]0", "".join(t.text for t in self.tokens if t.kind != "literal")))
        return self.has("date")

    def accepts(self, number: float) -> bool:
        return self.condition is None or bool(_COMPARISONS[self.condition[0]](number, self.condition[1]))


def parse_sections(code: str) -> list[Section]:
    sections = [Section()]
    for match in _TOKEN.finditer(code):
        kind = match.lastgroup or "other"
        text, tokens = match[kind], sections[-1].tokens
        if kind == "symbol" and text == ";":
            sections.append(Section())
        elif kind == "bracket":
            if condition := re.fullmatch(r"(<[=>]?|>=?|=)\s*([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)", text):
                sections[-1].condition = (condition[1], float(condition[2]))
            elif text.startswith("$"):
                tokens.append(Token("literal", text[1:].partition("-")[0]))
        elif kind in ("quoted", "escaped", "other"):
            tokens.append(Token("literal", text))
        elif kind != "padding":
            tokens.append(Token({"symbol": text, "unit": "date"}.get(kind, kind), text))
    return sections
