"""A folder of source: its map, and reading a symbol, a line or a key path in it."""

import json

import pytest

from tiny_context import ToolError, call, file_map, query_file, read_section

LEDGER = '''"""The books. They must balance."""

RETRY_LIMITS = {
    "read": 7,
}


class Draft:
    def settle(self):
        return discard()


class Ledger:
    def settle(self):
        password = "hunter2-hunter2"
        return close_books()
'''


def text_of(path, heading=None):
    return read_section(path=path, locator=heading and {"heading": heading}).data["text"]


@pytest.fixture
def shop(write):
    write("shop/ledger.py", LEDGER)
    write("shop/tests/test_ledger.py", "class Ledger:\n    def settle(self):\n        return fake()\n")
    write("shop/api.py", "#!/usr/bin/env python\n# Copyright 2026\n\ndef post_entry(amount):\n    pass\n")
    return "shop"


def test_a_small_package_lists_what_its_files_are_for_and_their_symbols(shop):
    reply = file_map(path=shop)
    assert "· The books]" in reply.text
    assert "Copyright" not in reply.text
    assert "Entry points: shop/api.py:1" in reply.text
    entry = next(each for each in reply.data["outline"] if each["title"] == "def post_entry(amount)")
    assert "pass" in read_section(path=entry["path"], locator=entry["locator"]).data["text"]


def test_a_big_one_lists_the_symbols_that_the_rest_uses_most(write):
    write("app/pyproject.toml", '[project.scripts]\ntill = "pkg.cli:main"\n')
    write("app/pkg/__init__.py", '"""A shop."""\n')
    write("app/pkg/money.py", "def round_pence(amount):\n    pass\n\ndef count(items):\n    pass\n")
    for number in range(30):
        call_made = "money.round_pence(1)" if number < 20 else "pass"
        write(f"app/pkg/job_{number}.py", f"# They count money.\ndef run_{number}():\n    {call_made}\n")
    text = file_map(path="app").text
    assert "def round_pence(amount)  [app/pkg/money.py:1] ×20" in text
    assert "def count" not in text
    assert "till → pkg.cli:main" in text
    assert "· A shop]" in text
    write("app/pkg/job_29.py", "import money\nmoney.round_pence(2)\n")
    assert "×21" in file_map(path="app").text


def test_a_chain_of_single_folders_is_one_entry(write):
    write("app/src/main/java/shop/Till.java", "package shop;\n/** Takes the money. */\npublic class Till {}\n")
    assert [each["title"] for each in file_map(path="app").data["outline"]] == [
        "src/main/java/shop/",
        "Till.java",
        "public class Till",
    ]
    assert "Takes the money" in file_map(path="app").text


@pytest.mark.parametrize("name", ["Ledger.settle", "ledger.Ledger.settle", "Ledger::settle", "Ledger > settle"])
def test_a_symbol_is_read_without_its_file(shop, name):
    reply = read_section(path=shop, locator={"heading": name})
    assert "close_books" in reply.data["text"]
    assert "hunter2" not in reply.text
    assert reply.data["pieces"][0]["path"] == "shop/ledger.py"


def test_symbols_of_several_files_are_read_in_one_call_and_namesakes_are_listed(shop):
    reply = read_section(path=shop, locator=[{"heading": "post_entry"}, {"heading": "Ledger"}])
    assert [each["path"] for each in reply.data["pieces"]] == ["shop/api.py", "shop/ledger.py"]
    assert "Ledger is also in: shop/tests/test_ledger.py:1" in reply.text


def test_an_unknown_symbol_gets_the_nearest(shop):
    with pytest.raises(ToolError, match=r'no file defines "post". Did you mean post_entry'):
        text_of(shop, "post")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.py", "import os\nMAX_TRIES = 41\n"),
        ("a.ts", "export const MAX_TRIES = 41\n"),
        ("a.go", "package a\nconst (\n\tOTHER = 1\n\tMAX_TRIES = 41\n)\n"),
        ("a.rs", "pub const MAX_TRIES: u8 = 41;\n"),
        ("A.java", "class A {\n  static final int MAX_TRIES = 41;\n}\n"),
        ("a.cs", "class A {\n  const int MAX_TRIES = 41;\n}\n"),
        ("a.kt", "const val MAX_TRIES = 41\n"),
        ("a.c", "#define MAX_TRIES 41\n"),
        ("b.c", "static const int MAX_TRIES[] = {41};\n"),
        ("a.rb", "class A\n  MAX_TRIES = 41\nend\n"),
        ("a.php", "<?php\nconst MAX_TRIES = 41;\n"),
        ("a.swift", "let MAX_TRIES = 41\n"),
        ("a.sh", "MAX_TRIES=41\n"),
        ("a.scala", "object A {\n  val MAX_TRIES = 41\n}\n"),
        ("a.lua", "local MAX_TRIES = 41\n"),
        ("a.zig", "const MAX_TRIES = 41;\n"),
    ],
)
def test_a_constant_is_read_by_name_and_found_before_its_uses(write, name, code):
    write(f"src/{name}", code)
    write("src/0.py", "def f():\n    return MAX_TRIES + MAX_TRIES\n")
    assert "41" in (text := text_of("src", "MAX_TRIES")) and text.count("\n") == 1
    assert query_file(path="src", query="MAX_TRIES").data["hits"][0]["path"] == f"src/{name}"


