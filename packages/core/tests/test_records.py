"""XML and keyed objects as rows, XML for jq, and lock and config files."""

import json

import pytest
from table_files import answer, everything

from tiny_context import ToolError, extract, file_map, query_table, read_section, validate_file

ORDERS = """<shop>
  <name>Mill</name>
  <order id="1">
    <buyer><name>Ada</name><zip>01234</zip></buyer>
    <total currency="EUR">10.10</total>
    <lines><line sku="a" qty="2"/><line sku="b" qty="9"/></lines>
  </order>
  <order id="2" paid="false">
    <buyer><name>Bo</name></buyer>
    <total>9.20</total>
    <lines><line sku="a" qty="10"/></lines>
  </order>
</shop>"""
POM = """<project xmlns="urn:pom"><dependencies><dependency><id>a</id><version>1.10</version></dependency>
</dependencies><build><plugins><plugin><id>p</id></plugin><plugin><id>q</id></plugin></plugins></build></project>"""


def jq(path, program):
    return [match["value"] for match in extract(path=path, jq=program, dedupe=False).data["matches"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.xml", '<r><p id="1" price="0.1" day="2024-01-31"/><p id="2" price="0.2" day="2024-02-01"/></r>'),
        (
            "t.xml",
            '\n<?xml version="1.0"?><a:r xmlns:a="urn:x" xmlns:b="urn:x"><a:p><a:id> 1 </a:id><a:price>0.1</a:price>'
            "<a:day>31.01.2024</a:day></a:p><b:p><b:id>2</b:id><b:price><![CDATA[0.2]]></b:price>"
            "<b:day>01.02.2024</b:day></b:p></a:r>",
        ),
        (
            "t.xml",
            '<r><row><f name="id">1</f><f name="price">0,1</f><f name="day">2024-01-31</f></row>'
            '<row><f name="id">2</f><f name="price">0,2</f><f name="day">2024-02-01</f></row></r>',
        ),
        (
            "t.json",
            '{"a": {"id": 1, "price": 0.1, "day": "2024-01-31"}, "b": {"id": 2, "price": 0.2, "day": "2024-02-01"}}',
        ),
        (
            "t.json",
            '{"id": {"0": 1, "1": 2}, "price": {"0": 0.1, "1": 0.2}, "day": {"0": "2024-01-31", "1": "2024-02-01"}}',
        ),
        (
            "t.toml",
            "v = 3\n[p.a]\nid = 1\nprice = 0.1\nday = 2024-01-31\n[p.b]\nid = 2\nprice = 0.2\nday = 2024-02-01\n",
        ),
        ("t.yaml", "p:\n  a: {id: 1, price: 0.1, day: 2024-01-31}\n  b: {id: 2, price: 0.2, day: 2024-02-01}\n"),
    ],
)
def test_the_same_values_give_the_same_answer(write, name, content):
    assert answer(write(name, content), "SELECT sum(id), sum(price), max(day) FROM t") == [[3, 0.3, "2024-02-01"]]


def test_a_number_that_reads_two_ways_is_settled_as_in_any_table(write):
    rows = '<r><p n="1.200" price="{}"/><p n="2.500" price="3"/></r>'
    assert answer(write("de.xml", rows.format("2,50")), "SELECT sum(n) FROM t") == [[3700]]
    assert answer(write("en.xml", rows.format("2.50")), "SELECT sum(n) FROM t") == [[3.7]]


def test_attributes_and_children_are_columns(write):
    sql = "SELECT id, paid, buyer.name, buyer.zip, total, total_currency, len(lines) FROM t"
    assert answer(write("t.xml", ORDERS), sql) == [
        [1, None, "Ada", "01234", 10.1, "EUR", 2],
        [2, False, "Bo", None, 9.2, None, 1],
    ]


