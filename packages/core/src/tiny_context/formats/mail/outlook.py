"""Reading an Outlook message: a compound file with a stream for each property, laid out as [MS-OXMSG] says."""

import codecs
import io
import re
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from enum import IntEnum

import olefile

from tiny_context.formats.mail import mime
from tiny_context.formats.mail.message import HTML, PLAIN, RTF, Attachment, Body, Message, name_after_subject
from tiny_context.model.envelope import Envelope
from tiny_context.model.notes import Code, Note


class _Tag(IntEnum):
    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    AUTHOR_NAME = 0x0042
    START_TIME = 0x0060
    END_TIME = 0x0061
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DISPLAY_BCC = 0x0E02
    DISPLAY_CC = 0x0E03
    DISPLAY_TO = 0x0E04
    DELIVERY_TIME = 0x0E06
    PLAIN_BODY = 0x1000
    RTF_BODY = 0x1009
    HTML_BODY = 0x1013
    MESSAGE_ID = 0x1035
    IN_REPLY_TO = 0x1042
    NAME = 0x3001
    ADDRESS = 0x3003
    CONTENT = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    CONTENT_ID = 0x3712
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    LOCALE = 0x3FF1
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


_UNICODE, _EIGHT_BIT, _BINARY, _STORAGE = "001f", "001e", "0102", "000d"
_TOP_HEADER_BYTES, _ATTACHED_HEADER_BYTES, _ITEM_HEADER_BYTES = 32, 24, 8
_CODE_PAGES = {20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 50220: "iso2022_jp", 51932: "euc_jp"}
_CODE_PAGES |= {51949: "cp949", 54936: "gb18030"} | {28590 + part: f"iso8859-{part}" for part in range(1, 16)}
_LOCALES_OF_CODECS = {
    "cp1250": (0x405, 0x40E, 0x415, 0x418, 0x41A, 0x41B, 0x424),
    "cp1251": (0x402, 0x419, 0x422, 0x423),
    "cp1252": (0x406, 0x407, 0x409, 0x40B, 0x40C, 0x410, 0x413, 0x414, 0x416, 0x41D, 0x809, 0x816, 0xC0A),
}
"""For a message that names no code page. In other locales that of its internet form is the same or near."""
_NO_CONTENT = "it is a link or an embedded object, so the message holds no such file. Open it in Outlook."


class _Properties:
    """Of a message, a recipient or an attachment."""

    def __init__(self, file: olefile.OleFileIO, path: list[str], header_bytes: int) -> None:
        self._file, self._path, self._entries = file, path, file.root.kids_dict
        for name in path:
            self._entries = self._entries[name].kids_dict
        table = self._read("__properties_version1.0")[header_bytes:]
        rows = struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16])
        self._numbers: dict[int, int] = dict(rows)

    def _read(self, name: str) -> bytes:
        if (entry := self._entries.get(name)) is None or not entry.size:
            return b""
        if len(data := bytes(self._file.openstream([*self._path, name]).read())) < entry.size:
            raise EOFError("a stream ends early")
        return data

    def data(self, tag: _Tag, kind: str = _BINARY) -> bytes:
        return self._read(f"__substg1.0_{tag:04x}{kind}")

    def has(self, tag: _Tag, kind: str = _BINARY) -> bool:
        return f"__substg1.0_{tag:04x}{kind}" in self._entries

    def text(self, tag: _Tag, codec: str | None) -> str:
        text = self.data(tag, _UNICODE).decode("utf-16-le", "replace")
        return (text or mime.decoded(self.data(tag, _EIGHT_BIT), codec)).rstrip("\0").replace("\r\n", "\n")

    def number(self, tag: _Tag) -> int:
        return self._numbers.get(tag, 0) & 0xFFFFFFFF

    def time(self, tag: _Tag) -> str:
        with suppress(OverflowError):
            if ticks := self._numbers.get(tag):
                return str(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10_000_000))
        return ""

    def codec(self, tag: _Tag) -> str | None:
        with suppress(LookupError):
            return codecs.lookup(_CODE_PAGES.get(self.number(tag), f"cp{self.number(tag)}")).name
        return None

    def items(self, prefix: str) -> list["_Properties"]:
        names = sorted(name for name in self._entries if name.startswith(prefix))
        return [_Properties(self._file, [*self._path, name], _ITEM_HEADER_BYTES) for name in names]

    def attached_message(self) -> "_Properties | None":
        entry = self._entries.get(name := f"__substg1.0_{_Tag.CONTENT:04x}{_STORAGE}")
        if entry is None or "__properties_version1.0" not in entry.kids_dict:
            return None
        return _Properties(self._file, [*self._path, name], _ATTACHED_HEADER_BYTES)


