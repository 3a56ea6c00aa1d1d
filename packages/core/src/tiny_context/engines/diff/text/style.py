"""Quote style and Markdown's markup, which are set aside while wording is compared and then counted on their own."""

import re
from collections import Counter
from collections.abc import Iterator

from tiny_context.engines.diff.alignment import Gap
from tiny_context.engines.diff.text.words import FENCED, STRAIGHT_QUOTES, Words, between
from tiny_context.model.document import Span
from tiny_context.reply.phrases import count, listing, one_line

_CODE = re.compile(r"(?<![`\\])(`+)(?!`)[^\n]{1,500}?(?<!`)(\1)(?!`)")
_EMPHASIS = re.compile(
    r"(?<![^\W_])(?<![\\*_])(\*{1,3}|_{1,3})(?![\s*_])(?:[^\n]|\n(?!\s*\n)){1,1000}?(?<![\s\\])(\1)(?![^\W_])"
)
_MARK = re.compile(
    r"(?im)</?(?:b|strong|i|em|u|span|font|mark|p|div|center)(?:\s(?![^<>]*(?:hidden|none|line-through))[^<>]{0,300})?>"
    r"|\\(?=[!-/:-@\[-`{-~])|(?:^[ \t]*(?:[-*+]|#{1,6})|(?<=\d\. )#{2,6})(?=[ \t]+\S)"
)
"""Tags that only set type, escapes, bullets and the marks of headings."""
_QUOTE = re.compile(f"[\"'{''.join(map(chr, STRAIGHT_QUOTES))}]")


def markup_in(text: str) -> list[Span]:
    """In order. Inside code, the same characters are content."""
    spans: list[Span] = []
    prose = FENCED.sub(_blanked, text)
    for pattern in (_CODE, _EMPHASIS, _EMPHASIS):  # The second pass finds italics inside bold.
        spans += [Span(*found.span(group)) for found in pattern.finditer(prose) for group in (1, 2)]
        prose = pattern.sub(_blanked if pattern is _CODE else _unwrapped, prose)
    return sorted([*spans, *(Span(*found.span()) for found in _MARK.finditer(prose))])


def _blanked(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", "\0", found[0])


def _unwrapped(found: re.Match[str]) -> str:
    size = len(found[1])
    return "\0" * size + found[0][size:-size] + "\0" * size


class StyleDifferences:
    def __init__(self, old: Words, new: Words, gaps: list[Gap], moves: list[Gap], excused: list[Gap]) -> None:
        """`excused` are the gaps that are no change of wording."""
        self.counts: dict[str, int] = {}
        self.lines: list[str] = []
        self._new = new
        same = [*_between_gaps(old, new, gaps), *(move for move in moves if len(move.old) == len(move.new))]
        self._compare("quotes", "Quote style", _quotes(old), _quotes(new), same, excused)
        self._compare("markup", "Markup", old.markup, new.markup, same, excused)

    def _compare(
        self, name: str, title: str, old: dict[int, str], new: dict[int, str], same: list[Gap], excused: list[Gap]
    ) -> None:
        """`old` and `new` have, by word, the marks that it holds or follows."""
        if not old and not new:
            return
        pairs, old_marked, new_marked = [], sorted(old), sorted(new)
        for run in same:
            shift = run.new_start - run.old_start
            marked = {at + shift for at in between(old_marked, run.old_start, run.old_end)}
            marked.update(between(new_marked, run.new_start, run.new_end))
            pairs += [(old.get(at - shift, ""), new.get(at, ""), at) for at in sorted(marked)]
        for gap in excused:
            before, after = (
                "".join(marks.get(at, "") for at in words) for marks, words in ((old, gap.old), (new, gap.new))
            )
            pairs.append((before, after, gap.new_start))
        found = [(before, after, at) for before, after, at in pairs if before != after]
        if found:
            kinds = Counter(f"{_shown(before)} → {_shown(after)}" for before, after, _ in found)
            first = min(at for _, _, at in found)
            examples = listing([kind for kind, _ in kinds.most_common(3)], 3, "; ")
            place = self._new.locate(range(first, first))
            self.lines.append(f"{title} differs in {count(len(found), 'place')}, from [b {place}], such as {examples}")
            self.counts[name] = len(found)


def _shown(marks: str) -> str:
    return one_line(marks, 50) or "none"


def _between_gaps(old: Words, new: Words, gaps: list[Gap]) -> Iterator[Gap]:
    """The runs of words that are the same. The last includes the end of the text, since markup may come there."""
    i = j = 0
    for gap in gaps:
        yield Gap(i, gap.old_start, j, gap.new_start)
        i, j = gap.old_end, gap.new_end
    yield Gap(i, len(old) + 1, j, len(new) + 1)


def _quotes(side: Words) -> dict[int, str]:
    found: dict[int, str] = {}
    for quote in _QUOTE.finditer(side.document.text):
        if (at := side.word_at(quote.start())) is not None:
            found[at] = found.get(at, "") + quote[0]
    return found
