"""Running headers, page numbers and tables of contents: text that is read, but never searched."""

import re
from collections import Counter
from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

from tiny_context.formats.pdf.pages import Page
from tiny_context.formats.pdf.paragraphs import Line
from tiny_context.formats.pdf.pieces import Row, row_text

EDGE_ROWS = 6
"""At the top and at the bottom. The rows between have no say in what is furniture."""

_MARGIN = 0.14
"""The share of a page's height, at the top and at the bottom, in which furniture may lie."""
_NUMERAL = r"(\d{1,4}|[ivx]{1,6})"
_PAGE_WORD = r"(?:page|seite|página|pagina|pág\.|strona|sida|side|стр\.|p\.|第)"
_PAGE_NUMBER = re.compile(
    rf"^[-–—(\[ ]*{_NUMERAL}[-–—)\] ]*$|(?<!\w){_PAGE_WORD} ?{_NUMERAL}(?![a-z\d])|(?:^|\s)(\d+) ?(?:/|of) ?\d+$"
    r"|[|·•–—-] (\d{1,4})$|^(\d{1,4}) [|·•–—]",
    re.IGNORECASE,
)
_ONLY_PAGE_NUMBER = re.compile(rf"{_PAGE_WORD} \d+(?: ?(?:/|of|von|de|sur) ?\d+)?|[-–] ?\d+ ?[-–]", re.IGNORECASE)
_PAGE_OF_PAGES = re.compile(rf"{_PAGE_WORD} \d+ ?(?:/|of|von|de|sur) ?\d+", re.IGNORECASE)
_OTHER_LEADER = re.compile(r"[-_·–]{5,}")
"""Dots have become `…` by now."""
_ENTRY_END = re.compile(rf"[…|][ |…]*+{_NUMERAL}[ |]*$")
"""Rules out a table's rows, on which `_ENTRY` backtracks for long."""
_ENTRY = re.compile(rf"(.*[^\W\d].*?)[ |]*[…|][ |…]*{_NUMERAL}[ |]*")
_CONTENTS = re.compile(
    r"(table of |brief )?contents|list of (figures|tables)|inhalt(sverzeichnis)?|sommaire|table des matières|[ií]ndice"
    r"|contenido|sumário|inhoud(sopgave)?|spis treści|содержание|оглавление|目\s*[录錄次]|목\s*차",
    re.IGNORECASE,
)
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())


class _Numbering(NamedTuple):
    at_top: bool
    wording: str
    """What stands around the number, so that a sentence which merely names its page is no header."""
    offset: int
    is_arabic: bool


def set_margins_aside(pages: list[Page], body_size: float, seen: Counter[Hashable] | None = None) -> None:
    """Move the rows that recur in the same place, apart from the body, to each page's headers and footers.

    `seen` gathers what recurs, where the pages come a few at a time.
    """
    edges = [(page, at_top, _margin_rows(page, at_top, body_size)) for page in pages for at_top in (True, False)]
    signs = [[_signs(row, page, at_top) for row in rows] for page, at_top, rows in edges]
    least = 2 if len(pages) < 5 and not seen else 3
    seen = Counter() if seen is None else seen
    seen.update(sign for edge in signs for row in edge for sign in row)
    for (page, at_top, rows), edge in zip(edges, signs, strict=True):
        count = 0
        for row, its_signs in zip(rows, edge, strict=True):
            recurs = any(seen[sign] >= least for sign in its_signs)
            text = row_text(row)
            is_number = text in (page.label, str(page.number)) or _ONLY_PAGE_NUMBER.fullmatch(text)
            if not (recurs or is_number or (not at_top and len(page.rows) > 1 and _counts_pages(row, page.rows[-2]))):
                break
            count += 1
            numbers = [sign for sign in its_signs if isinstance(sign, _Numbering) and seen[sign] >= least]
            if page.label in ("", str(page.number)) and len(numbers) == 1 and numbers[0].is_arabic:
                page.label = str(page.number - numbers[0].offset)
        page.set_aside(count if at_top else 0, 0 if at_top else count)


