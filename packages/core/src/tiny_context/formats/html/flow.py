"""Laying elements out as paragraphs, in the way that a browser would without style sheets."""

import re
from collections import Counter
from dataclasses import dataclass

from tiny_context.formats.html.elements import (
    BLOCKS,
    SILENT,
    UNREAD,
    Element,
    all_text,
    heading_level,
    is_hidden,
    is_navigation,
    link_target,
    list_markers,
    source_line,
    stand_in,
)
from tiny_context.formats.html.styles import Styles
from tiny_context.formats.html.table_reader import footer_rows, header_row_count, holds_data, placed_cells
from tiny_context.formats.office.marks import Mark, marked_text
from tiny_context.formats.office.table_cells import Table, TableCell
from tiny_context.model.context import report_progress
from tiny_context.model.document import CELL_SEPARATOR, PICTURE_MARK

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))
_LONGEST_PREFORMATTED = 2_000
_PERMALINKS = ("¶", "#", "§", "🔗", "\uf0c1")


@dataclass
class Paragraph:
    text: str
    bare: str
    """Without link targets, markers and footnote marks."""
    source_line: int
    is_furniture: bool = False
    heading: str = ""
    level: int = 0
    table: Table | None = None
    """On the first of its rows."""


class Flow:
    def __init__(self, styles: Styles, unread: Counter[str] | None = None, mark: Mark = Mark.NONE) -> None:
        self._styles, self._mark = styles, mark
        self.unread = Counter[str]() if unread is None else unread
        self._paragraphs: list[Paragraph] = []
        self._pieces: list[tuple[str, Mark]] = []
        self._bare_pieces: list[tuple[str, Mark]] = []
        self._line = 1
        self._first_line = 0
        self._marker = ""
        self._markers: dict[Element, str] = {}
        self._list_depth = self._navigation_depth = 0
        self._preformatted = False

    def finish(self) -> list[Paragraph]:
        self._end_paragraph()
        return self._paragraphs

    def read(self, element: Element) -> None:
        tag = element.tag
        if not isinstance(tag, str) or tag in SILENT:
            return
        self._line = max(self._line, source_line(element))
        outer = self._mark
        if own := self._styles.mark_of(element):
            self._mark = own | (outer & Mark.STRUCK)
        self._read_element(element, tag)
        self._mark = outer

    def _read_element(self, element: Element, tag: str) -> None:
        if is_hidden(element):
            if all_text(element):
                self.unread["hidden element"] += 1
        elif tag in UNREAD:
            self.unread[UNREAD[tag]] += 1
        elif (text := stand_in(element)) is not None:
            self._write(text, is_aside=text.strip() == PICTURE_MARK)
        elif tag == "br":
            self._break_line()
        elif tag in BLOCKS or element.get("role") in ("heading", "navigation"):
            self._read_block(element)
        else:
            self._read_inline(element)

    def _read_children(self, element: Element) -> None:
        self._write(element.text)
        for child in element:
            self.read(child)
            self._write(child.tail)

    def _write(self, text: str | None, *, is_aside: bool = False) -> None:
        if not text:
            return
        piece = text, self._mark & Mark.STRUCK if self._preformatted else self._mark
        self._pieces.append(piece)
        if not is_aside:
            self._bare_pieces.append(piece)
        if not self._first_line and not text.isspace():
            self._first_line = self._line + text.count("\n", 0, len(text) - len(text.lstrip()))
        self._line += text.count("\n")

    def _break_line(self) -> None:
        if self._preformatted:
            self._pieces.append(("\n", Mark.NONE))
        else:
            self._end_paragraph()

    def _end_paragraph(self) -> None:
        if not self._pieces:
            return
        if any(mark for _, mark in self._pieces):
            pieces = (
                self._pieces if self._preformatted else [(re.sub(r"\s+", " ", t), mark) for t, mark in self._pieces]
            )
            text = marked_text(pieces)
            bare = _collapsed(marked_text(self._bare_pieces, keep_struck=False)) or _collapsed(text)
        else:
            text, bare = ("".join(text for text, _ in each) for each in (self._pieces, self._bare_pieces))
            bare = _collapsed(bare)
        line = self._first_line or self._line
        self._pieces, self._bare_pieces, self._first_line = [], [], 0
        if not self._preformatted:
            self._add(_collapsed(text), bare, line)
            return
        for stretch in _stretches(re.sub(r"\A\s*\n", "", text).rstrip()):
            self._add(stretch, _collapsed(stretch), line)
            line += stretch.count("\n") + 1

    def _add(self, text: str, bare: str, line: int) -> None:
        if text:
            self._paragraphs.append(Paragraph(self._marker + text, bare, line, self._navigation_depth > 0))
            self._marker = ""
            if len(self._paragraphs) % 2_000 == 0:
                report_progress(len(self._paragraphs), None, "Reading paragraphs")

    def _read_inline(self, element: Element) -> None:
        tag = element.tag
        words = all_text(element) if tag in ("a", "sup") else ""
        if tag == "a" and words in _PERMALINKS and "#" in element.get("href", ""):
            return
        if tag == "sup" and words and not self._preformatted:
            self._read_superscript(element, words)
            return
        before, after = "", ""
        if tag == "q":
            before, after = "“", "”"
        elif tag in ("button", "label", "textarea") or (tag == "a" and _follows_link(element)):
            before, after = " ", " " if tag != "a" else ""
        self._write(before)
        self._read_children(element)
        self._write(after)
        if tag == "a" and not self._preformatted and (target := link_target(element, words)):
            self._write_target(target)

    def _write_target(self, target: str) -> None:
        if self._first_line or not self._paragraphs:
            self._write(target, is_aside=True)
        else:
            # The link held whole paragraphs, or nothing.
            self._paragraphs[-1].text += target

    def _read_superscript(self, element: Element, words: str) -> None:
        """A footnote's mark is no part of a cell's value."""
        is_footnote = element.find(".//a") is not None or words.startswith("[")
        kept = len(self._bare_pieces)
        self._read_children(element)
        if is_footnote:
            del self._bare_pieces[kept:]

    def _read_block(self, element: Element) -> None:
        tag, is_furniture, was_preformatted = element.tag, is_navigation(element), self._preformatted
        is_list = tag in ("ul", "ol", "menu", "dir")
        self._end_paragraph()
        self._navigation_depth += is_furniture
        self._list_depth += is_list
        self._preformatted |= tag in ("pre", "xmp", "listing", "plaintext")
        if is_list:
            self._markers.update(list_markers(element))
        elif tag == "li":
            indent = self._marker or "  " * max(self._list_depth - 1, 0)
            self._marker = f"{indent}{self._markers.pop(element, '-')} "
        first = len(self._paragraphs)
        if tag == "table" and holds_data(element):
            self._read_table(element)
        else:
            self._read_children(element)
        self._end_paragraph()
        if level := heading_level(element):
            self._make_heading(first, level)
        if tag == "li":
            self._marker = ""
        self._preformatted = was_preformatted
        self._list_depth -= is_list
        self._navigation_depth -= is_furniture

    def _make_heading(self, first: int, level: int) -> None:
        """One paragraph from its lines, unless it was left open and took in the text after it."""
        lines = self._paragraphs[first:]
        if len(lines) > 1 and sum(len(line.bare) for line in lines) < 200 and not any(line.table for line in lines):
            lines[0].text, lines[0].bare = _on_one_line(lines)
            del self._paragraphs[first + 1 :]
        if lines:
            lines[0].heading, lines[0].level = lines[0].bare, level

    def _read_table(self, element: Element) -> None:
        placed, strays = placed_cells(element)
        # A browser shows the caption, and whatever lies in no cell, above the table.
        for stray in strays:
            if isinstance(stray, str):
                self._write(stray)
            else:
                self.read(stray)
        self._end_paragraph()
        table = Table(repeated_rows=header_row_count(placed), footer_rows=footer_rows(placed))
        source_lines: dict[int, int] = {}
        for cell in placed:
            struck = any(Mark.STRUCK in self._styles.mark_of(row) for row in cell.element.iterancestors("tr"))
            inner = Flow(self._styles, self.unread, Mark.STRUCK if struck else self._mark)
            inner.read(cell.element)
            text, bare = _on_one_line(inner.finish())
            table.cells.append(TableCell(cell.row, cell.column, text, bare, cell.height, cell.width))
            source_lines[cell.row] = source_lines.get(cell.row) or max(self._line, source_line(cell.element))
        first = len(self._paragraphs)
        for row, text in table.lines().items():
            self._add(text, text, source_lines[row])
        if table.rows:
            self._paragraphs[first].table = table


