"""validate_file with a JSON Schema."""

import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from validating import against, messages, places, validate

from tiny_context import ToolError, call
from tiny_context.host import CallContext

PEOPLE = {
    "properties": {
        "people": {
            "items": {"properties": {"age": {"type": "integer"}}, "required": ["name"]},
        }
    }
}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.json", '{"people": [\n  {"name": "é", "age": "x"},\n  {"age": 3}]}', [(2, 24), (3, 3)]),
        ("a.jsonl", '{}\n{"people": [{"name": 1, "age": "x"}, {}]}\n', [(2, 32), (2, 38)]),
        ("a.yaml", "a: 1\n---\npeople:\n  - name: é\n    age: x\n  - age: 3\n", [(5, 10), (6, 5)]),
        ("a.toml", "[[people]]\nname = '''\n[x]'''\n\"age\" = 'x' # y\n[[people]]\nage = 3\n", [(4, 9), (5, 1)]),
        ("b.toml", "t = 1979-05-27 07:32:00Z\npeople = [{name = 1, age = 'x'},\n  {}]", [(2, 28), (3, 3)]),
    ],
)
def test_failures_are_placed_in_the_source(write, name, text, expected):
    reply = against(write, PEOPLE, name, text)
    assert places(reply) == expected
    assert [each["pointer"] for each in reply.data["problems"]] == ["/people/0/age", "/people/1"]
    assert messages(reply) == ['expected integer, found string "x"', 'missing required property "name"']


def test_a_slip_in_json_does_not_hide_the_schema_failures(write):
    assert places(against(write, PEOPLE, "a.json", '{"people": [{},]}')) == [(1, 13), (1, 15)]


def test_a_schema_that_was_not_applied_is_not_claimed(write):
    reply = against(write, PEOPLE, "a.json", '{"people": [')
    assert "schema.json" not in reply.text
    assert "not checked against the schema" in reply.text


def test_one_fault_in_many_records_is_one_entry(write):
    records = "".join(f'{{"n": "{number}"}}\n' for number in range(3000))
    reply = against(write, {"properties": {"n": {"type": "integer"}}}, "a.jsonl", records)
    [problem] = reply.data["problems"]
    assert (problem["count"], problem["line"], reply.data["errors"]) == (3000, 1, 3000)
    assert [problem["places"][index]["line"] for index in (0, -1)] == [2, 3000]
    assert "3,000 like this, on lines 1, 2, 3, 4, 5, 6, 7, … 3000" in reply.text


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf"])
def test_the_closest_branch_is_reported(write, keyword):
    circle = {"type": "object", "properties": {"kind": {"const": "circle"}}}
    sides = {"w": {"type": "number"}, "h": {"type": "number"}}
    box = {"type": "object", "properties": {"kind": {"const": "box"}, **sides}}
    schema = {keyword: [{"type": "string"}, circle, box]}
    reply = against(write, schema, "a.yaml", "kind: box\nw: a\nh: b\n")
    assert places(reply) == [(2, 4), (3, 4)]
    assert messages(reply)[0] == f'expected number, found string "a" (closest {keyword} branch: 3 of 3)'
    assert messages(against(write, schema, "a.json", "1")) == ["expected string or object, found integer 1"]
    assert messages(against(write, schema, "a.yaml", "kind: dot")) == ['"dot" is not one of "circle", "box"']


def test_yaml_words_keys_and_dates_fail_nothing_by_accident(write):
    properties = {"on": {}, "200": {}, "day": {"type": "string", "format": "date"}, "country": {"const": "NO"}}
    schema = {"properties": properties, "required": [*properties], "additionalProperties": False}
    assert against(write, schema, "a.yaml", "on: push\n200: ok\nday: 2024-02-29\ncountry: NO\n").data["problems"] == []
    reply = against(write, {"items": {"type": "boolean"}}, "a.yaml", "- yes\n- 'yes'\n")
    assert (places(reply, "warning"), places(reply)) == ([(1, 3)], [(2, 3)])


def test_a_format_miss_is_a_warning_and_decides_no_branch(write):
    formats = ["email", "date-time", "uri", "uuid", "ipv4", "duration", "hostname"]
    schema = {"prefixItems": [{"anyOf": [{"format": name}]} for name in formats]}
    good = [
        "a@b.c",
        "2024-02-29T10:00:00Z",
        "https://a.b/c?d",
        "0" * 8 + "-0000" * 4 + "0" * 8,
        "1.2.3.4",
        "P1D",
        "a.b",
    ]
    assert against(write, schema, "a.json", json.dumps(good)).data["problems"] == []
    reply = against(write, schema, "a.json", json.dumps([each + " " for each in good]))
    assert (reply.data["valid"], reply.data["warnings"]) == (True, len(formats))
    assert "not checked: colour" in against(write, {"format": "colour"}, "a.json", '"red"').text


