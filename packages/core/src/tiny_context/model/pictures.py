"""The picture view: what a file shows that its text can't."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from tiny_context.model.locator import Locator

if TYPE_CHECKING:
    from PIL.Image import Image


class Picture(NamedTuple):
    place: Locator
    draw: "Callable[[object], Image]"
