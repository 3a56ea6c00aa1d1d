"""A message's body as paragraphs, from plain text, HTML or RTF."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tiny_context.formats.mail.message import HTML, RTF, Body
from tiny_context.model.document import Document
from tiny_context.model.grid import Grid
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Embedded
from tiny_context.sources.source import Source

_QUOTE_MARKS = re.compile(r"(?: ?>)+ ?")
_LABELLED = re.compile(r"[\w-]{1,20}+ ?: ")
_OWN_LINE = re.compile(rf"[\s*•+#|=_-]|\w{{1,3}}+[.)] |{_LABELLED.pattern}")
_WRAPPED_WIDTHS = range(50, 101)
_OPENS_QUOTE, _CLOSES_QUOTE = "\U000f0001", "\U000f0002"
"""Private characters that carry the edges of a quotation through the HTML reader."""
_RTF_ONLY = re.compile(r"\\htmlrtf1?(?![0-9]) ?(.*?)\\htmlrtf0 ?", re.DOTALL)


@dataclass
class Line:
    text: str
    heading: str = ""
    level: int = 0
    table: tuple[int, int] | None = None
    """On a table's first row: how many rows its header has, and how many it has in all."""
    pictures: Sequence[Embedded] = ()


@dataclass
class Rendering:
    lines: list[Line] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    unshown: dict[str, list[str]] = field(default_factory=dict)


def render(source: Source, bodies: list[Body], *, with_grids: bool = False) -> Rendering:
    rendering = Rendering()
    for media_type, text in bodies:
        if media_type == RTF and "\\fromhtml" in text[:200]:
            media_type, text = HTML, _html_in_rtf(source, text)
        if media_type == HTML:
            from tiny_context.formats.html.page import read_page

            page = read_page(_holding(source, _with_quotes_marked(text).encode(errors="replace")))
            document, grids = page.document, page.grids
            if document.notes:
                document.notes = [Note(Code.HIDDEN, "Hidden or embedded parts of the HTML body are left out.")]
        elif media_type == RTF:
            from tiny_context.formats.rtf.reader import gather

            gathered = gather(_holding(source, text.encode("latin-1")))
            document, grids = gathered.document(), gathered.grids
        else:
            rendering.lines += map(Line, _unwrapped(text))
            continue
        rendering.lines += _lines_of(document)
        rendering.grids += grids() if with_grids else []
        rendering.notes += document.notes
        for what, items in document.unshown.items():
            rendering.unshown.setdefault(what, []).extend(items)
    return rendering


def _holding(source: Source, content: bytes) -> Source:
    inner = Source(source.name, source.path, source.stamp._replace(size=len(content)), source.formats, content)
    inner.given_encoding = "utf-8"
    return inner


def _html_in_rtf(source: Source, rtf: str) -> str:
    """Outlook wraps an HTML body in RTF. Without what was added for RTF readers, its text is the markup."""
    from tiny_context.formats.office.story import paragraphs_in
    from tiny_context.formats.rtf.reader import gather

    def groups_and_fonts(added: re.Match[str]) -> str:
        words = re.findall(r"\\f\d+|\\.|[{}]", added[1])
        return "".join(each + " " if len(each) > 2 else each for each in words if len(each) != 2)

    rtf = re.sub(r"\\\*\\htmltag\d* ?", "", _RTF_ONLY.sub(groups_and_fonts, rtf))
    return "\n".join(each.text for each in paragraphs_in(gather(_holding(source, rtf.encode("latin-1"))).body))


def _with_quotes_marked(html: str) -> str:
    """Mail programs also use a blockquote merely to indent."""
    are_quotes: list[bool] = []

    def marked(tag: re.Match[str]) -> str:
        if tag[1]:
            return f"<p>{_CLOSES_QUOTE}</p>{tag[0]}" if are_quotes and are_quotes.pop() else tag[0]
        are_quotes.append(bool(re.search(r"(?i)cite|_quote|border-left", tag[2])))
        return f"{tag[0]}<p>{_OPENS_QUOTE}</p>" if are_quotes[-1] else tag[0]

    return re.sub(r"(?i)<(/?)blockquote\b([^<>]*)>", marked, html)


def _lines_of(document: Document) -> list[Line]:
    lines, depth = [], 0
    for index in range(len(document.starts)):
        text = document.text[slice(*document.block_span(index))].removesuffix("\n")
        own = text.replace(_OPENS_QUOTE, "").replace(_CLOSES_QUOTE, "")
        lines.append(Line("> " * depth + own if own.strip() else "", pictures=document.pictures.get(index + 1, ())))
        depth = max(depth + text.count(_OPENS_QUOTE) - text.count(_CLOSES_QUOTE), 0)
    for heading in document.headings:
        line = lines[document.index_at(heading.start)]
        line.heading, line.level = heading.title, heading.level
    for start, header_end, end in document.tables:
        first = document.index_at(start)
        lines[first].table = document.index_at(header_end - 1) + 1 - first, document.index_at(end - 1) + 1 - first
    return [line for line in lines if line.text]


def _unwrapped(text: str) -> list[str]:
    """The lines that hold something. Those that a mail program broke in mid-sentence are joined again."""
    paragraphs: list[list[str]] = []
    above, depth_above = "", 0
    for line in text.replace("\0", "").splitlines():
        marks = _QUOTE_MARKS.match(line) if ">" in line else None
        depth, words = (marks[0].count(">"), line[marks.end() :].rstrip()) if marks else (0, line.rstrip())
        is_adjoining = words and above and depth == depth_above
        if is_adjoining and (_runs_on(above, words) or (depth and _is_wrapped_again(paragraphs[-1], words))):
            paragraphs[-1].append(words)
        elif words:
            paragraphs.append(["> " * depth + words])
        above, depth_above = words, depth
    return list(map(" ".join, paragraphs))


def _is_wrapped_again(lines: list[str], below: str) -> bool:
    """Each reply wraps a quotation anew, which leaves lines of any length."""
    is_prose = len(lines) > 1 or lines[0].count(" ") > 10
    return is_prose and below[0].islower() and (lines[-1][-1].isalnum() or lines[-1][-1] == ",")


def _runs_on(above: str, below: str) -> bool:
    """Rows, log lines, code and lists keep their lines."""
    if len(above) not in _WRAPPED_WIDTHS or above.count(" ") < 6 or "   " in above or "\t" in above:
        return False
    if not (above[-1].isalnum() or above[-1] in ",)%'\"") or above[:3] == below[:3] or " | " in above:
        return False
    return not _OWN_LINE.match(below) and (below[0].islower() or not _LABELLED.match(above))
