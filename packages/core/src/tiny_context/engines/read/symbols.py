"""Finding which of a folder's files has a symbol or a heading."""

import re
from typing import NamedTuple

from tiny_context.engines.read.headings import WHOLE_NAME, Rank, ranked_headings
from tiny_context.formats import Layout
from tiny_context.inputs.roles import role_of, shared_folder
from tiny_context.inputs.selection import Selection
from tiny_context.model.context import hint
from tiny_context.model.document import Heading
from tiny_context.model.errors import ToolError, nearest
from tiny_context.reply.phrases import listing, one_line
from tiny_context.sources.source import Source
from tiny_context.views.documents import first_part

_LARGEST_BYTES = 2 << 20
_SEPARATOR = r"\s*(?:\.|::|#|>)\s*"


class Found(NamedTuple):
    source: Source
    wanted: str
    """As it is asked of that file, which is without the name of the module."""
    heading: Heading
    rank: Rank


def find_symbol(selection: Selection, given: str, wanted: str) -> list[Found]:
    """Best first, and never empty. Only the files that mention the name are parsed."""
    *outer, name = re.split(_SEPARATOR, re.sub(r"(?:\(\)|/\d)$", "", wanted.strip()))
    needle, top = name.lower().encode("utf-8", "replace"), len(shared_folder([each.name for each in selection.sources]))

    def matches(source: Source) -> list[Found]:
        claimed = source.claimed_format
        is_searched = claimed and (claimed.layout is Layout.CODE or claimed.has_markup) and not claimed.is_extracted
        if not is_searched or source.size > _LARGEST_BYTES or needle not in source.read_bytes().lower():
            return []
        in_path = set(re.split(r"[/\\.]", source.name))
        modules = next((at for at, part in enumerate(outer) if part not in in_path), len(outer))
        readings = dict.fromkeys([wanted, *(".".join([*outer[skipped:], name]) for skipped in range(1, modules + 1))])
        is_own = claimed is not None and claimed.layout is Layout.CODE and not role_of(source.name[top:])
        return [
            Found(
                source,
                reading,
                heading,
                (
                    rank[0] >= WHOLE_NAME,
                    *rank[2:3],
                    is_own,
                    *rank,
                    reading == wanted,
                    -heading.level,
                    -source.name.count("/"),
                ),
            )
            for reading in readings
            for heading, rank in ranked_headings(first_part(source), reading).items()
        ]

    found = sorted(
        (each for _, own in selection.each(matches) for each in own), key=lambda each: each.rank, reverse=True
    )
    if whole := [each for each in found if each.rank[0]]:
        best: dict[tuple[Source, Heading], Found] = {}
        for each in whole:
            best.setdefault((each.source, each.heading), each)
        return list(best.values())
    names = list(dict.fromkeys(each.heading.name or each.heading.title for each in found))
    similar = f" Did you mean {listing(nearest(name, names, 5, 0), 5, ' or ')}?" if names else ""
    search = hint("query_file", path=given, query=one_line(wanted))
    raise ToolError(f'{given}: no file defines "{one_line(wanted, 80)}".{similar} To search the text: {search}')


def others_than_first(found: list[Found]) -> list[str]:
    """Those in other files, each as a path that reads it."""
    return [
        f"{each.source.name}:{first_part(each.source).index_at(each.heading.start) + 1}"
        for each in found
        if each.source is not found[0].source
    ]
