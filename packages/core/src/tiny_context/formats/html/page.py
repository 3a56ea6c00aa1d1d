"""Parsing a page, and putting its paragraphs together as a Document."""

import re
import zlib
from bisect import bisect_left
from dataclasses import dataclass
from typing import cast

from lxml import etree

from tiny_context.formats.html.elements import Element, all_text, is_hidden
from tiny_context.formats.html.flow import Flow, Reading
from tiny_context.formats.html.furniture import mark_contents, mark_running_lines
from tiny_context.formats.html.headings import infer_headings
from tiny_context.formats.html.paragraphs import Paragraph
from tiny_context.formats.html.pictures import embedded
from tiny_context.formats.html.styles import Styles, map_symbol_fonts
from tiny_context.formats.office.table_cells import Table
from tiny_context.model.document import Document, DocumentBuilder, Span, TableSpan
from tiny_context.model.grid import Grid
from tiny_context.model.locator import Unit
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

# A browser reads on past these, where the parser would stop.
_EARLY_END = re.compile(r"(?i)</(?:body|html)>")
# The parser would end this at its first `>`, and show the rest as text.
_DOCTYPE_WITH_ENTITIES = re.compile(r"(?is)<!doctype[^>\[]*\[.*?\]\s*>")
_SELF_CLOSED = re.compile(r"(?i)<(script|style|title|textarea|iframe)\b([^<>]*)/>")
_SCRIPTED_PAGE_CHARACTERS = 200
_DEEPEST_FONT = 8


@dataclass
class Page:
    document: Document
    tables: list[tuple[Table, Span]]

    def grids(self) -> list[Grid]:
        return [
            table.grid(number, self.document.locate(span.start, span.end))
            for number, (table, span) in enumerate(self.tables, 1)
        ]


def read_page(source: Source) -> Page:
    with source.reading():
        root = _parse(read_text(source))
        reading = Reading(Styles(root))
        flow = Flow(reading)
        flow.read(root)
        paragraphs = flow.finish()
    mark_running_lines(paragraphs)
    mark_contents(paragraphs)
    inferred = infer_headings(paragraphs)
    page = _assemble(paragraphs)
    document = page.document
    if inferred:
        text = f"{count(inferred, 'heading')} inferred from bold, capitals or size."
        document.outline_notes.append(Note(Code.INFERRED, text))
    titles = (title for title in root.iter("title") if next(title.iterancestors("svg"), None) is None)
    document.title = next((" ".join((title.text or "").split()) for title in titles), "")
    document.unshown = _unshown(root)
    if reading.unread:
        parts = ", ".join(count(number, noun) for noun, number in reading.unread.items())
        document.notes.append(Note(Code.NOT_READ, f"Not read: {parts}. Reading by lines gives the markup."))
    if len(document.text) < _SCRIPTED_PAGE_CHARACTERS < source.size and root.find(".//script") is not None:
        document.notes.append(Note(Code.NOT_READ, "Scripts were not run, so any text that they would add is missing."))
    return page


def _unshown(root: Element) -> dict[str, list[str]]:
    def values(*places: str) -> list[str]:
        found = root.xpath("|".join(f"//{place}" for place in places))
        return [_shortened(str(value)) for value in cast("list[object]", found)]

    hidden = (all_text(each, " ") for each in root.iter() if is_hidden(each))
    return {
        "Link targets": values("a/@href", "area/@href", "base/@href", "link/@href", "meta[@http-equiv]/@content"),
        "Form targets and hidden fields": values("form/@action", "@formaction", "input[@type='hidden']/@value"),
        "Pictures": values("img/@src", "img/@srcset", "svg//@d", "svg//@points"),
        "Frames, recordings and scripts": values("*[not(self::img)]/@src", "object/@data", "script/text()"),
        "Hidden words": [_shortened(text) for text in hidden if text],
    }


def _shortened(text: str) -> str:
    """Short enough to keep and show, yet different for different text."""
    text = " ".join(text.split())
    return text if len(text) <= 120 else f"{text[:80]}… ({zlib.crc32(text.encode(errors='replace')):08x})"


def _parse(text: str) -> Element:
    text = _DOCTYPE_WITH_ENTITIES.sub(lambda match: "\n" * match[0].count("\n"), text[:4096], 1) + text[4096:]
    markup = _SELF_CLOSED.sub(r"<\1\2></\1>", _EARLY_END.sub("", text)).replace("\0", "")
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if any("depth" in problem.message for problem in parser.error_log.filter_from_fatals()):
        raise RecursionError
    if root is None:
        return etree.Element("html")
    map_symbol_fonts(root)
    _unwrap_unclosed(root)
    return root


def _unwrap_unclosed(root: Element) -> None:
    """Old pages leave these tags open, paragraph after paragraph, which nests them deeper than we can follow."""
    depths: dict[Element | None, int] = {}
    tags = ("font", "u", "big", "nobr")
    for element in root.iter(*tags):
        depths[element] = depths.get(next(element.iterancestors(*tags), None), 0) + 1
    for each, depth in depths.items():
        if (
            each is not None
            and depth > _DEEPEST_FONT
            and not re.search("line-through|super|sub", each.get("style", ""))
        ):
            each.tag = "unclosed"
    etree.strip_tags(root, "unclosed")


def _assemble(paragraphs: list[Paragraph]) -> Page:
    builder = DocumentBuilder(Unit.PARAS)
    furniture: list[Span] = []
    spans: list[TableSpan] = []
    tables: list[tuple[Table, Span]] = []
    blocks = [builder.add_block(each.text, embedded(each.pictures) if each.pictures else ()) for each in paragraphs]
    starts = [*builder.starts, builder.size]
    for index, (paragraph, block) in enumerate(zip(paragraphs, blocks, strict=True)):
        if paragraph.is_furniture:
            start = furniture.pop().start if furniture and furniture[-1].end == block.start else block.start
            furniture.append(Span(start, block.end))
        elif paragraph.heading:
            builder.add_heading(paragraph.heading, paragraph.level, block.start)
        if paragraph.table and not paragraph.is_furniture:
            rows, header = list(paragraph.table.rows), paragraph.table.header
            edges = bisect_left(rows, header.start), bisect_left(rows, max(header.start, header.stop)), len(rows)
            span = TableSpan(*(starts[index + edge] for edge in edges))
            spans += [span] if span.start < span.end else []
            # A lone row only lays out a line, unless it is a header with nothing under it.
            if len(rows) > 1 or paragraph.table.repeated_rows:
                tables.append((paragraph.table, Span(block.start, span.end)))
    lines = [paragraph.source_line for paragraph in paragraphs]
    return Page(builder.finish(tables=spans, furniture=furniture, source_lines=lines), tables)
