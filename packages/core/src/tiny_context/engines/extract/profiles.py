"""Profiles: saved recipes that name the labelled values of a recurring form."""

import hashlib
from dataclasses import dataclass
from typing import Any

from tiny_context.formats import REGISTRY, parse_json
from tiny_context.inputs.paths import open_source
from tiny_context.model.errors import ToolError, nearest
from tiny_context.model.values import Problem, preview
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

FORMATS = {name: each for each in REGISTRY.formats for name in each.profile_names.split()}
_TYPES = ("text", "decimal", "date")
_EXAMPLE = (
    '{"version": 1, "name": "Invoices", "formats": ["pdf"], "anchors": ["Tax invoice"], '
    '"fields": [{"name": "total", "label": "Amount due:", "type": "decimal"}]}'
)


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    type: str


@dataclass(frozen=True)
class Profile:
    name: str
    formats: frozenset[str]
    anchors: list[str]
    fields: list[Field]
    sha256: str
    """Of the file's bytes."""
    path: str


def load_profile(given: str) -> Profile:
    if given.lstrip().startswith("{"):
        raise ToolError("profile is the path of a JSON file, not the JSON itself. Save it to a file, and give that.")
    source = open_source(given)

    def refuse(problem: Problem) -> None:
        if problem.severity == "error":
            raise _invalid(source, f"at {problem.position}, {problem.message}")

    recipe = next(parse_json(source, read_text(source), refuse)).value
    try:
        _check_keys(recipe, "the profile", ("version", "name", "fields"), ("formats", "anchors"))
        if type(recipe["version"]) is not int or recipe["version"] != 1:
            raise ValueError(f"version is {preview(recipe['version'])}, and only version 1 exists")
        formats = _items(recipe.get("formats", list(FORMATS)), "formats")
        anchors = _items(recipe["anchors"], "anchors") if recipe.get("anchors", []) != [] else []
        return Profile(
            name=_line(recipe["name"], "name"),
            formats=frozenset(FORMATS[_choice(each, "a format", tuple(FORMATS))].name for each in formats),
            anchors=[_line(anchor, "an anchor") for anchor in anchors],
            fields=_fields(_items(recipe["fields"], "fields")),
            sha256=hashlib.sha256(source.read_bytes()).hexdigest(),
            path=source.path,
        )
    except ValueError as error:
        raise _invalid(source, str(error)) from error


def _invalid(source: Source, cause: str) -> ToolError:
    return ToolError(f"{source.name} is not a valid profile: {cause}. A profile looks like {_EXAMPLE}")


def _fields(given: list[Any]) -> list[Field]:
    fields: list[Field] = []
    for number, each in enumerate(given, 1):
        where = f"field {number}"
        _check_keys(each, where, ("name", "label"), ("type",))
        field = Field(
            name=_line(each["name"], f"the name of {where}"),
            label=_line(each["label"], f"the label of {where}"),
            type=_choice(each.get("type", "text"), f"the type of {where}", _TYPES),
        )
        for other in fields:
            if other.name == field.name or other.label == field.label:
                what = f"name {preview(field.name)}" if other.name == field.name else f"label {preview(field.label)}"
                raise ValueError(f"{where} is a duplicate: it repeats the {what}")
        fields.append(field)
    return fields


def _check_keys(value: Any, what: str, required: tuple[str, ...], optional: tuple[str, ...]) -> None:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object, not {preview(value)}")
    for key in value:
        if key not in required + optional:
            similar = "".join(f" (did you mean {near}?)" for near in nearest(key, required + optional, 1))
            raise ValueError(f"{what} has the unknown key {preview(key)}{similar}")
    if missing := [key for key in required if key not in value]:
        raise ValueError(f"{what} lacks {' and '.join(missing)}")


def _items(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise ValueError(f"{what} must be a list of one or more items, not {preview(value)}")
    return value


def _line(value: Any, what: str) -> str:
    if not isinstance(value, str) or len(value.strip().splitlines()) != 1:
        raise ValueError(f"{what} must be one line of text, not {preview(value)}")
    return value.strip()


def _choice(value: Any, what: str, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{what} is {preview(value)}, not one of {', '.join(choices)}")
    return value
