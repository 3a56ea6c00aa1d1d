"""Reading an XML part that is too big to hold as a tree."""

from collections.abc import Iterator

from lxml import etree

from tiny_context.formats.office.package import Element, Package


def streamed_elements(package: Package, part: str, tags: list[str]) -> Iterator[Element]:
    """The elements with these tags, as each one closes. It is emptied once it has been used."""
    with package.open(part) as stream:
        for _, element in etree.iterparse(
            stream, tag=tags, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        ):
            yield element
            element.clear()
            if (previous := element.getprevious()) is not None:
                element.getparent().remove(previous)
