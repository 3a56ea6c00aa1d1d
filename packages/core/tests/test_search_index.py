"""The search index is invisible: whatever is in the cache, the same files give the same reply."""

import json
import os
import random
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest

from tiny_context import call, query_file, read_section

WORDS = ["walrus", "penguin", "harbour", "lease", "notices", "signed", "quietly", "café", "naïve", "resolveInputs"]
WORDS += ["foo-bar", "42", "租金", "the", "of", "and"]


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.choice([2, 4, 8, 8, 15, 15, 140]))).capitalize() + rng.choice(".?.")


def prose(rng):
    return " ".join(sentence(rng) for _ in range(rng.randint(1, 6)))


def write_markdown(path, rng):
    path.write_text(
        "".join(f"{'#' * rng.randint(1, 3)} {rng.choice(WORDS)}\n\n{prose(rng)}\n\n" for _ in range(5)), "utf-8"
    )


def write_text(path, rng):
    path.write_bytes("\r\n".join(sentence(rng) for _ in range(12)).encode("utf-16"))


def write_code(path, rng):
    path.write_text("".join(f"def f{n}():\n    # {sentence(rng)}\n\n    return {n}\n\n\n" for n in range(9)), "utf-8")


def write_csv(path, rng):
    path.write_text("id,note\n" + "".join(f"{n},{sentence(rng)}\n" for n in range(20)), "utf-8")


def write_html(path, rng):
    path.write_text("".join(f"<h2>{rng.choice(WORDS)}</h2><p>{prose(rng)}</p>" for _ in range(4)), "utf-8")


def write_docx(path, rng):
    import docx

    document = docx.Document()
    for _ in range(4):
        document.add_heading(rng.choice(WORDS))
        document.add_paragraph(prose(rng))
    for row in document.add_table(6, 2).rows:
        row.cells[0].text, row.cells[1].text = rng.sample(WORDS, 2)
    document.save(path)


def write_pptx(path, rng):
    import pptx

    deck = pptx.Presentation()
    for _ in range(4):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = rng.choice(WORDS), prose(rng)
    deck.save(path)


def write_xlsx(path, rng):
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        for sheet in (book.add_worksheet(), book.add_worksheet()):
            for row in sorted(rng.sample(range(30), 12)):
                sheet.write_row(row, 1, rng.sample(WORDS, 3))


def write_pdf(path, rng):
    import pymupdf

    with pymupdf.open() as pdf:
        for _ in range(4):
            pdf.new_page().insert_textbox((50, 70, 550, 780), prose(rng).replace("租金", "rent"), fontsize=7)
        pdf.save(path)


WRITERS = {
    "md": write_markdown,
    "txt": write_text,
    "py": write_code,
    "csv": write_csv,
    "html": write_html,
    "docx": write_docx,
    "pptx": write_pptx,
    "xlsx": write_xlsx,
    "pdf": write_pdf,
}


@pytest.mark.parametrize("extension", WRITERS)
def test_hits_read_back_and_never_overlap(tmp_path, extension):
    rng = random.Random(extension)
    WRITERS[extension](path := tmp_path / f"a.{extension}", rng)
    whole = read_section(path=path, max_tokens=8_000).data
    for _ in range(12):
        regex = rng.random() < 0.3
        query = "(walrus|penguin) ?" if regex else " ".join(rng.sample(WORDS[:10], 3))
        hits = query_file(path=path, query=query, regex=regex, context_lines=rng.randint(0, 4)).data["hits"]
        assert hits
        places = []
        for hit in hits:
            text = read_section(path=path, locator=hit["locator"], max_tokens=8_000).data["text"]
            at, length = hit["match"]["offset"] - hit["locator"].get("offset", 0), hit["match"]["length"]
            start = text.find(hit["text"], max(at + length - len(hit["text"]), 0))
            assert 0 <= start <= at < at + length <= start + len(hit["text"])
            assert any(word[:5].lower() in hit["heading"].lower() + hit["text"].lower() for word in WORDS)
            if whole["text"].count(text) == 1:
                start += whole["text"].index(text)
                places.append((start, start + len(hit["text"])))
        assert all(a[1] <= b[0] or b[1] <= a[0] for a, b in combinations(places, 2))


