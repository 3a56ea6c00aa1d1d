"""file_map: the outline of a file or a folder."""

import os
from typing import Annotated

from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.file_map.data import EVERY_LEVEL, MapData
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName


@tool(
    "Outline a file, with locations for read_section: headings of a PDF, DOCX, Markdown or HTML; slides; sheets and "
    "columns; the shape of JSON, YAML or XML; classes and functions in code. For a folder or glob, a tree that says "
    "what each file is for; for source, its entry points and main symbols. If you have a question, skip this and use "
    "query_file; for a small text file, use Read."
)
def file_map(
    *,
    path: Annotated[AnyPath, Arg("File, folder or glob", flags="PATH")],
    depth: Annotated[int, Arg("Levels to show", minimum=1, maximum=EVERY_LEVEL, flags="-d --depth")] = 2,
    offset: Annotated[int | None, Arg("Entries to skip, to page a long outline", minimum=0)] = None,
    encoding: EncodingName = None,
) -> Draft[MapData]:
    """Outline a file or a folder."""
    from tiny_context.tools.file_map.result import Request, outline
    from tiny_context.tools.file_map.text import reply

    return reply(outline(Request(os.fspath(path), depth, offset)))
