"""Comparing contracts: repeated edits are grouped, key terms lead, and style is counted apart."""

import json
from pathlib import Path

import pytest
from compared_files import paragraphs, word_file

from tiny_context import diff_files


@pytest.fixture
def compare(write):
    return lambda before, after, **more: diff_files(a=write("a.md", before), b=write("b.md", after), **more)


@pytest.fixture
def versions(write):
    filler = paragraphs(14)
    before = [f'"Term {chr(65 + at)}" shall mean this. {text}' for at, text in enumerate(filler)]
    after = [f"“Term {chr(65 + at)}” means this. {text}" for at, text in enumerate(filler)]
    write("a.docx", word_file(["It is agreed as follows.", *before, "Invoices are due in 30 days."]))
    write("b.docx", word_file(["It is decided as follows.", *after, "Invoices are due in 45 days."]))
    return {"a": "a.docx", "b": "b.docx"}


def test_a_figure_leads_a_repeat_is_shown_once_and_quotes_are_counted(versions):
    reply = diff_files(**versions)
    assert [line for line in reply.text.splitlines() if line.startswith("changed")] == [
        "changed [paras 16]: Invoices are due in [-30-]{+45+} days.",
        "changed 14 times [b paras 2-15]: “Term A” [-shall mean-]{+means+} this.",
        "changed [paras 1]: It is [-agreed-]{+decided+} as follows.",
    ]
    assert (reply.data["counts"]["changed"], reply.data["counts"]["quotes"]) == (16, 28)


def test_every_repeat_is_in_the_report_and_a_call_away(versions):
    reply = diff_files(**versions, out="all.jsonl")
    _, *rows = map(json.loads, Path("all.jsonl").read_text().splitlines())
    assert sorted(int(row["after"]["locator"]["paras"]) for row in rows) == list(range(1, 17))
    assert diff_files(**reply.follow_ups[-1].arguments).text.count("[-shall mean-]{+means+}") == 13


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        ("within thirty days", "within sixty days", ["number"]),
        ("within 30 days", "within 30 business days", ["number"]),
        ("within 3 weeks", "within 3 months", ["number"]),
        ("a fee of USD 500", "a fee of EUR 500", ["number"]),
        ("by 1 March 2025", "by 1 May 2025", ["date"]),
        ("by 2025-03-01", "by 2025-04-01", ["date"]),
        ("if the Customer pays", "if the Supplier pays", ["party"]),
        ("with Alder Trading Ltd", "with Birch Trading Ltd", ["party"]),
        ("and shall assign it", "and shall not assign it", ["negation"]),
        ("with limited liability", "with unlimited liability", ["negation"]),
        ("and does not assign it", "and doesn't assign it", None),
        ("under Section 4.2", "under Section 5.2", None),
        ("and may assign it", "and can assign it", None),
    ],
)
def test_key_terms_are_told_from_other_wording(compare, before, after, kinds):
    [change] = compare(f"It applies {before} in all cases.\n", f"It applies {after} in all cases.\n").data["changes"]
    assert change.get("key_terms") == kinds


def test_a_figure_that_changes_in_a_few_places_is_shown_in_each(compare):
    before = "\n\n".join(f"The {what} period is 30 days." for what in ("notice", "cure", "payment"))
    assert compare(before, before.replace("30", "45")).text.count("[-30-]{+45+}") == 3


@pytest.mark.parametrize(
    ("before", "after", "counted"),
    [
        ('The "Fee" isn\'t due.', "The “Fee” isn’t due.", "quotes"),
        ("The Fee is due.", "The **Fee** is due.", "markup"),
        ("The **Fee** is due.", "The Fee **is** due.", "markup"),
        ("The Fee is *due.*", "The Fee is _due._", "markup"),
        ("The Buyer's fee.", "The <b>Buyer</b>'s fee.", "markup"),
        ("The fee.", "The fee.</span>", "markup"),
        ("- One\n- Two", "* One\n* Two", "markup"),
        ("# Fees", "## Fees", "markup"),
    ],
)
def test_style_is_no_change_of_wording_but_is_never_identical(compare, before, after, counted):
    data = compare(before + "\n", after + "\n").data
    assert (data["total"], data["identical"]) == (0, False)
    assert data["counts"][counted] > 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("It is 2*3*4 wide.", "It is 234 wide."),
        ("It is 5' wide.", 'It is 5" wide.'),
        ("The fee is due.", "The fee is ~~due~~."),
        ("The fee is due.", 'The fee is <span style="display:none">due</span>.'),
        ("Call `*a*` now.", "Call `a` now."),
        ("```\n- a\n```", "```\n+ a\n```"),
    ],
)
def test_marks_that_mean_something_are_changes(compare, before, after):
    assert compare(before + "\n", after + "\n").data["total"] > 0


def test_an_edit_inside_markup_is_shown_as_words(compare):
    reply = compare("The **Fee** is <b>30</b> euros.\n", "The Fee is **45** euros.\n")
    assert "The Fee is [-30-]{+45+} euros." in reply.text
