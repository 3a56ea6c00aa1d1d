"""Checking values against a JSON Schema."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from functools import partial
from typing import Any

from referencing.exceptions import Unresolvable

from tiny_context.engines.validate.findings import Findings
from tiny_context.engines.validate.schema.documents import SchemaFiles, broken
from tiny_context.engines.validate.schema.keywords import Dialects
from tiny_context.engines.validate.schema.messages import Failure, explained
from tiny_context.model.limits import MAX_NESTING
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import Problem, Values, pointer_to, type_name
from tiny_context.reply.phrases import listing

_FRAMES = 12 * MAX_NESTING
"""Validating takes several frames for each level of nesting."""


class Schema:
    def __init__(self, given: str) -> None:
        """Raises a ToolError about the schema if it, or a file that it refers to, is missing or broken."""
        self.name = given
        self._dialects = Dialects()
        with self.in_use():
            self._files = SchemaFiles(given, self._dialects)
        self.draft, self.paths = self._files.draft, self._files.paths
        self._validator = self._dialects.validator(self.draft, self._files.schema, self._files.resolver)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Around any calls of `check`."""
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual, _FRAMES))
        try:
            yield
        except RecursionError:
            raise broken(self.name, "its $refs go round in a circle. Break the circle.") from None
        except Unresolvable as error:
            raise broken(self.name, f"its $ref {error.ref} is remote, and is never fetched.") from error
        finally:
            sys.setrecursionlimit(usual)

    def check(self, document: Values, findings: Findings) -> None:
        if not self._dialects.shortcuts.passes(self._validator.schema, document.value):
            for failure in explained(self._validator.iter_errors(document.value)):
                findings.add_lazily(failure.group, failure.severity, partial(_located, failure, document))

    @property
    def notes(self) -> list[Note]:
        notes = list(self._files.notes)
        if remote := list(self._files.remote):
            notes.append(
                Note(Code.NOT_READ, f"The schema has remote $refs, which are never fetched: {listing(remote, 5)}.")
            )
        if unknown := list(self._dialects.unknown_formats):
            notes.append(Note(Code.METHOD, f"These formats were not checked: {listing(unknown)}."))
        return notes

    def property_names(self) -> set[str]:
        parts = _alternatives(self._validator.schema, self._files.resolver, set())
        return {name for part, _ in parts for name in (*part.get("properties", ()), *part.get("required", ()))}

    def types_of(self, key: str) -> set[str]:
        """The types that the schema mentions for one property of an object, under any of its branches."""
        types: set[str] = set()
        for schema, resolver in _alternatives(self._validator.schema, self._files.resolver, set()):
            patterns = schema.get("patternProperties", {})
            own = [each for pattern, each in patterns.items() if self._dialects.matches(pattern, key)]
            own += [schema["properties"][key]] if key in schema.get("properties", ()) else []
            for each in own or [schema.get("additionalProperties")]:
                for part, _ in _alternatives(each, resolver, set()):
                    types |= _mentioned_types(part)
        return types

    def for_rows(self) -> "Schema":
        """For a table: the schema of the items, if this one describes the whole array of rows."""
        schema = self._validator.schema
        if not isinstance(schema, dict) or schema.get("type") != "array" or not isinstance(schema.get("items"), dict):
            return self
        rows = copy(self)
        rows._validator = self._validator.evolve(schema=schema["items"])
        return rows


def _located(failure: Failure, document: Values) -> Problem:
    # What is missing from an object may still have a place, as a row's empty cell does.
    missing = (str(failure.error.validator_value),) if failure.keyword == "required" else ()
    spot = document.locate(failure.path + missing)
    position = spot.key if failure.is_about_key else spot.value
    return Problem(failure.message, position, pointer_to(failure.path), failure.severity)


def _alternatives(schema: Any, resolver: Any, seen: set[int]) -> Iterator[tuple[dict[str, Any], Any]]:
    """A schema, and every other that may apply to the same value."""
    if not isinstance(schema, dict) or id(schema) in seen:
        return
    seen.add(id(schema))
    yield schema, resolver
    if "$ref" in schema:
        with suppress(Unresolvable):
            found = resolver.lookup(schema["$ref"])
            yield from _alternatives(found.contents, found.resolver, seen)
    branches = [each for keyword in ("allOf", "anyOf", "oneOf") for each in schema.get(keyword, ())]
    for each in [*branches, *(schema.get(keyword) for keyword in ("if", "then", "else"))]:
        yield from _alternatives(each, resolver, seen)


def _mentioned_types(schema: dict[str, Any]) -> set[str]:
    if "type" in schema:
        return {schema["type"]} if isinstance(schema["type"], str) else set(schema["type"])
    if constants := [*schema.get("enum", ()), *([schema["const"]] if "const" in schema else [])]:
        return {type_name(each) for each in constants}
    return {"number"} if schema.keys() & {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"} else set()
