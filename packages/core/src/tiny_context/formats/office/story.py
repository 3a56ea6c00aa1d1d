"""What a story (the body, a note, a header, a text box or a cell) consists of once it is read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tiny_context.formats.office.package import Element
from tiny_context.formats.office.table_cells import Table


@dataclass(slots=True, eq=False)
class Paragraph:
    text: str
    bare: str
    """The text without what we add to it: note marks, link targets and descriptions of pictures."""
    element: Element | None = None
    """None unless it is a paragraph of the story's own, which might have been typed as a heading."""
    style: str = ""
    level: int = 0
    """Above 0 for a heading."""
    title: str = ""
    """For a heading that is only the start of its paragraph."""
    in_contents: bool = False
    start: int = -1
    """Its offset in the document, once it is written out."""

    @classmethod
    def plain(cls, text: str) -> "Paragraph":
        return cls(text, text)


@dataclass(eq=False)
class StoryTable:
    table: Table
    contents: dict[tuple[int, int], list["Item"]] = field(default_factory=dict)
    """By the row and column of each cell. Empty for a chart's values."""


Item = Paragraph | StoryTable


def paragraphs_in(items: list[Item]) -> Iterator[Paragraph]:
    """In reading order, those in tables included."""
    for item in items:
        if isinstance(item, Paragraph):
            yield item
        else:
            for content in item.contents.values():
                yield from paragraphs_in(content)


def introduced(opening: str, content: list[Item], repeated: str = "") -> list[Item]:
    """A note's or comment's content after its opening words. `repeated` is a typed mark that they make needless."""
    for paragraph in paragraphs_in(content):
        paragraph.level = 0
    if not content or not isinstance(first := content[0], Paragraph):
        return [Paragraph.plain(opening), *content]
    text = re.sub(rf"^{re.escape(repeated)}\s+", "", first.text) if repeated else first.text
    first.text = f"{opening} {text}"
    return content
