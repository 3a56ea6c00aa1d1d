"""Mail: single messages and mailboxes. Each is a document, and holds its attachments as members."""

import re

from tiny_context.formats.declaration import MARKUP_STREAM_BYTES, OLE_SIGNATURE, Format, Layout, late
from tiny_context.model.locator import Unit

SEPARATOR = rb"From (?:[^\n]{0,300}\d:\d\d[^\n]{0,60}|\S+ *\r?)\n(?=[!-9;-~]{1,80}:)"
"""The line before each message of a mailbox. Not every program escapes a body's lines that start with `From `."""
_HEADERS = rb"(?:\xef\xbb\xbf)?((?:[!-9;-~]{1,80}:[^\n]*\n(?:[ \t][^\n]*\n)*+)++)"
_GIT_PATCH = rb"From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001"


def _is_message(head: bytes, is_claimed: bool) -> bool:
    """A typed memo has From, To and Date too, so a file that isn't named as mail needs a header that software wrote."""
    if not (found := re.match(_HEADERS, head.lstrip(b"\r\n") if is_claimed else head)):
        return False
    if is_claimed:
        return True
    by_software = rb"(?mi)^(?:Message-ID: *\s*<|MIME-Version: *1|Received: |Return-Path: |Date: .*\d{4} \d\d?:\d\d)"
    return bool(re.search(rb"(?m)^(?:From|Return-Path|Delivered-To): ", found[1]) and re.search(by_software, found[1]))


def _is_mailbox(head: bytes, is_claimed: bool) -> bool:
    """A patch from git starts like a mailbox, but it is wanted line for line."""
    return bool(re.match(SEPARATOR, head)) and (is_claimed or not re.match(_GIT_PATCH, head))


def _is_saved_message(head: bytes, is_claimed: bool) -> bool:
    """Some programs save one message with its separator."""
    if is_claimed and (separator := re.match(SEPARATOR, head)):
        return not re.search(b"\n" + SEPARATOR, head[separator.end() :])
    return _is_message(head, is_claimed)


_MESSAGE = Format(
    "",
    "",
    layout=Layout.PARAGRAPHS,
    unit=Unit.PARAS,
    is_binary=True,
    furniture_name="",
    document=late(__name__, "single.read_document"),
    grids=late(__name__, "single.read_grids"),
    members=late(__name__, "single.read_members"),
    envelopes=late(__name__, "single.read_envelopes"),
    picture=late(__name__, "pictures.read_picture"),
    glance=late(__name__, "single.glance"),
    fingerprints=late(__name__, "single.fingerprints"),
)
EML = _MESSAGE._replace(
    name="EML", extensions="eml", signature_test=_is_saved_message, is_rendered=True, profile_names="eml"
)
MSG = _MESSAGE._replace(
    name="MSG",
    extensions="msg oft",
    signature=OLE_SIGNATURE,
    content_type=rb"(?m)^__properties_version1\.0$",
    profile_names="msg",
)
MBOX = Format(
    "mbox",
    "mbox mbx",
    signature_test=_is_mailbox,
    layout=Layout.PARAGRAPHS,
    unit=Unit.MESSAGES,
    is_binary=True,
    is_rendered=True,
    furniture_name="",
    streams_above=MARKUP_STREAM_BYTES,
    document=late(__name__, "mailbox.read_document"),
    parts=late(__name__, "mailbox.read_parts"),
    parts_in_time=late(__name__, "mailbox.read_parts_in_time"),
    members=late(__name__, "mailbox.read_members"),
    envelopes=late(__name__, "mailbox.read_envelopes"),
    picture=_MESSAGE.picture,
    glance=late(__name__, "mailbox.glance"),
    fingerprints=late(__name__, "mailbox.fingerprints"),
)
FORMATS = [EML, MSG, MBOX]
