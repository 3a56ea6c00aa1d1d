"""Finding a table of contents that was typed or pasted, and so is neither a field nor styled as one.

What is taken for one is never searched, so its entries must be repeated by later headings: those of a price list end in
numbers too.
"""

import re

from tiny_context.formats.office.story import Paragraph

_TITLE = re.compile(
    r"(?i)(?:table\s+of\s+)?contents?|toc|inhalt(?:sverzeichnis)?|table\s+des\s+matières|sommaire|[ií]ndice|sommario"
    r"|sumário|(?:tabla\s+de\s+)?contenidos?|inhoud(?:sopgave)?|innehåll|indhold|innhold|sisällys|spis\s+treści|obsah"
    r"|içindekiler|содержание|оглавление|зміст|目\s*[次录錄]|목\s*차|المحتويات|תוכן\s+עניינים"
)
_LEADER = re.compile(r"(?:(?<!:)\t|\.{3}|…)[\s.…]*(?:(?:\w{1,2}-)?\d{1,4}|[ivx]{1,6}|N/A)$")
"""The tab or dots after an entry, and its page."""
_LABEL = re.compile(r"^\W*(?:\d[\d.]*|\w[.)]|[ivx]+[.)])\s+")
_ENTRY_CHARACTERS = 200
_FRONT_PARAGRAPHS = 100
_LONGEST_GAP = 4
"""Lines in a row that may be no entry: wrapped ones, and the titles of parts."""


def mark_typed_contents(paragraphs: list[Paragraph]) -> None:
    titles = [at for at, each in enumerate(paragraphs[:-1]) if _is_title(each.bare)]
    starts = [title + 1 for title in titles] + _untitled_start(paragraphs)
    if starts := [start for start in starts if not paragraphs[start].in_contents]:
        last_seen = {_key(each.bare): at for at, each in enumerate(paragraphs) if _may_be_heading(each)}
        for start in starts:
            for paragraph in paragraphs[start : _contents_end(paragraphs, start, last_seen)]:
                paragraph.in_contents = True
    for title in titles:
        paragraphs[title].in_contents |= paragraphs[title + 1].in_contents


def _is_title(text: str) -> bool:
    return len(text) < 30 and bool(_TITLE.fullmatch(text.rstrip(":")))


def _may_be_heading(paragraph: Paragraph) -> bool:
    return len(paragraph.bare) <= _ENTRY_CHARACTERS and not _has_leader(paragraph)


def _has_leader(paragraph: Paragraph) -> bool:
    return len(paragraph.bare) <= 2 * _ENTRY_CHARACTERS and bool(_LEADER.search(paragraph.bare))


def _untitled_start(paragraphs: list[Paragraph]) -> list[int]:
    """The first run of lines with leaders, if it comes early."""
    leaders = [_has_leader(each) for each in paragraphs[:_FRONT_PARAGRAPHS]]
    return [at for at in range(len(leaders) - 2) if all(leaders[at : at + 3])][:1]


def _contents_end(paragraphs: list[Paragraph], start: int, last_seen: dict[str, int]) -> int:
    """Where the entries end, which is where they start if there are none."""
    end, entries, recurring = start, 0, 0
    keys: set[str] = set()
    for at in range(start, len(paragraphs)):
        paragraph = paragraphs[at]
        text, key, has_leader = paragraph.bare, _key(paragraph.bare), _has_leader(paragraph)
        recurs = bool(key) and last_seen.get(key, at) > at
        is_prose = len(text) > _ENTRY_CHARACTERS or (text.endswith(".") and len(text.split()) > 2)
        is_body = paragraph.level or is_prose or (key in keys and not recurs)
        if at - end > _LONGEST_GAP or (is_body and not has_leader):
            break
        if has_leader or recurs:
            end, entries, recurring = at + 1, entries + 1, recurring + recurs
            keys.add(key)
    return end if recurring >= max(entries / 4, 2) else start


def _key(text: str) -> str:
    """What an entry and its heading have in common: their letters, without a label or page number."""
    return "".join(filter(str.isalpha, _LABEL.sub("", _LEADER.sub("", text).casefold())))
