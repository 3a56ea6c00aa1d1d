"""A message, whether it was stored as MIME or by Outlook."""

import re
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

from tiny_context.model.envelope import Envelope
from tiny_context.model.notes import Note
from tiny_context.reply.phrases import one_line
from tiny_context.sources.members import unique_paths

PLAIN, HTML, RTF = "text/plain", "text/html", "text/rtf"
ENCRYPTED = "the message is encrypted. Open it in a mail program that has the key, and save a decrypted copy."


class Body(NamedTuple):
    media_type: str
    text: str
    """RTF has a character for each of its bytes."""


class Attachment(NamedTuple):
    name: str
    content: bytes
    fault: str = ""
    shown_as: str = ""
    """For a picture that the body shows, the address by which it does so."""


@dataclass
class Message:
    headers: Envelope
    bodies: list[Body] = field(default_factory=list)
    """Shown one after another."""
    attachments: list[Attachment] = field(default_factory=list)
    other_headers: dict[str, list[str]] = field(default_factory=dict)
    other_bodies: list[Body] = field(default_factory=list)
    """The alternatives that are not shown."""
    notes: list[Note] = field(default_factory=list)
    is_encrypted: bool = False

    def files(self, number: int | None = None) -> dict[str, Attachment]:
        """By their paths inside the file. `number` is the message's own in a mailbox."""
        names = (re.sub(r"[/\\]", "_", one_line(each.name, 1_000)) for each in self.attachments)
        paths = (f"{number}/{path}" if number else path for path in unique_paths(names))
        return dict(zip(paths, self.attachments, strict=True))

    def envelope(self, number: int | None = None) -> Envelope:
        paths = tuple(path for path, each in self.files(number).items() if not each.shown_as)
        return self.headers._replace(attachments=paths, number=number)

    def picture_paths(self, number: int | None = None) -> dict[str, str]:
        """By the address in the body."""
        return {each.shown_as: path for path, each in self.files(number).items() if each.shown_as}

    def fingerprints(self, number: int | None = None) -> dict[str, list[str]]:
        def checksum(text: str) -> int:
            return zlib.crc32(text.encode(errors="replace"))

        where = f" of message {number}" if number else ""
        return {
            "Attachments": [f"{zlib.crc32(each.content)}\t{path}" for path, each in self.files(number).items()],
            "Other headers": [f"{checksum(str(each))}\t{each[0]}{where}" for each in self.other_headers.items()],
            "Other versions of the body": [f"{checksum(text)}\t{kind}{where}" for kind, text in self.other_bodies],
        }


def name_after_subject(subject: str) -> str:
    """For an attached message. It has none of the characters that a shell or a glob would take for its own."""
    return (" ".join(re.sub(r"[^\w.,+-]", " ", subject).split())[:60].strip(" .") or "message") + ".eml"
