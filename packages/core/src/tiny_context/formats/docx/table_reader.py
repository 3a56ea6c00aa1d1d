"""Placing the cells of a Word table on its grid, merges included."""

from tiny_context.formats.docx.styles import VAL, is_on
from tiny_context.formats.office.markup import integer
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.story import Item, Paragraph, StoryTable, on_one_line, paragraphs_in, surviving
from tiny_context.formats.office.table_cells import Table, TableCell
from tiny_context.model.redlines import Redline

Settings = dict[str, Element]
"""The properties of a row or a cell, by name."""


class TableBuilder:
    def __init__(self) -> None:
        self._built = StoryTable(Table())
        self._row = -1
        self._column = 0
        self._above: dict[int, TableCell] = {}
        self._beside: dict[int, TableCell] = {}
        """The cells of this row so far, by column."""

    def start_row(self, settings: Settings) -> None:
        self._row += 1
        self._column = _columns(settings.get("gridBefore"), least=0)
        self._above, self._beside = self._beside, {}
        if is_on(settings.get("tblHeader")) and self._row == self._built.table.repeated_rows:
            self._built.table.repeated_rows += 1

    def add_cell(self, settings: Settings, content: list[Item]) -> None:
        column, width = self._column, _columns(settings.get("gridSpan"), least=1)
        self._column += width
        is_blank = not surviving(content)
        # A continuation that has text of its own stays a cell, since dropping the text would lose it unseen.
        if is_blank and _continues(settings.get("hMerge")) and self._beside:
            last = self._beside[max(self._beside)]
            last.width = self._column - last.column
        elif is_blank and _continues(settings.get("vMerge")) and column in self._above:
            self._beside[column] = self._above[column]
            self._beside[column].height += 1
        else:
            paragraphs = list(paragraphs_in(content))
            text = " ".join(" ".join(each.text for each in paragraphs).split())
            value = "\n".join(each.bare for each in paragraphs if each.bare)
            self._beside[column] = TableCell(self._row, column, text, value, width=width)
            self._built.table.cells.append(self._beside[column])
            self._built.contents[self._row, column] = content
            return
        if content:
            self.add_removed(on_one_line(content))

    def add_removed(self, redline: Redline) -> None:
        """A deleted row or cell, which is shown below the current row."""
        self._built.removed_rows.setdefault(self._row + 1, []).append(Paragraph.removed(redline))

    def finish(self) -> list[Item]:
        """Nothing, for a table with nothing in it."""
        return [self._built] if any(self._built.contents.values()) or self._built.removed_rows else []


def _columns(setting: Element | None, least: int) -> int:
    return least if setting is None else max(integer(setting.get(VAL)), least)


def _continues(merge: Element | None) -> bool:
    return merge is not None and merge.get(VAL) != "restart"
