"""A notebook's cells as a Document, without the execution counts that change each time it is run."""

import re
from base64 import b64decode
from typing import Any

from tiny_context.formats.markdown.reader import headings_in
from tiny_context.formats.notebook.outputs import Output, Outputs, bitmap_in, joined
from tiny_context.formats.values.json import read_json
from tiny_context.model.context import hint
from tiny_context.model.document import Document, DocumentBuilder
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Embedded
from tiny_context.model.values import Problem
from tiny_context.reply.phrases import count, listing, one_line
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_SHOWN_LINES, _SHOWN_CHARACTERS = 8, 600
"""At each end of a long output."""


def read_document(source: Source) -> Document:
    notebook = _load(source)
    metadata = notebook.get("metadata") or {}
    language = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language") or ""
    writer = _Writer(source, language)
    for cell in _cells(notebook):
        writer.add(cell)
    return writer.finish()


def _cells(notebook: dict[str, Any]) -> list[dict[str, Any]]:
    """Before version 4, they were kept in worksheets."""
    return [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]


def read_picture(source: Source, address: str) -> bytes:
    cell, output = map(int, address.split("/"))
    return b64decode(bitmap_in(_cells(_load(source))[cell - 1]["outputs"][output]))


def glance(source: Source) -> str:
    title = re.search(r'"#{1,3} +([^"\\]+)', source.sample.partition('"cell_type": "code"')[0])
    return one_line(title[1], 70) if title else "notebook"


def _load(source: Source) -> dict[str, Any]:
    def refuse(problem: Problem) -> None:
        if problem.severity == "error" and not problem.harmless:
            advice = f"For every problem: {hint('validate_file', path=source.name)}"
            raise source.error(f"not valid JSON at {problem.position}: {problem.message}. {advice}")

    if not source.head:
        return {"cells": []}
    notebook = next((each.value for each in list(read_json(source, refuse))), None)
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells", notebook.get("worksheets")), list):
        raise source.error("this is JSON with no list of cells, so it is no notebook. Name it .json to read it.")
    return notebook


class _Writer:
    def __init__(self, source: Source, language: str) -> None:
        self._source = source
        self._language = language
        self._builder = DocumentBuilder(Unit.PARAS)
        self._outputs = Outputs(source)
        self._long_outputs: list[tuple[str, str]] = []
        """The title and the whole text of each that was cut short."""
        self._errors: list[str] = []

    def add(self, cell: dict[str, Any]) -> None:
        number = len(self._builder.starts) + 1
        place, kind = f"cell {number}", cell.get("cell_type")
        text = joined(cell.get("source", cell.get("input"))).replace("\r\n", "\n").rstrip("\n")
        text = self._outputs.without_embedded_data(text, place)
        for attachment in (cell.get("attachments") or {}).values():
            self._outputs.record(attachment, place)
        if kind == "heading":
            text = f"{'#' * min(cell.get('level', 1), 6)} {text}"
        if kind in ("markdown", "heading"):
            self._add_headings(text)
        else:
            outputs = list(self._outputs.read(cell.get("outputs") or [], place))
            if any(each.is_error for each in outputs):
                self._errors.append(str(Locator.of(Unit.PARAS, number)))
            code = _fenced(text, self._language if kind == "code" else "raw")
            text = "\n".join([code, *map(self._shortened, outputs)])
        stored = enumerate(cell.get("outputs") or [])
        self._builder.add_block(text + "\n", [Embedded(f"{number}/{at}") for at, each in stored if bitmap_in(each)])

    def _add_headings(self, text: str) -> None:
        for heading in headings_in(text):
            self._builder.add_heading(heading.title, heading.level, self._builder.size + heading.start)

    def _shortened(self, output: Output) -> str:
        lines, text = output.text.split("\n"), output.text
        head = "\n".join(lines[:_SHOWN_LINES])[:_SHOWN_CHARACTERS]
        tail = "\n".join(lines[-_SHOWN_LINES:])[-_SHOWN_CHARACTERS:]
        # A cut within a line could leave part of a number, which would read as another.
        head = head if text[len(head) : len(head) + 1] == "\n" else re.sub(r"\S*\Z", "", head)
        tail = tail if text[-len(tail) - 1 : -len(tail)] == "\n" else re.sub(r"\A\S*", "", tail)
        if len(text) > len(head) + len(tail) + _SHOWN_CHARACTERS:
            name = f"Long output {len(self._long_outputs) + 1}"
            section = f" ({self._builder.headings[-1].title})" if self._builder.headings else ""
            self._long_outputs.append((name + section, text))
            cut = f'[… cut short: all {count(len(lines), "line")} are under the heading "{name}"]'
            text = "\n".join(filter(None, [head, cut, tail]))
        return f"{output.label}\n{text}".rstrip()

    def finish(self) -> Document:
        builder, cells = self._builder, len(self._builder.starts)
        title = builder.headings[0].title if builder.headings and builder.headings[0].level == 1 else ""
        if self._long_outputs:
            builder.add_heading("Long outputs", 1, builder.add_block("Long outputs").start, kind="margin")
        for name, text in self._long_outputs:
            builder.add_heading(name, 2, builder.add_block(f"{name}\n{text}").start, kind="margin")
        notes = [Note(Code.METHOD, f"{count(cells, 'cell')}; a paragraph's number is its cell's.")]
        if self._errors:
            notes.append(Note(Code.METHOD, f"Cells that ended in an error: {listing(self._errors, 10)}."))
        return builder.finish(
            title=title,
            source_lines=_cell_lines(self._source),
            unshown={"Images and other outputs with no text": self._outputs.unshown},
            outline_notes=notes,
        )


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _cell_lines(source: Source) -> list[int]:
    """The line of the file on which each cell states its type."""
    lines = [1]
    for before in read_text(source).split('"cell_type"')[:-1]:
        lines.append(lines[-1] + before.count("\n"))
    return lines[1:]
