"""Validators from the jsonschema library, with the keywords that it leaves short replaced.

Ours keep numbers exact, use ECMAScript's patterns, give each missing or unexpected key an error of its own, and tell a
remark (a `format` miss, a `$ref` that can't be followed) from a failure: a remark is reported, but decides no branch.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from decimal import Decimal
from typing import Any

import jsonschema
from jsonschema import ValidationError
from referencing.exceptions import Unresolvable

from tiny_context.engines.validate.schema.patterns import Matcher
from tiny_context.engines.validate.schema.shortcuts import Shortcuts
from tiny_context.engines.validate.schema.string_formats import FORMATS
from tiny_context.model.large_values import kind_of
from tiny_context.model.values import BooleanWord

Errors = Iterator[ValidationError]

DRAFTS: dict[str, Any] = {
    "2020-12": jsonschema.Draft202012Validator,
    "2019-09": jsonschema.Draft201909Validator,
    "draft-07": jsonschema.Draft7Validator,
    "draft-06": jsonschema.Draft6Validator,
    "draft-04": jsonschema.Draft4Validator,
}


class Remark(ValidationError):
    """Reported, though the value passes."""


def draft_of(schema: Any) -> str | None:
    named = schema.get("$schema") if isinstance(schema, dict) else None
    found = re.search(r"json-schema\.org/(?:draft/)?([\w-]+)/", named) if isinstance(named, str) else None
    return found[1] if found and found[1] in DRAFTS else None


def failures(errors: Iterable[ValidationError]) -> list[ValidationError]:
    return [error for error in errors if not isinstance(error, Remark)]


class Dialects:
    """A validator class for each draft, made when first needed."""

    def __init__(self) -> None:
        self.matches = Matcher()
        self.shortcuts = Shortcuts(self.matches)
        self.unknown_formats: dict[str, None] = {}
        self._classes: dict[str, Any] = {}

    def validator(self, draft: str, schema: Any, resolver: Any) -> Any:
        if draft not in self._classes:
            self._classes[draft] = self._extended(draft)
        return self._classes[draft](schema, _resolver=resolver)

    def _extended(self, draft: str) -> Any:
        base = DRAFTS[draft]
        ours = {
            "$ref": _reference,
            "$dynamicRef": _reference,
            "additionalProperties": self._additional_properties,
            "anyOf": _any_of,
            "format": self._format,
            "items": lambda *arguments: self._items(base.VALIDATORS["items"], *arguments),
            "multipleOf": _multiple_of,
            "oneOf": _one_of,
            "pattern": self._pattern,
            "patternProperties": self._pattern_properties,
            "properties": self._properties,
            "propertyNames": _property_names,
            "required": _required,
            "type": lambda *arguments: _type(base.VALIDATORS["type"], *arguments),
            "unevaluatedProperties": self._unevaluated_properties,
            "uniqueItems": _unique_items,
        }
        types = base.TYPE_CHECKER.redefine_many({"integer": _is_integer, "number": _is_number})
        keywords = {name: keyword for name, keyword in ours.items() if name in base.VALIDATORS}
        extended: Any = jsonschema.validators.extend(base, keywords, type_checker=types)  # type: ignore[no-untyped-call]

        # The library's own `evolve` goes back to its own classes at every schema that names its draft.
        def evolve(validator: Any, *, schema: Any, _resolver: Any = None) -> Any:
            return self.validator(draft_of(schema) or draft, schema, _resolver or validator._resolver)

        extended.evolve = evolve
        extended.is_valid = lambda validator, instance: _passes(validator.iter_errors(instance))
        return extended

    def _descend(self, validator: Any, instance: Any, schema: Any, key: str | int) -> Errors:
        if schema is False:
            yield _about(key, "unexpected")
        elif not self.shortcuts.passes(schema, instance):
            yield from validator.descend(instance, schema, path=key)

    def _properties(self, validator: Any, properties: Any, instance: Any, _schema: Any) -> Errors:
        for key, schema in properties.items() if isinstance(instance, dict) else ():
            if key in instance:
                for error in self._descend(validator, instance[key], schema, key):
                    error.schema_path.appendleft(key)
                    yield error

    def _items(self, usual: Any, validator: Any, items: Any, instance: Any, schema: Any) -> Errors:
        if isinstance(instance, list) and isinstance(items, dict) and "prefixItems" not in schema:
            for index, item in enumerate(instance):
                yield from self._descend(validator, item, items, index)
        else:
            yield from usual(validator, items, instance, schema)

    def _pattern(self, _validator: Any, pattern: str, instance: Any, _schema: Any) -> Errors:
        if isinstance(instance, str) and not self.matches(pattern, instance):
            yield ValidationError("")

    def _format(self, _validator: Any, name: str, instance: Any, _schema: Any) -> Errors:
        if isinstance(instance, str):
            if name not in FORMATS:
                self.unknown_formats[name] = None
            elif not FORMATS[name](instance):
                yield Remark("")

    def _pattern_properties(self, validator: Any, patterns: Any, instance: Any, _schema: Any) -> Errors:
        for pattern, schema in patterns.items() if isinstance(instance, dict) else ():
            for key, member in instance.items():
                if self.matches(pattern, key):
                    yield from self._descend(validator, member, schema, key)

    def _is_declared(self, key: str, schema: Any) -> bool:
        patterns = schema.get("patternProperties", ())
        return key in schema.get("properties", ()) or any(self.matches(pattern, key) for pattern in patterns)

    def _additional_properties(self, validator: Any, others: Any, instance: Any, schema: Any) -> Errors:
        for key, member in instance.items() if isinstance(instance, dict) else ():
            if not self._is_declared(key, schema):
                yield from self._descend(validator, member, others, key)

    def _unevaluated_properties(self, validator: Any, others: Any, instance: Any, schema: Any) -> Errors:
        if isinstance(instance, dict):
            evaluated = self._evaluated(validator, instance, {**schema, "unevaluatedProperties": False})
            for key in instance:
                if key not in evaluated:
                    yield from self._descend(validator, instance[key], others, key)

    def _evaluated(self, validator: Any, instance: dict[str, Any], schema: Any) -> set[str]:
        """The keys that a schema speaks of. Parts that must hold aren't tested: their failure is reported anyway."""
        if not isinstance(schema, dict):
            return set()
        if "additionalProperties" in schema or schema.get("unevaluatedProperties", False) is not False:
            return set(instance)
        keys = {key for key in instance if self._is_declared(key, schema)}
        for keyword in ("$ref", "$dynamicRef", "$recursiveRef"):
            if keyword in schema:
                try:
                    found = validator._resolver.lookup(schema[keyword])
                except Unresolvable:
                    return set(instance)
                target = validator.evolve(schema=found.contents, _resolver=found.resolver)
                keys |= self._evaluated(target, instance, found.contents)
        optional = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
        parts = [*schema.get("allOf", ()), *(each for each in optional if _passes(validator.descend(instance, each)))]
        parts += [each for key, each in schema.get("dependentSchemas", {}).items() if key in instance]
        if "if" in schema:
            holds = _passes(validator.descend(instance, schema["if"]))
            parts += [schema["if"], schema.get("then")] if holds else [schema.get("else")]
        return keys.union(*(self._evaluated(validator, instance, part) for part in parts))


