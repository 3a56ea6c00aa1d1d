"""Telling what a file is from its content, which overrules its name."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import IO

from tiny_context.formats.code import CODE, script_language
from tiny_context.formats.declaration import ZIP_SIGNATURE, Format
from tiny_context.formats.delimited import CSV
from tiny_context.formats.html import HTML
from tiny_context.formats.log import LOG
from tiny_context.formats.patch import PATCH
from tiny_context.formats.plain_text import TEXT
from tiny_context.formats.values import JSON, JSONL, XML
from tiny_context.formats.values.configs import config_format
from tiny_context.model.errors import UnsupportedFile
from tiny_context.model.limits import DOCUMENT_SIZE, STREAM_SIZE
from tiny_context.sources.source import Source

_NO_TEXT = {
    rb"\x09(?:\x00\x04|[\x02\x04]\x06)\x00": "an Excel 2-4 worksheet. Save it as XLSX",
    rb"[\x9b\xdb]\xa5[\x21\x2d]\x00": "a Word 1 or Word 2 document. Save it as DOCX",
    rb"\xffWPC": "a WordPerfect file. Save it as DOCX or PDF",
    rb"....ftyp(?:hei[cx]|[am]if1|avif)": "a HEIC or AVIF picture. Save it as JPEG or PNG",
    rb"!BDN....S[MO]": "an Outlook PST or OST file. Export its mail as mbox or EML",
    rb"\x37\x7f\x06[\x82\x83]|\xd9\xd5\x05\xf9": "a SQLite log or journal; name its database, which is read with it",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "an archive; unpack it first",
}
_NO_TEXT_SIGNATURES = b"|".join(b"(%b)" % signature for signature in _NO_TEXT)
_LOG_LINE = (
    r"\d{1,2}:\d\d:\d\d|\d\d\.\d\d\.\d\d\.\d|^\W?1\d{9}\b|^\d{6} \d{6} "
    r"|^\W{0,2}(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|\blevel="
)
_NOT_CONTROLS = bytes([*range(0x07, 0x0E), 0x1A, 0x1B, *range(0x1F, 0x100)])


_LOCKED = "this Office file is encrypted with a password. Open it, remove the password and save a copy."
_UNREAD_CONTENT = {
    rb"^application/vnd\.oasis\.opendocument": "an OpenDocument drawing, formula or database. Save it as PDF",
    rb"(?m)^pp40$": "a PowerPoint 4 presentation. Save it as PPTX",
}


def identify(source: Source, formats: Sequence[Format]) -> Format:
    """Raises for a file that can't be read, saying what it is."""
    claimed = source.claimed_format
    claims_binary = claimed is not None and claimed.is_binary
    if not source.head:
        if claims_binary:
            raise source.error(f"the file is empty (0 bytes), so it holds no {claimed}. Save or download it again.")
        return claimed or TEXT
    if found := _by_signature(source, formats):
        if source.compressed and not found.is_rendered and not found.may_be_compressed:
            raise source.error(f"this is a {found} file compressed with {source.compression}. Unpack it first.")
        source.check_size(STREAM_SIZE if found.parts or found.members or found.database else DOCUMENT_SIZE)
        return found
    if _looks_binary(source.sample) and not (claimed is LOG and _starts_with_text(source.sample)):
        if claims_binary:
            raise source.error(f"this is not a {claimed} file, or its start is damaged. Get a complete copy.")
        raise UnsupportedFile(source.name, "this is binary data with no readable text. Convert it to text first.")
    if claimed is None and (found := config_format(source)):
        return found
    return _text_format(source.sample, claimed, whole=source.is_all_in_head)


def has_signature(head: bytes, formats: Sequence[Format]) -> bool:
    return any(_is_signed(head, each, None) for each in formats) or _without_text(head) is not None


def _is_signed(head: bytes, candidate: Format, claimed: Format | None) -> bool:
    if candidate.signature_test:
        return candidate.signature_test(head, candidate is claimed)
    return bool(candidate.signature) and head.startswith(candidate.signature)


def _without_text(head: bytes) -> str | None:
    found = re.match(_NO_TEXT_SIGNATURES, head, re.DOTALL)
    return list(_NO_TEXT.values())[found.lastindex - 1] if found and found.lastindex else None


def _by_signature(source: Source, formats: Sequence[Format]) -> Format | None:
    claimed, head = source.claimed_format, source.head
    signed = [each for each in formats if (each.signature or each.signature_test) and _is_signed(head, each, claimed)]
    if not signed and (what := _without_text(source.head)):
        raise UnsupportedFile(source.name, f"this is {what}.")
    if not any(each.content_type for each in signed):
        return signed[0] if signed else None
    is_zip = source.head.startswith(ZIP_SIGNATURE)
    description = _describe_container(source, _zip_description if is_zip else _ole_description)
    for each in signed:
        if each.content_type and re.search(each.content_type, description):
            return each
    for content_type, what in _UNREAD_CONTENT.items():
        if re.search(content_type, description):
            raise UnsupportedFile(source.name, f"this is {what}.")
    if not is_zip:
        raise UnsupportedFile(
            source.name, "this is a legacy Office container with no readable document. Save it as DOCX, XLSX or PDF."
        )
    archive = next((each for each in signed if not each.content_type), None)
    if archive is None or (claimed and claimed.content_type):
        raise UnsupportedFile(source.name, f"this is a zip archive with no {claimed} content. Name it .zip to read it.")
    return archive


