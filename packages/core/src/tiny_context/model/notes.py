"""Notes: what a reply says about its answer, such as what was left out. Logic reads a note's code, never its text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from typing import Literal, NamedTuple, TypedDict

Severity = Literal["error", "warning", "info"]


class Code(StrEnum):
    DAMAGED = auto()
    CHANGED_WHILE_READ = auto()
    NO_TEXT_LAYER = auto()
    RECOGNISED = auto()
    NOT_YET_RECOGNISED = auto()
    NOT_YET_READ = auto()
    NOT_READ = auto()
    SKIPPED = auto()
    INVALID_BYTES = auto()
    MALFORMED = auto()
    UNEVEN_ROWS = auto()
    UNSAVED_FORMULA = auto()
    DOUBTFUL = auto()
    """A table may be misread. Its place is its pages, which the reply offers as an image."""
    LIMIT = auto()
    NOT_WALKED = auto()
    MISNAMED = auto()
    EMPTY = auto()
    ENCODING = auto()
    HIDDEN = auto()
    TRACKED_CHANGES = auto()
    INFERRED = auto()
    NO_HEADINGS = auto()
    HEADER = auto()
    NO_HEADER = auto()
    LEFT_OUT = auto()
    TOTALS = auto()
    OTHER_TABLES = auto()
    COLUMN = auto()
    TIME_ASSUMED = auto()
    ARGUMENT = auto()
    NOT_FOUND = auto()
    WEAK_MATCH = auto()
    METHOD = auto()
    """How something was counted, compared or checked."""


LEFT_FOR_LATER = (Code.NOT_YET_READ, Code.NOT_YET_RECOGNISED)
"""Calling again reads more."""
_SEVERITIES: dict[Code, Severity] = {
    **dict.fromkeys([Code.DAMAGED, Code.CHANGED_WHILE_READ], "error"),
    **dict.fromkeys([Code.NO_TEXT_LAYER, Code.NOT_READ, Code.SKIPPED, Code.INVALID_BYTES, Code.MALFORMED], "warning"),
    **dict.fromkeys([Code.UNEVEN_ROWS, Code.UNSAVED_FORMULA, Code.DOUBTFUL, Code.LIMIT], "warning"),
    **dict.fromkeys(LEFT_FOR_LATER, "warning"),
}


class NoteData(TypedDict):
    code: str
    severity: Severity
    """`error`: the file is damaged. `warning`: some of it was not read."""
    path: str | None
    """Which file or files, where the call has several."""
    place: str | None
    """Where in the file: pages, lines, cells or a column."""
    text: str


class Note(NamedTuple):
    code: Code
    text: str
    place: str = ""
    path: str = ""

    @property
    def severity(self) -> Severity:
        return _SEVERITIES.get(self.code, "info")

    def __str__(self) -> str:
        return f"{self.path}: {self.text}" if self.path else self.text

    def about(self, path: str) -> "Note":
        return self._replace(path=f"{path}: {self.path}" if self.path and path else path or self.path)

    def to_data(self) -> NoteData:
        path, place = self.path or None, self.place or None
        return {"code": self.code.value, "severity": self.severity, "path": path, "place": place, "text": self.text}


def notes_from(stored: Iterable[Sequence[str]]) -> list[Note]:
    """Notes that went through JSON, which makes each a list."""
    return [Note(Code(code), *rest) for code, *rest in stored]


def by_file(notes: Iterable[tuple[str, Iterable[Note]]], files: int) -> list[Note]:
    """Each note of several files once, with the files that it is about, unless that is all of them."""
    paths: dict[Note, list[str]] = defaultdict(list)
    for path, own in notes:
        for note in own:
            paths[note].append(path)
    return [note if len(names) == files else note.about(_some(names)) for note, names in paths.items()]


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
