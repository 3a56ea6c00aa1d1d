"""What read_section is asked, and what its engine finds."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from tiny_context.engines.read.changes import find_changes
from tiny_context.engines.read.places import Place, find_place
from tiny_context.inputs.selection import select_one
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError, UnsupportedFile
from tiny_context.model.locator import Locator
from tiny_context.sources.source import Source
from tiny_context.views.documents import raw_tokens

MOST_LOCATORS = 10


class Result(NamedTuple):
    source: Source
    locators: list[Locator]
    places: list[tuple[Locator, Place]]
    failures: list[ToolError]
    raw_tokens: int
    formulas: bool


def find_places(path: str, given: Sequence[object], *, changes: bool, formulas: bool) -> Result:
    """One wrong locator among several doesn't fail the call, so that the others still get their answer."""
    source, locators = select_one(path), [Locator.parse(each) for each in given]
    find, places, failures = _finder(source, changes=changes, formulas=formulas), [], []
    for locator in locators[:MOST_LOCATORS]:
        try:
            places.append((locator, find(locator)))
        except ToolError as error:
            failures.append(error)
    if not places and source.format.is_picture and isinstance(failures[0], UnsupportedFile):
        raise source.error(f"{failures[0].reason} To see it: {hint('read_section', path=source.name, image=True)}")
    if not places:
        raise failures[0]
    return Result(source, locators, places, failures, raw_tokens(source, places[0][1].document), formulas)


def _finder(source: Source, *, changes: bool, formulas: bool) -> Callable[[Locator], Place]:
    if not formulas:
        return partial(find_changes if changes else find_place, source)
    from tiny_context.engines.read.formulas import formula_finder

    return formula_finder(source)
