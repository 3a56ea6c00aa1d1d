"""diff_files on prose, code and plain text."""

import gzip
import json
import random
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from compared_files import paragraphs, pdf_file, word_file
from hypothesis import given, settings
from hypothesis import strategies as st
from office_xml import docx, paragraph

from tiny_context import ToolError, diff_files, read_section


@pytest.fixture
def compare(write):
    def compare_texts(before, after, extension="md", **arguments):
        return diff_files(a=write(f"a.{extension}", before), b=write(f"b.{extension}", after), **arguments)

    return compare_texts


def kinds(reply):
    return [change["type"] for change in reply.data["changes"]]


def test_a_changed_figure_shows_as_those_words_under_its_heading(compare):
    filler = " ".join(paragraphs(6))
    text = f"# Terms\n\n## Fees\n\n{filler} The annual fee is $1,200 payable in advance. {filler}\n"
    reply = compare(text, text.replace("$1,200", "$1,450"))
    assert (
        "## Terms > Fees\nchanged [lines 5]: The annual fee is [-$1,200-]{+$1,450+} payable in advance.\n" in reply.text
    )
    assert not reply.data["identical"]


def test_the_locations_of_a_change_can_be_read(write):
    texts = paragraphs(30)
    write("a.docx", word_file([*texts, "Notice is 30 days."]))
    write("b.docx", word_file(["A new opening paragraph.", *texts, "Notice is 45 days."]))
    change = diff_files(a="a.docx", b="b.docx").data["changes"][0]
    assert read_section(path="a.docx", locator=change["before"]["locator"]).data["text"] == "Notice is 30 days.\n"
    assert read_section(path="b.docx", locator=change["after"]["locator"]).data["text"] == "Notice is 45 days.\n"


@pytest.mark.parametrize("label", ["{}.", "4.{}", "({})", "Section {}.", "## {}."])
def test_an_inserted_clause_is_one_change(compare, label):
    def numbered(clauses):
        return "".join(f"{label.format(number)} {clause}\n\n" for number, clause in enumerate(clauses, 1))

    clauses = paragraphs(25)
    reply = compare(numbered(clauses), numbered([*clauses[:3], "The supplier shall insure the goods.", *clauses[3:]]))
    assert [change["after"]["text"] for change in reply.data["changes"]] == [
        f"{label.format(4).removeprefix('## ')} The supplier shall insure the goods."
    ]
    assert "22 clauses renumbered" in reply.text


def test_word_s_automatic_numbers_are_renumbering_too(write):
    clauses = [("List Number", text) for text in paragraphs(12)]
    write("a.docx", word_file(clauses))
    write("b.docx", word_file([("List Number", "A new first clause."), *clauses]))
    assert kinds(diff_files(a="a.docx", b="b.docx")) == ["added"]


def test_a_figure_that_starts_a_line_is_no_clause_number(compare):
    reply = compare("Dose:\n\n2.5 Tablets daily.\n", "Dose:\n\n3.5 Tablets daily.\n")
    assert "[-2.5-]{+3.5+} Tablets" in reply.text


def test_moved_text_is_reported_as_moved_with_its_edits(compare):
    texts = paragraphs(12)
    clause = "Either party may end this contract by giving ninety days of written notice to the other."
    before, after = [clause, *texts], [*texts[:5], *texts[6:9], texts[5], *texts[9:], clause.replace("ninety", "sixty")]
    reply = compare("\n\n".join(before), "\n\n".join(after))
    assert kinds(reply) == ["moved", "moved"]
    assert "giving [-ninety-]{+sixty+} days" in reply.text


def test_reflowed_text_is_no_change(compare):
    before, after = ("\n\n".join(textwrap.fill(text, width) for text in paragraphs(20)) for width in (50, 90))
    assert compare(before, after, "txt").data["identical"]


def test_a_docx_matches_its_pdf_until_a_word_changes(write):
    texts = [*paragraphs(20), "The deposit is 500 euros.", *paragraphs(20, seed=2)]
    write("a.docx", word_file(texts, header="Supply agreement"))
    write("same.pdf", pdf_file(texts, header="Supply agreement"))
    write("other.pdf", pdf_file([text.replace("500", "900") for text in texts], 60, 31, header="Supply agreement"))
    same = diff_files(a="a.docx", b="same.pdf")
    assert (same.data["total"], same.data["identical"]) == (0, False)
    assert "Not compared: running headers" in same.text
    for name in ("a.docx", "same.pdf"):
        reply = diff_files(a=name, b="other.pdf")
        assert kinds(reply) == ["changed"]
        assert "The deposit is [-500-]{+900+} euros." in reply.text