@pytest.mark.parametrize("place", [":15", ":15:9", ":15:", "(15,9)", "::Ledger::settle"])
def test_a_path_with_a_line_reads_the_definition_there(shop, place):
    assert text_of(f"shop/ledger.py{place}") == "".join(LEDGER.splitlines(keepends=True)[13:])


def test_a_line_in_a_path_works_everywhere_and_a_literal_name_comes_first(shop, write):
    assert "class Ledger" in file_map(path="shop/ledger.py:15").text
    assert text_of("shop/ledger.py:3-4") == 'RETRY_LIMITS = {\n    "read": 7,\n'
    assert text_of(write("shop/ledger.py:15", "literal")) == "literal"
    with pytest.raises(ToolError, match=r"Did you mean shop/ledger.py"):
        text_of("shop/ledgr.py:3")
    with pytest.raises(ToolError, match="no line 99"):
        text_of("shop/ledger.py:99")


def test_a_line_deep_in_a_long_function_is_shown(write):
    write("a.py", "def long():\n" + "".join(f"    step({number})\n" for number in range(2, 900)))
    reply = read_section(path="a.py:700")
    assert "step(700)" in reply.data["text"]
    assert "in long (lines 1-899)" in reply.text


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.hs", "open :: Int\nopen = 1\n\nsettle :: Int -> Int\nsettle 0 = 0\nsettle y = 41\nclose = 2\n"),
        ("a.scala", "object A {\n  def open = 1\n  def settle(y: Int) = {\n    41\n  }\n  def close = 2\n}\n"),
        ("a.lua", "function M.open() end\nM.settle = function(y)\n  return 41\nend\nfunction close() end\n"),
        (
            "a.ex",
            "defmodule A do\n  def open, do: 1\n  def settle(0), do: 0\n"
            "  def settle(y) do\n    41\n  end\n  def close, do: 2\nend\n",
        ),
        ("a.zig", "fn open() void {}\npub fn settle(y: u8) u8 {\n    return 41;\n}\nfn close() void {}\n"),
        ("a.tf", 'variable "open" {}\nresource "queue" "settle" {\n  size = 41\n}\nvariable "close" {}\n'),
        (
            "a.dart",
            "void open() {}\nint settle(int y) {\n  if (y > 0) {\n    y++;\n  }\n  return 41;\n}\nvoid close() {\n}\n",
        ),
        ("a.r", "open <- function() 1\nsettle <- function(y) {\n  41\n}\nclose <- function() 2\n"),
        ("a.jl", "function open()\nend\nfunction settle(y)\n    41\nend\nfunction close()\nend\n"),
        ("a.pl", "sub open { 1 }\nsub settle\n{\n  41\n}\nsub close { 2 }\n"),
        ("a.clj", "(defn open [] 1)\n(defn settle [y]\n  41)\n(defn close [] 2)\n"),
        ("a.proto", "message Open {}\nmessage settle {\n  int32 y = 41;\n}\nmessage close {}\n"),
        ("Makefile", "open:\n\ttrue\nsettle: x\n\techo 41\nclose:\n\ttrue\n"),
        ("Dockerfile", "FROM a AS open\nFROM b AS settle\nRUN echo 41\nFROM c AS close\n"),
    ],
)
def test_more_languages_have_definitions(write, name, code):
    text = text_of(write(name, code), "settle")
    assert "41" in text
    assert "open" not in text and "close" not in text


@pytest.mark.parametrize(
    ("name", "code", "symbol"),
    [
        ("a.ex", "defmodule Web.Conn do\n  def put(%{a: 1},\n    b), do: 41\nend\n", "Web.Conn.put/2"),
        ("a.tf", 'variable "size" {\n  default = 41\n}\n', "var.size"),
        ("a.tf", "locals {\n  other = 1\n  size = 41\n}\n", "local.size"),
    ],
)
def test_a_symbol_is_read_as_its_language_refers_to_it(write, name, code, symbol):
    write(f"src/{name}", code)
    write("src/b.py", "")
    assert "41" in text_of("src", symbol)


def test_a_template_is_searched_as_source(write):
    path = write("page.html.eex", "<!DOCTYPE html>\n<script>\naddListener(1)\n</script>\n")
    assert "3\taddListener(1)" in query_file(path=path, query="addListener").text


def test_source_with_no_definitions_gets_no_arbitrary_outline(write):
    reply = file_map(path=write("a.asm", "    mov ax, 1\n" * 900))
    assert reply.data["outline"] == []
    assert "900\t    mov ax, 1" in read_section(path="a.asm", locator={"lines": "900"}).text


