"""Word and PowerPoint 97-2003 files.

Each is converted in memory to the part of DOCX or PPTX that bears on its text, and then read as one. The libraries for
these formats lose nested tables, list numbers and the tables on slides, and most read tracked deletions as live text.
"""

from collections.abc import Callable
from typing import Any

from tiny_context.formats import docx, pptx
from tiny_context.formats.declaration import OLE_SIGNATURE, Format, late


def _read_as(modern: Format, package: str, name: str, extensions: str, main_stream: bytes) -> Format:
    convert = late(f"{__name__}.{package}", "conversion.convert")

    def after_converting(view: Callable[..., Any]) -> Callable[..., Any]:
        return lambda source, *arguments: view(convert(source).as_source(), *arguments)

    views: dict[str, Any] = {key: after_converting(each) for key, each in modern._asdict().items() if callable(each)}
    return modern._replace(**views)._replace(
        name=name,
        extensions=extensions,
        signature=OLE_SIGNATURE,
        content_type=b"(?m)^" + main_stream + b"$",
        fingerprints=lambda source: convert(source).fingerprints,
    )


FORMATS = [
    _read_as(docx.FORMATS[0], "word", "DOC", "doc", b"worddocument"),
    _read_as(pptx.FORMATS[0], "powerpoint", "PPT", "ppt pps", b"powerpoint document"),
]