def test_a_changed_running_header_is_reported(write):
    write("a.pdf", pdf_file(paragraphs(40), header="Draft for review"))
    write("b.pdf", pdf_file(paragraphs(40), header="Signed copy"))
    reply = diff_files(a="a.pdf", b="b.pdf")
    assert "only in a: Draft for review · only in b: Signed copy" in reply.text
    assert not reply.data["identical"]


def test_wrapped_cells_are_layout_but_swapped_cells_are_a_change(write):
    write("a.docx", word_file([[["Stage", "What is delivered at this stage", "Fee"], ["One", "100", "200"]]]))
    write("same.pdf", pdf_file(["Stage What is delivered Fee", "at this stage", "One 100 200"]))
    write("swapped.pdf", pdf_file(["Stage What is delivered Fee", "at this stage", "One 200 100"]))
    assert diff_files(a="a.docx", b="same.pdf").data["identical"]
    assert not diff_files(a="a.docx", b="swapped.pdf").data["identical"]


def test_text_without_spaces_is_marked_by_character(compare):
    assert "应在[-三-]{+六+}十日内" in compare("买方应在三十日内付款。\n", "买方应在六十日内付款。\n").text


@pytest.mark.parametrize("extension", ["py", "yaml", "ini"])
def test_whitespace_matters_in_code(compare, extension):
    reply = compare("if a:\n  b: 1\nc: 2\n", "if a:\n  b: 1\n  c: 2\n", extension)
    assert "changed [lines 3]\n~ {+  +}c: 2" in reply.text


def test_indentation_matters_in_a_markdown_code_block(compare):
    assert kinds(compare("```\nif a:\n    b\nc\n```\n", "```\nif a:\n    b\n    c\n```\n")) == ["changed"]


def test_a_moved_function_is_one_change(compare):
    functions = [f"def step_{number}(value):\n    return value * {number}\n\n\n" for number in range(6)]
    assert kinds(compare("".join(functions), "".join(functions[1:] + functions[:1]), "py")) == ["moved"]


def test_reformatted_json_says_that_its_values_are_the_same(compare):
    assert "The values are the same" in compare('{"a": 1.0, "b": [2]}', '{\n "b": [2],\n "a": 1\n}', "json").text
    assert "The values are the same" not in compare('{"a": 1}', '{"a": true}', "json").text


def test_counts_cover_everything_and_paging_reaches_it(compare):
    before = "".join(f"Item {number} costs {number} euros today.\n\n" for number in range(300))
    after = before.replace(" euros", ".5 euros")
    reply = compare(before, after, max_hunks=5, out="all.jsonl")
    assert reply.data["counts"]["changed"] == 300
    assert "Preview clipped: 5 of 300 changes shown" in reply.text
    assert "Item 5 costs" in diff_files(**reply.follow_ups[0].arguments).text.splitlines()[1]
    summary, *rows = map(json.loads, Path("all.jsonl").read_text().splitlines())
    assert (summary["version"], len(rows), rows[-1]["after"]["text"]) == (1, 300, "299.5")


def test_a_text_that_repeats_itself_is_still_aligned(compare):
    before = ["The same sentence stands here once more."] * 3_000
    after = [text.replace("same", "other") if index % 5 == 2 else text for index, text in enumerate(before)]
    assert compare("\n\n".join(before), "\n\n".join(after)).data["counts"]["changed"] == 600


def test_big_files_are_compared_in_parts(compare):
    lines = [f"2026-01-01 00:00:00 INFO request {number} was served from the cache\n" for number in range(120_000)]
    after = [*lines[:50_000], *lines[50_002:-1], lines[-1].replace("cache", "disk")]
    reply = compare("".join(lines), "".join(after), "log")
    assert "removed [a lines 50001-50002]" in reply.text
    assert "request 119999 was served from the [-cache-]{+disk+}" in reply.text


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_long_patch_reads_every_part_of_a_big_file_again(compare, pack):
    before = "".join(f"{number} {'é' * (number * 7919 % 900)}\n" for number in range(5_000))
    after = before.replace(" ", " !")
    compare(pack(before.encode()), pack(after.encode()), "log", mode="unified", out="all.patch")
    lines = Path("all.patch").read_text("utf-8").splitlines(keepends=True)[3:]
    assert "".join(line[1:] for line in lines) == before + after


