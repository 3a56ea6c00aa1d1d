"""A Word file's title and length, from its properties and its first few paragraphs."""

import re
from html import unescape

from tiny_context.formats.office.markup import integer
from tiny_context.formats.office.package import open_package
from tiny_context.formats.office.parts import Omissions, Part, stated_title
from tiny_context.reply.phrases import count, one_line
from tiny_context.sources.source import Source

_SAMPLE_BYTES = 256 * 1024


def glance_at(source: Source) -> str:
    with source.reading(), open_package(source) as package:
        with package.open(package.main_part) as member:
            sample = member.read(_SAMPLE_BYTES)
        share = len(sample) / max(package.size(package.main_part), 1)
        # A sample is not well-formed XML, so its text is picked out by pattern.
        markup = re.sub(r"(?s)<mc:Fallback>.*?</mc:Fallback>", "", sample.decode(errors="replace"))
        paragraphs = [(each, text) for each in re.split(r"</(?:\w+:)?p>", markup) if (text := _text(each))]
        titles = [text for each, text in paragraphs[:20] if re.search(r'pStyle \w+:val="Title"', each)]
        title = next(iter(titles), "") or stated_title(package) or next((text for _, text in paragraphs), "")
        words = sum(len(text.split()) for _, text in paragraphs)
        if share < 1:
            properties = Part(package, "docProps/app.xml", Omissions()).root
            estimate, stated = words / share, integer(properties.findtext("{*}Words"))
            # Programs other than Word leave the count of their template.
            words = int(float(f"{stated if stated > estimate / 3 else estimate:.2g}"))
    length = ("about " if share < 1 else "") + count(words, "word")
    return f'"{one_line(title, 80)}", {length}' if title else length


def _text(markup: str) -> str:
    pieces = re.findall(r"<(?:\w+:)?(?:t(?: [^>]*)?>([^<]*)|(?:tab|br)\b)", markup)
    return unescape("".join(piece or " " for piece in pieces)).strip()
