"""Splitting a message into words and separators, and masking the words that are plainly variables."""

import re
from functools import lru_cache

from tiny_context.logs.stamps import MONTHS

LONGEST_MESSAGE = 1_500
ANYTHING = "<*>"

_BREAKS = r"""\s=,;:()\[\]{}<>"'|"""
WORD = rf"[^{_BREAKS}.!?]++(?:[.!?][^{_BREAKS}.!?]++)*+"
_TO_END = r"""[^\s,;()\[\]{}<>"'|]"""
_UNIT = r"(?:[KMGT]i?B|[kK]B|B|bytes?|[mnuµ]s|secs?|seconds?)\b(?!=)"
_QUANTITY = rf"<?\d[\d.]*+ {_UNIT}(?: \(\d[\d.]*+ ?{_UNIT}\))?"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?"
_DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_MONTH = f"(?:{'|'.join(MONTHS)})"
_TIME = (
    rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T ]|(?:{_DAY},? )?(?:{_MONTH} +\d\d?|\d\d? {_MONTH} \d{{4}}) )?{_CLOCK}"
    r"(?:Z| ?[+-]\d\d:?\d\d|(?: [A-Z]{3})? [12]\d{3}\b| GMT| UTC)?(?![\w:])"
)
_URL = r"""[a-z][a-z0-9+]*+://[^\s<>"'()\[\]]*[^\s<>"'()\[\],.;:]"""
_PATH = rf"(?:[A-Za-z]:\\|\\\\|(?<!<)~?\.{{0,2}}/(?!\s)){_TO_END}*(?<![:.])"
_HEXES = "[0-9a-fA-F]{1,4}"
_IPV6 = rf"(?:{_HEXES}(?::{_HEXES}){{5,}}|(?:{_HEXES}(?::{_HEXES})*)?::(?=[0-9a-fA-F:.]*\d)[0-9a-fA-F:.]+)\b"
_DOMAIN = r"(?:com|net|org|io|edu|gov|local|internal|uk|de|cn|jp|fr|ru|br|hk)"
_EMPTY = r"(?<= \()(?=\))|(?<=\w=)(?![^ ,;])"
"""Where a value would stand, so that a line without it has the same shape."""
_QUOTED_NAME = r'(?<==")(?<!rror=")(?<!err=")(?<!msg=")(?<!sage=")(?<!ason=")[^\s"]++(?: [^\s"]++){1,2}(?=")'
"""A value of a few words, unless it says what went wrong."""
_ADDRESSES = r"\d{1,3}(?:\.\d{1,3}){3}(?:,\d{1,3}(?:\.\d{1,3}){3})++(?![\w:])"
_TOKEN = re.compile(
    rf"({_QUOTED_NAME}|[A-Za-z]{{4,}}+(?= )|{_ADDRESSES}|{_URL}|{_PATH}|{_TIME}|{_QUANTITY}|{_IPV6}"
    rf"|{WORD}(?::\d++(?![^{_BREAKS}.]))*|{_EMPTY})"
)

PLACEHOLDERS = {
    "<num>": r"[-+]?\d++(?:\.\d++)?",
    "<ip>": rf"/?\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d++)?|{_IPV6}",
    "<uuid>": r"[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}",
    "<hex>": r"0[xX][0-9a-fA-F]++|(?=[a-fA-F]*+\d|[a-f]{8})[0-9a-fA-F]{6,}+",
    "<time>": rf"{_TIME}|\d{{4}}-\d\d-\d\d|\d\d:\d\d",
    "<url>": _URL,
    "<email>": r"[\w.+-]++@[\w-]++(?:\.[\w-]++)++",
    "<path>": rf"{_PATH}|[\w.-]++(?:/[\w.-]++){{2,}}+",
    "<host>": rf"(?:[a-z\d-]++\.)++(?:[a-z]++:\d++|{_DOMAIN}\b)",
    "<id>": rf"(?=[^{_BREAKS}\d]*+\d){WORD}(?::\d++)*",
}
"""What each stands for. A word takes the first that fits."""

_TYPES = [(name, re.compile(pattern)) for name, pattern in PLACEHOLDERS.items() if name != "<id>"]
_ONE_NUMBER = re.compile(r"([^\d<]*?)(?:(?<![^_])-)?\d++(?:\.\d++)?([^\d<]*)")
_PLACEHOLDER = re.compile(r"<(?:[a-z]+|\*)>")
_SPACES = re.compile(r"\s+")
_SHORTEST_LIST = 4

