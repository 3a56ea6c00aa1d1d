"""Reading JSON that may have comments and trailing commas, and changing it without disturbing the rest."""

import json
import re
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Any

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_TRIVIA = re.compile(rf"(?:[ \t\r\n]+|{_COMMENT})*", re.DOTALL)
_REMARK = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*[^\r\n]*?\*/))*")
_CLOSERS = {"{": "}", "[": "]"}
_DECODER = json.JSONDecoder()
_REMOVED = object()


@dataclass
class _Member:
    """The text of an object's member or an array's element, in pieces."""

    before: str
    head: str
    """The key and its colon."""
    body: str
    gap: str = ""
    """What lies between the value and its comma."""
    has_comma: bool = False
    remark: str = ""
    """The comments that end its line."""
    key: str | None = None
    value: Any = None

    def text(self, *, with_comma: bool) -> str:
        return f"{self.before}{self.head}{self.body}{self.gap}{',' if with_comma else ''}{self.remark}"


@dataclass
class _Container:
    members: list[_Member] = field(default_factory=list)
    tail: str = ""


def loads(text: str) -> Any:
    """Raises JSONDecodeError. A text with no value is an empty object."""
    start = _skip(text, 0)
    if start == len(text):
        return {}
    value, end = _value_at(text, start)
    if (end := _skip(text, end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return value


def updated(text: str, wanted: dict[str, Any]) -> str:
    """The text, with the least change that makes it hold `wanted`. Every comment stays."""
    start = _skip(text, 0)
    if start == len(text):
        return updated(f"{text.rstrip()}\n{{}}\n".lstrip(), wanted)
    value, end = _value_at(text, start)
    step = re.search(r'(?m)^[ \t]+(?=")', text)
    return text[:start] + _rewritten(text[start:end], value, wanted, "", step[0] if step else "  ") + text[end:]


def _skip(text: str, position: int, pattern: re.Pattern[str] = _TRIVIA) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _value_at(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError:
        if text[start : start + 1] not in _CLOSERS:
            raise
    container, end = _container_at(text, start)
    if text[start] == "[":
        return [member.value for member in container.members], end
    return {member.key: member.value for member in container.members}, end


def _container_at(text: str, start: int) -> tuple[_Container, int]:
    closer, members, position = _CLOSERS[text[start]], list[_Member](), start + 1
    while not text.startswith(closer, first := _skip(text, position)):
        if members and not members[-1].has_comma:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, first)
        key, body = None, first
        if closer == "}":
            key, colon = _value_at(text, first)
            if not isinstance(key, str) or not text.startswith(":", colon := _skip(text, colon)):
                raise json.JSONDecodeError("Expecting a key and ':'", text, first)
            body = _skip(text, colon + 1)
        value, end = _value_at(text, body)
        member = _Member(text[position:first], text[first:body], text[body:end], key=key, value=value)
        if text.startswith(",", comma := _skip(text, end)):
            member.gap, member.has_comma, end = text[end:comma], True, comma + 1
        position = _skip(text, end, _REMARK)
        member.remark = text[end:position]
        members.append(member)
    return _Container(members, text[position:first]), first + 1


def _rewritten(text: str, old: Any, new: Any, indent: str, step: str) -> str:
    if old == new:
        return text
    if type(old) is not type(new) or not isinstance(new, dict | list):
        return _fresh(new, indent, step)
    container, _ = _container_at(text, 0)
    is_one_line = bool(container.members) and "\n" not in text
    inner = next((_indent_of(each) for each in container.members if "\n" in each.before), indent + step)
    members, left_behind = list[_Member](), ""
    for member, key, value in _pairs(container.members, old, new):
        if member is None:
            head = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
            body = json.dumps(value, ensure_ascii=False) if is_one_line else _fresh(value, inner, step)
            member = _Member((" " if members else "") if is_one_line else f"\n{inner}", head, body)
        elif value is _REMOVED:
            left_behind += _comments_of(member, inner)
            continue
        else:
            member = replace(member, body=_rewritten(member.body, member.value, value, inner, step))
        members.append(replace(member, before=_after_comments(members, left_behind, member.before, inner)))
        left_behind = ""
    tail = container.tail
    if not container.members and "\n" not in tail:
        tail = f"{tail.rstrip()}\n{indent}"
    elif not members and not left_behind and not tail.strip():
        tail = ""
    ends_with_comma = bool(container.members) and container.members[-1].has_comma
    pieces = [each.text(with_comma=ends_with_comma or each is not members[-1]) for each in members]
    return "".join([text[0], *pieces, _after_comments(members, left_behind, tail, indent), text[-1]])


def _pairs(members: list[_Member], old: Any, new: Any) -> list[tuple[_Member | None, str | None, Any]]:
    """Each member with the value that it should have. A new one has no member yet."""
    if isinstance(new, dict):
        # Of a repeated key's members, only the last counts.
        last = {member.key: member for member in members}
        kept = [
            (
                each,
                each.key,
                new.get(each.key, _REMOVED) if last[each.key] is each or each.key not in new else each.value,
            )
            for each in members
        ]
        return [*kept, *((None, key, value) for key, value in new.items() if key not in old)]
    pairs: list[tuple[_Member | None, str | None, Any]] = []
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for offset in range(max(old_end - old_start, new_end - new_start)):
            member = members[old_start + offset] if old_start + offset < old_end else None
            pairs.append((member, None, new[new_start + offset] if new_start + offset < new_end else _REMOVED))
    return pairs


def _fresh(value: Any, indent: str, step: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{indent}")


def _indent_of(member: _Member) -> str:
    line = member.before.rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip())]


def _comments_of(member: _Member, indent: str) -> str:
    text = member.text(with_comma=False)
    return "".join(f"\n{indent}{each}" for each in re.findall(rf"{_STRING}|({_COMMENT})", text, re.DOTALL) if each)


def _after_comments(earlier: list[_Member], left_behind: str, trivia: str, indent: str) -> str:
    """`trivia`, starting on a new line if it would otherwise be swallowed by a line comment."""
    follows_comment = left_behind or (earlier and "//" in earlier[-1].remark)
    if follows_comment and not trivia.lstrip(" \t").startswith(("\r", "\n")):
        trivia = f"\n{indent}{trivia.lstrip()}"
    return left_behind + trivia
