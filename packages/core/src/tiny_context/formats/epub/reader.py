"""Joining a book's chapters into one Document."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from urllib.parse import quote

from tiny_context.formats.epub.book import LOCKED, Book, Entry, resolve
from tiny_context.formats.epub.markup import as_html, style_sheets
from tiny_context.formats.html.elements import UNREAD
from tiny_context.formats.html.page import Page, read_page
from tiny_context.formats.html.pictures import is_inline
from tiny_context.formats.office.package import open_package
from tiny_context.formats.office.parts import Omissions
from tiny_context.formats.office.table_cells import Table
from tiny_context.model.context import report_progress
from tiny_context.model.document import NO_TEXT_LAYER, PICTURE_MARK, Document, DocumentBuilder, Span, TableSpan
from tiny_context.model.locator import Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Embedded
from tiny_context.sources.source import Source, Stamp
from tiny_context.sources.text import read_text


def read_book(source: Source) -> Page:
    with source.reading(), open_package(source) as package:
        book, joined = Book(source, package), _Joined()
        contents = book.contents()
        for done, name in enumerate(book.chapters):
            report_progress(done, len(book.chapters), "Reading chapters")
            if markup := _markup(source, book, name):
                page = read_page(_part(source, markup.encode("utf-8", "replace"), "utf-8"))
                joined.add(name, page, markup, contents[name] if contents else None)
            else:
                joined.omissions.broken_parts[name] = None
        if len(joined.omissions.broken_parts) == len(book.chapters):
            raise ValueError("none of its chapters can be read")
        return joined.finish(book.title)


def _part(source: Source, content: bytes, encoding: str | None = None) -> Source:
    part = Source(source.name, source.path, Stamp(len(content), 0, 0, 0), source.formats, content)
    part.given_encoding = encoding or source.given_encoding
    return part


def _markup(source: Source, book: Book, name: str) -> str:
    """A chapter as HTML, with its style sheets inside it. Empty if it is missing or damaged."""
    package = book.package
    if name not in package:
        return ""
    if re.match("image/(?!svg)", book.media_types.get(name, "")):
        return f'<img src="{quote(posixpath.basename(name))}">'
    text = read_text(_part(source, package.read(name)))
    if not re.search(r"<(?:\w+:)?(?:html|body|svg|dtbook|div|p)[\s>]", text, re.IGNORECASE):
        # Some shops encrypt the chapters without listing them.
        if "META-INF/rights.xml" in package or "rights.xml" in package:
            raise source.locked(LOCKED)
        return ""
    sheets = [part for address in style_sheets(text) if (part := resolve(name, address)) in package]
    return as_html(text) + "".join(f"<style>{package.read(part).decode('utf-8', 'replace')}</style>" for part in sheets)


class _Joined:
    def __init__(self) -> None:
        self.omissions = Omissions()
        self._builder = DocumentBuilder(Unit.PARAS)
        self._tables: list[tuple[Table, Span]] = []
        self._table_spans: list[TableSpan] = []
        self._furniture: list[Span] = []
        self._unshown: dict[str, list[str]] = defaultdict(list)
        self._listed: list[tuple[Entry, int]] = []
        """The entries that serve as headings, with their offsets."""
        self._level_gaps: Counter[int] = Counter()
        """How far the chapters' own headings lie below their entries, as where every chapter starts with an `h2`."""

    def add(self, name: str, page: Page, markup: str, entries: list[Entry] | None) -> None:
        """`entries` stand in for a chapter's missing headings. None if the book has no table of contents."""
        chapter, shift = page.document, self._builder.size
        for number, (start, end) in enumerate(map(chapter.block_span, range(len(chapter.starts))), 1):
            addresses = (each.address for each in chapter.pictures.get(number, []) if not is_inline(each.address))
            self._builder.add_block(
                chapter.text[start : end - 1], [Embedded(resolve(name, each)) for each in addresses]
            )
        if entries is None or (chapter.headings and re.search(r"(?i)<h[1-6][\s>]", markup)):
            for each in chapter.headings:
                self._builder.add_heading(each.title, each.level, each.start + shift)
            if entries:
                self._level_gaps[chapter.headings[0].level - entries[0].level] += 1
        elif chapter.text:
            self._listed += [(each, _start_of(each, chapter, markup) + shift) for each in entries]
        self._table_spans += [TableSpan(*(edge + shift for edge in span)) for span in chapter.tables]
        self._furniture += [Span(start + shift, end + shift) for start, end in chapter.furniture]
        self._tables += [(table, Span(start + shift, end + shift)) for table, (start, end) in page.tables]
        for what, items in chapter.unshown.items():
            self._unshown[what] += items
        self.omissions.things += Counter(UNREAD[tag] for tag in re.findall(rf"<({'|'.join(UNREAD)})[\s/>]", markup))

    def finish(self, title: str) -> Page:
        gap = max(self._level_gaps, key=self._level_gaps.__getitem__, default=0)
        for entry, start in self._listed:
            self._builder.add_heading(entry.title, max(entry.level + gap, 1), start)
        self.omissions.things += Counter({"hidden element": len(self._unshown["Hidden words"])})
        document = self._builder.finish(
            title=title,
            tables=self._table_spans,
            furniture=self._furniture,
            unshown=dict(self._unshown),
            notes=self.omissions.notes(),
        )
        if PICTURE_MARK[:-1] in document.text and not re.sub(r"\[image\b[^\n]{,200}\]|\W", "", document.text):
            text = f"{NO_TEXT_LAYER}: the book is only images. View them, or run OCR to get their text."
            document.notes.append(Note(Code.NO_TEXT_LAYER, text))
        return Page(document, self._tables)


def _start_of(entry: Entry, chapter: Document, markup: str) -> int:
    """The first paragraph from the line of the entry's anchor; or one on that line that has the entry's words."""
    anchor = entry.anchor and re.search(rf"""\s(?:id|name)\s*=\s*["']{re.escape(entry.anchor)}["']""", markup)
    if not anchor:
        return 0
    lines = chapter.source_lines
    first = min(bisect_left(lines, markup.count("\n", 0, anchor.start()) + 1), len(lines) - 1)
    on_line = map(chapter.block_span, range(first, bisect_left(lines, lines[first] + 1)))
    same = (start for start, end in on_line if chapter.text[start:end].strip().casefold() == entry.title.casefold())
    return next(same, chapter.starts[first])
