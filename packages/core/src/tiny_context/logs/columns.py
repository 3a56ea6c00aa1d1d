"""Finding a header in no known style, by what repeats: the same sorts of field on nearly every kind of line."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from tiny_context.logs.levels import LEVEL_WORD
from tiny_context.logs.variables import status_in

_NEARLY_ALL = 0.95
_MOST_COLUMNS = 8
_FEWEST_OPENINGS = 4
"""Messages start in many ways. With fewer, what looks like a header may be one message, or a row of a table."""
_SORTS = {
    "level": rf"(?:{LEVEL_WORD})(?![\w.=-])",
    "number": r"-?\d[\d.]*+(?![\w/-])",
    "square": r"\[[^\]]*+\]",
    "round": r"\([^)]*+\)",
    "angle": r"<[^>]*+>",
    "curly": r"\{[^}]*+\}",
    "word": r"[\w@/$][\w@/$.-]*+(?::\d++(?![\w.]))?",
}
_FIELD = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _SORTS.items()), re.ASCII)
_GAP = re.compile(r"[ \t]*+(?:[;|:,]++|[-=>*#~]++(?=[ \t]))?[ \t]*+")


def further_header(rests: Sequence[str], *, has_level: bool) -> tuple[str, bool]:
    """A pattern for the columns that these lines start with, if any, and whether it captures their level.

    Messages are made of words too. So a header must end at a mark, a bracket, a number or a level, or else at a word
    that varies while the message stays the same.
    """
    rests = list(dict.fromkeys(rests))
    weights = _one_for_each_kind(rests)
    lead = _commonest({rest: _mark(rest, 0) for rest in rests}, weights)
    if lead is None:
        return "", False
    ends = {rest: _gap_end(rest, 0) for rest in rests}
    pattern, found, captures = _gap_pattern(lead), ("", False), False
    for _ in range(_MOST_COLUMNS):
        fields = {rest: field for rest, at in ends.items() if (field := _FIELD.match(rest, at))}
        sort = _commonest({rest: field.lastgroup or "" for rest, field in fields.items()}, weights)
        sort = sort or _commonest(
            {rest: "word" for rest, field in fields.items() if field[0][0] not in "[(<{"}, weights
        )
        mark = _commonest({rest: _mark(rest, field.end()) for rest, field in fields.items()}, weights)
        if sort is None or mark is None or any(_holds_status(rest, field.end()) for rest, field in fields.items()):
            break
        is_level = sort == "level" and not (has_level or captures)
        pattern += (f"({_SORTS[sort]})" if is_level else f"(?:{_SORTS[sort]})") + _gap_pattern(mark)
        captures |= is_level
        ends = {rest: _gap_end(rest, field.end()) for rest, field in fields.items()}
        messages = {rest: rest[at:] for rest, at in ends.items()}
        is_edge = mark.strip(" ,") or sort != "word" or _is_apart(fields, messages)
        if is_edge and _are_messages(messages, weights):
            found = f"(?:{pattern})?+", captures
    return found


def _one_for_each_kind(rests: list[str]) -> dict[str, float]:
    """So that one common message can't pass for a header. A line's end tells its kind, whatever its header is."""
    kinds = {rest: re.sub(r"(?<!\S)\S*\d\S*", "", rest)[-16:] for rest in rests}
    sizes = Counter(kinds.values())
    return {rest: 1 / sizes[kind] for rest, kind in kinds.items()}


def _commonest(values: dict[str, str], weights: dict[str, float]) -> str | None:
    """The value that nearly every kind of line has."""
    shares: defaultdict[str, float] = defaultdict(float)
    for rest, value in values.items():
        shares[value] += weights[rest]
    return next((value for value, share in shares.items() if share >= _NEARLY_ALL * sum(weights.values())), None)


def _gap_end(rest: str, at: int) -> int:
    gap = _GAP.match(rest, at)
    return gap.end() if gap else at


def _mark(rest: str, at: int) -> str:
    """What parts two fields: punctuation, a tab or a space."""
    gap = rest[at : _gap_end(rest, at)]
    return gap.strip() or ("\t" if "\t" in gap else " " * bool(gap or not at))


def _gap_pattern(mark: str) -> str:
    return rf"[ \t]*+{re.escape(mark)}[ \t]*+" if mark.strip() else r"[ \t]*+"


def _holds_status(rest: str, end: int) -> bool:
    return (status := status_in(f" {rest}")) is not None and status.start() < end


def _is_apart(fields: dict[str, re.Match[str]], messages: dict[str, str]) -> bool:
    """Whether many a message comes with several values of a field, as with a host or a worker."""
    values = defaultdict(list)
    for rest, field in fields.items():
        values[re.sub(r"(?<!\S)\S*\d\S*", "", messages[rest])].append(re.sub(r"\d+", "", field[0]))
    repeated = [set(each) for each in values.values() if len(each) > 3]
    return len(repeated) >= _FEWEST_OPENINGS and sum(len(each) > 1 for each in repeated) > 0.6 * len(repeated)


def _are_messages(messages: dict[str, str], weights: dict[str, float]) -> bool:
    worded = {rest: "" for rest, message in messages.items() if re.search(r"[^\W\d]{2}", message)}
    openings = {re.sub(r"\d+", "", message).partition(" ")[0] for message in messages.values() if " " in message}
    return len(openings) >= _FEWEST_OPENINGS and _commonest(worded, weights) is not None