def test_branches_that_each_open_a_brace_do_not_hide_a_function(write):
    code = "void pump(int a)\n{\n#if A\n  if (a) {\n#else\n  if (!a) {\n#endif\n  }\n}\nint after(void) { return 1; }\n"
    assert [each["locator"] for each in file_map(path=write("a.c", code)).data["outline"]] == [
        {"lines": "1-9"},
        {"lines": "10"},
    ]


@pytest.mark.parametrize("name", ["a.patch", "changes"])
def test_a_patch_is_outlined_by_file_and_hunk(write, name):
    patch = (
        "diff --git a/a.sql b/a.sql\n--- a/a.sql\n+++ b/a.sql\n@@ -1,2 +1,2 @@ first\n--- a comment\n+++ another\n"
        " same\n"
        "diff --git a/b.txt b/b.txt\nnew file mode 100644\n--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1 @@\n+hello\n"
    )
    titles = [each["title"] for each in file_map(path=write(name, patch)).data["outline"]]
    assert titles == ["a.sql +1 -1", "@@ -1,2 +1,2 @@ first", "b.txt (added) +1 -0", "@@ -0,0 +1 @@"]
    assert text_of(name, "b.txt").endswith("+hello\n")
    assert (
        call("validate_file", {"path": write(name, patch.removesuffix("+hello\n"))}).data["problems"][0]["line"] == 12
    )


API = {"info": {"v": 1}, "paths": {"/a.b": {"tags": ["x", {"about": "a walrus"}], "next": "a heron"}}}
YAML = "info:\n  v: 1\npaths:\n  /a.b:\n    tags:\n      - x\n      - about: a walrus\n    next: a heron\n"


@pytest.mark.parametrize(("name", "content"), [("a.json", json.dumps(API, indent=2)), ("a.yaml", YAML)])
def test_a_hit_carries_a_key_path_that_reads_it(write, name, content):
    heading = query_file(path=write(name, content), query="walrus").data["hits"][0]["heading"]
    assert heading == 'paths["/a.b"].tags[1].about'
    assert text_of(name, heading).count("\n") == 1
    assert "walrus" in text_of(name, heading)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("path", ['paths["/a.b"].tags', "/paths/~1a.b/tags", ".paths./a.b.tags", "tags"])
def test_a_key_path_is_read_however_it_is_written(write, path, indent):
    text = text_of(write("a.json", json.dumps(API, indent=indent)), path)
    assert "walrus" in text
    assert "heron" not in text and "info" not in text


def test_a_wrong_key_path_gets_the_keys_that_exist(write):
    with pytest.raises(ToolError, match=r"Did you mean paths\? The top has the keys info, paths"):
        text_of(write("a.yaml", YAML), "path.x")


@pytest.mark.parametrize("name", ["a.log", "a.txt", "a.md", "a.csv"])
def test_colour_codes_hide_no_word_and_reach_no_reply(write, name):
    write(name, "test,result\ntwo,\x1b[1;31mFAILED\x1b[0m\n")
    for tool, arguments in [
        ("query_file", {"query": "failed"}),
        ("read_section", {}),
        ("extract", {"pattern": r"\bFAIL\w+"}),
    ]:
        text = call(tool, {"path": name, **arguments}).text
        assert "FAILED" in text
        assert "31m" not in text


@pytest.mark.parametrize(
    ("name", "stub", "whole"),
    [
        ("a.py", "@overload\ndef pay(\n    n: int,\n) -> int: ...\n", "def pay(n, tip=0):\n    return n + tip\n"),
        ("a.ts", "/** Pays. */\nfunction pay(\n  n: 1,\n): 1;\n", "function pay(n, tip = 0) {\n  return n + tip;\n}\n"),
    ],
)
def test_of_a_function_s_overloads_the_one_with_the_body_stands_for_it(write, name, stub, whole):
    write(f"src/{name}", stub + stub + whole)
    write("src/b.py", "")
    assert "return n + tip" in read_section(path="src", locator={"heading": "pay"}).text
    assert "pay(n, tip" in file_map(path="src").text


def test_a_constructor_is_not_taken_for_its_class(write):
    write("src/Till.h", "class Till {\n public:\n  Till(int n);\n};\n")
    write("src/Till.cpp", "Till::Till(int n) {\n  open(n);\n}\n")
    assert "open(n)" in read_section(path="src", locator={"heading": "Till::Till"}).text


def test_a_class_that_is_only_a_namespace_gives_way_to_what_it_holds(write):
    for name in ("Row", "Border"):
        inner = f"    class {name}\n      def draw\n        1\n      end\n    end\n"
        write(f"lib/{name.lower()}.rb", f"module Shop\n  class Table\n{inner}  end\nend\n")
    text = file_map(path="lib").text
    assert "class Row" in text and "class Border" in text and "class Table" not in text
    assert "def draw" in file_map(path="lib/row.rb").text
