"""Opening the attachments that only wrap a message's own body and files."""

import re

from tiny_context.formats.mail.message import HTML, Attachment, Message
from tiny_context.model.notes import Code, Note

_TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
_WORDS_COMPARED = 200


def unwrapped(message: Message) -> Message:
    message.attachments = [file for each in message.attachments for file in _files_in(each, message)]
    return message


def _files_in(attachment: Attachment, message: Message) -> list[Attachment]:
    """A formatted body goes to `message`, which mostly has only a plain copy of it."""
    if attachment.fault or not attachment.content.startswith(_TNEF_SIGNATURE):
        return [attachment]
    from tiny_context.formats.mail import tnef

    # The library that unpacks its RTF raises a bare Exception for damage.
    try:
        inner = tnef.parse(attachment.content)
    except MemoryError:
        raise
    except Exception:
        message.notes.append(Note(Code.DAMAGED, f"{attachment.name} is damaged, so the files in it are not read."))
        return [attachment]
    message.notes += inner.notes
    if inner.bodies and not any(body.media_type == HTML for body in message.bodies):
        _take_body(inner, message)
    else:
        message.other_bodies += inner.bodies
    return inner.attachments


def _take_body(inner: Message, message: Message) -> None:
    """The plain text stays unless it is a copy, since a wrapper may have been passed on with another message."""
    formatted = inner.bodies[0].text
    words = [word for body in message.bodies for word in re.findall(r"[A-Za-z0-9]+", body.text)][:_WORDS_COMPARED]
    is_copy = sum(word in formatted for word in words) >= 0.9 * len(words)
    if is_copy and (words or not any(body.text.strip() for body in message.bodies)):
        message.other_bodies += message.bodies
        message.bodies = []
    message.bodies += inner.bodies
