"""query_file: what it finds, and how the reply shows it."""

import json
import re

import pytest

from tiny_context import ToolError, call, query_file, read_section
from tiny_context.model.context import CallContext
from tiny_context.tools import tool_named

FILLER = "The committee met and approved the minutes of the previous meeting."


def paragraphs(*texts):
    return "".join(f"## Part {number}\n\n{text}\n\n" for number, text in enumerate(texts, 1))


def hits(path, query, **arguments):
    return query_file(path=path, query=query, **arguments).data["hits"]


def best(path, query, **arguments):
    return hits(path, query, **arguments)[0]


def test_a_question_gets_its_answer_with_location_and_headings(write):
    write("a.md", f"# Lease\n\n## Rent\n\n{FILLER}\n\n## Ending it\n\nEither party may terminate on 90 days' notice.\n")
    reply = query_file(path="a.md", query="How many days of notice are needed for termination?")
    sentence = "Either party may terminate on 90 days' notice."
    assert [note["code"] for note in reply.data.pop("notes")] == ["not_found"]
    assert reply.data == {
        "hits": [
            {
                "path": "a.md",
                "locator": {"lines": "9"},
                "heading": "Lease > Ending it",
                "text": sentence,
                "match": {"offset": 0, "length": len(sentence)},
            }
        ],
        "total": 1,
        "weak": False,
        "next": None,
        "skipped": [],
    }
    assert reply.text.split("\n")[:3] == ["a.md · 1 matching passage", "[lines 9] Lease > Ending it", sentence]


@pytest.mark.parametrize(
    ("other", "answer", "question"),
    [
        ("Der Vertrag ist mit der Post zu senden.", "Die Häuser sind im Mai zu räumen.", "Wann ist das Haus leer?"),
        ("Le contrat est dans la boîte.", "Les chevaux sont dans le pré.", "Où est le cheval ?"),
        ("Le contrat est dans la boîte.", "Le développement est en retard.", "developpement"),
        ("El contrato es de la empresa.", "Las canciones son de Ana.", "¿De quién es la canción?"),
        ("Договор лежит на столе.", "Книги хранятся в библиотеке.", "Где книга?"),
        ("Το συμβόλαιο είναι εδώ.", "Οι άνθρωποι έφυγαν νωρίς.", "ΑΝΘΡΩΠΟΣ"),
        ("العقد على الطاولة.", "الكتاب في المكتبة.", "أين كِتاب؟"),
        ("अनुबंध मेज़ पर है।", "किताबें पुस्तकालय में हैं।", "किताब कहाँ है?"),
        ("合同放在桌子上。", "租金每月三千元。", "租金是多少？"),
        ("契約書は机の上です。", "家賃は毎月三万円です。", "家賃はいくらですか"),
        ("계약서는 책상에 있다.", "임대료는 매월 오십만 원이다.", "임대료가 얼마인가?"),
        ("สัญญาอยู่บนโต๊ะ", "ค่าเช่าเดือนละสามพันบาท", "ค่าเช่าเท่าไหร่"),
        ("Hợp đồng ở trên bàn.", "Tiền thuê là ba triệu.", "tien thue"),
        (FILLER, "The ﬁnal oﬀer is at the café.", "final offer cafe"),
        (FILLER, "We write it in C.", "c"),
        ("We write it in C and C#.", "We write it in C++.", "c++"),
        ("We write it in C and C++.", "We write it in C#.", "C#"),
        ("A bar, and then a foo.", "Pass the foo-bar flag.", "foo-bar"),
        (FILLER, "Send an e-mail.", "email"),
        (FILLER, "Cases of COVID19 rose.", "covid-19"),
        ("Check the inputs.", "Call resolve_inputs first.", "resolveInputs"),
        ("Check the inputs.", "Call resolveInputs first.", "resolve_inputs"),
        ("Check the inputs.", "Call resolveInputs first.", "resolve inputs"),
        ("Who came? Nobody who knew.", "The WHO gave advice.", "What did the WHO advise, advice?"),
        ("To the end, or not.", "To be or not to be.", "to be or not to be"),
        (FILLER, "Write a => b.", "=>"),
    ],
)
def test_words_match_across_forms_scripts_and_spellings(write, other, answer, question):
    assert best(write("a.md", paragraphs(other, answer, other)), question)["text"] == answer


