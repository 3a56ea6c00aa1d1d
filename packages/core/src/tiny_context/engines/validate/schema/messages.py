"""A validator's errors as short sentences, with each `anyOf` reduced to its closest branch."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from jsonschema import ValidationError

from tiny_context.engines.validate.schema.keywords import Remark, failures
from tiny_context.model.errors import nearest
from tiny_context.model.values import KeyPath, Severity, preview, type_name
from tiny_context.reply.phrases import count, listing, one_line

_COMPARISONS = {
    "minimum": "is less than the minimum",
    "maximum": "is greater than the maximum",
    "exclusiveMinimum": "must be greater than",
    "exclusiveMaximum": "must be less than",
    "multipleOf": "is not a multiple of",
}
_SIZES = {"Length": "character", "Items": "item", "Properties": "key"}


class Failure(NamedTuple):
    error: ValidationError
    path: KeyPath
    rule_path: KeyPath
    """The way through the schema to the rule that failed."""
    branch: str = ""

    @property
    def severity(self) -> Severity:
        return "warning" if isinstance(self.error, Remark) and self.keyword != "$ref" else "error"

    @property
    def keyword(self) -> str:
        return str(self.error.validator)

    @property
    def is_about_key(self) -> bool:
        return self.keyword in ("unexpected", "required") or "propertyNames" in self.rule_path

    @property
    def group(self) -> Hashable:
        error = self.error
        if self.keyword == "unexpected":
            return self.rule_path, self.path[-1]
        particular = error.validator_value if self.keyword == "required" else None
        return self.rule_path, error.message if self.keyword.startswith("dependen") else particular

    @property
    def message(self) -> str:
        return _message(self) + self.branch


def explained(errors: Iterable[ValidationError], path: KeyPath = (), rules: KeyPath = ()) -> Iterator[Failure]:
    for error in errors:
        failure = Failure(error, (*path, *error.path), (*rules, *error.schema_path))
        if failure.keyword not in ("anyOf", "oneOf") or error.cause is None:
            yield failure
            continue
        branches = [list(explained(failures(each), failure.path, failure.rule_path)) for each in error.cause.args]
        fitting = [branch for branch in branches if not _is_wrong_type(branch, len(failure.path))]
        if len(rivals := fitting or branches) > 1 and (merged := _merged(failure, rivals)):
            yield merged
            continue
        number, closest = min(enumerate(branches, 1), key=lambda each: _distance(each[1], len(failure.path)))
        label = f" (closest {failure.keyword} branch: {number} of {len(branches)})"
        yield from (each._replace(branch=each.branch or label) for each in closest)


def _is_wrong_type(branch: list[Failure], depth: int) -> bool:
    return any(len(each.path) == depth and each.keyword in ("type", "None") for each in branch)


def _distance(branch: list[Failure], depth: int) -> tuple[bool, bool, int, int]:
    """Least for the branch that the author meant: one of the right type, whose tag (`kind: circle`) matches."""
    wrong_tag = any(len(each.path) <= depth + 1 and len(_choices(each)) == 1 for each in branch)
    own = sum(len(each.path) == depth or (len(each.path), each.keyword) == (depth + 1, "unexpected") for each in branch)
    return _is_wrong_type(branch, depth), wrong_tag, own, len(branch)


def _choices(failure: Failure) -> list[Any]:
    rule: Any = failure.error.validator_value
    return [rule] if failure.keyword == "const" else rule if failure.keyword == "enum" else []


def _merged(failure: Failure, branches: list[list[Failure]]) -> Failure | None:
    """When every branch fails in the same place on its type, or on its constants, name them all."""
    for keywords in (("type",), ("const", "enum")):
        for candidate in branches[0]:
            if len(candidate.path) > len(failure.path) + (keywords != ("type",)):
                continue
            alike = [
                next((each for each in branch if each.path == candidate.path and each.keyword in keywords), None)
                for branch in branches
            ]
            if all(alike):
                allowed = [one for each in alike if each for one in _choices(each) or _types(each)]
                error = ValidationError("", keywords[-1], validator_value=allowed, instance=candidate.error.instance)
                return candidate._replace(error=error)
    return None


def _types(failure: Failure) -> list[str]:
    types: Any = failure.error.validator_value
    return [types] if isinstance(types, str) else list(types)


def _message(failure: Failure) -> str:
    error, keyword = failure.error, failure.keyword
    value: Any = error.instance
    rule: Any = error.validator_value
    schema: Any = error.schema
    shown = preview(value)
    if keyword in _COMPARISONS:
        strict = schema.get("exclusive" + keyword.title()) is True
        return f"{shown} {_COMPARISONS['exclusive' + keyword.title() if strict else keyword]} {preview(rule)}"
    if keyword[3:] in _SIZES and keyword[:3] in ("min", "max"):
        size = count(len(value), _SIZES[keyword[3:]])
        return f"{shown} has {size}, {'fewer' if keyword[:3] == 'min' else 'more'} than {keyword} {rule}"
    match keyword:
        case "type" if isinstance(error, Remark):
            return f"{value} is a boolean only in YAML 1.1; write true or false"
        case "type":
            found = shown if value is None else f"{type_name(value)} {shown}"
            return f"expected {' or '.join(dict.fromkeys(_types(failure)))}, found {found}"
        case "required":
            strays = [key for key in islice(value, 200) if key not in schema.get("properties", ())]
            similar = "".join(f"; is {preview(key)} meant to be it?" for key in nearest(rule, strays, 1, 0.75))
            return f"missing required property {preview(rule)}{similar}"
        case "unexpected" if isinstance(key := failure.path[-1], str):
            unused = [name for name in schema.get("properties", ()) if name not in value]
            similar = "".join(f"; did you mean {preview(name)}?" for name in nearest(key, unused, 1))
            return f"additional property {preview(key)} is not allowed{similar}"
        case "enum":
            return f"{shown} is not one of {listing(list(dict.fromkeys(preview(each, 40) for each in rule)), 12)}"
        case "const":
            return f"expected the constant {preview(rule)}, found {shown}"
        case "pattern":
            return f"{shown} does not match the pattern {one_line(rule, 120)}"
        case "format":
            return f"{shown} is not a valid {rule} (format)"
        case "uniqueItems":
            return f"{shown} repeats item {rule}, and items must be unique"
        case "oneOf":
            return f"{shown} matches oneOf branches {error.message}, and must match exactly one"
        case "not":
            keys = rule.get("required") if isinstance(rule, dict) and len(rule) == 1 else None
            return f"must not have {' with '.join(map(preview, keys))}" if keys else f'{shown} is ruled out by "not"'
        case "contains":
            return 'no item matches the schema under "contains"'
        case "items" | "additionalItems" | "unevaluatedItems":
            return f"has {count(len(value), 'item')}, and {keyword} rules out the extra ones"
        case "$ref":
            return f"not checked: the $ref {one_line(rule)} is remote, and is never fetched. Point it at a local copy"
        case "None":
            return "the schema allows no value here"
    return one_line(error.message)
