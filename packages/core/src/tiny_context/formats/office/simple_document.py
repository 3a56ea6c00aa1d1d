"""The document and tables of a word-processor format, from the paragraphs and tables that its reader has gathered."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tiny_context.formats.office.blocks import BlockWriter
from tiny_context.formats.office.marks import Mark, marked_text
from tiny_context.formats.office.revisions import deleted_texts, revision_notes
from tiny_context.formats.office.story import Item, Paragraph, StoryTable, introduced, paragraphs_in
from tiny_context.formats.office.table_cells import TableCell
from tiny_context.model.document import NO_TEXT_LAYER, PICTURE_MARK, Document
from tiny_context.model.grid import Grid
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Embedded
from tiny_context.reply.phrases import count, one_line

_MARGINS = ("Footnotes", "Endnotes", "Comments", "Page headers", "Page footers")


class Runs:
    """The text of a paragraph that is being read."""

    def __init__(self) -> None:
        self._all: list[tuple[str, Mark]] = []
        self._own: list[tuple[str, Mark]] = []
        self.pictures: list[Embedded] = []

    def add(self, text: str, mark: Mark = Mark.NONE) -> None:
        self._all.append((text, mark))
        self._own.append((text, mark))

    def add_aside(self, text: str) -> None:
        """A note's mark, a link's target or a picture, which is no part of a heading or of a cell's value."""
        self._all.append((text, Mark.NONE))

    @property
    def position(self) -> int:
        return len(self._own)

    def words_since(self, position: int) -> str:
        return "".join(text for text, _ in self._own[position:])

    def paragraphs(self, level: int = 0, *, in_contents: bool = False) -> list[Item]:
        """One, or none if it is blank."""
        text, bare = marked_text(self._all).strip(), marked_text(self._own, keep_struck=False).strip()
        return [Paragraph(text, bare, level=level, in_contents=in_contents, pictures=self.pictures)] if text else []


def add_cell(table: StoryTable, row: int, column: int, content: list[Item], width: int = 1, height: int = 1) -> None:
    paragraphs = list(paragraphs_in(content))
    text = " ".join(" ".join(each.text for each in paragraphs).split())
    value = " ".join(" ".join(each.bare for each in paragraphs).split())
    table.table.cells.append(TableCell(row, column, text, value, height, width))
    table.contents[row, column] = content


@dataclass
class Gathered:
    body: list[Item] = field(default_factory=list)
    title: str = ""
    margins: defaultdict[str, list[Item]] = field(default_factory=lambda: defaultdict(list))
    """By one of `_MARGINS`."""
    hidden: list[str] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)
    """By singular noun."""
    notes: list[Note] = field(default_factory=list)
    outline_notes: list[Note] = field(default_factory=list)
    _note_counts: Counter[bool] = field(default_factory=Counter)

    def add_note(self, content: list[Item], *, is_endnote: bool) -> str:
        """Returns the mark that refers to it."""
        self._note_counts[is_endnote] += 1
        mark = f"[^{'e' if is_endnote else ''}{self._note_counts[is_endnote]}]"
        self.margins["Endnotes" if is_endnote else "Footnotes"] += introduced(mark, content)
        return mark

    def add_comment(self, author: str, content: list[Item]) -> None:
        self.margins["Comments"] += introduced(f"Comment by {one_line(author)}:" if author else "Comment:", content)

    def add_running_text(self, content: list[Item], *, is_header: bool) -> None:
        """Each distinct header or footer once, without those that are only a page number."""
        margin = self.margins["Page headers" if is_header else "Page footers"]
        seen = {each.text for each in paragraphs_in(margin)}
        for each in paragraphs_in(content, with_removed=True):
            is_known = each.text in seen or re.fullmatch(r"(?i)\W*(?:page)?[\W\d]{,8}(?:of \d+)?", each.text)
            if not is_known or not each.text:
                margin.append(Paragraph(each.text, each.bare, redline=each.redline, pictures=each.pictures))

    def document(self) -> Document:
        return self._written()[0]

    def grids(self) -> list[Grid]:
        return self._written()[1]

    def glance(self) -> str:
        texts = [each.bare for each in paragraphs_in(self.body) if each.bare]
        length = count(sum(len(text.split()) for text in texts), "word")
        return f'"{one_line(self.title or texts[0], 80)}", {length}' if texts else length

    def _written(self) -> tuple[Document, list[Grid]]:
        writer = BlockWriter()
        writer.write(self.body)
        tables = list(writer.tables)
        for title in _MARGINS:
            writer.write_margin(title, self.margins[title])
        redlines = writer.redlines()
        document = writer.builder.finish(
            title=self.title,
            tables=writer.table_spans,
            furniture=writer.furniture,
            unshown={"Hidden words": "".join(self.hidden).split(), "Tracked deletions": deleted_texts(redlines)},
            redlines=redlines,
            notes=[*self.notes, *revision_notes(redlines), *self._omissions()],
            outline_notes=self.outline_notes,
        )
        return document, [table.grid(at, document.locate(*span)) for at, (table, span) in enumerate(tables, 1)]

    def _omissions(self) -> list[Note]:
        notes = []
        if words := "".join(self.hidden).split():
            shown = one_line(" ".join(words), 160)
            notes.append(Note(Code.HIDDEN, f'Hidden text is left out ({count(len(words), "word")}): "{shown}"'))
        if self.unread:
            things = ", ".join(count(number, noun) for noun, number in self.unread.items())
            notes.append(Note(Code.NOT_READ, f"Not read: {things}."))
        paragraphs = list(paragraphs_in(self.body))
        if not any(each.bare for each in paragraphs) and any(PICTURE_MARK[:-1] in each.text for each in paragraphs):
            text = f"{NO_TEXT_LAYER}: the body is only images. View them, or run OCR to get their text."
            notes.append(Note(Code.NO_TEXT_LAYER, text))
        return notes
