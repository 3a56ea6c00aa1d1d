"""What must hold whatever the format, on seeded documents of each."""

import csv
import json
import random

import docx
import duckdb
import openpyxl
import pptx
import pymupdf
import pytest
from paging import paged, returned_tokens

from tiny_context import ToolError, call, extract, file_map, query_file, read_section
from tiny_context.host import view_document
from tiny_context_fixtures.prose import paragraph


def seeded_sections(seed):
    """(title, paragraphs); each paragraph holds a word that no other does."""
    rng = random.Random(seed)
    words = ("zq" + "".join(rng.choices("bcdfghjklm", k=7)) for _ in range(999))
    return [
        (
            f"Title {next(words)}",
            [f"About {next(words)} now. {paragraph(rng, rng.randint(0, 4))}".strip() for _ in range(3)],
        )
        for _ in range(rng.randint(3, 6))
    ]


def write_docx(path, sections):
    document = docx.Document()
    for title, paragraphs in sections:
        document.add_heading(title, 1)
        for text in paragraphs[:-1]:
            document.add_paragraph(text)
        cells = document.add_table(1, 2).rows[0].cells
        cells[0].text, cells[1].text = "cell", paragraphs[-1]
    document.save(path)


def write_pptx(path, sections):
    deck = pptx.Presentation()
    for title, paragraphs in sections:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(paragraphs)
    deck.save(path)


