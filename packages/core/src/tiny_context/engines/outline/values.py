"""The outline of JSON, JSONL, YAML, TOML and XML: keys, types and lengths, with repeated records merged into one.

An entry that stands for many values is located at the first of them.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from tiny_context.model.context import hint
from tiny_context.model.large_values import PLAIN_KINDS, kind_of
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.outline import Entry, Outline
from tiny_context.model.values import TYPE_NAMES, ElementListener, Problem, Values, preview
from tiny_context.reply.phrases import byte_size, count, listing, one_line
from tiny_context.sources.source import Source
from tiny_context.views.values import load_values, read_values, refusing

_SEPARATE_DOCUMENTS = 50
"""More YAML documents than this are merged, like records."""
_KEYED_RECORDS = 200
"""An object that holds more like objects than this is a table keyed by ID, and its values are merged."""
_ANY_KEY = "*"
_CONTAINERS = {dict, list, *PLAIN_KINDS}


def outline_values(source: Source) -> Outline:
    if source.format.elements:
        summary, entries = _elements(source)
    elif source.format.value_per_line:
        summary, entries = _line_records(source)
    else:
        summary, entries = _documents(source)
    return Outline(
        summary=f"{source.format}, {summary}, {byte_size(source.size)}",
        entries=entries,
        notes=source.notes,
        raw_tokens=source.estimated_tokens(),
    )


class _Shape:
    """What all the values at one path have in common."""

    __slots__ = ("document", "items", "keyed", "keys", "longest", "path", "shortest", "types")

    def __init__(self, document: Values, path: tuple[str | int, ...] = ()) -> None:
        self.document, self.path = document, path
        self.types: dict[type, int] = {}
        self.keys: dict[str, _Shape] = {}
        self.keyed: _Shape | None = None
        self.items: _Shape | None = None
        self.shortest, self.longest = 1 << 62, 0

    def add(self, value: Any, document: Values, path: list[str | int]) -> None:
        kind = kind_of(value)
        self.types[kind] = self.types.get(kind, 0) + 1
        if kind is dict:
            is_table = len(value) > _KEYED_RECORDS and _are_alike(value.values())
            for key, member in value.items():
                if (shape := self.keys.get(key)) is None:
                    if is_table or len(self.keys) >= MAX_DATA_ENTRIES:
                        shape = self.keyed = self.keyed or _Shape(document, (*path, key))
                    else:
                        shape = self.keys[key] = _Shape(document, (*path, key))
                if (kind := type(member)) in _CONTAINERS:
                    shape.add(member, document, [*path, key])
                else:
                    shape.types[kind] = shape.types.get(kind, 0) + 1
        elif kind is list:
            self.shortest, self.longest = min(self.shortest, len(value)), max(self.longest, len(value))
            if value:
                items = self.items = self.items or _Shape(document, (*path, 0))
                for index, item in enumerate(value):
                    if (kind := type(item)) in _CONTAINERS:
                        items.add(item, document, [*path, index])
                    else:
                        items.types[kind] = items.types.get(kind, 0) + 1

    @property
    def total(self) -> int:
        return sum(self.types.values())

    @property
    def locator(self) -> Locator:
        spot = self.document.locate(self.path)
        return Locator.of(Unit.LINES, spot.key.line, max(spot.last_line, spot.key.line))

    def described(self) -> str:
        names = dict.fromkeys(TYPE_NAMES[kind] for kind in sorted(self.types, key=lambda kind: -self.types[kind]))
        if "number" in names:
            names.pop("integer", None)
        return " | ".join(
            self._array() if name == "array" else self._object() if name == "object" else name for name in names
        )

    def _array(self) -> str:
        length = str(self.longest) if self.shortest == self.longest else f"{self.shortest}-{self.longest}"
        items = self.items.described() if self.items else ""
        return f"array[{length}]" + (f" of ({items})" if " | " in items else f" of {items}" if items else "")

    def _object(self) -> str:
        keys = len(self.keys) + (self.keyed.total if self.keyed else 0)
        varies = self.types[dict] > 1 and (
            self.keyed or any(each.total < self.types[dict] for each in self.keys.values())
        )
        return "object" if varies else f"object with {count(keys, 'key')}"

    def entries(self, level: int) -> Iterator[Entry]:
        """The keys of these objects, and of any objects in these arrays."""
        objects = self.types.get(dict, 0)
        for key, shape in self.keys.items():
            optional = f", optional: in {shape.total:,} of {objects:,}" if shape.total < objects else ""
            title = key if key and key == one_line(key, len(key)) else json.dumps(key, ensure_ascii=False)
            yield Entry(title, level, shape.locator, shape.described() + optional)
            yield from shape.entries(level + 1)
        if keyed := self.keyed:
            keys = f"{count(keyed.total, 'other key' if self.keys else 'key')} such as {preview(keyed.path[-1])}"
            yield Entry(_ANY_KEY, level, keyed.locator, f"{keys}, each {keyed.described()}")
            yield from keyed.entries(level + 1)
        if self.items:
            yield from self.items.entries(level)


def _are_alike(values: Iterable[Any]) -> bool:
    sample = list(islice(values, _KEYED_RECORDS))
    return all(isinstance(each, dict) for each in sample) and len(set(chain(*sample))) <= _KEYED_RECORDS // 2


def _merged(documents: Iterable[Values]) -> _Shape | None:
    shape = None
    for document in documents:
        shape = shape or _Shape(document)
        shape.add(document.value, document, [])
    return shape


def _documents(source: Source) -> tuple[str, list[Entry]]:
    documents = load_values(source)
    first = list(islice(documents, _SEPARATE_DOCUMENTS + 1))
    if 1 < len(first) <= _SEPARATE_DOCUMENTS:
        entries: list[Entry] = []
        for number, document in enumerate(first, 1):
            if shape := _merged([document]):
                title = f"document {number}{_label(document.value)}"
                entries += [Entry(title, 1, shape.locator, shape.described()), *shape.entries(2)]
        return count(len(first), "document"), entries
    if not (shape := _merged(chain(first, documents))):
        return "no values", []
    several = f"{count(shape.total, 'document')}, each " if shape.total > 1 else ""
    return several + shape.described(), _with_root(shape)


def _with_root(shape: _Shape) -> list[Entry]:
    return list(shape.entries(1)) or [Entry("(the whole value)", 1, shape.locator, shape.described())]


def _label(value: Any) -> str:
    """What tells one document of a file from the next."""
    if not isinstance(value, dict):
        return ""
    metadata = value.get("metadata")
    named = metadata if isinstance(metadata, dict) and "name" in metadata else value
    words = [word for word in (value.get("kind"), named.get("name")) if isinstance(word, str)]
    return f": {' '.join(words)}" if words else ""


def _line_records(source: Source) -> tuple[str, list[Entry]]:
    """One bad line, such as the last of a file that is still being written, leaves the shape of the others."""
    refuse = refusing(source, source.format)
    first_fault: Problem | None = None
    bad_lines = last_bad_line = 0

    def report(problem: Problem) -> None:
        nonlocal first_fault, bad_lines, last_bad_line
        if problem.harmless or problem.severity == "warning" or not problem.position:
            refuse(problem)
        elif problem.position.line != last_bad_line:
            first_fault, bad_lines, last_bad_line = first_fault or problem, bad_lines + 1, problem.position.line

    def sound_records() -> Iterator[Values]:
        seen = 0
        for record in read_values(source, source.format, report):
            # A record that was read in spite of a slip comes straight after the report of it.
            if seen == bad_lines or record.locate(()).value.line != last_bad_line:
                yield record
            seen = bad_lines

    shape = _merged(sound_records())
    if first_fault:
        if not shape:
            refuse(first_fault)
        source.note(
            Note(
                Code.MALFORMED,
                f"Left out: {count(bad_lines, 'line')} of invalid JSON, first at {first_fault.position}: "
                f"{first_fault.message}. For every problem: {hint('validate_file', path=source.name)}",
            )
        )
    if not shape:
        return "no records", []
    return f"{count(shape.total, 'record')}, each {shape.described()}", _with_root(shape)


@dataclass
class _Element:
    """All the elements at one path."""

    first_line: int = 0
    last_line: int = 0
    total: int = 0
    parents: int = 0
    """How many of the elements above hold one."""
    last_parent: int = -1
    has_text: bool = False
    attributes: Counter[str] = field(default_factory=Counter)
    children: dict[str, "_Element"] = field(default_factory=dict)

    def entries(self, level: int) -> Iterator[Entry]:
        for name, child in self.children.items():
            attributes = [f"@{key}{'?' if uses < child.total else ''}" for key, uses in child.attributes.items()]
            facts = [
                f"×{child.total:,}" if child.total > 1 else "",
                f"optional: in {child.parents:,} of {self.total:,}" if child.parents < self.total else "",
                listing(attributes, 20, " "),
                "text" if child.has_text else "",
            ]
            locator = Locator.of(Unit.LINES, child.first_line, child.last_line)
            yield Entry(name, level, locator, ", ".join(filter(None, facts)))
            yield from child.entries(level + 1)


class _ElementShape(ElementListener):
    def __init__(self) -> None:
        self.open = [_Element()]
        self.elements = 0

    def start(self, name: str, attributes: dict[str, str], line: int) -> None:
        parent = self.open[-1]
        if (element := parent.children.get(name)) is None:
            element = parent.children[name] = _Element(line)
        self.elements += 1
        element.total += 1
        element.parents += element.last_parent != parent.total
        element.last_parent = parent.total
        for key in attributes:
            element.attributes[key] += 1
        self.open.append(element)

    def text(self, text: str) -> None:
        self.open[-1].has_text |= not text.isspace()

    def end(self, line: int) -> None:
        element = self.open.pop()
        element.last_line = element.last_line or line


def _elements(source: Source) -> tuple[str, list[Entry]]:
    shape = _ElementShape()
    assert source.format.elements
    source.format.elements(source, refusing(source, source.format), shape)
    return count(shape.elements, "element"), list(shape.open[0].entries(1))
