import pytest

from tiny_context import file_map, read_section, validate_file

# For each file: its text, its imports, and each definition as (level, signature, lines).
SAMPLES = {
    "a.py": (
        "import os\nfrom a.b import c\n\nclass Cart(Base):\n    @property\n    async def total(\n        self,\n"
        "    ) -> t.Any:\n        return 1\n\ndef main(): pass\n",
        "os, a.b",
        [(1, "class Cart(Base)", "4-9"), (2, "async def total(self) -> t.Any", "5-9"), (1, "def main()", "11")],
    ),
    "a.ts": (
        'import { x } from "./x";\n/** Doc. */\nexport class Cart<T> {\n  @Get()\n  total(id: string): T { }\n'
        "  onClick = (e: Event) => {};\n}\nexport const add = async (a: number) => a;\ninterface Item { id: 1 }\n",
        "./x",
        [
            (1, "export class Cart<T>", "2-7"),
            (2, "total(id: string): T", "4-5"),
            (2, "onClick = (e: Event)", "6"),
            (1, "export const add = async (a: number)", "8"),
            (1, "interface Item", "9"),
        ],
    ),
    "a.tsx": (
        'import R from "react";\nfunction Card() {\n  return <b>hi</b>;\n}\n',
        "react",
        [(1, "function Card()", "2-4")],
    ),
    "a.js": (
        'const fs = require("fs");\nexports.read = function (p) {\n  const n = 1;\n};\ndescribe("read", () => {\n});\n',
        "fs",
        [(1, "exports.read = function (p)", "2-4"), (1, 'describe("read")', "5-6")],
    ),
    "a.go": (
        'package a\nimport (\n\t"fmt"\n)\ntype Cart struct {\n\tn int\n}\n'
        "// Total adds.\nfunc (c *Cart) Total() int {\n}\n",
        "fmt",
        [(1, "type Cart struct", "5-7"), (1, "func (c *Cart) Total() int", "8-10")],
    ),
    "a.rs": (
        "use std::io;\n#[derive(Debug)]\npub struct Cart { n: u8 }\n"
        "impl Cart {\n    pub fn total(&self) -> u8 { 1 }\n}\n",
        "std::io",
        [(1, "pub struct Cart", "2-3"), (1, "impl Cart", "4-6"), (2, "pub fn total(&self) -> u8", "5")],
    ),
    "A.java": (
        "import java.util.List;\npublic class Cart {\n  @Override\n  int total(int a) throws E {\n  }\n}\n",
        "java.util.List",
        [(1, "public class Cart", "2-6"), (2, "int total(int a) throws E", "3-5")],
    ),
    "a.kt": (
        "import a.B\nclass Cart(val n: Int) {\n  suspend fun total(): Int {\n    return 1\n  }\n}\n",
        "a.B",
        [(1, "class Cart(val n: Int)", "2-6"), (2, "suspend fun total(): Int", "3-5")],
    ),
    "a.cs": (
        "using System.IO;\nnamespace Shop {\n  public class Cart {\n    public int Total(int a) => a;\n  }\n}\n",
        "System.IO",
        [(1, "public class Cart", "3-5"), (2, "public int Total(int a)", "4")],
    ),
    "a.c": (
        "#include <stdio.h>\ntypedef struct {\n  int n;\n} cart;\nint (*hook)(int);\n"
        "static char *total(cart *c)\n{\n}\n",
        "<stdio.h>",
        [(1, "typedef struct cart", "2-4"), (1, "static char *total(cart *c)", "6-8")],
    ),
    "a.h": (
        '#include "b.h"\nnamespace shop {\ntemplate <typename T>\nclass Cart {\n  int total() const;\n};\n}\n',
        "b.h",
        [(1, "template <typename T> class Cart", "3-6"), (2, "int total() const", "5")],
    ),
    "a.cpp": ("#include <map>\nint Cart::total() const {\n}\n", "<map>", [(1, "int Cart::total() const", "2-3")]),
    "a.rb": (
        'require "json"\nclass Cart < Base\n  def self.total(a, b = 1)\n    1\n  end\nend\n',
        "json",
        [(1, "class Cart < Base", "2-6"), (2, "def self.total(a, b = 1)", "3-5")],
    ),
    "a.php": (
        "<?php\nuse Shop\\Item;\nclass Cart {\n  public function total(int $a): int {\n  }\n}\n",
        "Shop\\Item",
        [(1, "class Cart", "3-6"), (2, "public function total(int $a): int", "4-5")],
    ),
    "a.swift": (
        "import Foundation\nstruct Cart {\n  func total(_ a: Int) -> Int {\n    1\n  }\n}\n",
        "Foundation",
        [(1, "struct Cart", "2-6"), (2, "func total(_ a: Int) -> Int", "3-5")],
    ),
    "deploy": ("#!/bin/bash\nsource ./lib.sh\ntotal() {\n  echo 1\n}\n", "./lib.sh", [(1, "total()", "3-5")]),
    "a.sql": (
        "CREATE TABLE cart (\n  n int\n);\nINSERT INTO cart VALUES (1);\n/*\nCREATE VIEW old AS SELECT 1;\n*/\n"
        "CREATE PROCEDURE [dbo].[total] (@a int) AS\nBEGIN\n  SELECT 1;\nEND;\n",
        None,
        [(1, "CREATE TABLE cart", "1-3"), (1, "CREATE PROCEDURE [dbo].[total] (@a int)", "8-11")],
    ),
}


