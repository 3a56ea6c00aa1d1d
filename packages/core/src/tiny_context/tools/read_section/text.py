"""The reply of read_section. A place's blocks are taken only as far as the budget reaches."""

from itertools import chain

from tiny_context.engines.read.pieces import Piece, read_piece
from tiny_context.engines.read.places import NoSuchHeading, Place
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError
from tiny_context.model.locator import Locator, locators_data
from tiny_context.model.notes import Code, Note
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import listing
from tiny_context.reply.tokens import budget_cost
from tiny_context.tools.image_offers import image_offer, pictured_blocks
from tiny_context.tools.read_section.data import DEFAULT_TOKENS, SectionData
from tiny_context.tools.read_section.result import MOST_LOCATORS, Result

_OFFER_TOKENS = 20
_LEAST_FOR_AN_OFFER = 400
"""A smaller reply holds no room back for the call that shows its pictures."""


def reply(result: Result, max_tokens: int, *, changes: bool) -> Draft[SectionData]:
    source, locators, places, failures, raw_tokens, formulas = result

    def call_for(rest: list[Locator]) -> str:
        tokens = None if max_tokens == DEFAULT_TOKENS else max_tokens
        return hint(
            "read_section",
            path=source.name,
            locator=locators_data(rest),
            max_tokens=tokens,
            changes=changes or None,
            formulas=formulas or None,
        )

    several = len(locators) > 1
    title = f"{source.name} · {f'{len(places)} places' if several else places[0][1].label}"
    closing_tokens = budget_cost(call_for(locators[:20])) + 25 + 35 * len(places)
    document = places[0][1].document
    if max_tokens >= _LEAST_FOR_AN_OFFER and (source.format.pages or document.pictures):
        closing_tokens += budget_cost(source.name) + _OFFER_TOKENS
    page = Page(title, max_tokens, closing_tokens=closing_tokens)
    page.note(
        *(Note(Code.NOT_FOUND, _not_read(each)) for each in failures),
        *(note for _, place in places for note in [*place.notes, *place.document.notes]),
    )
    pieces = _fill(page, [place for _, place in places], labelled=several)
    marked = (
        pictured_blocks(source, place.document, each.blocks) for (_, place), each in zip(places, pieces, strict=True)
    )
    page.offer(image_offer(source.name, document.unit, chain.from_iterable(marked)))

    rest = [piece.next for piece in pieces if piece.next] + locators[MOST_LOCATORS:]
    if rest:
        left = [piece.remainder for piece in pieces if piece.next]
        left += [f"the locators after the first {MOST_LOCATORS}"] if len(locators) > MOST_LOCATORS else []
        closing = f"Not shown: {'; '.join(left)}. Next: {call_for(rest)}"
        page.close(closing if page.can_close_with(closing) else f"Next: {listing(list(map(str, rest)), 10, '; ')}")
    data: SectionData = {
        "text": "".join(piece.text for piece in pieces),
        "next": locators_data(rest),
        "pieces": [
            {"locator": asked.to_data(), "text": piece.text, "next": piece.next.to_data() if piece.next else None}
            for (asked, _), piece in zip(places, pieces, strict=True)
        ],
    }
    return page.finish(data, raw_tokens)


def _not_read(error: ToolError) -> str:
    return "Not read: " + (error.brief if isinstance(error, NoSuchHeading) else str(error)).replace("\n", " ")


def _fill(page: Page, places: list[Place], *, labelled: bool) -> list[Piece]:
    """Short places are read whole, and the long ones share what those leave."""
    labels = [f"== {place.label} ==" for place in places]
    label_cost = sum(budget_cost(label + "\n") for label in labels)
    labelled = labelled and label_cost < page.room / 2
    room = page.room - (label_cost if labelled else 0) - 0.01
    pieces = [read_piece(place, room) for place in places]
    for done, index in enumerate(sorted(range(len(places)), key=lambda each: pieces[each].cost)):
        if pieces[index].cost > (share := room / (len(places) - done)):
            pieces[index] = read_piece(places[index], share)
        room -= pieces[index].cost
    for label, piece in zip(labels, pieces, strict=True):
        empty = [] if piece.shown or piece.next else ["(no text here)"]
        page.add_measured([*([label] if labelled else []), *piece.shown, *empty])
    return pieces
