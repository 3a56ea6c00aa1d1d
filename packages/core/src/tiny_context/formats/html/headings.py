"""Headings that were only set to look like headings: in bold, in capitals, underlined or large."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from tiny_context.formats.html.looks import Look
from tiny_context.formats.html.paragraphs import Paragraph, letters_of, usual_look

_HEADING_CHARACTERS = 120
_DIVISION_CHARACTERS = 200
_SECTION_CHARACTERS = 5_000
"""Where heading tags come more often than this, the author used them, and bold is only emphasis."""
_LONGEST_STACK = 3
"""More such lines in a row are a cover, an address or a table of contents."""
_COVER_PAGES = 3
_FEWEST_SUBTITLES = 3
_MAIN_DIVISIONS = ("part", "item")
"""Outermost first. They lie under no other heading, however plainly they are set."""

DIVISION = re.compile(
    r"(?P<word>(?i:part|item|note|chapter|article|section|schedule|appendix|annex|exhibit))(?i:s)? ?"
    r"(?P<number>\d{1,3}(?:\.\d+)*(?:[A-Za-z]|\.[A-Z](?=\.))?|[IVX]+|(?<= )[A-Z])\b(?:\([a-z]\))?[ .:–—-]*"
)
_NUMBER = re.compile(r"(?P<decimal>\d{1,2}(?:\.\d{1,2})+)\.? |\(?(?P<count>\d{1,2}|[A-Za-z])[.)] ")
_RUNS_ON = re.compile(r"(?i)\.{4}|\bcontinued\W*$|\(cont(?:inued|\W)")
"""An entry in a table of contents, or a heading repeated on a later page."""
_NOT_A_HEADING = re.compile(
    r"(?i)(?:table|figure|fig\.|chart)\s*\d|table of contents$|[^\w\"“‘$(]|\(.*\)$"
    r"|(?:for the|as of|as at|at) .*\d{4}"
    r"|(?:\w+ ){0,4}(?:years?|months|weeks) ended|\w+ \d\d?, \d{4}(?:$| and)|(?:\w+ )?in (?:thousands|millions)"
    r"|.*(?:[,;，；。]$|_{4}|:\s+\S*\d|://)"
)


@dataclass(eq=False)
class _Heading:
    paragraph: Paragraph
    title: str
    look: Look
    series: str = ""
    """`item`, `1.1` or `(a)`. Headings of one series are of one level."""
    number: tuple[int, ...] = ()
    is_plain: bool = False
    """Only its number marks it."""
    has_sequel: bool = False
    """The next of its series follows on from it, so nothing else ends its section."""

    @property
    def rank(self) -> tuple[float, ...]:
        size, bold, capitals, centred, underlined, italic, _ = self.look
        return -self.paragraph.level or -9, size, bold, centred, capitals, underlined, not italic


def infer_headings(paragraphs: list[Paragraph]) -> int:
    """Give a title and a level to each paragraph that looks like a heading, and count them."""
    body = [each for each in paragraphs if not each.is_furniture]
    tagged = sum(bool(each.heading) for each in body)
    if sum(len(each.text) for each in body) < tagged * _SECTION_CHARACTERS:
        return 0
    usual = usual_look(body)
    found = {each: heading for each in body[:-1] if (heading := _heading(each, usual))}
    _join_wrapped(body, found)
    _drop_stacks(body, found)
    _drop_subtitles(body, found)
    page_tops = {below for above, below in pairwise(body) if above.page != below.page}
    headings = _without_repeats(list(found.values()), page_tops)
    if inferred := sum(not each.paragraph.heading for each in headings):
        _find_sequels(headings)
        _assign_levels(headings, {below: above for above, below in pairwise(body)})
    return inferred


def _heading(paragraph: Paragraph, usual: Look) -> _Heading | None:
    text = paragraph.bare
    division = DIVISION.match(text)
    if paragraph.heading:
        is_main = division and division["word"].lower() in _MAIN_DIVISIONS
        return _Heading(paragraph, paragraph.heading, Look(), *_numbering(text if is_main else ""))
    series, number = _numbering(text)
    if paragraph.is_row or paragraph.links_ahead or (len(text) > _DIVISION_CHARACTERS and not series):
        return None
    if not (runs := [run for run in paragraph.runs if any(map(str.isalpha, run[0]))]):
        return None
    # A number is often left plain.
    look = _shared_look([run for run in runs if not DIVISION.fullmatch(" ".join(run[0].split()))] or runs)
    is_short = len(text) <= (_DIVISION_CHARACTERS if division else _HEADING_CHARACTERS)
    if is_short and _stands_out(look, usual) and _is_title(text, look, usual):
        return _Heading(paragraph, text, look, series, number)
    if series and (title := _opening(paragraph, usual)):
        return _Heading(paragraph, title, _shared_look(runs[:1]), series, number)
    if division and look.size >= usual.size and (title := _plain_title(text, division)):
        return _Heading(paragraph, title, look, series, number, is_plain=True)
    return None


def _plain_title(text: str, division: re.Match[str]) -> str:
    """`Item 2. Properties`, as opposed to `Item 2 of this report lists them.`"""
    name, stop, rest = text[division.end() :].partition(". ")
    is_titled = all(not word.islower() or len(word) < 6 for word in name.split()) and not name[:1].islower()
    is_stopped = division[0].rstrip()[-1] in ".:–—-"
    if len(name) > _HEADING_CHARACTERS or not is_titled or _RUNS_ON.search(name):
        return ""
    if stop:
        return text.removesuffix(stop + rest) if is_stopped and division["word"].lower() in _MAIN_DIVISIONS else ""
    return text if is_stopped or not name.endswith(".") else ""


def _numbering(text: str) -> tuple[str, tuple[int, ...]]:
    if division := DIVISION.match(text):
        word, number = division["word"].lower(), division["number"].upper()
        if re.fullmatch("[IVX]+", number):
            values = [{"I": 1, "V": 5, "X": 10}[each] for each in number]
            return word, (sum(-a if a < b else a for a, b in pairwise([*values, 0])),)
        return word, tuple(int(each) if each.isdigit() else ord(each) for each in re.findall(r"\d+|[A-Z]", number))
    if not (found := _NUMBER.match(text)):
        return "", ()
    if found["decimal"]:
        return re.sub(r"\d+", "1", found["decimal"]), tuple(map(int, found["decimal"].split(".")))
    count = found["count"]
    shape = "1" if count.isdigit() else "A" if count.isupper() else "a"
    return found[0].replace(count, shape), (int(count) if count.isdigit() else ord(count),)


def _shared_look(runs: list[tuple[str, Look]]) -> Look:
    """Small capitals are often typed in two sizes, so the size is that of the first letter."""
    looks, text = [look for _, look in runs], "".join(text for text, _ in runs)
    is_typed_in_capitals = text.isupper() and bool(re.search(r"[^\W\d]{4}", text))
    return looks[0]._replace(
        bold=all(look.bold for look in looks),
        capitals=is_typed_in_capitals or all(look.capitals for look in looks),
        underlined=all(look.underlined for look in looks),
        italic=all(look.italic for look in looks),
        size=looks[0].size if is_typed_in_capitals else min(look.size for look in looks),
    )


def _is_title(text: str, look: Look, usual: Look) -> bool:
    if _RUNS_ON.search(text):
        return False
    if division := DIVISION.match(text):
        return not text[division.end() :][:1].islower()
    number = _NUMBER.match(text)
    words = text[number.end() :] if number else text
    is_sentence = (
        text.endswith((".", "!", ":")) and look.size < usual.size + 2 and text.count(" ") > (7 if number else 3)
    )
    return len(letters_of(words)) > 2 and not (is_sentence or _NOT_A_HEADING.match(words) or words.split()[0].islower())


def _stands_out(look: Look, usual: Look) -> bool:
    if look.size < usual.size - 1:
        return False
    is_stressed = look.bold > usual.bold or look.underlined > usual.underlined or look.italic > usual.italic
    return is_stressed or look.capitals > usual.capitals or look.size >= usual.size + 2


def _opening(paragraph: Paragraph, usual: Look) -> str:
    """The title with which a numbered paragraph opens: "Item 3. Legal Proceedings. None"."""

    def is_stressed(run: tuple[str, Look]) -> bool:
        is_label = DIVISION.fullmatch(" ".join(run[0].split())) or not any(map(str.isalpha, run[0]))
        return run[1].bold > usual.bold or run[1].underlined or bool(is_label)

    title = " ".join("".join(text for text, _ in takewhile(is_stressed, paragraph.runs)).split())
    label = DIVISION.match(title) or _NUMBER.match(title)
    rest = paragraph.bare[len(title) :].strip()
    is_set_off = title.endswith((".", ":")) or rest.startswith((".", ":", "("))
    if not label or not rest or not is_set_off or not title[label.end() :][:1].isupper():
        return ""
    return title.rstrip(".:") if len(title) <= _HEADING_CHARACTERS else ""


def _join_wrapped(body: list[Paragraph], found: dict[Paragraph, _Heading]) -> None:
    """`ARTICLE II` on one line and its name on the next are one heading."""
    for above, below in pairwise(body):
        label, name = found.get(above), found.get(below)
        if not label or not name or name.series or below.heading or label.series == "part":
            continue
        if DIVISION.fullmatch(label.title) and name.look.size == label.look.size:
            label.title += f" {name.title}"
            del found[below]


def _drop_stacks(body: list[Paragraph], found: dict[Paragraph, _Heading]) -> None:
    last_seen = {letters_of(each.title): each for each in found.values()}
    for is_marked, neighbours in groupby(body, key=lambda each: each in found and not each.heading):
        stack = [found[each] for each in neighbours] if is_marked else []
        listed = [each for each in stack if last_seen[letters_of(each.title)] is not each]
        is_contents = len(listed) >= _LONGEST_STACK and sum(bool(each.series) for each in listed) >= 2
        unnumbered = [each for each in stack if not each.series]
        is_cover = len(unnumbered) > _LONGEST_STACK + 1
        for each in {
            *(stack[: stack.index(listed[-1]) + 1] if is_contents else ()),
            *(unnumbered[1:-2] if is_cover else ()),
        }:
            del found[each.paragraph]


def _drop_subtitles(body: list[Paragraph], found: dict[Paragraph, _Heading]) -> None:
    """A line that comes under one title after another, as a company's name does above each statement, heads nothing."""
    uses = Counter(heading.title for heading in found.values())
    under: dict[str, dict[Paragraph, str]] = {}
    for above, line, below in zip(body, body[1:], body[2:], strict=False):
        if above in found and line in found and below.is_row and not line.heading and not found[line].series:
            under.setdefault(found[line].title, {})[line] = found[above].title
    for title, lines in under.items():
        if len(set(lines.values())) >= _FEWEST_SUBTITLES and 2 * len(lines) > uses[title]:
            for line in lines:
                del found[line]


