"""Writing paragraphs and tables out as numbered blocks."""

from bisect import bisect_right
from collections.abc import Iterator

from tiny_context.formats.office.story import Item, Paragraph, StoryTable, paragraphs_in
from tiny_context.formats.office.table_cells import Table, TableCell, row_line
from tiny_context.model.document import DocumentBuilder, Span, TableSpan
from tiny_context.model.locator import Unit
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

    def write(self, items: list[Item]) -> None:
        for item in items:
            if isinstance(item, Paragraph):
                self._write_paragraph(item)
            else:
                self._write_table(item)

    def write_margin(self, title: str, items: list[Item]) -> None:
        """Text from outside the body, such as its footnotes, under a heading of its own."""
        if items:
            self.builder.add_heading(title, 1, self.builder.add_block(title).start, kind="margin")
            self.write(items)

    def number_at(self, offset: int) -> int:
        return bisect_right(self.builder.starts, offset)

    def _write_paragraph(self, paragraph: Paragraph) -> None:
        span = self.builder.add_block(paragraph.text)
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
        for number, row in found.table.rows.items():
            cells: list[TableCell] = []
            for cell in row:
                if content := _running_text(found, cell):
                    self._write_row(found, cells, is_header=False)
                    self.write(content)
                    cells = []
                else:
                    cells.append(cell)
            self._write_row(found, cells, is_header=number in found.table.header)
        # A table that only frames other tables has nothing of its own to query.
        if any(isinstance(item, Paragraph) and item.bare for content in found.contents.values() for item in content):
            self.tables.insert(place, (found.table, Span(start, self.builder.size)))

    def _write_row(self, found: StoryTable, cells: list[TableCell], *, is_header: bool) -> None:
        if not any(cell.text for cell in cells):
            return
        span = self.builder.add_block(row_line(cells))
        paragraphs = [each for cell in cells for each in paragraphs_in(_content(found, cell))]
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
    for item in items:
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
    if cell.row < found.table.header.start or any(isinstance(item, StoryTable) for item in content):
        return content
    if len(content) < 2 and not (content and len(found.table.rows[cell.row]) == 1):
        return []
    paragraphs = list(paragraphs_in(content))
    headings = sum(bool(each.level) for each in paragraphs)
    if len(found.table.rows[cell.row]) == 1:
        return content if headings or len(content) > 1 else []
    return content if 0 < headings < len(content) or len(cell.text) > _PROSE_CHARACTERS else []
