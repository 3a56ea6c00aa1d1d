"""The markup for the text of one shape."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from tiny_context.formats.office97.converted import in_code_units
from tiny_context.formats.office97.powerpoint.file import Kind
from tiny_context.formats.office97.powerpoint.styles import Properties, Styled, has_bullet, numberings, text_styles
from tiny_context.formats.office97.records import Record

_STRUCK = 0x100


@dataclass
class Surroundings:
    """What text takes from its page and its file."""

    fonts: dict[int, str]
    fields: dict[int, str]
    """By the kind of field, what it shows."""
    bullets: Callable[[int], dict[int, bool]]
    """For a type of text, whether each depth has bullets."""
    link: Callable[[Record], str]
    """The markup for an action, if that is a link."""


class Text:
    def __init__(self, records: list[Record], numbering: Record, around: Surroundings) -> None:
        by_kind = {each.type: each for each in records}
        self.type = by_kind.get(Kind.TEXT_HEADER, Record()).number()
        self.words = by_kind.get(Kind.LATIN_TEXT, Record()).data.decode("latin-1")
        self.words += in_code_units(by_kind.get(Kind.UTF16_TEXT, Record()).data)
        self._around = around
        self._paragraphs, self._runs = text_styles(by_kind.get(Kind.TEXT_STYLES, Record()), len(self.words))
        self._numberings = dict(enumerate(numberings(numbering)))
        self._fields = {each.number(): around.fields[each.type] for each in records if each.type in around.fields}
        self._links = [
            (span.number(), span.number(4), around.link(action))
            for action, span in pairwise(records)
            if (action.type, span.type) == (Kind.ACTION, Kind.ACTION_RANGE)
        ]
        cuts = {each.start for each in self._runs} | {edge for link in self._links for edge in link[:2]}
        self._cuts = sorted(cuts | {at + step for at in self._fields for step in (0, 1)})

    def markup(self) -> str:
        spans = (each.span() for each in re.finditer("[^\r]+", self.words))
        return "".join(
            f"<a:p>{self._settings(start)}{''.join(self._content(start, end))}</a:p>" for start, end in spans
        )

    def _settings(self, start: int) -> str:
        paragraph, bullet = _properties_at(self._paragraphs, start), ""
        depth, is_listed = paragraph["depth"], has_bullet(paragraph)
        if is_listed or (is_listed is None and self._around.bullets(self.type).get(depth)):
            numbering = _properties_at(self._runs, start).get("style", 0) >> 10 & 15
            bullet = self._numberings.get(numbering) or "<a:buChar/>"
        return f'<a:pPr lvl="{depth}">{bullet}</a:pPr>'

    def _content(self, start: int, end: int) -> Iterator[str]:
        inner = self._cuts[bisect_right(self._cuts, start) : bisect_left(self._cuts, end)]
        for first, last in pairwise([start, *inner, end]):
            run, fonts = _properties_at(self._runs, first), self._around.fonts
            strike = "sngStrike" if run.get("style", 0) & run["mask"] & _STRUCK else "noStrike"
            attributes = f'sz="{100 * run.get("size", 0)}" baseline="{1000 * run.get("rise", 0)}" strike="{strike}"'
            settings = "".join(
                f'<a:{tag} typeface="{escape(fonts.get(run[name], ""))}"/>'
                for tag, name in (("latin", "font"), ("sym", "symbols"))
                if name in run
            )
            settings += next((markup for begin, stop, markup in self._links if begin <= first < stop), "")
            words = self._fields.get(first, self.words[first:last]).replace("\x0b", "\n")
            yield f"<a:r><a:rPr {attributes}>{settings}</a:rPr><a:t>{escape(words)}</a:t></a:r>"


def _properties_at(spans: list[Styled], position: int) -> Properties:
    return spans[bisect_right(spans, position, key=lambda each: each.start) - 1].properties
