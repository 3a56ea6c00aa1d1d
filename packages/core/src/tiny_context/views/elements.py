"""A tree of elements, and the same as JSON values.

All the elements at one path get one shape, so that a program written for one of them suits the others.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial, reduce
from typing import Any

from tiny_context.model.collector import collector_paused
from tiny_context.model.values import ElementListener, KeyPath, Position, Spot, Values, exact_number
from tiny_context.sources.source import Source
from tiny_context.tables.measures import read_dotted_codes
from tiny_context.views.values import refusing

TEXT = "#text"
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+(?:[eE][-+]?[0-9]{1,3})?)?")
"""`007` and `1e5` may be codes."""
_USUAL_RECORD = re.compile(r"(?i)item|entry|row|record")


class Element:
    __slots__ = ("attributes", "content", "first_line", "kind", "last_line", "parent")

    def __init__(self, kind: "Kind", attributes: dict[str, str], line: int, parent: "Element | None") -> None:
        self.kind, self.attributes, self.parent = kind, attributes, parent
        self.first_line = self.last_line = line
        self.content: list[Element | str] = []

    @property
    def children(self) -> "list[Element]":
        return [each for each in self.content if isinstance(each, Element)]

    @property
    def text(self) -> str:
        """With that of the elements inside, as in `a <b>bold</b> word`."""
        if len(self.content) == 1 and isinstance(only := self.content[0], str):
            return only
        return "".join([each if isinstance(each, str) else each.text for each in self.content])


class Kind:
    """All the elements at one path."""

    def __init__(self, name: str, parent: "Kind | None") -> None:
        self.name, self.parent = name, parent
        self.path: str = f"{parent.path}/{name}" if parent else ""
        self.elements: list[Element] = []
        self.children: dict[str, Kind] = {}
        self.attributes: dict[str, None] = {}
        self.repeats = self.has_text = False

    @property
    def is_leaf(self) -> bool:
        return not (self.children or self.attributes)

    @cached_property
    def is_list(self) -> bool:
        """A list may happen to have one member: `dependency` alone in `dependencies`, or a feed's only `item`."""
        if self.repeats or not (self.parent and self.parent.parent):
            return self.repeats
        name, outer = local_name(self.name).lower(), local_name(self.parent.name).lower()
        is_plural = outer.endswith((f"{name}s", f"{name}es", f"{name[:-1]}ies", f"{name}list", f"{name}set"))
        return (is_plural and len(self.parent.children) == 1) or bool(_USUAL_RECORD.fullmatch(name) and self.children)

    @cached_property
    def types(self) -> dict[str, Callable[[str], Any]]:
        """For `TEXT` and each attribute, what turns its text into a value."""
        found = {
            name: _type_of(name, [each.attributes.get(name, "") for each in self.elements]) for name in self.attributes
        }
        texts = [each.text for each in self.elements] if self.has_text else []
        return found | {TEXT: _type_of(self.name, texts)}

    def walk(self) -> "Iterator[Kind]":
        for child in self.children.values():
            yield child
            yield from child.walk()


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


def _type_of(name: str, texts: list[str]) -> Callable[[str], Any]:
    values = dict.fromkeys(filter(None, map(str.strip, texts)))
    if values and values.keys() <= {"true", "false"}:
        return lambda text: text == "true" if text else None
    if values and all(map(_NUMBER.fullmatch, values)) and not read_dotted_codes(local_name(name), values):
        return lambda text: exact_number(text) if text else None
    return lambda text: text or None


class _TreeBuilder(ElementListener):
    def __init__(self) -> None:
        self.open = Element(Kind("", None), {}, 1, None)

    def start(self, name: str, attributes: dict[str, str], line: int) -> None:
        parent = self.open
        if (kind := parent.kind.children.get(name)) is None:
            kind = parent.kind.children[name] = Kind(name, parent.kind)
        elif kind.elements[-1].parent is parent:
            kind.repeats = True
        if attributes:
            kind.attributes.update(dict.fromkeys(attributes))
        self.open = element = Element(kind, attributes, line, parent)
        kind.elements.append(element)
        parent.content.append(element)

    def text(self, text: str) -> None:
        self.open.content.append(text)
        if not text.isspace():
            self.open.kind.has_text = True

    def end(self, line: int) -> None:
        self.open.last_line = line
        self.open = self.open.parent or self.open


def read_tree(source: Source) -> Element:
    """A nameless element that holds the root."""
    assert source.format.elements
    builder = _TreeBuilder()
    with source.reading(), collector_paused():
        source.format.elements(source, refusing(source, source.format), builder)
    return builder.open


def element_values(source: Source, *, masks: bool) -> Values:
    """With `masks`, credentials are masked while each is still beside the name that shows it to be one."""
    top = read_tree(source)
    if masks:
        _mask(top)
    with collector_paused():
        return Values(_value_of(top), partial(_locate, top, cache(_children_named)))


def _mask(element: Element, label: str = "") -> None:
    """`label` is the text of a `name` or `key` element just before this one."""
    from tiny_context.reply.masking import masked_value

    element.attributes = masked_value(element.attributes)
    names = [element.kind.name, element.attributes.get("name") or element.attributes.get("key") or label]
    label = ""
    for at, each in enumerate(element.content):
        if isinstance(each, Element):
            _mask(each, label)
            label = each.text.strip() if each.kind.name.lower().endswith(("name", "key")) else ""
        elif text := each.strip():
            element.content[at] = each.replace(text, reduce(masked_value, names, text))


def _value_of(element: Element) -> Any:
    kind, types = element.kind, element.kind.types
    if kind.is_leaf:
        return types[TEXT](element.text.strip())
    value = {f"@{name}": types[name](text.strip()) for name, text in element.attributes.items()}
    for child in element.children:
        if child.kind.is_list:
            value.setdefault(child.kind.name, []).append(_value_of(child))
        else:
            value[child.kind.name] = _value_of(child)
    # So that `.[]` runs on where a list is missing.
    value |= {name: [] for name, each in kind.children.items() if each.is_list and name not in value}
    if kind.has_text:
        value[TEXT] = types[TEXT](element.text.strip())
    return value


def _children_named(element: Element, name: str) -> list[Element]:
    return [child for child in element.children if child.kind.name == name]


def _locate(top: Element, children_named: Callable[[Element, str], list[Element]], path: KeyPath) -> Spot:
    found = [top] if path else top.children
    for step in path:
        inner = found[step : step + 1] if isinstance(step, int) else children_named(found[0], step)
        if not inner:
            break
        found = inner
    found = top.children if found[0] is top else found
    start = Position(found[0].first_line, 1)
    return Spot(start, start, found[-1].last_line)
