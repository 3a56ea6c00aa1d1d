"""Writing messages, mailboxes and Outlook files."""

from email.message import EmailMessage

from tiny_context_fixtures.compound_files import compound_file, outlook_storage

DATE = "Thu, 05 Mar 2026 14:30:00 +0100"
SEPARATOR = b"From ana@example.com Thu Mar  5 13:30:00 2026\n"


def message(text="", *, html=None, files=None, cte=None, **headers):
    """`files` maps the name of each attachment to its bytes."""
    written = EmailMessage()
    defaults = {"From": "Ana Ruiz <ana@example.com>", "To": "ben@example.org", "Subject": "Order", "Date": DATE}
    for name, value in (defaults | headers).items():
        if value:
            written[name] = value
    written.set_content(text, cte=cte)
    if html:
        written.add_alternative(html, subtype="html")
    for name, content in (files or {}).items():
        written.add_attachment(content, "application", "octet-stream", filename=name)
    for number, part in enumerate(written.walk()):
        if part.is_multipart():
            part.set_boundary(f"part-{number}")
    return written.as_bytes()


def mailbox(*messages):
    return b"".join(SEPARATOR + each.replace(b"\nFrom ", b"\n>From ") + b"\n" for each in messages)


def outlook(properties, **items):
    return compound_file(outlook_storage(properties, **items))
