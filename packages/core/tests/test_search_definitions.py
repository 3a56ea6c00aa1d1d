"""The index only guesses at definitions, yet the one that a query names comes first, however many uses it has."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiny_context import query_file
from tiny_context.search.postings import postings_of
from tiny_context.search.terms import chunks_of, terms_of, words_of

DEFINITIONS = [
    ("py", "class A:\n    @cached\n    async def settleUp(self):\n        pass\n"),
    ("ts", "export const settleUp = async (a: number) => {\n  return a;\n};\n"),
    ("js", "class A {\n  settleUp(a) {\n    return a;\n  }\n}\n"),
    ("go", "package a\n\nfunc (l *Ledger) settleUp() error {\n\treturn nil\n}\n"),
    ("rs", "impl A {\n    pub(crate) async fn settleUp(&self) {\n        go();\n    }\n}\n"),
    ("java", "class A {\n  public <T> List<T> settleUp(T a) {\n    return null;\n  }\n}\n"),
    ("cs", "class A\n{\n    public async Task<int> settleUp(int a)\n    {\n        return a;\n    }\n}\n"),
    ("c", "static int\nsettleUp(int a)\n{\n\treturn a;\n}\n"),
    ("cpp", "const std::string& Ledger::settleUp(int a) const {\n  return b;\n}\n"),
    ("rb", "class A\n  def self.settleUp(a)\n    a\n  end\nend\n"),
    ("php", "<?php\nclass A {\n    public static function settleUp($a) {\n        return $a;\n    }\n}\n"),
    ("kt", "suspend fun <T> List<T>.settleUp(a: Int) {\n    go()\n}\n"),
    ("swift", "public func settleUp(a: Int) {\n    go()\n}\n"),
    ("scala", "object A {\n  private[a] def settleUp(a: Int): Int = a\n}\n"),
    ("lua", "local function settleUp(a)\n  return a\nend\n"),
]


@pytest.mark.parametrize(("extension", "code"), DEFINITIONS, ids=[each for each, _ in DEFINITIONS])
def test_a_definition_comes_before_many_uses(write, extension, code):
    for number in range(40):
        write(f"src/use_{number}.js", "run(settleUp(1), settleUp(2), settleUp(3));\n")
    write(f"src/z.{extension}", code)
    assert query_file(path="src", query="settleUp").data["hits"][0]["path"] == f"src/z.{extension}"


def test_what_only_looks_like_a_definition_is_none(write):
    write("src/a.py", 'HELP = """\ndef settle_up():\n    settle_up, settle_up\n"""\n')
    write("src/b.py", "def settle_up(amount, currency, account):\n    pass\n")
    assert query_file(path="src", query="settle_up").data["hits"][0]["path"] == "src/b.py"


def test_a_definition_that_starts_no_line_is_found_too(write):
    write("src/a.js", "run(settleUp, settleUp);\n")
    write("src/b.js", "start(); function settleUp(amount, currency, account) { return amount; }\n")
    assert query_file(path="src", query="settleUp").data["hits"][0]["path"] == "src/b.js"


@given(st.lists(st.sampled_from(["ties", "Run", "HTTP", "a", "B", "_", "-", "7", "é", "租", " ", " ", "x" * 40])))
def test_names_split_in_bulk_are_filed_as_they_are_one_by_one(pieces):
    chunks = {chunk: [number] for number, chunk in enumerate(chunks_of("".join(pieces)))}
    keys, numbers, _ = postings_of(chunks, "english")
    assert sorted((key, number) for key, own in zip(keys, numbers, strict=True) for number in own) == sorted(
        (f"{term} {word} ", number)
        for chunk, [number] in chunks.items()
        for word in words_of(chunk)
        for term in terms_of(word, "english")
    )
