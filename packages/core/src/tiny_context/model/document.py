"""The Document view: one text, cut into numbered blocks, with a heading tree.

Positions are character offsets into `Document.text`, end excluded. Lines end in a bare newline. In extracted text,
each paragraph and each table row is a line of its own.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from tiny_context.model.formula_runs import FormulaRun
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Note, notes_from
from tiny_context.model.pictures import Embedded
from tiny_context.model.redlines import Redline, redline_from, redline_text

CELL_SEPARATOR = " | "
"""Between the cells of a table row in a document. Rows of a sheet or a Parquet file use a tab."""
NO_TEXT_LAYER = "NO TEXT LAYER"
RECOGNISED = "OCR"
NOT_YET_RECOGNISED = "awaits OCR"
NOT_YET_READ = "not read yet"
UNSURE = "[unsure: "
"""Opens recognised words of low confidence: `[unsure: 1,450]`."""
ILLEGIBLE = "[illegible]"
PICTURE_MARK = "[image]"
"""Stands where a picture does, unless that has a description: `[image: a red barn]`."""
DOUBTFUL_TABLE = "DOUBTFUL table"
"""Marks a page with a table that doesn't add up to its own totals."""
PICTURE_MARKS = re.compile(r"\[image[]:]")


class Span(NamedTuple):
    start: int
    end: int


class Heading(NamedTuple):
    """A section, slide, sheet or definition. Its span includes its subsections."""

    title: str
    """As shown, number included; in code, the signature."""
    level: int
    start: int
    end: int
    name: str = ""
    """In code, the bare identifier."""
    kind: str = "heading"
    """Or `slide`, `sheet`, `class`, `function`, `method` and the like."""

    def name_offset(self, text: str) -> int:
        """Where a definition first spells its name, or else its start."""
        return max(text.find(self.name, self.start, self.end), self.start)


class TableSpan(NamedTuple):
    start: int
    header_end: int
    end: int


class Sheet(NamedTuple):
    """A run of blocks, one for each row that holds something."""

    name: str
    first_block: int
    """The index, from zero, of its first block."""
    rows: list[int]
    """The row number of each block."""
    columns: list[int]
    """The column number of each tab-separated cell. Columns that are empty throughout are left out."""
    hidden: bool = False


