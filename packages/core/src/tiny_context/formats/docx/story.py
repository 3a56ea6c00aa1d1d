"""Walking a story's XML into paragraphs and tables, with what floats beside a paragraph placed after it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tiny_context.formats.docx.imports import read_imported
from tiny_context.formats.docx.numbering import Label, Numbering
from tiny_context.formats.docx.references import REVISIONS, References
from tiny_context.formats.docx.runs import RunReader, find_unusual_runs
from tiny_context.formats.docx.styles import VAL, Styles, heading_level, is_on
from tiny_context.formats.docx.table_reader import Settings, TableBuilder
from tiny_context.formats.office.drawing_text import flat_text
from tiny_context.formats.office.graphics import GRAPHIC_REFERENCES, read_graphic
from tiny_context.formats.office.markup import (
    ALTERNATE_CONTENT,
    M,
    R,
    W,
    attribute,
    chosen_alternative,
    local_name,
)
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.parts import Part
from tiny_context.formats.office.story import Item, Paragraph, StoryTable, paragraphs_in
from tiny_context.model.context import report_progress
from tiny_context.model.document import picture_line

_PARAGRAPH, _PROPERTIES, _STYLE, _NUMBERING = W + "p", W + "pPr", W + "pStyle", W + "numPr"
_OUTLINE_LEVEL, _MARK, _SECTION = W + "outlineLvl", W + "rPr", W + "sectPr"
_REMOVALS = (W + "del", W + "moveFrom")
_ROW, _CELL = W + "tr", W + "tc"
_CONTENT = {_PARAGRAPH, _ROW, _CELL, M + "oMath", M + "oMathPara"}
_CONTENT |= {W + name for name in ("tbl", "altChunk", "r", "hyperlink", "commentRangeStart", "commentRangeEnd")}
_SETTINGS = {W + name for name in ("tblPr", "tblPrEx", "tblGrid", "trPr", "tcPr", "sectPr", "sdtPr", "sdtEndPr")}
_CONTENTS_STYLE = re.compile(r"toc ?\d$|table of (?:figures|authorities)$")
_NO_LABEL = Label()
_PROGRESS_STEP = 2_000


@dataclass
class Definitions:
    """What all the stories of a document share."""

    styles: Styles
    numbering: Numbering
    references: References


class StoryReader:
    """Reads any of the stories in one part."""

    def __init__(self, part: Part, definitions: Definitions) -> None:
        self._part = part
        self._styles = definitions.styles
        self._numbering = definitions.numbering
        self._references = definitions.references
        self._unusual_runs = find_unusual_runs(part.root, self._styles)
        # Paragraph marks are seldom deleted or hidden, so the few are found in one pass.
        settings = part.root.iter(*_REMOVALS, W + "vanish")
        self._unusual_marks = {each.getparent() for each in settings}
        self._paragraphs_read = 0

    def read(self, story: Element) -> list[Item]:
        return self._read_blocks(story, RunReader(self._part, self._styles, self._references, self._unusual_runs))

    def _read_blocks(self, parent: Element, runs: RunReader) -> list[Item]:
        items: list[Item] = []
        for element in self._blocks(parent):
            self._read_block(element, runs, items)
        self._end_paragraph(runs, items)
        return items

    def _read_block(self, element: Element, runs: RunReader, items: list[Item]) -> None:
        tag = element.tag
        if tag == _PARAGRAPH:
            self._read_paragraph(element, runs, items)
        elif tag == W + "tbl":
            self._end_paragraph(runs, items)
            items += self._read_table(element, runs)
        elif tag == W + "altChunk":
            items += read_imported(self._part.follow(element.get(R + "id")), self._part, self._references)
        elif tag in (_ROW, _CELL):
            items += self._read_blocks(element, runs)
        else:
            runs.read([element], self._styles.default)

    def _blocks(self, parent: Element) -> Iterator[Element]:
        """The children, seen through content controls, revisions and other wrappers."""
        for child in parent:
            tag = child.tag
            if tag in _CONTENT:
                yield child
            elif tag == ALTERNATE_CONTENT:
                yield from self._blocks(chosen_alternative(child))
            elif tag not in _SETTINGS:
                if local_name(child) in REVISIONS:
                    self._references.add_revision(child)
                if tag not in _REMOVALS:
                    yield from self._blocks(child)

    def _read_paragraph(self, element: Element, runs: RunReader, items: list[Item]) -> None:
        style_id, numbering, outline_level, mark, ends_section = self._styles.default, None, None, None, False
        for properties in element.iterchildren(_PROPERTIES):
            for setting in properties:
                tag = setting.tag
                if tag == _STYLE:
                    style_id = setting.get(VAL, style_id)
                elif tag == _NUMBERING:
                    numbering = setting
                elif tag == _OUTLINE_LEVEL:
                    outline_level = setting.get(VAL)
                elif tag == _MARK and setting in self._unusual_marks:
                    mark = setting
                elif tag == _SECTION:
                    ends_section = True
        runs.read(element, style_id)
        self._paragraphs_read += 1
        if not self._paragraphs_read % _PROGRESS_STEP:
            report_progress(self._paragraphs_read, None, "Reading paragraphs")
        if mark is not None and (removal := next(mark.iterchildren(*_REMOVALS), None)) is not None:
            if removal.tag == W + "del" and element.find(W + "del") is None:
                self._references.add_revision(removal)
            return
        style, label = self._styles[style_id], _NO_LABEL
        if numbering is not None or style.list_id:
            is_hidden = style.look.get("hidden") or (mark is not None and is_on(mark.find(W + "vanish")))
            if not ((is_hidden or ends_section) and runs.is_empty):
                label = self._numbering.next_label(numbering, style)
        paragraph = runs.finish("" if label.is_bullet and runs.is_empty else label.text)
        if paragraph.text:
            paragraph.element, paragraph.style = None if label.is_bullet else element, style_id
            paragraph.level = style.level if outline_level is None else heading_level(outline_level)
            if _CONTENTS_STYLE.match(style.name):
                paragraph.in_contents = True
            items.append(paragraph)
        if runs.drawings:
            self._read_drawings(runs, items)

    def _end_paragraph(self, runs: RunReader, items: list[Item]) -> None:
        """Keep what is left when a paragraph's mark was deleted and no paragraph follows to join."""
        if not runs.is_empty:
            items.append(runs.finish(""))
        self._read_drawings(runs, items)

    def _read_drawings(self, runs: RunReader, items: list[Item]) -> None:
        drawings, runs.drawings = runs.drawings, []
        for drawing in drawings:
            program = attribute(drawing, ".//{*}OLEObject", "ProgID")
            if local_name(drawing) == "object" or program:
                is_control = drawing.find(W + "control") is not None
                self._part.omissions.add_object("ActiveX control" if is_control else program)
                items += [] if is_control else [Paragraph(f"[embedded object: {program or 'unknown'}]", "")]
                items += [item for box in drawing.iter(W + "txbxContent") for item in self.read(box)]
            else:
                items += self._drawn_items(drawing, attribute(drawing, "*/{*}docPr", "descr"))

    def _drawn_items(self, element: Element, description: str | None) -> Iterator[Item]:
        name = local_name(element)
        if name == "txbxContent":
            content = self.read(element)
            for paragraph in paragraphs_in(content):
                paragraph.element = None  # bold words in a callout head nothing outside it
            yield from content
        elif name in GRAPHIC_REFERENCES:
            for each in read_graphic(element, self._part):
                yield Paragraph.plain(each) if isinstance(each, str) else StoryTable(each)
        elif name in ("pic", "contentPart") or (name == "imagedata" and element.get(R + "id")):
            self._part.omissions.pictures += 1
            yield Paragraph(picture_line(attribute(element, "*/{*}cNvPr", "descr") or description), "")
        elif name in ("textpath", "txBody"):
            if text := " ".join(element.get("string", "").split()) or flat_text(element):
                yield Paragraph.plain(text)
        else:
            for child in chosen_alternative(element) if element.tag == ALTERNATE_CONTENT else element:
                yield from self._drawn_items(child, element.get("alt") or description)

    def _read_table(self, element: Element, runs: RunReader) -> list[Item]:
        builder = TableBuilder()
        strays: list[Item] = []
        for row in self._blocks(element):
            if row.tag != _ROW:
                self._read_block(row, runs, strays)
            elif self._survives(settings := _settings(row, "trPr")):
                builder.start_row(settings)
                for cell in self._blocks(row):
                    if cell.tag != _CELL:
                        self._read_block(cell, runs, strays)
                    elif self._survives(settings := _settings(cell, "tcPr")):
                        builder.add_cell(settings, self._read_blocks(cell, runs))
        return [*builder.finish(), *strays]

    def _survives(self, settings: Settings) -> bool:
        """Whether a row or cell is still there once changes are accepted."""
        for name in settings.keys() & {"ins", "del", "cellDel"}:
            self._references.add_revision(settings[name])
        return "del" not in settings and "cellDel" not in settings


def _settings(element: Element, name: str) -> Settings:
    return {local_name(each): each for holder in element.iterchildren(W + name) for each in holder}
