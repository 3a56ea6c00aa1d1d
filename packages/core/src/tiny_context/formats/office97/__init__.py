"""Word and PowerPoint 97-2003 files.

Each is converted in memory to the part of DOCX or PPTX that bears on its text, and then read as one. The libraries for
these formats lose nested tables, list numbers and the tables on slides, and most read tracked deletions as live text.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tiny_context.formats import docx, pptx
from tiny_context.formats.declaration import OLE_SIGNATURE, Format
from tiny_context.sources.source import Source

if TYPE_CHECKING:
    from tiny_context.formats.office97.converted import Converted


def _as_docx(source: Source) -> "Converted":
    from tiny_context.formats.office97.word.conversion import convert

    return convert(source)


def _as_pptx(source: Source) -> "Converted":
    from tiny_context.formats.office97.powerpoint.conversion import convert

    return convert(source)


def _read_as(
    modern: Format, convert: Callable[[Source], "Converted"], name: str, extensions: str, main_stream: bytes
) -> Format:
    """A format with every view that `modern` has."""

    def after_converting(view: Callable[..., Any]) -> Callable[..., Any]:
        return lambda source, *arguments: view(convert(source).as_source(), *arguments)

    views: dict[str, Any] = {key: after_converting(each) for key, each in modern._asdict().items() if callable(each)}
    return modern._replace(**views)._replace(
        name=name,
        extensions=extensions,
        profile_names=extensions if modern.profile_names else "",
        signature=OLE_SIGNATURE,
        content_type=b"(?m)^" + main_stream + b"$",
        fingerprints=lambda source: convert(source).fingerprints,
    )


FORMATS = [
    _read_as(docx.FORMATS[0], _as_docx, "DOC", "doc", b"worddocument"),
    _read_as(pptx.FORMATS[0], _as_pptx, "PPT", "ppt pps", b"powerpoint document"),
]
