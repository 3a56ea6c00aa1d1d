"""A long manual as ODT and as RTF, with one planted clause."""

import random
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tiny_context_bench.inputs.words import ANSWER, CLAUSE, sentence, title

_ODT = "application/vnd.oasis.opendocument.text"


def _sections(word_count: int) -> Iterator[tuple[str, list[list[str]]]]:
    """Each title, and its paragraphs as runs."""
    rng, sections = random.Random(5), max(word_count // 450, 1)
    for number in range(sections):
        body = [[sentence(rng) + " " for _ in range(rng.randint(2, 5))] for _ in range(7)]
        yield title(rng), [*body, [CLAUSE]] if number == sections * 2 // 3 else body


def write_odt(folder: Path, word_count: int) -> list[str]:
    span = '<text:span text:style-name="T1">{}</text:span>'.format
    body = "".join(
        f'<text:h text:outline-level="1">{heading}</text:h>'
        + "".join(f'<text:p text:style-name="P1">{"".join(map(span, runs))}</text:p>' for runs in paragraphs)
        for heading, paragraphs in _sections(word_count)
    )
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "manifest")
    )
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    entry = '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>'
    with zipfile.ZipFile(folder / "manual.odt", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("mimetype", _ODT, zipfile.ZIP_STORED)
        package.writestr("content.xml", f"<office:document-content {names}>{content}</office:document-content>")
        package.writestr("META-INF/manifest.xml", f"<manifest:manifest {names}>{entry}</manifest:manifest>")
    return ANSWER


def write_rtf(folder: Path, word_count: int) -> list[str]:
    """Each run restates its formatting, as Word's do."""
    run = r"{{\rtlch\fcs1 \af0 \ltrch\fcs0 \insrsid4917928 {}}}".format
    body = "".join(
        rf"\pard\plain\outlinelevel0\b {heading}\par"
        + "".join("\n" + rf"\pard\plain\ql\sa200\f0\fs22 {''.join(map(run, runs))}\par" for runs in paragraphs)
        for heading, paragraphs in _sections(word_count)
    )
    (folder / "manual.rtf").write_text(r"{\rtf1\ansi\deff0{\fonttbl{\f0 Calibri;}}" + body + "}", "cp1252")
    return ANSWER
