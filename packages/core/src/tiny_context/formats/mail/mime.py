"""Reading a MIME message.

The standard library reads the headers' values and the encodings. Its parser goes through every line of an attachment,
which is too slow for a big mailbox, and it loses the bytes of an attached message. So parts are found here.
"""

import binascii
import codecs
import email.message
import email.policy
import mimetypes
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import collapse_rfc2231_value, parsedate_to_datetime
from typing import cast

from tiny_context.formats.mail.message import HTML, PLAIN, RTF, Attachment, Body, Message, name_after_subject
from tiny_context.model.envelope import Envelope
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import printable
from tiny_context.sources.encodings import detect_encoding

_HEADER = re.compile(rb"([!-9;-~]{1,200})[ \t]?:([^\n]*(?:\n[ \t][^\n]*)*+)\n?")
_STRAY_LINES = re.compile(rb"(?:(?!--|[!-9;-~]{1,200}[ \t]?:)[^\r\n][^\n]*\n){1,5}")
_MAIN_HEADER_AHEAD = re.compile(rb"(?i)(?:[^\r\n][^\n]*\n){0,200}?(?:message-id|mime-version|content-type):")
"""These never open a line of a body, where `From:` and `Subject:` may."""
_BOUNDARY_END = re.compile(rb"(--)?[ \t\r]*(?:\n|\Z)")
_FILE_TYPE = re.compile(rb"content-(?:disposition:|type:(?!\s*(?:text/(?:plain|html)|multipart/alternative)))")
_SHOWN_HEADERS = {"from", "to", "cc", "bcc", "subject", "date", "content-type", "content-transfer-encoding"}
_MESSAGES = ("message/rfc822", "message/global")
_BODIES = {HTML: HTML, RTF: RTF} | dict.fromkeys(
    [PLAIN, "text/enriched", "text/rfc822-headers", "message/delivery-status"], PLAIN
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


def _header_past_damage(data: bytes, at: int) -> re.Match[bytes] | None:
    """A relay may wrap a long header without indenting the rest, which must not hide the sender or the encoding."""
    stray = _STRAY_LINES.match(data, at)
    return _HEADER.match(data, stray.end()) if stray and _MAIN_HEADER_AHEAD.match(data, stray.end()) else None


class _Part(email.message.Message):
    """Its headers, and its content as it is stored."""

    def __init__(self, data: bytes, *, is_cut_off: bool = False) -> None:
        super().__init__()
        self.is_cut_off, self.values_of, end = is_cut_off, dict[str, list[str]](), 0
        while header := _HEADER.match(data, end) or (end and _header_past_damage(data, end)):
            value = header[2].replace(b"\r", b"").replace(b"\n", b"").strip()
            name, text = header[1].decode().lower(), value.decode() if value.isascii() else decoded(value)
            self.values_of.setdefault(name, []).append(text)
            if name.startswith("content-"):
                self.set_raw(name, text)
            end = header.end()
        self.stored = data[end + (2 if data.startswith(b"\r\n", end) else data.startswith(b"\n", end)) :]

    def content(self) -> bytes | None:
        """None if its encoding is damaged."""
        encoding = self.get("content-transfer-encoding", "").lower()
        if encoding == "base64":
            with suppress(binascii.Error):
                return binascii.a2b_base64(self.stored + b"==")
            return None
        if encoding == "quoted-printable":
            # A relay may pad lines, even after a soft line break.
            return binascii.a2b_qp(re.sub(rb"=[ \t]+(?=\r?\n)", b"=", self.stored))
        if encoding in ("", "7bit", "8bit", "binary"):
            return self.stored
        self.set_payload(self.stored.decode("ascii", "surrogateescape"))
        return cast("bytes", self.get_payload(decode=True))

    def children(self) -> list["_Part"]:
        """Empty unless it is a multipart whose boundary comes."""
        if self.get_content_maintype() != "multipart" or not (boundary := self.get_boundary()):
            return []
        mark, children, start = b"\n--" + boundary.encode(errors="replace"), list[_Part](), None
        data, at = b"\n" + self.stored, 0
        while (found := data.find(mark, at)) >= 0:
            at = found + len(mark)
            if ending := _BOUNDARY_END.match(data, at):
                if start is not None:
                    children.append(_Part(data[start:found].removesuffix(b"\r")))
                if ending[1]:
                    return children
                start = ending.end()
        return children if start is None else [*children, _Part(data[start:], is_cut_off=self.is_cut_off)]


def parse(data: bytes) -> Message:
    root = _root(data)
    message = Message(_envelope(root))
    message.other_headers = {name: values for name, values in root.values_of.items() if name not in _SHOWN_HEADERS}
    _read_part(root, message)
    return message


def may_hold_files(data: bytes) -> bool:
    """Far quicker than parsing, and false for most mail."""
    lowered = data.lower()
    return b"name=" in lowered or b"name*" in lowered or _FILE_TYPE.search(lowered) is not None


def parse_headers(data: bytes) -> Envelope:
    return _envelope(_root(data))


def _root(data: bytes) -> _Part:
    data = data.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")
    part = _Part(data.partition(b"\n")[2] if re.match(rb"From (?!:)", data) else data)
    # The last part inherits this, unless a closing boundary follows it.
    part.is_cut_off = part.get_content_maintype() == "multipart"
    return part


def _envelope(part: _Part) -> Envelope:
    def header(name: str) -> str:
        return _words(", ".join(part.values_of.get(name, ())))

    # A display name may itself look like an address.
    sender = part.values_of.get("from", [""])[0]
    addresses = re.findall(r"<([^<>\s]+)>", sender)[-1:] or re.findall(r"[\w.+'=%-]{1,99}@[\w.-]+", sender)
    # As a mailing list's archive spells it.
    addresses = addresses or [f"{user}@{host}" for user, host in re.findall(r"^(\S+) at (\S+\.\w+)(?: \(|$)", sender)]
    return Envelope(
        date=_date(part.values_of.get("date", [""])[0]),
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


def _read_part(part: _Part, message: Message) -> None:
    media_type = part.get_content_type()
    if media_type == "multipart/encrypted" or (
        media_type.endswith("pkcs7-mime") and "enveloped" in str(part.get_param("smime-type", "enveloped")).lower()
    ):
        message.is_encrypted = True
    elif not (children := part.children()):
        _read_leaf(part, media_type, message)
    elif media_type == "multipart/alternative":
        _read_alternatives(children, message)
    else:
        for child in children:
            if media_type == "multipart/digest":
                child.set_default_type("message/rfc822")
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


def _read_leaf(part: _Part, media_type: str, message: Message) -> None:
    if media_type.startswith("multipart/"):
        media_type = PLAIN
    elif part.is_cut_off:
        message.notes.append(Note(Code.DAMAGED, "The message has no closing boundary, so it may be truncated."))
    name, is_attached = _words(part.get_filename() or ""), part.get_content_disposition() == "attachment"
    content = part.content()
    if media_type in _BODIES and not name and not is_attached:
        if content is None:
            message.notes.append(Note(Code.DAMAGED, "A part of the body is damaged, and can't be decoded."))
        else:
            message.bodies.append(_body(part, _BODIES[media_type], content))
    elif not media_type.endswith(_SIGNATURES):
        fault = _CUT_OFF if part.is_cut_off else _GARBLED if content is None else ""
        content = content or b""
        if media_type.endswith("pkcs7-mime"):
            message.notes.append(Note(Code.NOT_READ, "The body lies inside its signature, and is not read."))
        if media_type in _MESSAGES and not name.lower().endswith(".eml"):
            name = name_after_subject(name or parse_headers(content).subject)
        name = name or "attachment" + (mimetypes.guess_extension(media_type) or "")
        reference = "cid:" + part.get("content-id", "").strip("<>")
        is_shown = "content-id" in part and any(reference in body.text for body in message.bodies)
        shown_as = reference if is_shown and media_type.startswith("image/") else ""
        message.attachments.append(Attachment(name, content, fault, shown_as))


def _body(part: _Part, media_type: str, content: bytes) -> Body:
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
