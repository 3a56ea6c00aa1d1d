"""The views of a file that is one message."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from tiny_context.formats.declaration import OLE_SIGNATURE
from tiny_context.formats.mail import mime
from tiny_context.formats.mail.bodies import render
from tiny_context.formats.mail.layout import MessageWriter
from tiny_context.formats.mail.message import ENCRYPTED, Message
from tiny_context.model.document import Document
from tiny_context.model.envelope import Envelope
from tiny_context.model.grid import Grid
from tiny_context.model.locator import Unit
from tiny_context.reply.phrases import count, one_line
from tiny_context.sources.members import Member
from tiny_context.sources.source import Source

_OUTLOOK_ATTACHMENT = "__attach_".encode("utf-16-le")


def _parsed(source: Source) -> Message:
    with source.reading():
        if not source.head.startswith(OLE_SIGNATURE):
            return mime.parse(source.read_bytes())
        from tiny_context.formats.mail import outlook

        return outlook.parse(source.read_bytes())


def _unlocked(source: Source) -> Message:
    if (message := _parsed(source)).is_encrypted:
        raise source.locked(ENCRYPTED)
    return message


def read_document(source: Source) -> Document:
    message, writer = _unlocked(source), MessageWriter(Unit.PARAS)
    writer.write(message.envelope(), body := render(source, message.bodies), message.picture_paths())
    return writer.finish([*message.notes, *body.notes])


def read_grids(source: Source) -> list[Grid]:
    grids = render(source, _unlocked(source).bodies, with_grids=True).grids
    return [replace(grid, name=str(number), locator=None) for number, grid in enumerate(grids, 1)]


@contextmanager
def read_members(source: Source) -> Iterator[list[Member]]:
    data = source.read_bytes()
    if not (_OUTLOOK_ATTACHMENT in data.lower() if data.startswith(OLE_SIGNATURE) else mime.may_hold_files(data)):
        yield []
        return
    message = _parsed(source)
    yield [
        Member(path, len(each.content), source.stamp.mtime_ns, partial(io.BytesIO, each.content), each.fault)
        for path, each in message.files().items()
        if not message.is_encrypted
    ]


def read_envelopes(source: Source) -> Iterator[Envelope]:
    yield _parsed(source).envelope()


def glance(source: Source) -> str:
    envelope = _unlocked(source).envelope()
    attached = f", {count(len(envelope.attachments), 'attachment')}" if envelope.attachments else ""
    return one_line(envelope.title, 120) + attached


def fingerprints(source: Source) -> dict[str, list[str]]:
    return _parsed(source).fingerprints()
