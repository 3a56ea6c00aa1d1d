"""How links and pictures are written into extracted text."""

import re
from urllib.parse import unquote


def link_suffix(words: str, address: str) -> str:
    """What follows a link's words: its target, unless they show it already."""
    bare = re.sub(r"^(?:https?://(?:www\.)?|mailto:|tel:)", "", unquote(address), flags=re.IGNORECASE).rstrip("/")
    if not bare or address.startswith("#"):
        return ""
    shown = re.search(rf"{re.escape(bare)}(?![\w-]|/\w)", unquote(words), re.IGNORECASE)
    # A name that happens to be its own domain doesn't tell the reader that it is a link.
    return "" if shown and re.search(r"://|www\.|@|^[+\d]", words.strip()) else f" ({address})"


def names_something(text: str) -> bool:
    """Words or a year, which can be repeated over merged cells. An amount would seem to count twice."""
    return any(map(str.isalpha, text)) or re.fullmatch(r"(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?", text) is not None
