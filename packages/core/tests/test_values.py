"""The Values view, and file_map's outline of JSON, JSONL, YAML, TOML and XML."""

import json
from decimal import Decimal

import pytest

from tiny_context import ToolError, call
from tiny_context.inputs.paths import open_source
from tiny_context.views.values import load_values


def outline(path, depth=8):
    entries = call("file_map", {"path": path, "depth": depth}).data["outline"]
    return [(each["level"], each["title"], each["locator"]["lines"], each["detail"]) for each in entries]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"n": 9007199254740993.10,\n"id": 12345678901234567890123, "day": "2024-01-02"}'),
        ("a.yaml", "n: 9007199254740993.10\nid: 12345678901234567890123\nday: 2024-01-02\n"),
        ("a.toml", "n = 9_007_199_254_740_993.10\nid = 12345678901234567890123\nday = 2024-01-02\n"),
    ],
)
def test_numbers_are_exact_and_dates_are_text(write, name, text):
    [document] = load_values(open_source(write(name, text)))
    assert document.value == {"n": Decimal("9007199254740993.1"), "id": 12345678901234567890123, "day": "2024-01-02"}
    assert str(document.value["n"]) == "9007199254740993.10"
    assert document.locate(("id",)).key == (2, 1)


def test_yaml_merges_and_scalars(write):
    text = (
        "a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc: {x: 0, <<: [*a, *b]}\nd: [~, 0x1F, 1e3, 12:30, !!str 1, '2', no]\n"
    )
    [document] = load_values(open_source(write("a.yaml", text)))
    assert document.value["c"] == {"x": 0, "y": 2, "z": 4}
    assert document.value["d"] == [None, 31, 1000, "12:30", "1", "2", "no"]


def test_records_are_merged_and_optional_keys_marked(write):
    users = [{"id": 1, "tags": []}, {"id": 2.5, "tags": ["a", 1], "home": {"city": None}}]
    assert outline(write("a.json", json.dumps({"users": users, "next": None}, indent=1))) == [
        (1, "users", "2-17", "array[2] of object"),
        (2, "id", "4", "number"),
        (2, "tags", "5", "array[0-2] of (string | integer)"),
        (2, "home", "13-15", "object with 1 key, optional: in 1 of 2"),
        (3, "city", "14", "null"),
        (1, "next", "18", "null"),
    ]


def test_an_object_keyed_by_id_is_merged_too(write):
    path = write("a.json", json.dumps({f"u{number}": {"name": "x"} for number in range(500)}))
    assert outline(path) == [
        (1, "*", "1", '500 keys such as "u0", each object with 1 key'),
        (2, "name", "1", "string"),
    ]


def test_jsonl_finds_a_late_key_and_counts_bad_lines(write):
    path = write("a.jsonl", '{"a": 1}\n' * 3000 + '{"x": 1,}\n{"a": 2, "late": true}\n{"a": ')
    assert outline(path) == [(1, "a", "1", "integer"), (1, "late", "3002", "boolean, optional: in 1 of 3,001")]
    assert "Left out: 2 lines of invalid JSON, first at line 3001" in call("file_map", {"path": path}).text


def test_each_yaml_document_is_an_entry(write):
    path = write("a.yaml", "kind: Service\nmetadata:\n  name: web\n\n# next\n---\nscript: |\n  a\n  b\n\nz: 1\n")
    assert [each[:3] for each in outline(path, 2)] == [
        (1, "document 1: Service web", "1-3"),
        (2, "kind", "1"),
        (2, "metadata", "2-3"),
        (1, "document 2", "7-11"),
        (2, "script", "7-9"),
        (2, "z", "11"),
    ]


def test_toml_tables(write):
    path = write("a.toml", "[tool.a]\nx = [\n  1,\n]\n\n[[bin]]\nname = 'a'\n[[bin]]\nname = 'b'\n")
    assert outline(path) == [
        (1, "tool", "1-4", "object with 1 key"),
        (2, "a", "1-4", "object with 1 key"),
        (3, "x", "2-4", "array[1] of integer"),
        (1, "bin", "6-9", "array[2] of object with 1 key"),
        (2, "name", "7", "string"),
    ]


def test_xml_elements(write):
    path = write("a.xml", '<r xmlns:p="u">\n<item id="1" x="y">\n<p:note>t</p:note>\n</item>\n<item id="2"/>\n</r>')
    assert outline(path) == [
        (1, "r", "1-6", ""),
        (2, "item", "2-4", "×2, @id @x?"),
        (3, "p:note", "3", "optional: in 1 of 2, text"),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{\n"a": }'),
        ("a.jsonl", "\n{x"),
        ("a.yaml", "a: 1\n b: 2"),
        ("a.toml", "\na"),
        ("a.xml", "<a>\n</b>"),
    ],
)
def test_a_file_that_does_not_parse_gives_the_position_and_the_next_call(write, name, text):
    with pytest.raises(ToolError, match="at line 2, column") as raised:
        outline(write(name, text))
    assert [each.tool for each in raised.value.follow_ups] == ["validate_file"]


def test_a_duplicate_key_is_noted(write):
    assert 'duplicate key "a"' in call("file_map", {"path": write("a.json", '{"a": 1, "a": "x"}')}).text
    assert outline("a.json") == [(1, "a", "1", "string")]
