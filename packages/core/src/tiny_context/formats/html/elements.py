"""What each HTML element means to a reader."""

import re
from functools import lru_cache
from typing import NamedTuple, cast

from lxml import etree

from tiny_context.formats.office.numerals import numeral
from tiny_context.formats.office.wording import link_suffix
from tiny_context.model.document import PICTURE_MARK

Element = etree._Element

_FORMULA_PATTERNS = {
    "mfrac": "{0}/{1}",
    "mroot": "{0}^(1/{1})",
    **dict.fromkeys(["msup", "mover"], "{0}^{1}"),
    **dict.fromkeys(["msub", "munder"], "{0}_{1}"),
    **dict.fromkeys(["msubsup", "munderover"], "{0}_{1}^{2}"),
}
BLOCKS = frozenset(
    {
        *("html", "body", "main", "article", "section", "aside", "nav", "header", "footer", "search", "hgroup"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "p", "div", "center", "blockquote", "address", "hr"),
        *("ul", "ol", "menu", "dir", "li", "dl", "dt", "dd", "pre", "xmp", "listing", "plaintext"),
        *("table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th"),
        *("figure", "figcaption", "details", "summary", "dialog", "form", "fieldset", "legend"),
    }
)
XBRL_HEADER = "ix:header"
"""In a filing, the facts and contexts that are meant for programs."""
SILENT = frozenset(
    {"script", "style", "template", "title", "datalist", "rp", "rt", "noembed", "noframes", "xml", XBRL_HEADER}
)
UNREAD = {
    **dict.fromkeys(["iframe", "frame"], "frame"),
    **dict.fromkeys(["video", "audio"], "recording"),
    "embed": "embedded object",
}

