"""Writing the DOCX or PPTX package that stands in for an older file."""

import io
import re
import zipfile
from collections import defaultdict
from html import escape

from tiny_context.formats.office.markup import A, P, R, W
from tiny_context.model.limits import DOCUMENT_SIZE
from tiny_context.sources.source import Source

_NAMESPACES = " ".join(f'xmlns:{prefix}="{name[1:-1]}"' for prefix, name in {"a": A, "p": P, "r": R, "w": W}.items())
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def in_code_units(data: bytes) -> str:
    """UTF-16 with its surrogate pairs left apart, since these formats count positions in 16-bit units."""

    def pair(character: re.Match[str]) -> str:
        high, low = divmod(ord(character[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return re.sub("[\U00010000-\U0010ffff]", pair, data.decode("utf-16-le", "surrogatepass"))


def setting(name: str, value: object) -> str:
    """One of Word's properties."""
    return f'<w:{name} w:val="{escape(str(value))}"/>'


class Converted:
    def __init__(self, source: Source, title: str) -> None:
        self.fingerprints: dict[str, list[str]] = {}
        self._source = source
        self._parts: dict[str, bytes] = {}
        self._relationships: defaultdict[str, list[str]] = defaultdict(list)
        self._size = 0
        self.add("", "core-properties", "core.xml", "coreProperties", f"<title>{escape(title)}</title>")

    def count(self, markup: str) -> str:
        """Hold the size limit while markup is made, since a small file can use the same content many times."""
        self._size += len(markup)
        self._source.check_size(DOCUMENT_SIZE, self._size)
        return markup

    def add(self, parent: str, kind: str, name: str, root: str, content: str, attributes: str = "") -> str:
        """Add a part, and return the ID by which its parent refers to it."""
        markup = _NOT_XML.sub("", f"<{root} {_NAMESPACES} {attributes}>{content}</{root}>")
        self._parts[name] = markup.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
        return self.relate(parent, kind, name)

    def relate(self, parent: str, kind: str, target: str, mode: str = "Internal") -> str:
        entries = self._relationships[parent]
        attributes = f'Type="{R[1:-1]}/{kind}" Target="{escape(_NOT_XML.sub("", target))}" TargetMode="{mode}"'
        entries.append(f'<Relationship Id="r{len(entries)}" {attributes}/>')
        return f"r{len(entries) - 1}"

    def as_source(self) -> Source:
        file, source = io.BytesIO(), self._source
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in self._parts.items():
                archive.writestr(name, content)
            for parent, entries in self._relationships.items():
                archive.writestr(f"_rels/{parent}.rels", f"<Relationships>{''.join(entries)}</Relationships>")
        content = file.getvalue()
        return Source(source.name, source.path, source.stamp._replace(size=len(content)), source.formats, content)
