"""A PDF as a Document, with a block for each page and a note on whatever could not be read."""

import re
from itertools import accumulate, groupby
from operator import itemgetter

import pymupdf

from tiny_context.formats.pdf import headings
from tiny_context.formats.pdf.furniture import mark_contents, set_margins_aside
from tiny_context.formats.pdf.hyphens import BREAK, Speller
from tiny_context.formats.pdf.opening import PAGE_FAULTS
from tiny_context.formats.pdf.pages import Page, body_size, on_pages, read_page, type_sizes
from tiny_context.formats.pdf.paragraphs import Line, lines_of
from tiny_context.formats.pdf.pieces import plain_line, row_text
from tiny_context.formats.pdf.scans import scan_mark, scan_notes
from tiny_context.formats.pdf.strikes import worded
from tiny_context.formats.pdf.sums import mismatches
from tiny_context.model.context import active_call, report_progress
from tiny_context.model.document import (
    DOUBTFUL_TABLE,
    NO_TEXT_LAYER,
    NOT_YET_READ,
    PICTURE_MARK,
    Document,
    DocumentBuilder,
    Span,
    TableSpan,
)
from tiny_context.model.locator import Unit
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, listing, one_line

_PLACEHOLDER_TITLE = re.compile(r"\(?(untitled|anonymous|unspecified)\b.*|microsoft \w+ - .*|.*\.[a-z]{3,4}", re.I)
_UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff]")
_UNREADABLE_RUN = re.compile("\ufffd[\ufffd ]{3,}\ufffd")


def document_of_pages(pdf: pymupdf.Document, pages: list[Page]) -> Document:
    """For pages that are all at hand, and not yet laid out."""
    size = body_size(list(map(type_sizes, pages)))
    set_margins_aside(pages, size)
    return build_document(pdf, pages, list(map(lines_of, pages)), size)


def build_document(pdf: pymupdf.Document, pages: list[Page], laid_out: list[list[Line]], size: float) -> Document:
    """`size` is that of the body's type."""
    _finish_lines(pages, laid_out)
    builder = DocumentBuilder(Unit.PAGES)
    starts: list[list[int]] = []
    furniture: list[Span] = []
    unmapped = []
    for page, lines in zip(pages, laid_out, strict=True):
        offsets = list(accumulate([len(line.text) + 1 for line in lines], initial=builder.size))
        builder.add_block(text := "\n".join([line.text for line in lines]))
        starts.append(offsets)
        furniture += [Span(offsets[at], offsets[at + 1]) for at, line in enumerate(lines) if line.furniture]
        if not text.isascii() and _UNMAPPED.search(text):
            unmapped.append(page.number)
    places, outline_notes = _outline(pdf, laid_out, size)
    for place in places:
        builder.add_heading(place.title, place.level, starts[place.page][place.line])
    return builder.finish(
        title=_stated_title(pdf),
        tables=_table_spans(laid_out, starts),
        furniture=furniture,
        marks=_marks(pages, _doubtful_pages(laid_out)),
        notes=[*reading_notes(pdf, pages), *_content_notes(pdf, pages, unmapped)],
        outline_notes=outline_notes,
    )


def lay_out(pages: list[Page]) -> list[list[Line]]:
    laid_out = []
    for page in pages:
        report_progress(page.number, len(pages), "Laying out pages")
        laid_out.append(lines_of(page))
    _finish_lines(pages, laid_out)
    return laid_out


def _finish_lines(pages: list[Page], laid_out: list[list[Line]]) -> None:
    """With what only the whole document can settle."""
    speller = Speller(line.text for lines in laid_out for line in lines)
    for page, lines in zip(pages, laid_out, strict=True):
        for line in lines:
            if BREAK in line.text or "\xad" in line.text:
                line.text = speller.mend(line.text)
            if "\ufffd" in line.text:
                line.text = _UNREADABLE_RUN.sub("\ufffd…\ufffd", line.text)
            if page.strikes:
                line.text = worded(line.text)
    mark_contents(laid_out)


def _table_spans(pages: list[list[Line]], starts: list[list[int]]) -> list[TableSpan]:
    """A table that goes on over the page without repeating its header keeps the header that it had."""
    spans: list[TableSpan] = []
    open_width = 0
    for lines, offsets in zip(pages, starts, strict=True):
        body = [(at, line.table) for at, line in enumerate(lines) if not line.furniture and line.text != PICTURE_MARK]
        for table, group in groupby(body, key=itemgetter(1)):
            if not table:
                open_width = 0
                continue
            rows = [at for at, _ in group]
            first, end = rows[0], offsets[rows[-1] + 1]
            if first == body[0][0] and open_width == len(table.columns) and not table.has_header:
                spans[-1] = spans[-1]._replace(end=end)
            else:
                spans.append(TableSpan(offsets[first], offsets[first + table.has_header], end))
            open_width = len(table.columns)
    return spans


def _outline(pdf: pymupdf.Document, pages: list[list[Line]], size: float) -> tuple[list[headings.Place], list[Note]]:
    places, lost = headings.bookmarked(pdf, pages)
    notes = (
        [Note(Code.LEFT_OUT, f"Left out {count(lost, 'bookmark')} with no title or no page in this file.")]
        if lost
        else []
    )
    if not places and (places := headings.inferred(pages, size)):
        notes.append(Note(Code.INFERRED, "No bookmarks; headings are inferred from the size and weight of type."))
    return places, notes


