"""Finding the numbers of clauses, which shift when one is inserted without the wording having changed."""

import re
from collections.abc import Iterator

from tiny_context.model.document import Document, Span

_NAMES = "section|article|clause|chapter|part|schedule|appendix|annex|step|rule|item|figure|table|§"
_LABEL = re.compile(
    rf"""^[ \t]*(?:\#{{1,6}}[ ]+)?(?:\*\*)?(?P<name>(?i:{_NAMES})[ \u00a0]*)?
    (?P<label>(?P<open>\()?(?P<parents>(?:\d{{1,4}}\.){{0,8}})(?P<last>\d{{1,4}}|[ivxlc]{{1,7}}|[IVXLC]{{1,7}}|[a-zA-Z])
    (?P<close>[.):]?))(?:\*\*)?(?=\s+(?P<next>[^\s|]))""",
    re.MULTILINE | re.VERBOSE,
)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


def clause_labels(document: Document) -> list[Span]:
    """Numbers that start a line and have a neighbour in their series. A lone `2.5` is a figure, not a label."""
    headings = {heading.start for heading in document.headings}
    found = [match for match in _LABEL.finditer(document.text) if _is_set_apart(match, match.start() in headings)]
    present = {(match["parents"], *reading) for match in found for reading in _readings(match)}
    numbers = {match["parents"] + match["last"] + "." for match in found}

    def in_series(match: re.Match[str]) -> bool:
        parents = match["parents"]
        if match["last"] == "1" and parents in numbers:
            return True
        return any((parents, style, value + step) in present for style, value in _readings(match) for step in (-1, 1))

    return [Span(*match.span("label")) for match in found if in_series(match)]


def _is_set_apart(match: re.Match[str], is_heading: bool) -> bool:
    if is_heading or match["close"] in (".", ")"):
        return True
    starts_sentence = not match["next"].islower() and not match["next"].isdigit()
    return starts_sentence and bool(match["name"] or match["parents"])


def _readings(match: re.Match[str]) -> Iterator[tuple[str, int]]:
    """Each series that a label may belong to, with its place there: `(i)` is a first numeral or a ninth letter."""
    last, style = match["last"], (match["name"] or "").strip().lower() + (match["open"] or "")
    if last.isdecimal():
        yield style + "1", int(last)
        return
    if len(last) == 1:
        yield style + "a", ord(last)
    if values := [_ROMAN[letter] for letter in last.lower() if letter in _ROMAN]:
        signed = (-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
        yield style + ("i" if last.islower() else "I"), sum(signed)
