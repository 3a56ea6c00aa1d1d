"""The titles and column labels above a table, which say what each of its rows is about."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from tiny_context.model.document import CELL_SEPARATOR, Document
from tiny_context.model.locator import Unit

_MOST_TITLES = 6
_LONGEST_TITLE = 130
_LONGEST_HEAD = 400
_LONGEST_GAP = 200


class TableHead(NamedTuple):
    start: int
    end: int
    """Of the rows."""
    titles: str
    labels: str
    """Of the columns."""


def table_heads(document: Document) -> Iterator[TableHead]:
    """A label between rows, such as `Current assets:`, can part a table. Its parts share the first one's head."""
    text, head = document.text, None
    for start, header_end, end in [] if document.sheets else document.tables:
        page = document.block_span(document.index_at(start)).start if document.unit is Unit.PAGES else 0
        follows = head and page <= head.end and header_end == start and start - head.end < _LONGEST_GAP
        if head and follows and ". " not in text[head.end : start]:
            head = head._replace(start=start, end=end)
        else:
            at = bisect_right(document.furniture, start, key=lambda span: span.end)
            floors = [page, head.end if head else 0, document.furniture[at - 1].end if at else 0]
            above = _titles(text[max(*floors, start - _MOST_TITLES * _LONGEST_TITLE) : start])
            labels = [*(line for line in above if CELL_SEPARATOR in line), text[start:header_end].rstrip("\n")]
            titles = "\n".join(takewhile(lambda line: CELL_SEPARATOR not in line, above))
            head = TableHead(start, end, titles[-_LONGEST_HEAD:], "\n".join(filter(None, labels))[:_LONGEST_HEAD])
        yield head


def _titles(before: str) -> list[str]:
    """Its last lines, back to running text. A sentence that ends in a colon is kept, since it leads in."""
    titles: list[str] = []
    for line in reversed(before.split("\n")):
        is_running = len(line) > _LONGEST_TITLE or (line.endswith(".") and not line.isupper())
        if is_running and line.endswith(":"):
            titles.append(line.rpartition(". ")[2])
        if is_running or len(titles) == _MOST_TITLES:
            break
        titles += [line] if line.strip() else []
    return titles[::-1]
