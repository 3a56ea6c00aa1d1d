"""Questions that are not in the file's words: wordings, structure, weak matches, and lists that go on."""

import pymupdf
import pytest
from pdf_files import put, put_table
from xlsxwriter import Workbook

from tiny_context import call, query_file

FILLER = [
    "The committee met in March and approved the minutes.",
    "Our company sells garden furniture in eleven countries.",
    "Many people visit the showroom to see how the chairs work.",
    "Prices of timber rose for a second year.",
]
REPORT = "# Report\n\n" + "".join(
    f"## {title}\n\n{text}\n\n"
    for title, text in [
        *((f"Topic {number}", text) for number, text in enumerate(FILLER)),
        ("Staff", "At the year's end we had 412 employees."),
        ("Legal proceedings", "A supplier has filed a lawsuit over unpaid invoices."),
    ]
)


def texts(path, query, **arguments):
    return [hit["text"] for hit in query_file(path=path, query=query, **arguments).data["hits"]]


def paths(path, query, **arguments):
    return list(dict.fromkeys(hit["path"] for hit in query_file(path=path, query=query, **arguments).data["hits"]))


def sections(*bodies):
    return "".join(f"## Part {number}\n\n{body}\n\n" for number, body in enumerate([*FILLER, *bodies]))


def test_a_wording_finds_what_the_question_cannot(write):
    path, question = write("a.md", REPORT), "Is our company being sued?"
    assert "lawsuit" not in " ".join(texts(path, question))
    reply = query_file(path=path, query=question, wordings=["litigation", "legal proceedings lawsuit", " "])
    assert "lawsuit" in reply.data["hits"][0]["text"]
    assert not reply.data["weak"]


def test_what_several_wordings_agree_on_comes_first(write):
    path = write("a.md", sections("The fee is fixed.", "The charge is fixed.", "The fee or charge is fixed."))
    assert texts(path, "fee", wordings=["charge"])[0] == "The fee or charge is fixed."


def test_wordings_of_a_regex_are_alternatives(write):
    path = write("a.txt", "alpha 1\n\nbeta 2\n\ngamma 3\n")
    assert texts(path, "^al", wordings=["^gam"], regex=True, context_lines=0) == ["alpha 1", "gamma 3"]


def test_a_weak_match_says_so_with_the_missing_words_and_the_headings(write):
    reply = query_file(path=write("a.md", REPORT), query="Has the company been sued by a regulator?")
    assert reply.data["weak"]
    assert reply.text.startswith("a.md · weak match")
    assert [note["code"] for note in reply.data["notes"]] == ["weak_match", "not_found"]
    assert "Not found: sued, regulator." in reply.text
    assert "Staff · Legal proceedings" in reply.text


def test_a_good_match_is_not_called_weak(write):
    reply = query_file(path=write("a.md", REPORT), query="Who filed a lawsuit over invoices?")
    assert not reply.data["weak"]
    assert "headings" not in reply.text


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("FY22", "2022"),
        ("2022", "FY22"),
        ("FY2022", "fiscal 2022"),
        ("Q2FY22", "the second quarter of 2022"),
        ("Q2 2022", "2Q22"),
    ],
)
def test_a_period_matches_across_its_spellings(write, asked, written):
    path = write("a.md", sections("Sales in 2021 were flat.", "Sales in FY23 fell.", f"Sales in {written} doubled."))
    assert texts(path, f"sales {asked}")[0].endswith("doubled.")


@pytest.mark.parametrize(
    ("short", "long"),
    [("COGS", "cost of goods sold"), ("PP&E", "property, plant and equipment"), ("MTBF", "mean time between failures")],
)
def test_an_abbreviation_that_the_file_spells_out_works_both_ways(write, short, long):
    others = ["Rent peaked in May.", "Demand peaked in July.", f"We report {long} ({short}) monthly."]
    path = write("a.md", sections(*others, f"The {long} peaked in June."))
    assert "June" in " ".join(texts(path, f"{short} peaked")[:2])
    path = write("b.md", sections(*others, f"The {short} peaked in June."))
    assert "June" in " ".join(texts(path, f"{long} peaked")[:2])


def test_the_clause_with_the_title_beats_a_mention(write):
    mention = "3. Costs. Each side bears its own costs, whatever the governing law provides."
    path = write("a.txt", "\n\n".join([*FILLER, mention, *FILLER * 4, "9. Governing Law. Scotland's applies here."]))
    assert "Scotland" in texts(path, "governing law")[0]


def test_a_row_is_found_by_its_table_and_shown_with_its_years(tmp_path):
    pdf = pymupdf.open()
    put(pdf.new_page(), 72, 100, "Inventories were discussed at length, as was the weather in 2031.")
    page = pdf.new_page()
    put(page, 72, 80, "Balance sheet")
    rows = [("", "2031", "2030"), ("Cash", "120", "110"), ("Receivables", "75", "70")]
    put_table(
        page,
        100,
        rows
        + [(f"Reserve {name}", "1", "2") for name in "ABCDEFGHIJKLMNOPQRSTUVWXY"]
        + [("Inventories", "940", "815")],
    )
    pdf.save(tmp_path / "a.pdf")
    hit = query_file(path=tmp_path / "a.pdf", query="inventories on the balance sheet in FY31").data["hits"][0]
    assert "Inventories | 940 | 815" in hit["text"]
    assert "2031 | 2030" in hit["header"]


RETRY = "def wait(attempt):\n    # retry with backoff\n    return 2 ** attempt\n"


