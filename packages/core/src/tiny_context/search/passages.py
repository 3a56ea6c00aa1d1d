"""Cutting a document into passages, which are ranked, and a passage into sentences or lines, which are quoted."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tiny_context.formats import Layout
from tiny_context.model.document import CELL_SEPARATOR, Document, Span
from tiny_context.model.locator import Unit
from tiny_context.model.outline import Sketch
from tiny_context.search.table_heads import TableHead, table_heads
from tiny_context.search.terms import breadth

PASSAGE_CHARACTERS = 700
LONGEST_LINE = 2_000
"""A line of code or of a log is quoted whole up to this length."""


class Passage(NamedTuple):
    start: int
    """Its offset in the document, or in its part of a big file."""
    text: str
    heading: str = ""
    """The titles above it, which count as its words. In code, the name that it seems to define."""
    line: int = 0
    """In code, the number of its first line."""
    is_quoted: bool = False
    """From an earlier message."""
    table: str = ""
    """The titles and column labels of the tables that it has rows of, which count as its words too."""
    constants: str = ""
    """In code, the other names that it seems to define, between spaces."""


def stretches(document: Document, *, by_heading: bool = True, by_quotation: bool = False) -> list[Span]:
    """The runs of text that nothing quoted may leave: one section of one page or sheet, without its furniture."""
    edges = {0, len(document.text), *(edge for span in document.furniture for edge in span)}
    if by_heading:
        edges.update(edge for heading in document.headings for edge in (heading.start, heading.end))
    if by_quotation:
        edges.update(edge for span in document.quoted for edge in span)
    if document.unit in (Unit.PAGES, Unit.SLIDES):
        edges.update(document.starts)
    edges.update(document.block_span(sheet.first_block).start for sheet in document.sheets)
    ordered = sorted(edges)
    hidden = {
        edge
        for start, end in document.furniture
        for edge in ordered[bisect_left(ordered, start) : bisect_left(ordered, end)]
    }
    return [Span(start, end) for start, end in pairwise(ordered) if start not in hidden]


def stretch_at(spans: list[Span], offset: int) -> Span:
    return spans[max(bisect_right(spans, offset, key=lambda span: span.start) - 1, 0)]


def passages_of(document: Document, layout: Layout) -> Iterator[Passage]:
    text = document.text
    sample = text[:: len(text) // 2_000 + 1]
    size = PASSAGE_CHARACTERS * len(sample) // max(breadth(sample), 1) if layout.is_prose else PASSAGE_CHARACTERS
    heads = list(table_heads(document))
    for stretch in stretches(document, by_quotation=True):
        is_quoted = document.is_quoted(stretch.start)
        heading = "" if is_quoted else "\n".join(each.title[:200] for each in document.headings_at(stretch.start)[-2:])
        for start, end in cut(text, stretch, layout, size or PASSAGE_CHARACTERS):
            if not (piece := text[start:end]).isspace():
                yield Passage(start, piece, heading, 0, is_quoted, _heads_over(heads, start, end) if heads else "")


def _heads_over(heads: list[TableHead], start: int, end: int) -> str:
    """Of the table that a passage starts in, or else of the first that starts in it."""
    at = bisect_right(heads, start, key=lambda head: head.end)
    return f"{heads[at].titles}\n{heads[at].labels}".strip() if at < len(heads) and heads[at].start < end else ""


def code_passages(sketch: Sketch) -> Iterator[Passage]:
    """No passage runs over the edge of a definition."""
    text, names, edges = sketch
    line, at = 1, 0
    for stretch in pairwise(sorted({0, len(text), *edges})):
        for start, end in cut(text, stretch, Layout.CODE):
            piece, heading, others = text[start:end], "", []
            # Comments and decorators may fill a passage or two before the signature.
            while at < len(names) and names[at].offset < end:
                _, name, is_section = names[at]
                if is_section and not heading:
                    heading = name
                elif is_section or is_distinctive(name):
                    others.append(name)
                at += 1
            if not piece.isspace():
                yield Passage(start, piece, heading, line, False, "", " ".join(others))
            line += piece.count("\n")


def is_distinctive(constant: str) -> bool:
    """A plain word that is given a value is seldom what a query for that word means."""
    return not constant.isalpha() or not constant.islower()


_SENTENCE_MARKS = (". ", "? ", "! ", "。", "？", "！", "। ", "; ", "；")
_BREAKS = {
    Layout.WRAPPED: (("\n\n",), (".\n", "。\n", "|\n", "\n- ", *_SENTENCE_MARKS), ("\n",), (" ", "，", ",")),
    Layout.PARAGRAPHS: (("\n",), _SENTENCE_MARKS, (" ", "，", ",")),
    Layout.CODE: (("\n",), (" ", ",", ";", "\t")),
    Layout.RECORDS: (("\n",), (" ", ",", ";", "\t")),
}
"""Where a passage may end, the best kind first."""


def cut(text: str, span: tuple[int, int], layout: Layout, size: int = PASSAGE_CHARACTERS) -> Iterator[tuple[int, int]]:
    start, end = span
    breaks, by_line = _BREAKS[layout], not layout.is_prose
    while end - start > size:
        limit = start + size
        if by_line and (stop := text.rfind("\n", start, limit) + 1 or text.find("\n", limit, start + LONGEST_LINE) + 1):
            stop = min(stop, end)
        else:
            stop = _last_break(text, start + size // 4, limit, breaks)
        yield start, stop
        start = stop
    if start < end:
        yield start, end


def _last_break(text: str, earliest: int, limit: int, breaks: tuple[tuple[str, ...], ...]) -> int:
    for marks in breaks:
        if stops := [
            at + len(mark.removesuffix("- ")) for mark in marks if (at := text.rfind(mark, earliest, limit)) > 0
        ]:
            return max(stops)
    return limit


_SENTENCE_END = re.compile(r"""[.?!][)\]"'”’»]* +|[。？！।؟]+[）」』”]* *""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.])(?:[^\W\d]|Mrs?|Ms|Dr|Prof|St|Nos?|Nr|Figs?|Eq|Art|Abs|Sec|vs|cf|al|approx|bzw|ca|pp)$|^\W*[\d.]+$"
)
_LINE = re.compile(r"[^\n]+")
_LONGEST_WRAPPED = 600
_OWN_LINE = re.compile(r"\s*(?:$|[-*+•>] |[#|]|```|\d+[.)] |[\w ]{1,20}: )")


