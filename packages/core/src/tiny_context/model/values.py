"""The Values view: a JSON, YAML or TOML document as plain Python values, and where each of them was written.

A value is a dict with str keys, a list, str, bool, None, int or Decimal. Only NaN and the infinities are floats. Dates
are strings. In large JSON, a dict or a list may be one of `large_values`.
Lines and columns count from one, and columns count characters.
"""

import json
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal, InvalidOperation
from typing import Any, Literal, NamedTuple

from tiny_context.model.large_values import LargeArray, LargeObject
from tiny_context.model.limits import MAX_NESTING

KeyPath = tuple[str | int, ...]
Severity = Literal["error", "warning"]


class Position(NamedTuple):
    line: int
    column: int

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


class Spot(NamedTuple):
    """Where a value was written."""

    key: Position
    """Its own start, if it has no key."""
    value: Position
    last_line: int


class Values(NamedTuple):
    """One document of a file, or one record."""

    value: Any
    locate: Callable[[KeyPath], Spot]
    """Finds a value by its path, or failing that the nearest one around it. The first use may parse the text again."""


class Problem(NamedTuple):
    message: str
    position: Position | None = None
    pointer: str | None = None
    severity: Severity = "error"
    group: Hashable = None
    """What its repeats have in common, when that is not the message."""
    harmless: bool = False
    """True for an error that leaves no doubt about how to read the file."""
    character: str = ""
    """The character that isn't allowed, if that is the problem."""


Report = Callable[[Problem], None]


class BooleanWord(str):
    """An unquoted `yes`, `no`, `on` or `off`: a string in YAML 1.2, and a boolean to older parsers."""

    __slots__ = ()


class LineIndex:
    """Turns offsets in a text into positions. It costs nothing until it is asked."""

    __slots__ = ("_first_line", "_starts", "_text")

    def __init__(self, text: str, first_line: int = 1, first_column: int = 1) -> None:
        self._text, self._first_line = text, first_line
        self._starts = array("q", [1 - first_column])

    def position(self, offset: int) -> Position:
        starts = self._starts
        if len(starts) == 1 and self._text:
            starts.extend(match.end() for match in re.finditer("\n", self._text))
            self._text = ""
        index = bisect_right(starts, offset, 1) - 1
        return Position(index + self._first_line, offset - starts[index] + 1)

    def spot(self, key: int, start: int, end: int) -> Spot:
        return Spot(self.position(key), self.position(start), self.position(max(start, end - 1)).line)


def pointer_to(path: Iterable[str | int]) -> str:
    """A JSON Pointer."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def exact_number(written: str) -> int | Decimal | float:
    """Never rounded, unless its exponent has more digits than a Decimal's can."""
    if len(written) < 4000 and written.lstrip("+-").isdigit():
        return int(written)
    try:
        return Decimal(written)
    except InvalidOperation:
        return float(written)


def type_name(value: Any) -> str:
    """As JSON Schema names it."""
    return TYPE_NAMES[type(value)]


TYPE_NAMES: dict[type, str] = {
    dict: "object",
    LargeObject: "object",
    list: "array",
    LargeArray: "array",
    str: "string",
    BooleanWord: "string",
    bool: "boolean",
    int: "integer",
    Decimal: "number",
    float: "number",
    type(None): "null",
}


def preview(value: Any, most: int = 60) -> str:
    """A scalar as JSON, clipped; a container as its brackets."""
    if isinstance(value, dict | list) and value:
        return "{…}" if isinstance(value, dict) else "[…]"
    if isinstance(value, str):
        return json.dumps(value if len(value) <= most else value[:most] + "…", ensure_ascii=False)
    text = str(value) if isinstance(value, Decimal) else json.dumps(value)
    return text if len(text) <= most else text[:most] + "…"


class ElementListener:
    """Hears a document's content in order. Names keep their prefixes."""

    def start(self, name: str, attributes: dict[str, str], line: int) -> None:
        """An element opens."""

    def text(self, text: str) -> None:
        """Some of the text directly inside the open element."""

    def end(self, line: int) -> None:
        """The open element closes."""


def is_too_deep(value: Any, levels: int = MAX_NESTING) -> bool:
    """A large value was checked as it was read."""
    level = [value] if type(value) in (dict, list) else []
    for _ in range(levels):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return bool(level)


class Syntax(NamedTuple):
    """The outcome of parsing a file."""

    problem: Problem | None = None
    is_checked: bool = True
    """False if no parser is known, or if the parser may not know the syntax that it stopped at."""