def _margin_rows(page: Page, at_top: bool, body_size: float) -> list[Row]:
    """The outermost rows, as far as a gap that parts them from the body."""
    rows = page.rows[:EDGE_ROWS] if at_top else page.rows[: -EDGE_ROWS - 1 : -1]
    steps = [abs(b[0].baseline - a[0].baseline) for a, b in pairwise(rows)]
    count = 0
    for index, row in enumerate(rows[:3]):
        depth = row[0].baseline / page.height if at_top else 1 - row[0].baseline / page.height
        is_number = len(row) == 1 and len(row[0].text) < 16 and _PAGE_NUMBER.match(row[0].text.strip())
        if depth > (2 * _MARGIN if is_number else _MARGIN) or (row[0].size > 1.25 * body_size and not is_number):
            break
        if index == len(steps):
            return rows[: index + 1 if is_number else count]
        if index == 0 and not at_top and _counts_pages(row, rows[1]) and steps[0] > 1.3 * body_size:
            return rows[:1]
        if len(row) > 2 and _is_table_row(row, rows[index + 1]):
            break
        if steps[index] > (1.3 if is_number else 1.7) * body_size and not _is_table_row(row, rows[index + 1]):
            # A first paragraph is as far from the next as any other; a header is further, or smaller, or higher.
            following = max(steps[index + 1 : index + 3], default=0)
            if is_number or depth < 0.075 or row[0].size < 0.95 * body_size or steps[index] > 1.15 * following:
                count = index + 1
    return rows[:count]


def _counts_pages(row: Row, above: Row) -> bool:
    """A footer such as `Annex A | Page 12 of 14` would be taken for a row of the table above it, if it occurs once."""
    return len(row) <= 3 and _is_table_row(above, row) and bool(_PAGE_OF_PAGES.fullmatch(row[-1].text.strip()))


def _is_table_row(row: Row, neighbour: Row) -> bool:
    cells = min(len(row), len(neighbour))
    if cells < 2 or abs(row[0].baseline - neighbour[0].baseline) > 3.2 * row[0].size:
        return False
    return cells > 3 or all(
        any(a.left < b.right + a.size and b.left < a.right + a.size for a in row) for b in neighbour
    )


def _signs(row: Row, page: Page, at_top: bool) -> set[Hashable]:
    """What a row would share with its fellows on other pages: its words, or a number that counts with the pages."""
    place = at_top, round((row[0].baseline if at_top else page.height - row[0].baseline) / 4)
    signs: set[Hashable] = {(place, row_text(row))}
    for piece in row:
        if match := _PAGE_NUMBER.search(text := piece.text.strip()):
            start, end = match.span(match.lastindex or 0)
            numeral, wording = text[start:end].lower(), text[:start] + text[end:]
            signs.add(_Numbering(at_top, wording, page.number - _value(numeral), numeral.isdecimal()))
            if not numeral.isdecimal() and len(row) == 1 and len(text) < 8:
                signs.add((place, "roman"))
    return signs


def _value(numeral: str) -> int:
    if numeral.isdecimal():
        return int(numeral)
    digits = [{"v": 5, "x": 10}.get(letter, 1) for letter in numeral]
    return sum(-digit if digit < following else digit for digit, following in pairwise([*digits, 0]))


def mark_contents(pages: list[list[Line]]) -> None:
    """Mark entries whose page numbers rise, under a title such as Contents or naming lines that come later."""
    titles: set[str] | None = None
    carries_on = False
    for lines in pages:
        entries = [
            (index, match)
            for index, line in enumerate(lines)
            if line.text.rstrip(" |")[-1:] in "0123456789ivx" and len(line.text) < 300 and not line.furniture
            if (match := _entry_in(line.text))
        ]
        numbers = [int(match[2]) for _, match in entries if match[2].isdigit()]
        rising = sum(a <= b for a, b in pairwise(numbers)) >= 0.8 * (len(numbers) - 1)
        if len(entries) < (1 if carries_on else 3) or not rising:
            carries_on = False
            continue
        first, last = entries[0][0], entries[-1][0]
        if not any(_CONTENTS.fullmatch(line.text) for line in lines[:first]):
            if titles is None:
                titles = {title_key(line.text) for page in pages for line in page if _may_be_title(line)}
            if 2 * len({title_key(match[1]) for _, match in entries} & titles) < len(entries):
                carries_on = False
                continue
        carries_on = True
        dense = 2 * len(entries) > last - first
        for index in range(first, last + 1) if dense else (index for index, _ in entries):
            line = lines[index]
            line.furniture, line.table = True, None
            if match := _entry_in(line.text):
                line.text = f"{' '.join(match[1].replace('|', ' ').split())} … {match[2]}"


def _entry_in(text: str) -> re.Match[str] | None:
    text = _OTHER_LEADER.sub("…", text)
    return _ENTRY.fullmatch(text) if _ENTRY_END.search(text) else None


def _may_be_title(line: Line) -> bool:
    return line.rows < 3 and len(line.text) < 150 and "|" not in line.text and "…" not in line.text


def title_key(text: str) -> str:
    """A title's letters alone, which a bookmark, an entry and the heading itself have in common."""
    if text.isascii():
        return text.encode().translate(None, _NOT_LETTERS).decode().lower()
    return "".join(filter(str.isalpha, text)).casefold()
