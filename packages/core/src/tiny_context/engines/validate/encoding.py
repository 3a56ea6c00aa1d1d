"""The checks that every text file gets: byte-order mark, invalid bytes, NULs and mixed line ends."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from tiny_context.engines.validate.findings import Findings
from tiny_context.model.values import Position, Problem, Severity
from tiny_context.sources.source import Source
from tiny_context.sources.text import line_end_of

_LINE_ENDS = {"LF": r"\n(?<!\r\n)", "CRLF": r"\r\n", "CR": r"\r(?!\n)"}
# Each invalid byte is decoded as one of these lone surrogates.
_INVALID = "[\udc00-\udcff]+"


def _marked(error: UnicodeError) -> tuple[str, int]:
    """Like `surrogateescape`, which refuses the bytes below 128 that a wide or multi-byte encoding can fail on."""
    assert isinstance(error, UnicodeDecodeError)
    return chr(0xDC00 + error.object[error.start]), error.end


codecs.register_error("tiny_context.mark", _marked)


def check_encoding(source: Source, findings: Findings) -> None:
    codec, bom, guessed = source.encoding
    name = codec.upper().removesuffix("-LE").removesuffix("-BE")
    if source.encoding.is_wide:
        mark = "with a byte-order mark (BOM)" if bom else "with no byte-order mark"
        findings.add(Problem(f"{name} {mark}; most programs expect UTF-8", Position(1, 1), severity="warning"))
    elif bom:
        findings.add(Problem("UTF-8 byte-order mark (BOM); some parsers reject it", Position(1, 1), severity="warning"))
    elif guessed and not re.search(rb"(?i)(?:encoding|charset|coding)[=:]", source.head[:1024]):
        # A file that declares a legacy encoding is held to that one; a file that merely looks like one is not UTF-8.
        codec, name = "utf-8", "UTF-8"

    line_ends: Counter[str] = Counter()
    for piece in _pieces(source, codec):
        text = piece.text
        if "\r" in text:
            pairs = text.count("\r\n")
            line_ends.update(LF=piece.breaks - pairs, CRLF=pairs, CR=text.count("\r") - pairs)
        else:
            line_ends["LF"] += piece.breaks
        if "\x00" in text:
            piece.report(findings, "\x00+", "NUL byte", "error")
        if not text.isascii():
            if not piece.is_valid:
                piece.report(findings, _INVALID, f"invalid {name}", "error")
            if "\n\ufeff" in text:
                piece.report(findings, "(?<=\n)\ufeff", "byte-order mark (BOM) inside the file", "warning")
    if len(used := +line_ends) > 1:
        _report_mixed(source, codec, used, findings)
    findings.checked += ["encoding", "line ends"]


class _Piece:
    """Some of the text, with its line ends as they are."""

    def __init__(self, text: str, start: Position, is_valid: bool, line_end: str) -> None:
        self.text, self.start, self.is_valid, self._line_end = text, start, is_valid, line_end
        self.breaks = text.count("\n")

    def position(self, offset: int) -> Position:
        is_counted = offset == len(self.text) and self._line_end == "\n"
        breaks = self.breaks if is_counted else self.text.count(self._line_end, 0, offset)
        if not breaks:
            return Position(self.start.line, self.start.column + offset)
        return Position(self.start.line + breaks, offset - self.text.rfind(self._line_end, 0, offset))

    def report(self, findings: Findings, pattern: str, message: str, severity: Severity) -> None:
        def describe(match: re.Match[str]) -> Problem:
            byte = f" (byte 0x{ord(match[0][0]) - 0xDC00:02X}); save the file as UTF-8" if pattern == _INVALID else ""
            run = f" ({len(match[0]):,} in a row)" if match[0].startswith("\x00\x00") else ""
            return Problem(message + byte + run, self.position(match.start()), severity=severity)

        for match in re.finditer(pattern, self.text):
            findings.add_lazily(message, severity, partial(describe, match))


def _pieces(source: Source, codec: str) -> Iterator[_Piece]:
    decoder = codecs.getincrementaldecoder(codec)()
    start, held, line_end = Position(1, 1), "", line_end_of(source)
    chunks = source.chunks(source.encoding.bom)
    while True:
        chunk, state = next(chunks, b""), decoder.getstate()
        try:
            text = held + decoder.decode(chunk, not chunk)
        except UnicodeDecodeError:
            decoder.setstate(state)
            decoder.errors = "surrogateescape" if codec == "utf-8" else "tiny_context.mark"
            text = held + decoder.decode(chunk, not chunk)
        # A final CR may be the first half of a CRLF.
        held = "\r" if chunk and text.endswith("\r") else ""
        piece = _Piece(text[:-1] if held else text, start, decoder.errors == "strict", line_end)
        yield piece
        if not chunk:
            return
        start = piece.position(len(piece.text))


def _report_mixed(source: Source, codec: str, used: Counter[str], findings: Findings) -> None:
    (usual, _), *rest = used.most_common()
    odd = re.compile("|".join(_LINE_ENDS[name] for name, _ in rest))
    first = next(
        (piece.position(at.start()) for piece in _pieces(source, codec) if (at := odd.search(piece.text))), None
    )
    counts = ", ".join(f"{number:,} {name}" for name, number in used.most_common())
    findings.add(
        Problem(f"mixed line ends ({counts}); this is the first that is not {usual}", first, severity="warning")
    )
