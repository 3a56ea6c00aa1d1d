"""A PDF's headings: its bookmarks, each tied to its line, or else the lines whose type sets them apart."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from tiny_context.formats.pdf.furniture import title_key
from tiny_context.formats.pdf.opening import PAGE_FAULTS
from tiny_context.formats.pdf.paragraphs import Line
from tiny_context.formats.pdf.pieces import plain_line
from tiny_context.model.document import CELL_SEPARATOR

_NUMBERED = re.compile(r"((?:\d{1,2}|[A-Z])(?:\.\d{1,2})+|\d{1,2})\.? +(?=[^\W\d])")
_TABBED = re.compile(r"^(\d{1,2}(?:\.\d{1,2})+\.?) \| (?=[^\W\d][^|]*$)")
_NAMED = re.compile(r"(?:article|section|chapter|part|schedule|appendix|annex|exhibit) +(?:\d+|[IVXL]+|[A-Z])\b", re.I)
_FEW_WORDS = re.compile(r"[^\W\d_]+(?:[ &,'-]+[^\W\d_]+){0,7}")
_CAPTION = re.compile(r"(?:fig(?:ure|\.)|table|tabelle|abbildung|listing) ?\d|[•(\[^*]", re.IGNORECASE)
_Bookmark = tuple[int, str, int, float]
"""Level, title, page number and height on the page."""


class Place(NamedTuple):
    title: str
    level: int
    page: int
    """An index into the pages, as `line` is into that page's lines."""
    line: int


def bookmarked(pdf: pymupdf.Document, pages: list[list[Line]]) -> tuple[list[Place], int]:
    """The bookmarks, and a count of those that lead to no page."""
    try:
        bookmarks = list(_bookmarks(pdf))
    except PAGE_FAULTS:
        return [], 0
    # MuPDF sends a bookmark to the first page if its own is missing.
    if len(pages) > 1 and len(bookmarks) > 1 and all(number == 1 for _, _, number, _ in bookmarks):
        bookmarks = list(_found_by_title(bookmarks, pages))
    places: list[Place] = []
    keys: dict[int, list[str]] = {}
    lost = 0
    for at, (level, name, number, height) in enumerate(bookmarks):
        title = plain_line(name)
        if number < 1 and at + 1 < len(bookmarks) and bookmarks[at + 1][0] > level:
            number = bookmarks[at + 1][2]  # One that only groups others starts where they do.
        if not title or not 0 < number <= len(pages):
            lost += 1
            continue
        page, lines = number - 1, pages[number - 1]
        if page not in keys:
            keys[page] = ["" if line.furniture else title_key(line.text[:120]) for line in lines]
        previous = places[-1].line if places and places[-1].page == page else -1
        index = _line_titled(title, lines, keys[page], previous)
        if index is None:
            body = [i for i, line in enumerate(lines) if i >= previous and not line.furniture]
            index = next((i for i in body if lines[i].baseline >= height), body[0] if body else max(previous, 0))
        elif (label := _NUMBERED.match(lines[index].text)) and lines[index].text[label.end() :] == title:
            title = lines[index].text
        places.append(Place(title, level, page, index))
    return places, lost


def _bookmarks(pdf: pymupdf.Document) -> Iterator[_Bookmark]:
    first = mupdf.fz_load_outline(pdf.this)
    waiting = [(1, first.m_internal)]
    while waiting:
        level, item = waiting.pop()
        if item:
            yield level, item.title or "", item.page.page + 1, item.y
            waiting += [(level, item.next), (level + 1, item.down)]


def _found_by_title(bookmarks: list[_Bookmark], pages: list[list[Line]]) -> Iterator[_Bookmark]:
    """In order. One whose title is nowhere stays where it points."""
    keys = [["" if line.furniture else title_key(line.text[:120]) for line in lines] for lines in pages]
    start = 0
    for level, name, number, height in bookmarks:
        later = range(start, len(pages))
        page = next((at for at in later if _line_titled(plain_line(name), pages[at], keys[at], -1) is not None), None)
        start = start if page is None else page
        yield level, name, number if page is None else page + 1, height


def _line_titled(title: str, lines: list[Line], keys: list[str], previous: int) -> int | None:
    wanted, digits = title_key(title[:120]), re.findall(r"\d+", title)
    ranked = []
    for index, key in enumerate(keys):
        whole = key == wanted
        if key and (whole or (wanted and key.startswith(wanted)) or _is_labelled(key, wanted, lines[index])):
            numbered = re.findall(r"\d+", lines[index].text[:120])[: len(digits)] == digits
            ranked.append((index > previous, whole and numbered, lines[index].size, whole, -index))
    return -max(ranked)[-1] if ranked else None


