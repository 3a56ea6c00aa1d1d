"""read_section: one or several places in a file, within a budget."""

import os
from collections.abc import Sequence
from typing import Annotated

from tiny_context.model.errors import ToolError
from tiny_context.model.locator import Locator, LocatorData
from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName
from tiny_context.tools.read_section.data import DEFAULT_TOKENS, SectionData

_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_EITHER = {"anyOf": [_NUMBER, _TEXT]}
_ONE_LOCATOR = {
    "type": "object",
    "properties": dict.fromkeys(["heading", "pages", "lines", "paras", "messages", "sheet", "range"], _TEXT)
    | {"slide": _EITHER, "offset": _NUMBER, "length": _NUMBER, "picture": _EITHER},
}


@tool(
    "Read part of a PDF, Office file, mail, HTML, or big text or code file, by heading, symbol, key path or "
    "any location these tools print. Given a folder, it finds the symbol's file; file.py:120 gives the definition "
    "there. Pass several locators to read them in one call. For a small text file, or before "
    "an edit, use Read."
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
    max_tokens: Annotated[int, Arg(minimum=1, maximum=8_000, flags="-t --max-tokens")] = DEFAULT_TOKENS,
    image: Annotated[
        bool, Arg('See pages, an [image], or a PDF\'s table or figure ({sheet:"Table 2"}). Locator picture:N picks one')
    ] = False,
    changes: Annotated[bool, Arg("Show tracked changes and comments in place")] = False,
    formulas: Annotated[bool, Arg("A range's formulas; for one cell, all that it is calculated from")] = False,
    encoding: EncodingName = None,
) -> Draft[SectionData]:
    """Read a section, pages, lines, slides or cells."""
    given = list(locator) if isinstance(locator, list | tuple) else [locator or {}]
    if image or any(Locator.parse(each).picture for each in given):
        from tiny_context.tools.read_section import images

        if changes or formulas:
            raise ToolError("An image shows neither changes nor formulas. Ask for those in a call without image.")
        return images.reply(images.draw_images(os.fspath(path), given or [{}]))
    from tiny_context.tools.read_section.result import find_places
    from tiny_context.tools.read_section.text import reply

    return reply(
        find_places(os.fspath(path), given or [{}], changes=changes, formulas=formulas), max_tokens, changes=changes
    )
