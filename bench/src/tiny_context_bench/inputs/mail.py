"""Mail with one planted clause: replies that quote, half of them with an HTML version, and some attachments."""

import random
import textwrap
from collections.abc import Iterator
from email.message import EmailMessage
from pathlib import Path

from tiny_context_bench.inputs.words import ANSWER, CLAUSE, paragraph, title
from tiny_context_fixtures.compound_files import compound_file, outlook_storage

_SUBJECT, _SENDER, _BODY = 0x0037, 0x0065, 0x1000


def write_mailbox(folder: Path, messages: int) -> list[str]:
    with (folder / "inbox.mbox").open("wb") as file:
        for data in _messages(messages):
            file.write(b"From sender@example.com Thu Mar  5 13:30:00 2026\n" + data + b"\n")
    return ANSWER


def write_messages(folder: Path, messages: int) -> list[str]:
    (folder / "mail").mkdir()
    for number, data in enumerate(_messages(messages)):
        (folder / "mail" / f"{number}.eml").write_bytes(data)
    return ANSWER


def write_outlook_messages(folder: Path, messages: int) -> list[str]:
    (folder / "mail").mkdir()
    rng = random.Random(1)
    for number in range(messages):
        body = [paragraph(rng, rng.randint(2, 5)) for _ in range(6)] + ([CLAUSE] if number == messages * 2 // 3 else [])
        properties = {_SUBJECT: title(rng), _SENDER: f"sender{number % 40}@example.com", _BODY: "\r\n\r\n".join(body)}
        (folder / "mail" / f"{number}.msg").write_bytes(compound_file(outlook_storage(properties)))
    return ANSWER


def _messages(total: int) -> Iterator[bytes]:
    rng, earlier = random.Random(1), list[str]()
    for number in range(total):
        own = [paragraph(rng, rng.randint(2, 5)) for _ in range(3)] + ([CLAUSE] if number == total * 2 // 3 else [])
        message = EmailMessage()
        message["From"], message["To"] = f"sender{number % 40}@example.com", "team@example.org"
        message["Subject"], message["Date"] = title(rng), f"{number % 28 + 1} Mar 2026 14:30:00 +0100"
        quoted = [textwrap.fill(each, 72, initial_indent="> ", subsequent_indent="> ") for each in earlier]
        message.set_content("\n\n".join([*(textwrap.fill(each, 72) for each in own), *quoted]))
        if number % 2:
            new, old = ("".join(f"<p>{each}</p>" for each in texts) for texts in (own, earlier))
            message.add_alternative(f'{new}<blockquote type="cite">{old}</blockquote>', subtype="html")
        if number % 10 == 0:
            message.add_attachment(paragraph(rng, 40), filename="notes.txt")
        earlier = own
        yield message.as_bytes()
