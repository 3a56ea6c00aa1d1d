"""A sieve: one regex, made from example lines, that gives the templates of a whole batch of lines like them.

Its patterns are narrow, since that makes them quick. A line that fits none is only left for a slower way.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter

from tiny_context.logs.layouts import Layout
from tiny_context.logs.levels import LEVEL_NAMES
from tiny_context.logs.templates import FIXED_WORDS, Template
from tiny_context.logs.variables import ANYTHING, LONGEST_MESSAGE, PLACEHOLDERS, around_placeholder, split, status_in

_MOST_PATTERNS = 150
_MOST_PIECES = 250
_MOST_EXAMPLES = 12
"""Of one template."""

_DIGITS = "[0-9]++"
_ADDRESS = r"\.".join(["[0-9]{1,3}+"] * 4)
_IN_WORD = r"""[^\x00- =,;:()\[\]{}<>"'|!?\\.]"""
_IN_DOTTED_WORD = _IN_WORD.replace(".]", "]")
_IN_PATH = r"""[^\x00- ,;()\[\]{}<>"'|\\]"""
_NO_STATUS = "(?![1-5][0-9][0-9](?![0-9]))"
_FORMS = {
    "<num>": (_DIGITS, rf"{_DIGITS}\.{_DIGITS}", f"-{_DIGITS}", rf"-{_DIGITS}\.{_DIGITS}"),
    "<ip>": (_ADDRESS, f"{_ADDRESS}:{_DIGITS}", f"/{_ADDRESS}", f"/{_ADDRESS}:{_DIGITS}"),
    "<hex>": ("[0-9a-fA-F]{6,}+", "0x[0-9a-fA-F]++"),
    "<path>": (f"/{_IN_PATH}*+(?<![:.])",),
    "<url>": (f"[a-z]++://{_IN_PATH}++(?<![:.])",),
}
"""Tried before a placeholder's whole pattern."""
_JOINED_WORDS = (f"{_IN_WORD}++:{_DIGITS}", rf"{_IN_WORD}++\.{_IN_DOTTED_WORD}++(?<!\.)")
_HAS_DIGIT = f"(?={_IN_DOTTED_WORD[:-1]}0-9]*+:?[0-9])"
_ID_FORMS = tuple(_HAS_DIGIT + form for form in (f"{_IN_WORD}++", *_JOINED_WORDS))
_NOT_ALL_LETTERS = f"(?![A-Za-z]++(?!{_IN_WORD})){_IN_WORD}++"
_LONG_WORD = f"{_IN_WORD}{{{max(map(len, (*FIXED_WORDS, *LEVEL_NAMES))) + 1},}}+"

_Pattern = tuple[tuple[str, ...], Template]
"""Its pieces, of which the last is `$`."""


class Sieve:
    def __init__(self, patterns: dict[tuple[str, ...], Template]) -> None:
        self._by_group: dict[int | None, Template | None] = {None: None}
        self._regex = re.compile(f"\n(?:{self._branching(list(patterns.items()), 0)}|)", re.ASCII | re.MULTILINE)

    def _branching(self, patterns: list[_Pattern], depth: int) -> str:
        """Patterns share the pieces that they start with. Each ends in a group of its own."""
        shared = ""
        while len(branches := _by_piece(patterns, depth)) == 1 and "$" not in branches:
            shared, depth = shared + patterns[0][0][depth], depth + 1
        if len(branches) > 1:
            return f"{shared}(?:{'|'.join(self._branching(each, depth) for each in branches.values())})"
        self._by_group[len(self._by_group)] = patterns[0][1]
        return shared + "$()"

    def sift(self, lines: list[str]) -> list[Template | None]:
        matches = self._regex.finditer("\n" + "\n".join(lines))
        return list(map(self._by_group.__getitem__, map(attrgetter("lastindex"), matches)))


def _by_piece(patterns: list[_Pattern], depth: int) -> dict[str, list[_Pattern]]:
    branches = defaultdict(list)
    for pattern in patterns:
        branches[pattern[0][depth]].append(pattern)
    return branches


def sieve_for(examples: Sequence[tuple[str, Template]], layout: Layout) -> Sieve | None:
    by_template = defaultdict(list)
    for line, template in examples:
        by_template[template.current].append(line)
    patterns: dict[tuple[str, ...], Template] = {}
    for template, lines in sorted(by_template.items(), key=lambda each: -len(each[1]))[:_MOST_PATTERNS]:
        if len(lines) < 2 or len(patterns) >= _MOST_PATTERNS:
            break
        # Each example that shows a new form is a reason to look at another.
        patience = 2
        for line in lines[:: -(len(lines) // _MOST_EXAMPLES + 1)]:
            message = _message_pieces(layout.parse(line).subject, template)
            pieces = message and layout.line_pattern(line, message)
            known = len(patterns)
            if pieces and len(pieces) < _MOST_PIECES:
                patterns.setdefault((*filter(None, pieces), "$"), template)
            if not (patience := patience + (1 if len(patterns) > known else -1)):
                break
    return Sieve(patterns) if patterns else None


def _message_pieces(subject: str, template: Template) -> list[str] | None:
    """For messages that are surely the template's, and whose variables have the forms of this one's."""
    separators, words, shown = split(subject)
    if tuple(separators) != template.separators or len(subject) > LONGEST_MESSAGE:
        return None
    space = "[ \t]++" if "  " in subject or "\t" in subject else " "
    pieces = []
    for at, (word, own, general) in enumerate(zip(words, shown, template.shown, strict=True)):
        if "<" not in general:
            piece = re.escape(word) if word == general else None
        else:
            piece = _variable(word, own, general, is_open=at in template.open)
            piece = piece and _NO_STATUS * _may_be_status(separators, words, at) + piece
        if piece is None:
            return None
        pieces += [re.escape(separators[at]).replace(r"\ ", space), piece]
    pieces.append(re.escape(separators[-1]).replace(r"\ ", space))
    return list(filter(None, pieces))


def _variable(word: str, own: str, general: str, *, is_open: bool) -> str | None:
    """`own` is the word as masked, and `general` is what the template has in its place."""
    before, placeholder, after = around_placeholder(own)
    if general in ("<id>", ANYTHING) and own not in ("<ip>", "<path>", "<url>", "<time>"):
        forms = (_LONG_WORD, _NOT_ALL_LETTERS, *_JOINED_WORDS, _plain_word()) if is_open else _ID_FORMS
        if form := _first_to_fit(forms, word):
            return form
    if placeholder not in PLACEHOLDERS or placeholder == "<id>" or "\\" in word:
        return None
    form = _first_to_fit(
        (*_FORMS.get(placeholder, ()), f"(?:{PLACEHOLDERS[placeholder]})"),
        word.removeprefix(before).removesuffix(after),
    )
    return form and re.escape(before) + form + re.escape(after)


def _first_to_fit(forms: Iterable[str], value: str) -> str | None:
    return next((form for form in forms if re.fullmatch(form, value, re.ASCII)), None)


@cache
def _plain_word() -> str:
    """Any that is no outcome, method or level. They are grouped by first letter, which makes a miss quick."""
    by_first = defaultdict(list)
    for word in sorted({word.lower() for word in (*FIXED_WORDS, *LEVEL_NAMES)}):
        by_first[word[0]].append(word[1:])
    fixed = "|".join(f"[{first}{first.upper()}](?i:{'|'.join(rests)})" for first, rests in by_first.items())
    return rf"(?!(?:{fixed})\b){_IN_WORD}++"


def _may_be_status(separators: list[str], words: list[str], at: int) -> bool:
    lead = "".join(map(str.__add__, separators, [*words[:at], ""]))
    status = status_in(lead + "".join(map(str.__add__, ["200", *words[at + 1 :]], separators[at + 1 :])))
    return status is not None and status.start(1) == len(lead)
