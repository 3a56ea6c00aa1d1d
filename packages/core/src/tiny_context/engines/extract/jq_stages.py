"""Recognising the first stage of a jq program, where that can be done without the whole input at hand."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

_STRING = r'"(?:[^"\\]|\\[^(])*"'
_STEP = re.compile(
    rf"(?:\.(?P<name>[A-Za-z_]\w*)|\.(?P<quoted>{_STRING})"
    rf"|\.?\[\s*(?:(?P<index>{_STRING}|-?\d+)|(?P<start>-?\d+)?\s*(?P<colon>:)\s*(?P<end>-?\d+)?)?\s*\])\??",
    re.ASCII,
)
_PATH = re.compile(rf"(?=\.)(?:{re.sub(r'[?]P<[a-z]+>', '?:', _STEP.pattern)})+", re.ASCII)
_LIMIT = re.compile(r"limit\(\s*([1-9]\d{0,8})\s*;(.*)\)", re.DOTALL)
_WORDS = {"first": ".[0]", "last": ".[-1]"}


class Stage(NamedTuple):
    kind: Literal["step", "each", "collect", "limit", "length", "type", "keys", "keys_unsorted", "to_entries"]
    argument: Any = None
    """A key, an index or a slice; or a count."""
    inner: str = ""
    """The program whose results are collected or limited."""


def first_stage(program: str) -> tuple[Stage, str] | None:
    """The stage, and the program that is left. None if it is of no known kind."""
    pipe = next((at for at, sign in _outermost(program) if sign == "|" and program[at + 1 : at + 2] != "="), None)
    head, rest = (program.strip(), ".") if pipe is None else (program[:pipe].strip(), program[pipe + 1 :])
    head = _WORDS.get(head, head)
    if head == "." and pipe is not None:
        return first_stage(rest)
    if _PATH.fullmatch(head) and (step := _STEP.match(head)):
        more = head[step.end() :]
        with suppress(ValueError):
            return _step(step), f".{more.removeprefix('.')} | {rest}" if more else rest
    if word := re.fullmatch(r"(length|type|keys|keys_unsorted|to_entries)(\[\])?", head):
        return Stage(word[1]), f".[] | {rest}" if word[2] else rest  # type: ignore[arg-type]
    # The bracket that opens it must be the one that ends it.
    if [at for at, sign in _outermost(head) if sign in ")]}"] != [len(head) - 1]:
        return None
    if head.startswith("["):
        return (Stage("collect", inner=head[1:-1]), rest) if head[1:-1].strip() else None
    if head.startswith("map("):
        return Stage("collect", inner=f".[] | {head[4:-1]}"), rest
    if head.startswith("first("):
        return Stage("limit", 1, head[6:-1]), rest
    return (Stage("limit", int(limit[1]), limit[2]), rest) if (limit := _LIMIT.fullmatch(head)) else None


def _step(step: re.Match[str]) -> Stage:
    if step["colon"]:
        return Stage("step", slice(*(None if each is None else int(each) for each in step.group("start", "end"))))
    if written := step["quoted"] or step["index"]:
        return Stage("step", json.loads(written))
    return Stage("step", step["name"]) if step["name"] else Stage("each")


def _outermost(program: str) -> Iterator[tuple[int, str]]:
    """The signs outside strings, comments and brackets, and the brackets that close the outermost."""
    opened: list[str] = []
    at = 0
    while at < len(program):
        sign = program[at]
        if opened[-1:] == ['"']:
            if sign == '"':
                opened.pop()
            elif sign == "\\":
                at += 1
                opened += ["("] if program[at : at + 1] == "(" else []
        elif sign == "#":
            at = (program + "\n").index("\n", at)
        elif sign in '"([{':
            opened.append(sign)
        else:
            del opened[len(opened) - (sign in ")]}") :]
            if not opened:
                yield at, sign
        at += 1
