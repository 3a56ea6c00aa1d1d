"""The zip of XML parts that DOCX, PPTX, XLSX, XLSB and ODS files are."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple
from urllib.parse import unquote

from lxml import etree

from tiny_context.model.limits import DOCUMENT_SIZE
from tiny_context.sources.source import Source

Element = etree._Element

_STRICT = rb"http://purl\.oclc\.org/ooxml/(\w+)/"
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_BINARY_PARTS = ("image", "media", "audio", "video", "oleObject", "package", "vbaProject")
_USUAL_MAIN_PARTS = ("word/document.xml", "ppt/presentation.xml", "xl/workbook.xml")


class Relationship(NamedTuple):
    kind: str
    """The last word of its type, such as `hyperlink` or `footnotes`."""
    target: str
    """A part's name, or an address if `external`."""
    external: bool


class Package:
    """Part names have no leading slash, and match in any case."""

    def __init__(self, source: Source, archive: zipfile.ZipFile) -> None:
        self._source = source
        self._archive = archive
        self._members = {
            member.filename.replace("\\", "/").lstrip("/").lower(): member for member in archive.infolist()
        }
        # zipfile stops at a member's stated size, so the stated sizes are a true bound.
        source.check_size(DOCUMENT_SIZE, sum(member.file_size for member in archive.infolist()))

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._members

    def size(self, part: str) -> int:
        """Unpacked, in bytes."""
        return self._members[part.lower()].file_size

    def open(self, part: str) -> IO[bytes]:
        if part not in self:
            raise ValueError(f"its part {part} is missing")
        return self._archive.open(self._members[part.lower()])

    def read(self, part: str) -> bytes:
        with self.open(part) as member:
            return member.read()

    def xml(self, part: str) -> Element:
        """Parsed with no entities and no network, and with strict OOXML's namespaces mapped to the usual ones."""
        data = self.read(part)
        if b"purl.oclc.org/ooxml" in data:
            data = re.sub(_STRICT, _TRANSITIONAL, data)
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        try:
            return etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            if "Excessive depth" in str(error):
                raise RecursionError from error
            if "entity amplification" in str(error):
                raise self._source.error(
                    "its XML entities expand past the parser's limit. No Office program writes those; get a sound copy."
                ) from error
            raise

    def relationships(self, part: str = "") -> dict[str, Relationship]:
        """By id, for a part or for the package itself."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", name + ".rels")
        found = {}
        for entry in self.xml(listing) if listing in self else ():
            target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
            if not external:
                target = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/")
                target = target if target in self else unquote(target)
            found[entry.get("Id", "")] = Relationship(entry.get("Type", "").rpartition("/")[2], target, external)
        return found

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind that a part refers to, and that exist."""
        relationships = self.relationships(part).values()
        return [
            each.target for each in relationships if each.kind == kind and not each.external and each.target in self
        ]

    def fingerprints(self) -> dict[str, list[str]]:
        """A checksum of each picture and embedded file, with its name, in the order in which the parts use them."""
        used = [name for name in self._members if re.match(r"pictures/|object[^/]*$|basic/.*\.xml", name)]
        for part in sorted(self._members, key=lambda name: (len(name), name)):
            related = {key: each for key, each in self.relationships(part).items() if each.kind in _BINARY_PARTS}
            content = self.read(part) if related else b""
            keys = [key.decode() for key in re.findall(rb':(?:embed|id|link)="([^"]+)"', content)]
            used += [related[key].target for key in [*keys, *sorted(related.keys() - set(keys))] if key in related]
        found: dict[str, list[str]] = {"Pictures": [], "Embedded files and macros": []}
        for name in used:
            member = self._members.get(name.lower())
            what = "Pictures" if re.search(r"(?i)(?:media|pictures)/", name) else "Embedded files and macros"
            found[what].append(f"{member.CRC}-{member.file_size}\t{posixpath.basename(name)}" if member else name)
        return found

    @property
    def main_part(self) -> str:
        if parts := self.related("", "officeDocument") or [name for name in _USUAL_MAIN_PARTS if name in self]:
            return parts[0]
        raise ValueError("its main part is missing")

    @property
    def title(self) -> str:
        """From the document's properties, if it has one."""
        parts = self.related("", "core-properties")
        return " ".join((self.xml(parts[0]).findtext("{*}title") or "").split()) if parts else ""


@contextmanager
def open_package(source: Source) -> Iterator[Package]:
    with source.open() as file, zipfile.ZipFile(file) as archive:
        yield Package(source, archive)


def package_fingerprints(source: Source) -> dict[str, list[str]]:
    with open_package(source) as package:
        return package.fingerprints()
