"""Reading a MIME message with the standard library's parser, which reads on past the faults of real mail."""

import codecs
import email.message
import email.policy
import mimetypes
import re
from contextlib import suppress
from datetime import UTC, datetime
from email import errors
from email.parser import BytesParser
from email.utils import collapse_rfc2231_value, parsedate_to_datetime

from tiny_context.formats.mail.message import HTML, PLAIN, RTF, Attachment, Body, Message, name_after_subject
from tiny_context.model.envelope import Envelope
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import printable
from tiny_context.sources.encodings import detect_encoding

_SHOWN_HEADERS = {"from", "to", "cc", "bcc", "subject", "date", "content-type", "content-transfer-encoding"}
_MESSAGES = ("whole-message/rfc822", "whole-message/global")
_BODIES = {HTML: HTML, RTF: RTF} | dict.fromkeys(
    [PLAIN, "text/enriched", "text/rfc822-headers", "whole-message/delivery-status"], PLAIN
)
_SIGNATURES = ("pkcs7-signature", "pgp-signature")
_WIDER_CODECS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}
"""Mail programs write the wider encoding under the narrower one's name."""
_CUT_OFF = "the message is cut off before this file ends. Get a complete copy."
_GARBLED = "its base64 encoding is damaged. Get a complete copy of the message."


def decoded(data: bytes, charset: str | None = None) -> str:
    """Text that declares no usable encoding is treated like a text file."""
    with suppress(LookupError, ValueError):
        if (codec := codecs.lookup(charset or "ascii").name) != "ascii" or data.isascii():
            return data.decode(_WIDER_CODECS.get(codec, codec), "replace")
    codec, bom, _ = detect_encoding(data[:1024], [data])
    return data[bom:].decode(codec, "replace")


class _Part(email.message.Message):
    is_cut_off = False

    def get_content_type(self) -> str:
        """The parser would take an attached message apart, and lose its bytes."""
        media_type = super().get_content_type()
        return f"whole-{media_type}" if media_type.startswith("message/") else media_type


class _Policy(email.policy.Compat32):
    """The default policy parses every header that it looks at, which takes many times as long."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        value = value if value.isascii() else decoded(value.encode("ascii", "surrogateescape"))
        return value.replace("\r", "").replace("\n", "").strip()


_PARSER = BytesParser(_Part, policy=_Policy())


def parse(data: bytes) -> Message:
    root = _PARSER.parsebytes(data.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n"))
    message = Message(_envelope(root))
    message.other_headers = [each for each in root.raw_items() if each[0].lower() not in _SHOWN_HEADERS]
    if _has_defect(root, errors.CloseBoundaryNotFoundDefect):
        message.notes.append(Note(Code.DAMAGED, "The message has no closing boundary, so it may be truncated."))
        *_, last = root.walk()
        last.is_cut_off = True
    _read_part(root, message)
    return message


def parse_headers(data: bytes) -> Envelope:
    end = re.search(rb"\n\r?\n", data)
    return _envelope(_PARSER.parsebytes(data[: end.end() if end else None], headersonly=True))


def _envelope(part: email.message.Message) -> Envelope:
    def header(name: str) -> str:
        return _words(", ".join(part.get_all(name, [])))

    # A display name may itself look like an address.
    sender = part.get("from", "")
    addresses = re.findall(r"<([^<>\s]+)>", sender)[-1:] or re.findall(r"[\w.+'=%-]{1,99}@[\w.-]+", sender)
    return Envelope(
        date=_date(part.get("date", "")),
        sender=header("from"),
        sender_address=addresses[0].lower() if addresses else "",
        to=header("to"),
        cc=header("cc"),
        bcc=header("bcc"),
        subject=header("subject"),
        message_id=header("message-id"),
        in_reply_to=header("in-reply-to"),
    )


def _words(value: str) -> str:
    if "=?" in value:
        value = str(email.policy.default.header_factory("subject", value))
    return " ".join(printable(value).split())


def _date(written: str) -> str:
    """A date that can't be read is kept as it was written."""
    for read in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            time = read(written)
            return (time.replace(tzinfo=UTC) if "-0000" in written else time).isoformat(" ", "seconds")
    return _words(written)


