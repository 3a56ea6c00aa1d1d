"""The running headers, page numbers and tables of contents of a page that was set for print."""

import re
from collections import defaultdict
from collections.abc import Hashable
from itertools import groupby, pairwise, takewhile

from tiny_context.formats.html.headings import DIVISION
from tiny_context.formats.html.looks import Look
from tiny_context.formats.html.paragraphs import Paragraph, letters_of, usual_look
from tiny_context.model.document import CELL_SEPARATOR

_MARGIN_LINES = 5
_LINE_CHARACTERS = 150
_LEAST_PAGES = 3
_PAGE = r"(?:[A-Z]{1,2} ?- ?)?(?P<page>\d{1,3}|[ivx]{1,6})"
_ONLY_PAGE = re.compile(rf"(?i:page )?[-–— ]*{_PAGE}[-–—. ]*")
_ENTRY = re.compile(rf"(?P<title>.*[^\W\d].*?) \| (?:Page )?{_PAGE}(?: ?[-–] ?\d+)?")
_CONTENTS = re.compile(r"(?i)\bcontents$")
_PAGE_COLUMN = re.compile(r"(?i)\b(?:pages?|contents|index|seite|página)\b")


def mark_running_lines(paragraphs: list[Paragraph]) -> None:
    """Lines that recur beside page breaks. Where words first appear they are kept, since they may be a title."""
    pages = [list(page) for _, page in groupby(paragraphs, key=lambda each: each.page)]
    if len(pages) < _LEAST_PAGES:
        return
    size = usual_look(paragraphs).size
    margins = [(number, _margin(lines)) for number, page in enumerate(pages) for lines in (page, page[::-1])]
    seen: dict[Hashable, list[int]] = defaultdict(list)
    for side, (number, margin) in enumerate(margins):
        for sign in {sign for line in margin for sign in _signs(line, number, size)}:
            seen[side % 2, sign].append(number)
    for side, (number, margin) in enumerate(margins):
        for line in margin:
            found = [sign for sign in _signs(line, number, size) if _runs_through(seen[side % 2, sign], number)]
            is_number = line is margin[0] and _ONLY_PAGE.fullmatch(line.bare)
            if not (found or is_number):
                break
            is_new = found == [(line.bare, _look(line))] and seen[side % 2, found[0]][0] == number
            line.is_furniture |= not is_new or bool(is_number) or line.links_ahead
    links_back = {line.bare for line in paragraphs if line.is_furniture and _CONTENTS.search(line.bare)}
    for line in paragraphs:
        line.is_furniture |= line.bare in links_back and not line.is_row


def _margin(lines: list[Paragraph]) -> list[Paragraph]:
    def may_run(line: Paragraph) -> bool:
        is_in_table = line.is_row and not (line.table and len(line.table.rows) == 1)
        return len(line.bare) <= _LINE_CHARACTERS and not is_in_table

    return list(takewhile(may_run, lines[:_MARGIN_LINES]))


def _look(line: Paragraph) -> Look | None:
    return line.runs[0][1] if line.runs else None


def _signs(line: Paragraph, page: int, usual_size: float) -> list[Hashable]:
    """What it would share with its like on other pages: its words, and any number that keeps step with the page."""
    text, look, division = line.bare, _look(line), DIVISION.match(line.bare)
    if division and look and look.size < usual_size and not look.bold:
        # In small print, it names whichever part the page is in.
        return [(division["word"], look._replace(colour=""), None)]
    numbers = () if line.heading or division else re.finditer(r"\b\d{1,3}\b", text)
    return [(text, look), *((text[: each.start()], text[each.end() :], int(each[0]) - page) for each in numbers)]


def _runs_through(pages: list[int], page: int) -> bool:
    """Left and right pages may differ, so a header can skip one."""
    return len(pages) >= _LEAST_PAGES and any(page + step in pages for step in (-2, -1, 1, 2))


def mark_contents(paragraphs: list[Paragraph]) -> None:
    """Tables whose rows name later parts and end in rising page numbers."""
    last_seen = {
        letters_of(each.bare): at
        for at, each in enumerate(paragraphs)
        if len(each.bare) <= 2 * _LINE_CHARACTERS and not each.is_row
    }
    for at, first in enumerate(paragraphs):
        rows = paragraphs[at : at + len(first.table.rows)] if first.table else []
        if not rows or any(len(row.text) > 3 * _LINE_CHARACTERS for row in rows):
            continue
        entries = {row: entry for row in rows if (entry := _ENTRY.fullmatch(row.text))}
        if len(entries) < max(len(rows) / 2, 3):
            continue
        pages = [int(entry["page"]) for entry in entries.values() if entry["page"].isdigit()]
        named = sum(
            row.links_ahead or last_seen.get(letters_of(each["title"]), 0) > at for row, each in entries.items()
        )
        # Under `Region | Stores` the numbers are data, whatever the rows link to.
        heads = [row.text for row in rows[: rows.index(next(iter(entries)))] if CELL_SEPARATOR in row.text]
        is_paged = not heads or any(_PAGE_COLUMN.search(text) or DIVISION.match(text) for text in heads)
        if is_paged and named >= len(entries) / 2 and sum(a > b for a, b in pairwise(pages)) <= len(pages) / 10:
            for row in rows:
                row.is_furniture = True
