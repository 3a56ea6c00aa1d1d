"""Writing messages out as a Document: each under a heading, with its headers and then its body."""

from collections import defaultdict
from itertools import accumulate, chain, groupby

from tiny_context.formats.mail.bodies import Line, Rendering
from tiny_context.formats.mail.history import quoted_paragraphs
from tiny_context.formats.mail.pictures import at_hand
from tiny_context.model.document import Document, DocumentBuilder, Span, TableSpan
from tiny_context.model.envelope import Envelope
from tiny_context.model.locator import Unit
from tiny_context.model.notes import Note


class MessageWriter:
    """A block is a paragraph, or in a mailbox a whole message."""

    def __init__(self, unit: Unit) -> None:
        self._builder = DocumentBuilder(unit)
        self._quoted: list[Span] = []
        self._tables: list[TableSpan] = []
        self._unshown: defaultdict[str, list[str]] = defaultdict(list)

    def write(self, envelope: Envelope, body: Rendering, picture_paths: dict[str, str]) -> None:
        builder = self._builder
        headers = envelope.header_lines or [envelope.title]
        texts = [*headers, *(line.text for line in body.lines)]
        starts = list(accumulate((len(text) + 1 for text in texts), initial=builder.size))
        builder.add_heading(envelope.title, 1, builder.size, kind="message")
        pictures = [*([] for _ in headers), *(at_hand(line.pictures, picture_paths) for line in body.lines)]
        if builder.unit is Unit.PARAS:
            for text, own in zip(texts, pictures, strict=True):
                builder.add_block(text, own)
        else:
            builder.add_block("\n".join(texts), list(chain.from_iterable(pictures)))
        self._mark(body.lines, starts[len(headers) :])
        for what, items in body.unshown.items():
            self._unshown[what] += items

    def _mark(self, lines: list[Line], starts: list[int]) -> None:
        quoted = quoted_paragraphs([line.text for line in lines])
        for is_quoted, run in groupby(range(len(lines)), quoted.__getitem__):
            if is_quoted:
                indexes = list(run)
                self._quoted.append(Span(starts[indexes[0]], starts[indexes[-1] + 1]))
        # A quotation with an answer below it stays under the same heading, so that a hit can show both.
        if quoted and quoted[-1]:
            self._builder.add_heading("Quoted history", 2, self._quoted[-1].start)
        for at, line in enumerate(lines):
            if line.heading and not quoted[at]:
                self._builder.add_heading(line.heading, line.level + 1, starts[at])
            if line.table:
                self._tables.append(TableSpan(starts[at], *(starts[min(at + rows, len(lines))] for rows in line.table)))

    def finish(self, notes: list[Note]) -> Document:
        notes = list(dict.fromkeys(notes))
        return self._builder.finish(quoted=self._quoted, tables=self._tables, unshown=dict(self._unshown), notes=notes)
