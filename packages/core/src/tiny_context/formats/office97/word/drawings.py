"""Pictures, text boxes and other shapes."""

from collections.abc import Callable
from html import escape

from tiny_context.formats.office97.container import checksum, number
from tiny_context.formats.office97.records import Art, Option, Record, Shape, picture_digests, shapes_in
from tiny_context.formats.office97.word.file import Story, Table, WordFile

_HAS_FILE_NAME = 0x66


class Drawings:
    def __init__(self, file: WordFile, story_markup: Callable[[int, int], str]) -> None:
        self._file = file
        self._story_markup = story_markup
        data = file.table(Table.DRAWINGS)
        record = Record(data)
        self.pictures = picture_digests(record)
        self._shapes: dict[int, Shape] = {}
        while record.end + 9 <= len(data):
            record = Record(data, record.end + 1)  # one byte says whether it is the body's or the headers'
            self._shapes |= {shape.id: shape for shape in shapes_in(record.first(Art.GROUP).children)}
        anchors = file.entries(Table.BODY_SHAPES, 26) + file.entries(Table.HEADER_SHAPES, 26, Story.HEADERS)
        self._anchors = {each.start: number(each.data, size=4) for each in anchors}
        # The last entry of each table is a spare.
        boxes = file.entries(Table.BOXES, 22, Story.BOXES)[:-1]
        boxes += file.entries(Table.HEADER_BOXES, 22, Story.HEADER_BOXES)[:-1]
        self._boxes = {number(each.data, 14, 4): each for each in boxes if not number(each.data, 8)}

    def floating(self, position: int) -> str:
        shape = self._shapes.pop(self._anchors.get(position, 0), None)
        return f"<w:pict>{self._markup(shape)}</w:pict>" if shape else ""

    def inline(self, offset: int) -> str:
        """`offset` is the picture's, in the data stream."""
        data = self._file.data[offset : offset + number(self._file.data, offset, 4)]
        start = number(data, 4)
        if number(data, 6) == _HAS_FILE_NAME:
            start += 1 + number(data, start, 1)
        shape = Shape(Record(data, start) if start + 8 <= len(data) else Record())
        self.pictures.append(checksum(data[shape.record.end :], f"picture {len(self.pictures) + 1}"))
        return f"<w:pict>{_word_art(shape) or _picture(shape)}</w:pict>"

    def _markup(self, shape: Shape) -> str:
        markup = _picture(shape) if shape.is_picture else _word_art(shape)
        if box := self._boxes.pop(shape.id, None):
            markup += f"<w:txbxContent>{self._story_markup(box.start, box.end)}</w:txbxContent>"
        return markup + "".join(map(self._markup, shape.members))


def _picture(shape: Shape) -> str:
    return f'<shape alt="{escape(shape.text(Option.DESCRIPTION))}"><imagedata r:id="unread"/></shape>'


def _word_art(shape: Shape) -> str:
    words = shape.text(Option.WORD_ART)
    return f'<textpath string="{escape(words)}"/>' if words else ""
