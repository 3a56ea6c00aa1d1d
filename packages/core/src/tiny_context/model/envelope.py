"""An Envelope: who wrote a message, to whom, when and about what."""

from datetime import datetime
from typing import NamedTuple


class Envelope(NamedTuple):
    """Each text is decoded and on one line. It is empty where the message has none."""

    date: str = ""
    """`2026-03-05 14:30:00+01:00`, with no offset if the message gives none. One that can't be read is as written."""
    sender: str = ""
    sender_address: str = ""
    to: str = ""
    cc: str = ""
    bcc: str = ""
    subject: str = ""
    message_id: str = ""
    in_reply_to: str = ""
    attachments: tuple[str, ...] = ()
    """The path of each inside the file. Pictures that are part of the body are not among them."""
    number: int | None = None
    """In a mailbox."""

    @property
    def has_date(self) -> bool:
        try:
            datetime.fromisoformat(self.date)
        except ValueError:
            return False
        return True

    @property
    def title(self) -> str:
        """The subject comes last, since a long title is cut."""
        name = self.sender.partition("<")[0].strip("\" '") or self.sender_address
        lead = f"{self.date[:10] if self.has_date else ''} {name}".strip()
        return ": ".join(filter(None, [lead, self.subject or "(no subject)"]))

    @property
    def header_lines(self) -> list[str]:
        names = {"Subject": self.subject, "From": self.sender, "To": self.to, "Cc": self.cc, "Bcc": self.bcc}
        names |= {"Date": self.date, "Attachments": ", ".join(self.attachments)}
        return [f"{name}: {value}" for name, value in names.items() if value]
