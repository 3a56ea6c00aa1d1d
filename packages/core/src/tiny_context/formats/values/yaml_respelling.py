"""Valid YAML 1.2 that libyaml rejects, respelt for that parser alone. Every character keeps its place."""

import re
from itertools import product
from string import ascii_letters

_STAND_INS = {"\x85": "\U0010fff0", "\u2028": "\U0010fff1", "\u2029": "\U0010fff2"}
"""YAML 1.1 ended lines at these."""
_TAB, _BACKSLASH = "\U0010fff3", "\U0010fff4"
_ORIGINALS = str.maketrans({stand_in: each for each, stand_in in _STAND_INS.items()} | {_TAB: "\t", _BACKSLASH: "\\"})
_PAIR = r"(u[dD][89abAB][0-9a-fA-F]{2})BACKSLASH(u[dD][c-fC-F][0-9a-fA-F]{2})"
_ESCAPED_PAIR = re.compile(r"\\\\|\\" + _PAIR.replace("BACKSLASH", r"\\"))
_RESPELT_PAIR = re.compile(_BACKSLASH + _PAIR.replace("BACKSLASH", _BACKSLASH))
_TAB_IN_BLOCK = re.compile(r"((?:^|[ \t])[|>][-+0-9]{0,2}[ ]*(?:#.*)?\n(?:[ ]*\n)*[ ]+)\t", re.MULTILINE)
_NAME = r"[^\s,\[\]{}]+"
_ODD_ANCHOR = re.compile(
    rf"(?:^|[-:?] +|[\[{{,] *|(?<![^\s\[{{,])!\S* +)&(?![\w-]+(?:[\s,\]}}]|$))({_NAME})", re.MULTILINE | re.ASCII
)


class Respelling:
    def __init__(self, text: str) -> None:
        self._original = text
        for character, stand_in in _STAND_INS.items():
            text = text.replace(character, stand_in)
        if "\\u" in text:
            text = _ESCAPED_PAIR.sub(lambda pair: pair[0].replace("\\", _BACKSLASH) if pair[1] else pair[0], text)
        if "\t" in text:
            text = _TAB_IN_BLOCK.sub(rf"\1{_TAB}", text)
        self._anchors: dict[str, str] = {}
        for name in dict.fromkeys(_ODD_ANCHOR.findall(text) if "&" in text else ()):
            spellings = (
                "".join(letters).ljust(len(name), "_") for letters in product(ascii_letters, repeat=min(len(name), 3))
            )
            if unused := next((each for each in spellings if not re.search(f"[&*]{each}", text)), None):
                text = re.sub(rf"(?<=[&*]){re.escape(name)}(?![^\s,\[\]{{}}])", unused, text)
                self._anchors[unused] = name
        self.text = text
        self._is_changed = text != self._original

    def restored(self, value: str, style: str | None) -> str:
        """A scalar's value as the file has it."""
        if not self._is_changed:
            return value
        for spelling, name in self._anchors.items():
            value = value.replace(f"&{spelling}", f"&{name}").replace(f"*{spelling}", f"*{name}")
        if style == '"':
            value = _RESPELT_PAIR.sub(lambda pair: bytes.fromhex(pair[1][1:] + pair[2][1:]).decode("utf-16-be"), value)
        return value.translate(_ORIGINALS)
