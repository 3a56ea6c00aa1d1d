"""Elements as records, with names that SQL needs no quotes for."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from tiny_context.views.elements import TEXT, Element, Kind, local_name


def records_of(kinds: list[Kind]) -> Iterator[Any]:
    """A row inside a repeated element also gets that one's own values, as `order_id`."""
    fields = _Fields()
    elements = [element for kind in kinds for element in kind.elements]
    for element in elements if len(kinds) == 1 else sorted(elements, key=lambda each: each.first_line):
        if element.kind.is_leaf:
            record = {local_name(element.kind.name): element.text.strip() or None}
        else:
            record = fields.record_of(element, is_row=True)
        if element.parent and len(kinds) == 1:
            for name, value in fields.inherited(element.parent).items():
                record.setdefault(name, value)
        yield record


class _Fields:
    def __init__(self) -> None:
        self._names = cache(_names_in)
        self._is_named_field = cache(is_named_field)
        self.inherited = cache(self._inherited)

    def value_of(self, element: Element) -> Any:
        kind = element.kind
        if kind.is_leaf:
            return kind.types[TEXT](element.text.strip())
        if len(kind.children) == 1 and not (kind.attributes or kind.has_text):
            (inner,) = kind.children.values()
            if inner.is_list and not self._is_named_field(inner):
                return list(map(self.value_of, element.children))
        return self.record_of(element)

    def record_of(self, element: Element, *, is_row: bool = False, with_lists: bool = True) -> dict[str, Any]:
        """A row's own values stay text, to be typed like the cells of any table."""
        kind, names = element.kind, self._names(element.kind)
        record: dict[str, Any] = {
            names[f"@{name}"]: (text.strip() or None) if is_row else kind.types[name](text.strip())
            for name, text in element.attributes.items()
        }
        for child in element.content:
            if isinstance(child, str):
                continue
            own, name = child.kind, names[child.kind.name]
            if self._is_named_field(own):
                label = child.attributes["name"]
                record[f"{name}_{label}" if label in names.values() else label] = child.text.strip() or None
            elif own.is_list:
                if with_lists:
                    record.setdefault(name, []).append(self.value_of(child))
            elif own.has_text and not own.is_leaf:
                # `<price currency="EUR">4</price>` is `price` and `price_currency`.
                inner = self.record_of(child, is_row=is_row)
                record[name] = inner.pop(self._names(own)[TEXT])
                for key, value in inner.items():
                    record[f"{name}_{key}" + ("_2" if f"{name}_{key}" in names.values() else "")] = value
            elif is_row and own.is_leaf:
                record[name] = child.text.strip() or None
            elif with_lists:
                record[name] = self.value_of(child)
        if kind.has_text:
            text = element.text.strip()
            record[names[TEXT]] = (text or None) if is_row else kind.types[TEXT](text)
        return record

    def _inherited(self, element: Element) -> dict[str, Any]:
        if element.parent is None:
            return {}
        own = self.record_of(element, is_row=True, with_lists=False) if element.kind.is_list else {}
        prefix = _plain(local_name(element.kind.name))
        return {f"{prefix}_{name}": value for name, value in own.items()} | self.inherited(element.parent)


def _plain(name: str) -> str:
    return name.replace(":", "_")


def _names_in(kind: Kind) -> dict[str, str]:
    """A prefix or `@` is kept only where two names would otherwise be the same."""
    keys = [*kind.children, *(f"@{name}" for name in kind.attributes), *([TEXT] if kind.has_text else [])]
    bare = {key: local_name(key).lstrip("@#") for key in keys}
    uses = Counter(name.lower() for name in bare.values())
    return {key: name if uses[name.lower()] == 1 else _plain(key) for key, name in bare.items()}


def is_named_field(kind: Kind) -> bool:
    """Whether these are a record's fields, written as `<field name="price">4</field>`."""
    if (
        not (kind.repeats and kind.has_text)
        or kind.children
        or {*map(local_name, kind.attributes)} - {"nil"} != {"name"}
    ):
        return False
    labels = {(each.parent, each.attributes.get("name", "").lower()) for each in kind.elements}
    return len(labels) == len(kind.elements) and all(label for _, label in labels)
