"""Scanning XML as a stream of elements. Nothing outside the file is ever loaded."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from xml.parsers import expat

from tiny_context.model.context import report_progress
from tiny_context.model.limits import DOCUMENT_SIZE, MAX_NESTING
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import ElementListener, Position, Problem, Report
from tiny_context.sources.source import Source
from tiny_context.sources.text import text_pieces


def scan_xml(source: Source, report: Report, listener: ElementListener | None = None) -> None:
    parser = expat.ParserCreate("utf-8", namespace_separator=" ")
    parser.namespace_prefixes = parser.buffer_text = True
    depth = 0
    entity_sizes = dict.fromkeys(("lt", "gt", "amp", "quot", "apos"), 1)

    def here() -> Position:
        return Position(parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    prefixes: dict[str, str] = {}

    @cache
    def prefixed(name: str) -> str:
        """From expat's `namespace local prefix`. A namespace keeps its first prefix, so its elements have one name."""
        if " " not in name:
            return name
        namespace, local, prefix = [*name.split(" "), ""][:3]
        prefix = prefixes.setdefault(namespace, prefix)
        return f"{prefix}:{local}" if prefix else local

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_NESTING:
            raise source.too_deep(parser.CurrentLineNumber)
        if listener:
            named = {_as_written(key): value for key, value in attributes.items()} if attributes else attributes
            listener.start(prefixed(name), named, parser.CurrentLineNumber)

    def end(_name: str) -> None:
        nonlocal depth
        depth -= 1
        if listener:
            listener.end(parser.CurrentLineNumber)

    def declare(name: str, _is_parameter: bool, value: str | None, *_where: str | None) -> None:
        if value is None:
            report(Problem(f"the external entity {name} was not loaded", here(), severity="warning"))
            return
        entity_sizes[name] = len(value) + sum(entity_sizes.get(each, 0) for each in re.findall(r"&([^&;]+);", value))
        if entity_sizes[name] > DOCUMENT_SIZE.bytes:
            raise source.error(f"its entities expand to more than {DOCUMENT_SIZE}.")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, declare
    if listener:
        parser.CharacterDataHandler = listener.text
    try:
        _feed(source, parser.Parse, report)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code) or "syntax error"
        if "amplification" in reason:
            raise source.error("its entities expand past the limit of 100 times the file's size.") from error
        for problem in _syntax_errors(source) or [Problem(reason, Position(error.lineno, error.offset + 1))]:
            report(problem)
        source.note(Note(Code.METHOD, "After an XML syntax error, later ones may be hidden or may follow from it."))


def _feed(source: Source, parse: Callable[[bytes], object], report: Report) -> None:
    blank: str | None = ""
    for text, _, end in text_pieces(source, limit=DOCUMENT_SIZE):
        report_progress(end, None if source.compressed else source.size, "Reading XML")
        if blank is not None:
            if text.isspace():
                blank += text
                continue
            text, blank = _declaration_first(blank + text, report), None
        parse(text.encode())


def _declaration_first(start: str, report: Report) -> str:
    """Many feeds and filings have a blank line before it, which leaves their meaning plain."""
    if (late := re.match(r"(\s+)(<\?xml\s[^>]*>)", start)) is None:
        return start
    report(Problem("white space before the XML declaration", Position(1, 1), harmless=True))
    return late[2] + late[1] + start[late.end() :]


def _as_written(name: str) -> str:
    """From expat's `namespace local prefix`."""
    return ":".join(name.split(" ")[:0:-1]) if " " in name else name


class _NoTree:
    def close(self) -> None:
        """lxml asks only this of a parser's target."""


def _syntax_errors(source: Source) -> list[Problem]:
    """Expat stops at the first error and names nothing in it, while libxml2 goes on."""
    from lxml import etree

    parser = etree.XMLParser(
        encoding="utf-8",
        recover=True,
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        target=_NoTree(),  # type: ignore[arg-type]
    )
    with suppress(etree.XMLSyntaxError):
        etree.fromstring(b"".join(piece.text.encode() for piece in text_pieces(source, limit=DOCUMENT_SIZE)), parser)
    problems: dict[Position, Problem] = {}
    for entry in parser.error_log.filter_from_errors():
        is_bare = entry.type_name == "ERR_ENTITYREF_SEMICOL_MISSING" or "EntityRef: no name" in entry.message
        message = 'a bare "&" must be written &amp;' if is_bare else re.sub(r"^xml\w+: ", "", entry.message.strip())
        position = Position(max(entry.line, 1), max(entry.column, 1))
        problems.setdefault(position, Problem(message, position))
        # Once the tags are out of step, every later end tag mismatches too.
        if entry.type_name in ("ERR_TAG_NAME_MISMATCH", "ERR_GT_REQUIRED", "ERR_TAG_NOT_FINISHED"):
            break
    return list(problems.values())
