"""Turning a matching sentence or line into a hit: a verbatim excerpt around it, and where that is."""

import re
from bisect import bisect_left, insort
from dataclasses import replace
from typing import NamedTuple

from tiny_context.formats import Layout
from tiny_context.model.document import CELL_SEPARATOR, Document, Span
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.locator import Locator, Unit, column_letters
from tiny_context.model.values import Position
from tiny_context.reply.tokens import budget_cost
from tiny_context.search.deletions import Deletions
from tiny_context.search.passages import LONGEST_LINE, PASSAGE_CHARACTERS, is_closed, stretch_at, stretches, units_of
from tiny_context.search.table_heads import TableHead, table_heads
from tiny_context.search.terms import breadth
from tiny_context.sources.source import Source
from tiny_context.sources.text import text_pieces
from tiny_context.tables.captions import caption_at
from tiny_context.views.key_paths import KeyPaths, has_key_paths, written

FORMULA = "formula"
"""The mark of a hit in one."""
_BRIEF_SENTENCE = 100
"""In a brief excerpt, the breadth allowed for each sentence of context."""
_CONTEXT_LINE_CHARACTERS = 400
_LONGEST_LABEL = 100
_FULL_PARAGRAPH = 200
_FULL_LINE = 60
_FOOTNOTE_MARK = r"\[\^[\w-]{1,30}\]|(?<=[^\W\d] )\([a-z1-9]\)(?=\t| \||$)"
_RAISED_MARK = r"(?<=\S)\^\d{1,3}\b"
_TABLE_NOTE_REACH = 4_000
_READ_BACK_TOKENS = 1_500
"""An excerpt that lies deeper than this in its page or line is located by offset, so one read returns it."""


class Hit(NamedTuple):
    path: str
    locator: Locator
    heading: str
    text: str
    match: Span
    """The best sentence or line, in characters from the start of the locator's first block."""
    match_at: int
    """Where that starts in the text."""
    numbers: list[int] | None = None
    """Of the lines or rows, where the text is shown line by line."""
    header: str = ""
    """The header of the table that the match is in, unless the text has it."""
    table: str = ""
    """Its caption."""
    columns: tuple[str, ...] = ()
    """In a sheet, the letter of each cell's column."""
    footnotes: tuple[str, ...] = ()
    """Those that the match refers to."""
    mark: str = ""
    cut_before: bool = False
    cut_after: bool = False
    """Whether the text starts or ends inside a line."""
    lead_in: str = ""
    run_on: str = ""
    """The parts of its first and last sentences that lie over a page break, each after its location."""
    versions: tuple[str, str] | None = None
    """For a match in deleted words, whose text has its changes marked: that text before and after them."""

    def narrowed(self) -> "Hit":
        """Shorter by about an eighth, on the longer side of the match. Whole lines go first, and the match last."""
        step, after = len(self.text) // 8 + 1, len(self.text) - self.match_at - (self.match.end - self.match.start)
        if self.match_at > max(after, 0):
            step = min(step, self.match_at)
            start = self.text.find("\n", step - 1, self.match_at) + 1 or step
            numbers = self.numbers and self.numbers[self.text.count("\n", 0, start) :]
            text, cut = self.text[start:], self.text[start - 1] != "\n"
            columns = () if cut or self.cut_before else self.columns
            return self._replace(
                text=text, match_at=self.match_at - start, numbers=numbers, cut_before=cut, columns=columns
            )
        end = len(self.text) - min(step, after if after > 0 else step)
        end = max(self.text.rfind("\n", len(self.text) - max(after, 0), end + 1), 0) or end
        return self._replace(text=self.text[:end], cut_after=self.text[end] != "\n")


