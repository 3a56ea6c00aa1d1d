"""Prose inside containers: a tar archive, an EPUB and an ODP."""

import io
import random
import tarfile
import zipfile
from pathlib import Path

from tiny_context_bench.inputs.words import ANSWER, CLAUSE, paragraph, title

_ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "drawing", "text")
)


def _sections(count: int, paragraphs: int) -> list[tuple[str, list[str]]]:
    rng = random.Random(5)
    sections = [(title(rng), [paragraph(rng, 3) for _ in range(paragraphs)]) for _ in range(count)]
    sections[count * 2 // 3][1].append(CLAUSE)
    return sections


def _write_zip(path: Path, parts: dict[str, str]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


def write_tar(folder: Path, file_count: int) -> list[str]:
    with tarfile.open(folder / "notes.tar.gz", "w:gz") as archive:
        for number, (heading, texts) in enumerate(_sections(file_count, 12)):
            data = "\n\n".join([heading, *texts]).encode()
            entry = tarfile.TarInfo(f"notes/{number}.txt")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return ANSWER


def write_book(folder: Path, chapter_count: int) -> list[str]:
    chapters = {
        f"{number}.xhtml": f"<html><body><h1>{heading}</h1><p>{'</p><p>'.join(texts)}</p></body></html>"
        for number, (heading, texts) in enumerate(_sections(chapter_count, 80))
    }
    items = "".join(f'<item id="{name}" href="{name}" media-type="application/xhtml+xml"/>' for name in chapters)
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
    }
    _write_zip(folder / "book.epub", parts | chapters)
    return ANSWER


def write_slides(folder: Path, slide_count: int) -> list[str]:
    box = "<drawing:frame><drawing:text-box><text:p>{}</text:p></drawing:text-box></drawing:frame>"
    pages = "".join(
        f"<drawing:page>{''.join(map(box.format, [heading, *texts]))}</drawing:page>"
        for heading, texts in _sections(slide_count, 3)
    )
    body = f"<office:body><office:presentation>{pages}</office:presentation></office:body>"
    content = f"<office:document-content {_ODF}>{body}</office:document-content>"
    _write_zip(
        folder / "talk.odp", {"mimetype": "application/vnd.oasis.opendocument.presentation", "content.xml": content}
    )
    return ANSWER