_FORMULA_CLASSES = frozenset({"katex", "MathJax", "MathJax_CHTML", "MathJax_SVG", "mwe-math-element"})
_HIDING_STYLE = re.compile(r"(?i)(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_WHOLE_NUMBER = re.compile(r"\s*([-+]?[0-9]{1,9})")
_NAVIGATION_ROLES = ("navigation", "menu", "menubar", "search", "doc-toc")
_NAVIGATION_NAME = re.compile(r"(?i)\b(?:nav(?:bar|box|igation|header|footer)?|breadcrumbs?|toc|table-of-contents)\b")
_NUMBERINGS = {
    **dict.fromkeys(["a", "lower-alpha", "lower-latin"], "lowerLetter"),
    **dict.fromkeys(["A", "upper-alpha", "upper-latin"], "upperLetter"),
    **dict.fromkeys(["i", "lower-roman"], "lowerRoman"),
    **dict.fromkeys(["I", "upper-roman"], "upperRoman"),
}


def declarations(style: str) -> list[tuple[str, str]]:
    pairs = (each.partition(":") for each in style.lower().replace("!important", "").split(";"))
    return [(name.strip(), value.strip()) for name, _, value in pairs if value.strip()]


class Box(NamedTuple):
    """What an element's own style says about its place on the page."""

    is_hidden: bool
    is_inline: bool
    is_set_apart: bool
    """From the words before it, as a list's text is from its number."""
    is_slot: bool
    """Of a set width within a line, so that the words after it stand apart."""
    breaks_before: bool
    breaks_after: bool


@lru_cache(maxsize=4096)
def box_of(style: str) -> Box:
    own = dict(declarations(style))
    before, after = (own.get(f"page-break-{side}") or own.get(f"break-{side}") for side in ("before", "after"))
    return Box(
        is_hidden=_HIDING_STYLE.search(style) is not None,
        is_inline=own.get("display") == "inline",
        is_set_apart=any(re.match(r"[3-9]|[1-9]\d", own.get(side, "")) for side in ("padding-left", "margin-left")),
        is_slot=own.get("display", "").startswith("inline-") and ("width" in own or "min-width" in own),
        breaks_before=before in ("always", "page"),
        breaks_after=after in ("always", "page"),
    )


def is_hidden(element: Element) -> bool:
    # A page that hides its whole body shows it as soon as its scripts have run.
    if not element.keys() or element.tag in ("html", "body"):
        return False
    return element.get("hidden") not in (None, "until-found") or box_of(element.get("style", "")).is_hidden


def is_navigation(element: Element) -> bool:
    if element.tag == "nav" or element.get("role") in _NAVIGATION_ROLES:
        return element.find(".//main") is None and element.find(".//article") is None
    if not _NAVIGATION_NAME.search(f"{element.get('id', '')} {element.get('class', '')}"):
        return False
    # A name is only a hint, so most of the words must be links too.
    return sum(map(_letters, element.iter("a"))) > 0.7 * _letters(element) and element.find(".//h1") is None


def _letters(element: Element) -> int:
    return len("".join(all_text(element).split()))


def all_text(element: Element, separator: str = "") -> str:
    return separator.join(map(str, element.itertext())).strip()


def _formula(element: Element) -> str:
    """MathML on one line, so that a fraction or a power doesn't read as two numbers."""
    parts = [_formula(child) for child in element if isinstance(child.tag, str) and child.tag != "annotation-xml"]
    pattern = _FORMULA_PATTERNS.get(str(element.tag), "")
    if pattern and pattern.count("{") == len(parts):
        return pattern.format(*(part if re.fullmatch(r"\d+|.|\([^()]*\)", part) else f"({part})" for part in parts))
    text = " ".join(filter(None, [(element.text or "").strip(), *parts]))
    return f"√({text})" if element.tag == "msqrt" else text


def source_line(element: Element) -> int:
    return cast("int | None", element.sourceline) or 0


def heading_level(element: Element) -> int:
    if element.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
        return int(element.tag[1])
    return max(whole_number(element, "aria-level", 2), 1) if element.get("role") == "heading" else 0


def whole_number(element: Element, attribute: str, default: int) -> int:
    match = _WHOLE_NUMBER.match(element.get(attribute, ""))
    return int(match[1]) if match else default


def list_markers(element: Element) -> dict[Element, str]:
    """For the items of a numbered list."""
    if element.tag != "ol":
        return {}
    items = [item for item in element.iter("li") if next(item.iterancestors("ol", "ul")) is element]
    items = [item for item in items if not is_hidden(item)]
    styled = re.search(r"list-style(?:-type)?\s*:\s*([\w-]+)", element.get("style", ""))
    kind = styled[1] if styled else element.get("type", "")
    step = 1 if element.get("reversed") is None else -1
    number = whole_number(element, "start", 1 if step > 0 else len(items))
    markers = {}
    for item in items:
        number = whole_number(item, "value", number)
        numbering = _NUMBERINGS.get(item.get("type", kind))
        markers[item] = f"{numeral(number, numbering) if numbering and 0 < number < 4000 else number}."
        number += step
    return markers


def link_target(element: Element, words: str) -> str:
    """What follows a link's words. Nothing, for a link within the site."""
    address = element.get("href", "").strip()
    return link_suffix(words, address) if re.match(r"(?i)(?:https?|ftp)://|//|mailto:", address) else ""


def stand_in(element: Element) -> str | None:
    """The words for an element that is not shown as its content, or None for any other."""
    if (formula := _typeset_formula(element)) is not None:
        return formula
    match element.tag:
        case "img":
            is_spacer = any(element.get(side) in ("0", "1") for side in ("width", "height"))
            return _labelled("image", element.get("alt", "")) or ("" if is_spacer else f" {PICTURE_MARK} ")
        case "svg":
            words = [all_text(each) for each in element.iter("title", "desc", "text", "foreignobject")]
            is_icon = element.get("aria-hidden") == "true"
            return _labelled("image", " ".join(words)) or ("" if is_icon else f" {PICTURE_MARK} ")
        case "math":
            written = element.get("alttext") or element.findtext(".//annotation")
            return written or _formula(element)
        case "select":
            options = list(element.iter("option"))
            chosen = [option for option in options if option.get("selected") is not None] or options[:1]
            return _labelled("selected", ", ".join(all_text(option) for option in chosen))
        case "input":
            kind = element.get("type", "").lower()
            if kind in ("checkbox", "radio"):
                return " ☐ " if element.get("checked") is None else " ☒ "
            return "" if kind in ("hidden", "password") else f" {element.get('value', '')} "
    return None


def _typeset_formula(element: Element) -> str | None:
    """KaTeX, MathJax and MediaWiki give a formula as MathML and again as it looks. Only the first is read."""
    if element.tag != "mjx-container" and _FORMULA_CLASSES.isdisjoint(element.get("class", "").split()):
        return None
    math = element.find(".//math")
    return None if math is None else stand_in(math)


def _labelled(label: str, words: str) -> str:
    return f" [{label}: {' '.join(words.split())}] " if words.strip() else ""
