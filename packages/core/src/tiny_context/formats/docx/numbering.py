"""The labels of numbered paragraphs, counted as Word counts them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tiny_context.formats.docx.styles import VAL, Style, Styles, is_on, value_of
from tiny_context.formats.office.markup import W, attribute, integer
from tiny_context.formats.office.numerals import numeral
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.symbols import bullet, from_symbol_font


class Label(NamedTuple):
    text: str = ""
    is_bullet: bool = False


class _Level(NamedTuple):
    start: int = 1
    format: str = "decimal"
    pattern: str = ""
    """Such as `%1.%2`, where `%1` is the count at the first level."""
    is_legal: bool = False
    """Whether the levels above show as plain digits, whatever their own formats."""
    restarts_below: int = 9
    """It starts again after an item whose depth, from zero, is less than this."""
    style: str | None = None
    font: str | None = None


@dataclass
class _List:
    levels: dict[int, _Level]
    counts: dict[int, int]
    """Shared by all the lists of one definition, so that each carries on from the last unless it restarts."""
    restarts: dict[int, int] = field(default_factory=dict)
    """By depth, the number that its first item takes."""


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {integer(each.get(W + "abstractNumId")): each for each in root.iter(W + "abstractNum")}
        self._instances = {integer(each.get(W + "numId")): each for each in root.iter(W + "num")}
        self._lists: dict[int, _List] = {}
        self._counts: dict[Element | None, dict[int, int]] = {}

    def start_story(self) -> None:
        """Lists in notes and headers are counted apart from those of the body."""
        self._lists, self._counts = {}, {}

    def next_label(self, numbering: Element | None, style: Style) -> Label:
        """Count a paragraph with this `w:numPr` and this style."""
        list_id, depth = style.list_id, None
        for each in () if numbering is None else numbering:
            if each.tag == W + "numId":
                list_id = each.get(VAL)
            elif each.tag == W + "ilvl":
                depth = integer(each.get(VAL))
        if not (number := integer(list_id)) or number not in self._instances:
            return Label()
        found = self._lists.get(number) or self._lists.setdefault(number, self._build(number))
        if depth is None:
            linked = (at for name in style.lineage for at, level in found.levels.items() if level.style == name)
            depth = next(linked, style.list_level or 0)
        if (level := found.levels.get(depth)) is None:
            return Label()
        _advance(found, depth)
        if level.format == "bullet":
            return Label(bullet(level.pattern, level.font, depth) if level.pattern.strip() else "", is_bullet=True)
        return Label(_filled_in(level, found))

    def _build(self, number: int) -> _List:
        definition = self._definition(number)
        # A definition that stands for a list style has no levels of its own.
        if linked_style := value_of(definition, "numStyleLink"):
            linked = [each for each in self._definitions.values() if value_of(each, "styleLink") == linked_style]
            definition = linked[0] if linked else self._definition(integer(self._styles[linked_style].list_id))
        elements = () if definition is None else definition.iterfind(W + "lvl")
        levels = {integer(each.get(W + "ilvl")): _level(each, _Level(start=0)) for each in elements}
        found = _List(levels, self._counts.setdefault(definition, {}))
        for override in self._instances[number].iterfind(W + "lvlOverride"):
            depth = integer(override.get(W + "ilvl"))
            if (element := override.find(W + "lvl")) is not None:
                levels[depth] = _level(element, levels.get(depth, _Level()))
            if (start := value_of(override, "startOverride")) is not None and depth in levels:
                found.restarts[depth] = integer(start)
                levels[depth] = levels[depth]._replace(start=integer(start))
        return found

    def _definition(self, number: int) -> Element | None:
        return self._definitions.get(integer(value_of(self._instances.get(number), "abstractNumId"), -1))


def _level(element: Element, base: _Level) -> _Level:
    number_format = next(element.iter(W + "numFmt"), None)
    pattern = value_of(element, "lvlText")
    return _Level(
        integer(value_of(element, "start"), base.start),
        base.format if number_format is None else number_format.get(W + "format") or number_format.get(VAL, "decimal"),
        base.pattern if pattern is None else pattern,
        is_on(element.find(W + "isLgl")),
        integer(value_of(element, "lvlRestart"), base.restarts_below),
        value_of(element, "pStyle") or base.style,
        attribute(element, f"{W}rPr/{W}rFonts", W + "ascii"),
    )


def _advance(found: _List, depth: int) -> None:
    counts = found.counts
    for at, level in found.levels.items():
        if at < depth:
            # A level that was skipped counts as if it had had its first item.
            counts.setdefault(at, level.start)
        elif at == depth:
            counts[at] = found.restarts.pop(at, counts.get(at, level.start - 1) + 1)
        elif depth < level.restarts_below:
            counts.pop(at, None)


def _filled_in(level: _Level, found: _List) -> str:
    def shown(placeholder: re.Match[str]) -> str:
        depth = int(placeholder[1]) - 1
        if (other := found.levels.get(depth)) is None or other.format == "bullet":
            return ""
        as_digits = level.is_legal and other.format not in ("decimalZero", "none")
        return numeral(found.counts.get(depth, other.start), "decimal" if as_digits else other.format)

    pattern = level.pattern if "%" in level.pattern else from_symbol_font(level.pattern, level.font)
    return re.sub(r"%([1-9])", shown, pattern).strip()
