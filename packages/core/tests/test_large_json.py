"""JSON that is too large to hold. Counting small files as large must change no answer."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tiny_context import ToolError, call

SCHEMA = {
    "items": {"$ref": "#/$defs/order"},
    "uniqueItems": True,
    "maxProperties": 100,
    "properties": {"data": {"type": "array", "items": {"$ref": "#/$defs/order"}, "maxItems": 7}, "meta": {"const": 1}},
    "additionalProperties": {"$ref": "#/$defs/order"},
    "$defs": {"order": {"type": "object", "required": ["id"], "properties": {"price": {"minimum": 0}}}},
}


def orders(is_changed=False):
    rng = random.Random(1)
    found = [
        {"id": at, "price": rng.randrange(9_000) / 100, "tags": ["é", "b]"][: at % 3], "to": {"city": f"C{at % 4}"}}
        for at in range(240)
    ]
    found[70]["lines"] = [{"sku": f"s{at}"} for at in range(90)]
    if is_changed:
        found[5]["price"], found[70]["lines"][80]["sku"], found[200]["to"]["city"] = -1, "other", "Oslo"
        found.insert(100, found.pop(150) | {"id": 999})
    return found


SHAPES = {
    "array": (lambda records: records, "."),
    "envelope": (lambda records: {"meta": {"page": 1}, "data": records, "next": None}, ".data"),
    "keyed": (lambda records: {f"k{each['id']}": each for each in records}, "."),
}


@pytest.fixture
def both_ways(monkeypatch):
    """The reply, which must be the same whether or not the files count as large."""

    def answer(tool, arguments):
        try:
            reply = call(tool, arguments)
        except ToolError as error:
            return str(error), None
        return reply.text.rpartition("\n")[0], reply.data

    def compare(tool, part=lambda reply: reply, times=2048 * 256, **arguments):
        monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
        held = answer(tool, arguments)
        with monkeypatch.context() as patch:
            patch.setattr("tiny_context.model.large_values._TIMES_ITS_TEXT", times)
            assert part(answer(tool, arguments)) == part(held)
        return held[0]

    return compare


@pytest.fixture(params=[(shape, indent) for shape in SHAPES for indent in (None, 1)], ids=str)
def start(request, write):
    """Writes a.json and b.json, and gives jq's path to their records."""
    (shape, path), indent = SHAPES[request.param[0]], request.param[1]
    for name in "ab":
        write(f"{name}.json", json.dumps(shape(orders(name == "b")), indent=indent, ensure_ascii=False))
    return path


def test_every_tool_gives_the_same_answer(start, both_ways, write):
    def replied(tool, **arguments):
        return both_ways(tool, times=2048 * 64, **arguments)

    assert "price" in replied("file_map", path="a.json")
    assert "s89" in replied("read_section", path="a.json", locator={"heading": "lines[-1].sku"})
    assert "Other matches" in replied("read_section", path="a.json", locator={"heading": "city"})
    assert "no key path" in replied("read_section", path="a.json", locator={"heading": "data.town"})
    assert "240 | 90" in replied(
        "query_table", path="a.json", sql="SELECT count(*), max(len(lines)), sum(price) FROM t"
    )
    assert "less than the minimum" in replied(
        "validate_file", path="b.json", schema=write("s.json", json.dumps(SCHEMA))
    )
    files = {"a": "a.json", "b": "b.json"}
    assert "Oslo" in replied("diff_files", **files)
    replied("diff_files", **files, mode="records", key=["/id"], records_path="/data" if start == ".data" else None)
    for scope in ({"ignore": ["/*/price"]}, {"fields": ["/data/*/to", "meta"]}, {"ignore": ["/data/5", "k5"]}):
        replied("diff_files", **files, **scope)