def _collapsed(text: str) -> str:
    return " ".join((text if text.isascii() else text.translate(_INVISIBLE)).split())


def _on_one_line(paragraphs: list[Paragraph]) -> tuple[str, str]:
    """The text of a cell, and the same bare. A table inside it must not look like more cells of the outer one."""
    texts, bare_texts, rows_left = [], [], 0
    for paragraph in paragraphs:
        rows_left = len(paragraph.table.rows) if paragraph.table else rows_left - 1
        text = paragraph.text.replace(CELL_SEPARATOR, ", ") + (";" if rows_left > 1 else "")
        texts.append(text if rows_left > 0 else paragraph.text)
        bare_texts.append(text if rows_left > 0 else paragraph.bare)
    return _collapsed(" ".join(texts)), _collapsed(" ".join(bare_texts))


def _follows_link(element: Element) -> bool:
    """Links that touch are set apart by a style sheet."""
    previous = element.getprevious()
    return previous is not None and previous.tag == "a" and bool(previous.text) and not previous.tail


def _stretches(text: str) -> list[str]:
    """Long preformatted text is cut at its blank lines, so that a location in it means something."""
    stretches, start = [], 0
    while (end := text.find("\n\n", start + _LONGEST_PREFORMATTED)) >= 0:
        stretches.append(text[start : end + 1])
        start = end + 2
    return [*stretches, text[start:]]
