"""A quick way to pass values under the commonest keywords, so that the validator sees only those that may fail."""

import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from tiny_context.engines.validate.schema.string_formats import FORMATS
from tiny_context.model.large_values import PLAIN_KINDS
from tiny_context.model.values import TYPE_NAMES

Test = Callable[[Any], object]

_ANNOTATIONS = {"$schema", "$id", "$comment", "$defs", "definitions", "title", "description", "default", "examples"}
_BOUNDS = {"minimum": operator.ge, "maximum": operator.le, "exclusiveMinimum": operator.gt}
_BOUNDS |= {"exclusiveMaximum": operator.lt}
_LENGTHS = {"minLength": (str, operator.ge), "maxLength": (str, operator.le)}
_LENGTHS |= {"minItems": (list, operator.ge), "maxItems": (list, operator.le)}  # type: ignore[dict-item]


class Shortcuts:
    def __init__(self, matches: Callable[[str, str], bool]) -> None:
        self._matches = matches
        self._tests: dict[int, tuple[Any, list[Test]]] = {}
        """By identity. Each schema is kept, so that its id is not reused."""

    def passes(self, schema: Any, value: Any) -> bool:
        """True only if the value is valid with no remark. False says nothing."""
        if type(value) in PLAIN_KINDS:
            return False
        if (known := self._tests.get(id(schema))) is None:
            known = self._tests[id(schema)] = schema, self._tests_for(schema)
        for test in known[1]:  # noqa: SIM110 - a generator would double the time
            if not test(value):
                return False
        return True

    def _tests_for(self, schema: Any) -> list[Test]:
        if not isinstance(schema, dict):
            return [lambda _: schema is True]
        tests = [self._test(keyword, schema[keyword], schema) for keyword in schema if keyword not in _ANNOTATIONS]
        return [test for test in tests if test] if all(tests) else [lambda _: False]

    def _test(self, keyword: str, rule: Any, schema: dict[str, Any]) -> Test | None:
        passes = self.passes
        if keyword in _BOUNDS and not isinstance(rule, bool):
            within = _BOUNDS[keyword]
            return lambda value: within(value, rule) if type(value) in (int, Decimal) else type(value) is not float
        if keyword in _LENGTHS:
            kind, fits = _LENGTHS[keyword]
            return lambda value: not isinstance(value, kind) or fits(len(value), rule)
        match keyword, rule:
            case "type", str() | list():
                names = {rule} if isinstance(rule, str) else set(rule)
                names |= {"integer"} if "number" in names else set()
                kinds = {kind for kind, name in TYPE_NAMES.items() if name in names and kind is not float}
                return lambda value: type(value) in kinds
            case "enum", list():
                strings = {each for each in rule if isinstance(each, str)}
                return lambda value: isinstance(value, str) and value in strings
            case "pattern", str():
                return lambda value: not isinstance(value, str) or self._matches(rule, value)
            case "format", str() if rule in FORMATS:
                return lambda value: not isinstance(value, str) or FORMATS[rule](value)
            case "required", list():
                required = set(rule)
                return lambda value: type(value) is not dict or value.keys() >= required
            case "properties", dict():
                return lambda value: type(value) is not dict or self._members_pass(rule, value)
            case "additionalProperties", bool():
                declared = set(schema.get("properties", ()))
                return lambda value: rule or type(value) is not dict or value.keys() <= declared
            case "items", dict():
                return lambda value: type(value) is not list or all(passes(rule, item) for item in value)
        return None

    def _members_pass(self, properties: dict[str, Any], value: dict[str, Any]) -> bool:
        for key, member in value.items():
            if key in properties and not self.passes(properties[key], member):
                return False
        return True