def _without_repeats(headings: list[_Heading], page_tops: set[Paragraph]) -> list[_Heading]:
    """A plain `Item 7` is a reference if there is a bold one, and a section named again is a running header."""
    stressed = {(each.series, each.number) for each in headings if not each.is_plain}
    kept: list[_Heading] = []
    last: dict[str | Look, _Heading] = {}
    for each in headings:
        kind = each.series or each.look
        may_repeat = each.series.isalpha() or each.paragraph in page_tops
        before = last.get(kind) if may_repeat and not each.paragraph.heading else None
        is_shortened = before and each.series and letters_of(each.title) in letters_of(before.title)
        is_repeat = before and before.number == each.number and (is_shortened or each.title == before.title)
        # Under `Item 1A. Risk Factors`, a second `Risk Factors` would be found in place of the whole item.
        item = last.get("item") if not each.series and not each.paragraph.heading else None
        is_echo = item and letters_of(DIVISION.sub("", item.title, 1)) == letters_of(each.title)
        if not (is_repeat or is_echo or (each.is_plain and (each.series, each.number) in stressed)):
            kept.append(each)
            last[kind] = each
    return kept


def _find_sequels(headings: list[_Heading]) -> None:
    last: dict[str, _Heading] = {}
    for each in headings:
        if each.series and (before := last.get(each.series)):
            step = each.number[0] - before.number[0]
            is_next = before.number < each.number and (step <= 1 or each.series in _MAIN_DIVISIONS)
            before.has_sequel = is_next and (each.series.isalpha() or each.look == before.look)
        if each.series == "part" and (item := last.pop("item", None)):
            item.has_sequel = True
        last[each.series] = each
    # Centred over `Note 1`, a title ranks with the statements before it, even if only those are in capitals.
    for title, first in pairwise(headings):
        if first.series.isalpha() and first.number == (1,) and first.has_sequel and title.look.centred:
            title.look = title.look._replace(capitals=True)


