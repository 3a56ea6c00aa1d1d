"""What a story (the body, a note, a header, a text box or a cell) consists of once it is read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tiny_context.formats.office.package import Element
from tiny_context.formats.office.table_cells import Table
from tiny_context.model.pictures import Embedded
from tiny_context.model.redlines import REMOVALS, Redline, Segment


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
    redline: Redline | None = None
    """None unless it has tracked changes or comments. A deleted paragraph has this and no text."""
    pictures: Sequence[Embedded] = ()

    @classmethod
    def plain(cls, text: str) -> "Paragraph":
        return cls(text, text)

    @classmethod
    def removed(cls, redline: Redline) -> "Paragraph":
        return cls("", "", redline=redline)

    @property
    def segments(self) -> Redline:
        return self.redline or [Segment(self.text)]


@dataclass(eq=False)
class StoryTable:
    table: Table
    contents: dict[tuple[int, int], list["Item"]] = field(default_factory=dict)
    """By the row and column of each cell. Empty for a chart's values."""
    removed_rows: dict[int, list[Paragraph]] = field(default_factory=dict)
    """By the number of the row that they come before."""


Item = Paragraph | StoryTable


def is_removed(item: Item) -> bool:
    """Whether only its redline is left of it."""
    return isinstance(item, Paragraph) and not item.text and item.redline is not None


def surviving(items: list[Item]) -> list[Item]:
    return [item for item in items if not is_removed(item)]


def paragraphs_in(items: list[Item], *, with_removed: bool = False) -> Iterator[Paragraph]:
    """In reading order, those in tables included."""
    for item in items:
        if isinstance(item, StoryTable):
            for content in item.contents.values():
                yield from paragraphs_in(content, with_removed=with_removed)
        elif with_removed or not is_removed(item):
            yield item


def on_one_line(content: list[Item]) -> Redline:
    """The paragraphs of a cell, a note or a comment."""
    paragraphs = paragraphs_in(content, with_removed=True)
    segments = [segment for paragraph in paragraphs for segment in [Segment(" "), *paragraph.segments]]
    return [each.saying(re.sub(r"\s+", " ", each.text)) for each in segments[1:]]


def live_text(content: list[Item]) -> str:
    return " ".join(" ".join(each.text for each in paragraphs_in(content)).split())


def former_text(content: list[Item]) -> str:
    """Of a note that was deleted with its mark, whether or not its own words are marked as deleted."""
    return "".join(each.text for each in on_one_line(content) if each.edit in REMOVALS or not each.edit).strip()


def introduced(opening: str, content: list[Item], repeated: str = "") -> list[Item]:
    """A note's or comment's content after its opening words. `repeated` is a typed mark that they make needless."""
    for paragraph in paragraphs_in(content):
        paragraph.level = 0
    if not isinstance(first := next(iter(surviving(content)), None), Paragraph):
        return [Paragraph.plain(opening), *content]
    text = re.sub(rf"^{re.escape(repeated)}\s+", "", first.text) if repeated else first.text
    first.text = f"{opening} {text}"
    if first.redline:
        first.redline = [Segment(f"{opening} "), *first.redline]
    return content
