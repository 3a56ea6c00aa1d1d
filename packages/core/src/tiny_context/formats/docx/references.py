"""What the text refers to, gathered as it is read: notes, comments, revisions, and hidden words."""

from collections import Counter
from dataclasses import dataclass, field

from tiny_context.formats.docx.styles import value_of
from tiny_context.formats.office.markup import W, integer, local_name
from tiny_context.formats.office.numerals import numeral
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.story import Paragraph
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, listing, one_line

REVISIONS = {"ins": "insertion", "del": "deletion", "moveTo": "move"}


@dataclass
class Anchor:
    """What a comment is on."""

    words: str = ""
    paragraph: Paragraph | None = None


@dataclass
class NoteSeries:
    """Footnotes or endnotes. They are numbered straight through, so that a mark means one note only."""

    format: str
    next_number: int
    prefix: str = ""
    marks: dict[str, str] = field(default_factory=dict)
    """By the note's id, in reading order."""

    def mark(self, note_id: str, custom: str = "") -> str:
        if note_id not in self.marks:
            self.marks[note_id] = f"[^{custom or self.prefix + numeral(self.next_number, self.format)}]"
            self.next_number += not custom
        return self.marks[note_id]


class References:
    def __init__(self, settings: Element, first_section: Element | None) -> None:
        def series(name: str, usual_format: str) -> NoteSeries:
            holders = [each.find(f"{W}{name}Pr") for each in (first_section, settings) if each is not None]
            number_format = next(filter(None, (value_of(each, "numFmt") for each in holders)), usual_format)
            start = next(filter(None, (value_of(each, "numStart") for each in holders)), None)
            return NoteSeries(number_format, integer(start, 1))

        self.notes = {"footnote": series("footnote", "decimal"), "endnote": series("endnote", "lowerRoman")}
        if self.notes["endnote"].format == self.notes["footnote"].format:
            self.notes["endnote"].prefix = "e"
        self.anchors: dict[str, Anchor] = {}
        """By the comment's id, in reading order."""
        self.hidden: list[str] = []
        self.deleted: list[str] = []
        self.imported_notes: list[Note] = []
        self._revisions: Counter[str] = Counter()
        self._revisers: dict[str, None] = {}

    def add_revision(self, revision: Element) -> None:
        self._revisions[REVISIONS.get(local_name(revision), "deletion")] += 1
        self.deleted += filter(None, ["".join(each.text or "" for each in revision.iter(W + "delText"))])
        if author := revision.get(W + "author"):
            self._revisers[author] = None

    def document_notes(self) -> list[Note]:
        notes = list(dict.fromkeys(self.imported_notes))
        if self._revisions:
            changes = ", ".join(count(number, kind) for kind, number in sorted(self._revisions.items()))
            authors = f" by {listing(list(self._revisers), 3)}" if self._revisers else ""
            notes.append(Note(Code.TRACKED_CHANGES, f"Tracked changes are shown as if accepted ({changes}{authors})."))
        if words := "".join(self.hidden).split():
            notes.append(
                Note(
                    Code.HIDDEN,
                    f'Hidden text is left out ({count(len(words), "word")}): "{one_line(" ".join(words), 160)}"',
                )
            )
        return notes