def parse(data: bytes) -> Message:
    # At a lower level of strictness, a truncated file would only seem to have fewer properties.
    with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as file:
        return _Reader(_Properties(file, [], _TOP_HEADER_BYTES)).message()


class _Reader:
    def __init__(self, properties: _Properties) -> None:
        self._properties = properties
        locale = properties.number(_Tag.LOCALE)
        of_locale = next((codec for codec, locales in _LOCALES_OF_CODECS.items() if locale in locales), None)
        # A message that was sent as UTF-8 is still stored in a legacy code page.
        as_sent = None if (codec := properties.codec(_Tag.INTERNET_CODE_PAGE)) == "utf-8" else codec
        self._codec = properties.codec(_Tag.CODE_PAGE) or of_locale or as_sent

    def _text(self, *tags: _Tag, of: _Properties | None = None) -> str:
        """The first of some properties that has a value, on one line."""
        texts = ((of or self._properties).text(tag, self._codec) for tag in tags)
        return " ".join(next(filter(None, texts), "").split())

    def message(self) -> Message:
        message = Message(self._envelope())
        self._read_body(message)
        message.attachments = [self._attachment(each, message) for each in self._properties.items("__attach_")]
        kind = self._text(_Tag.MESSAGE_CLASS)
        if ".smime" in kind.lower() and len(message.attachments) == 1:
            return _unwrapped(message)
        message.is_encrypted = any(each.name.endswith((".rpmsg", ".pgp-encrypted")) for each in message.attachments)
        if re.match(r"(?i)IPM\.(?:Appointment|Schedule|Contact|Task|DistList|Activity)", kind):
            times = " to ".join(filter(None, map(self._properties.time, (_Tag.START_TIME, _Tag.END_TIME))))
            message.bodies[:0] = [Body(PLAIN, f"When: {times}")] if times else []
            message.notes.append(Note(Code.NOT_READ, f"This is an Outlook {kind} item: its other fields are not read."))
        return message

    def _envelope(self) -> Envelope:
        properties = self._properties
        written = properties.text(_Tag.TRANSPORT_HEADERS, self._codec)
        sent = mime.parse_headers(re.sub(r"\AMicrosoft Mail.*\n", "", written).encode(errors="replace"))
        address = self._address(_Tag.AUTHOR_SMTP_ADDRESS, _Tag.AUTHOR_ADDRESS) or sent.sender_address
        address = address or self._address(_Tag.SENDER_SMTP_ADDRESS, _Tag.SENDER_ADDRESS)
        recipients: dict[int, list[str]] = {}
        for each in properties.items("__recip_"):
            person = _person(self._text(_Tag.NAME, of=each), self._address(_Tag.SMTP_ADDRESS, _Tag.ADDRESS, of=each))
            recipients.setdefault(each.number(_Tag.RECIPIENT_TYPE) & 0xF, []).append(person)
        to, cc, bcc = (
            ", ".join(recipients.get(kind, [])) or self._text(tag)
            for kind, tag in enumerate((_Tag.DISPLAY_TO, _Tag.DISPLAY_CC, _Tag.DISPLAY_BCC), 1)
        )
        return Envelope(
            date=sent.date or properties.time(_Tag.SUBMIT_TIME) or properties.time(_Tag.DELIVERY_TIME),
            sender=_person(self._text(_Tag.AUTHOR_NAME, _Tag.SENDER_NAME), address) or sent.sender,
            sender_address=address.lower(),
            to=to or sent.to,
            cc=cc or sent.cc,
            bcc=bcc,
            subject=self._text(_Tag.SUBJECT),
            message_id=self._text(_Tag.MESSAGE_ID) or sent.message_id,
            in_reply_to=self._text(_Tag.IN_REPLY_TO) or sent.in_reply_to,
        )

    def _address(self, *tags: _Tag, of: _Properties | None = None) -> str:
        """Exchange's own addresses, which start with a slash, mean nothing to a reader."""
        return next((text for tag in tags if "@" in (text := self._text(tag, of=of)) and text[0] != "/"), "")

    def _read_body(self, message: Message) -> None:
        properties = self._properties
        codec = properties.codec(_Tag.INTERNET_CODE_PAGE)
        html = mime.decoded(properties.data(_Tag.HTML_BODY), codec) or properties.text(_Tag.HTML_BODY, codec)
        plain = properties.text(_Tag.PLAIN_BODY, self._codec)
        rtf = ""
        if not html and (packed := properties.data(_Tag.RTF_BODY)):
            from compressed_rtf import decompress

            # The library raises a bare Exception for damage, and the plain body is then all that there is.
            try:
                rtf = decompress(packed).decode("latin-1")
            except Exception:
                if not plain:
                    raise
        is_copy_of_plain = plain and "\\fromtext" in rtf[:200]
        versions = [Body(HTML, html), Body(RTF, "" if is_copy_of_plain else rtf), Body(PLAIN, plain)]
        versions = [each for each in versions if each.text.strip()]
        message.bodies, message.other_bodies = versions[:1], versions[1:]

    def _attachment(self, item: _Properties, message: Message) -> Attachment:
        if attached := item.attached_message():
            inner = _Reader(attached).message()
            name = name_after_subject(inner.headers.subject)
            return Attachment(name, _as_mime(inner))
        name = self._text(_Tag.FILE_NAME, _Tag.SHORT_FILE_NAME, _Tag.NAME, of=item) or "attachment"
        reference = self._text(_Tag.CONTENT_ID, of=item)
        is_shown = bool(reference) and any(f"cid:{reference}" in body.text for body in message.bodies)
        fault = "" if item.has(_Tag.CONTENT) else _NO_CONTENT
        return Attachment(name, item.data(_Tag.CONTENT), fault, f"cid:{reference}" if is_shown else "")


