"""The results of jobs as the protocol's types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.protocol import default_converter

from tiny_context_lsp.jobs.checks import Problem
from tiny_context_lsp.jobs.links import Preview
from tiny_context_lsp.jobs.outlines import Section
from tiny_context_lsp.jobs.search import Hit
from tiny_context_lsp.positions import Span

_Kind = types.SymbolKind
_KINDS = {kind.name.lower(): kind for kind in _Kind} | {
    **dict.fromkeys(["heading", "margin", "message", "page", "part", "slide"], _Kind.String),
    **dict.fromkeys(["sheet", "table", "view"], _Kind.Array),
    "type": _Kind.Class,
    "column": _Kind.Field,
    "level": _Kind.Event,
    "macro": _Kind.Function,
}


@dataclass
class Verbatim:
    """JSON to send as it is. Building and converting the protocol's classes would double the time of an outline."""

    value: Any


def converter() -> Converter:
    made: Converter = default_converter()  # type: ignore[no-untyped-call]
    made.register_unstructure_hook(Verbatim, lambda verbatim: verbatim.value)
    return made


def text_range(span: Span) -> types.Range:
    return types.Range(types.Position(span.line, span.start), types.Position(span.end_line, span.end))


def _kind(section: Section) -> types.SymbolKind:
    return _KINDS.get(section.kind, _Kind.Object)


def nested_symbols(sections: Sequence[Section]) -> Verbatim:
    top: list[dict[str, Any]] = []
    holders: list[tuple[int, dict[str, Any]]] = []
    for section in sections:
        start, end = {"line": section.first, "character": 0}, {"line": section.last, "character": section.last_width}
        while holders and holders[-1][0] >= section.level:
            holders.pop()
        # A child must lie within its parent, and in merged records a key may first appear in a later one.
        for _, holder in holders:
            if holder["range"]["end"]["line"] < section.last:
                holder["range"]["end"] = end
        entry: dict[str, Any] = {
            "name": section.name,
            "detail": section.detail,
            "kind": _kind(section),
            "range": {"start": start, "end": end},
            "selectionRange": {"start": start, "end": {"line": section.first, "character": section.first_width}},
            "children": [],
        }
        (holders[-1][1]["children"] if holders else top).append(entry)
        holders.append((section.level, entry))
    return Verbatim(top)


def located_symbol(uri: str, section: Section) -> types.SymbolInformation:
    location = types.Location(uri, text_range(Span(section.first, 0, section.first, section.first_width)))
    return types.SymbolInformation(name=section.name, kind=_kind(section), location=location)


def flat_symbols(uri: str, sections: Sequence[Section]) -> list[types.SymbolInformation]:
    """For an editor that takes no tree, and works one out from the ranges and the containers' names."""
    symbols, holders = [], list[Section]()
    for section in sections:
        holders = [holder for holder in holders if holder.level < section.level]
        symbol = located_symbol(uri, section)
        symbol.location.range.end = types.Position(section.last, section.last_width)
        symbol.container_name = holders[-1].name if holders else None
        symbols.append(symbol)
        holders.append(section)
    return symbols


def folds(sections: Sequence[Section]) -> Verbatim:
    spans = dict.fromkeys((section.first, section.last_filled) for section in sections)
    return Verbatim([{"startLine": first, "endLine": last} for first, last in spans if last > first])


def diagnostic(problem: Problem) -> types.Diagnostic:
    severity = types.DiagnosticSeverity.Error if problem.severity == "error" else types.DiagnosticSeverity.Warning
    return types.Diagnostic(text_range(problem.span), problem.message, severity, source="tiny-context")


def hover(preview: Preview, *, as_markdown: bool) -> types.Hover:
    if not as_markdown:
        content = types.MarkupContent(types.MarkupKind.PlainText, f"{preview.title}\n\n{preview.text}")
    else:
        text = preview.text if preview.is_markdown else _escaped(preview.text).replace("\n", "  \n")
        content = types.MarkupContent(types.MarkupKind.Markdown, f"{_escaped(preview.title)}\n\n---\n\n{text}")
    return types.Hover(content, text_range(preview.origin))


def _escaped(text: str) -> str:
    return re.sub(r"(?m)[\\`*_\[\]<|~&]|^[#>=+-]", r"\\\g<0>", text)


def search_hit(uri: str, hit: Hit) -> dict[str, Any]:
    return {"uri": uri, "range": text_range(hit.span), "place": hit.place, "heading": hit.heading, "text": hit.text}
