"""Long documents, each with one planted clause, and a batch of invoices."""

import json
import random
import textwrap
from pathlib import Path
from typing import Any

from tiny_context_bench.inputs.words import ANSWER, CLAUSE, paragraph, sentence, title, words

QUESTION = "How much notice is needed to terminate the agreement?"


def write_report(folder: Path, pages: int) -> list[str]:
    """Running headers and footers, bookmarks, two columns on every third page and a ruled table on every tenth."""
    return _write_pdf(folder, pages, table_every=10, table_rows=8)


def write_ruled_report(folder: Path, pages: int) -> list[str]:
    """Most of every page is a table, with a box drawn round each cell."""
    return _write_pdf(folder, pages, table_every=1, table_rows=30)


def _write_pdf(folder: Path, pages: int, table_every: int, table_rows: int) -> list[str]:
    import pymupdf

    rng, bookmarks = random.Random(1), []
    with pymupdf.open() as pdf:
        for number in range(1, pages + 1):
            shape, heading = pdf.new_page().new_shape(), f"{number}. {title(rng)}"
            shape.insert_text((72, 40), "Annual Operations Report", fontsize=8)
            shape.insert_text((72, 80), heading, fontsize=14, fontname="hebo")
            top = _draw_table(shape, rng, table_rows) if number % table_every == 0 else 105
            planted = CLAUSE + " " if number == pages * 2 // 3 + 1 else ""
            for left, width in ((72, 48), (305, 48)) if number % 3 == 0 else ((72, 100),):
                y = top
                while y < 760:
                    lines = textwrap.wrap(planted + paragraph(rng, rng.randint(2, 5)), width)[: (790 - y) // 13]
                    shape.insert_text((left, y), lines, fontsize=10, lineheight=1.3)
                    y, planted = y + 13 * len(lines) + 9, ""
            shape.insert_text((290, 815), f"Page {number} of {pages}", fontsize=8)
            shape.commit()
            bookmarks.append([1, heading, number])
        pdf.set_toc(bookmarks)
        pdf.save(folder / "report.pdf", deflate=True, no_new_id=True)
    return ANSWER


def _draw_table(shape: Any, rng: random.Random, rows: int) -> int:
    """Returns where the text goes on."""
    for row in range(rows):
        figures = [f"{rng.uniform(0, 90_000):,.1f}" for _ in range(4)] if row else ["Q1", "Q2", "Q3", "Q4"]
        for column, text in enumerate([words(rng, 1)[0].title(), *figures]):
            left, top = 72 + 90 * column, 100 + 17 * row
            shape.draw_rect((left, top, left + 90, top + 17))
            shape.insert_text((left + 4, top + 12), text, fontsize=9, fontname="helv" if row else "hebo")
    shape.finish(width=0.5)
    return 125 + 17 * rows


def write_manual(folder: Path, word_count: int) -> list[str]:
    """Headings, lists and tables, with paragraphs split into runs as editing in Word leaves them."""
    import docx

    rng, document = random.Random(2), docx.Document()
    sections = max(word_count // 450, 1)
    for number in range(sections):
        document.add_heading(title(rng), 2 if number % 5 else 1)
        for _ in range(6):
            body = document.add_paragraph()
            for _ in range(rng.randint(2, 5)):
                body.add_run(sentence(rng) + " ").bold = rng.random() < 0.1 or None
        for _ in range(3):
            document.add_paragraph(sentence(rng), "List Bullet")
        if number == sections * 2 // 3:
            document.add_paragraph(f"{sentence(rng)} {CLAUSE} {sentence(rng)}")
        if number % 10 == 9:
            for row in document.add_table(6, 4).rows:
                for cell in row.cells:
                    cell.text = title(rng)
    document.save(str(folder / "manual.docx"))
    return ANSWER


def write_notes(folder: Path, line_count: int) -> list[str]:
    """Markdown with headings, lists, links, tables and code."""
    rng = random.Random(3)
    lines: list[str] = []
    while len(lines) < line_count:
        lines += [
            f"{'#' * rng.choice((1, 2, 2, 3, 3, 3))} {title(rng)}",
            "",
            *textwrap.wrap(paragraph(rng, 4), 100),
            "",
        ]
        lines += [f"- **{title(rng)}**: {sentence(rng)} [More](https://example.com/{len(lines)})" for _ in range(3)]
        table = ["| Name | Value |", "|---|---|", *(f"| {title(rng)} | {rng.randrange(999)} |" for _ in range(4))]
        code = ["```sh", f"# {title(rng)}", f"make {words(rng, 1)[0]}", "```"]
        lines += ["", *rng.choice((table, code, [sentence(rng)])), ""]
    (folder / "notes.md").write_text("\n".join(lines[:line_count]) + "\n", "utf-8")
    return []


def write_invoices(folder: Path, number_of_files: int) -> list[str]:
    """One in four is a DOCX, and one in 25 states its amount twice. Returns a line for each: its name and values."""
    import docx
    import pymupdf

    rng, expected = random.Random(4), []
    (folder / "invoices").mkdir()
    labels = {"text": "Invoice number:", "date": "Issued:", "decimal": "Amount due:"}
    for number in range(number_of_files):
        path = folder / "invoices" / f"invoice-{number:04}.{'docx' if number % 4 == 1 else 'pdf'}"
        values = [f"INV-{7000 + number}", f"2026-03-{rng.randint(1, 28):02}", f"{rng.uniform(20, 9_000):.2f}"]
        lines = [title(rng), "Tax invoice", *map(" ".join, zip(labels.values(), values, strict=True))]
        lines += [f"{title(rng)}, {rng.randint(1, 9)} at {rng.uniform(2, 300):.2f}" for _ in range(rng.randint(3, 15))]
        if number % 25 == 2:
            lines.append("Amount due: 0.00")
            values = ["needs_review"]
        expected.append(" ".join([path.name, *values]))
        if path.suffix == ".docx":
            document = docx.Document()
            for line in lines:
                document.add_paragraph(line)
            document.save(str(path))
        else:
            with pymupdf.open() as pdf:
                pdf.new_page().insert_text((72, 90), lines, fontsize=11, lineheight=1.6)
                pdf.save(path, deflate=True, no_new_id=True)
    fields = [{"name": kind, "label": label, "type": kind} for kind, label in labels.items()]
    profile = {"version": 1, "name": "Bills", "formats": ["pdf", "docx"], "anchors": ["Tax invoice"], "fields": fields}
    (folder / "profile.json").write_text(json.dumps(profile))
    return expected