@pytest.mark.parametrize(
    ("schema", "text", "is_valid"),
    [
        ({"multipleOf": 0.01}, "19.99", True),
        ({"multipleOf": 0.01}, "19.995", False),
        ({"multipleOf": 3}, "1e999999999", False),
        ({"maximum": 9007199254740992}, "9007199254740992.5", False),
        ({"type": "integer"}, "1.0", True),
        ({"type": "integer"}, "9" * 5000, True),
        ({"uniqueItems": True}, "[1, true]", True),
        ({"uniqueItems": True}, '[{"a": 1}, {"a": 1.0}]', False),
        ({"pattern": "^\\p{Lu}"}, '"É"', True),
        ({"pattern": "^\\d$"}, '"٣"', False),
        ({"pattern": "^a$"}, '"a\\n"', False),
        ({"patternProperties": {"^\\p{Lu}": {}}, "unevaluatedProperties": False}, '{"É": 1}', True),
        ({"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": False}, '{"a": 1, "b": 2}', False),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "null"}]}, "[1]", False),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "prefixItems": [False]}, "[1]", True),
    ],
)
def test_verdicts(write, schema, text, is_valid):
    assert against(write, schema, "a.json", text).data["valid"] is is_valid


keys = st.sampled_from("ab")
leaves = st.none() | st.booleans() | st.integers(0, 3) | st.sampled_from(["", "a", "ab"])
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner), max_leaves=4)
rules = {
    "type": st.sampled_from(["string", "number", "object", "array", "boolean", ["integer", "null"]]),
    "enum": st.lists(leaves, min_size=1, max_size=3),
    "minimum": st.integers(0, 3),
    "exclusiveMaximum": st.integers(0, 3),
    "minLength": st.integers(0, 2),
    "maxItems": st.integers(0, 2),
    "required": st.lists(keys, unique=True),
    "additionalProperties": st.booleans(),
}
simple = st.one_of([st.fixed_dictionaries({name: rule}) for name, rule in rules.items()])
schemas = st.recursive(
    simple,
    lambda inner: st.builds(
        dict.__or__,
        simple,
        st.fixed_dictionaries({"properties": st.dictionaries(keys, inner), "items": inner})
        | st.dictionaries(st.sampled_from(["anyOf", "oneOf"]), st.lists(inner, min_size=1, max_size=2)),
    ),
    max_leaves=4,
)


@settings(max_examples=150)
@given(schemas, values)
def test_verdicts_agree_with_the_unmodified_library(write, schema, value):
    expected = jsonschema.Draft202012Validator(schema).is_valid(value)
    assert against(write, schema, "a.json", json.dumps(value)).data["valid"] is expected


def test_a_recursive_schema_reaches_the_deepest_level(write):
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "array", "items": {"$ref": "#"}}
    assert places(against(write, schema, "a.json", "[" * 256 + "1" + "]" * 256)) == [(1, 257)]


@pytest.mark.parametrize("identity", [{}, {"$id": "https://schemas.invalid/v1/main.json"}, {"$id": "urn:x:main"}])
def test_local_references_resolve(write, identity):
    write("s/parts/a.yaml", "components:\n  age: {$ref: ../count.json}\n")
    write("s/count.json", '{"minimum": 0}')
    write("s/main.json", json.dumps({**identity, "items": {"$ref": "parts/a.yaml#/components/age"}}))
    assert places(validate(write("a.json", "[1, -1]"), "s/main.json")) == [(1, 5)]


def test_a_remote_reference_is_reported_and_the_rest_is_checked(write):
    schema = {"properties": {"a": {"$ref": "https://schemas.invalid/a.json"}, "b": {"type": "null"}}}
    reply = against(write, schema, "a.json", '{"a": 1, "b": 2}')
    assert places(reply) == [(1, 7), (1, 15)]
    assert "https://schemas.invalid/a.json is remote" in messages(reply)[0]
    unused = against(write, schema, "a.json", "{}")
    assert unused.data["valid"]
    assert "never fetched" in unused.text


def test_references_stay_within_the_roots(write, tmp_path):
    write("outside.json", "{}")
    write("in/s.json", '{"$ref": "../outside.json"}')
    arguments = {"path": write("in/a.json", "1"), "schema": "in/s.json"}
    with pytest.raises(ToolError, match="outside the allowed folders"):
        call("validate_file", arguments, context=CallContext(roots=(tmp_path / "in",)))


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ('{"type": "object",}', "not valid JSON at line 1, column 18"),
        ('{"items":\n {"type": "strng"}}', 'line 2, column 11, /items/type: "strng" is not one of'),
        ('{"$ref": "#/x", "x": {"minimum": "1"}}', "/x/minimum: expected number"),
        ('{"pattern": "("}', "not a valid pattern"),
        ('{"$defs": {"name": {}}, "items": {"$ref": "#/$defs/nmae"}}', "Did you mean #/$defs/name?"),
        ('{"$ref": "gone.json"}', "gone.json: no such file"),
        ('{"$ref": "#"}', "circle"),
        ("[]", "one object"),
    ],
)
def test_a_broken_schema_is_an_error_about_the_schema(write, schema, words):
    with pytest.raises(ToolError, match=r"The schema s\.json can't be used") as raised:
        validate(write("a.json", "1"), write("s.json", schema))
    assert words in str(raised.value)


def test_a_runaway_pattern_ends(write, monkeypatch):
    monkeypatch.setattr("tiny_context.engines.validate.schema.patterns.RUNAWAY_SECONDS", 0.1)
    with pytest.raises(ToolError, match=r"pattern .* ran past the limit"):
        against(write, {"pattern": "^(a|aa)+$"}, "a.json", json.dumps("a" * 80 + "b"))


def test_a_schema_is_refused_for_a_file_that_has_no_values(write):
    with pytest.raises(ToolError, match="a schema applies to"):
        against(write, {}, "a.md", "# Title")