def _stated_title(pdf: pymupdf.Document) -> str:
    title = plain_line((pdf.metadata or {}).get("title") or "")
    return "" if _PLACEHOLDER_TITLE.fullmatch(title) else title


def _doubtful_pages(pages: list[list[Line]]) -> set[int]:
    """Those with a table that fails its totals. One that goes on over the page is checked as a whole."""
    tables: list[tuple[list[int], list[list[str]]]] = []
    open_width = 0
    for number, lines in enumerate(pages, 1):
        for table, _ in groupby(line.table for line in lines if not line.furniture and line.text != PICTURE_MARK):
            if not table:
                open_width = 0
                continue
            numbers, cells = tables[-1] if open_width == len(table.columns) else ([], [])
            if numbers[-1:] == [number - 1] and (not table.has_header or table.cells[0] == cells[0]):
                numbers.append(number)
                cells += table.cells[table.has_header :]
            else:
                tables.append(([number], list(table.cells)))
            open_width = len(table.columns)
    return {number for numbers, cells in tables if mismatches(cells) for number in numbers}


def _marks(pages: list[Page], doubtful: set[int]) -> dict[int, str]:
    marks = {}
    for page in pages:
        said = [f"printed {page.label}"] if page.label not in ("", str(page.number)) else []
        said += [f"lines numbered {page.line_numbers}"] if page.line_numbers else []
        said += [DOUBTFUL_TABLE] if page.number in doubtful else []
        if page.is_unread:
            said.append(NOT_YET_READ)
        elif mark := scan_mark(page):
            said.append(mark)
        elif not page.has_text:
            said.append("damaged" if page.damaged else NO_TEXT_LAYER if page.pictured else f"blank, {NO_TEXT_LAYER}")
        if said:
            marks[page.number] = ", ".join(said)
    return marks


def reading_notes(pdf: pymupdf.Document, pages: list[Page]) -> list[Note]:
    """On what is unread, damaged or scanned, which bears on the text and the tables alike."""
    notes = []
    unread, asked = [page.number for page in pages if page.is_unread], active_call().pages_asked
    # With the pages that were asked for at hand, a repeat would read no more.
    if unread and (not asked or any(number in each for each in asked for number in unread)):
        text = f"INCOMPLETE: time ran out, and this leaves out {on_pages(unread)}. Repeat the call to go on."
        notes.append(Note(Code.NOT_YET_READ, text, on_pages(unread)))
    if pdf.is_repaired or any(page.is_repaired for page in pages):
        notes.append(
            Note(
                Code.DAMAGED,
                "The file is damaged or truncated, and was repaired to be read; some of it may be missing.",
            )
        )
    if damaged := [page.number for page in pages if page.damaged]:
        notes.append(Note(Code.DAMAGED, f"Damaged, so text may be missing: {on_pages(damaged)}.", on_pages(damaged)))
    notes += scan_notes(pages)
    if coded := [page.number for page in pages if page.by_codes]:
        notes.append(
            Note(
                Code.ENCODING,
                f"A font has no Unicode mapping and was read as ASCII, so symbols may be wrong: {on_pages(coded)}.",
                on_pages(coded),
            )
        )
    return notes


def _content_notes(pdf: pymupdf.Document, pages: list[Page], unmapped: list[int]) -> list[Note]:
    notes = []
    if unmapped:
        notes.append(
            Note(
                Code.NOT_READ,
                f"Some characters have no Unicode mapping and show as \ufffd or a private code: {on_pages(unmapped)}. "
                "To read them, view as images.",
                on_pages(unmapped),
            )
        )
    try:
        attached = [pdf.embfile_info(index)["filename"] for index in range(pdf.embfile_count())]
        if pdf.xref_get_key(pdf.pdf_catalog(), "AcroForm/XFA")[0] != "null" and not pdf.is_form_pdf:
            notes.append(
                Note(
                    Code.NOT_READ, "This is an XFA form, whose content is not read. Print it to a PDF in Adobe Reader."
                )
            )
    except PAGE_FAULTS:
        attached = ["(their list is damaged)"]
    if attached := [*attached, *(name for page in pages for name in page.attachments)]:
        notes.append(
            Note(Code.NOT_READ, f"Attachments are not read: {listing([plain_line(name) for name in attached])}.")
        )
    return notes


def describe(pdf: pymupdf.Document) -> str:
    """Title, length and whether there is text, from the first page, and the middle and last if that has none."""
    first = read_page(pdf, 1)
    title = _stated_title(pdf) or _largest_words(first)
    facts = ([f'"{one_line(title, 80)}"'] if title else []) + [count(pdf.page_count, "page")]
    others = {pdf.page_count // 2 + 1, pdf.page_count} - {1}
    if not first.has_text and not any(read_page(pdf, number).has_text for number in others):
        facts.append("damaged" if first.damaged else NO_TEXT_LAYER)
    return ", ".join(facts)


def _largest_words(page: Page) -> str:
    rows = [row for row in page.rows[:20] if sum(map(str.isalpha, row_text(row))) > 2]
    largest = max((row[0].size for row in rows), default=0)
    runs = groupby(rows, key=lambda row: row[0].size > 0.97 * largest)
    title = next((list(run) for is_large, run in runs if is_large), [])
    return worded(" ".join(map(row_text, title if len(title) < min(4, len(rows)) else title[:1])))
