"""The outline of prose or code: its headings, or failing those, how each page or stretch begins."""

import re
from heapq import nlargest

from tiny_context.formats import Layout
from tiny_context.model.document import NO_TEXT_LAYER, NOT_YET_READ, NOT_YET_RECOGNISED, Document, Heading
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.outline import Entry, Outline
from tiny_context.reply.phrases import byte_size, count, listing, one_line
from tiny_context.sources.source import Source
from tiny_context.tables.captions import caption_of, is_table
from tiny_context.views.documents import first_part, raw_tokens

_STRETCHES = 12
_TABLES_LISTED = 10
_FIGURE = re.compile(r"\| [-($€£]*\d")
_IDEOGRAPHS = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


def outline_document(source: Source) -> Outline:
    document = first_part(source)
    is_code = source.format.layout is Layout.CODE
    facts = [source.format.name_of(source), count(document.block_count, document.unit.noun)]
    if document.total is not None:
        facts.append(byte_size(source.size))
    elif not is_code:
        facts.append(count(_words(document.text), "word"))
    if document.title:
        facts.append(f'"{one_line(document.title, 100)}"')
    notes = [*document.notes, *document.outline_notes]
    entries = [_entry(document, heading, is_code) for heading in document.headings]
    # Footnotes and page headers have headings of their own, which say nothing about the body.
    if is_code and not entries and document.text.strip():
        notes.append(Note(Code.NO_HEADINGS, "No functions or types were found; read it by lines."))
    elif all(heading.kind == "margin" for heading in document.headings) and (begins := openings(document)):
        entries = begins + entries
        notes.append(Note(Code.NO_HEADINGS, "No headings were found; each entry is how a part begins."))
    elif entries and not is_code and (lead := document.headings[0].start) > 2_000:
        notes.append(
            Note(
                Code.METHOD,
                f"{count(_words(document.text[:lead]), 'word')} precede the first heading: {document.locate(0, lead)}.",
            )
        )
    notes += _table_notes(document)
    named = {
        "imports": document.imports,
        "constants": list(
            dict.fromkeys(
                each.name
                for each in document.constants
                if each.level == 1 and (not each.name.islower() or each.title.startswith("export "))
            )
        ),
    }
    return Outline(
        summary=", ".join(facts),
        entries=entries,
        preface=[f"{what}: {listing(names, 40)}" for what, names in named.items() if names],
        notes=notes,
        raw_tokens=raw_tokens(source, document),
    )


def _table_notes(document: Document) -> list[Note]:
    """The captions that the outline doesn't already show. Of many tables, those with the most figures."""
    spans = [] if document.sheets else [span for span in document.tables if is_table(document, span)]
    fullest = nlargest(
        _TABLES_LISTED, spans, key=lambda span: len(_FIGURE.findall(document.text, span.start, span.end))
    )
    captions = dict.fromkeys(filter(None, (caption_of(document, span) for span in sorted(fullest))))
    if not captions or (len(spans) == len(fullest) and captions.keys() <= {each.title for each in document.headings}):
        return []
    which = "Tables" if len(spans) == len(fullest) else "The tables with the most figures"
    listed = "; ".join(one_line(caption, 70) for caption in captions)
    return [Note(Code.OTHER_TABLES, f"{which}, by the caption to give as sheet: {listed}.")]


def _words(text: str) -> int:
    """Each Chinese or Japanese character counts as a word, as in word processors."""
    return len((text if text.isascii() else _IDEOGRAPHS.sub(" x ", text)).split())


def _entry(document: Document, heading: Heading, is_code: bool) -> Entry:
    details = [document.marks.get(document.number_of(document.index_at(heading.start)), "")]
    if not is_code and document.unit not in (Unit.PAGES, Unit.SLIDES):
        details.append(count(_words(document.text[heading.start : heading.end]), "word"))
    locator = document.locate(heading.start, heading.end)
    return Entry(heading.title, heading.level, locator, ", ".join(filter(None, details)))


def openings(document: Document) -> list[Entry]:
    """How each page, or each stretch of the text before any heading, begins."""
    blocks = document.index_at(document.headings[0].start) if document.headings else len(document.starts)
    if document.total is not None:
        stretches = [(0, document.total)]
    else:
        step = 1 if document.unit in (Unit.PAGES, Unit.SLIDES) else max(-(-blocks // _STRETCHES), 40)
        stretches = [(index, min(index + step, blocks)) for index in range(0, blocks, step)]
    entries = []
    furniture_ends = dict(document.furniture)
    for index, end in stretches:
        start, stop = document.block_span(index).start, document.block_span(end - 1).end
        while furniture_ends.get(start, start) > start:
            start = furniture_ends[start] + (document.text[furniture_ends[start] : furniture_ends[start] + 1] == "\n")
        line = one_line(document.text[start : min(stop, start + 2_000)].lstrip().partition("\n")[0], 80)
        mark = document.marks.get(index + 1, "")
        if not line and any(each in mark for each in (NO_TEXT_LAYER, NOT_YET_READ, NOT_YET_RECOGNISED)):
            line, mark = mark, ""
        entries.append(Entry(line or "(blank)", 1, Locator.of(document.unit, index + 1, max(end, 1)), mark))
    return entries
