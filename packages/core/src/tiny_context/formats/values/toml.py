"""TOML, parsed by the standard library. That keeps no positions, so a scan of the tokens finds them when asked."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from datetime import date, time
from functools import cached_property
from typing import Any

from tiny_context.model.limits import MAX_NESTING
from tiny_context.model.notes import Code, Note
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
    preview,
)
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_MOST_FAULTS = 25
_WHERE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_TOKEN = re.compile(
    r'#.*|"""(?:\\(?s:.)|[^\\])*?"{3,5}|' r"'''(?s:.*?)'{3,5}|" r'"(?:\\.|[^"\\])*"|' r"'[^']*'|"
    r"[\[\]{},=\n]|[^\s\[\]{},=#\"']+"
)  # fmt: skip
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?m)^[ \t\[]*+(?:{_KEY_PART}){{{MAX_NESTING}}}")
_STATEMENT = re.compile(r"""(\s*+)(?:([\w"'. -]++)\s*=.*|\[.*\]\s*(?:#.*)?)""")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises RecursionError for a key of very many parts too, since tomllib's memory grows with their square."""
    if _DEEP_KEY.search(text):
        raise RecursionError
    return tomllib.loads(text, parse_float=_number)


def read_toml(source: Source, report: Report) -> Iterator[Values]:
    """A faulty statement of one line is set aside, so that the faults after it are found too."""
    text = read_text(source)
    lines = text.split("\n")
    for attempt in range(_MOST_FAULTS):
        try:
            value = parse_toml("\n".join(lines))
        except RecursionError:
            raise source.too_deep() from None
        except ValueError as error:
            problem, stand_in = _explained(str(error), lines)
            report(problem)
            if stand_in is None or problem.position is None:
                break
            lines[problem.position.line - 1] = stand_in
            continue
        if is_too_deep(value):
            raise source.too_deep()
        if not attempt:
            yield Values(_with_dates_as_text(value), _Places(text).locate)
        return
    source.note(Note(Code.METHOD, "Parsing stopped at the last syntax error; more may follow it."))


def _number(written: str) -> Any:
    return float(written) if written.endswith(("inf", "nan")) else exact_number(written.replace("_", ""))


def _explained(error: str, lines: list[str]) -> tuple[Problem, str | None]:
    """The problem, and a line to put in place of the faulty one if parsing can go on."""
    where = _WHERE.search(error)
    line, column = (int(where[1]), int(where[2])) if where and where[1] else (len(lines), len(lines[-1]) + 1)
    if not lines[line - 1] and line == len(lines) > 1:
        line, column = line - 1, len(lines[line - 2]) + 1
    message, text = _WHERE.sub("", error[0].lower() + error[1:]), lines[line - 1]
    statement = _STATEMENT.fullmatch(text)
    if not statement or message.startswith("unclosed array"):
        return Problem(message, Position(line, column)), None
    if statement[2] and message.startswith("cannot overwrite"):
        message, column = "duplicate key " + preview(statement[2].strip(" \"'")), len(statement[1]) + 1
    elif not statement[2] and message.startswith("cannot declare"):
        message, column = f"duplicate table {text.partition('#')[0].strip()}", len(statement[1]) + 1
    is_whole = text.count("[") == text.count("]") and not re.search("\"\"\"|'''", text)
    stand_in = "" if statement[2] else f'["stand-in for line {line}"]'
    return Problem(message, Position(line, column)), stand_in if is_whole else None


def _with_dates_as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_dates_as_text(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_dates_as_text(each) for each in value]
    return re.sub(r"\+00:00$", "Z", value.isoformat()) if isinstance(value, date | time) else value


class _Places:
    """Where each value of a sound TOML text is."""

    def __init__(self, text: str) -> None:
        self._text, self._lines = text, LineIndex(text)
        self._found: dict[KeyPath, list[int]] = {(): [0, 0, 0]}
        self._next = 0

    def locate(self, path: KeyPath) -> Spot:
        if not self._next:
            self._scan()
        while path not in self._found:
            path = path[:-1]
        return self._lines.spot(*self._found[path])

    @cached_property
    def _tokens(self) -> list[re.Match[str]]:
        return [token for token in _TOKEN.finditer(self._text + "\n") if token[0][0] != "#"]

    def _mark(self, path: KeyPath, key: int, start: int) -> None:
        """Record a value that ends at the last token read, and stretch the tables around it."""
        end = self._tokens[self._next - 1].end()
        self._found[path] = [key, start, end]
        for length in range(len(path)):
            self._found.setdefault(path[:length], [key, key, end])[2] = end

    def _scan(self) -> None:
        table: KeyPath = ()
        lengths: Counter[KeyPath] = Counter()
        while self._next < len(self._tokens):
            token = self._tokens[self._next]
            if token[0] in ("\n", "]"):
                self._next += 1
            elif token[0] == "[":
                is_array = self._tokens[self._next + 1][0] == "["
                self._next += 1 + is_array
                *outer, last = self._key("]")
                table = ()
                for name in outer:
                    table += (name,)
                    table += (lengths[table] - 1,) if table in lengths else ()
                table += (last,)
                if is_array:
                    lengths[table] += 1
                    table += (lengths[table] - 1,)
                self._mark(table, token.start(), token.start())
            else:
                self._value((*table, *self._key("=")), token.start())

    def _key(self, closer: str) -> list[str]:
        start = self._tokens[self._next].start()
        while (token := self._tokens[self._next])[0] != closer:
            self._next += 1
        self._next += 1
        names, nested = [], tomllib.loads(self._text[start : token.start()] + "=0")
        while nested:
            [(name, nested)] = nested.items()
            names.append(name)
        return names

    def _value(self, path: KeyPath, key: int) -> None:
        first = self._tokens[self._next]
        self._next += 1
        if first[0] in ("[", "{"):
            index = 0
            while (token := self._tokens[self._next])[0] not in ("]", "}"):
                if token[0] in (",", "\n"):
                    self._next += 1
                else:
                    self._value((*path, index) if first[0] == "[" else (*path, *self._key("=")), token.start())
                    index += 1
            self._next += 1
        elif self._tokens[self._next][0] not in (",", "]", "}", "\n"):
            # A date and its time may have a space between them.
            self._next += 1
        self._mark(path, key, first.start())