def units_of(text: str, layout: Layout) -> list[Span]:
    """The sentences of prose, or else the lines. A table row is one unit. None is blank."""
    if not layout.is_prose:
        return _lines(text, Span(0, len(text)))
    sentences = []
    unwrapped = text.replace("\n", " ")
    for start, end in _paragraphs(text, layout):
        if text.find(CELL_SEPARATOR, start, end) < 0 or end - start > PASSAGE_CHARACTERS:
            for mark in _SENTENCE_END.finditer(unwrapped, start, end):
                if _ends_sentence(text, start, mark):
                    sentences.append(_trimmed(text, start, mark.end()))
                    start = mark.end()
        sentences.append(_trimmed(text, start, end))
    units = []
    for span in sentences:
        # Lines that never come to a full stop are a list, not a wrapped sentence.
        if "\n" in (sentence := text[slice(*span)]) and (len(sentence) > _LONGEST_WRAPPED or not is_closed(sentence)):
            units += [_trimmed(text, *line) for line in _lines(text, span)]
        elif sentence:
            units.append(span)
    return units


def is_closed(sentence: str) -> bool:
    return re.search(r"[.?!。？！।؟]\W*$", sentence[-8:]) is not None


def _lines(text: str, span: Span) -> list[Span]:
    return [Span(*line.span()) for line in _LINE.finditer(text, *span) if not line[0].isspace()]


def _ends_sentence(text: str, start: int, mark: re.Match[str]) -> bool:
    if mark[0][0] != "." or text[mark.start() - 1 : mark.start()] == " ":
        return True
    before = text[max(start, mark.start() - 12) : mark.start()]
    return not (text[mark.end() : mark.end() + 1].islower() or _ABBREVIATION.search(before))


def _paragraphs(text: str, layout: Layout) -> Iterator[tuple[int, int]]:
    start = end = 0
    lines = text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        end += len(line) + 1
        wraps = layout is Layout.WRAPPED and len(line) > 40 and line[0] not in "#|" and CELL_SEPARATOR not in line
        if not wraps or _OWN_LINE.match(following):
            yield start, end - 1
            start = end


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return Span(end - len(piece.lstrip()), start + len(piece.rstrip()))
