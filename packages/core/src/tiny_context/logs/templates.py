"""Mining templates: messages that differ only in their variables are one template.

Masking finds the variables that hold digits. A variable made of letters, such as a user's name, shows only when
enough messages differ there and nowhere else, so templates are merged as the evidence comes in. They never split.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from tiny_context.logs.levels import level_of_status
from tiny_context.logs.variables import (
    ANYTHING,
    PLACEHOLDERS,
    around_placeholder,
    covering,
    split,
    status_in,
)

MOST_TEMPLATES = 10_000
OTHER = "other"

_VARIABLE = "<"
_ENOUGH_VALUES = 4
_ENOUGH_STRANGERS = 12
_MOST_OPENINGS = 30
_OUTCOMES = (
    "ok success successful successfully succeeded accepted allowed granted passed healthy up connected enabled "
    "started starting opened completed finished failed failure failing fail error fatal denied rejected refused "
    "invalid unhealthy down disconnected disabled stopped stopping closed aborted killed crashed timeout expired "
    "info debug warn critical warning panic corrupted lost unavailable unreachable not"
)
_OUTCOME_WORDS = {spelt for word in _OUTCOMES.split() for spelt in (word, word.upper(), word.title())}
_METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}
FIXED_WORDS = _OUTCOME_WORDS | _METHODS
_VALUES = {"true", "false", "null", "none", "nil", "", _VARIABLE}
_NAMING_WORDS = {"user", "username", "host", "account", "tenant", "customer"}

_TWO_WORDS = re.compile(r"([A-Za-z]{4,}+) ([A-Za-z]{4,}+) ")

Words = tuple[str, ...]


def _is_fixed(word: str) -> bool:
    """Whether a word changes what a message means: an outcome, an HTTP method or an HTTP status."""
    return word in FIXED_WORDS or word.isdigit()


class Template:
    def __init__(self, level: str | None, separators: Words, shown: list[str], born: int, crash: str = "") -> None:
        self.level = level
        self.separators = separators
        self.shown = shown
        """The words, masked."""
        self.crash = crash
        """The kind of stack trace that sets these records apart from others with the same message."""
        self.open: frozenset[int] = frozenset()
        """Where any word may stand."""
        self.born = born
        """Orders templates by first appearance."""
        self.number = born
        """Tells which template a copy stands for."""
        self._merged_into: Template | None = None

    @property
    def current(self) -> "Template":
        """Itself, or the template that it has become part of."""
        template = self
        while template._merged_into:
            template = template._merged_into
        return template

    @property
    def is_other(self) -> bool:
        return self.separators == (OTHER,)

    @property
    def key(self) -> Words:
        return _key_of(self.shown)

    @property
    def text(self) -> str:
        return "".join(map(str.__add__, self.separators, [*self.shown, ""]))

    def widen(self, shown: list[str]) -> None:
        if shown != self.shown:
            self.shown = list(map(covering, self.shown, shown))

    def absorb(self, other: "Template") -> None:
        differing = {at for at, (one, two) in enumerate(zip(self.key, other.key, strict=True)) if one != two}
        self.open |= other.open | differing
        self.widen(other.shown)
        self.born = min(self.born, other.born)
        other._merged_into = self

    @cached_property
    def slots(self) -> list[int]:
        """Which words are variables. Ask only once mining is over."""
        return [at for at, word in enumerate(self.shown) if _VARIABLE in word]

    @cached_property
    def _capturing(self) -> re.Pattern[str] | None:
        """None where a variable may hold spaces, so that only splitting the message can tell where it ends."""
        if any(word == ANYTHING and at not in self.open for at, word in enumerate(self.shown[:-1])):
            return None
        pieces = []
        for before, placeholder, after in map(around_placeholder, self.shown):
            variable = placeholder and f"({PLACEHOLDERS[placeholder] if placeholder in ('<num>', '<time>') else '.+?'})"
            pieces.append((re.escape(before), variable, re.escape(after)))
        pattern, opened = "", False
        # Each variable commits to the first fit of the text after it, so that a miss can't backtrack for ever.
        for gap, (before, variable, after) in zip(self.separators, [*pieces, (r"\Z", "", "")], strict=True):
            pattern += re.escape(gap) + before
            if variable:
                pattern += (")" if opened else "") + "(?>" + variable + after
                opened = True
        return re.compile(pattern + (")" if opened else ""))

    def variables(self, message: str, *, often: bool = True) -> list[str]:
        """What each placeholder stands for in a message. `often`: it is worth compiling a regex for this."""
        if not self.slots:
            return []
        if often and self._capturing and (match := self._capturing.match(message)):
            return list(match.groups())
        _, words, shown = split(message)
        if len(words) != len(self.shown):
            return [word for word, mask in zip(words, shown, strict=True) if _VARIABLE in mask]
        values = []
        for at in self.slots:
            before, _, after = around_placeholder(self.shown[at])
            values.append(words[at].removeprefix(before).removesuffix(after))
        return values


def _key_of(shown: list[str]) -> Words:
    return tuple([_VARIABLE if _VARIABLE in word else word for word in shown])


class _Family:
    """Templates with one level and the same separators, which alone can merge."""

    def __init__(self, separators: Words) -> None:
        self._separators = separators
        self.members: dict[Words, Template] = {}
        self._openings: list[frozenset[int]] = []

    def find(self, key: Words) -> Template | None:
        if template := self.members.get(key):
            return template
        for opening in self._openings:
            template = self.members.get(_blanked(key, opening))
            if template and opening <= template.open and not any(_is_fixed(key[at]) for at in opening):
                return template
        return None

    def take_in(self, outsider: Template, members: list[Template]) -> None:
        self._unite([member.key for member in members], outsider)

    def merge(self) -> None:
        self._merge_strangers()
        before = None
        while before != len(self.members) > 1:
            before = len(self.members)
            for at in range(len(self._separators) - 1):
                self._merge_at(at)
        self._merge_stragglers()
        openings = dict.fromkeys(template.open for template in self.members.values() if template.open)
        self._openings = sorted(openings, key=len)[:_MOST_OPENINGS]

    def _merge_at(self, at: int) -> None:
        """Merge those that differ in this word alone."""
        if len({key[at] for key in self.members}) < 2:
            return
        alike = defaultdict(list)
        for key in self.members:
            if not _is_fixed(key[at]):
                alike[key[:at] + key[at + 1 :]].append(key)
        for keys in alike.values():
            if len(keys) > 1 and len(keys) >= self._values_needed(keys, at):
                self._unite(keys)

    def _values_needed(self, keys: list[Words], at: int) -> float:
        key = keys[0]
        context = sum(word != _VARIABLE for word in key[:at] + key[at + 1 :])
        before = self._separators[at].strip()
        if not context:
            return float("inf")
        if before.endswith(("=", '"', "'")) or (at and key[at - 1].lower() in _NAMING_WORDS):
            return 2
        if any(at in self.members[each].open for each in keys) or all(each[at].lower() in _VALUES for each in keys):
            return 2
        if context > 1 and any(self.members[each].shown[at].startswith(_VARIABLE) for each in keys):
            return 2
        if context > 2 and all("." in each[at] or each[at] == _VARIABLE for each in keys):
            return 2
        return _ENOUGH_VALUES if context > (1 if at else 5) else _ENOUGH_STRANGERS

    def _merge_strangers(self) -> None:
        """Merge those that differ in several words, each of which is hardly ever seen again."""
        if len(self.members) < _ENOUGH_STRANGERS:
            return
        seen = [Counter(column) for column in zip(*self.members, strict=True)]
        rarely = max(2, len(self.members) // 25)
        alike = defaultdict(list)
        for key in self.members:
            rare = [at for at, word in enumerate(key) if seen[at][word] <= rarely and not _is_fixed(word)]
            alike[_blanked(key, rare)].append(key)
        for common, keys in alike.items():
            context = len(common) - common.count(_VARIABLE)
            varieties = [size for column in zip(*keys, strict=True) if (size := len(set(column))) > 1]
            if len(keys) >= _ENOUGH_STRANGERS and context >= max(2, len(varieties)) and min(varieties) > 5:
                self._unite(keys)

    def _merge_stragglers(self) -> None:
        """Merge those that differ from an open template where it is open, and in at most one other of its variables."""
        for template in [each for each in self.members.values() if each.open][:_MOST_OPENINGS]:
            general = template.key
            slots = [at for at, word in enumerate(template.shown) if word.startswith(_VARIABLE)]
            if len(self.members) < 2 or template.current is not template or len(general) - general.count(_VARIABLE) < 2:
                continue
            keys = [general]
            for key in self.members:
                if key != general and _blanked(key, slots) == general:
                    worded = {at for at in slots if key[at] != _VARIABLE}
                    if len(worded - template.open) < 2 and not any(_is_fixed(key[at]) for at in worded):
                        keys.append(key)
            if len(keys) > 1:
                self._unite(keys)

    def _unite(self, keys: list[Words], *outsiders: Template) -> None:
        first, *rest = [self.members.pop(key) for key in keys if key in self.members]
        for template in (*rest, *outsiders):
            first.absorb(template)
        if twin := self.members.get(first.key):
            first.absorb(twin)
        self.members[first.key] = first


def _blanked(key: Words, places: Iterable[int]) -> Words:
    words = list(key)
    for at in places:
        words[at] = _VARIABLE
    return tuple(words)


class Miner:
    def __init__(self) -> None:
        self._families: dict[tuple[str | None, str, Words], _Family] = {}
        self._grown: dict[_Family, None] = {}
        self._others: dict[str | None, Template] = {}
        self._births = 0
        self._first_words: set[Words] = set()
        self._size = 0
        self._size_when_merged = 0

    def template_for(self, level: str | None, message: str, crash: str = "") -> Template:
        if self._size >= MOST_TEMPLATES and self._opens_unlike_any(message):
            return self._other(level)
        separators, _, shown = split(message)
        if level is None and any(map(str.isdigit, shown)) and (status := status_in(message)):
            level = level_of_status(status[1])
        name, key = (level, crash, tuple(separators)), _key_of(shown)
        family = self._families.get(name)
        if family and (template := family.find(key)):
            template.widen(shown)
            return template
        return self._born(level, name[2], shown, crash)

    def adopt(self, copy: Template, originals: list[Template]) -> Template:
        """The template here for one that a copy of this miner found, or made out of its copies of `originals`."""
        if copy.is_other:
            return self._other(copy.level)
        family = self._families.get((copy.level, copy.crash, copy.separators))
        members = list(dict.fromkeys(each.current for each in originals))
        if family and not members:
            members = list(filter(None, [family.find(copy.key)]))
        if not family or not members:
            return self._born(copy.level, copy.separators, copy.shown, copy.crash, copy.open)
        if len(members) == 1 and copy.open <= members[0].open:
            members[0].widen(copy.shown)
        else:
            copy.born = self._births
            self._size -= len(family.members)
            family.take_in(copy, members)
            self._size += len(family.members)
            self._grown[family] = None
        return members[0]

    def _born(
        self, level: str | None, separators: Words, shown: list[str], crash: str, opening: frozenset[int] = frozenset()
    ) -> Template:
        if self._size >= MOST_TEMPLATES:
            return self._other(level)
        family = self._families.setdefault((level, crash, separators), _Family(separators))
        self._births += 1
        template = family.members[_key_of(shown)] = Template(level, separators, shown, self._births, crash)
        template.open = opening
        self._grown[family] = None
        self._size += 1
        if self._size >= min(2 * self._size_when_merged + 500, MOST_TEMPLATES):
            self.merge()
        return template

    def _opens_unlike_any(self, message: str) -> bool:
        """A quick test for a full miner, which spares splitting the message."""
        if not self._first_words:
            self._first_words = {key[:2] for family in self._families.values() for key in family.members}
        if not (match := _TWO_WORDS.match(message)):
            return False
        return self._first_words.isdisjoint(itertools.product((match[1], _VARIABLE), (match[2], _VARIABLE)))

    def _other(self, level: str | None) -> Template:
        if level not in self._others and len(self._others) >= 50:
            level = None
        if level not in self._others:
            self._births += 1
            self._others[level] = Template(level, (OTHER,), [], self._births)
        return self._others[level]

    def merge(self) -> None:
        for family in self._grown:
            self._size -= len(family.members)
            family.merge()
            self._first_words.clear()
            self._size += len(family.members)
        self._grown.clear()
        self._size_when_merged = self._size

    def ids(self) -> dict[Template, int]:
        """From 1, in order of first appearance. Ask after the last merge."""
        templates = [template for family in self._families.values() for template in family.members.values()]
        ordered = sorted([*templates, *self._others.values()], key=lambda template: template.born)
        return {template: number for number, template in enumerate(ordered, 1)}
