"""diff_files on JSON records."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiny_context import ToolError, diff_files


@pytest.fixture
def compare(write):
    def compare_records(before, after, extension="jsonl", key=("/id",), **arguments):
        files = {"a": write(f"a.{extension}", before), "b": write(f"b.{extension}", after)}
        return diff_files(**files, mode="records", key=list(key), **arguments)

    return compare_records


def report(reply):
    return [
        json.loads(line, parse_float=Decimal) for line in Path(reply.data["out"]).read_text("utf-8").split("\n")[:-1]
    ]


def counts(added=0, removed=0, changed=0, unchanged=0):
    return {"added": added, "removed": removed, "changed": changed, "unchanged": unchanged}


def test_values_that_python_takes_for_equal_all_differ(compare):
    values = [
        "",
        ',"v":null',
        ',"v":false',
        ',"v":0',
        ',"v":""',
        ',"v":"0"',
        ',"v":true',
        ',"v":1',
        ',"v":[]',
        ',"v":{}',
    ]
    pairs = [(before, after) for before in values for after in values]
    before, after = ("".join(f'{{"id":{n}{pair[side]}}}\n' for n, pair in enumerate(pairs)) for side in (0, 1))
    assert compare(before, after).data["counts"] == counts(changed=90, unchanged=10)


def test_spelling_and_key_order_do_not_count_but_array_order_does(compare):
    before = '{"id":1,"a":1.50,"b":100,"c":"é"}\n{"id":2,"tags":[1,2]}\n'
    reply = compare(before, '{"id":2,"tags":[2,1]}\n{"c":"\\u00e9","b":1e2,"a":1.5,"id":1.0}\n')
    assert reply.data["counts"] == counts(changed=1, unchanged=1)
    assert "changed /id=2 [b lines 1]: /tags: [1,2] → [2,1]" in reply.text


def test_long_numbers_are_never_rounded(compare):
    before = '{"id":9007199254740993,"v":0.10000000000000000000000000000001}\n{"id":9007199254740992,"v":1}\n'
    reply = compare(before, before.replace("0001}", "0002}"), out="changes.jsonl")
    summary, row = report(reply)
    assert (summary["version"], summary["counts"]) == (1, counts(changed=1, unchanged=1))
    assert row["key"] == {"/id": 9007199254740993}
    assert row["fields"][0]["after"] == {"present": True, "value": Decimal("0.10000000000000000000000000000002")}
    assert "0.10000000000000000000000000000001 → 0.10000000000000000000000000000002" in reply.text
    assert "0.10000000000000000000000000000002" in json.dumps(reply.data)


def test_an_id_s_type_matters(compare):
    assert compare('{"id":1}\n{"id":true}\n', '{"id":"1"}\n{"id":true}\n').data["counts"] == counts(1, 1, 0, 1)


def test_fields_and_ignore_narrow_the_comparison_and_are_repeated(compare):
    before, after = '{"id":1,"a/b":1,"m":{"at":1,"by":"x"}}\n', '{"id":1,"a/b":2,"m":{"at":2,"by":"x"}}\n'
    reply = compare(before, after, fields=["/m"], ignore=["/m/at"])
    assert reply.data["identical"]
    assert "Compared only: /m\nIgnored: /m/at" in reply.text
    assert "/a~1b: 1 → 2" in compare(before, after, fields=["/a~1b"]).text


def test_an_envelope_and_a_compound_key(compare):
    def envelope(price):
        rows = [{"shop": "a", "sku": 1, "price": 5}, {"shop": "b", "sku": 1, "price": price}]
        return json.dumps({"page": price, "data": {"rows": rows}}, indent=1)

    reply = compare(envelope(6), envelope(7), "json", key=["/shop", "/sku"], records_path="/data/rows")
    assert 'changed /shop="b", /sku=1 [b lines 10-14]: /price: 6 → 7' in reply.text
    with pytest.raises(ToolError, match="Set records_path to /data/rows"):
        compare(envelope(6), envelope(7), "json")


@pytest.mark.parametrize(
    ("third", "message"),
    [
        ('{"id":1}', "duplicate ID /id=1 at line 3, first at line 1"),
        ('{"id":1.0,"v":2}', "duplicate ID /id=1.0 at line 3"),
        ('{"v":1}', "ID /id is missing at line 3"),
        ('{"id":""}', "ID /id is empty at line 3"),
        ('{"id":null}', r"ID /id is empty \(null\) at line 3"),
        ('{"id":[3]}', "ID /id is an array"),
        ('{"id":3,"v":{"x":1,"x":2}}', 'line 3, column 20: duplicate key "x"'),
        ('{"id":3,"v":NaN}', "line 3, column 13: NaN"),
        ('{"id":3', "line 3"),
        ('{"id":3,"v":' + "[" * 300 + "]" * 300 + "}", "256 levels"),
    ],
)
@pytest.mark.parametrize("extension", ["jsonl", "json"])
def test_a_faulty_record_is_refused_with_its_position(compare, extension, third, message):
    def joined(*records):
        return "\n".join(records) if extension == "jsonl" else "[" + ",\n".join(records) + "]"

    sound, faulty = joined('{"id":1}', '{"id":2}'), joined('{"id":1}', '{"id":2}', third)
    for name, files in (("a", (faulty, sound)), ("b", (sound, faulty))):
        with pytest.raises(ToolError, match=f"{name}.{extension}: .*{message}"):
            compare(*files, extension)


def test_a_field_in_neither_file_is_refused(compare):
    with pytest.raises(ToolError, match=r"/prise is in neither file\. Did you mean /price"):
        compare('{"id":1,"price":2}\n', '{"id":1,"price":2}\n', fields=["/prise"])
    assert compare('{"id":1}\n', '{"id":1,"new":2}\n', fields=["/new"]).data["counts"] == counts(changed=1)


def test_a_key_is_suggested_and_never_guessed(compare):
    before = '{"kind":"x","n":1,"user":{"mail":"a"}}\n{"kind":"x","n":2,"user":{"mail":"b"}}\n'
    with pytest.raises(ToolError, match=r"needs key.*Unique in both files: /user/mail\.") as caught:
        compare(before, before.replace("2", "1"), key=[])
    assert diff_files(**caught.value.follow_ups[0].arguments).data["counts"] == counts(changed=1, unchanged=1)


def test_a_key_alone_asks_for_records_in_any_format(write):
    write("a.yaml", "- id: 1\n  v: 1.10\n- id: 2\n")
    write("b.json", '[{"id": 1, "v": 1.1}]')
    assert diff_files(a="a.yaml", b="b.json", key=["id"]).data["counts"] == counts(removed=1, unchanged=1)


def test_an_empty_file_holds_no_records(compare):
    assert compare("", '{"id":1}\n').data["counts"] == counts(added=1)


def test_a_short_preview_shows_every_kind_and_paging_shows_each_change_once(compare):
    before = "".join(f'{{"id":{number},"v":1}}\n' for number in range(150))
    after = "".join(f'{{"id":{number},"v":2}}\n' for number in range(50, 200))
    reply = compare(before, after)
    assert {change["type"] for change in reply.data["changes"]} == {"added", "removed", "changed"}
    assert "Preview clipped: 20 of 200" in reply.text
    pages = [compare(before, after, offset=offset, max_hunks=70).data["changes"] for offset in (0, 70, 140)]
    assert sorted(change["key"]["/id"] for page in pages for change in page) == list(range(200))


def test_a_change_deep_in_a_long_value_stays_in_sight(compare):
    before = json.dumps({"id": 1, "body": "x " * 50_000 + "old" + " y" * 50_000})
    reply = compare(before, before.replace("old", "new"))
    assert "x old y" in reply.text
    assert "x new y" in reply.text
    assert "clipped" in reply.text


def test_records_beyond_what_memory_holds_go_to_disk(compare, monkeypatch):
    monkeypatch.setattr("tiny_context.engines.diff.rows.records._TEXT_IN_MEMORY", 100)
    monkeypatch.setattr("tiny_context.engines.diff.rows.records._TEXT_KEPT_AS_VALUES", 50)
    before = "".join(f'{{"id":{number},"v":"é{number % 2}"}}\n' for number in range(40))
    reply = compare(before, before.replace("é1", "é2"))
    assert reply.data["counts"] == counts(changed=20, unchanged=20)
    assert 'changed /id=39 [b lines 40]: /v: "é1" → "é2"' in reply.text


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=4,
)
_PLANS = st.dictionaries(
    st.integers(0, 10**20) | st.text("ab1", min_size=1),
    st.tuples(st.sampled_from(["added", "removed", "changed", "unchanged"]), _VALUES),
    max_size=12,
)


@given(plan=_PLANS, rng=st.randoms(use_true_random=True), extension=st.sampled_from(["jsonl", "json"]))
def test_planted_edits_are_recovered_under_any_shuffle(compare, plan, rng, extension):
    def written(left_out, revision):
        records = []
        for identity, (fate, value) in plan.items():
            fields = [("id", identity), ("value", value), ("revision", revision if fate == "changed" else 0)]
            records += [dict(rng.sample(fields, 3))] if fate != left_out else []
        rng.shuffle(records)
        return json.dumps(records, indent=1) if extension == "json" else "\n".join(map(json.dumps, records))

    reply = compare(written("added", 1), written("removed", True), extension, out="changes.jsonl")
    fates = [fate for fate, _ in plan.values()]
    assert reply.data["counts"] == {fate: fates.count(fate) for fate in counts()}
    _, *rows = report(reply)
    assert {row["key"]["/id"]: row["type"] for row in rows} == {
        k: fate for k, (fate, _) in plan.items() if fate != "unchanged"
    }
    assert all([each["field"] for each in row["fields"]] == ["/revision"] for row in rows if row["type"] == "changed")
