"""What changed inside one file of a folder or archive, with no credential quoted."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tiny_context.engines.diff.changes import Change, Comparison
from tiny_context.engines.diff.choice import compare
from tiny_context.engines.diff.files.matching import link_of
from tiny_context.engines.diff.scope import Scope
from tiny_context.engines.diff.text.lines import Lines, line_differences
from tiny_context.formats import Layout
from tiny_context.model.context import Cancelled, hint
from tiny_context.model.errors import ToolError, UnreadableFile, UnsupportedFile
from tiny_context.reply.masking import masked, secret_columns
from tiny_context.reply.phrases import byte_size, one_line
from tiny_context.sources.source import Source, Stamp
from tiny_context.sources.text import text_pieces
from tiny_context.views.documents import document_parts, require_whole

_MOST_CHARACTERS = 4 << 20
"""Of a file's text. Searching it for credentials is slow."""
_LINES_AROUND = 60
"""As many as a private key takes."""


class Contents(NamedTuple):
    summary: str
    remarks: Sequence[str] = ()
    changes: Sequence[Change] = ()


class _TooLong(Exception):
    pass


def compare_contents(old: Source, new: Source) -> Contents:
    """For two files whose bytes differ. A fault in either costs only this description."""
    sizes = f"{byte_size(old.size)} → {byte_size(new.size)}"
    if link_of(old) and link_of(new):
        return Contents(f"a link to {one_line(link_of(old))} → {one_line(link_of(new))}")
    try:
        return _compare(old, new)
    except Cancelled:
        raise
    except _TooLong:
        return Contents(f"{sizes}, too long to compare here: {hint('diff_files', a=old.name, b=new.name)}")
    except UnsupportedFile:
        return Contents(f"{sizes}, no text to compare")
    except ToolError as error:
        reason = error.reason if isinstance(error, UnreadableFile) else str(error)
        return Contents(f"{sizes}, content not compared: {one_line(masked(reason), 160)}")


def _compare(old: Source, new: Source) -> Contents:
    # Marking the changed words would split a credential from its name, so it is masked before the comparison.
    safe_old, safe_new = _masked_copies(old, new)
    require_whole(old, new)
    may_quote = not (_shows_credentials(safe_old) or _shows_credentials(safe_new))
    with compare(safe_old, safe_new, Scope([], [], []), as_records=False) as comparison:
        changes = list(comparison.changes(0))
        if not may_quote or _formulas_show_credentials((old, new), changes):
            alone = hint("diff_files", a=old.name, b=new.name)
            return Contents(f"not quoted, since it holds credentials. To see it as it is: {alone}")
        warnings = [str(note) for note in comparison.notes if note.severity != "info"]
        remarks = [masked(line) for line in (*_without_symbols(comparison), *warnings)]
        if safe_old is not old or safe_new is not new:
            remarks.append("Credentials are masked, so a change in one may not show.")
        elif comparison.identical:
            return Contents("same content; the layout, formatting, properties, line ends or encoding differ", remarks)
        summary = "no other changes" if comparison.identical else comparison.summary
        return Contents(summary, remarks, changes)


def _without_symbols(comparison: Comparison) -> list[str]:
    """Each change is under its symbol already, and a folder's reply has no room to say it twice."""
    return comparison.preface[: len(comparison.preface) - len(comparison.details.get("symbols", ()))]


def _joined(texts: Iterable[str]) -> str:
    kept, length = [], 0
    for text in texts:
        kept.append(text)
        if (length := length + len(text)) > _MOST_CHARACTERS:
            raise _TooLong
    return "".join(kept)


def _masked_copies(old: Source, new: Source) -> tuple[Source, Source]:
    """A source stands for itself if it is binary, or has nothing to mask."""
    before, after = (
        "" if each.format.is_binary else _joined(piece.text for piece in text_pieces(each)) for each in (old, new)
    )
    if any(each.format.layout.is_prose or each.format.is_table or each.format.is_extracted for each in (old, new)):
        return _masked_copy(old, before, [range(len(before))]), _masked_copy(new, after, [range(len(after))])
    # These are compared by lines, and only lines that differ are quoted.
    gaps = line_differences(Lines(old, exact=False), Lines(new, exact=False))
    return _masked_copy(old, before, [gap.old for gap in gaps]), _masked_copy(new, after, [gap.new for gap in gaps])


def _masked_copy(source: Source, text: str, wanted: list[range]) -> Source:
    """Masks the `wanted` lines, which are in order, and those around them."""
    runs: list[slice] = []
    for each in wanted:
        start = max(each.start - _LINES_AROUND, 0)
        runs.append(slice(runs.pop().start if runs and runs[-1].stop >= start else start, each.stop + _LINES_AROUND))
    lines = text.split("\n")
    for run in (run for run in runs if run.start < len(lines)):
        lines[run] = masked("\n".join(lines[run]), in_code=source.format.layout is Layout.CODE).split("\n")
    if (safe := "\n".join(lines)) == text:
        return source
    content = safe.encode("utf-8", "replace")
    copy = Source(source.name, source.path, Stamp(len(content), 0, 0, 0), source.formats, content)
    copy.given_encoding = "utf-8"
    return copy


def _formulas_show_credentials(sources: Sequence[Source], changes: Sequence[Change]) -> bool:
    """A workbook's formulas and links are compared, but are no part of its text."""
    if not any(each.format.named_tables for each in sources):
        return False
    text = "\n".join(str(change.to_data()) for change in changes)
    return masked(text) != text


def _shows_credentials(source: Source) -> bool:
    """Those that masking a file's own lines misses: in extracted text, or under a table's header."""
    if source.format.is_delimited:
        # A title may come before the header.
        return bool(secret_columns(re.split(r"[,;\t|\n]", "\n".join(source.sample.splitlines()[:_LINES_AROUND]))))
    if not source.format.is_extracted:
        return False
    text = _joined(
        "\n".join(["\t".join(part.column_names), part.text, *map(" ".join, part.unshown.values())])
        for part in document_parts(source)
    )
    return masked(text) != text
