"""The shapes of a slide, a notes page or a template, as lines and tables in reading order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tiny_context.formats.office.drawing_text import flat_text, paragraph_text
from tiny_context.formats.office.graphics import GRAPHIC_REFERENCES, read_graphic
from tiny_context.formats.office.markup import (
    ALTERNATE_CONTENT,
    A,
    P,
    R,
    attribute,
    chosen_alternative,
    integer,
    is_true,
    local_name,
)
from tiny_context.formats.office.numerals import numeral
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.parts import Part
from tiny_context.formats.office.pictures import pictures_in
from tiny_context.formats.office.symbols import bullet
from tiny_context.formats.office.table_cells import Table, TableCell
from tiny_context.formats.office.wording import link_suffix
from tiny_context.formats.pptx.reading_order import Box, box_of, in_reading_order
from tiny_context.formats.pptx.templates import Template, role_of
from tiny_context.model.document import PICTURE_MARK, picture_line
from tiny_context.model.pictures import Embedded

BARE_LINK = "link"
"""The role of a link that has no words, such as one on a logo."""
PICTURE = "pic"

_BULLET_SETTINGS = tuple(A + name for name in ("buNone", "buAutoNum", "buChar", "buBlip"))
_NUMERALS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_NUMERALS |= {"circleNum": "decimalEnclosedCircle", "ea1": "chineseCounting", "hebrew2": "hebrew2"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}


@dataclass
class Shape:
    content: list[str | Table]
    role: str = ""
    """The type of the placeholder that it fills, if any."""
    words: str = ""
    """Its own text on one line, with no bullets or link targets."""
    size: int = 0
    """Of its first letters, in hundredths of a point, if it says."""
    is_data: bool = False
    """Whether its tables are real ones, rather than a chart's values."""
    pictures: Sequence[Embedded] = ()


class ShapeReader:
    def __init__(self, part: Part, template: Template | None) -> None:
        self._part = part
        self._template = template

    def read(self, *, placeholders: bool = True) -> list[Shape]:
        trees = self._part.root.iterfind(f"{P}cSld/{P}spTree")
        shapes = [shape for tree in trees for shape in self._read_group(tree)]
        return [shape for shape in shapes if placeholders or not shape.role]

    def _read_group(self, group: Element) -> list[Shape]:
        placed: list[tuple[Box, list[Shape]]] = []
        unplaced: list[Shape] = []
        for element in _members(group):
            shapes = self._read_group(element) if element.tag == P + "grpSp" else self._read_shape(element)
            if shapes and is_true(attribute(element, f"*/{P}cNvPr", "hidden")):
                shapes = [marked_hidden(shape) for shape in shapes]
            # Pictures come last, since one that lies behind the text would hide its rows and columns.
            if shapes and element.tag != P + "pic" and (box := self._box(element)):
                placed.append((box, shapes))
            else:
                unplaced += shapes
        return [shape for shapes in in_reading_order(placed) for shape in shapes] + unplaced

    def _box(self, element: Element) -> Box | None:
        inherited = self._template.ancestors(element) if self._template else []
        return next(filter(None, map(box_of, (element, *inherited))), None)

    def _read_shape(self, element: Element) -> list[Shape]:
        shape, name = Shape([], role_of(element)), local_name(element)
        if (body := element.find(P + "txBody")) is not None:
            styles = self._template.list_styles(element) if self._template else body.findall(A + "lstStyle")
            shape.content += _lines(body, styles, self._part)
            shape.words, shape.size = flat_text(body), integer(attribute(body, f"{A}p/{A}r/{A}rPr", "sz"))
            if not shape.content and element.find(f"{P}spPr/{A}blipFill") is not None:
                shape.content.append(picture_line(attribute(element, f"*/{P}cNvPr", "descr")))
                shape.pictures = pictures_in(element, self._part)
        elif name == "pic":
            is_media = any(local_name(each).endswith("File") for each in element.iterfind(f"*/{P}nvPr/*"))
            if is_media:
                self._part.omissions.things["audio or video clip"] += 1
            shape.role, shape.pictures = PICTURE, pictures_in(element, self._part)
            shape.content.append(picture_line(attribute(element, f"*/{P}cNvPr", "descr")))
        elif name == "graphicFrame":
            self._read_frame(element, shape)
        elif name == "contentPart":
            shape.content.append(picture_line("ink drawing"))
        if address := self._part.address(attribute(element, f"*/{P}cNvPr/{A}hlinkClick", R + "id")):
            if shape.content and isinstance(words := shape.content[-1], str) and words != PICTURE_MARK:
                shape.content[-1] = words + link_suffix(words, address)
            else:
                link = Shape([f"[link: {address}]"], BARE_LINK, address)
                return [shape, link] if shape.content else [link]
        return [shape] if shape.content else []

    def _read_frame(self, frame: Element, shape: Shape) -> None:
        for graphic in frame.iterfind(f"{A}graphic/{A}graphicData/*"):
            if graphic.tag == A + "tbl":
                shape.content.append(_table(graphic, self._part))
                shape.is_data = True
            elif local_name(graphic) in GRAPHIC_REFERENCES:
                shape.content += read_graphic(graphic, self._part)
            else:
                self._part.omissions.add_object(next((each.get("progId") for each in graphic.iter(P + "oleObj")), None))


