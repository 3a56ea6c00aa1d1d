"""Plain text, with the headings that people type: underlined, numbered, or in capitals."""

import re

from tiny_context.formats.plain_text import PROSE_EXTENSIONS
from tiny_context.model.document import Document, Heading, close_sections
from tiny_context.model.limits import STREAM_SIZE
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import Syntax
from tiny_context.reply.phrases import one_line
from tiny_context.sources.colours import without_colour
from tiny_context.sources.names import extension_of
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_UNDERLINED = re.compile(r"^(?:([=~*#^-])\1{2,}\n)?[ ]{,40}([^\W_].{,98})\n[ ]*([=~*#^-])\3{2,}[ ]*$", re.MULTILINE)
_ALONE = re.compile(r"(?:\A|(?<=\n\n))[ \t]{,40}(\w[^\n]{2,78})\n(?=\n|.)")
_NAMED = r"(?i)(part|book|chapter|article|section|appendix|schedule|annex) (?:\d+|[IVXLC]+|[A-Z])\b"
_NUMBERED = r"(\d{1,3}(?:\.\d{1,3})*)\.? +[^\W\d_]"


def read_document(source: Source) -> Document:
    text = without_colour(read_text(source, STREAM_SIZE))
    headings = _underlined(text) or _typed(text)
    notes = [Note(Code.INFERRED, "Headings are inferred from how the text is laid out.")] if headings else []
    return Document(text=text, headings=close_sections(headings, len(text)), outline_notes=notes)


def glance(source: Source) -> str:
    codec, bom, _ = source.encoding
    return one_line(source.head[bom:].decode(codec, "replace").lstrip().partition("\n")[0], 70)


def _underlined(text: str) -> list[Heading]:
    """As in reStructuredText, each new style of rule is the next level down."""
    styles: dict[tuple[str, str], int] = {}
    return [
        Heading(match[2].strip(), styles.setdefault((match[1], match[3]), len(styles) + 1), match.start(), 0)
        for match in _UNDERLINED.finditer(text)
        if "   " not in match[2].strip()
    ]


def _typed(text: str) -> list[Heading]:
    headings = []
    for match in _ALONE.finditer(text):
        line = match[1].strip()
        next_line = text[match.end() : match.end() + 100].partition("\n")[0].strip()
        if line.endswith((".", ",", ";", "?", "!")) or re.search(r"\.{4}|\t|   \S+$|[=|{]", line):
            continue
        runs_on = next_line[:1].islower() or re.match(_NUMBERED, next_line) is not None
        if named := re.match(_NAMED, line):
            level = 1 if named[1].lower() in ("part", "book") else 3 if named[1].lower() == "section" else 2
        elif (numbered := re.match(_NUMBERED, line)) and len(line.split()) <= 9:
            level = 3 + numbered[1].count(".")
        elif line.isupper() and len(re.findall(r"[^\W\d_]", line)) > 0.6 * len(line):
            level = 2
        else:
            continue
        if not runs_on or line.isupper():
            headings.append(Heading(line, level, match.start(), 0))
    ranks = sorted({heading.level for heading in headings})
    return [heading._replace(level=ranks.index(heading.level) + 1) for heading in headings] if len(headings) > 1 else []


def is_prose(source: Source) -> bool:
    if extension := extension_of(source.name):
        return extension in PROSE_EXTENSIONS
    # With no extension it may be a README or a Makefile: prose is nearly all letters, and uses no tabs.
    sample = source.head[:4_000].decode("utf-8", "ignore")
    return "\t" not in sample and sum(map(sample.count, "=$:{}/_#")) < len(sample) / 100


def check_syntax(source: Source) -> Syntax:
    """A `.txt` file has no syntax to break. Any other name may stand for a syntax that we can't parse."""
    return Syntax(is_checked=extension_of(source.name) in ("txt", "text"))
