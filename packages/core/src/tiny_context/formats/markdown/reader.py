"""Markdown: its own lines, with the headings and tables that CommonMark and GitHub find in them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from tiny_context.model.document import Document, Heading, TableSpan, close_sections
from tiny_context.reply.phrases import one_line
from tiny_context.sources.colours import without_colour
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ ]*\n(?=[\w\"'#-][^\n]*[:=]|#)(?:.*\n){,400}?(?:\1|\.\.\.)[ ]*(?:\n|\Z)")
_TOP_LEVEL_START = re.compile(r"\n(?=#{1,6} )|\n\n(?=[^\W\d])")
"""A line that ends every list, quote, table and paragraph above it."""
_PROBE = "#\n"
"""An empty heading, put after a piece. Only an open fence or HTML block can swallow it."""
_STRUCTURE = re.compile(r"(?m)#(?:\s|\Z)|<[A-Za-z/!?]|\||```|~~~|[-=][ \t]*$")
"""Without one of these, text holds no heading, table, fence or HTML block."""
_SIMPLE_HEADING = re.compile(r"(#{1,6}) ([^#|\n]+)\n")
_UNSAVED_FILES_KEPT = 8


class _Piece(NamedTuple):
    headings: list[tuple[str, int, int]]
    """Title, level and line. Lines count from zero, within the piece."""
    tables: list[tuple[int, int]]
    """First line, and the line after the last."""
    is_open: bool


_unsaved_pieces: dict[str, dict[str, _Piece]] = {}
"""By path and text, the pieces of the editor's buffers that were read last, so that an edit costs only its own."""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def without_front_matter(text: str) -> str:
    """Text to parse, line for line: front matter is blanked, and so is a lone CR, which is no line end here."""
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    return text.replace("\r", " ")


def read_document(source: Source) -> Document:
    document = Document(text=without_colour(read_text(source)))
    starts = [*document.starts, len(document.text)]
    earlier = _unsaved_pieces.pop(source.path, {})
    parsed: dict[str, _Piece] = {}
    headings = []
    for line, piece in _pieces(without_front_matter(document.text), earlier, parsed):
        headings += [Heading(title, level, starts[line + at], 0) for title, level, at in piece.headings]
        for first, end in piece.tables:
            document.tables.append(TableSpan(starts[line + first], starts[line + first + 1], starts[line + end]))
    if source.content is not None:
        _unsaved_pieces[source.path] = parsed
        for path in list(_unsaved_pieces)[:-_UNSAVED_FILES_KEPT]:
            _unsaved_pieces.pop(path, None)
    document.headings = close_sections(headings, len(document.text))
    front = _FRONT_MATTER.match(document.text)
    named = re.search(r"""(?m)^title\s*[:=]\s*["']?(.+?)["']?\s*$""", front[0]) if front else None
    document.title = named[1] if named else ""
    return document


def headings_in(text: str) -> list[Heading]:
    """Of Markdown that is part of another file. Their ends are not set."""
    starts = Document(text=text).starts
    return [Heading(title, level, starts[at], 0) for title, level, at in _parse(text.replace("\r", " ")).headings]


def _pieces(text: str, earlier: Mapping[str, _Piece], parsed: dict[str, _Piece]) -> Iterator[tuple[int, _Piece]]:
    """The text in pieces that parse alone as they do in place, each with its first line. Fills `parsed`."""
    cuts = [0, *(match.end() for match in _TOP_LEVEL_START.finditer(text)), len(text)]
    at, line, stride = 0, 0, 1
    while at < len(cuts) - 1:
        end = min(at + stride, len(cuts) - 1)
        lines = text[cuts[at] : cuts[end]]
        if cuts[end] < len(text):
            lines += _PROBE
        piece = parsed[lines] = earlier[lines] if lines in earlier else _parse(lines)
        if cuts[end] < len(text) and piece.is_open:
            # The cut fell in a fence or an HTML block. Doubling keeps a long one from being parsed over and over.
            stride *= 2
            continue
        yield line, piece
        at, line, stride = end, line + text.count("\n", cuts[at], cuts[end]), 1


def _parse(lines: str) -> _Piece:
    simple = _SIMPLE_HEADING.match(lines)
    if not _STRUCTURE.search(lines.removesuffix(_PROBE), simple.end() if simple else 0):
        title = _plain(simple[2].strip()) if simple else ""
        return _Piece([(title, len(simple[1]), 0)] if simple and title else [], [], is_open=False)
    tokens: list[Token] = []
    # Blocks only: inline parsing is most of the cost, and only headings need it.
    _parser().block.parse(lines, _parser(), {}, tokens)
    headings, tables = [], []
    for index, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        if token.type == "heading_open":
            headings.append((_plain(tokens[index + 1].content), int(token.tag[1]), first))
        elif token.type == "html_block" and (tag := re.match(r"(?is)\s*<h([1-6])\b[^>]*>(.*?)</h\1>", token.content)):
            headings.append((_plain(tag[2]), int(tag[1]), first))
        elif token.type == "table_open":
            tables.append((first, end))
    is_open = bool(tokens) and tokens[-1].type != "heading_close"
    return _Piece([heading for heading in headings if heading[0]], tables, is_open)


def glance(source: Source) -> str:
    codec, bom, _ = source.encoding
    start = source.head[bom:].decode(codec, "replace")
    title = re.search(r"""(?m)^(?:title\s*[:=]\s*["']?|#{1,3} +)(.+?)["']?\s*$""", start[:2_000])
    return one_line(title[1] if title else without_front_matter(start).lstrip().partition("\n")[0], 70)


def _plain(inline: str) -> str:
    """A heading's words, without its markup."""
    if re.search(r"[*_`\[<&\\~]", inline):
        children = _parser().parseInline(inline)[0].children or []
        kept = ("text", "text_special", "code_inline", "image")
        inline = "".join(
            child.content if child.type in kept else (" " if "break" in child.type else "") for child in children
        )
    return " ".join(re.sub(r"\{#[\w-]+\}\s*$", "", inline).split())
