"""What the text refers to, gathered as it is read: notes, comments and hidden words."""

from dataclasses import dataclass, field

from tiny_context.formats.docx.styles import value_of
from tiny_context.formats.office.markup import W, integer
from tiny_context.formats.office.numerals import numeral
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.story import Paragraph
from tiny_context.model.notes import Code, Note
from tiny_context.model.redlines import Segment
from tiny_context.reply.phrases import count, one_line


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
        self.comments: dict[str, Segment] = {}
        """By id, each as it is shown in place."""
        self.imported_notes: list[Note] = []

    def document_notes(self) -> list[Note]:
        # The host counts the tracked changes of what it imports with its own.
        notes = [note for note in dict.fromkeys(self.imported_notes) if note.code is not Code.TRACKED_CHANGES]
        if words := "".join(self.hidden).split():
            notes.append(
                Note(
                    Code.HIDDEN,
                    f'Hidden text is left out ({count(len(words), "word")}): "{one_line(" ".join(words), 160)}"',
                )
            )
        return notes