PROGRAMS = r"""
@[] | select(.price > 89) | .id
@ | length
@ | map(.price) | add
@[]?.to?.city
@.k7?
@ | keys | .[3]
[@[] | select(.id > 7)] | length
@ | map(.to) | map(.city) | unique
@ | map(.id) | .[]
@[70].lines[-1]
limit(2; @[] | .id) | . + 1
first(@[] | .tags[])
@[3:5] | map(.id)
@ | to_entries[] | .key
@.k7
@[] | "\(.id)|\("a|b")"
[@[].id] + [1] | length
@[] |= 1 | length
@ | type
@[9999]
@[], 1 | type
""".strip().splitlines()


@pytest.mark.parametrize("shape", SHAPES)
def test_jq_gives_the_same_values(shape, both_ways, write):
    def values(reply):
        return reply[1] and [(each["value"], each["count"]) for each in reply[1]["matches"]]

    make, start = SHAPES[shape]
    write("a.json", json.dumps(make(orders()), indent=1))
    for program in PROGRAMS:
        both_ways("extract", values, path="a.json", jq=program.replace("@", start).replace("..k", ".k"))
    assert "[lines " in both_ways("extract", path="a.json", jq=f"{start}[] | select(.id == 200) | .to")


def test_a_program_that_needs_it_all_is_told_what_works(write, monkeypatch):
    write("a.json", json.dumps({"data": orders()}))
    monkeypatch.setenv("TINY_CONTEXT_MAX_MEMORY_MB", "0.2")
    with pytest.raises(ToolError, match="needs all of it at once") as refusal:
        call("extract", {"path": "a.json", "jq": ".data | sort_by(.price) | .[0]"})
    extracted, queried = (call(each.tool, each.arguments) for each in refusal.value.follow_ups)
    assert extracted.data["total"] == 3
    assert "240 rows" in queried.text


def test_a_repeated_key_keeps_its_first_place_and_its_last_value(both_ways, write):
    members = [f'"k{at % 290}": {{"n": {at}}}' for at in range(300)]
    write("a.json", "{\n" + ",\n".join(members) + "\n}")
    assert 'duplicate key "k3" (first at line 5)' in both_ways("validate_file", path="a.json")
    assert "290 | 290" in both_ways("query_table", path="a.json", sql="SELECT count(*), first(n) FROM t")
    assert '"n": 293' in both_ways("read_section", path="a.json", locator={"heading": "k3"})
    assert "293" in both_ways("extract", path="a.json", jq=".[] | select(.n % 290 == 3)")


@pytest.mark.parametrize("levels", [255, 256])
def test_the_limit_on_nesting_holds(both_ways, write, levels):
    write("a.json", f"[{'1,' * 20_000}{'[' * levels}{']' * levels},1]")
    reply = both_ways("validate_file", lambda reply: reply[1], times=2048 * 64, path="a.json")
    assert ("deeper than the limit" in reply) is (levels == 256)


SLIPS = ["", ",", "]", "}", "{", "[", '"', "NaN", " // note\n", "/* a, b */", "'x'", "\n", ":", "1e999", "\\q"]


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(0, 3), st.sampled_from(SLIPS), st.booleans(), st.sampled_from([None, 1]))
def test_faults_are_found_in_the_same_places(both_ways, write, at, removed, slip, is_cut, indent):
    text = json.dumps({"data": orders()[40:120], "more": {f"k{n}": n for n in range(60)}}, indent=indent)
    at = at * len(text) // 10_000
    write("a.json", text[:at] + slip + ("" if is_cut and at > 5_000 else text[at + removed :]))
    # After a break in the structure, the window may find its footing sooner.
    both_ways("validate_file", lambda reply: reply[1]["problems"][:2], path="a.json")
    both_ways("file_map", path="a.json")


def test_rows_of_long_nested_arrays_load_in_order_in_little_memory(write, monkeypatch):
    ring = json.dumps([[at, at + 1] for at in range(500)])
    write("a.json", "[" + ",".join(f'{{"id": {at}, "ring": {ring}}}' for at in range(1_500)) + "]")
    monkeypatch.setenv("TINY_CONTEXT_MAX_MEMORY_MB", "400")
    sql = "SELECT list(id) = range(1500) AS in_order, sum(len(ring)) FROM t"
    assert "true | 750000" in call("query_table", {"path": "a.json", "sql": sql}).text
