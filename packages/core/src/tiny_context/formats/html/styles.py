"""The few things that a page's own style sheets say about the meaning of its text."""

import re

from tiny_context.formats.html.elements import Element
from tiny_context.formats.office.marks import Mark
from tiny_context.formats.office.symbols import SYMBOL_FONTS, from_symbol_font

_DECLARATIONS = {
    Mark.STRUCK: re.compile(r"(?i)text-decoration(?:-line)?\s*:[^;]*line-through"),
    Mark.RAISED: re.compile(r"(?i)vertical-align\s*:\s*super"),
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
        for sheet in root.iter("style"):
            for rule in re.sub(r"(?s)/\*.*?\*/|<!--|-->", "", sheet.text or "").split("}"):
                selectors, _, declarations = rule.rpartition("{")
                if mark := _declared(declarations):
                    found = map(_steps, selectors.rpartition("{")[2].split(","))
                    self._rules += [(steps, mark) for steps in found if steps]

    def mark_of(self, element: Element) -> Mark:
        mark = _TAGS.get(str(element.tag), Mark.NONE)
        if element.keys():
            mark |= _declared(element.get("style", ""))
            if not _STRUCK_CLASSES.isdisjoint(element.get("class", "").split()):
                mark |= Mark.STRUCK
        for steps, declared in self._rules:
            if _fits(steps[-1], element):
                ancestors = element.iterancestors()
                if all(any(_fits(step, each) for each in ancestors) for step in reversed(steps[:-1])):
                    mark |= declared
        return mark


def _declared(declarations: str) -> Mark:
    return Mark(sum(mark for mark, pattern in _DECLARATIONS.items() if declarations and pattern.search(declarations)))


def _steps(selector: str) -> list[Step]:
    """Empty for a selector that depends on more than names and nesting, such as `a:hover`."""
    parts = [_SELECTOR.fullmatch(part) for part in selector.replace(">", " ").split()]
    return [(each[1] or "", set(re.findall(r"[.#][\w-]+", each[2]))) for each in parts if each] if all(parts) else []


def _fits(step: Step, element: Element) -> bool:
    tag, names = step
    own = {f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())}
    return tag in ("", element.tag) and names <= own


def map_symbol_fonts(root: Element) -> None:
    """Pages saved from Word type α as an `a` in the Symbol font."""
    for element in root.iter("font", "span"):
        styled = _FONT.search(element.get("style", ""))
        font = (styled[1] if styled else element.get("face", "")).strip().title()
        if font in SYMBOL_FONTS and element.text:
            element.text = from_symbol_font(element.text, font)
