"""How text is set, as far as that tells a heading from the text under it. Only the page's own CSS is read."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from tiny_context.formats.html.elements import Element, declarations

_TAG_STYLES = {
    **dict.fromkeys(["b", "strong", "th", "h1", "h2", "h3", "h4", "h5", "h6"], "font-weight:bold"),
    **dict.fromkeys(["i", "em"], "font-style:italic"),
    "u": "text-decoration:underline",
    "big": "font-size:larger",
    "small": "font-size:smaller",
    "center": "text-align:center",
}
_SIZE_NAMES = {"x-small": 7.5, "small": 10, "medium": 12, "large": 13.5, "x-large": 18, "xx-large": 24, "xxx-large": 36}
"""In points, and in the order of `<font size>`."""
_POINTS = {"pt": 1, "px": 0.75, "rem": 12, "in": 72, "cm": 28.35, "mm": 2.835}
_LENGTH = re.compile(r"(\d{0,4}\.?\d{1,6})(pt|px|r?em|in|cm|mm|%)")


class Look(NamedTuple):
    size: float = 12
    """In points."""
    bold: bool = False
    capitals: bool = False
    centred: bool = False
    underlined: bool = False
    italic: bool = False
    colour: str = ""


def look_of(element: Element, from_sheets: str, outer: Look) -> Look:
    style = _TAG_STYLES.get(str(element.tag), "")
    if align := element.get("align"):
        style += f";text-align:{align}" if element.tag != "table" else ""
    if element.tag == "font":
        style += f";font-size:{_font_size(element.get('size', ''))};color:{element.get('color', '')}"
    return _restyled(outer, f"{style};{from_sheets};{element.get('style', '')}")


def _font_size(given: str) -> str:
    with suppress(ValueError):
        number = int(given) + (3 if given[0] in "+-" else 0)
        return list(_SIZE_NAMES)[min(max(number, 1), 7) - 1]
    return ""


@lru_cache(maxsize=4096)
def _restyled(look: Look, style: str) -> Look:
    for name, value in declarations(style):
        words = value.split()
        if name in ("font", "font-weight"):
            look = look._replace(bold=any(re.fullmatch("bold(?:er)?|[6-9]00", word) for word in words))
        if name in ("font", "font-style"):
            look = look._replace(italic="italic" in words or "oblique" in words)
        if name in ("font", "font-size"):
            look = look._replace(size=_size(value, look.size))
        elif name == "text-transform":
            look = look._replace(capitals="uppercase" in words)
        elif name == "text-align":
            look = look._replace(centred="center" in words)
        elif name.startswith("text-decoration") and "underline" in words:
            look = look._replace(underlined=True)
        elif name == "color":
            look = look._replace(colour="" if re.fullmatch("#0+|black|windowtext", value) else value)
    return look


def _size(value: str, outer: float) -> float:
    if length := _LENGTH.search(value):
        unit = {**_POINTS, "em": outer, "%": outer / 100}[length[2]]
        return round(float(length[1]) * unit, 1)
    return {**_SIZE_NAMES, "larger": outer * 1.2, "smaller": outer / 1.2}.get(value, outer)
