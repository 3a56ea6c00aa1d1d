"""What the word-processor formats share in reading tracked changes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from tiny_context.formats.office.marks import Mark, marked_text
from tiny_context.model.notes import Code, Note
from tiny_context.model.redlines import REMARKS, Edit, Redline, Segment, merged
from tiny_context.reply.phrases import count, listing, one_line

UNCHANGED = Segment("")
_NOUNS = {Edit.DELETED: "deletion", Edit.INSERTED: "insertion", Edit.MOVED_HERE: "move"}
_BOUNDARY = "\uffff"
"""A noncharacter, which stands between two segments while their text is marked as one."""


def revision(edit: Edit, author: str | None, time: str | None) -> Segment:
    """A change that has no text yet. Files that were made anonymous have no date, or the first of some calendar."""
    date = re.match(r"(?!1900|1970|0)\d{4}-\d\d-\d\d", time or "")
    return Segment("", edit, one_line(author or "", 80), date[0] if date else "")


def after_insertion(removal: Segment, insertion: Segment) -> Segment:
    """Words that were inserted and then deleted would not come back if every change were rejected."""
    return removal._replace(detail=f"first inserted by {insertion.author}" if insertion.author else "first inserted")


def comment_on(words: str) -> str:
    return f'on "{one_line(words, 80)}"' if words.strip() else ""


def redline_of(runs: Iterable[tuple[Segment, Mark]]) -> Redline:
    """A paragraph's runs, with struck, raised and lowered text marked as it is in the plain text."""
    segments: Redline = []
    marked: list[tuple[str, Mark]] = []
    for segment, mark in runs:
        if not segments or segment.edit in REMARKS or segment[1:] != segments[-1][1:]:
            segments.append(segment)
            marked.append((_BOUNDARY, Mark.NONE))
        if segment.edit not in REMARKS:
            marked.append((re.sub(f"[{_BOUNDARY}\u00ad\ufeff]", "", segment.text), mark))
    texts = marked_text(marked).split(_BOUNDARY)[1:]
    return merged(each if each.edit in REMARKS else each.saying(texts[at]) for at, each in enumerate(segments))


def deleted_texts(redlines: Mapping[int, Redline]) -> list[str]:
    return [" ".join(each.text.split()) for line in redlines.values() for each in line if each.edit is Edit.DELETED]


def revision_notes(redlines: Mapping[int, Redline]) -> list[Note]:
    changes = [each for redline in redlines.values() for each in redline if each.edit in _NOUNS]
    if not changes:
        return []
    counts = ", ".join(count(number, noun) for noun, number in sorted(Counter(_NOUNS[c.edit] for c in changes).items()))
    authors = list(dict.fromkeys(each.author for each in changes if each.author))
    tally = f"{counts} by {listing(authors, 3)}" if authors else counts
    return [Note(Code.TRACKED_CHANGES, f"Tracked changes are shown as if accepted ({tally}). `changes` reads them.")]
