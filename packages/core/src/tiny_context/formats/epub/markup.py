"""Rewriting what a chapter's XHTML has that HTML lacks, so that the reader of web pages gets it right."""

import re

_KIND = r"""\s(?:epub:type|role)\s*=\s*["'][^"']*\b"""
_REWRITES = [
    # A switch offers the same content in several forms.
    ("<epub:default", r"(?s)<epub:case\b.*?</epub:case>", ""),
    # Prefixed MathML and SVG.
    ("www.w3.org", r"<(/?)(?!epub:)\w+:", r"<\1"),
    # Converters put a stock phrase where a formula's text belongs, which would be shown in place of the formula.
    ("alttext", r"""(<math\b[^<>]*?)\salttext\s*=\s*["'][A-Za-z .]*["']""", r"\1"),
    # A printed page's number or a note's mark would run into the number before it.
    ("pagebreak", rf"<(\w+)(?=\s)(?=[^<>]*{_KIND}pagebreak\b)([^<>]*)(?<!/)>[^<>]{{1,20}}</\1>", r"<\1\2></\1>"),
    (
        "noteref",
        rf"(?s)(?<!<sup>)<a(?=[^<>]*{_KIND}noteref\b)[^<>]*(?<!/)>(?:(?!<sup).){{,200}}?</a>",
        r"<sup>\g<0></sup>",
    ),
    # A note is hidden only until its mark is tapped.
    (
        "note",
        rf"""(<\w+(?=\s)(?=[^<>]*{_KIND}(?:foot|end|rear)notes?\b)[^<>]*?)"""
        r"""(?:\shidden\s*=\s*["']\w*["']|display\s*:\s*none)""",
        r"\1",
    ),
]
"""Each is a word without which the search can be spared, a regex and its replacement."""


def as_html(xhtml: str) -> str:
    text = re.sub(r"(?s)<!\[CDATA\[(.*?)\]\]>", lambda data: data[1].replace("&", "&amp;").replace("<", "&lt;"), xhtml)
    for sign, pattern, replacement in _REWRITES:
        if sign in text:
            text = re.sub(pattern, replacement, text)
    return text


def style_sheets(markup: str) -> list[str]:
    """The addresses of those that apply. An alternate one is only offered to the reader."""
    links = re.findall(r"""<link\b(?=[^<>]*\srel\s*=\s*["']stylesheet["'])[^<>]*\shref\s*=\s*["']([^"']+)""", markup)
    return list(dict.fromkeys(links))
