"""Everything that a program or a stored file may rely on, one fact a line, against public_surface.txt.

A line that disappears is a break. To record new lines, run this file: python tests/test_public_surface.py
"""

import dataclasses
import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
import typing
from pathlib import Path

import tiny_context
from tiny_context import host

REPOSITORY = Path(__file__).parent.parent
SNAPSHOT = Path(__file__).with_name("public_surface.txt")


def parameter_facts(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if not each.name.startswith("_")]
    for position, each in enumerate(parameters):
        place = "keyword" if each.kind is each.KEYWORD_ONLY else f"position {position}"
        yield f"python {name}({each.name}) {place}, {'required' if each.default is each.empty else 'optional'}"


def python_facts():
    for module in (tiny_context, host):
        for export in module.__all__:
            name, value = f"{module.__name__}.{export}", getattr(module, export)
            yield f"python {name}"
            if not callable(value):
                continue
            if not inspect.isclass(value):
                yield from parameter_facts(name, value)
                continue
            if value in (host.CallContext, host.Runner):
                yield from parameter_facts(name, value)
            fields = [each.name for each in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
            for member in {*fields, *vars(value)}:
                if not member.startswith("_"):
                    yield f"python {name}.{member}"
                    if inspect.isfunction(method := vars(value).get(member)):
                        yield from parameter_facts(f"{name}.{member}", method)


def schema_facts(name, schema):
    yield from (f"{name} {schema['type']}" for _ in schema.keys() & {"type"})
    yield from (f"{name} default {json.dumps(schema['default'])}" for _ in schema.keys() & {"default"})
    yield from (f"{name} may be {choice}" for choice in schema.get("enum", []))
    yield from (f"{name} requires {key}" for key in schema.get("required", []))
    inner = [(f"{name}.{key}", each) for key, each in schema.get("properties", {}).items()]
    inner += [(name, each) for each in schema.get("anyOf", [])]
    inner += [
        (f"{name}[]", schema[key]) for key in ("items", "additionalProperties") if isinstance(schema.get(key), dict)
    ]
    for inner_name, each in inner:
        yield from schema_facts(inner_name, each)


def data_facts(name, annotation):
    if typing.is_typeddict(annotation):
        for key, each in typing.get_type_hints(annotation).items():
            yield f"{name}.{key}"
            if key not in ("locator", "next") or name == "data read_section":
                yield from data_facts(f"{name}.{key}", each)
    for each in typing.get_args(annotation):
        yield from data_facts(name, each)


def tool_facts():
    for tool in host.all_tools():
        yield from schema_facts(f"schema {tool.name}", tool.input_schema)
        yield from data_facts(f"data {tool.name}", getattr(tiny_context, tool.name).__annotations__["return"])


def help_of(program, *words):
    command = [os.path.join(os.path.dirname(sys.executable), program), *words, "--help"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def command_facts():
    programs = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["scripts"]
    commands = re.findall(r"(?m)^  (\w+) ", help_of("tiny-context"))
    for words in [
        *([each] for each in programs if each != "tiny-context"),
        *(["tiny-context", each] for each in commands),
    ]:
        yield f"command {' '.join(words)}"
        # Options are listed at the start of a line, or only in the usage.
        listed = "\n".join(re.findall(r"(?m)^  -.*?(?=  |$)|^usage:.*", help_of(*words)))
        yield from (f"command {' '.join(words)} {flag}" for flag in re.findall(r"(?<![\w-])--?[a-z][\w-]*", listed))


def value_facts(name, value):
    if isinstance(value, list):
        for each in value:
            yield from value_facts(name, each)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield f"{name}.{key}" + (f" = {each}" if key in ("version", "type", "mode", "status") else "")
            yield from value_facts(f"{name}.{key}", each)


def stored_format_facts():
    examples = REPOSITORY / "examples"
    profile, invoices = examples / "profile/invoices.json", examples / "profile/invoices"
    yield from value_facts("profile", json.loads(profile.read_text()))
    with tempfile.TemporaryDirectory() as scratch:
        tables = {side: Path(scratch, f"{side}.csv") for side in "ab"}
        tables["a"].write_text("id,n\n1,1\n2,2\n")
        tables["b"].write_text("id,n\n1,5\n3,3\n")
        records = {"a": examples / "records/before.jsonl", "b": examples / "records/after.jsonl"}
        for name, tool, arguments in [
            ("document-diff", "diff_files", {"a": examples / "terms/before.md", "b": examples / "terms/after.md"}),
            ("table-diff", "diff_files", tables),
            ("record-diff", "diff_files", records | {"mode": "records", "key": ["/id"], "fields": ["/price"]}),
            ("matches", "extract", {"path": invoices, "kind": "emails"}),
            ("profile-batch", "extract", {"path": invoices, "profile": profile}),
        ]:
            reply = tiny_context.call(tool, arguments | {"out": (out := Path(scratch, f"{name}.jsonl"))})
            yield from value_facts(f"data {tool}", reply.data)
            yield from value_facts(f"report {name}", [json.loads(line) for line in out.read_text("utf-8").splitlines()])


def surface():
    return {*python_facts(), *tool_facts(), *command_facts(), *stored_format_facts()}


def test_the_public_surface_only_grows_and_on_purpose():
    recorded, current = set(SNAPSHOT.read_text("utf-8").splitlines()), surface()
    assert sorted(recorded - current) == [], "released, so these must stay"
    assert sorted(current - recorded) == [], "new, and permanent once released: record them if that is meant"


if __name__ == "__main__":
    recorded = SNAPSHOT.read_text("utf-8").splitlines() if SNAPSHOT.exists() else []
    SNAPSHOT.write_text("".join(f"{fact}\n" for fact in sorted({*recorded, *surface()})), "utf-8")