STATUS_LEADS = (
    r"""us(?<=tatus)(?:[_ ]?[cC]ode)?\\?["']?(?: ?[=:] ?| )\\?["']?""",
    r"""code"?[=:] ?"?""",
    r"""HTTP(?:/[\d.]++\\?"?| [Ee]rror| error code)? """,
    # A W3C line: path, query, port, user, client, then agent and the like.
    r""" /\S*+ \S++ \w++ \S++ [\da-f.:]{3,}+ (?:\S++ ){1,4}?(?=\d{3} \d++ \d)""",
    r""" /\S*+"? (?:[-=]> |- )?""",
    r"""://\S*+"? (?:[-=]> |- )?""",
    r"""returned """,
    r"""espon(?:ded|se)(?: with|:)? """,
    r"""Completed """,
    # Routers and load balancers put it beside a request's timings.
    r"""\| (?=\d{3} \| *+[\d.]++\S{0,2}s *+\|)""",
    r"""/-?\d++/-?\d++/-?\d++/\+?\d++ """,
    r""":\d++ (?:- )?(?:(?:\d++\.\d++|-1) ){3}""",
)
"""What comes before an HTTP status. Each opens with fixed text, which a search can skip to quickly."""
_STATUS = re.compile(
    rf"(?:{'|'.join(STATUS_LEADS)})([1-5]\d\d)(?![\w.:/-]\w|\w| {_UNIT}| (?:rows|items|results|records))"
)


def status_in(message: str) -> re.Match[str] | None:
    """Group 1 is an HTTP status."""
    return next((match for match in _STATUS.finditer(message) if match[1] in _REAL_STATUSES), None)


_REAL_STATUSES = {
    str(status)
    for first, last in ((100, 103), (200, 208), (300, 308), (400, 431), (444, 444), (451, 451), (499, 511), (520, 530))
    for status in range(first, last + 1)
}


@lru_cache(maxsize=20_000)
def masked(word: str) -> str:
    """The word with its variable part as a placeholder, such as `db-<num>`. Only a masked word holds a `<`."""
    if word.isalpha() and len(word) < 8:
        return word
    for name, pattern in _TYPES:
        if pattern.fullmatch(word):
            return name
    if match := _ONE_NUMBER.fullmatch(word):
        return f"{match[1]}<num>{match[2]}"
    if " " in word:
        return ANYTHING
    return "<id>" if any(map(str.isdigit, word)) else word


def split(message: str) -> tuple[list[str], list[str], list[str]]:
    """The separators, and between them the words as written and as masked. An HTTP status stays as it is."""
    message = _SPACES.sub(" ", message.partition("\n")[0][:LONGEST_MESSAGE]).strip()
    parts = _TOKEN.split(message)
    separators, words = parts[::2], parts[1::2]
    shown = list(map(masked, words))
    if "<num>" in shown and (status := status_in(message)):
        at = len(_TOKEN.findall(message, 0, status.end())) - 1
        if words[at : at + 1] == [status[1]]:
            shown[at] = status[1]
    if len(shown) - len(set(shown)) >= _SHORTEST_LIST - 1:
        _join_lists(separators, words, shown)
    return separators, words, shown


def _join_lists(separators: list[str], words: list[str], shown: list[str]) -> None:
    """A run of like variables is one variable, so that a list's length makes no new template."""
    end = len(shown)
    while end > 0:
        start = end - 1
        while (
            start and "<" in shown[start] and shown[start - 1] == shown[start] and separators[start] in (" ", ",", ", ")
        ):
            start -= 1
        if end - start >= _SHORTEST_LIST:
            words[start:end] = [separators[start + 1].join(words[start:end])]
            shown[start:end] = [ANYTHING]
            del separators[start + 1 : end]
        end = start


def around_placeholder(shown: str) -> tuple[str, str, str]:
    """(`db-`, `<num>`, ``) for `db-<num>`. A word with no placeholder comes first, alone."""
    match = _PLACEHOLDER.search(shown)
    return (shown[: match.start()], match[0], shown[match.end() :]) if match else (shown, "", "")


def covering(one: str, other: str) -> str:
    """The narrowest masked word that stands for both."""
    if one == other:
        return one
    kinds = {around_placeholder(one)[1], around_placeholder(other)[1]}
    if {one, other} == {"<num>", "<hex>"}:
        return "<hex>"
    if kinds <= {"<num>", "<hex>", "<uuid>", "<id>"} and " " not in one + other:
        return "<id>"
    return "<host>" if {one, other} == {"<ip>", "<host>"} else ANYTHING
