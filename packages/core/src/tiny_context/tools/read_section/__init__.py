"""read_section: one or several places in a file, within a budget."""

import os
from collections.abc import Sequence
from typing import Annotated

from tiny_context.model.locator import LocatorData
from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName
from tiny_context.tools.read_section.data import DEFAULT_TOKENS, SectionData

_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_EITHER = {"anyOf": [_NUMBER, _TEXT]}
_ONE_LOCATOR = {
    "type": "object",
    "properties": dict.fromkeys(["heading", "pages", "lines", "paras", "messages", "sheet", "range"], _TEXT)
    | {"slide": _EITHER, "offset": _NUMBER, "length": _NUMBER},
}


@tool(
    "Read part of a PDF, DOCX, PPTX, workbook, HTML, or big text or code file, by heading, function name or any "
    "location these tools print. Pass several locators to read them in one call. For a small text file, or before "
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
    changes: Annotated[bool, Arg("Show tracked changes and comments in place")] = False,
    formulas: Annotated[bool, Arg("A range's formulas; for one cell, all that it is calculated from")] = False,
    encoding: EncodingName = None,
) -> Draft[SectionData]:
    """Read a section, pages, lines, slides or cells."""
    from tiny_context.tools.read_section.result import find_places
    from tiny_context.tools.read_section.text import reply

    given = list(locator) if isinstance(locator, list | tuple) else [locator or {}]
    return reply(
        find_places(os.fspath(path), given or [{}], changes=changes, formulas=formulas), max_tokens, changes=changes
    )
