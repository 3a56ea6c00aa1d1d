"""A tool's parameters, read from its signature: their JSON Schema, and the checking of what a caller gives."""

import json
import os
import re
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Union

from tiny_context.model.context import active_call
from tiny_context.model.errors import ToolError, nearest
from tiny_context.model.notes import Code, Note
from tiny_context.model.path_list import PathList

AnyPath = str | os.PathLike[str]
"""For path arguments. The tool itself always receives a str, which `os.fspath` tells the type checker."""

_JSON_TYPES: dict[object, str] = {str: "string", int: "integer", bool: "boolean", os.PathLike: "string"}
_TYPE_NAMES = {"string": "a string", "integer": "a whole number", "boolean": "true or false", "array": "a list"}
_BLANKS_OF_A_FILLER = 2


@dataclass(frozen=True)
class Arg:
    """Goes in a parameter's `Annotated`."""

    description: str = ""
    minimum: int | None = None
    maximum: int | None = None
    """A count above it is clamped with a note, since a refusal costs a turn."""
    flags: str = ""
    """Its options on a command line, such as `-n --max-rows`. A word in capitals makes it positional."""
    schema: Mapping[str, Any] | None = None
    """For a structured value, which the tool checks itself."""


EncodingName = Annotated[str | None, Arg("Only if text is garbled, e.g. cp1250")]
"""Every tool takes it, and none need pass it on: a source finds it among the call's arguments."""


@dataclass(frozen=True, kw_only=True)
class Parameter:
    name: str
    description: str
    required: bool
    default: Any
    schema: Mapping[str, Any]
    """JSON Schema for the value."""
    flags: tuple[str, ...]
    """Options on a command line, or one word in capitals for a positional argument."""
    minimum: int | None
    maximum: int | None


def parameter_of(name: str, annotation: Any, defaults: Mapping[str, Any]) -> Parameter:
    value_type, arg = typing.get_args(annotation)
    return Parameter(
        name=name,
        description=arg.description,
        required=name not in defaults,
        default=defaults.get(name),
        schema=arg.schema or _schema_of(value_type),
        flags=tuple(arg.flags.split() or ["--" + name.replace("_", "-")]),
        minimum=arg.minimum,
        maximum=arg.maximum,
    )


def _schema_of(value_type: Any) -> dict[str, Any]:
    origin, members = typing.get_origin(value_type), typing.get_args(value_type)
    if origin in (Union, types.UnionType):
        return _schema_of(members[0])
    if origin is Literal:
        return {"type": "string", "enum": list(members)}
    if (origin or value_type) in _JSON_TYPES:
        return {"type": _JSON_TYPES[origin or value_type]}
    return {"type": "array", "items": _schema_of(members[0])}


def checked_arguments(tool: str, parameters: tuple[Parameter, ...], given: object) -> dict[str, Any]:
    """Null and filler mean "not given". A value is converted where its meaning is plain, such as "8" for 8."""
    by_name = {parameter.name: parameter for parameter in parameters}
    takes = f"{tool} takes: {', '.join(by_name)}."
    if not isinstance(given, Mapping):
        raise ToolError(f"The arguments must be an object of names and values. {takes}")
    for name in given:
        if name not in by_name:
            inside = [each.name for each in parameters if f'"{name}":' in json.dumps(each.schema)]
            similar = [f"{each}: {{{name}: …}}" for each in inside] or nearest(str(name), by_name, 1, 0.5)
            raise ToolError(
                f"Unknown argument {name!r:.60}.{f' Did you mean {similar[0]}?' if similar else ''} {takes}"
            )
    for parameter in parameters:
        if parameter.required and given.get(parameter.name) is None:
            raise ToolError(f"The argument {parameter.name} is missing. {takes}")
    meant = _without_filler([(by_name[name], value) for name, value in given.items()])
    return {parameter.name: _checked(parameter, value) for parameter, value in meant}


def _without_filler(given: list[tuple[Parameter, Any]]) -> list[tuple[Parameter, Any]]:
    """Some models fill every optional argument with a blank or a zero. From any other, a zero in range is meant."""
    zeros = [each for each, value in given if each.minimum is not None and value in (0, "0")]
    filler = [each for each, value in given if not each.required and value in ("", [], [""], {})]
    filler += [each for each in zeros if each.minimum]
    if len(filler) >= _BLANKS_OF_A_FILLER:
        filler += zeros
        # Its zero changes the answer, where the others change only how much is shown.
        if any(each.name == "header_rows" for each in zeros):
            text = "header_rows 0 stood among blank arguments, so it was ignored. To mean it, leave those out."
            active_call().notes.append(Note(Code.ARGUMENT, text))
    return [(each, value) for each, value in given if value is not None and each not in filler]


def _checked(parameter: Parameter, value: Any) -> Any:
    name = parameter.name
    if name == "path" and isinstance(value, list | tuple) and value:
        paths = _converted(name, {"type": "array", "items": parameter.schema}, value)
        return PathList(paths) if len(paths) > 1 else paths[0]
    value = _converted(name, parameter.schema, value)
    if parameter.minimum is not None and value < parameter.minimum:
        raise ToolError(f"{name} must be at least {parameter.minimum}, not {value}. Raise it, or leave it out.")
    if parameter.maximum is not None and value > parameter.maximum:
        active_call().notes.append(Note(Code.ARGUMENT, f"{name} is at most {parameter.maximum:,}, so that was used."))
        return parameter.maximum
    return value


def _converted(name: str, schema: Mapping[str, Any], value: Any) -> Any:
    wanted = schema.get("type")
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if wanted not in ("string", "integer", "boolean") and isinstance(value, str):
        value = _unpacked(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    match wanted, value:
        case "array", list() | tuple():
            return [_converted(f"Each of {name}", schema["items"], item) for item in value]
        case "array", str():
            return [value]
        case "boolean", bool():
            return value
        case "boolean", str() if value.lower() in ("true", "false"):
            return value.lower() == "true"
        case "integer", int() | str() if re.fullmatch(r"\s*-?[0-9]{1,18}\s*", str(value)):
            return int(value)
        case "string", str() | int() if not isinstance(value, bool):
            return _chosen(name, str(value), schema["enum"]) if "enum" in schema else str(value)
    if isinstance(wanted, str) and wanted in _TYPE_NAMES:
        raise ToolError(f"{name} must be {_TYPE_NAMES[wanted]}, not {value!r:.80}.")
    return value


def _unpacked(text: str) -> Any:
    """Some clients send a list or an object as its JSON text."""
    try:
        return json.loads(text) if text.lstrip().startswith(("{", '["', "[{")) else text
    except (ValueError, RecursionError):
        return text


def _chosen(name: str, value: str, choices: list[str]) -> str:
    if value.lower() in choices:
        return value.lower()
    similar = "".join(f" Did you mean {near}?" for near in nearest(value, choices, 1))
    raise ToolError(f"{name} can't be {value!r:.60}.{similar} Use one of: {', '.join(choices)}.")
