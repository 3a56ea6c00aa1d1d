"""Telling which paragraphs of a body quote earlier messages."""

import re

_SENDER = re.compile(r"\*?(?:From|Von|De|Da|Van|Från|Fra|Od|От|发件人|寄件者|差出人|보낸 사람) ?[:：]")
_LABEL = re.compile(r"\*?\w[\w .-]{0,20}[:：]")
_RULE = re.compile(r"\s*(?:[-_]{4,}[^\n]{,60}|Begin forwarded message:)$")
_ATTRIBUTION = re.compile(r"(?:[\d@].*|wrote|writes) ?[:：]$")


def quoted_paragraphs(paragraphs: list[str]) -> list[bool]:
    """Those marked with `>` with the line that says who wrote them, and all after an earlier message's headers."""
    start = _earlier_headers(paragraphs)
    quoted = [at >= start or text.startswith(">") for at, text in enumerate(paragraphs)]
    for at, text in enumerate(paragraphs[:-1]):
        if quoted[at + 1] and not quoted[at] and len(text) < 200:
            quoted[at] = bool(_ATTRIBUTION.search(text) or _RULE.match(text))
    return quoted


def _earlier_headers(paragraphs: list[str]) -> int:
    """An itinerary has From, To and Date too, but neither an address nor a fourth label and a time."""
    for at, text in enumerate(paragraphs):
        if _SENDER.match(text):
            labelled = [each for each in paragraphs[at : at + 6] if _LABEL.match(each)]
            has_time = any(re.search(r"\d:\d\d", each) for each in labelled)
            if len(labelled) >= 3 and ("@" in text or (len(labelled) >= 4 and has_time)):
                return at
    return len(paragraphs)
