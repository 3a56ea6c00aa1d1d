"""Headings that were only typed to look like headings: in bold, in capitals, underlined or large."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from tiny_context.formats.docx.styles import Look, Styles
from tiny_context.formats.office.markup import W
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.story import Paragraph
from tiny_context.reply.phrases import one_line

_HEADING_CHARACTERS = 120
_HEADING_WORDS = 16
_SECTION_CHARACTERS = 5_000
"""Where styled headings come more often than this, the author used styles, and bold is only emphasis."""
_LONGEST_STACK = 3
"""More such lines in a row are a cover, an address or a passage in bold."""
_SAMPLE_PARAGRAPHS = 60

_NUMBER = re.compile(
    r"(?P<word>(?i:chapter|part|article|section|schedule|appendix|annex|exhibit|clause|title))\s+(?:\d[\d.]*|[A-Z]+)\b\.?"
    r"|(?P<sign>§)\s*\d+|第[\d一二三四五六七八九十百]+(?P<unit>[章节節条條編编部])|(?P<counted>[一二三四五六七八九十]+、)"
    r"|(?P<decimal>\d{1,3}(?:\.\d{1,3})*)[.)]?\s|(?P<letter>\(?(?:[IVX]+|[ivx]+|[A-Za-z]|\d+)[.)])\s"
)
_NOT_A_HEADING = re.compile(
    r"(?i)(?:table|figure|fig\.|chart)\s*\d|\[[ x]\]|[☐☒]|.*(?:[,;，；。]$|\t\S*\d$|\.{4}|_{4}|:\s+\S*\d|://)"
)
_ATTACHMENTS = ("schedule", "appendix", "annex", "exhibit")
_RUN_IN = re.compile(r".{1,70}?[^\W\d]{2}[.:](?=\s)")


class _Type(NamedTuple):
    """Headings of one type are of one level."""

    size: int
    number: str
    """The shape of its number, such as `1.1` or `(a)`."""
    emphasis: tuple[bool, ...]


def take_title(paragraphs: list[Paragraph], styles: Styles) -> str:
    """The first paragraph styled as a title. Each such becomes a heading, as a reader takes it to be."""
    title_styles = {name for name in {each.style for each in paragraphs} if styles[name].name == "title"}
    titles = [each for each in paragraphs if each.style in title_styles and not each.in_contents]
    for title in titles:
        if len(title.bare) <= _HEADING_CHARACTERS:
            title.level = title.level or 1
    return one_line(titles[0].bare) if titles else ""


def infer_headings(paragraphs: list[Paragraph], styles: Styles) -> int:
    """Give a level to each paragraph that looks like a heading, and count them."""
    body = [each for each in paragraphs if not each.in_contents]
    styled = sum(1 for each in body if each.level and styles[each.style].name != "title")
    if sum(len(each.text) for each in body) < styled * _SECTION_CHARACTERS:
        return 0
    usual = _usual_look(body, styles)
    types = {each: found for each in body[:-1] if (found := _heading_type(each, styles, usual))}
    for is_marked, neighbours in groupby(body, key=lambda each: each in types and not each.title):
        stack = list(neighbours)
        for paragraph in stack[1:-1] if is_marked and len(stack) > _LONGEST_STACK else ():
            if not types[paragraph].number:
                del types[paragraph]
    _assign_levels(body, types, styles)
    return len(types)


def _looks(paragraph: Paragraph, styles: Styles) -> Iterator[tuple[str, Look]]:
    """Of the runs that hold letters, since numbers and stops are often left plain."""
    for run in () if paragraph.element is None else _own_runs(paragraph.element):
        text = "".join(each.text or "" for each in run.iterchildren(W + "t"))
        if any(map(str.isalpha, text)) and not _NUMBER.fullmatch(text.strip() + " "):
            yield text, styles.look(run, paragraph.style)


def _own_runs(parent: Element) -> Iterator[Element]:
    """Not those of its text boxes."""
    for child in parent:
        if child.tag == W + "r":
            yield child
        elif child.tag != W + "pPr":
            yield from _own_runs(child)


def _usual_look(body: list[Paragraph], styles: Styles) -> Look:
    """The type in which most of the text is set."""
    weights: Counter[Look] = Counter()
    step = len(body) // _SAMPLE_PARAGRAPHS + 1
    # The longest of each few, since a fixed step could land on every heading.
    for paragraph in (max(body[at : at + step], key=lambda each: len(each.text)) for at in range(0, len(body), step)):
        for text, look in _looks(paragraph, styles):
            weights[look._replace(capitals=look.capitals or text.isupper(), font="")] += len(text)
    return weights.most_common(1)[0][0] if weights else Look()


def _heading_type(paragraph: Paragraph, styles: Styles, usual: Look) -> _Type | None:
    if paragraph.level or paragraph.element is None or styles[paragraph.style].name in ("caption", "subtitle"):
        return None
    text = paragraph.bare
    number = _NUMBER.match(text)
    is_short = len(text) <= _HEADING_CHARACTERS and len(text.split()) <= _HEADING_WORDS
    if is_short and not _NOT_A_HEADING.match(text) and (found := _line_type(paragraph, number, styles, usual)):
        return found
    return _opening_type(paragraph, number, styles) if number else None


def _line_type(paragraph: Paragraph, number: re.Match[str] | None, styles: Styles, usual: Look) -> _Type | None:
    """For a paragraph that stands out as a whole."""
    text, looks = paragraph.bare, [look for _, look in _looks(paragraph, styles)]
    if not looks or (size := min(look.size for look in looks)) < usual.size - 2:
        return None
    bold = all(look.bold for look in looks) and not usual.bold
    underlined = all(look.underlined for look in looks) and not usual.underlined
    typed_capitals = text.isupper() and bool(re.search(r"[^\W\d]{4}", text))
    capitals = (typed_capitals or all(look.capitals for look in looks)) and not usual.capitals
    large = size >= usual.size + 4
    is_division = bool(number and (number["word"] or number["unit"])) and not text.endswith(".") and len(text) < 70
    is_sentence = text.endswith((".", "!", ":")) and not large and len(text.split()) > (8 if number else 4)
    if is_sentence or not (bold or capitals or underlined or large or is_division):
        return None
    return _Type(size, _number_shape(number), (bold, underlined, capitals and not number))


def _opening_type(paragraph: Paragraph, number: re.Match[str], styles: Styles) -> _Type | None:
    """For a clause that opens with its title, "4.2 Late payment. Interest accrues…", which this records."""
    if not (opening := _RUN_IN.match(paragraph.bare, number.end())):
        return None
    runs = list(_looks(paragraph, styles))
    stressed = list(takewhile(lambda run: run[1].bold or run[1].underlined, runs))
    if len(stressed) == len(runs) or _letters(opening[0]) not in _letters("".join(text for text, _ in stressed)):
        return None
    paragraph.title, look = paragraph.bare[: opening.end() - 1], stressed[0][1]
    return _Type(look.size, _number_shape(number), (look.bold, look.underlined, False))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _number_shape(number: re.Match[str] | None) -> str:
    if number is None:
        return ""
    if decimal := number["decimal"]:
        return re.sub(r"\d+", "1", re.sub(r"\.0$", "", decimal))
    if letter := number["letter"]:
        for pattern, shape in ((r"[IVX]+", "I"), (r"[ivx]+", "i"), ("[A-Z]", "A"), ("[a-z]", "a"), (r"\d+", "1")):
            if re.search(pattern, letter):
                return re.sub(pattern, shape, letter)
    return (number["word"] or number["unit"] or number["sign"] or "一").lower()


def _assign_levels(body: list[Paragraph], types: dict[Paragraph, _Type], styles: Styles) -> None:
    """A type that is new lies below the open ones, unless it is larger; one seen before returns to its level."""
    uses = Counter(types.values())
    open_types: list[_Type] = []
    floor, last_letter = 0, ""
    for paragraph in body:
        if (found := types.get(paragraph)) is None:
            if paragraph.level and styles[paragraph.style].name != "title":
                floor, open_types = paragraph.level, []
            continue
        letter = paragraph.bare.lstrip("(")[:2].rstrip(".)")
        if last_letter + letter in ("HI", "UV", "WX", "hi", "uv", "wx"):
            found = found._replace(number=found.number.replace("I", "A").replace("i", "a"))
        last_letter = letter if found.number.strip("(.)") in ("A", "a") else last_letter
        same = [at for at, each in enumerate(open_types) if each == found or each.number == found.number != ""]
        if same:
            del open_types[same[0] :]
        while open_types and not same and _outranks(found, open_types[-1], is_lone=uses[open_types[-1]] == 1):
            open_types.pop()
        open_types.append(found)
        paragraph.level = min(floor + len(open_types), 9)


def _outranks(new: _Type, above: _Type, *, is_lone: bool) -> bool:
    """`is_lone`: the type above is used once, as a title or a date on a cover is, and so heads nothing."""
    if new.number and above.number.startswith(new.number + "."):
        return True
    if new.number in _ATTACHMENTS and above.number not in _ATTACHMENTS and new.size >= above.size:
        return True
    return new.size > above.size or (is_lone and not above.number)
