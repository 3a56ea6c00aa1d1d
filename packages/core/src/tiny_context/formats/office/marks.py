"""How struck-out, raised and lowered text is written into extracted text, so that it keeps its meaning."""

import re
from collections.abc import Iterable
from enum import IntFlag
from itertools import groupby

STRUCK_OUT = "[struck out: "
PLAIN_WHEN_RAISED = re.compile(r"st|nd|rd|th|e|er|re|ème|[ºª°®™©*∗†‡′'’\",. ]+")
"""Ordinals and signs, which read the same on the baseline."""
_LONGEST_SCRIPT = 24
"""Longer text was only moved up or down the page."""


class Mark(IntFlag):
    """The first two have the values that the binary workbook formats use."""

    NONE = 0
    RAISED = 1
    LOWERED = 2
    STRUCK = 4


def marked_text(runs: Iterable[tuple[str, Mark]], *, keep_struck: bool = True) -> str:
    """Runs of text joined, as in `[struck out: 90] 75`, `2^n` and `x_i`."""
    runs = list(runs)
    if not any(mark for _, mark in runs):
        return "".join(text for text, _ in runs)
    parts = [
        (is_struck, _with_scripts(list(group)))
        for is_struck, group in groupby((run for run in runs if run[0]), key=lambda run: Mark.STRUCK in run[1])
    ]
    text = ""
    for at, (is_struck, words) in enumerate(parts):
        if not is_struck or not words.strip():
            text += words
        elif keep_struck:
            is_touching = at + 1 < len(parts) and parts[at + 1][1][0].isalnum() and not words[-1].isspace()
            text += struck_out(words) + (" " if is_touching else "")
    return text


def struck_out(text: str) -> str:
    """Each of its lines in brackets, with the spaces at either end left outside."""
    return re.sub(r"\S(?:[^\n]*\S)?", lambda words: f"{STRUCK_OUT}{words[0]}]", text)


def _with_scripts(runs: list[tuple[str, Mark]]) -> str:
    parts = [("".join(text for text, _ in group), mark) for mark, group in groupby(runs, key=lambda run: run[1] & 3)]
    text = ""
    for at, (words, mark) in enumerate(parts):
        after = parts[at + 1][0] if at + 1 < len(parts) else ""
        text += script_text(text, words, after, raised=mark == Mark.RAISED) if mark else words
    return text


def script_text(before: str, text: str, after: str, *, raised: bool) -> str:
    """A superscript or subscript, given the text on either side of it."""
    core, last = text.strip(), before[-1:]
    is_fused = after[:1].isalnum() and not text[-1:].isspace()
    if not core or len(core) > _LONGEST_SCRIPT or not (before.strip() or after.strip()) or core[0] in "([":
        return text
    if raised and PLAIN_WHEN_RAISED.fullmatch(core) and (last.isdigit() or not core.isalpha()):
        return text
    # H2O and CO2 are how people write and search for them.
    if not raised and core.isdigit() and (last.isalpha() or last == ")") and not after[:1].isdigit():
        return text
    is_simple = re.fullmatch(r"[-−–+]?[0-9]+(?:[.,][0-9]+)*|\w+|.", core) is not None
    if not before.strip() and is_fused:
        return f"^{core} " if raised else text
    shown = core if is_simple and not is_fused else f"({core})"
    return text.replace(core, ("^" if raised else "_") + shown, 1)