def _assign_levels(headings: list[_Heading], preceding: dict[Paragraph, Paragraph]) -> None:
    open_headings: list[_Heading] = []
    levels = []
    last_page = {each.look: each.paragraph.page for each in headings}
    for heading in headings:
        # Type that is used only on a cover heads nothing beyond it.
        top, past_cover = open_headings[0] if open_headings else heading, headings[0].paragraph.page + _COVER_PAGES
        if not (top.series or top.paragraph.level) and last_page[top.look] < min(heading.paragraph.page, past_cover):
            open_headings.clear()
        above = open_headings[-1] if open_headings else None
        # Of two lines set alike, such as a company's name and a statement's, the first would head nothing.
        is_subtitle = above and preceding.get(heading.paragraph) is above.paragraph and not heading.series
        if not is_subtitle or heading.paragraph.heading or (above and heading.rank > above.rank):
            del open_headings[_depth(heading, open_headings) :]
        open_headings.append(heading)
        levels.append(min(len(open_headings), 9))
    for heading, level in zip(headings, levels, strict=True):
        heading.paragraph.heading, heading.paragraph.level = heading.title, level


def _depth(heading: _Heading, open_headings: list[_Heading]) -> int:
    """How many of the open headings a new one lies under."""
    series = [each.series for each in open_headings]
    if heading.series in _MAIN_DIVISIONS:
        outer = _MAIN_DIVISIONS[: _MAIN_DIVISIONS.index(heading.series)]
        return len(list(takewhile(lambda each: each.series in outer or each.paragraph.level == 1, open_headings)))
    if heading.series and heading.series in series:
        return series.index(heading.series)
    least = max((at + 1 for at, each in enumerate(open_headings) if each.has_sequel), default=0)
    for at, each in enumerate(open_headings[least:], least):
        # A number outweighs capitals and underlining.
        is_alike = heading.rank == each.rank if heading.series else heading.rank[:4] == each.rank[:4]
        is_part = is_alike and each.series and each.series not in _MAIN_DIVISIONS
        is_peer = each.series not in _MAIN_DIVISIONS or heading.look == each.look or heading.look.centred
        if heading.rank >= each.rank and is_peer and not is_part:
            return at
    return len(open_headings)