def test_each_file_is_stemmed_in_its_own_language(write):
    write("docs/de.txt", "Die Häuser sind alt und die Mieter sind mit der Miete im Verzug.")
    write("docs/en.txt", "The tenants are behind with the rent of the houses.")
    assert [hit["path"] for hit in hits("docs", "Haus")] == ["docs/de.txt"]
    assert [hit["path"] for hit in hits("docs", "tenant")] == ["docs/en.txt"]


@pytest.mark.parametrize("query", ['"', "x AND (y OR", "NEAR/3 *", "\\", "\0", "\ud800 x", "ـ", "_", "-", "x " * 5000])
def test_no_punctuation_is_an_error(write, query):
    assert hits(write("a.txt", FILLER), query) == []


def test_a_word_of_nothing_but_marks_is_harmless(write):
    assert best(write("a.md", paragraphs("A walrus.")), "ـ \u0301 walrus")["text"] == "A walrus."


def test_an_empty_query_is_refused(write):
    with pytest.raises(ToolError, match="query is empty"):
        query_file(path=write("a.txt", FILLER), query=" ")


def test_an_exact_phrase_wins_even_when_its_words_are_everywhere(write):
    scattered = [f"The period {number} ends, and notice follows notice, period by period." for number in range(200)]
    write("a.md", paragraphs(*scattered, f"{FILLER} The notice period is short. {FILLER}"))
    assert "The notice period is short." in best("a.md", "notice period")["text"]


def test_a_heading_counts_toward_its_passages(write):
    write("a.md", "## Cats\n\nThe fee is ten pounds.\n\n## Dogs\n\nThe fee is twenty pounds.\n")
    assert "twenty" in best("a.md", "fee for dogs")["text"]
    assert "twenty" in best("a.md", "dogs")["text"]


def test_context_widens_prose_by_sentences(write):
    sentences = [f"Step {number} is dull." for number in range(40)]
    sentences[20] = "Dr. Lee feeds the walrus at 3.30 p.m. sharp."
    write("a.txt", " ".join(sentences))
    for context in (0, 1, 2, 5):
        assert best("a.txt", "walrus", context_lines=context)["text"] == " ".join(
            sentences[20 - context : 21 + context]
        )


def test_a_wrapped_sentence_is_quoted_whole(write):
    sentence = "The supplier shall keep the walrus fed and watered for as long as\nthis agreement lasts."
    assert best(write("a.txt", f"{FILLER}\n{sentence}\n{FILLER}\n"), "walrus", context_lines=0)["text"] == sentence


def test_log_hits_are_whole_numbered_lines(write):
    lines = [f"2026-01-05 10:00:{number:02} INFO request {number} served" for number in range(60)]
    lines[30] = "2026-01-05 10:00:30 ERROR disk quota exceeded. Giving up"
    reply = query_file(path=write("app.log", "\n".join(lines)), query="quota", context_lines=1)
    assert [(hit["locator"], hit["text"]) for hit in reply.data["hits"]] == [
        ({"lines": "30-32"}, "\n".join(lines[29:32]))
    ]
    assert f"\n31\t{lines[30]}\n" in reply.text


@pytest.mark.parametrize("lines", [2_000, 60_000])
def test_the_one_line_with_two_common_words_is_found(write, lines):
    log = [f"2026-01-05 10:00:00 {['ERROR disk full', 'INFO no timeout today'][number % 2]}" for number in range(lines)]
    log[-99] = "2026-01-05 10:00:00 ERROR the mailer hit a timeout"
    assert best(write("app.log", "\n".join(log)), "error timeout", context_lines=0)["text"] == log[-99]


def test_a_dotted_number_in_a_question_is_matched_as_written(write):
    write("a.md", paragraphs("Clause 3.12 covers rent.", "Clause 12 covers 3 rents.", "Clause 12.3 covers repairs."))
    assert best("a.md", "What does clause 12.3 cover?")["text"] == "Clause 12.3 covers repairs."


