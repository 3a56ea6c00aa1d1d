"""Reading an Outlook message: a compound file with a stream for each property, laid out as [MS-OXMSG] says."""

import io
import re
import struct
from email.message import EmailMessage

import olefile

from tiny_context.formats.mail import mime
from tiny_context.formats.mail.message import HTML, PLAIN, RTF, Attachment, Body, Message, name_after_subject
from tiny_context.formats.mail.properties import BINARY, OBJECT, Properties, Tag
from tiny_context.model.envelope import Envelope
from tiny_context.model.notes import Code, Note

_TOP_HEADER_BYTES, _ATTACHED_HEADER_BYTES, _ITEM_HEADER_BYTES = 32, 24, 8
_LOCALES_OF_CODECS = {
    "cp1250": (0x405, 0x40E, 0x415, 0x418, 0x41A, 0x41B, 0x424),
    "cp1251": (0x402, 0x419, 0x422, 0x423),
    "cp1252": (0x406, 0x407, 0x409, 0x40B, 0x40C, 0x410, 0x413, 0x414, 0x416, 0x41D, 0x809, 0x816, 0xC0A),
}
"""For a message that names no code page. In other locales that of its internet form is the same or near."""
_NO_CONTENT = "it is a link or an embedded object, so the message holds no such file. Open it in Outlook."


class _Streams(Properties):
    def __init__(self, file: olefile.OleFileIO, path: list[str], header_bytes: int) -> None:
        self._file, self._path, self._entries = file, path, file.root.kids_dict
        for name in path:
            self._entries = self._entries[name].kids_dict
        table = self._read("__properties_version1.0")[header_bytes:]
        rows = struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16])
        self.numbers = dict(rows)

    def _read(self, name: str) -> bytes:
        if (entry := self._entries.get(name)) is None or not entry.size:
            return b""
        if len(data := bytes(self._file.openstream([*self._path, name]).read())) < entry.size:
            raise EOFError("a stream ends early")
        return data

    def data(self, tag: Tag, kind: int = BINARY) -> bytes:
        return self._read(f"__substg1.0_{tag:04x}{kind:04x}")

    def has(self, tag: Tag) -> bool:
        return f"__substg1.0_{tag:04x}{BINARY:04x}" in self._entries

    def recipients(self) -> list["_Streams"]:
        return self._items("__recip_")

    def attachments(self) -> list["_Streams"]:
        return self._items("__attach_")

    def _items(self, prefix: str) -> list["_Streams"]:
        names = sorted(name for name in self._entries if name.startswith(prefix))
        return [_Streams(self._file, [*self._path, name], _ITEM_HEADER_BYTES) for name in names]

    def attached_message(self) -> "_Streams | None":
        entry = self._entries.get(name := f"__substg1.0_{Tag.CONTENT:04x}{OBJECT:04x}")
        if entry is None or "__properties_version1.0" not in entry.kids_dict:
            return None
        return _Streams(self._file, [*self._path, name], _ATTACHED_HEADER_BYTES)


def parse(data: bytes) -> Message:
    # At a lower level of strictness, a truncated file would only seem to have fewer properties.
    with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as file:
        return message_of(_Streams(file, [], _TOP_HEADER_BYTES))


def message_of(properties: Properties) -> Message:
    return _Reader(properties).message()