def answers(path="docs"):
    replies = [query_file(path=path, query=query) for query in ("walrus lease", "penguim 42 租金")]
    return [(reply.text.rpartition(" · ")[0], reply.data) for reply in replies]


def uncached(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TINY_CONTEXT_NO_CACHE", "1")
        return answers()


@pytest.fixture
def docs(write):
    rng = random.Random(1)
    for number in range(9):
        extension = ["md", "txt", "csv"][number % 3]
        WRITERS[extension](Path(write(f"docs/{number}.{extension}", "")), rng)
    return Path("docs")


def test_any_history_of_edits_gives_the_reply_of_an_empty_cache(docs, monkeypatch):
    rng = random.Random(2)
    monkeypatch.setattr("tiny_context.search.segments._FULL_CHARACTERS", 8_000)
    for _ in range(12):
        path = docs / f"{rng.randrange(14)}.md"
        if path.exists() and rng.random() < 0.5:
            path.unlink()
        else:
            write_markdown(path, rng)
        query_file(path=rng.choice(sorted(docs.iterdir())), query="walrus")
        assert answers() == uncached(monkeypatch)


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_cache_changes_nothing(docs, cache_dir, seed):
    rng, expected = random.Random(seed), answers()
    for entry in cache_dir.rglob("*.index" if seed % 2 else "*.*"):
        data = bytearray(entry.read_bytes())
        for at in rng.sample(range(len(data)), min(len(data), 3**seed // 8)):
            data[at] ^= 0x10
        entry.write_bytes(data if seed > 1 else bytes(len(data) // 2))
    assert answers() == expected


def test_a_full_cache_changes_nothing(docs, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MAX_CACHE_MB", "0.001")
    assert answers() == uncached(monkeypatch)


def test_an_edit_that_keeps_size_and_time_is_noticed(write):
    write("docs/b.txt", "Other words, and many more of them than in the first file.")
    status = os.stat(write("docs/a.txt", "A walrus."))
    assert query_file(path="docs", query="walrus").data["total"] == 1
    os.utime(write("docs/a.txt", "A beaver."), ns=(status.st_atime_ns, status.st_mtime_ns))
    assert query_file(path="docs", query="walrus").data["total"] == 0
    assert "walrus" not in query_file(path="docs", query="walrux").text
    assert query_file(path="docs", query="beaver").data["hits"][0]["text"] == "A beaver."


def test_a_big_folder_reads_again_only_what_changed(write, monkeypatch):
    from tiny_context.sources.source import Source

    for number in range(5_000):
        write(f"docs/{number % 50}/{number}.txt", f"Report number{number} is filed." if number > 9 else "")
    query_file(path="docs", query="filed")
    opened, open_stored = set(), Source._open_stored
    monkeypatch.setattr(Source, "_open_stored", lambda source, **how: opened.add(source.name) or open_stored(source))
    os.remove("docs/20/20.txt")
    for number in range(10, 19):
        opened.clear()
        name = write(f"docs/{number}/{number}.txt", f"The walrus{number} is filed.")
        assert [hit["path"] for hit in query_file(path="docs", query=f"walrus{number}").data["hits"]] == [name]
        assert opened == {name}
    assert query_file(path="docs", query="number20").data["hits"] == []


def test_eight_processes_share_a_cold_cache(docs):
    arguments = {"path": "docs", "query": "walrus lease"}
    script = f"import json, tiny_context; print(json.dumps(tiny_context.call('query_file', {arguments}).data))"
    processes = [subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in range(8)]
    printed = [json.loads(process.communicate()[0]) for process in processes]
    assert printed == [call("query_file", arguments).data] * 8