def test_an_identifier_finds_its_definition_first_and_then_every_caller(write):
    write("src/zones.py", "import os\n\n\ndef resolve_inputs(paths):\n    return sorted(paths)\n")
    write("src/noise.py", "def other(inputs):\n    return inputs\n")
    for number in range(12):
        write(f"src/use{number:02}.py", f"def caller_{number}(x):\n    return resolve_inputs(resolve_inputs(x))\n")
    reply = query_file(path="src", query="resolveInputs")
    definition, caller, *_ = reply.data["hits"]
    assert (definition["path"], definition["heading"]) == ("src/zones.py", "resolve_inputs")
    assert (caller["path"], caller["heading"]) == ("src/use00.py", "caller_0")
    assert all(f"src/use{number:02}.py lines" in reply.text for number in range(12))
    assert "noise.py" not in reply.text
    assert reply.data["total"] == 13


def test_a_table_hit_carries_its_header(write):
    rows = [f"| part{number} | {number} |" for number in range(30)]
    reply = query_file(path=write("a.md", "\n".join(["| Part | Price |", "|---|---|", *rows])), query="part20")
    assert reply.data["hits"][0]["header"] == "| Part | Price |"
    assert "header: | Part | Price |" in reply.text


def test_a_csv_hit_carries_the_header_below_a_title(write):
    rows = [f"part{number},{number},kg" for number in range(30)]
    write("a.csv", "\n".join(["Price list,,", "", "part,price,unit", *rows]))
    assert best("a.csv", "part20")["header"] == "part,price,unit"
    assert "header" not in best("a.csv", "part0")


def test_a_sheet_hit_has_its_header_and_its_note(write):
    import xlsxwriter

    rows = [["Item", "Cost"], *([f"Part {number}", number] for number in range(20))]
    rows[10] = ["Sundries (b)", 7]
    with xlsxwriter.Workbook(write("a.xlsx", "")) as book:
        sheet = book.add_worksheet("Costs")
        for number, row in enumerate([*rows, [], ["(b) Mostly stamps."]]):
            sheet.write_row(number, 0, row)
    reply = query_file(path="a.xlsx", query="sundries", context_lines=0)
    shown = ['[sheet "Costs" range 11]', "header: Item | Cost", "row | A | B", "11 | Sundries (b) | 7"]
    assert reply.text.split("\n")[1:6] == [*shown, "(b) Mostly stamps."]


def test_a_hit_brings_its_footnote(write):
    write("a.md", paragraphs("The walrus is insured.[^w]", FILLER, "[^w]: Up to £500."))
    assert best("a.md", "walrus")["footnotes"] == ["[^w]: Up to £500."]


def test_running_headers_are_not_hits_and_scanned_pages_are_reported(write):
    import pymupdf

    write("docs/other.txt", FILLER)
    with pymupdf.open() as pdf:
        for number in range(1, 9):
            page = pdf.new_page()
            page.insert_text((72, 30), "Walrus Holdings annual report")
            page.insert_text((72, 300), "The walrus sleeps." if number == 5 else f"{FILLER} {'Again. ' * number}")
        scan = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 50, 50))
        page = pdf.new_page()
        page.insert_image(page.rect, pixmap=scan)
        pdf.save("docs/a.pdf")
    for path, regex in [("docs/a.pdf", False), ("docs", False), ("docs", False), ("docs", True)]:
        reply = query_file(path=path, query="walrus", regex=regex)
        assert [(hit["locator"], hit["text"]) for hit in reply.data["hits"]] == [({"pages": "5"}, "The walrus sleeps.")]
        assert "NO TEXT LAYER" in reply.text


def test_a_word_that_matches_nothing_gets_its_nearest_spellings(write):
    write("a.md", paragraphs("Termination needs notice.", "Rent needs paying."))
    reply = query_file(path="a.md", query="termniation")
    assert reply.data["hits"] == []
    assert "termniation (nearest: termination)" in reply.text
    assert reply.follow_ups[0].arguments["query"] == "termination"