def _is_labelled(key: str, wanted: str, line: Line) -> bool:
    """Whether the two differ by little more than a word such as Chapter, or the line is the title's first part."""
    if line.rows > 2 or min(len(key), len(wanted)) < 4:
        return False
    shorter, longer = sorted((key, wanted), key=len)
    return wanted.startswith(key) or (longer.endswith(shorter) and len(longer) - len(shorter) < 12)


def inferred(pages: list[list[Line]], body_size: float) -> list[Place]:
    body = [line for lines in pages for line in lines if line.rows > 1]
    bold_is_body = 2 * sum(line.bold for line in body) > len(body) > 3
    found = [
        (page, index, line)
        for page, lines in enumerate(pages)
        for index, line in enumerate(lines)
        if _stands_out(line, body_size, bold_is_body)
    ]
    if len(pages) > 1:
        found = _without_byline(found, pages[0])
    places: list[Place] = []
    for at, ((page, index, line), level) in enumerate(zip(found, _levels_past_cover(found), strict=True)):
        if at and found[at - 1][:2] == (page, index - 1) and _is_second_line(found[at - 1][2], line):
            places[-1] = places[-1]._replace(title=f"{places[-1].title} {line.text}")
        else:
            places.append(Place(_title_in(line), level, page, index))
    return places


def _is_second_line(above: Line, line: Line) -> bool:
    is_alike = above.bold == line.bold and abs(above.size - line.size) < 0.03 * line.size
    is_close = 0 < line.baseline - above.baseline < 1.35 * line.size * above.rows
    return is_alike and is_close and not _NUMBERED.match(line.text) and not _NAMED.match(line.text)


def _title_in(line: Line) -> str:
    """A wide tab after its number is no edge of a cell."""
    return _TABBED.sub(r"\1 ", line.text) if line.bold and CELL_SEPARATOR in line.text else line.text


def _stands_out(line: Line, body_size: float, bold_is_body: bool) -> bool:
    text = _title_in(line)
    if line.size < 0.93 * body_size or len(text) > 160 or line.rows > 3 or line.table or line.furniture:
        return False
    larger = line.size > 1.14 * body_size
    if not (larger or (line.bold and not bold_is_body) or (text.isupper() and line.rows == 1)):
        return False
    letters = sum(map(str.isalpha, text))
    if letters < 2 or 3 * letters < len(text) or CELL_SEPARATOR in text or _CAPTION.match(text) or "\ufffd" in text:
        return False
    numbered = bool(_NUMBERED.match(text) or _NAMED.match(text))
    if larger:
        return line.size > 1.4 * body_size or numbered or (text[-1] not in ".,;" and not text[0].islower())
    if text[0].islower() or text[-1] in ",;" or len(text) > 100:
        return False
    if numbered:
        return text[-1] != "." or text.count(" ") < 7
    if text[-1] in ".:" or re.search(r": .*\d", text):
        return False
    return line.bold or (letters > 5 and bool(_FEW_WORDS.fullmatch(text)))


def _without_byline(found: list[tuple[int, int, Line]], first_page: list[Line]) -> list[tuple[int, int, Line]]:
    """Authors and their addresses lie between a paper's title and its abstract."""
    abstract = next((index for index, line in enumerate(first_page) if line.text.casefold() == "abstract"), 0)
    largest = max((line.size for line in first_page[:abstract]), default=0)
    return [(page, index, line) for page, index, line in found if page or index >= abstract or line.size == largest]


def _levels_past_cover(found: list[tuple[int, int, Line]]) -> list[int]:
    """A title may hold the whole document, but a cover's several sizes of type are no levels of it."""
    levels, on_cover = _levels([line for _, _, line in found]), sum(page == 0 for page, _, _ in found)
    wrapping = min(levels[on_cover:], default=1) - 1
    return levels if wrapping < 2 else [*levels[:on_cover], *(level - wrapping for level in levels[on_cover:])]


def _levels(lines: list[Line]) -> list[int]:
    """By size of type, then weight and capitals. Within one style, 2.1 lies below 2."""
    sizes: dict[float, float] = {}
    top = float("inf")
    for size in sorted({line.size for line in lines}, reverse=True):
        top = sizes[size] = size if size < 0.95 * top else top
    styles = [(-sizes[line.size], not (line.bold or _NUMBERED.match(line.text))) for line in lines]
    depths = [label[1].count(".") if (label := _NUMBERED.match(_title_in(line))) else None for line in lines]
    usual: dict[tuple[float, bool], int] = {}
    for (style, depth), _ in Counter(zip(styles, depths, strict=True)).most_common():
        if depth is not None:
            usual[style] = min(usual.get(style, depth), depth)
    ranks = [
        (style, usual.get(style, 0) if depth is None else depth) for style, depth in zip(styles, depths, strict=True)
    ]
    levels = []
    open_ranks: list[tuple[tuple[float, bool], int]] = []
    for rank in ranks:
        open_ranks = [*(each for each in open_ranks if each < rank), rank]
        levels.append(len(open_ranks))
    return levels
