"""The markup for the shapes of a slide, a master or a page of notes."""

import struct
from bisect import bisect_left
from collections.abc import Callable, Iterable
from html import escape

from tiny_context.formats.office97.powerpoint.file import Kind, Page, extensions_of
from tiny_context.formats.office97.powerpoint.text import Surroundings, Text
from tiny_context.formats.office97.records import Art, Option, Record, Shape, shapes_in

_ROLES = {7: "dt", 8: "sldNum", 9: "ftr", 10: "hdr"}
_TITLE_TYPES = (0, 6)
_FREE_TEXT_TYPE = 4
_IS_HIDDEN = 0x20002
_EMU_PER_UNIT = 914_400 / 576

Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""


def text_shape(role: str, words: str) -> str:
    body = f"<p:txBody><a:p><a:r><a:t>{escape(words)}</a:t></a:r></a:p></p:txBody>"
    return f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>{body}</p:sp>'


class Shapes:
    def __init__(
        self, page: Page, around: Surroundings, programs: dict[int, str], numbering: Callable[[int], Record]
    ) -> None:
        """`numbering` gives the automatic numbers for one of the page's texts."""
        self.roles: set[str] = set()
        """Those met so far."""
        self._page = page
        self._around = around
        self._programs = programs
        self._numbering = numbering

    def markup(self) -> str:
        drawing = self._page.record.first(Kind.DRAWING).first(Art.DRAWING)
        return "".join(map(self._shape, shapes_in(drawing.first(Art.GROUP).children[1:])))

    def _shape(self, shape: Shape) -> str:
        client = shape.record.first(Art.CLIENT_DATA)
        hidden = int(shape.has_flags(Option.VISIBILITY, _IS_HIDDEN))
        link = self._around.link(client.first(Kind.ACTION, 0))
        names = f'<p:cNvPr hidden="{hidden}" descr="{escape(shape.text(Option.DESCRIPTION))}">{link}</p:cNvPr>'

        def element(tag: str, content: str = "", details: str = "") -> str:
            return f"<p:{tag}><p:nvSpPr>{names}<p:nvPr>{details}</p:nvPr></p:nvSpPr>{_place(shape)}{content}</p:{tag}>"

        def frame(graphic: str) -> str:
            return element("graphicFrame", f"<a:graphic><a:graphicData>{graphic}</a:graphicData></a:graphic>")

        if shape.members and shape.has_flags(Option.TABLE, 1):
            return frame(self._table(shape.members))
        if shape.members:
            return element("grpSp", "".join(map(self._shape, shape.members)))
        if reference := client.first(Kind.OBJECT_REFERENCE):
            if (program := self._programs.get(reference.number())) is None:
                return element("pic", details="<a:videoFile/>")
            return frame(f'<p:oleObj progId="{escape(program)}"/>')
        text = self._text(shape)
        if shape.is_picture and not text.words.strip():
            return element("pic")
        if not text.words and (words := shape.text(Option.WORD_ART)):
            return element("sp", f"<p:txBody><a:p><a:r><a:t>{escape(words)}</a:t></a:r></a:p></p:txBody>")
        if not text.words and not link:
            return ""
        self.roles.add(role := _role(client, text))
        return element("sp", f"<p:txBody>{text.markup()}</p:txBody>", f'<p:ph type="{role}"/>' if role else "")

    def _text(self, shape: Shape) -> Text:
        box = shape.record.first(Art.TEXT)
        if (reference := box.first(Kind.TEXT_REFERENCE)) and reference.number() < len(self._page.texts):
            return Text(self._page.texts[reference.number()], self._numbering(reference.number()), self._around)
        numbering = extensions_of(shape.record.first(Art.CLIENT_DATA), Kind.NUMBERING)
        return Text(box.children, numbering[0] if numbering else Record(), self._around)

    def _table(self, members: list[Shape]) -> str:
        """A table is stored as a group of boxes and lines, so its rows and columns are found from their edges."""
        boxes = [(_box(each), self._text(each)) for each in _leaves(members)]
        cells = [(box, text) for box, text in boxes if text.words or (box[0] < box[2] and box[1] < box[3])]
        lefts, tops = (sorted({box[side] for box, _ in cells}) for side in (0, 1))
        rows: list[dict[int, tuple[str, str]]] = [{} for _ in tops]
        for (left, top, right, bottom), text in cells:
            column, row = bisect_left(lefts, left), bisect_left(tops, top)
            # Neighbours may overlap by a unit, through rounding.
            width, height = bisect_left(lefts, right - 1) - column, bisect_left(tops, bottom - 1) - row
            spans, earlier = rows[row].get(column, (f'gridSpan="{width}" rowSpan="{height}"', ""))
            rows[row][column] = spans, earlier + text.markup()

        def cell(found: tuple[str, str] | None) -> str:
            return f"<a:tc {found[0]}><a:txBody>{found[1]}</a:txBody></a:tc>" if found else "<a:tc/>"

        markup = ("".join(cell(row.get(column)) for column in range(max(row) + 1)) for row in rows)
        return f"<a:tbl>{''.join(f'<a:tr>{row}</a:tr>' for row in markup)}</a:tbl>"


def _leaves(shapes: list[Shape]) -> Iterable[Shape]:
    return (leaf for shape in shapes for leaf in (_leaves(shape.members) if shape.members else [shape]))


def _role(client: Record, text: Text) -> str:
    placeholder = client.first(Kind.PLACEHOLDER).number(4, 1) or client.first(Kind.FOOTER_PLACEHOLDER).number(0, 1)
    if placeholder in _ROLES:
        return _ROLES[placeholder]
    if text.words and text.type in _TITLE_TYPES:
        return "title"
    return "body" if placeholder or (text.words and text.type != _FREE_TEXT_TYPE) else ""


def _box(shape: Shape) -> Box:
    if len(data := shape.record.first(Art.PLACE_IN_GROUP).data) == 16:
        return struct.unpack("<4i", data)
    data = shape.record.first(Art.PLACE).data
    top, left, right, bottom = struct.unpack_from("<4i" if len(data) == 16 else "<4h", data.ljust(8, b"\0"))
    return left, top, right, bottom


def _place(shape: Shape) -> str:
    left, top, right, bottom = (round(edge * _EMU_PER_UNIT) for edge in _box(shape))
    size = f'<a:ext cx="{right - left}" cy="{bottom - top}"/>'
    return f'<p:spPr><a:xfrm><a:off x="{left}" y="{top}"/>{size}</a:xfrm></p:spPr>'