def _passes(errors: Iterable[ValidationError]) -> bool:
    return all(isinstance(error, Remark) for error in errors)


def _about(key: str | int, keyword: str) -> ValidationError:
    """An error about a key, or an item, that should not be there."""
    return ValidationError("", validator=keyword, path=[key])


def _is_integer(_checker: Any, value: Any) -> bool:
    return type(value) is int or (isinstance(value, Decimal) and value == value.to_integral_value())


def _is_number(_checker: Any, value: Any) -> bool:
    # NaN can't be compared with a bound.
    return type(value) in (int, Decimal, float) and value == value


def _type(usual: Any, validator: Any, types: Any, instance: Any, schema: Any) -> Errors:
    for _ in usual(validator, types, kind_of(instance)() if isinstance(instance, dict | list) else instance, schema):
        yield (Remark if isinstance(instance, BooleanWord) and "boolean" in types else ValidationError)("")


def _reference(validator: Any, reference: str, instance: Any, _schema: Any) -> Errors:
    try:
        found = validator._resolver.lookup(reference)
    except Unresolvable:
        yield Remark("", validator="$ref")
    else:
        yield from validator.descend(instance, found.contents, resolver=found.resolver)


def _required(_validator: Any, required: Any, instance: Any, _schema: Any) -> Errors:
    for key in required if isinstance(instance, dict) else ():
        if key not in instance:
            yield ValidationError("", validator_value=key)


