"""What a book's package says: its title, its chapters in order, its table of contents and whether it is locked."""

import posixpath
import re
import zlib
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import unquote

from tiny_context.formats.office.package import Element, Package, open_package
from tiny_context.formats.office.parts import Omissions, Part
from tiny_context.reply.phrases import one_line
from tiny_context.sources.source import Source

LOCKED = "this book is protected by DRM. Open it in the reading app that it was bought for, or get a copy without DRM."


class Entry(NamedTuple):
    """Of the table of contents."""

    title: str
    level: int
    anchor: str


def resolve(part: str, address: str) -> str:
    """The part that an address in another part leads to."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), unquote(address.partition("#")[0])))[1:]


def _words(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(map(str, element.itertext())).split())


class Book:
    def __init__(self, source: Source, package: Package) -> None:
        self.package = package
        if (root_file := package.xml("META-INF/container.xml").find(".//{*}rootfile")) is None:
            raise ValueError("it names no package document")
        name = resolve("", root_file.get("full-path", ""))
        root = package.xml(name)
        self.title = _words(root.find("{*}metadata//{*}title"))
        items = {each.get("id"): each for each in root.iterfind("{*}manifest/{*}item")}
        parts = {key: resolve(name, each.get("href", "")) for key, each in items.items()}
        self.media_types = {parts[key]: each.get("media-type", "") for key, each in items.items()}
        navigation = [key for key, each in items.items() if "nav" in each.get("properties", "").split()]
        self._contents_parts = [parts[key] for key in navigation]
        self._contents_parts += [part for part, kind in self.media_types.items() if "ncx" in kind]

        if not (spine := [each.get("idref", "") for each in root.iterfind("{*}spine/{*}itemref")]):
            raise ValueError("it lists no chapters")
        # Notes are sometimes left out of the spine, and reached only by their links.
        stand_ins = {*navigation, *(each.get("fallback") for each in items.values())}
        others = [key for key in items if "html" in self.media_types[parts[key]] and key not in stand_ins]
        self.chapters = list(dict.fromkeys(parts.get(key, key or "") for key in [*spine, *others]))
        if self._encrypted() & set(self.chapters):
            raise source.locked(LOCKED)

    def _encrypted(self) -> set[str]:
        """Books without DRM list their fonts here too."""
        if (name := "META-INF/encryption.xml") not in self.package:
            return set()
        return {resolve("", each.get("URI", "")) for each in self.package.xml(name).iter("{*}CipherReference")}

    def contents(self) -> dict[str, list[Entry]]:
        """By chapter, from the first of its tables of contents that can be read."""
        found: dict[str, list[Entry]] = defaultdict(list)
        for name in self._contents_parts:
            root = Part(self.package, name, Omissions()).root
            links = [(each, "navPoint", each.get("src")) for each in root.iterfind(".//{*}navPoint/{*}content")]
            for nav in (each for each in root.iter("{*}nav") if re.search(r"\btoc\b", str(each.values()))):
                links += [(each, "li", each.get("href")) for each in nav.iter("{*}a")]
            for link, tag, address in links:
                around = list(link.iterancestors(f"{{*}}{tag}"))
                title = _words(link if tag == "li" else around[0].find("{*}navLabel"))
                if address and title:
                    entry = Entry(one_line(title), max(len(around), 1), unquote(address.partition("#")[2]))
                    found[resolve(name, address)].append(entry)
            if found:
                break
        return found


def glance(source: Source) -> str:
    with source.reading(), open_package(source) as package:
        title = Book(source, package).title
    return f'"{one_line(title, 80)}", EPUB' if title else "EPUB"


def fingerprints(source: Source) -> dict[str, list[str]]:
    with source.reading(), open_package(source) as package:
        types = Book(source, package).media_types
        media = sorted(part for part in types if re.match("image|audio|video", types[part]) and part in package)
        return {"Picture and media files": [f"{zlib.crc32(package.read(part))}\t{part}" for part in media]}
