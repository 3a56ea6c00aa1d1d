"""The paragraphs and tables of one story of an RTF file, as its control words end them."""

from dataclasses import dataclass, field

from tiny_context.formats.office.simple_document import add_cell
from tiny_context.formats.office.story import Item, StoryTable
from tiny_context.formats.office.table_cells import Table
from tiny_context.formats.office.tracked_runs import TrackedRuns

_ORIGIN = 1 << 20
"""Added to the edges of cells, which may lie left of the margin."""


@dataclass
class Edge:
    """The right edge of a cell."""

    position: int = 0
    joins_left: bool = False
    joins_above: bool = False


@dataclass
class Level:
    """What is being read at one depth of tables. At depth 0 that is the story itself."""

    items: list[Item] = field(default_factory=list)
    """Of the story, or of the open cell."""
    row: list[list[Item]] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=lambda: [Edge()])
    """The last is still being defined."""
    left: int = 0
    rows_done: int = 0

    def define_row(self, word: str, number: int) -> None:
        if word == "trowd":
            self.edges, self.left = [Edge()], 0
        elif word == "trleft":
            self.left = number
        elif word == "cellx":
            self.edges[-1].position = number
            self.edges.append(Edge())
        else:
            self.edges[-1].joins_left |= word == "clmrg"
            self.edges[-1].joins_above |= word == "clvmrg"


@dataclass
class Story:
    """The body, a note, a header or a text box."""

    runs: TrackedRuns = field(default_factory=TrackedRuns)
    is_all_bold: bool = True
    bold: list[Item] = field(default_factory=list)
    """The paragraphs outside tables that are bold throughout."""
    boxes: list[Item] = field(default_factory=list)
    """Text boxes, which follow the paragraph that anchors them."""
    is_endnote: bool = False
    _levels: list[Level] = field(default_factory=list)

    def level(self, depth: int) -> Level:
        self._levels += [Level() for _ in range(len(self._levels), depth + 1)]
        return self._levels[depth]

    def end_paragraph(self, depth: int, heading_level: int, *, in_contents: bool) -> None:
        found = self.runs.paragraphs(heading_level, in_contents=in_contents)
        if self.is_all_bold and not depth:
            self.bold += found
        self.close_below(max(depth, 1))
        self.level(depth).items += [*found, *self.boxes]
        self.runs, self.boxes, self.is_all_bold = TrackedRuns(), [], True

    def end_cell(self, depth: int) -> None:
        level = self.level(depth)
        level.row.append(level.items)
        level.items = []

    def end_row(self, depth: int) -> None:
        level, outer = self.level(depth), self.level(depth - 1).items
        if not (outer and isinstance(table := outer[-1], StoryTable)):
            outer.append(table := StoryTable(Table()))
            level.rows_done = 0
        cells, left = table.table.cells, _ORIGIN + level.left
        for at, content in enumerate(level.row):
            edge = level.edges[min(at, len(level.edges) - 1)]
            right = max(_ORIGIN + edge.position, left + 1)
            above = next((each for each in reversed(cells) if each.column == left), None) if edge.joins_above else None
            if above and not content:
                above.height += 1
            elif edge.joins_left and at and cells and not content:
                cells[-1].width += right - left
            else:
                add_cell(table, level.rows_done, left, content, right - left)
            left = right
        level.row, level.rows_done = [], level.rows_done + 1

    def close_below(self, depth: int) -> None:
        """Keep what a file left in rows and cells that it never ended."""
        for inner in reversed(range(depth + 1, len(self._levels))):
            level = self._levels[inner]
            if level.row:
                self.end_row(inner)
            self._levels[inner - 1].items += level.items
            level.items = []
