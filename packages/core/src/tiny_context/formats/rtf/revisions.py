"""RTF's tracked changes, which are properties of characters like bold."""

from collections.abc import Mapping, Sequence

from tiny_context.formats.office.revisions import UNCHANGED, after_insertion, revision
from tiny_context.model.redlines import Edit, Segment

_WORDS = {
    Edit.MOVED_AWAY: ("mvf", "mvauth", "mvdate"),
    Edit.DELETED: ("deleted", "revauthdel", "revdttmdel"),
    Edit.MOVED_HERE: ("mvt", "mvauth", "mvdate"),
    Edit.INSERTED: ("revised", "revauth", "revdttm"),
}
"""The words that give each edit, its author and its time. The first that applies counts."""
REVISION_WORDS = frozenset(word for words in _WORDS.values() for word in words)


def change_of(words: Mapping[str, int], authors: Sequence[str]) -> Segment:
    """`words` are those of `REVISION_WORDS` in force, with their numbers."""

    def change(edit: Edit) -> Segment:
        _, author, time = _WORDS[edit]
        index = words.get(author, -1)
        return revision(edit, authors[index] if 0 <= index < len(authors) else "", date_of(words.get(time, 0)))

    edit = next((edit for edit, (word, _, _) in _WORDS.items() if words.get(word)), None)
    if edit is Edit.DELETED and words.get("revised"):
        return after_insertion(change(edit), change(Edit.INSERTED))
    return change(edit) if edit else UNCHANGED


def date_of(packed: int) -> str:
    """From Word's bit fields: 6 for the minute, 5 the hour, 5 the day, 4 the month and 9 the year from 1900."""
    year, month, day = 1900 + (packed >> 20 & 511), packed >> 16 & 15, packed >> 11 & 31
    return f"{year}-{month:02}-{day:02}" if 1 <= month <= 12 and day else ""