def test_inner_elements_are_rows_with_the_values_of_those_around_them(write):
    path = write("t.xml", ORDERS)
    assert answer(path, "SELECT order_id, sum(qty) FROM t GROUP BY 1 ORDER BY 1", sheet="line") == [[1, 11], [2, 10]]
    assert answer(path, 'SELECT max(buyer.name) FROM "order" o JOIN line ON (id = order_id) WHERE qty = 9') == [["Ada"]]


def test_names_that_collide_and_mixed_text_lose_nothing(write):
    row = '<p id="1"><id>2</id><x:id>3</x:id><title>a <b>big</b> one</title></p>'
    names, rows, _ = everything(write("t.xml", f'<r xmlns:x="urn:x">{row}{row}</r>'))
    assert dict(zip(names, rows[0], strict=True)) == {
        "@id": 1,
        "id": 2,
        "x_id": 3,
        "title": "a big one",
        "title_b": "big",
    }


def test_where_no_elements_are_clearly_the_rows_they_are_listed(write):
    with pytest.raises(ToolError, match=r"plugin \(2 items\), dependency \(1 item\)"):
        query_table(path=write("pom.xml", POM))
    assert answer("pom.xml", "FROM dependency") == [["a", "1.10"]]


def test_a_name_at_several_paths_is_not_guessed(write):
    path = write("t.xml", '<r><n v="1"><n v="2"/><n v="4"/></n><n v="8"/></r>')
    with pytest.raises(ToolError, match="/r/n, /r/n/n"):
        answer(path, "FROM t", sheet="n")
    assert [answer(path, "SELECT sum(v) FROM t", sheet=sheet) for sheet in ("/r/n", "//n")] == [[[9]], [[15]]]


def test_a_feed_of_one_entry_is_still_a_list(write):
    path = write("t.atom", '<feed><link href="a"/><link href="b"/><entry><title>T</title><id>x</id></entry></feed>')
    assert everything(path)[1] == [["T", "x"]]
    assert jq(path, ".feed.entry | length") == ["1"]


def test_files_stack_only_if_their_rows_lie_in_one_place(write):
    write("a.xml", "<bill><total>5</total><fee n='1'/><fee n='2'/></bill>")
    write("b.xml", "<bill><total>7</total><fee n='3'/></bill>")
    with pytest.raises(ToolError, match="different places"):
        answer("*.xml", "SELECT count(*) FROM t")
    assert answer("*.xml", "SELECT sum(total) FROM t", sheet="bill") == [[12]]
    assert answer("*.xml", "SELECT sum(n) FROM t", sheet="fee") == [[6]]


@pytest.mark.parametrize(("content", "cause"), [("<r/>", "no records"), ("<r><p>1</p><p>2</r>", "not valid XML")])
def test_xml_with_no_rows_says_why(write, content, cause):
    with pytest.raises(ToolError, match=cause):
        query_table(path=write("t.xml", content))


@pytest.mark.parametrize(
    ("program", "values"),
    [
        ('[.shop.order[].lines.line[]["@qty"]] | add', ["21"]),
        ('.shop.order[] | select(.total["#text"] > 10) | .buyer.zip', ["01234"]),
        ('[.shop.order[] | select(.["@paid"])] | length', ["0"]),
    ],
)
def test_jq_sees_numbers_booleans_and_one_shape(write, program, values):
    assert jq(write("t.xml", ORDERS), program) == values


def test_a_jq_result_is_located_at_its_element(write):
    (match,) = extract(path=write("t.xml", ORDERS), jq=".shop.order[1].buyer.name").data["matches"]
    assert read_section(path="t.xml", locator=match["locator"]).data["text"] == "    <buyer><name>Bo</name></buyer>\n"


@pytest.mark.parametrize(
    "setting",
    [
        '<add key="DbPassword" value="84512399"/>',
        '<password kind="plain">84512399</password>',
        '<entry key="password">84512399</entry>',
        "<p><name>db.password</name><value>84512399</value></p>",
    ],
)
def test_jq_masks_credentials_in_a_walk(write, setting):
    write("app/a.xml", "<r>\n" + "<line/>\n" * 50 + setting + "</r>")
    assert "********" in (found := extract(path="app", jq=".. | scalars").text)
    assert "84512399" not in found


