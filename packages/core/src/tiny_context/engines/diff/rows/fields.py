"""Comparing two JSON values field by field. A number is held as its digits, in bytes, so that none is rounded."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from tiny_context.model.errors import ToolError
from tiny_context.model.values import exact_number, pointer_to

Steps = tuple[str, ...]

MISSING: Any = type("Missing", (), {})()
_LONGEST_WHOLE_ARRAY = 8

_pointer = lru_cache(maxsize=1_000)(pointer_to)


class FieldChange(NamedTuple):
    field: str
    before: Any
    after: Any

    def to_data(self) -> dict[str, Any]:
        return {"field": self.field, "before": _presence(self.before), "after": _presence(self.after)}


def _presence(value: Any) -> dict[str, Any]:
    return {"present": False, "value": None} if value is MISSING else {"present": True, "value": value}


def steps_of(pointer: str) -> Steps:
    """A bare name stands for the pointer to that field."""
    if not pointer.startswith("/"):
        return (pointer,) if pointer else ()
    if re.search("~(?![01])", pointer):
        raise ToolError(f"{pointer:.100} is not a JSON Pointer. In a name, write ~ as ~0 and / as ~1.")
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in pointer[1:].split("/"))


def value_at(value: Any, steps: Steps) -> Any:
    for step in steps:
        if isinstance(value, dict):
            value = value.get(step, MISSING)
        elif isinstance(value, list) and re.fullmatch("0|[1-9][0-9]{0,9}", step) and int(step) < len(value):
            value = value[int(step)]
        else:
            return MISSING
    return value


def without(value: Any, steps: Steps) -> Any:
    """A copy that lacks one field. An item of an array becomes null, so that the others keep their places."""
    if (inner := value_at(value, steps[:1])) is MISSING or not steps:
        return value
    copy = value.copy()
    if type(value) is list:
        copy[int(steps[0])] = without(inner, steps[1:]) if steps[1:] else None
    elif steps[1:]:
        copy[steps[0]] = without(inner, steps[1:])
    else:
        del copy[steps[0]]
    return copy


def field_changes(before: Any, after: Any, steps: Steps = ()) -> Iterator[FieldChange]:
    """The deepest fields that differ. A short or resized array is one field."""
    kind = type(before) if type(before) is type(after) else None
    if kind is dict:
        for name in before | after:
            if (old := before.get(name, MISSING)) != (new := after.get(name, MISSING)):
                yield from field_changes(old, new, (*steps, name))
    elif kind is list and len(before) == len(after):
        pairs = enumerate(zip(before, after, strict=True))
        inner = [change for index, pair in pairs for change in field_changes(*pair, (*steps, str(index)))]
        is_short = len(before) <= _LONGEST_WHOLE_ARRAY and not any(type(item) in (dict, list) for item in before)
        yield from [FieldChange(_pointer(steps), before, after)] if inner and is_short else inner
    elif before != after and not (kind is bytes and _is_same_number(before, after)):
        yield FieldChange(_pointer(steps), before, after)


def _is_same_number(before: bytes, after: bytes) -> bool:
    return float(before) == float(after) and exact_number(before.decode()) == exact_number(after.decode())


def leaves(value: Any, depth: int, steps: Steps = ()) -> Iterator[Steps]:
    """The paths to an object's fields that are not objects themselves."""
    for name, inner in value.items() if isinstance(value, dict) and depth else ():
        yield from leaves(inner, depth - 1, (*steps, name)) if isinstance(inner, dict) else [(*steps, name)]
