"""A terminal's colour codes, which hide the words that they touch."""

import re

_CODE = r"(?:\[[0-9;:?]*[A-Za-z]|\([AB0]|\]8;[^\x07\x1b\n]*(?:\x07|\x1b\\))"
_RAW = re.compile(rf"\x1b{_CODE}")
_RAW_OR_SPELT = re.compile(rf"(?:\x1b|\\u001[bB]|#033){_CODE}")


def without_colour(text: str) -> str:
    return _RAW.sub("", text) if "\x1b" in text else text


def without_logged_colour(text: str) -> str:
    """Also as JSON and syslog spell them."""
    coloured = "\x1b" in text or ("\\" in text and "\\u001" in text) or ("#" in text and "#033[" in text)
    return _RAW_OR_SPELT.sub("", text) if coloured else text
