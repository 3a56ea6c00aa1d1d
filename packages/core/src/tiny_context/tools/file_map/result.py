"""What file_map is asked, and what its engine finds."""

from typing import NamedTuple

from tiny_context.engines.outline.choice import outline_of
from tiny_context.inputs.paths import is_glob
from tiny_context.inputs.selection import Selection, folder_prefix, select
from tiny_context.model.outline import Outline
from tiny_context.tools.file_map.data import EVERY_LEVEL


class Request(NamedTuple):
    path: str
    depth: int
    offset: int | None

    @property
    def levels(self) -> int:
        """The greatest depth means all levels, since Word has nine."""
        return 1 << 30 if self.depth == EVERY_LEVEL else self.depth


class Result(NamedTuple):
    request: Request
    selection: Selection
    outline: Outline


def outline(request: Request) -> Result:
    selection = select([request.path], allow_empty=True)
    if not selection.is_batch:
        return Result(request, selection, outline_of(selection.sources[0]))
    from tiny_context.engines.outline.folders import outline_folder

    prefix = None if is_glob(request.path) else folder_prefix(request.path)
    return Result(request, selection, outline_folder(selection, prefix, request.levels))
