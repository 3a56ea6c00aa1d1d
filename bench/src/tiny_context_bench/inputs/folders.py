"""Folders of many small files, one of which has the planted clause."""

import io
import random
import textwrap
import zipfile
from functools import cache
from pathlib import Path

from tiny_context_bench.inputs.words import ANSWER, CLAUSE, paragraph, sentence, title

_Sections = list[tuple[str, list[str]]]
"""Each heading with its paragraphs."""


def write_tiny_files(folder: Path, files: int) -> list[str]:
    """Plain text and Markdown, of a title and a sentence or two."""
    rng = random.Random(11)
    for number in range(files):
        path = folder / f"notes/{number // 100}/note-{number}.{'md' if number % 2 else 'txt'}"
        body = CLAUSE if number == files * 2 // 3 else " ".join(sentence(rng) for _ in range(rng.randint(1, 2)))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{'# ' * (number % 2)}{title(rng)}\n\n{body}\n", "utf-8")
    return ANSWER


def write_library(folder: Path, files: int) -> list[str]:
    """PDF, DOCX and Markdown in turn, of one to four sections or pages."""
    rng, writers = random.Random(12), [("pdf", _write_pdf), ("docx", _write_docx), ("md", _write_markdown)]
    for number in range(files):
        extension, write = writers[number % len(writers)]
        sections = [(title(rng), [paragraph(rng, 4) for _ in range(4)]) for _ in range(rng.randint(1, 4))]
        if number == files * 2 // 3:
            sections[0][1].insert(0, CLAUSE)
        path = folder / f"library/shelf-{number // 50}/paper-{number}.{extension}"
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path, sections)
    return ANSWER


def _write_pdf(path: Path, sections: _Sections) -> None:
    import pymupdf

    with pymupdf.open() as pdf:
        for heading, paragraphs in sections:
            shape = pdf.new_page().new_shape()
            shape.insert_text((72, 80), heading, fontsize=14, fontname="hebo")
            lines = [line for each in paragraphs for line in [*textwrap.wrap(each, 100), ""]]
            shape.insert_text((72, 105), lines, fontsize=10, lineheight=1.3)
            shape.commit()
        pdf.save(path, deflate=True, no_new_id=True)


def _write_docx(path: Path, sections: _Sections) -> None:
    """Into a copy of one empty document, since python-docx would take minutes to save thousands."""
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>{heading}</w:t></w:r></w:p>'
        + "".join(f"<w:p><w:r><w:t>{each}</w:t></w:r></w:p>" for each in paragraphs)
        for heading, paragraphs in sections
    )
    other_parts, empty = _empty_docx()
    path.write_bytes(other_parts)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", empty.replace("<w:body>", "<w:body>" + body))


@cache
def _empty_docx() -> tuple[bytes, str]:
    """The package without its main part, and that part."""
    import docx

    docx.Document().save(whole := io.BytesIO())
    with zipfile.ZipFile(whole) as package, zipfile.ZipFile(rest := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy:
        for name in package.namelist():
            if name != "word/document.xml":
                copy.writestr(name, package.read(name))
        main = package.read("word/document.xml").decode()
    return rest.getvalue(), main


def _write_markdown(path: Path, sections: _Sections) -> None:
    text = "".join(f"## {heading}\n\n" + "\n\n".join(paragraphs) + "\n\n" for heading, paragraphs in sections)
    path.write_text(text, "utf-8")
