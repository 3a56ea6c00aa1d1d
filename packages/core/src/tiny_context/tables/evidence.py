"""The number and date conventions that running text proves, such as a title or the prose around a table."""

import re

MAY_READ_TWO_WAYS = re.compile(r"[0-9][.,][0-9]{3}(?![0-9])|(?<![0-9])[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{2}")
_START, _END = r"(?<![\w.,/-])", r"(?![\w/-]|[.,][0-9])"
_PAST_TWELVE, _MONTH, _YEAR = "(?:1[3-9]|2[0-9]|3[01])", "(?:0?[1-9]|1[0-2])", "(?:19|20)[0-9]{2}"
# A lone 1.5 may be a section and 1,5 a list, so a number must be grouped, an amount or a percentage.
_NUMBER = r"[1-9][0-9]{0,2}(?:G[0-9]{3})+P[0-9]+|[1-9][0-9]{0,2}(?:G[0-9]{3}){2}|[0-9]+P[0-9]{1,2}(?= ?[%€])|0P[0-9]{2}"
_PROOFS = {
    "dmy": rf"{_PAST_TWELVE}([./-]){_MONTH}\1{_YEAR}",
    "mdy": rf"{_MONTH}([./-]){_PAST_TWELVE}\1{_YEAR}",
    ".": _NUMBER.replace("G", ",").replace("P", r"\.") + r"|[$£] ?[0-9]+(?:,[0-9]{3}|\.[0-9]{2})",
    ",": _NUMBER.replace("G", r"\.").replace("P", ","),
}


def conventions_in(text: str) -> frozenset[str]:
    """As in `Style.evidence`."""
    return frozenset(name for name, proof in _PROOFS.items() if re.search(f"{_START}(?:{proof}){_END}", text))