def write_pdf(path, sections):
    with pymupdf.open() as pdf:
        for number, (title, paragraphs) in enumerate(sections):
            page, top = (pdf[-1], 430) if number % 2 else (pdf.new_page(), 90)
            page.insert_text((72, top), title, fontsize=16, fontname="hebo")
            page.insert_textbox(pymupdf.Rect(72, top + 15, 520, top + 320), "\n\n".join(paragraphs), fontsize=10)
        pdf.set_toc([[1, title, number // 2 + 1] for number, (title, _) in enumerate(sections)])
        pdf.save(path)


def write_xlsx(path, sections):
    workbook = openpyxl.Workbook()
    workbook.active.title = "Empty"
    for title, paragraphs in sections:
        sheet = workbook.create_sheet(title)
        sheet["B2"], sheet["D2"] = "number", "text"
        for number, text in enumerate(paragraphs):
            sheet.cell(3 + number, 2, number)
            sheet.cell(3 + number, 4, text)
    workbook.save(path)


def write_csv(path, sections):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([("n", "text"), *enumerate(text for _, texts in sections for text in texts)])


def write_parquet(path, sections):
    texts = [text for _, paragraphs in sections for text in paragraphs]
    duckdb.connect().execute(f"COPY (SELECT 1 AS n, unnest(?) AS text) TO '{path}'", [texts])


def text_writer(section):
    def write_text(path, sections):
        with open(path, "w", encoding="utf-8") as file:
            file.writelines(section(title, paragraphs) for title, paragraphs in sections)

    return write_text


WRITERS = {
    "docx": write_docx,
    "pptx": write_pptx,
    "pdf": write_pdf,
    "xlsx": write_xlsx,
    "csv": write_csv,
    "parquet": write_parquet,
    "md": text_writer(lambda title, texts: "\n\n".join([f"# {title}", *texts, ""])),
    "txt": text_writer(lambda title, texts: "\n\n".join([f"{title}\n=====", *texts, ""])),
    "html": text_writer(lambda title, texts: f"<h1>{title}</h1>\n" + "".join(f"<p>{text}</p>\n" for text in texts)),
    "py": text_writer(lambda title, texts: f"def {title[6:]}():\n" + "".join(f"    say({text!r})\n" for text in texts)),
    "jsonl": text_writer(lambda title, texts: "".join(json.dumps({"text": text}) + "\n" for text in texts)),
    "log": text_writer(lambda title, texts: "".join(f"2026-01-05 10:00:00 INFO {text}\n" for text in texts)),
}
OUTLINED = ("docx", "pptx", "pdf", "md", "txt", "html", "py")


@pytest.fixture(params=[(kind, seed) for kind in WRITERS for seed in (1, 2)], ids=lambda each: f"{each[0]}-{each[1]}")
def sample(request, write):
    """(path, sections, the unique word of each paragraph)."""
    kind, seed = request.param
    sections = seeded_sections(seed)
    WRITERS[kind](f"sample.{kind}", sections)
    return f"sample.{kind}", sections, [text.split()[1] for _, texts in sections for text in texts]


def test_paging_at_any_budget_loses_and_repeats_nothing(sample):
    path, sections, words = sample
    whole = paged(path)
    assert sorted(words, key=whole.index) == words
    assert all(whole.count(text.partition(".")[0]) == 1 for _, texts in sections for text in texts)
    for budget in random.Random(path).sample(range(1, 500), 4):
        assert paged(path, max_tokens=budget) == whole
    for entry in file_map(path=path).data["outline"][-2:]:
        for locator in (entry["locator"], {"heading": entry["title"]})[: 1 + path.endswith(OUTLINED)]:
            assert paged(path, locator, max_tokens=110) == paged(path, locator)


def test_every_printed_location_reads_back_to_its_text(sample):
    path, sections, words = sample
    if path.endswith(OUTLINED):
        for entry, (title, texts) in zip(file_map(path=path).data["outline"], sections, strict=True):
            assert title[6:] in entry["title"]
            assert texts[-1][:15] in paged(path, entry["locator"])
            assert paged(path, {"heading": title[6:]}).count("About zq") == len(texts)
    for word in words[::3]:
        reply = query_file(path=path, query=word)
        hit = reply.data["hits"][0]
        assert word in hit["text"]
        assert hit["text"] in paged(path, hit["locator"])
        printed = reply.text.splitlines()[1].partition("[")[2].partition("]")[0]
        assert paged(path, printed) == paged(path, hit["locator"])
    for match in extract(path=path, pattern=r"About zq\w+").data["matches"]:
        assert match["value"] in paged(path, match["locator"])


def test_a_hit_maps_to_its_line_in_the_editors_view(sample):
    path, _, words = sample
    view = view_document(path)
    for word in words[::2]:
        hit = query_file(path=path, query=word).data["hits"][0]
        line, _ = view.position_of(hit["locator"] | {"offset": hit["match"]["offset"]})
        assert word in view.text.split("\n")[line - 1]
    for symbol in view.symbols if path.endswith((*OUTLINED, "xlsx")) else ():
        assert symbol.name in view.text.split("\n")[symbol.first_line - 1].replace("\t", ", ")


def test_replies_are_the_same_with_a_cold_warm_or_disabled_cache(sample, monkeypatch):
    path, _, _ = sample

    def replies():
        calls = [("query_file", {"query": "who approves the delivery plan"}), ("file_map", {}), ("read_section", {})]
        return [
            (r.text.rpartition(" · ")[0], r.data) for r in (call(tool, {"path": path} | more) for tool, more in calls)
        ]

    cold, warm = replies(), replies()
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    assert cold == warm == replies()


def test_a_damaged_file_gives_a_result_or_an_error_that_names_the_cause(sample, write):
    path, _, _ = sample
    with open(path, "rb") as file:
        whole = file.read()
    rng = random.Random(path)
    flipped = bytearray(whole)
    for _ in range(8):
        flipped[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
    for number, damaged in enumerate([whole[: rng.randrange(len(whole))], whole[:-9], bytes(flipped), b""]):
        name = write(f"damaged-{number}-{path}", damaged)
        for tool, more in [
            *((tool, {}) for tool in ("file_map", "read_section", "query_table", "validate_file", "summarize_log")),
            ("query_file", {"query": "delivery"}),
            ("extract", {"kind": "numbers"}),
        ]:
            try:
                assert returned_tokens(call(tool, {"path": name} | more)) <= 4000
            except ToolError as error:
                assert "unexpectedly" not in str(error), (tool, name)


def test_a_range_of_cells_comes_with_its_letters_and_its_header(write):
    sections = seeded_sections(1)
    write_xlsx("a.xlsx", sections)
    reply = read_section(path="a.xlsx", locator={"sheet": sections[0][0].upper(), "range": "C5:D9"})
    assert reply.data["text"] == sections[0][1][2] + "\n"
    assert reply.text.splitlines()[2:5] == ["row | D", "(2) | text", f"5 | {sections[0][1][2]}"]
    assert (
        read_section(path="a.xlsx", locator={"range": f"'{sections[0][0]}'!C5:D9"}).data["text"] == reply.data["text"]
    )
    with pytest.raises(ToolError, match=r'no sheet "Emty"\. Did you mean "Empty"'):
        read_section(path="a.xlsx", locator={"sheet": "Emty"})
