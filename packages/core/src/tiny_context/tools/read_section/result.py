"""What read_section is asked, and what its engine finds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tiny_context.engines.read.changes import find_changes
from tiny_context.engines.read.places import Place, around_line, find_place
from tiny_context.formats import Layout
from tiny_context.inputs.paths import is_folder, is_glob, open_place, split_place
from tiny_context.inputs.selection import select, select_one
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError, UnsupportedFile
from tiny_context.model.locator import Locator
from tiny_context.model.notes import Code, Note
from tiny_context.reply.masking import masked
from tiny_context.reply.phrases import listing
from tiny_context.sources.members import is_archive
from tiny_context.sources.source import Source
from tiny_context.views.documents import first_part, raw_tokens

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
    path, named = split_place(path)
    locators, line = [Locator.parse(each) for each in given], None
    if named and locators == [Locator()]:
        line = int(named) if named.isdigit() else None
        locators = [Locator(lines=named) if named[0].isdigit() else Locator(heading=named)]
    if all(each.heading for each in locators) and (is_glob(path) or is_folder(path) or _is_packed_folder(path)):
        return _symbols(path, locators)
    source = select_one(path)
    find, places, failures = _finder(source, changes=changes, formulas=formulas), [], []
    for locator in locators[:MOST_LOCATORS]:
        try:
            places.append((locator, around_line(source, line) if line and not changes else find(locator)))
        except ToolError as error:
            failures.append(error)
    if not places and source.format.is_picture and isinstance(failures[0], UnsupportedFile):
        raise source.error(f"{failures[0].reason} To see it: {hint('read_section', path=source.name, image=True)}")
    if not places:
        raise failures[0]
    return Result(source, locators, places, failures, raw_tokens(source, places[0][1].document), formulas)


def _is_packed_folder(path: str) -> bool:
    source, folder = open_place(path)
    return bool(folder) or is_archive(source)


def _symbols(path: str, locators: list[Locator]) -> Result:
    """Each heading from whichever file has it."""
    from tiny_context.engines.read.symbols import find_symbol, others_than_first

    selection, places, failures = select([path]), [], []
    if len(selection.sources) == 1 and (is_glob(path) or not is_folder(path)):
        return find_places(
            selection.sources[0].name, [each.to_data() for each in locators], changes=False, formulas=False
        )
    for locator in locators[:MOST_LOCATORS]:
        try:
            found = find_symbol(selection, path, locator.heading or "")
        except ToolError as error:
            failures.append(error)
            continue
        source = found[0].source
        # A walk found this file, so its credentials are masked.
        document = first_part(source)
        safe = replace(document, text=masked(document.text, in_code=source.format.layout is Layout.CODE))
        place = replace(find_place(source, replace(locator, heading=found[0].wanted), safe), source=source)
        if others := others_than_first(found):
            place.notes.append(Note(Code.METHOD, f"{locator.heading} is also in: {listing(others, 8)}."))
        places.append((locator, place))
    if not places:
        raise failures[0]
    tokens = sum(raw_tokens(each.source, each.document) for _, each in places if each.source)
    return Result(places[0][1].source or source, locators, places, failures, tokens, formulas=False)


def _finder(source: Source, *, changes: bool, formulas: bool) -> Callable[[Locator], Place]:
    if not formulas:
        return partial(find_changes if changes else find_place, source)
    from tiny_context.engines.read.formulas import formula_finder

    return formula_finder(source)
