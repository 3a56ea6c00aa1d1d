"""read_section with `image`: drawing what the locators name, as far as a reply has room, and wording that."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from tiny_context.engines.read.images import ImageFinder, Shot
from tiny_context.formats import PNG_EXTENSION, encode_images
from tiny_context.inputs.selection import select_one
from tiny_context.model.context import active_call, hint, report_progress
from tiny_context.model.errors import ToolError, UnreadableFile
from tiny_context.model.locator import Locator, locators_data
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Image
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.sources.writing import safe_output
from tiny_context.tools.read_section.data import ImageData, SectionData
from tiny_context.tools.read_section.result import MOST_LOCATORS

MOST_IMAGES = 8
MOST_IMAGE_TOKENS = 8_000


@dataclass
class Drawn:
    source: Source
    raw_tokens: int
    images: list[tuple[Shot, Image]] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """Where each image was written, if the front end asked for that."""
    rest: list[Locator] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def draw_images(path: str, given: Sequence[object]) -> Drawn:
    """A wrong locator or a damaged picture fails the call only if nothing else can be shown."""
    out = active_call().context.image_out
    if out is not None and not out.lower().endswith(PNG_EXTENSION):
        raise ToolError(f"An image is written to a file: name one that ends in {PNG_EXTENSION} with --out.")
    source, locators = select_one(path), [Locator.parse(each) for each in given]
    finder, failures = ImageFinder(source), list[ToolError]()
    drawn = Drawn(source, finder.raw_tokens)
    for locator in locators[:MOST_LOCATORS]:
        if drawn.rest:
            drawn.rest.append(locator)
            continue
        try:
            shots = finder.find(locator)
        except ToolError as error:
            failures.append(error)
        else:
            _draw_while_fitting(shots, drawn, failures, only_png=out is not None)
    if not drawn.images and not drawn.rest:
        raise failures[0]
    drawn.rest += locators[MOST_LOCATORS:]
    drawn.notes += [*(Note(Code.NOT_READ, f"Not shown: {each}") for each in failures), *finder.notes, *source.notes]
    if out is not None:
        drawn.files = _write([image for _, image in drawn.images], out)
    return drawn


def _draw_while_fitting(shots: list[Shot], drawn: Drawn, failures: list[ToolError], *, only_png: bool) -> None:
    for shot in shots:
        if len(drawn.images) + len(failures) >= MOST_IMAGES:
            drawn.rest.append(shot.rest)
            return
        report_progress(len(drawn.images), None, f"Drawing {shot.locator}")
        try:
            images = encode_images(shot.draw(), only_png=only_png)
        except UnreadableFile as error:
            failures.append(drawn.source.error(f"{shot.locator}: {error.reason}"))
            continue
        together = list(chain((image for _, image in drawn.images), images))
        if drawn.images and (len(together) > MOST_IMAGES or sum(each.tokens for each in together) > MOST_IMAGE_TOKENS):
            drawn.rest.append(shot.rest)
            return
        drawn.images += [(shot, image) for image in images]


def _write(images: list[Image], out: str) -> list[str]:
    stem, extension = os.path.splitext(out)
    names = []
    for number, image in enumerate(images, 1):
        with safe_output(f"{stem}-{number}{extension}" if len(images) > 1 else out) as output:
            output.temporary.write_bytes(image.data)
        names.append(output.name)
    return names


def reply(drawn: Drawn) -> Draft[SectionData]:
    page = Page(f"{drawn.source.name} · {count(len(drawn.images), 'image')}")
    page.note(*drawn.notes)
    described: list[ImageData] = []
    for at, (shot, image) in enumerate(drawn.images):
        file = drawn.files[at] if drawn.files else None
        goes_on = ", continued" if at and drawn.images[at - 1][0] is shot else ""
        written = f", written to {file}" if file else ""
        page.add(f"{at + 1}. {shot.label or shot.locator}{goes_on} ({image.width}×{image.height}){written}")
        described.append({"locator": shot.locator.to_data(), "width": image.width, "height": image.height, "out": file})
    rest = locators_data(drawn.rest)
    if rest is not None:
        call = hint("read_section", path=drawn.source.name, locator=rest, image=True)
        page.close(f"Not shown: {'; '.join(str(each) or 'the whole file' for each in drawn.rest[:10])}. Next: {call}")
    data: SectionData = {"text": "", "next": rest, "pieces": [], "images": described}
    draft = page.finish(data, drawn.raw_tokens)
    return draft if drawn.files else draft._replace(images=tuple(image for _, image in drawn.images))
