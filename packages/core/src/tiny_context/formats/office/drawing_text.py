"""DrawingML text: the paragraphs of slides' shapes, SmartArt and chart titles."""

from collections.abc import Iterator
from itertools import groupby

from tiny_context.formats.office.equations import equation_text
from tiny_context.formats.office.marks import Mark, marked_text
from tiny_context.formats.office.markup import (
    ALTERNATE_CONTENT,
    A,
    R,
    attribute,
    chosen_alternative,
    integer,
    local_name,
)
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.parts import Part
from tiny_context.formats.office.symbols import PRIVATE_CODES, SYMBOL_FONTS, from_symbol_font
from tiny_context.formats.office.wording import link_suffix


def paragraph_text(paragraph: Element, part: Part | None = None) -> str:
    """With the targets of its links, if `part` is given. A line break is a newline."""
    pieces: list[tuple[str, Mark]] = []
    for link, runs in groupby(_runs(paragraph), key=lambda run: _address(run, part)):
        own = [(_run_text(run), _mark(run)) for run in runs]
        if link and (words := "".join(text for text, _ in own)).strip():
            own[-1] = own[-1][0].rstrip(), own[-1][1]
            own.append((link_suffix(words.rstrip(), link) + words[len(words.rstrip()) :], Mark.NONE))
        pieces += own
    text = marked_text(pieces)
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


def flat_text(body: Element | None, part: Part | None = None) -> str:
    """All the paragraphs within an element, on one line."""
    paragraphs = () if body is None else body.iter(A + "p")
    return " ".join(" ".join(paragraph_text(each, part) for each in paragraphs).split())


def _runs(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == ALTERNATE_CONTENT:
            yield from _runs(chosen_alternative(child))
        elif local_name(child) in ("r", "fld", "br", "m"):
            yield child


def _address(run: Element, part: Part | None) -> str:
    link = None if part is None else next(run.iter(A + "hlinkClick"), None)
    return "" if part is None or link is None else part.address(link.get(R + "id"))


def _mark(run: Element) -> Mark:
    if (properties := run.find(A + "rPr")) is None:
        return Mark.NONE
    shift = integer(properties.get("baseline", "").rstrip("%") or None)
    script = Mark.RAISED if shift > 0 else Mark.LOWERED if shift else Mark.NONE
    return script if properties.get("strike", "noStrike") == "noStrike" else script | Mark.STRUCK


def _run_text(run: Element) -> str:
    name = local_name(run)
    if name == "br":
        return "\n"
    if name == "m":
        return equation_text(run)
    text = (run.findtext(A + "t") or "").replace("_x000B_", "\n")
    properties = run.find(A + "rPr")
    if properties is None:
        return text
    if (font := attribute(properties, A + "latin", "typeface")) in SYMBOL_FONTS:
        text = from_symbol_font(text, font)
    elif not text.isascii():
        font = attribute(properties, A + "sym", "typeface")
        text = "".join(from_symbol_font(each, font) if ord(each) in PRIVATE_CODES else each for each in text)
    return text
