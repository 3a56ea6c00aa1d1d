"""The markup for a stretch of the text: the body, a note, a comment, a header or a text box."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import groupby, pairwise

from tiny_context.formats.office97.container import number
from tiny_context.formats.office97.converted import Converted, setting
from tiny_context.formats.office97.word.drawings import Drawings
from tiny_context.formats.office97.word.fields import BEGIN, END, SEPARATE, Field, fields_in, form_settings
from tiny_context.formats.office97.word.file import Table, WordFile, string_table
from tiny_context.formats.office97.word.properties import Formatting, Properties, Property
from tiny_context.formats.office97.word.runs import Look, look_of
from tiny_context.formats.office97.word.tables import Paragraph, blocks

_PICTURE, _CELL_END, _SHAPE, _PAGE_BREAK = "\x01", "\x07", "\x08", "\x0c"
_SYMBOL = "("
"""What is stored in place of an inserted symbol."""
_PARAGRAPH_END = re.compile("[\r\x07\x0c]")
_SPECIAL = re.compile("[\x01\x02\x05\x08\x13-\x15]")
_PLAIN = str.maketrans({"\x0b": "\n", "\x0c": "\n", "\x0e": "\n", "\x1e": "-"})
_FIELD_MARKS = {BEGIN: "begin", SEPARATE: "separate", END: "end"}
_WORD_95_LIST = 0x7FF
_OBJECT = re.compile(r'\s*(?:EMBED|LINK|CONTROL|HTMLCONTROL)\s+"?([\w.:]*)')


class Stories:
    def __init__(self, file: WordFile, package: Converted) -> None:
        self.file = file
        self.formatting = Formatting(file)
        self.drawings = Drawings(file, self.markup)
        self.marks: dict[int, str] = {}
        """By position, the references to notes and comments that stand in for characters."""
        self.edges: defaultdict[int, str] = defaultdict(str)
        """By position, where the ranges of comments start and end."""
        self.section_ends: dict[int, str] = {}
        self.has_word_95_lists = False
        self._package = package
        self._fonts = dict(enumerate(file.font_names()))
        self._revisers = dict(enumerate(name for name, _ in string_table(file.table(Table.REVISERS))))
        self.look = cache(self._look)
        self.cuts: list[int] = []
        """Where runs must end. Set by `find_cuts`, once the marks and edges are known."""

    def find_cuts(self) -> None:
        special = [*self.marks, *(each.start() for each in _SPECIAL.finditer(self.file.text))]
        self.cuts = sorted({*self.formatting.run_starts, *self.edges, *special, *(each + 1 for each in special)})

    def markup(self, start: int, end: int) -> str:
        return self._package.count(blocks(_Story(self, start, min(end, len(self.file.text))).paragraphs()))

    def _look(self, style: int, run: tuple[bytes, bytes]) -> Look:
        return look_of(self.formatting.of_run(style, *run), self._fonts, self._revisers)


class _Story:
    def __init__(self, stories: Stories, start: int, end: int) -> None:
        self._stories = stories
        self._formatting = stories.formatting
        self._text = stories.file.text
        self._start, self._end = start, end
        self._fields = fields_in(self._text, start, end)
        self._open_fields: list[Field] = []
        self._instruction_end = 0
        """Text before this position is part of a field's instruction."""

    def paragraphs(self) -> Iterator[Paragraph]:
        start = self._start
        for mark in _PARAGRAPH_END.finditer(self._text, self._start, self._end):
            if mark[0] != _PAGE_BREAK or mark.start() in self._stories.section_ends:
                yield self._paragraph(start, mark.start())
                start = mark.end()
        if start < self._end:
            yield self._paragraph(start, self._end)

    def _paragraph(self, start: int, end: int) -> Paragraph:
        properties = self._formatting.of_paragraph(*self._formatting.paragraph_at(end))
        style = properties.number(Property.STYLE)
        if properties.number(Property.LIST) == _WORD_95_LIST:
            self._stories.has_word_95_lists = True
        mark = self._stories.look(style, self._formatting.run_at(end))
        settings = _paragraph_settings(properties) + self._stories.section_ends.get(end, "")
        if mark.settings or mark.revisions:
            settings += f"<w:rPr>{mark.revisions}{mark.settings}</w:rPr>"
        content = "".join(self._runs(start, end, style)) + self._stories.edges.get(end, "")
        ends_outer_cell = self._text[end : end + 1] == _CELL_END
        is_inside = bool(properties.number(Property.IN_TABLE)) or ends_outer_cell
        depth = 1 if ends_outer_cell else max(properties.number(Property.TABLE_DEPTH), 1) if is_inside else 0
        if depth > 1:
            ends = bool(properties.number(Property.ENDS_INNER_CELL)), bool(properties.number(Property.ENDS_INNER_ROW))
        else:
            ends = ends_outer_cell, ends_outer_cell and bool(properties.number(Property.ENDS_ROW))
        ends_cell, ends_row = ends[0], ends[1] and start == end
        markup = f"<w:p><w:pPr>{settings}</w:pPr>{content}</w:p>"
        return Paragraph(markup, properties, depth, ends_cell, ends_row, mark.revisions)

    def _runs(self, start: int, end: int, style: int) -> Iterator[str]:
        """Neighbours that differ only in formatting that has no bearing on the text become one run."""
        cuts = self._stories.cuts
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        pieces = (each for span in pairwise([start, *inner, end]) if start < end for each in self._pieces(*span, style))
        for look, group in groupby(pieces, key=lambda piece: piece[0]):
            content = "".join(markup for _, markup in group).replace("</w:t><w:t>", "")
            if look is None:
                yield content
            elif content:
                yield look.around(content.replace("w:t>", "w:delText>") if look.deletion else content)

    def _pieces(self, start: int, end: int, style: int) -> Iterator[tuple[Look | None, str]]:
        """With no look for markup that stands outside runs."""
        if edges := self._stories.edges.get(start):
            yield None, edges
        look, text = self._stories.look(style, self._formatting.run_at(start)), self._text[start:end]
        if start in self._fields:
            yield look, self._field_mark(start)
        elif start < self._instruction_end:
            yield look, f"<w:instrText>{escape(text)}</w:instrText>"
        elif mark := self._stories.marks.get(start):
            yield None, look.around(mark)
        elif text == _SHAPE:
            yield None, look.around(self._stories.drawings.floating(start))
        elif text == _PICTURE:
            yield None, look.around(self._picture(start))
        else:
            words = text.replace(_SYMBOL, look.symbol) if look.symbol else text
            yield look, f"<w:t>{escape(words.translate(_PLAIN))}</w:t>"

    def _field_mark(self, position: int) -> str:
        field, form = self._fields[position], ""
        if position == field.begin:
            self._open_fields.append(field)
            self._instruction_end = max(self._instruction_end, field.instruction_end)
            pointer = self._text.find(_PICTURE, position, field.instruction_end)
            if pointer > 0 and self._instruction(field).split()[:1] in (["FORMCHECKBOX"], ["FORMDROPDOWN"]):
                data, at = self._stories.file.data, self._properties_at(pointer).number(Property.DATA_OFFSET)
                form = form_settings(data[at + number(data, at + 4) : at + number(data, at, 4)])
        elif position == field.end:
            self._open_fields.pop()
        return f'<w:fldChar w:fldCharType="{_FIELD_MARKS[self._text[position]]}">{form}</w:fldChar>'

    def _picture(self, position: int) -> str:
        instruction = self._instruction(self._open_fields[-1]) if self._open_fields else ""
        if program := _OBJECT.match(instruction):
            return f'<w:object><OLEObject ProgID="{program[1]}"/></w:object>'
        properties = self._properties_at(position)
        # In a SHAPE field the picture only keeps room for the shape before it.
        if instruction.split()[:1] == ["SHAPE"] or properties.number(Property.IS_FIELD_DATA):
            return ""
        has_data = Property.DATA_OFFSET in properties
        return self._stories.drawings.inline(properties.number(Property.DATA_OFFSET)) if has_data else ""

    def _instruction(self, field: Field) -> str:
        return self._text[field.begin + 1 : field.instruction_end].replace(_PICTURE, "")

    def _properties_at(self, position: int) -> Properties:
        return self._formatting.of_run(0, *self._formatting.run_at(position))


def _paragraph_settings(properties: Properties) -> str:
    settings = f'<w:pStyle w:val="{properties.number(Property.STYLE)}"/>'
    if used := abs(properties.number(Property.LIST, signed=True)):
        settings += (
            f"<w:numPr>{setting('ilvl', properties.number(Property.LIST_LEVEL))}{setting('numId', used)}</w:numPr>"
        )
    if Property.OUTLINE_LEVEL in properties:
        settings += setting("outlineLvl", properties.number(Property.OUTLINE_LEVEL))
    return settings
