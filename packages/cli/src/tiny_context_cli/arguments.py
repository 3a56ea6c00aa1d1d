"""From a command line to a tool's arguments. The options come from the tool's declaration."""

import argparse
import os
from typing import Any

from tiny_context.host import Parameter, Tool
from tiny_context_cli.locators import add_locator_options, locator_from
from tiny_context_cli.parsing import Parser

_LIST_ITEMS = {"paths": "PATH", "wordings": "WORDING"}


def is_positional(parameter: Parameter) -> bool:
    return not parameter.flags[0].startswith("-")


def parse(tool: Tool, words: list[str]) -> tuple[dict[str, Any], bool]:
    """The arguments, and whether --json was given. Values stay text: the tool checks and converts them."""
    parser = _parser(tool)
    # Everything after -- is positional, which parse_intermixed_args gets wrong.
    cut = words.index("--") if "--" in words else len(words)
    given = vars(parser.parse_intermixed_args(words[:cut]))
    as_json = given.pop("json")
    arguments = _positionals(parser, tool, given.pop("words") + words[cut + 1 :])
    for name, value in given.items():
        if value is None:
            continue
        if name == "locator":
            value = locator_from(value)
        elif name == "tables":
            value = dict(_named_table(parser, each) for each in value)
        arguments[name] = value
    return arguments, as_json


def _parser(tool: Tool) -> Parser:
    names = {each.flags[0]: each for each in tool.parameters if is_positional(each)}
    shown = [
        f"{name}..." if _is_list(each) else f"[{name}]" if _is_optional(each) else name for name, each in names.items()
    ]
    parser = Parser(tool.command, tool.summary, f"%(prog)s {' '.join(shown)} [options]")
    described = "; ".join(f"{name}: {each.description}" for name, each in names.items() if each.description)
    parser.add_argument("words", nargs="*", metavar=" ".join(names), help=_help(described or "a path") + "; - is stdin")
    for parameter in tool.parameters:
        if parameter.name == "locator":
            add_locator_options(parser)
        elif not is_positional(parameter):
            _add_option(parser, parameter)
        if parameter.name == "image":
            parser.add_argument("-o", "--out", dest="image_out", metavar="PNG", help="the new file for --image")
    parser.add_argument("--json", action="store_true", help="print the reply's data as JSON")
    return parser


def _add_option(parser: argparse.ArgumentParser, parameter: Parameter) -> None:
    kind, settings = parameter.schema.get("type"), dict[str, Any]()
    facts = [f"default {parameter.default}"] if parameter.default is not None and kind != "boolean" else []
    facts += [f"at most {parameter.maximum}"] if parameter.maximum is not None else []
    description = f"{parameter.description} ({', '.join(facts)})" if facts else parameter.description
    if kind == "boolean":
        settings = {"action": "store_const", "const": not parameter.default}
        description = f"turn off: {description or parameter.name}" if parameter.default else description
    elif parameter.name == "tables":
        settings, description = {"action": "append", "metavar": "NAME=PATH"}, "another table to join; may be repeated"
    elif kind == "array":
        settings = {"nargs": "+", "action": "extend", "metavar": _LIST_ITEMS.get(parameter.name, "PTR")}
    elif choices := parameter.schema.get("enum"):
        settings = {"metavar": "|".join(choices)}
    elif kind == "integer":
        settings = {"metavar": "N"}
    help_text = _help(description.strip() or parameter.name.replace("_", " "))
    parser.add_argument(*parameter.flags, dest=parameter.name, help=help_text, **settings)


def _help(text: str) -> str:
    return text.replace("%", "%%")


def _is_list(parameter: Parameter) -> bool:
    return parameter.schema.get("type") == "array"


def _is_optional(parameter: Parameter) -> bool:
    return not parameter.required and parameter.flags != ("PATH",)


def _positionals(parser: Parser, tool: Tool, words: list[str]) -> dict[str, Any]:
    """PATH takes every word that the others leave, since a shell may have expanded a glob."""
    wanted = [each for each in tool.parameters if is_positional(each) and not _is_list(each)]
    words = ["-" if word == "/dev/stdin" else word for word in words]
    if _is_optional(wanted[-1]) and (len(words) < len(wanted) or (words and os.path.exists(words[-1]))):
        wanted.pop()
    if len(words) < len(wanted):
        parser.error(f"{' and '.join(each.flags[0] for each in wanted[len(words) :])} must be given")
    extra = len(words) - len(wanted)
    if extra and wanted[0].name != "path":
        parser.error(f"it takes {len(wanted)} paths, not {len(words)}")
    if extra and len(wanted) > 1 and not any(os.path.lexists(word) for word in words[1 : extra + 1]):
        parser.error(f"{words[1]} is not a file. If the {wanted[1].flags[0]} has several words, put it in quotes")
    values: list[Any] = [words[: extra + 1] if extra else words[0], *words[extra + 1 :]]
    return {each.name: value for each, value in zip(wanted, values, strict=True)}


def _named_table(parser: Parser, given: str) -> tuple[str, Any]:
    name, _, table = given.partition("=")
    if not table:
        parser.error(f"--table takes NAME=PATH, not {given}")
    if table.startswith('{"'):
        import json

        try:
            return name, json.loads(table)
        except ValueError as error:
            parser.error(f"--table {name}= is not valid JSON: {error}")
    return name, table