class _Reader:
    def __init__(self, properties: Properties) -> None:
        self._properties = properties
        locale = properties.number(Tag.LOCALE)
        of_locale = next((codec for codec, locales in _LOCALES_OF_CODECS.items() if locale in locales), None)
        # A message that was sent as UTF-8 is still stored in a legacy code page.
        as_sent = None if (codec := properties.codec(Tag.INTERNET_CODE_PAGE)) == "utf-8" else codec
        self._codec = properties.codec(Tag.CODE_PAGE) or of_locale or as_sent

    def _text(self, *tags: Tag, of: Properties | None = None) -> str:
        """The first of some properties that has a value, on one line."""
        texts = ((of or self._properties).text(tag, self._codec) for tag in tags)
        return " ".join(next(filter(None, texts), "").split())

    def message(self) -> Message:
        message = Message(self._envelope())
        self._read_body(message)
        message.attachments = [self._attachment(each, message) for each in self._properties.attachments()]
        kind = self._text(Tag.MESSAGE_CLASS)
        if ".smime" in kind.lower() and len(message.attachments) == 1:
            return _unwrapped(message)
        message.is_encrypted = any(each.name.endswith((".rpmsg", ".pgp-encrypted")) for each in message.attachments)
        if re.match(r"(?i)IPM\.(?:Appointment|Schedule|Contact|Task|DistList|Activity)", kind):
            times = " to ".join(filter(None, map(self._properties.time, (Tag.START_TIME, Tag.END_TIME))))
            message.bodies[:0] = [Body(PLAIN, f"When: {times}")] if times else []
            message.notes.append(Note(Code.NOT_READ, f"This is an Outlook {kind} item: its other fields are not read."))
        return message

    def _envelope(self) -> Envelope:
        properties = self._properties
        written = properties.text(Tag.TRANSPORT_HEADERS, self._codec)
        sent = mime.parse_headers(re.sub(r"\AMicrosoft Mail.*\n", "", written).encode(errors="replace"))
        address = self._address(Tag.AUTHOR_SMTP_ADDRESS, Tag.AUTHOR_ADDRESS) or sent.sender_address
        address = address or self._address(Tag.SENDER_SMTP_ADDRESS, Tag.SENDER_ADDRESS) or self._exchange_sender()
        recipients: dict[int, list[str]] = {}
        for each in properties.recipients():
            person = _person(self._text(Tag.NAME, of=each), self._address(Tag.SMTP_ADDRESS, Tag.ADDRESS, of=each))
            recipients.setdefault(each.number(Tag.RECIPIENT_TYPE) & 0xF, []).append(person)
        to, cc, bcc = (
            ", ".join(recipients.get(kind, [])) or self._text(tag)
            for kind, tag in enumerate((Tag.DISPLAY_TO, Tag.DISPLAY_CC, Tag.DISPLAY_BCC), 1)
        )
        return Envelope(
            date=sent.date or properties.time(Tag.SUBMIT_TIME) or properties.time(Tag.DELIVERY_TIME),
            sender=_person(self._text(Tag.AUTHOR_NAME, Tag.SENDER_NAME), address) or sent.sender,
            sender_address=address.lower(),
            to=to or sent.to,
            cc=cc or sent.cc,
            bcc=bcc,
            subject=self._text(Tag.SUBJECT),
            message_id=self._text(Tag.MESSAGE_ID) or sent.message_id,
            in_reply_to=self._text(Tag.IN_REPLY_TO) or sent.in_reply_to,
        )

    def _exchange_sender(self) -> str:
        """The address of a sender with only an Exchange name, if the creator or a recipient has that name too."""
        name = self._text(Tag.AUTHOR_ADDRESS, Tag.SENDER_ADDRESS).lower()
        known = {self._text(Tag.CREATOR_ADDRESS).lower(): self._address(Tag.CREATOR_SMTP_ADDRESS)}
        for each in self._properties.recipients():
            if address := self._address(Tag.SMTP_ADDRESS, of=each):
                known[self._text(Tag.ADDRESS, of=each).lower()] = address
        return known.get(name, "") if name else ""

    def _address(self, *tags: Tag, of: Properties | None = None) -> str:
        """Exchange's own addresses, which start with a slash, mean nothing to a reader."""
        return next((text for tag in tags if "@" in (text := self._text(tag, of=of)) and text[0] != "/"), "")

    def _read_body(self, message: Message) -> None:
        properties = self._properties
        codec = properties.codec(Tag.INTERNET_CODE_PAGE)
        html = mime.decoded(properties.data(Tag.HTML_BODY), codec) or properties.text(Tag.HTML_BODY, codec)
        plain = properties.text(Tag.PLAIN_BODY, self._codec)
        rtf = ""
        if not html and (packed := properties.data(Tag.RTF_BODY)):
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

    def _attachment(self, item: Properties, message: Message) -> Attachment:
        if attached := item.attached_message():
            inner = _Reader(attached).message()
            name = name_after_subject(inner.headers.subject)
            return Attachment(name, _as_mime(inner))
        name = self._text(Tag.FILE_NAME, Tag.SHORT_FILE_NAME, Tag.NAME, of=item) or "attachment"
        reference = self._text(Tag.CONTENT_ID, of=item)
        is_shown = bool(reference) and any(f"cid:{reference}" in body.text for body in message.bodies)
        fault = "" if item.has(Tag.CONTENT) else _NO_CONTENT
        return Attachment(name, item.data(Tag.CONTENT), fault, f"cid:{reference}" if is_shown else "")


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
