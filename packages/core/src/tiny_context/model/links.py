"""The links and anchors of a page, with their positions."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tiny_context.model.values import Position


class Link(NamedTuple):
    target: str
    """With its escapes and entities resolved."""
    line: int
    column: int
    """Of the target's first character."""
    end_column: int
    """Just past its last."""
    is_image: bool = False


@dataclass
class Markup:
    links: list[Link] = field(default_factory=list)
    anchors: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The first and last line of each: for a heading, of its section."""
    repeated_ids: list[tuple[str, Position]] = field(default_factory=list)
    undefined_labels: list[tuple[str, Position]] = field(default_factory=list)
    base: str = ""
    """From HTML's `<base href>`."""