def _describe_container(source: Source, describe: Callable[[IO[bytes]], bytes | None]) -> bytes:
    with source.open() as file:
        try:
            description = describe(file)
        except MemoryError:
            raise
        except Exception as error:
            claimed = source.claimed_format
            what = claimed if claimed and claimed.is_binary else "zip or Office"
            raise source.error(f"this {what} file is truncated or damaged. Get a complete copy.") from error
    if description is None:
        raise source.locked(_LOCKED)
    return description


def _zip_description(file: IO[bytes]) -> bytes | None:
    """A package's content types, then its parts' names. Empty for a mere archive, and None for an encrypted package."""
    import zipfile

    def start_of(part: str) -> bytes:
        with archive.open(names[part]) as member:
            return member.read(1 << 20)

    archive = zipfile.ZipFile(file)
    names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    part = next((name for name in ("[content_types].xml", "mimetype") if name in names), None)
    if part is None or any(member.flag_bits & 1 for member in archive.infolist()):
        return b""
    if "meta-inf/manifest.xml" in names and b"encryption-data" in start_of("meta-inf/manifest.xml"):
        return None
    return b"\n".join([start_of(part), *(name.encode("utf-8", "replace") for name in names)])


def _ole_description(file: IO[bytes]) -> bytes | None:
    """The names of its top streams, a line each. None if it is encrypted."""
    import olefile

    streams = {path[0].lower() for path in olefile.OleFileIO(file).listdir()}
    return None if "encryptedpackage" in streams else "\n".join(streams).encode("utf-8", "replace")


def _starts_with_text(sample: str) -> bool:
    line = sample.partition("\n")[0].strip()
    return len(line) > 10 and "\ufffd" not in line and not _looks_binary(line)


def _looks_binary(sample: str) -> bool:
    """A few stray control characters, or a zero-filled stretch left by a crash, don't make a text file binary."""
    text = re.sub("\x00{64,}", "", sample) if "\x00" in sample else sample
    controls = len(text.encode("utf-8", "replace").translate(None, _NOT_CONTROLS))
    return bool(sample and not text.strip("\x00")) or controls > max(2, 0.05 * len(text))


def _text_format(sample: str, claimed: Format | None, *, whole: bool) -> Format:
    """A text format's name stands unless the content is plainly another format. `whole`: the sample is all of it."""
    if claimed is not None and not claimed.is_binary and claimed not in (CSV, JSON, JSONL):
        return claimed
    lines = [line for line in re.split(r"\r\n?|\n", sample)[: None if whole else -1][:200] if line.strip()]
    found = _structured_format(sample, lines, whole)
    if claimed is None or claimed.is_binary:
        return found or _loose_format(sample, lines)
    return claimed if found is JSON and claimed is JSONL and len(lines) < 2 else found or claimed


def _structured_format(sample: str, lines: list[str], whole: bool) -> Format | None:
    start = sample.lstrip()
    if re.match(r"(?is)(<\?xml.{,100}?>\s*)?(<!--.{,999}?-->\s*)?(<!doctype html|<html[\s>]|<table[\s>])", start):
        return HTML
    if start.startswith(("<?xml", "<svg")):
        return XML
    if not re.match(r'\{\s*["}]|\[\s*[\[\]{"\d-]', start):
        return None
    if len(lines) > 1 and _is_json(lines[0]) and sum(map(_is_json, lines[:20])) > len(lines[:20]) / 2:
        return JSONL
    if whole:
        return JSON if _is_json(sample) else None
    return JSON if re.match(r'[\s\[]*\{\s*"[^"]*"\s*:|\[\s*[\["]', start) else None


def _is_json(text: str) -> bool:
    import json

    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _loose_format(sample: str, lines: list[str]) -> Format:
    if script_language(sample):
        return CODE
    if re.match(r"(?:\x1b\[\d*m)?(?:diff -|--- .*\n\+\+\+ )", sample):
        return PATCH
    timed = [bool(re.search(_LOG_LINE, line[:100])) for line in lines if not line[0].isspace()]
    is_log = len(timed) > 1 and sum(timed) >= 0.6 * len(timed)
    if not (is_log and timed[0]) and _is_delimited(lines):
        return CSV
    return LOG if is_log else TEXT


def _is_delimited(lines: list[str]) -> bool:
    unquoted = [re.sub(r'"[^"]*"', "q", line) if '"' in line else line for line in lines]
    whole = "\n".join(unquoted)
    # In prose a comma has a space after it, and in code a tab indents and a semicolon ends the line.
    for delimiter in (r",(?! )", r"(?<=\S)\t+", r";(?! |$)", r"\|"):
        if len(lines) < 2 or not re.search(delimiter, whole):
            continue
        usual, times = Counter(len(re.findall(delimiter, line)) for line in unquoted).most_common(1)[0]
        if usual and times >= 0.8 * len(lines):
            return True
    return False
