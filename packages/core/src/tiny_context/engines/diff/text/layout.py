"""What belongs to a document's layout or format rather than to its wording, and is set aside before comparing."""

import re
from dataclasses import dataclass, field

from tiny_context.engines.diff.text.running_lines import PAGE_NUMBER, RunningLines
from tiny_context.engines.diff.text.style import markup_in
from tiny_context.formats import Format
from tiny_context.model.document import Document, Span
from tiny_context.reply.phrases import listing

_BULLET = r"(?m:^[ \t]*(?:[-*+–o](?=[ \t])|[•◦▪■●○·‣\ue000-\uf8ff]))"
_MARKUP = re.compile(rf"{_BULLET}|\||\[image(?:: [^\]\n]*)?\]")
_MARKDOWN = re.compile(
    rf"(?m:^[ |:]*[-=]{{3}}[-= |:]*$|^ *(?:```|~~~).*|^ *(?:#{{1,6}} |>+))|{_BULLET}"
    r"|\||\*+|`|!?\[(?=[^\]\n]{0,500}\]\()|\](?=\()"
)
_MARKDOWN_RULE = re.compile(r"(?m)^[ :-]*\|[ |:]*-[- |:]*$|^ *>+")
_LINK_TARGET = re.compile(r"(?<=[\s\]])\(((?:https?://|mailto:)(?:[^\s()]|\([^\s()]*\))+)\)")
_NOTE = re.compile(r"(?m)^\[\^(\w+)\] *(.*)")


@dataclass
class Side:
    document: Document
    format: Format
    skipped: list[Span] = field(default_factory=list)
    """Stretches to leave out of its words, besides its furniture."""
    markup: list[Span] = field(default_factory=list)
    """Likewise, but these are compared on their own."""

    def __post_init__(self) -> None:
        self.running = RunningLines(self.document, self.margins("Page "))

    def margins(self, title_start: str) -> list[Span]:
        """The text of the notes, comments, headers or footers that follow a DOCX's body."""
        return [
            Span(heading.start + len(heading.title), heading.end)
            for heading in self.document.headings
            if heading.kind == "margin" and heading.title.startswith(title_start)
        ]

    def skip(self, pattern: re.Pattern[str], within: Span | None = None) -> None:
        text = self.document.text
        self.skipped += [Span(*match.span()) for match in pattern.finditer(text, *within or (0, len(text)))]


class Presentation:
    def __init__(self, old: Side, new: Side) -> None:
        self.not_compared: list[str] = []
        self.differences: list[str] = []
        for side, other in ((old, new), (new, old)):
            side.skipped += other.running.found_in(side.document)
            if side.format is not other.format:
                self._set_format_aside(side, other)
            elif side.format.has_markup:
                side.skip(_MARKDOWN_RULE)
                side.markup = markup_in(side.document.text)
            for span in side.margins("Page "):
                side.skip(PAGE_NUMBER, span)
        if old.format is not new.format:
            self._compare_links(old.document.text, new.document.text)
        elif old.format.furniture_name:
            what = f"{old.format.furniture_name} differ"
            self._compare(what, old.running.missing_from(new.running), new.running.missing_from(old.running))

    def _set_format_aside(self, side: Side, other: Side) -> None:
        side.skip(_MARKDOWN if side.format.has_markup else _MARKUP)
        side.skip(_LINK_TARGET)
        titles = (heading for heading in side.document.headings if heading.kind == "margin")
        side.skipped += [Span(heading.start, heading.start + len(heading.title)) for heading in titles]
        side.skipped += side.margins("Page ") + side.margins("Comments")
        if side.document.furniture or side.margins("Page "):
            self.not_compared.append("running headers, page numbers and tables of contents")
        if side.margins("Comments"):
            self.not_compared.append("comments")
        for span in side.margins("Footnotes") + side.margins("Endnotes"):
            _skip_shared_notes(side, span, other)

    def _compare_links(self, old: str, new: str) -> None:
        old_links, new_links = ({link.rstrip("/"): None for link in _LINK_TARGET.findall(text)} for text in (old, new))
        if old_links and new_links:
            only_old = [link for link in old_links if link not in new_links and link.removeprefix("mailto:") not in new]
            only_new = [link for link in new_links if link not in old_links and link.removeprefix("mailto:") not in old]
            self._compare("Links differ", only_old, only_new)
        elif old_links or new_links:
            self.not_compared.append(f"link targets, which only {'a' if old_links else 'b'} has")

    def _compare(self, what: str, only_old: list[str], only_new: list[str]) -> None:
        sides = {"a": only_old, "b": only_new}
        if found := [f"only in {name}: {listing(lines, 5, '; ')}" for name, lines in sides.items() if lines]:
            self.differences.append(f"{what}, {' · '.join(found)}")


def _skip_shared_notes(side: Side, notes: Span, other: Side) -> None:
    """Footnotes end a DOCX, but lie at the foot of their pages in its PDF."""
    position = 0
    for note in _NOTE.finditer(side.document.text, *notes):
        words = r"\s*".join(map(re.escape, note[2].split()))
        # Notes that hang from their numbers can read as a table.
        printed = re.compile(rf"(?m)^\[?\^?{note[1]}\]?[\s|]*{words}")
        if words and (found := printed.search(other.document.text, position) or printed.search(other.document.text)):
            side.skipped.append(Span(*note.span()))
            other.skipped.append(Span(*found.span()))
            position = found.end()
