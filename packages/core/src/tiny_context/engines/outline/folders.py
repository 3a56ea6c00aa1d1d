"""The outline of a folder or glob: a tree with sizes, and a quick look at what each document is."""

from collections import defaultdict

from tiny_context import cache
from tiny_context.formats import Layout, names_document
from tiny_context.inputs.selection import Selection
from tiny_context.model.context import report_progress
from tiny_context.model.errors import LockedFile, UnreadableFile
from tiny_context.model.notes import Code, Note
from tiny_context.model.outline import Entry, Outline
from tiny_context.reply.masking import masked
from tiny_context.reply.phrases import byte_size, count, one_line
from tiny_context.sources.source import Source

_MOST_GLANCES = 100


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

    documents = [each for each in selection.sources if len(parts(each.name)) <= depth and names_document(each.name)]
    documents.sort(key=lambda source: (len(parts(source.name)), not _claims_binary(source)))
    glances: dict[str, str] = {}
    for source in documents[:_MOST_GLANCES]:
        report_progress(len(glances), min(len(documents), _MOST_GLANCES), f"Looking at {source.name}")
        glances[source.name] = _glance(source)
    for source in selection.sources:
        detail = " · ".join(filter(None, [byte_size(source.size), glances.get(source.name)]))
        entries.append(Entry(parts(source.name)[-1], len(parts(source.name)), None, detail, source.name))
    entries.sort(key=lambda entry: [(part.casefold(), part) for part in parts(entry.path or "")])

    total = sum(source.size for source in selection.sources)
    not_described = (
        f"{_MOST_GLANCES} of {len(documents):,} documents are described; map a subfolder or a glob for others."
    )
    return Outline(
        summary=f"{count(len(selection.sources), 'file')}, {byte_size(total)}",
        entries=entries,
        notes=[Note(Code.LIMIT, not_described)] if len(documents) > _MOST_GLANCES else [],
        raw_tokens=sum(map(rough_tokens, selection.sources)),
    )


def rough_tokens(source: Source) -> int:
    """From the size alone, since opening every file just for the ledger would cost more than the outline."""
    if source.claimed_format and source.claimed_format.is_picture:
        return 0
    if _claims_binary(source):
        return source.size // 20  # Mostly fonts, pictures and markup.
    return source.size // 4 if source.claimed_format or names_document(source.name) else 0


def _claims_binary(source: Source) -> bool:
    return source.claimed_format is not None and source.claimed_format.is_binary


def _glance(source: Source) -> str:
    def look() -> str:
        with source.reading():
            return masked(source.format.glance(source) if source.format.glance else source.format.name)

    try:
        # The first line of typed text is read faster than a cache entry.
        is_cheap = source.format.layout is Layout.WRAPPED
        return one_line(look() if is_cheap else cache.remembered(source, "glance", look), 160)
    except LockedFile:
        return "LOCKED"
    except UnreadableFile as error:
        return one_line(error.reason.partition(". ")[0], 80)
