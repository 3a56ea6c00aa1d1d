"""The shape of file_map's `data`."""

from typing import NotRequired, TypedDict

from tiny_context.model.locator import LocatorData
from tiny_context.tools.declaration import ReplyData


class EntryData(TypedDict):
    title: str
    level: int
    locator: LocatorData | None
    detail: str
    path: NotRequired[str]


class MapData(ReplyData):
    summary: str
    outline: list[EntryData]
    total: int


EVERY_LEVEL = 8