def _person(name: str, address: str) -> str:
    name = name.strip("'")
    if name.lower() in ("", address.lower()):
        return address
    name = name.removesuffix(f" <{address}>")
    name = f'"{name}"' if "," in name and '"' not in name else name
    return f"{name} <{address}>" if address else name


def _unwrapped(message: Message) -> Message:
    """Outlook keeps a signed or encrypted message whole, as its only attachment."""
    content = message.attachments[0].content
    if re.match(rb"[\w-]+:", content):
        inner = mime.parse(content)
        inner.headers = message.headers
        return inner
    # The object identifier of PKCS #7 enveloped data.
    message.is_encrypted = bytes.fromhex("2a864886f70d010703") in content[:32]
    return message


def _as_mime(message: Message) -> bytes:
    """An attached message is no file of its own in Outlook's format, so it is made into one."""
    written, envelope = EmailMessage(), message.headers
    headers = {"From": envelope.sender, "To": envelope.to, "Cc": envelope.cc, "Bcc": envelope.bcc}
    headers |= {"Subject": envelope.subject, "Date": envelope.date, "Message-ID": envelope.message_id}
    written.make_mixed()
    for media_type, text in message.bodies:
        content = text.encode("latin-1" if media_type == RTF else "utf-8", "replace")
        written.add_attachment(content, *media_type.split("/"), disposition="inline", params={"charset": "utf-8"})
    for name, content, fault, _ in message.attachments:
        if not fault:
            written.add_attachment(content, "application", "octet-stream", filename=name)
    if message.is_encrypted:
        written.add_attachment(b"", "application", "pkcs7-mime")
    # Written as they stand, since the library would rewrite or refuse a name that has no address.
    lines = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
    return lines.encode(errors="replace") + written.as_bytes()
