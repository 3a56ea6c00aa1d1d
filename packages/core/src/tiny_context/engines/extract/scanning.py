"""Running a pattern or a kind over a file's text, a part at a time."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from tiny_context.engines.extract.matches import Place, Tally
from tiny_context.engines.extract.value_kinds import finder_for
from tiny_context.formats import Layout
from tiny_context.model.context import deadline
from tiny_context.model.document import Document
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import RUNAWAY_SECONDS
from tiny_context.model.notes import Note
from tiny_context.reply.masking import masked_part
from tiny_context.sources.source import Source
from tiny_context.views.documents import document_parts, first_part, raw_tokens

Hit = tuple[int, int, tuple[str | None, ...]]
Search = Callable[[Source, str, int], Iterator[Hit]]
"""From a file, some of its text and an offset in that: the start, end and groups of each value."""

_OVERLAP = 64 << 10
"""How far a match may run on into the next part of a big file."""
_LOOKBEHIND = 10_000
_FILES_TO_SUGGEST_FROM = 20
_OVERRUN = (
    f"The pattern ran past the limit of {RUNAWAY_SECONDS:g} seconds. Simplify it: nested repeats such as (a+)+ "
    "can take for ever."
)


def pattern_search(pattern: str, *, ignore_case: bool) -> Search:
    import regex

    try:
        with deadline(_OVERRUN):
            compiled = regex.compile(pattern, regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0))
    except RecursionError as error:
        raise ToolError("The pattern's groups are nested too deeply for a regex. Flatten it.") from error
    except (regex.error, OverflowError) as error:
        raise ToolError(
            f"The pattern is not a valid regex: {error}. To match ( ) [ . * + or ? itself, put a backslash before it."
        ) from error

    def search(_: Source, text: str, start: int) -> Iterator[Hit]:
        try:
            with deadline(_OVERRUN):
                for match in compiled.finditer(text, start, timeout=RUNAWAY_SECONDS):
                    if match.end() > match.start():
                        yield *match.span(), match.groups()
        except TimeoutError as error:
            raise ToolError(_OVERRUN) from error

    return search


def kind_search(kind: str) -> Search:
    def search(source: Source, text: str, start: int) -> Iterator[Hit]:
        return ((*span, ()) for span in finder_for(kind, _separator(source))(text) if span[0] >= start)

    return search


def _separator(source: Source) -> str:
    if source.format.is_delimited:
        return max(",;\t|", key=lambda separator: source.head[:2_000].count(separator.encode()))
    return "," if source.format.is_json_text else ""


def nearest_pattern(pattern: str, ignore_case: bool, sources: list[Source]) -> tuple[dict[str, Any], str] | None:
    """For a pattern that found nothing: the arguments to change so that it would, and what it would find."""
    literal = re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", pattern)
    loosened = [literal, pattern.replace(" ", r"\s+")]
    attempts: list[dict[str, Any]] = [{"pattern": each} for each in loosened if each != pattern]
    for changed in attempts if ignore_case else [{"ignore_case": True}, *attempts]:
        with suppress(ToolError):
            search = pattern_search(
                changed.get("pattern", pattern), ignore_case=changed.get("ignore_case", ignore_case)
            )
            for source in sources[:_FILES_TO_SUGGEST_FROM]:
                text = _quotable(first_part(source), source).text
                for start, end, _ in search(source, text, 0):
                    return changed, text[start:end]
    return None


def _quotable(part: Document, source: Source) -> Document:
    if source.is_named:
        return part
    return replace(part, text=masked_part(part, in_code=source.format.layout is Layout.CODE))


def scanner(search: Search) -> Callable[[Source, Tally], tuple[list[Note], int]]:
    """A function that adds a file's values to a tally, and returns the file's notes and its tokens."""
    return partial(_scan, search)


def _scan(search: Search, source: Source, tally: Tally) -> tuple[list[Note], int]:
    parts = (_quotable(each, source) for each in document_parts(source))
    part = first = next(parts)
    start = 0
    for following in chain(parts, [None]):
        # The end of each part is searched with the start of the next, so that no value is cut in two.
        stop = len(part.text) if following is None else max(len(part.text) - _OVERLAP, start)
        for begin, end, groups in search(source, part.text, start):
            if begin >= stop:
                break
            tally.add(part.text[begin:end], partial(_place, source.name, part, begin, end), groups)
            start = end
        if following is not None:
            part, start = _carried_over(part, max(start, stop), following)
    return first.notes, raw_tokens(source, first)


def _carried_over(part: Document, start: int, following: Document) -> tuple[Document, int]:
    """The next part, led by what is still to be searched in this one and a little before that; and where to resume."""
    cut = max(start - _LOOKBEHIND, 0)
    carried = part.text[cut:]
    if following.block_starts is None:
        first = following.first - carried.count("\n")
        return replace(following, text=carried + following.text, first=first), start - cut
    index = part.index_at(cut)
    starts = [max(each - cut, 0) for each in part.starts[index:]] + [each + len(carried) for each in following.starts]
    return replace(following, text=carried + following.text, first=part.first + index, block_starts=starts), start - cut


def _place(path: str, part: Document, start: int, end: int) -> Place:
    return Place(path, part.locate(start, end))