def test_a_changed_line_is_paired_among_added_ones(compare):
    reply = compare("a = 1\nlimit = f(x, 10, y)\n", "a = 1\n# Raised\nlimit = f(x, 20, y)\n", "py")
    assert "+ # Raised\n~ limit = f(x, [-10-]{+20+}, y)" in reply.text


@pytest.mark.parametrize("mode", ["summary", "unified"])
@pytest.mark.parametrize("extension", ["txt", "log"])
@pytest.mark.parametrize("separator", [" ", "\n"])
def test_unrelated_files_give_a_bounded_reply_that_says_so(compare, mode, extension, separator):
    rng = random.Random(3)
    before, after = (separator.join(f"w{rng.getrandbits(30):x}" for _ in range(8_000)) for _ in range(2))
    reply = compare(before, after, extension, mode=mode)
    assert len(reply.text) < 20_000
    assert "clipped" in reply.text


def test_a_key_makes_no_sense_for_prose(compare):
    with pytest.raises(ToolError, match="compared as text, so key can't apply"):
        compare("One.\n", "Two.\n", key=["id"])


_LINES = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "--- x\n", "é\n", "\f\n", "long line\n"]), max_size=40)
_TEXTS = st.tuples(st.sampled_from(["", "\ufeffa\n"]), _LINES.map("".join), st.sampled_from(["", "tail"])).map("".join)


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@settings(max_examples=80)
@given(before=_TEXTS, after=_TEXTS)
def test_a_unified_diff_applies_with_patch(compare, before, after):
    reply = compare(before, after, "txt", mode="unified", max_hunks=100)
    assert reply.data["identical"] == (before == after)
    if before != after:
        subprocess.run(["patch", "--binary", "-s", "-F0", "a.txt"], input=reply.text.encode(), check=True)
        assert Path("a.txt").read_bytes() == after.encode()


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_out_holds_the_whole_patch_in_the_files_encoding(compare):
    before = "".join(f"Le café numéro {number} est très apprécié à Genève.\n" for number in range(2_000))
    after = before.replace("0 est", "0 était")
    reply = compare(before.encode("cp1252"), after.encode("cp1252"), "txt", mode="unified", out="all.patch")
    assert reply.data["total"] == 200
    subprocess.run(["patch", "-s", "a.txt", "all.patch"], check=True)
    assert Path("a.txt").read_bytes() == after.encode("cp1252")


@given(seed=st.integers(0, 10_000))
def test_any_edited_word_is_found_however_the_text_is_wrapped(compare, seed):
    rng = random.Random(seed)
    texts = [text.split() for text in paragraphs(8, seed)]
    before = "\n\n".join(textwrap.fill(" ".join(words), rng.randint(40, 100)) for words in texts)
    planted = [f"planted{index}" for index in sorted(rng.sample(range(8), 3))]
    for word in planted:
        words = texts[int(word[-1])]
        words.insert(rng.randrange(1, len(words)), word)
    after = "\n\n".join(textwrap.fill(" ".join(words), rng.randint(40, 100)) for words in texts)
    changes = compare(before, after, "txt").data["changes"]
    assert [[word for word in change["after"]["text"].split() if "planted" in word] for change in changes] == [
        [word] for word in planted
    ]


@pytest.mark.parametrize("gap", [" ", " | "])
def test_a_footnote_at_the_foot_of_its_page_is_no_change(write, gap):
    mark = '<w:r><w:footnoteReference w:id="1"/></w:r>'
    note = f'<w:footnote w:id="1">{paragraph("<w:r><w:footnoteRef/></w:r>", " Net of tax.")}</w:footnote>'
    write("a.docx", docx(paragraph("The fee is fixed.", mark) + paragraph("It is due in May."), footnotes=note))
    write("b.pdf", pdf_file(["The fee is fixed.^1", f"1{gap}Net of tax.", "It is due in May."]))
    assert diff_files(a="a.docx", b="b.pdf").data["changes"] == []
