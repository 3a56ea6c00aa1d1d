"""The outline of a folder or glob: a tree with sizes, and a quick look at what each document is."""

from collections import defaultdict

from tiny_context.files.selection import Selection
from tiny_context.files.source import Source
from tiny_context.formats import reader_for
from tiny_context.loading import cache
from tiny_context.model.context import report_progress
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.kinds import BINARY_KINDS, Kind, extension_of
from tiny_context.model.notes import Code, Note
from tiny_context.model.outline import Entry, Outline
from tiny_context.reply.masking import masked
from tiny_context.reply.phrases import byte_size, count, one_line

_MOST_GLANCES = 100
_WORTH_A_GLANCE = BINARY_KINDS | {Kind.MARKDOWN, Kind.HTML, Kind.CSV}


def outline_folder(selection: Selection, prefix: str | None, depth: int) -> Outline:
    """`prefix` starts every name in a folder's selection. It is None for a glob, whose files are listed flat."""

    def parts(name: str) -> list[str]:
        return [name] if prefix is None else name.removeprefix(prefix).split("/")

    sizes: dict[str, list[int]] = defaultdict(list)
    for source in selection.sources:
        for end in range(1, len(names := parts(source.name))):
            sizes["/".join(names[:end])].append(source.size)
    entries = []
    for folder in selection.folders:
        inside = sizes["/".join(names := parts(folder))]
        detail = f"{count(len(inside), 'file')}, {byte_size(sum(inside))}" if inside else "no files"
        entries.append(Entry(names[-1] + "/", len(names), None, detail, folder))

    documents = [each for each in selection.sources if len(parts(each.name)) <= depth and _is_document(each)]
    documents.sort(key=lambda source: (len(parts(source.name)), source.claimed_kind not in BINARY_KINDS))
    glances: dict[str, str] = {}
    for source in documents[:_MOST_GLANCES]:
        report_progress(len(glances), min(len(documents), _MOST_GLANCES), f"Looking at {source.name}")
        glances[source.name] = _glance(source)
    for source in selection.sources:
        detail = " · ".join(filter(None, [byte_size(source.size), glances.get(source.name)]))
        entries.append(Entry(parts(source.name)[-1], len(parts(source.name)), None, detail, source.name))
    entries.sort(key=lambda entry: [(part.casefold(), part) for part in parts(entry.path or "")])

    total = sum(source.size for source in selection.sources)
    return Outline(
        summary=f"{count(len(selection.sources), 'file')}, {byte_size(total)}",
        entries=entries,
        notes=[
            Note(
                Code.LIMIT,
                f"{_MOST_GLANCES} of {len(documents):,} documents are described; map a subfolder or a glob for others.",
            )
        ]
        * (len(documents) > _MOST_GLANCES),
        raw_tokens=sum(map(_rough_tokens, selection.sources)),
    )


def _rough_tokens(source: Source) -> int:
    """From the size alone, since opening every file just for the ledger would cost more than the outline."""
    if source.claimed_kind in BINARY_KINDS:
        return source.size // 20  # Mostly fonts, pictures and markup.
    return source.size // 4 if source.claimed_kind or _is_document(source) else 0


def _is_document(source: Source) -> bool:
    return source.claimed_kind in _WORTH_A_GLANCE or extension_of(source.name) in ("txt", "doc", "ppt")


def _glance(source: Source) -> str:
    def look() -> str:
        with source.reading():
            if source.kind is Kind.CSV:
                from tiny_context.outlines.tables import glance_at_csv

                return glance_at_csv(source)
            reader = reader_for(source.kind)
            return masked(reader.glance(source) if reader and hasattr(reader, "glance") else str(source.kind))

    try:
        if source.claimed_kind in (None, Kind.MARKDOWN):
            return one_line(look(), 160)
        return one_line(cache.remembered(source, "glance", look), 160)
    except UnreadableFile as error:
        return "LOCKED" if error.reason.startswith("LOCKED") else one_line(error.reason.partition(". ")[0], 80)
