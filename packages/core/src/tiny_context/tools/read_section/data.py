"""The shape of read_section's `data`."""

from typing import NotRequired, TypedDict

from tiny_context.model.locator import LocatorData
from tiny_context.tools.declaration import ReplyData


class PieceData(TypedDict):
    path: NotRequired[str]
    """Its file, where a folder was given."""
    locator: LocatorData
    text: str
    next: LocatorData | None


class ImageData(TypedDict):
    locator: LocatorData
    width: int
    height: int
    out: str | None
    """The file that it was written to."""


class SectionData(ReplyData):
    text: str
    """What is shown, without line numbers or page marks."""
    next: LocatorData | list[LocatorData] | None
    """The locator for the rest of what was asked."""
    pieces: list[PieceData]
    """One for each locator that could be read."""
    images: NotRequired[list[ImageData]]
    """With `image`, in place of the pieces."""


DEFAULT_TOKENS = 2_000
