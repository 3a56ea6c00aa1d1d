"""Laying elements out as paragraphs, in the way that a browser would without style sheets."""

import re
from collections import Counter, deque
from dataclasses import dataclass, field
from itertools import groupby

from tiny_context.formats.html.elements import (
    BLOCKS,
    SILENT,
    UNREAD,
    XBRL_HEADER,
    Element,
    all_text,
    box_of,
    heading_level,
    is_hidden,
    is_navigation,
    link_target,
    list_markers,
    source_line,
    stand_in,
)
from tiny_context.formats.html.looks import Look
from tiny_context.formats.html.paragraphs import Paragraph
from tiny_context.formats.html.styles import Styles
from tiny_context.formats.html.table_layout import BULLET, laid_out, on_one_line
from tiny_context.formats.html.table_reader import holds_data, is_spacer, placed_cells
from tiny_context.formats.office.marks import Mark, marked_text
from tiny_context.model.context import report_progress
from tiny_context.model.document import PICTURE_MARK

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))
_LONGEST_PREFORMATTED = 2_000
_NOTE_MARKS = re.compile(r"\s*(?:(?:\(\w{1,2}(?:, ?\w{1,2})*\)|[*†‡])[,\s]*)+")
_NOTE_NUMBERS = re.compile(r"\A\s*(\d\d?(?:, ?\d\d?)*)\s*\Z")
_BLOCK_ROLES = ("heading", "navigation")
_UNSTYLED = Look()
_PERMALINKS = ("¶", "#", "§", "🔗", "\uf0c1")


@dataclass
class Reading:
    """What the flows of one page, and of all its cells, have in common."""

    styles: Styles
    unread: Counter[str] = field(default_factory=Counter)
    anchors_passed: set[str] = field(default_factory=set)
    page: int = 0


