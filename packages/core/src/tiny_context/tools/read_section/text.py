"""The reply of read_section. A place's blocks are taken only as far as the budget reaches."""

from tiny_context.engines.read.pieces import Piece, read_piece
from tiny_context.engines.read.places import NoSuchHeading, Place
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError
from tiny_context.model.locator import Locator, locators_data
from tiny_context.model.notes import Code, Note
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import listing
from tiny_context.reply.tokens import budget_cost
from tiny_context.sources.source import Source
from tiny_context.tools.image_offers import offer_for_blocks
from tiny_context.tools.read_section.data import DEFAULT_TOKENS, SectionData
from tiny_context.tools.read_section.result import MOST_LOCATORS, Result


def reply(result: Result, max_tokens: int, *, changes: bool) -> Draft[SectionData]:
    source, locators, places, failures, raw_tokens, formulas = result

    def call_for(rest: list[Locator], file: Source = source) -> str:
        tokens = None if max_tokens == DEFAULT_TOKENS else max_tokens
        return hint(
            "read_section",
            path=file.name,
            locator=locators_data(rest),
            max_tokens=tokens,
            changes=changes or None,
            formulas=formulas or None,
        )

    several = len(locators) > 1
    title = f"{len(places)} places" if several else places[0][1].label
    if all(place.source in (None, source) for _, place in places):
        title = f"{source.name} · {title}"
    closing_tokens = budget_cost(call_for(locators[:20])) + 25 + 35 * len(places)
    page = Page(title, max_tokens, closing_tokens=closing_tokens)
    page.note(
        *(Note(Code.NOT_FOUND, _not_read(each)) for each in failures),
        *(note for _, place in places for note in [*place.notes, *place.document.notes]),
    )
    pieces = _fill(page, source, [place for _, place in places], labelled=several)

    own = []
    for (_, place), piece in zip(places, pieces, strict=True):
        if place.source in (None, source):
            own.append(piece)
        elif piece.next and place.source:
            page.close(f"Not shown: {piece.remainder}. Next: {call_for([piece.next], place.source)}")
    rest = [piece.next for piece in own if piece.next] + locators[MOST_LOCATORS:]
    if rest:
        left = [piece.remainder for piece in own if piece.next]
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
    for (_, place), piece_data in zip(places, data["pieces"], strict=True):
        if place.source:
            piece_data["path"] = place.source.name
    return page.finish(data, raw_tokens)


def _not_read(error: ToolError) -> str:
    return "Not read: " + (error.brief if isinstance(error, NoSuchHeading) else str(error)).replace("\n", " ")


def _fill(page: Page, source: Source, places: list[Place], *, labelled: bool) -> list[Piece]:
    labels = [f"== {f'{place.source.name} · ' if place.source else ''}{place.label} ==" for place in places]
    label_cost = sum(budget_cost(label + "\n") for label in labels)
    labelled = labelled and label_cost < page.room / 2
    held_back, room = (label_cost if labelled else 0) + 0.01, page.room
    pieces = _share(places, room - held_back)
    if source.format.pages or source.format.picture:
        offer_for_blocks(page, source, places[0].document, [block for piece in pieces for block in piece.blocks])
        pieces = _share(places, page.room - held_back) if page.room < room else pieces
    for label, piece in zip(labels, pieces, strict=True):
        empty = [] if piece.shown or piece.next else ["(no text here)"]
        page.add_measured([*([label] if labelled else []), *piece.shown, *empty])
    return pieces


def _share(places: list[Place], room: float) -> list[Piece]:
    """Short places are read whole, and the long ones share what those leave."""
    pieces = [read_piece(place, room) for place in places]
    for done, index in enumerate(sorted(range(len(places)), key=lambda each: pieces[each].cost)):
        if pieces[index].cost > (share := room / (len(places) - done)):
            pieces[index] = read_piece(places[index], share)
        room -= pieces[index].cost
    return pieces