def _has_defect(part: email.message.Message, defect: type[errors.MessageDefect]) -> bool:
    return any(isinstance(each, defect) for each in part.defects)


def _read_part(part: _Part, message: Message) -> None:
    media_type, children = part.get_content_type(), part.get_payload() if part.is_multipart() else None
    if media_type == "multipart/encrypted" or (
        media_type.endswith("pkcs7-mime") and "enveloped" in str(part.get_param("smime-type", "enveloped")).lower()
    ):
        message.is_encrypted = True
    elif not isinstance(children, list):
        _read_leaf(part, message)
    elif media_type == "multipart/alternative":
        _read_alternatives([each for each in children if isinstance(each, _Part)], message)
    else:
        for child in children:
            assert isinstance(child, _Part)
            _read_part(child, message)


def _read_alternatives(parts: list[_Part], message: Message) -> None:
    """HTML is what the reader saw: the plain version has no tables or struck-out text, and may be a mere notice."""
    versions = []
    for part in parts:
        version = Message(message.headers, attachments=message.attachments, notes=message.notes)
        _read_part(part, version)
        message.other_bodies += version.other_bodies
        versions.append([body for body in version.bodies if body.text.strip()])
    best = max(versions, key=lambda bodies: (any(each.media_type == HTML for each in bodies), bool(bodies)), default=[])
    message.bodies += best
    message.other_bodies += [body for bodies in versions if bodies is not best for body in bodies]


def _read_leaf(part: _Part, message: Message) -> None:
    # A multipart whose boundary never comes is one text.
    media_type = PLAIN if part.get_content_maintype() == "multipart" else part.get_content_type()
    name, is_attached = _words(part.get_filename() or ""), part.get_content_disposition() == "attachment"
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    is_garbled = _has_defect(part, errors.InvalidBase64LengthDefect)
    if media_type in _BODIES and not name and not is_attached:
        if is_garbled:
            message.notes.append(Note(Code.DAMAGED, "A part of the body is damaged, and can't be decoded."))
        else:
            message.bodies.append(_body(part, _BODIES[media_type], content))
    elif not media_type.endswith(_SIGNATURES):
        if media_type in _MESSAGES and not name.lower().endswith(".eml"):
            name = name_after_subject(name or parse_headers(content).subject)
        name = name or "attachment" + (mimetypes.guess_extension(media_type) or "")
        fault = _CUT_OFF if part.is_cut_off else _GARBLED if is_garbled else ""
        reference = "cid:" + part.get("content-id", "").strip("<>")
        is_shown = "content-id" in part and any(reference in body.text for body in message.bodies)
        message.attachments.append(Attachment(name, content, fault, is_shown and media_type.startswith("image/")))


def _body(part: email.message.Message, media_type: str, content: bytes) -> Body:
    def has_parameter(name: str, value: str) -> bool:
        return collapse_rfc2231_value(part.get_param(name, "")).lower() == value

    if media_type == RTF:
        return Body(RTF, content.decode("latin-1"))
    text = decoded(content, part.get_content_charset()).replace("\r\n", "\n")
    if has_parameter("format", "flowed"):
        text = _unflowed(text, deletes_space=has_parameter("delsp", "yes"))
    return Body(media_type, text)


def _unflowed(text: str, *, deletes_space: bool) -> str:
    """In flowed text a line that ends in a space runs on, unless the depth of quotation changes."""
    pieces, open_depth = [], None
    for line in text.split("\n"):
        depth = len(line) - len(words := line.lstrip(">"))
        if depth != open_depth:
            pieces.append("\n" + "> " * depth)
        words = words.removeprefix(" ")
        open_depth = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if deletes_space and open_depth is not None else words)
    return "".join(pieces)