class Flow:
    def __init__(self, reading: Reading, mark: Mark = Mark.NONE, look: Look = _UNSTYLED) -> None:
        self._reading, self._styles, self._mark, self._look = reading, reading.styles, mark, look
        self._runs: list[tuple[str, Look]] = []
        self._links_ahead = False
        self._paragraphs: list[Paragraph] = []
        self._pieces: list[tuple[str, Mark]] = []
        self._bare_pieces: list[tuple[str, Mark]] = []
        self._pictures: list[tuple[str, str]] = []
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
        outer, outer_look = self._mark, self._look
        self._look = self._styles.look_of(element, outer_look)
        if anchor := element.get("id") or element.get("name"):
            self._reading.anchors_passed.add(anchor)
        if own := self._styles.mark_of(element):
            self._mark = own | (outer & Mark.STRUCK)
        self._read_element(element, tag)
        self._mark, self._look = outer, outer_look

    def _read_element(self, element: Element, tag: str) -> None:
        box = box_of(element.get("style", ""))
        if box.breaks_before:
            self._end_page()
        if is_hidden(element):
            if _collapsed(all_text(element)) and next(element.iter(XBRL_HEADER), None) is None:
                self._reading.unread["hidden element"] += 1
        elif tag in UNREAD:
            self._reading.unread[UNREAD[tag]] += 1
        elif (text := stand_in(element)) is not None:
            self._write(text, is_aside=text.strip() == PICTURE_MARK)
            if text and tag == "img":
                self._pictures.append((text.strip(), element.get("src", "").strip()))
        elif tag == "br":
            self._break_line()
        elif (tag in BLOCKS and not (tag == "div" and box.is_inline)) or element.get("role") in _BLOCK_ROLES:
            self._read_block(element)
        else:
            self._write(" " if box.is_set_apart and not self._preformatted else "")
            self._read_inline(element)
            self._write(" " if box.is_slot and not self._preformatted else "")
        if box.breaks_after:
            self._end_page()

    def _end_page(self) -> None:
        self._end_paragraph()
        self._reading.page += 1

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
            if not self._mark and not self._list_depth and not self._preformatted:
                self._runs.append((text, self._look))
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
            if all(mark == Mark.RAISED or piece.isspace() for piece, mark in pieces):
                text = _NOTE_NUMBERS.sub(r"^\1", text)
            kept = _without_note_marks(self._bare_pieces)
            bare = _collapsed(marked_text(kept, keep_struck=False)) or (_collapsed(text) if kept else "")
        else:
            text, bare = ("".join(text for text, _ in each) for each in (self._pieces, self._bare_pieces))
            bare = _collapsed(bare)
        line = self._first_line or self._line
        self._pieces, self._bare_pieces, self._first_line = [], [], 0
        if not self._preformatted:
            self._add(_collapsed(text), bare, line)
            self._runs, self._links_ahead = [], False
            return
        for stretch in _stretches(re.sub(r"\A\s*\n", "", text).rstrip()):
            self._add(stretch, _collapsed(stretch), line)
            line += stretch.count("\n") + 1

    def _add(self, text: str, bare: str, line: int) -> None:
        if text:
            is_furniture = self._navigation_depth > 0
            self._append(Paragraph(text, bare, line, is_furniture, runs=self._runs, links_ahead=self._links_ahead))
            self._paragraphs[-1].pictures, self._pictures = self._pictures, []

    def _append(self, paragraph: Paragraph) -> None:
        last = self._paragraphs[-1] if self._paragraphs else None
        if last and BULLET.fullmatch(last.text) and not last.is_row and not paragraph.is_row and not last.heading:
            # A bullet in a box of its own stands beside the text that follows.
            paragraph.text, paragraph.runs = f"{self._paragraphs.pop().text} {paragraph.text}", []
        paragraph.text, paragraph.page, self._marker = self._marker + paragraph.text, self._reading.page, ""
        self._paragraphs.append(paragraph)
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
        if words and (target := element.get("href", "")).startswith("#") and not self._mark:
            self._links_ahead |= len(words) > 3 and target[1:] not in self._reading.anchors_passed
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
            lines[0].text, lines[0].bare = on_one_line(lines)
            lines[0].pictures = [picture for line in lines for picture in line.pictures]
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
        filled = []
        for row, cells in groupby(placed, key=lambda cell: next(cell.element.iterancestors("tr"), element)):
            mark = Mark.STRUCK if Mark.STRUCK in self._styles.mark_of(row) else self._mark
            look = self._styles.look_of(row, self._look)
            for cell in cells:
                if not is_spacer(cell.element):
                    inner = Flow(self._reading, mark, look)
                    inner._line = self._line
                    inner.read(cell.element)
                    filled += [(cell, content)] if (content := inner.finish()) else []
        pictures = deque(picture for _, content in filled for each in content for picture in each.pictures)
        for paragraph in laid_out(placed, filled):
            paragraph.pictures = _take_marked(pictures, paragraph.text) if pictures else []
            paragraph.is_furniture |= self._navigation_depth > 0
            self._append(paragraph)


def _take_marked(pictures: deque[tuple[str, str]], row: str) -> list[tuple[str, str]]:
    """Of a table's remaining pictures, those whose marks a row has."""
    taken, at = [], 0
    while pictures and (at := row.find(_collapsed(pictures[0][0]), at) + 1):
        taken.append(pictures.popleft())
    return taken


def _collapsed(text: str) -> str:
    return " ".join((text if text.isascii() else text.translate(_INVISIBLE)).split())


def _without_note_marks(pieces: list[tuple[str, Mark]]) -> list[tuple[str, Mark]]:
    """A raised `(1)` is no part of a value, and would read as minus one."""
    runs = [("".join(text for text, _ in run), mark) for mark, run in groupby(pieces, key=lambda piece: piece[1])]
    return [(text, mark) for text, mark in runs if mark != Mark.RAISED or not _NOTE_MARKS.fullmatch(text)]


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