def _members(group: Element) -> Iterator[Element]:
    for child in group:
        if child.tag == ALTERNATE_CONTENT:
            yield from _members(chosen_alternative(child))
        elif local_name(child) in ("sp", "grpSp", "graphicFrame", "pic", "cxnSp", "contentPart"):
            yield child


def marked_hidden(shape: Shape) -> Shape:
    lines = [line for each in shape.content for line in ([each] if isinstance(each, str) else each.lines().values())]
    marked: list[str | Table] = [f"[hidden] {line.removeprefix('[hidden] ')}" for line in lines]
    return Shape(marked, shape.role and "hidden", pictures=shape.pictures)


def _lines(body: Element, list_styles: list[Element], part: Part | None) -> Iterator[str]:
    """Each paragraph after its bullet or number."""
    counts: dict[int, tuple[tuple[str, int], int]] = {}
    for paragraph in body.iterfind(A + "p"):
        if not (text := paragraph_text(paragraph, part)):
            continue
        own = paragraph.find(A + "pPr")
        depth = 0 if own is None else integer(own.get("lvl"))
        holders = [own, *(style.find(f"{A}lvl{depth + 1}pPr") for style in list_styles if depth >= 0)]
        settings = (each for holder in holders if holder is not None for each in holder.iterchildren(*_BULLET_SETTINGS))
        setting = next(settings, None)
        previous = counts.get(depth)
        counts = {at: held for at, held in counts.items() if at < depth}
        if setting is None or setting.tag == A + "buNone":
            yield text
        elif setting.tag == A + "buAutoNum":
            scheme = (setting.get("type", "arabicPeriod"), integer(setting.get("startAt"), 1))
            number = previous[1] + 1 if previous and previous[0] == scheme else scheme[1]
            counts[depth] = (scheme, number)
            yield f"{_number_label(number, scheme[0])} {text}"
        else:
            yield f"{bullet('', None, depth)} {text}"


def _number_label(number: int, scheme: str) -> str:
    style = next((style for start, style in _NUMERALS.items() if scheme.startswith(start)), "decimal")
    pattern = next((pattern for end, pattern in _PUNCTUATION.items() if scheme.endswith(end)), "{}")
    return pattern.format(numeral(number, style))


def _table(element: Element, part: Part) -> Table:
    table = Table()
    rows = element.findall(A + "tr")
    for y, row in enumerate(rows):
        for x, cell in enumerate(row.iterfind(A + "tc")):
            body = cell.find(A + "txBody")
            if body is None or is_true(cell.get("hMerge")) or is_true(cell.get("vMerge")):
                continue
            text = re.sub(r"\s+", " ", " ".join(_lines(body, [], part)))
            height = min(max(integer(cell.get("rowSpan")), 1), len(rows) - y)
            width = max(integer(cell.get("gridSpan")), 1)
            table.cells.append(TableCell(y, x, text, "\n".join(_lines(body, [], None)), height, width))
    return table