@dataclass(kw_only=True)
class Document:
    """A whole file, or one part of a file that is too big to hold."""

    text: str
    unit: Unit = Unit.LINES
    block_starts: list[int] | None = None
    """None when every line is a block."""
    title: str = ""
    headings: list[Heading] = field(default_factory=list)
    """In reading order."""
    constants: list[Heading] = field(default_factory=list)
    """In code, the named values outside functions. They can be read by name, but are no sections."""
    tables: list[TableSpan] = field(default_factory=list)
    furniture: list[Span] = field(default_factory=list)
    """Running headers, page numbers and tables of contents, in order: read, but never searched or compared."""
    quoted: list[Span] = field(default_factory=list)
    """What a message quotes of earlier ones, in order. A search shows it only where it finds it nowhere else."""
    sheets: list[Sheet] = field(default_factory=list)
    formulas: list[FormulaRun] = field(default_factory=list)
    marks: dict[int, str] = field(default_factory=dict)
    """By block number, what to say beside it: `printed iv`, `hidden`, `NO TEXT LAYER`."""
    pictures: dict[int, list[Embedded]] = field(default_factory=dict)
    """By block number, the marked pictures that can be shown."""
    imports: list[str] = field(default_factory=list)
    column_names: list[str] = field(default_factory=list)
    """For rows whose header is not itself a row (Parquet)."""
    source_lines: list[int] = field(default_factory=list)
    """For text extracted from markup (HTML): the line of the file on which each block starts."""
    unshown: dict[str, list[str]] = field(default_factory=dict)
    """Content that the text leaves out, for comparing: by what it is (`Hidden words`, `Link targets`), in order."""
    redlines: dict[int, Redline] = field(default_factory=dict)
    """By block number, the blocks with tracked changes or comments. A deleted paragraph goes with the block before."""
    notes: list[Note] = field(default_factory=list)
    """What could not be read. They name no path, since they are cached."""
    outline_notes: list[Note] = field(default_factory=list)
    """Notes that matter only in an outline, such as that its headings were inferred."""
    first: int = 1
    """The number of the first block: above 1 in the later parts of a big file."""
    lead: int = 0
    """Characters of the first block that lie in earlier parts."""
    total: int | None = None
    """Blocks in the whole file, when this is only a part."""

    @cached_property
    def starts(self) -> list[int]:
        """Where each block starts."""
        if self.block_starts is not None:
            return self.block_starts
        starts = list(accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))[:-1]
        return starts[:-1] if starts[-1] == len(self.text) else starts

    @property
    def block_count(self) -> int:
        return len(self.starts) if self.total is None else self.total

    def has_body(self, heading: Heading) -> bool:
        """False for a title alone, and in code for a declaration or an overload's signature."""
        ending = self.text[max(heading.start, heading.end - 200) : heading.end]
        end, title = ("".join(each.replace(",", "").split()).rstrip(";.:") for each in (ending, heading.title))
        if heading.name and end.endswith(title[-12:]):
            return False
        return "\n" in self.text[heading.start : min(heading.end, heading.start + 500)].strip()

    def index_at(self, offset: int) -> int:
        """The index, from zero, of the block that holds an offset."""
        return max(bisect_right(self.starts, offset) - 1, 0)

    def block_span(self, index: int) -> Span:
        return Span(self.start_of(index), self.start_of(index + 1))

    def start_of(self, index: int) -> int:
        return self.starts[index] if index < len(self.starts) else len(self.text)

    def sheet_of(self, index: int) -> Sheet | None:
        return next((sheet for sheet in self.sheets if 0 <= index - sheet.first_block < len(sheet.rows)), None)

    def number_of(self, index: int) -> int:
        """The number that a reader sees: of the line, paragraph, page, slide or row."""
        sheet = self.sheet_of(index)
        return sheet.rows[index - sheet.first_block] if sheet else index + self.first

    def locate(self, start: int, end: int | None = None) -> Locator:
        """The whole blocks that hold a span. In a workbook it ends with the sheet in which it starts."""
        first = self.index_at(start)
        last = self.index_at(max(start, (end or start) - 1))
        if sheet := self.sheet_of(first):
            last = min(last, sheet.first_block + len(sheet.rows) - 1)
        return Locator.of(self.unit, self.number_of(first), self.number_of(last), sheet=sheet.name if sheet else None)

    @cached_property
    def _heading_starts(self) -> list[int]:
        return [heading.start for heading in self.headings]

    @cached_property
    def _heading_parents(self) -> list[int]:
        parents: list[int] = []
        for index, heading in enumerate(self.headings):
            parent = index - 1
            while parent >= 0 and self.headings[parent].level >= heading.level:
                parent = parents[parent]
            parents.append(parent)
        return parents

    def headings_at(self, offset: int) -> list[Heading]:
        """The sections that hold an offset, outermost first."""
        path = []
        index = bisect_right(self._heading_starts, offset) - 1
        while index >= 0:
            if offset < self.headings[index].end:
                path.append(self.headings[index])
            index = self._heading_parents[index]
        return path[::-1]

    def is_quoted(self, offset: int) -> bool:
        index = bisect_right(self.quoted, offset, key=lambda span: span.start) - 1
        return index >= 0 and offset < self.quoted[index].end

    def heading_path(self, offset: int) -> str:
        return " > ".join(heading.name or heading.title for heading in self.headings_at(offset))

    def with_changes(self) -> "Document":
        """The same blocks under the same numbers, with their tracked changes and comments in place."""
        texts = [self.text[slice(*self.block_span(index))] for index in range(len(self.starts))] or [""]
        for number, redline in self.redlines.items():
            texts[number - 1] = redline_text(redline) + "\n"
        return self.with_blocks(texts)

    def with_blocks(self, texts: list[str]) -> "Document":
        """With another text for each block, newline included. Its sections and tables must hold whole blocks."""
        starts = list(accumulate(map(len, texts), initial=0))

        def moved(offset: int) -> int:
            return starts[-1 if offset >= len(self.text) else self.index_at(offset)]

        return replace(
            self,
            text="".join(texts),
            block_starts=starts[:-1] if starts[-1] else [],
            headings=[each._replace(start=moved(each.start), end=moved(each.end)) for each in self.headings],
            tables=[TableSpan(*map(moved, each)) for each in self.tables],
            furniture=[Span(*map(moved, each)) for each in self.furniture],
        )

    def with_insertions(self, insertions: list[tuple[int, str]]) -> "Document":
        """With each text put in at its offset, in order. What starts or ends at an offset stays before its text."""
        offsets = [offset for offset, _ in insertions]
        added = list(accumulate((len(text) for _, text in insertions), initial=0))
        between = (self.text[start:end] for start, end in pairwise([0, *offsets, len(self.text)]))

        def moved(offset: int) -> int:
            return offset + added[bisect_left(offsets, offset)]

        return replace(
            self,
            text="".join(old + new for old, new in zip(between, [*(text for _, text in insertions), ""], strict=True)),
            block_starts=list(map(moved, self.starts)),
            headings=[each._replace(start=moved(each.start), end=moved(each.end)) for each in self.headings],
            tables=[TableSpan(*map(moved, each)) for each in self.tables],
            furniture=[Span(*map(moved, each)) for each in self.furniture],
            quoted=[Span(*map(moved, each)) for each in self.quoted],
        )

    def to_data(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Document":
        records: dict[str, Any] = {"headings": Heading, "tables": TableSpan, "furniture": Span, "sheets": Sheet}
        records["formulas"] = FormulaRun
        records["quoted"] = Span
        records["constants"] = Heading
        typed: dict[str, Any] = {name: [record(*item) for item in data[name]] for name, record in records.items()}
        marks = {int(number): mark for number, mark in data["marks"].items()}
        redlines = {int(number): redline_from(stored) for number, stored in data["redlines"].items()}
        typed |= {"unit": Unit(data["unit"]), "marks": marks, "redlines": redlines}
        typed["pictures"] = {
            int(number): [Embedded(address, tuple(margins)) for address, margins in stored]
            for number, stored in data["pictures"].items()
        }
        typed |= {name: notes_from(data[name]) for name in ("notes", "outline_notes")}
        return cls(**data | typed)


def close_sections(headings: list[Heading], end: int) -> list[Heading]:
    """Put headings in reading order, each running to the next one of its level or above, else to `end`."""
    closed = sorted(headings, key=lambda heading: heading.start)
    later: list[Heading] = []
    for index in reversed(range(len(closed))):
        heading = closed[index]
        while later and later[-1].level > heading.level:
            later.pop()
        closed[index] = heading._replace(end=later[-1].start if later else end)
        later.append(heading)
    return closed


class DocumentBuilder:
    """Collects extracted blocks in order, keeping track of their offsets."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.size = 0
        """The offset at which the next block will start."""
        self.starts: list[int] = []
        self.headings: list[Heading] = []
        self._texts: list[str] = []
        self._pictures: dict[int, list[Embedded]] = {}

    def add_block(self, text: str, pictures: Sequence[Embedded] = ()) -> Span:
        """Add a paragraph, page, slide or row. It gains a final newline, so no block is empty."""
        start = self.size
        self.starts.append(start)
        self._texts.append(text)
        if pictures:
            self._pictures[len(self.starts)] = list(pictures)
        self.size += len(text) + 1
        return Span(start, self.size)

    def add_heading(self, title: str, level: int, start: int, kind: str = "heading") -> None:
        self.headings.append(Heading(" ".join(title.split()), level, start, start, kind=kind))

    def finish(self, **other_fields: Any) -> Document:
        return Document(
            text="\n".join([*self._texts, ""]),
            unit=self.unit,
            block_starts=self.starts,
            pictures=self._pictures,
            headings=close_sections(self.headings, self.size),
            **other_fields,
        )


def picture_line(description: str | None) -> str:
    """The mark for a picture, with its alternative text unless that is only a file name."""
    text = " ".join((description or "").split())
    text = re.sub(r"\s*(?:Description automatically generated|AI-generated content may be incorrect).*", "", text)
    is_file_name = re.search(r"(?i)\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|svg)\b|^\w+://|^[a-z]:\\|^\S*[\d_]\S*$", text)
    return f"[image: {text}]" if text and not is_file_name else PICTURE_MARK