def test_a_sql_statement_ends_at_its_own_semicolon(write):
    text = (
        "CREATE SCHEMA shop;\nGRANT USAGE ON SCHEMA shop TO PUBLIC;\nINSERT INTO t VALUES ('it\\'s');\n"
        "CREATE VIEW names AS\n  -- one; two\n  SELECT GROUP_CONCAT(a SEPARATOR '; ')\n  FROM t\n;\n"
        "/* gone\nCREATE TABLE a (n int);\nCREATE TABLE b (n int); */\nCREATE TABLE c (n int);\nSELECT '/*';\n"
        "CREATE PACKAGE p AS\n  n int;\nEND; /* done */\n"
    )
    outline = file_map(path=write("a.sql", text)).data["outline"]
    assert [each["locator"]["lines"] for each in outline] == ["1", "4-8", "12", "14-16"]


def test_sql_is_checked_and_never_run(write, tmp_path):
    sound = "COPY (SELECT 'é') TO 'made.csv';\nCREATE TABLE t (n int);\n"
    assert validate_file(path=write("sound.sql", sound)).data["valid"]
    assert "line 3, column 13" in validate_file(path=write("typo.sql", f"{sound}SELECT 'é', ) FROM t;\n")).text
    assert not (tmp_path / "made.csv").exists()


@pytest.mark.parametrize("name", SAMPLES)
def test_definitions_come_with_signatures_and_lines(write, name):
    text, imports, definitions = SAMPLES[name]
    reply = file_map(path=write(name, text))
    assert [(each["level"], each["title"], each["locator"]["lines"]) for each in reply.data["outline"]] == definitions
    assert (f"\nimports: {imports}\n" in reply.text) if imports else ("imports" not in reply.text)


@pytest.mark.parametrize(
    ("name", "heading", "lines"),
    [
        ("a.py", "total", (5, 9)),
        ("a.py", "Cart.total", (5, 9)),
        ("a.py", "main()", (11, 11)),
        ("a.go", "Total", (8, 10)),
        ("a.go", "Cart", (5, 7)),
        ("a.rs", "Cart::total", (5, 5)),
        ("a.cpp", "total", (2, 3)),
        ("a.sql", "total", (8, 11)),
    ],
)
def test_a_definition_is_read_by_name(write, name, heading, lines):
    text = SAMPLES[name][0]
    wanted = "".join(text.splitlines(keepends=True)[lines[0] - 1 : lines[1]])
    assert read_section(path=write(name, text), locator={"heading": heading}).data["text"] == wanted


def test_a_syntax_error_is_noted_and_the_rest_is_outlined(write):
    reply = file_map(path=write("a.py", "def good():\n    pass\n\nx = = 1\n\ndef later():\n    pass\n"))
    assert [each["title"] for each in reply.data["outline"]] == ["def good()", "def later()"]
    assert "could not follow line 4" in reply.text


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        (
            "a.hpp",
            "LIB_BEGIN\n\nclass LIB_API Cart : public Base {\n  Q_OBJECT\npublic slots:\n  void clear();\n};\n",
            [(1, "class LIB_API Cart : public Base"), (2, "void clear()")],
        ),
        (
            "a.c",
            "BEGIN_DECLS\nextern int f(int a);\nBOOL\ng(void) { }\nEND_DECLS\n",
            [(1, "extern int f(int a)"), (1, "BOOL g(void)")],
        ),
        (
            "a.kt",
            "object Cart { fun clear() {} }\nenum class Size { S; fun up() {} }\n",
            [(1, "object Cart"), (2, "fun clear()"), (1, "enum class Size"), (2, "fun up()")],
        ),
    ],
)
def test_macros_and_one_line_classes_hide_no_definitions(write, name, code, expected):
    reply = file_map(path=write(name, code))
    assert [(entry["level"], entry["title"]) for entry in reply.data["outline"]] == expected
    assert "could not follow" not in reply.text
