"""Walking a story's XML into paragraphs and tables, with what floats beside a paragraph placed after it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tiny_context.formats.docx.imports import read_imported
from tiny_context.formats.docx.numbering import Label, Numbering
from tiny_context.formats.docx.references import References
from tiny_context.formats.docx.revisions import change_of, removed_runs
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
from tiny_context.formats.office.pictures import pictures_in
from tiny_context.formats.office.revisions import redline_of
from tiny_context.formats.office.story import Item, Paragraph, StoryTable, paragraphs_in
from tiny_context.formats.office.table_changes import joined_cells
from tiny_context.model.context import report_progress
from tiny_context.model.document import picture_line
from tiny_context.model.redlines import Redline, Segment

_PARAGRAPH, _PROPERTIES, _STYLE, _NUMBERING = W + "p", W + "pPr", W + "pStyle", W + "numPr"
_OUTLINE_LEVEL, _MARK, _SECTION = W + "outlineLvl", W + "rPr", W + "sectPr"
_REMOVALS = (W + "del", W + "moveFrom")
_ADDITIONS = (W + "ins", W + "moveTo")
_ROW, _CELL = W + "tr", W + "tc"
_CONTENT = {_PARAGRAPH, _ROW, _CELL, M + "oMath", M + "oMathPara", *_REMOVALS}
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
        # Paragraph marks are seldom tracked or hidden, so the few are found in one pass.
        settings = part.root.iter(*_REMOVALS, *_ADDITIONS, W + "vanish")
        self._unusual_marks = {each.getparent() for each in settings}
        self._paragraphs_read = 0

    def read(self, story: Element) -> list[Item]:
        return self._read_blocks(story, RunReader(self._part, self._styles, self._references, self._unusual_runs))

    def _read_blocks(self, parent: Element, runs: RunReader) -> list[Item]:
        items: list[Item] = []
        for element in self._blocks(parent, runs):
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
        elif tag in _REMOVALS and element.find(_PARAGRAPH) is not None:
            items += [Paragraph.removed(self._removed(each, change_of(element))) for each in element]
        else:
            runs.read([element], self._styles.default)

    def _blocks(self, parent: Element, runs: RunReader) -> Iterator[Element]:
        """The children, seen through content controls, insertions and other wrappers."""
        for child in parent:
            tag = child.tag
            if tag in _CONTENT:
                yield child
            elif tag == ALTERNATE_CONTENT:
                yield from self._blocks(chosen_alternative(child), runs)
            elif tag not in _SETTINGS:
                outer, runs.addition = runs.addition, change_of(child) if tag in _ADDITIONS else runs.addition
                yield from self._blocks(child, runs)
                runs.addition = outer

    def _removed(self, element: Element, change: Segment) -> Redline:
        redline = redline_of(removed_runs(element, change, self._styles, self._styles.default))
        return [each.saying(re.sub(r"\s+", " ", each.text)) for each in redline]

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
            items += runs.take_removed()
            runs.add_paragraph_mark(change_of(removal))
            return
        if mark is not None and (addition := next(mark.iterchildren(*_ADDITIONS), None)) is not None:
            runs.add_paragraph_mark(change_of(addition))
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
        elif paragraph.redline:
            items.append(paragraph)
        if runs.drawings:
            self._read_drawings(runs, items)

    def _end_paragraph(self, runs: RunReader, items: list[Item]) -> None:
        """Keep what is left when a paragraph's mark was deleted and no paragraph follows to join."""
        items += runs.take_removed() if runs.is_empty else [runs.finish("")]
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
                drawn = list(self._drawn_items(drawing, attribute(drawing, "*/{*}docPr", "descr")))
                if (addition := next(drawing.iterancestors(*_ADDITIONS), None)) is not None:
                    for paragraph in paragraphs_in(drawn):
                        paragraph.redline = paragraph.redline or [change_of(addition).saying(paragraph.text)]
                items += drawn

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
            mark = picture_line(attribute(element, "*/{*}cNvPr", "descr") or description)
            yield Paragraph(mark, "", pictures=pictures_in(element, self._part))
        elif name in ("textpath", "txBody"):
            if text := " ".join(element.get("string", "").split()) or flat_text(element):
                yield Paragraph.plain(text)
        else:
            for child in chosen_alternative(element) if element.tag == ALTERNATE_CONTENT else element:
                yield from self._drawn_items(child, element.get("alt") or description)

    def _read_table(self, element: Element, runs: RunReader) -> list[Item]:
        builder = TableBuilder()
        strays: list[Item] = []
        for row in self._blocks(element, runs):
            if row.tag in _REMOVALS and row.find(_ROW) is not None:
                for each in row.iterfind(_ROW):
                    builder.add_removed(self._removed_row(each, change_of(row)))
            elif row.tag != _ROW:
                self._read_block(row, runs, strays)
            elif "del" in (settings := _settings(row, "trPr")):
                builder.add_removed(self._removed_row(row, change_of(settings["del"])))
            else:
                builder.start_row(settings)
                outer, runs.addition = runs.addition, change_of(settings["ins"]) if "ins" in settings else runs.addition
                self._read_cells(row, runs, builder, strays)
                runs.addition = outer
        return [*builder.finish(), *strays]

    def _read_cells(self, row: Element, runs: RunReader, builder: TableBuilder, strays: list[Item]) -> None:
        for cell in self._blocks(row, runs):
            if cell.tag != _CELL:
                self._read_block(cell, runs, strays)
            elif "cellDel" in (settings := _settings(cell, "tcPr")):
                builder.add_removed(self._removed(cell, change_of(settings["cellDel"])))
            else:
                builder.add_cell(settings, self._read_blocks(cell, runs))

    def _removed_row(self, row: Element, change: Segment) -> Redline:
        cells = (cell for cell in row.iter(_CELL) if next(cell.iterancestors(_ROW)) is row)
        return joined_cells([self._removed(cell, change) for cell in cells])


def _settings(element: Element, name: str) -> Settings:
    return {local_name(each): each for holder in element.iterchildren(W + name) for each in holder}
