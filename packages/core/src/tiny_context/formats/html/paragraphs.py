"""What a page is read into."""

from collections import Counter
from dataclasses import dataclass, field

from tiny_context.formats.html.looks import Look
from tiny_context.formats.office.table_cells import Table


@dataclass(slots=True, eq=False)
class Paragraph:
    text: str
    bare: str
    """Without link targets, markers and footnote marks."""
    source_line: int
    is_furniture: bool = False
    heading: str = ""
    level: int = 0
    table: Table | None = None
    """On the first of its rows."""
    is_row: bool = False
    runs: list[tuple[str, Look]] = field(default_factory=list)
    """Its own words and how they are set. Empty where it can be no heading: in a list, or preformatted."""
    links_ahead: bool = False
    """Whether it links to a later part of the page, as an entry in a table of contents does."""
    page: int = 0
    """How many page breaks precede it."""
    pictures: list[tuple[str, str]] = field(default_factory=list)
    """The mark and the address of each."""


def usual_look(paragraphs: list[Paragraph]) -> Look:
    """That of most of the running text."""
    weights: Counter[Look] = Counter()
    for paragraph in [each for each in paragraphs if not each.is_row] or paragraphs:
        for text, look in paragraph.runs:
            weights[look._replace(capitals=True) if text.isupper() else look] += len(text)
    return weights.most_common(1)[0][0] if weights else Look()


def letters_of(text: str) -> str:
    """What a heading and its entry in a table of contents have in common."""
    return "".join(filter(str.isalpha, text.casefold()))
