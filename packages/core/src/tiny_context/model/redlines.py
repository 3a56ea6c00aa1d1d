"""A block's text with its tracked changes and comments in place, and how those are written out."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple


class Edit(StrEnum):
    """The values are what replies print."""

    NONE = ""
    INSERTED = "inserted"
    DELETED = "deleted"
    MOVED_HERE = "moved here"
    MOVED_AWAY = "moved away"
    COMMENT = "comment"
    REPLY = "reply"


ADDITIONS = (Edit.INSERTED, Edit.MOVED_HERE)
REMOVALS = (Edit.DELETED, Edit.MOVED_AWAY)
REMARKS = (Edit.COMMENT, Edit.REPLY)
PARAGRAPH_MARK = "¶"
"""The text of a change to the break between two paragraphs."""


class Segment(NamedTuple):
    text: str
    edit: Edit = Edit.NONE
    author: str = ""
    date: str = ""
    """ISO, without the time."""
    detail: str = ""
    """What a comment is on, or who had inserted the deleted words."""

    def saying(self, text: str) -> "Segment":
        return self._replace(text=text)


Redline = list[Segment]


def redline_from(stored: Iterable[Sequence[str]]) -> Redline:
    """Segments that went through JSON, which makes each a list."""
    return [Segment(text, Edit(edit), *rest) for text, edit, *rest in stored]


def merged(segments: Iterable[Segment]) -> Redline:
    """Word processors split one change wherever its formatting does. Each comment stays apart."""
    redline: Redline = []
    kept = (each for each in segments if each.text or each.edit in REMARKS)
    for blank, group in groupby(kept, key=lambda each: each.saying("")):
        run = list(group)
        redline += run if blank.edit in REMARKS else [blank.saying("".join(each.text for each in run))]
    return redline


def redline_text(redline: Redline) -> str:
    """As in `within [-30-]{+45+}[changed by Ann, 2025-03-01] days`. No mark runs over the end of a line."""
    lines: list[Redline] = [[]]
    for segment in redline:
        first, *others = segment.text.split("\n")
        lines[-1].append(segment.saying(first))
        lines += [[segment.saying(each)] for each in others]
    return "\n".join(filter(None, (_line_text(merged(line)).strip() for line in lines)))


def _line_text(line: Redline) -> str:
    changes = [each for each in line if each.edit and each.edit not in REMARKS]
    # A paragraph that one person reworked names them once, at its end.
    is_signed_once = len({each[2:] for each in changes}) == 1 and all(map(_is_typed, changes))
    text, unsigned = "", []
    for at, segment in enumerate(line):
        if segment.edit in REMARKS:
            text += f"[{_signature([segment])}: {segment.text}]"
        elif not segment.edit:
            text += segment.text
        else:
            text += f"{{+{segment.text}+}}" if segment.edit in ADDITIONS else f"[-{segment.text}-]"
            unsigned.append(segment)
            following = line[at + 1] if at + 1 < len(line) else Segment("")
            is_continued = _is_typed(segment) and _is_typed(following) and following[2:] == segment[2:]
            if not is_continued and not (is_signed_once and len(changes) > 2):
                text, unsigned = f"{text}[{_signature(unsigned)}]", []
    text = re.sub(r"\t+", "\t", text)
    return f"{text.rstrip()} [all {_signature(unsigned)}]" if unsigned else text


def _is_typed(segment: Segment) -> bool:
    return segment.edit in (Edit.INSERTED, Edit.DELETED)


def _signature(segments: Redline) -> str:
    _, edit, author, date, detail = segments[0]
    verb = edit.value if all(each.edit is edit for each in segments) else "changed"
    return ", ".join(filter(None, [f"{verb} by {author}" if author else verb, date, detail]))
