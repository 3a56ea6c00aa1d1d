"""A JSON parser that knows where every value is, and goes on after a fault.

A slip whose meaning is plain, such as a trailing comma, is reported and read as meant. After a fault that breaks the
structure, nothing more is reported until the next sound comma, so that one mistake is one problem.
"""

import json
import re
from collections.abc import Callable, Generator, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from tiny_context.model.limits import MAX_NESTING
from tiny_context.model.values import (
    KeyPath,
    LineIndex,
    Position,
    Problem,
    Report,
    Spot,
    Values,
    exact_number,
    is_too_deep,
    pointer_to,
    preview,
)
from tiny_context.sources.source import Source

_SPACE = re.compile(r"[ \t\r\n]*")
_ODD_SPACE = re.compile(r"[\s\ufeff\u200b\x00]+")
_COMMENT = re.compile(r"(?://|#).*|/\*(?s:.*?)(?:\*/|(\Z))")
_STRING = re.compile(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"')
_ESCAPE_OR_CONTROL = re.compile(r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(\\|[\x00-\x1f])')
_MISQUOTED = re.compile(r"'([^'\\\n]*(?:\\.[^'\\\n]*)*)'|[“”]([^“”\n]*)[“”]")
_WORD = re.compile(r'[^\s,:\[\]{}"/]+')
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_LITERALS = {"true": True, "false": False, "null": None}
_FOREIGN_LITERALS = {"none": "null", "nil": "null", "undefined": "null"}
_CLOSERS = {"{": "}", "[": "]"}
_SHORTCUT_FAILURES = 100
"""The C parser counts lines from the start of the text whenever it fails, so it is not tried for ever."""


def without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("duplicate key")
    return members


def refuse_constant(constant: str) -> None:
    raise ValueError(constant)


_DECODER = json.JSONDecoder(object_pairs_hook=without_duplicates, parse_float=Decimal, parse_constant=refuse_constant)
scan_strictly: Callable[[str, int], tuple[Any, int]] = _DECODER.scan_once  # type: ignore[attr-defined]
"""The value at an offset, and where it ends. Raises at anything that the parser below would report."""


class _Extent(NamedTuple):
    key: int
    start: int
    end: int


class JsonParser:
    def __init__(
        self, source: Source, text: str, *, line: int | None = None, column: int = 1, with_comments: bool = False
    ) -> None:
        """`line` is given for a part of a file, such as a record of JSONL."""
        self._source, self._text, self._with_comments = source, text, with_comments
        self._whole = "line" if line else "file"
        self._lines = LineIndex(text, line or 1, column)
        self._report: Report | None = None
        self._at = 0
        self._path: list[str | int] = []
        self._awaited: list[str] = []
        self._broken = self._recovering = False
        self._failures = 0
        self._extents: dict[int, dict[str | int, _Extent]] = {}

    def parse(self, report: Report) -> Iterator[Values]:
        """The document, unless its structure is broken."""
        self._report = report
        if not self._peek():
            self._break(f"the {self._whole} holds no JSON value", 0)
            return
        value = self._document()
        if self._peek():
            more = self._text[self._at] in "{[" and self._whole == "file"
            advice = "; several values need an array, or the name .jsonl" if more else ""
            self._break(f"unexpected {self._next_word()} after the end of the value{advice}", group="extra")
        self._report = None
        if is_too_deep(value):
            raise self._source.too_deep()
        if not self._broken:
            yield Values(value, self.locate)

    def locate(self, path: KeyPath) -> Spot:
        self._at = 0
        self._peek()
        extent = _Extent(self._at, self._at, len(self._text))
        for step in path:
            if extent.start not in self._extents and self._text[extent.start] in _CLOSERS:
                self._at = extent.start
                self._extents[extent.start] = {key: found for key, _, found in self._members()}
            if step not in self._extents.get(extent.start, ()):
                break
            extent = self._extents[extent.start][step]
        return self._lines.spot(*extent)

    def keys(self) -> Iterator[tuple[str, Position]]:
        """Every use of a key in the object that the text is."""
        self._at = 0
        return ((str(key), self._lines.position(extent.key)) for key, _, extent in self._members())

    def _document(self) -> Any:
        return self._value()

    def _slip(
        self,
        message: str,
        at: int | None = None,
        *,
        group: str | None = None,
        harmless: bool = False,
        character: str = "",
    ) -> None:
        if self._report and not self._recovering:
            position = self._lines.position(self._at if at is None else at)
            self._report(
                Problem(message, position, pointer_to(self._path), group=group, harmless=harmless, character=character)
            )

    def _break(self, message: str, at: int | None = None, *, group: str | None = None) -> None:
        self._slip(message, at, group=group)
        self._broken = self._recovering = True

    def _next_word(self) -> str:
        word = _WORD.match(self._text, self._at) or _STRING.match(self._text, self._at)
        return preview(word[0].strip('"') if word else self._text[self._at], 30)

    def _peek(self) -> str:
        """Pass over space and comments. The next character, or "" at the end."""
        text = self._text
        while True:
            at = self._at = _SPACE.match(text, self._at).end()  # type: ignore[union-attr]
            character = text[at : at + 1]
            if character in '"{}[],:' or character.isalnum():
                return character
            if skipped := _COMMENT.match(text, at):
                if skipped[1] is not None:
                    self._break("this comment is never closed")
                elif not self._with_comments or character == "#":
                    self._slip("JSON has no comments", harmless=True)
            elif skipped := _ODD_SPACE.match(text, at):
                self._slip(f"invisible character U+{ord(character):04X} outside a string", character=character)
            else:
                return character
            self._at = skipped.end()

    def _value(self) -> Any:
        opener = self._text[self._at]
        if opener not in _CLOSERS:
            return self._string() if opener == '"' else self._word()
        if self._failures < _SHORTCUT_FAILURES:
            try:
                value, self._at = scan_strictly(self._text, self._at)
            except (ValueError, StopIteration, ArithmeticError, RecursionError):
                self._failures += 1
            else:
                return value
        members = {}
        for key, value, _ in self._members():
            members[key] = value
        return members if opener == "{" else list(members.values())

    def _members(self) -> Iterator[tuple[str | int, Any, _Extent]]:
        """Read the object or array that starts here."""
        opened, closer = self._at, _CLOSERS[self._text[self._at]]
        if len(self._awaited) >= MAX_NESTING:
            raise self._source.too_deep(self._lines.position(opened).line)
        self._awaited.append(closer)
        self._at += 1
        first_uses: dict[str, int] = {}
        for index in self._member_starts(opened, closer):
            key_at = self._at
            key = index if closer == "]" else self._key()
            self._path.append(key)
            if isinstance(key, str) and first_uses.setdefault(key, key_at) != key_at:
                self._duplicate(key, self._lines.position(key_at), self._lines.position(first_uses[key]))
            if self._has_value():
                start = self._at
                yield key, self._value(), _Extent(key_at, start, self._at)
            self._path.pop()
        self._awaited.pop()

    def _has_value(self) -> bool:
        if (character := self._peek()) and character in ",]}":
            self._break(f"expected a value, found {self._next_word()}")
        return character not in ",]}"

    def _duplicate(self, key: str, position: Position, first: Position) -> None:
        if self._report and not self._recovering:
            where = f" (first at line {first.line})" if self._whole == "file" else ""
            message, pointer = f"duplicate key {preview(key)}{where}", pointer_to(self._path)
            self._report(Problem(message, position, pointer, group=f"duplicate {key}", harmless=True))

    def _opened_at(self, opened: int) -> Position:
        return self._lines.position(opened)

    def _member_starts(self, opened: int, closer: str) -> Generator[int, None, None]:
        """Read the punctuation of a container, stopping at the start of each member."""
        index, comma, previous_end = 0, None, self._at
        while (character := self._peek()) != closer:
            if character in ("", "]", "}") or (character == "{" and self._awaited[-2:] == ["]", "}"]):
                self._unclosed(opened, closer, character)
                return
            if character == ",":
                if comma is not None or not index:
                    self._slip("extra comma")
                comma, self._recovering = self._at, False
                self._at += 1
                continue
            if index and comma is None:
                if character == ":" or self._at == previous_end:
                    self._break(f'expected "," or "{closer}", found {self._next_word()}', group="no separator")
                else:
                    self._slip("missing comma before this")
            yield index
            index, comma, previous_end = index + 1, None, self._at
        if comma is not None and index and not self._with_comments:
            self._slip("trailing comma", comma)
        self._at += 1

    def _unclosed(self, opened: int, closer: str, found: str) -> None:
        what = f'"{closer}" for the "{"{" if closer == "}" else "["}" at {self._opened_at(opened)}'
        if not found:
            end = len(self._text.rstrip())
            self._break(f"the {self._whole} ends with no {what}", end, group="unclosed")
            return
        self._break(f'expected {"a key, or " if found == "{" else ""}{what}, found "{found}"', group="mismatched")
        if found != "{" and found not in self._awaited:
            self._at += 1

    def _key(self) -> str:
        text, start = self._text, self._at
        if text[start] == '"':
            key = self._string()
        elif _MISQUOTED.match(text, start):
            key = self._word()
        elif word := _WORD.match(text, start):
            key, self._at = word[0], word.end()
            self._slip(f"the key {preview(key)} needs double quotes", start, group="unquoted key")
        else:
            self._break(f"expected a key, found {self._next_word()}")
            return ""
        if self._peek() == ":":
            self._at += 1
        elif self._at < len(text):
            self._break(f'expected ":" after the key {preview(key)}', group="no colon")
        return key

    def _string(self) -> str:
        text, start = self._text, self._at
        if not (string := _STRING.match(text, start)):
            self._break("this string is not closed on its line")
            line_end = text.find("\n", start)
            self._at = len(text) if line_end < 0 else line_end
            return ""
        self._at = string.end()

        def mended(match: re.Match[str]) -> str:
            if match[1] == "\\":
                escape = string[0][match.start() : match.start() + 2]
                self._slip(f"invalid escape {escape}; a backslash is \\\\", start + match.start(), group="escape")
            elif match[1]:
                self._slip(
                    f"control character U+{ord(match[1]):04X} must be escaped",
                    start + match.start(),
                    character=match[1],
                )
            return json.dumps(match[1])[1:-1] if match[1] else match[0]

        value: str = scan_strictly(_ESCAPE_OR_CONTROL.sub(mended, string[0]), 0)[0]
        return value

    def _word(self) -> Any:
        text, start = self._text, self._at
        if quoted := _MISQUOTED.match(text, start):
            self._slip('strings take straight double quotes (")')
            self._at = quoted.end()
            return quoted[1] or quoted[2] or ""
        match = _WORD.match(text, start)
        word = match[0] if match else text[start]
        self._at = start + len(word)
        if word in _LITERALS:
            return _LITERALS[word]
        if _NUMBER.fullmatch(word):
            return exact_number(word)
        if word in ("NaN", "Infinity", "-Infinity"):
            self._slip(f"{word} is not a JSON number", start, harmless=True)
            return float(word)
        if (meant := _FOREIGN_LITERALS.get(word.lower(), word.lower())) in _LITERALS:
            self._slip(f"{word} is not JSON; write {meant}", start)
            return _LITERALS[meant]
        if re.match(r"[-+.]*[0-9]", word):
            self._break(f"{preview(word, 30)} is not a JSON number", start, group="number")
        else:
            self._break(f"expected a value, found {preview(word, 30)}", start, group="no value")
        return None
