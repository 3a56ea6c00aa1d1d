import pytest
from paging import returned_tokens

from tiny_context import ToolError, call, file_map, read_section
from tiny_context_fixtures.documents import write_contract


def titles(path, **arguments):
    return [(entry["level"], entry["title"]) for entry in file_map(path=path, **arguments).data["outline"]]


def test_markdown_headings_are_those_that_a_reader_sees(write):
    text = "---\ntitle: Guide\n---\n# The *real* `one`\n```\n# comment\n```\nSetext\n------\n### [Deep](x.md) {#id}\n"
    path = write("g.md", text)
    assert titles(path, depth=3) == [(1, "The real one"), (2, "Setext"), (3, "Deep")]
    reply = file_map(path=path)
    assert reply.text.startswith('g.md · Markdown, 10 lines, 17 words, "Guide"\n')
    assert '1 entry below depth 2: file_map({"path":"g.md","depth":3})' in reply.text
    assert read_section(path=path, locator=reply.data["outline"][1]["locator"]).data["text"].startswith("Setext\n")


def test_depth_counts_from_the_highest_level_present(write):
    assert titles(write("d.md", "### A\n##### B\n###### C\n")) == [(3, "A"), (5, "B")]


def test_plain_text_has_the_headings_that_were_typed(write):
    text = "TERMS OF USE\n\nSome text.\n\n1. Payment\n\nPay on time.\n\n1.1 Late fees\n\n2. This is a sentence.\n"
    assert titles(write("t.txt", text), depth=3) == [(1, "TERMS OF USE"), (2, "1. Payment"), (3, "1.1 Late fees")]
    assert titles(write("r.rst", "Top\n===\n\nUnder\n-----\n\ntext\n")) == [(1, "Top"), (2, "Under")]


def test_a_long_outline_loses_its_deepest_level_before_its_end(write):
    path = write("long.md", "".join(f"# Part {n}\n" + f"## Detail of {n}\n" * 20 for n in range(60)))
    reply = file_map(path=path)
    assert "Part 59" in reply.text
    assert "Detail" not in reply.text
    assert "1,200 entries left out" in reply.text
    assert len(reply.data["outline"]) == reply.data["total"] == 1260


def test_following_the_hints_shows_every_entry_once(write):
    reply, seen = file_map(path=write("flat.md", "".join(f"# Topic {n}\n" for n in range(900)))), []
    while True:
        assert returned_tokens(reply) <= 4000
        seen += [line.split("  [")[0] for line in reply.text.splitlines() if line.startswith("Topic")]
        if not reply.follow_ups:
            break
        reply = call(reply.follow_ups[0].tool, reply.follow_ups[0].arguments)
    assert seen == [f"Topic {n}" for n in range(900)]


def test_a_folder_says_what_each_document_is(write, tmp_path):
    write("notes/plan.md", "# Launch plan\n")
    write("notes/deep/er/x.py", "pass\n")
    write("sales.csv", "region,amount\nNorth,4\n")
    write("broken.docx", b"PK\x03\x04 and no more")
    write_contract(tmp_path / "contract.pdf", pages=3)
    lines = {line.split()[0]: line for line in file_map(path=".").text.splitlines()}
    assert "Master Services Agreement" in lines["contract.pdf"]
    assert "3 pages" in lines["contract.pdf"]
    assert "region, amount" in lines["sales.csv"]
    assert "Launch plan" in lines["plan.md"]
    assert "truncated or damaged" in lines["broken.docx"]
    assert lines["deep/er/"] == "  deep/er/  [1 file, 5 B]"
    assert "x.py" not in lines


def test_an_empty_file_says_so(write):
    assert "The file is empty" in file_map(path=write("empty.md", "")).text
    with pytest.raises(ToolError, match=r"empty \(0 bytes\), so it holds no PDF"):
        file_map(path=write("empty.pdf", ""))
