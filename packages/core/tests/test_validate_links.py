"""The links of Markdown and HTML: checked by validate_file, and followed for an editor."""

import pymupdf
import pytest
from validating import messages, places, validate

from tiny_context import ToolError, call
from tiny_context.engines.validate.links import links_in, resolve_link
from tiny_context.host import CallContext
from tiny_context.inputs.paths import open_source

GUIDE = """---
title: Guide
---
# Set up & *run* `x_y`!
## Größe 2.0
## Again
## Again
Underlined
---
## 🚀 [Launch](guide.md)
<a name="Old"></a> <span id="here"></span>
```
# Fenced
```
"""


@pytest.mark.parametrize(
    "anchor",
    [
        "set-up--run-x_y",
        "größe-20",
        "gr%C3%B6%C3%9Fe-20",
        "again",
        "again-1",
        "underlined",
        "-launch",
        "Old",
        "here",
        "",
    ],
)
def test_anchors_follow_githubs_rules(write, anchor):
    write("docs/guide.md", GUIDE)
    assert validate(write("a.md", f"[x](docs/guide.md#{anchor})")).data["problems"] == []


@pytest.mark.parametrize("anchor", ["set-up-run-x_y", "again-2", "fenced", "title-guide"])
def test_other_anchors_are_broken(write, anchor):
    write("guide.md", GUIDE)
    assert places(validate(write("a.md", f"[x](guide.md#{anchor})"))) == [(1, 5)]


def test_each_kind_of_link_is_placed_at_its_target(write):
    text = (
        "> - é [a](one.md) and\n>   [![b](two.png)](<th ree.md> 'title')\n\n"
        "| a | b |\n|---|---|\n| [c](four.md) | x \\| [c](four.md) |\n\n"
        '<p>\n  <img src="five.png">\n</p>\n\n[d][ref] <a href=six.md>e</a>\n\n[ref]: seven.md\n'
    )
    links = links_in(open_source(write("a.md", text)))
    lines = text.split("\n")
    assert len(links) == 8
    assert [lines[each.line - 1][each.column - 1 : each.end_column - 1] for each in links] == [
        each.target for each in links
    ]
    assert places(validate("a.md")) == sorted((each.line, each.column) for each in links)


def test_code_comments_footnotes_and_remote_links_do_not_count(write):
    text = (
        "`[a](no.md)` \\[b](no.md) a[i][j]\n\n    [c](no.md)\n\n~~~\n[d](no.md)\n~~~\n<!-- <img src='no.png'> -->\n\n"
        "[e](https://x.invalid/y) [f](mailto:a@b.invalid) [g](//x.invalid) [^1]\n\n[^1]: word\n"
    )
    reply = validate(write("a.md", text))
    assert reply.data["problems"] == []
    assert "0 local links, 3 remote (not checked)" in reply.text


def test_a_broken_link_names_the_nearest_thing(write):
    write("docs/install.md", "# Quick start\n")
    reply = validate(write("a.md", "[a](doc/install.md) [b](docs/install) [c](docs/install.md#quickstart) [d][gone]"))
    assert [each.rpartition(". ")[2] for each in messages(reply)] == [
        "Did you mean docs/install.md?",
        "Did you mean docs/install.md?",
        "Did you mean #quick-start?",
        "the link reference [gone] is not defined",
    ]


def test_paths_may_be_escaped_rooted_or_folders(write):
    write(".git/HEAD", "")
    write("my file.txt", "x")
    write("lib/README.md", "# Use")
    text = "[a](../my%20file.txt?raw=1) [b](/lib/README.md) [c](../lib/) [d](../lib#use) [e](/gone.md)"
    assert places(validate(write("docs/a.md", text))) == [(1, 82)]


def test_html_links(write):
    write("b.html", '<h1 id="top-story">x</h1>')
    write("a.png", "x")
    text = (
        '<a href="b.html#top-story" id="x">\n<a\n  href="b.html#Top-Story">\n<img srcset="a.png 1x, c.png 2x">\n'
        '<script>"<a href=no.html>"</script><![ odd ]><a href="#x"><a href="{{ url }}">\n<a href="/login" id="x">'
    )
    reply = validate(write("a.html", text))
    assert places(reply) == [(3, 9), (4, 24)]
    assert places(reply, "warning") == [(6, 10), (6, 22)]


def test_links_resolve_to_places_that_can_be_read(write, tmp_path):
    pdf = pymupdf.open()
    for number in range(3):
        pdf.new_page().insert_text((72, 72), f"Leaf {number + 1}")
    write("r.pdf", pdf.tobytes())
    write("code.py", "a = 1\nb = 2\n")
    source = open_source(write("a.md", "# One\nfirst\n## Sub\nsecond\n# Two\n"))

    def text_at(target):
        path, locator = resolve_link(source, target)
        return call("read_section", {"path": path, "locator": locator.to_data()}).data["text"].strip()

    assert text_at("#one") == "# One\nfirst\n## Sub\nsecond"
    assert text_at("code.py#L2") == "b = 2"
    assert text_at("r.pdf#page=3") == "Leaf 3"
    assert resolve_link(source, "code.py") == (str((tmp_path / "code.py").resolve()), None)
    assert resolve_link(source, "https://x.invalid/") is None
    for target, words in (("r.pdf#page=4", "has 3 pages"), ("code.py#L2-L3", "has 2 lines"), ("#tow", "#two")):
        with pytest.raises(ToolError, match=words):
            resolve_link(source, target)


def test_unsaved_text_stands_in_for_both_ends_of_a_link(write, tmp_path):
    write("b.md", "# Old")
    buffers = {tmp_path / "a.md": "[x](b.md#new) [y](b.md#old)", tmp_path / "b.md": "# New"}
    assert places(call("validate_file", {"path": "a.md"}, context=CallContext(buffers=buffers))) == [(1, 19)]


def test_a_link_out_of_the_roots_is_not_followed(write, tmp_path):
    write("outside.md", "# Private heading")
    path = write("in/a.md", "[x](../outside.md#private) [y](../gone.md)")
    reply = call("validate_file", {"path": path}, context=CallContext(roots=(tmp_path / "in",)))
    assert len(places(reply, "warning")) == 2
    assert "private-heading" not in reply.text