class Quoter:
    """Quotes from one document, or one part of a big file, and never the same text twice."""

    def __init__(self, source: Source, document: Document, context: int) -> None:
        self.document = document
        self._name = source.name
        self._layout = source.format.layout
        self._context = context
        self._csv_header = _csv_header(source) if source.format.is_delimited else None
        self._stretches = stretches(document, by_heading=self._layout.is_prose)
        self._heading_starts = {heading.start for heading in document.headings}
        self._taken: list[Span] = []
        self._key_paths = KeyPaths(source) if has_key_paths(source) else None
        self.deletions = Deletions(document)

    def text_at(self, span: Span) -> str:
        return self.document.text[slice(*span)] if span.start < self.deletions.start else self.deletions.text_at(span)

    def has_quoted(self, span: Span) -> bool:
        at = bisect_left(self._taken, (span.end,))
        return at > 0 and span.start < self._taken[at - 1].end

    def has_quoted_after(self, span: Span) -> bool:
        """Whether the text that follows directly was quoted."""
        return self.has_quoted(Span(span.end, span.end + 3))

    def quote(self, match: Span, *, brief: bool = False, reach: Span | None = None) -> Hit:
        """`brief` leaves out long sentences of context, so that more hits come within an early glance.

        In code, `reach` has the other matching lines to take in.
        """
        document, text = self.document, self.document.text
        if match.start >= len(text):
            return self._quote_deleted(match)
        low, high = stretch_at(self._stretches, match.start)
        at = bisect_left(self._taken, (match.end,))
        low = max([low, *(end for _, end in self._taken[max(at - 1, 0) : at] if end <= match.start)])
        high = min([high, *(start for start, _ in self._taken[at : at + 1])])
        match = Span(match.start, min(match.end, high, match.start + LONGEST_LINE))
        if self._layout.is_prose:
            start, end = self._sentences_around(match, Span(low, high), brief=brief)
        else:
            start, end = self._lines_around(match, Span(low, high))
            if reach and reach != match:
                first, last = max(reach.start, low), min(reach.end, high)
                start = min(start, self._lines_around(Span(first, first + 1), Span(low, high)).start)
                end = max(end, self._lines_around(Span(last - 1, last), Span(low, high)).end)
        insort(self._taken, Span(start, end))

        block_start = document.block_span(document.index_at(start)).start
        lead = document.lead if block_start == 0 else 0
        locator = document.locate(start, end)
        if lead or end - block_start > 5 * _READ_BACK_TOKENS or budget_cost(text[block_start:end]) > _READ_BACK_TOKENS:
            locator = replace(locator, offset=start - block_start + lead)
        by_line = not self._layout.is_prose
        indexes = range(document.index_at(start), document.index_at(end - 1) + 1)
        return Hit(
            path=self._name,
            locator=locator,
            heading=document.heading_path(match.start) or self._key_path(match),
            text=text[start:end],
            match=Span(match.start - block_start + lead, match.end - block_start + lead),
            match_at=match.start - start,
            numbers=[document.number_of(index) for index in indexes] if by_line else None,
            header=self._header(match.start, start),
            table=caption_at(document, match.start),
            columns=self._columns(Span(start, end)),
            footnotes=self._footnotes(match, Span(start, end)),
            mark="quoted"
            if document.is_quoted(match.start)
            else document.marks.get(document.number_of(indexes[0]), ""),
            cut_before=by_line and start + lead > block_start,
            cut_after=by_line and text[end : end + 1] not in ("\n", ""),
            lead_in=self._over_the_page(start, forward=False),
            run_on=self._over_the_page(end, forward=True),
        )

    def _key_path(self, match: Span) -> str:
        if not self._key_paths:
            return ""
        index = self.document.index_at(match.start)
        start = self.document.block_span(index).start - (0 if index else self.document.lead)
        shown = self.document.text[match.start : match.end]
        first, last = match.start + len(shown) - len(shown.lstrip(" \t-")), match.start + len(shown.rstrip(" ,"))
        line = self.document.number_of(index)
        return written(self._key_paths.around(Position(line, first - start + 1), Position(line, max(last - start, 1))))

    def _quote_deleted(self, match: Span) -> Hit:
        number, text, versions, covered = self.deletions.quote(match)
        insort(self._taken, covered)
        start = self.document.block_span(number - 1).start
        header = self._header(start, start) or next(
            (self.document.text[top:end].rstrip("\n") for top, end, _ in self.document.tables if top <= start < end), ""
        )
        return Hit(
            path=self._name,
            locator=Locator.of(self.document.unit, number, number),
            heading=self.document.heading_path(start),
            text=text,
            match=Span(0, 0),
            match_at=max(text.find("[-"), 0),
            header=header if CELL_SEPARATOR in text else "",
            mark="deleted text",
            versions=versions,
        )

    def _over_the_page(self, edge: int, *, forward: bool) -> str:
        """The rest of a sentence, where an excerpt's edge is at a page break that divides it."""
        document, text = self.document, self.document.text
        if document.unit is not Unit.PAGES:
            return ""
        page = document.index_at(edge - forward) - (not forward)
        above, below = self._sentences_on(page), self._sentences_on(page + 1)
        notes = self._page_notes(page).values() if above else ()
        above = [each for each in above if not any(start <= each.start < end for start, end in notes)]
        if not above or not below or edge != (above[-1].end if forward else below[0].start):
            return ""
        last, first = above[-1], below[0]
        is_prose = last.end - text.rfind("\n", 0, last.end) > _FULL_LINE or text[first.start].islower()
        if not is_prose or is_closed(text[slice(*last)]) or first.start in self._heading_starts:
            return ""
        if self._is_row(last.start) or self._is_row(first.start):
            return ""
        rest = first if forward else last
        if self.has_quoted(rest) or rest.end - rest.start > PASSAGE_CHARACTERS:
            return ""
        return f"({document.locate(*rest)}) {text[slice(*rest)]}"

    def _page_notes(self, page: int) -> dict[str, Span]:
        """By their raised marks: the last line on the page that starts with the mark's number."""
        text, notes = self.document.text, {}
        start, end = self.document.block_span(page)
        for mark in re.compile(_RAISED_MARK).finditer(text, start, end):
            for note in re.compile(rf"(?m)^\^?{mark[0][1:]} (?:\| )?([^\W\d][^|\n]+)$").finditer(text, mark.end(), end):
                if not note[1][0].islower() and note.start() not in self._heading_starts:
                    notes[mark[0]] = Span(*note.span())
        return notes

    def _sentences_on(self, page: int) -> list[Span]:
        if not 0 <= page < len(self.document.starts):
            return []
        low, high = self.document.block_span(page)
        return [
            Span(start + unit.start, start + unit.end)
            for start, end in self._stretches
            if low <= start < high
            for unit in units_of(self.document.text[start:end], self._layout)
        ]

    def _lines_around(self, match: Span, bounds: Span) -> Span:
        text = self.document.text
        start = max(text.rfind("\n", bounds.start, match.start) + 1, bounds.start)
        end = _line_end(text, match.end - 1, bounds.end)
        if end - start > LONGEST_LINE:
            return _window(text, match, Span(start, end))
        first, last = start, end
        room = _CONTEXT_LINE_CHARACTERS * self._context
        for _ in range(self._context):
            above = text.rfind("\n", max(start - room - 1, 0), max(first - 1, 0)) + 1
            if first and above >= max(bounds.start, start - room) and (above or not self.document.lead):
                first = above
            below = _line_end(text, last + 1, min(end + room + 1, len(text)))
            if last + 1 < bounds.end and below <= min(bounds.end, end + room):
                last = below
        # Blank lines at the edges say nothing.
        first = text.rfind("\n", 0, start - len(text[first:start].lstrip())) + 1 if first < start else first
        return Span(first, _line_end(text, end + len(text[end:last].rstrip()), last))

    def _sentences_around(self, match: Span, bounds: Span, *, brief: bool) -> Span:
        text = self.document.text
        reach = PASSAGE_CHARACTERS * (self._context + 2)
        low, high = max(bounds.start, match.start - reach), min(bounds.end, match.end + reach)
        units = [Span(low + start, low + end) for start, end in units_of(text[low:high], self._layout)]
        touched = [at for at, (start, end) in enumerate(units) if start < match.end and match.start < end]
        if not touched or units[touched[-1]].end - units[touched[0]].start > PASSAGE_CHARACTERS:
            return _window(text, match, Span(low, high))
        first, last = touched[0], touched[-1]
        # The hit names its heading, so that is no use as context.
        earliest = min(first, int(units[0].start in self._heading_starts))
        # A heading or a label is only the way in to what follows it.
        leads_in = not is_closed(text[slice(*units[last])]) and not self._is_row(match.start)
        leads_in = leads_in and units[last].end - units[first].start < _LONGEST_LABEL
        most_characters = PASSAGE_CHARACTERS * max(self._context / 2, 1)
        brief_breadth = breadth(text[units[first].start : units[last].end]) + 2 * _BRIEF_SENTENCE * self._context

        def fits(first: int, last: int) -> bool:
            if first < earliest or last >= len(units):
                return False
            excerpt = text[units[first].start : units[last].end]
            return len(excerpt) <= most_characters and (leads_in or not brief or breadth(excerpt) <= brief_breadth)

        def strays(before: int) -> bool:
            """Whether a step across the gap after a unit would take a brief excerpt out of a full paragraph."""
            gap = text[units[before].end : units[before + 1].start] if 0 <= before < len(units) - 1 else ""
            leaves = gap.count("\n") > (self._layout is Layout.WRAPPED)
            return brief and leaves and breadth(text[units[first].start : units[last].end]) > _FULL_PARAGRAPH

        for _ in range(self._context):
            last += fits(first, last + 1) and not strays(last)
            if leads_in and fits(first, last + 1):
                last += 1
            else:
                first -= fits(first - 1, last) and not strays(first - 1)
        return Span(units[first].start, units[last].end)

    def _columns(self, excerpt: Span) -> tuple[str, ...]:
        document, index = self.document, self.document.index_at(excerpt.start)
        if not (sheet := document.sheet_of(index)):
            return ()
        first = document.text.count("\t", document.block_span(index).start, excerpt.start)
        width = 1 + max(row.count("\t") for row in document.text[slice(*excerpt)].split("\n"))
        return tuple(map(column_letters, sheet.columns[first : first + width]))

    def _is_row(self, offset: int) -> bool:
        return any(start <= offset < end for start, _, end in self.document.tables)

    def _header(self, offset: int, excerpt_start: int) -> str:
        document = self.document
        if document.column_names:
            return "\t".join(document.column_names)
        if self._csv_header:
            line, header = self._csv_header
            return header if document.number_of(document.index_at(excerpt_start)) > line else ""
        for start, header_end, end in reversed(document.tables):
            if start < header_end <= offset < end:
                return document.text[start:header_end].rstrip("\n") if start < excerpt_start else ""
        head = self._head_of_part(offset)
        if not head or head.labels in document.text[excerpt_start:offset]:
            return ""
        return "\n".join(filter(None, [" ".join(head.titles.split()), head.labels]))

    def _head_of_part(self, offset: int) -> TableHead | None:
        """For a row of a printed table that a label has parted from its header."""
        tables = self.document.tables if self.document.unit is Unit.PAGES else []
        if not any(start == header_end <= offset < end for start, header_end, end in tables):
            return None
        return next(
            (head for head in table_heads(self.document) if head.start <= offset < head.end and head.labels), None
        )

    def _footnotes(self, match: Span, excerpt: Span) -> tuple[str, ...]:
        """A sentence's `[^3]` is explained anywhere after it, and a row's `(c)` a little below the table."""
        text = self.document.text
        if not self._layout.is_prose and not self.document.sheets:
            return ()
        notes = []
        if self.document.unit is Unit.PAGES and (marks := re.findall(_RAISED_MARK, text[slice(*match)])):
            on_page = self._page_notes(self.document.index_at(match.start))
            notes = [text[slice(*span)] for mark, span in on_page.items() if mark in marks and span.end > excerpt.end]
        for mark in dict.fromkeys(re.findall(_FOOTNOTE_MARK, text[slice(*match)])):
            if mark[0] == "[" or self._is_row(match.start):
                reach = len(text) if mark[0] == "[" else match.end + _TABLE_NOTE_REACH
                note = re.compile(rf"\n\t*({re.escape(mark)}[^\n]+)").search(text, match.end, reach)
                notes += [note[1]] if note and note.end() > excerpt.end else []
        return tuple(notes[:3])


def _csv_header(source: Source) -> tuple[int, str] | None:
    """Its first line's number, and its text."""
    from tiny_context.tables.delimited import find_header, sniff_dialect

    try:
        header = find_header(source, sniff_dialect(source))
    except UnreadableFile:
        return None  # Its lines can be quoted even if they make no table.
    if header.header_line is None:
        return None
    lines = next(text_pieces(source)).text.split("\n", header.data_line)
    return header.header_line, "\n".join(lines[header.header_line - 1 : header.data_line - 1]).rstrip("\n")


def _line_end(text: str, offset: int, limit: int) -> int:
    end = text.find("\n", offset, limit)
    return limit if end < 0 else end


def _window(text: str, match: Span, bounds: Span) -> Span:
    """A passage's worth of a line or sentence that is too long to quote, cut between words where it has them."""
    margin = max(PASSAGE_CHARACTERS - (match.end - match.start), 0) // 2
    start, end = max(match.start - margin, bounds.start), min(match.end + margin, bounds.end)
    if start > bounds.start:
        start = text.find(" ", start, min(start + 30, match.start)) + 1 or start
    if end < bounds.end:
        end = max(text.rfind(" ", max(end - 30, match.end), end), 0) or end
    return Span(start, end)