def test_a_misspelt_word_among_others_is_searched_as_its_nearest(write):
    write("a.md", paragraphs("Rent needs paying.", "Indemnity needs notice."))
    reply = query_file(path="a.md", query="needs indemnty")
    assert reply.data["hits"][0]["text"] == "Indemnity needs notice."
    assert "indemnty (searched instead for indemnity)" in reply.text


def test_weak_hits_are_counted_and_the_suggested_call_gets_them(write):
    write("a.md", paragraphs("The walrus fee is high.", *(f"Fee {number} is low." for number in range(20))))
    reply = query_file(path="a.md", query="walrus fee")
    assert (len(reply.data["hits"]), reply.data["total"]) == (1, 21)
    assert len(call("query_file", reply.follow_ups[0].arguments).data["hits"]) == 20


def test_max_results_is_clamped_with_a_note(write):
    reply = query_file(path=write("a.md", paragraphs(*["A walrus."] * 40)), query="walrus", max_results=99)
    assert len(reply.data["hits"]) == 30
    assert "max_results is at most 30" in reply.text


def test_a_batch_skips_what_it_cannot_read(write):
    write("docs/a.txt", "A walrus.")
    write("docs/b.pdf", b"%PDF-1.7 and no more")
    write("docs/c.png", b"\x89PNG\r\n\x1a\n")
    for _ in range(2):
        data = query_file(paths=["docs", "gone.txt"], query="walrus").data
        assert [hit["path"] for hit in data["hits"]] == ["docs/a.txt"]
        assert sorted(each["path"] for each in data["skipped"]) == ["docs/b.pdf", "docs/c.png", "gone.txt"]
        with pytest.raises(ToolError, match="an image"):
            query_file(path="docs/c.png", query="walrus")


def test_regex_hits_come_in_reading_order_with_exact_positions(write):
    write("a.log", "".join(f"2026-01-05 10:00:00 INFO {'inv-' if n % 10 == 5 else 'x'}{n}\n" for n in range(100)))
    data = query_file(path="a.log", query=r"INV-\d+$", regex=True, max_results=3, context_lines=0).data
    assert [hit["locator"]["lines"] for hit in data["hits"]] == ["6", "16", "26"]
    assert data["hits"][1]["match"] == {"offset": 25, "length": 6}
    assert data["total"] == 10


def test_a_bad_regex_is_explained(write):
    with pytest.raises(ToolError, match="not a valid regex: missing \\)"):
        query_file(path=write("a.txt", FILLER), query="(a", regex=True)


def test_a_runaway_regex_is_stopped(write, monkeypatch):
    monkeypatch.setattr("tiny_context.search.patterns.RUNAWAY_SECONDS", 0.05)
    with pytest.raises(ToolError, match="ran past the limit"):
        query_file(path=write("a.txt", "a" * 60 + "!"), query="^(a|aa)+$", regex=True)


@pytest.mark.parametrize("regex", [False, True])
def test_a_big_file_is_searched_to_its_end(write, regex):
    rows = [f"{number},customer {number},nothing to report" for number in range(80_000)]
    rows[79_000] = "79000,Zoë Walrus,refundRequested"
    write("big.csv", "\n".join(["id,name,status", *rows]))
    hit = best("big.csv", "Zo. Walrus" if regex else "zoe customers refunds", regex=regex, context_lines=0)
    assert (hit["locator"], hit["text"], hit["header"]) == ({"lines": "79002"}, rows[79_000], "id,name,status")


def test_a_hit_deep_in_one_huge_line_is_short_and_reads_back(write):
    write("a.txt", "lorem ipsum " * 900_000 + "the walrus sleeps " + "dolor sit " * 1_000)
    (hit,) = hits("a.txt", "walrus")
    assert "the walrus sleeps" in hit["text"]
    assert len(hit["text"]) <= 700
    assert read_section(path="a.txt", locator=hit["locator"]).data["text"].startswith(hit["text"])