def _property_names(validator: Any, names: Any, instance: Any, _schema: Any) -> Errors:
    for key in instance if isinstance(instance, dict) else ():
        yield from validator.descend(key, names, path=key)


def _branches(validator: Any, schemas: Any, instance: Any) -> Iterator[list[ValidationError]]:
    return (list(validator.descend(instance, each, schema_path=index)) for index, each in enumerate(schemas))


def _any_of(validator: Any, schemas: Any, instance: Any, _schema: Any) -> Errors:
    branches = []
    for errors in _branches(validator, schemas, instance):
        if not errors:
            return
        branches.append(errors)
    yield from next(filter(_passes, branches), None) or [_no_branch(branches)]


def _one_of(validator: Any, schemas: Any, instance: Any, _schema: Any) -> Errors:
    branches = list(_branches(validator, schemas, instance))
    passing = {number: errors for number, errors in enumerate(branches, 1) if _passes(errors)}
    unfollowed = [error for errors in passing.values() for error in errors if error.validator == "$ref"]
    if len(passing) > 1:
        yield from unfollowed or [ValidationError(" and ".join(map(str, passing)))]
    else:
        yield from next(iter(passing.values())) if passing else [_no_branch(branches)]


def _no_branch(branches: list[list[ValidationError]]) -> ValidationError:
    """Its `cause` holds the errors of each branch, with their paths still relative."""
    return ValidationError("", cause=Exception(*branches))


def _multiple_of(_validator: Any, divisor: Any, instance: Any, _schema: Any) -> Errors:
    if _is_number(None, instance) and (isinstance(instance, float) or not _divides(divisor, instance)):
        yield ValidationError("")


def _divides(divisor: int | Decimal, number: int | Decimal) -> bool:
    """Exact, and quick even for 1e999999999."""
    (top, top_power), (bottom, bottom_power) = _digits(number), _digits(divisor)
    if (shift := top_power - bottom_power) >= 0:
        return top * pow(10, shift, bottom) % bottom == 0
    return top == 0 or (-shift <= top.bit_length() and top % (bottom * pow(10, -shift)) == 0)


def _digits(number: int | Decimal) -> tuple[int, int]:
    _, digits, exponent = Decimal(number).as_tuple()
    return int(Decimal((0, digits, 0))), int(exponent)


def _unique_items(_validator: Any, unique: Any, instance: Any, _schema: Any) -> Errors:
    """Only hashes are kept, since the items may not all fit in memory. One that is taken gives way to the next."""
    first: dict[int, int] = {}
    for index, item in enumerate(instance) if unique and isinstance(instance, list) else ():
        slot = hash(frozen := _frozen(item))
        while (earlier := first.setdefault(slot, index)) != index and _frozen(instance[earlier]) != frozen:
            slot += 1
        if earlier != index:
            yield ValidationError("", path=[index], instance=item, validator_value=earlier)


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _frozen(each)) for key, each in value.items())
    if isinstance(value, list):
        return tuple(map(_frozen, value))
    # Python takes True for 1.
    return (bool, value) if isinstance(value, bool) else value
