"""A presentation from its package to a Document."""

from tiny_context.formats.office.markup import P, R
from tiny_context.formats.office.package import open_package
from tiny_context.formats.office.parts import Part, main_part, stated_title
from tiny_context.formats.office.table_cells import Table
from tiny_context.formats.pptx.shapes import Shape
from tiny_context.formats.pptx.slides import Slide, SlideReader
from tiny_context.model.context import report_progress
from tiny_context.model.document import Document, DocumentBuilder, Span, TableSpan
from tiny_context.model.grid import Grid
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Note
from tiny_context.reply.phrases import count, one_line
from tiny_context.sources.source import Source


def read_presentation(source: Source) -> tuple[Document, list[Grid]]:
    with source.reading(), open_package(source) as package:
        main = main_part(package)
        parts, reader, deck = _slide_parts(main), SlideReader(main), Deck()
        total = len(parts)
        while parts:  # each is let go once read, with its XML
            report_progress(total - len(parts), total, "Reading slides")
            deck.add(reader.read(parts.pop(0)))
        return deck.finish(stated_title(package), main.omissions.notes()), deck.grids()


def glance_at(source: Source) -> str:
    with source.reading(), open_package(source) as package:
        main = main_part(package)
        parts = _slide_parts(main)
        title = (SlideReader(main).read(parts[0]).title if parts else "") or stated_title(package)
    return deck_glance(title, len(parts))


def deck_glance(title: str, slides: int) -> str:
    return (f'"{one_line(title, 80)}", ' if title else "") + count(slides, "slide")


def _slide_parts(main: Part) -> list[Part | None]:
    if main.root.tag != P + "presentation":
        raise ValueError("its main part is not a presentation")
    return [main.follow(each.get(R + "id")) for each in main.root.iterfind(f"{P}sldIdLst/{P}sldId")]


class Deck:
    """Collects slides as blocks."""

    def __init__(self) -> None:
        self._tables: list[tuple[Table, Locator]] = []
        self._builder = DocumentBuilder(Unit.SLIDES)
        self._table_spans: list[TableSpan] = []
        self._furniture: list[Span] = []
        self._marks: dict[int, str] = {}
        self._footers_seen: set[str] = set()
        self._first_title = ""
        self._lines: list[str] = []
        self._offset = 0

    def add(self, slide: Slide) -> None:
        number = len(self._builder.starts) + 1
        self._lines, self._offset = [], self._builder.size
        for shape in slide.shapes:
            self._add_shape(shape, number)
        opening = next((line for line in self._lines if not line.startswith("[image")), "")
        for shape in slide.footers:
            self._add_footer(shape, number)
        for shape in slide.asides:
            self._add_shape(shape, number)
        pictures = [picture for shape in (*slide.shapes, *slide.footers, *slide.asides) for picture in shape.pictures]
        span = self._builder.add_block("\n".join(self._lines), pictures)
        title = slide.title or one_line(opening.lstrip("•◦▪ ").partition("\n")[0], 80) or "(no text)"
        self._builder.add_heading(title, 1, span.start, kind="slide")
        if number == 1:
            self._first_title = slide.title
        if slide.mark:
            self._marks[number] = slide.mark

    def _add_line(self, line: str) -> None:
        self._lines.append(line)
        self._offset += len(line) + 1

    def _add_shape(self, shape: Shape, number: int) -> None:
        for each in shape.content:
            if isinstance(each, str):
                self._add_line(each)
            elif rows := each.lines():
                start = header_end = self._offset
                for row, line in rows.items():
                    self._add_line(line)
                    if row < each.header.start:
                        start = header_end = self._offset
                    elif row in each.header:
                        header_end = self._offset
                if start < self._offset:
                    self._table_spans.append(TableSpan(start, header_end, self._offset))
                if shape.is_data:
                    self._tables.append((each, Locator.of(Unit.SLIDES, number)))

    def _add_footer(self, shape: Shape, number: int) -> None:
        """A footer's words can be found once, where they first appear."""
        start = self._offset
        self._add_shape(shape, number)
        words = "".join(filter(str.isalpha, shape.words))
        if self._offset > start and (shape.role == "sldNum" or (words in self._footers_seen and not shape.is_data)):
            self._furniture.append(Span(start, self._offset))
        self._footers_seen.add(words)

    def grids(self) -> list[Grid]:
        return [table.grid(number, locator) for number, (table, locator) in enumerate(self._tables, 1)]

    def finish(self, stated: str, notes: list[Note]) -> Document:
        return self._builder.finish(
            title=self._first_title or stated,
            tables=self._table_spans,
            furniture=self._furniture,
            marks=self._marks,
            notes=notes,
        )


def read_document(source: Source) -> Document:
    return read_presentation(source)[0]


def read_grids(source: Source) -> list[Grid]:
    return read_presentation(source)[1]
