"""A unified diff as its own lines, with a heading for each file and each hunk."""

import re

from tiny_context.model.document import Document, Heading
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import Position, Problem, Syntax
from tiny_context.sources.colours import without_colour
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@ ?(.*)")
_GIT_HEADER = re.compile(r'diff --git "?a/.* "?b/(.*?)"?$')
_FATES = {
    "new file": "added",
    "deleted file": "removed",
    "rename from": "renamed",
    "Binary files": "binary",
    "GIT binary": "binary",
}


class _File:
    def __init__(self, name: str, first: int) -> None:
        self.name, self.first, self.last = name, first, first
        self.fate = ""
        self.hunks: list[Heading] = []
        self.added = self.removed = 0


def check_syntax(source: Source) -> Syntax:
    notes = read_document(source).notes
    problems = (Problem(note.text, Position(int(note.place.split()[1]), 1)) for note in notes)
    return Syntax(next(problems, None))


def read_document(source: Source) -> Document:
    document = Document(text=without_colour(read_text(source)))
    lines, files, index = document.text.removesuffix("\n").split("\n"), list[_File](), 0
    while index < len(lines):
        line, following = lines[index], "".join(lines[index + 1 : index + 2])
        if header := _GIT_HEADER.match(line):
            files.append(_File(header[1], index))
        elif line.startswith("--- ") and following.startswith("+++ "):
            if not files or files[-1].hunks or files[-1].last != index - 1:
                name = (line if following.startswith("+++ /dev/null") else following)[4:].partition("\t")[0]
                files.append(_File(re.sub("^[ab]/", "", name), index))
            files[-1].last = index = index + 1
        elif files and (hunk := _HUNK.match(line)):
            index = _read_hunk(document, lines, index, hunk, files[-1])
        elif files and not files[-1].hunks and files[-1].last == index - 1 and line:
            files[-1].last = index
            files[-1].fate = next((fate for start, fate in _FATES.items() if line.startswith(start)), files[-1].fate)
        index += 1
    for file in files:
        title = " ".join(filter(None, [file.name, file.fate and f"({file.fate})", f"+{file.added} -{file.removed}"]))
        start, end = document.block_span(file.first).start, document.block_span(file.last).end
        document.headings += [Heading(title, 1, start, end, file.name, "file"), *file.hunks]
    return document


def _read_hunk(document: Document, lines: list[str], first: int, header: re.Match[str], file: _File) -> int:
    """Returns its last line. Its lines are counted, since a removed one may look like a header."""
    old, new, last = int(header[1] or 1), int(header[2] or 1), first
    while (old > 0 or new > 0) and last + 1 < len(lines) and (mark := lines[last + 1][:1]) in " +-\\":
        last += 1
        old, new = old - (mark in " -"), new - (mark in " +")
        file.added, file.removed = file.added + (mark == "+"), file.removed + (mark == "-")
    if (old or new) and not document.notes:
        said = f"The hunk at line {first + 1} has other lines than its header counts."
        document.notes.append(Note(Code.MALFORMED, said, f"lines {first + 1}"))
    file.last = last
    start, end = document.block_span(first).start, document.block_span(last).end
    file.hunks.append(Heading(lines[first], 2, start, end, kind="hunk"))
    return last
