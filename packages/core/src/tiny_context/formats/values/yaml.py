"""YAML, built from the parser's events, so that no tag is ever constructed.

Scalars follow YAML 1.2's core schema: `on`, `no` and dates are strings. Keys are strings, as written.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import yaml

from tiny_context.formats.values.yaml_respelling import Respelling
from tiny_context.model.context import report_progress
from tiny_context.model.limits import DOCUMENT_SIZE, MAX_NESTING
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import (
    BooleanWord,
    KeyPath,
    LineIndex,
    Problem,
    Report,
    Spot,
    Values,
    exact_number,
    pointer_to,
    preview,
    type_name,
)
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_STANDARD_TAG = "tag:yaml.org,2002:"
_SCALAR_TAGS = {"int": ("integer",), "float": ("integer", "number"), "bool": ("boolean",), "null": ("null",)}
_KNOWN_TAGS = {*_SCALAR_TAGS, "str", "map", "seq", "set", "omap", "pairs", "binary", "timestamp", "merge"}
_WORDS: dict[str, Any] = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
} | {each: BooleanWord(each) for word in ("yes", "no", "on", "off") for each in (word, word.title(), word.upper())}
_NUMBER = re.compile(
    r"([-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)|(0o[0-7]{1,999}|0x[0-9a-fA-F]{1,999})"
    r"|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)"
)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_NEXT_DOCUMENT = re.compile(r"^---(?=\s|\Z)", re.MULTILINE)
_NODE_BYTES = 16
"""What each value counts for, beside its text, when aliases are expanded."""


class _Node(NamedTuple):
    value: Any
    start: int
    end: int
    size: int = _NODE_BYTES
    height: int = 0
    children: "dict[str | int, tuple[int, _Node]] | None" = None
    """With the offset of each one's key."""
    text: str | None = None
    """A scalar as written."""


@dataclass
class _Open:
    """A mapping or sequence whose end has yet to come."""

    is_mapping: bool
    start: int
    anchor: str | None
    is_flow: bool
    children: dict[str | int, tuple[int, _Node]] = field(default_factory=dict)
    merged: dict[str | int, tuple[int, _Node]] = field(default_factory=dict)
    key: _Node | None = None
    end: int = 0


def read_yaml(source: Source, report: Report) -> Iterator[Values]:
    """After a syntax error, reading goes on at the next document."""
    text = read_text(source)
    lines = LineIndex(text)
    for match in _UNPRINTABLE.finditer(text):
        message = f"control character U+{ord(match[0]):04X} is not allowed"
        report(Problem(message, lines.position(match.start()), character=match[0]))
    builder = _Builder(source, _UNPRINTABLE.sub("\ufffd", text), lines, report)
    start = 0
    while True:
        try:
            yield from builder.documents(start)
            break
        except yaml.MarkedYAMLError as error:
            at = start + (error.problem_mark.index if error.problem_mark else 0)
            position = lines.position(min(at, len(text) - text.endswith("\n")))
            # libyaml has a limit of its own, which it can meet while looking ahead.
            if "nesting depth" in (error.problem or ""):
                raise source.too_deep(position.line) from error
            report(Problem(_explained(error, text, start, lines), position, group=error.problem))
            source.note(
                Note(Code.METHOD, "A YAML document is parsed only up to its first syntax error; more may follow it.")
            )
            if not (following := _NEXT_DOCUMENT.search(text, max(at, start + 1))):
                break
            start = following.start()
    if builder.tags:
        source.note(
            Note(Code.METHOD, f"Tags are not interpreted, only their values read: {', '.join(list(builder.tags)[:6])}.")
        )


def _explained(error: yaml.MarkedYAMLError, text: str, start: int, lines: LineIndex) -> str:
    at = start + (error.problem_mark.index if error.problem_mark else 0)
    message = error.problem or "syntax error"
    if text[at : at + 1] == "\t":
        return "a tab can't indent YAML; use spaces"
    if "mapping values are not allowed" in message:
        return f'{message}; check the indentation, or quote a value that holds ": "'
    if error.context and error.context_mark and start + error.context_mark.index != at:
        message += f" {error.context} that starts at {lines.position(start + error.context_mark.index)}"
    return message + ("; check the indentation" if "block" in (error.context or "") else "")


