"""The few things that a page's own style sheets say about the meaning of its text."""

import re
from collections import defaultdict
from functools import lru_cache

from tiny_context.formats.html.elements import Element
from tiny_context.formats.html.looks import Look, look_of
from tiny_context.formats.office.marks import Mark
from tiny_context.formats.office.symbols import SYMBOL_FONTS, from_symbol_font

_DECLARATIONS = {
    Mark.STRUCK: re.compile(r"(?i)text-decoration(?:-line)?\s*:[^;]*line-through"),
    Mark.RAISED: re.compile(
        r"(?is)vertical-align\s*:\s*super"
        r"|\A(?=.*position\s*:\s*relative)(?=.*font-size)(?=.*(?<![\w-])top\s*:\s*-[2-6](?:\.\d+)?pt)"
    ),
    Mark.LOWERED: re.compile(r"(?i)vertical-align\s*:\s*sub"),
}
_TAGS = {"del": Mark.STRUCK, "s": Mark.STRUCK, "strike": Mark.STRUCK, "sup": Mark.RAISED, "sub": Mark.LOWERED}
_STRUCK_CLASSES = {"line-through", "text-decoration-line-through", "strikethrough"}
"""What the common frameworks call it, whose style sheets are in other files."""
_SELECTOR = re.compile(r"([a-z][a-z0-9]*)?((?:[.#][\w-]+)*)")
_FONT = re.compile(r"""(?i)font-family\s*:\s*["']?([^,;"']+)""")

Step = tuple[str, set[str]]
"""Part of a selector: a tag, and classes and IDs with their `.` or `#`."""


class Styles:
    def __init__(self, root: Element) -> None:
        self._rules: list[tuple[list[Step], Mark]] = []
        self._by_name: dict[str, list[tuple[Step, str]]] = defaultdict(list)
        """The rules that depend on no ancestor, by a class or ID of theirs, or else by their tag."""
        for sheet in root.iter("style"):
            for rule in re.sub(r"(?s)/\*.*?\*/|<!--|-->", "", sheet.text or "").split("}"):
                selectors, _, declarations = rule.rpartition("{")
                mark = _declared(declarations)
                for steps in filter(None, map(_steps, selectors.rpartition("{")[2].split(","))):
                    if mark:
                        self._rules.append((steps, mark))
                    if len(steps) == 1:
                        self._by_name[min(steps[0][1], default=steps[0][0])].append((steps[0], declarations))

    def look_of(self, element: Element, outer: Look) -> Look:
        if not self._by_name:
            return look_of(element, "", outer)
        names = [str(element.tag), *_names(element)]
        rules = (rule for name in names for rule in self._by_name.get(name, ()))
        return look_of(element, ";".join(style for step, style in rules if _fits(step, element)), outer)

    def mark_of(self, element: Element) -> Mark:
        mark = _TAGS.get(str(element.tag), Mark.NONE)
        if element.keys():
            if declared := _declared(element.get("style", "")):
                mark |= declared
            if not _STRUCK_CLASSES.isdisjoint(element.get("class", "").split()):
                mark |= Mark.STRUCK
        for steps, declared in self._rules:
            if _fits(steps[-1], element):
                ancestors = element.iterancestors()
                if all(any(_fits(step, each) for each in ancestors) for step in reversed(steps[:-1])):
                    mark |= declared
        return mark


@lru_cache(maxsize=4096)
def _declared(declarations: str) -> Mark:
    return Mark(sum(mark for mark, pattern in _DECLARATIONS.items() if declarations and pattern.search(declarations)))


def _steps(selector: str) -> list[Step]:
    """Empty for a selector that depends on more than names and nesting, such as `a:hover`."""
    parts = [_SELECTOR.fullmatch(part) for part in selector.replace(">", " ").split()]
    return [(each[1] or "", set(re.findall(r"[.#][\w-]+", each[2]))) for each in parts if each] if all(parts) else []


def _fits(step: Step, element: Element) -> bool:
    tag, names = step
    return tag in ("", element.tag) and names.issubset(_names(element))


def _names(element: Element) -> list[str]:
    return [*(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id')}"]


@lru_cache(maxsize=4096)
def _font_in(style: str) -> str:
    return found[1] if (found := _FONT.search(style)) else ""


def map_symbol_fonts(root: Element) -> None:
    """Pages saved from Word type α as an `a` in the Symbol font."""
    for element in root.iter("font", "span"):
        font = (_font_in(element.get("style", "")) or element.get("face", "")).strip().title()
        if font in SYMBOL_FONTS and element.text:
            element.text = from_symbol_font(element.text, font)
