"""A file's outline, and a workspace's."""

import os
from typing import NamedTuple

from tiny_context.host import FORMATS, files_in, view_document
from tiny_context_lsp.positions import Counting, Lines

_MOST_CHARACTERS = 20_000_000
"""Of extracted text. VS Code hides a document of over 50 MB from its extensions."""
_UNNAMED_SYMBOLS = {"page", "part", "margin", "key", "column", "level"}

Stamp = tuple[int, int, int]


class Section(NamedTuple):
    """Counted as the editor does. It is flat, since hundreds are pickled after every edit."""

    name: str
    detail: str
    kind: str
    level: int
    first: int
    first_width: int
    last: int
    last_width: int
    last_filled: int
    """A fold leaves the blank lines after a section in view."""


def sections_of(path: str, counting: Counting) -> list[Section]:
    view = view_document(path)
    lines = Lines(path, view.text, counting)
    sections = []
    for title, name, kind, level, first, last in view.symbols:
        last = filled = max(first, min(last, lines.last))
        while filled > first and not lines[filled].strip():
            filled -= 1
        end = lines.whole(last)
        extent = lines.row(first), lines.first_width(first), end.end_line, end.end, lines.row(filled + 1) - 1
        # VS Code refuses a whole outline in which one name is blank.
        sections.append(Section(name.strip() or "(untitled)", title if title != name else "", kind, level, *extent))
    return sections


def named_sections(path: str, counting: Counting) -> list[Section]:
    """Those that someone would look for by name: headings, slides, sheets and definitions."""
    return [each for each in sections_of(path, counting) if each.kind not in _UNNAMED_SYMBOLS]


def text_of(path: str) -> tuple[str, list[str]]:
    """The text to show for a file, and notes on what is missing from it."""
    view = view_document(path)
    if len(view.text) <= _MOST_CHARACTERS:
        return view.text, view.notes
    text = view.text[:_MOST_CHARACTERS].rpartition("\n")[0] + "\n"
    shown = text.count("\n")
    return text, [*view.notes, f"Only the first {shown:,} lines are shown."]


def files_with_names(folders: list[str], source_code: bool) -> dict[str, Stamp | None]:
    """The files that may have `named_sections`."""
    wanted = ("prose", "sheets", "source") if source_code else ("prose", "sheets")
    kinds = {name for name, each in FORMATS.items() if each.holds in wanted}
    return {
        os.path.normpath(path): stamp_of(path)
        for folder in folders
        if os.path.isdir(folder)
        for path, kind in files_in(folder).items()
        if kind in kinds or path.lower().endswith(".txt")
    }


def stamp_of(path: str) -> Stamp | None:
    """Changes whenever the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
