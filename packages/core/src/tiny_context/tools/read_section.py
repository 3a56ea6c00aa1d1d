"""read_section: one or several places in a file, within a budget."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, TypedDict

from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError
from tiny_context.model.locator import Locator, LocatorData
from tiny_context.model.notes import Code, Note
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import listing
from tiny_context.reply.tokens import budget_cost
from tiny_context.tools.declaration import ReplyData, tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName

if TYPE_CHECKING:
    from tiny_context.files.source import Source
    from tiny_context.reading.pieces import Piece
    from tiny_context.reading.places import Place

_DEFAULT_TOKENS = 2_000
_MOST_LOCATORS = 10
_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_EITHER = {"anyOf": [_NUMBER, _TEXT]}
_ONE_LOCATOR = {
    "type": "object",
    "properties": dict.fromkeys(["heading", "pages", "lines", "paras", "sheet", "range"], _TEXT)
    | {"slide": _EITHER, "offset": _NUMBER, "length": _NUMBER},
}


class PieceData(TypedDict):
    locator: LocatorData
    text: str
    next: LocatorData | None


class SectionData(ReplyData):
    text: str
    """What is shown, without line numbers or page marks."""
    next: LocatorData | list[LocatorData] | None
    """The locator for the rest of what was asked."""
    pieces: list[PieceData]
    """One for each locator that could be read."""


@tool(
    "Read part of a PDF, DOCX, PPTX, workbook, HTML, or big text or code file, by heading, function name or any "
    "location these tools print. Pass several locators to read them in one call. One XLSX cell also gives its "
    "formula. For a small text file, or before an edit, use Read."
)
def read_section(
    *,
    path: Annotated[AnyPath, Arg(flags="PATH")],
    locator: Annotated[
        LocatorData | Sequence[LocatorData] | str | None,
        Arg(
            'One of {heading}, {pages:"3-5"}, {lines}, {paras}, {slide}, {sheet,range:"A1:F20" or "10-40"}; or a list '
            "of up to 10. Omit for the whole file. offset skips characters",
            schema={"anyOf": [_ONE_LOCATOR, {"type": "array", "items": {"type": "object"}}]},
        ),
    ] = None,
    max_tokens: Annotated[int, Arg(minimum=1, maximum=8_000, flags="-t --max-tokens")] = _DEFAULT_TOKENS,
    encoding: EncodingName = None,
) -> Draft[SectionData]:
    """Read a section, pages, lines, slides or cells."""
    from tiny_context.files.selection import select_one
    from tiny_context.loading.documents import raw_tokens

    source = select_one(os.fspath(path))
    given = list(locator) if isinstance(locator, list | tuple) else [locator or {}]
    locators = [Locator.parse(each) for each in given or [{}]]
    places, failures = _places(source, locators[:_MOST_LOCATORS])

    def call_for(rest: list[Locator]) -> str:
        tokens = None if max_tokens == _DEFAULT_TOKENS else max_tokens
        return hint("read_section", path=source.name, locator=_as_data(rest), max_tokens=tokens)

    several = len(locators) > 1
    title = f"{source.name} · {f'{len(places)} places' if several else places[0][1].label}"
    closing_tokens = budget_cost(call_for(locators[:20])) + 25 + 35 * len(places)
    page = Page(title, max_tokens, closing_tokens=closing_tokens)
    page.note(
        *(Note(Code.NOT_FOUND, each) for each in failures),
        *(note for _, place in places for note in [*place.notes, *place.document.notes]),
    )
    pieces = _fill(page, [place for _, place in places], labelled=several)

    rest = [piece.next for piece in pieces if piece.next] + locators[_MOST_LOCATORS:]
    if rest:
        left = [piece.remainder for piece in pieces if piece.next]
        left += [f"the locators after the first {_MOST_LOCATORS}"] * (len(locators) > _MOST_LOCATORS)
        closing = f"Not shown: {'; '.join(left)}. Next: {call_for(rest)}"
        page.close(closing if page.can_close_with(closing) else f"Next: {listing(list(map(str, rest)), 10, '; ')}")
    data: SectionData = {
        "text": "".join(piece.text for piece in pieces),
        "next": _as_data(rest),
        "pieces": [
            {"locator": asked.to_data(), "text": piece.text, "next": piece.next.to_data() if piece.next else None}
            for (asked, _), piece in zip(places, pieces, strict=True)
        ],
    }
    return page.finish(data, raw_tokens(source, places[0][1].document))


def _as_data(locators: list[Locator]) -> LocatorData | list[LocatorData] | None:
    return [each.to_data() for each in locators] if len(locators) > 1 else locators[0].to_data() if locators else None


def _places(source: "Source", locators: list[Locator]) -> tuple[list[tuple[Locator, "Place"]], list[str]]:
    """One wrong locator among several is a note, so that the others still get their answer."""
    from tiny_context.reading.places import find_place

    places, errors = [], []
    for locator in locators:
        try:
            places.append((locator, find_place(source, locator)))
        except ToolError as error:
            errors.append(error)
    if not places:
        raise errors[0]
    return places, ["Not read: " + str(error).partition("\nHeadings:")[0].replace("\n", " ") for error in errors]


def _fill(page: Page, places: list["Place"], *, labelled: bool) -> list["Piece"]:
    """Short places are read whole, and the long ones share what those leave."""
    from tiny_context.reading.pieces import read_piece

    labels = [f"== {place.label} ==" for place in places]
    label_cost = sum(budget_cost(label + "\n") for label in labels)
    labelled = labelled and label_cost < page.room / 2
    room = page.room - labelled * label_cost - 0.01
    pieces = [read_piece(place, room) for place in places]
    for done, index in enumerate(sorted(range(len(places)), key=lambda each: pieces[each].cost)):
        if pieces[index].cost > (share := room / (len(places) - done)):
            pieces[index] = read_piece(places[index], share)
        room -= pieces[index].cost
    for label, piece in zip(labels, pieces, strict=True):
        empty = [] if piece.shown or piece.next else ["(no text here)"]
        page.add_measured([*[label] * labelled, *piece.shown, *empty])
    return pieces
