"""What a document's styles say about outline levels, numbering and type, with inheritance resolved."""

import re
from typing import Any, NamedTuple

from tiny_context.formats.office.markup import W, attribute, integer
from tiny_context.formats.office.package import Element

VAL = W + "val"
_LEAST_RISE = 4
"""In half-points. Text moved less than this from its baseline was only nudged."""
_SWITCHES = {W + "b": "bold", W + "caps": "capitals", W + "smallCaps": "capitals", W + "u": "underlined"}
_SWITCHES |= {W + "vanish": "hidden", W + "strike": "struck", W + "dstrike": "struck"}


class Look(NamedTuple):
    """The formatting of a run, as far as it bears on its meaning."""

    bold: bool = False
    capitals: bool = False
    underlined: bool = False
    hidden: bool = False
    struck: bool = False
    size: int = 20
    """In half points."""
    script: str = "baseline"
    font: str = ""


class Style(NamedTuple):
    name: str = ""
    """In lower case. Built-in styles have English names in every language."""
    level: int = 0
    """From 1 to 9 for a heading."""
    list_id: str | None = None
    list_level: int | None = None
    look: dict[str, Any] = {}  # noqa: RUF012 - never changed
    """The fields of a Look that it sets."""
    lineage: tuple[str, ...] = ()
    """Its id, and those of the styles on which it is based."""


def value_of(parent: Element | None, name: str) -> str | None:
    return attribute(parent, W + name, VAL)


def is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get(VAL) not in ("0", "false", "off", "none")


def heading_level(outline_level: str | None) -> int:
    """Word counts from zero, and uses 9 for body text."""
    level = integer(outline_level, 9)
    return level + 1 if 0 <= level < 9 else 0


class Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {each.get(W + "styleId", ""): each for each in root.iter(W + "style")}
        self._resolved: dict[str, Style] = {}
        self._base_look = _look_of(root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        self.default = next(
            (
                name
                for name, each in self._elements.items()
                if each.get(W + "type") == "paragraph" and each.get(W + "default") in ("1", "true", "on")
            ),
            "",
        )

    def __getitem__(self, style_id: str) -> Style:
        if style_id not in self._resolved:
            self._resolved[style_id] = Style()  # ends a cycle of styles based on each other
            self._resolved[style_id] = self._resolve(style_id)
        return self._resolved[style_id]

    def _resolve(self, style_id: str) -> Style:
        element = self._elements.get(style_id)
        name = (value_of(element, "name") or style_id).lower()
        built_in = re.fullmatch(r"heading ?([1-9])", name)
        if element is None:
            return Style(name, int(built_in[1]) if built_in else 0)
        parent = self[based_on] if (based_on := value_of(element, "basedOn")) else Style()
        outline_level = attribute(element, f"{W}pPr/{W}outlineLvl", VAL)
        level = parent.level if outline_level is None else heading_level(outline_level)
        numbering = element.find(f"{W}pPr/{W}numPr")
        list_id, list_level = value_of(numbering, "numId"), value_of(numbering, "ilvl")
        return Style(
            name,
            int(built_in[1]) if built_in else level,
            list_id or parent.list_id,
            integer(list_level) if list_level else None if list_id else parent.list_level,
            parent.look | _look_of(element.find(W + "rPr")),
            (style_id, *parent.lineage),
        )

    def look(self, run: Element, paragraph_style: str) -> Look:
        properties = run.find(W + "rPr")
        character_style = value_of(properties, "rStyle")
        inherited = self[paragraph_style].look | (self[character_style].look if character_style else {})
        return Look(**self._base_look | inherited | _look_of(properties))


def _look_of(properties: Element | None) -> dict[str, Any]:
    look: dict[str, Any] = {}
    for each in () if properties is None else properties:
        tag = each.tag
        if switch := _SWITCHES.get(tag):
            look[switch] = look.get(switch) or is_on(each)
        elif tag == W + "sz":
            look["size"] = integer(each.get(VAL), 20)
        elif tag == W + "vertAlign":
            if (script := each.get(VAL, "baseline")) != "baseline" or "script" not in look:
                look["script"] = script
        elif tag == W + "position" and abs(rise := integer(each.get(VAL))) >= _LEAST_RISE:
            look["script"] = "superscript" if rise > 0 else "subscript"
        elif tag == W + "rFonts" and (font := each.get(W + "ascii")):
            look["font"] = font
    return look
