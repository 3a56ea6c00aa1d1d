"""The properties by which Outlook describes a message, a recipient or an attachment, however they are stored."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import IntEnum

from tiny_context.formats.mail import mime


class Tag(IntEnum):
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
    CREATOR_ADDRESS = 0x4023
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02
    CREATOR_SMTP_ADDRESS = 0x5D0A


UNICODE, EIGHT_BIT, BINARY, OBJECT = 0x001F, 0x001E, 0x0102, 0x000D
_CODE_PAGES = {20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 50220: "iso2022_jp", 51932: "euc_jp"}
_CODE_PAGES |= {51949: "cp949", 54936: "gb18030"} | {28590 + part: f"iso8859-{part}" for part in range(1, 16)}


class Properties(ABC):
    numbers: dict[int, int]

    @abstractmethod
    def data(self, tag: Tag, kind: int = BINARY) -> bytes: ...

    @abstractmethod
    def has(self, tag: Tag) -> bool: ...

    @abstractmethod
    def recipients(self) -> Sequence["Properties"]: ...

    @abstractmethod
    def attachments(self) -> Sequence["Properties"]: ...

    @abstractmethod
    def attached_message(self) -> "Properties | None": ...

    def text(self, tag: Tag, codec: str | None) -> str:
        text = self.data(tag, UNICODE).decode("utf-16-le", "replace")
        return (text or mime.decoded(self.data(tag, EIGHT_BIT), codec)).rstrip("\0").replace("\r\n", "\n")

    def number(self, tag: Tag) -> int:
        return self.numbers.get(tag, 0) & 0xFFFFFFFF

    def time(self, tag: Tag) -> str:
        with suppress(OverflowError):
            if ticks := self.numbers.get(tag):
                return str(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10_000_000))
        return ""

    def codec(self, tag: Tag) -> str | None:
        with suppress(LookupError):
            return codecs.lookup(_CODE_PAGES.get(self.number(tag), f"cp{self.number(tag)}")).name
        return None
