"""The links and anchors of HTML, with their positions."""

import re
from html import unescape
from html.parser import HTMLParser
from typing import NamedTuple

from tiny_context.model.links import Link, Markup
from tiny_context.model.values import LineIndex, Position
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_ATTRIBUTE = re.compile(r"""(?<![^\s"'<>/=])([^\s"'<>/=]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:,+(?=\s|$)|\s[^,]*|$)")


class Mention(NamedTuple):
    """Something of note in a stretch of text."""

    role: str
    """`link`, `image`, `id`, `name`, `base` or `label`."""
    value: str
    start: int
    end: int


def read_links(source: Source) -> Markup:
    text = read_text(source)
    markup, lines = Markup(), LineIndex(text)
    for mention in html_mentions(text):
        record_mention(markup, mention, lines.position(mention.start))
    return markup


def record_mention(markup: Markup, mention: Mention, at: Position) -> None:
    role, value, start, end = mention
    if role in ("link", "image"):
        markup.links.append(Link(value, *at, at.column + end - start, role == "image"))
    elif role == "label":
        markup.undefined_labels.append((value, at))
    elif role == "base":
        markup.base = markup.base or value
    elif value not in markup.anchors:
        markup.anchors[value] = at.line, at.line
    elif role == "id" and markup.anchors[value][0] != at.line:
        markup.repeated_ids.append((value, at))


class _TagReader(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self.mentions: list[Mention] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, column = self.getpos()
        offset = self._line_starts[line - 1] + column
        # An origin to connect to, or a page's public address, is no file.
        is_address = tag == "link" and dict(attrs).get("rel") in ("canonical", "preconnect", "dns-prefetch")
        for attribute in _ATTRIBUTE.finditer(self.get_starttag_text() or ""):
            name, group = attribute[1].lower(), attribute.lastindex or 0
            value, start = attribute[group], offset + attribute.start(group)
            if name == "srcset":
                for each in _CANDIDATE.finditer(value):
                    self.mentions.append(Mention("image", unescape(each[1]), start + each.start(), start + each.end(1)))
            elif not is_address and (role := _role(tag, name)):
                self.mentions.append(Mention(role, unescape(value).strip(), start, start + len(value)))

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        # The base class raises on a stray `<![`, which browsers read as a comment.
        return self.parse_bogus_comment(i)


def _role(tag: str, attribute: str) -> str | None:
    if attribute == "id" or (tag, attribute) == ("a", "name"):
        return attribute
    if attribute in ("href", "xlink:href", "src", "poster") or (tag, attribute) == ("object", "data"):
        return "base" if tag == "base" else "image" if tag in ("img", "image") or attribute == "poster" else "link"
    return None


def html_mentions(text: str) -> list[Mention]:
    reader = _TagReader(text)
    reader.feed(text)
    reader.close()
    return reader.mentions