@pytest.mark.parametrize("tokens", [150, 600, None])
def test_the_reply_keeps_to_its_budget_and_data_has_only_what_is_shown(write, tokens):
    write("a.log", "".join(f"2026-01-05 10:00:00 INFO walrus {number} {'1234 ' * 60}\n" for number in range(400)))
    arguments = {"path": "a.log", "query": "walrus", "max_results": 30, "context_lines": 5}
    reply = call("query_file", arguments, context=CallContext(reply_tokens=tokens))
    assert len(reply.text) <= 5 * (tokens or 4_000)
    assert 0 < len(reply.data["hits"]) == len(re.findall(r"(?m)^\[lines", reply.text)) < 30
    assert all("walrus" in hit["text"] for hit in reply.data["hits"])


@pytest.mark.parametrize("tokens", [170, 400, None])
def test_a_hit_too_big_for_the_reply_keeps_its_match(write, tokens):
    lines = [f"2026-01-05 10:00:00 INFO {'walrus' if number == 200 else ''} {'1234 ' * 60}" for number in range(400)]
    arguments = {"path": write("a.log", "\n".join(lines)), "query": "walrus", "context_lines": 50}
    reply = call("query_file", arguments, context=CallContext(reply_tokens=tokens))
    assert "\n201\t2026-01-05 10:00:00 INFO walrus" in reply.text
    assert reply.data["hits"][0]["text"] in "\n".join(lines)


def test_a_word_in_a_file_name_favours_that_file(write):
    for number, name in enumerate([*(f"buyer{number}" for number in range(80)), "zenith"]):
        write(f"invoices/{name}-2026.txt", f"The total is {number} pounds.")
    reply = query_file(path="invoices", query="What is the Zenith total?")
    assert reply.data["hits"][0]["text"] == "The total is 80 pounds."
    assert "Not found" not in reply.text


def test_a_plain_name_finds_its_definition_below_a_long_comment(write):
    write("a.js", "resolve(resolve(1));\n\n/**\n" + " * More and more words.\n" * 60 + " */\nfunction resolve(x) {}\n")
    assert best("a.js", "Where is resolve defined?", context_lines=0)["text"] == "function resolve(x) {}"


def test_unsaved_text_is_searched_in_place_of_the_file(write, tmp_path):
    write("docs/a.txt", "A walrus.")
    context = CallContext(buffers={tmp_path / "docs/a.txt": "A penguin."})
    assert len(hits("docs", "walrus")) == 1
    assert call("query_file", {"path": "docs", "query": "penguin"}, context=context).data["total"] == 1
    assert hits("docs", "penguin") == []


def test_the_definition_is_small():
    tool = tool_named("query_file")
    assert len(tool.description + json.dumps(tool.input_schema, separators=(",", ":"))) <= 1_400


@pytest.mark.parametrize(
    ("query", "word"), [("Welche Frist gilt?", "Monate"), ("Kündigung", "Monate"), ("Winterdienst", "Gemeinde")]
)
def test_a_german_word_is_found_in_a_compound_and_a_compound_by_its_words(write, query, word):
    texts = ["Die Kündigungsfrist ist drei Monate.", "Im Winter hat die Gemeinde den Dienst auf der Straße."]
    assert [word in hit["text"] for hit in hits(write("a.md", paragraphs(*texts)), query)] == [True]


@pytest.mark.parametrize("amount", ["12,500.00", "12.500", "12 500"])
def test_a_bare_number_finds_itself_with_separators(write, amount):
    path = write("a.md", paragraphs("Room 12 holds 500 chairs.", f"The deposit is {amount} euros."))
    assert best(path, "12500")["text"] == f"The deposit is {amount} euros."
    assert hits(path, "500012") == []


def test_a_section_whose_sentence_answers_is_not_quoted_again_for_its_heading(write):
    answer = "Either party may terminate on 90 days' notice."
    path = write("a.md", f"# Rent\n\n{FILLER}\n\n# Termination\n\n" + f"{FILLER}\n\n" * 8 + answer)
    assert [answer in hit["text"] for hit in hits(path, "notice to terminate")] == [True]
