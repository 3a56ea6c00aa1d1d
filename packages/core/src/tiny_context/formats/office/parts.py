"""The parts of one file as it is read, with a tally of whatever in them can't be shown."""

import zipfile
import zlib
from collections import Counter
from functools import cached_property

from lxml import etree

from tiny_context.formats.office.package import Element, Package, Relationship
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import count, listing


class Omissions:
    def __init__(self) -> None:
        self.things: Counter[str] = Counter()
        """By singular noun, such as `embedded object`."""
        self.pictures = 0
        """These need no note, since each is marked where it stands."""
        self.object_types: dict[str, None] = {}
        self.broken_parts: dict[str, None] = {}

    def add_object(self, program: str | None) -> None:
        self.things["embedded object"] += 1
        if program:
            self.object_types[program] = None

    def notes(self) -> list[Note]:
        notes = []
        if self.things:
            types = {"embedded object": f" ({listing(list(self.object_types), 5)})"} if self.object_types else {}
            things = [count(number, noun) + types.get(noun, "") for noun, number in self.things.items()]
            notes.append(Note(Code.NOT_READ, f"Not read: {', '.join(things)}."))
        if self.broken_parts:
            notes.append(Note(Code.DAMAGED, f"Missing or damaged, so not read: {listing(list(self.broken_parts), 5)}."))
        return notes


class Part:
    """A fault in any part but the main one costs only that part, and is noted."""

    def __init__(self, package: Package, name: str, omissions: Omissions) -> None:
        self.package = package
        self.name = name
        self.omissions = omissions

    @cached_property
    def root(self) -> Element:
        """Empty if the part can't be read."""
        try:
            return self.package.xml(self.name)
        except _DAMAGE:
            self.omissions.broken_parts[self.name] = None
            return etree.Element("unreadable")

    @cached_property
    def _relationships(self) -> dict[str, Relationship]:
        try:
            return self.package.relationships(self.name)
        except _DAMAGE:
            self.omissions.broken_parts[f"the links of {self.name}"] = None
            return {}

    def follow(self, relationship_id: str | None) -> "Part | None":
        found = self._relationships.get(relationship_id or "")
        return Part(self.package, found.target, self.omissions) if found and not found.external else None

    def related(self, kind: str) -> list["Part"]:
        targets = [each.target for each in self._relationships.values() if each.kind == kind and not each.external]
        return [Part(self.package, target, self.omissions) for target in dict.fromkeys(targets)]

    def related_root(self, kind: str) -> Element:
        """Empty if there is no such part."""
        parts = self.related(kind)
        return parts[0].root if parts else etree.Element("absent")

    def address(self, relationship_id: str | None) -> str:
        """Where a link leads, if that is outside the file."""
        found = self._relationships.get(relationship_id or "")
        return found.target if found and found.external else ""


_DAMAGE = (ValueError, EOFError, etree.XMLSyntaxError, zipfile.BadZipFile, zlib.error)


def main_part(package: Package) -> Part:
    """Raises if it is damaged."""
    part = Part(package, package.main_part, Omissions())
    part.root = package.xml(part.name)
    return part


def stated_title(package: Package) -> str:
    """The title in the file's properties, unless it is only what a program put there."""
    try:
        title = package.title
    except _DAMAGE:
        return ""
    return "" if title.casefold() in _STOCK_TITLES else title


_STOCK_TITLES = {"powerpoint presentation", "presentation", "slide 1", "word document", "document", "untitled", "title"}