class _Builder:
    def __init__(self, source: Source, text: str, lines: LineIndex, report: Report) -> None:
        self._source, self._text, self._lines, self._report = source, text, lines, report
        self._respelling = Respelling(text)
        self._most_bytes = DOCUMENT_SIZE.bytes
        self._aliased_bytes = 0
        self._stack: list[_Open] = []
        self._anchors: dict[str, _Node] = {}
        self.tags: dict[str, None] = {}

    def documents(self, offset: int) -> Iterator[Values]:
        """Empty documents, as after a final `---`, are passed over."""
        stack = self._stack = []
        events: Iterator[Any] = yaml.parse(self._respelling.text[offset:], _LOADER)
        for number, event in enumerate(events):
            start, end = offset + event.start_mark.index, offset + event.end_mark.index
            if not number % 50_000:
                report_progress(start, len(self._text), "Reading YAML")
            if isinstance(event, yaml.ScalarEvent):
                node = self._scalar(event, start, end)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._open(event, start)
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                node = self._close(end)
            elif isinstance(event, yaml.AliasEvent):
                node = self._alias(str(event.anchor), start, end)
            else:
                self._anchors = {}
                continue
            if stack:
                self._add(stack[-1], node)
            elif end > start or node.children is not None:
                yield Values(node.value, partial(self._locate, node))

    def _fault(self, message: str, at: int, *, group: str | None = None, harmless: bool = False) -> None:
        path = [self._name(each.key) if each.key else len(each.children) for each in self._stack]
        self._report(Problem(message, self._lines.position(at), pointer_to(path), group=group, harmless=harmless))

    def _tag(self, tag: str | None) -> str:
        name = (tag or "").removeprefix(_STANDARD_TAG)
        if name not in _KNOWN_TAGS and name not in ("", "!"):
            self.tags[name if name == tag else "!!" + name] = None
        return name

    def _scalar(self, event: Any, start: int, end: int) -> _Node:
        text = self._respelling.restored(event.value, event.style)
        value: Any = text
        tag = self._tag(event.tag) if event.tag else ""
        if tag in _SCALAR_TAGS or not (tag or event.style):
            value = _resolved(text)
            if tag == "bool" and isinstance(value, BooleanWord):
                value = value.lower() in ("yes", "on")
            if tag and type_name(value) not in _SCALAR_TAGS[tag]:
                self._fault(f"{preview(text)} is not a !!{tag}", start)
        if event.style in ("|", ">"):
            end = start + len(self._text[start:end].rstrip())
        node = _Node(value, start, end, _NODE_BYTES + len(text), 0, None, text)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _open(self, event: Any, start: int) -> None:
        if len(self._stack) >= MAX_NESTING:
            raise self._source.too_deep(self._lines.position(start).line)
        self._tag(event.tag)
        self._anchors.pop(event.anchor, None)
        self._stack.append(_Open(isinstance(event, yaml.MappingStartEvent), start, event.anchor, event.flow_style))

    def _close(self, end: int) -> _Node:
        closed = self._stack.pop()
        children = closed.merged | closed.children if closed.merged else closed.children
        nodes = [node for _, node in children.values()]
        values = [node.value for node in nodes]
        size = _NODE_BYTES + sum(node.size for node in nodes)
        if closed.is_mapping:
            size += sum(len(str(key)) for key in children)
        node = _Node(
            dict(zip(children, values, strict=True)) if closed.is_mapping else values,
            closed.start,
            end if closed.is_flow else closed.end,
            size,
            1 + max((node.height for node in nodes), default=0),
            children,
        )
        if closed.anchor:
            self._anchors[closed.anchor] = node
        return node

    def _alias(self, anchor: str, start: int, end: int) -> _Node:
        if (node := self._anchors.get(anchor)) is None:
            is_circular = any(each.anchor == anchor for each in self._stack)
            fault = "refers to a value that contains it" if is_circular else f"has no anchor &{anchor} before it"
            self._fault(f"the alias *{anchor} {fault}", start)
            return _Node({}, start, end, children={})
        self._aliased_bytes += node.size
        if self._aliased_bytes + len(self._text) > self._most_bytes:
            raise self._source.error(f"its aliases expand to more than {DOCUMENT_SIZE}.")
        if len(self._stack) + node.height > MAX_NESTING:
            raise self._source.too_deep(self._lines.position(start).line)
        return node._replace(start=start, end=end)

    def _name(self, key: _Node) -> str:
        return self._text[key.start : key.end] if key.text is None else key.text

    def _add(self, parent: _Open, node: _Node) -> None:
        parent.end = node.end
        if not parent.is_mapping:
            parent.children[len(parent.children)] = node.start, node
            return
        if (key := parent.key) is None:
            parent.key = node
            return
        name = self._name(key)
        if name == "<<" and self._text[key.end - 1] == "<":
            self._merge(parent, node)
        else:
            if name in parent.children:
                self._duplicate(name, parent.children[name][0], key.start)
            parent.children[name] = key.start, node
        parent.key = None

    def _duplicate(self, name: str, first: int, again: int) -> None:
        message = f"duplicate key {preview(name)} (first at line {self._lines.position(first).line})"
        is_quoted = {self._text[at : at + 1] in ("'", '"') for at in (first, again)}
        if len(is_quoted) == 2 and not isinstance(_resolved(name), str):
            # 1 and "1" are two keys in YAML, though one in JSON.
            message += ", once keys are read as strings"
            self._report(Problem(message, self._lines.position(again), severity="warning"))
        else:
            self._fault(message, again, group=f"duplicate {name}", harmless=True)

    def _merge(self, parent: _Open, node: _Node) -> None:
        listed = isinstance(node.value, list) and node.children is not None
        for mapping in [each for _, each in (node.children or {}).values()] if listed else [node]:
            if isinstance(mapping.value, dict):
                parent.merged = (mapping.children or {}) | parent.merged
            else:
                self._fault("only mappings can be merged with <<", mapping.start)

    def _locate(self, node: _Node, path: KeyPath) -> Spot:
        key = node.start
        for step in path:
            if not node.children or step not in node.children:
                break
            key, node = node.children[step]
        return self._lines.spot(key, node.start, node.end)


def _resolved(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    return exact_number(text) if number[1] else int(text, 0) if number[2] else float(text.replace(".", ""))