@pytest.mark.parametrize("other", ["tests/test_a.py", "src/a_test.py", "examples/a.py", "src/a_pb2.py", "vendor/a.py"])
def test_source_comes_before_tests_examples_and_generated_files(write, other):
    write(f"repo/{other}", RETRY + "# retry backoff, retry backoff\n")
    write("repo/src/net.py", RETRY)
    assert paths("repo", "retry backoff")[0] == "repo/src/net.py"


def test_tests_come_first_when_they_are_asked_for(write):
    write("repo/tests/test_net.py", "def test_wait():\n    # retry with backoff\n    pass\n")
    write("repo/src/net.py", RETRY)
    assert paths("repo", "test of retry backoff")[0] == "repo/tests/test_net.py"


@pytest.mark.parametrize("name", ["auth.py", "auth/__init__.py"])
def test_a_source_file_is_known_by_a_clipped_name(write, name):
    for each in ("api.py", name, "zoo.py"):
        write(f"repo/{each}", "def run():\n    # check the password\n    pass\n")
    assert paths("repo", "password authentication")[0] == f"repo/{name}"


def test_a_class_comes_before_a_method_that_differs_only_in_case(write):
    write("repo/A.java", "class A {\n  int rateLimit() { return RateLimit.of(RateLimit.MAX); }\n}\n")
    write("repo/Z.java", "class RateLimit {\n}\n")
    assert paths("repo", "RateLimit")[0] == "repo/Z.java"


def test_nearby_matches_in_one_function_are_one_hit(write):
    body = "".join(f"    {'ledger' if number % 5 == 0 else 'other'}.step({number})\n" for number in range(21))
    write("a.py", f"def first():\n{body}\n\ndef second():\n    ledger.close()\n")
    found = query_file(path="a.py", query="ledger").data["hits"]
    assert sorted((hit["heading"], hit["text"].count("ledger")) for hit in found) == [("first", 5), ("second", 1)]


@pytest.mark.parametrize("regex", [False, True])
def test_by_file_lists_each_file_once_with_its_count(write, regex):
    for number in range(12):
        write(f"docs/{number:02}.md", sections(*["A late fee applies."] * (number + 1), "Nobody was late."))
    write("docs/other.md", sections("The train was late."))
    reply = query_file(path="docs", query="late fee", by_file=True, regex=regex)
    counts = {each["path"]: each["count"] for each in reply.data["files"]}
    assert counts == {f"docs/{number:02}.md": number + 1 for number in range(12)}
    assert [hit["path"] for hit in reply.data["hits"]] == list(counts)[:8]
    assert all("late fee" in hit["text"] for hit in reply.data["hits"])
    assert all(reply.text.count(path) == 1 for path in counts)
    rest = query_file(path="docs", query="late fee", by_file=True, regex=regex, offset=8)
    assert [hit["path"] for hit in rest.data["hits"]] == list(counts)[8:]


def test_by_file_counts_a_quoted_phrase_any_wording_and_a_file_too_big_to_index(write):
    write("docs/a.md", "The fee was late.")
    write("docs/b.md", "A late fee applies.")
    write("docs/c.md", "A penalty applies.")
    write("docs/d.log", "INFO all is well and nothing has happened here\n" * 50_000 + "WARN late fee charged\n")
    reply = query_file(path="docs", query='"late fee"', wordings=["penalty"], by_file=True)
    assert {each["path"]: each["count"] for each in reply.data["files"]} == dict.fromkeys(
        ["docs/b.md", "docs/c.md", "docs/d.log"], 1
    )


def test_by_file_says_when_no_passage_has_all_the_words(write):
    write("docs/a.md", "The fee is low.")
    write("docs/b.md", "The train was late.")
    reply = query_file(path="docs", query="late fee", by_file=True)
    assert reply.data["weak"]
    assert "No passage has all the words" in reply.text


def every_hit(**arguments):
    reply = call("query_file", arguments)
    found = list(reply.data["hits"])
    while reply.data["next"] is not None:
        assert reply.follow_ups[0].arguments["offset"] == reply.data["next"]
        reply = call("query_file", reply.follow_ups[0].arguments)
        found += reply.data["hits"]
    return [hit["text"] for hit in found]


@pytest.mark.parametrize("arguments", [{}, {"regex": True}, {"wordings": ["number"]}, {"max_results": 3}])
def test_following_the_offers_gives_every_hit_once(write, arguments):
    said = [f"Walrus number {number}{' walrus' * (number % 4)}." for number in range(140)]
    assert sorted(every_hit(path=write("a.md", sections(*said)), query="walrus", **arguments)) == sorted(said)


def test_the_hits_of_a_file_too_big_to_index_go_on_too(write):
    quiet = "INFO all is well and nothing has happened here\n" * 400
    path = write("a.log", "".join(f"{quiet}WARN walrus {number}\n" for number in range(130)))
    assert sorted(every_hit(path=path, query="walrus", context_lines=0)) == sorted(
        f"WARN walrus {n}" for n in range(130)
    )


def test_an_offset_past_the_end_says_where_the_list_ends(write):
    reply = query_file(path=write("a.md", sections("A walrus.", "Two walruses.")), query="walrus", offset=50)
    assert (reply.data["hits"], reply.data["next"]) == ([], None)
    assert "The list ends after 2 hits" in reply.text


def test_formulas_are_not_lost_from_a_list_that_goes_on(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number in range(40):
            sheet.write(2 * number, 0, f"median of lot {number}")
            sheet.write_formula(2 * number + 1, 1, f"=MEDIAN(1,{number})", value=7)
    assert len(set(every_hit(path=str(tmp_path / "a.xlsx"), query="median", context_lines=0))) == 80
