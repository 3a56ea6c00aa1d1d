"""What a document calls a table: its caption, the titles above it, or else its section and the sentence leading in."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice

from tiny_context.model.document import CELL_SEPARATOR, PICTURE_MARK, Document, Span, TableSpan
from tiny_context.model.grid import Grid
from tiny_context.reply.phrases import one_line

_LINES_ABOVE = 6
_TITLE_CHARACTERS = 130
_CAPTION_CHARACTERS = 200
_LABEL = re.compile(r"(?i)(?:table|tab\.|tabelle|tableau|tabla|tabella|таблица|表) ?(?:[A-Z]?[-.]?\d|[IVX]+\b)")
_MENTION = re.compile(r"\S+ ?[\w.-]+ [a-z]")
"""`Table 3 shows` begins a sentence."""
_QUALIFIER = re.compile(r"(?i)\(.*\)$|(?:\w+ ){0,2}in (?:thousands|millions|billions)\b|unaudited$")
_NO_TITLE = re.compile(r"[-•*†(\[^]|\d+\)|(?i:sources?|notes?):|\W*\d*\W*$|.*[.!?,;。]\W?$")
_LEADS_IN = re.compile(r"(?i).*(?:[:：]$|\b(?:tables?|following|follows|below)\b)")
_FILLER = re.compile(
    r"(?i)^the (?:following tables?|tables? below) (?:sets? (?:forth|out)|show|present|provide|\w+s) (?:the |our )?"
)


def caption_at(document: Document, offset: int) -> str:
    """Of the table that holds an offset. Empty if there is none, or if nothing names it."""
    span = next((each for each in document.tables if each.start <= offset < each.end), None)
    return caption_of(document, span) if span and not document.sheets and is_table(document, span) else ""


def is_table(document: Document, span: TableSpan) -> bool:
    """A lone row only lays out a line."""
    return document.text.find("\n", span.start, span.end - 1) >= 0


def grid_caption(document: Document, grid: Grid) -> str:
    first, _, last = str(grid.locator and grid.locator.unit and getattr(grid.locator, grid.locator.unit)).partition("-")
    if not first.isdigit():
        return ""
    start = document.block_span(int(first) - document.first).start
    end = document.block_span(int(last or first) - document.first).end
    cells = [word for row in grid.rows[:5] for cell in row if cell for word in str(cell).split()]
    tables = document.tables
    spans = tables[bisect_right(tables, start, key=lambda each: each.end) : bisect_left(tables, (end,))]

    def likeness(span: TableSpan) -> float:
        """A page or a slide may hold several tables."""
        shown = set(" ".join(document.text[span.start : span.end].split("\n", 5)[:5]).split())
        return len(shown.intersection(cells)) / len(shown.union(cells) or " ")

    own = max(spans, key=likeness, default=None)
    return caption_of(document, own) if own else ""


def caption_of(document: Document, span: TableSpan) -> str:
    tables = document.tables
    at = bisect_left(tables, span)
    # The later parts of a table that starts again go by the name of the first.
    while at and tables[at - 1].end == span.start and is_table(document, tables[at - 1]):
        at, span = at - 1, tables[at - 1]
    sections = document.headings_at(span.start)
    section = sections[-1].title if sections else ""
    floor = max(tables[at - 1].end if at else 0, sections[-1].start if sections else 0)
    above = list(islice(_lines_above(document, Span(floor, span.start)), _LINES_ABOVE))
    return one_line(_labelled(document, at, above) or _described(above, section), _CAPTION_CHARACTERS)


def _lines_above(document: Document, within: Span) -> Iterator[str]:
    """Nearest first, without furniture or Markdown's marks."""
    end, furniture = within.end, document.furniture
    while end > within.start:
        start = max(document.text.rfind("\n", within.start, end - 1) + 1, within.start)
        at = bisect_right(furniture, start, key=lambda each: each.start)
        if (line := _plain(document.text[start:end])) and not (at and start < furniture[at - 1].end):
            yield line
        end = start


def _plain(line: str) -> str:
    return re.sub(r"^#+ |\*\*|^Table: ", "", line.replace(PICTURE_MARK, "")).strip()


def _is_label(line: str) -> bool:
    return _LABEL.match(line) is not None and not _MENTION.match(line)


def _labelled(document: Document, at: int, above: list[str]) -> str:
    """A line such as `Table 3: Yields`, above the table or below it."""
    below = _label_below(document, at)
    for distance, line in enumerate(above[:3]):
        # Where captions go below, the one just above is the last table's.
        if _is_label(line) and not (line == _label_below(document, at - 1) and _first_goes_below(document)):
            return " ".join(above[distance::-1])
    following = document.tables[at + 1].start if at + 1 < len(document.tables) else None
    is_next_one = following and document.text[document.tables[at].end : following].strip().count("\n") == 0
    return below if not is_next_one or _first_goes_below(document) else ""


def _label_below(document: Document, at: int) -> str:
    end = document.tables[at].end
    line = _plain(document.text[end : end + 2 * _CAPTION_CHARACTERS].lstrip().partition("\n")[0])
    return line if at >= 0 and _is_label(line) else ""


def _first_goes_below(document: Document) -> bool:
    """Whether the first table with a numbered caption beside it has that below and none above."""
    for at, span in enumerate(document.tables):
        if any(map(_is_label, islice(_lines_above(document, Span(0, span.start)), 3))):
            return False
        if _label_below(document, at):
            following = document.tables[at + 1 : at + 2]
            is_apart = not following or document.text[span.end : following[0].start].strip().count("\n") > 2
            return is_apart or bool(_label_below(document, at + 1) and _label_below(document, len(document.tables) - 1))
    return False


def _described(above: list[str], section: str) -> str:
    titles: list[str] = []
    for line in above:
        if _QUALIFIER.match(line) or _is_title(line):
            titles.insert(0, line)
            continue
        sentence = re.split(r"(?<=[a-z)\d]{2}[.!?]) (?=[A-Z])", line)[-1]
        if all(map(_QUALIFIER.match, titles)) and _LEADS_IN.match(sentence) and line != section:
            titles.insert(0, _FILLER.sub("", sentence).rstrip(":."))
            return ": ".join(filter(None, [section.rstrip(":."), " ".join(titles)]))
        break
    if (
        section
        and (all(map(_QUALIFIER.match, titles)) or len(titles) == len(above) - 1)
        and section not in " ".join(titles)
    ):
        titles.insert(0, section)
    return " ".join(titles).rstrip(":")


def _is_title(line: str) -> bool:
    is_sentence = line.endswith(":") and line.count(" ") > 5
    is_short = len(line) <= _TITLE_CHARACTERS and CELL_SEPARATOR not in line
    return is_short and not (is_sentence or line[0].islower() or _NO_TITLE.match(line))
