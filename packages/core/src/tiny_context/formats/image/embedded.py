"""The text of the pictures inside a document, by OCR. It follows each picture's mark, in the same block."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from tiny_context.formats import ocr
from tiny_context.formats.ocr.recognised import BLANK, Greys, Recognised
from tiny_context.model.document import (
    CELL_SEPARATOR,
    NO_TEXT_LAYER,
    NOT_YET_RECOGNISED,
    PICTURE_MARKS,
    RECOGNISED,
    Document,
)
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Embedded
from tiny_context.reply.phrases import number_ranges
from tiny_context.sources.source import Source

_LEAST_WIDTH, _LEAST_HEIGHT, _LEAST_PIXELS = 300, 40, 60_000
"""A smaller picture is a logo or an icon."""
_MARK = re.compile(rf"(?:{PICTURE_MARKS.pattern})(?:(?<=:)[^]\n]*]?)?")


def add_picture_text(source: Source, document: Document) -> Document:
    if not ocr.is_installed():
        return _with_advice(document)
    every = dict.fromkeys(each for pictures in document.pictures.values() for each in pictures)
    if not (drawings := {repr(each): partial(_draw, source, each) for each in every if _is_large(source, each)}):
        return document
    from tiny_context.formats.ocr.batch import recognise_all

    known = recognise_all(source, drawings, drawings)
    texts = {name: _laid_out(found) for name, found in known.items() if found.has_words}
    unread = drawings.keys() - known.keys()
    source.is_partly_read |= bool(unread)
    read, waiting = (
        [number for number, pictures in document.pictures.items() if any(repr(each) in names for each in pictures)]
        for names in (texts, unread)
    )
    insertions = [each for number in read for each in _insertions(document, number, texts)]
    marks = {
        number: mark.replace(NO_TEXT_LAYER, RECOGNISED) for number, mark in document.marks.items() if number in read
    }
    for number in waiting:
        marks[number] = document.marks.get(number, "").replace(NO_TEXT_LAYER, NOT_YET_RECOGNISED) or NOT_YET_RECOGNISED
    notes = [note for note in document.notes if note.code is not Code.NO_TEXT_LAYER or not (read or waiting)]
    for code, numbers, text in ((Code.NOT_YET_RECOGNISED, waiting, ocr.WAITING), (Code.RECOGNISED, read, ocr.READ)):
        if numbers:
            place = f"{document.unit} {number_ranges(numbers, 8)}"
            notes.append(Note(code, text.format(f"pictures in {place}"), place))
    return replace(document.with_insertions(insertions), marks=document.marks | marks, notes=notes)


def _with_advice(document: Document) -> Document:
    """Where there is nothing but pictures."""
    notes = [
        note._replace(text=f"{note.text} {ocr.HOW_TO_ADD}") if note.code is Code.NO_TEXT_LAYER else note
        for note in document.notes
    ]
    if sum(NO_TEXT_LAYER in mark for mark in document.marks.values()) == document.block_count:
        notes.append(Note(Code.NO_TEXT_LAYER, f"{NO_TEXT_LAYER}: it is only images. {ocr.HOW_TO_ADD}"))
    return replace(document, notes=notes)


def _stored(source: Source, picture: Embedded) -> bytes:
    assert source.format.picture
    with source.reading():
        return source.format.picture(source, picture.address)


def _is_large(source: Source, picture: Embedded) -> bool:
    """A picture that can't be decoded keeps its bare mark, and the document is read all the same."""
    from tiny_context.formats.image.frames import opened

    with suppress(UnreadableFile), opened(source, _stored(source, picture)) as image:
        width, height = image.size
        return width >= _LEAST_WIDTH and height >= _LEAST_HEIGHT and width * height >= _LEAST_PIXELS
    return False


def _draw(source: Source, picture: Embedded) -> Greys:
    from tiny_context.formats.image.frames import decode

    with suppress(UnreadableFile):
        greys = Greys.of(decode(source, _stored(source, picture), picture.margins))
        return greys if greys.is_like_paper else BLANK
    return BLANK


def _laid_out(found: Recognised) -> str:
    from tiny_context.formats.pdf.document import lay_out
    from tiny_context.formats.pdf.opening import blank
    from tiny_context.formats.pdf.scans import blank_page, replace_page

    with blank(1) as pdf:
        replace_page(page := blank_page(pdf, 1), found)
        return "\n".join(line.text for line in lay_out([page])[0])


def _insertions(document: Document, number: int, texts: dict[str, str]) -> Iterator[tuple[int, str]]:
    """A block may also mark drawings, which can't be told from its pictures. Then all follow its last mark."""
    start, end = document.block_span(number - 1)
    pictures = document.pictures[number]
    places = [found.end() for found in _MARK.finditer(document.text, start, end)]
    if len(places) != len(pictures):
        places = [places[-1] if places else end - 1] * len(pictures)
    for at, picture in zip(places, pictures, strict=True):
        if not (text := texts.get(repr(picture))):
            continue
        if any(table.start <= at < table.end for table in document.tables):
            yield at, f" [{RECOGNISED}] " + text.replace(CELL_SEPARATOR, "; ").replace("\n", " / ")
        else:
            yield at, f" [{RECOGNISED}]\n{text}" + ("" if document.text[at] == "\n" else "\n")