def test_a_keyed_object_is_rows_even_if_its_records_hold_arrays(write):
    people = {"ada": {"age": 30, "key": "k", "pets": [{"n": 1}]}, "bo": {"age": 5}, "cy": None}
    assert answer(write("t.json", json.dumps(people)), "SELECT _key, age FROM t") == [
        ["ada", 30],
        ["bo", 5],
        ["cy", None],
    ]


def test_a_record_keeps_its_small_maps_but_they_can_be_named(write):
    record = {"name": "kit", "about": "x" * 99, "homes": {"a": {"city": "P"}, "b": {"city": "Q"}}, "needs": {"z": "^1"}}
    path = write("t.json", json.dumps(record))
    assert answer(path, "SELECT name FROM t") == [["kit"]]
    assert answer(path, "FROM homes") == [["a", "P"], ["b", "Q"]]
    assert answer(path, "SELECT key, value FROM t", sheet="needs") == [["z", "^1"]]


def test_two_keyed_objects_are_listed(write):
    pins = {"a": {"version": "==1"}, "b": {"version": "==2"}}
    with pytest.raises(ToolError, match=r"/default \(2 items\), /develop \(2 items\)"):
        query_table(path=write("Pipfile.lock", json.dumps({"_meta": {}, "default": pins, "develop": pins})))


def test_a_long_map_of_values_is_rows(write):
    path = write("t.json", json.dumps({f"w{number}": number for number in range(6000)}))
    assert answer(path, "SELECT count(*), max_by(key, value) FROM t") == [[6000, "w5999"]]


TOML_PINS = '# generated\n[[package]]\nname = "a"\nneeds = [\n  "x",\n]\n\n[[package]]\nname = "b"\n'
YAML_PINS = '# generated\n\n__metadata:\n  name: a\n\n"b@npm:1":\n  name: b\n' + "".join(
    f'"{each}@npm:1":\n  name: b\n' for each in "cdef"
)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("uv.lock", TOML_PINS, "TOML"),
        ("tool.lock", TOML_PINS, "TOML"),
        ("tool.lock", TOML_PINS * 1000, "TOML"),
        ("yarn.lock", YAML_PINS, "YAML"),
        (".toolrc", "rules:\n- name: a\n- name: b\n", "YAML"),
        (".babelrc", '// presets\n{"presets": [{"name": "a"}, {"name": "b"},]}', "JSON"),
        ("Package.resolved", '{"pins": [{"name": "a"}, {"name": "b"}]}', "JSON"),
        ("packages.config", '<packages><package name="a"/><package name="b"/></packages>', "XML"),
    ],
    ids=lambda value: value[:16],
)
def test_lock_and_config_files_are_read_as_what_they_are(write, name, content, kind):
    path = write(name, content)
    assert file_map(path=path).data["summary"].startswith(kind)
    assert answer(path, "SELECT DISTINCT name FROM t ORDER BY 1") == [["a"], ["b"]]
    assert jq(path, '[.. | objects | .name // .["@name"] // empty] | unique | add') == ["ab"]
    assert validate_file(path=path).data["valid"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("yarn.lock", '# yarn lockfile v1\n\na@^1:\n  version "1.0.0"\n'),
        ("Gemfile.lock", "GEM\n  remote: here\n  specs:\n    a (1.0)\n"),
        (".coveragerc", "[run]\nsource = src\n"),
        ("apache.conf", "<IfModule mod_ssl.c>\nListen 443\n</IfModule>\n"),
        ("fluent.config", "<source>\n  port 24224\n</source>\n<match a.**>\n</match>\n"),
    ],
)
def test_files_with_a_syntax_of_their_own_stay_text(write, name, content):
    assert file_map(path=write(name, content)).data["summary"].startswith("text")
    assert not validate_file(path=name).data["problems"]
