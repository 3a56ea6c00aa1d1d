"""Writing paragraphs and tables out as numbered blocks."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from operator import is_not

from tiny_context.formats.office.story import Item, Paragraph, StoryTable, is_removed, paragraphs_in, surviving
from tiny_context.formats.office.table_cells import Table, TableCell, row_line
from tiny_context.formats.office.table_changes import row_redline, rows_with_removed_cells
from tiny_context.model.document import DocumentBuilder, Span, TableSpan
from tiny_context.model.locator import Unit
from tiny_context.model.pictures import Embedded
from tiny_context.model.redlines import Redline, Segment, merged
from tiny_context.reply.phrases import one_line

_PROSE_CHARACTERS = 1_000
"""A cell with more than this, in several paragraphs, is running text that happens to be in a table."""
_TITLE_CHARACTERS = 200


class BlockWriter:
    def __init__(self) -> None:
        self.builder = DocumentBuilder(Unit.PARAS)
        self.furniture: list[Span] = []
        self.table_spans: list[TableSpan] = []
        """They never overlap: a table is cut where a nested table or running text interrupts it."""
        self.tables: list[tuple[Table, Span]] = []
        self._last_table: StoryTable | None = None
        self._last_text = ""
        self._changed: dict[int, Redline] = {}
        """By block number. 0 has what was deleted before the first block."""

    def redlines(self) -> dict[int, Redline]:
        return {max(number, 1): merged(redline) for number, redline in self._changed.items()}

    def write(self, items: list[Item]) -> None:
        for item in items:
            if isinstance(item, Paragraph):
                self._write_paragraph(item)
            else:
                self._write_table(item)

    def write_margin(self, title: str, items: list[Item]) -> None:
        """Text from outside the body, such as its footnotes, under a heading of its own."""
        if surviving(items):
            self.builder.add_heading(title, 1, self._add_block(title, None).start, kind="margin")
        self.write(items)

    def number_at(self, offset: int) -> int:
        return bisect_right(self.builder.starts, offset)

    def _add_block(self, text: str, redline: Redline | None, pictures: Sequence[Embedded] = ()) -> Span:
        span, self._last_text = self.builder.add_block(text, pictures), text
        if leading := self._changed.pop(0, None):
            redline = [*leading, Segment("\n"), *(redline or [Segment(text)])]
        if redline and any(each.edit for each in redline):
            self._changed[len(self.builder.starts)] = list(redline)
        return span

    def _add_removed(self, redline: Redline) -> None:
        """What is deleted whole has no number, so it joins the block before, which is in its section."""
        if any(each.edit for each in redline):
            block = self._changed.setdefault(len(self.builder.starts), [Segment(self._last_text)])
            block += [Segment("\n"), *redline]

    def _write_paragraph(self, paragraph: Paragraph) -> None:
        if is_removed(paragraph):
            self._add_removed(paragraph.segments)
            return
        span = self._add_block(paragraph.text, paragraph.redline, paragraph.pictures)
        paragraph.start = span.start
        if paragraph.in_contents:
            self._add_furniture(span)
        elif paragraph.level:
            self._add_heading(paragraph)

    def _add_heading(self, paragraph: Paragraph) -> None:
        # Contracts give whole clauses a heading style.
        most = _TITLE_CHARACTERS if len(paragraph.bare) <= _TITLE_CHARACTERS else _TITLE_CHARACTERS // 2
        if title := paragraph.title or one_line(paragraph.bare, most):
            self.builder.add_heading(title, paragraph.level, paragraph.start)

    def _add_furniture(self, span: Span) -> None:
        if self.furniture and self.furniture[-1].end == span.start:
            span = Span(self.furniture.pop().start, span.end)
        self.furniture.append(span)

    def _write_table(self, found: StoryTable) -> None:
        start, place = self.builder.size, len(self.tables)
        rows, tracked_rows = found.table.rows, rows_with_removed_cells(found)
        for number in sorted({*rows, *tracked_rows, *found.removed_rows}):
            self.write(list(found.removed_rows.get(number, [])))
            tracked = iter(tracked_rows.get(number, []))
            cells: list[TableCell] = []
            for cell in rows.get(number, []):
                if content := _running_text(found, cell):
                    self._write_row(found, cells, list(takewhile(partial(is_not, cell), tracked)), is_header=False)
                    self.write(content)
                    cells = []
                else:
                    cells.append(cell)
            self._write_row(found, cells, list(tracked), is_header=number in found.table.header)
        # A table that only frames other tables has nothing of its own to query.
        if any(isinstance(item, Paragraph) and item.bare for content in found.contents.values() for item in content):
            self.tables.insert(place, (found.table, Span(start, self.builder.size)))

    def _write_row(
        self, found: StoryTable, cells: list[TableCell], tracked: list[TableCell], *, is_header: bool
    ) -> None:
        """`tracked` is the same cells with the deleted ones among them, if the table has changes."""
        redline = row_redline(found, tracked)
        if not any(cell.text for cell in cells):
            self._add_removed(redline)
            return
        paragraphs = [each for cell in cells for each in paragraphs_in(_content(found, cell))]
        span = self._add_block(row_line(cells), redline, [picture for each in paragraphs for picture in each.pictures])
        for paragraph in paragraphs:
            paragraph.start = span.start
        if paragraphs and all(each.in_contents for each in paragraphs):
            self._add_furniture(span)
        elif paragraphs and paragraphs[0].level and not any(each.level for each in paragraphs[1:]):
            self._add_heading(paragraphs[0])  # a heading in the margin, as opposed to a row of column names
        last = self.table_spans[-1] if self.table_spans else None
        if last and last.end == span.start and self._last_table is found:
            self.table_spans[-1] = TableSpan(last.start, span.end if is_header else last.header_end, span.end)
        else:
            self.table_spans.append(TableSpan(span.start, span.end if is_header else span.start, span.end))
        self._last_table = found


def running_paragraphs(items: list[Item]) -> Iterator[Paragraph]:
    """Those that will be blocks of their own. A blank one stands for each table row among them."""
    for item in surviving(items):
        if isinstance(item, Paragraph):
            yield item
            continue
        for row in item.table.rows.values():
            running = [content for cell in row if (content := _running_text(item, cell))]
            if len(running) < len(row):
                yield Paragraph.plain("")
            for content in running:
                yield from running_paragraphs(content)


def _content(found: StoryTable, cell: TableCell) -> list[Item]:
    """Nothing for a blank, or for the repeat of a merged label."""
    return found.contents.get((cell.row, cell.column), [])


def _running_text(found: StoryTable, cell: TableCell) -> list[Item]:
    """A cell's content, if that is better read as paragraphs and tables than as part of a row."""
    content = _content(found, cell)
    if not (size := len(surviving(content))):
        return []
    if cell.row < found.table.header.start or any(isinstance(item, StoryTable) for item in content):
        return content
    if size < 2 and len(found.table.rows[cell.row]) != 1:
        return []
    paragraphs = list(paragraphs_in(content))
    headings = sum(bool(each.level) for each in paragraphs)
    if len(found.table.rows[cell.row]) == 1:
        return content if headings or size > 1 else []
    return content if 0 < headings < size or len(cell.text) > _PROSE_CHARACTERS else []
